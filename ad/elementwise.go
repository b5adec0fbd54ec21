package ad

import (
	"fmt"
	"slices"

	"github.com/mcl-lang/mcl/internal/vec"
)

// combine applies an elementwise operation to values that have one shape or are numbers.
func combine(a attrs, values ...Value) Value {
	var shape []int
	for _, v := range values {
		if v.Rank() > 0 && shape != nil && !slices.Equal(shape, v.shape) {
			panic(fmt.Sprintf("ad: shapes %v and %v differ", shape, v.shape))
		}
		if v.Rank() > 0 {
			shape = v.shape
		}
	}
	loop, args := innermost(values...), make([]*node, len(values))
	for i, v := range values {
		args[i] = v.spread(loop, count(shape))
	}
	return shaped(mapped(a, args...), shape, loop)
}

// Add returns v + w. Like all elementwise operations, it takes equal shapes, or a number and any shape.
func (v Value) Add(w Value) Value { return combine(attrs{op: vec.Add}, v, w) }

// Sub returns v - w.
func (v Value) Sub(w Value) Value { return combine(attrs{op: vec.Sub}, v, w) }

// Mul returns v w.
func (v Value) Mul(w Value) Value { return combine(attrs{op: vec.Mul}, v, w) }

// MulZ returns v w, but 0 wherever either is 0, even if the other is infinite or NaN.
func (v Value) MulZ(w Value) Value { return combine(attrs{op: vec.MulZ}, v, w) }

// Div returns v / w.
func (v Value) Div(w Value) Value { return combine(attrs{op: vec.Div}, v, w) }

// Max returns the greater of v and w. At a tie the gradient goes to v.
func (v Value) Max(w Value) Value { return combine(attrs{op: vec.Max}, v, w) }

// Min returns the lesser of v and w. At a tie the gradient goes to w.
func (v Value) Min(w Value) Value { return combine(attrs{op: vec.Min}, v, w) }

// Less returns 1 where v < w, and 0 elsewhere.
func (v Value) Less(w Value) Value { return combine(attrs{op: vec.Less}, v, w) }

// LessEqual returns 1 where v ≤ w, and 0 elsewhere.
func (v Value) LessEqual(w Value) Value { return combine(attrs{op: vec.LessEqual}, v, w) }

// Equal returns 1 where v = w, and 0 elsewhere.
func (v Value) Equal(w Value) Value { return combine(attrs{op: vec.Equal}, v, w) }

// Where returns a where cond is not 0, and b where it is.
func Where(cond, a, b Value) Value { return combine(attrs{op: vec.Where}, cond, a, b) }

// Scale returns c v.
func (v Value) Scale(c float64) Value { return v.like(scaled(c, v.node)) }

// Shift returns v + c.
func (v Value) Shift(c float64) Value { return v.like(add(v.node, number(c))) }

// Neg returns -v.
func (v Value) Neg() Value { return v.like(neg(v.node)) }

// Square returns v².
func (v Value) Square() Value { return v.Mul(v) }

// Abs returns |v|.
func (v Value) Abs() Value { return v.like(apply(vec.Abs, v.node)) }

// Floor returns the greatest whole number that is not above v.
func (v Value) Floor() Value { return v.like(apply(vec.Floor, v.node)) }

// Sqrt returns √v.
func (v Value) Sqrt() Value { return v.like(apply(vec.Sqrt, v.node)) }

// Exp returns eᵛ.
func (v Value) Exp() Value { return v.like(apply(vec.Exp, v.node)) }

// Log returns the natural logarithm. That of an Exp or a Sigmoid is exact in the tails.
func (v Value) Log() Value { return v.like(apply(vec.Log, v.node)) }

// Log1p returns log(1 + v), accurately for small v.
func (v Value) Log1p() Value { return v.like(apply(vec.Log1p, v.node)) }

// Softplus returns log(1 + eᵛ).
func (v Value) Softplus() Value { return v.like(softplus(v.node)) }

