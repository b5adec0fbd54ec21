package ad

import (
	"encoding/binary"
	"math"
	"slices"

	"github.com/mcl-lang/mcl/internal/vec"
)

// An ElementSet stands for some elements of the inputs of a [Dependence]. Equal sets are ==.
type ElementSet int32

// Everything stands for any set of more than maxMembers, which keeps the analysis linear in the graph.
const (
	Nothing    ElementSet = 0
	Everything ElementSet = -1
	maxMembers            = 32
)

// A Dependence knows which elements of some inputs each element of a graph reads. It errs
// on the side of more. The inputs' elements are numbered from 0, one input after another.
type Dependence struct {
	reads map[*node][]ElementSet // for the nodes that depend on the inputs
	// ElementSet i+1 holds element i alone. The sets after those are listed.
	elements int
	listed   [][]int32
	numbered map[string]ElementSet
}

// NewDependence analyses the graph of values.
func NewDependence(values, inputs []Value) *Dependence {
	d := &Dependence{reads: map[*node][]ElementSet{}, numbered: map[string]ElementSet{}}
	for _, x := range inputs {
		sets := make([]ElementSet, x.node.size)
		for i := range sets {
			d.elements++
			sets[i] = ElementSet(d.elements)
		}
		d.reads[x.node] = sets
	}
	d.follow(values)
	return d
}

// NewGroupDependence is [NewDependence] for one input whose elements count only by their groups, numbered from 0.
func NewGroupDependence(values []Value, input Value, groups []int32) *Dependence {
	sets := make([]ElementSet, len(groups))
	for i, group := range groups {
		sets[i] = ElementSet(group + 1)
	}
	d := &Dependence{
		reads: map[*node][]ElementSet{input.node: sets}, elements: int(slices.Max(sets)),
		numbered: map[string]ElementSet{},
	}
	d.follow(values)
	return d
}

func (d *Dependence) follow(values []Value) {
	for _, n := range order(nodesOf(values)...) {
		if slices.ContainsFunc(n.args, func(arg *node) bool { return d.reads[arg] != nil }) {
			d.reads[n] = d.trace(n)
		}
	}
}

// Members lists the elements of a set in order. The caller must not change the list.
func (d *Dependence) Members(s ElementSet) []int32 {
	switch {
	case s == Nothing:
		return nil
	case s == Everything:
		return table(d.elements, func(i int) int { return i })
	case int(s) <= d.elements:
		return []int32{int32(s) - 1}
	}
	return d.listed[int(s)-d.elements-1]
}

// Meetings lists, each in order, the sets of two or more elements that meet anywhere in the graph, but for the largest.
// The caller must not change them.
func (d *Dependence) Meetings() [][]int32 { return d.listed }

// Reads returns what element i of v, one of the analysed values, reads.
func (d *Dependence) Reads(v Value, i int) ElementSet { return d.at(v.node, i) }

// Only returns the element of a set that has just one.
func (d *Dependence) Only(s ElementSet) (element int, ok bool) {
	return int(s) - 1, s > Nothing && int(s) <= d.elements
}

func (d *Dependence) several(s ElementSet) bool { return s == Everything || int(s) > d.elements }

// Work estimates the cost, in operations on numbers, of the part of the graph of values that reads the inputs.
func (d *Dependence) Work(values ...Value) (work int) {
	const dispatch = 64
	for _, n := range order(nodesOf(values)...) {
		if d.reads[n] != nil {
			work += n.size + dispatch
		}
	}
	return work
}

func (d *Dependence) union(a, b ElementSet) ElementSet {
	switch {
	case a == b, b == Nothing, a == Everything:
		return a
	case a == Nothing, b == Everything:
		return b
	}
	members := slices.Concat(d.Members(a), d.Members(b))
	slices.Sort(members)
	members = slices.Compact(members)
	if len(members) > maxMembers {
		return Everything
	}
	key, _ := binary.Append(nil, binary.LittleEndian, members) // it fails only for other types
	if _, known := d.numbered[string(key)]; !known {
		d.listed = append(d.listed, members)
		d.numbered[string(key)] = ElementSet(d.elements + len(d.listed))
	}
	return d.numbered[string(key)]
}

// at returns what element i of n reads. A single number stands for every element.
func (d *Dependence) at(n *node, i int) ElementSet {
	if sets := d.reads[n]; sets != nil {
		return sets[min(i, len(sets)-1)]
	}
	return Nothing
}

func (d *Dependence) trace(n *node) []ElementSet {
	if reads := n.operation().reads; reads != nil {
		return reads(d, n)
	}
	all := Nothing
	for _, arg := range n.args {
		for _, s := range d.reads[arg] {
			all = d.union(all, s)
		}
	}
	return slices.Repeat([]ElementSet{all}, n.size)
}

