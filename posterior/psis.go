package posterior

import (
	"cmp"
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"
)

// TolerableParetoK is the largest Pareto k at which importance weights are trusted.
const TolerableParetoK = 0.7

// ParetoLimit is the largest Pareto k at which so many weights are trusted. It is lower for fewer than 2200
// (Vehtari, Simpson, Gelman, Yao and Gabry 2024).
func ParetoLimit(draws int) float64 { return min(1-1/math.Log10(float64(draws)), TolerableParetoK) }

// ParetoK returns the shape of the tail of some log weights.
func ParetoK(logWeights []float64) float64 { return smoothWeights(slices.Clone(logWeights)) }

// minTail is the fewest weights to which a tail is fitted.
const minTail = 5

// tailSize returns how many of the largest weights of so many independent draws are smoothed.
func tailSize(draws int) int { return tailSizeAt(draws, 1) }

// tailSizeAt is tailSize for draws of some relative efficiency.
func tailSizeAt(draws int, efficiency float64) int {
	n := float64(draws)
	return int(math.Ceil(min(n/5, 3*math.Sqrt(n/efficiency))))
}

// smoothWeights smooths the largest log weights of independent draws in place, and returns their Pareto k.
func smoothWeights(logWeights []float64) (k float64) {
	if slices.ContainsFunc(logWeights, func(w float64) bool { return !(w < math.Inf(1)) }) {
		return math.Inf(1)
	}
	_, k = smoothTail(logWeights, tailSize(len(logWeights)))
	return k
}

// smoothTail smooths up to so many of the largest log weights in place, and returns their places and their Pareto k.
func smoothTail(logWeights []float64, size int) (places []int, k float64) {
	places = largest(logWeights, size+1)
	tail := make([]float64, len(places))
	for i, at := range places {
		tail[i] = logWeights[at]
	}
	first := max(0, len(tail)-size)
	// A chain repeats a draw when it stays put, and the tail must start above the repeats of the weight below it.
	above := slices.IndexFunc(tail, func(w float64) bool { return w > tail[0] })
	if first > 0 && above > 0 && above < len(tail)/2 {
		first = above
	}
	k = smooth(tail[first:], logWeights)
	for i, at := range places {
		logWeights[at] = tail[i]
	}
	return places[first:], k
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
func largest(values []float64, size int) []int {
	heap := make([]int, 0, size) // with the least on top, once it is full
	rising := func(a, b int) int { return cmp.Or(cmp.Compare(values[a], values[b]), a-b) }
	floor := math.Inf(-1)
	for i, value := range values {
		switch {
		case !(value > floor):
		case len(heap) < size-1:
			heap = append(heap, i)
		case len(heap) < size:
			heap = append(heap, i)
			slices.SortFunc(heap, rising) // sorted numbers are a heap
			floor = values[heap[0]]
		default:
			hole := 0
			for child := 1; child < size; hole, child = child, 2*child+1 {
				if child+1 < size && values[heap[child+1]] < values[heap[child]] {
					child++
				}
				if values[heap[child]] >= value {
					break
				}
				heap[hole] = heap[child]
			}
			heap[hole] = i
			floor = values[heap[0]]
		}
	}
	slices.SortFunc(heap, rising)
	return heap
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
