package stdlib

import "math"

// hankelFrom is the x from which Hankel's expansion reaches rounding at the orders below 2.
const hankelFrom = 25

// besselJ returns J for x of 0 or more. Its work grows with the order, and is refused beyond mostTerms.
func besselJ(nu, x jet) jet {
	whole := math.Floor(nu.v)
	base := nu.shift(-whole)
	switch {
	case nu.v < 0 && isFixedWhole(nu):
		return besselJ(nu.neg(), x).scale(parity(nu.v))
	case x.v == 0:
		return besselAtZero(nu, x, -1)
	case math.IsInf(x.v, 1):
		return fixedJet(0)
	case nu.v >= 0 && x.v*x.v <= 4*(nu.v+1):
		return logFirstTerm(nu, x).exp().mul(besselSeries(nu, x, -1))
	case math.Abs(whole) > mostTerms:
		return undefinedJet()
	case nu.v < 0:
		return stepOrders(besselJ(base.shift(1), x), besselJ(base, x), base, x, whole)
	case x.v < hankelFrom || x.v < nu.v:
		return millerJ(base, x, int(whole))
	case whole == 0:
		return hankelJ(base, x)
	}
	return stepOrders(hankelJ(base, x), hankelJ(base.shift(1), x), base.shift(1), x, whole-1)
}

// stepOrders goes so many orders up or down from J at nu, given the one behind it. That is stable while the order is
// below x, and towards negative orders, where J grows.
func stepOrders(behind, at, nu, x jet, steps float64) jet {
	for k := 0.0; k < math.Abs(steps); k++ {
		if math.IsInf(at.v, 0) {
			return at.scale(parity(steps - k)) // it has overflowed, and only alternates from here on
		}
		behind, at = at, nu.shift(math.Copysign(k, steps)).scale(2).div(x).mul(at).sub(behind)
	}
	return at
}

// millerJ returns J of the order base + n by Miller's backward recurrence, scaled by Neumann's series for (x/2)^base
// (Gautschi 1967).
func millerJ(base, x jet, n int) jet {
	const huge = 0x1p300
	var above, wanted, sum jet
	at, twoOverX := fixedJet(1), fixedJet(2).div(x)
	for k := int(max(float64(n), x.v) + 20 + 14*math.Cbrt(x.v)); k > 0; k-- {
		order := base.shift(float64(k))
		if half := float64(k / 2); k%2 == 0 {
			sum = sum.mul(base.shift(half)).scale(1 / (half + 1)).add(order.mul(at))
		}
		above, at = at, order.mul(twoOverX).mul(at).sub(above)
		if k-1 == n {
			wanted = at
		}
		if math.Abs(at.v) > huge {
			above, at = above.scale(1/huge), at.scale(1/huge)
			wanted, sum = wanted.scale(1/huge), sum.scale(1/huge)
		}
	}
	return wanted.div(sum.add(at)).mul(logFirstTerm(base, x).exp())
}

// hankelJ is Hankel's expansion for large x (DLMF 10.17.3).
func hankelJ(nu, x jet) jet {
	square, term := nu.mul(nu).scale(4), fixedJet(1)
	sums := [2]jet{term}
	for k := 1; k <= 2*hankelFrom; k++ {
		odd := float64(2*k - 1)
		term = term.mul(square.shift(-odd * odd)).div(x).scale(float64(k%2*2-1) / float64(8*k))
		sums[k%2] = sums[k%2].add(term)
		if max(math.Abs(term.v), math.Abs(term.d1), math.Abs(term.d2), math.Abs(term.d12)) < 1e-18 {
			break
		}
	}
	// The phase is kept apart from x, whose rounding would swallow it.
	phase := nu.shift(0.5).scale(math.Pi / 2)
	p, q, cos, sin := sums[0], sums[1], phase.cos(), phase.sin()
	wave := x.cos().mul(p.mul(cos).add(q.mul(sin))).add(x.sin().mul(p.mul(sin).sub(q.mul(cos))))
	height := math.Sqrt(2/math.Pi) / math.Sqrt(x.v)
	return wave.mul(x.chain(height, -0.5*height/x.v, 0.75*height/x.v/x.v))
}
