package posterior

import (
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"
)

// TolerableParetoK is the largest Pareto k at which importance weights are trusted.
const TolerableParetoK = 0.7

// minTail is the fewest weights to which a tail is fitted.
const minTail = 5

// A Smoother steadies importance weights by the method of Vehtari, Simpson, Gelman, Yao and
// Gabry (2024), "Pareto smoothed importance sampling". The zero value is ready. It reuses its
// buffers, so each goroutine needs its own.
type Smoother struct {
	top    []int // where the largest weights are
	excess []float64
	grid   []float64
	raw    []float64 // a tail before it was smoothed
}

// Smooth replaces the largest log weights by the quantiles of a generalised Pareto
// distribution fitted to them, and returns its shape k. The weights keep their scale.
// Efficiency is the effective size of the draws over their number: 1 if they are independent.
//
// Weights that tie at the top are bounded: they stay as they are, and k is -1, as for a uniform
// tail. If there are too few to fit, or one is NaN or +Inf, they stay too, and k is +Inf.
func (s *Smoother) Smooth(logWeights []float64, efficiency float64) (k float64) {
	return s.smoothLargest(logWeights, tailSize(len(logWeights), efficiency))
}

func tailSize(draws int, efficiency float64) int {
	n := float64(draws)
	return int(math.Ceil(min(n/5, 3*math.Sqrt(n/efficiency))))
}

// smoothLargest is Smooth for a tail of the given size. It needs only those weights and the next.
func (s *Smoother) smoothLargest(logWeights []float64, size int) (k float64) {
	if size < minTail || slices.ContainsFunc(logWeights, func(w float64) bool { return !(w < math.Inf(1)) }) {
		return math.Inf(1)
	}
	tail := s.largest(logWeights, size)
	if len(tail) < minTail {
		return math.Inf(1)
	}
	const rounding = 1e-9
	least, greatest := logWeights[tail[0]], logWeights[tail[len(tail)-1]]
	if greatest-least < rounding {
		return -1
	}
	cutoff := math.Inf(-1)
	for _, w := range logWeights {
		if w < least && w > cutoff {
			cutoff = w
		}
	}
	base := math.Exp(cutoff - greatest)
	s.excess = s.excess[:0]
	levels := 1
	for i, at := range tail {
		s.excess = append(s.excess, math.Exp(logWeights[at]-greatest)-base)
		if i > 0 && logWeights[at] > logWeights[tail[i-1]]+rounding {
			levels++
		}
	}
	k, sigma := s.fitPareto()
	if math.IsNaN(k) { // the weights span more than float64 does
		return math.Inf(1)
	}
	if levels < minTail { // a smooth curve would only distort a few steps
		return k
	}
	for i, at := range tail {
		u := (float64(i) + 0.5) / float64(len(tail))
		quantile := sigma * math.Expm1(-k*math.Log1p(-u)) / k
		logWeights[at] = greatest + min(math.Log(base+quantile), 0)
	}
	return k
}

// largest returns the places of up to size of the largest finite values, in rising order of value.
func (s *Smoother) largest(values []float64, size int) []int {
	s.top = s.top[:0]
	floor := math.Inf(-1)
	prune := func() {
		slices.SortFunc(s.top, func(a, b int) int {
			switch {
			case values[a] < values[b]:
				return -1
			case values[a] > values[b]:
				return 1
			}
			return a - b
		})
		if extra := len(s.top) - size; extra > 0 {
			s.top = slices.Delete(s.top, 0, extra)
			floor = values[s.top[0]]
		}
	}
	for i, value := range values {
		if value > floor {
			if s.top = append(s.top, i); len(s.top) == 2*size {
				prune()
			}
		}
	}
	prune()
	return s.top
}

// fitPareto estimates the shape and scale of the sorted excesses as Zhang and Stephens (2009)
// do, "A new and efficient estimation method for the generalized Pareto distribution".
func (s *Smoother) fitPareto() (k, sigma float64) {
	y := s.excess
	n := float64(len(y))
	shape := func(b float64) (total float64) {
		// One logarithm serves eight factors, unless their product would lose digits or overflow.
		reach := math.Abs(b * y[len(y)-1])
		for chunk := range slices.Chunk(y, 8) {
			product := 1.0
			for _, excess := range chunk {
				if reach > 1e-2 && reach < 1e30 {
					product *= 1 - b*excess
				} else {
					total += math.Log1p(-b * excess)
				}
			}
			total += math.Log(product)
		}
		return total / n
	}
	points := 30 + int(math.Sqrt(n))
	node := func(j int) float64 {
		return 1/y[len(y)-1] + (1-math.Sqrt(float64(points)/(float64(j)+0.5)))/(3*y[int(n/4+0.5)-1])
	}
	s.grid = s.grid[:0]
	for j := range points {
		b := node(j)
		k := shape(b)
		profile := math.Log(-b/k) - k - 1
		if b == 0 { // the exponential limit
			profile = -math.Log(sum(y)/n) - 1
		}
		s.grid = append(s.grid, n*profile)
	}
	total, b := floats.LogSumExp(s.grid), 0.0
	for j, profile := range s.grid {
		b += node(j) * math.Exp(profile-total)
	}
	k = shape(b)
	return (n*k + 5) / (n + 10), -k / b // a weak prior draws k towards 0.5
}
