package lang

import (
	"slices"

	"github.com/alecthomas/participle/v2/lexer"
)

// The kinds of token. Those that depend on their neighbours let the grammar choose every
// alternative by one token, so it never backtracks.
const (
	tokName lexer.TokenType = iota
	tokNumber
	tokString
	tokOperator // between two operands
	tokAssign   // = += -= *= /=
	tokSymbol   // punctuation and the other reserved words
	tokEnd      // the end of a statement
	tokPrefix   // an operator before its operand
	tokBlank    // the omitted end of a range, as in x[2:]
	tokLabel    // the name of an argument
	tokDeclared // the name that a declaration starts with
	tokBlock    // the name of a block
	tokKeep     // keep, where it is no variable
	tokWhile    // likewise
)

type token = lexer.Token

func newToken(kind lexer.TokenType, text string, offset int) token {
	return token{Type: kind, Value: text, Pos: lexer.Position{Offset: offset}}
}

func (s *Source) span(t token) Span { return Span{s, t.Pos.Offset, t.Pos.Offset + len(t.Value)} }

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

// closer returns the bracket that ends what open starts.
func closer(open token) string {
	return map[string]string{"(": ")", "[": "]", "{": "}"}[open.Value]
}

func is(t token, texts ...string) bool { return slices.Contains(texts, t.Value) }

// endsHead reports whether t ends a simple statement, or the part of another before its body.
func endsHead(t token) bool { return t.Type == tokEnd || t.EOF() || is(t, "{", "}") }

func isReserved(t token) bool { return wordKind(t.Value) != tokName }
