package compare

import (
	"context"
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/mcl-lang/mcl/ad"
	"github.com/mcl-lang/mcl/internal/model"
	"github.com/mcl-lang/mcl/posterior"
)

// An effect that belongs to one fold follows it so closely that no draw shows the effect without it. With the effect
// integrated out, only the other parameters must be weighted (Vehtari, Mononen, Tolvanen, Sivula and Winther 2016,
// "Bayesian leave-one-out cross-validation approximations for Gaussian latent variable models"). The fold's
// likelihood is then the ratio of two integrals: of all the factors that read the effect, and of those but its own.

const (
	// trialDraws is the number at which grids are tried, and mostGap how far one may be from the next finer.
	trialDraws = 32
	mostGap    = 1e-3
)

// integrate scores folds again with their effects integrated out. It does so for all that can share the work with
// an unsure one, since the weights of such folds are biased even where their tails look light.
func (s *scorer) integrate(ctx context.Context) error {
	e := newEffects(s.subject, s.terms)
	if e == nil {
		return nil
	}
	isUnsure := func(u unit) bool { return s.Folds[u.fold].unsure }
	units := e.units(s.subject.folds)
	unsure := model.Where(units, isUnsure)
	if len(unsure) == 0 {
		return nil
	}
	sets := colour(append(unsure, slices.DeleteFunc(units, isUnsure)...))
	sets = model.Where(sets, func(set []unit) bool { return isUnsure(set[0]) || len(set) > mostSharers })
	points, err := s.whole.reading.Compile(e.atDraw, nil)
	if err != nil {
		return err
	}
	var folds []int
	var estimates []Estimate
	for _, set := range sets {
		for block := range slices.Chunk(set, s.block(len(s.whole.rows))) {
			found, err := s.weighRatio(ctx, newRatio(e, block, s.subject.folds, points))
			if err != nil {
				return err
			}
			for k, loo := range found {
				if !math.IsNaN(loo.ParetoK) {
					folds = append(folds, block[k].fold)
					estimates = append(estimates, Estimate{LOO: loo, Method: Quadrature})
				}
			}
		}
	}
	s.judge(estimates)
	for k, estimate := range estimates {
		if old := &s.Folds[folds[k]]; old.unsure || !estimate.unsure {
			estimate.LeftIn = old.LeftIn // p_loo counts the effects too
			*old = estimate
		}
	}
	return nil
}

// weighRatio scores its units, as far as any can be. Where no grid is accurate, Pareto k is NaN.
func (s *scorer) weighRatio(ctx context.Context, r *ratio) ([]posterior.LOO, error) {
	grid, accurate := r.chooseGrid(ctx, s.whole.rows)
	if accurate == nil {
		return nil, ctx.Err()
	}
	series, err := s.whole.collect(ctx, len(r.units), s.threads, func() func([][]float64) []float64 {
		logLikelihoods := r.newFunction()
		return func(draws [][]float64) []float64 { return logLikelihoods(draws, grid, false) }
	})
	if err != nil {
		return nil, err
	}
	for k := range series {
		if !accurate[k] {
			series[k][0] = nan
		}
	}
	return s.whole.leaveOut(ctx, series, s.threads)
}

// A ratio gives the log likelihoods of some units, with their effects integrated out.
type ratio struct {
	units         []unit
	points        *model.Quantities
	with, without *integral
}

func newRatio(e *effects, units []unit, folds [][]int, points *model.Quantities) *ratio {
	d := len(units[0].elements)
	u := ad.Input(d * len(units))
	own := map[int]bool{}
	for _, unit := range units {
		for _, i := range folds[unit.fold] {
			own[i] = true
		}
	}
	return &ratio{
		units: units, points: points,
		with:    newIntegral(e.sumsOver(units, u, nil), e.point, u),
		without: newIntegral(e.sumsOver(units, u, own), e.point, u),
	}
}

// newFunction returns one of a batch of draws, for one goroutine. Each search for a mode starts at the drawn effects,
// or if afar is set, that for the first integral starts from the mode of the second.
func (r *ratio) newFunction() func(draws [][]float64, g grid, afar bool) []float64 {
	pointOf, with, without := r.points.NewEvaluator(), r.with.newIntegrator(), r.without.newIntegrator()
	drawn := make([]float64, len(r.units)*r.with.dim*ad.Lanes)
	return func(draws [][]float64, g grid, afar bool) []float64 {
		point := pointOf(draws, nil)
		for k, u := range r.units {
			for j, element := range u.elements {
				copy(drawn[(j*len(r.units)+k)*ad.Lanes:][:ad.Lanes], point[int(element)*ad.Lanes:])
			}
		}
		below, start := without.logIntegrals(point, drawn, g), drawn
		if afar {
			start = without.mode
		}
		above := with.logIntegrals(point, start, g)
		floats.Sub(above, below)
		return above
	}
}

// chooseGrid returns the coarsest that is accurate for as many units as any is, and says which those are. Each is
// held against the next, whose search starts elsewhere, so that a second mode shows as a gap too.
func (r *ratio) chooseGrid(ctx context.Context, draws [][]float64) (best grid, accurate []bool) {
	var trial [][]float64
	for i := range trialDraws {
		trial = append(trial, draws[i*len(draws)/trialDraws])
	}
	logLikelihoods, all, most := r.newFunction(), grids(r.with.dim), 0
	for k := 0; k+1 < len(all) && most < len(r.units) && ctx.Err() == nil; k++ {
		coarse, fine := all[k], all[k+1]
		gaps := make([]float64, len(r.units))
		for batch := range slices.Chunk(trial, ad.Lanes) {
			rough := slices.Clone(logLikelihoods(batch, coarse, false))
			for i, x := range logLikelihoods(batch, fine, true) {
				gaps[i/ad.Lanes] += math.Abs(x-rough[i]) / trialDraws
			}
		}
		isClose := func(gap float64) bool { return gap < mostGap }
		if n := floats.Count(isClose, gaps); n > most {
			best, most, accurate = coarse, n, make([]bool, len(gaps))
			for i, gap := range gaps {
				accurate[i] = isClose(gap)
			}
		}
	}
	return best, accurate
}
