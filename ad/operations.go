package ad

import (
	"slices"

	"github.com/mcl-lang/mcl/internal/dense"
	"github.com/mcl-lang/mcl/internal/vec"
)

// An operation is all that the package knows of one kind of node. A field that is not set has the stated default.
type operation struct {
	name string
	// rebuild makes the node again on other arguments, with its simplifications. By default it has none.
	rebuild func(n *node, args []*node) *node

	// flat returns the function that computes it for one point.
	flat func(n *node) flatFunc
	// dense takes the place of flat for work on large matrices, which may use the threads of its workspace.
	dense func(n *node, w *dense.Workspace) flatFunc
	// narrow and wide bind it at width 1 and at full width. By default they run flat, on each lane in turn.
	narrow, wide func(b *binder, n *node)
	// work estimates its time at full width, in nanoseconds. By default it is one simple kernel.
	work func(n *node) float64

	// pull passes the adjoint of the node on to its arguments.
	pull func(t tape, n, bar *node)
	// leaksNaN says that its pull multiplies in ways in which zero does not win.
	leaksNaN bool
	// push returns its sparse Jacobian, from those of its arguments. By default it follows from pull, column by column.
	push func(j *jacobian, n *node) []*layer

	// reads returns what each element depends on. By default that is all that its arguments do.
	reads func(d *Dependence, n *node) []ElementSet
	// keepsPositive reports whether its result is known to be above 0. By default it is not.
	keepsPositive func(n *node) bool
}

// operations is filled in by init, since its functions refer to it.
var operations [kinds]operation

func (n *node) operation() *operation { return &operations[n.kind] }

