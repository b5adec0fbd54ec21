package generate

import (
	"context"
	"fmt"
	"math"
	"slices"

	"github.com/mcl-lang/mcl/ad"
	"github.com/mcl-lang/mcl/diagnostic"
	"github.com/mcl-lang/mcl/internal/density"
	"github.com/mcl-lang/mcl/internal/model"
	"github.com/mcl-lang/mcl/internal/trace"
	"github.com/mcl-lang/mcl/lang"
)

// Observations lists what a likelihood observes, apart from missing values, in an order that its loops have no part in.
type Observations struct {
	// Caveats says why leaving one out cannot be judged from draws that saw them all.
	Caveats diagnostic.List

	model    *model.Model
	outcomes []*outcome
	list     []observation
	reading  *model.Reading
}

// An observation is one item of an outcome.
type observation struct {
	*outcome
	index int
}

func (o observation) values() []float64 { return o.observed(o.index) }

// Observe returns the observations of a model, ready to be scored by draws with the given columns.
func Observe(ctx context.Context, tr *trace.Trace, columns []string) (all *Observations, err error) {
	defer model.Limited(nil, &err)
	m := tr.Model
	if err := density.CheckNormalised(m, true); err != nil {
		return nil, err
	}
	all = &Observations{model: m}
	all.reading, err = model.NewReading(m, columns)
	if err != nil {
		return nil, err
	}
	// No saved value may stand in for a discrete parameter that was not saved, or that could not be summed out.
	sites, standIns := m.Likelihood(), all.reading.StandIns(m.Saved, model.Values(all.reading.Lacking(m.Continuous())))
	if len(standIns) > 0 {
		run, err := tr.Again(ctx, trace.Handler{Likelihood: trace.Score, Fixed: standIns})
		if err != nil {
			return nil, err
		}
		sites = run.Sites
	}
	all.outcomes = outcomesOf(model.WithoutJacobian(sites), scoredBatch)
	all.makeList()
	if all.list == nil {
		return nil, lang.Errorf(nil, "%s has no observations to leave out", m.Name)
	}
	all.noteBounds(tr)
	return all, nil
}

// noteBounds looks for observations that bound a parameter. Without the most extreme of them the
// parameter could pass that bound, where no draw lies, so the weights look harmless and are wrong.
func (all *Observations) noteBounds(tr *trace.Trace) {
	const effect = "so no draw shows the posterior without the most extreme of them: " +
		"elpd is too high and p_loo too low, by about 1 for each such bound"
	continuous := model.Values(all.model.Continuous())
	moves := func(bound ad.Value) bool { return bound.Valid() && ad.Settle(bound)[0].DependsOn(continuous...) }
	for _, s := range all.model.Likelihood() {
		if s.Dist != nil && !s.Dist.Periodic && (moves(s.Dist.Support.Lo) || moves(s.Dist.Support.Hi)) {
			message := fmt.Sprintf("the values of %s must lie within a bound that depends on parameters, %s",
				model.Quoted(s.Left), effect)
			all.Caveats = diagnostic.List{diagnostic.Fault(diagnostic.OptimisticELPD, message)}
			return
		}
	}
	for _, name := range tr.BoundedByOutcomes() {
		message := fmt.Sprintf("a bound of %s comes from the observations, %s that the posterior reaches", name, effect)
		all.Caveats = append(all.Caveats, diagnostic.Warning(diagnostic.OptimisticELPD, message, name))
	}
}

func (all *Observations) makeList() {
	all.list = nil
	for _, y := range all.outcomes {
		for i := range y.positions {
			if !slices.ContainsFunc(y.observed(i), math.IsNaN) {
				all.list = append(all.list, observation{y, i})
			}
		}
	}
}

// Len returns the number of observations.
func (all *Observations) Len() int { return len(all.list) }

// Name names observation i.
func (all *Observations) Name(i int) string { return all.list[i].name(all.list[i].index) }

// Describe is Name for a message, with the place of the observation in the data.
func (all *Observations) Describe(i int) string { return all.list[i].element(all.list[i].index) }

