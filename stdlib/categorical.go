package stdlib

import (
	"math"
	"slices"

	"github.com/mcl-lang/mcl/ad"
)

func categoryEntries() []Entry {
	chances := formParam("p", "simplex")
	chances.Or = []Param{{Name: "logit", kind: vectors, domain: logOfFinite}}
	total := Param{Name: "n", Optional: true, domain: wholeCount}
	cutParams := []Param{{Name: "eta", domain: finite}, formParam("cuts", "ordered")}
	return []Entry{{
		Name: "categorical", Params: []Param{chances},
		Help:    "One of the categories 1 to K, with the probabilities p, or softmax(logit).",
		Example: "logpdf(categorical([0.2, 0.5, 0.3]), 3)",
		define:  categorical,
	}, {
		Name: "ordered_logistic", Params: cutParams,
		Help:    "One of the categories 1 to K, by where eta plus logistic noise falls among K - 1 increasing cut points.",
		Example: "logpdf(ordered_logistic(0.5, [-1, 0, 2]), 3)",
		define:  orderedLogistic,
	}, {
		Name: "ordered_probit", Params: cutParams,
		Help:    "The same as ordered_logistic, with standard normal noise.",
		Example: "logpdf(ordered_probit(0.5, [-1, 0, 2]), 3)",
		define:  orderedProbit,
	}, {
		Name: "multinomial", Params: []Param{chances, total},
		Help:    "The counts of K categories that have the probabilities p, or softmax(logit). Their total n is the outcome's own unless it is given, as it must be for draws.",
		Example: "logpdf(multinomial([0.2, 0.5, 0.3]), [1, 4, 2])",
		define:  multinomial,
	}, {
		Name: "dirichlet_multinomial", Params: []Param{{Name: "alpha", kind: vectors, domain: positive}, total},
		Help:    "A multinomial whose probabilities are drawn from dirichlet(alpha). Its n is as for multinomial.",
		Example: "logpdf(dirichlet_multinomial([2, 5, 3]), [1, 4, 2])",
		define:  dirichletMultinomial,
	}}
}

// shortTable is the length up to which an item is chosen by a chain of conditions, which folds away once x is known.
const shortTable = 32

// itemAt returns item x, counted from 0, of each vector in table. An x beyond either end gets that end.
func itemAt(table, x ad.Value) ad.Value {
	k, shape := lastLength(table), widerOf(leading(table.Shape(), 1), x.Shape())
	x = x.Floor().Max(num(0)).Min(num(float64(k - 1))).Broadcast(shape...)
	if !x.IsConst() && 0 < k && k <= shortTable {
		item := table.Last(0).Broadcast(shape...)
		for i := 1; i < k; i++ {
			item = ad.Where(x.Equal(num(float64(i))), table.Last(i).Broadcast(shape...), item)
		}
		return spanning(item, shape, x.Loop())
	}
	if !x.IsConst() {
		return oneHot(x, k).MulZ(table.Broadcast(append(shape, k)...)).SumLast()
	}
	loop, rows := loopOf(table, x), table.Size()/k
	index := make([]int32, loop.Len()*x.Size())
	for i, item := range x.In(loop).Floats() {
		if index[i] = int32(i % rows * k); !math.IsNaN(item) {
			index[i] += int32(item)
		}
	}
	return table.Pick(loop, index, shape...)
}

// oneHot spreads each x along a new last axis, with a 1 at its position, counted from 0.
func oneHot(x ad.Value, k int) ad.Value { return plusEach(x, countdown(0, k)).Equal(num(0)) }

// countBelow returns how many of the thresholds, along their last axis, are below each x.
func countBelow(thresholds, x ad.Value) ad.Value {
	k, shape := lastLength(thresholds), widerOf(leading(thresholds.Shape(), 1), x.Shape())
	return thresholds.Broadcast(append(shape, k)...).Less(spreadLast(x.Broadcast(shape...), k)).SumLast()
}

// chooseBy turns uniform numbers into positions, counted from 0, that have the probabilities p.
func chooseBy(p, uniform ad.Value) ad.Value {
	k, sums := lastLength(p), runningSum(p)
	return countBelow(firstOf(sums, k-1).Div(spreadLast(sums.Last(k-1), k-1)), uniform)
}

