package stdlib

import (
	"errors"
	"math"
	"slices"
	"strings"

	"github.com/mcl-lang/mcl/ad"
)

// A Dist is a distribution with its arguments given, as a set of graph builders.
type Dist struct {
	Name string
	// Shape is the least shape of a draw: what the arguments span, then the Event axes of one outcome.
	// An Event axis is -1 (anyLength) if it takes its length from the outcome.
	Shape []int
	Event int
	// LeastLength, if set, is the least that such an axis may have, and what it has where nothing else says.
	LeastLength int
	// Support is where the density is not zero. Its bounds are numbers, or have the shape Shape.
	Support Constraint
	Family
	// Fixed says that the data fixes all its arguments.
	Fixed bool
	// Unnormalised says that it has been restricted to a form, and that what was cut off is not known.
	Unnormalised bool
	// Standard is set if the distribution is a shifted and scaled form of a fixed one.
	Standard *Standard
	// Rough, if set in its place, is the normal that the free coordinates of a draw are near when the
	// distribution is narrow. It has no LogPDF. A sampler can use it to keep a hierarchy out of a funnel.
	Rough *Standard
	// Weights is set if each outcome counts so many times.
	Weights ad.Value
	// Censoring is set if some outcomes are only known to lie at or beyond their values.
	Censoring *Censoring
	// Spins is set for an Ising model.
	Spins *Spins
	// Periodic says that any number stands for the one in the support that is whole turns away.
	Periodic bool
	// SkipsGaps says that LogPDF sums or integrates over the elements of an outcome that are missing data.
	// Imputes says that those are better made parameters, if they can be.
	SkipsGaps, Imputes bool
	// ShapeHelp, if set, is advice for an outcome that does not fit.
	ShapeHelp string

	// The builders take an x whose shape has been checked, and are nil where there is no such thing.

	logPDF          func(x ad.Value) ad.Value // for x in the support
	logCDF, logCCDF func(x ad.Value) ad.Value // for any x; logCCDF is log P(X > x)
	quantile        func(p ad.Value) ad.Value // exact in both tails if p was made as a Sigmoid
	draw            drawer
	mean            func() ad.Value // where it has a closed form

	// isMass, if set, says where the log density is that of a probability, in place of atoms.
	isMass func(x ad.Value) ad.Value
	// drawTotal, if set, draws counts that have the given totals.
	drawTotal func(total ad.Value) drawer
	// shares is set with it, and returns their means for a total of 1.
	shares func() ad.Value

	unweighted *Dist         // set with Weights
	hidden     *hiddenMarkov // nil unless it is an hmm

	atoms *atoms // nil unless it is continuous, and has a cdf that jumps
	// anyOutcome says that logPDF is right outside the support too, which then serves only to check data.
	anyOutcome bool
	normal     bool // it is the standard normal

	singular bool // on a bound the density is 0 or infinite, for almost all values of the parameters
}

// anyLength marks an axis of a distribution's Shape that takes its length from the outcome.
const anyLength = -1

// A drawer returns a random outcome of the given shape.
type drawer = func(noise Noise, shape []int) ad.Value

// A Standard writes a distribution as x = Loc + Scale u, where the density of u depends on neither.
type Standard struct {
	// Scale is elementwise, or with Triangular a lower Cholesky factor that acts on the last axis.
	Loc, Scale ad.Value
	Triangular bool
	// Log says that it is log x that has this form.
	Log bool
	// Normal says that u is a standard normal.
	Normal bool
	// FixedShape says that the data fixes any further arguments, such as degrees of freedom.
	FixedShape bool
	// LogPDF returns terms that add up to the log density of u.
	LogPDF func(u ad.Value) ad.Value
}

// OwnShape returns that of a draw, if the arguments alone tell it.
func (d *Dist) OwnShape() (shape []int, ok bool) {
	shape = slices.Clone(d.Shape)
	if i := slices.Index(shape, anyLength); i >= 0 && d.LeastLength > 0 {
		shape[i] = d.LeastLength
	}
	return shape, !slices.Contains(shape, anyLength)
}

// Fits reports whether an outcome of the given shape goes with the distribution.
func (d *Dist) Fits(shape []int) bool {
	if len(d.Shape) == d.Event && len(shape) > d.Event {
		shape = shape[len(shape)-d.Event:]
	}
	fits := slices.EqualFunc(d.Shape, shape, func(own, n int) bool {
		return own == n || own == anyLength && n >= d.LeastLength
	})
	if fits && d.hidden != nil && !d.hidden.lasts(shape[len(shape)-d.Event]) {
		return false
	}
	return fits && (d.Support.Axes() < 2 || shape[len(shape)-1] == shape[len(shape)-2])
}

// LogPDF returns the log density of each outcome in x, which is -inf outside the
// support. If inside is set, the caller vouches that x lies in the support.
// The shape of x must fit.
func (d *Dist) LogPDF(x ad.Value, inside bool) ad.Value {
	y := spanning(d.logPDF(x), leading(x.Shape(), d.Event), x.Loop())
	if inside || x.Size() == 0 {
		return y
	}
	if d.anyOutcome {
		return keepNaN(x, y)
	}
	set, holds := d.outcomes(), num(1).Broadcast(x.Shape()...)
	if set.Lo.Valid() || set.Hi.Valid() || set.Discrete {
		holds = set.holdsEach(x)
	}
	if x.IsConst() {
		holds = holds.Mul(finite.holds(x))
	}
	if x.IsConst() && d.SkipsGaps {
		holds = ad.Where(x.Equal(x), holds, num(1))
	}
	for range d.Event {
		holds = allLast(holds)
	}
	if f := set.form(); f.axes > 0 && f.axes == d.Event {
		holds = holds.Mul(f.holds(x))
	}
	y = only(holds, y)
	if d.Event == 0 {
		y = keepNaN(x, y)
	}
	return y
}

