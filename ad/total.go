package ad

import (
	"math"
	"slices"

	"github.com/mcl-lang/mcl/internal/vec"
)

// Total returns the sum of all elements of the terms of a log density, rearranged
// to do as little work as the data allows. Sums are taken before products with
// scalars, equal rows are computed once, and sums of squares of linear forms are
// reduced by QR. The result differs from the plain sum by rounding, and may be NaN
// where that is -inf.
func Total(terms ...Value) Value { return totalWithout(nil, terms) }

func totalWithout(off passSet, terms []Value) Value {
	return Value{node: summed(joined(off.run(totalPasses(), nodesOf(terms))...))}
}

// sumTerms returns one root, the sum of all elements of the given ones.
func sumTerms(roots []*node, off passSet) []*node {
	t := totaller{weights: map[*node][]weight{}, off: off}
	for _, root := range roots {
		t.push(root, weight{number(1), number(1)})
	}
	for _, n := range slices.Backward(order(roots...)) {
		weights := t.weights[n]
		delete(t.weights, n)
		for _, w := range weights {
			// Many factors on one node would multiply as they go down.
			if len(weights) > 4 || !t.distribute(n, w) {
				t.leaf(n, w)
			}
		}
	}
	return []*node{add(summed(mul(newConstant(t.coefficients), joined(t.terms...))), number(t.constant))}
}

// avoidDivision multiplies by a reciprocal where that is computed less often, or comes free.
func avoidDivision(old *node, args []*node) *node {
	if old.isOp(vec.Div) && old.size > 1 {
		reciprocal := div(number(1), args[1])
		switch ordinary := func(x float64) bool { return math.Abs(x) > 1e-150 && math.Abs(x) < 1e150 }; {
		case args[1].isOp(vec.Exp) && args[1].size > 1:
			return mul(args[0], apply(vec.Exp, neg(args[1].args[0])))
		case reciprocal.all(ordinary), reciprocal.varies() && reciprocal.size == 1:
			return mul(args[0], reciprocal)
		}
	}
	return old.with(args)
}

// A weight multiplies the elements of a node in the total.
type weight struct {
	factor *node // one number, which may vary
	each   *node // a constant, with a number for each element or one for all; zero wins
}

func (w weight) times(each *node) weight { return weight{w.factor, mulZ(w.each, each)} }

// A totaller moves the sum down through a graph's linear operations, from the
// roots to the leaves, as reverse mode moves adjoints.
type totaller struct {
	weights map[*node][]weight
	off     passSet

	terms        []*node // single numbers
	coefficients []float64
	constant     float64
}

// push weights x, which stands for the given number of copies if it is a single number.
func (t *totaller) push(x *node, w weight) {
	w.each = repeated(w.each, max(w.each.size, x.size))
	if x.size == 0 || w.each.all(isZero) {
		return
	}
	if x.size == 1 {
		w.each = summed(w.each)
	}
	w.each = asUniform(w.each)
	if !x.varies() {
		t.emit(w.factor, summed(mulZ(w.each, x)))
		return
	}
	for i, other := range t.weights[x] {
		if other.factor.equals(w.factor) {
			t.weights[x][i].each = add(other.each, w.each)
			return
		}
	}
	t.weights[x] = append(t.weights[x], w)
}

func isZero(x float64) bool { return x == 0 }

// emit adds a product of two single numbers to the total.
func (t *totaller) emit(a, b *node) {
	switch {
	case !a.varies() && !b.varies():
		t.constant += a.data[0] * b.data[0]
	case !a.varies():
		t.terms, t.coefficients = append(t.terms, b), append(t.coefficients, a.data[0])
	case !b.varies():
		t.emit(b, a)
	default:
		t.emit(number(1), mul(a, b))
	}
}

// distribute passes the weight on to the arguments of n, if n is linear in them.
func (t *totaller) distribute(n *node, w weight) bool {
	switch {
	case n.kind == elementwise:
		return n.fn == nil && t.distributeElementwise(n, w)
	case n.kind == repeat, n.kind == sum && n.op == vec.Sum:
		t.push(n.args[0], w)
	case n.kind == concat:
		for i, part := range n.args {
			t.push(part, weight{w.factor, sliced(w.each, int(n.index[i]), part.size)})
		}
	case n.kind == gather && n.args[0].size <= n.size:
		t.push(n.args[0], weight{w.factor, scattered(w.each, n.index, n.args[0].size)})
	case n.kind == scatter:
		t.push(n.args[0], weight{w.factor, gathered(w.each, n.index)})
	case n.dataProduct() && n.args[0].all(vec.Finite):
		t.push(n.args[1], weight{w.factor, pullProduct(n, 1, w.each, false)})
	default:
		return false
	}
	return true
}

