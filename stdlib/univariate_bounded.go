package stdlib

import (
	"math"

	"github.com/mcl-lang/mcl/ad"
)

// boundedFamilies are the continuous distributions on an interval.
func boundedFamilies() []family {
	return []family{{
		name: "uniform", params: []Param{slot("lo", finite), slot("hi", finite)},
		help:    "Equal density from lo to hi, both included.",
		example: "uniform(0, 10)",
		mean:    func(c *call) ad.Value { return c.array("lo").Add(c.array("hi")).Scale(0.5) },
		check:   rising(positive, "above"),
		build: func(c *call) Dist {
			lo, hi := c.array("lo"), c.array("hi")
			d := withOdds(func(x ad.Value) ad.Value { return x.Sub(lo).Div(hi.Sub(x)).Log() },
				func(p ad.Value) ad.Value { return lo.Mul(complement(p)).Add(hi.Mul(p)) })
			d.logPDF = func(ad.Value) ad.Value { return hi.Sub(lo).Log().Neg() }
			d.Support = Constraint{Lo: lo, Hi: hi}
			return d
		},
	}, {
		name: "loguniform", params: []Param{slot("lo", positive), slot("hi", positive)},
		help:    "A number from lo to hi whose log is uniform, so that its density is proportional to 1 / x.",
		example: "loguniform(0.01, 100)",
		mean: func(c *call) ad.Value {
			return c.array("hi").Sub(c.array("lo")).Div(logSpan(c.array("lo"), c.array("hi")))
		},
		check: rising(positive, "above"),
		build: func(c *call) Dist { return logUniformDist(c.array("lo"), c.array("hi")) },
	}, {
		name: "beta", params: []Param{
			slot("a", positive, slot("mean", proportion)), slot("b", positive, slot("concentration", positive)),
		},
		help: "A proportion with mean a / (a + b). It may be given by that mean= and its concentration=, " +
			"which is a + b.",
		example: "beta(mean=0.2, concentration=10)",
		mean: func(c *call) ad.Value {
			if c.has("mean") {
				return c.array("mean")
			}
			return c.array("a").Div(c.array("a").Add(c.array("b")))
		},
		check: func(c *call) error {
			if c.has("mean") != c.has("concentration") {
				return errorf(Whole, "beta takes either a and b, or mean= and concentration=").withHelp(
					"name both: beta(mean=0.2, concentration=10)")
			}
			return nil
		},
		build: func(c *call) Dist {
			if mean, n := c.array("mean"), c.array("concentration"); mean.Valid() {
				return betaDist(mean.Mul(n), complement(mean).Mul(n), n)
			}
			return betaDist(c.array("a"), c.array("b"), c.array("a").Add(c.array("b")))
		},
	}, {
		name: "von_mises", params: []Param{slot("loc", finite), slot("kappa", nonNegative)},
		help: "An angle in radians, with density proportional to exp(kappa cos(x - loc)). " +
			"Data may lie in any turn; draws and the cdf run from loc - pi to loc + pi.",
		example: "von_mises(0, 2)",
		mean:    func(c *call) ad.Value { return c.array("loc") },
		build:   func(c *call) Dist { return vonMisesDist(c.array("loc"), c.array("kappa")) },
	}}
}

// logSpan returns log(hi / lo), however near or far apart they are.
func logSpan(lo, hi ad.Value) ad.Value { return logRatio(hi, lo, hi.Sub(lo)) }

func logUniformDist(lo, hi ad.Value) Dist {
	d := withOdds(func(x ad.Value) ad.Value { return logSpan(lo, x).Div(logSpan(x, hi)).Log() },
		func(p ad.Value) ad.Value {
			// Going from the nearer bound makes both exact.
			span := logSpan(lo, hi)
			return ad.Where(p.Less(num(0.5)), lo.Mul(span.Mul(p).Exp()), hi.Div(span.Mul(complement(p)).Exp()))
		})
	d.logPDF = func(x ad.Value) ad.Value { return x.Log().Neg().Sub(logSpan(lo, hi).Log()) }
	d.Support = Constraint{Lo: lo, Hi: hi}
	return d
}

// drawBeta goes by the log odds, which stay finite however small the shapes are.
func drawBeta(noise Noise, a, b ad.Value, shape []int) ad.Value {
	return drawLogGamma(noise, a, shape).Sub(drawLogGamma(noise, b, shape)).Sigmoid()
}

func betaDist(a, b, n ad.Value) Dist {
	d := betaOdds().continuous(a, b).mapped(ad.Value.Sigmoid, logOdds)
	d.Support, d.singular = Constraint{Lo: num(0), Hi: num(1)}, !a.IsConst() && !b.IsConst()
	d.Rough = &Standard{Loc: a.Div(b).Log(), Scale: n.Div(a.Mul(b)).Sqrt()}
	d.logPDF = func(x ad.Value) ad.Value {
		if isModest(a) && isModest(b) {
			return a.Shift(-1).MulZ(x.Log()).Add(b.Shift(-1).MulZ(logComplement(x))).Sub(lbeta(a, b))
		}
		if m, ok := typical(x, 1, a, b); ok {
			rise, fall := logRatio(x, m, x.Sub(m)), logRatio(complement(x), complement(m), m.Sub(x))
			return betaSaddle(m, a, b, n).Add(a.Shift(-1).MulZ(rise)).Add(b.Shift(-1).MulZ(fall))
		}
		return betaSaddle(x, a, b, n)
	}
	d.draw = func(noise Noise, shape []int) ad.Value { return drawBeta(noise, a, b, shape).Min(num(1 - 0x1p-53)) }
	return d
}

func vonMisesDist(loc, kappa ad.Value) Dist {
	logMass := logScaledBessel(kappa)
	centred := vonMisesOdds().continuous(kappa, logMass)
	centred.draw = func(noise Noise, shape []int) ad.Value { return vonMisesSampler.Apply(noise(shape...), kappa) }
	d := centred.mapped(loc.Add, func(x ad.Value) ad.Value { return x.Sub(loc) })
	d.Support, d.Periodic = Constraint{Lo: loc.Shift(-math.Pi), Hi: loc.Shift(math.Pi)}, true
	d.logPDF = func(x ad.Value) ad.Value {
		return kappa.Scale(-2).Mul(sine(x.Sub(loc).Scale(0.5)).Square()).Sub(logMass)
	}
	return d
}

// The power series of I₀(x) in x², and the asymptotic one of I₀(x) e⁻ˣ √(2πx) in 1/x (DLMF 10.25.2 and 10.40.1).
var (
	besselNear = series(36, func(k float64) float64 { return 1 / (4 * k * k) })
	besselFar  = series(22, func(k float64) float64 { return (2*k - 1) * (2*k - 1) / (8 * k) })
)

// logScaledBessel returns log(2π I₀(x) e⁻ˣ), the log of the integral of exp(x (cos θ − 1)) over a turn.
func logScaledBessel(x ad.Value) ad.Value {
	near, over := x.Less(num(20)), num(1).Div(x)
	square := ad.Where(near, besselNear(x.Square()).Square().Scale(2*math.Pi), besselFar(over).Square().Mul(over))
	return square.Log().Scale(0.5).Sub(ad.Where(near, x, num(0))).Shift(logRootTwoPi)
}