func init() {
	bindNothing := func(*binder, *node) {}
	free := func(*node) float64 { return 0 }
	operations = [kinds]operation{
		constant: {name: "constant", narrow: bindNothing, wide: bindNothing, work: free},
		input:    {name: "input", narrow: bindNothing, wide: bindNothing, work: free},
		unknown:  {name: "unknown", work: free},
		elementwise: {
			name:    "elementwise",
			rebuild: func(n *node, args []*node) *node { return mapped(n.attrs, args...) },
			flat:    flatElementwise, narrow: (*binder).bindElementwise, wide: (*binder).bindElementwise,
			work: elementwiseWork, pull: byArgument(pullMapped), push: (*jacobian).pushElementwise,
			reads: (*Dependence).traceElementwise, keepsPositive: elementwiseKeepsPositive,
		},
		repeat: {
			name:    "repeat",
			rebuild: func(n *node, args []*node) *node { return repeated(args[0], n.size) },
			narrow:  (*binder).bindRepeat, wide: (*binder).bindRepeat,
			pull:  byArgument(func(_ *node, _ int, bar *node) *node { return summed(bar) }),
			push:  (*jacobian).pushRepeat,
			reads: (*Dependence).traceElementwise, keepsPositive: argumentsArePositive,
		},
		slice: {
			name:    "slice",
			rebuild: func(n *node, args []*node) *node { return sliced(args[0], n.offset, n.size) },
			narrow:  bindNothing, wide: bindNothing, work: free, pull: tape.pullPiece, push: (*jacobian).pushPiece,
			reads: (*Dependence).tracePiece, keepsPositive: argumentsArePositive,
		},
		gather: {
			name:    "gather",
			rebuild: func(n *node, args []*node) *node { return gathered(args[0], n.index) },
			flat:    flatGather, narrow: inTiles((*binder).narrowGather), wide: (*binder).wideGather,
			pull: tape.pullPiece, push: (*jacobian).pushPiece,
			reads: (*Dependence).tracePiece, keepsPositive: argumentsArePositive,
		},
		scatter: {
			name: "scatter",
			flat: flatScatter, narrow: inTiles((*binder).narrowScatter), wide: (*binder).wideScatter,
			pull: byArgument(func(n *node, _ int, bar *node) *node { return gathered(bar, n.index) }),
			push: (*jacobian).pushScatter, reads: (*Dependence).traceScatter,
		},
		sum: {
			name: "sum", rebuild: rebuildSum,
			flat: flatSum, narrow: (*binder).narrowSum, wide: (*binder).wideSum, pull: byArgument(pullSum),
			push:          (*jacobian).pushSum,
			keepsPositive: func(n *node) bool { return n.op == vec.Sum && argumentsArePositive(n) },
		},
		concat: {
			name:    "concat",
			rebuild: func(_ *node, args []*node) *node { return joined(args...) },
			flat:    flatConcat, wide: (*binder).concat,
			pull: byArgument(func(n *node, i int, bar *node) *node {
				return sliced(bar, int(n.index[i]), n.args[i].size)
			}),
			push: (*jacobian).pushConcat, reads: (*Dependence).traceConcat, keepsPositive: argumentsArePositive,
		},
		matmul: {
			name:  "matmul",
			dense: flatProduct, narrow: inTiles((*binder).narrowProduct), wide: (*binder).wideProduct,
			work: func(n *node) float64 { return callWork + float64(n.size)*float64(n.inner)/2 },
			pull: tape.pullMatMul, leaksNaN: true, push: (*jacobian).pushMatMul, reads: (*Dependence).traceMatMul,
		},
		cholesky: {
			name: "cholesky", dense: flatCholesky, wide: (*binder).cholesky, work: triangularWork,
			pull:     byArgument(func(n *node, _ int, bar *node) *node { return pullCholesky(n, bar) }),
			leaksNaN: true,
		},
		solveLower: {
			name: "solve_lower", dense: flatSolveLower, wide: (*binder).solveLower, work: triangularWork,
			pull: ofBoth(pullSolve), leaksNaN: true, push: (*jacobian).pushSolve,
		},
		solveSymmetric: {
			name: "solve_symmetric", dense: flatSolveSymmetric, wide: (*binder).solveSymmetric,
			pull: ofBoth(pullSymmetric), leaksNaN: true,
		},
		scan: {
			name: "scan", flat: func(n *node) flatFunc { return n.recurrence.flat() }, wide: (*binder).scan,
			work: func(n *node) float64 {
				return float64(n.recurrence.steps * callWork * len(order(n.recurrence.next...)))
			},
			pull: together(pullScan),
		},
		swept: {
			name: "sweep", flat: func(n *node) flatFunc { return n.sweep.runner(1) },
			wide: func(b *binder, n *node) { b.whole(n, n.sweep.runner(Lanes)) },
			work: sweepWork, pull: byArgument(pullSweep),
		},
		ode: {
			name: "ode", flat: func(n *node) flatFunc { return n.system.newSolver(1).solve },
			wide: func(b *binder, n *node) { b.whole(n, n.system.newSolver(Lanes).solve) },
			work: odeWork, pull: tape.pullODE, leaksNaN: true,
		},
		foreign: {
			name: "foreign", dense: flatForeign, wide: (*binder).wideForeign,
			work: foreignWork, pull: byArgument(pullForeign), leaksNaN: true,
		},
	}
}

// with returns the same operation on other arguments of the same sizes.
func (n *node) with(args []*node) *node {
	switch rebuild := n.operation().rebuild; {
	case slices.Equal(args, n.args):
		return n
	case rebuild != nil:
		return rebuild(n, args)
	}
	return newNode(n.attrs, n.index, args...)
}

func rebuildSum(n *node, args []*node) *node {
	if n.op == vec.Sum {
		return summed(args[0])
	}
	return newNode(n.attrs, n.index, args...)
}

func argumentsArePositive(n *node) bool {
	return !slices.ContainsFunc(n.args, func(arg *node) bool { return !arg.isPositive() })
}

func elementwiseKeepsPositive(n *node) bool {
	if n.fn != nil {
		return false
	}
	switch n.op {
	case vec.Exp, vec.Sigmoid, vec.Softplus:
		return true
	case vec.Add:
		isSize := func(arg *node) bool { return arg.isPositive() || arg.all(func(x float64) bool { return x >= 0 }) }
		return isSize(n.args[0]) && isSize(n.args[1]) // one of them varies, and so is positive
	case vec.Mul, vec.Div, vec.Sqrt, vec.Log1p, vec.Copy, vec.Max, vec.Min:
		return argumentsArePositive(n)
	}
	return false
}
