package blackbox

import (
	"context"
	"math"
	"math/rand/v2"
	"slices"

	"github.com/mcl-lang/mcl/internal/gradcheck"
	"github.com/mcl-lang/mcl/internal/vec"
)

// A Mismatch is a derivative that differences contradict.
type Mismatch struct {
	Coordinate   int
	Given, Found float64
}

// Check holds the gradient of a function with one output against its differences at x, in some coordinates.
// A kink, a jump or noise that leaves the slope in doubt is no mismatch.
func (f Function) Check(ctx context.Context, x, gradient []float64, coordinates []int) (_ Mismatch, found bool) {
	p := site{f, x, f(x)}
	if !p.isDefined() || len(coordinates) == 0 {
		return Mismatch{}, false
	}
	j, isSuspect := p.suspect(ctx, gradient, coordinates)
	if !isSuspect {
		return Mismatch{}, false
	}
	e := p.best(j, 1)
	// An error that moves the value by less than its last digits over the whole coordinate cannot matter.
	doubt := max(10*e.error, gradcheck.Tolerance*math.Abs(e.value[0]), 1e-12*math.Abs(p.y[0]/x[j]))
	// At a maximum any error is a large share of the slope. One that moves the maximum by a millionth of the
	// coordinate, and a hundredth of its width, is that of a sound approximation.
	if curvature := math.Abs(p.best(j, 2).value[0]); isFinite(curvature) {
		doubt = max(doubt, min(1e-6*math.Abs(p.x[j])*curvature, 0.01*math.Sqrt(curvature)))
	}
	return Mismatch{j, gradient[j], e.value[0]}, math.Abs(gradient[j]-e.value[0]) > doubt
}

// suspect returns the coordinate whose derivative is furthest off. Package gradcheck wants coordinates and values of
// about 1, so each is measured in its own size.
func (p site) suspect(ctx context.Context, gradient []float64, coordinates []int) (coordinate int, ok bool) {
	unit := math.Abs(p.y[0])
	if unit == 0 {
		unit = 1
	}
	moved := slices.Clone(p.x)
	scaled := gradcheck.Function{Cost: 1e4, Eval: func(shares, values, slopes []float64) {
		for lane := range values {
			for k, j := range coordinates {
				moved[j] = p.x[j] * shares[k*vec.Lanes+lane]
				slopes[k*vec.Lanes+lane] = gradient[j] * p.x[j] / unit
			}
			values[lane] = p.f(moved)[0] / unit
		}
	}}
	result := gradcheck.Check(ctx, scaled, slices.Repeat([]float64{1}, len(coordinates)), rand.New(rand.NewPCG(1, 1)))
	return coordinates[result.Coordinate], result.Error >= gradcheck.Tolerance
}
