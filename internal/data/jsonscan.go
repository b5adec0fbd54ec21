package data

import (
	"bytes"
	"encoding/json"
	"strings"
	"unicode/utf8"
)

// jsonScanner splits JSON into tokens. encoding/json refuses the bare NaN and
// Infinity that Stan's files hold, and is many times slower on long arrays.
type jsonScanner struct{ *window }

var (
	endsWord = [256]bool{
		' ': true, '\t': true, '\r': true, '\n': true, ',': true, ':': true,
		'[': true, ']': true, '{': true, '}': true, '"': true,
	}
	// structural bytes are those that matter while skipping a value.
	structural = [256]bool{'[': true, ']': true, '{': true, '}': true, '"': true, '/': true}
)

func isJSONSpace(c byte) bool { return c <= ' ' && endsWord[c] }

// ahead returns the byte n places after the next one, or 0 past the end.
func (s jsonScanner) ahead(n int) byte {
	for s.pos+n >= len(s.buf) {
		if !s.more() {
			return 0
		}
	}
	return s.buf[s.pos+n]
}

// peek skips spaces and comments, and returns the next byte, or 0 at the end.
func (s jsonScanner) peek() byte {
	for {
		switch c := s.ahead(0); {
		case isJSONSpace(c):
			s.pos++
		case c == '/' && s.ahead(1) == '/':
			for ; c != 0 && c != '\n' && c != '\r'; c = s.ahead(0) {
				s.pos++
			}
		case c == '/' && s.ahead(1) == '*':
			for s.pos += 2; s.ahead(0) != 0 && (s.ahead(0) != '*' || s.ahead(1) != '/'); {
				s.pos++
			}
			s.pos = min(s.pos+2, len(s.buf))
		default:
			return c
		}
	}
}

// take consumes c if it comes next.
func (s jsonScanner) take(c byte) bool {
	found := s.peek() == c
	if found {
		s.pos++
	}
	return found
}

// word consumes a number or other unquoted value. Like text's, its result is
// good until the scanner is next used.
func (s jsonScanner) word() []byte {
	n := 0
	for c := s.ahead(0); c != 0 && !endsWord[c]; c = s.ahead(n) {
		if c == '/' && (s.ahead(n+1) == '/' || s.ahead(n+1) == '*') {
			break
		}
		n++
	}
	s.pos += n
	return s.buf[s.pos-n : s.pos]
}

// quoted consumes the string that comes next, and returns it with its quotes.
func (s jsonScanner) quoted() ([]byte, error) {
	for n := 1; ; n++ {
		switch s.ahead(n) {
		case '\\':
			n++
		case 0, '\n':
			return nil, s.errorf("a text lacks its closing quote")
		case '"':
			s.pos += n + 1
			return s.buf[s.pos-n-1 : s.pos], nil
		}
	}
}

// text consumes the string that comes next, and returns its contents.
func (s jsonScanner) text() ([]byte, error) {
	raw, err := s.quoted()
	if err != nil {
		return nil, err
	}
	if bytes.IndexByte(raw, '\\') < 0 {
		return raw[1 : len(raw)-1], nil
	}
	if !utf8.Valid(raw) {
		raw = []byte(decode(string(raw)))
	}
	var text string
	if err := json.Unmarshal(raw, &text); err != nil {
		return nil, s.errorf(`%v; write a backslash as \\`, err)
	}
	return []byte(text), nil
}

// skip consumes a value, checking no more than that its brackets and quotes close.
func (s jsonScanner) skip() error {
	if c := s.peek(); c != '[' && c != '{' && c != '"' {
		if len(s.word()) == 0 {
			return s.expected("a value")
		}
		return nil
	}
	for depth := 0; ; {
		switch s.peek() {
		case 0:
			return s.expected("a closing bracket")
		case '"':
			if _, err := s.quoted(); err != nil {
				return err
			}
		case '[', '{':
			s.pos, depth = s.pos+1, depth+1
		case ']', '}':
			s.pos, depth = s.pos+1, depth-1
		default:
			s.pos++
		}
		if depth == 0 {
			return nil
		}
		s.pos += plainPrefix(s.buf[s.pos:])
	}
}

// plainPrefix counts the bytes before the first structural one.
func plainPrefix(b []byte) int {
	for i, c := range b {
		if structural[c] {
			return i
		}
	}
	return len(b)
}

func (s jsonScanner) line() int { return 1 + s.lines + bytes.Count(s.buf[:s.pos], []byte{'\n'}) }

func (s jsonScanner) errorf(format string, args ...any) error {
	return s.errorAt(s.line(), format, args...)
}

// expected reports that something else comes next.
func (s jsonScanner) expected(what string) error {
	s.ahead(20)
	if s.pos == len(s.buf) {
		return s.errorf("expected %s, but the file ends; was it cut short?", what)
	}
	found, _, _ := strings.Cut(strings.ToValidUTF8(string(s.buf[s.pos:min(s.pos+20, len(s.buf))]), ""), "\n")
	return s.errorf("expected %s, but found %s", what, excerpt(strings.TrimSpace(found)))
}
