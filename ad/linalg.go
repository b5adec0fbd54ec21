package ad

import (
	"fmt"
	"math"
	"slices"

	"github.com/mcl-lang/mcl/internal/vec"
)

// product makes a matmul node, with the dimensions and flips in p.
func product(p attrs, a, b *node) *node {
	p.kind, p.size = matmul, checkSize(p.rows*p.cols)
	times := mul
	if p.zeroWins {
		times = mulZ
	}
	// The zeros of a diagonal matrix must not hide what is wrong with data.
	mayScale := func(x *node) bool { return x.varies() || x.all(vec.Finite) }
	switch {
	case p.inner == 0 || p.size == 0:
		return zeros(p.size)
	case p.size == 1:
		return summed(times(a, b))
	case a.size == 1 || b.size == 1:
		return times(a, b)
	case b.isOp(vec.Neg):
		return neg(product(p, a, b.args[0]))
	case p.rows == p.inner && !p.flipB && isDiagonal(a, p.rows) && mayScale(b):
		return times(gathered(a, table(p.size, func(i int) int { return i / p.cols * (p.rows + 1) })), b)
	case p.cols == p.inner && !p.flipA && isDiagonal(b, p.cols) && mayScale(a):
		return times(a, gathered(b, table(p.size, func(i int) int { return i % p.cols * (p.cols + 1) })))
	case p.rows == 1:
		// A vector always stands on the right.
		return product(attrs{rows: p.cols, inner: p.inner, cols: 1, flipA: !p.flipB, zeroWins: p.zeroWins}, b, a)
	case p.cols == 1:
		p.flipB = false
	case b.kind == matmul && b.inner == 1 && !p.flipB && p.inner == b.rows && p.cols == b.cols:
		// A (u vᵀ) = (A u) vᵀ, which makes the gradient of cholesky(K) @ z cheaper.
		left := product(attrs{rows: p.rows, inner: p.inner, cols: 1, flipA: p.flipA, zeroWins: p.zeroWins},
			a, b.args[0])
		return product(attrs{rows: p.rows, inner: 1, cols: p.cols, zeroWins: p.zeroWins}, left, b.args[1])
	}
	return newNode(p, nil, a, b)
}

// isDiagonal reports whether an n by n matrix is gathered with one constant 0 for all that is off its diagonal.
func isDiagonal(m *node, n int) bool {
	if m.kind != gather || n < 2 || !sliced(m, 1, 1).is(0) {
		return false
	}
	for i, at := range m.index {
		if i%(n+1) != 0 && at != m.index[1] {
			return false
		}
	}
	return true
}

// MatMul returns the matrix product. Either side may be a vector.
func (v Value) MatMul(w Value) Value {
	inner := w.shape[0]
	if v.Rank() > 2 || w.Rank() > 2 || v.shape[v.Rank()-1] != inner {
		panic(fmt.Sprintf("ad: cannot multiply shapes %v and %v", v.shape, w.shape))
	}
	rows, cols := count(v.shape[:v.Rank()-1]), count(w.shape[1:])
	shape := slices.Concat(v.shape[:v.Rank()-1], w.shape[1:])
	switch loop := innermost(v, w); {
	case loop != nil && (v.node.pending || w.node.pending):
		// Solve reads only elementwise work and sums.
	case w.loop == nil:
		return v.ByDistinctRows(func(left Value) Value {
			sizes := attrs{rows: left.loop.Len() * count(left.shape[:left.Rank()-1]), inner: inner, cols: cols}
			own := slices.Concat(left.shape[:left.Rank()-1], w.shape[1:])
			return Value{product(sizes, left.node, w.node), own, left.loop}
		})
	case v.loop == nil && cols == 1:
		n := product(attrs{rows: loop.Len(), inner: inner, cols: rows, flipB: true}, w.node, v.node)
		return Value{n, shape, loop}
	}
	left := v.Take(func(i int) int { return i/(cols*inner)*inner + i%inner }, rows*cols, inner)
	right := w.Take(func(i int) int { return i%inner*cols + i/inner%cols }, rows*cols, inner)
	if left.IsConst() != right.IsConst() && (left.node.all(vec.Finite) || right.node.all(vec.Finite)) {
		// The zeros of a fixed transition matrix then cost a scan nothing.
		return left.MulZ(right).SumLast().Reshape(shape...)
	}
	return left.Mul(right).SumLast().Reshape(shape...)
}

// Cholesky returns the lower triangular L with L Lᵀ = v, reading only the lower
// triangle of v. The result holds NaN if v is not positive definite.
func (v Value) Cholesky() Value {
	n := v.shape[0]
	if v.loop == nil || n == 0 {
		if fixed, factor := asScaledData(v.node); fixed != nil {
			return v.like(mul(v.like(fixed).Cholesky().node, apply(vec.Sqrt, factor)))
		}
		return v.like(newNode(attrs{kind: cholesky, size: v.node.size, rows: n}, nil, v.node))
	}
	// In a loop, work column by column, so that every operation spans the iterations.
	columns, rest := make([]Value, n), v
	for j := range columns {
		m := n - j
		pivot := rest.Part(0).Sqrt()
		below := rest.Take(func(i int) int { return (i + 1) * m }, m-1).Div(pivot)
		columns[j] = Concat(Scalar(0).Broadcast(j), pivot, below)
		rest = rest.Take(func(i int) int { return (i/(m-1)+1)*m + i%(m-1) + 1 }, m-1, m-1).Sub(outer(below, below))
	}
	return StackLast(columns...)
}

