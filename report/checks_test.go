package report

import (
	"context"
	"fmt"
	"io"
	"math"
	"slices"
	"strings"
	"testing"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/stat/distuv"

	"github.com/mcl-lang/mcl"
	"github.com/mcl-lang/mcl/internal/mcltest"
)

func sampled(t *testing.T, likelihood string, y []float64) (*mcl.Posterior, About) {
	t.Helper()
	model, err := mcl.Compile("m.mcl", "data { y: real[N] } prior { mu: real } likelihood { "+likelihood+" }")
	if err != nil {
		t.Fatal(err)
	}
	problem, err := model.Bind(t.Context(), mcl.Data{"y": y})
	if err != nil {
		t.Fatal(err)
	}
	post, err := problem.Sample(t.Context(), mcl.SampleOptions{Seed: 1, Chains: 4, Draws: 1000})
	if err != nil {
		t.Fatal(err)
	}
	if err := post.SetLevel(0.8); err != nil {
		t.Fatal(err)
	}
	return post, About{Problem: problem}
}

// Under a flat prior, each of n unit normals is normal about the mean of the others, with the variance n / (n - 1).
func TestTheCheckAndLeaveOneOut(t *testing.T) {
	y := floats.Span(make([]float64, 20), -1.5, 1.5)
	want := 0.0
	for _, value := range y {
		want += distuv.Normal{Mu: -value / 19, Sigma: math.Sqrt(20. / 19)}.LogProb(value)
	}
	post, about := sampled(t, "y ~ normal(mu, 1)", y)
	_, texts := parse(t, func(w io.Writer) error { return Posterior(w, post, about) })
	var elpd float64
	isELPD := func(text string) bool { return strings.HasPrefix(text, "elpd: ") }
	_, err := fmt.Sscanf(texts["p"][slices.IndexFunc(texts["p"], isELPD)], "elpd: %g ±", &elpd)
	if err != nil || math.Abs(elpd-want) > 0.2 {
		t.Errorf("got %q, want an elpd of %g", texts["p"], want)
	}
	if !slices.Contains(texts["text"], "replicated data sets") || !slices.Contains(texts["text"], "Pareto k") {
		t.Errorf("the figures have %q", texts["text"])
	}
}

func TestAPriorAtOddsWithTheDataIsNamed(t *testing.T) {
	problem := mcltest.ProblemOf(t, "prior { a ~ normal(0, 1); b ~ normal(0, 100) } likelihood { [8, 8] ~ normal([a, b], 1) }")
	post := mcltest.Must(problem.Sample(t.Context(), mcl.SampleOptions{Seed: 1}))
	_, texts := parse(t, func(w io.Writer) error { return Posterior(w, post, About{Problem: problem}) })
	if !slices.Contains(texts["p"], "The priors matter to 1 of 2 elements.") {
		t.Errorf("got %q", texts["p"])
	}
}

func TestThePageSaysWhyAPartIsLeftOut(t *testing.T) {
	post, about := sampled(t, "target += -(y - mu)^2 / 2", []float64{1, 2, 3})
	ended, cancel := context.WithCancel(t.Context())
	cancel()
	for reason, write := range map[string]func(io.Writer) error{
		"needs the model":        func(w io.Writer) error { return Posterior(w, post, About{}) },
		"how to draw data":       func(w io.Writer) error { return Posterior(w, post, about) },
		context.Canceled.Error(): func(w io.Writer) error { return PosteriorContext(ended, w, post, about) },
	} {
		if _, texts := parse(t, write); !strings.Contains(strings.Join(texts["p"], " "), reason) {
			t.Errorf("%q is not in %q", reason, texts["p"])
		}
	}
}
