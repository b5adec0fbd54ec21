package ad

import (
	"slices"
	"sync"
)

// A Formula is a function of one number for each element of an array. All elements share a graph of single numbers,
// which reads further arguments that are arrays of that shape, or numbers. So its integrals and its roots are
// elementwise operations like any other, with sparse derivatives, in loops and in recurrences.
type Formula struct {
	*formula
	args []Value
}

// A formula is that graph. Its inputs are x and the params.
type formula struct {
	x, body *node
	params  []*node
	// Each is made once, so that equal uses are shared.
	slopes                  []func() *formula // by x, and by each of the params
	valueAt, integral, root func() *Func
}

func newFormula(x, body *node, params []*node) *formula {
	f := &formula{x: x, body: body, params: params}
	for _, by := range f.inputs() {
		f.slopes = append(f.slopes, sync.OnceValue(func() *formula { return f.with(slopeOf(body, by)) }))
	}
	f.valueAt, f.integral, f.root = sync.OnceValue(f.newValueAt), sync.OnceValue(f.newIntegral), sync.OnceValue(f.newRoot)
	return f
}

func slopeOf(y, x *node) *node { return pullBack([]*node{y}, []*node{number(1)}, []*node{x})[0] }

func (f *formula) inputs() []*node          { return append([]*node{f.x}, f.params...) }
func (f *formula) with(body *node) *formula { return newFormula(f.x, body, f.params) }

// Elementwise returns y as a formula in the input x, if all the way from there to y is elementwise.
func Elementwise(y, x Value) (_ Formula, ok bool) {
	isArgument := func(n *node) bool { return n.varies() || n.size > 1 }
	body, captured, holders := extract(shareBy(towards([]*node{x.node}), []*node{y.node}), []*node{x.node}, isArgument)
	ok = x.node.size == y.node.size
	numbers := map[*node]*node{}
	scalar := rewrite(body, func(old *node, args []*node) *node {
		switch {
		case old.size != 1 && old.size != y.node.size:
		case old.kind == input:
			numbers[old] = newInput(1)
			return numbers[old]
		case old.kind == repeat:
			return args[0]
		case old.kind == elementwise, old.kind == constant:
			return old.with(args)
		}
		ok = false
		return number(0)
	})[0]
	if !ok {
		return Formula{}, false
	}
	if numbers[x.node] == nil {
		numbers[x.node] = newInput(1)
	}
	f := Formula{formula: newFormula(numbers[x.node], scalar, lookUp(numbers, holders))}
	for _, n := range captured {
		if n.size == 1 {
			f.args = append(f.args, Value{node: n})
		} else {
			f.args = append(f.args, y.like(n))
		}
	}
	return f, true
}

// OfNumber returns the number y as a formula in the input x, which is a number too. Any arrays may lie on the way.
func OfNumber(y, x Value) Formula {
	body, holders, captured := Isolate(y, x)
	var f Formula
	var params, arrays []*node
	for _, array := range captured {
		elements := make([]*node, array.Size())
		for i := range elements {
			elements[i], f.args = newInput(1), append(f.args, array.Part(i))
		}
		params, arrays = append(params, elements...), append(arrays, joined(elements...))
	}
	f.formula = newFormula(x.node, substitute([]*node{body.node}, nodesOf(holders), arrays)[0], params)
	return f
}

// Isolate returns the part of y that depends on the input x. That reads new inputs, the holders, in place of the
// varying values that it has captured from the rest of the graph.
func Isolate(y, x Value) (body Value, holders, captured []Value) {
	inner := []*node{x.node}
	bodies, outside, inputs := extract(shareBy(towards(inner), []*node{y.node}), inner, (*node).varies)
	return y.like(bodies[0]), flatValues(inputs, 0), flatValues(outside, 0)
}

// at returns the values of a formula, given arrays for x and the params.
func (f *formula) at(args ...Value) Value {
	if _, isFixed := f.body.uniform(); isFixed {
		return Value{node: f.body}
	}
	return f.valueAt().Apply(args...)
}

func (f *formula) newValueAt() *Func {
	return &Func{
		bulk: f.byBlocks([]*node{f.body}, func(e evaluator, dst []float64) {
			e.Run()
			copy(dst, e.Output(0))
		}),
		Partial: func(i int, x []Value, _ Value) Value { return f.slopes[i]().at(x...) },
	}
}

// byBlocks makes the bulk of a function that takes eight elements at a time, once an evaluator has their arguments.
func (f *formula) byBlocks(outputs []*node, block func(e evaluator, dst []float64)) func() flatFunc {
	newEvaluator := f.evaluators(outputs...)
	return func() flatFunc {
		e := newEvaluator()
		return func(dst []float64, args [][]float64) {
			for first := 0; first < len(dst); first += Lanes {
				e.load(0, args, first, 1)
				block(e, dst[first:min(first+Lanes, len(dst))])
			}
		}
	}
}

// An evaluator runs a formula at eight points.
type evaluator struct{ *Machine }

func (f *formula) evaluators(outputs ...*node) func() evaluator {
	program := sync.OnceValue(func() *Program { return compile(Lanes, f.inputs(), outputs) })
	return func() evaluator { return evaluator{program().NewUnboundedMachine()} }
}

// load gives the inputs from the given one on some items of the arguments: the first, and those a step apart.
func (e evaluator) load(input int, args [][]float64, first, step int) {
	for j, arg := range args {
		lanes, at := e.Input(input+j), first%len(arg)
		for l := range lanes {
			lanes[l] = arg[at]
			if at += step; at == len(arg) {
				at = 0
			}
		}
	}
}

// after returns some first arguments, and then those of the formula.
func (f Formula) after(first ...Value) []Value { return slices.Concat(first, f.args) }
