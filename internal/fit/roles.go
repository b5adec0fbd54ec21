package fit

import (
	"slices"

	"github.com/mcl-lang/mcl/ad"
	"github.com/mcl-lang/mcl/internal/density"
	"github.com/mcl-lang/mcl/internal/model"
	"github.com/mcl-lang/mcl/lang"
)

// roles says which parameters a fit integrates out. Maximising over effects would shrink their spread to nothing.
type roles struct {
	// The priors of effects are part of the model. coefficients are those of REML, whose prior is flat.
	effects, coefficients []*model.Var
	// scales has coordinates of the whole space that multiply effects.
	scales []int
}

func (r *roles) integrated() []*model.Var { return slices.Concat(r.effects, r.coefficients) }

func (r *roles) isEffect(p *model.Var) bool { return slices.Contains(r.effects, p) }

func readBy(v ad.Value, parameters []*model.Var) []*model.Var {
	isRead := ad.ReadBy(v)
	return model.Where(parameters, func(p *model.Var) bool { return isRead(p.Value) })
}

func assignRoles(s *density.Space, options Options) (*roles, error) {
	r, m := new(roles), s.Model
	for _, p := range m.Parameters {
		if p.IsImputed() || p.Size() > 1 && len(s.Written.Parents(p, s.Written.Priors(p))) > 0 {
			r.effects = append(r.effects, p)
		}
	}
	for _, t := range model.Where(s.Written.Sites, (*model.Site).IsPriorPotential) {
		if p := subjectOf(t, m.Parameters); p != nil && !r.isEffect(p) {
			r.effects = append(r.effects, p)
		}
	}
	r.addScaled(s)
	if err := r.addUnheld(s); err != nil {
		return nil, err
	}
	for r.addLink(s) {
	}
	if options.REML {
		r.addCoefficients(m)
		if r.coefficients == nil {
			return nil, lang.Errorf(nil, "--reml found no unbounded coefficient that the mean is linear in").
				WithHelp("leave it out, for the ordinary likelihood")
		}
	}
	return r, nil
}

// rolesOf returns those of the ordinary likelihood.
func rolesOf(m *model.Model) (*roles, error) {
	s, err := density.PlainSpace(m, 1)
	if err != nil {
		return nil, err
	}
	return assignRoles(s, Options{})
}

// addUnheld keeps as effects those whose spread is a parameter that is held.
func (r *roles) addUnheld(s *density.Space) error {
	if s.Written.Unheld == nil {
		return nil
	}
	unheld, err := rolesOf(s.Written.Unheld)
	if err != nil {
		return err
	}
	for _, p := range s.Model.Parameters {
		if model.Find(unheld.effects, p.Name) != nil && !r.isEffect(p) {
			r.effects = append(r.effects, p)
		}
	}
	return nil
}

// TopPriors returns the priors of all but the effects: those that only a posterior mode counts.
func TopPriors(m *model.Model) ([]*model.Site, error) {
	r, err := rolesOf(m)
	if err != nil {
		return nil, err
	}
	_, priors := r.terms(m, true)
	return priors, nil
}

// subjectOf returns the array that a potential gives a prior to, if that reads other parameters: the one that is
// longest.
func subjectOf(t *model.Site, parameters []*model.Var) *model.Var {
	read := readBy(t.LogDensity, parameters)
	slices.SortStableFunc(read, func(a, b *model.Var) int { return b.Size() - a.Size() })
	if len(read) < 2 || read[0].Size() == read[1].Size() {
		return nil
	}
	return read[0]
}

// addLink adds one parameter that cannot stand among those that are maximised over: its bounds read an effect, or its
// prior is all that ties another to the data.
func (r *roles) addLink(s *density.Space) (added bool) {
	m := s.Model
	terms, _ := r.terms(m, false)
	likelihood := model.Joined(terms)
	isRead := ad.ReadBy(likelihood)
	isLoose := func(p *model.Var) bool { return !p.Type.Discrete && !isRead(p.Value) }
	for _, p := range m.Parameters {
		if r.isEffect(p) {
			continue
		}
		if ad.AnyDependsOn(p.MovingBounds(), model.Values(r.effects)...) ||
			slices.ContainsFunc(s.Written.Parents(p, s.Written.Priors(p)), isLoose) && !isLoose(p) {
			r.effects = append(r.effects, p)
			return true
		}
	}
	return false
}

// addCoefficients finds the unbounded parameters that only move means, and together do so linearly.
func (r *roles) addCoefficients(m *model.Model) {
	terms, _ := r.terms(m, false)
	for _, p := range m.Parameters {
		if r.isEffect(p) || p.IsBounded() || !model.Joined(terms).DependsOn(p.Value) {
			continue
		}
		inputs := append(model.Values(r.integrated()), p.Value)
		isOtherwise := func(t *model.Site) bool {
			return t.LogDensity.DependsOn(p.Value) && !isLinearMean(t, p, inputs)
		}
		if !slices.ContainsFunc(terms, isOtherwise) {
			r.coefficients = append(r.coefficients, p)
		}
	}
}

// isLinearMean reports whether a site reads p through a location that is linear in some inputs. Of a distribution
// with no location, it asks for a mean that is a function of one linear predictor, or else for a concave log density.
func isLinearMean(t *model.Site, p *model.Var, inputs []ad.Value) bool {
	form := t.Standard()
	if form == nil || form.LogPDF == nil {
		return hasLinearPredictor(t, p, inputs) || ad.NewConcavity(t.LogDensity).In(inputs...)
	}
	parts := ad.Settle(form.Loc, form.Scale)
	return parts[0].DependsOn(p.Value) && parts[0].IsAffine(inputs...) && !parts[1].DependsOn(p.Value)
}

func hasLinearPredictor(t *model.Site, p *model.Var, inputs []ad.Value) bool {
	if t.Dist == nil {
		return false
	}
	mean, err := t.Dist.Mean(t.Value)
	if err != nil {
		return false
	}
	settled := ad.Settle(mean)
	predictors := ad.Predictors(settled, inputs...)
	if len(predictors) == 0 {
		predictors = settled
	}
	return len(predictors) == 1 && predictors[0].Size() > 1 && predictors[0].DependsOn(p.Value)
}

// terms returns the sites whose sum a fit takes, and those of them that count only if withPriors is set.
func (r *roles) terms(m *model.Model, withPriors bool) (terms, priors []*model.Site) {
	effects := model.Values(r.effects)
	isOfEffects := func(t *model.Site) bool {
		p := t.Parameter()
		isOfOther := slices.Contains(m.Parameters, p) && !r.isEffect(p)
		return len(effects) > 0 && !isOfOther && t.LogDensity.DependsOn(effects...)
	}
	// A density that is written out may have its normalising term in a statement of its own.
	writtenOut := model.Where(m.Sites, func(t *model.Site) bool { return t.IsPriorPotential() && isOfEffects(t) })
	theirParents := model.Values(readBy(model.Joined(writtenOut), m.Parameters))
	for _, t := range m.Sites {
		switch {
		case slices.Contains(r.coefficients, t.Parameter()):
		case t.InLikelihood(), isOfEffects(t), t.IsPriorPotential() && t.LogDensity.DependsOn(theirParents...):
			terms = append(terms, t)
		case withPriors:
			terms, priors = append(terms, t), append(priors, t)
		}
	}
	return terms, priors
}
