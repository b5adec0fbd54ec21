package lang

import (
	"slices"
	"strings"
	"sync"

	"github.com/alecthomas/participle/v2/lexer"
)

// Parse reads a model, citing it as name in errors. Its error is the first fault of syntax, an *Error.
func Parse(name, text string) (*File, error) {
	return parse(&Source{name, text}, modelText, (*builder).file)
}

// ParseScript reads functions and statements that stand outside any block.
func ParseScript(name, text string) (*Script, error) {
	return parse(&Source{name, text}, scriptText, (*builder).script)
}

// ParseExpr reads one expression.
func ParseExpr(name, text string) (Expr, error) {
	return parse(&Source{name, text}, exprText, (*builder).loneExpr)
}

type textKind int

const (
	modelText textKind = iota
	scriptText
	exprText
)

var grammar = sync.OnceValue(buildGrammar)

func parse[Tree any](source *Source, kind textKind, build func(*builder, *textRule) Tree) (Tree, error) {
	var none Tree
	tokens, err := tokenize(source)
	if err == nil && kind != exprText {
		err = markStatements(source, kind, tokens)
	}
	if err != nil {
		return none, err
	}
	text, unexpected := match(grammar(), tokens)
	if unexpected != nil {
		return none, explain(source, tokens, slices.Index(tokens, *unexpected))
	}
	b := &builder{Source: source, kind: kind}
	tree := build(b, text)
	if b.err != nil {
		return none, b.err
	}
	return tree, nil
}

// markStatements gives its own kind to each name that starts a block, a declaration or a keep, and
// refuses statements that are written as in another language.
func markStatements(source *Source, kind textKind, tokens []token) *Error {
	depth := 0
	for len(tokens) > 0 {
		n := slices.IndexFunc(tokens, endsHead)
		if n > 0 {
			if err := markStatement(source, kind, tokens[:n+1], depth); err != nil {
				return err
			}
		}
		depth += nesting(tokens[n])
		tokens = tokens[n+1:]
	}
	return nil
}

// markStatement takes the tokens of a statement up to and including its end or opening brace.
func markStatement(source *Source, kind textKind, head []token, depth int) *Error {
	first, second := &head[0], head[1]
	opensBody := head[len(head)-1].Value == "{"
	switch {
	case first.Type != tokName:
	case kind == modelText && depth == 0 && source.isFinalColon(second):
		return Errorf(source.span(second), "a block goes in braces, not after a colon").
			WithHelp("write %s { … }", first.Value)
	case second.Value == ":" && (kind == modelText || isType(head[2].Value)): // a script may show a:b
		first.Type = tokDeclared
		return nil
	case opensBody && second.Type != tokAssign && slices.Contains(blockNames(), first.Value):
		first.Type = tokBlock
		if kind != modelText {
			return Errorf(source.span(*first), "blocks belong in a model file").WithHelp("write the statements alone")
		} else if depth > 0 {
			return Errorf(source.span(*first), "the %s block cannot be inside another", first.Value).
				WithHelp("a } is missing above")
		}
	case opensBody && kind == modelText && depth == 0 &&
		(len(head) == 2 || second.Type == tokString || is(*first, "transformed", "generated")):
		return unknownBlock(source, head)
	case first.Value == "keep" && startsOperand(second) && !assigns(head):
		markKeyword(head, tokKeep)
	case first.Value == "while" && startsOperand(second) && opensBody:
		markKeyword(head, tokWhile)
	}
	return foreignStatement(source, head)
}

// markKeyword is for a word that is reserved only where an expression follows it at the start of a statement.
func markKeyword(head []token, kind lexer.TokenType) {
	head[0].Type = kind
	if head[1].Value == "-" {
		head[1].Type = tokPrefix
	}
}

// assigns reports whether a statement has an assignment or a ~.
func assigns(head []token) bool {
	for i, t := range head[1:] {
		if t.Value == "~" || t.Type == tokAssign && head[i].Type != tokLabel {
			return true
		}
	}
	return false
}

// blockNames returns the blocks in the order that a file must have them.
func blockNames() []string {
	return []string{"data", "prior", "likelihood", "predict", "proposal", "infer"}
}

func blockList() string { return strings.Join(blockNames(), ", ") }
