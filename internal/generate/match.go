package generate

import (
	"fmt"
	"math"
	"slices"

	"github.com/mcl-lang/mcl/internal/model"
	"github.com/mcl-lang/mcl/lang"
)

// A Selection is some of a model's observations, by their places in its list.
type Selection struct {
	*Observations
	Places []int
}

// HasPotentials reports whether some have no values that [Selection.Align] could check.
func (s Selection) HasPotentials() bool {
	return slices.ContainsFunc(s.Places, func(i int) bool { return len(s.list[i].values()) == 0 })
}

// Align returns the places in the order of another model's, and refuses observations that differ from those.
func (s Selection) Align(other Selection) ([]int, error) {
	const lead = "the models cannot be compared, since their observations differ: "
	places := s.pairedWith(other)
	if len(places) != len(other.Places) {
		return nil, lang.Errorf(s.At(places[0]), lead+"this one has %d, from %s on, but %s has %d, from %s on",
			len(places), s.Describe(places[0]), other.model.Name, len(other.Places), other.Describe(other.Places[0])).
			WithHelp("give both the same data and the same keep, or score one outcome with --outcome; " +
				"a row of a multivariate distribution counts once")
	}
	for k, i := range places {
		ours, theirs := s.list[i], other.list[other.Places[k]]
		if len(ours.values()) == 0 || len(theirs.values()) == 0 {
			continue
		}
		if !areClose(ours.values(), theirs.values()) {
			return nil, lang.Errorf(ours.site.At, lead+"here %s, but at %s %s", ours.describe(), theirs.site.At,
				theirs.describe()).
				WithHelp("observe the same values in the same rows, or a function of them that mcl can " +
					"undo, such as log(y)")
		}
		if a, b := ours.weight(), theirs.weight(); a != b {
			return nil, lang.Errorf(ours.site.At, lead+"here %s has a weight of %s, but at %s one of %s",
				ours.element(ours.index), model.FormatNumber(a), theirs.site.At, model.FormatNumber(b))
		}
		if a, b := s.measure(ours), other.measure(theirs); a != "" && b != "" && a != b {
			return nil, lang.Errorf(ours.site.At, "the models cannot be compared: this gives %s %s, but %s gives it %s",
				ours.element(ours.index), a, theirs.site.At, b).
				WithHelp("a density has units and a probability has none; " +
					"use discrete distributions in both models or in neither, and censor the same rows")
		}
	}
	return places, nil
}

// ByOutcome divides the places into runs that belong to one outcome.
func (s Selection) ByOutcome() (runs [][]int) {
	for k, i := range s.Places {
		if k == 0 || s.list[i].outcome != s.list[s.Places[k-1]].outcome {
			runs = append(runs, nil)
		}
		runs[len(runs)-1] = append(runs[len(runs)-1], i)
	}
	return runs
}

// pairedWith orders the outcomes as the other's are. They pair up by name, or else by their values.
func (s Selection) pairedWith(other Selection) (places []int) {
	rest := s.ByOutcome()
	for _, theirs := range other.ByOutcome() {
		k := slices.IndexFunc(rest, func(ours []int) bool { return s.Outcome(ours[0]) == other.Outcome(theirs[0]) })
		if k < 0 {
			k = slices.IndexFunc(rest, func(ours []int) bool {
				return slices.EqualFunc(ours, theirs, func(i, j int) bool {
					return areClose(s.list[i].values(), other.list[j].values())
				})
			})
		}
		if k >= 0 {
			places = append(places, rest[k]...)
			rest = slices.Delete(rest, k, k+1)
		}
	}
	return append(places, slices.Concat(rest...)...)
}

// areClose allows for the rounding of one value computed in two ways.
func areClose(a, b []float64) bool {
	return slices.EqualFunc(a, b, func(x, y float64) bool {
		return math.Abs(x-y) <= 1e-12*math.Abs(x) || math.IsNaN(x) && math.IsNaN(y)
	})
}

// A measure says what the term of an observation is the log of.
type measure string

// measuresOf returns that of each element of a site's left side.
func measuresOf(s *model.Site) []measure {
	isMass := s.Dist.IsMass(s.Value).In(s.Loop()).Floats()
	items := make([]Item, len(isMass))
	if s.Dist.Censoring != nil {
		items = itemsOf(s, isMass)
	}
	all := make([]measure, len(isMass))
	for i, item := range items {
		switch {
		case item.AtLeast:
			all[i] = "the probability of at least its value"
		case item.AtMost:
			all[i] = "the probability of at most its value"
		case isMass[i] != 0:
			all[i] = "a probability"
		default:
			all[i] = "a density"
		}
	}
	return all
}

// measure returns that of an observation, unless parameters decide it.
func (all *Observations) measure(o observation) measure {
	from := o.sources[o.index]
	if from.batch.measures == nil || from.batch.site.Mask.Valid() && !all.branchesAgree(o.variable) {
		return ""
	}
	return from.batch.measures[from.index]
}

// branchesAgree reports whether the sites of a variable all have one measure.
func (all *Observations) branchesAgree(v *model.Var) bool {
	agree, known := all.agree[v]
	if !known {
		var measures []measure
		for _, b := range model.Where(all.batches, func(b batch) bool { return b.variable == v }) {
			measures = append(measures, b.measures...)
		}
		agree = len(slices.Compact(measures)) == 1
		all.agree[v] = agree
	}
	return agree
}

func (o observation) describe() string {
	x := o.values()
	if len(x) > 1 {
		return fmt.Sprintf("%s is %d numbers from %s for %s",
			o.title(), len(x), model.FormatNumber(x[0]), o.element(o.index))
	}
	return fmt.Sprintf("%s is %s for %s", o.title(), model.FormatNumber(x[0]), o.element(o.index))
}
