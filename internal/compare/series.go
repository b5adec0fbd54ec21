package compare

import (
	"context"
	"slices"

	"github.com/mcl-lang/mcl/ad"
	"github.com/mcl-lang/mcl/internal/model"
	"github.com/mcl-lang/mcl/lang"
)

// A term of an autoregression is the density of a row given its past, and leaving the term out scores just that. A
// latent state is known from the rows on both sides. That is an easier task, so its model would win unfairly.

// checkSeries refuses to set one kind against the other.
func (p *Plan) checkSeries(ctx context.Context) error {
	if len(p.subjects) == 1 {
		return nil
	}
	for _, latent := range p.subjects {
		states := latent.states()
		if states == nil {
			continue
		}
		for _, other := range p.subjects {
			if other == latent {
				continue
			}
			i, lagged := other.readsPast(ctx)
			if !lagged {
				continue
			}
			if _, alike := latent.readsPast(ctx); alike && other.states() != nil {
				continue
			}
			return lang.Errorf(other.At(i), "the models cannot be compared by leaving out %s: this scores %s given "+
				"its past, but in %s the states %s let it see its future too",
				p.noun(), other.Name(i), latent.trace.Model.Name, states.Name).
				WithHelp("use --score future, which predicts each row from those before it in both")
		}
	}
	return nil
}

// readsPast returns an observation whose term reads an earlier one of another fold.
// A statistic of all the rows, such as their mean, is read on both sides, and does not count.
func (s *subject) readsPast(ctx context.Context) (reader int, found bool) {
	for _, i := range s.probes() {
		fold := s.folds[slices.IndexFunc(s.folds, func(fold []int) bool { return slices.Contains(fold, i) })]
		i = slices.Max(model.Where(fold, func(j int) bool { return s.Outcome(j) == s.Outcome(i) }))
		readers := model.Where(s.ReadersOf(ctx, s.trace, i), func(j int) bool { return !slices.Contains(fold, j) })
		if len(readers) > 0 && readers[0] > i {
			return readers[0], true
		}
	}
	return 0, false
}

// checkForward refuses a series whose terms read later rows, as one that is stored with the newest first does.
func (s *subject) checkForward(ctx context.Context) error {
	for _, i := range s.probes() {
		readers := s.ReadersOf(ctx, s.trace, i)
		if len(readers) > 0 && s.rows[readers[len(readers)-1]].Index < s.rows[i].Index {
			return lang.Errorf(s.At(i), "%s cannot be predicted from the rows before it, since its term reads %s",
				s.Name(readers[len(readers)-1]), s.Name(i)).WithHelp("put the rows in the order of time")
		}
	}
	return nil
}

// probes returns two observations from the middle of each of the first outcomes, since one might end its series.
// Each costs a trace.
func (s *subject) probes() (places []int) {
	const most = 16
	for _, outcome := range s.ByOutcome() {
		middle := (len(outcome) - 1) / 2
		places = append(places, outcome[middle:min(middle+2, len(outcome))]...)
	}
	return places[:min(most, len(places))]
}

// states returns an array that is about as long as the series, and whose elements are tied together.
func (s *subject) states() *model.Var {
	const fewestStates = 8
	m, terms := s.trace.Model, s.LogDensities()
	for _, p := range m.Parameters {
		if p.Fills != nil || p.Size() < max(fewestStates, len(s.Places)/2) || !terms.DependsOn(p.Value) {
			continue
		}
		priors := model.LogDensities(model.Where(m.Sites, func(site *model.Site) bool { return !site.InLikelihood() }))
		d := ad.NewDependence(append(priors, terms), []ad.Value{p.Value})
		isTie := func(set ad.ElementSet) bool {
			_, lone := d.Only(set)
			return set != ad.Nothing && !lone
		}
		for _, prior := range priors {
			for _, summand := range d.Summands(prior) {
				if slices.ContainsFunc(summand.Reads, isTie) && !isBatch(m, p) {
					return p
				}
			}
		}
		// A running sum of innovations has an independent prior, and its last term reads them all.
		if last := d.Reads(terms, slices.Max(s.Places)); len(d.Members(last)) > p.Size()/2 {
			return p
		}
	}
	return nil
}

// isBatch reports whether p has one multivariate ~ for each of its rows, which ties only the elements of a row.
func isBatch(m *model.Model, p *model.Var) bool {
	priors := m.Priors(p)
	return len(priors) == 1 && priors[0].Dist != nil && priors[0].Dist.Event > 0 &&
		priors[0].LogDensity.Flat().Size() > 1 && priors[0].Value.Same(p.Value)
}
