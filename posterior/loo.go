package posterior

import (
	"math"
	"slices"
)

// A LOO estimates how well one observation is predicted without it, by Pareto smoothed
// importance sampling (Vehtari, Gelman and Gabry 2017, "Practical Bayesian model evaluation using
// leave-one-out cross-validation and WAIC"). It takes the draws one at a time, and keeps only
// the largest weights and two sums.
type LOO struct {
	tail       []float64 // a heap of the largest log weights, with the least on top
	density    logSum
	restWeight logSum // of those that are not in the tail
	draws      int
}

// LOOTail returns how many numbers a LOO keeps of so many draws: the tail, and the weight below it.
func LOOTail(draws int) int { return tailSize(draws) + 1 }

// NewLOO returns an estimate that keeps its tail in the given memory, which holds [LOOTail] numbers.
func NewLOO(memory []float64) LOO {
	empty := logSum{shift: math.Inf(-1)}
	return LOO{tail: memory[:0:len(memory)], density: empty, restWeight: empty}
}

// A logSum adds up the exponentials of numbers. Its total is plain + sum·exp(shift).
type logSum struct{ plain, shift, sum float64 }

func (s *logSum) add(x float64) {
	switch {
	case x > s.shift:
		s.shift, s.sum = x, s.sum*math.Exp(s.shift-x)+1
	case x > math.Inf(-1):
		s.sum += math.Exp(x - s.shift)
	}
}

func (s *logSum) log() float64 {
	total := *s
	total.add(math.Log(s.plain))
	return total.shift + math.Log(total.sum)
}

// Add takes the observation's log likelihood under one more draw, which must be finite.
func (l *LOO) Add(logLikelihood float64) {
	l.draws++
	weight, heap := -logLikelihood, l.tail
	inRest := len(heap) == cap(heap) && weight <= heap[0]
	if inRest && math.Abs(weight) < 300 { // the usual case needs one exponential, and cannot overflow
		likelihood := math.Exp(logLikelihood)
		l.density.plain += likelihood
		l.restWeight.plain += 1 / likelihood
		return
	}
	l.density.add(logLikelihood)
	if len(heap) < cap(heap) {
		l.tail = append(heap, weight)
		if len(l.tail) == cap(heap) {
			slices.Sort(l.tail) // sorted numbers are a heap
		}
		return
	}
	if inRest {
		l.restWeight.add(weight)
		return
	}
	l.restWeight.add(heap[0])
	hole := 0
	for child := 1; child < len(heap); hole, child = child, 2*child+1 {
		if child+1 < len(heap) && heap[child+1] < heap[child] {
			child++
		}
		if heap[child] >= weight {
			break
		}
		heap[hole] = heap[child]
	}
	heap[hole] = weight
}

// Finish returns the log predictive density of the observation when it is left out and when it is not,
// and the Pareto k of the weights.
func (l *LOO) Finish() (leftOut, leftIn, k float64) {
	slices.Sort(l.tail)
	// A chain repeats a draw when it stays put, and the tail must start above the repeats of its least weight.
	smoothed, first := slices.Clone(l.tail), 1
	above := slices.IndexFunc(l.tail, func(w float64) bool { return w > l.tail[0] })
	if above > 0 && above < len(l.tail)/2 {
		first = above
	}
	k = smooth(smoothed[first:], smoothed[:first])
	// An unsmoothed weight times the likelihood is 1.
	weight, weighted := l.restWeight, logSum{sum: float64(l.draws - len(l.tail))}
	for i, w := range smoothed {
		weight.add(w)
		weighted.add(w - l.tail[i])
	}
	return weighted.log() - weight.log(), l.density.log() - math.Log(float64(l.draws)), k
}
