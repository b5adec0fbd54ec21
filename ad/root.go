package ad

import (
	"slices"

	"github.com/mcl-lang/mcl/internal/numeric"
)

// Root returns an x at which the formula is 0, or NaN where a search from the guess finds none.
func (f Formula) Root(guess Value) Value { return f.root().Apply(f.after(guess.Detach())...) }

func (f *formula) newRoot() *Func {
	return &Func{
		bulk: f.byBlocks([]*node{f.body, f.slopes[0]().body}, evaluator.findRoots),
		// By the implicit function theorem.
		Partial: func(i int, args []Value, root Value) Value {
			if i == 0 {
				return Scalar(0)
			}
			there := slices.Concat([]Value{root}, args[1:])
			return f.slopes[i]().at(there...).Div(f.slopes[0]().at(there...)).Neg()
		},
	}
}

// findRoots searches in all lanes at once, from the x that each has.
func (e evaluator) findRoots(roots []float64) {
	var searches [Lanes]numeric.RootSearch
	x, y, slope := e.Input(0), e.Output(0), e.Output(1)
	for open := true; open; {
		e.Run()
		open = false
		for l := range roots {
			if s := &searches[l]; !s.Done {
				x[l] = s.Next(x[l], y[l], slope[l])
				open = open || !s.Done
			}
		}
	}
	copy(roots, x)
}
