package ad

import (
	"math"
	"slices"

	"github.com/mcl-lang/mcl/internal/numeric"
	"github.com/mcl-lang/mcl/internal/vec"
)

// Integral returns that of the formula from lo to hi, which may be infinite, or NaN where it cannot be found.
// Its derivatives allow for a jump in the formula if that compares a linear function of x.
func (f Formula) Integral(lo, hi Value) Value { return f.integral().Apply(f.after(lo, hi)...) }

func (f *formula) newIntegral() *Func {
	newEvaluator := f.evaluators(f.body, f.landmarks())
	return &Func{
		bulk: func() flatFunc {
			in := &integrator{evaluator: newEvaluator()}
			in.Integrand = in.evaluate
			return func(dst []float64, args [][]float64) { in.integrate(dst, args[0], args[1], args[2:]) }
		},
		Partial: f.integralSlope,
	}
}

// An integrator has the memory for the integrals of one formula. Its evaluator gives the values and the landmarks.
type integrator struct {
	evaluator
	numeric.Integrator
	limits []float64
}

func (in *integrator) evaluate(x []float64) {
	for first := 0; first < len(x); first += Lanes {
		copy(in.Input(0), x[first:])
		in.Run()
		copy(x[first:], in.Output(0))
	}
}

// integrate takes together the items that differ in nothing but one limit.
func (in *integrator) integrate(dst, lo, hi []float64, params [][]float64) {
	from, to, sign := lo, hi, 1.0
	if len(hi) < len(lo) {
		from, to, sign = hi, lo, -1
	}
	period := len(from)
	for _, param := range params {
		period = max(period, len(param))
	}
	for first := range period {
		in.load(1, params, first, 0)
		in.findLandmarks()
		in.limits = in.limits[:0]
		for k, at, step := 0, first%len(to), period%len(to); k < len(dst); k, at = k+period, at+step {
			in.limits = append(in.limits, to[at])
		}
		in.From(from[first%len(from)], in.limits)
		for k, integral := range in.limits {
			dst[first+k*period] = sign * integral
		}
	}
}

func (in *integrator) findLandmarks() {
	in.Landmarks = in.Landmarks[:0]
	if len(in.Output(1)) > 0 {
		in.Run()
	}
	for i := 0; i < len(in.Output(1)); i += Lanes {
		in.Landmarks = append(in.Landmarks, in.Output(1)[i])
	}
}

// landmarks returns the zeros of the linear functions of x that the formula goes on to bend, such as x - centre.
func (f *formula) landmarks() *node {
	const most = 256
	list := order(f.body)
	degrees := degreesIn([]Value{{node: f.x}})
	degrees.follow(f.body)
	zeros, isKnown := []*node(nil), map[*node]bool{f.x: true}
	for _, n := range list {
		for _, line := range n.args {
			if degrees[n] > 1 && degrees[line] == 1 && !isKnown[line] && line.size <= most {
				isKnown[line], zeros = true, append(zeros, zerosOf(line, f.x)...)
			}
		}
	}
	all := joined(append(zeros, f.jumpPlaces()...)...)
	return sliced(all, 0, min(all.size, most))
}

// integralSlope is Leibniz's rule.
func (f *formula) integralSlope(i int, args []Value, _ Value) Value {
	lo, hi, params := args[0], args[1], args[2:]
	at := func(g *formula, x Value) Value { return g.at(append([]Value{x}, params...)...) }
	switch i {
	case 0:
		return at(f, lo).Neg()
	case 1:
		return at(f, hi)
	}
	total := Scalar(0)
	if slope := f.slopes[i-1](); !slope.body.is(0) {
		total = slope.integral().Apply(args...)
	}
	places := f.jumpPlaces()
	for _, place := range places {
		if push := f.pushOfJump(place, places, i-2); !push.body.is(0) {
			x := at(f.with(place), lo)
			total = total.Add(lo.Less(x).Sub(hi.Less(x)).MulZ(at(push, lo)))
		}
	}
	return total
}

// jumpPlaces returns the values of x at which a comparison of linear functions of x changes.
func (f *formula) jumpPlaces() (places []*node) {
	list := order(f.body)
	inner := dependents(list, []*node{f.x})
	for _, n := range list {
		if inner[n] && isLinearComparison(n, f.x) {
			places = append(places, zerosOf(sub(n.args[0], n.args[1]), f.x)...)
		}
	}
	return places
}

// zerosOf returns that of each of some linear functions of x.
func zerosOf(lines, x *node) (zeros []*node) {
	atZero := substitute([]*node{lines}, []*node{x}, []*node{number(0)})[0]
	for i := range lines.size {
		zeros = append(zeros, neg(div(sliced(atZero, i, 1), slopeOf(sliced(lines, i, 1), x))))
	}
	return zeros
}

func isLinearComparison(n, x *node) bool {
	isLinear := func(side *node) bool { return Value{node: side}.IsAffine(Value{node: x}) }
	return (n.isOp(vec.Less) || n.isOp(vec.LessEqual)) && isLinear(n.args[0]) && isLinear(n.args[1])
}

// pushOfJump returns what an integral gains as a param moves a jump. Comparisons that change at one place share that.
func (f *formula) pushOfJump(place *node, all []*node, k int) *formula {
	const nudge = 1e-11
	step, sharers := add(scaled(nudge, apply(vec.Abs, place)), number(math.SmallestNonzeroFloat64)), number(0)
	for _, other := range all {
		sharers = add(sharers, apply(vec.LessEqual, apply(vec.Abs, sub(other, place)), step))
	}
	at := func(x *node) *node { return substitute([]*node{f.body}, []*node{f.x}, []*node{x})[0] }
	drop := sub(at(sub(place, step)), at(add(place, step)))
	return f.with(mulZ(slopeOf(place, f.params[k]), div(drop, sharers)))
}

// MovesCurvedJump reports whether a step, the result of a comparison or of rounding, changes at some x that depends on
// other inputs, and is no comparison of linear functions of the input x.
func MovesCurvedJump(step, x Value) bool {
	list := order(step.node)
	others := slices.DeleteFunc(slices.Clone(list), func(n *node) bool { return n == x.node || len(n.args) > 0 || !n.varies() })
	inner, moving := dependents(list, []*node{x.node}), dependents(list, others)
	return slices.ContainsFunc(list, func(n *node) bool {
		return inner[n] && moving[n] && isStep(n) && !isLinearComparison(n, x.node)
	})
}
