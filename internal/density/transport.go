package density

import (
	"slices"

	"github.com/mcl-lang/mcl/ad"
	"github.com/mcl-lang/mcl/internal/latent"
	"github.com/mcl-lang/mcl/internal/model"
	"github.com/mcl-lang/mcl/stdlib"
)

// Where a prior ties the elements of an array together, as in a series or a field, their centring has a sparse factor.

// A reach says how much of the model such a centring takes in. The second costs less, and may be frozen.
type reach int

const (
	// The joint one has all effects and coefficients that meet in a predictor, and observes the predictors.
	joint reach = iota
	// That of the priors has only the tied arrays, and observes their elements.
	ofPriors
)

const (
	// These bound the work of a centring, as a multiple of that of a step without it: with a factor for each gradient,
	// and with a frozen one.
	mostForLive, mostForFrozen = 2, 8
	// A live factor is the surer way, so it may always take so many nanoseconds.
	affordable = 1e6
	// A joint one may observe this many predictors, or else so many for each coordinate.
	fewPredictors, predictorsPerCoordinate = 20_000, 4
)

// withTransport adds that centring to those of single parameters, if there can be one.
func (s uncentred) withTransport(singles []*centring) []*centring {
	candidates := model.Where(s.Model.Parameters, s.mayBeTied)
	if len(candidates) == 0 {
		return singles
	}
	t := &transporter{uncentred: s, singles: singles, terms: ad.Shared(s.LogDensities()...)}
	t.tied = model.Where(candidates, t.isTied)
	if len(t.tied) == 0 {
		return singles
	}
	t.straighten()
	for r := joint; r <= ofPriors; r++ {
		var c *centring
		if model.WithinLimits(func() { c = t.centring(r) }) && c != nil {
			return append(t.outside(c.parameters), c)
		}
	}
	return singles
}

// A transporter looks for the best centring with a sparse factor.
type transporter struct {
	uncentred
	singles []*centring
	// terms are those of the space, in terms of the stand-ins.
	terms []ad.Value
	tied  []*model.Var
	// straight has the terms with a tangent in place of the chart of each tied array, at the inputs in touching.
	straight, touching []ad.Value
}

// mayJoin reports whether the coordinates of p are open to such a change.
func (s uncentred) mayJoin(p *model.Var) bool {
	form := p.Type.Form
	_, isRamp := s.charts[p].(ramp)
	return (form == stdlib.Elements || form == stdlib.SumToZero) && !p.Type.Discrete && len(p.MovingBounds()) == 0 &&
		(s.charts[p] == nil || isRamp) && !s.toggles.moves(s.Range(slices.Index(s.Model.Parameters, p)))
}

func (s uncentred) mayBeTied(p *model.Var) bool {
	_, isSeries := s.series[p]
	if p.Size() < 2 || !s.mayJoin(p) || s.standardised[p] != nil {
		return false
	}
	return isSeries || slices.ContainsFunc(s.Model.DensityOf(p), func(t *model.Site) bool {
		return t.Dist == nil || !t.Dist.Fixed || t.Dist.Field || t.Opaque
	})
}

// isPriorOf reports whether term i belongs to the density of one of some parameters.
func (t *transporter) isPriorOf(i int, parameters ...*model.Var) bool {
	if i < len(t.Model.Parameters) {
		return slices.Contains(parameters, t.Model.Parameters[i])
	}
	return slices.ContainsFunc(parameters, func(p *model.Var) bool { return t.Model.IsDensityOf(t.Space.terms[i], p) })
}

// isTied reports whether the pull of the prior on an element of p reads anything else.
func (t *transporter) isTied(p *model.Var) (tied bool) {
	u := t.standIns[p]
	var own []ad.Value
	for i, term := range t.terms {
		if t.isPriorOf(i, p) {
			own = append(own, term.Flat())
		}
	}
	score := ad.Gradient(ad.Concat(own...), u)[0]
	if score.DependsOn(t.inputs[stateInput]) {
		return false
	}
	if !score.ReadsOnly(u) {
		return true
	}
	reads := ad.NewDependence([]ad.Value{score}, []ad.Value{u})
	for i := range u.Size() {
		if only, ok := reads.Only(reads.Reads(score, i)); reads.Reads(score, i) != ad.Nothing && (!ok || only != i) {
			return true
		}
	}
	return false
}

// straighten serves bounds that are idle: a prior that is normal in an array is then nearly so in its coordinates.
func (t *transporter) straighten() {
	to := slices.Clone(t.to)
	for _, p := range t.tied {
		i, at := slices.Index(t.Model.Parameters, p), ad.Input(t.standIns[p].Size())
		if t.touching = append(t.touching, at); !p.IsLinear() {
			to[i] = to[i].Linearised(t.standIns[p], at)
		}
	}
	t.straight = ad.Shared(ad.Substitute(model.LogDensities(t.Space.terms), t.from, to)...)
}

