package trace

import (
	"fmt"
	"slices"

	"github.com/mcl-lang/mcl/ad"
	"github.com/mcl-lang/mcl/internal/model"
	"github.com/mcl-lang/mcl/lang"
	"github.com/mcl-lang/mcl/stdlib"
)

// The marks of censored(d, right=marks) say which rows were censored, but not when the
// others would have been. So what can be drawn is the value of each row without censoring.

// unweighted returns the distribution that a draw comes from, as it is written.
func (o *outline) unweighted(dist lang.Expr) lang.Expr {
	if call, entry := o.entryOf(dist); entry != nil && entry.Role == stdlib.Weighting {
		if i := slices.Index(slotsOf(entry, call.Args), &entry.Params[0]); i >= 0 {
			return call.Args[i].Value
		}
	}
	return dist
}

// marks returns those of a distribution, as they are written.
func (o *outline) marks(dist lang.Expr) (marks []lang.Expr) {
	if call, entry := o.entryOf(o.unweighted(dist)); entry != nil {
		for i, slot := range slotsOf(entry, call.Args) {
			if slot.Mark {
				marks = append(marks, call.Args[i].Value)
			}
		}
	}
	return marks
}

// uncensored evaluates a distribution without its marks, which need not have values.
func uncensored(t *tracer, dist lang.Expr) (value, error) {
	marks := t.outline.marks(dist)
	if marks == nil {
		return t.distribution(t.outline.unweighted(dist))
	}
	call, entry := t.outline.entryOf(t.outline.unweighted(dist))
	rest := model.Where(call.Args, func(arg lang.Arg) bool { return !slices.Contains(marks, arg.Value) })
	if len(rest) == 1 {
		return t.distribution(rest[0].Value)
	}
	return unlessRagged(t.callWith(&function{entry: entry}, call, rest))
}

// censoringNotes has a note for each ~ that is drawn without its marks.
func (o *outline) censoringNotes() (notes []string) {
	lang.Walk(o.file.Likelihood, func(n lang.Node) bool {
		if s, ok := n.(*lang.Tilde); ok && o.marks(s.Dist) != nil {
			notes = append(notes,
				fmt.Sprintf("%s is drawn as if no row were censored, since %s does not say when each would be",
					model.Quoted(s.Left), model.Quoted(o.marks(s.Dist)[0])))
		}
		return true
	})
	return notes
}

// clearMarks adds a site for each mark of a distribution, which sets its data to say that no row is censored.
func clearMarks(t *tracer, dist lang.Expr) error {
	for _, mark := range t.outline.marks(dist) {
		left, unmarked := t.outline.clearing(mark)
		s, err := solve(t, left)
		if err != nil {
			return err
		}
		if s == nil {
			return UnsolvableError(left)
		}
		cleared := s.drawn(t, mark, left, ad.Scalar(unmarked).Broadcast(s.part.shape...))
		cleared.Kind = model.Mark
		t.addSite(cleared)
	}
	return nil
}

// clearing returns a part of a mark, and a value of it that makes the mark 0.
func (o *outline) clearing(mark lang.Expr) (lang.Expr, float64) {
	if e, ok := mark.(*lang.Unary); ok && e.Op == lang.Not {
		return e.X, 1
	}
	e, ok := mark.(*lang.Binary)
	if !ok {
		return mark, 0
	}
	code, isNumber := e.Y.(*lang.Number)
	name, _ := referenceIn(e.X)
	if !isNumber || !o.isDataReference(e.X) || o.info.Uses[name].Declaration == nil {
		return mark, 0
	}
	isTwo := func(bound lang.Expr) bool { return model.Quoted(bound) == "2" }
	switch {
	case e.Op == lang.NotEqual:
		return e.X, code.Value
	case e.Op != lang.Equal:
		return mark, 0
	case code.Value == 0:
		return e.X, 1
	case code.Value == 1 && slices.ContainsFunc(o.info.Uses[name].Declaration.Type.Args, isTwo):
		return e.X, 2
	}
	return e.X, code.Value - 1
}
