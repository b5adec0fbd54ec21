package fit

import (
	"context"
	"slices"

	"github.com/mcl-lang/mcl/ad"
	"github.com/mcl-lang/mcl/infer/search"
	"github.com/mcl-lang/mcl/internal/fault"
	"github.com/mcl-lang/mcl/internal/latent"
)

// fewestEffectsToSkip is the number from which it is quicker to search the integral than the whole space.
const fewestEffectsToSkip = 3000

// integralSummits is [fitter.summits] for the integral itself, if that is the quicker way.
func (f *fitter) integralSummits(ctx context.Context, whole *search.Problem) (_ []search.Summit, doubts []int, ok bool) {
	if f.integral == nil || f.integral.inner.Dim() < fewestEffectsToSkip || f.Dim() > search.MostDense {
		return nil, nil, false
	}
	branches := f.integral.marginal.Branches(max(f.options.Threads, 1))
	if branches == nil {
		return nil, nil, false
	}
	places := f.placesInWhole()
	expand := func(x []float64) []float64 {
		all := whole.Centre()
		for k, i := range places {
			all[i] = x[k]
		}
		return all
	}
	p := &search.Problem{Cost: f.work(), Effort: search.Scant, Seed: f.options.Seed, Threads: 1}
	for k, i := range places {
		p.Axes, p.Blocks = append(p.Axes, whole.Axes[i]), append(p.Blocks, search.Block{First: k, End: k + 1})
	}
	if whole.Given != nil {
		p.Given = func(x []float64) {
			all := expand(x)
			whole.Given(all)
			copy(x, f.project(all))
		}
	}
	p.NewDensity = func() search.Density { return laneByLane(branches) }
	summits, doubts := search.Summits(ctx, p)
	for i := range summits {
		summits[i].X = expand(summits[i].X)
	}
	for k, i := range doubts {
		doubts[k] = places[i]
	}
	return summits, doubts, true
}

// laneByLane is an integral as a density, whose branches share out the lanes.
type laneByLane []*latent.Marginal

func (d laneByLane) Dim() int { return d[0].Theta.Size() }

// Eval spends nothing on the lanes that only repeat another.
func (d laneByLane) Eval(x, logp, grad []float64) {
	var distinct [][]float64
	var which [ad.Lanes]int
	for l := range which {
		var point []float64
		for i := l; i < len(x); i += ad.Lanes {
			point = append(point, x[i])
		}
		if which[l] = slices.IndexFunc(distinct, func(p []float64) bool { return slices.Equal(p, point) }); which[l] < 0 {
			which[l], distinct = len(distinct), append(distinct, point)
		}
	}
	losses, gradients := make([]float64, len(distinct)), make([][]float64, len(distinct))
	fault.Parallel(min(len(d), len(distinct)), func(branch int) {
		for k := branch; k < len(distinct); k += len(d) {
			gradients[k] = make([]float64, d.Dim())
			losses[k] = d[branch].Gradient(distinct[k], gradients[k])
		}
	})
	for l, k := range which {
		logp[l] = -losses[k]
		for i, slope := range gradients[k] {
			grad[i*ad.Lanes+l] = -slope
		}
	}
}
