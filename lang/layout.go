package lang

import (
	"errors"
	"slices"
	"strings"

	"github.com/alecthomas/participle/v2/lexer"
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
	offset := len(source.Text) - len(strings.TrimPrefix(source.Text, byteOrderMark))
	for {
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
	inside := &l.nests[len(l.nests)-1]
	inBrackets := is(inside.open, "(", "[")
	if l.last().Type == tokEnd && is(l.last(), "\n", "\r") && (joinsLines(t) || is(t, "else")) {
		l.drop()
	}
	last := l.last()
	switch {
	case t.Type == tokEnd && t.Value != ";" && (inBrackets || last.Type == tokEnd || joinsLines(last)):
		return nil
	case t.EOF() && len(l.nests) > 1:
		err := l.unclosed(inside.open)
		err.Err = ErrIncomplete
		return err
	case is(t, "+", "-") && !endsOperand(last):
		t.Type = tokPrefix
	case t.Value == "=" && last.Type == tokName && inside.open.Value == "(" && is(l.tokens[len(l.tokens)-2], "(", ","):
		l.tokens[len(l.tokens)-1].Type = tokLabel
	case is(t, ")", "]") && last.Value == "," && len(l.tokens) > 1 && endsOperand(l.tokens[len(l.tokens)-2]):
		l.drop()
	}

	// The grammar wants an end after every statement and an operand on each side of every colon.
	if t.EOF() || t.Value == "}" {
		l.tokens = append(l.tokens, newToken(tokEnd, "", t.Pos.Offset))
	} else if inside.open.Value == "[" && (t.Value == ":" && is(last, "[", ",") || last.Value == ":" && is(t, "]", ",")) {
		l.tokens = append(l.tokens, newToken(tokBlank, "", t.Pos.Offset))
	}
	l.tokens = append(l.tokens, t)

	if last.Type == tokEnd || last.Value == "," {
		inside.chain = 0
	}
	if t.Type == tokOperator || t.Type == tokPrefix || is(t, "(", "[", "else") {
		inside.chain++
	}
	if inside.height = max(inside.height, inside.chain+inside.inner); inside.height > maxChain {
		return Errorf(l.source.span(t), "this is too long: the limit is %d operators and brackets in a row", maxChain).
			WithHelp("use arrays with sum or @, or split it into several statements")
	}
	return l.match(t)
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
			return l.unclosed(inside.open).WithHelp("a %s must come before the %s at line %d, column %d", closer(inside.open), t.Value, line, column)
		default:
			return Errorf(l.source.span(t), "this %s has no opening bracket to match", t.Value)
		}
	}
	return nil
}

func (l *layout) unclosed(open token) *Error {
	return Errorf(l.source.span(open), "this %s is never closed: a %s is missing", open.Value, closer(open))
}

// last returns the latest token. The text starts as if a statement had just ended.
func (l *layout) last() token {
	if len(l.tokens) == 0 {
		return token{Type: tokEnd}
	}
	return l.tokens[len(l.tokens)-1]
}

func (l *layout) drop() { l.tokens = l.tokens[:len(l.tokens)-1] }

// joinsLines reports whether a line break on either side of t is a mere space.
func joinsLines(t token) bool {
	return t.Type == tokOperator || t.Type == tokAssign || is(t, "~", "{", ",")
}

func endsOperand(t token) bool {
	return t.Type == tokName || t.Type == tokNumber || t.Type == tokString || is(t, ")", "]")
}

func startsOperand(t token) bool {
	return t.Type == tokName || t.Type == tokNumber || t.Type == tokString || is(t, "(", "[", "-", "not")
}

// nesting returns by how much t changes the number of open brackets.
func nesting(t token) int {
	switch t.Value {
	case "(", "[", "{":
		return 1
	case ")", "]", "}":
		return -1
	}
	return 0
}

func closer(open token) string {
	switch open.Value {
	case "(":
		return ")"
	case "[":
		return "]"
	case "{":
		return "}"
	}
	return ""
}

func is(t token, texts ...string) bool { return slices.Contains(texts, t.Value) }

// endsHead reports whether t ends a simple statement, or the part of another before its body.
func endsHead(t token) bool { return t.Type == tokEnd || t.Type == lexer.EOF || is(t, "{", "}") }
