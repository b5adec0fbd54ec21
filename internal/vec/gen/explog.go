package main

import "math"

const (
	mantissaBits = 52
	mantissaMask = 1<<mantissaBits - 1
	exponentBias = 1023
	oneBits      = exponentBias << mantissaBits

	// Adding rounder to a small number rounds it to an integer, and leaves that in the low bits.
	rounder = 3 << (mantissaBits - 1)

	ln2High = 0x1.62e42fefa39efp-1 // the float64 nearest to log(2)
)

// expParts splits exp(x) into p 2ⁿ with p near 1, and returns n + rounder. The
// reduction is from Cody and Waite, "Software Manual for the Elementary Functions", 1980.
func expParts(g *arith, x value) (p, rounded value) {
	rounded = g.plusProduct(g.number(rounder), x, g.number(math.Log2E))
	n := g.sub(rounded, g.number(rounder))
	r := g.minusProduct(x, n, g.number(ln2High))
	r = g.minusProduct(r, n, g.number(math.Ln2-ln2High))

	// exp(r) = 1 + r + r² (1/2! + r/3! + …)
	series := economize(func(i int) float64 { return 1 / math.Gamma(float64(i+3)) }, -math.Ln2/2, math.Ln2/2, 9)
	square := g.mul(r, r)
	return g.add(g.plusProduct(r, square, polynomial(g, series, r, square)), g.number(1)), rounded
}

func quickExp(g *arith, x value) value {
	x = g.load(x)
	g.escapeIf(g.compare(g.abs(x), notLess, g.number(708)))
	p, n := expParts(g, x)
	return g.addInt(p, g.shiftLeft(n, mantissaBits))
}

func exp(g *arith, x value) value {
	// Lanes that come to 0 are computed at 0, because underflow is slow on some processors.
	nonzero := g.compare(x, notLess, g.number(-745.14))
	p, n := expParts(g, g.keep(nonzero, g.smaller(g.number(710), x)))
	// 2ⁿ may be out of range, but its two halves are not.
	half := g.shiftRight(n, 1)
	for _, n := range []value{half, g.subInt(n, half)} {
		p = g.mul(p, g.addInt(g.shiftLeft(n, mantissaBits), g.bits(oneBits)))
	}
	return g.keep(nonzero, p)
}

// logNearOne is log(1 + f), for f from 1/√2 - 1 to √2 - 1, or to 1 if wide.
// With s = f / (2 + f) that is 2 atanh(s) = f - s (f - s² (2/3 + 2s²/5 + …)),
// in which the leading term is exact.
func logNearOne(g *arith, f value, wide bool) value {
	reach, degree := 3-2*math.Sqrt2, 6
	if wide {
		reach, degree = 1.0/3, 9
	}
	series := economize(func(i int) float64 { return 2 / float64(2*i+3) }, 0, reach*reach, degree)
	s := g.div(f, g.add(f, g.number(2)))
	z := g.mul(s, s)
	var sum value
	if wide {
		sum = polynomial(g, series, z, g.mul(z, z))
	} else {
		sum = horner(g, series, z) // the callers have no registers to spare
	}
	rest := g.fused(minusTimes, sum, z, f)
	return g.fused(minusTimes, rest, s, f)
}

// exponent returns the integer k + exponentBias for which x / 2ᵏ is between 1/√2 and √2.
func exponent(g *arith, x value) value {
	return g.shiftRight(g.addInt(x, g.bits(oneBits-math.Float64bits(1/math.Sqrt2))), mantissaBits)
}

// unbiased converts an integer k + exponentBias to the number k.
func unbiased(g *arith, k value) value {
	return g.sub(g.addInt(k, g.number(rounder)), g.number(rounder+exponentBias))
}

// logScaled is log(x 2ᵉ), for a positive normal x and an integer e, which may be nil.
func logScaled(g *arith, x, e value) value {
	k := exponent(g, x)
	m := g.subInt(g.addInt(x, g.bits(oneBits)), g.shiftLeft(k, mantissaBits))
	if e != nil {
		k = g.addInt(k, e)
	}
	return g.plusProduct(logNearOne(g, g.sub(m, g.number(1)), false), unbiased(g, k), g.number(math.Ln2))
}

// largest is the bound on the arguments of the quick logarithms. It keeps 2⁻ᵏ normal.
const largest = 0x1p1021

// escapeUnlessOrdinary passes normal positive numbers up to largest. Raising the
// exponent turns anything above into NaN or wraps it round, so one comparison is enough.
func escapeUnlessOrdinary(g *arith, x value) {
	const raise = 3
	g.escapeIf(g.compare(g.addInt(x, g.bits(raise<<mantissaBits)), notGreaterEqual, g.number(0x1p-1022*(1<<raise))))
}

func quickLog(g *arith, x value) value {
	x = g.load(x)
	escapeUnlessOrdinary(g, x)
	return logScaled(g, x, nil)
}

func log(g *arith, x value) value {
	const lift = 54
	tiny := g.compare(x, less, g.number(0x1p-1022))
	d := logScaled(g, g.choose(tiny, g.mul(x, g.number(1<<lift)), x), g.keep(tiny, g.bits(1<<64-lift)))
	return logLimits(g, x, d)
}

// logLimits mends d = log(x) where x is not positive and finite.
func logLimits(g *arith, x, d value) value {
	d = g.choose(g.compare(x, notLess, g.number(math.Inf(1))), x, d)
	d = g.choose(g.compare(x, less, g.number(0)), g.number(math.NaN()), d)
	return g.choose(g.isZero(x), g.number(math.Inf(-1)), d)
}

// log1pInRange reduces x to (1 + x) / 2ᵏ - 1 directly, and not by way of the rounded u = 1 + x.
func log1pInRange(g *arith, x, u value) value {
	k := exponent(g, u)
	scale := g.subInt(g.bits(2*oneBits), g.shiftLeft(k, mantissaBits))
	d := logNearOne(g, g.plusProduct(g.sub(scale, g.number(1)), scale, x), false)
	k = unbiased(g, k)
	return g.plusProduct(g.plusProduct(d, k, g.number(math.Ln2-ln2High)), k, g.number(ln2High))
}

func quickLog1p(g *arith, x value) value {
	x = g.load(x)
	u := g.add(x, g.number(1))
	escapeUnlessOrdinary(g, u)
	return log1pInRange(g, x, u)
}

func log1p(g *arith, x value) value {
	d := log1pInRange(g, g.load(x), g.add(g.number(1), x))
	d = g.choose(g.compare(g.number(largest), less, x), logScaled(g, g.load(x), nil), d)
	return logLimits(g, g.add(g.number(1), x), d)
}

// softplus has no special cases, because b = exp(-|a|) is between 0 and 1, or NaN.
func softplus(g *arith, a, b value) value {
	return g.add(logNearOne(g, g.load(b), true), g.larger(g.number(0), a))
}
