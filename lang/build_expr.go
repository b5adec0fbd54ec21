package lang

import (
	"errors"
	"strconv"
)

// How tightly operators bind, loosest first.
const (
	bindsOr = iota
	bindsAnd
	bindsNot
	bindsComparison
	bindsRange
	bindsSum
	bindsProduct
	bindsSign
	bindsPower
)

func binding(op Op) int {
	switch op {
	case Or:
		return bindsOr
	case And:
		return bindsAnd
	case ":":
		return bindsRange
	case Add, Sub:
		return bindsSum
	case Mul, Div, Mod, MatMul:
		return bindsProduct
	case Pow:
		return bindsPower
	}
	return bindsComparison
}

// A climber groups a flat run of operands and operators by precedence climbing (Richards and
// Whitby-Strevens 1979, "BCPL: the language and its compiler").
type climber struct {
	*builder
	rest []*infixRule // the operators not yet taken, with the operand after each
	done Span         // the last operand taken
	// index is the whole run if it is an index: only a range that fills it may omit an end.
	index Span
}

// expr returns nil for an absent expression.
func (b *builder) expr(r *exprRule) Expr {
	if r == nil {
		return nil
	}
	c := climber{builder: b, rest: r.Rest}
	return c.climb(r.First.Prefixes, r.First, bindsOr)
}

func (b *builder) index(r *exprRule) Expr {
	c := climber{builder: b, rest: r.Rest, index: b.exprSpan(r)}
	return c.climb(r.First.Prefixes, r.First, bindsOr)
}

// climb takes an operand and all following operators that bind at least as tightly as loosest.
func (c *climber) climb(prefixes []token, first *operandRule, loosest int) Expr {
	start := c.operandSpan(prefixes, first)
	x := c.prefixed(prefixes, first, loosest)
	for previous := -1; len(c.rest) > 0; {
		next := c.rest[0]
		op := Op(next.Op.Value)
		level := binding(op)
		if level < loosest {
			break
		}
		c.rest = c.rest[1:]
		y := c.climb(next.Operand.Prefixes, next.Operand, min(level+1, bindsPower)) // only ^ groups to the right
		span := start.to(c.done)
		switch {
		case c.err != nil:
			return &Number{Span: span}
		case level == previous && level == bindsComparison:
			left := x.(*Binary)
			c.fail(span, "comparisons cannot be chained").
				WithHelp("join them with and: %s and %s %s %s",
					left.Text(), left.Y.Where().Text(), op, y.Where().Text())
		case level == previous && level == bindsRange:
			c.fail(span, "a range has two ends and no step").WithHelp("scale a range, as in 2 * (1:n), or use linspace")
		case level == bindsRange && (x == nil || y == nil) && span != c.index:
			c.fail(span, "a range can omit an end only as an index")
		}
		previous = level
		if level == bindsRange {
			x = &Range{span, x, y}
		} else {
			x = &Binary{span, op, x, y}
		}
	}
	return x
}

func (c *climber) prefixed(prefixes []token, operand *operandRule, loosest int) Expr {
	if len(prefixes) == 0 {
		c.done = c.operandSpan(nil, operand)
		return c.operand(operand)
	}
	op, span, level := Op(prefixes[0].Value), c.span(prefixes[0]), bindsSign
	if op == Not {
		level = bindsNot
		if loosest > bindsNot {
			c.fail(span, "not needs brackets here").WithHelp("write (not x)")
		}
	}
	x := c.climb(prefixes[1:], operand, level)
	if op == Add {
		return x
	}
	return &Unary{span.to(c.done), op, x}
}

