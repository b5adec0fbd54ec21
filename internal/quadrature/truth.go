package quadrature

import (
	"errors"
	"fmt"
	"math"
	"slices"
	"sort"
)

// A Quantile is a value of a parameter, with the posterior probability below it.
//
// For a continuous parameter that probability is near 5%, 50% or 95%. The value comes from a rough pass and the
// probability from fine ones, which is as good a test as an exact quantile and needs no search. A discrete parameter
// has a Quantile half a step to each side of its 5%, 50% and 95% points.
type Quantile struct {
	Name         string
	Value, Below float64
}

var (
	// ErrUnsettled matches the error for a model whose integrals change when they are refined.
	ErrUnsettled = errors.New("the quadrature has not settled")
	errExhausted = fmt.Errorf("%w within %d evaluations", ErrUnsettled, maxEvaluations)
)

var (
	levels      = []float64{0.05, 0.5, 0.95}
	resolutions = []resolution{{1, 2e-3}, {2, 4e-4}, {3, 1e-4}, {5, 2e-5}}
)

// settledESS says how well two passes must agree: within the standard error of so many independent draws.
const settledESS = 25_000

// Truth returns the quantiles of the posterior, once two passes of different resolutions agree on them.
func (m *Model) Truth() (truth []Quantile, err error) {
	for i := range len(resolutions) - 1 {
		truth, err = m.measure(resolutions[i], resolutions[i+1])
		if err == nil || errors.Is(err, errExhausted) {
			break
		}
	}
	return truth, err
}

func (f *integrand) measure(coarse, fine resolution) ([]Quantile, error) {
	survey := &pass{integrand: f, resolution: coarse, logEvidence: math.Inf(-1), keep: true}
	rough := survey.run()
	if survey.exhausted() {
		return nil, errExhausted
	}
	if math.IsInf(rough.logMass, 0) {
		return nil, fmt.Errorf("%w: the log mass is %g", ErrUnsettled, rough.logMass)
	}
	cuts := f.locate(rough)
	first := (&pass{integrand: f, resolution: coarse, cuts: cuts, logEvidence: rough.logMass}).run()
	last := &pass{integrand: f, resolution: fine, cuts: cuts, logEvidence: first.logMass}
	second := last.run()
	if last.exhausted() {
		return nil, errExhausted
	}
	if moved := max(math.Abs(first.logMass-rough.logMass), math.Abs(second.logMass-first.logMass)); !(moved < 0.02) {
		return nil, fmt.Errorf("%w: the log mass moves by %.3g", ErrUnsettled, moved)
	}
	var truth []Quantile
	for k, c := range cuts {
		q := Quantile{Name: f.name(c.parameter), Value: c.value, Below: second.shares[k]}
		if !(math.Abs(q.Below-first.shares[k]) <= standardError(q.Below, settledESS)) {
			return nil, fmt.Errorf("%w: %s is below %g with probability %.4f or %.4f",
				ErrUnsettled, q.Name, q.Value, first.shares[k], q.Below)
		}
		isNear := func(level float64) bool { return math.Abs(q.Below-level) <= standardError(level, 400) }
		if !f.discrete(c.parameter) && !slices.ContainsFunc(levels, isNear) {
			return nil, fmt.Errorf("%w: a quantile of %s has %.4f below it", ErrUnsettled, q.Name, q.Below)
		}
		truth = append(truth, q)
	}
	return truth, nil
}

func (f *integrand) name(parameter int) string {
	if parameter < len(f.axes) {
		return f.axes[parameter].name
	}
	return f.inner[parameter-len(f.axes)]
}

func (f *integrand) discrete(parameter int) bool {
	return parameter < len(f.axes) && f.axes[parameter].scale == wholeScale
}

// locate finds the quantiles roughly, from an even sample of the cells of an integral.
func (f *integrand) locate(whole integral) (cuts []cut) {
	const size = 610
	// These steps fill the unit cube evenly, for the three axes that a model may have.
	steps := []float64{1. / size, math.Phi, math.Sqrt2}
	cdfs := make([][]func(float64) float64, len(f.axes)+len(f.inner))
	for i := range size {
		at, part := make([]float64, len(f.axes)), whole
		for depth, a := range f.axes {
			n, lo, hi := a.cell(part.nodes, math.Mod((float64(i)+0.5)*steps[depth], 1))
			at[depth], _ = a.scale.value(n.t)
			lo, _ = a.scale.value(lo)
			hi, _ = a.scale.value(hi)
			cdfs[depth] = append(cdfs[depth], func(x float64) float64 { return clamp((x-lo)/(hi-lo), 0, 1) })
			part = n.inner
		}
		if len(f.inner) == 0 {
			continue
		}
		given := f.given(at)
		for j := range f.inner {
			k := len(f.axes) + j
			cdfs[k] = append(cdfs[k], func(x float64) float64 { return given.cdf(j, x) })
		}
	}
	for parameter := range cdfs {
		var values []float64
		for _, level := range levels {
			q := mixtureQuantile(cdfs[parameter], level)
			if f.discrete(parameter) {
				values = append(values, math.Round(q)-0.5, math.Round(q)+0.5)
			} else {
				values = append(values, q)
			}
		}
		slices.Sort(values)
		for _, value := range slices.Compact(values) {
			cuts = append(cuts, cut{parameter, value})
		}
	}
	return cuts
}

// cell returns the node at which a given share of the mass is reached, and the coordinates that are nearest to it.
func (a axis) cell(nodes []node, share float64) (n node, lo, hi float64) {
	edges := func(i int) (lo, hi float64) {
		if a.scale == wholeScale {
			return nodes[i].t - 0.5, nodes[i].t + 0.5
		}
		return (nodes[max(i-1, 0)].t + nodes[i].t) / 2, (nodes[i].t + nodes[min(i+1, len(nodes)-1)].t) / 2
	}
	total := 0.0
	running := tabulate(len(nodes), func(i int) float64 {
		lo, hi := edges(i)
		total += nodes[i].height * (hi - lo)
		return total
	})
	i := sort.SearchFloat64s(running, share*total)
	lo, hi = edges(i)
	return nodes[i], lo, hi
}

// mixtureQuantile inverts the mean of some distribution functions. It bisects the bits of a float, and so needs no
// scale.
func mixtureQuantile(cdfs []func(float64) float64, level float64) (x float64) {
	hi := int64(math.Float64bits(1e100))
	for lo := -hi; lo+1 < hi; {
		middle := lo>>1 + hi>>1 + lo&hi&1
		x = math.Copysign(math.Float64frombits(uint64(max(middle, -middle))), float64(middle))
		below := 0.0
		for _, cdf := range cdfs {
			below += cdf(x) / float64(len(cdfs))
		}
		switch {
		case math.Abs(below-level) < 2e-4:
			return x
		case below < level:
			lo = middle
		default:
			hi = middle
		}
	}
	return x
}
