package model

import (
	"context"
	"fmt"
	"math"
	"slices"

	"github.com/mcl-lang/mcl/ad"
	"github.com/mcl-lang/mcl/lang"
)

// scoringBlock is the likelihood, with a note of which observation each log density belongs to.
type scoringBlock struct {
	likelihoodBlock
	*outline
}

func (b scoringBlock) tilde(t *tracer, s *lang.Tilde) error {
	if err := b.likelihoodBlock.tilde(t, s); err != nil {
		return err
	}
	term := t.terms[len(t.terms)-1]
	seen := sighting{at: s, source: term.left, value: term.value, observed: term.left.Array.In(t.frame.loop).Floats()}
	if name, reference := b.subject(s.Left); name != nil {
		_, indices := referenceIn(reference)
		v := t.data.find(name.Name)
		part, err := t.selection(v.value, name, indices)
		if err != nil {
			return err
		}
		if part.size() > 0 && part.size() == term.left.Array.Size() {
			// A multivariate observation goes by its first element.
			seen.variable = v
			for elements := range slices.Chunk(part.indexIn(t.frame.loop), part.size()/term.value.Size()) {
				seen.positions = append(seen.positions, elements[0])
			}
		}
	}
	t.addSighting(seen)
	return nil
}

// Observations lists what a likelihood observes, apart from missing values, in an order that its loops have no part in.
type Observations struct {
	// Faults says why leaving one out cannot be judged from draws that saw them all. Warnings are less sure.
	Faults, Warnings []string

	problem *Problem
	tallies []*tally
	list    []observation
	reading *reading
}

// An observation is one item of a tally.
type observation struct {
	tally *tally
	index int
}

func (o observation) values() []float64 { return o.tally.observed[o.index] }

// Observations returns the observations, ready to be scored by draws with the given columns.
func (p *Problem) Observations(ctx context.Context, columns []string) (all *Observations, err error) {
	defer limited(nil, &err)
	if err := p.checkNormalised(true); err != nil {
		return nil, err
	}
	all = &Observations{problem: p}
	if all.reading, err = p.newReading(columns); err != nil {
		return nil, err
	}
	// No saved value may stand in for a discrete parameter that was not saved, or that could not be summed out.
	lacking, labels := all.reading.lacking, valuesOf(p.discreteParameters())
	all.reading.lacking = slices.DeleteFunc(slices.Clone(lacking), func(l lack) bool { return l.input.DependsOn(labels...) })
	t, o := p.belowPrior(ctx, all.reading), newOutline(p.file)
	all.reading.lacking = lacking
	if err := t.runBlock(scoringBlock{outline: o}, p.file.Likelihood); err != nil {
		return nil, err
	}
	for _, term := range t.terms {
		if _, isTarget := term.at.(*lang.Target); isTarget {
			seen := sighting{at: term.at, source: term.added, loop: term.value.Loop(), value: term.value.Flat()}
			t.sightings = append(t.sightings, seen)
		}
	}
	all.tallies = tallies(t.sightings)
	all.makeList()
	if all.list == nil {
		return nil, lang.Errorf(nil, "%s has no observations to leave out", p.file.Source.Name)
	}
	all.noteBounds(o)
	return all, nil
}

// noteBounds looks for observations that bound a parameter. Without the most extreme of them the
// parameter could pass that bound, where no draw lies, so the weights look harmless and are wrong.
func (all *Observations) noteBounds(o *outline) {
	const effect = "so no draw shows the posterior without the most extreme of them: elpd is too high and p_loo too low, by about 1 for each such bound"
	p := all.problem
	continuous := valuesOf(slices.DeleteFunc(slices.Clone(p.parameters), func(param *parameter) bool { return param.set.Discrete }))
	moves := func(bound ad.Value) bool { return bound.Valid() && ad.Settle(bound)[0].DependsOn(continuous...) }
	for _, t := range p.terms {
		if t.likelihood && t.dist != nil && !t.dist.Periodic && (moves(t.dist.Support.Lo) || moves(t.dist.Support.Hi)) {
			all.Faults = []string{fmt.Sprintf("the values of %s must lie within a bound that depends on parameters, %s", quoted(t.at.(*lang.Tilde).Left), effect)}
			return
		}
	}
	observed := o.outcomes
	if o.target != nil {
		observed = slices.Concat(observed, slices.DeleteFunc(namesIn(o.target), func(name string) bool { return !o.isArray(name) }))
	}
	observed = o.computedFrom(observed)
	walkBlock(p.file.Prior, func(n lang.Node) {
		if d, ok := n.(*lang.Declare); ok && slices.ContainsFunc(d.Type.Args, func(bound lang.Expr) bool { return reads(bound, observed) != nil }) {
			all.Warnings = append(all.Warnings, fmt.Sprintf("a bound of %s comes from the observations, %s that the posterior reaches", d.Name.Name, effect))
		}
	})
}

