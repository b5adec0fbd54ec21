package sparse

import (
	"gonum.org/v1/gonum/floats"

	"github.com/mcl-lang/mcl/internal/dense"
)

// The right-hand sides here are in row-major order, with their rows in the order of elimination.

// sides is such a matrix.
type sides struct {
	data []float64
	cols int
}

func (p *Pattern) sidesOf(data []float64) sides { return sides{data, len(data) / len(p.place)} }

func (x sides) row(i int32) []float64 { return x.data[int(i)*x.cols:][:x.cols] }

// own returns the rows that match the columns of a supernode.
func (p *Pattern) own(x sides, s int32) dense.Matrix {
	return dense.New(x.data[int(p.supernodes[s].first)*x.cols:], int(p.width(s)), x.cols)
}

// gatherBelow returns a copy of the rows that match those below a supernode.
func (v *Solver) gatherBelow(x sides, s int32) dense.Matrix {
	rows := v.rowsBelow(s)
	copies := v.temporary(len(rows), x.cols)
	for k, i := range rows {
		copy(copies.Data[k*x.cols:], x.row(i))
	}
	return copies
}

func (p *Pattern) solveColumn(l []float64, x sides, s int32) {
	column, rows, first := p.numbers(l, s), p.rowsBelow(s), int(p.supernodes[s].first)
	inverse := 1 / column[0]
	for j := range x.cols {
		own := x.data[first*x.cols+j] * inverse
		x.data[first*x.cols+j] = own
		for k, i := range rows {
			x.data[int(i)*x.cols+j] -= column[1+k] * own
		}
	}
}

func (p *Pattern) solveColumnT(l []float64, x sides, s int32) {
	column, rows, first := p.numbers(l, s), p.rowsBelow(s), int(p.supernodes[s].first)
	inverse := 1 / column[0]
	for j := range x.cols {
		own := x.data[first*x.cols+j]
		for k, i := range rows {
			own -= column[1+k] * x.data[int(i)*x.cols+j]
		}
		x.data[first*x.cols+j] = own * inverse
	}
}

// solveVector serves one right-hand side, for which packing a panel would cost more than its products.
func (p *Pattern) solveVector(l, x []float64, s int32) {
	panel, width := p.numbers(l, s), int(p.width(s))
	own := x[p.supernodes[s].first:][:width]
	for i := range own {
		row := panel[i*width:]
		own[i] = (own[i] - floats.Dot(row[:i], own[:i])) / row[i]
	}
	for k, i := range p.rowsBelow(s) {
		x[i] -= floats.Dot(panel[(width+k)*width:][:width], own)
	}
}

func (p *Pattern) solveVectorT(l, x []float64, s int32) {
	panel, width := p.numbers(l, s), int(p.width(s))
	own := x[p.supernodes[s].first:][:width]
	for k, i := range p.rowsBelow(s) {
		floats.AddScaled(own, -x[i], panel[(width+k)*width:][:width])
	}
	for i := width - 1; i >= 0; i-- {
		row := panel[i*width:]
		own[i] /= row[i]
		floats.AddScaled(own[:i], -own[i], row[:i])
	}
}

// Solve sets x = L⁻¹ x.
func (v *Solver) Solve(l, data []float64) {
	x := v.sidesOf(data)
	for s := range v.count() {
		if v.width(s) == 1 {
			v.solveColumn(l, x, s)
			continue
		}
		if x.cols == 1 {
			v.solveVector(l, data, s)
			continue
		}
		square, below := split(v.panel(l, s))
		v.dense.SolveLower(square, v.own(x, s))
		later := v.gatherBelow(x, s)
		v.dense.Subtract(later, below, v.own(x, s))
		for k, i := range v.rowsBelow(s) {
			copy(x.row(i), later.Data[k*x.cols:])
		}
	}
}

// SolveT sets x = L⁻ᵀ x.
func (v *Solver) SolveT(l, data []float64) {
	x := v.sidesOf(data)
	for s := v.count() - 1; s >= 0; s-- {
		if v.width(s) == 1 {
			v.solveColumnT(l, x, s)
			continue
		}
		if x.cols == 1 {
			v.solveVectorT(l, data, s)
			continue
		}
		square, below := split(v.panel(l, s))
		v.dense.Subtract(v.own(x, s), below.T(), v.gatherBelow(x, s))
		v.dense.SolveLowerT(square, v.own(x, s))
	}
}

// SubtractOuter subtracts a bᵀ from the entries of a matrix in the layout of a factor.
func (v *Solver) SubtractOuter(l, left, right []float64) {
	a, b := v.sidesOf(left), v.sidesOf(right)
	for s := range v.count() {
		if v.width(s) == 1 {
			column, own := v.numbers(l, s), b.row(v.supernodes[s].first)
			column[0] -= floats.Dot(a.row(v.supernodes[s].first), own)
			for k, i := range v.rowsBelow(s) {
				column[1+k] -= floats.Dot(a.row(i), own)
			}
			continue
		}
		square, below := split(v.panel(l, s))
		v.dense.SubtractLower(square, v.own(a, s), v.own(b, s).T())
		v.dense.Subtract(below, v.gatherBelow(a, s), v.own(b, s).T())
	}
}
