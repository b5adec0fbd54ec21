package posterior

import (
	"math"
	"slices"
	"sort"

	"gonum.org/v1/gonum/stat"
	"gonum.org/v1/gonum/stat/distuv"
)

// This file follows Vehtari et al. (2021) in the plainest way, to check the fast code against.

type series [][]float64 // chain by chain

func (s series) mapped(f func(float64) float64) series {
	out := make(series, len(s))
	for c, chain := range s {
		for _, x := range chain {
			out[c] = append(out[c], f(x))
		}
	}
	return out
}

func (s series) sorted() []float64 { return slices.Sorted(slices.Values(slices.Concat(s...))) }

func (s series) quantile(p float64) float64 {
	all := s.sorted()
	whole, f := math.Modf(p * float64(len(all)-1))
	a, b := all[int(whole)], all[min(int(whole)+1, len(all)-1)]
	if a == b || f == 0 {
		return a
	}
	return (1-f)*a + f*b
}

func (s series) scores() series {
	all := s.sorted()
	return s.mapped(func(x float64) float64 {
		below := sort.Search(len(all), func(i int) bool { return all[i] >= x })
		upTo := sort.Search(len(all), func(i int) bool { return all[i] > x })
		return distuv.UnitNormal.Quantile((float64(below+1+upTo)/2 - 0.375) / (float64(len(all)) + 0.25))
	})
}

func (s series) split() (halves series, means []float64, within, pooled float64) {
	n := len(s[0]) / 2
	for _, chain := range s {
		halves = append(halves, chain[:n], chain[len(chain)-n:])
	}
	for _, half := range halves {
		mean, variance := stat.MeanVariance(half, nil)
		means = append(means, mean)
		within += variance / float64(len(halves))
	}
	return halves, means, within, within*float64(n-1)/float64(n) + stat.Variance(means, nil)
}

func (s series) rHat() float64 {
	_, _, within, pooled := s.split()
	return math.Sqrt(pooled / within)
}

func (s series) ess() float64 {
	halves, means, within, pooled := s.split()
	if pooled == 0 {
		return math.NaN()
	}
	n := len(halves[0])
	total := float64(n * len(halves))
	rho := func(lag int) float64 {
		if lag == 0 {
			return 1
		}
		sum := 0.0
		for k, half := range halves {
			for i := lag; i < n; i++ {
				sum += (half[i] - means[k]) * (half[i-lag] - means[k])
			}
		}
		return 1 - (within-sum/total)/pooled
	}
	tau, smallest := -1.0, math.Inf(1)
	for lag := 0; ; lag += 2 {
		even := rho(lag)
		pair := even + rho(lag+1)
		if pair <= 0 || lag >= n-5 {
			if even > 0 || pair >= 0 {
				tau += even
			}
			return total / max(tau, 1/math.Log10(total))
		}
		smallest = min(smallest, pair)
		tau += 2 * smallest
	}
}

func (s series) reference() Variable {
	v := Variable{Q5: s.quantile(0.05), Q50: s.quantile(0.5), Q95: s.quantile(0.95)}
	v.Mean, v.SD = stat.MeanStdDev(s.sorted(), nil)
	ess := s.ess()
	v.MCSEMean, v.IAT = v.SD/math.Sqrt(ess), float64(len(s[0])/2*2*len(s))/ess
	v.ESSBulk = s.scores().ess()
	folded := s.mapped(func(x float64) float64 { return math.Abs(x - v.Q50) })
	v.RHat = maxDefined(s.scores().rHat(), folded.scores().rHat())
	upTo := func(limit float64) series {
		return s.mapped(func(x float64) float64 {
			if x <= limit {
				return 1
			}
			return 0
		})
	}
	v.ESSTail = -maxDefined(-upTo(v.Q5).ess(), -upTo(v.Q95).ess())
	return v
}
