package optimize

import (
	"context"
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"

	"github.com/mcl-lang/mcl/internal/vec"
)

// A Quantity is a function of the coordinates. It fills grad, unless that is nil.
type Quantity func(x, grad []float64) float64

// A Spring pulls a quantity towards a goal, by adding ((quantity - Goal) / Slack)² / 2 to
// the loss. Wherever the quantity comes to rest, the loss is the least that goes with
// that value: the point lies exactly on the profile, with no constraint to solve for.
type Spring struct {
	Quantity    Quantity
	Goal, Slack float64
}

type sprung struct {
	Objective
	springs []Spring
}

func (s sprung) Loss(x []float64) float64 {
	loss := s.Objective.Loss(x)
	for _, spring := range s.springs {
		stretch := (spring.Quantity(x, nil) - spring.Goal) / spring.Slack
		loss += stretch * stretch / 2
	}
	return loss
}

func (s sprung) Gradient(x, grad []float64) float64 {
	loss, pull := s.Objective.Gradient(x, grad), make([]float64, len(x))
	for _, spring := range s.springs {
		stretch := (spring.Quantity(x, pull) - spring.Goal) / spring.Slack
		floats.AddScaled(grad, stretch/spring.Slack, pull)
		loss += stretch * stretch / 2
	}
	return loss
}

// Curvature leaves out that of the quantities, which changes only how fast a search ends.
func (s sprung) Curvature(x []float64, directions *mat.Dense) *mat.Dense {
	columns := s.Objective.Curvature(x, directions)
	_, pulls := s.terms(x)
	for _, pull := range pulls {
		var along mat.VecDense
		along.MulVec(directions.T(), mat.NewVecDense(len(x), pull))
		columns.RankOne(columns, 1, mat.NewVecDense(len(x), pull), &along)
	}
	return columns
}

// terms returns what the springs add to the Hessian.
func (s sprung) terms(x []float64) (diagonal []float64, vectors [][]float64) {
	for _, spring := range s.springs {
		pull := make([]float64, len(x))
		spring.Quantity(x, pull)
		floats.Scale(1/spring.Slack, pull)
		vectors = append(vectors, pull)
	}
	return nil, vectors
}

// relax minimises the loss with its springs over the free coordinates, and reports whether it got there.
func relax(ctx context.Context, p Problem, springs []Spring, x []float64, free []int) (end []float64, ok bool) {
	objective := sprung{p.steering(), springs}
	tied := Problem{Objective: objective, Sparse: stiffen(p.Sparse, objective.terms)}
	s := newSearch(ctx, tied, x, Options{Iterations: 500})
	if !vec.Finite(s.Loss) {
		return s.X, true
	}
	if !tied.HasHessian(len(x)) {
		return s.X, false
	}
	if p.KinkWidths != nil {
		ok = s.slide(free, p.KinkWidths)
		return s.X, ok
	}
	s.newton(free)
	if s.Stop == Converged || s.Stop == Cancelled || len(x) > MostForKinks {
		return s.X, s.Stop <= Stalled
	}
	// A profile can run into a kink that its minimum is clear of.
	widths := s.widths()
	axes := unitDirections(len(x), free)
	if !s.hasKink(floats.MulTo(make([]float64, len(x)), axes.Blend(0), widths), 1) {
		return s.X, s.Stop == Stalled
	}
	ok = s.slide(free, widths)
	return s.X, ok
}

// Profile minimises from x with the fixed coordinates left as they are, and with the
// quantity of each spring at its goal. It reports whether it got there, and returns no
// point if the goals are out of reach.
func Profile(ctx context.Context, p Problem, x []float64, fixed []int, springs []Spring) (end []float64, ok bool) {
	free := without(span(len(x)), union(fixed))
	x = intoDomain(p, x, free)
	if x == nil {
		return nil, true
	}
	// The method of multipliers (Powell 1969): each spring aims off by as much as it last missed.
	aimed := slices.Clone(springs)
	for range 30 {
		x, ok = relax(ctx, p, aimed, x, free)
		arrived := true
		for k, spring := range springs {
			miss := spring.Goal - spring.Quantity(x, nil)
			force := (aimed[k].Goal - spring.Goal + miss) / aimed[k].Slack / aimed[k].Slack
			arrived = arrived && math.Abs(miss) <= 1e-4*spring.Slack && math.Abs(force*miss) <= 1e-6
			aimed[k].Goal = spring.Goal + (aimed[k].Goal-spring.Goal+miss)/4
			aimed[k].Slack /= 2
		}
		if arrived || ctx.Err() != nil {
			return x, ok
		}
	}
	return nil, true
}

