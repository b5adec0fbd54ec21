package model

import (
	"slices"

	"github.com/mcl-lang/mcl/lang"
)

func walkBlock(b *lang.Block, visit func(lang.Node)) {
	for _, s := range bodyOf(b) {
		lang.Walk(s, func(n lang.Node) bool { visit(n); return true })
	}
}

// reads returns the places where a node reads the values of any of the names.
func reads(n lang.Node, names []string) (places []*lang.Name) {
	lang.Walk(n, func(n lang.Node) bool {
		if name, ok := n.(*lang.Name); ok && slices.Contains(names, name.Name) {
			places = append(places, name)
		}
		call, ok := n.(*lang.Call)
		return !ok || call.Func.Name != "len" && call.Func.Name != "size"
	})
	return places
}

// assignedBy returns the name, with any indices, that a ~ which draws gives its value to.
func assignedBy(s *lang.Tilde) (*lang.Name, []lang.Expr) { return referenceIn(s.Left) }

// referenceIn takes apart a name or an indexed name. For any other expression the name is nil.
func referenceIn(e lang.Expr) (name *lang.Name, indices []lang.Expr) {
	if index, ok := e.(*lang.Index); ok {
		e, indices = index.X, index.Indices
	}
	name, _ = e.(*lang.Name)
	return name, indices
}

// rewritten returns a block with each statement, from the inside out, replaced by what f makes of it, which may be nil.
func rewritten(b *lang.Block, f func(lang.Stmt) lang.Stmt) *lang.Block {
	inner := func(body []lang.Stmt) []lang.Stmt { return rewritten(&lang.Block{Body: body}, f).Body }
	result := &lang.Block{}
	for _, s := range bodyOf(b) {
		switch old := s.(type) {
		case *lang.For:
			s = &lang.For{Span: old.Span, Var: old.Var, Over: old.Over, Body: inner(old.Body)}
		case *lang.If:
			s = &lang.If{Span: old.Span, Cond: old.Cond, Then: inner(old.Then), Else: inner(old.Else)}
		}
		if s = f(s); s != nil {
			result.Body = append(result.Body, s)
		}
	}
	return result
}

// replaced returns an expression with its operands and arguments, from the outside in, replaced where f does not return nil.
func replaced(e lang.Expr, f func(lang.Expr) lang.Expr) lang.Expr {
	if replacement := f(e); replacement != nil {
		return replacement
	}
	switch e := e.(type) {
	case *lang.Unary:
		return &lang.Unary{Span: e.Span, Op: e.Op, X: replaced(e.X, f)}
	case *lang.Binary:
		return &lang.Binary{Span: e.Span, Op: e.Op, X: replaced(e.X, f), Y: replaced(e.Y, f)}
	case *lang.Call:
		args := slices.Clone(e.Args)
		for i := range args {
			args[i].Value = replaced(args[i].Value, f)
		}
		return &lang.Call{Span: e.Span, Func: e.Func, Args: args}
	}
	return e
}

// replacedIn applies [replaced] to the condition, the bounds or the right side of a statement.
func replacedIn(s lang.Stmt, f func(lang.Expr) lang.Expr) lang.Stmt {
	switch s := s.(type) {
	case *lang.If:
		return &lang.If{Span: s.Span, Cond: replaced(s.Cond, f), Then: s.Then, Else: s.Else}
	case *lang.Assign:
		return &lang.Assign{Span: s.Span, Name: s.Name, Indices: s.Indices, Op: s.Op, Value: replaced(s.Value, f)}
	case *lang.Tilde:
		return &lang.Tilde{Span: s.Span, Left: s.Left, Dist: replaced(s.Dist, f)}
	case *lang.Declare:
		d, typ := *s, *s.Type
		d.Type, typ.Args = &typ, slices.Clone(typ.Args)
		for i, bound := range typ.Args {
			typ.Args[i] = replaced(bound, f)
		}
		if d.Dist != nil {
			d.Dist = replaced(d.Dist, f)
		}
		return &d
	}
	return s
}

func isNamed(name string) func(lang.Arg) bool {
	return func(arg lang.Arg) bool { return arg.Name != nil && arg.Name.Name == name }
}
