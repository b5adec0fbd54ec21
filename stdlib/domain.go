package stdlib

import (
	"math"
	"slices"

	"github.com/mcl-lang/mcl/ad"
)

// A domain is the set that an argument must lie in. Data outside it is an error,
// and a parameter outside it makes a density zero.
type domain struct {
	need  string // completes "the sd of normal must be ..."
	holds func(x ad.Value) ad.Value
	// dataOnly marks a domain that needs no test on parameters, because the density comes out as zero or NaN anyway.
	dataOnly bool
	// finiteData refuses infinite data too.
	finiteData bool
}

var (
	finite = &domain{need: "finite", holds: func(x ad.Value) ad.Value {
		return x.Abs().Less(num(math.Inf(1)))
	}, dataOnly: true}
	anyNumber   = &domain{need: "a number", holds: func(x ad.Value) ad.Value { return x.Equal(x) }, dataOnly: true}
	logOfFinite = &domain{need: "finite or -inf", holds: func(x ad.Value) ad.Value {
		return x.Less(num(math.Inf(1)))
	}, dataOnly: true}

	positive           = &domain{need: "above 0", holds: isAboveZero, finiteData: true}
	positiveOrInfinite = &domain{need: "above 0", holds: isAboveZero}
	nonNegative        = &domain{need: "0 or more", holds: isZeroOrMore, finiteData: true}

	wholeNumber = &domain{need: "a whole number", holds: hasNoFraction}
	wholeCount  = &domain{need: "a whole number, 0 or more", holds: func(x ad.Value) ad.Value {
		return hasNoFraction(x).Mul(isZeroOrMore(x))
	}}

	probability         = unitInterval("between 0 and 1", isZeroOrMore, ad.Value.LessEqual)
	positiveProbability = unitInterval("above 0 and at most 1", isAboveZero, ad.Value.LessEqual)
	proportion          = unitInterval("above 0 and below 1", isAboveZero, ad.Value.Less)
)

func isAboveZero(x ad.Value) ad.Value   { return num(0).Less(x) }
func isZeroOrMore(x ad.Value) ad.Value  { return num(0).LessEqual(x) }
func hasNoFraction(x ad.Value) ad.Value { return x.Sub(x.Floor()).Equal(num(0)) }

// unitInterval returns a domain that a sigmoid is in, even where it rounds to 0 or 1.
func unitInterval(need string, above func(ad.Value) ad.Value, below func(x, one ad.Value) ad.Value) *domain {
	return &domain{need: need, holds: func(x ad.Value) ad.Value {
		odds, ok := x.Unsigmoid()
		switch {
		case !ok:
			return above(x).Mul(below(x, num(1)))
		case x.IsConst():
			return anyNumber.holds(odds)
		}
		return num(1).Broadcast(x.Shape()...)
	}}
}

func (d *domain) check(x ad.Value, position int, subject string) error {
	if !x.IsConst() {
		return nil
	}
	if i := slices.Index(d.holds(x).Floats(), 0); i >= 0 {
		return &DomainError{position, i, x.Floats()[i], subject + " must be " + d.need}
	}
	if d.finiteData {
		return finite.check(x, position, subject)
	}
	return nil
}

// guard returns a log density that is -inf wherever an argument is outside its
// domain. It serves distributions whose arguments are all elementwise.
func (c *call) guard(logDensity ad.Value) ad.Value { return c.orElse(logDensity, math.Inf(-1)) }

// orElse returns y, but the fallback wherever an argument is outside its domain.
func (c *call) orElse(y ad.Value, fallback float64) ad.Value {
	for _, g := range c.given {
		if d := g.param.domain; d != nil && !d.dataOnly && !g.Array.IsConst() {
			y = ad.Where(d.holds(g.Array), y, num(fallback))
		}
	}
	return y
}

// only returns logDensity where cond holds, and -inf elsewhere. Sums of log densities see through this form.
func only(cond, logDensity ad.Value) ad.Value { return ad.Where(cond, logDensity, num(math.Inf(-1))) }

func num(x float64) ad.Value { return ad.Scalar(x) }
