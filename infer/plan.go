package infer

import (
	"math/rand/v2"

	"github.com/mcl-lang/mcl/posterior"
)

// A Plan lends the defaults, the limits and the stopping rule of [Sample] to samplers that are no Markov chains.
type Plan struct {
	Options
	Goal posterior.Goal
	// MostDraws is where each chain stops if the goal is still not met.
	MostDraws int
}

// NewPlan checks options that name the saved values, and fills in their defaults.
func NewPlan(o Options) (*Plan, error) {
	o.Method = ""
	if err := o.complete(Pointwise(1, nil)); err != nil {
		return nil, err
	}
	goal := (&run{Options: o}).goal()
	most := min(maxDrawsPerESS*max(goal.BulkESS, DefaultESS)/float64(o.Chains), float64(o.mostDraws()))
	return &Plan{o, goal, max(int(most), o.Draws, 1)}, nil
}

// Rand returns the random numbers of one chain, counted from 1, or with 0 those of the run.
func (p *Plan) Rand(chain int) *rand.Rand { return stream(p.Seed, chain) }

// Shortfall estimates by what factor the draws must grow to meet the goal.
func (p *Plan) Shortfall(s posterior.Summary) (factor float64) {
	for _, v := range s {
		factor = max(factor, shortfall(p.Goal, v))
	}
	return factor
}