func (t *totaller) distributeElementwise(n *node, w weight) bool {
	a, b, minus := n.args[0], n.args[len(n.args)-1], w.times(number(-1))
	isProduct := n.op == vec.Mul || n.op == vec.MulZ
	switch {
	case n.op == vec.Add:
		t.push(a, w)
		t.push(b, w)
	case n.op == vec.Sub:
		t.push(a, w)
		t.push(b, minus)
	case n.op == vec.Neg:
		t.push(a, minus)
	case isProduct && a.all(vec.Finite) && (n.op == vec.MulZ || !slices.Contains(a.data, 0)):
		t.push(b, w.times(a))
	case n.op == vec.Mul && a.varies() && a.size < b.size:
		t.push(b, weight{mul(w.factor, a), w.each})
	case n.op == vec.Mul && b.varies() && b.size < a.size:
		t.push(a, weight{mul(w.factor, b), w.each})
	case n.op == vec.Where && !a.varies():
		t.push(n.args[1], w.times(choose(a, number(1), number(0))))
		t.push(b, w.times(choose(a, number(0), number(1))))
	case n.op == vec.Where && b.is(math.Inf(-1)) && w.factor.is(1) && w.each.all(isNonNegative):
		// A test of support becomes a term of its own, which has no gradient.
		t.push(n.args[1], w)
		if a.size == 1 {
			w.each = number(1)
		}
		t.leaf(choose(a, number(0), b), w)
	case n.op == vec.Softplus && a.isOp(vec.Mul) && a.args[0].all(isSign) && linearForm(a.args[1]) != nil:
		// softplus(-x) = softplus(x) - x, so rows that differ only in that sign can collapse.
		t.push(a.args[1], w.times(apply(vec.Min, a.args[0], number(0))))
		t.leaf(repeated(softplus(a.args[1]), n.size), w)
	default:
		return false
	}
	return true
}

// leaf adds the weighted sum of a node that is not linear.
func (t *totaller) leaf(x *node, w weight) {
	if x.isOp(vec.Mul) && x.args[0] == x.args[1] && x.size > 1 {
		root, factor := withoutScalars(x.args[0])
		x, w.factor = mul(root, root), mul(w.factor, mul(factor, factor))
		var reduced *node
		if t.off.allows(ruleReduceSolved) {
			reduced = reduceSolved(root, w.each)
		}
		if reduced == nil && t.off.allows(ruleReduceSquares) {
			reduced = reduceSquares(root, w.each)
		}
		if reduced != nil {
			t.emit(w.factor, reduced)
			return
		}
	}
	if t.off.allows(ruleCollapseRows) {
		x, w.each = collapse(x, w.each)
	}
	multiplies := x.size >= shortest && t.off.allows(ruleMultiplyLogs)
	c, same := w.each.uniform()
	switch {
	case !same:
		t.emit(w.factor, summed(mulZ(w.each, x)))
	case multiplies && x.isOp(vec.Log):
		t.emit(scaled(c, w.factor), newNode(attrs{kind: sum, op: vec.SumLog, size: 1}, nil, x.args...))
	case multiplies && x.isOp(vec.Softplus):
		t.emit(scaled(c, w.factor), newNode(attrs{kind: sum, op: vec.SumSoftplus, size: 1}, nil, x.args...))
	default:
		t.emit(scaled(c, w.factor), summed(x))
	}
}

// withoutScalars writes x as ±rest·factor, where factor is one number.
func withoutScalars(x *node) (rest, factor *node) {
	for factor = number(1); ; {
		switch {
		case x.isOp(vec.Neg):
			x = x.args[0]
		case x.isOp(vec.Mul) && x.args[0].size == 1:
			x, factor = x.args[1], mul(factor, x.args[0])
		case x.isOp(vec.Mul) && x.args[1].size == 1:
			x, factor = x.args[0], mul(factor, x.args[1])
		default:
			return x, factor
		}
	}
}

func isNonNegative(x float64) bool { return x >= 0 }

func isSign(x float64) bool { return x*x == 1 }
