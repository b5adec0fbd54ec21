package stdlib

import (
	"slices"

	"github.com/mcl-lang/mcl/ad"
)

// A chain is the Markov chain of a hidden Markov model. If it varies, matrix t of transition leads from step t.
type chain struct {
	start, transition ad.Value
	varies            bool
}

// axes returns how many of the last axes of transition belong to one sequence.
func (c chain) axes() int {
	if c.varies {
		return 3
	}
	return 2
}

// lasts reports whether it can run for so many steps. The last step needs no matrix.
func (c chain) lasts(steps int) bool {
	if !c.varies {
		return true
	}
	n := c.transition.Shape()[c.transition.Rank()-3]
	return steps == n || steps == n+1
}

// open returns the chain of one sequence of a batch. If it varies, it has a matrix for every step.
func (c chain) open(b batch, steps int) chain {
	c.start, c.transition = b.open(c.start, 1), b.open(c.transition, c.axes())
	if k := c.start.Size(); c.varies && c.transition.Shape()[0] < steps {
		c.transition = ad.Concat(c.transition, num(1/float64(k)).Broadcast(k, k)).Reshape(steps, k, k)
	}
	return c
}

// needsLogs reports whether some move may be impossible. Then a state whose scaled
// probability has underflowed may never be reached again, and yet explain the later outcomes best.
func (c chain) needsLogs() bool {
	if c.varies && !c.transition.IsConst() && !c.transition.IsPositive() {
		return true // there are too many elements to look at one by one
	}
	return hasZero(c.start) || hasZero(c.transition)
}

// scaledForward is the forward algorithm on probabilities that are scaled to a sum of 1 at
// each step (Rabiner 1989), so the recurrence needs no exp or log. Emissions has a row of logs for each step.
func (c chain) scaledForward(emissions ad.Value) ad.Value {
	shifted, high := belowMax(emissions)
	likelihoods := shifted.Exp()
	chances := scanMoves(c.start, c.transition, likelihoods, func(p, transition, likelihood ad.Value) ad.Value {
		joint := p.Mul(likelihood)
		return joint.MatMul(transition).Div(joint.Sum())
	})
	return chances.Mul(likelihoods).SumLast().Log().Sum().Add(high.Sum())
}

// logForward is the forward algorithm in logs.
func (c chain) logForward(emissions ad.Value) ad.Value {
	steps := emissions.Shape()[0]
	if steps == 0 {
		return num(0)
	}
	return logSumExp(c.logPredictions(emissions).Row(steps - 1).Add(emissions.Row(steps - 1)))
}

// logPredictions returns the log of the joint density of each state and the outcomes before its step.
func (c chain) logPredictions(emissions ad.Value) ad.Value {
	return scanLogs(c.start.Log(), c.transition.Log().Transpose(), emissions)
}

// scanLogs multiplies a vector, step after step, by the emissions and then by a matrix from the left. All are logs.
func scanLogs(first, moves, emissions ad.Value) ad.Value {
	k := first.Size()
	return scanMoves(first, moves, emissions, func(logs, moves, emission ad.Value) ad.Value {
		return logSumExp(logs.Add(emission).Broadcast(k, k).Add(moves))
	})
}

// draw returns states, counted from 0, for a uniform number at each step.
func (c chain) draw(uniforms ad.Value) ad.Value {
	chances := scanMoves(c.start, c.transition, uniforms, func(p, transition, uniform ad.Value) ad.Value {
		return oneHot(chooseBy(p, uniform), c.start.Size()).MatMul(transition)
	})
	return chooseBy(chances, uniforms)
}

// hasZero reports whether an element of x is fixed at 0.
func hasZero(x ad.Value) bool {
	if x.IsConst() || x.IsPositive() {
		return slices.Contains(x.Floats(), 0)
	}
	for i := range x.Size() {
		if slices.Contains(x.Part(i).Floats(), 0) {
			return true
		}
	}
	return false
}

// scanMoves returns the vector of state before each row of inputs, as the rows of a matrix.
// Moves is one matrix, or has one for each row.
func scanMoves(first, moves, inputs ad.Value, step func(state, moves, input ad.Value) ad.Value) ad.Value {
	outer, steps, k := loopOf(first, moves, inputs), inputs.Shape()[0], first.Size()
	if steps == 0 || outer.Len() == 0 {
		return num(0).Broadcast(steps, k)
	}
	if steps > 2 && moves.IsSettled() && first.IsSettled() && inputs.IsSettled() {
		b := newBatch([]int{steps}, first, moves, inputs)
		state := ad.Unknown(b.inner, k)
		next := step(state, b.open(moves, 2), b.open(inputs, inputs.Rank()-1))
		before := ad.Concat(first, next.Split(outer, steps, k)).Part(0, steps, k).Split(b.inner, k)
		if ad.Solve([]ad.Value{state}, []ad.Value{before}) {
			return ad.Settle(state)[0].Split(outer, steps, k)
		}
	}
	states := []ad.Value{first}
	for t := range steps - 1 {
		matrix := moves
		if moves.Rank() > 2 {
			matrix = moves.Row(t)
		}
		states = append(states, step(states[t], matrix, inputs.Row(t)))
	}
	return ad.Stack(states...)
}
