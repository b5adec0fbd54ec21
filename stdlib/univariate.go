package stdlib

import (
	"cmp"
	"math"
	"slices"

	"github.com/mcl-lang/mcl/ad"
)

func univariateGroups() []group {
	return []group{
		{"Continuous distributions", func() []Entry { return familyEntries(realFamilies(), positiveFamilies(), boundedFamilies()) }},
		{"Discrete distributions", func() []Entry { return familyEntries(countFamilies()) }},
		{"Using a distribution", distEntries},
	}
}

// A family is the table entry of a distribution whose arguments are all elementwise.
type family struct {
	name, help, example string
	params              []Param
	// check, if set, tests what concerns several arguments at once.
	check func(c *call) error
	// build may take it that the arguments are in their domains and that x is in the
	// support. If it gives no way to draw, draws are quantiles.
	build func(c *call) Dist
}

// slot returns an elementwise argument, with the others that may stand in its place.
func slot(name string, d *domain, or ...Param) Param {
	return Param{Name: name, Or: or, kind: elementwise, domain: d}
}

func familyEntries(lists ...[]family) (entries []Entry) {
	for _, f := range slices.Concat(lists...) {
		entries = append(entries, Entry{Name: f.name, Params: f.params, Help: f.help, Example: f.example, define: f.define})
	}
	return entries
}

// define builds the distribution and adds what holds for every family at its edges.
func (f family) define(c *call) (Value, error) {
	if f.check != nil {
		if err := f.check(c); err != nil {
			return Value{}, err
		}
	}
	core := f.build(c)
	d := core
	d.Name, d.Shape = cmp.Or(core.Name, f.name), c.shape
	d.logPDF = func(x ad.Value) ad.Value { return c.guard(core.logPDF(x)) }
	if core.Standard != nil {
		standard := *core.Standard
		standard.LogPDF = func(u ad.Value) ad.Value { return c.guard(core.Standard.LogPDF(u)) }
		d.Standard = &standard
	}
	lo, hi := d.Support.limits()
	if core.logCDF != nil {
		d.logCDF = c.wholeLine(d.Support, core.logCDF, math.Inf(-1), 0)
		d.logCCDF = c.wholeLine(d.Support, core.logCCDF, 0, math.Inf(-1))
		d.quantile = func(p ad.Value) ad.Value {
			x := core.quantile(p)
			return c.orElse(ad.Where(x.Less(lo), lo, ad.Where(hi.Less(x), hi, x)), math.NaN())
		}
	}
	d.draw = func(noise Noise, shape []int) ad.Value {
		x := core.sample(noise, shape)
		if d.Support.Lo.Valid() && !d.Support.Discrete {
			// A draw that underflows or overflows must stay where the density is finite.
			x = x.Max(lo.Shift(0x1p-1022)).Min(finitePart(hi))
		}
		return c.orElse(x, math.NaN())
	}
	return Value{Dist: &d}, nil
}

func (d Dist) sample(noise Noise, shape []int) ad.Value {
	if d.draw != nil {
		return d.draw(noise, shape)
	}
	return d.quantile(noise(shape...))
}

// wholeLine extends a log tail from the support to all numbers, given its values below and above.
func (c *call) wholeLine(set Constraint, tail func(ad.Value) ad.Value, below, above float64) func(ad.Value) ad.Value {
	return func(x ad.Value) ad.Value {
		if set.Discrete {
			x = x.Floor()
		}
		lo, hi := set.limits()
		return c.guard(ad.Where(x.Less(finitePart(lo)), num(below), ad.Where(hi.LessEqual(x), num(above), tail(x))))
	}
}

// rising returns a check that hi − lo lies in a domain, which the guard then tests too.
func rising(gap *domain, need string) func(c *call) error {
	return func(c *call) error {
		lo, hi := c.array("lo"), c.get("hi")
		width := hi.Array.Sub(lo)
		if i := slices.Index(gap.holds(width).Floats(), 0); i >= 0 {
			at := func(x ad.Value) float64 { return spanning(x, width.Shape(), width.Loop()).Floats()[i] }
			return errorf(hi.position, "the hi of %s must be %s its lo, but lo is %v and hi is %v", c.entry.Name, need, at(lo), at(hi.Array))
		}
		c.given = append(c.given, given{Value{Array: width}, &Param{domain: gap}, Whole})
		return nil
	}
}

// A unit is a scale, held as it was given so that no reciprocal hides its form.
type unit struct {
	size   ad.Value
	isRate bool
}

