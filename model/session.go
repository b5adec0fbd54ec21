package model

import (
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
	t, top := s.tracer, s.tracer.data
	visible := slices.AppendSeq(s.Names(), maps.Keys(top.parent.byName))
	callable := func(name string) bool { return top.find(name).value.Func != nil }
	if err := lang.CheckSequel(script, stdlib.Names{}, visible, callable, t.funcs); err != nil {
		return nil, err
	}
	restore := s.snapshot()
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

// snapshot copies no numbers: a variable's whole value is never changed in place.
func (s *Session) snapshot() (restore func()) {
	t, random, top := *s.tracer, s.random, s.tracer.data
	t.funcs = maps.Clone(t.funcs)
	variables := make([]variable, len(top.variables))
	for i, v := range top.variables {
		v.whole()
		variables[i] = *v
	}
	return func() {
		*s.tracer, s.random, top.variables, top.byName = t, random, nil, nil
		for _, v := range variables {
			top.add(&v)
		}
	}
}

// Names lists the variables that scripts have assigned, the oldest first.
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