// WidestProduct returns the most terms that an element of any matrix product, factor or solution in the graph of v has.
func (v Value) WidestProduct() (terms int) {
	for _, n := range order(v.node) {
		switch n.kind {
		case matmul:
			terms = max(terms, n.inner)
		case cholesky:
			terms = max(terms, n.rows)
		case solveLower:
			if n.args[0].varies() {
				terms = max(terms, n.rows*(n.rows+1)/2)
			}
		default:
		}
	}
	return terms
}

// Factorised returns the matrix whose Cholesky factor v is, if it was made so. A test that makes it NaN is left out.
func (v Value) Factorised() (_ Value, ok bool) {
	n := v.node
	isGuard := func(n *node) bool { return n.isOp(vec.Where) && n.args[1].is(0) && n.args[2].all(math.IsNaN) }
	if n.isOp(vec.Add) {
		if i := slices.IndexFunc(n.args, isGuard); i >= 0 {
			n = n.args[1-i]
		}
	}
	if n.kind != cholesky {
		return Value{}, false
	}
	return v.like(n.args[0]), true
}

// asScaledData writes x as data times one varying number, if it was made so. Work on the data is then done once.
func asScaledData(x *node) (data, factor *node) {
	if (x.isOp(vec.Mul) || x.isOp(vec.Div)) && !x.args[0].varies() && x.args[0].size > 1 && x.args[1].size == 1 {
		return x.args[0], apply(x.op, number(1), x.args[1])
	}
	return nil, nil
}

func outer(a, b Value) Value { return a.Reshape(a.Size(), 1).MatMul(b.Reshape(1, b.Size())) }

// SolveLower returns L⁻¹ b, for a vector or a matrix b, where L is the lower triangle of v.
func (v Value) SolveLower(b Value) Value { return v.solve(b, false) }

// SolveLowerT returns L⁻ᵀ b, for a vector or a matrix b, where L is the lower triangle of v.
func (v Value) SolveLowerT(b Value) Value { return v.solve(b, true) }

func (v Value) solve(b Value, flipped bool) Value {
	n, cols := b.shape[0], count(b.shape[1:])
	switch {
	case b.Size() == 0:
		return b
	case v.loop == nil && b.loop == nil:
		return b.like(solved(v.node, b.node, n, flipped))
	case v.loop == nil && cols == 1 && !v.node.pending && !b.node.pending:
		sides := transposed(b.node, b.loop.Len(), n)
		return b.like(transposed(solved(v.node, sides, n, flipped), n, b.loop.Len()))
	}
	// Substitute row by row, taking each solved row out of those that are left.
	at := func(i, j int) int { return i*n + j }
	rest := b.Reshape(n, cols)
	reverse := func(x Value) Value {
		return x.Take(func(i int) int { return (n-1-i/cols)*cols + i%cols }, n, cols)
	}
	if flipped {
		at, rest = func(i, j int) int { return (n-1-j)*n + n - 1 - i }, reverse(rest)
	}
	rows := make([]Value, n)
	for j := range rows {
		rows[j] = rest.Row(0).Div(v.Part(at(j, j)))
		below := v.Take(func(i int) int { return at(j+1+i, j) }, n-j-1)
		rest = rest.Part(cols, n-j-1, cols).Sub(outer(below, rows[j]))
	}
	x := Stack(rows...)
	if flipped {
		x = reverse(x)
	}
	return x.Reshape(b.shape...)
}

func solved(l, b *node, n int, flipped bool) *node {
	return newNode(attrs{kind: solveLower, size: b.size, rows: n, cols: b.size / n, flipA: flipped}, nil, l, b)
}

// lowerPart keeps what is below the diagonal of an n by n matrix, and scales the diagonal.
func lowerPart(x *node, n int, diagonal float64) *node {
	mask := make([]float64, n*n)
	for i := range n {
		for j := range i {
			mask[i*n+j] = 1
		}
		mask[i*n+i] = diagonal
	}
	return mulZ(newConstant(mask), x)
}

// pullProduct returns the adjoint of argument i of a matmul. Where a Where has masked
// elements of bar, those must win over anything in the other argument.
func pullProduct(n *node, i int, bar *node, masked bool) *node {
	a, b := n.args[0], n.args[1]
	times := func(p attrs, left, right *node) *node {
		p.zeroWins = (masked || n.zeroWins) && !n.args[1-i].all(vec.Finite)
		return product(p, left, right)
	}
	switch {
	case i == 0 && n.flipA:
		return times(attrs{rows: n.inner, inner: n.cols, cols: n.rows, flipA: n.flipB, flipB: true}, b, bar)
	case i == 0:
		return times(attrs{rows: n.rows, inner: n.cols, cols: n.inner, flipB: !n.flipB}, bar, b)
	case n.flipB:
		return times(attrs{rows: n.cols, inner: n.rows, cols: n.inner, flipA: true, flipB: n.flipA}, bar, a)
	}
	return times(attrs{rows: n.inner, inner: n.rows, cols: n.cols, flipA: !n.flipA}, a, bar)
}

// pullSolve returns the adjoints of the matrix and of the right-hand side.
func pullSolve(x, bar *node) (ofL, ofB *node) {
	ofB = solved(x.args[0], bar, x.rows, !x.flipA)
	left, right := ofB, x
	if x.flipA {
		left, right = x, ofB
	}
	outer := product(attrs{rows: x.rows, inner: x.cols, cols: x.rows, flipB: true}, left, right)
	return neg(lowerPart(outer, x.rows, 1)), ofB
}
