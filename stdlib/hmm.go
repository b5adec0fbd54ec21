package stdlib

import (
	"errors"
	"fmt"
	"math"
	"slices"

	"github.com/mcl-lang/mcl/ad"
)

func hmmEntries() []Entry {
	transition := formParam("transition", Simplex)
	transition.kind = squares
	transition.Or = []Param{{Name: "transitions", kind: squares, domain: transition.domain}}
	return append([]Entry{{
		Name: "hmm", Params: []Param{
			formParam("start", Simplex), transition, {Name: "components", kind: distributions, Variadic: true},
		},
		Help: "A hidden Markov model, with its states summed out. The first state has the probabilities start, " +
			"row i of transition gives those that follow state i, " +
			"and state k yields an outcome of distribution k. One outcome is a whole sequence, along the last axis. " +
			"With several lists of distributions, it has a row for each step and a column for each list. " +
			"For T steps, transitions= takes T - 1 or T matrices, of which matrix t leads from step t to t + 1.",
		Example: "logpdf(hmm([0.6, 0.4], [[0.9, 0.1], [0.3, 0.7]], [normal(0, 1), normal(2, 1)]), [0.2, 2.5, 1.9])",
		define:  hmm,
	}}, hmmStateEntries()...)
}

// A hiddenMarkov is a chain whose states yield one or more outputs, which are independent given the states.
type hiddenMarkov struct {
	chain
	outputs []output
	lead    []int // the axes over which its arguments make several sequences
	event   int   // the axes of one sequence
}

// An output is what the states yield at one step: a part for each, and the set that they cover together.
type output struct {
	*Dist
	parts []*Dist
}

func hmm(c *call) (Value, error) {
	m, shape, err := c.hiddenMarkov()
	if err != nil {
		return Value{}, err
	}
	first := m.outputs[0]
	d := &Dist{
		Name: first.Name, Shape: shape, Event: m.event,
		Support: first.Support, Periodic: first.Periodic, Family: first.Family, hidden: m, logPDF: m.logPDF,
	}
	d.Sequential, d.SkipsGaps = true, first.Event == 0
	if len(m.outputs) > 1 {
		// The columns have supports of their own, which emissions and checkColumns see to.
		d.Support, d.Periodic = Constraint{Discrete: true}, false
		masses := make([]float64, len(m.outputs))
		for j, o := range m.outputs {
			d.Support.Discrete, d.Nominal = d.Support.Discrete && o.Support.Discrete, d.Nominal && o.Nominal
			masses[j] = o.IsMass(num(0)).Floats()[0]
		}
		d.isMass = func(x ad.Value) ad.Value { return ad.Vector(masses...).Broadcast(x.Shape()...) }
	}
	d.Imputes = len(m.outputs) == 1 && !d.Support.Discrete
	switch lead := leading(m.transition.Shape(), 2); {
	case m.varies:
		n := lead[len(lead)-1]
		d.ShapeHelp = fmt.Sprintf("%d transitions go with a series of %d or %d steps", n, n, n+1)
	case len(lead) > 0:
		d.ShapeHelp = "for a matrix at each step, and not for each series, name the argument transitions="
	case len(m.outputs) > 1:
		d.ShapeHelp = fmt.Sprintf("a series has a row for each step, and %d columns", len(m.outputs))
	}
	if !slices.ContainsFunc(m.outputs, func(o output) bool { return !canDraw(o.parts...) }) {
		d.draw = m.draw
	}
	return Value{Dist: d}, nil
}

