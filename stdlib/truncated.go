package stdlib

import (
	"math"
	"slices"

	"github.com/mcl-lang/mcl/ad"
)

func truncationEntries() []Entry {
	mark := &domain{need: "0 or 1", holds: Constraint{Lo: num(0), Hi: num(1), Discrete: true}.holdsEach}
	limited := []Param{
		{Name: "d", kind: distribution},
		{Name: "lo", kind: elementwise, domain: anyNumber, Optional: true},
		{Name: "hi", kind: elementwise, domain: anyNumber, Optional: true},
	}
	return []Entry{{
		Name: "truncated", Params: limited,
		Help: "The distribution d, given that its outcome lies from lo to hi, both ends included. " +
			"A limit may be infinite or left out.",
		Example: "logpdf(truncated(normal(1, 2), 0, 5), 1.5)",
		define:  truncated,
	}, {
		Name: "censored", Params: append(slices.Clip(limited),
			Param{Name: "right", kind: elementwise, domain: mark, Optional: true, NameOnly: true, Mark: true},
			Param{Name: "left", kind: elementwise, domain: mark, Optional: true, NameOnly: true, Mark: true}),
		Help: "The distribution d, with outcomes beyond lo or hi recorded at the limit that they pass. " +
			"Or mark rows: where right is 1 the true value is at least the recorded one, " +
			"and where left is 1 it is at most that.",
		Example: "logpdf(censored(weibull(1.5, 2), right=1), 3)",
		define:  censored,
	}}
}

// needsNumbers refuses a distribution of vectors or matrices as the argument d, and unless
// atoms is set one that is partly discrete and partly continuous.
func (c *call) needsNumbers(d *Dist, atoms bool) error {
	switch position := c.get("d").position; {
	case d.Event > 0:
		return errorf(position, "%s needs a distribution of single numbers, which %s is not", c.entry.Name, d.Name)
	case d.Support.atoms && !atoms:
		return errorf(position, "%s cannot take %s, which is partly discrete and partly continuous",
			c.entry.Name, d.Name).
			withHelp("apply %s to the distribution inside it", c.entry.Name)
	}
	return nil
}

// limited returns the arguments of truncated or censored, with the shape that they span.
func (c *call) limited(atoms bool) (base *Dist, limits Constraint, shape []int, err error) {
	base, limits = c.get("d").Dist, Constraint{Lo: c.array("lo"), Hi: c.array("hi")}
	s := new(span).add(c.get("d").position, base.Shape)
	for _, g := range c.given {
		s.array(g, 0)
	}
	lo, hi := limits.Limits()
	switch err = c.needsNumbers(base, atoms); {
	case err != nil:
	case base.logCDF == nil:
		err = errorf(c.get("d").position, "%s needs the cdf of %s, which has none", c.entry.Name, base.Name)
	case s.err != nil:
		err = s.err
	case c.has("lo") && c.has("hi") && slices.Contains(hi.Less(lo).Floats(), 1):
		err = errorf(c.get("hi").position, "the hi of %s must not be below its lo", c.entry.Name)
	}
	return base, limits, s.lead, err
}

func truncated(c *call) (Value, error) {
	base, limits, shape, err := c.limited(false)
	if err != nil {
		return Value{}, err
	}
	d, err := truncate(base, limits, shape)
	if err == nil {
		d.Name = "truncated " + base.Name
	}
	return Value{Dist: d}, err
}

// A window is the part of a distribution that lies within limits, by the logs of three probabilities.
type window struct{ below, inside, above ad.Value }

// between returns the window of the outcomes above after, up to and including last. One of them
// may be missing. It subtracts whichever tails are the smaller, since those keep their digits.
func (d *Dist) between(after, last ad.Value) window {
	nothing := num(math.Inf(-1))
	switch {
	case !after.Valid():
		return window{nothing, d.logCDF(last), d.logCCDF(last)}
	case !last.Valid():
		return window{d.logCDF(after), d.logCCDF(after), nothing}
	}
	below, above := d.logCDF(after), d.logCCDF(last)
	low := below.Less(above)
	return window{below, logSubExp(ad.Where(low, d.logCDF(last), d.logCCDF(after)), ad.Where(low, below, above)), above}
}

