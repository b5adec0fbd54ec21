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
	batches  []batch
	list     []observation
	reading  *model.Reading
	agree    map[*model.Var]bool // the results of branchesAgree
	// singly says that an observation with a weight above 1 stands for one of so many copies.
	singly bool
}

// An observation is one item of an outcome.
type observation struct {
	*outcome
	index int
}

func (o observation) values() []float64 { return o.observed(o.index) }

func (o observation) weight() float64 {
	from := o.sources[o.index]
	return from.batch.weights[from.index]
}

// Observe returns the observations of a model, ready to be scored by draws with the given columns.
// If they are to be left out singly, then of one that counts several times only one copy is.
func Observe(ctx context.Context, tr *trace.Trace, columns []string, singly bool) (all *Observations, err error) {
	defer model.Limited(nil, &err)
	m := tr.Model
	if err := density.CheckNormalised(m, true); err != nil {
		return nil, err
	}
	all = &Observations{model: m, agree: map[*model.Var]bool{}, singly: singly}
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
	all.outcomes = outcomesOf(model.WithoutJacobian(sites), func(s *model.Site) batch {
		all.batches = append(all.batches, scoredBatch(s))
		return all.batches[len(all.batches)-1]
	})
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
	for _, y := range all.outcomes {
		for i := range y.positions {
			if o := (observation{y, i}); y.isObserved(o.values()) && o.weight() > 0 {
				all.list = append(all.list, o)
			}
		}
	}
}

// isObserved reports whether enough of an outcome is present: all of it, or any if its gaps are summed out.
func (y *outcome) isObserved(x []float64) bool {
	if d := y.site.Dist; d != nil && d.SkipsGaps && !d.Imputes {
		return slices.ContainsFunc(x, isPresent)
	}
	return !slices.ContainsFunc(x, math.IsNaN)
}

func isPresent(x float64) bool { return !math.IsNaN(x) }

// Len returns the number of observations.
func (all *Observations) Len() int { return len(all.list) }

// Copies returns how many observations the one at i stands for.
func (all *Observations) Copies(i int) float64 {
	if all.singly {
		return max(all.list[i].weight(), 1)
	}
	return 1
}

// Name names observation i.
func (all *Observations) Name(i int) string { return all.list[i].name(all.list[i].index) }

// Describe is Name for a message, with the place of the observation in the data.
func (all *Observations) Describe(i int) string { return all.list[i].element(all.list[i].index) }

// Outcome names the variable of observation i, or else its statement.
func (all *Observations) Outcome(i int) string { return all.list[i].title() }

// At returns the statement of observation i.
func (all *Observations) At(i int) lang.Span { return all.list[i].site.At }

// Rows says which row of the data each observation belongs to.
func (all *Observations) Rows() []Row {
	rows, ofBatch := make([]Row, len(all.list)), map[*batch][]float64{}
	for i, o := range all.list {
		rows[i] = Row{Index: o.index, Of: len(o.positions)}
		if v := o.variable; v != nil {
			n := model.Product(v.Shape()[:min(1, len(v.Shape()))]...)
			rows[i] = Row{int(o.positions[o.index]) / (v.Size() / n), n, v.Axes.At(0)}
			continue
		}
		from := o.sources[o.index]
		site, mapped := from.batch.site, ofBatch[from.batch]
		if _, known := ofBatch[from.batch]; !known {
			of := site.LogDensity
			if site.Kind != model.Potential {
				of = site.Value.In(site.Loop())
			}
			mapped = site.Rows.Of(of)
			ofBatch[from.batch] = mapped
		}
		if mapped != nil {
			each := len(mapped) / from.batch.value.Size()
			rows[i] = Row{int(mapped[from.index*each]), site.Rows.Dim.Length, site.Rows.Dim}
		}
	}
	return rows
}

// A Row is a position on the first axis of some data, from 0, out of so many. Its Dim may be nil.
type Row struct {
	Index, Of int
	Dim       *model.Dim
}

// CheckWhole refuses a multivariate row that is missing in part. It is no observation, so it could not be held out.
func (all *Observations) CheckWhole() error {
	for _, y := range all.outcomes {
		for i := range y.positions {
			if x := y.observed(i); !y.isObserved(x) && slices.ContainsFunc(x, isPresent) {
				return lang.Errorf(y.site.At, "%s is missing in part, so it cannot be held out with other rows",
					y.element(i)).WithHelp("drop such rows with keep, or leave out one observation at a time")
			}
		}
	}
	return nil
}

// LogDensities returns that of each observation, given all the parameters.
func (all *Observations) LogDensities() ad.Value {
	var values []ad.Value
	var index []int32
	starts, total := map[*outcome]int{}, 0
	for _, y := range all.outcomes {
		values, starts[y], total = append(values, y.value), total, total+y.value.Size()
	}
	shares := make([]float64, len(all.list))
	for i, o := range all.list {
		index, shares[i] = append(index, int32(starts[o.outcome]+o.index)), 1/all.Copies(i)
	}
	terms := ad.Concat(values...).Select(index)
	if slices.Min(shares) < 1 {
		terms = terms.Mul(ad.Vector(shares...))
	}
	return terms
}

// Reading ties the log densities to the columns that [Observe] was given.
func (all *Observations) Reading() *model.Reading { return all.reading }

// Weighted returns the model in which each observation counts so many times. With 0 it is left out, though other
// statements still read its value. [Observe] must have been given no columns.
func (all *Observations) Weighted(weights []float64) *model.Model {
	type element struct {
		variable *model.Var
		position int32
	}
	ofSite, ofElement := map[*model.Site][]float64{}, map[element]float64{}
	for _, b := range all.batches {
		ofSite[b.site] = slices.Repeat([]float64{1}, b.value.Size())
	}
	for i, o := range all.list {
		weight := 1 - (1-weights[i])/all.Copies(i)
		switch from := o.sources[o.index]; {
		case weight == 1:
		case o.variable == nil:
			ofSite[from.batch.site][from.index] = weight
		default: // several sites may speak of it, as the branches of an if do
			ofElement[element{o.variable, o.positions[o.index]}] = weight
		}
	}
	for _, b := range all.batches {
		for k, position := range b.positions {
			if weight, changed := ofElement[element{b.variable, position}]; changed {
				ofSite[b.site][k] = weight
			}
		}
	}
	return all.model.Reweighted(ofSite)
}
