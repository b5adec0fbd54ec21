package model

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/mcl-lang/mcl/ad"
	"github.com/mcl-lang/mcl/lang"
)

// The checks here catch models that can be traced, but cannot be what their authors meant.

// checkSavedNames refuses a name that a file of draws would take for one of the sampler's columns.
func (p *Problem) checkSavedNames() error {
	for _, s := range p.saved {
		if strings.HasSuffix(s.name, "__") {
			return lang.Errorf(p.definitionOf(s), "%s cannot be saved, since names that end in __ are kept for the sampler's columns", s.name).WithHelp("rename it")
		}
	}
	return nil
}

// CheckSampled refuses a problem that no run could give a useful answer to.
func (p *Problem) CheckSampled() error { return cmp.Or(p.checkShown(), p.checkRead()) }

// checkShown refuses a problem that has parameters, but no value that a run would show.
func (p *Problem) checkShown() error {
	hidden := slices.IndexFunc(p.parameters, func(param *parameter) bool { return param.value.Size() > 0 })
	if hidden < 0 || slices.ContainsFunc(p.saved, func(s saved) bool { return s.Array.Size() > 0 }) {
		return nil
	}
	return lang.Errorf(p.parameters[hidden].at, "there would be nothing to show, since names that start with _ are not saved").
		WithHelp("rename %s, or compute a value from it", p.parameters[hidden].name)
}

// checkRead refuses a parameter with a flat prior and no bound, which nothing else speaks of.
func (p *Problem) checkRead() error {
	for _, param := range p.parameters {
		bounded := isFiniteBound(param.set.Lo) && isFiniteBound(param.set.Hi)
		if param.dist == nil && param.set.Form == "" && param.value.Size() > 0 && !bounded && !p.isRead(param, nil) {
			return lang.Errorf(param.at, "%s has no prior and nothing depends on it, so its posterior is improper", param.name).
				WithHelp("give it a prior with ~, or remove it")
		}
	}
	return nil
}

// isRead reports whether a parameter matters to the bounds of another, or to any term but the given one.
func (p *Problem) isRead(param *parameter, except *term) bool {
	var readers []ad.Value
	for _, t := range p.terms {
		if t != except {
			readers = append(readers, t.value.Flat())
		}
	}
	for _, other := range p.parameters {
		readers = append(readers, other.movingBounds()...)
	}
	return slices.ContainsFunc(p.terms, func(t *term) bool { return t != except && t.of == param }) || ad.AnyDependsOn(readers, param.value)
}

// normalisingNotes points out two priors whose normalising terms are not what a user of Stan or of PyMC would expect.
func (p *Problem) normalisingNotes() (notes []string) {
	byHand := slices.ContainsFunc(p.terms, func(t *term) bool { _, is := t.at.(*lang.Target); return is && !t.likelihood })
	for _, t := range p.terms {
		switch param := t.of; {
		case param == nil:
		case param.truncated && p.readsOthers(t) && !p.isRead(param, t):
			notes = append(notes, fmt.Sprintf("the bounds of %s renormalise its prior and nothing depends on it, so it says nothing of the other parameters; "+
				"if it stands for censored data, use censored(…) in the likelihood", param.name))
		case param.set.Form == "sum_to_zero" && !byHand && p.readsOthers(t):
			notes = append(notes, fmt.Sprintf("the prior of %s is not renormalised for its sum of 0, which pulls its scale towards 0; "+
				"for a normal with sd s, add target += log(s) to the prior", param.name))
		}
	}
	return notes
}

// readsOthers reports whether a prior depends on other parameters than its own.
func (p *Problem) readsOthers(t *term) bool {
	return t.value.DependsOn(valuesOf(slices.DeleteFunc(slices.Clone(p.parameters), func(other *parameter) bool { return other == t.of }))...)
}

// checkDistributionsRead refuses name = distribution where nothing uses the name, as when = stands for ~.
func (p *Problem) checkDistributionsRead() error {
	// The text decides, since a use may lie in a branch that this data does not take.
	read := map[string]bool{}
	for _, block := range []*lang.Block{p.file.Prior, p.file.Likelihood, p.file.Predict, p.file.Proposal} {
		walkBlock(block, func(n lang.Node) {
			if name, ok := n.(*lang.Name); ok {
				read[name.Name] = true
			}
		})
	}
	for _, v := range slices.Concat(p.prior.variables, p.last.variables) {
		if v.value.Dist != nil && !read[v.name] && !strings.HasPrefix(v.name, "_") {
			return lang.Errorf(p.definitionOf(saved{name: v.name}), "%s is a distribution, and is never used", v.name).
				WithHelp("to give a name this distribution, write ~ in place of =")
		}
	}
	return nil
}
