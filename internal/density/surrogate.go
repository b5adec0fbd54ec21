package density

import (
	"slices"

	"github.com/mcl-lang/mcl/ad"
	"github.com/mcl-lang/mcl/internal/model"
)

// A surrogate is a normal density that stands for that of some effects, given the other parameters. It has the terms
// that are normal or nearly so, and in place of the others an observation m of some values, with an error of 1/k.
type surrogate struct {
	logDensity ad.Value
	// u is an input for the coordinates of all the effects.
	u, k, m ad.Value
	// The first values are u itself, which nothing pulls. Their m is then typical, and serves to take tangents at.
	// The last are the stand-ins of the other parameters, and their m is typical likewise.
	value, pull           ad.Value
	others, typicalOthers []ad.Value
}

// newSurrogate returns nil if no prior of the tied arrays is anything like a normal.
func (t *transporter) newSurrogate(members []*model.Var, r reach) *surrogate {
	standIns := t.standInsOf(members)
	u := ad.Input(ad.Concat(standIns...).Size())
	b := &surrogateBuilder{transporter: t, members: members, u: u, typical: ad.Input(u.Size())}
	normal, others := b.sortTerms(r)
	if !b.hasPrior {
		return nil
	}
	observed, pulls := []ad.Value{u}, []ad.Value{ad.Scalar(0).Broadcast(u.Size())}
	if r == joint {
		predictors := ad.Predictors(others, u)
		observed, pulls = append(observed, predictors...), append(pulls, ad.SlopesBy(others, predictors)...)
	} else {
		values, slopes := b.scaledElements()
		observed, pulls = append(observed, values), append(pulls, b.pullWithSinglesFollowing(others).Div(slopes))
	}
	held := model.Where(t.Model.Parameters, func(p *model.Var) bool { return !slices.Contains(members, p) })
	rest := ad.Concat(t.standInsOf(held)...)
	n := &surrogate{u: u, value: ad.Concat(append(observed, rest)...)}
	n.pull = ad.Concat(append(pulls, ad.Scalar(0).Broadcast(rest.Size()))...)
	n.k, n.m = ad.Input(n.value.Size()), ad.Input(n.value.Size())
	first := 0
	for _, value := range observed {
		k, m := n.k.Part(first, value.Size()), n.m.Part(first, value.Size())
		normal, first = append(normal, value.Sub(m).Square().Mul(k.Square()).Scale(-0.5)), first+value.Size()
	}
	n.others, n.typicalOthers = t.standInsOf(held), t.deal(n.m.Part(first, rest.Size()), held)
	n.logDensity = ad.Total(ad.Substitute(normal, []ad.Value{b.typical}, []ad.Value{n.m.Part(0, u.Size())})...)
	return n
}

type surrogateBuilder struct {
	*transporter
	members    []*model.Var
	u, typical ad.Value
	// hasPrior says that a term of a tied array's prior has a normal form.
	hasPrior bool
}

// inU rewrites values that read the stand-ins of the members.
func (b *surrogateBuilder) inU(values ...ad.Value) []ad.Value {
	return ad.Substitute(values, b.standInsOf(b.members), b.deal(b.u, b.members))
}

