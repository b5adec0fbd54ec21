package lang

import "slices"

// explain says what is wrong when the grammar has no place for tokens[i].
func explain(source *Source, tokens []token, i int) *Error {
	start := i
	for start > 0 && !endsHead(tokens[start-1]) {
		start--
	}
	m := mistake{source: source, before: tokens[start:i], found: tokens[i], next: tokens[min(i+1, len(tokens)-1)]}
	if len(m.before) > 1 && m.before[0].Value == "else" {
		m.before = m.before[1:]
	}
	err := m.inHeading()
	if err == nil {
		err = m.inExpression()
	}
	if m.next.EOF() && len(m.before) > 0 && joinsLines(m.last()) {
		err.Err = ErrIncomplete
	}
	return err
}

// A mistake is a token out of place, with those before it in its statement.
type mistake struct {
	source      *Source
	before      []token
	found, next token
}

func (m mistake) last() token { return m.before[len(m.before)-1] }

func (m mistake) errorf(format string, args ...any) *Error {
	return Errorf(m.source.span(m.found), format, args...)
}

// expected reports that something is missing after the last token.
func (m mistake) expected(what string) *Error {
	if m.found.Type == tokEnd {
		return Errorf(m.source.span(m.last()), "expected %s after %s", what, m.last().Value)
	}
	return m.errorf("expected %s after %s, but found %s", what, m.last().Value, m.found.Value)
}

// inHeading explains mistakes in the fixed words of a statement, and returns nil for any other.
func (m mistake) inHeading() *Error {
	n := len(m.before)
	reserved := func(t token) *Error {
		return Errorf(m.source.span(t), "%s is a reserved word", t.Value).WithHelp("choose another name")
	}
	switch {
	case n == 0 && isReserved(m.found) && (m.next.Type == tokAssign || is(m.next, "~", ":")):
		return reserved(m.found)
	case n == 0 && m.found.Value == "fn":
		return m.errorf("a function cannot be defined here").WithHelp("move it out, between the blocks")
	case n == 0 && m.found.Value == "else":
		return m.errorf("this else follows no if")
	case n == 0:
		return m.errorf("a statement cannot start with %s", m.found.Value)
	}
	first, last := m.before[0], m.last()
	switch {
	case n == 1 && first.Value == "target" && m.found.Value != ":" && m.found.Value != "~":
		return Errorf(m.source.span(first), "target can only be added to").WithHelp("write target += and a log density")
	case n == 1 && isReserved(first) && (m.found.Type == tokAssign || is(m.found, "~", ":")):
		return reserved(first)
	case last.Value == "for":
		return m.expected("a name").WithHelp("write for i in 1:N, without brackets")
	case n > 1 && m.before[n-2].Value == "for":
		return m.expected("in").WithHelp("write for %s in 1:N", last.Value)
	case last.Value == "else":
		return m.expected("{ or if")
	case first.Value == "fn" && (n <= 2 || last.Value == ")" && !m.inBrackets() && !assigns(m.before)):
		return m.expected([]string{"a name", "(", "= or {"}[min(n-1, 2)]).
			WithHelp("write fn f(x) = 2 * x, or fn f(x) { return 2 * x }")
	case is(first, "fn") && m.found.Type == tokName && isType(last.Value):
		return m.errorf("arguments have no types").WithHelp("write fn f(a, b)")
	case is(first, "if", "for", "while") && m.hasPythonColon():
		return Errorf(m.source.span(first), "the body of %s goes in braces, not after a colon", first.Value).
			WithHelp("write for i in 1:N { … } or if x > 0 { … }")
	case first.Type == tokBlock && slices.ContainsFunc(m.before, func(t token) bool { return is(t, "decimal") }):
		return m.errorf("%s is out of place", m.found.Value).WithHelp(`write data "a.csv" decimal "," {`)
	case first.Type == tokBlock:
		return m.expected("{ or a file name").WithHelp(`write data "a.csv", "b.csv" {`)
	case first.Type == tokDeclared && n == 2:
		return m.expected("a type").
			WithHelp("a declaration is written as %s: real[N], and a value as %[1]s = 1", first.Value)
	case first.Type == tokDeclared && is(m.before[2], "array"):
		return Errorf(m.source.span(m.before[2]), "there is no type called array").
			WithHelp("sizes go after the type: %s: real[N]", first.Value)
	case first.Type == tokDeclared && n == 3 && m.found.Value == "<":
		return m.errorf("bounds go in round brackets").WithHelp("write real(0, 1), real(0, inf) or positive")
	case first.Type == tokDeclared && last.Value == "in" && !m.inBrackets():
		return m.expected("a file name in quotes")
	}
	return nil
}

