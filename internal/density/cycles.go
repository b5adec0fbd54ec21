package density

import (
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/mcl-lang/mcl/ad"
	"github.com/mcl-lang/mcl/infer/search"
	"github.com/mcl-lang/mcl/internal/model"
)

// phases returns those of the model that are functions of its continuous parameters.
func (s *Space) phases() []ad.Value {
	parameters := model.Values(s.Model.Continuous())
	return model.Where(ad.Settle(s.Model.Phases...), func(phase ad.Value) bool {
		return phase.Size() > 0 && phase.IsSettled() && phase.ReadsOnly(parameters...)
	})
}

// A phaseMeter measures how the phases of a model change along one axis.
type phaseMeter struct {
	machine *ad.Machine
	count   int // of phases
	rows    int // of the longest
	centre  []float64
}

// countCycles finds the shapes that act as periods or frequencies, and covers them evenly in frequency.
// The density can have a peak for each turn that one row's phase gains on another's.
func (o *outline) countCycles(problem *search.Problem) {
	phases := o.phases()
	if len(phases) == 0 || o.dim > search.MostDense {
		return
	}
	program := ad.Compile(ad.Lanes, o.inputs, o.Free(phases...))
	meter := phaseMeter{machine: program.NewUnboundedMachine(), count: len(phases), centre: problem.Centre()}
	for _, phase := range phases {
		meter.rows = max(meter.rows, phase.Size())
	}
	for k, p := range o.Model.Parameters {
		for i := o.offsets[k]; i < o.offsets[k+1] && ad.AnyDependsOn(phases, p.Value); i++ {
			axis := &problem.Axes[i]
			if axis.Kind == search.Shape {
				var prior []float64
				if covers := o.coversOf(p); covers.prior != nil {
					prior = covers.prior[i-o.offsets[k]].Quantiles(1)
				}
				meter.cover(axis, i, meter.fastest(i, prior))
			}
			axis.IsOffset = axis.Cycles == 0
		}
	}
}

// fastest returns the most turns over the rows that are worth trying: all that the ends of a prior allow, unless those
// are endless, and some more, since the data can overrule it. Beyond half a turn for each row, evenly spaced data give
// only aliases.
func (m phaseMeter) fastest(i int, prior []float64) float64 {
	const overruling, mostOverruled = 4, 400
	rows := float64(m.rows)
	if prior == nil {
		return rows
	}
	turns, _ := m.along(i, prior)
	if most := slices.Max(turns); most < 50*max(rows, 100) {
		return 1.05 * max(most, min(overruling*most, rows, mostOverruled))
	}
	return 4 * rows
}

// cover gives most of an axis's cover to points that are evenly spaced in turns.
func (m phaseMeter) cover(axis *search.Axis, i int, fastest float64) {
	const parts = 128
	old, cycles := axis.Cover, 0.0
	points := old.Quantiles(2 * parts)
	for range 2 { // the first points can be far apart in turns
		turns, gains := m.along(i, points)
		passed := make([]float64, len(points))
		for k := 1; k < len(points); k++ {
			passed[k] = passed[k-1]
			if min(turns[k-1], turns[k]) <= fastest && gains[k] > 0 {
				passed[k] += min(gains[k], max(fastest, 1)/4)
			}
		}
		if cycles = passed[len(passed)-1]; cycles <= 1 {
			return
		}
		even := make([]float64, parts+1)
		for j := range even {
			goal := cycles * min(max(float64(j)/parts, 1e-9), 1-1e-9)
			k, _ := slices.BinarySearch(passed, goal)
			even[j] = points[k-1] + (points[k]-points[k-1])*(goal-passed[k-1])/(passed[k]-passed[k-1])
		}
		points = even
	}
	cover := search.NewCover(slices.Concat(points, old.Quantiles(parts/4)))
	axis.Cover, axis.Cycles = cover, cycles
	axis.Overtone = func(x, ratio float64) float64 {
		turns, _ := m.along(i, []float64{x, x})
		return m.solve(i, cover, ratio*turns[0])
	}
}

// solve returns where in its cover axis i has the rows span so many turns, or NaN.
// Each round keeps one of the gaps between its lanes.
func (m phaseMeter) solve(i int, cover search.Cover, goal float64) (x float64) {
	const rounds = 4
	shares, points := make([]float64, ad.Lanes), make([]float64, ad.Lanes)
	lo, hi := 0.0, 1.0
	for range rounds {
		for l, share := range floats.Span(shares, lo, hi) {
			points[l] = cover.At(share)
		}
		turns, _ := m.along(i, points)
		l := 1
		for l < ad.Lanes && (turns[l-1] < goal) == (turns[l] < goal) {
			l++
		}
		if l == ad.Lanes {
			return math.NaN()
		}
		lo, hi = shares[l-1], shares[l]
		x = points[l-1] + (points[l]-points[l-1])*(goal-turns[l-1])/(turns[l]-turns[l-1])
	}
	return x
}

// along sets axis i to each of some points. It returns the turns that the rows then span, and how many one row has
// gained on another since the point before. A single phase is measured from 0.
func (m phaseMeter) along(i int, points []float64) (turns, gains []float64) {
	turns, gains = make([]float64, len(points)), make([]float64, len(points))
	x := m.machine.Input(0)
	// Each run repeats the last point of the one before.
	for first := 0; first < len(points)-1; first += ad.Lanes - 1 {
		own := points[first:min(first+ad.Lanes, len(points))]
		for k := range x {
			x[k] = m.centre[k/ad.Lanes]
		}
		copy(x[i*ad.Lanes:], own)
		m.machine.Run()
		for phase := range m.count {
			values := m.machine.Output(phase)
			for l := range own {
				turns[first+l] = max(turns[first+l], spanOf(values, func(row int) float64 { return values[row+l] }))
				if l > 0 {
					gain := spanOf(values, func(row int) float64 { return values[row+l] - values[row+l-1] })
					gains[first+l] = max(gains[first+l], gain)
				}
			}
		}
	}
	return turns, gains
}

// spanOf returns the range of f over the start of each row's lanes.
func spanOf(values []float64, f func(row int) float64) float64 {
	if len(values) == ad.Lanes {
		return math.Abs(f(0))
	}
	lo, hi := math.Inf(1), math.Inf(-1)
	for row := 0; row < len(values); row += ad.Lanes {
		x := f(row)
		if x < lo { // comparisons, since min and max would keep a NaN
			lo = x
		}
		if x > hi {
			hi = x
		}
	}
	return max(hi-lo, 0)
}