// LogLikelihoods returns the log density of each observation, with its discrete parameter summed out.
// It may add to the caveats.
func (all *Observations) LogLikelihoods() (q *model.Quantities, err error) {
	defer model.Limited(nil, &err)
	var values []ad.Value
	var index []int32
	starts, total := map[*outcome]int{}, 0
	for _, y := range all.outcomes {
		values, starts[y], total = append(values, y.value), total, total+y.value.Size()
	}
	for _, o := range all.list {
		index = append(index, int32(starts[o.outcome]+o.index))
	}
	scores, warnings := density.SumOutLabels(all.model, ad.Concat(values...))
	for _, message := range warnings {
		all.Caveats = append(all.Caveats, diagnostic.Warning(diagnostic.OptimisticELPD, message))
	}
	return all.reading.Compile(scores.Pick(nil, index, len(index)), nil)
}

// HasPotentials reports whether some observations have no values that [Observations.Align] could check.
func (all *Observations) HasPotentials() bool {
	return slices.ContainsFunc(all.list, func(o observation) bool { return len(o.values()) == 0 })
}

// Align puts the observations in the order of another model's, and refuses them if they differ.
func (all *Observations) Align(other *Observations) error {
	const lead = "the models cannot be compared, since their observations differ: "
	all.pairWith(other)
	if all.Len() != other.Len() {
		return lang.Errorf(all.outcomes[0].site.At, lead+"this one has %d, from %s on, but %s has %d, from %s on",
			all.Len(), all.Describe(0), other.model.Name, other.Len(), other.Describe(0)).
			WithHelp("give both the same data and the same keep; a row of a multivariate distribution counts once")
	}
	for i, ours := range all.list {
		theirs := other.list[i]
		switch {
		case len(ours.values()) == 0 || len(theirs.values()) == 0:
		case !areClose(ours.values(), theirs.values()):
			return lang.Errorf(ours.site.At, lead+"here %s, but at %s %s", ours.describe(), theirs.site.At,
				theirs.describe()).
				WithHelp("observe the same values in the same rows, or a function of them that mcl can " +
					"undo, such as log(y)")
		case ours.measure() != "" && theirs.measure() != "" && ours.measure() != theirs.measure():
			return lang.Errorf(ours.site.At, "the models cannot be compared: this gives %s %s, but %s gives it %s",
				ours.element(ours.index), ours.measure(), theirs.site.At, theirs.measure()).
				WithHelp("a density has units and a probability has none; " +
					"use discrete distributions in both models or in neither, and censor the same rows")
		}
	}
	return nil
}

// pairWith orders the outcomes as the other's are. They pair up by name, or else by their values.
func (all *Observations) pairWith(other *Observations) {
	rest, paired := slices.Clone(all.outcomes), []*outcome(nil)
	for _, theirs := range other.outcomes {
		i := slices.IndexFunc(rest, func(y *outcome) bool { return y.title() == theirs.title() })
		if i < 0 {
			i = slices.IndexFunc(rest, theirs.hasValuesOf)
		}
		if i >= 0 {
			paired = append(paired, rest[i])
			rest = slices.Delete(rest, i, i+1)
		}
	}
	all.outcomes = append(paired, rest...)
	all.makeList()
}

func (y *outcome) hasValuesOf(other *outcome) bool {
	if len(y.positions) != len(other.positions) {
		return false
	}
	for i := range y.positions {
		if !areClose(y.observed(i), other.observed(i)) {
			return false
		}
	}
	return true
}

// areClose allows for the rounding of one value computed in two ways.
func areClose(a, b []float64) bool {
	return slices.EqualFunc(a, b, func(x, y float64) bool {
		return math.Abs(x-y) <= 1e-12*math.Abs(x) || math.IsNaN(x) && math.IsNaN(y)
	})
}

// measure says what the observation's term is the log of, unless parameters decide that.
func (o observation) measure() string {
	switch from := o.sources[o.index]; {
	case from.batch.isMass == nil || from.batch.site.Mask.Valid():
		return ""
	case from.batch.isMass[from.index] == 1:
		return "a probability"
	}
	return "a density"
}

func (o observation) describe() string {
	x := o.values()
	if len(x) > 1 {
		return fmt.Sprintf("%s is %d numbers from %s for %s",
			o.title(), len(x), model.FormatNumber(x[0]), o.element(o.index))
	}
	return fmt.Sprintf("%s is %s for %s", o.title(), model.FormatNumber(x[0]), o.element(o.index))
}
