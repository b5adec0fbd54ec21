package main

import "slices"

// horner is Σ c[i] xⁱ.
func horner(g *arith, c []float64, x value) value {
	sum := g.number(c[len(c)-1])
	for _, coefficient := range slices.Backward(c[:len(c)-1]) {
		sum = g.mulAdd(sum, x, g.number(coefficient))
	}
	return sum
}

// polynomial is Σ c[i] xⁱ, given x². Its even and odd terms are summed side by
// side, which takes no more operations than Horner's rule and half the time.
func polynomial(g *arith, c []float64, x, square value) value {
	var sums [2]value
	for i, coefficient := range slices.Backward(c) {
		if sum := &sums[i%2]; *sum == nil {
			*sum = g.number(coefficient)
		} else {
			*sum = g.mulAdd(*sum, square, g.number(coefficient))
		}
	}
	return g.mulAdd(sums[1], x, sums[0])
}

// economize returns a polynomial of the given degree that is nearly the best
// approximation to Σ term(i) xⁱ between low and high. It cancels each higher
// term with a Chebyshev polynomial (Lanczos, "Applied Analysis", 1956).
//
// The conversions forbid fused arithmetic, so that every processor generates the same code.
func economize(term func(i int) float64, low, high float64, degree int) []float64 {
	const terms = 20
	slope, offset := 2/(high-low), (low+high)/(low-high)
	chebyshev := [terms][terms]float64{{1}, {offset, slope}}
	for n := 2; n < terms; n++ {
		for i := range n {
			chebyshev[n][i] += float64(2*offset*chebyshev[n-1][i]) - chebyshev[n-2][i]
			chebyshev[n][i+1] = 2 * slope * chebyshev[n-1][i]
		}
	}
	var change [terms]float64
	for n := terms - 1; n > degree; n-- {
		amount := (term(n) + change[n]) / chebyshev[n][n]
		for i := range n {
			change[i] -= float64(amount * chebyshev[n][i])
		}
	}
	c := make([]float64, degree+1)
	for i := range c {
		c[i] = term(i) + change[i]
	}
	return c
}
