package trace

import (
	"cmp"
	"slices"

	"github.com/mcl-lang/mcl/ad"
	"github.com/mcl-lang/mcl/internal/model"
	"github.com/mcl-lang/mcl/lang"
	"github.com/mcl-lang/mcl/stdlib"
)

// A site is one of the model's, with what the checks at the end of its block need.
type site struct {
	model.Site
	// uncensored is what a missing outcome is drawn from, if the distribution has marks of censoring.
	uncensored *stdlib.Dist
	variable   *variable // that of Var
	// claims says that it gives elements of that variable, as they are, their one distribution.
	claims bool
	// whole says that those are all its elements, once.
	whole bool
	// truncated says that the bounds of a declaration have narrowed its prior, and renormalised it.
	truncated bool
}

// newSite returns the site of a statement whose left side, written at leftAt, has the given log density.
func newSite(at, leftAt lang.Node, left value, logDensity ad.Value) *site {
	s := &site{Site: model.Site{
		At: at.Where(), Left: leftAt.Where(), LogDensity: logDensity, Value: left.Array, Axes: left.axes,
		Rows: left.rowMap(),
	}}
	if _, ok := at.(*lang.Target); ok {
		s.Kind = model.LogPDF
	}
	if o := left.origin; o != nil && o.variable.typed != nil {
		s.variable, s.Var, s.Positions = o.variable, o.variable.typed, o.positions
		s.claims, s.whole = true, o.part == nil
	}
	s.Describe = func(i int) string { return left.term(leftAt, s.LogDensity, i) }
	return s
}

// addSite completes a site from the place where it stands.
func (t *tracer) addSite(s *site) {
	s.Block = t.place
	s.claims, s.whole = s.claims && !t.repeating, s.whole && t.region.loop == nil
	if t.masks > 0 {
		s.Mask = t.mask
	}
	if s.Draw.Valid() {
		s.Draw = s.Draw.In(t.region.loop)
	} else if t.masks > 0 {
		s.LogDensity = ad.Where(t.mask, s.LogDensity, ad.Scalar(0)).In(t.region.loop)
	} else {
		s.LogDensity = s.LogDensity.In(t.region.loop)
	}
	t.sites = append(t.sites, s)
}

// addPotential traces a target += that says no more than what it adds.
func (t *tracer) addPotential(s *lang.Target) error {
	x, err := t.array(s.Value)
	if err != nil {
		return err
	}
	potential := &site{Site: model.Site{At: s.Span, Left: s.Value.Where(), Kind: model.Potential, LogDensity: x.Array}}
	potential.Rows = x.rowMap()
	for _, loop := range slices.Backward(t.loops) {
		if x.Array.Rank() == 0 {
			potential.Rows = cmp.Or(potential.Rows, loop.item.rows)
		}
	}
	potential.Describe = func(i int) string {
		added := array(potential.LogDensity).shapedLike(x)
		return added.subject(s.Value, i)
	}
	t.addSite(potential)
	return refuseRank(x)
}

// settleSites finishes those of a block. A target += logpdf that does not give a variable its
// one distribution becomes a potential.
func settleSites(sites []*site) []*site {
	var values []ad.Value
	for _, s := range sites {
		if s.LogDensity.Valid() {
			values = append(values, s.LogDensity)
		}
	}
	values = ad.Settle(values...)
	covers := coverageOf(sites)
	for _, s := range sites {
		if s.LogDensity.Valid() {
			s.LogDensity, values = values[0], values[1:]
		}
		if c := covers[s.variable]; s.Kind == model.LogPDF && c != nil && (c.twice != nil || c.lacksPrior() >= 0) {
			s.Kind, s.claims, s.variable, s.Var, s.Dist = model.Potential, false, nil, nil, nil
		}
	}
	return sites
}

func modelSites(sites []*site) []*model.Site {
	list := make([]*model.Site, len(sites))
	for i, s := range sites {
		list[i] = &s.Site
	}
	return list
}

// A coverage says which elements of a variable have a distribution.
type coverage struct {
	variable *variable
	covered  []bool
	// twice is the first site that gives one a second, and element is that one.
	twice   *site
	element int
}

func coverageOf(sites []*site) map[*variable]*coverage {
	all := map[*variable]*coverage{}
	for _, s := range sites {
		if !s.claims {
			continue
		}
		c := all[s.variable]
		if c == nil {
			c = &coverage{variable: s.variable, covered: make([]bool, s.Var.Size())}
			all[s.variable] = c
		}
		if s.whole {
			for i := range c.covered {
				c.cover(s, i)
			}
			continue
		}
		for _, at := range s.Elements() {
			c.cover(s, int(at))
		}
	}
	return all
}

func (c *coverage) cover(s *site, element int) {
	if c.covered[element] && c.twice == nil {
		c.twice, c.element = s, element
	}
	c.covered[element] = true
}

// lacksPrior returns an element of a parameter that has none, or -1.
func (c *coverage) lacksPrior() int {
	if c.variable.typed.Role != model.Parameter {
		return -1
	}
	return slices.Index(c.covered, false)
}

// checkCoverage refuses a second ~ on an element.
func checkCoverage(sites []*site) (map[*variable]*coverage, error) {
	all := coverageOf(sites)
	for _, s := range sites {
		if c := all[s.variable]; c != nil && c.twice == s {
			return nil, lang.Errorf(s.Left, "%s already has a ~, and a second one would count it twice",
				c.variable.element(c.element)).
				WithHelp("in a loop, index it by the loop's variable; " +
					"to add a further term on purpose, write target += logpdf(distribution, x)")
		}
	}
	return all, nil
}
