package optimize

import (
	"context"
	"math"
	"math/rand/v2"
	"slices"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"
)

// A Level is the surface on which the loss is some way above a minimum. Its methods work in
// whitened coordinates z, in which it would be the unit sphere if the loss were quadratic.
type Level struct {
	f      Objective
	centre []float64
	axes   *mat.Dense // x = centre + axes z
	top    float64
	weight func(x []float64) float64
	rng    *rand.Rand
	x      []float64
}

// NewLevel takes a minimum that has a square Root. Volume is measured with the density
// exp(logWeight), or with 1 if that is nil.
func NewLevel(f Objective, minimum *Result, drop float64, logWeight func(x []float64) float64, rng *rand.Rand) *Level {
	l := &Level{f: f, centre: minimum.X, axes: &mat.Dense{}, top: minimum.Loss + drop, weight: logWeight, rng: rng}
	l.axes.Scale(math.Sqrt(2*drop), minimum.Root.Dense())
	l.x = make([]float64, len(l.centre))
	return l
}

// place returns the point at z, until the next call.
func (l *Level) place(z []float64) []float64 {
	for i := range l.x {
		l.x[i] = l.centre[i] + floats.Dot(l.axes.RawRowView(i), z)
	}
	return l.x
}

// excess is the height of z above the level.
func (l *Level) excess(z []float64) float64 { return orInf(l.f.Loss(l.place(z))) - l.top }

// shoot returns where a ray from a point inside meets the surface, or nil if it does not.
func (l *Level) shoot(z, direction []float64) []float64 {
	along := func(t float64) float64 { return l.excess(shifted(z, t, direction)) }
	for lo, below, t := 0.0, along(0), 0.6; t < 1e6; t *= 2 {
		above := along(t)
		if above > 0 {
			t = solve(along, lo, below, t, above, noise(l.top))
			if math.Abs(along(t)) > 1e3*noise(l.top) {
				return nil // a cliff
			}
			return shifted(z, t, direction)
		}
		lo, below = t, above
	}
	return nil
}

// Curve follows the surface of two coordinates once round, by a step along the tangent
// and Newton's steps back to the level. It returns nil if the curve does not close.
func (l *Level) Curve(ctx context.Context) (points [][]float64) {
	const turn = 0.01 // the most that one step may bend, in radians
	first := l.shoot([]float64{0, 0}, []float64{1, 0})
	if first == nil {
		return nil
	}
	z, heading := l.project(first)
	opening := heading
	for step, try := turn, 0; z != nil && step > 1e-12 && try < 100_000 && ctx.Err() == nil; try++ {
		next, onward := l.project(shifted(z, step, heading))
		tooSharp := next != nil && floats.Dot(heading, onward) < math.Cos(turn) && step > 1e-6
		if next == nil || tooSharp || floats.Distance(z, next, 2) > 2*step {
			step /= 2
			continue
		}
		points = append(points, slices.Clone(l.place(z)))
		before, after := floats.Dot(shifted(z, -1, first), opening), floats.Dot(shifted(next, -1, first), opening)
		if len(points) > 2 && before < 0 && after >= 0 && floats.Distance(z, first, 2) < 2*step {
			return points
		}
		z, heading, step = next, onward, min(1.2*step, turn*max(1, floats.Norm(z, 2)))
	}
	return nil
}

// project returns the point of the curve near z with its unit tangent, or nil.
func (l *Level) project(z []float64) (on, tangent []float64) {
	grad := make([]float64, 2)
	for range 10 {
		excess := l.f.Gradient(l.place(z), grad) - l.top
		normal := NewDirections(l.axes).project(grad)
		length := floats.Norm(normal, 2)
		if math.Abs(excess) <= 10*noise(l.top) && length > 0 {
			return z, []float64{-normal[1] / length, normal[0] / length}
		}
		z = shifted(z, -excess/length/length, normal)
	}
	return nil, nil
}
