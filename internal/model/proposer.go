package model

import (
	"math/rand/v2"
	"slices"
	"sync"

	"github.com/mcl-lang/mcl/ad"
)

// A Proposal is a way to draw independent points, each with the log ratio of the model's
// density to that of the draw. A point is all the parameters' elements, as they are written.
type Proposal struct {
	// Names lists the saved elements.
	Names []string
	// Proper says that the prior integrates to 1, so that the mean weight is the evidence.
	Proper bool

	problem                     *Problem
	draw, weigh, report         *ad.Program
	drawUniforms, dim, freeSize int
	unconstrain, climb          func() *ad.Program
}

func (p *Problem) newProposal(a *ancestry, ratio []ad.Value, proper bool) (q *Proposal, err error) {
	defer limited(nil, &err)
	params := valuesOf(p.parameters)
	whole := ad.Concat(params...)
	q = &Proposal{problem: p, Proper: proper, drawUniforms: len(a.uniforms), dim: whole.Size()}
	point := ad.Input(q.dim)
	var parts, saved []ad.Value
	offset := 0
	for _, param := range p.parameters {
		parts, offset = append(parts, point.Part(offset, param.shape...)), offset+param.value.Size()
		if !param.set.Discrete {
			q.freeSize += param.set.FreeSize(param.shape)
		}
	}
	for _, s := range p.saved {
		saved, q.Names = append(saved, s.Array), append(q.Names, s.elementNames()...)
	}
	at := func(to []ad.Value, values ...ad.Value) []ad.Value { return ad.Substitute(values, params, to) }
	q.draw = ad.Compile(ad.Lanes, a.uniforms, at(a.draws, whole))
	inside := []ad.Value{logOf(point.Equal(point))} // NaN marks a draw that could not be made
	for i, param := range p.parameters {
		inside = append(inside, param.logInside(parts[i])...)
	}
	logWeight := ad.Total(at(parts, ratio...)...).Add(ad.Concat(at(parts, inside...)...).Sum())
	q.weigh = ad.Compile(ad.Lanes, []ad.Value{point}, []ad.Value{logWeight})
	q.report = ad.Compile(ad.Lanes, slices.Concat([]ad.Value{point}, p.uniforms), at(parts, ad.Concat(saved...)))

	q.unconstrain = sync.OnceValue(func() *ad.Program {
		var free []ad.Value
		for _, param := range p.parameters {
			if !param.set.Discrete {
				free = append(free, param.set.Unconstrain(param.value))
			}
		}
		return ad.Compile(1, []ad.Value{point}, at(parts, ad.Concat(free...)))
	})
	q.climb = sync.OnceValue(func() *ad.Program {
		x, offset := ad.Input(q.freeSize), 0
		constrained := slices.Clone(parts)
		for i, param := range p.parameters {
			if n := param.set.FreeSize(param.shape); !param.set.Discrete {
				constrained[i], _ = param.set.Constrain(x.Part(offset, n), param.shape)
				offset += n
			}
		}
		total := ad.Total(at(constrained, ratio...)...)
		return ad.Compile(1, []ad.Value{x, point}, []ad.Value{total, ad.Gradient(total, x)[0]})
	})
	return q, nil
}

// Bytes returns the working memory of one proposer.
func (q *Proposal) Bytes() int { return q.draw.Bytes() + q.weigh.Bytes() + q.report.Bytes() }

// A Proposer makes [ad.Lanes] draws at once, for one goroutine. Its slices are laid out as a [Target]'s are.
type Proposer struct {
	proposal            *Proposal
	draw, weigh, report *ad.Machine
}

// NewProposer returns a proposer of its own for one worker.
func (q *Proposal) NewProposer() *Proposer {
	return &Proposer{q, q.draw.NewUnboundedMachine(), q.weigh.NewUnboundedMachine(), q.report.NewUnboundedMachine()}
}

// Dim returns the length of a point.
func (p *Proposer) Dim() int { return p.proposal.dim }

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
	runWithNoise(p.report, 1, len(p.proposal.problem.uniforms), rng)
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
		numbers := m.Input(first + i)
		for k := range numbers {
			numbers[k] = uniform(rng)
		}
	}
	m.Run()
}
