package lang

import (
	"errors"
	"io"

	"github.com/alecthomas/participle/v2"
	"github.com/alecthomas/participle/v2/lexer"
)

// The grammar is permissive. It knows neither the precedence of operators nor which brackets mean
// what: those are settled as the tree is built, where a mistake can be explained.

type textRule struct {
	Items []*itemRule `parser:"( End | @@ )*"`
}

type itemRule struct {
	Block *blockRule `parser:"  @@"`
	Func  *funcRule  `parser:"| @@"`
	Stmt  *stmtRule  `parser:"| @@"`
}

type blockRule struct {
	Name    token         `parser:"@Block"`
	Files   []*stringRule `parser:"( @@ ( ',' @@ )* )?"`
	Decimal *stringRule   `parser:"( 'decimal' @@ )?"`
	Body    *bodyRule     `parser:"@@"`
}

type stringRule struct {
	Text token `parser:"@String"`
}

type funcRule struct {
	Head   []token      `parser:"@( 'fn' Name )"`
	Params *bracketRule `parser:"@@"`
	Value  *exprRule    `parser:"( '=' @@ End"`
	Body   *bodyRule    `parser:"| @@ )"`
}

type bodyRule struct {
	Stmts []*stmtRule `parser:"'{' ( End | @@ )*"`
	Close token       `parser:"@'}'"`
}

type stmtRule struct {
	Declare *declareRule `parser:"  @@ End"`
	Keyword []token      `parser:"| @( 'target' '+=' | 'return' | Keep )"`
	Value   *exprRule    `parser:"  @@ End"`
	For     *loopRule    `parser:"| @@"`
	Body    *bodyRule    `parser:"  @@"`
	While   *whileRule   `parser:"| @@"`
	If      *ifRule      `parser:"| @@"`
	Left    *exprRule    `parser:"| @@"`
	Op      token        `parser:"  ( @( '~' | Assign )"`
	Right   *exprRule    `parser:"    @@ )? End"`
}

type declareRule struct {
	Head     []token        `parser:"@( Declared ':' Name )"`
	Brackets []*bracketRule `parser:"@@*"`
	From     *exprRule      `parser:"( 'from' @@ )?"`
	In       *stringRule    `parser:"( 'in' @@ )?"`
	Default  *exprRule      `parser:"( '=' @@ )?"`
	Dist     *exprRule      `parser:"( '~' @@ )?"`
}

type loopRule struct {
	Head []token   `parser:"@( 'for' Name 'in' )"`
	Over *exprRule `parser:"@@"`
}

type whileRule struct {
	While token     `parser:"@While"`
	Cond  *exprRule `parser:"@@"`
	Body  *bodyRule `parser:"@@"`
}

type ifRule struct {
	If     token     `parser:"@'if'"`
	Cond   *exprRule `parser:"@@"`
	Then   *bodyRule `parser:"@@"`
	ElseIf *ifRule   `parser:"( 'else' ( @@"`
	Else   *bodyRule `parser:"         | @@ ) )?"`
}

type exprRule struct {
	First *operandRule `parser:"@@"`
	Rest  []*infixRule `parser:"@@*"`
}

type infixRule struct {
	Op      token        `parser:"@Operator"`
	Operand *operandRule `parser:"@@"`
}

type operandRule struct {
	Prefixes []token        `parser:"@( Prefix* )"`
	Atom     token          `parser:"( @( Name | Number | String | Blank )"`
	Group    *bracketRule   `parser:"| @@ )"`
	Suffixes []*bracketRule `parser:"@@*"`
}

type bracketRule struct {
	Open  token      `parser:"@( '(' | '[' )"`
	Items []*argRule `parser:"( @@ ( ',' @@ )* )?"`
	For   *loopRule  `parser:"( @@"`
	If    *exprRule  `parser:"  ( 'if' @@ )? )?"`
	Close token      `parser:"@( ')' | ']' )"`
}

type argRule struct {
	Label token     `parser:"( @Label '=' )?"`
	Value *exprRule `parser:"@@"`
}

// match fits tokens to the grammar. If they do not fit it returns the first that is out of place.
func match(grammar *participle.Parser[textRule], tokens []token) (*textRule, *token) {
	stream := tokenStream(tokens)
	peeker, _ := lexer.Upgrade(&stream) // a tokenStream never fails
	text, err := grammar.ParseFromLexer(peeker)
	if unexpected, ok := errors.AsType[*participle.UnexpectedTokenError](err); ok {
		return nil, &unexpected.Unexpected
	} else if err != nil {
		return nil, peeker.Peek()
	}
	return text, nil
}

func buildGrammar() *participle.Parser[textRule] {
	return participle.MustBuild[textRule](participle.Lexer(tokenKinds{}), participle.UseLookahead(0))
}

// tokenKinds names the kinds of token for the grammar.
type tokenKinds struct{}

func (tokenKinds) Symbols() map[string]lexer.TokenType {
	return map[string]lexer.TokenType{
		"Name": tokName, "Number": tokNumber, "String": tokString, "Operator": tokOperator,
		"Assign": tokAssign, "End": tokEnd, "Prefix": tokPrefix, "Blank": tokBlank,
		"Label": tokLabel, "Declared": tokDeclared, "Block": tokBlock, "Keep": tokKeep, "While": tokWhile,
	}
}

// Lex is never called: match is given tokens, which explaining an error needs as well.
func (tokenKinds) Lex(string, io.Reader) (lexer.Lexer, error) { return nil, errors.ErrUnsupported }

type tokenStream []token

func (s *tokenStream) Next() (token, error) {
	t := (*s)[0]
	*s = (*s)[1:]
	return t, nil
}
