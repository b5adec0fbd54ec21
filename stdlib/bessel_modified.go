package stdlib

import (
	"math"
	"slices"
	"sync"

	"github.com/mcl-lang/mcl/internal/vec"
)

// debyeFrom is the hypot(ν, x) from which debyeTerms of the uniform expansion reach rounding.
const debyeFrom, debyeTerms = 40, 15

// besselI returns I for x of 0 or more.
func besselI(nu, x jet) jet {
	switch {
	case nu.v < 0 && isFixedWhole(nu):
		return besselI(nu.neg(), x)
	case x.v == 0:
		return besselAtZero(nu, x, 1)
	case nu.v < 0:
		// DLMF 10.27.2
		return besselI(nu.neg(), x).sub(nu.sinPi().mul(logBesselK(nu, x).exp()).scale(2 / math.Pi))
	}
	return logBesselI(nu, x).exp()
}

// logBesselI returns log I, which is NaN where I is negative.
func logBesselI(nu, x jet) jet {
	switch {
	case math.IsInf(nu.v, 0), x.v < 0 && !(isFixedWhole(nu) && parity(nu.v) > 0):
		return undefinedJet()
	case x.v < 0:
		return logBesselI(nu, x.neg())
	case nu.v < 0 && isFixedWhole(nu):
		return logBesselI(nu.neg(), x)
	case x.v == 0:
		return besselAtZero(nu, x, 1).log()
	case math.IsInf(x.v, 1):
		return x
	case nu.v < 0:
		i, k := logBesselI(nu.neg(), x), logBesselK(nu, x)
		high := max(i.v, k.v)
		return i.shift(-high).exp().sub(nu.sinPi().mul(k.shift(-high).exp()).scale(2 / math.Pi)).log().shift(high)
	case math.Hypot(nu.v, x.v) < debyeFrom:
		return logFirstTerm(nu, x).add(besselSeries(nu, x, 1).log())
	}
	return debyeLogI(nu, x)
}

// debyeLogI is Debye's expansion (DLMF 10.41.3), written in powers of 1 / hypot(ν, x) so that it holds down to ν = 0.
func debyeLogI(nu, x jet) jet {
	unit := max(nu.v, x.v)
	a, b := nu.scale(1/unit), x.scale(1/unit)
	square := a.mul(a).add(b.mul(b))
	root := math.Sqrt(square.v)
	r := square.chain(root, 0.5/root, -0.25/(root*square.v)).scale(unit)
	share, power, sum := a.mul(a).div(square), fixedJet(1), fixedJet(0)
	for _, coefficients := range debyePolynomials()[1:] {
		power = power.div(r)
		var u jet
		for _, c := range slices.Backward(coefficients) {
			u = u.mul(share).shift(c)
		}
		sum = sum.add(u.mul(power))
	}
	exponent := r.add(nu.mul(x.log().sub(nu.add(r).log())))
	return exponent.sub(r.log().scale(0.5)).shift(-logRootTwoPi).add(sum.log1p())
}

// debyePolynomials returns the coefficients of Uₖ(p) / pᵏ in powers of p² (DLMF 10.41.9).
var debyePolynomials = sync.OnceValue(func() [][]float64 {
	all := [][]float64{{1}}
	for k := range debyeTerms {
		next := make([]float64, k+2)
		for j, c := range all[k] {
			power := float64(k + 2*j)
			next[j] += c * (power/2 + 1/(8*(power+1)))
			next[j+1] -= c * (power/2 + 5/(8*(power+3)))
		}
		all = append(all, next)
	}
	return all
})

// logBesselK applies the trapezoidal rule, outwards from the peak, to K = ½ ∫ exp(ν t − x cosh t) dt. The error falls
// exponentially with 1 / step (Trefethen and Weideman 2014), and all terms are positive.
func logBesselK(nu, x jet) jet {
	switch {
	case math.IsInf(nu.v, 0), x.v < 0:
		return undefinedJet()
	case x.v == 0:
		return x.chain(math.Inf(1), math.Inf(-1), math.Inf(1))
	case math.IsInf(x.v, 1):
		return x.neg()
	case nu.v < 0:
		nu = nu.neg()
	}
	// At u from the peak, x cosh t is up eᵘ + down e⁻ᵘ.
	r, logHalfX := math.Hypot(nu.v, x.v), vec.Ln(x.v)-math.Ln2
	logUp := vec.Ln(r) + math.Log1p(nu.v/r) - math.Ln2
	peak := math.Asinh(nu.v / x.v)
	if math.IsInf(peak, 0) {
		peak = logUp - logHalfX
	}
	up, down := newBend(logUp), newBend(logHalfX-peak)
	step := 0.65 / math.Sqrt(9+r)
	// The jets hold the changes of ν and of x, the latter as a share.
	dNu, dX := nu.shift(-nu.v), x.shift(-x.v).div(fixedJet(x.v))
	sum := fixedJet(1)
	for _, side := range [...]float64{step, -step} {
		for k, fall := 1.0, 0.0; fall < 42; k++ {
			u := k * side
			fall = up.at(u) + down.at(-u)
			weight, rise := math.Exp(-fall), fall+nu.v*u
			d1, d2 := u*dNu.d1-rise*dX.d1, u*dNu.d2-rise*dX.d2
			sum = sum.add(jet{1, d1, d2, d1 * d2}.scale(weight))
		}
	}
	return sum.scale(step / 2).log().add(nu.scale(peak)).sub(dX.shift(1).scale(r))
}

// A bend is the function c (eᵘ − 1 − u), where c may underflow.
type bend struct{ c, logC float64 }

func newBend(logC float64) bend { return bend{math.Exp(logC), logC} }

func (b bend) at(u float64) float64 {
	if math.Abs(u) < 0.03 {
		return b.c * u * u * (1./2 + u*(1./6+u*(1./24+u*(1./120+u*(1./720+u*(1./5040+u/40320))))))
	}
	if u > 30 {
		return math.Exp(b.logC+u) - b.c*(1+u)
	}
	return b.c * (math.Exp(u) - 1 - u)
}
