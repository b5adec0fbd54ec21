package stdlib

import (
	"math"
	"slices"

	"github.com/mcl-lang/mcl/ad"
)

func linearAlgebraEntries() []Entry {
	a, b := Param{Name: "A", kind: square}, Param{Name: "b", kind: vectors}
	sameAxes, number := Traits{layout: axesOf("A")}, Traits{layout: noAxes}
	return append([]Entry{
		arrayEntry("transpose", "transpose([[1, 2, 3], [4, 5, 6]])",
			"Swaps the rows and columns of a matrix, or of each one in an array.",
			defineTranspose, Param{Name: "A"}).with(Traits{layout: transposedAxes, Moves: true}),
		arrayEntry("cholesky", "cholesky([[4, 2], [2, 10]])",
			"The lower triangular L with L @ transpose(L) = A, for a symmetric, positive definite A.",
			defineCholesky, a).with(Traits{layout: axesOf("A"), Factor: true}),
		arrayEntry("solve", "solve([[2, 1], [1, 3]], [3, 5])",
			"The x with A @ x = b, for a square A and a vector or matrix b.",
			defineSolve, a, b).with(Traits{layout: solvedAxes("A")}),
		arrayEntry("solve_lower", "solve_lower([[2, 0], [1, 3]], [2, 7])",
			"The x with L @ x = b, for a lower triangular L. It is quicker than solve.",
			defineSolveLower, Param{Name: "L", kind: square}, b).with(Traits{layout: solvedAxes("L")}),
		arrayEntry("inverse", "inverse([[2, 1], [1, 3]])", "The inverse of a square matrix.",
			func(c *call) (ad.Value, error) { return c.ofRegular(inverseOf) }, a).with(Traits{layout: transposedAxes}),
		arrayEntry("logdet", "logdet([[2, 1], [1, 3]])", "The log of the absolute value of the determinant.",
			func(c *call) (ad.Value, error) { return c.ofRegular(logAbsDet) }, a).with(number),
		arrayEntry("trace", "trace([[2, 1], [1, 3]])", "The sum of the diagonal.",
			ofOne(func(a ad.Value) ad.Value { return diagonalOf(a).Sum() }), a).with(number),
		arrayEntry("kron", "kron(eye(2), [[1, 2], [3, 4]])",
			"The Kronecker product: a block A[i, j] * B for each element of A.",
			ofTwo(kronecker), Param{Name: "A", kind: matrix}, Param{Name: "B", kind: matrix}).
			with(Traits{layout: kroneckerAxes}),
		arrayEntry("matrix_exp", "matrix_exp([[-1, 1], [2, -2]])",
			"The matrix exponential. It is NaN if the sizes of the elements add up to more than 1e9.",
			ofOne(matrixExp), a).with(sameAxes),
	}, eigenEntries()...)
}

func defineTranspose(c *call) (ad.Value, error) {
	if a := c.array("A"); a.Rank() >= 2 {
		return a.Transpose(), nil
	}
	return ad.Value{}, c.unfit("A", "be a matrix").withHelp(
		"a vector may stand on either side of @ as it is, and outer(a, b) gives the outer product")
}

func defineCholesky(c *call) (ad.Value, error) {
	a := c.array("A")
	if err := finite.check(a, c.get("A").position, "the A of cholesky"); err != nil {
		return ad.Value{}, err
	}
	l, symmetric := a.Cholesky(), isSymmetric(a)
	switch {
	case fails(symmetric) && !fails(hasPositiveDiagonal(a)):
		return ad.Value{}, c.unfit("A", "be symmetric")
	case a.IsConst() && fails(hasPositiveDiagonal(l)):
		return ad.Value{}, c.unfit("A", "be positive definite").withHelp(
			"if only rounding is to blame, add a little to the diagonal: A + 1e-9 * eye(len(A))")
	}
	return orNaN(symmetric, l), nil
}

func kronecker(a, b ad.Value) ad.Value {
	rows, cols := b.Shape()[0], b.Shape()[1]
	height, width := a.Shape()[0]*rows, a.Shape()[1]*cols
	factors := a.Take(func(i int) int { return i/width/rows*lastLength(a) + i%width/cols }, height, width)
	return factors.Mul(b.Take(func(i int) int { return i/width%rows*cols + i%cols }, height, width))
}

// checkSides checks the right-hand side b of a system with the named matrix.
func (c *call) checkSides(matrix string) error {
	if c.array("b").Rank() > 2 {
		return c.unfit("b", "be a vector or a matrix")
	}
	return c.agree(matrix, "b")
}

