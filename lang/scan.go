package lang

import (
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/alecthomas/participle/v2/lexer"
)

// scan returns the first token at or after offset. Every line break is an end, for now.
func (s *Source) scan(offset int) (token, *Error) {
	rest := strings.TrimLeftFunc(s.Text[offset:], func(r rune) bool { return unicode.IsSpace(r) && !isLineBreak(r) })
	if strings.HasPrefix(rest, "#") {
		rest = rest[len(firstLine(rest)):]
	}
	offset = len(s.Text) - len(rest)
	take := func(kind lexer.TokenType, n int) token { return newToken(kind, rest[:n], offset) }
	first, size := utf8.DecodeRuneInString(rest)
	switch {
	case rest == "":
		return take(lexer.EOF, 0), nil
	case isLineBreak(first) || first == ';':
		return take(tokEnd, 1), nil
	case first == '_' || unicode.IsLetter(first):
		n := prefixLength(rest, continuesName)
		return take(wordKind(rest[:n]), n), nil
	case startsWithDigit(strings.TrimPrefix(rest, ".")):
		return take(tokNumber, numberLength(rest)), nil
	case first == '"':
		n, closed := stringLength(rest)
		t := take(tokString, n)
		if !closed {
			return t, Errorf(s.span(t), `this text has no closing " on its line`)
		} else if !utf8.ValidString(t.Value) {
			return t, notUTF8(s.span(t))
		}
		return t, nil
	case first == utf8.RuneError && size == 1:
		return token{}, notUTF8(s.span(take(tokSymbol, 1)))
	}
	if symbol, help := foreignSymbol(rest); symbol != "" {
		return token{}, Errorf(s.span(take(tokSymbol, len(symbol))), "%s is not part of the language", symbol).
			WithHelp("%s", help)
	}
	switch equals := strings.HasPrefix(rest[size:], "="); {
	case equals && strings.ContainsRune("=!<>", first):
		return take(tokOperator, 2), nil
	case equals && strings.ContainsRune("+-*/", first):
		return take(tokAssign, 2), nil
	case first == '=':
		return take(tokAssign, 1), nil
	case strings.ContainsRune("+-*/%@^<>:", first):
		return take(tokOperator, 1), nil
	case strings.ContainsRune("()[]{},~", first):
		return take(tokSymbol, 1), nil
	}
	return token{}, Errorf(s.span(take(tokSymbol, size)), "unexpected character %#U", first)
}

func notUTF8(at Span) *Error {
	return Errorf(at, "the text is not valid UTF-8").WithHelp("save the file with the UTF-8 encoding")
}

func wordKind(word string) lexer.TokenType {
	switch word {
	case "and", "or":
		return tokOperator
	case "not":
		return tokPrefix
	case "fn", "for", "in", "if", "else", "return", "target":
		return tokSymbol
	}
	return tokName
}

// numberLength accepts underscores anywhere after the first digit, leaving them to be judged with the value.
func numberLength(text string) int {
	n := 0
	digits := func() { n += prefixLength(text[n:], func(r rune) bool { return r == '_' || '0' <= r && r <= '9' }) }
	digits()
	if strings.HasPrefix(text[n:], ".") && !strings.HasPrefix(text[n:], "..") {
		n++
		digits()
	}
	for _, exponent := range [...]string{"e", "e+", "e-", "E", "E+", "E-"} {
		if rest, ok := strings.CutPrefix(text[n:], exponent); ok && startsWithDigit(rest) {
			n += len(exponent)
			digits()
			break
		}
	}
	return n
}

// stringLength measures quoted text up to its closing quote or, failing that, the end of the line.
func stringLength(text string) (n int, closed bool) {
	for n = 1; n < len(text) && !isLineBreak(rune(text[n])); n++ {
		if text[n] == '"' {
			return n + 1, true
		} else if isEscape(text[n:]) {
			n++
		}
	}
	return n, false
}

// unquote returns the value of a string token.
func unquote(text string) string {
	var value strings.Builder
	for i := 1; i < len(text)-1; i++ {
		if isEscape(text[i:]) {
			i++
		}
		value.WriteByte(text[i])
	}
	return value.String()
}

// isEscape knows only \" and \\. Any other backslash is itself, as a Windows path needs.
func isEscape(text string) bool {
	return strings.HasPrefix(text, `\"`) || strings.HasPrefix(text, `\\`)
}

// continuesName admits combining marks, for names such as x̄.
func continuesName(r rune) bool {
	return r == '_' || unicode.IsLetter(r) || unicode.IsDigit(r) || r >= utf8.RuneSelf && unicode.IsMark(r)
}

func isLineBreak(r rune) bool { return r == '\n' || r == '\r' }

func startsWithDigit(text string) bool { return text != "" && '0' <= text[0] && text[0] <= '9' }

func prefixLength(text string, accept func(rune) bool) int {
	return len(text) - len(strings.TrimLeftFunc(text, accept))
}
