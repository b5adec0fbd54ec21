package stdlib

import "math"

// The cdfs here and in special_tails.go return log odds: one number that holds
// both tails to full relative accuracy, however small either is.

var (
	// gammaOdds takes log x and the shape.
	gammaOdds = newFormula(func(x jets) jet { return incompleteGamma(x[0], x[1]) }, gammaBySeries)
	// betaOdds takes the log odds of x, and the two shapes.
	betaOdds = newFormula(func(x jets) jet { return incompleteBeta(x[0], x[1], x[2]) }, betaBySeries)
)

func isShape(a jet) bool { return a.v > 0 && a.v <= math.MaxFloat64 }

// lgammaStep returns log Γ(x + h) − log Γ(x) for 0 < h ≤ 1, accurately where h is small.
func lgammaStep(x, h jet) jet {
	switch {
	case x.v < 1:
		return lgammaStep(x.shift(1), h).sub(h.div(x).log1p())
	case h.v > x.v/100:
		return x.add(h).through(lgammaAt).sub(x.through(lgammaAt))
	}
	var sum jet
	for k := 8; k > 0; k-- {
		derivative := x.through(func(order int, x float64) float64 { return lgammaAt(k+order, x) })
		sum = sum.add(derivative).mul(h).scale(1 / float64(k))
	}
	return sum
}

// logPower returns a log r − a (r − 1), given a (r − 1) and log r. Only the first is precise near r = 1.
func logPower(a, excess, logRatio jet) jet {
	if math.Abs(excess.v) < a.v/2 {
		u := excess.div(a)
		return a.mul(u.log1p().sub(u))
	}
	return a.mul(logRatio).sub(excess)
}

// logPeak returns log(aᵃ e⁻ᵃ / Γ(a)).
func logPeak(a jet) jet {
	return a.log().scale(0.5).shift(-logRootTwoPi).sub(a.through(stirlingErrorAt))
}

// In the next two, x and bx = b x belong to the beta function. Gamma is the limit at x = 0.

// smallShapeSeries returns the log of the sum in DLMF 8.17.7.
// It is of the order of a, so its complement is accurate too.
func smallShapeSeries(a, x, bx jet) jet {
	var sum jet
	for m, power := 1.0, fixedJet(1); ; m++ {
		power = power.mul(x.sub(bx.scale(1 / m)))
		term := power.div(a.shift(m))
		sum = sum.add(term)
		if term.isLostIn(sum) {
			return a.mul(sum).log1p()
		}
	}
}

// lowerFraction returns the log of the continued fraction of DiDonato and Morris (1992),
// in which nothing cancels given gap = a − (a + b) x.
func lowerFraction(a, x, bx, gap jet) jet {
	return continuedFraction(a.div(a.shift(1)).mul(gap.shift(1)), func(m float64) (jet, jet) {
		before, middle := a.shift(m-1), a.shift(2*m-1)
		shared := bx.sub(x.scale(m)).div(middle).scale(m)
		rest := a.shift(m).div(middle.shift(2)).mul(gap.shift(1 + 2*m).sub(x.scale(m)))
		return before.div(middle).mul(before.mul(x).add(bx)).mul(shared), shared.shift(m).add(rest)
	}).log()
}

// nearlyNormal returns the log odds of the cdf at a gap below the mean, for a distribution with the given variance
// and a skewness of 2 lean / sd (Cornish and Fisher 1938). It serves near the mean of a huge shape,
// where a continued fraction is slow and this is off by less than the rounding of x makes it.
func nearlyNormal(gap, variance, lean jet) (odds jet, ok bool) {
	if !(variance.v > 1e12 && math.Abs(gap.v) < 8*math.Sqrt(variance.v)) {
		return odds, false
	}
	sd := variance.log().scale(0.5).exp()
	z := gap.neg().div(sd)
	z = z.sub(z.mul(z).shift(-1).mul(lean).div(sd).scale(1. / 3))
	return z.logPhi().sub(z.neg().logPhi()), true
}

const tinyShape = 1e-250

func incompleteGamma(logX, a jet) jet {
	x := logX.exp()
	switch {
	case !isShape(a):
		return fixedJet(math.NaN())
	case math.IsInf(logX.v, 0) || math.IsInf(x.v, 1):
		return fixedJet(math.Copysign(math.Inf(1), logX.v))
	case a.v < tinyShape:
		// The upper tail is in proportion to the shape, but would lose its digits to underflow.
		return incompleteGamma(logX, fixedJet(tinyShape)).sub(a.log().shift(-math.Log(tinyShape)))
	case a.v < 1 && x.v < 2:
		return a.mul(logX).sub(lgammaStep(fixedJet(1), a)).add(smallShapeSeries(a, jet{}, x)).odds()
	}
	gap := a.sub(x)
	if odds, ok := nearlyNormal(gap, a, fixedJet(1)); ok {
		return odds
	}
	front := logPower(a, gap.neg(), logX.sub(a.log())).add(logPeak(a))
	if gap.v >= 0 {
		return front.sub(lowerFraction(a, jet{}, x, gap)).odds()
	}
	// Legendre's continued fraction for the upper tail.
	upper := continuedFraction(gap.neg().shift(1), func(m float64) (jet, jet) {
		return a.shift(-m).scale(m), gap.neg().shift(1 + 2*m)
	})
	return front.sub(upper.log()).odds().neg()
}

func incompleteBeta(odds, a, b jet) jet {
	switch {
	case !isShape(a) || !isShape(b):
		return fixedJet(math.NaN())
	case math.IsInf(odds.v, 0):
		return fixedJet(odds.v)
	case odds.v > math.Log1p(a.v)-math.Log1p(b.v):
		return incompleteBeta(odds.neg(), b, a).neg()
	}
	logX, logY := odds.logSigmoid(), odds.neg().logSigmoid()
	x := logX.exp()
	bx := b.mul(x)
	if a.v < 1 {
		front := a.mul(logX).add(lgammaStep(b, a)).sub(lgammaStep(fixedJet(1), a))
		return front.add(smallShapeSeries(a, x, bx)).odds()
	}
	gap := a.mul(logY.exp()).sub(bx)
	share := fixedJet(1).div(a.div(b).shift(1)) // b / (a + b)
	if odds, ok := nearlyNormal(gap, a.mul(share), share.scale(2).shift(-1)); ok {
		return odds
	}
	powers := logPower(a, gap.neg(), logX.add(b.div(a).log1p())).add(logPower(b, gap, logY.add(a.div(b).log1p())))
	peak := logPeak(a).add(logPeak(b)).sub(logPeak(a.add(b)))
	return powers.add(peak).sub(lowerFraction(a, x, bx, gap)).odds()
}
