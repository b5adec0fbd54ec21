package sparse

import (
	"math"

	"github.com/mcl-lang/mcl/internal/dense"
)

// A Solver works with the factors of one pattern. It serves one goroutine.
type Solver struct {
	*Pattern
	dense   dense.Workspace
	scratch []float64
}

// NewSolver returns one for the pattern.
func (p *Pattern) NewSolver() *Solver { return &Solver{Pattern: p} }

// SetThreads lets its large panels use so many.
func (v *Solver) SetThreads(threads int) { v.dense.Threads = threads }

// temporary returns a matrix of arbitrary numbers, which is good until the next call.
func (v *Solver) temporary(rows, cols int) dense.Matrix {
	if len(v.scratch) < rows*cols {
		v.scratch = make([]float64, rows*cols)
	}
	return dense.New(v.scratch, rows, cols)
}

func (p *Pattern) numbers(all []float64, s int32) []float64 {
	return all[p.supernodes[s].offset:p.supernodes[s+1].offset]
}

func (p *Pattern) panel(all []float64, s int32) dense.Matrix {
	numbers, width := p.numbers(all, s), int(p.width(s))
	return dense.New(numbers, len(numbers)/width, width)
}

func split(panel dense.Matrix) (square, below dense.Matrix) {
	return panel.Part(0, 0, panel.Cols, panel.Cols), panel.Part(panel.Cols, 0, panel.Rows-panel.Cols, panel.Cols)
}

// aim returns what an update of a supernode with so many rows below needs: the target's numbers, the distance between
// its rows, and the place among those of each row from the update's first on.
func (p *Pattern) aim(all []float64, u update, height int) (target []float64, down int, places []int32) {
	return p.numbers(all, u.target), int(p.width(u.target)), p.relative[u.relative:][:height-int(u.first)]
}

// Factorise replaces a matrix by its factor. It fails unless the matrix is positive definite.
func (v *Solver) Factorise(a []float64) (ok bool) {
	for s := range v.count() {
		if v.width(s) == 1 {
			ok = v.factoriseColumn(a, s)
		} else {
			ok = v.factorisePanel(a, s)
		}
		if !ok {
			return false
		}
	}
	return true
}

func (v *Solver) factoriseColumn(a []float64, s int32) (ok bool) {
	column := v.numbers(a, s)
	if !(column[0] > 0) {
		return false
	}
	column[0] = math.Sqrt(column[0])
	below, inverse := column[1:], 1/column[0]
	for i := range below {
		below[i] *= inverse
	}
	for _, u := range v.updatesOf(s) {
		target, down, places := v.aim(a, u, len(below))
		own := below[u.first:]
		for i, place := range places {
			row, factor := target[int(place)*down:], own[i]
			for j, col := range places[:min(i+1, int(u.end-u.first))] {
				row[col] -= factor * own[j]
			}
		}
	}
	return true
}

func (v *Solver) factorisePanel(a []float64, s int32) (ok bool) {
	square, below := split(v.panel(a, s))
	if !v.dense.Cholesky(square) {
		return false
	}
	v.dense.SolveLower(square, below.T())
	change := v.temporary(below.Rows, below.Rows)
	clear(change.Data)
	v.dense.SubtractLower(change, below, below.T())
	for _, u := range v.updatesOf(s) {
		target, down, places := v.aim(a, u, below.Rows)
		for i, place := range places {
			row, own := target[int(place)*down:], change.Data[(int(u.first)+i)*change.Down+int(u.first):]
			for j, col := range places[:min(i+1, int(u.end-u.first))] {
				row[col] += own[j]
			}
		}
	}
	return true
}

// Pull replaces the derivatives of some function by the entries of a factor with those by the entries of its matrix.
// Those of half the log determinant are the selected inverse, with its diagonal halved.
//
// It solves Z L = L̄ for a symmetric Z, from the last column to the first (Takahashi, Fagan and Chin 1973).
func (v *Solver) Pull(l, z []float64) {
	for s := v.count() - 1; s >= 0; s-- {
		if v.width(s) == 1 {
			v.pullColumn(l, z, s)
		} else {
			v.dense.ExtendSymmetric(v.panel(l, s), v.panel(z, s), v.gatherSquare(z, s))
		}
	}
	for s := range v.count() {
		numbers, width := v.numbers(z, s), int(v.width(s))
		for i := range width {
			numbers[i*width+i] /= 2
			clear(numbers[i*width+i+1 : (i+1)*width])
		}
	}
}

func (v *Solver) pullColumn(l, z []float64, s int32) {
	factor, column := v.numbers(l, s), v.numbers(z, s)
	for _, u := range v.updatesOf(s) {
		target, down, places := v.aim(z, u, len(column)-1)
		ofL, own, cols := factor[1+u.first:], column[1+u.first:], int(u.end-u.first)
		for i, place := range places {
			row, sum := target[int(place)*down:], 0.0
			for j, col := range places[:min(i, cols)] {
				sum += row[col] * ofL[j]
				own[j] -= row[col] * ofL[i]
			}
			if i < cols {
				sum += row[place] * ofL[i]
			}
			own[i] -= sum
		}
	}
	inverse := 1 / factor[0]
	for i := 1; i < len(column); i++ {
		column[i] *= inverse
		column[0] -= column[i] * factor[i]
	}
	column[0] *= inverse
}

// gatherSquare returns the symmetric part of z whose rows and columns are those below a supernode.
func (v *Solver) gatherSquare(z []float64, s int32) dense.Matrix {
	height := len(v.rowsBelow(s))
	square := v.temporary(height, height)
	for _, u := range v.updatesOf(s) {
		target, down, places := v.aim(z, u, height)
		own := square.Data[int(u.first)*(height+1):]
		for i, place := range places {
			row := target[int(place)*down:]
			for j, col := range places[:min(i+1, int(u.end-u.first))] {
				own[i*height+j] = row[col]
			}
		}
	}
	square.Symmetrise()
	return square
}
