package infer

import (
	"math"
	"slices"

	"gonum.org/v1/gonum/stat"
)

// An Evidence is the log of the integral of a density, with its standard error.
type Evidence struct{ Log, SE float64 }

// leastBatches is how many nearly independent parts the standard error is taken from.
const leastBatches = 32

// ratios has, for each chain, the log ratio of the target to a reference at draws from
// the reference times that ratio to some power.
type ratios struct {
	power     float64
	logRatios [][]float64
}

// bridge returns the evidence from samples of one size, whose powers fall from 1 to 0. It joins each pair by the
// optimal bridge (Meng and Wong 1996). The error is by the delta method, from batches of each chain.
func bridge(samples []*ratios) (e Evidence) {
	chains, length := len(samples[0].logRatios), len(samples[0].logRatios[0])
	perChain := min((leastBatches+chains-1)/chains, length)
	influences := make([]float64, chains*perChain)
	for k, upper := range samples[:len(samples)-1] {
		lower := samples[k+1]
		gap := upper.power - lower.power
		logRatio := solveBridge(upper, lower)
		parts, slope := make([]float64, len(influences)), 0.0
		for c := range chains {
			for i := range length {
				up, down := logistic(gap*lower.logRatios[c][i]-logRatio), logistic(logRatio-gap*upper.logRatios[c][i])
				parts[c*perChain+i*perChain/length] += up - down
				slope += up*(1-up) + down*(1-down)
			}
		}
		e.Log += logRatio
		for batch, part := range parts {
			influences[batch] += part / slope
		}
		if slope < 10 { // the two have next to nothing in common
			return Evidence{math.NaN(), math.Inf(1)}
		}
	}
	e.SE = math.Sqrt(stat.Variance(influences, nil) * float64(len(influences)))
	return e
}

func logistic(x float64) float64 { return 1 / (1 + math.Exp(-x)) }

// solveBridge returns the log ratio of two samples' normalising constants, at which as many would cross each way.
func solveBridge(upper, lower *ratios) float64 {
	gap := upper.power - lower.power
	ups, downs := slices.Concat(lower.logRatios...), slices.Concat(upper.logRatios...)
	logRatio := gap * median(downs)
	for range 100 {
		var up, down, upSlope, downSlope float64
		for i := range ups {
			u, d := logistic(gap*ups[i]-logRatio), logistic(logRatio-gap*downs[i])
			up, down, upSlope, downSlope = up+u, down+d, upSlope+u*(1-u), downSlope+d*(1-d)
		}
		// Newton's step on the log of the balance, which is nearly straight.
		step := math.Log(up/down) / (upSlope/up + downSlope/down)
		if !(math.Abs(step) > 1e-6) {
			break
		}
		logRatio += max(-5, min(step, 5))
	}
	return logRatio
}

// spread returns a standard deviation of the log ratios that ignores their tails.
func (s *ratios) spread() float64 {
	all := slices.Sorted(slices.Values(slices.Concat(s.logRatios...)))
	return (all[len(all)*9/10] - all[len(all)/10]) / 2.56
}