// intoDomain returns x if its loss is finite. Otherwise it looks ever further along each free coordinate
// for a point whose loss is, as when a wider scale brings all observations back into the support.
func intoDomain(f Objective, x []float64, free []int) []float64 {
	if vec.Finite(f.Loss(x)) {
		return x
	}
	moved := slices.Clone(x)
	for _, share := range []float64{0.25, -0.25, 1, -1, 4, -4} {
		for _, i := range free[:min(len(free), MostSmall)] {
			moved[i] += share * (1 + math.Abs(x[i]))
			if vec.Finite(f.Loss(moved)) {
				return moved
			}
			moved[i] = x[i]
		}
	}
	return nil
}

// Extreme returns the furthest that a quantity goes, in the direction of reach, over the
// points around the minimum x whose loss is at most drop above it. That is an end of
// its profile likelihood interval. Reach is a guess at the distance. The result is
// infinite if the loss never rises so far, and NaN if the search fails.
func Extreme(ctx context.Context, p Problem, x []float64, quantity Quantity, drop, reach float64) float64 {
	least, centre, all := p.Loss(x), quantity(x, nil), span(len(x))
	inside, value, found := x, centre, true
	distance := math.Abs(reach) // the spring slackens with it, so as not to swamp a profile that levels off
	// The root of the rise is straight in the goal where the loss is quadratic.
	excess := func(t float64) float64 {
		spring := Spring{quantity, centre + t*reach, distance / 30 / math.Sqrt(2*drop)}
		end, ok := relax(ctx, p, []Spring{spring}, inside, all)
		rise := orInf(p.Loss(end)) - least
		value, found = quantity(end, nil), ok
		if rise <= drop {
			inside = end
		}
		return math.Sqrt(max(rise, 0)/drop) - 1
	}
	lo, below := 0.0, -1.0
	for t := 1.0; t < 1e15 && ctx.Err() == nil; t *= 2 {
		before := value
		above := excess(t)
		if above > 0 {
			t = solve(excess, lo, below, t, above, 1e-7)
			if math.Abs(excess(t)) > 1e-3 || !found {
				return math.NaN()
			}
			return value
		}
		if t > 4 && math.Abs(value-before) <= 1e-7*math.Abs(reach) {
			return value // it has met a bound
		}
		lo, below, distance = t, above, max(distance, math.Abs(value-centre))
	}
	return math.Copysign(math.Inf(1), reach)
}

// Inwards is to a coordinate that is held on a bound what [Extreme] is to others: it returns the
// point furthest from that bound whose loss is at most drop above the minimum's, or nil if there is none.
func Inwards(ctx context.Context, p Problem, minimum *Result, held int, drop float64) []float64 {
	const far = 60
	i, sign, x := minimum.Held[held], minimum.Signs[held], slices.Clone(minimum.X)
	excess := func(depth float64) float64 {
		x[i] = sign * (far - depth)
		if p.Loss(x)-minimum.Loss > drop/10 { // until then the others hardly move
			x, _ = relax(ctx, p, nil, x, without(span(len(x)), []int{i}))
		}
		return orInf(p.Loss(x)) - minimum.Loss - drop
	}
	first := max(1, math.Floor(far-sign*x[i])) // the loss can be spoilt by rounding beyond the minimum
	for depth, below := first, -drop; depth < 2*far && ctx.Err() == nil; depth++ {
		above := excess(depth)
		if above > 0 {
			excess(solve(excess, depth-1, below, depth, above, 1e-7))
			return x
		}
		below = above
	}
	return nil
}

// solve finds where f crosses 0 between a point below and one above, by the Illinois
// method (Dowell and Jarratt 1971), or by halving where f is infinite.
func solve(f func(float64) float64, lo, below, hi, above, tolerance float64) (t float64) {
	side := 0
	for range 100 {
		t = lo + (hi-lo)*below/(below-above)
		if !(t > lo && t < hi) {
			t = (lo + hi) / 2
		}
		y := f(t)
		switch {
		case math.Abs(y) <= tolerance || hi-lo <= 1e-15*hi:
			return t
		case y < 0:
			lo, below = t, y
			if side < 0 {
				above /= 2
			}
			side = -1
		default:
			hi, above = t, y
			if side > 0 {
				below /= 2
			}
			side = 1
		}
	}
	return t
}
