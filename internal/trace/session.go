package trace

import (
	"cmp"
	"context"
	"maps"
	"math/rand/v2"
	"slices"

	"github.com/mcl-lang/mcl/internal/await"
	"github.com/mcl-lang/mcl/internal/model"
	"github.com/mcl-lang/mcl/lang"
	"github.com/mcl-lang/mcl/stdlib"
)

// A Session runs scripts one after another, each with the variables and functions that the others left.
type Session struct {
	// A script works on copies of these, which take their place only if it succeeds.
	scope  *scope
	funcs  map[string]*lang.Func
	random rand.PCG
}

// NewSession returns an empty session whose draws come from random.
func NewSession(random rand.PCG) *Session {
	return &Session{&scope{parent: predefined(), byName: map[string]*variable{}}, map[string]*lang.Func{}, random}
}

// See lets scripts read the data of a trace, in place of any other. It may be nil.
func (s *Session) See(tr *Trace) {
	s.scope.parent = predefined()
	if tr != nil {
		s.scope.parent = tr.data
	}
}

// Eval runs a script, and returns the value of its last statement if that is an expression.
// After an error the session is as it was.
func (s *Session) Eval(ctx context.Context, name, text string) (*model.Array, error) {
	script, err := lang.ParseScript(name, text)
	if err != nil {
		return nil, err
	}
	// Only the names in the script are looked at, so that a long session is as quick as a new one.
	names := mentionedIn(script)
	if err := s.check(script, names); err != nil {
		// All names are candidates for one that is misspelt.
		all := slices.AppendSeq(slices.AppendSeq(s.Names(), maps.Keys(s.scope.parent.byName)), maps.Keys(s.funcs))
		return nil, cmp.Or(s.check(script, all), err)
	}
	random := s.random
	t := s.prepare(ctx, script, names, rand.New(&random))
	result, err := await.Result(ctx, func() (*model.Array, error) { return runScript(t, script.Body) })
	if err != nil {
		if ctx.Err() != nil {
			s.abandon()
		}
		return nil, err
	}
	for name, v := range t.data.byName {
		v.whole()
		s.scope.byName[name] = v
	}
	s.funcs, s.random = t.funcs, random
	if !endsInExpression(script.Body) {
		return nil, nil
	}
	return result, nil
}

// prepare returns a tracer for a script, with copies of the named variables.
// They share their numbers, which never change.
func (s *Session) prepare(ctx context.Context, script *lang.Script, names []string, rng *rand.Rand) *tracer {
	t := newTracer(ctx, slices.Concat(slices.Collect(maps.Values(s.funcs)), script.Funcs),
		&scope{parent: s.scope, sealed: true})
	// missing data is read as in the data block
	t.block, t.place, t.gaps = drawingBlock{rng}, lang.InScript, new([]value)
	for _, name := range names {
		if v := s.scope.byName[name]; v != nil {
			own := *v
			own.region = t.region
			t.data.add(&own)
		}
	}
	return t
}

// abandon leaves the scope to a cancelled script, which may still be reading it.
func (s *Session) abandon() {
	s.scope = &scope{parent: s.scope.parent, byName: maps.Clone(s.scope.byName)}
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
		if v := s.scope.find(name); v != nil && name != "pi" && name != "inf" {
			holdsFunction[name] = v.value.function != nil
		}
		if f := s.funcs[name]; f != nil {
			funcs = append(funcs, f)
		}
	}
	_, err := lang.CheckSequel(script, stdlib.Names{}, holdsFunction, funcs)
	return err
}

// Names lists the variables that scripts have assigned.
func (s *Session) Names() []string { return slices.Sorted(maps.Keys(s.scope.byName)) }

// Has reports whether a script has assigned the variable.
func (s *Session) Has(name string) bool { return s.scope.byName[name] != nil }

// Forget removes the variable and the function of that name.
func (s *Session) Forget(name string) {
	delete(s.scope.byName, name)
	delete(s.funcs, name)
}
