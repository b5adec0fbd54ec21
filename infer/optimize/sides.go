package optimize

import (
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"

	"github.com/mcl-lang/mcl/internal/vec"
)

// Derivatives say nothing of a kink, nor of a stationary point whose first terms vanish. Here the loss itself is
// measured to both sides of an end, so it does not matter how a model spells its kinks.

// finish goes on from where the search has settled, if that is no minimum or is at a kink.
func (s *search) finish() {
	const rounds = 8
	least := math.Inf(1) // at the last kink
	for range rounds {
		if s.Stop > Spent || s.Stop == Spent && s.options.Iterations > 0 || !s.HasHessian(len(s.X)) {
			return
		}
		v := s.lookAround()
		switch {
		case v.kinked && len(s.X) <= MostForKinks:
			if least-s.Loss <= 1e3*s.tolerance(noise(s.Loss)) {
				s.restAtKink()
				return
			}
			s.slide(span(len(s.X)), s.widths())
			least = s.Loss
		case v.lower != nil && (s.Stop == Converged || v.kinked):
			s.move(v.lower, v.loss)
			s.Convex = false
		case v.kinked:
			s.Stop, s.Shape = Stalled, Shape{Moving: v.coordinates}
			return
		default:
			return
		}
		s.Stop, s.Shape = Converged, Shape{}
		if !v.kinked {
			s.newton(span(len(s.X)))
		}
		s.settle()
	}
	if v := s.lookAround(); s.Sound() && (v.kinked || v.lower != nil) {
		s.Stop, s.Shape = Stalled, Shape{Moving: v.coordinates}
	}
}

// A view is what lies to both sides of a search's point.
type view struct {
	*search
	coordinates []int // that were looked along
	kinked      bool
	// lower is the best point that was seen, if that is clearly better.
	lower []float64
	loss  float64
}

func (s *search) newView() *view { return &view{search: s, loss: s.Loss - 1e4*noise(s.Loss)} }

func (s *search) lookAround() *view {
	v := s.newView()
	if s.Root.Len() > 0 {
		v.checkCurvature()
	}
	if suspects := union(s.Moving, s.Singular, s.Runaway); len(suspects) > 0 && !v.kinked {
		v.explore(suspects)
	}
	return v
}

// checkCurvature compares the loss with what the Hessian says of it, close by and a standard error away.
// Where they agree, as they mostly do, it costs four evaluations.
func (v *view) checkCurvature() {
	d, count := v.Root.Blend(0), float64(v.Root.Rank())
	v.coordinates = without(span(len(v.X)), v.Held)
	aside := v.newView()
	near := 1e-2 / count // at which one kink outweighs all the curvature
	a, b := aside.sides(d, near)
	v.kinked = math.Abs((a+b)/(count*near*near)-1) > 0.75 && v.jumps(d, near)
	// Any other lower point is the error of a solver, or belongs to another optimum.
	if v.kinked || max(a, b) < 0 && aside.fallsBothWays(d, 3*near, max(a, b)) {
		v.lower, v.loss = aside.lower, aside.loss
		return
	}
	// The Hessian between two close kinks, as of a median under a vague prior, is no better than that at one.
	if a, b := aside.sides(d, 1); a+b > 3*count {
		v.kinked = v.jumps(d, aside.reach(d, 1))
	}
}

// explore looks along the coordinates of which the Hessian tells nothing, one by one and together.
func (v *view) explore(suspects []int) {
	const blends, fewest = 6, 8
	v.coordinates = suspects
	if len(v.X) > MostForKinks {
		suspects = suspects[:min(len(suspects), fewest)]
	}
	axes := unitDirections(len(v.X), suspects)
	for k, i := range suspects {
		axes.columns[k] = axes.columns[k].scaled(v.width(i))
	}
	for seed := range min(blends, 2*len(suspects)-1) {
		d := axes.Blend(seed)
		if t := v.reach(d, 1e-3); seed == 0 {
			v.kinked = v.hasKink(d, t)
		}
		if v.Flat.Len() > 0 {
			v.reach(v.Flat.Blend(seed), 1e-3)
		}
	}
}

// sides returns the rise in the loss at t and at -t along a direction.
func (v *view) sides(d []float64, t float64) (ahead, behind float64) {
	rise := func(t float64) float64 {
		x := shifted(v.X, t, d)
		loss := v.lossAt(x)
		if loss < v.loss {
			v.lower, v.loss = x, loss
		}
		return loss - v.Loss
	}
	return rise(t), rise(-t)
}

