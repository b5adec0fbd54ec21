package mcl

import (
	"context"
	"errors"
	"slices"
	"sync"

	"github.com/mcl-lang/mcl/internal/density"
	"github.com/mcl-lang/mcl/internal/gradcheck"
	"github.com/mcl-lang/mcl/internal/guard"
	"github.com/mcl-lang/mcl/internal/model"
	"github.com/mcl-lang/mcl/internal/sample"
	"github.com/mcl-lang/mcl/internal/settings"
	"github.com/mcl-lang/mcl/internal/trace"
)

// A Problem is a model with its data.
type Problem struct {
	model *Model
	trace *trace.Trace
	scope *guard.Scope
	// space is built and compiled once, for all the problem's runs.
	space func() (*density.Space, error)
	// identity is the problem's own or, for a group of rows, that of the whole data.
	identity func() trace.Identity
}

// Bind reads the model's data from the sources, and checks the two against each other.
func (m *Model) Bind(ctx context.Context, from ...Source) (*Problem, error) {
	s, end := lease(from...)
	defer end()
	program, scope := m.scoped()
	traced, err := guard.Cancellable(ctx, scope, func(ctx context.Context) (*trace.Trace, error) {
		return program.Bind(ctx, s.data, s.set)
	})
	if err != nil {
		return nil, err
	}
	space := sync.OnceValues(func() (*density.Space, error) { return density.NewSpace(traced.Model) })
	return &Problem{model: m, trace: traced, scope: scope, space: space, identity: sync.OnceValue(traced.Identity)}, nil
}

// Notes says what was done with the data: how many values are missing, and how many rows were dropped.
func (p *Problem) Notes() []string { return slices.Clone(p.trace.Model.Notes) }

// A Size is a named size, such as N, with the length that the data gives it.
type Size struct {
	Name   string `json:"name"`
	Length int    `json:"length"`
}

// Sizes returns the named sizes.
func (p *Problem) Sizes() (sizes []Size) {
	for _, dim := range p.trace.Model.Sizes {
		sizes = append(sizes, Size{dim.Name, dim.Length})
	}
	return sizes
}

// A Parameter is the name and the shape of an unknown.
type Parameter struct {
	Name  string
	Shape []int
}

// Parameters returns the unknowns, in the order of the model. Imputed data is a vector of the missing values,
// under the data's name.
func (p *Problem) Parameters() []Parameter {
	return convert(p.trace.Model.Parameters, func(v *model.Var) Parameter {
		return Parameter{v.Name, slices.Clone(v.Shape())}
	})
}

// Data returns a name of the data block, read or computed, in the rows that were kept. NaN is a missing value.
func (p *Problem) Data(name string) (v Variable, ok bool) {
	found := model.Find(p.trace.Model.Data, name)
	if found == nil {
		return v, false
	}
	return variableOf(found), true
}

// A Plan says whether a problem calls for [Problem.Fit] or for [Problem.Sample].
type Plan struct {
	Fit bool `json:"fit"`
	// Reason is one line that says which, and why.
	Reason string `json:"reason"`
}

// Plan chooses between fitting and sampling. A method decides, be it the one given
// or that of the model's infer block, and so does asking for the posterior mode, or the block for the evidence.
// Otherwise a likelihood with no priors is maximised, and anything else is sampled.
// The names in override are as in [FitOptions]: with "map", a mode of false overrides the block too,
// and with "evidence" the block's line of that name does not count.
func (p *Problem) Plan(method string, mode bool, override ...string) Plan {
	given := FitOptions{Method: method, MAP: mode, Override: override}.values()
	if slices.Contains(override, "evidence") {
		given["evidence"] = "false"
	}
	has := settings.Model{HasPrior: p.trace.Model.HasPrior(), HasLikelihood: p.trace.Model.HasLikelihood()}
	task, reason := p.model.block.Plan(given, has)
	return Plan{Fit: task == settings.Fitting, Reason: reason}
}

// A Density is the log density at a point, on the scale that the model is written in.
type Density struct {
	LogPrior, LogLikelihood float64
	// Gradient is that of their sum, by each of [Problem.Parameters]. It is 0 for discrete ones.
	Gradient []Array

	names []string // of the parameters
}

// LogDensity evaluates the model at a point, which must give every parameter.
func (p *Problem) LogDensity(ctx context.Context, point Source) (Density, error) {
	if e := collect(point).earlier; e != nil {
		if err := e.checkCovers(p.trace.Model); err != nil {
			return Density{}, err
		}
	}
	return fromPoint(ctx, p, point, func(_ context.Context, point model.Point) (Density, error) {
		at, err := density.At(p.trace.Model, point)
		gradient := convert(at.Gradient, func(a model.Array) Array { return Array(a) })
		return Density{at.LogPrior, at.LogLikelihood, gradient, model.Names(p.trace.Model.Parameters)}, err
	})
}

// A GradientCheck compares the gradient that the sampler uses with finite differences.
type GradientCheck struct {
	// Checked is the number of unconstrained coordinates, out of Coordinates, in which
	// the differences were precise enough to tell.
	Checked, Coordinates int
	// Error is the largest difference that their own error does not explain, relative to
	// the derivative, and Parameter is where it lies.
	Error     float64
	Parameter string
}

// Agrees reports whether the difference is no more than the method explains.
func (c GradientCheck) Agrees() bool { return c.Error < gradcheck.Tolerance }

// CheckGradient makes the comparison at a point where a chain could start.
// It refuses a model that is too large for [Problem.Sample] with its default options.
func (p *Problem) CheckGradient(ctx context.Context, seed uint64, init Source) (GradientCheck, error) {
	return fromPoint(ctx, p, init, func(ctx context.Context, start model.Point) (GradientCheck, error) {
		space, err := p.space()
		if err != nil || space.Dim() == 0 {
			return GradientCheck{}, err
		}
		result, err := sample.CheckGradient(ctx, space, start, seed)
		check := GradientCheck{Checked: result.Checked, Coordinates: space.Dim(), Error: result.Error}
		if result.Error > 0 {
			check.Parameter = space.CoordinateName(result.Coordinate)
		}
		return check, err
	})
}

// fromPoint reads values of the parameters, and makes a call with them that ends promptly with ctx.
func fromPoint[T any](
	ctx context.Context, p *Problem, from Source, call func(context.Context, model.Point) (T, error),
) (T, error) {
	s, end := lease(from)
	defer end()
	return guard.Cancellable(ctx, p.scope, func(ctx context.Context) (none T, _ error) {
		point, err := p.readPoint(ctx, s)
		if err != nil {
			return none, err
		}
		return call(ctx, point)
	})
}

func (p *Problem) readPoint(ctx context.Context, from sources) (model.Point, error) {
	if from.earlier != nil {
		return from.earlier.pointFor(p.trace.Model)
	}
	if len(from.set) > 0 {
		return nil, errors.New("a point must come from Data or a File, not a Set")
	}
	return trace.ReadPoint(ctx, p.trace.Model, from.data)
}
