package optimize

import (
	"cmp"
	"context"
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"
	gonum "gonum.org/v1/gonum/optimize"

	"github.com/mcl-lang/mcl/internal/vec"
)

// descend is gradient descent, with a fixed step or a line search.
func (s *search) descend() {
	const budget, patience = 100_000, 20
	if s.options.Step == 0 {
		s.delegate(&gonum.GradientDescent{}, nil, budget, patience)
		return
	}
	grad := make([]float64, len(s.X))
	best, least, rises := slices.Clone(s.X), s.Gradient(s.X, grad), 0
	for s.going(budget) {
		x := shifted(s.X, -s.options.Step, grad)
		before, loss := s.Loss, s.Gradient(x, grad)
		rises++
		if loss < least {
			best, least, rises = x, loss, 0
		}
		if !vec.Finite(loss) || !allFinite(grad) || rises > patience && loss > least+1 {
			s.X, s.Loss, s.Stop = best, least, Diverged
			return
		}
		s.move(x, loss)
		if math.Abs(before-loss) <= s.tolerance(noise(loss)/100) {
			return
		}
	}
}

// lbfgs works in the given units of the coordinates, or in their own if that is nil.
func (s *search) lbfgs(units []float64) { s.delegate(&gonum.LBFGS{}, units, 10_000, 5) }

// units returns for each coordinate the distance over which the loss changes by about 1, or nil if that would cost too
// much.
func (s *search) units() []float64 {
	if !s.HasHessian(len(s.X)) {
		return nil
	}
	units := cmp.Or[Factorer](s.Sparse, &denseFactorer{Objective: s.Objective}).At(s.X)
	for i, curve := range units {
		units[i] = 1 / math.Sqrt(math.Abs(curve))
		if !vec.Finite(units[i]) || units[i] == 0 {
			units[i] = 1
		}
	}
	return units
}

func (s *search) nelderMead() {
	// A simplex can collapse away from the minimum, so it is rebuilt until that gains nothing.
	for before := math.Inf(1); s.Stop <= Stalled && before-s.Loss > s.tolerance(noise(s.Loss)); {
		before = s.Loss
		units := make([]float64, len(s.X))
		for i, x := range s.X {
			units[i] = max(1, math.Abs(x))
		}
		s.delegate(&gonum.NelderMead{}, units, 200_000, 50+20*len(s.X))
	}
}

// delegate runs one of gonum's methods until so many iterations in a row have gained nothing.
func (s *search) delegate(method gonum.Method, units []float64, budget, patience int) {
	origin := slices.Clone(s.X)
	if units == nil {
		units = slices.Repeat([]float64{1}, len(origin))
	}
	place := func(z []float64) []float64 {
		x := floats.MulTo(make([]float64, len(z)), z, units)
		floats.Add(x, origin)
		return x
	}
	problem := gonum.Problem{
		Func: func(z []float64) float64 { return s.lossAt(place(z)) },
		Grad: func(grad, z []float64) {
			s.Gradient(place(z), grad)
			floats.Mul(grad, units)
		},
		Status: func() (gonum.Status, error) { return gonum.NotTerminated, s.ctx.Err() },
	}
	idle, mark := 0, s.Loss
	s.Stop = Stalled
	watch := converger(func(at *gonum.Location) bool {
		if floats.Norm(at.X, 1) > 0 { // gonum counts the start as an iteration
			s.move(place(at.X), at.F)
		}
		idle++
		if mark-at.F > s.tolerance(noise(at.F)/100) {
			idle, mark = 0, at.F
		}
		return idle > patience || !s.going(budget)
	})
	// A line search that fails is a stall, and whether that is at the minimum is judged later.
	settings := &gonum.Settings{
		Converger: watch, FuncEvaluations: 100 * max(budget, min(s.options.Iterations, math.MaxInt/100)),
	}
	if end, _ := gonum.Minimize(problem, make([]float64, len(origin)), settings, method); end != nil && end.F < s.Loss {
		s.move(place(end.X), end.F)
	}
	if s.ctx.Err() != nil {
		s.Stop = Cancelled
	}
}

// A converger tells gonum when to stop.
type converger func(*gonum.Location) bool

func (converger) Init(int) {}

func (done converger) Converged(at *gonum.Location) gonum.Status {
	if done(at) {
		return gonum.FunctionConvergence
	}
	return gonum.NotTerminated
}

// climb is a random walk that keeps only improvements. Unless the step is fixed, it
// is steered to succeed one time in five (Rechenberg 1973).
func (s *search) climb() {
	step, patience := s.options.Step, 2000
	if step == 0 {
		step, patience = 1, 500
	}
	x := make([]float64, len(s.X))
	for idle, mark := 0, s.Loss; s.going(1_000_000); idle++ {
		if idle > patience {
			s.Stop = Stalled
			return
		}
		for i := range x {
			x[i] = s.X[i] + step*s.options.Rand.NormFloat64()
		}
		growth := -0.1
		if loss := s.lossAt(x); loss < s.Loss {
			s.move(x, loss)
			growth = 0.4
		} else {
			s.Iterations++
		}
		if mark-s.Loss > s.tolerance(noise(mark)/100) {
			idle, mark = 0, s.Loss
		}
		if s.options.Step == 0 {
			step *= math.Exp(growth)
		}
	}
}

// Descend runs L-BFGS on a bare function, which fills in its gradient, and does not judge where that ends.
func Descend(ctx context.Context, loss func(x, grad []float64) float64, start []float64) {
	p := Problem{Objective: bareObjective{gradient: loss, unused: make([]float64, len(start))}}
	newSearch(ctx, p, start, Options{}).lbfgs(nil)
}

// A bareObjective has no Curvature.
type bareObjective struct {
	Objective
	gradient func(x, grad []float64) float64
	unused   []float64
}

func (b bareObjective) Loss(x []float64) float64           { return b.gradient(x, b.unused) }
func (b bareObjective) Gradient(x, grad []float64) float64 { return b.gradient(x, grad) }
