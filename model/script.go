package model

import (
	"context"
	"math/rand/v2"

	"github.com/mcl-lang/mcl/lang"
	"github.com/mcl-lang/mcl/stdlib"
)

// An Array is a number or a rectangular array of them, in row-major order.
type Array struct {
	Shape  []int
	Values []float64
}

// uniform returns a random number strictly between 0 and 1.
func uniform(rng *rand.Rand) float64 { return (float64(rng.Uint64()>>12) + 0.5) / (1 << 52) }

// Eval runs statements and function definitions, and returns the value of the last
// statement, or nil if it has none. Without rng they cannot draw random values.
func Eval(ctx context.Context, name, text string, rng *rand.Rand) (*Array, error) {
	script, err := lang.ParseScript(name, text)
	if err != nil {
		return nil, err
	}
	if err := lang.CheckScript(script, stdlib.Names{}); err != nil {
		return nil, err
	}
	t := newTracer(ctx, script.Funcs, &scope{parent: predefined(), sealed: true})
	if t.block = &(dataBlock{}); rng != nil {
		t.block = drawingBlock{uniform: func() float64 { return uniform(rng) }}
	}
	var last value
	var at lang.Node
	for _, s := range script.Body {
		if last, err = t.show(s); err != nil {
			return nil, err
		}
		at = s
	}
	if _, shown := at.(*lang.Show); !shown && !last.Array.Valid() {
		return nil, nil
	}
	if err := needArray(last, at); err != nil {
		return nil, err
	}
	return &Array{last.Array.Shape(), last.Array.Floats()}, nil
}

// show runs a statement of a script, and returns the value that it yields or assigns.
func (t *tracer) show(s lang.Stmt) (v value, err error) {
	defer limited(s, &err)
	var name *lang.Name
	switch s := s.(type) {
	case *lang.Show:
		return t.eval(s.Value)
	case *lang.Assign:
		name = s.Name
	case *lang.Declare:
		name = s.Name
	case *lang.Tilde:
		name, _ = assignedBy(s)
	}
	if _, err = t.statement(s); err != nil || name == nil {
		return v, err
	}
	return t.scope.find(name.Name).whole(), nil
}
