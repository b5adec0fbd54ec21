package lang_test

import (
	"errors"
	"io"
	"strings"
	"testing"

	"github.com/mcl-lang/mcl/lang"
)

func TestErrorText(t *testing.T) {
	x := strings.Repeat
	for _, c := range []struct{ before, marked, after, want string }{
		{"\ny = ", "a + b", " # c\r\nz", "m:2:5: bad\n    2 | y = a + b # c\n      |     ^^^^^"},
		{"\uFEFF\tσ̂ = ", "体重", "", "m:1:7: bad\n    1 |     σ̂ = 体重\n      |         ^^^^"},
		{"", "f(1,\n2)", "", "m:1:1: bad\n    1 | f(1,\n      | ^^^^"},
		{"a\rb\r\n", "c", "\rd", "m:3:1: bad\n    3 | c\n      | ^"},
		{"a\x1b", "", "", "m:1:3: bad\n    1 | a\uFFFD\n      |   ^"},
		{
			x("a", 500), "b", x("c", 500),
			"m:1:501: bad\n    1 | ..." + x("a", 80) + "b" + x("c", 80) + "...\n      | " + x(" ", 83) + "^",
		},
		{"", x("b", 500), "c", "m:1:1: bad\n    1 | " + x("b", 80) + "...\n      | " + x("^", 80)},
	} {
		source := &lang.Source{Name: "m", Text: c.before + c.marked + c.after}
		span := lang.Span{Source: source, Start: len(c.before), End: len(c.before + c.marked)}
		if got := lang.Errorf(span, "bad").Error(); got != c.want {
			t.Errorf("got\n%s\nwant\n%s", got, c.want)
		}
	}
}

func TestErrorsWithoutPlace(t *testing.T) {
	err := lang.Errors{lang.Errorf(nil, "one").WithHelp("try %d", 2), lang.Errorf(lang.Span{}, "two: %w", io.EOF)}
	if want := "one\n  help: try 2\n\ntwo: EOF"; err.Error() != want || !errors.Is(err, io.EOF) {
		t.Errorf("got %q, want %q wrapping EOF", err, want)
	}
}

func TestNearest(t *testing.T) {
	candidates := strings.Fields("normal lognormal sigma sigma_b sigma_a N x exp")
	for name, want := range map[string]string{
		"nromal": "normal", "NORMAL": "normal", "log_normal": "lognormal", "sigam": "sigma", "sigma_c": "sigma_a",
		"epx": "exp", "n": "N", "y": "", "theta": "", "": "",
	} {
		if got := lang.Nearest(name, candidates); got != want {
			t.Errorf("%q: got %q, want %q", name, got, want)
		}
	}
}
