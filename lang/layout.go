package lang

import (
	"errors"
)

// These limits bound the depth of the tree, so that code which reads it may recurse.
const (
	MaxSourceSize = 1 << 20 // bytes of text
	maxNesting    = 200     // brackets open at once
	maxChain      = 20_000  // operators and brackets in one expression, or branches in one if
)

// ErrIncomplete is wrapped by a syntax error that further lines could put right.
var ErrIncomplete = errors.New("incomplete input")

// A layout turns scanned tokens into those of the grammar: it matches brackets, decides which
// line breaks end a statement, and tells tokens apart by what comes before them.
type layout struct {
	source *Source
	tokens []token
	nests  []nest // the text as a whole, then each open bracket
}

// A nest is an open bracket. Its counts give an upper bound on the height of its tree.
type nest struct {
	open   token
	chain  int // links since the last comma or statement
	inner  int // the greatest height of a bracket closed inside this one
	height int
}

// tokenize returns the tokens of source, of which the last two are an end and EOF.
func tokenize(source *Source) ([]token, *Error) {
	if len(source.Text) > MaxSourceSize {
		return nil, Errorf(Span{Source: source}, "the text is longer than the limit of %d bytes", MaxSourceSize).
			WithHelp("put long lists of numbers in a data file")
	}
	l := layout{source: source, tokens: make([]token, 0, len(source.Text)/3), nests: make([]nest, 1, 8)}
	for offset := source.start(); ; {
		t, err := source.scan(offset)
		if err == nil {
			err = l.add(t)
		}
		if err != nil || t.EOF() {
			return l.tokens, err
		}
		offset = source.span(t).End
	}
}

func (l *layout) add(t token) *Error {
	inside := l.nests[len(l.nests)-1].open
	if is(l.back(1), "\n", "\r") && (joinsLines(t) || is(t, "else")) {
		l.drop()
	}
	last := l.back(1)
	switch {
	case is(t, "\n", "\r") && (is(inside, "(", "[") || last.Type == tokEnd || joinsLines(last)):
		return nil
	case t.EOF() && len(l.nests) > 1:
		err := l.unclosed(inside)
		err.Err = ErrIncomplete
		return err
	case is(t, "+", "-") && !endsOperand(last):
		t.Type = tokPrefix
	case is(t, "=") && is(inside, "(") && last.Type == tokName && is(l.back(2), "(", ","):
		l.tokens[len(l.tokens)-1].Type = tokLabel
	case is(t, ")", "]") && is(last, ",") && endsOperand(l.back(2)):
		l.drop()
	}

	// The grammar wants an end after every statement and an operand on each side of every colon.
	if t.EOF() || is(t, "}") {
		l.tokens = append(l.tokens, newToken(tokEnd, "", t.Pos.Offset))
	} else if is(inside, "[") && (is(t, ":") && is(last, "[", ",") || is(last, ":") && is(t, "]", ",")) {
		l.tokens = append(l.tokens, newToken(tokBlank, "", t.Pos.Offset))
	}
	l.tokens = append(l.tokens, t)
	if err := l.measure(last, t); err != nil {
		return err
	}
	return l.match(t)
}

// measure refuses t, which follows last, if it would make the tree too tall.
func (l *layout) measure(last, t token) *Error {
	inside := &l.nests[len(l.nests)-1]
	if last.Type == tokEnd || is(last, ",") {
		inside.chain = 0
	}
	if t.Type == tokOperator || t.Type == tokPrefix || is(t, "(", "[", "else") {
		inside.chain++
	}
	inside.height = max(inside.height, inside.chain+inside.inner)
	if inside.height > maxChain {
		return Errorf(l.source.span(t), "this is too long: the limit is %d operators and brackets in a row", maxChain).
			WithHelp("use arrays with sum or @, or split it into several statements")
	}
	return nil
}

// match keeps track of t if it is a bracket.
func (l *layout) match(t token) *Error {
	inside := l.nests[len(l.nests)-1]
	switch nesting(t) {
	case 1:
		if len(l.nests) > maxNesting {
			return Errorf(l.source.span(t), "brackets are nested deeper than the limit of %d", maxNesting)
		}
		l.nests = append(l.nests, nest{open: t})
	case -1:
		switch {
		case t.Value == closer(inside.open):
			l.nests = l.nests[:len(l.nests)-1]
			outer := &l.nests[len(l.nests)-1]
			outer.inner = max(outer.inner, inside.height)
		case is(inside.open, "(", "["):
			line, column := l.source.span(t).Position()
			return l.unclosed(inside.open).WithHelp("a %s must come before the %s at line %d, column %d",
				closer(inside.open), t.Value, line, column)
		default:
			return Errorf(l.source.span(t), "this %s has no opening bracket to match", t.Value)
		}
	}
	return nil
}

func (l *layout) unclosed(open token) *Error {
	return Errorf(l.source.span(open), "this %s is never closed: a %s is missing", open.Value, closer(open))
}

// back returns the nth latest token. The text starts as if a statement had just ended.
func (l *layout) back(n int) token {
	if n > len(l.tokens) {
		return token{Type: tokEnd}
	}
	return l.tokens[len(l.tokens)-n]
}

func (l *layout) drop() { l.tokens = l.tokens[:len(l.tokens)-1] }
