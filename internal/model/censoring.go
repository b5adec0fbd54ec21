package model

import (
	"fmt"
	"slices"

	"github.com/mcl-lang/mcl/lang"
)

// The marks of censored(d, right=marks) say which rows were censored, but not when the
// others would have been. So what can be drawn is the value of each row without censoring.

// uncensored returns a distribution without its marks, and those.
func (o *outline) uncensored(dist lang.Expr) (_ lang.Expr, marks []lang.Expr) {
	call := o.callOf("censored", dist)
	if call == nil {
		return dist, nil
	}
	var rest []lang.Arg
	for _, arg := range call.Args {
		if isNamed("right")(arg) || isNamed("left")(arg) {
			marks = append(marks, arg.Value)
		} else {
			rest = append(rest, arg)
		}
	}
	if len(rest) == 1 {
		return rest[0].Value, marks
	}
	return &lang.Call{Span: call.Span, Func: call.Func, Args: rest}, marks
}

// censoringNotes has a note for each ~ that is drawn without its marks.
func (o *outline) censoringNotes() (notes []string) {
	walkBlock(o.file.Likelihood, func(n lang.Node) {
		if s, ok := n.(*lang.Tilde); ok {
			if _, marks := o.uncensored(s.Dist); marks != nil {
				notes = append(notes, fmt.Sprintf("%s is drawn as if no row were censored, since %s does not say when each would be", quoted(s.Left), quoted(marks[0])))
			}
		}
	})
	return notes
}

// withMarksCleared returns the file with the marks as further outcomes, which are sure to say that no row is censored.
func (o *outline) withMarksCleared() *lang.File {
	file := *o.file
	file.Likelihood = rewritten(file.Likelihood, func(s lang.Stmt) lang.Stmt {
		tilde, ok := s.(*lang.Tilde)
		if !ok {
			return s
		}
		body := []lang.Stmt{s}
		_, marks := o.uncensored(tilde.Dist)
		for _, mark := range marks {
			at := mark.Where()
			left, unmarked := o.clearing(mark)
			x := lang.Arg{Value: &lang.Number{Span: at, Value: unmarked}}
			body = append(body, &lang.Tilde{Span: at, Left: left, Dist: &lang.Call{Span: at, Func: &lang.Name{Name: "discrete_uniform"}, Args: []lang.Arg{x, x}}})
		}
		return &lang.If{Span: tilde.Span, Cond: &lang.Number{Span: tilde.Span, Value: 1}, Then: body}
	})
	return &file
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
	switch {
	case !isNumber || name == nil || o.declarations[name.Name] == nil:
	case e.Op == lang.NotEqual:
		return e.X, code.Value
	case e.Op == lang.Equal && code.Value == 0:
		return e.X, 1
	case e.Op == lang.Equal && code.Value == 1 && slices.ContainsFunc(o.declarations[name.Name].Type.Args, func(bound lang.Expr) bool { return quoted(bound) == "2" }):
		return e.X, 2
	case e.Op == lang.Equal:
		return e.X, code.Value - 1
	}
	return mark, 0
}