// outside returns the single centrings of the parameters that are not among some.
func (t *transporter) outside(members []*model.Var) []*centring {
	return model.Where(t.singles, func(c *centring) bool { return !slices.Contains(members, c.parameters[0]) })
}

// centring returns nil if there can be none of that reach.
func (t *transporter) centring(r reach) *centring {
	members := t.tied
	if r == joint {
		if t.Model.HasODE() {
			return nil
		}
		members = t.jointMembers()
	}
	n := t.newSurrogate(members, r)
	if n == nil || t.isCircular(n, members) ||
		r == joint && n.value.Size() > max(fewPredictors, predictorsPerCoordinate*t.dim) {
		return nil
	}
	transport := latent.NewTransport(n.logDensity, n.u)
	c := t.centringBy(transport, n, members)
	if t.workOf(c) > max(mostForLive*t.stepWork(), affordable) {
		if r == joint {
			return nil
		}
		c = t.centringBy(transport.Frozen(n.others, n.typicalOthers), n, members)
		c.isFrozen = true
		if t.workOf(c) > mostForFrozen*t.stepWork() {
			return nil
		}
	}
	rewrite([]*centring{c}, func(values ...ad.Value) []ad.Value {
		return ad.Substitute(values, []ad.Value{n.u}, []ad.Value{ad.Concat(t.standInsOf(members)...)})
	})
	return c
}

func (t *transporter) centringBy(transport latent.Transport, n *surrogate, members []*model.Var) *centring {
	c := &centring{
		parameters: members, k: n.k, m: n.m, firstK: 1, z: transport.Standardised(),
		value: n.value, pull: n.pull, scale: ad.Scalar(0).Broadcast(n.value.Size()),
	}
	c.u, c.logJacobian = transport.Effects(t.part(t.Coordinates(), members...))
	return c
}

// jointMembers adds to the tied arrays the parameters that their predictors are linear in too.
func (t *transporter) jointMembers() []*model.Var {
	members := slices.Clip(t.tied)
	mayBeMember := func(p *model.Var) bool {
		if c := t.standardised[p]; c != nil {
			return c.rough == nil && !c.Triangular
		}
		return t.mayJoin(p) && p.IsLinear() && p.Size() > 0
	}
	candidates := model.Where(t.Model.Parameters, func(p *model.Var) bool {
		return !slices.Contains(members, p) && mayBeMember(p)
	})
	strangers := t.outside(slices.Concat(members, candidates))
	var quadratic, others []ad.Value
	for _, term := range t.straight {
		switch inputs := t.standInsOf(members); {
		case !term.DependsOn(inputs...):
		case term.IsQuadratic(inputs...):
			quadratic = append(quadratic, term.Flat())
		default:
			others = append(others, term.Flat())
		}
	}
	squares, predictors := ad.Concat(quadratic...), ad.Concat(ad.Predictors(others, t.standInsOf(members)...)...)
	for _, p := range candidates[:min(len(candidates), mostCandidates)] {
		u, inputs := t.standIns[p], t.standInsOf(append(members, p))
		isParent := slices.ContainsFunc(strangers, func(c *centring) bool { return c.u.DependsOn(u) })
		if !isParent && ad.AnyDependsOn([]ad.Value{squares, predictors}, u) && squares.IsQuadratic(inputs...) &&
			predictors.IsAffine(inputs...) {
			members = append(members, p)
		}
	}
	return members
}

// isCircular reports whether a surrogate reads what would move with its own effects, or with a discrete value.
func (t *transporter) isCircular(n *surrogate, members []*model.Var) bool {
	moved := append(t.standInsOf(members), t.inputs[stateInput])
	for grown := true; grown; {
		grown = false
		for _, c := range t.outside(members) {
			if u := t.standIns[c.parameters[0]]; !u.DependsOn(moved...) && c.u.DependsOn(moved...) {
				moved, grown = append(moved, u), true
			}
		}
	}
	return n.logDensity.DependsOn(moved...)
}

// workOf estimates the nanoseconds that a centring adds to a gradient at full width.
func (t *transporter) workOf(c *centring) float64 {
	rest, tuning, _ := ad.Hoist([]ad.Value{c.u.Square().Sum().Add(c.logJacobian)}, c.k, c.m)
	inputs := append(t.standInsOf(t.Model.Parameters), t.Coordinates())
	return ad.Compile(ad.Lanes, append(slices.Clip(inputs), tuning), ad.Gradient(rest[0], inputs...)).Work()
}

// stepWork estimates those of a sampler's step without it.
func (t *transporter) stepWork() float64 {
	const forEachCoordinate, forEachTerm = 130, 15
	return float64(forEachCoordinate*t.dim + forEachTerm*model.Joined(t.Space.terms).Size())
}
