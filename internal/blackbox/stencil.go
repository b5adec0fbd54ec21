// Package blackbox differentiates a function of which only values can be had, and checks a derivative that is given.
//
// Each step is chosen from the values around the point, so a result depends on nothing but the point. No step
// crosses 0, where many functions end, and one that meets a NaN is taken to the other side.
package blackbox

import (
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"
)

// A Function returns a vector, which the caller must not change. It leaves x as it is.
type Function func(x []float64) []float64

// A stencil is a first difference along one coordinate, with an error of order step².
type stencil struct {
	coordinate int
	// step is a power of 2, so that adding it is exact and stencils share their points.
	step float64
	// side is 1 or -1 if all points lie on that side, and otherwise 0.
	side float64
}

func (s stencil) times(factor float64) stencil {
	s.step *= factor
	return s
}

// A term is the weight of the value so many steps away.
type term struct{ steps, weight float64 }

func (s stencil) terms() []term {
	if s.side == 0 {
		return []term{{1, 0.5}, {-1, -0.5}}
	}
	return []term{{0, -1.5 * s.side}, {s.side, 2 * s.side}, {2 * s.side, -0.5 * s.side}}
}

// difference applies each stencil in turn.
func (f Function) difference(x []float64, stencils []stencil) []float64 {
	if len(stencils) == 0 {
		return f(x)
	}
	s, moved := stencils[0], slices.Clone(x)
	var sum, first []float64
	for _, t := range s.terms() {
		moved[s.coordinate] = x[s.coordinate] + t.steps*s.step
		y := f.difference(moved, stencils[1:])
		if sum == nil {
			sum, first = make([]float64, len(y)), y
		}
		for i := range sum { // the weights add up to 0, and an output that does not move must get exactly that
			sum[i] += t.weight * (y[i] - first[i]) / s.step
		}
	}
	return sum
}

// extrapolated removes the leading error of a difference, with one that is twice as wide (Richardson 1911).
func (f Function) extrapolated(x []float64, stencils []stencil) []float64 {
	wide := make([]stencil, len(stencils))
	for i, s := range stencils {
		wide[i] = s.times(2)
	}
	return extrapolate(f.difference(x, stencils), f.difference(x, wide))
}

func extrapolate(fine, coarse []float64) []float64 {
	limit := make([]float64, len(fine))
	for i := range limit {
		limit[i] = fine[i] + (fine[i]-coarse[i])/3
	}
	return limit
}

// A site is a point with the function's value there.
type site struct {
	f    Function
	x, y []float64
}

// norm is the length of a vector in the outputs that are finite at the site, or NaN if it is not finite in those.
func (p site) norm(element func(i int) float64) float64 {
	parts := make([]float64, 0, len(p.y))
	for i, y := range p.y {
		if isFinite(y) {
			parts = append(parts, element(i))
		}
	}
	if length := floats.Norm(parts, 2); isFinite(length) {
		return length
	}
	return math.NaN()
}

func (p site) size(v []float64) float64 { return p.norm(func(i int) float64 { return v[i] }) }

func (p site) distance(a, b []float64) float64 {
	return p.norm(func(i int) float64 { return a[i] - b[i] })
}

func (p site) isDefined() bool { return slices.ContainsFunc(p.y, isFinite) }

func (p site) undefined() []float64 { return slices.Repeat([]float64{math.NaN()}, len(p.y)) }

// sides lists where so many steps may go from the site, the best first.
func (p site) sides(s stencil, steps float64) []float64 {
	x := p.x[s.coordinate]
	away := math.Copysign(1, x)
	switch {
	case x == 0:
		return []float64{1, -1}
	case 2*steps*s.step < math.Abs(x):
		return []float64{0, away, -away}
	}
	return []float64{away}
}

func isFinite(x float64) bool { return !math.IsNaN(x) && !math.IsInf(x, 0) }

// powerBelow returns the greatest power of 2 that is at most x.
func powerBelow(x float64) float64 { return math.Ldexp(1, math.Ilogb(x)) }
