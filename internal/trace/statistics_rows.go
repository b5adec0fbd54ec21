package trace

import (
	"cmp"
	"slices"

	"github.com/mcl-lang/mcl/ad"
	"github.com/mcl-lang/mcl/internal/model"
	"github.com/mcl-lang/mcl/lang"
)

// The methods here tell an index that picks rows, which the new ones replace, from one that picks constants.

// indexRows notes an index into an axis of rows. A loop whose variable picks a row is one over the rows.
// So is an array one of rows if outcomes are observed at it.
func (s *statistics) indexRows(e lang.Expr, index value) (value, error) {
	if s == nil {
		return index, nil
	}
	s.operands.index = index.Array
	if l := index.owes(); !l.perRow() && !index.axes.HasRows() {
		s.operands.rowLoops |= l.loops.innermost()
	}
	if index.Array.Valid() && index.Array.Rank() == 1 && index.axes.At(0) == nil && s.t.outline.observesAt(e) {
		index.axes = model.Axes{{Length: index.Array.Size(), Rows: true}}
	}
	return index, s.checkPositions(e, index)
}

// sliceRows returns a range of rows as an index. One with fixed ends, as in x[1:3], picks constants.
func (s *statistics) sliceRows(r *lang.Range, over sequence) (value, error) {
	index := over.items
	if s == nil {
		return index, nil
	}
	followsRows := r.To == nil || over.ends[0].length.IsRows() || over.ends[1].length.IsRows()
	if !followsRows && s.isFixed(over) && !s.t.outline.observesAt(r) {
		index.axes = nil
		s.operands.index = index.Array
	}
	return index, s.checkPositions(r, index)
}

// isFixed reports whether a sequence owes nothing to data or to a loop, and cannot be meant for all the rows.
func (s *statistics) isFixed(over sequence) bool {
	if l := over.items.owes(); l.columns != nil || l.loops != 0 || over.ragged != nil {
		return false
	}
	named := false
	for _, v := range s.t.data.variables {
		if d := v.size(); d.IsRows() {
			named = true
			if cmp.Or(s.records.sizes[d.Name], d.Length) == over.items.Array.Size() {
				return false
			}
		}
	}
	return named
}

// checkPositions refuses to find a new row by a number that training has made, such as a group's first row.
func (s *statistics) checkPositions(e lang.Expr, index value) error {
	if l := index.owes(); !s.replaying || l.statistic != ofTraining || l.filtered {
		return nil
	}
	return lang.Errorf(e, "%s is computed from the training rows, so it does not say which new row is meant",
		model.Quoted(e)).
		WithHelp("look the values up in the data block, one for each group; or give the positions as data")
}

// constantRow is for x[1] and the like. That is a statistic, as in x - x[1], but for an outcome, such as the
// start of a series, and in a statement that is about that row.
func (s *statistics) constantRow(at place, e *lang.Index, v value, from operands) (value, error) {
	switch {
	case from.symbolic:
		return v, nil
	case from.ofOutcome && s.t.place <= lang.InPrior && v.Array.IsConst() && !s.replaying:
		_, err := s.record(at, v, absentOutcome)
		return v, err
	case from.ofOutcome, s.isAboutRow(from.index):
		return v, nil
	}
	v.lineage.picked = true
	return s.statistic(at, v)
}

// isAboutRow reports whether the present statement names the given row of an outcome, or assigns to that row.
func (s *statistics) isAboutRow(row ad.Value) (found bool) {
	statement, operands := s.statement, s.operands
	s.statement = nil // for the indices themselves
	defer func() { s.statement, s.operands = statement, operands }()
	check := func(v *variable, indices []lang.Expr) {
		for axis, e := range indices {
			if _, isRange := e.(*lang.Range); v != nil && v.value.axes.At(axis).IsRows() && !isRange {
				index, err := s.t.array(e)
				found = found || err == nil && slices.Equal(index.asExtent().Array.Floats(), row.Floats())
			}
		}
	}
	_ = s.t.within(s.scope, func() error { // the search itself cannot fail
		lang.Walk(statement, func(n lang.Node) bool {
			switch n := n.(type) {
			case *lang.For, *lang.While, *lang.If, *lang.Comprehension:
				return false
			case *lang.Assign:
				check(s.scope.find(n.Name.Name), n.Indices)
			case *lang.Index:
				if name, indices := referenceIn(n); name != nil {
					if v := s.scope.find(name.Name); v != nil && v.value.owes().ofOutcome {
						check(v, indices)
					}
				}
			}
			return true
		})
		return nil
	})
	return found && row.IsConst()
}
