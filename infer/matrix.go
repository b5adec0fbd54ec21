package infer

import (
	"math"

	"gonum.org/v1/gonum/mat"

	"github.com/mcl-lang/mcl/internal/vec"
)

// A matrix has rows that are padded with zeros to whole blocks, so that the
// vector kernels can multiply it many times faster than gonum does.
type matrix struct {
	rows, cols, stride int
	data               []float64
}

func newMatrix(rows, cols int) matrix {
	stride := vec.Padded(cols)
	return matrix{rows, cols, stride, vec.Aligned(rows * stride)}
}

// row returns row i with its padding.
func (m matrix) row(i int) []float64 { return m.data[i*m.stride : (i+1)*m.stride] }

func (m matrix) transposed() matrix {
	t := newMatrix(m.cols, m.rows)
	for i := range m.rows {
		for j, x := range m.row(i)[:m.cols] {
			t.data[j*t.stride+i] = x
		}
	}
	return t
}

// times returns the call that multiplies m into eight vectors at once.
func (m matrix) times(dst, src []float64) vec.Call {
	return vec.Call{Op: vec.MatVec, N: m.rows, Inner: m.cols, Dst: each(dst),
		A: vec.Numbers(m.data, vec.Stride{Step: m.stride, Inner: 1}), B: vec.Blocks(src, vec.Stride{Inner: 1})}
}

// mul returns m b.
func (m matrix) mul(b matrix) matrix {
	return multiply(m.rows, m.data, vec.Stride{Step: m.stride, Inner: 1}, b)
}

// transposedTimes returns mᵀ b.
func (m matrix) transposedTimes(b matrix) matrix {
	return multiply(m.cols, m.data, vec.Stride{Step: 1, Inner: m.stride}, b)
}

func multiply(rows int, a []float64, stride vec.Stride, b matrix) matrix {
	c, blocks := newMatrix(rows, b.cols), b.stride/Lanes
	calls := []vec.Call{{Op: vec.MatVec, N: rows, Inner: b.rows,
		Dst: vec.Blocks(c.data, vec.Stride{Jump: 1, Step: blocks}),
		A:   vec.Numbers(a, stride), B: vec.Blocks(b.data, vec.Stride{Jump: 1, Inner: blocks})}}
	for at := 0; at < blocks && rows > 0; at++ {
		vec.Run(calls, at, rows)
	}
	return c
}

// gram returns m mᵀ, with a ridge on the diagonal in proportion to it.
func (m matrix) gram(ridge float64) *mat.SymDense {
	g := mat.NewSymDense(m.rows, nil)
	for i := range m.rows {
		for j := range i + 1 {
			g.SetSym(i, j, vec.Dot(m.row(i), m.row(j)))
		}
		g.SetSym(i, i, g.At(i, i)*(1+ridge))
	}
	return g
}

// orthonormalise applies modified Gram–Schmidt to the rows, and drops those that add nothing.
func (m matrix) orthonormalise() matrix {
	kept := 0
	for i := range m.rows {
		row := m.row(i)
		before := vec.Dot(row, row)
		for j := range kept {
			vec.Combine(row, 1, row, -vec.Dot(row, m.row(j)), m.row(j))
		}
		if after := vec.Dot(row, row); after > 1e-14*before {
			vec.Combine(m.row(kept), 1/math.Sqrt(after), row, 0, row)
			kept++
		}
	}
	m.rows = kept
	return m
}
