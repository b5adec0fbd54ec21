package lang

import (
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"pgregory.net/rapid"
)

var formatCases = []struct{ text, want string }{
	{"", ""},
	{"\n\n# alone  \n\n\n", "# alone\n"},
	{
		"\ufeffprior{\r\n\r\n\tx~normal( 0,sd = - 1 ) ;y=- -x ^ 2\r\n\r\n}",
		"prior {\n  x ~ normal(0, sd=-1); y = - -x^2\n}\n",
	},
	{`data "a#b.csv","c"{X :real [ N,2 ]from[ "a" ,"b", ]
keep(X [ : ,1 ]>0)and not(X[2 : , :]< -1)}`, `data "a#b.csv", "c" { X: real[N, 2] from ["a", "b",]
  keep (X[:, 1] > 0) and not (X[2:, :] < -1) }
`},
	{
		"prior {\nx: real # one\nlong=x#two\n# three\n}",
		"prior {\n  x: real    # one\n  long = x   #two\n  # three\n}\n",
	},
	{"fn f (x){\nif x>0 and\nx<1{\nreturn x\n+1\n}\nelse{return[k for k in 1 : 3]}\n}",
		"fn f(x) {\n  if x > 0 and\n    x < 1 {\n    return x\n      + 1\n  }\n  else { return [k for " +
			"k in 1:3] }\n}\n"},
	{
		"data {\nM=sum([\n[1,2],\n[3,4]\n])\n}\n\n\n\nprior{ }",
		"data {\n  M = sum([\n    [1, 2],\n    [3, 4]\n  ])\n}\n\nprior {}\n",
	},
}

func TestFormat(t *testing.T) {
	for _, c := range formatCases {
		if got := formatFaithfully(t, c.text); got != c.want {
			t.Errorf("%q gives\n%s\nwant\n%s", c.text, got, c.want)
		}
	}
	if _, err := Format("m", "prior { x ~ }"); err == nil {
		t.Error("a syntax error is formatted")
	}
}

// formatFaithfully formats text, and fails unless the parser's tokens and the comments stay, and the result is final.
func formatFaithfully(t rapid.TB, text string) string {
	formatted, err := Format("m", text)
	if err != nil {
		t.Fatalf("%v", err)
	}
	if again, err := Format("m", formatted); again != formatted {
		t.Fatalf("\n%s\nbecomes\n%s\n%v", formatted, again, err)
	}
	meaning := func(text string) []token {
		tokens, _ := tokenize(&Source{"m", strings.TrimSpace(text) + "\n"})
		for i, t := range tokens {
			tokens[i] = newToken(t.Type, strings.TrimSpace(t.Value), 0)
		}
		return slices.CompactFunc(tokens, func(a, b token) bool { return a == b && a.Type == tokEnd })
	}
	ink := func(text string) string {
		return strings.Join(strings.Fields(strings.TrimPrefix(text, byteOrderMark)), "")
	}
	if !slices.Equal(meaning(text), meaning(formatted)) || ink(text) != ink(formatted) {
		t.Fatalf("\n%s\ndiffers from\n%s", formatted, text)
	}
	return formatted
}

func projectModels(t *testing.T) (models []string) {
	err := filepath.WalkDir("../examples", func(path string, _ fs.DirEntry, err error) error {
		if err != nil || filepath.Ext(path) != ".mcl" {
			return err
		}
		text, err := os.ReadFile(path)
		models = append(models, string(text))
		return err
	})
	if err != nil || models == nil {
		t.Fatal("no examples:", err)
	}
	return models
}

func TestFormatKeepsEveryExample(t *testing.T) {
	for _, text := range projectModels(t) {
		formatFaithfully(t, text)
	}
}

func TestFormatKeepsAnyLayout(t *testing.T) {
	models := projectModels(t)
	for _, c := range formatCases {
		models = append(models, c.text)
	}
	rapid.Check(t, func(t *rapid.T) {
		text := rapid.SampledFrom(models).Draw(t, "model")
		for range 40 {
			at := rapid.IntRange(0, len(text)).Draw(t, "at")
			changed := text[:at] +
				rapid.SampledFrom([]string{" ", "\t", "\n", "\n\n", "\r\n", " # note\n", ";", "-"}).Draw(t, "gap") +
				text[at:]
			if _, err := Parse("m", changed); err == nil {
				text = changed
			}
		}
		formatFaithfully(t, text)
	})
}
