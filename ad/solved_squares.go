package ad

import "slices"

// reduceSolved returns Σ weights·x² at a cost that does not depend on the number of
// columns, if x is L⁻¹ B and each row of B is a linear form in single numbers, as in a
// multivariate normal. Then B = Θ D for data D, which can give way to its triangular factor.
func reduceSolved(x, weights *node) *node {
	if x.kind == gather && inverted(x.index, x.args[0].size) != nil {
		x = x.args[0]
	}
	weight, uniform := weights.uniform()
	if x.kind != solveLower || !uniform || x.cols < max(fewestRows, 2*x.rows) {
		return nil
	}
	forms, data := rowForms(x.args[1], x.rows, x.cols)
	width := len(data)
	if forms == nil || 2*width > x.cols {
		return nil
	}
	factor, column := make([]float64, width*width), make([]float64, width)
	for j := range x.cols {
		for k := range data {
			column[k] = data[k][j]
		}
		rotateInto(factor, column)
	}
	// Term by term, so that each is one operation on all the rows.
	sides, transpose := zeros(x.rows*width), transposed(newConstant(factor), width, width)
	for k := range forms[0] {
		var bases, rows []*node
		for _, form := range forms {
			bases, rows = append(bases, form[k].basis), append(rows, sliced(transpose, form[k].data*width, width))
		}
		rowOfEach := table(sides.size, func(i int) int { return i / width })
		sides = add(sides, mul(joined(rows...), gathered(joined(bases...), rowOfEach)))
	}
	reduced := solved(x.args[0], sides, x.rows, x.flipA)
	return scaled(weight, summed(mul(reduced, reduced)))
}

// A formTerm is a single number times one of a list of rows of data.
type formTerm struct {
	basis *node
	data  int
}

// rowForms writes each row of a matrix as a sum of equally many terms, or returns nil.
func rowForms(matrix *node, rows, cols int) (forms [][]formTerm, data [][]float64) {
	positions := table(matrix.size, func(i int) int { return i })
	if matrix.kind == gather {
		matrix, positions = matrix.args[0], matrix.index
	}
	for i := range rows {
		var terms []formTerm
		for _, c := range linearForm(selectRows(matrix, positions[i*cols:(i+1)*cols])) {
			if c.basis.size > 1 || len(data) > maxBases {
				return nil, nil
			}
			row := make([]float64, cols)
			for j := range row {
				row[j] = c.coefficient(j)
			}
			at := slices.IndexFunc(data, func(other []float64) bool { return slices.Equal(other, row) })
			if at < 0 {
				at, data = len(data), append(data, row)
			}
			terms = append(terms, formTerm{c.basis, at})
		}
		forms = append(forms, terms)
		if terms == nil || len(terms) != len(forms[0]) {
			return nil, nil
		}
	}
	return forms, data
}
