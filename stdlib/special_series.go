package stdlib

import (
	"math"

	"github.com/mcl-lang/mcl/ad"
)

// These are the shortcuts of the formulas for cdfs, and take the same arguments. A fixed number
// of terms of a series serves nearly all rows of a model that fits, at vector speed.

// sumSeries returns the start of a power series whose first coefficient is 1, given the ratio of coefficient
// k to the one before. The terms must be positive, and fall for good once they fall.
func sumSeries(x ad.Value, ratio func(k float64) ad.Value) (sum, settled ad.Value) {
	const degree = 64
	coefficients := []ad.Value{num(1)}
	for k := 1; k <= degree; k++ {
		coefficients = append(coefficients, coefficients[k-1].Mul(ratio(float64(k))))
	}
	sum = coefficients[degree]
	for k := degree - 1; k >= 0; k-- {
		sum = sum.Mul(x).Add(coefficients[k])
	}
	return sum, coefficients[degree].Mul(powerByProducts(x, degree)).Scale(1e16).Less(sum).Mul(sum.Less(num(1e100)))
}

// oddsOfTail returns the log odds of a probability, which hold unless its complement has lost three digits.
func oddsOfTail(logP, settled ad.Value) (odds, holds ad.Value) {
	return logP.Sub(log1mExp(logP)), settled.Mul(logP.Less(num(-1e-3))).Mul(num(-1e3).Less(logP))
}

// gammaBySeries is DLMF 8.7.1.
func gammaBySeries(args ...ad.Value) (odds, holds ad.Value) {
	logX, a := args[0], args[1]
	sum, settled := sumSeries(logX.Exp(), func(k float64) ad.Value { return num(1).Div(a.Shift(k)) })
	return oddsOfTail(a.Mul(logX).Sub(logX.Exp()).Sub(lgammaAboveZero(a.Shift(1))).Add(sum.Log()), settled)
}

// betaBySeries is DLMF 8.17.8, for the tail that ends within a half of 0 or 1.
func betaBySeries(args ...ad.Value) (odds, holds ad.Value) {
	x, y, a, b := args[0].Sigmoid(), args[0].Neg().Sigmoid(), args[1], args[2]
	n, isLower := a.Add(b), args[0].Less(num(0))
	tail := func(x, a ad.Value) (sum, settled ad.Value) {
		sum, settled = sumSeries(x, func(k float64) ad.Value { return n.Shift(k - 1).Div(a.Shift(k)) })
		return sum.Div(a), settled
	}
	lower, lowerSettled := tail(x, a)
	upper, upperSettled := tail(y, b)
	logP := a.Mul(x.Log()).Add(b.Mul(y.Log())).Sub(lbeta(a, b)).Add(ad.Where(isLower, lower, upper).Log())
	odds, holds = oddsOfTail(logP, ad.Where(isLower, lowerSettled, upperSettled))
	return ad.Where(isLower, odds, odds.Neg()), holds.Mul(n.Less(num(1e3)))
}

func studentBySeries(args ...ad.Value) (odds, holds ad.Value) {
	z, df := args[0], args[1]
	bothTails, holds := betaBySeries(df.Log().Sub(z.Square().Log()), df.Scale(0.5), num(0.5))
	return num(math.Ln2).Sub(bothTails).Softplus().Mul(sideOf(z)), holds.Mul(num(1e-3).Less(z.Abs()))
}

func poissonBySeries(args ...ad.Value) (odds, holds ad.Value) {
	k, logRate := args[0], args[1]
	odds, holds = gammaBySeries(logRate, k.Shift(1))
	return odds.Neg(), holds
}

func negBinomialBySeries(args ...ad.Value) (odds, holds ad.Value) {
	k, logMean, phi := args[0], args[1], args[2]
	return betaBySeries(phi.Log().Sub(logMean), phi, k.Shift(1))
}
