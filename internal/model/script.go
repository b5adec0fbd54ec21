package model

import (
	"context"
	"math/rand/v2"
	"slices"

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
	if t.block = new(dataBlock); rng != nil {
		t.block = drawingFrom(rng)
	}
	return t.script(script.Body)
}

func drawingFrom(rng *rand.Rand) drawingBlock {
	return drawingBlock{uniform: func() float64 { return uniform(rng) }}
}

// script runs statements, and returns a copy of the array that the last one yields or assigns, if any.
func (t *tracer) script(body []lang.Stmt) (_ *Array, err error) {
	var last value
	for _, s := range body {
		if t.gaps != nil {
			t.gaps = new([]value)
		}
		if last, err = t.show(s); err != nil {
			return nil, err
		}
	}
	switch {
	case last.Array.Valid():
		return &Array{slices.Clone(last.Array.Shape()), slices.Clone(last.Array.Floats())}, nil
	case endsInExpression(body):
		return nil, needArray(last, body[len(body)-1])
	}
	return nil, nil
}

func endsInExpression(body []lang.Stmt) bool {
	if len(body) == 0 {
		return false
	}
	_, is := body[len(body)-1].(*lang.Show)
	return is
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
