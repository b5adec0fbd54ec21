package model

import (
	"slices"

	"github.com/mcl-lang/mcl/ad"
	"github.com/mcl-lang/mcl/lang"
)

// NeedsFlow reports whether the likelihood has an Ising model too large to normalise.
func (p *Problem) NeedsFlow() bool {
	return slices.ContainsFunc(p.terms, func(t *term) bool {
		return t.likelihood && t.dist != nil && t.dist.Spins != nil && t.dist.Spins.Unnormalised != nil
	})
}

// Flow returns the problem with each observation's log likelihood replaced by minus the flow
// of probability from it to the states one flip away (Sohl-Dickstein, Battaglino and DeWeese
// 2011, "Minimum probability flow learning"). That is convex in h and J, and needs no normalising term.
func (p *Problem) Flow() (flow *Problem, err error) {
	defer limited(nil, &err)
	flow = new(*p)
	flow.terms = slices.Clone(p.terms)
	for i, t := range p.terms {
		if !t.likelihood {
			continue
		}
		if t.dist == nil || t.dist.Spins == nil || t.masked {
			return nil, lang.Errorf(t.at, "minimum probability flow needs a likelihood that is only spins ~ ising(h, J), under no condition on parameters")
		}
		rates := t.dist.Spins.Flips(t.left.Array).Scale(0.5).Exp()
		flow.terms[i] = &term{at: t.at, value: ad.Settle(rates.SumLast().Neg())[0].In(t.value.Loop()), likelihood: true}
	}
	if discrete := p.discreteParameters(); len(discrete) > 0 {
		return nil, lang.Errorf(discrete[0].at, "minimum probability flow is no likelihood, so it cannot sum %s out", discrete[0].name)
	}
	return flow, nil
}

// Contributions maps the coordinates to each observation's part of minus the loss.
func (o *Objective) Contributions() *Mapping {
	var values []ad.Value
	for _, t := range o.terms {
		if t.likelihood {
			values = append(values, t.value.Flat())
		}
	}
	return o.newMapping(values...)
}
