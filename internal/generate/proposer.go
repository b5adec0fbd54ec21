package generate

import (
	"math/rand/v2"
	"slices"
	"sync"

	"github.com/mcl-lang/mcl/ad"
	"github.com/mcl-lang/mcl/internal/model"
)

// A Proposal is a way to draw independent points, each with the log ratio of the model's
// density to that of the draw. A point is all the parameters' elements, as they are written.
type Proposal struct {
	// Proper says that the prior integrates to 1, so that the mean weight is the evidence.
	Proper bool

	model               *model.Model
	draw, weigh, report *ad.Program
	drawUniforms        int
	// point is the input that holds all parameters, and parts has each one's share of it.
	point              ad.Value
	parts              []ad.Value
	unconstrain, climb func() *ad.Program
}

// newProposal takes terms that add up to the log ratio.
func newProposal(m *model.Model, a *ancestry, ratio []ad.Value, proper bool) *Proposal {
	whole := ad.Concat(model.Values(m.Parameters)...)
	q := &Proposal{model: m, Proper: proper, drawUniforms: len(a.uniforms), point: ad.Input(whole.Size())}
	inside := []ad.Value{logOf(q.point.Equal(q.point))} // NaN marks a draw that could not be made
	offset := 0
	for _, p := range m.Parameters {
		part := q.point.Part(offset, p.Shape()...)
		q.parts, inside, offset = append(q.parts, part), append(inside, logInside(p, part)...), offset+p.Size()
	}
	q.draw = ad.Compile(ad.Lanes, a.uniforms, q.at(a.draws, whole))
	logWeight := ad.Total(q.at(q.parts, ratio...)...).Add(ad.Concat(q.at(q.parts, inside...)...).Sum())
	q.weigh = ad.Compile(ad.Lanes, []ad.Value{q.point}, []ad.Value{logWeight})
	saved := q.at(q.parts, ad.Concat(model.Values(m.Saved)...))
	q.report = ad.Compile(ad.Lanes, slices.Concat([]ad.Value{q.point}, m.Uniforms), saved)
	q.unconstrain = sync.OnceValue(q.compileUnconstrain)
	q.climb = sync.OnceValue(func() *ad.Program { return q.compileClimb(ratio) })
	return q
}

// at returns values with others in place of the parameters.
func (q *Proposal) at(parameters []ad.Value, values ...ad.Value) []ad.Value {
	return ad.Substitute(values, model.Values(q.model.Parameters), parameters)
}

func (q *Proposal) compileUnconstrain() *ad.Program {
	var free []ad.Value
	for _, p := range q.model.Continuous() {
		free = append(free, p.Type.Unconstrain(p.Value))
	}
	return ad.Compile(1, []ad.Value{q.point}, q.at(q.parts, ad.Concat(free...)))
}

func (q *Proposal) compileClimb(ratio []ad.Value) *ad.Program {
	size := 0
	for _, p := range q.model.Continuous() {
		size += p.Type.FreeSize(p.Shape())
	}
	x, constrained, offset := ad.Input(size), slices.Clone(q.parts), 0
	for i, p := range q.model.Parameters {
		if n := p.Type.FreeSize(p.Shape()); !p.Type.Discrete {
			constrained[i], _ = p.Type.Constrain(x.Part(offset, n), p.Shape())
			offset += n
		}
	}
	total := ad.Total(q.at(constrained, ratio...)...)
	return ad.Compile(1, []ad.Value{x, q.point}, []ad.Value{total, ad.Gradient(total, x)[0]})
}

// Bytes returns the working memory of one proposer.
func (q *Proposal) Bytes() int { return q.draw.Bytes() + q.weigh.Bytes() + q.report.Bytes() }

// A Proposer makes [ad.Lanes] draws at once, for one goroutine.
// Its slices hold each element in every lane before the next.
type Proposer struct {
	proposal            *Proposal
	draw, weigh, report *ad.Machine
}

// NewProposer returns a proposer of its own for one worker.
func (q *Proposal) NewProposer() *Proposer {
	return &Proposer{q, q.draw.NewUnboundedMachine(), q.weigh.NewUnboundedMachine(), q.report.NewUnboundedMachine()}
}

// Dim returns the length of a point.
func (p *Proposer) Dim() int { return p.proposal.point.Size() }

// Propose returns new points and their log weights, until its next call.
func (p *Proposer) Propose(rng *rand.Rand) (points, logWeights []float64) {
	runWithNoise(p.draw, 0, p.proposal.drawUniforms, rng)
	copy(p.weigh.Input(0), p.draw.Output(0))
	p.weigh.Run()
	return p.draw.Output(0), p.weigh.Output(0)
}

// Report returns the saved values at the points, until its next call. Predictions draw from rng.
func (p *Proposer) Report(points []float64, rng *rand.Rand) []float64 {
	copy(p.report.Input(0), points)
	runWithNoise(p.report, 1, len(p.proposal.model.Uniforms), rng)
	return p.report.Output(0)
}

// Slope returns the log weight as a function of unconstrained coordinates, which fills in its
// gradient, and the coordinates of a point. Discrete parameters stay as they are at that point.
func (p *Proposer) Slope(point []float64) (logWeight func(x, grad []float64) float64, start []float64) {
	free, m := p.proposal.unconstrain().NewMachine(), p.proposal.climb().NewMachine()
	copy(free.Input(0), point)
	free.Run()
	copy(m.Input(1), point)
	return func(x, grad []float64) float64 {
		copy(m.Input(0), x)
		m.Run()
		copy(grad, m.Output(1))
		return m.Output(0)[0]
	}, free.Output(0)
}

// runWithNoise fills count inputs from first on with uniform numbers, and runs the machine.
func runWithNoise(m *ad.Machine, first, count int, rng *rand.Rand) {
	for i := range count {
		model.FillUniform(m.Input(first+i), rng)
	}
	m.Run()
}
