package ad

import (
	"slices"

	"github.com/mcl-lang/mcl/internal/vec"
)

// A Series is a recurrence s[t] = a[t] s[t-1] + b[t] + c[t] x[i], in which each step has an element of an input x of its
// own, as in a running sum. Every later state reads that element. With the states in the place of those elements,
// each is read by two steps.
type Series struct {
	// Scan is the step in the graph that holds the states.
	Scan Value

	x *node
	// Row rows[k] of the states takes element cols[k] of x, times the slope k. Only the first may take none.
	rows, cols             []int32
	slopes, offsets, gains *node
}

// FewestSteps is the least length of a [Series]. For a shorter one a dense Hessian costs little.
const FewestSteps = 48

// FindSeries returns the first such recurrence in the graph of some terms.
func FindSeries(terms []Value, x Value) (_ Series, ok bool) {
	list := order(nodesOf(terms)...)
	reads := dependents(list, []*node{x.node})
	i := slices.IndexFunc(list, func(n *node) bool { return n.kind == scan && reads[n] })
	if i < 0 {
		return Series{}, false
	}
	n, r := list[i], list[i].recurrence
	if len(r.next) > 1 || len(r.taps) > 0 || r.backward || r.steps < FewestSteps || !r.next[0].isOp(vec.MulZAdd) {
		return Series{}, false
	}
	argument := func(k int) *node { return repeated(n.args[1+slices.Index(r.inputs, r.next[0].args[k])], r.steps) }
	gains, added := argument(0), Value{node: joined(n.args[0], argument(2))}.Flat()
	if reads[unrepeated(gains)] || !added.IsAffine(x) {
		return Series{}, false
	}
	layers := jacobianLayers(added.node, x.node)
	if layers == nil {
		return Series{}, false
	}
	all := (&tidier{make([]int32, x.node.size)}).tidy(joinLayers(layers))
	s := Series{
		Scan: Value{node: n}.Flat(), x: x.node, rows: all.rows, cols: all.cols, slopes: all.numbers(), gains: gains,
	}
	s.offsets = withoutZeroProducts(substitute([]*node{added.node}, []*node{x.node}, []*node{zeros(x.node.size)})[0])
	distinct := slices.Compact(slices.Sorted(slices.Values(s.cols)))
	eachHasOne := isRun(s.rows) && s.rows[0] <= 1 && int(s.rows[len(s.rows)-1]) == r.steps
	return s, eachHasOne && len(distinct) == len(s.cols) && !slices.Contains(s.slopes.data, 0)
}

// Placed returns x with the states in the place of their elements, as a function of x.
func (s Series) Placed() Value { return s.placed(s.x, gathered(s.Scan.node, s.rows)) }

func (s Series) placed(x, elements *node) Value {
	index := table(x.size, func(i int) int { return i })
	for k, col := range s.cols {
		index[col] = int32(x.size + k)
	}
	return Value{node: gathered(joined(x, elements), index)}.Flat()
}

// From undoes Placed. It also returns the states, and terms that add up to the log Jacobian.
func (s Series) From(placed Value) (x, states, logJacobian Value) {
	steps := s.gains.size
	all := joined(sliced(s.offsets, 0, int(s.rows[0])), gathered(placed.node, s.cols))
	carried := joined(number(0), mulZ(s.gains, sliced(all, 0, steps)))
	elements := div(gathered(sub(sub(all, carried), s.offsets), s.rows), s.slopes)
	return s.placed(placed.node, elements), Value{node: all}.Flat(), Value{node: s.slopes}.Flat().Abs().Log().Neg()
}

// Reads returns all that From reads beside its argument.
func (s Series) Reads() Value { return Value{node: joined(s.slopes, s.offsets, s.gains)}.Flat() }
