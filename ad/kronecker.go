package ad

import "github.com/mcl-lang/mcl/internal/vec"

// A KroneckerSum is the square matrix Outer ⊗ Inner + Ridge·I, as a covariance over a full grid is.
type KroneckerSum struct{ Outer, Inner, Ridge Value }

// AsKroneckerSum returns the parts of a square matrix, if it was made so. Each factor has at least two rows.
func (v Value) AsKroneckerSum() (_ KroneckerSum, ok bool) {
	if v.loop != nil || v.Rank() != 2 || v.node.pending || !v.node.varies() {
		return KroneckerSum{}, false
	}
	n := v.shape[0]
	rest, ridge := withoutRidge(v.node, n)
	rest, factor := withoutFactors(rest)
	if !rest.isOp(vec.Mul) || rest.args[0].size != rest.size || rest.args[1].size != rest.size {
		return KroneckerSum{}, false
	}
	for inner := 2; 2*inner <= n; inner++ {
		outer := n / inner
		for side := 0; side < 2 && outer*inner == n; side++ {
			a := sourceOf(rest.args[side], func(i int) int { return i/n/inner*inner*n + i%n/inner*inner })
			b := sourceOf(rest.args[1-side], func(i int) int { return i/n%inner*n + i%n%inner })
			if a != nil && b != nil {
				return KroneckerSum{
					Outer: shaped(mul(a, factor), []int{outer, outer}, nil), Inner: shaped(b, []int{inner, inner}, nil),
					Ridge: Value{node: ridge},
				}, true
			}
		}
	}
	return KroneckerSum{}, false
}

// withoutRidge writes an n by n matrix as the rest plus one number on all its diagonal.
func withoutRidge(m *node, n int) (rest, ridge *node) {
	for side := 0; side < 2 && m.isOp(vec.Add); side++ {
		if own := diagonalNumber(m.args[side], n); own != nil {
			rest, ridge = withoutRidge(m.args[1-side], n)
			return rest, add(ridge, own)
		}
	}
	return m, number(0)
}

// diagonalNumber returns c if an n by n matrix is c I, and otherwise nil.
func diagonalNumber(m *node, n int) *node {
	if data, factor := asScaledData(m); data != nil {
		if own := diagonalNumber(data, n); own != nil {
			return mul(own, factor)
		}
		return nil
	}
	if m.size != n*n {
		return nil
	}
	onAndOff := sourceOf(m, func(i int) int { return min(i%(n+1), 1) })
	if onAndOff == nil || !sliced(m, 1, 1).is(0) {
		return nil
	}
	return sliced(m, 0, 1)
}

// withoutFactors writes x as the rest times one number.
func withoutFactors(x *node) (rest, factor *node) {
	for side := 0; side < 2 && x.isOp(vec.Mul); side++ {
		if x.args[side].size == 1 {
			rest, factor = withoutFactors(x.args[1-side])
			return rest, mul(factor, x.args[side])
		}
	}
	return x, number(1)
}

// sourceOf returns the elements of x that are their own first, if each other element is a copy of its first.
func sourceOf(x *node, first func(i int) int) *node {
	var isCopy func(i, j int) bool
	switch {
	case x.kind == gather:
		isCopy = func(i, j int) bool { return x.index[i] == x.index[j] || sliced(x, i, 1).equals(sliced(x, j, 1)) }
	case x.kind == constant && len(x.data) == x.size:
		isCopy = func(i, j int) bool { return x.data[i] == x.data[j] }
	default:
		return nil
	}
	var firsts []int32
	for i := range x.size {
		if !isCopy(i, first(i)) {
			return nil
		}
		if first(i) == i {
			firsts = append(firsts, int32(i))
		}
	}
	return gathered(x, firsts)
}
