package stdlib

import (
	"math"
	"slices"
	"sync"

	"github.com/mcl-lang/mcl/ad"
)

// formulaArgs is the most arguments that a formula takes. Those that are not given are 0.
const formulaArgs = 4

type (
	numbers = [formulaArgs]float64
	jets    = [formulaArgs]jet
	// A lifted is an elementwise function of graphs.
	lifted func(args ...ad.Value) ad.Value
)

// lift is like an ad.Func, but takes one more argument.
func lift(eval func(x numbers) float64, partial func(i int, x []ad.Value, y ad.Value) ad.Value) lifted {
	narrow := &ad.Func{Eval: func(a, b, c float64) float64 { return eval(numbers{a, b, c}) }, Partial: partial}
	wide := &ad.Foreign{Eval: func(dst []float64, x [][]float64) {
		for i := range dst {
			dst[i] = eval(numbers{x[0][i], x[1][i], x[2][i], x[3][i]})
		}
	}}
	if partial != nil {
		wide.Pull = func(i int, x []ad.Value, y, bar ad.Value) ad.Value { return bar.MulZ(partial(i, x, y)) }
	}
	return func(args ...ad.Value) ad.Value {
		if len(args) < formulaArgs {
			return narrow.Apply(args...)
		}
		all, flat := args[0].Add(args[1]).Add(args[2]).Add(args[3]), make([]ad.Value, len(args))
		for i, arg := range args {
			flat[i] = spanning(arg, all.Shape(), all.Loop()).Flat()
		}
		return wide.Apply(flat[0].Shape(), flat...).Split(all.Loop(), all.Shape()...)
	}
}

// A formula is a function written in jets, made usable in graphs. Its first and
// second derivatives are exact, and higher ones are central differences of those.
type formula struct {
	at    func(x jets) jet
	value lifted
	slope [formulaArgs]lifted
	// For a formula that rises with its first argument, inverse solves for that, and
	// firstCount finds the least whole number from 0 on at which it reaches a value.
	inverse, firstCount lifted
	// shortcut, if set, serves long arrays.
	shortcut shortcut
}

// A shortcut is a formula in vector operations, which is right only where holds is 1.
type shortcut func(x ...ad.Value) (y, holds ad.Value)

// apply returns the formula of graphs.
func (f *formula) apply(x ...ad.Value) ad.Value {
	y := f.value(x...)
	if f.shortcut == nil || !isPerRow(y) {
		return y
	}
	y, holds := f.shortcut(x...)
	// Given NaN, the jets return at once.
	return ad.Where(holds, y, f.value.bound(x[1:])(ad.Where(holds, num(math.NaN()), x[0])))
}

func newFormula(at func(x jets) jet, quick shortcut) func() *formula {
	return sync.OnceValue(func() *formula {
		f := &formula{at: at, shortcut: quick}
		f.value = lift(func(x numbers) float64 { return f.along(x, -1, -1).v },
			func(i int, x []ad.Value, _ ad.Value) ad.Value { return f.slope[i](x...) })
		var curvature [formulaArgs][formulaArgs]lifted
		for i := range formulaArgs {
			f.slope[i] = lift(func(x numbers) float64 { return f.along(x, i, -1).d1 },
				func(j int, x []ad.Value, _ ad.Value) ad.Value { return curvature[max(i, j)][min(i, j)](x...) })
			for j := range i + 1 {
				curvature[i][j] = lift(func(x numbers) float64 { return f.along(x, i, j).d12 },
					func(k int, x []ad.Value, _ ad.Value) ad.Value { return centralDifference(curvature[i][j], k, x) })
			}
		}
		f.inverse = lift(f.solve, func(i int, x []ad.Value, root ad.Value) ad.Value {
			point := append([]ad.Value{root}, x[1:]...)
			run := num(1).Div(f.slope[0](point...))
			if i == 0 {
				return run
			}
			return run.MulZ(f.slope[i](point...)).Neg()
		})
		f.firstCount = lift(f.search, nil)
		return f
	})
}

// along evaluates the formula with derivatives by arguments i and j, or by none for -1.
func (f *formula) along(x numbers, i, j int) jet {
	var args jets
	for k, v := range x {
		args[k].v = v
		if math.IsNaN(v) {
			return jet{v, v, v, v}
		}
	}
	if i >= 0 {
		args[i].d1 = 1
	}
	if j >= 0 {
		args[j].d2 = 1
	}
	return f.at(args)
}

func centralDifference(f lifted, i int, x []ad.Value) ad.Value {
	step := x[i].Abs().Max(num(0.01)).Scale(1e-5).Detach()
	above, below := slices.Clone(x), slices.Clone(x)
	above[i], below[i] = x[i].Add(step), x[i].Sub(step)
	return f(above...).Sub(f(below...)).Div(step.Scale(2))
}

// solve is Newton's method within a bracket, on the asinh of the formula so that exponential tails become straight.
func (f *formula) solve(x numbers) float64 {
	if math.IsInf(x[0], 0) {
		return x[0]
	}
	target, lo, hi, previous := math.Asinh(x[0]), math.Inf(-1), math.Inf(1), math.Inf(1)
	x[0] = 0
	for tries := 0; ; tries++ {
		y := f.along(x, 0, -1)
		miss := math.Asinh(y.v) - target
		if miss == 0 || math.IsNaN(miss) {
			return x[0] + miss
		}
		if miss < 0 {
			lo = x[0]
		} else {
			hi = x[0]
		}
		reach := 4 * (1 + math.Abs(x[0]))
		next := x[0] - min(max(miss*math.Hypot(1, y.v)/y.d1, -reach), reach)
		inside, open := lo <= next && next <= hi, math.IsInf(lo, 0) || math.IsInf(hi, 0)
		switch step := math.Abs(next - x[0]); {
		case inside && (math.Abs(miss) < 1e-10 || step == 0):
			return next
		case open && (!inside || tries > 50):
			next = x[0] - math.Copysign(reach, miss)
		case !open && (!inside || step > previous/2):
			next = lo/2 + hi/2
		}
		if next == lo || next == hi {
			return next
		}
		x[0], previous = next, math.Abs(next-x[0])
	}
}

// search doubles and then bisects. It allows for rounding, so that it undoes the formula at whole numbers.
func (f *formula) search(x numbers) float64 {
	target := x[0] - 1e-13*(8+math.Abs(x[0]))
	if math.IsNaN(target) {
		return x[0]
	}
	for lo, hi := -1.0, math.Inf(1); ; {
		x[0] = min(2*lo+2, math.Floor(lo/2+hi/2))
		if x[0] <= lo || x[0] >= hi {
			return hi
		}
		switch y := f.along(x, -1, -1).v; {
		case math.IsNaN(y):
			return y
		case y < target:
			lo = x[0]
		default:
			hi = x[0]
		}
	}
}
