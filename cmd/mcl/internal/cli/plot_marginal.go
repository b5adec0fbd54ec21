package cli

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/mcl-lang/mcl"
	"github.com/mcl-lang/mcl/plot"
	"github.com/mcl-lang/mcl/posterior"
	"github.com/mcl-lang/mcl/stdlib"
)

func (p *plotCommand) marginals(c *console, m *modelFile, draws *posterior.Draws) (_ *plot.Figure, err error) {
	var against plot.Against
	if p.Prior {
		against.Prior, err = p.priorDraws(c, m)
		if err != nil {
			return nil, fmt.Errorf("cannot sample the prior: %w", err)
		}
	}
	if p.Exact != "" {
		against.Exact = func(x []float64) ([]float64, error) { return exactDensity(c, p.Exact, x) }
	}
	if p.Kind == "hist" {
		return plot.Histogram(draws, against, p.Names...)
	}
	return plot.Density(draws, against, p.Names...)
}

func (p *plotCommand) priorDraws(c *console, m *modelFile) (*posterior.Draws, error) {
	seed := p.seed(c, m)
	problem, err := m.Prior().Bind(c.ctx, m.sources()...)
	if err != nil {
		return nil, err
	}
	// Little of a wide prior falls where the posterior is, so it takes many draws.
	prior, err := problem.Sample(c.ctx, mcl.SampleOptions{Seed: seed, Draws: 1000})
	if errors.Is(err, mcl.ErrUntrusted) && prior != nil {
		return nil, fmt.Errorf("it may be flat or improper. %s", strings.Join(prior.Faults, " "))
	} else if err != nil {
		return nil, err
	}
	return prior.Draws, nil
}

// exactDensity evaluates a distribution, or an expression in x, at each x.
func exactDensity(c *console, expression string, x []float64) ([]float64, error) {
	given := "x = " + formatArray(mcl.Array{Shape: []int{len(x)}, Values: x}, 0) + "\n"
	density := fmt.Sprintf("%s(%s, x)", stdlib.WithRole(stdlib.Density).Name, expression)
	y, err := mcl.Eval(c.ctx, given+density, 1)
	if err != nil {
		y, err = mcl.Eval(c.ctx, given+expression, 1)
	}
	switch {
	case err != nil:
		return nil, fmt.Errorf("--exact: %w", err)
	case y != nil && len(y.Values) == 1:
		return slices.Repeat(y.Values, len(x)), nil
	case y == nil || len(y.Values) != len(x):
		return nil, usagef("--exact must be a distribution, or give one number for each x")
	}
	return y.Values, nil
}
