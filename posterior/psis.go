package posterior

import (
	"cmp"
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"
)

// TolerableParetoK is the largest Pareto k at which importance weights are trusted.
const TolerableParetoK = 0.7

// minTail is the fewest weights to which a tail is fitted.
const minTail = 5

// tailSize returns how many of the largest weights of so many draws are smoothed.
func tailSize(draws int) int {
	n := float64(draws)
	return int(math.Ceil(min(n/5, 3*math.Sqrt(n))))
}

// smoothWeights smooths the largest of the log weights in place, and returns their Pareto k.
func smoothWeights(logWeights []float64) (k float64) {
	if slices.ContainsFunc(logWeights, func(w float64) bool { return !(w < math.Inf(1)) }) {
		return math.Inf(1)
	}
	places := largest(logWeights, tailSize(len(logWeights)))
	tail := make([]float64, len(places))
	for i, at := range places {
		tail[i] = logWeights[at]
	}
	k = smooth(tail, logWeights)
	for i, at := range places {
		logWeights[at] = tail[i]
	}
	return k
}

// smooth replaces a rising tail of log weights by the quantiles of a generalised Pareto distribution
// fitted to them, and returns its shape k (Vehtari, Simpson, Gelman, Yao and Gabry 2024, "Pareto
// smoothed importance sampling"). The tail starts from the greatest of the others that is below it.
//
// Weights that tie at the top are bounded: they stay as they are, and k is -1, as for a uniform
// tail. If there are too few to fit they stay too, and k is +Inf.
func smooth(tail, others []float64) (k float64) {
	if len(tail) < minTail {
		return math.Inf(1)
	}
	const rounding = 1e-9
	least, greatest := tail[0], tail[len(tail)-1]
	if greatest-least < rounding {
		return -1
	}
	cutoff := math.Inf(-1)
	for _, w := range others {
		if w < least && w > cutoff {
			cutoff = w
		}
	}
	base, levels := math.Exp(cutoff-greatest), 1
	excess := make([]float64, len(tail))
	for i, w := range tail {
		excess[i] = math.Exp(w-greatest) - base
		if i > 0 && w > tail[i-1]+rounding {
			levels++
		}
	}
	k, sigma := fitPareto(excess)
	if math.IsNaN(k) { // the weights span more than float64 does
		return math.Inf(1)
	}
	if levels < minTail { // a smooth curve would only distort a few steps
		return k
	}
	for i := range tail {
		u := (float64(i) + 0.5) / float64(len(tail))
		quantile := sigma * math.Expm1(-k*math.Log1p(-u)) / k
		tail[i] = greatest + min(math.Log(base+quantile), 0)
	}
	return k
}

// largest returns the places of up to size of the largest finite values, in rising order of value.
func largest(values []float64, size int) (top []int) {
	floor := math.Inf(-1)
	prune := func() {
		slices.SortStableFunc(top, func(a, b int) int { return cmp.Compare(values[a], values[b]) })
		if extra := len(top) - size; extra > 0 {
			top = slices.Delete(top, 0, extra)
			floor = values[top[0]]
		}
	}
	for i, value := range values {
		if value > floor {
			top = append(top, i)
			if len(top) == 2*size {
				prune()
			}
		}
	}
	prune()
	return top
}

// meanLog returns the mean of log(1 - b y) over the rising y.
func meanLog(b float64, y []float64) float64 {
	total := 0.0
	if reach := math.Abs(b * y[len(y)-1]); !(1e-2 < reach && reach < 1e9) {
		for _, excess := range y {
			total += math.Log1p(-b * excess)
		}
		return total / float64(len(y))
	}
	// In this range a product of many factors neither loses digits nor overflows, and takes one logarithm.
	for chunk := range slices.Chunk(y, 32) {
		product := 1.0
		for _, excess := range chunk {
			product *= 1 - b*excess
		}
		total += math.Log(product)
	}
	return total / float64(len(y))
}

// fitPareto estimates the shape and scale of the sorted excesses as Zhang and Stephens (2009)
// do, "A new and efficient estimation method for the generalized Pareto distribution".
func fitPareto(y []float64) (k, sigma float64) {
	n := float64(len(y))
	points := 30 + int(math.Sqrt(n))
	node := func(j int) float64 {
		return 1/y[len(y)-1] + (1-math.Sqrt(float64(points)/(float64(j)+0.5)))/(3*y[int(n/4+0.5)-1])
	}
	grid := make([]float64, points)
	for j := range grid {
		b := node(j)
		k := meanLog(b, y)
		profile := math.Log(-b/k) - k - 1
		if b == 0 { // the exponential limit
			profile = -math.Log(sum(y)/n) - 1
		}
		grid[j] = n * profile
	}
	total, b := floats.LogSumExp(grid), 0.0
	for j, profile := range grid {
		b += node(j) * math.Exp(profile-total)
	}
	k = meanLog(b, y)
	return (n*k + 5) / (n + 10), -k / b // a weak prior draws k towards 0.5
}
