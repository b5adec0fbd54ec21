package lang_test

import (
	"errors"
	"fmt"
	"os"
	"slices"
	"strings"
	"testing"

	"github.com/mcl-lang/mcl/lang"
)

// grouped writes an expression with brackets around every operation.
func grouped(e lang.Expr) string {
	all := func(list []lang.Expr) string {
		texts := make([]string, len(list))
		for i, item := range list {
			texts[i] = grouped(item)
		}
		return "[" + strings.Join(texts, ", ") + "]"
	}
	switch e := e.(type) {
	case nil:
		return ""
	case *lang.Number:
		return fmt.Sprint(e.Value)
	case *lang.String:
		return "<" + e.Value + ">"
	case *lang.Unary:
		return fmt.Sprintf("(%s %s)", e.Op, grouped(e.X))
	case *lang.Binary:
		return fmt.Sprintf("(%s %s %s)", grouped(e.X), e.Op, grouped(e.Y))
	case *lang.Range:
		return fmt.Sprintf("(%s:%s)", grouped(e.From), grouped(e.To))
	case *lang.Index:
		return grouped(e.X) + all(e.Indices)
	case *lang.List:
		return all(e.Items)
	case *lang.Comprehension:
		return "for " + e.Var.Name + all([]lang.Expr{e.Item, e.Over, e.Cond})
	}
	return e.Where().Text()
}

func TestExpressions(t *testing.T) {
	for text, want := range map[string]string{
		"a or b and not c == d":        "(a or (b and (not (c == d))))",
		"not a and not not b":          "((not a) and (not (not b)))",
		"a < b:c + d * e":              "(a < (b:(c + (d * e))))",
		"(a < b) < c":                  "((a < b) < c)",
		"a - b - c":                    "((a - b) - c)",
		"a / b % c @ d * e":            "((((a / b) % c) @ d) * e)",
		"-x^2":                         "(- (x ^ 2))",
		"-a * +b":                      "((- a) * b)",
		"2^3^2":                        "(2 ^ (3 ^ 2))",
		"2^-1 * 3":                     "((2 ^ (- 1)) * 3)",
		"2^-x^2":                       "(2 ^ (- (x ^ 2)))",
		"x<-1":                         "(x < (- 1))",
		"-1:n - 1":                     "((- 1):(n - 1))",
		"-f(x)[1]^2":                   "(- (f(x)[1] ^ 2))",
		"X[:, 2:][:-n + 1]":            "X[(:), (2:)][(:((- n) + 1))]",
		"[[1, 2], [], [3,]]":           "[[1, 2], [], [3]]",
		"[x[i] for i in 1:N if i > 1]": "for i[x[i], (1:N), (i > 1)]",
		"[10_000, .5, 1., 1e-3, 2E+2]": "[10000, 0.5, 1, 0.001, 200]",
		`"a \"b\" # C:\data\\"`:        `<a "b" # C:\data\>`,
		"\uFEFFa +\r\n b # c\r\n - d":  "((a + b) - d)",
	} {
		e, err := lang.ParseExpr("expr", text)
		if err != nil {
			t.Errorf("%s: %v", text, err)
		} else if got := grouped(e); got != want {
			t.Errorf("%s: got %s, want %s", text, got, want)
		}
	}
	for _, text := range []string{"", "1; 2", "x = 1", "fn f(x) = x", "\"\xff\"", "\xff"} {
		if _, err := lang.ParseExpr("expr", text); err == nil {
			t.Errorf("%q is taken for an expression", text)
		}
	}
}

func TestWalkGivesSpansInOrder(t *testing.T) {
	s, err := lang.ParseScript("script", "for i in v { x[i] += (a + b) * f(k=(c)) }\ny: real(0, u)[N] ~ d # note")
	if err != nil {
		t.Fatal(err)
	}
	var got []string
	lang.Walk(&lang.Block{Body: s.Body}, func(n lang.Node) bool {
		got = append(got, n.Where().Text())
		return true
	})
	want := []string{
		"", "for i in v { x[i] += (a + b) * f(k=(c)) }", "v", "x[i] += (a + b) * f(k=(c))", "i",
		"(a + b) * f(k=(c))", "a + b", "a", "b", "f(k=(c))", "c",
		"y: real(0, u)[N] ~ d", "real(0, u)[N]", "0", "u", "N", "d",
	}
	if !slices.Equal(got, want) {
		t.Errorf("got %q\nwant %q", got, want)
	}
}

func TestDataDeclaration(t *testing.T) {
	f, err := lang.Parse("model", `data "a.csv", "b.csv" { X: real[N, 2] from ["p", "q"] in "b.csv" = 1 }`)
	if err != nil {
		t.Fatal(err)
	}
	d := f.Data.Body[0].(*lang.Declare)
	got := []string{
		f.DataFiles[0].Value, f.DataFiles[1].Value, d.Name.Name, d.From[0].Value, d.From[1].Value, d.In.Value,
		grouped(d.Default),
	}
	if want := strings.Fields("a.csv b.csv X p q b.csv 1"); !slices.Equal(got, want) {
		t.Errorf("got %q, want %q", got, want)
	}
}

func TestIncomplete(t *testing.T) {
	for text, want := range map[string]bool{
		"f(1,": true, "for i in 1:3 {\n": true, "x =": true, "1 +\n": true, "fn f(x) =": true,
		"1 + * 2": false, "f(1]": false, "1 + ;": false, "1 + *": false,
	} {
		if _, err := lang.ParseScript("script", text); err == nil || errors.Is(err, lang.ErrIncomplete) != want {
			t.Errorf("%q: want incomplete = %t, got %v", text, want, err)
		}
	}
}

func TestLimits(t *testing.T) {
	repeat := strings.Repeat
	for _, c := range []struct{ name, text, want string }{
		{"long sum", "x = [1]; 0" + repeat(" + x[1] * exp(-x[1]^2)", 2000), ""},
		{"long list", "[" + repeat("-1, ", 25_000) + "]", ""},
		{"deep brackets", repeat("(", 200) + "1" + repeat(")", 200), ""},
		{"too deep", repeat("(", 201), "limit of 200"},
		{"too many terms", repeat("1+", 30_000) + "1", "limit is 20000"},
		{"too many signs", repeat("-", 30_000) + "1", "limit is 20000"},
		{"too many indices", "x" + repeat("[1]", 30_000), "limit is 20000"},
		{"too many branches", repeat("if 1 {}\nelse ", 30_000) + "{}", "limit is 20000"},
		{"chains within chains", repeat("(", 100) + "1" + repeat(repeat("+1", 300)+")", 100), "limit is 20000"},
		{"too large", repeat("\n", lang.MaxSourceSize+1), "limit of 1048576 bytes"},
	} {
		if err := checkScript(c.text); (err == nil) != (c.want == "") ||
			err != nil && !strings.Contains(err.Error(), c.want) {
			t.Errorf("%s: got %v, want %q", c.name, err, c.want)
		}
	}
}

func BenchmarkParseAndCheck(b *testing.B) {
	content, err := os.ReadFile("testdata/valid.txt")
	if err != nil {
		b.Fatal(err)
	}
	text, _, _ := strings.Cut(string(content), "---")
	b.ReportAllocs()
	for b.Loop() {
		if err := checkModel(text); err != nil {
			b.Fatal(err)
		}
	}
}