// unit returns the argument that was given of a scale and a rate.
func (c *call) unit(scale, rate string) unit {
	if c.has(rate) {
		return unit{c.array(rate), true}
	}
	return unit{size: c.array(scale)}
}

func (u unit) inverse() unit { return unit{u.size, !u.isRate} }

// measure returns x in these units.
func (u unit) measure(x ad.Value) ad.Value {
	if u.isRate {
		return x.Mul(u.size)
	}
	return x.Div(u.size)
}

func (u unit) log() ad.Value {
	if u.isRate {
		return u.size.Log().Neg()
	}
	return u.size.Log()
}

// mapped returns the distribution of from(X), for a rising function with the inverse to.
// Its density and support are left to the caller.
func (d Dist) mapped(from, to func(ad.Value) ad.Value) Dist {
	result := Dist{
		logCDF:   func(x ad.Value) ad.Value { return d.logCDF(to(x)) },
		logCCDF:  func(x ad.Value) ad.Value { return d.logCCDF(to(x)) },
		quantile: func(p ad.Value) ad.Value { return from(d.quantile(p)) },
	}
	if d.draw != nil {
		result.draw = func(noise Noise, shape []int) ad.Value { return from(d.draw(noise, shape)) }
	}
	return result
}

// scaled returns the distribution of loc + scale X, where X has no bounds or only the lower bound 0.
func (d Dist) scaled(loc ad.Value, scale unit) Dist {
	standardize := func(x ad.Value) ad.Value {
		if gap := x.Sub(loc); isZero(gap) {
			return gap // so that a prior cut in half needs no cdf
		}
		return scale.measure(x.Sub(loc))
	}
	result := d.mapped(func(z ad.Value) ad.Value { return loc.Add(scale.inverse().measure(z)) }, standardize)
	result.logPDF = func(x ad.Value) ad.Value { return d.logPDF(standardize(x)).Sub(scale.log()) }
	if d.Support.Lo.Valid() {
		result.Support.Lo = loc
	} else {
		result.Standard = &Standard{Loc: loc, Scale: scale.inverse().measure(num(1)), LogPDF: d.logPDF}
	}
	return result
}

// negated returns the distribution of −X, without its density.
func (d Dist) negated() Dist {
	result := d.mapped(ad.Value.Neg, ad.Value.Neg)
	result.logCDF, result.logCCDF = result.logCCDF, result.logCDF
	result.quantile = func(p ad.Value) ad.Value { return d.quantile(logOdds(p).Neg().Sigmoid()).Neg() }
	return result
}

// exponentiated returns the distribution of eˣ, given its log density.
func (d Dist) exponentiated(logPDF func(x ad.Value) ad.Value) Dist {
	result := d.mapped(ad.Value.Exp, ad.Value.Log)
	result.Support.Lo, result.logPDF = num(0), logPDF
	return result
}

// withOdds returns the distribution whose cdf has the given log odds.
func withOdds(odds, quantile func(ad.Value) ad.Value) Dist {
	return Dist{
		logCDF:   func(x ad.Value) ad.Value { return odds(x).Neg().Softplus().Neg() },
		logCCDF:  func(x ad.Value) ad.Value { return odds(x).Softplus().Neg() },
		quantile: quantile,
	}
}

// bound fixes all but the first argument.
func (f lifted) bound(rest []ad.Value) func(ad.Value) ad.Value {
	return func(x ad.Value) ad.Value { return f(append([]ad.Value{x}, rest...)...) }
}

// continuous returns the distribution whose cdf has the formula for its log odds.
func (f *formula) continuous(args ...ad.Value) Dist {
	return withOdds(f.value.bound(args), func(p ad.Value) ad.Value { return f.inverse.bound(args)(logOdds(p)) })
}

// counts is like continuous, for a distribution on 0, 1, 2 and so on.
func (f *formula) counts(args ...ad.Value) Dist {
	d := withOdds(f.value.bound(args), func(p ad.Value) ad.Value { return f.firstCount.bound(args)(logOdds(shaded(p))) })
	d.Support = Constraint{Lo: num(0), Discrete: true}
	return d
}

// shaded lowers p by its rounding error, so that the quantile at a step of the cdf is that step.
func shaded(p ad.Value) ad.Value {
	if _, exact := p.Unsigmoid(); exact {
		return p
	}
	return ad.Where(p.Less(num(1)), p.Scale(1-0x1p-51), p)
}
