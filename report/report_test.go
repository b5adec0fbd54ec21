package report

import (
	"fmt"
	"io"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"golang.org/x/net/html"

	"github.com/mcl-lang/mcl"
	"github.com/mcl-lang/mcl/posterior"
)

// summarized has independent normal draws, but for one column whose chains sit apart.
func summarized(t testing.TB, names []string, stuck int) *mcl.Posterior {
	rng, d := rand.New(rand.NewPCG(1, 2)), &posterior.Draws{Names: names, Chains: make([][]float64, 8)}
	for c := range d.Chains {
		for i := range 250 * len(names) {
			d.Chains[c] = append(d.Chains[c], rng.NormFloat64())
			if i%len(names) == stuck {
				d.Chains[c][i] += float64(c)
			}
		}
	}
	post, err := mcl.Summarize(t.Context(), d)
	if post == nil {
		t.Fatal(err)
	}
	return post
}

func thousandNames() []string {
	names := []string{"mu", "tau"}
	for i := range 1000 {
		names = append(names, fmt.Sprintf("a[%d]", i+1))
	}
	return names
}

// parse returns a page's size, and its texts by the name of their element.
// It fails if the page could run or fetch anything.
func parse(t *testing.T, write func(io.Writer) error) (size int, texts map[string][]string) {
	var page strings.Builder
	if err := write(&page); err != nil {
		t.Fatal(err)
	}
	root, err := html.Parse(strings.NewReader(page.String()))
	if err != nil {
		t.Fatal(err)
	}
	texts = map[string][]string{}
	for node := range root.Descendants() {
		if node.Type == html.TextNode {
			texts[node.Parent.Data] = append(texts[node.Parent.Data], node.Data)
		}
		if node.Type == html.ElementNode && (node.Data == "script" || slices.ContainsFunc(node.Attr, runsOrFetches)) {
			t.Errorf("the page has <%s> with %v", node.Data, node.Attr)
		}
	}
	return page.Len(), texts
}

func runsOrFetches(a html.Attribute) bool {
	return a.Key == "src" || a.Key == "href" && a.Val != "data:," || strings.HasPrefix(a.Key, "on")
}

func TestUsersTextStaysText(t *testing.T) {
	names := []string{"a[<script>b</script>]", `a[" onload="c]`, "=1+1", "σ[</svg>&amp;]"}
	about := About{Title: "<img src=d>", Source: "# </pre><script>e</script>", Notes: []string{"<img src=f>"}}
	_, texts := parse(t, func(w io.Writer) error { return Posterior(w, summarized(t, names, -1), about) })
	for _, name := range names {
		if !slices.Contains(texts["td"], name) || !slices.Contains(texts["text"], name) {
			t.Errorf("%q is not in both the table and a plot", name)
		}
	}
	if texts["h1"][0] != about.Title || texts["pre"][0] != about.Source ||
		!slices.Equal(texts["h2"][:3], []string{"Converged", "Model", "Results"}) {
		t.Errorf("got %q, %q and %q", texts["h1"], texts["pre"], texts["h2"])
	}
}

func TestOneBadElementInAThousand(t *testing.T) {
	post := summarized(t, thousandNames(), 778)
	size, texts := parse(t, func(w io.Writer) error { return Posterior(w, post, About{}) })
	if texts["h2"][0] != "The result cannot be trusted" || !strings.Contains(texts["li"][0], "a[777]") {
		t.Errorf("the verdict is %q: %q", texts["h2"][0], texts["li"])
	}
	if !slices.Contains(texts["text"], "a[777]") || !slices.Contains(texts["text"], "tau") ||
		!slices.Contains(texts["td"], "a[1000]") || size > 400_000 {
		t.Errorf("the page has %d bytes, and plots %q", size, texts["text"])
	}
}

func TestFit(t *testing.T) {
	fit := &mcl.Fit{Converged: true, LogLikelihood: -12.5}
	fit.Estimates = []mcl.Estimate{{Name: "b[<i>]", Value: 2.25, SE: 1, Lo: 0.29, Hi: 4.21}}
	_, texts := parse(t, func(w io.Writer) error { return Fit(w, fit, About{}) })
	if texts["h2"][0] != "Converged" || !slices.Equal(texts["td"][:2], []string{"b[<i>]", "2.25"}) ||
		!slices.Contains(texts["text"], "<i>") || !strings.Contains(texts["pre"][0], "-12.5") {
		t.Errorf("got %q", texts)
	}
	fit.Converged = false
	_, texts = parse(t, func(w io.Writer) error { return Fit(w, fit, About{}) })
	if texts["h2"][0] == "Converged" {
		t.Error("a fit that was stopped passes for converged")
	}
}

func TestAFitShowsItsObservationsOnlyIfTheyAreCounted(t *testing.T) {
	for _, count := range []int{0, 12} {
		fit := &mcl.Fit{Converged: true, Observations: count, Estimates: []mcl.Estimate{{Name: "b", Value: 1}}}
		var page strings.Builder
		if err := Fit(&page, fit, About{}); err != nil {
			t.Fatal(err)
		}
		if shown := strings.Contains(page.String(), "Observations: "); shown != (count > 0) {
			t.Errorf("with a count of %d, shown is %v", count, shown)
		}
	}
}

func BenchmarkThousandParameters(b *testing.B) {
	post := summarized(b, thousandNames(), -1)
	for b.Loop() {
		if err := Posterior(io.Discard, post, About{}); err != nil {
			b.Fatal(err)
		}
	}
}
