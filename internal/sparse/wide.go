package sparse

import (
	"math"
	"slices"
	"sync"

	"github.com/mcl-lang/mcl/internal/vec"
)

// MostWideProducts bounds a factorisation at full width, whose plans take 36 bytes for each product.
const MostWideProducts = 1 << 22

// A Wide does what a [Solver] does for eight matrices at once, each number being a block. Right-hand sides are vectors.
// Each method binds its work to some memory, and returns the function that does it. It is safe for concurrent use.
type Wide struct {
	*Pattern
	levels                                func() []level
	factorise, pull, solve, solveT, outer func() plan
}

// A plan lists the products of an operation, as the indices that vec.SubIndexed takes. They come in runs, such as one
// for each level.
type plan struct {
	indices []int32
	starts  []int32
}

func (p *plan) begin() { p.starts = append(p.starts, int32(len(p.indices))) }

func (p *plan) add(target, left, right int32) { p.indices = append(p.indices, target, left, right) }

// NewWide returns one for the pattern. It makes each plan when that is first needed.
func (p *Pattern) NewWide() *Wide {
	w := &Wide{Pattern: p, levels: sync.OnceValue(p.findLevels)}
	// A plan has a run for each level and each of some steps.
	planned := func(steps ...func(to *plan, c column)) func() plan {
		return sync.OnceValue(func() (whole plan) {
			for _, own := range w.levels() {
				for _, step := range steps {
					whole.begin()
					for c := range p.columnsOf(own) {
						step(&whole, c)
					}
				}
			}
			whole.begin()
			return whole
		})
	}
	byRow := func(add func(to *plan, c column, row, entry int32)) func(to *plan, c column) {
		return func(to *plan, c column) {
			for k, row := range c.rows {
				add(to, c, row, c.entry(k))
			}
		}
	}
	w.factorise = planned(p.planOuterProduct)
	w.pull = planned(p.planPull, byRow(func(to *plan, c column, _, entry int32) { to.add(c.first, entry, entry) }))
	w.solve = planned(byRow(func(to *plan, c column, row, entry int32) { to.add(row, entry, c.position) }))
	w.solveT = planned(byRow(func(to *plan, c column, row, entry int32) { to.add(c.position, entry, row) }))
	w.outer = planned(
		func(to *plan, c column) { to.add(c.first, c.position, c.position) },
		byRow(func(to *plan, c column, row, entry int32) { to.add(entry, row, c.position) }),
	)
	return w
}

func (p *Pattern) planOuterProduct(to *plan, c column) {
	for a, row := range c.rows {
		for b, col := range c.rows[:a+1] {
			to.add(p.at(row, col), c.entry(a), c.entry(b))
		}
	}
}

// planPull is for the entries below the diagonal.
func (p *Pattern) planPull(to *plan, c column) {
	for b, col := range c.rows {
		for a, row := range c.rows {
			to.add(c.entry(a), p.at(row, col), c.entry(b))
		}
	}
}

// calls are kernels in the making.
type calls []vec.Call

func blocksAt(x []float64, first, stride int32) vec.Operand {
	return vec.Blocks(x[first*vec.Lanes:], vec.Stride{Step: int(stride)})
}

// subtract adds the runs of a plan from first up to end.
func (c *calls) subtract(p plan, first, end int, dst, left, right []float64) {
	if indices := p.indices[p.starts[first]:p.starts[end]]; len(indices) > 0 {
		*c = append(*c, vec.Call{
			Op: vec.SubIndexed, N: len(indices) / 3, C: vec.Indices(indices, vec.Stride{Step: 3, Inner: 1}),
			Dst: blocksAt(dst, 0, 0), A: blocksAt(left, 0, 0), B: blocksAt(right, 0, 0),
		})
	}
}

// A series is blocks that are evenly spaced.
type series struct{ first, step, count int32 }

func (s series) in(x []float64) vec.Operand { return blocksAt(x, s.first, s.step) }

// apply changes a series of x in place. A second operand is taken from a series of y.
func (c *calls) apply(op vec.Op, x []float64, own series, y []float64, other series) {
	*c = append(*c, vec.Call{Op: op, N: int(own.count), Dst: own.in(x), A: own.in(x), B: other.in(y)})
}

// divideBelow divides what lies below the diagonal in the columns of a level by the diagonal of l.
func (c *calls) divideBelow(x, l []float64, own level) {
	for _, alike := range own {
		// The longer of the two ways through the entries makes for fewer calls.
		if int(alike.count) > len(alike.rows) {
			for k := range alike.rows {
				c.apply(vec.Div, x, series{alike.entry(k), alike.firstStep, alike.count}, l, alike.diagonal())
			}
			continue
		}
		for j := range alike.count {
			offset := j * alike.firstStep
			below := series{alike.entry(0) + offset, alike.stride, int32(len(alike.rows))}
			c.apply(vec.Div, x, below, l, series{first: alike.first + offset})
		}
	}
}

// divideSides divides the elements of a right-hand side that go with a level by the diagonal of l.
func (c *calls) divideSides(x, l []float64, own level) {
	for _, alike := range own {
		c.apply(vec.Div, x, series{alike.position, alike.positionStep, alike.count}, l, alike.diagonal())
	}
}

func (c calls) run() { vec.Run(c, 0, math.MaxInt32) }

// Factorise leaves NaN, or 0 on the diagonal, in the lanes that are not positive definite.
func (w *Wide) Factorise(a []float64) func() {
	var all calls
	for k, own := range w.levels() {
		for _, alike := range own {
			all.apply(vec.Sqrt, a, alike.diagonal(), a, series{})
		}
		all.divideBelow(a, a, own)
		all.subtract(w.factorise(), k, k+1, a, a, a)
	}
	return all.run
}

// Pull is [Solver.Pull].
func (w *Wide) Pull(l, z []float64) func() {
	var all, halvings calls
	half := slices.Repeat([]float64{0.5}, vec.Lanes)
	for k, own := range slices.Backward(w.levels()) {
		all.subtract(w.pull(), 2*k, 2*k+1, z, z, l)
		all.divideBelow(z, l, own)
		all.subtract(w.pull(), 2*k+1, 2*k+2, z, z, l)
		for _, alike := range own {
			all.apply(vec.Div, z, alike.diagonal(), l, alike.diagonal())
			halvings.apply(vec.Mul, z, alike.diagonal(), half, series{})
		}
	}
	return append(all, halvings...).run
}

// Solve is [Solver.Solve].
func (w *Wide) Solve(l, x []float64) func() {
	var all calls
	for k, own := range w.levels() {
		all.divideSides(x, l, own)
		all.subtract(w.solve(), k, k+1, x, l, x)
	}
	return all.run
}

// SolveT is [Solver.SolveT].
func (w *Wide) SolveT(l, x []float64) func() {
	var all calls
	for k, own := range slices.Backward(w.levels()) {
		all.subtract(w.solveT(), k, k+1, x, l, x)
		all.divideSides(x, l, own)
	}
	return all.run
}

// SubtractOuter is [Solver.SubtractOuter].
func (w *Wide) SubtractOuter(l, left, right []float64) func() {
	var all calls
	all.subtract(w.outer(), 0, 2*len(w.levels()), l, left, right)
	return all.run
}
