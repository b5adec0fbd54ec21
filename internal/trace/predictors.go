package trace

import (
	"slices"

	"github.com/mcl-lang/mcl/lang"
	"github.com/mcl-lang/mcl/stdlib"
)

// A left side may read several arrays, as sqrt(w) * y does. One whose very elements its distribution reads too is
// given, and so is not what the statement observes.

// markPredictors finds such mentions in a left side, and in the definitions of the names that it reads.
func (o *outline) markPredictors(left, dist lang.Expr) {
	// An index may take other rows than the left side's, as a lag does.
	given := o.references(dist, func(_ *lang.Object, indexed bool) bool { return !indexed })
	for _, reference := range o.references(left, func(*lang.Object, bool) bool { return true }) {
		if slices.ContainsFunc(given, func(other lang.Expr) bool { return sameWords(other, reference) }) {
			name, _ := referenceIn(reference)
			o.predictors[name] = true
		}
	}
}

// references lists the data that e reads other than to sum it up. It may follow names to their definitions.
func (o *outline) references(e lang.Expr, follows func(object *lang.Object, indexed bool) bool) (found []lang.Expr) {
	seen := map[*lang.Object]bool{}
	var visit func(lang.Node) bool
	visit = func(n lang.Node) bool {
		e, _ := n.(lang.Expr)
		name, indices := referenceIn(e)
		if name == nil {
			_, entry := o.entryOf(n)
			return entry == nil || entry.Axes != stdlib.Reduces && entry.Reads == stdlib.Numbers
		}
		object := o.info.Uses[name]
		if isDataValue(object) {
			found = append(found, e)
		}
		if object != nil && !seen[object] && follows(object, indices != nil) {
			seen[object] = true
			for _, s := range object.Assignments {
				lang.Walk(s.Value, visit)
			}
		}
		return false
	}
	lang.Walk(e, visit)
	return found
}

// isGiven reports whether all the data that a part of a left side reads is marked as given.
func (o *outline) isGiven(e lang.Expr) bool {
	isLocal := func(object *lang.Object, _ bool) bool { return object.Place == lang.InLikelihood }
	return !slices.ContainsFunc(o.references(e, isLocal), func(reference lang.Expr) bool {
		name, _ := referenceIn(reference)
		return !o.predictors[name] && o.readsArray(name)
	})
}

// mattersToDraws reports whether anything reads some declared data, other than as the weights of observations.
func (o *outline) mattersToDraws(d *lang.Declare) (matters bool) {
	isWeight := map[lang.Node]bool{}
	walkFile(o.file, func(n lang.Node) bool {
		if call, entry := o.entryOf(n); entry != nil && entry.Role == stdlib.Weighting {
			for i, slot := range slotsOf(entry, call.Args) {
				isWeight[call.Args[i].Value] = slot != &entry.Params[0]
			}
		}
		if name, ok := n.(*lang.Name); ok && !isWeight[n] && o.info.Uses[name] == o.info.Defs[d.Name] {
			matters = true
		}
		return !matters
	})
	return matters
}
