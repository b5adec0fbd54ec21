// Package optimize minimises a loss, judges the point that it finds, and maps the
// surface around it. The loss is taken to be a negative log density, so that its
// differences have a meaning that does not depend on the units of the coordinates.
package optimize

import (
	"context"
	"errors"
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
	"strings"

	"gonum.org/v1/gonum/mat"

	"github.com/mcl-lang/mcl/internal/vec"
)

// An Objective is a function to minimise.
type Objective interface {
	Smooth
	// Curvature returns the Hessian times the directions, which are columns.
	Curvature(x []float64, directions *mat.Dense) *mat.Dense
}

// A Mapping is a vector function of the coordinates.
type Mapping interface {
	// At returns the values, which are good until the next call.
	At(x []float64) []float64
	// Along returns the Jacobian times the directions, which are columns.
	Along(x []float64, directions *mat.Dense) *mat.Dense
}

// A Problem is an objective with what is known of its structure. Its lists of coordinates are in rising order.
type Problem struct {
	Objective
	// Residuals may be nil. Otherwise the coordinates in Fitted enter the loss only
	// through half the sum of their squares.
	Residuals Mapping
	Fitted    []int
	// Linear says that the residuals are linear in those coordinates.
	Linear bool
	// Sparse may be nil. Otherwise it gives the Hessian of a large problem far more cheaply than Curvature does.
	Sparse Factorer
	// FillsIn says that its factor still costs hundreds of gradients.
	FillsIn bool
	// Shares are the coordinates of probabilities that add up to 1.
	Shares []int
	// Bounded reports whether taking coordinate i to infinity, with the given sign,
	// stands for reaching a finite bound. It may be nil.
	Bounded func(x []float64, i int, sign float64) bool
	// IsInexact says that the loss may fail, or rise for no good reason, very near to such a bound.
	IsInexact bool
	// KinkWidths is nil, or for the profiles of a minimum at a kink, the Widths of its Shape.
	KinkWidths []float64
}

// Options adjusts a search. Zero values are the defaults.
type Options struct {
	Method string // one of Methods
	// Step fixes the step of gd or climb.
	Step       float64
	Iterations int
	// Tolerance is the fall in the loss that is too small to go on for.
	Tolerance float64
	// Rand is needed by climb.
	Rand *rand.Rand
	// Trace is given each iterate, the start included. It must not keep x.
	Trace func(x []float64, loss float64)
}

// Methods lists the optimisers.
func Methods() []string { return []string{"auto", "gd", "lbfgs", "newton", "nelder-mead", "climb"} }

// A Stop is a reason for ending a search.
type Stop int

// The reasons.
const (
	Converged Stop = iota
	Stalled        // no step lowers the loss
	Spent          // the iterations ran out
	Diverged       // a fixed step drove the loss up
	Cancelled
)

// A Result is where a search ended, and what the surface is like there.
type Result struct {
	Method     string // the one that ran, which is never auto
	X          []float64
	Loss       float64
	Iterations int
	Stop       Stop
	// Convex says that the loss curved up wherever the search measured it, which suggests that it has no other minimum.
	Convex bool
	Shape
}

const (
	// MostSmall is the size up to which a Hessian is diagonalised. A larger one is only factorised, and unless it is
	// sparse, that costs too much for every step.
	MostSmall = 200
	// MostDense is the size of a dense Hessian that takes 800 MB.
	MostDense = 10_000
)

// HasHessian reports whether a result in n coordinates can have a Shape.
func (p Problem) HasHessian(n int) bool { return p.Sparse != nil || n <= MostDense }

// hasCheapHessian reports whether Newton's method is the one to use.
func (p Problem) hasCheapHessian(n int) bool { return p.Sparse != nil && !p.FillsIn || n <= MostSmall }

