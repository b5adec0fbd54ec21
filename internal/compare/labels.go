package compare

import (
	"slices"

	"github.com/mcl-lang/mcl/ad"
	"github.com/mcl-lang/mcl/diagnostic"
	"github.com/mcl-lang/mcl/internal/density"
	"github.com/mcl-lang/mcl/internal/model"
)

// withoutLabels sums out discrete parameters. It returns new terms, and the places of those that add up to each fold.
// Only one label is summed out of a term. It also lists the folds that are left with a drawn label of their own, which
// follows them so closely that their weights are wrong and look harmless.
func (s *scorer) withoutLabels(terms ad.Value) (_ ad.Value, folds [][]int, followed []int) {
	m, folds := s.subject.trace.Model, s.subject.folds
	labels := model.Values(m.Discrete())
	if !terms.DependsOn(labels...) {
		return terms, folds, nil
	}
	if s.plan.LeaveOut != "" && !density.LabelsAreOwn(m, terms) {
		terms, folds = joined(terms, folds)
	}
	d, readers := ad.NewDependence([]ad.Value{terms}, labels), map[int32]int{}
	read := func(i int) []int32 {
		if set := d.Reads(terms, i); set != ad.Everything {
			return d.Members(set)
		}
		return nil
	}
	for i := range terms.Size() {
		for _, label := range read(i) {
			readers[label]++
		}
	}
	hasSeveral := func(i int) bool {
		own := model.Where(read(i), func(label int32) bool { return readers[label] == 1 })
		return len(own) > 1 || len(own) > 0 && s.subject.Copies(i) > 1 ||
			s.plan.LeaveOut != "" && d.Reads(terms, i) == ad.Everything
	}
	for k, fold := range folds {
		if slices.ContainsFunc(fold, hasSeveral) {
			followed = append(followed, k)
		}
	}
	terms, warnings := density.SumOutLabels(m, terms)
	for _, message := range warnings {
		s.Diagnostics = append(s.Diagnostics, diagnostic.Warning(diagnostic.OptimisticELPD, message))
	}
	return terms, folds, followed
}

// joined returns one term for each fold, and then the terms that are in none. The lists give their new places.
func joined(terms ad.Value, folds [][]int) (_ ad.Value, places [][]int) {
	lists, isInFold := slices.Clone(folds), make([]bool, terms.Size())
	for k, fold := range folds {
		places = append(places, []int{k})
		for _, i := range fold {
			isInFold[i] = true
		}
	}
	for i := range isInFold {
		if !isInFold[i] {
			lists = append(lists, []int{i})
		}
	}
	return sums(terms, lists), places
}
