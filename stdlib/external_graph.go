package stdlib

import (
	"fmt"
	"math"
	"slices"
	"sync"

	"gonum.org/v1/gonum/floats"

	"github.com/mcl-lang/mcl/ad"
	"github.com/mcl-lang/mcl/internal/blackbox"
)

// An application is one call of a Func in a model, at one point or, element by element, at many. Each argument stays
// apart in the graph, so that no differences are taken in one whose derivative nothing needs.
type application struct {
	external
	// given has the Func's value and its own derivatives, by their order.
	given []blackbox.Function
	// starts says where each argument begins in a point, and then where the last ends.
	starts []int
	// varies says which arguments are not data.
	varies          []bool
	points, outputs int

	mu sync.Mutex
	// nodes has one for each derivative, so that a program computes that once, however often it is read.
	nodes map[string]*ad.Foreign
}

// slowCall is what a call of a Func that has no derivatives is taken to cost, in nanoseconds. The search sets its
// budgets by the cost, which must not be a measurement, and a black box is seldom as quick as a formula.
const slowCall = 2000

func (a *application) width() int          { return a.starts[len(a.Args)] }
func (a *application) widthOf(arg int) int { return a.starts[arg+1] - a.starts[arg] }

// size returns how many numbers a derivative has at each point.
func (a *application) size(order int, by []int) int {
	size := a.outputs
	for range order {
		size *= a.width()
	}
	for _, arg := range by {
		size *= a.widthOf(arg)
	}
	return size
}

// derivative returns the given one of an order, differenced by some arguments. Its axes are the points, the outputs,
// all of x for each order, and the elements of each of those arguments.
func (a *application) derivative(order int, by []int, args []ad.Value) ad.Value {
	a.mu.Lock()
	key := fmt.Sprint(order, by)
	if a.nodes[key] == nil {
		a.nodes[key] = a.newNode(order, by)
	}
	node := a.nodes[key]
	a.mu.Unlock()
	return node.Apply([]int{a.points * a.size(order, by)}, args...)
}

func (a *application) newNode(order int, by []int) *ad.Foreign {
	f := a.given[order]
	node := &ad.Foreign{
		Pull: func(arg int, args []ad.Value, _, bar ad.Value) ad.Value { return a.pull(order, by, arg, args, bar) },
	}
	node.Eval = a.atEachPoint(func(dst, x []float64) {
		switch {
		case len(by) == 0:
			a.audit.note(a, order, x)
			copy(dst, f(x))
		case len(by) == 1 && order > 0:
			a.tabulate(dst, by, func(j ...int) []float64 { return f.Slope(x, j[0]) })
		default:
			a.tabulate(dst, by, f.Partials(x))
		}
	})
	if a.Gradient != nil {
		return node
	}
	node.Work = slowCall * ad.Lanes * float64(a.points)
	for _, arg := range by {
		node.Work *= 2 * float64(a.widthOf(arg))
	}
	if len(by) == 1 {
		node.Rough = &ad.Foreign{Work: node.Work, Pull: node.Pull, Eval: a.atEachPoint(func(dst, x []float64) {
			a.tabulate(dst, by, func(j ...int) []float64 { return f.Rough(x, j[0]) })
		})}
	}
	return node
}

// pull returns the gradient by one argument of the dot product of a derivative with bar.
func (a *application) pull(order int, by []int, arg int, args []ad.Value, bar ad.Value) ad.Value {
	size, width := a.size(order, by), a.widthOf(arg)
	var next ad.Value
	stride, first := width, 0
	if order+1 < len(a.given) {
		next, stride, first = a.derivative(order+1, nil, args), a.width(), a.starts[arg]
	} else {
		by = append(slices.Clone(by), arg)
		if !a.Whole { // the order of differences does not matter where each is by one number
			slices.Sort(by)
		}
		next = a.derivative(order, by, args)
	}
	// Both factors are laid out by point, by element of the argument, and then by what is summed over.
	row := func(i int) int { return i/(width*size)*size + i%size }
	slopes := next.Take(func(i int) int { return row(i)*stride + first + i/size%width }, a.points*width, size)
	return bar.Take(row, a.points*width, size).MulZ(slopes).SumLast()
}

// tabulate fills dst with the partial derivatives by each choice of an element from each of some arguments.
func (a *application) tabulate(dst []float64, by []int, partial func(coordinates ...int) []float64) {
	choices, coordinates := a.size(0, by)/a.outputs, make([]int, len(by))
	for choice := range choices {
		rest := choice
		for k, arg := range slices.Backward(by) {
			coordinates[k] = a.starts[arg] + rest%a.widthOf(arg)
			rest /= a.widthOf(arg)
		}
		for i, slope := range partial(coordinates...) {
			dst[i*choices+choice] = slope
		}
	}
}

func (a *application) atEachPoint(fill func(dst, x []float64)) func([]float64, [][]float64) {
	return func(dst []float64, args [][]float64) {
		defer a.contain(dst)
		x, size := make([]float64, a.width()), len(dst)/a.points
		for point := range a.points {
			for i, arg := range args {
				copy(x[a.starts[i]:a.starts[i+1]], arg[point*a.widthOf(i):])
			}
			fill(dst[point*size:][:size], x)
		}
	}
}

// contain keeps a panic from the goroutines that run the graph. It must be deferred.
func (f external) contain(results []float64) {
	if cause := recover(); cause != nil {
		floats.AddConst(math.NaN(), results)
		f.panicked(cause)
	}
}
