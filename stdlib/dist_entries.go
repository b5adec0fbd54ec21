package stdlib

import (
	"slices"

	"github.com/mcl-lang/mcl/ad"
)

func distEntries() []Entry {
	d := Param{Name: "d", kind: distribution}
	entry := func(name, help, example string, f func(d *Dist, x given) (ad.Value, error), exp bool) Entry {
		return Entry{Name: name, Params: []Param{d, {Name: "x"}}, Help: help, Example: example,
			define: func(c *call) (Value, error) {
				y, err := f(c.get("d").Dist, c.get("x"))
				if err != nil {
					return Value{}, err
				}
				if exp {
					y = y.Exp()
				}
				return Value{Array: y}, nil
			}}
	}
	density := func(d *Dist, x given) (ad.Value, error) {
		outcome, err := d.fit(x.Array)
		if err != nil {
			return outcome, err
		}
		return d.LogPDF(outcome, false), nil
	}
	below := func(d *Dist, x given) (ad.Value, error) { return d.univariateAt("cdf", d.logCDF, x.Array, x.position) }
	above := func(d *Dist, x given) (ad.Value, error) { return d.univariateAt("cdf", d.logCCDF, x.Array, x.position) }
	return []Entry{
		entry("logpdf",
			"The log density or log probability of each outcome in x, with all its constants. "+
				"It is -inf outside the support.",
			"logpdf(normal(0, 1), [0, 1, 2])", density, false).with(Traits{Role: LogDensity}),
		entry("pdf", "The density or probability of each outcome in x.", "pdf(binomial(10, 0.3), 3)", density, true).
			with(Traits{Role: Density}),
		entry("cdf", "The chance of x or less.", "cdf(normal(0, 1), 1.96)", below, true),
		entry("logcdf", "The log of the chance of x or less, accurate far into the tails.",
			"logcdf(normal(0, 1), -50)", below, false),
		entry("logccdf", "The log of the chance of more than x, accurate far into the tails.",
			"logccdf(gamma(2, 1), 900)", above, false),
		{
			Name: "draw", Params: []Param{d, {Name: "n", Optional: true, kind: natural}}, define: drawEntry,
			Help: "A random outcome, or n of them along a new first axis. " +
				"In a model it belongs in the predict block.",
			Example: "draw(poisson(3), 5)",
			Traits:  Traits{Axes: Builds, layout: sizedAxes("d"), Random: true},
		},
	}
}

func drawEntry(c *call) (Value, error) {
	d := c.get("d").Dist
	switch shape, isKnown := d.OwnShape(); {
	case c.Noise == nil:
		return Value{}, errorf(Whole, "a random draw is not allowed here").withHelp(
			"in a model, draw belongs in the predict block")
	case !isKnown:
		return Value{}, errorf(c.get("d").position, "the arguments of %s do not say how large an outcome is", d.Name).
			withHelp("in the predict block, declare a value with its shape and give it the distribution with ~")
	case !c.has("n") || !canDraw(d):
		x, err := d.Draw(c.Noise, shape)
		return Value{Array: x}, err
	}
	return Value{Array: d.drawSeveral(c.Loop, c.get("n").int(), c.Noise)}, nil
}

// drawSeveral returns n outcomes along a new first axis, in each iteration of the outer loop.
func (d *Dist) drawSeveral(outer *ad.Loop, n int, noise Noise) ad.Value {
	several := func(shape []int) []int { return slices.Concat([]int{n}, shape) }
	if len(d.Shape) == d.Event {
		shape, _ := d.OwnShape()
		return d.draw(noise, several(shape))
	}
	// The iterations of a loop share arguments that are arrays.
	loop := outer.Nest(n)
	x := d.draw(func(shape ...int) ad.Value { return noise(several(shape)...).Split(loop, shape...) }, d.Shape)
	return x.In(loop).Split(outer, several(d.Shape)...)
}
