package dense

import (
	"math"

	"github.com/mcl-lang/mcl/internal/vec"
)

// All of these halve their matrix until it is small, so that nearly all their work is in products (Gustavson 1997).

// base is the size at which halving stops.
const base = 16

func half(n int) int { return (n/2 + base - 1) / base * base }

// byColumns solves for a band of the columns of x at a time, since those do not depend on each other.
func (w *Workspace) byColumns(solve func(w *Workspace, l, x Matrix), l, x Matrix) {
	w.each((x.Cols+band-1)/band, float64(l.Rows)*float64(l.Rows*x.Cols)/2, func(own *Workspace, i int) {
		solve(own, l, x.Part(0, i*band, x.Rows, min(band, x.Cols-i*band)))
	})
}

// SolveLower sets x = L⁻¹ x, where L is the lower triangle of l.
func (w *Workspace) SolveLower(l, x Matrix) {
	if x.Cols > band {
		w.byColumns((*Workspace).SolveLower, l, x)
		return
	}
	if l.Rows <= base {
		w.substitute(l, x, false)
		return
	}
	first, below, last := l.splitLower(half(l.Rows))
	top, bottom := x.splitRows(first.Rows)
	w.SolveLower(first, top)
	w.Subtract(bottom, below, top)
	w.SolveLower(last, bottom)
}

// SolveLowerT sets x = L⁻ᵀ x.
func (w *Workspace) SolveLowerT(l, x Matrix) {
	if x.Cols > band {
		w.byColumns((*Workspace).SolveLowerT, l, x)
		return
	}
	if l.Rows <= base {
		w.substitute(l.T(), x, true)
		return
	}
	first, below, last := l.splitLower(half(l.Rows))
	top, bottom := x.splitRows(first.Rows)
	w.SolveLowerT(last, bottom)
	w.Subtract(top, below.T(), bottom)
	w.SolveLowerT(first, top)
}

// substitute solves with a small triangle, for eight columns at a time.
func (w *Workspace) substitute(t, x Matrix, upper bool) {
	n := t.Rows
	if n == 0 {
		return
	}
	memory := grown(&w.edge, 2*n*lanes)
	solution, sides := memory[:n*lanes], memory[n*lanes:]
	calls := w.calls[:2*n]
	for step := range n {
		i, first := step, 0
		if upper {
			i, first = n-1-step, n-step
		}
		factors := w.triangle[step*base:]
		for k := range step {
			factors[k] = -*t.At(i, first+k)
		}
		row := vec.Blocks(solution[i*lanes:], vec.Stride{})
		calls[2*step] = vec.Call{
			Op: vec.MatVec, N: 1, Inner: step, Dst: row, C: vec.Blocks(sides[i*lanes:], vec.Stride{}),
			A: vec.Numbers(factors, vec.Stride{Inner: 1}), B: vec.Blocks(memory[first*lanes:], vec.Stride{Inner: 1}),
		}
		for lane := range lanes {
			w.pivots[i*lanes+lane] = *t.At(i, i)
		}
		calls[2*step+1] = vec.Call{Op: vec.Div, N: 1, Dst: row, A: row, B: vec.Blocks(w.pivots[i*lanes:], vec.Stride{})}
	}
	for left := 0; left < x.Cols; left += lanes {
		columns := x.Part(0, left, n, min(lanes, x.Cols-left))
		pack(sides, columns)
		vec.Run(calls, 0, 1)
		unpack(columns, solution)
	}
}

// Cholesky replaces the lower triangle of a, in row-major order, by the L for which L Lᵀ = a. It spoils what lies
// above that. It fails if a is not positive definite.
func (w *Workspace) Cholesky(a Matrix) (ok bool) {
	if a.Rows <= base {
		return smallCholesky(a)
	}
	first, below, last := a.splitLower(half(a.Rows))
	if !w.Cholesky(first) {
		return false
	}
	w.SolveLower(first, below.T())
	w.SubtractLower(last, below, below.T())
	return w.Cholesky(last)
}

func smallCholesky(a Matrix) (ok bool) {
	for i := range a.Rows {
		row := a.row(i)
		for j := range i + 1 {
			rest, other := row[j], a.row(j)
			for k := range j {
				rest -= row[k] * other[k]
			}
			switch {
			case j < i:
				row[j] = rest / other[j]
			case rest > 0:
				row[j] = math.Sqrt(rest)
			default:
				return false
			}
		}
	}
	return true
}

// SolveSymmetric replaces z, in row-major order, by the symmetric Z for which Z L has the lower triangle that z had.
// If that was the inverse of L's diagonal, Z is the inverse of L Lᵀ (Takahashi, Fagan and Chin 1973).
func (w *Workspace) SolveSymmetric(l, z Matrix) {
	if l.Rows <= base {
		smallSymmetric(l, z)
		return
	}
	n := half(l.Rows)
	_, _, lastOfL := l.splitLower(n)
	_, below, last := z.splitLower(n)
	w.SolveSymmetric(lastOfL, last)
	w.ExtendSymmetric(l.Part(0, 0, l.Rows, n), z.Part(0, 0, z.Rows, n), last)
	z.Part(0, n, n, below.Rows).copyFrom(below.T())
}

// ExtendSymmetric is SolveSymmetric for the first columns of l and z, given the square of Z that follows them.
func (w *Workspace) ExtendSymmetric(l, z, last Matrix) {
	firstOfL, belowOfL := l.splitRows(l.Cols)
	first, below := z.splitRows(l.Cols)
	w.Subtract(below, last, belowOfL)
	w.SolveLowerT(firstOfL, below.T())
	w.SubtractLower(first, below.T(), belowOfL)
	w.SolveSymmetric(firstOfL, first)
}

func smallSymmetric(l, z Matrix) {
	for j := l.Rows - 1; j >= 0; j-- {
		for i := l.Rows - 1; i >= j; i-- {
			row := z.row(i)
			rest := row[j]
			for k := j + 1; k < l.Rows; k++ {
				rest -= row[k] * *l.At(k, j)
			}
			row[j] = rest / *l.At(j, j)
			*z.At(j, i) = row[j]
		}
	}
}
