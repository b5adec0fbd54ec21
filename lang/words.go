package lang

import (
	"strconv"
	"strings"
)

// Words returns the tokens that a node is written in, so that two spellings of it can be compared:
// comments, layout, trailing commas and the form of a number leave no trace.
func Words(n Node) (words []string) {
	for _, t := range plainTokens(n) {
		words = append(words, t.Value)
	}
	return words
}

// Spelling returns the [Words] of an expression as one line, spaced as [Format] would.
func Spelling(e Expr) string {
	tokens := plainTokens(e)
	for i, t := range tokens {
		switch {
		case is(t, "+", "-") && (i == 0 || !endsOperand(tokens[i-1])):
			tokens[i].Type = tokPrefix
		case t.Type == tokAssign && i > 0:
			tokens[i-1].Type = tokLabel
		}
	}
	return joinTokens(tokens)
}

func plainTokens(n Node) (tokens []token) {
	span := n.Where()
	for offset := span.Start; offset < span.End; {
		t, err := span.Source.scan(offset)
		if err != nil || t.EOF() || t.Pos.Offset >= span.End {
			break
		}
		offset = t.Pos.Offset + len(t.Value)
		if nesting(t) < 0 && len(tokens) > 0 && tokens[len(tokens)-1].Value == "," {
			tokens = tokens[:len(tokens)-1]
		}
		if t.Type == tokNumber {
			x, _ := strconv.ParseFloat(strings.ReplaceAll(t.Value, "_", ""), 64) // the parser has accepted it
			t.Value = strconv.FormatFloat(x, 'g', -1, 64)
		}
		if t.Type != tokEnd {
			tokens = append(tokens, t)
		}
	}
	return tokens
}
