package stdlib

import (
	"math"
	"slices"

	"github.com/mcl-lang/mcl/ad"
)

func categoryEntries() []Entry {
	cutParams := []Param{{Name: "eta", domain: finite}, formParam("cuts", Ordered)}
	return []Entry{{
		Name: "categorical", Params: []Param{chancesParam()},
		Help:    "One of the categories 1 to K, with the probabilities p, or softmax(logit).",
		Example: "logpdf(categorical([0.2, 0.5, 0.3]), 3)",
		define:  categorical,
	}, {
		Name: "ordered_logistic", Params: cutParams,
		Help: "One of the categories 1 to K, by where eta plus logistic noise falls among K - 1 " +
			"increasing cut points.",
		Example: "logpdf(ordered_logistic(0.5, [-1, 0, 2]), 3)",
		define:  orderedLogistic,
	}, {
		Name: "ordered_probit", Params: cutParams,
		Help:    "The same as ordered_logistic, with standard normal noise.",
		Example: "logpdf(ordered_probit(0.5, [-1, 0, 2]), 3)",
		define:  orderedProbit,
	}}
}

// categories returns a distribution on 1 to k, which is at most j where noise + shift is below cut j.
// The noise has the given log odds of being below a number, and the given quantiles.
func categories(
	name string, shape []int, k int, valid, shift ad.Value, cuts func() ad.Value,
	odds, quantile func(ad.Value) ad.Value,
) *Dist {
	d := &Dist{Name: name, Shape: shape, Support: Constraint{Lo: num(1), Hi: num(float64(k)), Discrete: true}}
	d.setOdds(valid, func(x ad.Value) ad.Value {
		return odds(itemAt(joinLast(num(math.Inf(-1)), cuts(), num(math.Inf(1))), x).Sub(shift))
	})
	d.quantile = func(p ad.Value) ad.Value { return countBelow(cuts(), quantile(d.atStep(p)).Add(shift)).Shift(1) }
	d.draw = func(noise Noise, shape []int) ad.Value { return d.quantile(noise(shape...)) }
	return d
}

func chancesParam() Param {
	p := formParam("p", Simplex)
	p.Or = []Param{{Name: "logit", kind: vectors, domain: logOfFinite}}
	return p
}

// chances returns the log probabilities that p or logit stands for, and where they are valid.
func (c *call) chances() (logs, valid ad.Value, err error) {
	g := c.either("p", "logit")
	if c.has("logit") {
		return g.Array.ByDistinctRows(logSoftmax), num(1), c.needsElements(g)
	}
	return g.Array.Log(), allows(Simplex, g.Array), c.needsElements(g)
}

func categorical(c *call) (Value, error) {
	logs, valid, err := c.chances()
	if err != nil {
		return Value{}, err
	}
	k := lastLength(logs)
	d := categories(c.entry.Name, leading(logs.Shape(), 1), k, valid, num(0), func() ad.Value {
		return accumulate(firstOf(logs, k-1), false, logAddExp).Sub(accumulate(restOf(logs, 1), true, logAddExp))
	}, identity, logOdds)
	d.Nominal = true
	d.logPDF = func(x ad.Value) ad.Value {
		switch p := c.array("p"); {
		case !x.IsConst():
		case isNarrow(logs) && !logs.IsPicked() && slices.Equal(x.Shape(), leading(logs.Shape(), 1)):
			return only(valid, sumOfTerms(ad.Where(oneHot(x.Shift(-1), k), logs, num(0))))
		case p.Valid():
			return only(valid, itemAt(p, x.Shift(-1)).Log())
		}
		return only(valid, itemAt(logs, x.Shift(-1)))
	}
	d.draw = func(noise Noise, shape []int) ad.Value { return chooseBy(logs.Exp(), noise(shape...)).Shift(1) }
	return Value{Dist: d}, nil
}

// cutsAround returns the cut points on either side of each category x, which are infinite at the ends.
func cutsAround(cuts, x ad.Value) (below, above ad.Value) {
	inf, k := num(math.Inf(1)), lastLength(cuts)
	if k == 0 || cuts.Rank() == 1 && cuts.Loop() == nil {
		return itemAt(joinLast(inf.Neg(), cuts), x.Shift(-1)), itemAt(joinLast(cuts, inf), x.Shift(-1))
	}
	// Where each row has its own cut points, joining would copy them all.
	below = itemAt(cuts, x.Shift(-2)).Sub(ad.Where(num(1).Less(x), num(0), inf))
	return below, itemAt(cuts, x.Shift(-1)).Add(ad.Where(num(float64(k)).Less(x), inf, num(0)))
}

// ordinal is a distribution of categories, given the log of the chance that the noise lies between two cut points less
// eta.
func ordinal(
	c *call, odds, quantile func(ad.Value) ad.Value, logChance func(below, above, eta ad.Value) ad.Value,
) (Value, error) {
	eta, cuts := c.array("eta"), c.array("cuts")
	s, valid := new(span).array(c.get("eta"), 0).array(c.get("cuts"), 1), allows(Ordered, cuts)
	d := categories(c.entry.Name, s.lead, lastLength(cuts)+1, valid, eta, func() ad.Value { return cuts }, odds,
		quantile)
	d.logPDF = func(x ad.Value) ad.Value {
		below, above := cutsAround(cuts, x)
		return only(valid, logChance(below, above, eta))
	}
	return Value{Dist: d}, s.err
}

// A difference of two sigmoids is their opposite tails times a factor that depends on the gap alone.
func orderedLogistic(c *call) (Value, error) {
	return ordinal(c, identity, logOdds, func(below, above, eta ad.Value) ad.Value {
		return log1mExp(below.Sub(above)).Sub(below.Sub(eta).Softplus()).Sub(eta.Sub(above).Softplus())
	})
}

// An interval and its mirror image have the same chance, and the lower one keeps its digits.
func orderedProbit(c *call) (Value, error) {
	return ordinal(c, oddsOfPhi, invPhi, func(below, above, eta ad.Value) ad.Value {
		lo, hi := below.Sub(eta), above.Sub(eta)
		mirror := hi.Neg().Less(lo)
		return logSubExp(logPhi(ad.Where(mirror, lo.Neg(), hi)), logPhi(ad.Where(mirror, hi.Neg(), lo)))
	})
}
