package model

import (
	"cmp"
	"context"
	"maps"
	"math/rand/v2"
	"slices"

	"github.com/mcl-lang/mcl/lang"
	"github.com/mcl-lang/mcl/stdlib"
)

// A Session runs scripts one after another, each with the variables and functions that the others left.
type Session struct {
	// There is one tracer throughout, since a function that is held as a value refers to it.
	tracer *tracer
	random rand.PCG
}

// NewSession returns an empty session whose draws come from random.
func NewSession(random rand.PCG) *Session {
	s := &Session{tracer: newTracer(context.Background(), nil, &scope{parent: predefined(), sealed: true}), random: random}
	rng := rand.New(&s.random)
	s.tracer.block = drawingBlock{uniform: func() float64 { return uniform(rng) }}
	return s
}

// See lets scripts read the data of a problem, in place of any other. It may be nil.
func (s *Session) See(p *Problem) {
	if s.tracer.data.parent = predefined(); p != nil {
		s.tracer.data.parent = p.data
	}
}

// Eval runs a script, and returns the value of its last statement if that is an expression.
// After an error the session is as it was.
func (s *Session) Eval(ctx context.Context, name, text string) (result *Array, err error) {
	script, err := lang.ParseScript(name, text)
	if err != nil {
		return nil, err
	}
	// Only the names in the script are looked at, so that a long session is as quick as a new one.
	t, names := s.tracer, mentionedIn(script)
	if err := s.check(script, names); err != nil {
		// All names are candidates for one that is misspelt.
		all := slices.AppendSeq(slices.AppendSeq(s.Names(), maps.Keys(t.data.parent.byName)), maps.Keys(t.funcs))
		return nil, cmp.Or(s.check(script, all), err)
	}
	restore := s.snapshot(names)
	t.ctx = ctx
	for _, f := range script.Funcs {
		t.funcs[f.Name.Name] = f
	}
	if result, err = t.showLast(script.Body); err != nil {
		restore()
	}
	t.statements, t.expressions, t.effects, t.accesses = 0, 0, effects{}, nil
	return result, err
}

// showLast runs statements, and returns the value of the last if that is an expression.
func (t *tracer) showLast(body []lang.Stmt) (*Array, error) {
	for i, s := range body {
		t.gaps = new([]value) // missing data is read as in the data block
		last, err := t.show(s)
		if err != nil {
			return nil, err
		}
		if _, shown := s.(*lang.Show); shown && i == len(body)-1 {
			if err := needArray(last, s); err != nil {
				return nil, err
			}
			return &Array{slices.Clone(last.Array.Shape()), slices.Clone(last.Array.Floats())}, nil
		}
	}
	return nil, nil
}

func mentionedIn(script *lang.Script) (names []string) {
	visit := func(n lang.Node) bool {
		switch n := n.(type) {
		case *lang.Name:
			names = append(names, n.Name)
		case *lang.Call:
			names = append(names, n.Func.Name)
		case *lang.Assign:
			names = append(names, n.Name.Name)
		case *lang.Declare:
			names = append(names, n.Name.Name)
		case *lang.Func:
			names = append(names, n.Name.Name)
		}
		return true
	}
	for _, f := range script.Funcs {
		lang.Walk(f, visit)
	}
	for _, s := range script.Body {
		lang.Walk(s, visit)
	}
	slices.Sort(names)
	return slices.Compact(names)
}

// check checks a script against what the session has of the given names.
func (s *Session) check(script *lang.Script, names []string) error {
	holdsFunction, funcs := map[string]bool{}, []*lang.Func{}
	for _, name := range names {
		if v := s.tracer.data.find(name); v != nil && name != "pi" && name != "inf" {
			holdsFunction[name] = v.value.Func != nil
		}
		if f := s.tracer.funcs[name]; f != nil {
			funcs = append(funcs, f)
		}
	}
	return lang.CheckSequel(script, stdlib.Names{}, holdsFunction, funcs)
}

// snapshot copies no numbers: a variable's whole value is never changed in place.
func (s *Session) snapshot(names []string) (restore func()) {
	t, random, top := *s.tracer, s.random, s.tracer.data
	variables, funcs := make([]*variable, len(names)), make([]*lang.Func, len(names))
	for i, name := range names {
		if funcs[i] = t.funcs[name]; s.Has(name) {
			top.byName[name].whole()
			variables[i] = new(*top.byName[name])
		}
	}
	return func() {
		*s.tracer, s.random = t, random
		for i, name := range names {
			if s.Forget(name); variables[i] != nil {
				top.add(variables[i])
			}
			if funcs[i] != nil {
				t.funcs[name] = funcs[i]
			}
		}
	}
}

// Names lists the variables that scripts have assigned.
func (s *Session) Names() (names []string) {
	for _, v := range s.tracer.data.variables {
		names = append(names, v.name)
	}
	return names
}

// Has reports whether a script has assigned the variable.
func (s *Session) Has(name string) bool { return s.tracer.data.byName[name] != nil }

// Forget removes the variable and the function of that name.
func (s *Session) Forget(name string) {
	top := s.tracer.data
	top.variables = slices.DeleteFunc(top.variables, func(v *variable) bool { return v.name == name })
	delete(top.byName, name)
	delete(s.tracer.funcs, name)
}