// fallsBothWays reports whether the loss has fallen by over twice as much as before, at t and at -t.
func (v *view) fallsBothWays(d []float64, t, before float64) bool {
	a, b := v.sides(d, t)
	return max(a, b) < 2*before
}

// reach returns how far along a direction the loss changes by about 1 on one side or the other, from a guess t.
// Where it never does, that is as far as it was followed.
func (v *view) reach(d []float64, t float64) float64 {
	const steps = 24
	change := func() float64 {
		a, b := v.sides(d, t)
		return max(math.Abs(a), math.Abs(b))
	}
	size, far := change(), 30*(1+floats.Norm(v.X, math.Inf(1)))/floats.Norm(d, math.Inf(1))
	for step := 0; step < steps && size < 0.25 && (size > noise(v.Loss) || t < far) && v.ctx.Err() == nil; step++ {
		t *= 4
		size = change()
	}
	for step := 0; step < 2*steps && size > 2 && v.ctx.Err() == nil; step++ {
		t /= 2 + 2*min(size/100, 3)
		size = change()
	}
	return t
}

func (v *view) width(i int) float64 {
	return v.reach(unitDirections(len(v.X), []int{i}).times([]float64{1}), 1e-3*max(1, math.Abs(v.X[i])))
}

// widths returns for each coordinate the distance over which the loss changes by about 1, with no use of derivatives.
func (s *search) widths() []float64 {
	v, widths := s.newView(), make([]float64, len(s.X))
	for i := range widths {
		widths[i] = v.width(i)
	}
	return widths
}

// hasKink reports whether there are strong kinks within the reach t along a direction, or a weak one close by.
func (s *search) hasKink(d []float64, t float64) bool { return s.jumps(d, t) || s.jumps(d, t/300) }

// jumps reports whether much of the change in slope, within t along a direction, comes in jumps. What the
// curvature leaves unexplained falls eightfold when a smooth stretch is halved, but a jump stays as it is.
func (s *search) jumps(d []float64, t float64) bool {
	const halvings = 16
	const leastShare = 1e-4 // of one jump, among the many that a long sum of absolute values has within t
	for i, x := range s.X {
		if d[i] != 0 && math.Abs(t*d[i]) < 1e-11*math.Abs(x) && s.Root.Len() == 0 {
			return false // rounding makes steps of its own
		}
	}
	type station struct{ t, slope, curve float64 }
	grad, column := make([]float64, len(d)), mat.NewDense(len(d), 1, d)
	at := func(t float64) station {
		x := shifted(s.X, t, d)
		if !vec.Finite(s.Gradient(x, grad)) {
			return station{t, math.NaN(), math.NaN()}
		}
		return station{t, floats.Dot(grad, d), floats.Dot(mat.Col(nil, 0, s.Curvature(x, column)), d)}
	}
	unexplained := func(a, b station) float64 { return math.Abs(b.slope - a.slope - (b.t-a.t)*(a.curve+b.curve)/2) }
	a, b := at(-t), at(t*math.Pi/4) // so that no halving lands on the point itself
	if unexplained(a, b) < math.Abs(b.slope-a.slope)/4 {
		return false
	}
	least := max(leastShare*unexplained(a, b), 1e3*noise(s.Loss)/max(t, 1))
	for range halvings {
		if !(unexplained(a, b) > least) {
			return false
		}
		if middle := at((a.t + b.t) / 2); unexplained(a, middle) > unexplained(middle, b) {
			b = middle
		} else {
			a = middle
		}
	}
	return unexplained(a, b) > least
}

// restAtKink ends the search at a minimum that has no quadratic model.
func (s *search) restAtKink() {
	s.Stop, s.Shape = Converged, Shape{Held: s.Held, Signs: s.Signs, Widths: s.widths()}
	free, x := without(span(len(s.X)), s.Held), slices.Clone(s.X)
	for _, i := range free {
		// A lasso's zeros are exact.
		if x[i] = 0; math.Abs(s.X[i]) < 1e-6*s.Widths[i] && s.lossAt(x) <= s.Loss+noise(s.Loss) {
			s.X[i], s.Loss = 0, s.lossAt(x)
		}
		x[i] = s.X[i]
		if s.hasKink(unitDirections(len(x), []int{i}).times([]float64{1}), s.Widths[i]) {
			s.Kinked = append(s.Kinked, i)
		}
	}
	if s.Kinked == nil {
		s.Kinked = free
	}
}
