package quadrature

import (
	"math"
	"slices"
)

// A scale is the coordinate in which a parameter is integrated.
type scale int

const (
	linearScale scale = iota
	logScale
	logitScale
	// wholeScale is that of a discrete parameter, which is summed.
	wholeScale
)

// coordinate keeps within limits beyond which none of the posteriors has mass, and floating point fails.
func (s scale) coordinate(x float64) float64 {
	switch s {
	case logScale:
		return clamp(math.Log(x), -200, 200)
	case logitScale:
		return clamp(math.Log(x/(1-x)), -30, 30)
	}
	return clamp(x, -1e40, 1e40)
}

func (s scale) value(t float64) (x, logJacobian float64) {
	switch s {
	case logScale:
		return math.Exp(t), t
	case logitScale:
		x = sigmoid(t)
		return x, 2*math.Log(x) - t
	}
	return t, 0
}

// An axis is a parameter that is integrated numerically.
type axis struct {
	name  string
	prior prior
	scale scale
	// knots are the coordinates that bound the first panels. They must be close enough for each peak to show as
	// a local maximum among the five nodes of a panel, however narrow it is.
	knots []float64
	// stepwise says that the likelihood is constant between knots, so that a jump hides no peak.
	stepwise bool
}

// limits returns the coordinates of the ends of the prior.
func (a axis) limits() (lo, hi float64) {
	return a.scale.coordinate(a.prior.lo), a.scale.coordinate(a.prior.hi)
}

// coverPrior adds knots that lead from those of the likelihood to the bulk of the prior, in steps that double.
// The likelihood may be level there, and the prior then makes a peak of its own.
func (a *axis) coverPrior() {
	first, last := slices.Min(a.knots), slices.Max(a.knots)
	lo, hi := a.scale.coordinate(a.prior.bulk[0]), a.scale.coordinate(a.prior.bulk[1])
	for step := (last - first) / 4; first-step > lo; step *= 4 {
		a.knots = append(a.knots, first-step)
	}
	for step := (last - first) / 4; last+step < hi; step *= 4 {
		a.knots = append(a.knots, last+step)
	}
	a.knots = append(a.knots, lo, hi)
}

// grid returns the coordinates of the first nodes. Each gap between knots is divided into so many panels, and no
// panel straddles a cut.
func (a axis) grid(parts int, cuts []float64) (grid []float64) {
	lo, hi := a.limits()
	if a.scale == wholeScale {
		return evenly(lo, hi, int(hi-lo))
	}
	knots := slices.Concat(a.knots, cuts)
	for i, t := range knots {
		knots[i] = clamp(t, lo, hi)
	}
	slices.Sort(knots)
	knots = slices.Compact(knots)
	for i, t := range knots[1:] {
		grid = append(grid, evenly(knots[i], t, 4*parts)[:4*parts]...)
	}
	return append(grid, knots[len(knots)-1])
}

// evenly returns the ends of n equal steps from lo to hi.
func evenly(lo, hi float64, n int) []float64 {
	return tabulate(n+1, func(i int) float64 { return lo + (hi-lo)*float64(i)/float64(n) })
}

func tabulate(n int, f func(i int) float64) []float64 {
	values := make([]float64, n)
	for i := range values {
		values[i] = f(i)
	}
	return values
}

func clamp(x, lo, hi float64) float64 { return max(lo, min(x, hi)) }

func sigmoid(x float64) float64 { return 1 / (1 + math.Exp(-x)) }

func square(x float64) float64 { return x * x }

func lgamma(x float64) float64 {
	y, _ := math.Lgamma(x)
	return y
}
