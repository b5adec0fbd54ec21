package optimize

import (
	"context"
	"math"
	"math/rand/v2"
	"slices"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"
	"gonum.org/v1/gonum/stat"
)

// A Level is the surface on which the loss is some way above a minimum. Its methods work in
// whitened coordinates z, in which it would be the unit sphere if the loss were quadratic.
type Level struct {
	f      Objective
	centre []float64
	frame  *mat.Dense // x = centre + frame z
	top    float64
	weight func(x []float64) float64
	rng    *rand.Rand
	x      []float64
}

// NewLevel takes a minimum that has a square Root. Volume is measured with the density
// exp(logWeight), or with 1 if that is nil.
func NewLevel(f Objective, minimum *Result, drop float64, logWeight func(x []float64) float64, rng *rand.Rand) *Level {
	l := &Level{f: f, centre: minimum.X, frame: &mat.Dense{}, top: minimum.Loss + drop, weight: logWeight, rng: rng}
	l.frame.Scale(math.Sqrt(2*drop), minimum.Root.Dense())
	l.x = make([]float64, len(l.centre))
	return l
}

// place returns the point at z, until the next call.
func (l *Level) place(z []float64) []float64 {
	for i := range l.x {
		l.x[i] = l.centre[i] + floats.Dot(l.frame.RawRowView(i), z)
	}
	return l.x
}

// excess is the height of z above the level.
func (l *Level) excess(z []float64) float64 { return orInf(l.f.Loss(l.place(z))) - l.top }

// logDensity is -Inf outside the surface, and outside a ball of the given radius.
func (l *Level) logDensity(z []float64, radius float64) float64 {
	switch {
	case floats.Dot(z, z) > radius*radius || l.excess(z) > 0:
		return math.Inf(-1)
	case l.weight == nil:
		return 0
	}
	return l.weight(l.x)
}

// inBall returns a uniform point within a radius.
func (l *Level) inBall(radius float64) []float64 {
	z := make([]float64, len(l.centre))
	for i := range z {
		z[i] = l.rng.NormFloat64()
	}
	floats.Scale(radius*math.Pow(l.rng.Float64(), 1/float64(len(z)))/floats.Norm(z, 2), z)
	return z
}

// shoot returns where a ray from a point inside meets the surface, or nil if it does not.
func (l *Level) shoot(z, direction []float64) []float64 {
	along := func(t float64) float64 { return l.excess(shifted(z, t, direction)) }
	for lo, below, t := 0.0, along(0), 0.25; t < 1e6; t *= 2 {
		above := along(t)
		if above > 0 {
			if t = solve(along, lo, below, t, above, noise(l.top)); math.Abs(along(t)) > 1e3*noise(l.top) {
				return nil // a cliff
			}
			return shifted(z, t, direction)
		}
		lo, below = t, above
	}
	return nil
}

// walk gives each walker some slice moves (Neal 2003) along the difference of two
// others, which adapts to the shape of the region (ter Braak 2006).
func (l *Level) walk(ctx context.Context, walkers [][]float64, radius float64, moves int) {
	direction, trial := make([]float64, len(l.centre)), make([]float64, len(l.centre))
	other := func(i int) []float64 { return walkers[(i+1+l.rng.IntN(len(walkers)-1))%len(walkers)] }
	// A line through two points of a ball in n dimensions has about this share of their distance inside.
	width := 5 / math.Sqrt(float64(len(l.centre)))
	for i := 0; i < len(walkers) && ctx.Err() == nil; i++ {
		z := walkers[i]
		density := l.logDensity(z, radius)
		for range moves {
			floats.SubTo(direction, other(i), other(i))
			floor, lo := density-l.rng.ExpFloat64(), -width*l.rng.Float64()
			for hi := lo + width; hi-lo > 1e-9; {
				t := lo + (hi-lo)*l.rng.Float64()
				if there := l.logDensity(floats.AddScaledTo(trial, z, t, direction), radius); there > floor {
					copy(z, trial)
					density = there
					break
				}
				if t < 0 {
					lo = t
				} else {
					hi = t
				}
			}
		}
	}
}

func radii(walkers [][]float64) []float64 {
	r := make([]float64, len(walkers))
	for i, z := range walkers {
		r[i] = floats.Norm(z, 2)
	}
	return r
}

