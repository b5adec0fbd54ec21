package density

import (
	"cmp"
	"slices"
	"sort"

	"github.com/mcl-lang/mcl/ad"
	"github.com/mcl-lang/mcl/internal/model"
	"github.com/mcl-lang/mcl/lang"
	"github.com/mcl-lang/mcl/stdlib"
)

// CheckSampled refuses a model that no run could give a useful answer to.
func CheckSampled(m *model.Model) error { return cmp.Or(checkShown(m), checkRead(m)) }

// checkShown refuses a model that has parameters, but no value that a run would show.
func checkShown(m *model.Model) error {
	hasElements := func(v *model.Var) bool { return v.Size() > 0 }
	hidden := slices.IndexFunc(m.Parameters, hasElements)
	if hidden < 0 || slices.ContainsFunc(m.Saved, hasElements) {
		return nil
	}
	return lang.Errorf(m.Parameters[hidden].At,
		"there would be nothing to show, since names that start with _ are not saved").
		WithHelp("rename %s, or compute a value from it", m.Parameters[hidden].Name)
}

// checkRead refuses a parameter with a flat prior and no bound, which nothing else speaks of.
func checkRead(m *model.Model) error {
	for _, p := range m.Parameters {
		hasPrior := p.Prior != nil && !p.Prior.Improper
		bounded := p.Type.Form != stdlib.Elements || model.IsFiniteBound(p.Type.Lo) && model.IsFiniteBound(p.Type.Hi)
		if !hasPrior && !bounded && p.Size() > 0 && !m.IsRead(p, nil) {
			return lang.Errorf(p.At, "%s has no prior and nothing depends on it, so its posterior is improper", p.Name).
				WithHelp("give it a prior with ~, or remove it")
		}
	}
	return nil
}

// CheckNormalised refuses an Ising model whose normalising term is out of reach. If
// constants do not matter, one that the data fixes can do without.
func CheckNormalised(m *model.Model, constantsMatter bool) error {
	for _, s := range m.Sites {
		if s.Dist == nil || s.Dist.Spins == nil || s.Dist.Spins.Unnormalised == nil {
			continue
		}
		if constantsMatter || s.Mask.Valid() || !s.Dist.Spins.Fixed {
			return lang.Errorf(s.At, "%v", s.Dist.Spins.Unnormalised).
				WithHelp("at any size, mcl sample can draw spins if h and J are data, " +
					"and mcl fit --method mpf can estimate h and J from observed spins")
		}
	}
	return nil
}

// CheckGradients refuses sites of a model whose gradient would be wrong. A sampler
// needs no such check if it has a Metropolis test, which reads the density alone.
func CheckGradients(m *model.Model, sites []*model.Site) error {
	inputs := model.Values(m.Continuous())
	// One walk of the whole graph settles the usual case, however many sites share it.
	var values []ad.Value
	for _, s := range sites {
		values = append(values, s.LogDensity.Flat())
	}
	moves := func(count int) bool { return ad.Concat(values[:count]...).MovesJump(inputs...) }
	if !moves(len(sites)) {
		return nil
	}
	first := sites[sort.Search(len(sites), func(i int) bool { return moves(i + 1) })]
	return lang.Errorf(first.At,
		"there is no gradient for this: it reads an ode whose slope may jump at a time that depends on parameters").
		WithHelp("%s; or sample by the default method, which stays exact", stdlib.JumpHelp)
}
