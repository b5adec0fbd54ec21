package sparse

import (
	"math"
	"sync"

	"github.com/mcl-lang/mcl/internal/vec"
)

// MostWideProducts bounds a factorisation at full width, whose plans take 36 bytes for each product.
const MostWideProducts = 1 << 22

// A Wide does what a [Solver] does for eight matrices at once, each number being a block. Right-hand sides are vectors.
// Each method binds its work to some memory, and returns the function that does it. It is safe for concurrent use.
type Wide struct {
	*Pattern
	factorise, pull, solve, solveT, outer func() plan
}

// A plan lists the products of an operation, as the indices that vec.SubIndexed takes. They come in runs, such as one
// for each column.
type plan struct {
	indices []int32
	starts  []int32
}

func (p *plan) begin() { p.starts = append(p.starts, int32(len(p.indices))) }

func (p *plan) add(target, left, right int32) { p.indices = append(p.indices, target, left, right) }

// A column has its diagonal at first, and then an entry for each of its rows, stride apart.
type column struct {
	position, first, stride int32
	rows                    []int32
}

func (c column) entry(k int) int32 { return c.first + c.stride*int32(k+1) }

func (p *Pattern) column(j int32) column {
	s := p.owner[j]
	c := column{position: j, first: p.at(j, j), stride: p.width(s), rows: p.rowsBelow(s)}
	if end := p.supernodes[s+1].first; j+1 < end {
		c.rows = nil
		for i := j + 1; i < end; i++ {
			c.rows = append(c.rows, i)
		}
		c.rows = append(c.rows, p.rowsBelow(s)...)
	}
	return c
}

// NewWide returns one for the pattern. It makes each plan when that is first needed.
func (p *Pattern) NewWide() *Wide {
	planned := func(add func(to *plan, c column)) func() plan {
		return sync.OnceValue(func() (whole plan) {
			for j := range int32(len(p.place)) {
				whole.begin()
				add(&whole, p.column(j))
			}
			whole.begin()
			return whole
		})
	}
	byRow := func(add func(to *plan, c column, row, entry int32)) func() plan {
		return planned(func(to *plan, c column) {
			for k, row := range c.rows {
				add(to, c, row, c.entry(k))
			}
		})
	}
	return &Wide{
		Pattern: p, factorise: planned(p.planOuterProduct), pull: planned(p.planPull),
		solve:  byRow(func(to *plan, c column, row, entry int32) { to.add(row, entry, c.position) }),
		solveT: byRow(func(to *plan, c column, row, entry int32) { to.add(c.position, entry, row) }),
		outer: planned(func(to *plan, c column) {
			to.add(c.first, c.position, c.position)
			for k, row := range c.rows {
				to.add(c.entry(k), row, c.position)
			}
		}),
	}
}

func (p *Pattern) planOuterProduct(to *plan, c column) {
	for a, row := range c.rows {
		for b, col := range c.rows[:a+1] {
			to.add(p.at(row, col), c.entry(a), c.entry(b))
		}
	}
}

// planPull has two runs for each column: for the entries below the diagonal, and then for that.
func (p *Pattern) planPull(to *plan, c column) {
	for b, col := range c.rows {
		for a, row := range c.rows {
			to.add(c.entry(a), p.at(row, col), c.entry(b))
		}
	}
	to.begin()
	for k := range c.rows {
		to.add(c.first, c.entry(k), c.entry(k))
	}
}

// calls are kernels in the making.
type calls []vec.Call

func blocksAt(x []float64, first, stride int32) vec.Operand {
	return vec.Blocks(x[first*vec.Lanes:], vec.Stride{Step: int(stride)})
}

// subtract adds the runs of a plan from first up to end.
func (c *calls) subtract(p plan, first, end int32, dst, left, right []float64) {
	if indices := p.indices[p.starts[first]:p.starts[end]]; len(indices) > 0 {
		*c = append(*c, vec.Call{
			Op: vec.SubIndexed, N: len(indices) / 3, C: vec.Indices(indices, vec.Stride{Step: 3, Inner: 1}),
			Dst: blocksAt(dst, 0, 0), A: blocksAt(left, 0, 0), B: blocksAt(right, 0, 0),
		})
	}
}

// divide divides so many blocks by the diagonal of a column of l.
func (c *calls) divide(x []float64, first, stride int32, count int, l []float64, by column) {
	if count > 0 {
		own := blocksAt(x, first, stride)
		*c = append(*c, vec.Call{Op: vec.Div, N: count, Dst: own, A: own, B: blocksAt(l, by.first, 0)})
	}
}

func (c calls) run() { vec.Run(c, 0, math.MaxInt32) }

// Factorise leaves NaN, or 0 on the diagonal, in the lanes that are not positive definite.
func (w *Wide) Factorise(a []float64) func() {
	var all calls
	for j := range int32(len(w.place)) {
		c := w.column(j)
		pivot := blocksAt(a, c.first, 0)
		all = append(all, vec.Call{Op: vec.Sqrt, N: 1, Dst: pivot, A: pivot})
		all.divide(a, c.entry(0), c.stride, len(c.rows), a, c)
		all.subtract(w.factorise(), j, j+1, a, a, a)
	}
	return all.run
}

// Pull is [Solver.Pull].
func (w *Wide) Pull(l, z []float64) func() {
	var all, halvings calls
	half := blocksAt([]float64{0.5, 0.5, 0.5, 0.5, 0.5, 0.5, 0.5, 0.5}, 0, 0)
	for j := int32(len(w.place)) - 1; j >= 0; j-- {
		c := w.column(j)
		all.subtract(w.pull(), 2*j, 2*j+1, z, z, l)
		all.divide(z, c.entry(0), c.stride, len(c.rows), l, c)
		all.subtract(w.pull(), 2*j+1, 2*j+2, z, z, l)
		all.divide(z, c.first, 0, 1, l, c)
		own := blocksAt(z, c.first, 0)
		halvings = append(halvings, vec.Call{Op: vec.Mul, N: 1, Dst: own, A: own, B: half})
	}
	return append(all, halvings...).run
}

// Solve is [Solver.Solve].
func (w *Wide) Solve(l, x []float64) func() {
	var all calls
	for j := range int32(len(w.place)) {
		all.divide(x, j, 0, 1, l, w.column(j))
		all.subtract(w.solve(), j, j+1, x, l, x)
	}
	return all.run
}

// SolveT is [Solver.SolveT].
func (w *Wide) SolveT(l, x []float64) func() {
	var all calls
	for j := int32(len(w.place)) - 1; j >= 0; j-- {
		all.subtract(w.solveT(), j, j+1, x, l, x)
		all.divide(x, j, 0, 1, l, w.column(j))
	}
	return all.run
}

// SubtractOuter is [Solver.SubtractOuter].
func (w *Wide) SubtractOuter(l, left, right []float64) func() {
	var all calls
	all.subtract(w.outer(), 0, int32(len(w.place)), l, left, right)
	return all.run
}