func (d *Dependence) traceElementwise(n *node) []ElementSet {
	sets := make([]ElementSet, n.size)
	for k, arg := range n.args {
		for i := 0; i < n.size && d.reads[arg] != nil; i++ {
			if !n.ignores(k, i) {
				sets[i] = d.union(sets[i], d.at(arg, i))
			}
		}
	}
	return sets
}

func (d *Dependence) tracePiece(n *node) []ElementSet {
	sets := make([]ElementSet, n.size)
	for i, from := range n.positions() {
		sets[i] = d.at(n.args[0], int(from))
	}
	return sets
}

func (d *Dependence) traceScatter(n *node) []ElementSet {
	sets := make([]ElementSet, n.size)
	for i, to := range n.index {
		sets[to] = d.union(sets[to], d.at(n.args[0], i))
	}
	return sets
}

func (d *Dependence) traceConcat(n *node) []ElementSet {
	sets := make([]ElementSet, n.size)
	for k, part := range n.args {
		copy(sets[n.index[k]:], d.reads[part])
	}
	return sets
}

func (d *Dependence) traceMatMul(n *node) []ElementSet {
	sets := make([]ElementSet, n.size)
	for i := range sets {
		sets[i] = d.traceProduct(n, i/n.cols, i%n.cols)
	}
	return sets
}

func (n *node) zeroAt(i int) bool { return !n.varies() && n.data[min(i, len(n.data)-1)] == 0 }

// ignores reports whether data keeps argument k of an elementwise node out of its element i.
func (n *node) ignores(k, i int) bool {
	switch {
	case n.isOp(vec.Where) && !n.args[0].varies():
		return n.args[0].zeroAt(i) == (k == 1)
	case n.isOp(vec.MulZ):
		return n.args[1-k].zeroAt(i)
	}
	return false
}

// traceProduct takes a zero in a data matrix to cut the dependence, as it does for all finite numbers.
func (d *Dependence) traceProduct(n *node, row, col int) (s ElementSet) {
	a, b := n.args[0], n.args[1]
	for k := 0; k < n.inner && s != Everything; k++ {
		i, j := row*n.inner+k, k*n.cols+col
		if n.flipA {
			i = k*n.rows + row
		}
		if n.flipB {
			j = col*n.inner + k
		}
		if !a.zeroAt(i) && !b.zeroAt(j) {
			s = d.union(s, d.union(d.at(a, i), d.at(b, j)))
		}
	}
	return s
}

// A Summand is a vector, with what each of its elements reads.
type Summand struct {
	Value
	Reads []ElementSet
}

// Summands takes apart the sum of all elements of v, one of the analysed values. It
// undoes sums in the graph for as long as an element reads several of the inputs' elements.
func (d *Dependence) Summands(v Value) (summands []Summand) {
	emit := func(n, factor *node, reads []ElementSet) {
		if reads == nil {
			reads = make([]ElementSet, n.size)
		}
		summands = append(summands, Summand{Value{node: mulZ(factor, n)}.Flat(), reads})
	}
	factors := map[*node]*node{v.node: number(1)}
	for _, n := range slices.Backward(order(v.node)) {
		factor := factors[n]
		if factor == nil {
			continue
		}
		// push counts each element of arg so many times over.
		push := func(arg, times *node) {
			times = mul(factor, times)
			if factors[arg] != nil {
				times = add(factors[arg], times)
			}
			factors[arg] = times
		}
		copies := func(arg *node) *node { return number(float64(n.size / arg.size)) }
		plain := func(arg *node) bool { return arg.size == 1 && d.reads[arg] == nil }
		switch a := n.args; {
		case !slices.ContainsFunc(d.reads[n], d.several):
			emit(n, factor, d.reads[n])
		case n.kind == concat, n.kind == scatter, n.kind == sum && n.op == vec.Sum,
			n.kind == gather && inverted(n.index, a[0].size) != nil:
			for _, arg := range a {
				push(arg, number(1))
			}
		case n.kind == repeat, n.isOp(vec.Add):
			for _, arg := range a {
				push(arg, copies(arg))
			}
		case n.isOp(vec.Sub):
			push(a[0], copies(a[0]))
			push(a[1], neg(copies(a[1])))
		case n.isOp(vec.Neg):
			push(a[0], number(-1))
		case n.isOp(vec.Mul) && plain(a[0]):
			push(a[1], a[0])
		case n.isOp(vec.Mul) && plain(a[1]):
			push(a[0], a[1])
		case n.isOp(vec.Div) && plain(a[1]):
			push(a[0], div(number(1), a[1]))
		case n.isOp(vec.Where) && plain(a[0]) && a[2].is(math.Inf(-1)) && factor.is(1):
			emit(choose(a[0], number(0), a[2]), factor, nil)
			push(a[1], copies(a[1]))
		default:
			emit(n, factor, d.reads[n])
		}
	}
	return summands
}
