package cli

import (
	"errors"
	"fmt"
	"strings"

	"github.com/mcl-lang/mcl"
	"github.com/mcl-lang/mcl/plot"
	"github.com/mcl-lang/mcl/posterior"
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
		against.Exact = func(x []float64) ([]float64, error) {
			y, err := evaluateOver(c, p.Exact, "x", x)
			if err != nil {
				return nil, fmt.Errorf("--exact: %w", err)
			}
			return y, nil
		}
	}
	if p.Kind == "hist" {
		return p.options(m).Histogram(draws, against, p.Names...)
	}
	return p.options(m).Density(draws, against, p.Names...)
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
