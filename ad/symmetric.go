package ad

// symmetricSolution returns the symmetric H for which H L and B have the same lower triangle,
// where L is a Cholesky factor. From the last column to the first, each follows from those after
// it, as in the inverse of Takahashi, Fagan and Chin (1973). This takes n³/3 products.
func symmetricSolution(l, b *node, n int) *node {
	return newNode(attrs{kind: solveSymmetric, size: l.size, rows: n}, nil, l, b)
}

// pullCholesky uses that A = L Lᵀ gives L the adjoint H L, where H is A's adjoint plus its transpose.
func pullCholesky(l, bar *node) *node {
	return lowerPart(symmetricSolution(l, bar, l.rows), l.rows, 0.5)
}

// pullSymmetric returns the adjoints of L and of B. The second is the forward derivative of
// the factorisation (Murray 2016, "Differentiation of the Cholesky decomposition").
func pullSymmetric(h, bar *node) (ofL, ofB *node) {
	l, n := h.args[0], h.rows
	square := attrs{rows: n, inner: n, cols: n}
	half := solved(l, add(bar, transposed(bar, n, n)), n, false)
	ofB = product(square, l, lowerPart(solved(l, transposed(half, n, n), n, false), n, 0.5))
	return neg(lowerPart(product(square, h, ofB), n, 1)), ofB
}
