package stdlib

import "github.com/mcl-lang/mcl/ad"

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
		result.Standard = &Standard{
			Loc: loc, Scale: scale.inverse().measure(num(1)), LogPDF: d.logPDF, Normal: d.normal,
		}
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