func (m mistake) inExpression() *Error {
	first, last, found := m.before[0], m.last(), m.found
	switch {
	case found.Value == "{" && !endsOperand(last) && !is(first, "if", "for"):
		return m.expected("a value").WithHelp("a list has square brackets: [1, 2]")
	case isReserved(found) && !endsOperand(last):
		return m.expected("a value").WithHelp("%s is a reserved word", found.Value)
	case found.Value == "," && last.Value == "[":
		return m.expected("a value").WithHelp("write : for a whole axis, as in X[:, k]")
	case is(found, ":") && is(last, ":"):
		return m.errorf("a range has two ends and no step").WithHelp("scale a range, as in 2 * (1:n), or use reverse")
	case !endsOperand(last):
		return m.expected("a value")
	case found.Value == "=" && (m.inBrackets() || is(first, "if") || first.Type == tokKeep || first.Type == tokWhile):
		return m.errorf("= cannot be used in an expression").WithHelp("to compare, write ==")
	case is(found, "T", "I") && is(m.next, "[", "(") && is(last, ")"):
		return m.errorf("a distribution cannot be followed by %s and bounds", found.Value).
			WithHelp("write truncated(d, lo, hi) or censored(d, lo, hi), or declare the parameter with bounds")
	case is(last, "lambda") || is(found, "{") && len(m.before) > 2 && is(m.before[2], "function"):
		return m.errorf("a function is defined with fn, between the blocks").WithHelp("write fn f(x) = 2 * x")
	case found.Value == "for" && m.inBrackets():
		return m.errorf("a list can have one for, and then one if").
			WithHelp("nest the lists: [[f(i, j) for j in 1:K] for i in 1:N]")
	case found.Value == "if":
		return m.errorf("if cannot choose between values").WithHelp("write where(condition, a, b)")
	case found.Value == ";" && m.inBrackets():
		return m.errorf("; cannot be used inside brackets").
			WithHelp("separate values with commas; a matrix is [[1, 2], [3, 4]]")
	case last.Type == tokNumber && found.Type == tokName && m.source.span(last).End == found.Pos.Offset:
		return Errorf(m.source.span(last).to(m.source.span(found)), "a name cannot start with a digit").
			WithHelp("to multiply, write %s * %s", last.Value, found.Value)
	case m.inBrackets():
		return m.expected("a comma, an operator or a closing bracket")
	case is(first, "if", "for"):
		return m.expected("{").WithHelp("the body of %s always goes in braces", first.Value)
	case found.Type == tokAssign || found.Value == "~":
		return m.errorf("this %s is out of place", found.Value).
			WithHelp("start each statement on a new line, or after a ;")
	}
	return m.expected("an operator or the end of the statement")
}

// hasPythonColon reports whether a colon ends a line before the mistake.
func (m mistake) hasPythonColon() bool {
	return !m.inBrackets() && slices.ContainsFunc(m.before, m.source.isFinalColon)
}

func (m mistake) inBrackets() bool {
	depth := 0
	for _, t := range m.before {
		depth += nesting(t)
	}
	return depth > 0
}