func defineSolveLower(c *call) (ad.Value, error) {
	if err := c.checkSides("L"); err != nil {
		return ad.Value{}, err
	}
	l := c.array("L")
	lower := isNegligible(aboveDiagonal(l), l.Abs())
	switch {
	case fails(lower):
		return ad.Value{}, c.unfit("L", "be lower triangular").withHelp("solve takes any square matrix")
	case fails(num(0).Less(diagonalOf(l).Abs())):
		return ad.Value{}, c.unfit("L", "not be singular, but has 0 on its diagonal")
	}
	return orNaN(lower, l.SolveLower(c.array("b"))), nil
}

func defineSolve(c *call) (ad.Value, error) {
	if err := c.checkSides("A"); err != nil {
		return ad.Value{}, err
	}
	return c.ofRegular(func(a ad.Value) ad.Value { return solveSquare(a, c.array("b")) })
}

// ofRegular applies f to the argument A, unless that is singular data.
func (c *call) ofRegular(f func(a ad.Value) ad.Value) (ad.Value, error) {
	a := c.array("A")
	if err := finite.check(a, c.get("A").position, "the A of "+c.entry.Name); err != nil {
		return ad.Value{}, err
	}
	for matrix := range slices.Chunk(a.Floats(), max(a.Size(), 1)) {
		if isSingular(matrix, lastLength(a)) {
			return ad.Value{}, c.unfit("A", "not be singular, but its rows are linearly dependent")
		}
	}
	return f(a), nil
}

func inverseOf(a ad.Value) ad.Value {
	return solveSquare(a, diagonalMatrix(num(1).Broadcast(lastLength(a))))
}

// isSmallSystem reports whether elimination in the graph, which runs as vector
// kernels and can be part of a recurrence, is better than a call to LAPACK.
func isSmallSystem(a ad.Value) bool {
	return !a.IsConst() && (lastLength(a) <= 4 || lastLength(a) <= 12 && a.Loop() != nil)
}

// solveSquare returns A⁻¹ b, which is NaN if A is singular.
func solveSquare(a, b ad.Value) ad.Value {
	n := lastLength(a)
	switch {
	case b.Size() == 0:
		return b
	case a.IsConst() && !b.IsConst():
		return inverseOf(a).MatMul(b)
	case isSmallSystem(a):
		x, _ := eliminate(a, b.Reshape(n, b.Size()/n))
		return x.Reshape(b.Shape()...)
	}
	cols := b.Size() / n
	solver := &ad.Foreign{Eval: func(dst []float64, args [][]float64) {
		copy(dst, args[1])
		if f, ok := factorLU(args[0], n); ok {
			f.solve(dst, cols)
			return
		}
		for i := range dst {
			dst[i] = math.NaN()
		}
	}}
	solver.Pull = func(i int, args []ad.Value, x, bar ad.Value) ad.Value {
		ofB := solver.Apply([]int{n, cols}, args[0].Reshape(n, n).Transpose(), bar)
		if i == 1 {
			return ofB
		}
		return ofB.MatMul(x.Reshape(n, cols).Transpose()).Neg()
	}
	return solver.Apply(b.Shape(), a, b)
}

// logAbsDet returns log |det A|, which is NaN if A is singular.
func logAbsDet(a ad.Value) ad.Value {
	n := lastLength(a)
	switch {
	case n == 0:
		return num(0)
	case isSmallSystem(a):
		_, pivots := eliminate(a, num(0).Broadcast(n, 0))
		return pivots.Abs().Log().Sum()
	}
	return (&ad.Foreign{
		Eval: func(dst []float64, args [][]float64) {
			dst[0] = math.NaN()
			if f, ok := factorLU(args[0], n); ok {
				dst[0] = f.logAbsDet()
			}
		},
		Pull: func(_ int, args []ad.Value, _, bar ad.Value) ad.Value {
			return inverseOf(args[0].Reshape(n, n).Transpose()).MulZ(bar.Reshape())
		},
	}).Apply(nil, a)
}

// eliminate solves A x = b by Gaussian elimination with partial pivoting, in which rows change places by Where.
func eliminate(a, b ad.Value) (x, pivots ad.Value) {
	n := lastLength(a)
	rows, leads := make([]ad.Value, n), make([]ad.Value, n)
	for i := range rows {
		rows[i] = ad.Concat(a.Row(i), b.Row(i))
	}
	// Each step drops the column that it has cleared.
	for j := range rows {
		for i := j + 1; i < n; i++ {
			swap := rows[j].Part(0).Abs().Less(rows[i].Part(0).Abs())
			rows[j], rows[i] = ad.Where(swap, rows[i], rows[j]), ad.Where(swap, rows[j], rows[i])
		}
		leads[j] = orNaN(num(0).Less(rows[j].Part(0).Abs()), rows[j].Part(0))
		rows[j] = restOf(rows[j], 1).Div(leads[j])
		for i, row := range rows {
			if i != j {
				rows[i] = restOf(row, 1).Sub(row.Part(0).Mul(rows[j]))
			}
		}
	}
	return ad.Stack(rows...), ad.Stack(leads...)
}
