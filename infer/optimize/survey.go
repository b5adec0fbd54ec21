package optimize

import (
	"context"
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"
	"gonum.org/v1/gonum/stat"

	"github.com/mcl-lang/mcl/internal/vec"
)

// A Survey is what is found of a surface from inside it.
type Survey struct {
	// Points lie on the surface, where rays from inside meet it.
	Points                 [][]float64
	LogVolume, LogVolumeSE float64
	// Mixed is false if the walkers were still spreading, so that the volume may be too small.
	Mixed bool
}

// Survey returns up to the given number of points, and the volume.
func (l *Level) Survey(ctx context.Context, points int) Survey {
	if survey, ok := l.byRays(ctx, points); ok {
		return survey
	}
	return l.byWalkers(ctx, points)
}

// byRays measures a surface that is near to the unit sphere, by rays from its centre: the volume is
// that of the unit ball, times the mean of their lengths to the power n. It gives up on any other.
func (l *Level) byRays(ctx context.Context, points int) (survey Survey, ok bool) {
	const fewestRays, roundest, largestError = 1000, 3, 0.025
	n, centre := float64(len(l.centre)), make([]float64, len(l.centre))
	logSizes := make([]float64, max(points, fewestRays))
	for i := range logSizes {
		dart := l.inBall(1)
		z := l.shoot(centre, shifted(centre, 1/floats.Norm(dart, 2), dart))
		length := floats.Norm(z, 2)
		if length < 1.0/roundest || length > roundest || ctx.Err() != nil {
			return survey, false
		}
		if l.excess(shifted(centre, 1.2+l.rng.ExpFloat64()/2, z)) < 0 {
			return survey, false // the surface bends back across the ray
		}
		if i < points {
			survey.Points = append(survey.Points, slices.Clone(l.place(z)))
		}
		logSizes[i] = n*math.Log(length) + l.logDensity(shifted(centre, length, dart), math.Inf(1))
	}
	logMean, shares := floats.LogSumExp(logSizes)-math.Log(float64(len(logSizes))), make([]float64, len(logSizes))
	for i, logSize := range logSizes {
		shares[i] = math.Exp(logSize - logMean)
	}
	survey.LogVolume = l.logBall() + logMean
	survey.LogVolumeSE = stat.StdDev(shares, nil) / math.Sqrt(float64(len(shares)))
	survey.Mixed = true
	return survey, survey.LogVolumeSE < largestError
}

// logBall returns the log volume of the unit ball of z, in the coordinates x.
func (l *Level) logBall() float64 {
	n := float64(len(l.centre))
	logDet, _ := mat.LogDet(l.axes)
	logGamma, _ := math.Lgamma(n/2 + 1)
	return logDet + n/2*math.Log(math.Pi) - logGamma
}

// byWalkers suits any shape. Its error is taken from independent runs.
func (l *Level) byWalkers(ctx context.Context, points int) Survey {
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
		steady := math.Abs(mean-stat.Mean(before, nil)) < 2*sd/math.Sqrt(float64(count))
		if steady && stat.Correlation(before, after, nil) < 0.2 {
			return walkers, true
		}
	}
	return walkers, false
}

// logVolume confines the walkers to ever smaller balls, and multiplies the shares that
// remain, until enough of a ball is inside to measure by throwing darts at it. This is
// the multiphase Monte Carlo of Dyer, Frieze and Kannan 1991, which suits any shape.
func (l *Level) logVolume(ctx context.Context, walkers [][]float64) float64 {
	n, count, total := float64(len(l.centre)), len(walkers), l.logBall()
	for phase := 0; phase < 1000 && ctx.Err() == nil; phase++ {
		// The expected log of the share within the kth smallest of the radii is ψ(k) - ψ(count + 1).
		kept := count * 3 / 4
		radius := slices.Sorted(slices.Values(radii(walkers)))[kept-1]
		total -= math.Log((float64(kept) - 0.5) / (float64(count) + 0.5))
		darts := func(count int) (densities []float64) {
			for range count {
				if density := l.logDensity(l.inBall(radius), radius); vec.Finite(density) {
					densities = append(densities, density)
				}
			}
			return densities
		}
		if len(darts(count)) >= count/20 {
			logSum := floats.LogSumExp(append(darts(20*count), math.Inf(-1)))
			return total + n*math.Log(radius) + logSum - math.Log(float64(20*count))
		}
		walkers = slices.DeleteFunc(walkers, func(z []float64) bool { return floats.Norm(z, 2) > radius })
		for survivors := len(walkers); len(walkers) < count; {
			walkers = append(walkers, slices.Clone(walkers[l.rng.IntN(survivors)]))
		}
		l.walk(ctx, walkers, radius, 4+2*len(l.centre))
	}
	return math.NaN()
}
