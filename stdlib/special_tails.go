package stdlib

import "math"

// Each of these takes x, then the arguments named, and returns the log odds of the cdf.
var (
	// df
	studentOdds = newFormula(func(x jets) jet {
		z := x[0]
		return nearLimit(x[1], 1+z.v*z.v, func(df jet) jet { return studentTail(z, df) },
			func() jet { return z.logPhi().sub(z.neg().logPhi()) })
	}, studentBySeries)
	// shape
	skewNormalOdds = newFormula(func(x jets) jet { return skewNormalTail(x[0], x[1]) }, nil)
	// kappa, its logScaledBessel
	vonMisesOdds = newFormula(func(x jets) jet { return vonMisesTail(x[0], x[1], x[2]) }, nil)
	// log rate
	poissonOdds = newFormula(func(x jets) jet { return incompleteGamma(x[1], x[0].shift(1)).neg() }, poissonBySeries)
	// n, log odds of a success
	binomialOdds = newFormula(func(x jets) jet {
		if x[0].v >= x[1].v {
			return fixedJet(math.Inf(1))
		}
		return incompleteBeta(x[2].neg(), x[1].sub(x[0]), x[0].shift(1))
	}, nil)
	// log mean, phi
	negBinomialOdds = newFormula(func(x jets) jet {
		next, logMean := x[0].shift(1), x[1]
		return nearLimit(x[2], next.v+math.Exp(logMean.v), func(phi jet) jet {
			return incompleteBeta(phi.log().sub(logMean), phi, next)
		},
			func() jet { return incompleteGamma(logMean, next).neg() })
	}, negBinomialBySeries)
	// n, a, b
	betaBinomialOdds = newFormula(func(x jets) jet { return betaBinomialTail(x[0].v, x[1].v, x[2], x[3]) }, nil)
)

// nearLimit returns f(n), which tends to a limit once n dwarfs the given scale. Far out
// it is linear in 1/n, and taking it so keeps the derivative by n from cancelling.
func nearLimit(n jet, scale float64, f func(n jet) jet, limit func() jet) jet {
	far := 1e7 * scale
	if n.v < far {
		return f(n)
	}
	y := limit()
	if math.IsInf(n.v, 1) || math.IsInf(y.v, 0) {
		return y
	}
	return y.add(f(fixedJet(far)).sub(y).mul(fixedJet(far).div(n)))
}

func studentTail(z, df jet) jet {
	half := fixedJet(0.5)
	switch {
	case !isShape(df):
		return fixedJet(math.NaN())
	case z.v*z.v < 1e-6*min(df.v, 1):
		// A Taylor series carries the derivatives through 0.
		height := lgammaStep(df.scale(0.5), half).sub(df.scale(math.Pi).log().scale(0.5)).exp()
		twice := z.mul(z).mul(df.shift(1).div(df)).scale(-1. / 3).shift(2).mul(z).mul(height)
		return twice.log1p().sub(twice.neg().log1p())
	case z.v > 0:
		return studentTail(z.neg(), df).neg()
	}
	// The tail is half that of a beta variate, df / (df + z²).
	return incompleteBeta(df.log().sub(z.neg().log().scale(2)), df.scale(0.5), half).shift(-math.Ln2).logSigmoid()
}

func skewNormalTail(z, shape jet) jet {
	switch {
	case math.IsInf(z.v*z.v, 1):
		return fixedJet(math.Copysign(math.Inf(1), z.v))
	case shape.v < 0:
		return skewNormalTail(z.neg(), shape.neg()).neg()
	}
	left := z
	if z.v > 0 {
		left = z.neg()
	}
	logDensity := func(z jet) jet {
		return z.mul(shape).logPhi().sub(z.mul(z).scale(0.5)).shift(math.Ln2 - logRootTwoPi)
	}
	top, steepness := logDensity(left), math.Hypot(1, shape.v)
	width := 1 / (steepness * (1 - left.v*steepness))
	tail := top
	if !math.IsInf(top.v, -1) {
		tail = top.add(tailIntegral(width, func(u float64) jet {
			return logDensity(left.shift(-u)).sub(top).exp()
		}).log())
	}
	if z.v <= 0 {
		return tail.odds()
	}
	// The two tails beyond ±z add up to those of the normal.
	both := left.logPhi().shift(math.Ln2)
	return both.add(tail.sub(both).exp().neg().log1p()).odds().neg()
}

func vonMisesTail(z, kappa, logMass jet) jet {
	switch {
	case z.v > 0:
		return vonMisesTail(z.neg(), kappa, logMass).neg()
	case z.v <= -math.Pi:
		return fixedJet(math.Inf(-1))
	}
	// The arc from z back to −π is stretched to infinity, with u counted in lengths of it.
	length, sine := z.shift(math.Pi), z.scale(0.5).sin()
	width := 1 / (1 + length.v*(math.Sqrt(kappa.v)-kappa.v*math.Sin(z.v)))
	integral := tailIntegral(width, func(u float64) jet {
		half := length.scale(math.Expm1(-u) / 2)
		return z.add(half).sin().mul(half.sin()).mul(kappa).scale(-2).shift(-u).exp()
	})
	return integral.mul(length).log().sub(sine.mul(sine).mul(kappa).scale(2)).sub(logMass).odds()
}

// mostSummedTrials bounds the n of a beta-binomial cdf, which adds up every outcome.
const mostSummedTrials = 1e6

func betaBinomialTail(k, n float64, a, b jet) jet {
	switch {
	case k >= n:
		return fixedJet(math.Inf(1))
	case k < 0 || n > mostSummedTrials || !isShape(a) || !isShape(b):
		return fixedJet(math.NaN())
	}
	// rise is the chance of j + 1 over that of j. Each tail is summed towards k, in units of its last term.
	rise := func(j float64) jet { return a.shift(j).div(b.shift(n - j - 1)).scale((n - j) / (j + 1)) }
	lower := logNestedSum(k, func(i float64) jet { return fixedJet(1).div(rise(i)) })
	upper := logNestedSum(n-k-1, func(i float64) jet { return rise(n - 1 - i) })
	return lower.sub(upper).sub(rise(k).log())
}

// logNestedSum returns the log of … 1 + r₂ (1 + r₁ (1 + r₀)) for n ratios, without overflow.
func logNestedSum(n float64, ratio func(i float64) jet) jet {
	sum, logUnit, one := fixedJet(1), 0.0, 1.0
	for i := 0.0; i < n; i++ {
		sum = sum.mul(ratio(i)).shift(one)
		if sum.v > 1e8 || sum.v < 1e-8 {
			sum, logUnit = sum.scale(1/sum.v), logUnit+math.Log(sum.v)
			one = math.Exp(-logUnit)
		}
	}
	return sum.log().shift(logUnit)
}