// Sigmoid returns 1 / (1 + e⁻ᵛ).
func (v Value) Sigmoid() Value {
	return v.like(apply(vec.Sigmoid, v.node, apply(vec.ExpNegAbs, v.node)))
}

// Unsigmoid returns x if v was made as x.Sigmoid().
func (v Value) Unsigmoid() (x Value, ok bool) {
	if n := undo(v.node, vec.Sigmoid); n != nil {
		return v.like(n), true
	}
	return x, false
}

// Detach returns v with a derivative of 0.
func (v Value) Detach() Value { return v.like(apply(vec.Copy, v.node)) }

// A Func is an elementwise function of one to three numbers, written in Go. It
// runs one number at a time, so it is slower than the built-in operations.
type Func struct {
	// Eval gets 0 for the arguments that are not given. It must not panic, whatever they are.
	Eval func(a, b, c float64) float64
	// Partial returns the derivative of y = Eval(x...) by x[i]. If it is nil, they are all 0.
	Partial func(i int, x []Value, y Value) Value
	// Vector may do what Eval does in built-in operations, which programs then run in its place. Derivatives and
	// analyses still see one function.
	Vector func(x []Value) Value

	kernel *vec.Call // if set, does the work of Eval, once it has the first argument as A
	// bulk, if set, makes a function that does it for any number of arguments, and for many elements at once. That must
	// read the arguments of an element before it writes the element. An argument that is shorter than dst repeats.
	bulk func() flatFunc
}

// Apply returns f of its arguments, element by element. Applications are shared
// in a program only if they are of the same *Func.
func (f *Func) Apply(args ...Value) Value { return combine(attrs{fn: f}, args...) }

func expand(roots []*node) []*node {
	towardsFuncs := func(n *node) []*node {
		if n.expands {
			return n.args
		}
		return nil
	}
	return rewriteBy(towardsFuncs, roots, func(old *node, args []*node) *node {
		if old.fn == nil || old.fn.Vector == nil {
			return old.with(args)
		}
		return old.fn.Vector(flatValues(args, old.size)).node
	})
}

// A Foreign is a function of whole arrays, written in Go.
type Foreign struct {
	// Eval fills dst from the arguments. It must not panic, nor keep the slices.
	Eval func(dst []float64, args [][]float64)
	// Threaded may take the place of Eval, and use up to so many threads. Its result must not depend on that number.
	Threaded func(dst []float64, args [][]float64, threads int)
	// Pull returns the gradient by x[i] of the dot product of y = Eval(x...) with a
	// fixed vector, bar. All are flat. If it is nil, the gradients are 0.
	Pull func(i int, x []Value, y, bar Value) Value
	// Wide may return a function that does what Eval does at all lanes of the given memory, which stays in place.
	// If it is nil or returns nil, Eval takes one lane at a time.
	Wide func(dst []float64, args [][]float64) func()
	// Work may estimate the nanoseconds that all lanes take.
	Work float64
	// Rough may do the same to a few digits at less cost, for a gradient that only steers.
	Rough *Foreign
}

// Apply returns f of its arguments, as an array of the given shape.
func (f *Foreign) Apply(shape []int, args ...Value) Value {
	return eachIteration(shape, args, func(parts []*node) *node {
		return newNode(attrs{kind: foreign, size: count(shape), foreign: f}, nil, parts...)
	})
}

// eachIteration makes a node for each iteration, for operations that have no vector form.
func eachIteration(shape []int, args []Value, build func(parts []*node) *node) Value {
	loop := innermost(args...)
	lifted := make([]*node, len(args))
	for j, arg := range args {
		lifted[j] = arg.node
		if arg.loop != nil {
			lifted[j] = arg.In(loop).node
		}
	}
	results := make([]*node, loop.Len())
	for i := range results {
		parts := slices.Clone(lifted)
		for j, arg := range args {
			if arg.loop != nil {
				parts[j] = sliced(lifted[j], i*arg.Size(), arg.Size())
			}
		}
		results[i] = build(parts)
	}
	return shaped(joined(results...), shape, loop)
}
