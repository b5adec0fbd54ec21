package stdlib

import (
	"cmp"
	"math"
	"slices"

	"github.com/mcl-lang/mcl/ad"
)

func univariateGroups() []group {
	return []group{
		{"Continuous distributions", continuousEntries, Distributes},
		{"Discrete distributions", func() []Entry { return familyEntries(countFamilies()) }, Distributes},
		{"Using a distribution", distEntries, Elementwise},
	}
}

func continuousEntries() []Entry {
	return append(familyEntries(realFamilies(), positiveFamilies(), boundedFamilies()), flatEntry())
}

func flatEntry() Entry {
	return Entry{
		Name: "flat", Example: "logpdf(flat(), 3)",
		Help: "No prior: a density of 1 over all of a parameter's type. " +
			"It lets a series start freely, as in h[1] ~ flat().",
		define: func(c *call) (Value, error) {
			level := func(x ad.Value) ad.Value { return num(0).Broadcast(x.Shape()...) }
			// It keeps its form under any shift and scale, so a series that starts with it can still be centred.
			standard := &Standard{Loc: num(0), Scale: num(1), LogPDF: level}
			d := &Dist{Name: c.entry.Name, Family: Family{Improper: true}, Standard: standard, logPDF: level}
			return Value{Dist: d}, nil
		},
	}
}

// A family is the table entry of a distribution whose arguments are all elementwise.
type family struct {
	name, help, example string
	params              []Param
	nominal             bool // as in Family
	// check, if set, tests what concerns several arguments at once.
	check func(c *call) error
	mean  func(c *call) ad.Value
	// build may take it that the arguments are in their domains and that x is in the
	// support. If it gives no way to draw, draws are quantiles.
	build func(c *call) Dist
}

// slot returns an elementwise argument, with the others that may stand in its place.
func slot(name string, d *domain, or ...Param) Param {
	return Param{Name: name, Or: or, kind: elementwise, domain: d}
}

// named returns the slot as one that cannot be given by position.
func (p Param) named() Param {
	p.NameOnly = true
	return p
}

func familyEntries(lists ...[]family) (entries []Entry) {
	for _, f := range slices.Concat(lists...) {
		entries = append(entries, Entry{
			Name: f.name, Params: f.params, Help: f.help, Example: f.example, define: f.define,
		})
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
	d.Nominal = f.nominal
	d.Name, d.Shape = cmp.Or(core.Name, f.name), c.shape
	d.logPDF = func(x ad.Value) ad.Value { return c.guard(core.logPDF(x)) }
	d.mean = func() ad.Value { return c.orElse(f.mean(c), math.NaN()) }
	if core.Standard != nil {
		standard := *core.Standard
		standard.FixedShape = !slices.ContainsFunc(c.given, func(g given) bool {
			return !g.isFixed() && g.param.Name != "loc" && g.param.Name != "scale"
		})
		standard.LogPDF = func(u ad.Value) ad.Value { return c.guard(core.Standard.LogPDF(u)) }
		d.Standard = &standard
	}
	lo, hi := d.Support.Limits()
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
		lo, hi := set.Limits()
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
			return errorf(hi.position, "the hi of %s must be %s its lo, but lo is %v and hi is %v",
				c.entry.Name, need, at(lo), at(hi.Array))
		}
		c.given = append(c.given, given{Value{Array: width}, &Param{domain: gap}, Whole})
		return nil
	}
}
