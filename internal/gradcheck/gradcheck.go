// Package gradcheck holds a gradient against finite differences that estimate their own error.
//
// It compares slopes along random directions, each of which spans a range of coordinates. Only
// where they differ does it halve the range, down to the one coordinate that decides the verdict.
package gradcheck

import (
	"context"
	"math"
	"math/rand/v2"
	"slices"

	"github.com/mcl-lang/mcl/internal/vec"
)

// Tolerance is the relative error from which a derivative counts as wrong.
const Tolerance = 1e-3

// A Function is what Check examines.
type Function struct {
	// Eval computes the value and the gradient at eight points. Its slices hold
	// each coordinate at every point before the next coordinate.
	Eval func(x, value, gradient []float64)
	// Cost is the rough time for one point, in nanoseconds.
	Cost float64
	// MayMissJumps says that the gradient may leave out the moving of a jump inside a solver. The
	// function misses a short move too, so only long steps count, and their error is no excuse.
	MayMissJumps bool
}

// A Result is what Check has found.
type Result struct {
	// Checked counts the coordinates in which the differences were precise enough to tell.
	Checked int
	// Error is the largest relative difference that their own error does not explain, at Coordinate.
	Error      float64
	Coordinate int
}

// A cheap function gets a direction for each coordinate, so that noise in one cannot hide another.
const (
	mostRanges = 200
	spareTime  = 5e6 // nanoseconds
)

// Check compares the gradient at x with finite differences. It stops early once ctx has ended.
func Check(ctx context.Context, f Function, x []float64, rng *rand.Rand) (result Result) {
	p := newProbe(f, x)
	ranges := int(max(1, min(spareTime/(vec.Lanes*f.Cost), mostRanges, float64(len(x)))))
	for i := range ranges {
		from, to := i*len(x)/ranges, (i+1)*len(x)/ranges
		resolved := false
		for _, d := range p.directions(from, to, rng) {
			c := p.compare(ctx, d)
			resolved = resolved || c.isResolved()
			coordinate, relative := p.narrow(ctx, d, c)
			if relative > result.Error {
				result.Error, result.Coordinate = relative, coordinate
			}
		}
		if resolved {
			result.Checked += to - from
		}
	}
	return result
}

// A direction moves the coordinates from first on, each by its weight, and leaves the others.
type direction struct {
	first   int
	weights []float64
}

// directions returns random directions over a range of coordinates. One moves them all about as far. In the
// other each changes the function about as much, so that steep coordinates do not drown the rest.
func (p *probe) directions(from, to int, rng *rand.Rand) []direction {
	if to-from == 1 {
		return []direction{{from, []float64{1}}}
	}
	plain, level := make([]float64, to-from), make([]float64, to-from)
	random := func() float64 { return math.Copysign(0.5+rng.Float64()/2, rng.Float64()-0.5) }
	for i := range plain {
		plain[i] = random()
		level[i] = random() / (1 + math.Abs(p.gradient[from+i]))
	}
	return []direction{{from, plain}, {from, level}}
}

// halves splits a direction in two.
func (d direction) halves() (low, high direction) {
	middle := len(d.weights) / 2
	return direction{d.first, d.weights[:middle]}, direction{d.first + middle, d.weights[middle:]}
}

// longest returns the size of the largest weight.
func (d direction) longest() float64 { return max(slices.Max(d.weights), -slices.Min(d.weights)) }

// narrow follows a mismatch to the coordinate that has most of it, and returns the relative error there.
func (p *probe) narrow(ctx context.Context, d direction, c comparison) (coordinate int, relative float64) {
	for len(d.weights) > 1 {
		if c.excess() == 0 {
			return d.first, 0
		}
		low, high := d.halves()
		ofLow, ofHigh := p.compare(ctx, low), p.compare(ctx, high)
		if ofLow.excess() >= ofHigh.excess() {
			d, c = low, ofLow
		} else {
			d, c = high, ofHigh
		}
	}
	if c.excess() == 0 {
		return d.first, 0
	}
	exact := p.gradient[d.first] * d.weights[0]
	return d.first, c.excess() / max(math.Abs(exact), math.Abs(exact+c.miss))
}
