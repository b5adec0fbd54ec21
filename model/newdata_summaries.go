package model

import (
	"maps"
	"slices"

	"github.com/mcl-lang/mcl/lang"
)

// summaries puts its training value in place of each number that a model computes from the rows alone,
// such as sum(x) / N or sd(y). Those inside loops and functions are left to [records].
type summaries struct {
	*newRows
	tracer *tracer // of the training data
	// fromRows has the names that depend on the rows. The training data can stand in for them
	// in the text after the last keep, and unless they are among those that are assigned again.
	fromRows, reassigned []string
	lastKeep             int
}

func (n *newRows) newSummaries(renewed []string) summaries {
	s := summaries{newRows: n, tracer: n.training.retracer(n.t.ctx), fromRows: n.computedFrom(renewed)}
	s.tracer.block, s.tracer.gaps = &dataBlock{}, new([]value)
	s.reassigned = slices.DeleteFunc(slices.Collect(maps.Keys(n.assignments)), func(name string) bool { return len(n.assignments[name]) == 1 })
	walkBlock(n.file.Data, func(node lang.Node) {
		if keep, ok := node.(*lang.Keep); ok {
			s.lastKeep = keep.End
		}
	})
	return s
}

// number returns the training value of e if that is a summary, and otherwise nil.
func (s summaries) number(e lang.Expr) lang.Expr {
	// A lone sum is left to records as well, which warns that N does not stay with it.
	if reads(e, s.fromRows) == nil || reads(e, s.reassigned) != nil || e.Where().Start < s.lastKeep || s.callOf("sum", e) != nil {
		return nil
	}
	if x, err := s.tracer.array(e); err == nil && x.Array.Rank() == 0 {
		return &lang.Number{Span: e.Where(), Value: x.Array.Floats()[0]}
	}
	return nil
}

// inData returns the statements of the data block with the summaries kept, be they named or not.
func (s summaries) inData(body []lang.Stmt) (kept []lang.Stmt) {
	for _, statement := range body {
		kept = append(kept, replacedIn(statement, s.number))
		for _, name := range definedBy(statement) {
			old, assignments := s.training.data.byName[name], s.assignments[name]
			switch x, isSet := s.training.set[name]; {
			case assignments == nil:
			case isSet:
				s.set[name] = x
			case old == nil || !slices.Contains(s.fromRows, name) || !old.value.Array.Valid() || old.value.Array.Rank() > 0:
			case len(assignments) == 1:
				s.set[name] = old.value.Array
			case assignments[len(assignments)-1].End <= statement.Where().End: // a running total, once it is complete
				kept = append(kept, &lang.Assign{Span: statement.Where(), Name: assignments[0].Name, Value: &lang.Number{Value: old.value.Array.Floats()[0]}})
			}
		}
	}
	return kept
}

// inBlock does that for a later block, but for single elements: there y[1] is likely the start of the new series.
func (s summaries) inBlock(b *lang.Block) *lang.Block {
	if b == nil {
		return nil
	}
	return rewritten(b, func(statement lang.Stmt) lang.Stmt {
		return replacedIn(statement, func(e lang.Expr) lang.Expr {
			indexed := false
			lang.Walk(e, func(n lang.Node) bool {
				_, isIndex := n.(*lang.Index)
				indexed = indexed || isIndex
				return !indexed
			})
			if indexed {
				return nil
			}
			return s.number(e)
		})
	})
}
