package compare

import (
	"context"
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/mcl-lang/mcl/posterior"
)

// mostError is the standard error that a bridge may have. With the usual draws its ends then overlap by about a third.
const mostError = 0.07

// A bridge joins two fits by the optimal estimator of Meng and Wong (1996). It takes the draws of both as draws of
// their mixture, so the same weights serve any posterior between the two.
type bridge struct {
	averagers [2]*posterior.Averager
	// logRatios has, for the draws of each fit, the log density of the upper less that of the lower, not normalised.
	logRatios [2][]float64
	// logMixture has that of the mixture, less that of the lower.
	logMixture [2][]float64
	// rise is the log of the ratio of their normalising constants.
	rise float64
}

// bridge returns the pieces of a span. If its fits are too far apart for that, it returns where to put another.
func (s *scorer) bridge(ctx context.Context, sp span) (pieces []piece, middle float64, err error) {
	first, end := sp.covered()
	steps, fits := sp.steps[first:end], [2]*fit{sp.lo.fit, sp.hi.fit}
	var b bridge
	for side, f := range fits {
		total, err := f.evaluate(ctx, sums(s.terms, [][]int{slices.Concat(steps...)}), s.threads)
		if err != nil {
			return nil, 0, err
		}
		b.averagers[side], b.logRatios[side] = f.averager(), total[0]
		for i, x := range total[0] {
			if math.IsNaN(x) { // a draw that need not suit the rows that it has not seen
				total[0][i] = math.Inf(-1)
			}
		}
		floats.Scale(min(sp.hi.position-sp.lo.position, 1), total[0])
	}
	middle = float64((first + end) / 2)
	if len(steps) == 1 {
		middle = sp.lo.position + (sp.hi.position-sp.lo.position)*b.halfway()
	}
	se := b.solve()
	if !(se <= mostError) {
		return nil, middle, nil
	}
	rises, paretoK, err := s.walk(ctx, &b, fits, steps[:len(steps)-1])
	if err != nil || len(rises) < len(steps)-1 {
		return nil, middle, err
	}
	// The steps share one error, since it is that of their sum which matters.
	variance, reached := se*se/float64(len(steps)), 0.0
	paretoK = append(paretoK, nan)
	for k, rise := range append(rises, b.rise) {
		pieces = append(pieces, piece{sp.lo.position + float64(k), rise - reached, variance, paretoK[k]})
		reached = rise
	}
	return pieces, 0, nil
}

// walk returns the rise from the lower fit to the end of each step, up to the first whose weights cannot be trusted.
func (s *scorer) walk(
	ctx context.Context, b *bridge, fits [2]*fit, steps [][]int,
) (rises, paretoK []float64, err error) {
	const sharers = 8 // of the memory, since several spans are bridged at once
	running := [2][]float64{make([]float64, len(fits[0].rows)), make([]float64, len(fits[1].rows))}
	for block := range slices.Chunk(steps, s.block(sharers*(len(running[0])+len(running[1])))) {
		var series [2][][]float64
		for side, f := range fits {
			if series[side], err = f.evaluate(ctx, sums(s.terms, block), s.threads); err != nil {
				return nil, nil, err
			}
		}
		for i := range block {
			floats.Add(running[0], series[0][i])
			floats.Add(running[1], series[1][i])
			rise, se, k := b.between(running)
			if !(se <= mostError && k <= s.limit) || ctx.Err() != nil {
				return rises, paretoK, ctx.Err()
			}
			rises, paretoK = append(rises, rise), append(paretoK, k)
		}
	}
	return rises, paretoK, nil
}

// solve finds the rise, and returns its standard error (Frühwirth-Schnatter 2004).
func (b *bridge) solve() (se float64) {
	all := slices.Concat(b.logRatios[0], b.logRatios[1])
	lower, upper := float64(len(b.logRatios[0])), float64(len(b.logRatios[1]))
	// At the solution, the chances that each draw is of the upper fit add up to the number that are.
	lo, hi := slices.Min(b.logRatios[1])-50, slices.Max(all)+50
	if math.IsInf(hi-lo, 0) || math.IsNaN(hi-lo) {
		return nan
	}
	for range 200 {
		b.rise = (lo + hi) / 2
		if hi-lo < 1e-4 {
			break
		}
		count := 0.0
		for _, x := range all {
			count += 1 / (1 + lower/upper*math.Exp(b.rise-x))
		}
		if count > upper {
			lo = b.rise
		} else {
			hi = b.rise
		}
	}
	for side, logRatios := range b.logRatios {
		b.logMixture[side] = make([]float64, len(logRatios))
		for i, x := range logRatios {
			b.logMixture[side][i] = floats.LogSumExp([]float64{math.Log(lower), math.Log(upper) + x - b.rise}) -
				math.Log(lower+upper)
		}
	}
	overlap, up := b.averagers[0].LogMean(floats.SubTo(all[:len(b.logMixture[0])], b.logRatios[0], b.logMixture[0]))
	_, down := b.averagers[1].LogMean(floats.ScaleTo(all[:len(b.logMixture[1])], -1, b.logMixture[1]))
	if overlap-b.rise < math.Log(0.01) { // the errors of so few draws' worth say nothing
		return math.Inf(1)
	}
	return math.Hypot(up, down)
}

// between returns the rise to a posterior between the two, given its log ratios, with the error and the Pareto k.
func (b *bridge) between(logRatios [2][]float64) (rise, se, paretoK float64) {
	n := float64(len(logRatios[0]) + len(logRatios[1]))
	var all []float64
	var parts, errors [2]float64
	for side, x := range logRatios {
		logWeights := floats.SubTo(make([]float64, len(x)), x, b.logMixture[side])
		parts[side], errors[side] = b.averagers[side].LogMean(logWeights)
		parts[side] += math.Log(float64(len(x)) / n)
		all = append(all, logWeights...)
	}
	rise = floats.LogSumExp(parts[:])
	se = math.Hypot(errors[0]*math.Exp(parts[0]-rise), errors[1]*math.Exp(parts[1]-rise))
	return rise, se, posterior.ParetoK(all)
}

// halfway returns the share of the way at which another fit would overlap alike with both. The distance along a path
// grows with the spread of the log ratio, and for a sharp likelihood one over that spread is linear in its weight.
func (b *bridge) halfway() float64 {
	var roots [2]float64
	for side, logRatios := range b.logRatios {
		sorted := slices.Sorted(slices.Values(logRatios))
		roots[side] = math.Sqrt(sorted[len(sorted)*9/10] - sorted[len(sorted)/10])
	}
	share := roots[1] / (roots[0] + roots[1])
	if math.IsNaN(share) {
		return 0.5
	}
	return min(max(share, 0.01), 0.9)
}
