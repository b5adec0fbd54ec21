package stdlib

import (
	"math"
	"slices"

	"github.com/mcl-lang/mcl/ad"
)

func hmmEntries() []Entry {
	transition := formParam("transition", Simplex)
	transition.kind = squares
	return []Entry{{
		Name: "hmm", Params: []Param{
			formParam("start", Simplex), transition, {Name: "components", kind: distributions},
		},
		Help: "A hidden Markov model, with its states summed out. The first state has the probabilities start, " +
			"row i of transition gives those that follow state i, " +
			"and state k yields an outcome of distribution k. One outcome is a whole sequence, along the last axis.",
		Example: "logpdf(hmm([0.6, 0.4], [[0.9, 0.1], [0.3, 0.7]], [normal(0, 1), normal(2, 1)]), [0.2, 2.5, 1.9])",
		define:  hmm,
	}}
}

func hmm(c *call) (Value, error) {
	start, transition := c.array("start"), c.array("transition")
	k := lastLength(start)
	if lastLength(transition) != k {
		return Value{}, clash(c.get("start").position, c.get("transition").position)
	}
	step, parts, err := c.combined(k, "state")
	if err != nil {
		return Value{}, err
	}
	d := &Dist{
		Name: step.Name, Event: step.Event + 1, Support: step.Support, Periodic: step.Periodic, Family: step.Family,
	}
	d.Sequential = true
	// Distributions with arrays for arguments fix the length of a sequence.
	shape := widerOf(step.Shape, append([]int{anyLength}, step.Shape[len(step.Shape)-step.Event:]...))
	lead := leading(shape, d.Event)
	s := new(span).add(c.get("components").position, lead).array(c.get("start"), 1).array(c.get("transition"), 2)
	d.Shape = append(s.lead, shape[len(lead):]...)

	d.logPDF = func(x ad.Value) ad.Value {
		lead := widerOf(s.lead, leading(x.Shape(), d.Event))
		x = x.Broadcast(append(lead, x.Shape()[x.Rank()-d.Event:]...)...)
		logs := d.partLogPDFs(parts, x)
		emissions := ad.StackLast(logs...)
		b := newBatch(lead, start, transition, emissions)
		forward := scaledForward
		if hasZero(start) || hasZero(transition) {
			forward = logForward
		}
		total := b.close(forward(b.open(start, 1), b.open(transition, 2), b.open(emissions, 2)))
		valid := allows(Simplex,
			start).Mul(allLast(allows(Simplex, transition).Broadcast(leading(transition.Shape(), 1)...)))
		steps := allLast(allValid(parts).Broadcast(logs[0].Shape()...))
		return only(valid.Mul(steps).Mul(num(math.Inf(-1)).Less(total)), total)
	}
	if !canDraw(parts...) {
		return Value{Dist: d}, s.err
	}
	d.draw = func(noise Noise, shape []int) ad.Value {
		uniforms := noise(leading(shape, step.Event)...)
		b := newBatch(leading(shape, d.Event), start, transition, uniforms)
		uniforms, next := b.open(uniforms, 1), b.open(transition, 2)
		chances := scanRows(b.inner, b.open(start, 1), uniforms, next.IsSettled(), func(p, uniform ad.Value) ad.Value {
			return oneHot(chooseBy(p, uniform), k).MatMul(next)
		})
		return drawFrom(parts, b.close(chooseBy(chances, uniforms)), noise, shape)
	}
	return Value{Dist: d}, s.err
}

// logPDFRepeated is LogPDF for an x that may have more leading axes than the arguments, as
// when distributions that change from step to step serve several sequences.
func (d *Dist) logPDFRepeated(x ad.Value, inside bool) ad.Value {
	if x.Rank() <= len(d.Shape) || d.Fits(x.Shape()) {
		return d.LogPDF(x, inside)
	}
	return stackRows(leading(x.Shape(), d.Event), func(i int) ad.Value { return d.logPDFRepeated(x.Row(i), inside) })
}

// drawRepeated does the same for draws.
func (d *Dist) drawRepeated(noise Noise, shape []int) ad.Value {
	if d.Fits(shape) {
		return d.draw(noise, shape)
	}
	return stackRows(shape, func(int) ad.Value { return d.drawRepeated(noise, shape[1:]) })
}

func stackRows(shape []int, row func(i int) ad.Value) ad.Value {
	rows := make([]ad.Value, shape[0])
	for i := range rows {
		rows[i] = row(i)
	}
	return ad.Concat(rows...).Reshape(shape...)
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

// scaledForward is the forward algorithm on probabilities that are scaled to a sum of 1 at
// each step (Rabiner 1989), so the recurrence needs no exp or log. Emissions has a row of logs for each step.
func scaledForward(start, transition, emissions ad.Value) ad.Value {
	shifted, high := belowMax(emissions)
	likelihoods := shifted.Exp()
	chances := scanRows(loopOf(start, transition, emissions), start, likelihoods, transition.IsSettled(),
		func(p, likelihood ad.Value) ad.Value {
			joint := p.Mul(likelihood)
			return joint.MatMul(transition).Div(joint.Sum())
		})
	return chances.Mul(likelihoods).SumLast().Log().Sum().Add(high.Sum())
}

// logForward works in logs. Where some moves are impossible, a state whose scaled
// probability has underflowed may never be reached again, and yet explain the later outcomes best.
func logForward(start, transition, emissions ad.Value) ad.Value {
	steps, k := emissions.Shape()[0], start.Size()
	if steps == 0 {
		return num(0)
	}
	arrivals := transition.Log().Transpose()
	logs := scanRows(loopOf(start, transition, emissions), start.Log(), emissions, transition.IsSettled(),
		func(logs, emission ad.Value) ad.Value {
			return logSumExp(logs.Add(emission).Broadcast(k, k).Add(arrivals))
		})
	return logSumExp(logs.Row(steps - 1).Add(emissions.Row(steps - 1)))
}

// scanRows returns the vector of state before each row of inputs, as the rows of a matrix. All
// that step uses lies in the loop outer or around it, and settled says that it is all settled.
func scanRows(
	outer *ad.Loop, first, inputs ad.Value, settled bool, step func(state, input ad.Value) ad.Value,
) ad.Value {
	steps, k := inputs.Shape()[0], first.Size()
	if steps == 0 || outer.Len() == 0 {
		return num(0).Broadcast(steps, k)
	}
	if steps > 2 && settled && first.IsSettled() && inputs.IsSettled() {
		loop := outer.Nest(steps)
		state := ad.Unknown(loop, k)
		next := step(state, inputs.In(outer).Split(loop, inputs.Shape()[1:]...))
		before := ad.Concat(first, next.Split(outer, steps, k)).Part(0, steps, k).Split(loop, k)
		if ad.Solve([]ad.Value{state}, []ad.Value{before}) {
			return ad.Settle(state)[0].Split(outer, steps, k)
		}
	}
	states := []ad.Value{first}
	for t := range steps - 1 {
		states = append(states, step(states[t], inputs.Row(t)))
	}
	return ad.Stack(states...)
}