// operand returns nil for the omitted end of a range.
func (b *builder) operand(r *operandRule) Expr {
	var x Expr
	switch {
	case r.Group != nil:
		x = b.group(r.Group)
	case r.Atom.Type == tokName:
		x = b.name(r.Atom)
	case r.Atom.Type == tokNumber:
		x = b.number(r.Atom)
	case r.Atom.Type == tokString:
		x = b.text(r.Atom)
	}
	for _, suffix := range r.Suffixes {
		brackets := b.bracketSpan(suffix)
		span := b.operandSpan(nil, r).to(brackets)
		switch name, isName := x.(*Name); {
		case suffix.Open.Value == "[":
			if len(suffix.Items) == 0 {
				b.fail(brackets, "an index is missing").WithHelp("write : for all the elements")
			}
			x = &Index{span, x, b.values(suffix, b.index)}
		case isName && r.Group == nil:
			x = &Call{span, name, b.args(suffix)}
		default:
			b.fail(span, "only the name of a function can be called").
				WithHelp("to multiply, write * before the bracket")
		}
	}
	return x
}

// group builds brackets that follow no operand: a list, a comprehension or plain grouping.
func (b *builder) group(r *bracketRule) Expr {
	span, square := b.bracketSpan(r), r.Open.Value == "["
	if square && r.For != nil && len(r.Items) == 1 {
		return &Comprehension{span, b.expr(r.Items[0].Value), b.name(r.For.Head[1]), b.expr(r.For.Over), b.expr(r.If)}
	}
	items := b.values(r, b.expr)
	if !square && len(items) == 1 {
		return items[0]
	} else if !square {
		b.fail(span, "round brackets hold one value").WithHelp("a list has square brackets: [1, 2]")
	}
	return &List{span, items}
}

func (b *builder) args(r *bracketRule) []Arg {
	b.refuseLoop(r)
	args := make([]Arg, len(r.Items))
	for i, item := range r.Items {
		args[i].Value = b.expr(item.Value)
		if item.Label.Type == tokLabel {
			args[i].Name = b.name(item.Label)
		}
	}
	return args
}

// values builds the items of brackets in which none may have a name.
func (b *builder) values(r *bracketRule, build func(*exprRule) Expr) []Expr {
	b.refuseLoop(r)
	values := make([]Expr, len(r.Items))
	for i, item := range r.Items {
		if item.Label.Type == tokLabel {
			b.fail(b.span(item.Label), "only the arguments of a call can be named").
				WithHelp("a comparison is written ==, and bounds as real(0, inf)")
		}
		values[i] = build(item.Value)
	}
	return values
}

func (b *builder) refuseLoop(r *bracketRule) {
	if r.For != nil {
		b.fail(b.span(r.For.Head[0]), "this for needs square brackets of its own, with one value before it").
			WithHelp("write it as sum([x[i] for i in 1:N])")
	}
}

func (b *builder) name(t token) *Name { return &Name{b.span(t), t.Value} }

func (b *builder) text(t token) *String { return &String{Span: b.span(t), Value: unquote(t.Value)} }

func (b *builder) number(t token) *Number {
	value, err := strconv.ParseFloat(t.Value, 64)
	if errors.Is(err, strconv.ErrRange) {
		b.fail(b.span(t), "this number is too large").WithHelp("the largest is about 1.8e308; infinity is written inf")
	} else if err != nil {
		b.fail(b.span(t), "an underscore in a number goes between two digits")
	}
	return &Number{b.span(t), value}
}

// The spans of rules, unlike those of the nodes built from them, include grouping brackets.

func (b *builder) bracketSpan(r *bracketRule) Span { return b.span(r.Open).to(b.span(r.Close)) }

func (b *builder) operandSpan(prefixes []token, r *operandRule) Span {
	span := b.span(r.Atom)
	if r.Group != nil {
		span = b.bracketSpan(r.Group)
	}
	if len(prefixes) > 0 {
		span.Start = prefixes[0].Pos.Offset
	}
	if n := len(r.Suffixes); n > 0 {
		span.End = b.bracketSpan(r.Suffixes[n-1]).End
	}
	return span
}

func (b *builder) exprSpan(r *exprRule) Span {
	span := b.operandSpan(r.First.Prefixes, r.First)
	if n := len(r.Rest); n > 0 {
		span.End = b.operandSpan(nil, r.Rest[n-1].Operand).End
	}
	return span
}