// truncate returns base within the limits. It must be a distribution of numbers, with a cdf.
func truncate(base *Dist, limits Constraint, shape []int) (*Dist, error) {
	if base.Support.Discrete {
		limits = limits.whole()
	}
	if base.Periodic {
		base = base.turnedTo(limits)
	}
	var after, last ad.Value
	lo, hi := limits.Limits()
	ownLo, ownHi := base.Support.Limits()
	if !isAtMost(lo, ownLo) {
		after = base.justBelow(lo)
	}
	if !isAtMost(ownHi, hi) {
		last = hi
	}
	if !after.Valid() && !last.Valid() {
		whole := *base
		whole.Shape, whole.Standard, whole.Periodic = shape, nil, false
		return &whole, nil
	}
	kept := base.between(after, last)
	// The density is a difference of two logs, which past this size is all rounding.
	const leastLogShare = -1e12
	possible := num(leastLogShare).Less(kept.inside)
	if slices.Contains(possible.Floats(), 0) {
		return nil, errorf(Whole, "%s has no probability within these bounds", base.Name)
	}
	d := &Dist{Name: base.Name, Shape: shape, Support: base.Support.intersect(limits), Family: base.Family}
	d.logPDF = func(x ad.Value) ad.Value { return only(possible, base.logPDF(x).Sub(kept.inside)) }
	if s := base.Standard; s != nil && !s.Log && !last.Valid() && isEverywhere(isBound(after)) {
		d.Rough = roughlyAbove(s, after)
	}
	d.setOdds(base.isValid().Mul(possible), func(x ad.Value) ad.Value {
		if after.Valid() {
			x = x.Max(after)
		}
		if last.Valid() {
			x = x.Min(last)
		}
		return base.between(after, x).inside.Sub(base.between(x, last).inside)
	})
	if rest := base.raisedMean(lo, func(ad.Value) ad.Value { return num(0) }); rest != nil && !last.Valid() {
		d.mean = func() ad.Value { return rest().Div(kept.inside.Exp()) }
	}
	if base.quantile == nil {
		return d, nil
	}
	d.quantile = func(p ad.Value) ad.Value {
		p = d.atStep(p)
		lower := logAddExp(kept.below, p.Log().Add(kept.inside))
		upper := logAddExp(kept.above, logComplement(p).Add(kept.inside))
		x, odds := base.quantileAtOdds(lower.Sub(upper)).Max(lo).Min(hi), logOdds(p)
		least, greatest := d.Support.Limits()
		return ad.Where(odds.Equal(num(math.Inf(-1))), least, ad.Where(odds.Equal(num(math.Inf(1))), greatest, x))
	}
	d.draw = func(noise Noise, shape []int) ad.Value { return d.quantile(noise(shape...)) }
	return d, nil
}

// turnedTo returns a periodic distribution on the turn that starts at the lower limit, or else ends at the upper one.
func (d *Dist) turnedTo(limits Constraint) *Dist {
	const turn = 2 * math.Pi
	lo, hi := limits.Limits()
	start := byBounds(lo, hi, lo, lo, hi.Shift(-turn), d.Support.Lo)
	// share is the cdf, continued to grow by 1 with each turn.
	share := func(x ad.Value) ad.Value {
		turns := x.Sub(d.Support.Lo).Scale(1 / turn).Floor()
		return turns.Add(d.logCDF(x.Sub(turns.Scale(turn))).Exp())
	}
	turned, offset := *d, share(start)
	turned.Shape, turned.Support = widerOf(d.Shape, start.Shape()), Constraint{Lo: start, Hi: start.Shift(turn)}
	turned.setOdds(d.isValid(), func(x ad.Value) ad.Value {
		p := share(x.Max(start).Min(turned.Support.Hi)).Sub(offset).Max(num(0)).Min(num(1))
		return logOdds(ad.Where(x.Less(turned.Support.Hi), p, num(1)))
	})
	turned.quantile = func(p ad.Value) ad.Value {
		p = p.Add(offset)
		return d.quantile(p.Sub(p.Floor())).Add(p.Floor().Scale(turn))
	}
	turned.draw = func(noise Noise, shape []int) ad.Value {
		return Mod(d.draw(noise, shape).Sub(start), num(turn)).Add(start)
	}
	return &turned
}

// justBelow returns the point at which the cdf is the probability of an outcome below x, atoms aside.
func (d *Dist) justBelow(x ad.Value) ad.Value {
	if d.Support.Discrete {
		return x.Neg().Floor().Neg().Shift(-1)
	}
	return x
}