// keepNaN returns y, but NaN where x is data that is NaN.
func keepNaN(x, y ad.Value) ad.Value {
	if !x.IsConst() {
		return y
	}
	return ad.Where(x.Equal(x), y, x)
}

// spanning gives y the shape and the loop that it would have if it depended on every element there.
func spanning(y ad.Value, shape []int, loop *ad.Loop) ad.Value {
	return y.Add(num(0).Broadcast(shape...).In(loop))
}

// outcomes returns the set in which the density may be asked for.
func (d *Dist) outcomes() Constraint {
	if d.Periodic {
		return Constraint{}
	}
	return d.Support
}

// CheckOutcome returns a *DomainError, with Arg set to Whole, if x is data that
// the distribution cannot yield whatever its parameters are. It skips NaN.
func (d *Dist) CheckOutcome(x ad.Value) error {
	if d.hidden != nil && len(d.hidden.outputs) > 1 {
		return d.hidden.checkColumns(x)
	}
	subject, set := "an outcome of "+d.Name, d.outcomes()
	err := set.Check(x)
	if fault := new(DomainError); errors.As(err, &fault) {
		fault.Need = subject + strings.TrimPrefix(fault.Need, "it")
	}
	if err != nil {
		return err
	}
	lo, hi := set.Limits()
	for i, value := range x.Floats() {
		switch {
		case math.IsInf(value, 0):
			return &DomainError{Whole, i, value, subject + " must be finite"}
		case d.singular && slices.Contains(lo.Floats(), value), d.singular && slices.Contains(hi.Floats(), value):
			return &DomainError{Whole, i, value, subject + " cannot lie on a bound, where the density is 0 or infinite"}
		}
	}
	return nil
}

// Draw returns a random outcome of the given shape, which must fit.
func (d *Dist) Draw(noise Noise, shape []int) (ad.Value, error) {
	if d.draw == nil {
		return ad.Value{}, errorf(Whole, "there is no way to draw from this %s", d.Name)
	}
	return d.draw(noise, shape), nil
}

// DrawLike returns a random outcome in place of an observed one, from which counts without a stated total take theirs.
func (d *Dist) DrawLike(noise Noise, observed ad.Value) (ad.Value, error) {
	if d.drawTotal != nil && !slices.ContainsFunc(observed.Floats(), math.IsNaN) {
		return d.drawTotal(observed.SumLast())(noise, observed.Shape()), nil
	}
	return d.Draw(noise, observed.Shape())
}

// IsMass returns 1 for each element of x whose log density is that of a probability, and 0 where it has a unit.
func (d *Dist) IsMass(x ad.Value) ad.Value {
	isMass := num(0)
	switch {
	case d.Support.Discrete:
		isMass = num(1)
	case d.isMass != nil:
		isMass = d.isMass(x)
	case d.atoms != nil:
		for _, at := range d.atoms.at {
			isMass = isMass.Max(x.Equal(at))
		}
	}
	return spanning(isMass, x.Shape(), x.Loop())
}

// univariateAt applies a builder to x, which may be a number where the arguments are arrays.
func (d *Dist) univariateAt(what string, f func(ad.Value) ad.Value, x ad.Value, position int) (ad.Value, error) {
	if f == nil || d.Event > 0 {
		return ad.Value{}, errorf(1-position, "this %s has no %s", d.Name, what)
	}
	x, err := d.fit(x)
	if err != nil {
		return x, err
	}
	return keepNaN(x, spanning(f(x), x.Shape(), x.Loop())), nil
}

// fit repeats one outcome for each set of arguments, and checks the shape. The two must be a call's only arguments.
func (d *Dist) fit(x ad.Value) (ad.Value, error) {
	if x.Rank() == d.Event {
		x = x.Broadcast(slices.Concat(leading(d.Shape, d.Event), x.Shape())...)
	}
	if !d.Fits(x.Shape()) {
		return x, &ShapeError{0, 1}
	}
	return x, nil
}

// quantileOf returns the least x whose cdf reaches p, which is the argument at the given position.
func (d *Dist) quantileOf(p ad.Value, position int) (ad.Value, error) {
	if err := probability.check(p, position, "the p of quantile"); err != nil {
		return p, err
	}
	x, err := d.univariateAt("quantile", d.quantile, p, position)
	if err != nil {
		return x, err
	}
	return ad.Where(probability.holds(p), x, num(math.NaN())), nil
}

// Quantiles returns those of a distribution of one number that the data fixes.
func (d *Dist) Quantiles(p ...float64) (_ []float64, ok bool) {
	if !d.Fixed || len(d.Shape) > 0 || d.quantile == nil {
		return nil, false
	}
	x := d.quantile(ad.Vector(p...))
	return x.Floats(), x.IsConst() && x.Loop() == nil
}
