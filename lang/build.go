package lang

import (
	"fmt"
	"math"
	"slices"
	"strings"
)

// A builder turns what the grammar matched into the tree. It carries on after a mistake, and
// keeps the first.
type builder struct {
	*Source
	kind textKind
	err  *Error
}

func (b *builder) fail(at Node, format string, args ...any) recorded {
	if b.err != nil {
		return dropped()
	}
	b.err = Errorf(at, format, args...)
	return recorded{b.err}
}

func (b *builder) file(text *textRule) *File {
	f := &File{Source: b.Source}
	blocks := []**Block{&f.Data, &f.Prior, &f.Likelihood, &f.Predict, &f.Proposal, &f.Infer}
	latest := 0
	for _, item := range text.Items {
		switch {
		case b.err != nil:
			return nil
		case item.Func != nil:
			f.Funcs = append(f.Funcs, b.function(item.Func))
		case item.Stmt != nil:
			b.fail(b.stmt(item.Stmt), "this statement is outside any block").
				WithHelp("put it in one of %s", blockList())
		default:
			name := b.span(item.Block.Name)
			i := slices.Index(blockNames(), name.Text())
			if earlier := *blocks[i]; earlier != nil {
				b.fail(name, "there is already a %s block, on line %d", name.Text(), lineOf(earlier)).
					WithHelp("merge the two")
			} else if i < latest {
				b.fail(name, "the %s block must come before the %s block", name.Text(), blockNames()[latest]).
					WithHelp("the order is %s", blockList())
			}
			for _, file := range item.Block.Files {
				f.DataFiles = append(f.DataFiles, b.text(file.Text))
				if name.Text() != "data" {
					b.fail(b.span(file.Text), "only the data block can name a file")
				}
			}
			if item.Block.Decimal != nil {
				f.Decimal = b.decimalMark(name, item.Block.Decimal.Text)
			}
			*blocks[i], latest = &Block{name, b.body(item.Block.Body)}, i
		}
	}
	return f
}

func (b *builder) decimalMark(block Span, mark token) *String {
	text := b.text(mark)
	if block.Text() != "data" {
		b.fail(text, "only the data block can state a decimal mark")
	} else if text.Value != "," && text.Value != "." {
		b.fail(text, `a decimal mark is "," or "."`)
	}
	return text
}

func (b *builder) script(text *textRule) *Script {
	s := &Script{Source: b.Source}
	for _, item := range text.Items {
		if item.Func != nil {
			s.Funcs = append(s.Funcs, b.function(item.Func))
		} else {
			s.Body = append(s.Body, b.stmt(item.Stmt))
		}
	}
	return s
}

func (b *builder) loneExpr(text *textRule) Expr {
	if s := b.script(text); len(s.Funcs) == 0 && len(s.Body) == 1 {
		if show, ok := s.Body[0].(*Show); ok {
			return show.Value
		}
	}
	b.fail(Span{b.Source, 0, len(b.Text)}, "expected one expression")
	return nil
}

func (b *builder) function(r *funcRule) *Func {
	f := &Func{Name: b.name(r.Head[1])}
	if r.Params.Open.Value != "(" {
		b.fail(b.bracketSpan(r.Params), "the arguments of a function go in round brackets")
	}
	for _, arg := range b.args(r.Params) {
		if name, ok := arg.Value.(*Name); arg.Name != nil {
			b.fail(arg.Name, "an argument cannot have a default value")
		} else if !ok {
			b.fail(arg.Value, "expected the name of an argument").WithHelp("arguments have no types: fn f(a, b)")
		} else {
			f.Params = append(f.Params, name)
		}
	}
	if r.Body != nil {
		f.Span, f.Body = b.span(r.Head[0]).to(b.span(r.Body.Close)), b.body(r.Body)
	} else {
		span := b.exprSpan(r.Value)
		f.Span, f.Body = b.span(r.Head[0]).to(span), []Stmt{&Return{span, b.expr(r.Value)}}
	}
	return f
}

func (b *builder) body(r *bodyRule) []Stmt {
	body := make([]Stmt, len(r.Stmts))
	for i, stmt := range r.Stmts {
		body[i] = b.stmt(stmt)
	}
	return body
}