func censored(c *call) (Value, error) {
	base, limits, shape, err := c.limited(true)
	if err != nil {
		return Value{}, err
	}
	d := &Dist{Name: "censored " + base.Name, Shape: shape, Support: base.Support}
	d.Support.atoms = !base.Support.Discrete
	d.Censoring = newCensoring(base, limits, c.array("left"), c.array("right"))
	switch marks := c.has("right") || c.has("left"); {
	case marks && (c.has("lo") || c.has("hi")):
		return Value{}, errorf(Whole,
			"censored takes either the limits lo and hi or the marks right= and left=, not both")
	case marks:
		return Value{Dist: d}, c.censorMarked(d, base)
	case !c.has("lo") && !c.has("hi"):
		return Value{}, errorf(Whole, "censored needs the limits lo and hi, or a mark for each row in right= or left=")
	}
	if base.Support.Discrete {
		whole := &domain{
			need: "a whole number, as the outcomes of " + base.Name + " are", holds: func(x ad.Value) ad.Value {
				return x.Floor().Equal(x)
			},
		}
		for _, g := range append(c.all("lo"), c.all("hi")...) {
			if err := whole.check(g.Array, g.position, "the "+g.param.Name+" of censored"); err != nil {
				return Value{}, err
			}
		}
	}
	lo, hi := limits.Limits()
	ownLo, ownHi := base.Support.Limits()
	clamp := func(x ad.Value) ad.Value { return x.Max(lo).Min(hi) }
	d.Support.Lo, d.Support.Hi, d.Support.OpenLo = clamp(ownLo), clamp(ownHi), false
	d.logPDF = func(x ad.Value) ad.Value { return base.logCensored(x, lo, hi, base.LogPDF(x, false)) }
	if !base.Support.Discrete {
		d.atoms = base.censoredAtoms(limits)
	}
	d.setOdds(base.isValid(), func(x ad.Value) ad.Value {
		return ad.Where(hi.LessEqual(x), num(math.Inf(1)), only(lo.LessEqual(x), base.logCDF(x).Sub(base.logCCDF(x))))
	})
	if !c.has("hi") {
		d.mean = base.raisedMean(lo, clamp)
	}
	if base.quantile != nil {
		d.quantile = func(p ad.Value) ad.Value { return clamp(base.quantile(p)) }
	}
	if canDraw(base) {
		d.draw = func(noise Noise, shape []int) ad.Value { return clamp(base.draw(noise, shape)) }
	}
	return Value{Dist: d}, nil
}

// censorMarked completes d for rows that are marked as censored at their own values.
func (c *call) censorMarked(d, base *Dist) error {
	right, left := c.array("right"), c.array("left")
	if right.Valid() && left.Valid() && slices.Contains(right.Mul(left).Floats(), 1) {
		return errorf(c.get("left").position, "a row cannot be censored both on the right and on the left")
	}
	// A censored value need not be one that the distribution can yield.
	d.Support = d.Support.fixed()
	d.Support.OpenLo, d.anyOutcome = false, true
	d.isMass = func(x ad.Value) ad.Value {
		isMass := base.IsMass(x)
		for _, marks := range []ad.Value{right, left} {
			if marks.Valid() {
				isMass = isMass.Max(marks)
			}
		}
		return isMass
	}
	d.logPDF = func(x ad.Value) ad.Value {
		logs := base.LogPDF(x, false)
		if right.Valid() {
			logs = ad.Where(right, base.logAtLeast(x), logs)
		}
		if left.Valid() {
			logs = ad.Where(left, base.logCDF(x), logs)
		}
		return c.guard(logs)
	}
	// There are no draws: the marks do not say when the other rows would have been censored.
	d.Name = base.Name + " censored by marks"
	return nil
}

// roughlyAbove matches a normal to the mode and the curvature of log(x - lo), as if x were a normal cut off at lo.
func roughlyAbove(s *Standard, lo ad.Value) *Standard {
	half := s.Loc.Sub(lo).Div(s.Scale).Scale(0.5)
	// The mode, in units of the scale, is half + √(half² + 1), which would cancel far below 0.
	far := half.Abs().Add(half.Square().Shift(1).Sqrt())
	mode := ad.Where(half.Less(num(0)), num(1).Div(far), far)
	return &Standard{Loc: s.Scale.Mul(mode).Log(), Scale: num(1).Div(mode.Square().Shift(1).Sqrt())}
}

func isEverywhere(holds ad.Value) bool {
	c, same := holds.Float()
	return same && c == 1
}
