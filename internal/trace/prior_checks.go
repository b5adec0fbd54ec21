package trace

import (
	"fmt"
	"math"

	"github.com/mcl-lang/mcl/ad"
	"github.com/mcl-lang/mcl/internal/model"
	"github.com/mcl-lang/mcl/lang"
	"github.com/mcl-lang/mcl/stdlib"
)

// checkPriors refuses a parameter with two priors on an element, or with priors on only some.
func checkPriors(block *scope, sites []*site, parameters []*model.Var) error {
	covers, err := checkCoverage(sites)
	if err != nil {
		return err
	}
	for _, v := range block.variables {
		if c := covers[v]; c != nil && c.lacksPrior() >= 0 {
			return lang.Errorf(v.typed.At, "%s has no prior, though other elements of %s have",
				v.element(c.lacksPrior()), v.name).
				WithHelp("give every element a ~; to leave one without a prior, write ~ flat()")
		}
	}
	for _, s := range sites {
		if err := checkNormalised(s, sites, parameters); err != nil {
			return err
		}
	}
	return nil
}

// readsOthers reports whether a prior depends on other parameters than its own.
func readsOthers(s *site, parameters []*model.Var) bool {
	others := model.Where(parameters, func(p *model.Var) bool { return p != s.Var })
	return s.LogDensity.DependsOn(model.Values(others)...)
}

// checkNormalised refuses a prior on a vector or matrix form that would reweigh the parameters that it reads.
// It does so if its normalising term is unknown, or if the model adds that once more.
func checkNormalised(s *site, all []*site, parameters []*model.Var) error {
	if s.Kind != model.Tilde || s.Var.Type.Form == stdlib.Elements {
		return nil
	}
	if (s.Dist == nil || s.Dist.Unnormalised) && readsOthers(s, parameters) {
		return lang.Errorf(s.At, "this prior depends on other parameters, and would pull them towards values at which "+
			"more of it lies in the type %s: mcl cannot compute that share", s.Var.Type.Form).
			WithHelp("%s; to leave the share out, write target += logpdf(distribution, %s)", advice(s.Var), s.Var.Name)
	}
	if s.Dist == nil || s.Dist.Rough == nil || s.Var.Type.Form != stdlib.SumToZero || s.Dist.Fixed {
		return nil
	}
	for _, other := range all {
		if other.Kind == model.Potential && addsLogOf(s.Dist.Rough.Scale, other, parameters) {
			return lang.Errorf(other.At, "the prior of %s is normalised already, so this would count its scale twice",
				s.Var.Name).
				WithHelp("remove this line; if it is meant as a prior of the scale, give the scale that with ~")
		}
	}
	return nil
}

// addsLogOf reports whether a potential is a whole, positive multiple of the log of a scale, but for a constant.
// That has many spellings, so the two are compared at three points.
func addsLogOf(scale ad.Value, potential *site, parameters []*model.Var) bool {
	both := []ad.Value{potential.LogDensity.Flat().Sum(), scale.Flat().Part(0).Log()}
	var terms, logs []float64
	for _, x := range []float64{0.3, 0.5, 0.9} {
		var point []ad.Value
		for _, p := range parameters {
			point = append(point, ad.Scalar(x).Broadcast(p.Shape()...))
		}
		at := ad.Substitute(both, model.Values(parameters), point)
		term, isFixed := at[0].Float()
		log, isFixedToo := at[1].Float()
		if !isFixed || !isFixedToo {
			return false
		}
		terms, logs = append(terms, term), append(logs, log)
	}
	first, second := (terms[1]-terms[0])/(logs[1]-logs[0]), (terms[2]-terms[1])/(logs[2]-logs[1])
	return first > 0.5 && math.Abs(first-math.Round(first))+math.Abs(first-second) < 1e-9
}

func advice(p *model.Var) string {
	switch form := p.Type.Form; {
	case form.IsOrdered():
		return "give the whole of it one distribution, with numbers as its arguments, " +
			"or build it from positive steps with cumsum"
	case form == stdlib.SumToZero:
		return "give the whole of it one normal prior, or scale a sum_to_zero vector that has a fixed prior"
	case form == stdlib.Simplex:
		return "give it a dirichlet prior, or take the softmax of a vector"
	}
	return "give it a prior that the data fixes, or a distribution of its own type"
}

// priorNotes points out priors whose normalising terms may not be what a user of Stan or of PyMC expects.
func priorNotes(m *model.Model, sites []*site) (notes []string) {
	for _, s := range sites {
		switch {
		case s.truncated && readsOthers(s, m.Parameters) && !m.IsRead(s.Var, &s.Site):
			notes = append(notes, fmt.Sprintf("the bounds of %s renormalise its prior and nothing depends on it, "+
				"so it says nothing of the other parameters; if it stands for censored data, "+
				"use censored(…) in the likelihood",
				s.Var.Name))
		case s.Kind == model.Tilde && s.Var.Type.Form == stdlib.SumToZero &&
			sharesWithPotential(s, sites, m.Parameters):
			notes = append(notes,
				fmt.Sprintf("the prior of %s is normalised for its sum of 0, so no target += need do that", s.Var.Name))
		}
	}
	return notes
}

// sharesWithPotential reports whether a target += reads a parameter that a prior does.
func sharesWithPotential(s *site, all []*site, parameters []*model.Var) bool {
	for _, other := range all {
		for _, p := range parameters {
			if other.Kind == model.Potential && p != s.Var && other.LogDensity.DependsOn(p.Value) &&
				s.LogDensity.DependsOn(p.Value) {
				return true
			}
		}
	}
	return false
}
