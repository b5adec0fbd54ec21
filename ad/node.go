package ad

import (
	"errors"
	"slices"

	"github.com/mcl-lang/mcl/internal/vec"
)

// MaxSize is the most numbers that one value may hold, over all iterations of its loop.
const MaxSize = 1 << 27

// ErrTooLarge is passed to panic by an operation whose result would exceed MaxSize.
var ErrTooLarge = errors.New("ad: array too large")

type kind uint8

const (
	constant kind = iota
	input
	unknown     // stands for a value that Solve will find
	elementwise // op or fn over arguments that have the node's size, or size 1
	repeat      // size copies of one number
	slice       // a contiguous part, from offset
	gather      // out[i] = arg[index[i]]
	scatter     // out[index[i]] += arg[i], where a program may have the argument in several parts
	sum         // op is one of vec's reductions
	concat
	matmul
	cholesky
	solveLower
	solveSymmetric
	scan
	swept
	ode
	foreign

	kinds // counts them
)

// attrs is the part of a node that == can compare.
type attrs struct {
	kind kind
	op   vec.Op
	// flipA and flipB say that an operand of matmul or solveLower is used transposed.
	flipA, flipB bool
	// zeroWins says that a matmul leaves out the terms that have a factor of 0.
	zeroWins     bool
	size, offset int
	// A matmul is rows×inner by inner×cols. A solveLower is rows×rows into rows×cols.
	rows, inner, cols int

	fn         *Func
	recurrence *recurrence
	sweep      *sweep
	system     *system
	foreign    *Foreign
}

// A node is a flat vector in a graph. Nodes are made by constructors that fold
// constants and simplify, and never change afterwards, unless they are pending.
type node struct {
	attrs
	args  []*node
	data  []float64 // of a constant: size numbers, or one that fills it
	index []int32

	origin   *node // the exp, sigmoid or WithLog that a constant was folded from
	positive bool  // known to be above 0, underflow aside
	pending  bool  // depends on an unknown
	carried  bool  // depends on a carry of a scan that is being built, or on an element of a Ragged
	expands  bool  // is or depends on a function that has a vector form
	solution *node // what Solve found a pending node to be
	loop     *Loop // whose iterations the numbers of a pending node belong to, if that is known
}

func checkSize(size int) int {
	if size < 0 || size > MaxSize {
		panic(ErrTooLarge)
	}
	return size
}

func newConstant(data []float64) *node {
	return &node{attrs: attrs{size: len(data)}, data: data}
}

func number(x float64) *node { return newConstant([]float64{x}) }

func zeros(size int) *node { return repeated(number(0), size) }

func newInput(size int) *node { return &node{attrs: attrs{kind: input, size: checkSize(size)}} }

// newNode makes a node as described, or the constant that it comes to.
func newNode(a attrs, index []int32, args ...*node) *node {
	if checkSize(a.size) == 0 {
		return newConstant(nil)
	}
	n := &node{attrs: a, args: args, index: index}
	if !slices.ContainsFunc(args, (*node).varies) {
		return fold(n)
	}
	n.pending = slices.ContainsFunc(args, func(arg *node) bool { return arg.pending })
	n.carried = slices.ContainsFunc(args, func(arg *node) bool { return arg.carried })
	n.expands = a.fn != nil && a.fn.Vector != nil || slices.ContainsFunc(args, func(arg *node) bool { return arg.expands })
	if keepsPositive := n.operation().keepsPositive; keepsPositive != nil {
		n.positive = keepsPositive(n)
	}
	return n
}

func (n *node) varies() bool { return n.kind != constant }

// uniform returns the number that fills n, if it is a constant known to be so filled.
func (n *node) uniform() (float64, bool) {
	if n.kind != constant || len(n.data) != 1 {
		return 0, false
	}
	return n.data[0], true
}

func (n *node) is(x float64) bool {
	value, ok := n.uniform()
	return ok && value == x
}

func (n *node) isOp(op vec.Op) bool { return n.kind == elementwise && n.fn == nil && n.op == op }

// floats returns all the numbers of a constant, which the caller must not change.
func (n *node) floats() []float64 {
	if len(n.data) == n.size {
		return n.data
	}
	return slices.Repeat(n.data, n.size)
}

// all reports whether n is a constant whose every number passes the test.
func (n *node) all(test func(float64) bool) bool {
	return n.kind == constant && !slices.ContainsFunc(n.data, func(x float64) bool { return !test(x) })
}

func (n *node) isPositive() bool {
	return n.positive || n.all(func(x float64) bool { return x > 0 })
}