// fill returns walkers that are spread evenly through the inside, and whether they stopped spreading.
func (l *Level) fill(ctx context.Context, count int) (walkers [][]float64, mixed bool) {
	for range count {
		z := l.inBall(1)
		for try := 0; try < 500 && math.IsInf(l.logDensity(z, 1), -1); try++ {
			floats.Scale(0.9, z)
		}
		walkers = append(walkers, z)
	}
	// Each round is twice as long as the last, until one leaves the radii as they were and reshuffles them.
	for round := range 9 {
		before := radii(walkers)
		for range 1 << round {
			l.walk(ctx, walkers, math.Inf(1), 2+len(l.centre))
		}
		after := radii(walkers)
		mean, sd := stat.MeanStdDev(after, nil)
		if math.Abs(mean-stat.Mean(before, nil)) < 2*sd/math.Sqrt(float64(count)) && stat.Correlation(before, after, nil) < 0.2 {
			return walkers, true
		}
	}
	return walkers, false
}

// logVolume confines the walkers to ever smaller balls, and multiplies the shares that
// remain, until enough of a ball is inside to measure by throwing darts at it. This is
// the multiphase Monte Carlo of Dyer, Frieze and Kannan 1991, which suits any shape.
func (l *Level) logVolume(ctx context.Context, walkers [][]float64) float64 {
	n, count := float64(len(l.centre)), len(walkers)
	logDet, _ := mat.LogDet(l.frame)
	logGamma, _ := math.Lgamma(n/2 + 1)
	total := logDet + n/2*math.Log(math.Pi) - logGamma
	for phase := 0; phase < 1000 && ctx.Err() == nil; phase++ {
		// The expected log of the share within the kth smallest of the radii is ψ(k) - ψ(count + 1).
		kept := count * 3 / 4
		radius := slices.Sorted(slices.Values(radii(walkers)))[kept-1]
		total -= math.Log((float64(kept) - 0.5) / (float64(count) + 0.5))
		darts := func(count int) (densities []float64) {
			for range count {
				if density := l.logDensity(l.inBall(radius), radius); finite(density) {
					densities = append(densities, density)
				}
			}
			return densities
		}
		if len(darts(count)) >= count/20 {
			return total + n*math.Log(radius) + floats.LogSumExp(append(darts(20*count), math.Inf(-1))) - math.Log(float64(20*count))
		}
		walkers = slices.DeleteFunc(walkers, func(z []float64) bool { return floats.Norm(z, 2) > radius })
		for survivors := len(walkers); len(walkers) < count; {
			walkers = append(walkers, slices.Clone(walkers[l.rng.IntN(survivors)]))
		}
		l.walk(ctx, walkers, radius, 4+2*len(l.centre))
	}
	return math.NaN()
}

// A Survey is what is found by wandering inside a surface.
type Survey struct {
	// Points lie on the surface, where rays from evenly spread points inside meet it.
	Points                 [][]float64
	LogVolume, LogVolumeSE float64
	// Mixed is false if the walkers were still spreading, so that the volume may be too small.
	Mixed bool
}

// Survey returns up to the given number of points, and the volume. Its error is taken from independent runs.
func (l *Level) Survey(ctx context.Context, points int) Survey {
	const runs = 8
	survey, estimates := Survey{Mixed: true}, make([]float64, runs)
	for run := range estimates {
		walkers, mixed := l.fill(ctx, max(300, 4*len(l.centre)))
		survey.Mixed = survey.Mixed && mixed
		for i := 0; i < 4*points && len(survey.Points) < points*(run+1)/runs && ctx.Err() == nil; i++ {
			if z := l.shoot(walkers[i%len(walkers)], l.inBall(1)); z != nil {
				survey.Points = append(survey.Points, slices.Clone(l.place(z)))
			}
		}
		estimates[run] = l.logVolume(ctx, walkers)
	}
	mean, sd := stat.MeanStdDev(estimates, nil)
	survey.LogVolume, survey.LogVolumeSE = mean, sd/math.Sqrt(runs)
	return survey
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
		if next == nil || floats.Dot(heading, onward) < math.Cos(turn) && step > 1e-6 || floats.Distance(z, next, 2) > 2*step {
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
		normal := NewFrame(l.frame).project(grad)
		length := floats.Norm(normal, 2)
		if math.Abs(excess) <= 10*noise(l.top) && length > 0 {
			return z, []float64{-normal[1] / length, normal[0] / length}
		}
		z = shifted(z, -excess/length/length, normal)
	}
	return nil, nil
}
