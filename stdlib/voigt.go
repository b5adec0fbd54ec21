package stdlib

import (
	"math"
	"sync"

	"github.com/mcl-lang/mcl/ad"
)

func voigtEntry() Entry {
	return arrayEntry("voigt", "voigt(0.7, 1, 0.5)",
		"The Voigt profile, of area 1: the density at x of the sum of normal(0, sigma) and cauchy(0, gamma). "+
			"Either width may be 0.",
		func(c *call) (ad.Value, error) {
			return voigtFormula().apply(c.array("x"), c.array("sigma"), c.array("gamma")), nil
		}, slot("x", nil), slot("sigma", nonNegative), slot("gamma", nonNegative))
}

var voigtFormula = newFormula(func(a jets) jet { return voigt(a[0], a[1], a[2]) }, nil)

// The rule has an error of exp(−π² / voigtStep²), and reaches as far as exp(−t²) counts.
const voigtStep, voigtHalfSteps = 0.45, 31

// voigtWeights returns those of the nodes at each multiple of half a step.
var voigtWeights = sync.OnceValue(func() (weights [voigtHalfSteps + 1]float64) {
	for k := range weights {
		t := float64(k) * voigtStep / 2
		weights[k] = math.Exp(-t*t) * voigtStep / (math.Pi * math.SqrtPi)
	}
	return weights
})

// voigt averages Cauchy densities over the normal by the trapezoidal rule, and corrects that for their pole
// (Matta and Reichel 1971). Of two sets of nodes it takes the one that is further from x.
func voigt(x, sigma, gamma jet) jet {
	unit := fixedJet(max(math.Abs(x.v), sigma.v, gamma.v))
	switch {
	case sigma.v < 0 || gamma.v < 0:
		return undefinedJet()
	case unit.v == 0:
		return fixedJet(math.Inf(1))
	case math.IsInf(unit.v, 0):
		return fixedJet(0)
	}
	x, gamma = x.div(unit), gamma.div(unit)
	width := sigma.div(unit).scale(math.Sqrt2)
	first, side := -voigtHalfSteps, 1.0
	if math.Abs(math.Remainder(x.v/width.v/voigtStep, 1)) > 0.25 {
		first, side = first+1, -1
	}
	var sum jet
	weights, square := voigtWeights(), gamma.mul(gamma)
	for k := first; k <= voigtHalfSteps; k += 2 {
		gap := x.sub(width.scale(float64(k) * voigtStep / 2))
		sum = sum.add(fixedJet(weights[max(k, -k)]).div(gap.mul(gap).add(square)))
	}
	sum = sum.mul(gamma)
	// Beyond these bounds the pole's part underflows, or is no more than the error of the rule.
	if math.Abs(x.v) < 28*width.v && gamma.v < math.Pi/voigtStep*width.v {
		sum = sum.add(voigtPole(x.div(width), gamma.div(width), side).div(width))
	}
	return sum.div(unit)
}

// voigtPole returns the real part of 2 exp(−z²) / (1 + side exp(−2πi z / voigtStep)) / √π, at z = x + i y.
func voigtPole(x, y jet, side float64) jet {
	const rate = 2 * math.Pi / voigtStep
	size, angle, turn := y.scale(rate).exp().scale(side), x.scale(rate), x.mul(y).scale(2)
	re, im := size.mul(angle.cos()).shift(1), size.mul(angle.sin())
	ratio := turn.cos().mul(re).add(turn.sin().mul(im)).div(re.mul(re).add(im.mul(im)))
	return y.mul(y).sub(x.mul(x)).exp().mul(ratio).scale(2 / math.SqrtPi)
}
