package ad

import (
	"cmp"
	"math"
	"slices"

	"github.com/mcl-lang/mcl/internal/vec"
)

// Gradient returns the derivatives of the sum of y, over its elements and
// iterations, by each of the inputs.
func Gradient(y Value, inputs ...Value) []Value {
	seed := repeated(number(1), y.node.size)
	return withNodes(inputs, pullBack([]*node{y.node}, []*node{seed}, nodesOf(inputs)))
}

// pullBack is reverse-mode differentiation as a step from graph to graph: given
// the adjoints of roots, it builds those of the inputs.
func pullBack(roots, seeds, inputs []*node) []*node {
	list := order(roots...)
	tape := tape{active: dependents(list, inputs), adjoints: map[*node]*adjoint{}}
	for i, root := range roots {
		tape.add(root, seeds[i])
	}
	for _, n := range slices.Backward(list) {
		if len(n.args) > 0 && tape.adjoints[n] != nil {
			if bar := tape.total(n); !bar.is(0) {
				tape.pull(n, bar)
			}
		}
	}
	results := make([]*node, len(inputs))
	for i, x := range inputs {
		results[i] = tape.total(x)
	}
	return results
}

type tape struct {
	active   map[*node]bool
	adjoints map[*node]*adjoint
}

// An adjoint collects what a node's users pass back. Those that read only a part
// of it are kept as pieces, or n small reads would cost n whole arrays.
type adjoint struct {
	whole  *node
	pieces []piece
	// optional is set behind a Where that takes or leaves whole arrays.
	optional bool
	// masked is set behind a Where that takes or leaves single elements.
	masked bool
}

// A piece is the adjoint of a slice or a gather.
type piece struct{ reader, bar *node }

func (t tape) of(n *node) *adjoint {
	if t.adjoints[n] == nil {
		t.adjoints[n] = &adjoint{whole: zeros(n.size)}
	}
	return t.adjoints[n]
}

func (t tape) add(n, bar *node) {
	if t.active[n] {
		a := t.of(n)
		a.whole = add(a.whole, bar)
	}
}

func (t tape) total(n *node) *node {
	a := t.of(n)
	total := a.whole
	slices.SortStableFunc(a.pieces, func(p, q piece) int { return cmp.Compare(p.reader.offset, q.reader.offset) })
	// Slices that do not overlap are laid end to end, and short pieces share one scatter.
	var laid, short []*node
	var index []int32
	end := 0
	for _, p := range a.pieces {
		switch r := p.reader; {
		case r.kind == slice && r.offset >= end:
			laid, end = append(laid, zeros(r.offset-end), p.bar), r.offset+r.size
		case r.kind == slice && r.offset+r.size == end && laid[len(laid)-1].size == r.size:
			laid[len(laid)-1] = add(laid[len(laid)-1], p.bar)
		case r.size > shortest && 8*r.size > n.size:
			total = add(total, scattered(p.bar, r.positions(), n.size))
		default:
			short, index = append(short, p.bar), append(index, r.positions()...)
		}
	}
	if laid != nil {
		total = add(total, joined(append(laid, zeros(n.size-end))...))
	}
	return add(total, scattered(joined(short...), index, n.size))
}

// shortest is the length up to which a further scatter costs more than a copy.
const shortest = 8

// positions returns what a slice or a gather reads.
func (n *node) positions() []int32 {
	if n.kind == gather {
		return n.index
	}
	return table(n.size, func(i int) int { return n.offset + i })
}

// pull passes the adjoint of n on to its arguments.
func (t tape) pull(n, bar *node) {
	// A Where that falls back on -inf guards a density, whose gradient is then of no use.
	chooses := n.isOp(vec.Where) && !n.args[2].is(math.Inf(-1))
	optional := t.of(n).optional || chooses && n.args[0].size == 1
	masked := t.of(n).masked || chooses && n.args[0].size > 1
	for _, arg := range n.args {
		if t.active[arg] && (optional || masked) {
			a := t.of(arg)
			a.optional, a.masked = a.optional || optional, a.masked || masked
		}
	}
	n.operation().pull(t, n, bar)
}

// pass adds the adjoint that n has for its argument i. If n is not used, that is cleared wherever zero might not have
// won.
func (t tape) pass(n *node, i int, bar, adjoint *node) {
	if t.of(n).optional && n.operation().leaksNaN && !n.dataProduct() {
		adjoint = choose(summed(apply(vec.Abs, bar)), adjoint, number(0))
	}
	t.add(n.args[i], adjoint)
}