// setOdds gives d the tails that go with log(P(X ≤ x) / P(X > x)), where its arguments are valid.
func (d *Dist) setOdds(valid ad.Value, odds func(x ad.Value) ad.Value) {
	tails, inf := withOdds(odds, nil), num(math.Inf(1))
	d.logCDF = func(x ad.Value) ad.Value { return only(valid, ad.Where(x.Equal(inf), num(0), tails.logCDF(x))) }
	d.logCCDF = func(x ad.Value) ad.Value { return only(valid, tails.logCCDF(x)) }
}

// isValid returns 0 where the arguments of d are outside their domains, as far as its cdf shows.
func (d *Dist) isValid() ad.Value {
	if d.logCDF == nil {
		return num(1)
	}
	return d.logCDF(num(math.Inf(1))).Equal(num(0))
}

// shadedOdds lowers log odds by more than their rounding error, so that the quantile at a step of a cdf is that step.
func shadedOdds(odds ad.Value) ad.Value {
	return odds.Sub(finitePart(odds.Abs()).Shift(10).Scale(1e-14))
}

// atStep shades the p of a quantile if d is discrete.
func (d *Dist) atStep(p ad.Value) ad.Value {
	if !d.Support.Discrete {
		return p
	}
	return shadedOdds(logOdds(shaded(p))).Sigmoid()
}

// quantileAtOdds is exact where the probability itself would round to 0 or 1.
func (d *Dist) quantileAtOdds(odds ad.Value) ad.Value { return d.quantile(d.atStep(odds.Sigmoid())) }

// categories returns a distribution on 1 to k, which is at most j where noise + shift is below cut j.
// The noise has the given log odds of being below a number, and the given quantiles.
func categories(name string, shape []int, k int, valid, shift ad.Value, cuts func() ad.Value, odds, quantile func(ad.Value) ad.Value) *Dist {
	d := &Dist{Name: name, Shape: shape, Support: Constraint{Lo: num(1), Hi: num(float64(k)), Discrete: true}}
	d.setOdds(valid, func(x ad.Value) ad.Value {
		return odds(itemAt(joinLast(num(math.Inf(-1)), cuts(), num(math.Inf(1))), x).Sub(shift))
	})
	d.quantile = func(p ad.Value) ad.Value { return countBelow(cuts(), quantile(d.atStep(p)).Add(shift)).Shift(1) }
	d.draw = func(noise Noise, shape []int) ad.Value { return d.quantile(noise(shape...)) }
	return d
}

func identity(x ad.Value) ad.Value { return x }

