package stdlib

import (
	"math"

	"github.com/mcl-lang/mcl/internal/vec"
)

// A jet is a number with its derivatives in two directions, and the mixed second
// derivative (Fike and Alonso 2011). Series and continued fractions, whose length
// depends on the numbers and so cannot be a graph, are written in jets.
type jet struct{ v, d1, d2, d12 float64 }

func fixedJet(v float64) jet { return jet{v: v} }

func (a jet) add(b jet) jet       { return jet{a.v + b.v, a.d1 + b.d1, a.d2 + b.d2, a.d12 + b.d12} }
func (a jet) sub(b jet) jet       { return jet{a.v - b.v, a.d1 - b.d1, a.d2 - b.d2, a.d12 - b.d12} }
func (a jet) scale(c float64) jet { return jet{c * a.v, c * a.d1, c * a.d2, c * a.d12} }
func (a jet) shift(c float64) jet { return jet{a.v + c, a.d1, a.d2, a.d12} }
func (a jet) neg() jet            { return a.scale(-1) }

func (a jet) mul(b jet) jet {
	return jet{a.v * b.v, a.d1*b.v + a.v*b.d1, a.d2*b.v + a.v*b.d2, a.d12*b.v + a.d1*b.d2 + a.d2*b.d1 + a.v*b.d12}
}

func (a jet) div(b jet) jet {
	q := a.v / b.v
	d1, d2 := (a.d1-q*b.d1)/b.v, (a.d2-q*b.d2)/b.v
	return jet{q, d1, d2, (a.d12 - d1*b.d2 - d2*b.d1 - q*b.d12) / b.v}
}

// chain applies a function, given its value and two derivatives at a. As in package ad, zero wins.
func (a jet) chain(f, slope, curvature float64) jet {
	times := func(x, y float64) float64 {
		if x == 0 || y == 0 {
			return 0
		}
		return x * y
	}
	return jet{f, times(slope, a.d1), times(slope, a.d2), times(slope, a.d12) + times(curvature, a.d1*a.d2)}
}

// through applies a function that is given by its derivatives of every order.
func (a jet) through(at func(order int, x float64) float64) jet {
	if a == fixedJet(a.v) {
		return fixedJet(at(0, a.v))
	}
	return a.chain(at(0, a.v), at(1, a.v), at(2, a.v))
}

func (a jet) log() jet   { return a.chain(vec.Ln(a.v), 1/a.v, -1/(a.v*a.v)) }
func (a jet) log1p() jet { return a.chain(math.Log1p(a.v), 1/(1+a.v), -1/((1+a.v)*(1+a.v))) }

func (a jet) exp() jet {
	y := math.Exp(a.v)
	return a.chain(y, y, y)
}

func (a jet) sin() jet {
	sin, cos := math.Sincos(a.v)
	return a.chain(sin, cos, -sin)
}

func (a jet) logPhi() jet {
	y, slope, excess := logPhiAt(a.v)
	return a.chain(y, slope, -slope*excess)
}

func (a jet) logAddExp(b jet) jet {
	if a.v < b.v {
		a, b = b, a
	}
	if math.IsInf(b.v, -1) {
		return a
	}
	return a.add(b.sub(a).exp().log1p())
}

// logMills returns log(Φ(−a) / φ(a)).
func (a jet) logMills() jet {
	y, slope, excess := logPhiAt(-a.v)
	y += a.v*a.v/2 + logRootTwoPi
	if a.v > 0 {
		y = -vec.Ln(slope)
	}
	return a.chain(y, -excess, 1-slope*excess)
}

// millsExcess returns a + φ(a) / Φ(a).
func (a jet) millsExcess() jet {
	_, slope, excess := logPhiAt(a.v)
	rise := 1 - slope*excess
	return a.chain(excess, rise, slope*(excess*excess-rise))
}

// logSigmoid returns −log(1 + e⁻ᵃ).
func (a jet) logSigmoid() jet {
	if a.v < 0 {
		return a.sub(a.exp().log1p())
	}
	return a.neg().exp().log1p().neg()
}

// odds returns the log odds of the probability whose log is a.
func (a jet) odds() jet {
	rest := -math.Expm1(a.v)
	return a.chain(a.v-vec.Ln(rest), 1/rest, math.Exp(a.v)/(rest*rest))
}

// isLostIn reports whether adding a would leave the sum and its derivatives as they are. NaN is lost too.
func (a jet) isLostIn(sum jet) bool {
	counts := func(term, sum float64) bool { return math.Abs(term) > 5e-17*math.Abs(sum) }
	return !counts(a.v, sum.v) && !counts(a.d1, sum.d1) && !counts(a.d2, sum.d2) && !counts(a.d12, sum.d12)
}

// mostTerms bounds the work of a continued fraction. The worst case, a cdf at its
// median, needs about the cube root of the shape.
const mostTerms = 5e6

// continuedFraction returns b₀ + a₁/(b₁ + a₂/(b₂ + …)) by Steed's method, or NaN if it does not settle.
func continuedFraction(b0 jet, terms func(m float64) (a, b jet)) jet {
	a, b := terms(1)
	ratio := fixedJet(1).div(b)
	step := a.mul(ratio)
	sum := b0.add(step)
	for m := 2.0; !step.isLostIn(sum); m++ {
		if m > mostTerms {
			return fixedJet(math.NaN())
		}
		a, b = terms(m)
		carried := a.mul(ratio)
		ratio = fixedJet(1).div(b.add(carried))
		step = step.mul(carried).mul(ratio).neg()
		sum = sum.add(step)
	}
	return sum
}

// tailIntegral integrates, from 0 to infinity, a function that dies away over about
// the given width, by the double exponential rule (Takahasi and Mori 1974).
func tailIntegral(width float64, f func(u float64) jet) (sum jet) {
	const step = 0.125
	for t := -3.75; t < 10; t += step {
		decay := math.Exp(-t)
		u := width * math.Exp(t-decay)
		term := f(u).scale(u * (1 + decay) * step)
		sum = sum.add(term)
		if t > 1 && term.isLostIn(sum) {
			break
		}
	}
	return sum
}
