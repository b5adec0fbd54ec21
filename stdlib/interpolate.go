package stdlib

import (
	"math"
	"sort"

	"github.com/mcl-lang/mcl/ad"
)

func interpEntry() Entry {
	return arrayEntry("interp", "interp([0.5, 2], [0, 1, 3], [0, 10, 50])",
		"The height at each x of the straight lines through the points (xs, ys), where xs must rise. "+
			"Beyond the ends it stays at the first or the last of ys.",
		defineInterp, Param{Name: "x"},
		Param{Name: "xs", kind: vector, domain: finite}, Param{Name: "ys", kind: vector, domain: finite}).
		with(Traits{layout: axesOf("x")})
}

func defineInterp(c *call) (ad.Value, error) {
	if err := c.agree("xs", "ys"); err != nil {
		return ad.Value{}, err
	}
	x, xs, ys := c.array("x"), c.array("xs"), c.array("ys")
	n := xs.Size()
	if n < 2 {
		return ad.Value{}, c.unfit("xs", "have at least 2 elements, but has %d", n)
	}
	rises := firstOf(xs, n-1).Less(restOf(xs, 1))
	for i, holds := range rises.Floats() {
		if holds == 0 {
			pair := xs.Floats()[i+i/(n-1):]
			return ad.Value{}, c.unfit("xs", "rise, but element %d is %v and the next is %v",
				i%(n-1)+1, pair[0], pair[1]).
				withHelp("drop any repeats, and with order = argsort(xs) use xs[order] and ys[order]")
		}
	}
	left := segmentOf(x, xs)
	right := left.Shift(1)
	from := elementAt(xs, left)
	share := x.Sub(from).Div(elementAt(xs, right).Sub(from))
	share = ad.Where(share.Less(num(0)), num(0), ad.Where(num(1).Less(share), num(1), share))
	y := num(1).Sub(share).Mul(elementAt(ys, left)).Add(share.Mul(elementAt(ys, right)))
	return orNaN(allLast(rises), y), nil
}

// startsOf returns where the vector of each iteration begins in table.Flat().
func startsOf(table ad.Value) ad.Value {
	return tabulate(table.Loop().Len(), func(i int) float64 { return float64(i * table.Size()) }).Split(table.Loop())
}

// segmentOf returns the position, from 0, of the last knot that is not above each x. The ends have the outer segments.
func segmentOf(x, knots ad.Value) ad.Value {
	n, starts := knots.Size(), startsOf(knots)
	// The knots lie so many numbers apart.
	search := func(all []float64, stride int, x, start float64) float64 {
		inner := all[(clampedIndex(start, knots.Loop().Len()*n-n+1)+1)*stride:]
		return float64(sort.Search(n-2, func(i int) bool { return x < inner[i*stride] }))
	}
	if all := knots.Floats(); knots.IsConst() {
		// Elementwise work can be part of a recurrence, and keeps a Hessian sparse.
		find := &ad.Func{Eval: func(x, start, _ float64) float64 { return search(all, 1, x, start) }}
		return find.Apply(x, starts)
	}
	find := inPlace(func(dst []float64, args [][]float64, width int) {
		for i := range dst {
			dst[i] = search(args[0][i%width:], width, args[1][i], args[2][i])
		}
	})
	loop := loopOf(x, knots)
	points, starts := x.In(loop).Flat().Detach(), spanning(starts, x.Shape(), loop).Flat()
	return find.Apply(points.Shape(), knots.Flat(), points, starts).Split(loop, x.Shape()...)
}

// inPlace makes a Foreign of a function that works at either width, so that a long table is not copied lane by lane.
func inPlace(f func(dst []float64, args [][]float64, width int)) *ad.Foreign {
	return &ad.Foreign{
		Eval: func(dst []float64, args [][]float64) { f(dst, args, 1) },
		Wide: func(dst []float64, args [][]float64) func() { return func() { f(dst, args, ad.Lanes) } },
	}
}

// elementAt returns the elements of a vector at positions, from 0, that may depend on parameters.
func elementAt(table, positions ad.Value) ad.Value {
	positions = positions.Add(startsOf(table))
	all, index := table.Flat(), positions.Flat()
	switch {
	case positions.IsConst():
		at := index.Floats()
		all = all.Take(func(i int) int { return int(at[i]) }, len(at))
	case table.IsConst():
		data := all.Floats()
		read := &ad.Func{Eval: func(at, _, _ float64) float64 { return data[clampedIndex(at, len(data))] }}
		return read.Apply(positions)
	default:
		all = gatherer().Apply(index.Shape(), index, all)
	}
	return all.Split(positions.Loop(), positions.Shape()...)
}

// clampedIndex makes any number an index below n, since idle lanes may hold anything.
func clampedIndex(at float64, n int) int {
	if math.IsNaN(at) {
		return 0
	}
	return int(max(0, min(at, float64(n-1))))
}

// gatherer reads its second argument at the positions in its first. Its gradient adds them back, and the gradient of
// that reads again.
func gatherer() *ad.Foreign {
	moves := [2]*ad.Foreign{inPlace(func(dst []float64, args [][]float64, width int) {
		n := len(args[1]) / width
		for i, at := range args[0] {
			dst[i] = args[1][clampedIndex(at, n)*width+i%width]
		}
	}), inPlace(func(dst []float64, args [][]float64, width int) {
		clear(dst)
		n := len(dst) / width
		for i, at := range args[0] {
			dst[clampedIndex(at, n)*width+i%width] += args[1][i]
		}
	})}
	for back := range moves {
		moves[back].Pull = func(i int, x []ad.Value, _, bar ad.Value) ad.Value {
			if i == 0 {
				return num(0).Broadcast(x[0].Size())
			}
			return moves[1-back].Apply(x[1].Shape(), x[0], bar)
		}
	}
	return moves[0]
}
