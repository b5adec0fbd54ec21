package ad

import (
	"math"
	"slices"

	"github.com/mcl-lang/mcl/internal/vec"
)

// maxBases bounds the columns of a linear form, whose QR factor costs their square for each row.
const maxBases = 500

// A column is one term of a linear form: data times a basis, which is one number
// or depends on the row only through the indices of gathers.
type column struct {
	basis       *node
	coefficient func(row int) float64
}

// linearForm writes x as a sum of columns, or returns nil.
func linearForm(x *node) []column {
	forms, isBasis := map[*node][]column{}, map[*node]bool{}
	one := number(1)
	for _, n := range orderBy(rowArgs, []*node{x}) {
		isBasis[n] = n.sameInEveryRow() || n.kind == gather ||
			n.kind == elementwise && !slices.ContainsFunc(n.args, func(arg *node) bool { return !isBasis[arg] })
		switch {
		case n.all(vec.Finite):
			forms[n] = []column{{one, elementOf(n)}}
		case !n.varies():
			return nil
		case isBasis[n]:
			forms[n] = []column{{unrepeated(n), func(int) float64 { return 1 }}}
		case n.dataProduct() && !n.flipA && n.args[0].all(vec.Finite):
			matrix := n.args[0].floats()
			for k := range n.inner {
				forms[n] = append(forms[n], column{sliced(n.args[1], k, 1), func(row int) float64 {
					return matrix[row*n.inner+k]
				}})
			}
		case n.kind == elementwise && n.fn == nil:
			forms[n] = combineForms(n, forms, isBasis)
		}
		if len(forms[n]) > maxBases {
			return nil
		}
	}
	return forms[x]
}

func elementOf(constant *node) func(row int) float64 {
	data := constant.data
	return func(row int) float64 { return data[min(row, len(data)-1)] }
}

func combineForms(n *node, forms map[*node][]column, isBasis map[*node]bool) []column {
	a, b := n.args[0], n.args[len(n.args)-1]
	if forms[a] == nil || forms[b] == nil {
		return nil
	}
	rebased := func(form []column, change func(basis *node) *node) []column {
		form = slices.Clone(form)
		for k := range form {
			form[k].basis = change(form[k].basis)
		}
		return form
	}
	switch {
	case n.op == vec.Add:
		return addForms(forms[a], forms[b])
	case n.op == vec.Sub:
		return addForms(forms[a], scaleForm(forms[b], number(-1)))
	case n.op == vec.Neg:
		return scaleForm(forms[a], number(-1))
	case n.op == vec.Mul && !a.varies():
		return scaleForm(forms[b], a)
	case n.op == vec.Mul && isBasis[a]:
		return rebased(forms[b], func(basis *node) *node { return mul(basis, a) })
	case (n.op == vec.Mul || n.op == vec.Div) && isBasis[b]:
		return rebased(forms[a], func(basis *node) *node { return apply(n.op, basis, b) })
	}
	return nil
}

func scaleForm(form []column, by *node) []column {
	factor, scaled := elementOf(by), make([]column, len(form))
	for k, c := range form {
		scaled[k] = column{c.basis, func(row int) float64 { return factor(row) * c.coefficient(row) }}
	}
	return scaled
}

func addForms(a, b []column) []column {
	sum := slices.Clone(a)
	for _, c := range b {
		k := slices.IndexFunc(a, func(other column) bool { return other.basis.equals(c.basis) })
		if k < 0 {
			sum = append(sum, c)
			continue
		}
		first := sum[k].coefficient
		sum[k].coefficient = func(row int) float64 { return first(row) + c.coefficient(row) }
	}
	return sum
}

// reduceSquares returns Σ weights·x² at a cost that does not depend on the number
// of rows, if x is a linear form, and otherwise nil. An orthogonal transformation
// keeps the sum: it leaves each group of rows that gather the same elements one
// row for each gathered basis, and all groups together one for each other basis.
func reduceSquares(x, weights *node) *node {
	// Rows of weight 0 may be NaN.
	x, weights = weightedRows(x, weights, x.size)
	if x.size < fewestRows {
		return nil
	}
	sign := math.Copysign(1, slices.Min(weights.data))
	if !weights.all(func(w float64) bool { return sign*w >= 0 }) {
		return nil
	}
	form := linearForm(x)
	// Gathered bases go first, and the constant last, where its row is the residual.
	rank := func(c column) int { return min(c.basis.size, 2) + min(int(c.basis.kind), 1) }
	slices.SortStableFunc(form, func(a, b column) int { return rank(b) - rank(a) })
	var gatheredBases, scalarBases []*node
	for _, c := range form {
		if c.basis.size > 1 {
			gatheredBases = append(gatheredBases, c.basis)
		} else {
			scalarBases = append(scalarBases, c.basis)
		}
	}
	own, width := len(gatheredBases), len(form)
	keys, ok := keysOf(gatheredBases...)
	if form == nil || !ok || width > x.size/2 {
		return nil
	}
	group, firsts := keys.classes(x.size, x.size*3/4/max(own, 1))
	if group == nil {
		return nil
	}

	groupFactors, commonFactor := make([]float64, len(firsts)*own*width), make([]float64, (width-own)*(width-own))
	row, rootWeight := make([]float64, width), elementOf(apply(vec.Sqrt, scaled(sign, weights)))
	for i, g := range group {
		w := rootWeight(i)
		for k, c := range form {
			row[k] = w * c.coefficient(i)
		}
		rotateInto(groupFactors[int(g)*own*width:][:own*width], row)
		rotateInto(commonFactor, row[own:])
	}

	scalars, count := joined(scalarBases...), width-own
	common := product(attrs{rows: count, inner: count, cols: 1}, newConstant(commonFactor), scalars)
	total := summed(mul(common, common))
	// Row r of every group's factor makes one vector, which starts at basis r.
	for r := range own {
		entries := func(from, n int) *node {
			index := table(len(firsts)*n, func(i int) int { return (i/n*own+r)*width + from + i%n })
			return gathered(newConstant(groupFactors), index)
		}
		rows := product(attrs{rows: len(firsts), inner: count, cols: 1}, entries(own, count), scalars)
		for k := r; k < own; k++ {
			rows = add(rows, mul(entries(k, 1), selectRows(gatheredBases[k], firsts)))
		}
		total = add(total, summed(mul(rows, rows)))
	}
	return scaled(sign, total)
}

// rotateInto adds a row to an upper triangular factor by Givens rotations (Golub
// and Van Loan, section 6.5.3). The row keeps what the factor has no rows for.
func rotateInto(factor, row []float64) {
	for k := 0; k*len(row) < len(factor); k++ {
		if row[k] == 0 {
			continue
		}
		upper, lower := factor[k*len(row)+k:(k+1)*len(row)], row[k:]
		length := math.Sqrt(upper[0]*upper[0] + lower[0]*lower[0])
		if !(length > 1e-150 && length < 1e150) {
			length = math.Hypot(upper[0], lower[0])
		}
		cos, sin := upper[0]/length, lower[0]/length
		for j, u := range upper {
			upper[j], lower[j] = cos*u+sin*lower[j], cos*lower[j]-sin*u
		}
	}
}
