package stdlib

import (
	"cmp"

	"github.com/mcl-lang/mcl/ad"
)

func weightedEntry() Entry {
	return Entry{
		Name: "weighted", Params: []Param{{Name: "d", kind: distribution}, {Name: "w", domain: nonNegative}},
		Help: "The distribution d, for observations that each count w times, as the rows of a table of counts do. " +
			"The weights are data. A draw is one outcome of d.",
		Example: "logpdf(weighted(poisson(2), [3, 1]), [0, 4])",
		define:  weighted,
	}.with(Traits{Role: Weighting})
}

func weighted(c *call) (Value, error) {
	base, w := c.get("d").Dist, c.array("w")
	if !w.IsConst() {
		return Value{}, c.unfit("w", "be data, with no value missing")
	}
	lead := leading(base.Shape, base.Event)
	s := new(span).add(c.get("d").position, lead).array(c.get("w"), 0)
	d := *base
	d.Shape, d.Weights, d.unweighted = append(s.lead, base.Shape[len(lead):]...), w, base
	d.Standard, d.Rough, d.Spins = nil, nil, nil // none has a place for weights
	d.logPDF = func(x ad.Value) ad.Value { return w.MulZ(base.LogPDF(x, true)) }
	return Value{Dist: &d}, s.err
}

// Unweighted returns the distribution of one outcome.
func (d *Dist) Unweighted() *Dist { return cmp.Or(d.unweighted, d) }