// sortTerms returns the normal forms of the terms that have one, and the other terms that read the effects.
func (b *surrogateBuilder) sortTerms(r reach) (normal, others []ad.Value) {
	terms, straight := b.inU(b.terms...), b.inU(b.straight...)
	straight = ad.Substitute(straight, b.touching, b.deal(b.typical, b.members)[:len(b.tied)])
	// A prior that is all quadratic must be concave, though no rule may show it.
	isProper := true
	for i, term := range straight {
		isProper = isProper && (!b.isPriorOf(i, b.tied...) || term.IsQuadratic(b.u) || i < len(b.Model.Parameters))
	}
	for i, term := range terms {
		isPrior, before := b.isPriorOf(i, b.members...), len(normal)
		// An exponential prior has all its curvature from the chart. Its tangent would pull without end.
		keepsCurvature := term.IsAffine(b.u) || !straight[i].IsAffine(b.u)
		switch {
		case !term.DependsOn(b.u):
		case i < len(b.Model.Parameters) && isPrior && b.standardised[b.Model.Parameters[i]] != nil:
			normal = append(normal, b.inU(b.standIns[b.Model.Parameters[i]])[0].Square().Scale(-0.5))
		case !isPrior && r != joint:
			others = append(others, term.Flat())
		case straight[i].IsQuadratic(b.u) && keepsCurvature &&
			(isProper && b.isPriorOf(i, b.tied...) || ad.NewConcavity(straight[i]).In(b.u)):
			normal = append(normal, straight[i])
		default:
			if form, ok := b.gaussNewton(b.Space.terms[i], isPrior); ok {
				normal = append(normal, form)
			} else {
				others = append(others, term.Flat())
			}
		}
		b.hasPrior = b.hasPrior || len(normal) > before && b.isPriorOf(i, b.tied...) && !term.IsAffine(b.u)
	}
	return normal, others
}

// gaussNewton returns a site with the tangent of its residual in place of that, if it is a normal one with a scale
// that the effects leave alone. A prior need only have a location and a scale.
func (b *surrogateBuilder) gaussNewton(site *model.Site, isPrior bool) (_ ad.Value, ok bool) {
	form := site.Standard()
	if form == nil || form.LogPDF == nil || form.Triangular {
		return ad.Value{}, false
	}
	parts := b.inU(b.Free(ad.Settle(site.Value, form.Loc, form.Scale)...)...)
	x, loc, scale := parts[0], parts[1], parts[2]
	if !isPrior && (!form.Normal || scale.DependsOn(b.u)) {
		return ad.Value{}, false
	}
	logJacobian := ad.Scalar(0)
	if form.Log {
		x = x.Log()
		logJacobian = x.Neg().Linearised(b.u, b.typical)
	}
	if isPrior && !x.IsAffine(b.u) { // the tangent of a chart would lead far astray
		return ad.Value{}, false
	}
	shape := site.LogDensity.Shape()
	residual := x.Broadcast(shape...).Sub(loc.Broadcast(shape...)).Div(scale.Broadcast(shape...))
	return ad.Concat(residual.Linearised(b.u, b.typical).Square().Scale(-0.5).Flat(), logJacobian.Flat()), true
}

// pullWithSinglesFollowing returns the gradient of some terms by u, as the centred elements that read it move along.
func (b *surrogateBuilder) pullWithSinglesFollowing(terms []ad.Value) ad.Value {
	var from, to []ad.Value
	for _, c := range b.outside(b.members) {
		p, u := c.parameters[0], b.inU(c.u)[0]
		if u.DependsOn(b.u) {
			from, to = append(from, b.standIns[p]), append(to, u)
			terms = append(terms, b.inU(b.terms[slices.Index(b.Model.Parameters, p)], c.logJacobian)...)
		}
	}
	return ad.Gradient(ad.Concat(ad.Substitute(terms, from, to)...), b.u)[0]
}

// scaledElements returns the coordinates of the members as the rest of the model scales them, and their slopes.
func (b *surrogateBuilder) scaledElements() (values, slopes ad.Value) {
	var offsets, factors []ad.Value
	for _, p := range b.members {
		n := b.standIns[p].Size()
		offset, slope := ad.Scalar(0).Broadcast(n), ad.Scalar(1).Broadcast(n)
		if _, isSeries := b.series[p]; p.IsLinear() && !isSeries {
			ownOffset, ownSlope := scalingOf(b.Model, p, b.Model.DensityOf(p), b.members...)
			slope = ownSlope.Part(0, n) // the coordinates of a sum to zero are nearly its elements
			if n == p.Size() {
				offset = ownOffset
			}
		}
		offsets, factors = append(offsets, offset), append(factors, slope)
	}
	scaling := b.Free(ad.Concat(offsets...), ad.Concat(factors...))
	return scaling[0].Add(scaling[1].Mul(b.u)), scaling[1]
}