func (b *builder) stmt(r *stmtRule) Stmt {
	switch {
	case r.Declare != nil:
		return b.declare(r.Declare)
	case r.For != nil:
		return &For{
			b.span(r.For.Head[0]).to(b.span(r.Body.Close)), b.name(r.For.Head[1]), b.expr(r.For.Over), b.body(r.Body),
		}
	case r.While != nil:
		loop := r.While
		return &While{b.span(loop.While).to(b.span(loop.Body.Close)), b.expr(loop.Cond), b.body(loop.Body)}
	case r.If != nil:
		return b.branch(r.If)
	case r.Value != nil:
		span, value := b.span(r.Keyword[0]).to(b.exprSpan(r.Value)), b.expr(r.Value)
		switch r.Keyword[0].Value {
		case "target":
			return &Target{span, value}
		case "return":
			return &Return{span, value}
		}
		return &Keep{span, value}
	}

	span, left := b.exprSpan(r.Left), b.expr(r.Left)
	if r.Right == nil {
		if b.kind == modelText {
			cause, help := whyUnused(left)
			b.fail(span, "%s", cause).WithHelp("%s", help)
		}
		return &Show{span, left}
	}
	span = span.to(b.exprSpan(r.Right))
	if r.Op.Value == "~" {
		return &Tilde{span, left, b.expr(r.Right)}
	}
	return b.assign(span, left, r)
}

func (b *builder) assign(span Span, left Expr, r *stmtRule) *Assign {
	assign := &Assign{Span: span, Op: Op(strings.TrimSuffix(r.Op.Value, "="))}
	if index, ok := left.(*Index); ok {
		left, assign.Indices = index.X, index.Indices
	}
	switch left := left.(type) {
	case *Name:
		assign.Name = left
	case *Index:
		b.fail(b.exprSpan(r.Left), "an assignment takes one pair of square brackets").
			WithHelp("write x[i, j] for x[i][j]")
	case *Call:
		b.fail(left, "cannot assign to a call").
			WithHelp("a function is defined with fn, and an element is written %s[i]", left.Func.Name)
	default:
		b.fail(left, "only a name, or a name with indices, can be assigned to")
	}
	assign.Value = b.expr(r.Right)
	return assign
}

func (b *builder) branch(r *ifRule) *If {
	s := &If{Span: b.span(r.If).to(b.span(r.Then.Close)), Cond: b.expr(r.Cond), Then: b.body(r.Then)}
	if r.ElseIf != nil {
		s.Else = []Stmt{b.branch(r.ElseIf)}
		s.Span = s.to(s.Else[0])
	} else if r.Else != nil {
		s.Span, s.Else = s.to(b.span(r.Else.Close)), b.body(r.Else)
	}
	return s
}

func (b *builder) declare(r *declareRule) *Declare {
	d := &Declare{Name: b.name(r.Head[0]), Type: b.typ(r.Head[2], r.Brackets)}
	d.Span = d.Name.to(d.Type)
	if r.From != nil {
		d.From = b.columnNames(b.expr(r.From))
	}
	if r.In != nil {
		d.In = b.text(r.In.Text)
		d.End = d.In.End
	}
	d.Default, d.Dist = b.expr(r.Default), b.expr(r.Dist)
	for _, part := range []*exprRule{r.From, r.Default, r.Dist} {
		if part != nil {
			d.End = max(d.End, b.exprSpan(part).End)
		}
	}
	return d
}

func (b *builder) typ(name token, brackets []*bracketRule) *Type {
	t := &Type{Span: b.span(name), Name: name.Value}
	for _, bracket := range brackets {
		span := b.bracketSpan(bracket)
		switch round := bracket.Open.Value == "("; {
		case len(bracket.Items) == 0:
			b.fail(span, "these brackets are empty").WithHelp("a type is written as real, real[N] or real(0, 1)[N]")
		case t.Sizes != nil || round && t.Args != nil:
			b.fail(span, "a type has its bounds first, then all its sizes").WithHelp("write it as real(0, 1)[N, K]")
		case round:
			t.Args = b.values(bracket, b.expr)
		default:
			t.Sizes = b.values(bracket, b.expr)
		}
		t.End = span.End
	}
	return t
}

func (b *builder) columnNames(from Expr) []*String {
	items := []Expr{from}
	if list, ok := from.(*List); ok && len(list.Items) > 0 {
		items = list.Items
	}
	names := make([]*String, len(items))
	for i, item := range items {
		switch item := item.(type) {
		case *String:
			names[i] = item
		case *Number:
			column := int(min(item.Value, math.MaxInt32))
			if column < 1 || float64(column) != item.Value {
				b.fail(item, "the number of a column is a whole number, from 1")
			}
			names[i] = &String{Span: item.Span, Value: fmt.Sprint("column ", column), Column: column}
		default:
			b.fail(item, "expected the name of a column, in quotes, or its number").
				WithHelp(`write from "a", from ["a", "b"] or from [2, 3]`)
		}
	}
	return names
}
