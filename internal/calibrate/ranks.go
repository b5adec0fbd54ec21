// Package calibrate checks the samplers through the public API, by simulation and against closed forms.
package calibrate

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"math"
	"math/rand/v2"
	"slices"

	"gonum.org/v1/gonum/stat/distuv"

	"github.com/mcl-lang/mcl"
	"github.com/mcl-lang/mcl/posterior"
)

const (
	// rivals is how many draws a true value is ranked among: so few of a run's that they are nearly independent.
	rivals = 99
	// rounding is the difference below which two values tie.
	rounding = 1e-10
)

// Ranks says where true values fell among the draws, over many simulated data sets. If the sampler is right, that is
// uniform (Talts et al. 2018), also for functions of the data, which show faults that parameters hide (Modrák et al.
// 2023).
type Ranks struct {
	// Of has each quantity's rank in each run, spread evenly over (0, 1).
	Of map[string][]float64
	// Untrusted counts the runs that failed their checks. They are ranked too, since leaving them out would select on
	// the data.
	Untrusted int

	varies map[string]bool
}

// Rank simulates and samples so many data sets.
func (c Case) Rank(ctx context.Context, options mcl.SampleOptions, runs int, rng *rand.Rand) (*Ranks, error) {
	maker, err := compile(c.Name)
	if err != nil {
		return nil, err
	}
	fitted, err := compile(cmp.Or(c.Fitted, c.Name))
	if err != nil {
		return nil, err
	}
	ranks := &Ranks{Of: map[string][]float64{}, varies: map[string]bool{}}
	for range runs {
		seed := rng.Uint64()
		simulation, err := maker.Simulate(ctx, seed)
		if err == nil {
			data, truth := c.split(simulation)
			err = ranks.add(ctx, fitted, data, truth, options, rng)
		}
		if err != nil {
			return nil, fmt.Errorf("%s by %s, simulated with seed %d: %w", c.Name, options.Method, seed, err)
		}
	}
	// The fixed elements of a matrix say nothing.
	maps.DeleteFunc(ranks.Of, func(name string, _ []float64) bool { return !ranks.varies[name] })
	return ranks, nil
}

// split returns what the sampler is given, and the true values of what it is not.
func (c Case) split(s *mcl.Simulation) (data mcl.Source, truth map[string]float64) {
	truth, names := map[string]float64{}, s.Elements
	for _, parameter := range s.Parameters {
		for _, x := range parameter.Values {
			truth[names[0]], names = x, names[1:]
		}
	}
	for i, v := range s.Data {
		s.Data[i].Values = slices.Clone(v.Values)
		for _, k := range c.Hidden[v.Name] {
			truth[fmt.Sprintf("%s[%d]", v.Name, k)], s.Data[i].Values[k-1] = v.Values[k-1], math.NaN()
		}
	}
	return s, truth
}

func (r *Ranks) add(
	ctx context.Context, m *mcl.Model, data mcl.Source, truth map[string]float64, options mcl.SampleOptions,
	rng *rand.Rand,
) error {
	problem, err := m.Bind(ctx, data)
	if err != nil {
		return err
	}
	post, err := sample(ctx, problem, options, rng, &r.Untrusted)
	if err != nil {
		return err
	}
	truth["fit"], err = fitAt(ctx, problem, truth)
	if err != nil {
		return err
	}
	for _, v := range post.Summary() {
		if x, known := truth[v.Name]; known {
			r.Of[v.Name] = append(r.Of[v.Name], rank(x, post.Column(v.Name), rng))
			r.varies[v.Name] = r.varies[v.Name] || v.SD > rounding || v.Tail.NoVariance
		}
	}
	return nil
}

// sample makes a run with a fresh seed, and counts it if it is untrusted.
func sample(
	ctx context.Context, problem *mcl.Problem, options mcl.SampleOptions, rng *rand.Rand, untrusted *int,
) (*mcl.Posterior, error) {
	options.Seed, options.Threads = rng.Uint64(), 1
	post, err := problem.Sample(ctx, options)
	if errors.Is(err, mcl.ErrUntrusted) {
		*untrusted++
		return post, nil
	}
	return post, err
}

// fitAt runs the predict block at the true values.
func fitAt(ctx context.Context, problem *mcl.Problem, truth map[string]float64) (float64, error) {
	point := &posterior.Draws{Chains: [][]float64{nil}}
	for name, x := range truth {
		point.Names, point.Chains[0] = append(point.Names, name), append(point.Chains[0], x)
	}
	result, err := problem.Predict(ctx, &mcl.Posterior{Draws: point}, mcl.PredictOptions{})
	if err != nil {
		return 0, err
	}
	return result.Column("fit")[0], nil
}

// rank places x among evenly spaced draws. A random share of the ties makes it uniform for discrete quantities too.
func rank(x float64, draws []float64, rng *rand.Rand) float64 {
	below, ties := 0.0, 1.0
	for i := range rivals {
		switch draw := draws[i*len(draws)/rivals]; {
		case math.Abs(draw-x) < rounding:
			ties++
		case draw < x:
			below++
		}
	}
	return (below + ties*rng.Float64()) / (rivals + 1)
}

// Worst returns the quantity whose ranks are least uniform, and its p-value times the number of quantities
// (Bonferroni).
func (r *Ranks) Worst() (name string, p float64) {
	p = math.Inf(1)
	for quantity, ranks := range r.Of {
		if own := uniformity(ranks); own < p {
			name, p = quantity, own
		}
	}
	return name, min(p*float64(len(r.Of)), 1)
}

// Coverage returns the share of true values within the central 90% of the draws.
func (r *Ranks) Coverage() float64 {
	var inside, all float64
	for _, ranks := range r.Of {
		for _, u := range ranks {
			all++
			if math.Abs(u-0.5) < 0.45 {
				inside++
			}
		}
	}
	return inside / all
}

// uniformity is the p-value of Neyman's smooth test (1937). Its four Legendre
// polynomials respond to errors of location, spread, skew and tails.
func uniformity(ranks []float64) float64 {
	var sums [4]float64
	for _, u := range ranks {
		x := 2*u - 1
		previous, legendre := 1.0, x
		for i := range sums {
			k := float64(i + 1)
			sums[i] += math.Sqrt(2*k+1) * legendre
			previous, legendre = legendre, ((2*k+1)*x*legendre-k*previous)/(k+1)
		}
	}
	var statistic float64
	for _, sum := range sums {
		statistic += sum * sum / float64(len(ranks))
	}
	return distuv.ChiSquared{K: float64(len(sums))}.Survival(statistic)
}

// Calibrated reports whether the ranks pass for uniform, at a level that allows for some dozens of such tests.
func (r *Ranks) Calibrated() bool {
	_, p := r.Worst()
	return p > 1e-4
}