// chances returns the log probabilities that p or logit stands for, and where they are valid.
func (c *call) chances() (logs, valid ad.Value, err error) {
	g := c.either("p", "logit")
	if c.has("logit") {
		return logSoftmax(g.Array), num(1), c.needsElements(g)
	}
	return g.Array.Log(), allows("simplex", g.Array), c.needsElements(g)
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
	d.logPDF = func(x ad.Value) ad.Value {
		switch p := c.array("p"); {
		case !x.IsConst():
		case isNarrow(logs) && slices.Equal(x.Shape(), leading(logs.Shape(), 1)):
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
	if k == 0 {
		return inf.Neg(), inf
	}
	below = itemAt(cuts, x.Shift(-2)).Sub(ad.Where(num(1).Less(x), num(0), inf))
	return below, itemAt(cuts, x.Shift(-1)).Add(ad.Where(num(float64(k)).Less(x), inf, num(0)))
}

// ordinal is a distribution of categories, given the log of the chance that the noise lies between two cut points less eta.
func ordinal(c *call, odds, quantile func(ad.Value) ad.Value, logChance func(below, above, eta ad.Value) ad.Value) (Value, error) {
	eta, cuts := c.array("eta"), c.array("cuts")
	s, valid := new(span).array(c.get("eta"), 0).array(c.get("cuts"), 1), allows("ordered", cuts)
	d := categories(c.entry.Name, s.lead, lastLength(cuts)+1, valid, eta, func() ad.Value { return cuts }, odds, quantile)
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

func multinomial(c *call) (Value, error) {
	logs, valid, err := c.chances()
	if err != nil {
		return Value{}, err
	}
	return tallies(c, c.either("p", "logit"), valid, func(Noise, []int) ad.Value { return logs },
		func(x, total ad.Value) ad.Value { return multinomialLogMass(x, total, logs) })
}

// logOrders returns the log of the multinomial coefficient.
func logOrders(x, total ad.Value) ad.Value {
	return lgamma(total.Shift(1)).Sub(lgamma(x.Shift(1)).SumLast())
}

func multinomialLogMass(x, total, logs ad.Value) ad.Value {
	shape := widerOf(logs.Shape(), x.Shape())
	textbook := sumOfTerms(x.Broadcast(shape...).MulZ(logs.Broadcast(shape...))).Add(logOrders(x, total))
	return unlessLarge(total, textbook, func() ad.Value {
		// The Dirichlet has Γ(n + k) where the multinomial has Γ(n + 1).
		more := num(float64(lastLength(x) - 1))
		return dirichletSaddle(logs.Exp(), logs, x.Shift(1)).Sub(logRising(total.Shift(1), more)).Sub(more.Mul(total.Shift(2).Log()))
	})
}

func dirichletMultinomial(c *call) (Value, error) {
	if err := c.needsElements(c.get("alpha")); err != nil {
		return Value{}, err
	}
	alpha := c.array("alpha")
	sum, k := sumOfTerms(alpha), lastLength(alpha)
	drawLogs := func(noise Noise, shape []int) ad.Value { return drawLogGamma(noise, alpha.Broadcast(shape...), shape) }
	return tallies(c, c.get("alpha"), allLast(positive.holds(alpha)), drawLogs, func(x, total ad.Value) ad.Value {
		shape := widerOf(alpha.Shape(), x.Shape())
		each, x := alpha.Broadcast(shape...), x.Broadcast(shape...)
		logs := alpha.Shift(1).Log().Sub(spreadLast(sum.Log1p(), k))
		textbook := sumOfTerms(x.Mul(logs.Broadcast(shape...)).Add(logRising(each, x))).Sub(byCount(logRising, sum, total)).Add(logOrders(x, total))
		return unlessLarge(total, textbook, func() ad.Value {
			// Bayes' rule holds at any p, and the posterior mean keeps every term small.
			after := each.Add(x)
			logP := logSoftmax(after.Log()).Detach()
			return multinomialLogMass(x, total, logP).Add(dirichletSaddle(logP.Exp(), logP, alpha)).Sub(dirichletSaddle(logP.Exp(), logP, after))
		})
	})
}

// tallies returns a distribution of the counts of categories, with the total n if that is given.
// For draws, logWeights gives the logs of the categories' probabilities up to a constant.
func tallies(c *call, weights given, valid ad.Value, logWeights func(Noise, []int) ad.Value, logMass func(x, total ad.Value) ad.Value) (Value, error) {
	n, k := c.array("n"), lastLength(weights.Array)
	s := new(span).array(weights, 1).array(c.get("n"), 0)
	d := &Dist{Name: c.entry.Name, Shape: append(s.lead, k), Event: 1, Support: Constraint{Lo: num(0), Discrete: true}}
	d.logPDF = func(x ad.Value) ad.Value {
		total := x.SumLast()
		if n.Valid() {
			return only(valid, only(total.Equal(n), logMass(x, total)))
		}
		return only(valid, logMass(x, total))
	}
	if !n.Valid() {
		d.Name += " with no total n"
		return Value{Dist: d}, s.err
	}
	// Each count is binomial, given those before it.
	d.draw = func(noise Noise, shape []int) ad.Value {
		lead, counts, logs := leading(shape, 1), make([]ad.Value, k), logWeights(noise, shape)
		shares := logs.Sub(finitePart(accumulate(logs, true, logAddExp))).Exp().Min(num(1))
		left := n.Broadcast(lead...)
		for i := range counts {
			counts[i] = drawBinomial(noise, left, stretch(shares.Last(i), lead), lead)
			left = left.Sub(counts[i])
		}
		return ad.StackLast(counts...)
	}
	return Value{Dist: d}, s.err
}
