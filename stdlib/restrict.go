package stdlib

import (
	"math"
	"slices"

	"github.com/mcl-lang/mcl/ad"
)

// Restrict returns the set and the distribution of a parameter that has the declared type and the prior d. The set
// is what both share. Bounds that are narrower than the support truncate d, with the normalising term. A vector or
// matrix form adds that term only if d is not Fixed, and where it has no closed form the result is Unnormalised.
// The result keeps Standard only if nothing was narrowed, and its Draw lands in the set or is an error.
// For a continuous d, within reports that d's support holds the whole declared type.
func Restrict(d *Dist, declared Constraint) (set Constraint, restricted *Dist, within bool, err error) {
	switch support := d.Support; {
	case d.Improper:
		return declared, d.flatOn(declared), true, nil
	case support.atoms:
		err = errorf(Whole, "%s is partly discrete and partly continuous, so it cannot be the prior of a parameter",
			d.Name)
	case declared.Discrete && !support.Discrete:
		err = errorf(Whole, "an int parameter needs a prior on whole numbers, and %s is continuous",
			d.Name).withHelp("declare it as real")
	case declared.Form != Elements && support.Discrete:
		err = errorf(Whole, "a parameter of type %s needs a continuous prior, and %s yields whole numbers",
			declared.Form, d.Name)
	case support.Form != Elements:
		if declared.Form == support.Form ||
			declared.Form == Elements && declared.covers(formNamed(support.Form).bounds()) {
			return support, d, declared.Form != Elements && declared.parts == support.parts, nil
		}
		fitting := support.Form
		if support.parts != nil {
			fitting = "real"
		}
		err = errorf(Whole, "the outcomes of %s are of type %s, which does not go with the declared type",
			d.Name, support.Form).
			withHelp("declare it as %s", fitting)
	case declared.Form != Elements:
		return restrictToForm(d, declared)
	default:
		return restrictToBounds(d, declared)
	}
	return set, nil, false, err
}

// flatOn returns an improper distribution on a set. Only on the whole line does it keep its standard form.
func (d *Dist) flatOn(set Constraint) *Dist {
	flat := *d
	flat.Support = Constraint{Discrete: set.Discrete}
	if set.Form != Elements || !set.covers(Constraint{}) {
		flat.Standard = nil
	}
	return &flat
}

func (f form) bounds() Constraint { return Constraint{Lo: num(f.lo), Hi: num(f.hi)} }

func restrictToBounds(d *Dist, declared Constraint) (set Constraint, restricted *Dist, within bool, err error) {
	if d.Support.Discrete {
		declared = declared.whole()
	}
	within = d.Support.covers(declared)
	if declared.covers(d.Support) {
		return d.Support, d, within, nil
	}
	shape := widerOf(d.Shape, widerOf(declared.Lo.Shape(), declared.Hi.Shape()))
	switch {
	case d.Event > 0 || d.logCDF == nil:
		err = errorf(Whole, "these bounds would truncate %s, and the probability within them cannot be computed",
			d.Name).
			withHelp("to leave that term out, declare the parameter without ~ and write target += logpdf(%s(…), …)",
				d.Name)
	case !d.Fits(shape):
		err = errorf(Whole, "the bounds and the arguments of %s differ in shape", d.Name)
	default:
		restricted, err = truncate(d, declared, shape)
		if err == nil {
			set, within = restricted.Support, restricted.Support.covers(declared)
		}
	}
	return set, restricted, within, err
}