// hiddenMarkov checks the arguments of hmm against each other, and returns the least shape of an outcome too.
func (c *call) hiddenMarkov() (*hiddenMarkov, []int, error) {
	start, transition, lists := c.get("start"), c.either("transition", "transitions"), c.all("components")
	m := &hiddenMarkov{chain: chain{start.Array, transition.Array, c.has("transitions")}}
	k := lastLength(m.start)
	if lastLength(m.transition) != k {
		return nil, nil, clash(start.position, transition.position)
	}
	if m.transition.Rank() < m.axes() {
		return nil, nil, c.unfit("transitions", "have a matrix for each step").
			withHelp("one matrix for all steps is given as transition")
	}
	s, sequence := new(span), []int{anyLength}
	for _, list := range lists {
		step, parts, err := c.combined(list, k, "state")
		if err != nil {
			return nil, nil, err
		}
		if len(lists) > 1 && step.Event > 0 {
			return nil, nil, errorf(list.position,
				"each of several lists in hmm must give one number at a step, and %s gives more", parts[0].Name)
		}
		// Distributions with arrays for arguments fix the length of a sequence.
		shape := widerOf(step.Shape, append([]int{anyLength}, step.Shape[len(step.Shape)-step.Event:]...))
		lead := leading(shape, step.Event+1)
		switch own := shape[len(lead):]; {
		case sequence[0] == anyLength:
			sequence = slices.Clip(own)
		case own[0] != anyLength && own[0] != sequence[0]:
			return nil, nil, errorf(list.position, "the lists of this hmm have %d and %d steps", sequence[0], own[0])
		}
		if sequence[0] != anyLength && !m.lasts(sequence[0]) {
			return nil, nil, clash(transition.position, list.position)
		}
		s.add(list.position, lead)
		m.outputs = append(m.outputs, output{step, parts})
	}
	if len(lists) > 1 {
		sequence = append(sequence, len(lists))
	}
	m.lead, m.event = s.array(start, 1).array(transition, m.axes()).lead, len(sequence)
	return m, slices.Concat(m.lead, sequence), s.err
}

// seriesOf returns the outcomes of output j.
func (m *hiddenMarkov) seriesOf(x ad.Value, j int) ad.Value {
	if len(m.outputs) == 1 {
		return x
	}
	return x.Last(j)
}

// emissions returns the log density of each step of x under each state, along the last axis. Data that is missing adds
// nothing. If inside is set, the caller sees to the support of a single output.
func (m *hiddenMarkov) emissions(x ad.Value, inside bool) ad.Value {
	x = x.Broadcast(append(widerOf(m.lead, leading(x.Shape(), m.event)), x.Shape()[x.Rank()-m.event:]...)...)
	total := num(0)
	for j, o := range m.outputs {
		y, present := m.seriesOf(x, j), num(1)
		if o.Event == 0 && slices.ContainsFunc(y.Floats(), math.IsNaN) {
			present = y.Equal(y)
			y, inside = ad.Where(present, y, num(1)), false
		}
		logs := mapParts(o.parts, func(part *Dist) ad.Value {
			covered := inside && len(m.outputs) == 1 && part.Support.Form == Elements && part.Support.covers(o.Support)
			return ad.Where(present, part.logPDFRepeated(y, covered), num(0))
		})
		total = total.Add(ad.StackLast(logs...))
	}
	return total
}

func (m *hiddenMarkov) logPDF(x ad.Value) ad.Value {
	emissions := m.emissions(x, true)
	steps := withLast(emissions)
	b := newBatch(leading(steps, 1), m.start, m.transition, emissions)
	forward := chain.scaledForward
	if m.needsLogs() {
		forward = chain.logForward
	}
	total := b.close(forward(m.open(b, steps[len(steps)-1]), b.open(emissions, 2)))
	valid := allows(Simplex, m.transition).Broadcast(withLast(m.transition)...)
	for range m.axes() - 1 {
		valid = allLast(valid)
	}
	valid = allows(Simplex, m.start).Mul(valid)
	for _, o := range m.outputs {
		valid = valid.Mul(allLast(allValid(o.parts).Broadcast(steps...)))
	}
	return only(valid.Mul(num(math.Inf(-1)).Less(total)), total)
}

func (m *hiddenMarkov) draw(noise Noise, shape []int) ad.Value {
	steps := leading(shape, m.event-1)
	uniforms := noise(steps...)
	b := newBatch(leading(steps, 1), m.start, m.transition, uniforms)
	states := b.close(m.open(b, lastLength(uniforms)).draw(b.open(uniforms, 1)))
	if len(m.outputs) == 1 {
		return drawFrom(m.outputs[0].parts, states, noise, shape)
	}
	columns := make([]ad.Value, len(m.outputs))
	for j, o := range m.outputs {
		columns[j] = drawFrom(o.parts, states, noise, steps)
	}
	return ad.StackLast(columns...)
}

// checkColumns is CheckOutcome for several outputs.
func (m *hiddenMarkov) checkColumns(x ad.Value) error {
	for j, o := range m.outputs {
		err := o.CheckOutcome(x.Last(j))
		if fault, ok := errors.AsType[*DomainError](err); ok {
			fault.Element = fault.Element*len(m.outputs) + j
		}
		if err != nil {
			return err
		}
	}
	return nil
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