func (all *Observations) makeList() {
	all.list = nil
	for _, y := range all.tallies {
		for i, x := range y.observed {
			if !slices.ContainsFunc(x, math.IsNaN) {
				all.list = append(all.list, observation{y, i})
			}
		}
	}
}

// Len returns the number of observations.
func (all *Observations) Len() int { return len(all.list) }

// Name names observation i.
func (all *Observations) Name(i int) string { return all.list[i].tally.name(all.list[i].index) }

// Describe is Name for a message, with the place of the observation in the data.
func (all *Observations) Describe(i int) string { return all.list[i].tally.element(all.list[i].index) }

// LogLikelihoods returns the log density of each observation, with its discrete parameter summed out. It may add to the warnings.
func (all *Observations) LogLikelihoods() (q *Quantities, err error) {
	defer limited(nil, &err)
	var values []ad.Value
	var index []int32
	starts, total := map[*tally]int{}, 0
	for _, y := range all.tallies {
		values, starts[y], total = append(values, y.value), total, total+y.value.Size()
	}
	for _, o := range all.list {
		index = append(index, int32(starts[o.tally]+o.index))
	}
	scores, warnings := all.problem.sumOutLabels(ad.Concat(values...))
	all.Warnings = append(all.Warnings, warnings...)
	return all.reading.compile(scores.Pick(nil, index, len(index)), nil)
}

// HasTargets reports whether some observations come from target +=, and so have no values that [Observations.Align] could check.
func (all *Observations) HasTargets() bool {
	return slices.ContainsFunc(all.list, func(o observation) bool { return len(o.values()) == 0 })
}

// Align puts the observations in the order of another model's, and refuses them if they differ.
func (all *Observations) Align(other *Observations) error {
	// Variables pair up by name, or else by their values.
	rest, paired := slices.Clone(all.tallies), []*tally(nil)
	for _, theirs := range other.tallies {
		i := slices.IndexFunc(rest, func(y *tally) bool { return y.title() == theirs.title() })
		if i < 0 {
			i = slices.IndexFunc(rest, func(y *tally) bool { return slices.EqualFunc(y.observed, theirs.observed, areClose) })
		}
		if i >= 0 {
			paired = append(paired, rest[i])
			rest = slices.Delete(rest, i, i+1)
		}
	}
	all.tallies = append(paired, rest...)
	all.makeList()
	if all.Len() != other.Len() {
		ours, theirs := all.tallies[0], other.tallies[0]
		return lang.Errorf(ours.at, "the models cannot be compared, since their observations differ: this one has %d, from %s on, but %s has %d, from %s on",
			all.Len(), all.Describe(0), theirs.at.Where().Source.Name, other.Len(), other.Describe(0)).
			WithHelp("give both the same data and the same keep; a row of a multivariate distribution counts once")
	}
	for i, ours := range all.list {
		if theirs := other.list[i]; len(ours.values()) > 0 && len(theirs.values()) > 0 && !areClose(ours.values(), theirs.values()) {
			return lang.Errorf(ours.tally.at, "the models cannot be compared, since their observations differ: here %s, but at %s %s",
				ours.describe(), theirs.tally.at.Where(), theirs.describe()).
				WithHelp("observe the same values in the same rows: write y ~ lognormal(...) in place of log(y) ~ normal(...)")
		}
	}
	return nil
}

// areClose allows for the rounding of one value computed in two ways.
func areClose(a, b []float64) bool {
	return slices.EqualFunc(a, b, func(x, y float64) bool { return math.Abs(x-y) <= 1e-12*math.Abs(x) || math.IsNaN(x) && math.IsNaN(y) })
}

func (o observation) describe() string {
	left, x := quoted(o.tally.at.(*lang.Tilde).Left), o.values()
	if len(x) > 1 {
		return fmt.Sprintf("%s is %d numbers from %s for %s", left, len(x), formatNumber(x[0]), o.tally.element(o.index))
	}
	return fmt.Sprintf("%s is %s for %s", left, formatNumber(x[0]), o.tally.element(o.index))
}
