package stdlib

import (
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/mcl-lang/mcl/ad"
)

func hmmStateEntries() []Entry {
	const example = "(hmm([0.6, 0.4], [[0.9, 0.1], [0.3, 0.7]], [normal(0, 1), normal(2, 1)]), [0.2, 2.5, 1.9])"
	entry := func(name, help string, define func(*call) (ad.Value, error), traits Traits) Entry {
		traits.layout = func(c *call) []Axis { return c.ownAxes }
		return arrayEntry(name, name+example, help, define,
			Param{Name: "d", kind: distribution}, Param{Name: "x", TakesGaps: true}).with(traits)
	}
	return []Entry{
		entry("viterbi", "The most likely sequence of states, from 1, of the hmm d that has given the outcomes x.",
			func(c *call) (ad.Value, error) { return c.ofStates(nil, likeliestStates) }, Traits{Jumps: true}),
		entry("state_probs",
			"The probability of each state of the hmm d at each step, given all the outcomes x. Steps are rows.",
			func(c *call) (ad.Value, error) { return c.ofStates(nil, smoothedStates) }, Traits{}),
		entry("draw_states", "A random sequence of states, from 1, of the hmm d, given all the outcomes x.",
			defineDrawStates, Traits{Random: true, Jumps: true}),
	}
}

func defineDrawStates(c *call) (ad.Value, error) {
	if c.Noise == nil {
		return ad.Value{}, errorf(Whole, "a random draw is not allowed here").withHelp(
			"in a model, draw_states belongs in the predict block")
	}
	return c.ofStates(c.Noise, drawnStates)
}

// A hiddenSeries is one sequence of a hidden Markov model, with a row of log densities for each step.
// It has a uniform number for each step too, if its states are to be drawn.
type hiddenSeries struct {
	chain
	emissions, uniforms ad.Value
}

// ofStates applies f to each sequence in x. The result is NaN for one that the model cannot give.
func (c *call) ofStates(noise Noise, f func(hiddenSeries) ad.Value) (ad.Value, error) {
	d, x := c.get("d").Dist, c.get("x")
	if d.hidden == nil {
		return ad.Value{}, c.unfit("d", "be an hmm, but is %s", d.Name)
	}
	outcomes, err := d.fit(x.Array)
	if err != nil {
		return outcomes, err
	}
	m, total := d.hidden, d.LogPDF(outcomes, false)
	possible := num(math.Inf(-1)).Less(total)
	if fails(possible) {
		return outcomes, c.unfit("x", "be possible under the hmm, but has a probability of 0")
	}
	emissions := m.emissions(outcomes, false)
	uniforms := num(0).Broadcast(withLast(emissions)...)
	if noise != nil {
		uniforms = noise(uniforms.Shape()...)
	}
	b := newBatch(total.Shape(), m.start, m.transition, emissions, uniforms, total)
	s := hiddenSeries{emissions: b.open(emissions, 2), uniforms: b.open(uniforms, 1)}
	s.chain = m.open(b, s.uniforms.Size())
	y := b.close(orNaN(b.open(possible, 0), f(s)))
	c.ownAxes = make([]Axis, y.Rank())
	added := outcomes.Rank() - x.Array.Rank()
	copy(c.ownAxes[added:], x.keptAxes()[:uniforms.Rank()-added])
	return y, nil
}

// filtered returns the log of the joint density of each state and the outcomes up to its step.
func (s hiddenSeries) filtered() ad.Value { return s.logPredictions(s.emissions).Add(s.emissions) }

// smoothedStates is the forward-backward algorithm (Rabiner 1989), in logs.
func smoothedStates(s hiddenSeries) ad.Value {
	steps, k := s.uniforms.Size(), s.start.Size()
	// From the last step backwards, row i sums over the moves that leave state i.
	moves := s.transition.Log()
	if s.varies {
		moves = moves.Take(func(i int) int { return (2*steps-2-i/(k*k))%steps*k*k + i%(k*k) }, steps, k, k)
	}
	backwards := func(x ad.Value) ad.Value { return reversed(x.Transpose()).Transpose() }
	later := backwards(scanLogs(num(0).Broadcast(k), moves, backwards(s.emissions)))
	return logSoftmax(s.filtered().Add(later)).Exp()
}

// likeliestStates is Viterbi's algorithm. Of equally likely states it takes the first.
func likeliestStates(s hiddenSeries) ad.Value {
	k := s.start.Size()
	return (&ad.Foreign{Eval: func(dst []float64, args [][]float64) {
		start, moves, best := args[0], args[1], slices.Clone(args[2])
		floats.Add(best[:k], start)
		scores := make([]float64, k)
		for t := 1; t < len(dst); t++ {
			for to := range k {
				best[t*k+to] += floats.Max(arrivals(scores, best, moves, t-1, to))
			}
		}
		traceBack(dst, best, moves, func(_ int, scores []float64) int { return floats.MaxIdx(scores) })
	}}).Apply(s.uniforms.Shape(), s.start.Log().Detach(), s.transition.Log().Detach(), s.emissions.Detach())
}

// drawnStates filters forwards and samples backwards (Chib 1996).
func drawnStates(s hiddenSeries) ad.Value {
	return (&ad.Foreign{Eval: func(dst []float64, args [][]float64) {
		traceBack(dst, args[0], args[1], func(t int, scores []float64) int {
			total, left := floats.LogSumExp(scores), args[2][t]
			for state, score := range scores {
				left -= math.Exp(score - total)
				if left < 0 {
					return state
				}
			}
			return floats.MaxIdx(scores) // rounding has left the sum short of 1
		})
	}}).Apply(s.uniforms.Shape(), s.filtered().Detach(), s.transition.Log().Detach(), s.uniforms)
}

// arrivals fills scores with the logs of the states at step t, plus those of their moves to one state.
// There is one matrix of moves, or one for each step.
func arrivals(scores, logs, moves []float64, t, to int) []float64 {
	k := len(scores)
	matrix := moves[t*k*k%len(moves):]
	for from := range scores {
		scores[from] = logs[t*k+from] + matrix[from*k+to]
	}
	return scores
}

// traceBack chooses states from the last step to the first, each given the one after it.
func traceBack(states, logs, moves []float64, choose func(t int, scores []float64) int) {
	last, k := len(states)-1, len(logs)/len(states)
	scores := slices.Clone(logs[last*k:])
	for t := last; t >= 0; t-- {
		if t < last {
			arrivals(scores, logs, moves, t, int(states[t+1])-1)
		}
		states[t] = float64(choose(t, scores) + 1)
	}
}
