// Package ad builds graphs of array operations, differentiates them, and runs
// them for one point or for eight at once.
//
// A [Value] is an array that is either a constant or a function of inputs.
// Operations on constants are done at once. [Gradient] turns a graph into
// another graph, so derivatives nest, and [Compile] turns graphs into a
// [Program]. Values are immutable and may be shared between goroutines.
//
// In derivatives zero wins: 0 times infinity or NaN is 0, so a branch of
// [Where] that is not taken never spoils a gradient.
//
// As in gonum, operands whose shapes do not fit are a programming error, and panic.
package ad

import (
	"fmt"
	"slices"
)

// A Value is a rectangular array of numbers, in row-major order. Inside a
// [Loop] it stands for one such array for each iteration.
type Value struct {
	node  *node
	shape []int
	loop  *Loop
}

// Scalar returns a constant number.
func Scalar(x float64) Value { return Value{node: number(x)} }

// Const returns a constant array. It keeps data, which must not change afterwards.
func Const(data []float64, shape ...int) Value { return shaped(newConstant(data), shape, nil) }

// Vector returns a constant vector.
func Vector(data ...float64) Value { return Const(data, len(data)) }

// Input returns an array whose numbers are given when a program runs.
func Input(shape ...int) Value { return Value{node: newInput(count(shape)), shape: shape} }

func count(shape []int) int {
	n := 1
	for _, length := range shape {
		n = checkSize(n * checkSize(length))
	}
	return n
}

func shaped(n *node, shape []int, loop *Loop) Value {
	if n.size != loop.Len()*count(shape) {
		panic(fmt.Sprintf("ad: %d numbers do not fill shape %v", n.size, shape))
	}
	n.note(loop)
	return Value{n, shape, loop}
}

// like returns a value of the same shape and loop, with other contents.
func (v Value) like(n *node) Value { return shaped(n, v.shape, v.loop) }

func nodesOf(values []Value) []*node {
	nodes := make([]*node, len(values))
	for i, v := range values {
		nodes[i] = v.node
	}
	return nodes
}

func withNodes(values []Value, nodes []*node) []Value {
	out := make([]Value, len(values))
	for i, v := range values {
		out[i] = v.like(nodes[i])
	}
	return out
}

// Valid reports whether v is not the zero Value.
func (v Value) Valid() bool { return v.node != nil }

// Shape returns the length of each axis, which the caller must not change. A number has none.
func (v Value) Shape() []int { return v.shape }

// Rank returns the number of axes.
func (v Value) Rank() int { return len(v.shape) }

// Size returns the number of elements.
func (v Value) Size() int { return count(v.shape) }

// Loop returns the loop whose iterations v differs between, or nil.
func (v Value) Loop() *Loop { return v.loop }

// IsConst reports whether v depends on no input.
func (v Value) IsConst() bool { return !v.node.varies() }

// Floats returns the numbers of a constant, iteration after iteration if it is
// in a loop, and nil for any other value. The caller must not change them.
func (v Value) Floats() []float64 {
	if !v.IsConst() {
		return nil
	}
	return v.node.floats()
}

// Stored returns how many numbers v keeps in memory, which is 0 unless it is a constant.
func (v Value) Stored() int {
	if !v.Valid() {
		return 0
	}
	return len(v.node.data)
}

// Float returns the number that v holds in every element and iteration, if it is such a constant.
func (v Value) Float() (x float64, ok bool) {
	data := v.node.data
	if len(data) == 0 || slices.ContainsFunc(data[1:], func(y float64) bool { return y != data[0] }) {
		return 0, false
	}
	return data[0], true
}

// IsPositive reports whether v is known, from how it was made, to be above 0.
func (v Value) IsPositive() bool { return v.node.isPositive() }

// DependsOn reports whether v is computed from any of the inputs.
func (v Value) DependsOn(inputs ...Value) bool { return AnyDependsOn([]Value{v}, inputs...) }

// AnyDependsOn reports whether any of the values is computed from any of the inputs.
func AnyDependsOn(values []Value, inputs ...Value) bool {
	return slices.ContainsFunc(inputs, ReadBy(values...))
}

// ReadBy returns a test of whether any of the values reads an input. It walks their graph only once.
func ReadBy(values ...Value) func(input Value) bool {
	list := order(nodesOf(values)...)
	reached := make(map[*node]bool, len(list))
	for _, n := range list {
		reached[n] = true
	}
	return func(input Value) bool { return reached[input.node] }
}

// InputsOf returns for each value which of the inputs it reads, as rising positions in their list.
func InputsOf(values, inputs []Value) [][]int {
	positions := make(map[*node]int, len(inputs))
	for i, x := range inputs {
		positions[x.node] = i
	}
	read := make([][]int, len(values))
	for k, v := range values {
		for _, n := range order(v.node) {
			if i, ok := positions[n]; ok {
				read[k] = append(read[k], i)
			}
		}
		slices.Sort(read[k])
	}
	return read
}

// ReadsOnly reports whether v is computed from no other inputs than the given ones.
func (v Value) ReadsOnly(inputs ...Value) bool {
	known := nodesOf(inputs)
	return !slices.ContainsFunc(order(v.node), func(n *node) bool {
		return n.kind == input && !slices.Contains(known, n)
	})
}

// Substitute returns values with to[i] in place of each from[i], which is an input or a step in their graph.
// A replacement may itself use others of those, though not in a circle.
func Substitute(values, from, to []Value) []Value {
	return withNodes(values, replace(nodesOf(values), nodesOf(from), nodesOf(to), true))
}

// WithInputsAt returns the numbers of v where every element of every input is x.
func (v Value) WithInputsAt(x float64) []float64 {
	return rewrite([]*node{v.node}, func(old *node, args []*node) *node {
		if old.kind == input {
			return repeated(number(x), old.size)
		}
		return old.with(args)
	})[0].floats()
}

// PositiveInput returns an input that the caller promises to keep above 0, which saves tests of that.
func PositiveInput(shape ...int) Value {
	v := Input(shape...)
	v.node.positive = true
	return v
}

// Same reports whether v and w are the same computation.
func (v Value) Same(w Value) bool {
	if v.node.kind == input && w.node.kind == input {
		return v.node == w.node && slices.Equal(v.shape, w.shape)
	}
	shared := share([]*node{v.node, w.node})
	return shared[0] == shared[1] && slices.Equal(v.shape, w.shape)
}
