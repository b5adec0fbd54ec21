package generate

import (
	"context"
	"errors"
	"fmt"
	"math"
	"math/rand/v2"
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/mcl-lang/mcl/ad"
	"github.com/mcl-lang/mcl/internal/model"
	"github.com/mcl-lang/mcl/internal/trace"
)

// An Envelope is the two densities of rejection sampling, at rising values of the one parameter.
type Envelope struct {
	Name                       string
	Discrete                   bool
	X, LogDensity, LogProposal []float64
}

// NewEnvelope evaluates them where the proposals fall.
func NewEnvelope(ctx context.Context, tr *trace.Trace, seed uint64) (e *Envelope, err error) {
	defer model.Limited(nil, &err)
	m := tr.Model
	if size := ad.Concat(model.Values(m.Parameters)...).Size(); size != 1 || len(m.Parameters) != 1 {
		return nil, fmt.Errorf("an envelope is drawn over one parameter, but %s has %d", m.Name, size)
	}
	q, err := Propose(ctx, tr, m)
	if err != nil {
		return nil, err
	}
	p := m.Parameters[0]
	e = &Envelope{Name: p.ElementName(0), Discrete: p.Type.Discrete, X: q.cover(seed)}
	if e.X == nil {
		return nil, errors.New("no proposal is a finite number")
	}
	proposing := model.Where(m.Sites, func(s *model.Site) bool { return !isNoPrior(s) })
	if tr.HasProposal() {
		run, err := tr.Again(ctx, trace.Handler{Proposal: trace.Score})
		if err != nil {
			return nil, err
		}
		proposing = run.Sites
	}
	logDensity := ad.Total(model.LogDensities(m.Sites)...)
	inside := ad.Concat(logInside(p, p.Value)...).Sum()
	outputs := []ad.Value{logDensity, ad.Total(model.LogDensities(proposing)...), inside}
	machine := ad.Compile(1, []ad.Value{p.Value}, outputs).NewMachine()
	for _, x := range e.X {
		machine.Input(0)[0] = x
		machine.Run()
		// A log density may take for granted that the parameter lies within its type.
		e.LogDensity = append(e.LogDensity, machine.Output(0)[0]+machine.Output(2)[0])
		e.LogProposal = append(e.LogProposal, machine.Output(1)[0])
	}
	return e, ctx.Err()
}

// cover returns rising points over the central 99% of the proposals. They are evenly spaced, but for those with
// the greatest weights, which resolve a density that is far narrower than its proposal.
func (q *Proposal) cover(seed uint64) []float64 {
	const proposals, even, heaviest = 4096, 400, 200
	proposer, rng := q.NewProposer(), rand.New(rand.NewPCG(seed, 0))
	var points, lightness []float64
	for range proposals / ad.Lanes {
		xs, logWeights := proposer.Propose(rng)
		for lane, x := range xs {
			if !model.NotFinite(x) {
				points, lightness = append(points, x), append(lightness, -logWeights[lane])
			}
		}
	}
	if points == nil {
		return nil
	}
	sorted, order := slices.Sorted(slices.Values(points)), make([]int, len(points))
	lo, hi := sorted[len(sorted)/200], sorted[len(sorted)-1-len(sorted)/200]
	// A thin tail, or a bound such as 0, is drawn to its end.
	if first := sorted[0]; lo-first < (hi-lo)/10 {
		lo = first
	}
	if last := sorted[len(sorted)-1]; last-hi < (hi-lo)/10 {
		hi = last
	}
	cover := floats.Span(make([]float64, even), lo, hi)
	floats.Argsort(lightness, order)
	for _, i := range order[:min(len(order), heaviest)] {
		cover = append(cover, max(lo, min(points[i], hi)))
	}
	if q.model.Parameters[0].Type.Discrete {
		for i, x := range cover {
			cover[i] = math.Round(x)
		}
	}
	return slices.Compact(slices.Sorted(slices.Values(cover)))
}
