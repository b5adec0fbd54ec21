package lang

import (
	"cmp"
	"regexp"
	"slices"
	"strings"
)

func unknownBlock(source *Source, head []token) *Error {
	at, name := source.span(head[0]), head[0].Value
	if head[1].Type == tokName {
		at, name = at.to(source.span(head[1])), name+" "+head[1].Value
	}
	err := Errorf(at, "there is no block called %s", name)
	if help := foreignBlock(name); help != "" {
		return err.WithHelp("%s", help)
	}
	return err.WithHelp("the blocks are %s", blockList()).suggest(name, blockNames())
}

func foreignBlock(name string) string {
	switch name {
	case "parameters", "transformed parameters":
		return "parameters, their priors and values computed from them go in prior"
	case "model":
		return "priors go in prior, and the model of the data in likelihood"
	case "transformed data":
		return "values computed from data go in data"
	case "generated quantities":
		return "quantities computed for each draw go in predict"
	case "functions":
		return "define each function between the blocks: fn f(x) = 2 * x"
	}
	return ""
}

// foreignStatement recognises statements of other languages, which would otherwise be misread or
// poorly explained. It takes the same tokens as markStatement.
func foreignStatement(source *Source, head []token) *Error {
	first, second := head[0], head[1]
	if first.Type != tokName {
		return nil
	}
	after := head[1:] // what follows the name and its brackets
	for depth := 0; len(after) > 1 && (depth > 0 || is(after[0], "[", "(")); after = after[1:] {
		depth += nesting(after[0])
	}
	at, whole := source.span(first), source.span(first).to(source.span(head[len(head)-2]))
	opensBody, rest := is(head[len(head)-1], "{"), source.Text[after[0].Pos.Offset:]
	isArrow, typed := strings.HasPrefix(rest, "<-"), isType(first.Value) || foreignType(first.Value) != ""
	switch {
	case is(second, "(") && inverseLink(first.Value) != "" && (isArrow || is(after[0], "=")):
		return Errorf(at, "a link function cannot be on the left of an assignment").
			WithHelp("apply its inverse on the right: p = %s(…)", inverseLink(first.Value))
	case isArrow:
		return Errorf(source.span(after[0]).to(source.span(after[1])), "<- is not an assignment here").
			WithHelp("assign with =, or compare with a space: < -")
	case len(after) == 3 && (strings.HasPrefix(rest, "++") || strings.HasPrefix(rest, "--")):
		return Errorf(whole, "%s is not part of the language", rest[:2]).WithHelp("write %s= 1", rest[:1])
	case is(second, ",") && (assigns(head) || slices.ContainsFunc(head, func(t token) bool { return is(t, ":") })):
		return Errorf(source.span(second), "a statement can define only one name").
			WithHelp("give each its own line, or make them one array")
	case is(second, "[") && is(after[0], ":") && isType(after[1].Value):
		return Errorf(whole, "sizes go after the type").WithHelp("write %s: %s[N]", first.Value, after[1].Value)
	case second.Type == tokName && (is(first, "def", "func", "function") || typed && is(head[2], "(")):
		return Errorf(at, "a function is defined with fn").WithHelp("write fn %s(x) = 2 * x", second.Value)
	case second.Type == tokName && is(first, "let", "var", "const"):
		return Errorf(at, "a variable needs no %s", first.Value).WithHelp("write %s = and its value", second.Value)
	case second.Type == tokName && is(first, "import", "from", "using", "with"):
		return Errorf(at, "%s is not part of the language", first.Value).
			WithHelp("all functions are built in, and a model is made of the blocks %s", blockList())
	case opensBody && is(first, "elif", "elseif", "elsif"):
		return Errorf(at, "%s is not part of the language", first.Value).WithHelp("write else if")
	case typed && (after[0].Type == tokName ||
		is(second, "<") && is(head[2], "lower", "upper", "offset", "multiplier")):
		return Errorf(whole, "a declaration has its name first, then its type").
			WithHelp("write it as %s", restateDeclaration(whole.Text()))
	}
	return nil
}

func inverseLink(link string) string {
	return map[string]string{"logit": "sigmoid", "probit": "Phi", "log": "exp"}[link]
}

// restateDeclaration translates a declaration of Stan's, or shows the forms if it cannot.
func restateDeclaration(text string) string {
	const sizes, bounds = `(?:\[([^][]+)\]\s*)?`, `(?:<\s*(?:lower\s*=\s*([^,>]+))?,?\s*(?:upper\s*=\s*([^,>]+))?>\s*)?`
	m := regexp.MustCompile(`^(?:array\s*` + sizes + `)?(\w+)\b\s*` + bounds + sizes + `(\w+)\s*` + sizes +
		`(?:$|[=~])`).FindStringSubmatch(text)
	if m == nil {
		return "N: int, y: real[N], sigma: positive or p: real(0, 1)"
	}
	outer, kind, lower, upper, inner, name, trailing := m[1], m[2], m[3], m[4], m[5], m[6], m[7]
	kind, _, _ = strings.Cut(cmp.Or(foreignType(kind), kind), "[")
	if kind == "real" && lower == "0" && upper == "" {
		kind = "positive"
	} else if lower != "" || upper != "" {
		kind += "(" + cmp.Or(lower, "-inf") + ", " + cmp.Or(upper, "inf") + ")"
	}
	if shape := slices.DeleteFunc([]string{outer, trailing, inner},
		func(s string) bool { return s == "" }); len(shape) > 0 {
		kind += "[" + strings.Join(shape, ", ") + "]"
	}
	return name + ": " + kind
}

// whyUnused explains an expression that stands alone in a model.
func whyUnused(e Expr) (cause, help string) {
	if call, ok := e.(*Call); ok {
		e = call.Func
	}
	word := e.Where().Text()
	switch word {
	case "break", "continue", "next":
		help = "a loop runs to its end; put the rest of its body in an if"
	case "print":
		help = "to save a value with each draw, name it in the predict block"
	case "reject", "stop", "fatal_error":
		help = "to rule out a point, write target += -inf, or declare the parameter with bounds"
	case "library", "require":
		help = "all functions are built in"
	default:
		return "this value is not used",
			"a statement needs = or ~, data is declared as y: real[N], and a function gives its result with return"
	}
	return word + " is not part of the language", help
}

// isFinalColon reports whether t is a colon that ends its line, as in Python.
func (s *Source) isFinalColon(t token) bool {
	if !is(t, ":") {
		return false
	}
	next, _ := s.scan(s.span(t).End)
	return is(next, "\n", "\r")
}
