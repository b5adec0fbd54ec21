package quadrature

import (
	"math"
	"slices"
)

// A style is a kind of prior. Each parameter draws its own.
type style int

const (
	tight style = iota
	vague
	wideUniform
)

func (b *builder) style() style { return style(b.IntN(3)) }

// vagueUnit returns the unit of a textbook prior. Half are copied as they stand, whatever the size of the parameter.
func (b *builder) vagueUnit(size float64) float64 {
	if b.chance(0.5) {
		return 1
	}
	return decade(size)
}

// wideLimit returns a round number far above the size.
func (b *builder) wideLimit(size float64) float64 { return decade(size) * b.oneOf(10, 100, 1000) }

func decade(x float64) float64 { return math.Pow(10, math.Round(math.Log10(x))) }

// realPrior chooses a normal or uniform prior for a value that a well-informed person knows to within the spread.
func (b *builder) realPrior(s style, value, spread float64) prior {
	size := max(math.Abs(value), spread)
	switch s {
	case tight:
		return normalPrior(value+spread*b.NormFloat64(), spread)
	case vague:
		return normalPrior(0, b.vagueUnit(size)*b.oneOf(10, 100, 1000))
	}
	limit := b.wideLimit(size)
	return uniformPrior(-limit, limit)
}

// positivePrior chooses a prior for a positive value. The shape is that of a vague gamma prior. One as small as the
// textbook's 0.001 has half its mass below the least float, and so needs a likelihood that vanishes at 0.
func (b *builder) positivePrior(value, shape float64) prior {
	switch b.style() {
	case tight:
		guess := value * math.Exp(0.3*b.NormFloat64())
		return b.oneOfPriors(lognormalPrior(guess, 0.3), gammaPrior(10, 10/guess))
	case vague:
		unit := b.vagueUnit(value)
		return b.oneOfPriors(halfCauchyPrior(5*unit), exponentialPrior(1/unit), halfNormalPrior(10*unit),
			lognormalPrior(unit, 2), gammaPrior(shape, min(shape, 0.01)/unit))
	}
	return uniformPrior(0, b.wideLimit(value))
}

// logKnots returns knots from lo to hi on the log scale.
func logKnots(lo, hi float64) []float64 {
	return evenly(math.Log(lo), math.Log(hi), int(math.Ceil(math.Log(hi/lo)/2.5)))
}

// positive adds a parameter whose likelihood has its features between lo and hi, and may be level beyond them.
func (b *builder) positive(name string, value, lo, hi float64) {
	a := axis{name: name, prior: b.positivePrior(value, 1), scale: logScale, knots: logKnots(lo, hi)}
	a.coverPrior()
	b.addAxis(a, value)
}

// magnitude adds a positive parameter, such as the size of the noise, whose likelihood falls steadily beyond lo and hi.
func (b *builder) magnitude(name string, value, lo, hi float64) {
	b.addAxis(axis{name: name, prior: b.positivePrior(value, 0.001), scale: logScale, knots: logKnots(lo, hi)}, value)
}

// real adds a parameter of either sign, whose likelihood has its features among the knots.
func (b *builder) real(name string, value, spread float64, knots []float64) {
	s := b.style()
	a := axis{name: name, prior: b.realPrior(s, value, spread), knots: slices.Clone(knots)}
	if s == vague && b.chance(0.25) {
		a.prior = cauchyPrior(2.5 * b.vagueUnit(max(math.Abs(value), spread)))
	}
	a.coverPrior()
	b.addAxis(a, value)
}

// position returns the axis of a place along x. A uniform prior mostly spans the window.
func (b *builder) position(name string, value float64, knots []float64) axis {
	first, last := b.window[0], b.window[1]
	s := b.style()
	a := axis{name: name, prior: b.realPrior(s, value, (last-first)/10), knots: slices.Clone(knots)}
	if s == wideUniform && b.chance(0.7) {
		a.prior = uniformPrior(first, last)
	}
	a.coverPrior()
	return a
}

// probability adds a parameter between 0 and 1.
func (b *builder) probability(name string, value float64) {
	p := b.oneOfPriors(betaPrior(1+20*value, 21-20*value), betaPrior(0.5, 0.5), uniformPrior(0, 1))
	b.addAxis(axis{name: name, prior: p, scale: logitScale, knots: evenly(-6, 6, 3)}, value)
}

// whole adds a discrete parameter.
func (b *builder) whole(name string, value float64, p prior) {
	b.addAxis(axis{name: name, prior: p, scale: wholeScale}, value)
}

// period adds the period of n observations over a span, and returns its value. Its knots are even in frequency. Every
// prior has a lower limit, without which it would hold countless peaks.
func (b *builder) period(span float64, n int) float64 {
	shortest := round(span/float64(n)*b.oneOf(1, 2, 2), 2)
	value := b.logBetween(2.5*span/float64(n), span/2)
	a := axis{name: "period", scale: logScale}
	switch b.style() {
	case tight:
		sd := b.oneOf(0.05, 0.2)
		a.prior = lognormalPrior(value*math.Exp(sd*b.NormFloat64()), sd)
		shortest = round(a.prior.bulk[0]*math.Exp(-3*sd), 2)
		a.prior = a.prior.above(shortest)
	case vague:
		a.prior = b.oneOfPriors(halfCauchyPrior(span), exponentialPrior(1/span), lognormalPrior(span/4, 2)).
			above(shortest)
	case wideUniform:
		a.prior = uniformPrior(shortest, span*b.oneOf(1, 2, 10, 100))
	}
	for _, frequency := range evenly(0.25/span, 1/shortest, int(math.Ceil(span/shortest))) {
		a.knots = append(a.knots, -math.Log(frequency))
	}
	// A strong signal makes a peak that those could miss, and in even data its aliases are as sharp.
	rate := float64(n) / span
	for _, frequency := range []float64{1 / value, rate - 1/value, rate + 1/value} {
		if frequency < 1/shortest {
			a.knots = append(a.knots, -math.Log(frequency))
		}
	}
	a.coverPrior()
	b.addAxis(a, value)
	return value
}
