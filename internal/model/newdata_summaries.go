package model

import (
	"fmt"
	"maps"
	"slices"
	"sync"

	"github.com/mcl-lang/mcl/lang"
)

// summaries puts its training value in place of whatever a model computes from the rows alone and has no axis
// of rows, such as sum(x) / N, sd(y) or transpose(X) @ X. Calls inside loops and functions are left to [records].
type summaries struct {
	*newRows
	// once has seen the training data. twice has seen it with each row repeated, and is nil if the data block refuses that.
	once  *tracer
	twice func() *tracer
	// fromRows has the names that depend on the rows. The training data can stand in for them
	// in the text after the last keep, unless they are among those that are assigned again.
	fromRows, reassigned []string
	lastKeep             int
}

func (n *newRows) newSummaries(renewed []string) *summaries {
	s := &summaries{newRows: n, once: n.training.retracer(n.t.ctx), twice: sync.OnceValue(n.withRowsRepeated), fromRows: n.computedFrom(renewed)}
	s.once.block, s.once.gaps = &dataBlock{}, new([]value)
	s.reassigned = slices.DeleteFunc(slices.Collect(maps.Keys(n.assignments)), func(name string) bool { return len(n.assignments[name]) == 1 })
	walkBlock(n.file.Data, func(node lang.Node) {
		if keep, ok := node.(*lang.Keep); ok {
			s.lastKeep = keep.End
		}
	})
	return s
}

// withRowsRepeated runs the data block on the training rows twice over, which changes the shape of all that has an axis of rows.
func (n *newRows) withRowsRepeated() *tracer {
	t := fileTracer(n.t.ctx, n.file, &scope{parent: predefined(), sealed: true})
	for _, old := range n.training.data.variables {
		switch v := *old; {
		case n.assignments[v.name] != nil:
		case n.isResized(v.size):
			defineSize(t, v.name, 2*v.size.length, "")
		default:
			for i, axis := range v.value.axes {
				if n.isResized(axis) {
					c := *v.column
					v.column = &c
					v.value.Array, c.place = takeAlong(v.value.Array, c.place, i, slices.Repeat(positionsUpTo(axis.length), 2))
				}
			}
			t.scope.add(&v)
		}
	}
	computed := rewritten(n.file.Data, func(s lang.Stmt) lang.Stmt {
		switch s.(type) {
		case *lang.Declare, *lang.Keep:
			return nil
		}
		return s
	})
	if (&dataBlock{set: n.training.set}).run(t, computed.Body) != nil {
		return nil
	}
	return t
}

func positionsUpTo(n int) []int {
	positions := make([]int, n)
	for i := range positions {
		positions[i] = i
	}
	return positions
}

// valueOf returns the training value of e if that is a summary.
func (s *summaries) valueOf(e lang.Expr) (x value, ok bool) {
	if reads(e, s.fromRows) == nil {
		return x, false
	}
	x, err := s.once.array(e)
	if err != nil || x.Array.Rank() == 0 {
		return x, err == nil
	}
	if slices.ContainsFunc(x.axes, s.isResized) || s.twice() == nil {
		return x, false
	}
	longer, err := s.twice().array(e)
	return x, err == nil && slices.Equal(longer.Array.Shape(), x.Array.Shape())
}

// constant returns an expression whose value is x.
func (s *summaries) constant(at lang.Node, x value) lang.Expr {
	name := fmt.Sprint("kept value ", len(s.t.scope.variables))
	s.t.define(name, x)
	return &lang.Name{Span: at.Where(), Name: name}
}

// inPlaceOf returns the constant that stands for e if that is a summary, and otherwise nil.
func (s *summaries) inPlaceOf(e lang.Expr) lang.Expr {
	// A lone sum is left to records, which warns that N does not stay with it.
	if _, isName := e.(*lang.Name); isName || s.callOf("sum", e) != nil || reads(e, s.reassigned) != nil || e.Where().Start < s.lastKeep {
		return nil
	}
	if x, ok := s.valueOf(e); ok && !slices.ContainsFunc(x.axes, s.hasNewLabels) {
		return s.constant(e, s.relabelled(x))
	}
	return nil
}

// inData returns the statements of the data block with the summaries kept, be they named or not.
func (s *summaries) inData(body []lang.Stmt) (kept []lang.Stmt) {
	for _, statement := range body {
		kept = append(kept, replacedIn(statement, s.inPlaceOf))
		for _, name := range definedBy(statement) {
			if x, isSet := s.training.set[name]; isSet && s.assignments[name] != nil {
				s.set[name] = x
			}
			restore := s.restoring(s.assignments[name], statement)
			if _, isPlain := statement.(*lang.Assign); restore != nil && restore.Indices == nil && isPlain {
				kept[len(kept)-1] = restore
			} else if restore != nil {
				kept = append(kept, restore)
			}
		}
	}
	return kept
}

// restoring returns the assignment that gives a name its training value, if it is a summary that the statement completes.
// New labels keep what their own rows have made.
func (s *summaries) restoring(assignments []*lang.Assign, statement lang.Stmt) *lang.Assign {
	if len(assignments) == 0 || assignments[len(assignments)-1].End > statement.Where().End {
		return nil
	}
	name := assignments[0].Name
	x, ok := s.valueOf(name)
	if !ok {
		return nil
	}
	restore := &lang.Assign{Span: statement.Where(), Name: name, Value: s.constant(name, s.relabelled(x))}
	if grown := slices.IndexFunc(x.axes, s.hasNewLabels); grown >= 0 {
		restore.Indices, restore.Value = slices.Repeat([]lang.Expr{&lang.Range{}}, grown), s.constant(name, array(x.Array))
		restore.Indices = append(restore.Indices, s.constant(name, array(counting(1, x.Array.Shape()[grown]))))
	}
	return restore
}

// inBlock does that for a later block, but for single elements: there y[1] is likely the start of the new series.
func (s *summaries) inBlock(b *lang.Block) *lang.Block {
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
			return s.inPlaceOf(e)
		})
	})
}
