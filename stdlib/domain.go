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
}

var (
	finite = &domain{"finite", func(x ad.Value) ad.Value { return x.Abs().Less(num(math.Inf(1))) }, true}

	positive    = &domain{need: "above 0", holds: func(x ad.Value) ad.Value { return num(0).Less(x) }}
	nonNegative = &domain{need: "0 or more", holds: func(x ad.Value) ad.Value { return num(0).LessEqual(x) }}
)

func (d *domain) check(x ad.Value, position int, subject string) error {
	if !x.IsConst() {
		return nil
	}
	if i := slices.Index(d.holds(x).Floats(), 0); i >= 0 {
		return &DomainError{position, i, x.Floats()[i], subject + " must be " + d.need}
	}
	return nil
}

// guard returns a log density that is -inf wherever an argument is outside its
// domain. It serves distributions whose arguments are all elementwise.
func (c *call) guard(logDensity ad.Value) ad.Value {
	for _, g := range c.given {
		if d := g.param.domain; d != nil && !d.dataOnly && !g.Array.IsConst() {
			logDensity = only(d.holds(g.Array), logDensity)
		}
	}
	return logDensity
}

// only returns logDensity where cond holds, and -inf elsewhere. Sums of log densities see through this form.
func only(cond, logDensity ad.Value) ad.Value { return ad.Where(cond, logDensity, num(math.Inf(-1))) }

func num(x float64) ad.Value { return ad.Scalar(x) }