func restrictToForm(d *Dist, declared Constraint) (set Constraint, restricted *Dist, within bool, err error) {
	set, within = declared, d.Support.covers(formNamed(declared.Form).bounds().intersect(declared))
	switch {
	case declared.Form.IsOrdered():
		set = declared.intersect(d.Support)
		if lo, hi := set.Limits(); slices.Contains(hi.LessEqual(lo).Floats(), 1) {
			return set, nil, false, errorf(Whole, "%s has no probability within the type %s", d.Name, declared.Form)
		}
	case !within:
		return set, nil, false, errorf(Whole, "%s does not cover all the values that the elements of a %s can take",
			d.Name, declared.Form).
			withHelp("choose a prior with a wider support")
	}
	restricted = &Dist{
		Name: d.Name + " restricted to the type " + string(declared.Form), Shape: d.Shape, Event: d.Event,
		Support: d.Support, Fixed: d.Fixed, logPDF: d.logPDF,
	}
	if !d.Fixed {
		logShare := d.logShareOfForm(declared)
		if logShare == nil {
			restricted.Unnormalised = true
			return set, restricted, within, nil
		}
		restricted.logPDF = func(x ad.Value) ad.Value { return d.logPDF(x).Sub(logShare(x.Shape())) }
	}
	restricted.draw = drawsOfForm(d, declared)
	if s := d.Standard; declared.Form == SumToZero && s != nil && s.Scale.Rank() == 0 {
		restricted.Rough = &Standard{Loc: num(0), Scale: s.Scale}
	}
	return set, restricted, within, nil
}

// isAtMost reports whether a ≤ b is certain, whatever the parameters are.
func isAtMost(a, b ad.Value) bool {
	all := func(x ad.Value, test func(float64) bool) bool {
		return x.IsConst() && !slices.ContainsFunc(x.Floats(), func(y float64) bool { return !test(y) })
	}
	switch {
	case all(a, func(x float64) bool { return math.IsInf(x, -1) }), all(b, func(x float64) bool {
		return math.IsInf(x, 1)
	}):
		return true
	case a.Rank() > 0 && b.Rank() > 0 && !slices.Equal(a.Shape(), b.Shape()):
		return false
	case a.IsConst() && b.IsConst():
		return !slices.Contains(a.LessEqual(b).Floats(), 0)
	case a.IsConst():
		return b.IsPositive() && all(a, func(x float64) bool { return x <= 0 })
	}
	// Values that depend on each other are the same value.
	return !b.IsConst() && a.DependsOn(b) && b.DependsOn(a)
}

// covers reports whether the bounds of c are certain to hold those of other.
func (c Constraint) covers(other Constraint) bool {
	lo, hi := c.Limits()
	otherLo, otherHi := other.Limits()
	return isAtMost(lo, otherLo) && isAtMost(otherHi, hi)
}

// intersect narrows the bounds of c to those of other.
func (c Constraint) intersect(other Constraint) Constraint {
	lo, hi := c.Limits()
	otherLo, otherHi := other.Limits()
	switch {
	case isAtMost(otherLo, lo):
	case isAtMost(lo, otherLo):
		c.Lo, c.OpenLo = otherLo, other.OpenLo
	default:
		c.Lo, c.OpenLo = lo.Max(otherLo), false
	}
	switch {
	case isAtMost(hi, otherHi):
	case isAtMost(otherHi, hi):
		c.Hi = otherHi
	default:
		c.Hi = hi.Min(otherHi)
	}
	return c
}

// whole moves the bounds in to the nearest whole numbers.
func (c Constraint) whole() Constraint {
	switch {
	case c.OpenLo:
		c.Lo, c.OpenLo = c.Lo.Floor().Shift(1), false
	case c.Lo.Valid():
		c.Lo = c.Lo.Neg().Floor().Neg()
	}
	if c.Hi.Valid() {
		c.Hi = c.Hi.Floor()
	}
	return c
}

// Reaches reports whether d is certain to have a density, of the same kind, all over the set.
func (d *Dist) Reaches(set Constraint) bool {
	switch support := d.Support; {
	case support.atoms, support.Discrete != set.Discrete, support.noZero && !set.noZero:
		return false
	case support.Form != Elements || set.Form != Elements && !set.Form.IsOrdered():
		return support.Form == set.Form && support.parts == set.parts
	}
	return d.Support.covers(set)
}
