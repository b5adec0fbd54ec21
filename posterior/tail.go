package posterior

import (
	"cmp"
	"fmt"
	"math"
	"slices"

	"gonum.org/v1/gonum/mathext"

	"github.com/mcl-lang/mcl/diagnostic"
)

// A Tail says which moments a variable's draws cannot give. A tail that falls as x^(-1/k) has a variance only if
// k < 0.5, and a mean only if k < 1 (Vehtari, Simpson, Gelman, Yao and Gabry 2024). The zero value is any tail that
// is not known to be so heavy.
type Tail struct {
	// NoVariance says that k is significantly above 0.5.
	NoVariance bool
	// NoMean says that k is not significantly below 1 either. No test could show it to be above 1 for a ratio
	// or a Cauchy variable, where it is exactly 1.
	NoMean bool
	// K is the estimate of k, if NoVariance is set.
	K float64
}

const (
	shortestTail = 50   // independent draws
	pastVariance = 2.5  // standard errors by which k must be above 0.5
	shortOfMean  = 3    // and below 1
	misfitLevel  = 1e-3 // the share of true Pareto tails that are taken for something else
)

// tail judges the sorted draws by their distances from the median, since a ratio has half its tail on each side.
// A power law may set in only far out, so ever shorter tails are tried. It may overwrite scratch.
func (a *analyzer) tail(v Variable, scratch []float64) Tail {
	n := len(a.sorted)
	least, greatest := a.sorted[0], a.sorted[n-1]
	// A tail that can be shown to be heavy all but surely reaches further than this, and few light ones do.
	const reach = 8
	farthest := max(greatest-v.Q50, v.Q50-least)
	isProbability := 0 <= least && greatest <= 1
	if isProbability || math.IsInf(farthest, 0) || !(farthest > reach*max(v.Q95-v.Q50, v.Q50-v.Q5)) {
		return Tail{}
	}
	draws, distances := a.farthestFrom(v.Q50, min(n/5, 4*tailSize(n))+1)
	for size := len(draws) - 1; size >= shortestTail; size /= 2 {
		excess := excesses(distances[:size+1])
		if len(excess) < shortestTail {
			break
		}
		// The fit alone takes the shoulder between a spike and its slab for a heavy tail. The estimate of Hill (1975)
		// alone takes a shifted light tail for one, but costs far less. The fit's standard error is (1 + k) / √count.
		count := float64(len(excess))
		isHeavy := func(k float64) bool { return count >= shortestTail && k > 0.5+pastVariance*1.5/math.Sqrt(count) }
		hill := meanLog(-distances[0]/distances[size], excess)
		if !isHeavy(hill) {
			continue
		}
		k, sigma := fitPareto(excess)
		count = min(count, float64(size)/a.eventTime(draws[:size], scratch))
		if isHeavy(min(k, hill)) && followsPareto(excess, k, sigma, count) {
			return Tail{NoVariance: true, NoMean: k > 1-shortOfMean*2/math.Sqrt(count), K: k}
		}
	}
	return Tail{}
}

// farthestFrom returns some draws with their distances from a centre, the farthest first.
func (r *ranking) farthestFrom(centre float64, count int) (draws []entry, distances []float64) {
	draws, distances = make([]entry, count), make([]float64, count)
	left, right := 0, len(r.sorted)-1
	for i := range count {
		if below, above := centre-r.sorted[left], r.sorted[right]-centre; below > above {
			draws[i], distances[i] = r.order[left], below
			left++
		} else {
			draws[i], distances[i] = r.order[right], above
			right--
		}
	}
	return draws, distances
}

// excesses returns how far some falling distances are past the last, as shares of the first, in rising order.
// Each counts once, however long a chain stayed there.
func excesses(distances []float64) []float64 {
	excess, threshold := make([]float64, len(distances)), distances[len(distances)-1]
	for i, distance := range distances {
		excess[len(excess)-1-i] = (distance - threshold) / distances[0]
	}
	return slices.Compact(excess)[1:]
}

// followsPareto reports whether a fit holds all along the rising excesses, which are worth count independent ones.
// A far mode, a slab or a bound can give a large k too, but leaves a gap, or crowds the farthest draws together.
//
// On the scale where the fit is a unit exponential, so is each spacing times its rank from the top (Rényi 1953).
// This is the likelihood ratio test of that, over bands of ranks that double in length. Crowding is also tested by
// itself, down to the end of each band.
func followsPareto(excess []float64, k, sigma, count float64) bool {
	level := func(rank int) float64 {
		if rank > len(excess) {
			return 0
		}
		return math.Log1p(k*excess[len(excess)-rank]/sigma) / k
	}
	worth := count / float64(len(excess))
	var deviance, bands, total float64
	for done, end := 0, 4; done < len(excess); done, end = end, 2*end {
		if 3*end > 2*len(excess) {
			end = len(excess)
		}
		length, mean := float64(end-done), 0.0
		for rank := done + 1; rank <= end; rank++ {
			mean += float64(rank) * (level(rank) - level(rank+1)) / length
		}
		deviance, bands, total = deviance+2*worth*length*(mean-1-math.Log(mean)), bands+1, total+length*mean
		if total >= 0 && mathext.GammaIncReg(worth*float64(end), worth*total) < misfitLevel {
			return false
		}
	}
	return deviance >= 0 && mathext.GammaIncRegComp((bands-2)/2, deviance/2) > misfitLevel
}

// Withhold returns the summary with NaN for the moments that heavy tails rule out, and a warning if there are any.
// [Summarize] leaves those of the draws in place, since a sampler measures its chains by them.
func (s Summary) Withhold() (Summary, diagnostic.List) {
	if !slices.ContainsFunc(s, func(v Variable) bool { return v.Tail.NoVariance }) {
		return s, nil
	}
	s = slices.Clone(s)
	for i := range s {
		v := &s[i]
		if v.Tail.NoVariance {
			v.SD, v.MCSEMean = math.NaN(), math.NaN()
		}
		if v.Tail.NoMean {
			v.Mean = math.NaN()
		}
	}
	heavy := s.where(func(v Variable) bool { return v.Tail.NoVariance })
	slices.SortStableFunc(heavy, func(a, b Variable) int { return cmp.Compare(b.Tail.K, a.Tail.K) })
	figure := func(v Variable) string { return fmt.Sprintf("Pareto k %.1f", v.Tail.K) }
	message, joint := "the tails are too heavy to give ", ""
	if noMean := heavy.where(func(v Variable) bool { return v.Tail.NoMean }); len(noMean) > 0 {
		message, joint = message+"a mean or an sd for "+noMean.list(figure), ", or "
	}
	if noSD := heavy.where(func(v Variable) bool { return !v.Tail.NoMean }); len(noSD) > 0 {
		message += joint + "an sd for " + noSD.list(figure)
	}
	message += ": these may not exist, so use the quantiles"
	return s, diagnostic.List{diagnostic.Warning(diagnostic.HeavyTail, message, heavy.names()...)}
}