// Minimize searches from a start at which the loss is finite. If ctx ends, it returns
// the point so far with the context's error.
func Minimize(ctx context.Context, p Problem, start []float64, o Options) (*Result, error) {
	if o.Method == "" {
		o.Method = "auto"
	}
	switch {
	case !slices.Contains(Methods(), o.Method):
		return nil, fmt.Errorf("there is no optimiser called %q: there are %s", o.Method, strings.Join(Methods(), ", "))
	case o.Iterations < 0 || !(o.Step >= 0 && o.Tolerance >= 0) || !vec.Finite(o.Step+o.Tolerance):
		return nil, errors.New("the step, the iterations and the tolerance must be finite, and not below 0")
	case o.Step > 0 && o.Method != "gd" && o.Method != "climb":
		return nil, fmt.Errorf("%s chooses its own steps: a fixed step needs the method gd or climb", o.Method)
	case o.Method == "newton" && !p.HasHessian(len(start)):
		return nil, fmt.Errorf("newton takes at most %d parameters that interact, and there are %d: use lbfgs",
			MostDense, len(start))
	}
	if o.Method == "auto" {
		s := auto(ctx, p, start, o)
		s.finish()
		return &s.Result, ctx.Err()
	}
	s := newSearch(ctx, p, start, o)
	switch o.Method {
	case "gd":
		s.descend()
	case "lbfgs":
		s.lbfgs(nil)
	case "newton":
		s.approach()
		s.newton(span(len(start)))
	case "nelder-mead":
		s.nelderMead()
	case "climb":
		s.climb()
	}
	s.judge()
	return &s.Result, ctx.Err()
}

// auto chooses by structure, and returns a search that has settled.
func auto(ctx context.Context, p Problem, start []float64, o Options) *search {
	if p.Residuals != nil && len(start) <= MostSmall {
		return leastSquares(ctx, p, start, o)
	}
	s := newSearch(ctx, p, start, o)
	s.near()
	s.settle()
	return s
}

// near takes the search close to a minimum.
func (s *search) near() {
	if !s.hasCheapHessian(len(s.X)) {
		s.Method = "lbfgs"
		s.lbfgs(s.units())
		return
	}
	s.Method = "newton"
	whole := s.Objective
	s.Objective = s.steering()
	s.approach()
	s.newton(span(len(s.X)))
	s.Objective = whole
}

// Near returns a point whose loss is within about the tolerance of a minimum, and does not judge it.
func Near(ctx context.Context, p Problem, start []float64, tolerance float64) []float64 {
	s := newSearch(ctx, p, start, Options{Tolerance: tolerance, Iterations: 200})
	s.near()
	return s.X
}

// Sound reports whether the search ended at an isolated, finite minimum.
func (r *Result) Sound() bool {
	return r.Stop == Converged && len(r.Moving)+len(r.Singular)+len(r.Runaway) == 0
}

// better reports whether r has a lower loss than other, or much the same and is the only sound one.
func (r *Result) better(other *Result) bool {
	if math.Abs(r.Loss-other.Loss) <= 1e4*noise(other.Loss) {
		return r.Sound() && !other.Sound()
	}
	return r.Loss < other.Loss
}

// A search is one run of one method.
type search struct {
	ctx context.Context
	Problem
	Result
	options Options
}

func newSearch(ctx context.Context, p Problem, start []float64, o Options) *search {
	s := &search{
		ctx: ctx, Problem: p, options: o,
		Result: Result{Method: o.Method, X: slices.Clone(start), Loss: p.Loss(start), Convex: true},
	}
	if o.Trace != nil {
		o.Trace(s.X, s.Loss)
	}
	return s
}

// lossAt is +Inf outside the domain.
func (s *search) lossAt(x []float64) float64 { return orInf(s.Objective.Loss(x)) }

// move counts an iteration that ends at x.
func (s *search) move(x []float64, loss float64) {
	copy(s.X, x)
	s.Loss = loss
	s.Iterations++
	if s.options.Trace != nil {
		s.options.Trace(s.X, loss)
	}
}

// going reports whether there may be another iteration, and otherwise records why not.
func (s *search) going(budget int) bool {
	if s.options.Iterations > 0 {
		budget = s.options.Iterations
	}
	switch {
	case s.ctx.Err() != nil:
		s.Stop = Cancelled
	case s.Iterations >= budget:
		s.Stop = Spent
	default:
		return true
	}
	return false
}

// tolerance is the caller's, or else the given one.
func (s *search) tolerance(usual float64) float64 {
	if s.options.Tolerance > 0 {
		return s.options.Tolerance
	}
	return usual
}
