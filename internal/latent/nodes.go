package latent

import (
	"math"
	"sync"

	"github.com/mcl-lang/mcl/ad"
	"github.com/mcl-lang/mcl/internal/sparse"
)

// factorNodes are the sparse operations on one pattern, as nodes of a graph. They have first derivatives.
// At full width their right-hand sides must be vectors.
type factorNodes struct {
	*sparse.Pattern
	// diagonal has where each row's own entry lies, and rows has the row at each place in the order of elimination.
	diagonal, rows []int32

	cholesky, pull, solve, solveT, negatedOuter ad.Foreign
}

func newFactorNodes(p *sparse.Pattern) *factorNodes {
	f := &factorNodes{Pattern: p, rows: make([]int32, len(p.Places()))}
	for i, place := range p.Places() {
		f.diagonal, f.rows[place] = append(f.diagonal, p.Index(int32(i), int32(i))), int32(i)
	}
	solvers := sync.Pool{New: func() any { return p.NewSolver() }}
	with := func(work func(s *sparse.Solver, dst []float64, args [][]float64)) func([]float64, [][]float64, int) {
		return func(dst []float64, args [][]float64, threads int) {
			s := solvers.Get().(*sparse.Solver)
			s.SetThreads(threads)
			work(s, dst, args)
			solvers.Put(s)
		}
	}
	f.cholesky.Threaded = with(func(s *sparse.Solver, l []float64, args [][]float64) {
		copy(l, args[0])
		if !s.Factorise(l) {
			l[f.diagonal[f.rows[0]]] = math.NaN()
		}
	})
	f.cholesky.Pull = func(_ int, _ []ad.Value, l, bar ad.Value) ad.Value { return f.pull.Apply(l.Shape(), l, bar) }
	f.pull.Threaded = with(func(s *sparse.Solver, z []float64, args [][]float64) {
		copy(z, args[1])
		s.Pull(args[0], z)
	})
	f.solve.Threaded = with(func(s *sparse.Solver, x []float64, args [][]float64) {
		copy(x, args[1])
		s.Solve(args[0], x)
	})
	f.solveT.Threaded = with(func(s *sparse.Solver, x []float64, args [][]float64) {
		copy(x, args[1])
		s.SolveT(args[0], x)
	})
	f.negatedOuter.Threaded = with(func(s *sparse.Solver, l []float64, args [][]float64) {
		clear(l)
		s.SubtractOuter(l, args[0], args[1])
	})
	f.bindWide()
	f.solve.Pull, f.solveT.Pull = f.pullSolve(false), f.pullSolve(true)
	return f
}

// bindWide gives the nodes their forms for eight points, unless the factor is so dense that panels do better.
func (f *factorNodes) bindWide() {
	const call, product = 30, 2 // nanoseconds
	columns := float64(len(f.rows))
	work, pass := ad.Lanes*f.Work(), ad.Lanes*(2*float64(f.Size())+6*columns)
	if products := f.Products(); product*products < work && products < sparse.MostWideProducts {
		work, pass = product*products+12*columns, product*float64(f.Size())+8*columns
		wide := f.NewWide()
		inPlace := func(copied int, bind func(dst, l []float64) func()) func([]float64, [][]float64) func() {
			return func(dst []float64, args [][]float64) func() {
				run := bind(dst, args[0])
				return func() {
					copy(dst, args[copied])
					run()
				}
			}
		}
		f.cholesky.Wide = inPlace(0, func(dst, _ []float64) func() { return wide.Factorise(dst) })
		f.pull.Wide = inPlace(1, func(z, l []float64) func() { return wide.Pull(l, z) })
		f.solve.Wide = inPlace(1, func(x, l []float64) func() { return wide.Solve(l, x) })
		f.solveT.Wide = inPlace(1, func(x, l []float64) func() { return wide.SolveT(l, x) })
		f.negatedOuter.Wide = func(l []float64, args [][]float64) func() {
			run := wide.SubtractOuter(l, args[0], args[1])
			return func() {
				clear(l)
				run()
			}
		}
	}
	f.cholesky.Work, f.pull.Work = call+work, call+2*work
	f.solve.Work, f.solveT.Work, f.negatedOuter.Work = call+pass, call+pass, call+pass
}

func (f *factorNodes) pullSolve(transposed bool) func(i int, args []ad.Value, x, bar ad.Value) ad.Value {
	return func(i int, args []ad.Value, x, bar ad.Value) ad.Value {
		l := args[0]
		ofSides := f.solved(l, bar, !transposed)
		switch {
		case i == 1:
			return ofSides
		case transposed:
			return f.negatedOuter.Apply(l.Shape(), x, ofSides)
		}
		return f.negatedOuter.Apply(l.Shape(), ofSides, x)
	}
}

// solved returns L⁻¹ sides, or L⁻ᵀ sides.
func (f *factorNodes) solved(l, sides ad.Value, transposed bool) ad.Value {
	if transposed {
		return f.solveT.Apply(sides.Shape(), l, sides)
	}
	return f.solve.Apply(sides.Shape(), l, sides)
}
