package stdlib

import "github.com/mcl-lang/mcl/ad"

func multinomialEntries() []Entry {
	total := Param{Name: "n", Optional: true, domain: wholeCount}
	return []Entry{{
		Name: "multinomial", Params: []Param{chancesParam(), total},
		Help: "The counts of K categories that have the probabilities p, or softmax(logit). " +
			"Their total n is the outcome's own unless it is given, as it must be for draws.",
		Example: "logpdf(multinomial([0.2, 0.5, 0.3]), [1, 4, 2])",
		define:  multinomial,
	}, {
		Name: "dirichlet_multinomial", Params: []Param{{Name: "alpha", kind: vectors, domain: positive}, total},
		Help:    "A multinomial whose probabilities are drawn from dirichlet(alpha). Its n is as for multinomial.",
		Example: "logpdf(dirichlet_multinomial([2, 5, 3]), [1, 4, 2])",
		define:  dirichletMultinomial,
	}}
}

func multinomial(c *call) (Value, error) {
	logs, valid, err := c.chances()
	if err != nil {
		return Value{}, err
	}
	return categoryCounts(c, c.either("p", "logit"), valid, logs.Exp, func(Noise, []int) ad.Value { return logs },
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
		return dirichletSaddle(logs.Exp(), logs, x.Shift(1)).Sub(logRising(total.Shift(1), more)).Sub(
			more.Mul(total.Shift(2).Log()))
	})
}

func dirichletMultinomial(c *call) (Value, error) {
	if err := c.needsElements(c.get("alpha")); err != nil {
		return Value{}, err
	}
	alpha := c.array("alpha")
	sum, k := sumOfTerms(alpha), lastLength(alpha)
	drawLogs := func(noise Noise, shape []int) ad.Value { return drawLogGamma(noise, alpha.Broadcast(shape...), shape) }
	logMass := func(x, total ad.Value) ad.Value {
		shape := widerOf(alpha.Shape(), x.Shape())
		each, x := alpha.Broadcast(shape...), x.Broadcast(shape...)
		logs := alpha.Shift(1).Log().Sub(spreadLast(sum.Log1p(), k))
		textbook := sumOfTerms(x.Mul(logs.Broadcast(shape...)).Add(logRising(each, x))).Sub(byCount(logRising, sum,
			total)).Add(logOrders(x, total))
		return unlessLarge(total, textbook, func() ad.Value {
			// Bayes' rule holds at any p, and the posterior mean keeps every term small.
			after := each.Add(x)
			logP := logSoftmax(after.Log()).Detach()
			return multinomialLogMass(x, total, logP).Add(dirichletSaddle(logP.Exp(), logP, alpha)).Sub(
				dirichletSaddle(logP.Exp(), logP, after))
		})
	}
	shares := func() ad.Value { return sharesOf(alpha) }
	return categoryCounts(c, c.get("alpha"), allLast(positive.holds(alpha)), shares, drawLogs, logMass)
}

// categoryCounts returns a distribution of the counts of categories, with the total n if that is given.
// For draws, logWeights gives the logs of the categories' probabilities up to a constant.
func categoryCounts(
	c *call, weights given, valid ad.Value, shares func() ad.Value, logWeights func(Noise, []int) ad.Value,
	logMass func(x, total ad.Value) ad.Value,
) (Value, error) {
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
	// Each count is binomial, given those before it.
	drawTotal := func(total ad.Value) drawer {
		return func(noise Noise, shape []int) ad.Value {
			lead, counts, logs := leading(shape, 1), make([]ad.Value, k), logWeights(noise, shape)
			shares := logs.Sub(finitePart(accumulate(logs, true, logAddExp))).Exp().Min(num(1))
			left := total.Broadcast(lead...)
			for i := range counts {
				counts[i] = drawBinomial(noise, left, stretch(shares.Last(i), lead), lead)
				left = left.Sub(counts[i])
			}
			return ad.StackLast(counts...)
		}
	}
	if n.Valid() {
		d.draw = drawTotal(n)
		d.mean = func() ad.Value { return shares().Broadcast(d.Shape...).Mul(spreadLast(stretch(n, s.lead), k)) }
	} else {
		d.Name, d.drawTotal, d.shares = d.Name+" with no total n", drawTotal, shares
	}
	return Value{Dist: d}, s.err
}
