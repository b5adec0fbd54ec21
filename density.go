package mcl

import (
	"context"
	"errors"
	"math"

	"gonum.org/v1/gonum/diff/fd"

	"github.com/mcl-lang/mcl/data"
	"github.com/mcl-lang/mcl/infer"
	"github.com/mcl-lang/mcl/model"
)

// A Density has the LogPrior, the LogLikelihood and the Gradient of their sum, on
// the scale that the model is written in. The gradient follows [Problem.Parameters].
type Density = model.Density

// LogDensity evaluates the model at a point, which must give every parameter.
func (p *Problem) LogDensity(ctx context.Context, point Source) (Density, error) {
	return borrowing(ctx, p, &point, func(ctx context.Context) (Density, error) {
		values, err := p.readPoint(ctx, point)
		if err != nil {
			return Density{}, err
		}
		return p.problem.DensityAt(values)
	})
}

// readPoint reads values of parameters. Other names get empty arrays, for the model to refuse.
func (p *Problem) readPoint(ctx context.Context, from Source) (map[string]Array, error) {
	s, point := collect(from), map[string]Array{}
	if len(s.set) > 0 {
		return nil, errors.New("a point must come from Data or a File, not a Set")
	}
	var wants []data.Want
	for _, parameter := range p.Parameters() {
		wants = append(wants, data.Want{Name: parameter.Name})
	}
	for _, source := range s.data {
		set, err := source.Read(ctx, wants)
		if err != nil {
			return nil, err
		}
		for _, name := range set.Names() {
			point[name] = Array{}
		}
		for _, want := range wants {
			a, err := set.Get(want)
			if err != nil {
				return nil, err
			}
			if a != nil {
				delete(point, a.Name)
				point[want.Name] = Array{Shape: a.Shape, Values: a.Numbers}
			}
		}
	}
	return point, nil
}

// A GradientCheck compares the gradient that the sampler uses with finite differences.
type GradientCheck struct {
	// Checked is the number of unconstrained coordinates that were compared, out of Coordinates.
	Checked, Coordinates int
	// Error is the largest difference beyond rounding, relative to the derivative, and Parameter is where it lies.
	Error     float64
	Parameter string
}

// Agrees reports whether the difference is no more than the method explains.
func (c GradientCheck) Agrees() bool { return c.Error < 1e-3 }

// CheckGradient makes the comparison at a point where a chain could start.
func (p *Problem) CheckGradient(ctx context.Context, seed uint64, init Source) (GradientCheck, error) {
	return borrowing(ctx, p, &init, func(ctx context.Context) (GradientCheck, error) { return p.checkGradient(ctx, seed, init) })
}

func (p *Problem) checkGradient(ctx context.Context, seed uint64, init Source) (check GradientCheck, err error) {
	space, err := p.problem.Space()
	if err != nil || space.Dim() == 0 {
		return check, err
	}
	given, err := p.readPoint(ctx, init)
	if err != nil {
		return check, err
	}
	starts, err := space.NewStarts(given)
	if err != nil {
		return check, err
	}
	target := newTarget(space, starts)
	x, err := infer.FindStart(target, seed)
	if err != nil {
		return check, err
	}
	wide, logp, grad := make([]float64, len(x)*infer.Lanes), make([]float64, infer.Lanes), make([]float64, len(x)*infer.Lanes)
	for i := range wide {
		wide[i] = x[i/infer.Lanes]
	}
	scratch := make([]float64, len(grad))
	target.Eval(wide, logp, grad)
	level := math.Abs(logp[0])

	shortest := 1e-11
	if p.problem.CheckGradients() != nil {
		shortest = 1e-4 // an ode's solver misses a smaller move of a jump, just as the gradient does
	}
	const most = 200 // coordinates, evenly spread
	check.Coordinates = len(x)
	for i := 0; i < len(x) && ctx.Err() == nil; i += 1 + len(x)/most {
		along := func(value float64) float64 {
			wide[i*infer.Lanes] = value
			target.Eval(wide, logp, scratch)
			wide[i*infer.Lanes] = x[i]
			return logp[0]
		}
		// No one step suits every scale, so the best of several counts.
		exact, least := grad[i*infer.Lanes], math.Inf(1)
		for step := 1e-2; step > shortest && least > 1e-7; step /= 10 {
			estimate := fd.Derivative(along, x[i], &fd.Settings{Formula: fd.Central, Step: step})
			if miss := math.Abs(estimate-exact) / (math.Abs(exact) + 1e-11*(1+level)/step); miss < least {
				least = miss
			}
		}
		if check.Checked++; least > check.Error {
			check.Error, check.Parameter = least, space.CoordinateName(i)
		}
	}
	return check, ctx.Err()
}
