package ad

import (
	"errors"
	"math"
	"slices"

	"github.com/mcl-lang/mcl/internal/vec"
)

// A solver sees the slope only at a few times in each step, so it could step over a whole dose.
// It therefore stops wherever the slope's formula turns in time: where a comparison, a floor, a max
// or the like takes its other branch, and where a sum such as t - 12 passes 0, as it does at the
// middle of a smooth pulse.

// MostStops bounds the times at which the slope of one ODE may turn.
const MostStops = 100_000

// ErrTooManyStops is the error for a slope that turns more often than MostStops.
var ErrTooManyStops = errors.New("ad: the slope of the ODE jumps too often")

// A switchSet is step functions of time alone, and perhaps of parameters.
type switchSet struct {
	// branches changes at every stop. trends says whether what they compare is rising, so that
	// between two times at which both agree, no branch has been left and taken again.
	branches, trends *node
	// curved is set unless all that they compare is linear in time between their changes.
	curved bool
}

func noSwitches() switchSet { return switchSet{branches: joined(), trends: joined()} }

func (s switchSet) with(other switchSet) switchSet {
	return switchSet{joined(s.branches, other.branches), joined(s.trends, other.trends), s.curved || other.curved}
}

// switchesIn returns the switches of a slope, apart by whether parameters move them. It leaves out the handled ones.
func switchesIn(slope, t, y *node, handled []*node) (fixed, moving switchSet) {
	list := order(slope)
	parameters := slices.DeleteFunc(slices.Clone(list), func(n *node) bool {
		return n == t || n.kind != input && n.kind != unknown
	})
	timed, stateful, moved := dependents(list, []*node{t}), dependents(list, []*node{y}), dependents(list, parameters)
	fixed, moving = noSwitches(), noSwitches()
	for _, n := range list {
		if !timed[n] || stateful[n] || slices.Contains(handled, n) {
			continue
		}
		branch, gap := branchOf(n)
		if branch == nil {
			continue
		}
		own := switchSet{branches: branch, trends: joined()}
		// To follow the trend of every sum for each point would cost more than solving does.
		if isSum := gap == n; !isSum || !moved[n] {
			rate := rateOf(gap, t)
			own.trends = apply(vec.Less, number(0), rate)
			own.curved = !rateOf(rate, t).all(func(x float64) bool { return x == 0 })
		}
		if moved[n] {
			moving = moving.with(own)
		} else {
			fixed = fixed.with(own)
		}
	}
	return fixed, moving
}

// branchOf returns a step function that changes where n turns, if it can, and the gap that decides it.
func branchOf(n *node) (branch, gap *node) {
	switch {
	case n.isOp(vec.Less), n.isOp(vec.LessEqual):
		return n, sub(n.args[0], n.args[1])
	case n.isOp(vec.Floor):
		return n, n.args[0]
	case n.isOp(vec.Max), n.isOp(vec.Min):
		return apply(vec.Less, n.args[0], n.args[1]), sub(n.args[0], n.args[1])
	case n.isOp(vec.Abs):
		return apply(vec.Less, n.args[0], number(0)), n.args[0]
	case n.isOp(vec.Add), n.isOp(vec.Sub):
		return apply(vec.Less, n, number(0)), n
	}
	return nil, nil
}

// rateOf returns the derivative of each element of x by the number t.
func rateOf(x, t *node) *node {
	seed := newInput(x.size)
	rate := pullBack(pullBack([]*node{x}, []*node{seed}, []*node{t}), []*node{number(1)}, []*node{seed})[0]
	return substitute([]*node{rate}, []*node{seed}, []*node{repeated(number(1), x.size)})[0]
}

// compile returns the maker of a [stopFinder] for the switches, or nil if there are none.
func (s switchSet) compile(t *node, params []*node) func() stopFinder {
	if s.branches.size == 0 {
		return nil
	}
	program := compile(1, append([]*node{t}, params...), []*node{s.branches, s.trends})
	return func() stopFinder { return stopFinder{machine: program.NewMachine(), curved: s.curved} }
}

// A stopFinder finds by bisection where the branches of a switchSet change. That is exact
// for functions that are linear between their switches. For curved ones a grid brackets the turns.
type stopFinder struct {
	machine *Machine // its inputs are the time and the parameters
	curved  bool
	stops   []float64
	turns   int         // the changes found in one interval, of trends too
	spare   [][]float64 // for settings
}

// A setting is the state of all switches at one time.
type setting struct {
	t      float64
	values []float64 // the branches, and then the trends
}

const (
	firstCells = 24
	// cellsPerTurn is how much finer than the turns a grid must be, to be trusted to have missed none.
	cellsPerTurn = 4
	// goldenRatio shifts the points of a grid, so that they are in step with no period.
	goldenRatio = 0.6180339887498949
)

// find returns the edges with the stops between them, all in order. The result is valid until the next call.
func (f *stopFinder) find(edges []float64) ([]float64, error) {
	f.stops, f.turns = append(f.stops[:0], edges[0]), 0
	for i, end := range edges[1:] {
		if from, to := justAfter(edges[i]), justBefore(end); from < to {
			f.between(from, to)
		}
		f.stops = append(f.stops, end)
		if len(f.stops) > len(edges)+MostStops || f.turns > MostStops {
			return nil, ErrTooManyStops
		}
	}
	return f.stops, nil
}

// between adds the stops of one interval, on ever finer grids.
func (f *stopFinder) between(from, to float64) {
	cells := 0
	if f.curved {
		cells = firstCells
	}
	for known := len(f.stops); ; cells *= 4 {
		f.stops, f.turns = f.stops[:known], 0
		left := f.at(from)
		for i := range cells + 1 {
			t := to
			if i < cells {
				_, shift := math.Modf(float64(i+1) * goldenRatio)
				t = from + (to-from)*(float64(i)+shift)/float64(cells)
			}
			right := f.at(t)
			f.bisect(left, right)
			f.release(left)
			left = right
		}
		f.release(left)
		trendTurns := f.turns - (len(f.stops) - known)
		if !f.curved || cellsPerTurn*trendTurns <= cells || f.turns > MostStops {
			return
		}
	}
}

func (f *stopFinder) bisect(left, right setting) {
	if sameNumbers(left.values, right.values) || f.turns > MostStops {
		return
	}
	t := left.t + (right.t-left.t)/2
	if t <= left.t || t >= right.t {
		f.turns++
		if branches := len(f.machine.Output(0)); !sameNumbers(left.values[:branches], right.values[:branches]) {
			f.stops = append(f.stops, right.t)
		}
		return
	}
	middle := f.at(t)
	f.bisect(left, middle)
	f.bisect(middle, right)
	f.release(middle)
}

func (f *stopFinder) at(t float64) setting {
	var values []float64
	if last := len(f.spare) - 1; last >= 0 {
		values, f.spare = f.spare[last][:0], f.spare[:last]
	}
	f.machine.Input(0)[0] = t
	f.machine.Run()
	return setting{t, append(append(values, f.machine.Output(0)...), f.machine.Output(1)...)}
}

func (f *stopFinder) release(s setting) { f.spare = append(f.spare, s.values) }

func sameNumbers(a, b []float64) bool {
	return slices.EqualFunc(a, b, func(x, y float64) bool { return x == y || math.IsNaN(x) && math.IsNaN(y) })
}

// nearby is how far, relative to a stop, slopes keep from it, so that rounding cannot put them beyond a jump.
const nearby = 1e-14

func justAfter(t float64) float64  { return t + nearby*math.Abs(t) + 1e-300 }
func justBefore(t float64) float64 { return t - nearby*math.Abs(t) - 1e-300 }
