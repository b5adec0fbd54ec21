package posterior

import (
	"cmp"
	"math"
	"math/rand/v2"
	"slices"

	"gonum.org/v1/gonum/floats"
)

// Weights are Pareto-smoothed importance weights of independent draws.
type Weights struct {
	// Shares add up to 1, and follow the draws chain after chain.
	Shares []float64
	// ESS is Kish's effective sample size, and ParetoK the shape of the weights' tail.
	ESS, ParetoK float64
	// LogMean is the logarithm of the mean weight.
	LogMean float64
}

// NewWeights smooths and normalises log weights, of which the largest must be finite. It overwrites them.
func NewWeights(logWeights []float64) Weights {
	w := Weights{Shares: logWeights, ParetoK: smoothWeights(logWeights)}
	total := floats.LogSumExp(logWeights)
	for i, logWeight := range logWeights {
		w.Shares[i] = math.Exp(logWeight - total)
	}
	w.ESS, w.LogMean = 1/floats.Dot(w.Shares, w.Shares), total-math.Log(float64(len(logWeights)))
	return w
}

type weighted struct{ value, share float64 }

// Summarize describes the weighted draws, but for the sampler's own columns. Both kinds of ESS
// are that of the weights, and R-hat and the autocorrelation time are undefined.
func (w Weights) Summarize(d *Draws) (s Summary) {
	values, draws := make([]float64, len(w.Shares)), make([]weighted, 0, len(w.Shares))
	for j, name := range d.Names {
		if isSamplerColumn(name) {
			continue
		}
		d.gather(values, []int{j})
		draws = draws[:0]
		for i, share := range w.Shares {
			if share > 0 {
				draws = append(draws, weighted{values[i], share})
			}
		}
		s = append(s, w.describe(name, draws))
	}
	return s
}

func (w Weights) describe(name string, draws []weighted) Variable {
	v := undescribed(name)
	slices.SortFunc(draws, func(a, b weighted) int { return cmp.Compare(a.value, b.value) })
	least, greatest := draws[0].value, draws[len(draws)-1].value
	if math.IsNaN(least) { // NaN sorts first
		return v
	}
	quantile := func(p float64) float64 {
		for _, d := range draws {
			p -= d.share
			if p <= 0 {
				return d.value
			}
		}
		return greatest
	}
	v.Q5, v.Q50, v.Q95 = quantile(0.05), quantile(0.5), quantile(0.95)
	v.Lo, v.Hi = v.Q5, v.Q95
	if least == greatest && len(draws) > 1 {
		v.Mean, v.SD, v.Constant = least, 0, true
		return v
	}
	var offset, variance, errorVariance float64
	for _, d := range draws {
		offset += d.share * (d.value - v.Q50)
	}
	v.Mean = v.Q50 + offset
	for _, d := range draws {
		part := d.share * (d.value - v.Mean) * (d.value - v.Mean)
		variance, errorVariance = variance+part, errorVariance+d.share*part
	}
	// The error of a self-normalised mean: Owen (2013), "Monte Carlo theory, methods and examples", 9.2.
	v.SD, v.MCSEMean, v.ESSBulk, v.ESSTail = math.Sqrt(variance/(1-1/w.ESS)), math.Sqrt(errorVariance), w.ESS, w.ESS
	return v
}

// Resample returns equally weighted draws in as many chains of the given length,
// chosen systematically (Kitagawa 1996) and shuffled.
func (w Weights) Resample(d *Draws, length int, rng *rand.Rand) *Draws {
	n := length * len(d.Chains)
	chosen := make([]int, 0, n)
	reached, last := rng.Float64(), 0
	for i, share := range w.Shares {
		if share > 0 {
			last = i
		}
		for reached += share * float64(n); reached >= float64(len(chosen)+1) && len(chosen) < n; {
			chosen = append(chosen, i)
		}
	}
	chosen = append(chosen, slices.Repeat([]int{last}, n-len(chosen))...) // rounding may leave it one short
	rng.Shuffle(n, func(i, j int) { chosen[i], chosen[j] = chosen[j], chosen[i] })
	out := &Draws{Names: d.Names}
	for part := range slices.Chunk(chosen, length) {
		rows := make([]float64, 0, length*len(d.Names))
		for _, i := range part {
			rows = append(rows, d.Row(i/d.Len(), i%d.Len())...)
		}
		out.Chains = append(out.Chains, rows)
	}
	return out
}
