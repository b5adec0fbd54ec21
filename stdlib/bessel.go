package stdlib

import (
	"math"
	"slices"

	"github.com/mcl-lang/mcl/ad"
)

func besselEntries() []Entry {
	nu := slot("nu", finite)
	const anyX = " For x below 0 the order must be a whole number."
	return []Entry{
		arrayEntry("bessel_j", "bessel_j(0, 7)", "The Bessel function of the first kind, of any real order nu."+anyX,
			func(c *call) (ad.Value, error) { return c.ofFirstKind(besselJFormula()) }, nu, slot("x", nil)),
		arrayEntry("bessel_i", "log(bessel_i(0, 800))",
			"The modified Bessel function of the first kind, of any real order nu."+anyX+
				" Its log does not overflow or underflow.", defineBesselI, nu, slot("x", nil)),
		arrayEntry("bessel_k", "bessel_k(1.5, 2)",
			"The modified Bessel function of the second kind, of any real order nu, for x of 0 or more. "+
				"Its log does not overflow or underflow.",
			ofTwo(func(nu, x ad.Value) ad.Value { return logBesselKFormula().apply(nu, x).Exp() }),
			nu, slot("x", &domain{need: "0 or more", holds: isZeroOrMore, dataOnly: true})),
		voigtEntry(),
	}
}

var (
	besselJFormula    = newFormula(func(a jets) jet { return withParity(besselJ, a[0], a[1]) }, nil)
	besselIFormula    = newFormula(func(a jets) jet { return withParity(besselI, a[0], a[1]) }, nil)
	logBesselIFormula = newFormula(func(a jets) jet { return logBesselI(a[0], a[1]) }, nil)
	logBesselKFormula = newFormula(func(a jets) jet { return logBesselK(a[0], a[1]) }, nil)
)

// ofFirstKind applies a formula, unless the data makes its result complex.
func (c *call) ofFirstKind(f *formula) (ad.Value, error) {
	nu, x := c.array("nu"), c.get("x")
	isComplex := x.Array.Less(num(0)).Mul(nu.Floor().Less(nu))
	if i := slices.Index(isComplex.Floats(), 1); i >= 0 {
		return ad.Value{}, c.unfit("x", "be 0 or more where nu is not a whole number, but is %v",
			spanning(x.Array, isComplex.Shape(), isComplex.Loop()).Floats()[i])
	}
	return f.apply(nu, x.Array), nil
}

func defineBesselI(c *call) (ad.Value, error) {
	y, err := c.ofFirstKind(besselIFormula())
	if err != nil {
		return y, err
	}
	return y.WithLog(logBesselIFormula().apply(c.array("nu"), c.array("x"))), nil
}

func undefinedJet() jet { return jet{math.NaN(), math.NaN(), math.NaN(), math.NaN()} }

func (a jet) isFixed() bool { return a.d1 == 0 && a.d2 == 0 }

func (a jet) cos() jet {
	sin, cos := math.Sincos(a.v)
	return a.chain(cos, -sin, -cos)
}

// sinPi returns sin(π a), which is exactly 0 at whole numbers.
func (a jet) sinPi() jet {
	whole := math.Round(a.v)
	return a.shift(-whole).scale(math.Pi).sin().scale(parity(whole))
}

// parity returns (−1)ⁿ.
func parity(n float64) float64 { return 1 - 2*math.Abs(math.Mod(n, 2)) }

// withParity extends J or I to x below 0, where only whole orders are real.
func withParity(f func(nu, x jet) jet, nu, x jet) jet {
	switch {
	case math.IsInf(nu.v, 0), x.v < 0 && !isFixedWhole(nu):
		return undefinedJet()
	case x.v < 0:
		return f(nu, x.neg()).scale(parity(nu.v))
	}
	return f(nu, x)
}

func isFixedWhole(a jet) bool { return a.isFixed() && a.v == math.Floor(a.v) }

// besselSeries returns the power series of I, or with a sign of −1 that of J, divided by its first term.
func besselSeries(nu, x jet, sign float64) jet {
	square, term, sum := x.mul(x).scale(sign/4), fixedJet(1), fixedJet(1)
	for k := 1.0; !term.isLostIn(sum); k++ {
		term = term.mul(square).div(nu.shift(k).scale(k))
		sum = sum.add(term)
	}
	return sum
}

// logFirstTerm returns the log of (x/2)^ν / Γ(ν + 1), for x above 0.
func logFirstTerm(nu, x jet) jet {
	return nu.mul(x.log().shift(-math.Ln2)).sub(nu.shift(1).through(lgammaAt))
}

// besselAtZero returns I or J at x = 0, as besselSeries tells them apart, for an order that is not a negative whole
// number. Only the orders up to 2 have derivatives other than 0 there.
func besselAtZero(nu, x jet, sign float64) jet {
	switch {
	case nu.v < 0:
		_, side := math.Lgamma(nu.v + 1)
		return x.chain(math.Inf(side), math.Inf(-side), math.Inf(side))
	case nu.v == 0:
		return x.chain(1, 0, sign/2).add(nu.chain(0, math.NaN(), math.NaN()))
	case nu.v < 1:
		return x.chain(0, math.Inf(1), math.Inf(-1))
	case nu.v == 1:
		return x.chain(0, 0.5, 0)
	case nu.v < 2:
		return x.chain(0, 0, math.Inf(1))
	case nu.v == 2:
		return x.chain(0, 0, 0.25)
	}
	return fixedJet(0)
}