// byArgument makes the pull of an operation whose arguments' adjoints are found one by one, as they are needed.
func byArgument(adjoint func(n *node, i int, bar *node) *node) func(t tape, n, bar *node) {
	return func(t tape, n, bar *node) {
		for i, arg := range n.args {
			if t.active[arg] {
				t.pass(n, i, bar, adjoint(n, i, bar))
			}
		}
	}
}

// together makes the pull of an operation whose arguments' adjoints share their work.
func together(adjoints func(n, bar *node) []*node) func(t tape, n, bar *node) {
	return func(t tape, n, bar *node) {
		all := adjoints(n, bar)
		byArgument(func(_ *node, i int, _ *node) *node { return all[i] })(t, n, bar)
	}
}

func ofBoth(adjoints func(n, bar *node) (first, second *node)) func(t tape, n, bar *node) {
	return together(func(n, bar *node) []*node {
		first, second := adjoints(n, bar)
		return []*node{first, second}
	})
}

func (t tape) pullPiece(n, bar *node) {
	a := t.of(n.args[0])
	a.pieces = append(a.pieces, piece{n, bar})
}

func (t tape) pullMatMul(n, bar *node) {
	byArgument(func(n *node, i int, bar *node) *node { return pullProduct(n, i, bar, t.of(n).masked) })(t, n, bar)
}

func pullMapped(n *node, i int, bar *node) *node {
	through := repeated(pullElementwise(n, n.op, i, bar), n.size)
	if n.args[i].size == 1 {
		return summed(through)
	}
	return through
}

func pullSum(n *node, i int, bar *node) *node {
	if n.op != vec.Sum {
		bar = pullElementwise(n, summand(n.op), i, bar)
	}
	return repeated(bar, n.args[i].size)
}

func pullForeign(n *node, i int, bar *node) *node {
	if n.foreign.Pull == nil {
		return zeros(n.args[i].size)
	}
	return n.foreign.Pull(i, flatValues(n.args, 0), Value{node: n}.Flat(), Value{node: bar}.Flat()).node
}

// flatValues wraps nodes as vectors, stretching single numbers to size if it is not 0.
func flatValues(nodes []*node, size int) []Value {
	values := make([]Value, len(nodes))
	for i, n := range nodes {
		values[i] = Value{node: repeated(n, cmp.Or(size, n.size))}.Flat()
	}
	return values
}

// pullElementwise returns bar times the derivative of y by its argument i.
func pullElementwise(y *node, op vec.Op, i int, bar *node) *node {
	zero, one := number(0), number(1)
	if y.fn != nil {
		if y.fn.Partial == nil {
			return zero
		}
		return mulZ(bar, y.fn.Partial(i, flatValues(y.args, y.size), Value{node: y}.Flat()).node)
	}
	a, b := y.args[0], y.args[len(y.args)-1]
	// either routes bar to the first of two arguments where cond holds, and to the second elsewhere.
	either := func(cond *node, first bool) *node {
		if first {
			return choose(cond, bar, zero)
		}
		return choose(cond, zero, bar)
	}
	switch op {
	case vec.Add:
		return bar
	case vec.Sub:
		return scaled(float64(1-2*i), bar)
	case vec.Neg:
		return neg(bar)
	case vec.Mul, vec.MulZ:
		if a == b {
			return mulZ(mulZ(number(float64(2-2*i)), bar), a)
		}
		return mulZ(bar, y.args[1-i])
	case vec.Div, vec.DivZ:
		if i == 0 {
			return apply(vec.DivZ, bar, b)
		}
		return neg(mulZ(apply(vec.DivZ, bar, b), y))
	case vec.Abs:
		return mulZ(bar, sub(apply(vec.Less, zero, a), apply(vec.Less, a, zero)))
	case vec.Sqrt:
		return apply(vec.DivZ, scaled(0.5, bar), y)
	case vec.Exp:
		return mulZ(bar, y)
	case vec.Log:
		return apply(vec.DivZ, bar, a)
	case vec.Log1p:
		return apply(vec.DivZ, bar, add(a, one))
	case vec.Max:
		return either(apply(vec.Less, a, b), i == 1)
	case vec.Min:
		return either(apply(vec.Less, a, b), i == 0)
	}
	// The second argument of Softplus and Sigmoid only saves work: all depends on the first.
	switch {
	case op == vec.Softplus && i == 0:
		return mulZ(bar, apply(vec.Sigmoid, a, b))
	case op == vec.Sigmoid && i == 0:
		return mulZ(bar, mul(y, apply(vec.Sigmoid, neg(a), b)))
	case op == vec.Where && i > 0:
		return either(a, i == 1)
	}
	return zero
}
