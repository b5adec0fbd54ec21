package trace

import (
	"fmt"
	"math"
	"os"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/rogpeppe/go-internal/txtar"

	"github.com/mcl-lang/mcl/internal/density"
	"github.com/mcl-lang/mcl/internal/model"
)

// TestLanguagePage runs the examples of the language's reference.
func TestLanguagePage(t *testing.T) {
	page, err := os.ReadFile("../../docs/language.md")
	if err != nil {
		t.Fatal(err)
	}
	blocks := map[string][]txtar.File{}
	for _, m := range regexp.MustCompile("(?s)```(\\w+) ?(\\S*)\n(.*?)```").FindAllStringSubmatch(
		strings.ReplaceAll(string(page), "\r", ""), -1) {
		blocks[m[1]] = append(blocks[m[1]], txtar.File{Name: m[2], Data: []byte(m[3])})
	}
	for _, example := range blocks["mcl"] {
		text := string(example.Data)
		p, err := smallCase{text: text, files: blocks["csv"]}.bind(t.Context(), false)
		if err == nil {
			_, err = density.NewSpace(p.Model)
		}
		if err != nil {
			t.Fatal(err)
		}
		for _, claim := range regexp.MustCompile(`(\w+) = .*# is (.*)`).FindAllStringSubmatch(text, -1) {
			s := model.Find(p.Model.Saved, claim[1])
			wantPrinted(t, claim[0], &model.Array{Shape: s.Shape(), Values: s.Value.Floats()}, claim[2])
		}
	}
	for _, transcript := range blocks["eval"] {
		for pair := range slices.Chunk(strings.Split(strings.TrimSpace(string(transcript.Data)), "\n"), 2) {
			got, err := Eval(t.Context(), "example", strings.TrimPrefix(pair[0], "> "), nil)
			if message, fails := strings.CutPrefix(pair[1], "error: "); fails != (err != nil) ||
				fails && !strings.Contains(err.Error(), message) {
				t.Errorf("%s: error %v", pair[0], err)
			} else if !fails {
				wantPrinted(t, pair[0], got, pair[1])
			}
		}
	}
	slip := strings.Replace(string(blocks["mcl"][0].Data), "level[bed]", "level", 1)
	_, err = smallCase{text: slip, files: blocks["csv"]}.bind(t.Context(), false)
	if got := fmt.Sprintln(err); got != string(blocks["text"][0].Data) {
		t.Errorf("the example of an error is now\n%s", got)
	}
}

func wantPrinted(t *testing.T, example string, got *model.Array, text string) {
	want, err := Eval(t.Context(), "result", text, nil)
	if err != nil || !slices.Equal(got.Shape, want.Shape) ||
		!slices.EqualFunc(got.Values, want.Values, func(a, b float64) bool { return math.Abs(a-b) < 1e-5 }) {
		t.Errorf("%s gives %v, and the page says %s (%v)", example, got, text, err)
	}
}
