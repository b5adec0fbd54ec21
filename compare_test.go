package mcl_test

import (
	"errors"
	"math"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/stat"
	"gonum.org/v1/gonum/stat/distuv"

	"github.com/mcl-lang/mcl"
	"github.com/mcl-lang/mcl/posterior"
)

// normalMean is y ~ normal(m, sd) with a flat prior: a candidate with exact draws, and each y's exact density given the rest.
func normalMean(t testing.TB, likelihood string, y []float64, sd float64) (c mcl.Candidate, exact []float64) {
	present := slices.DeleteFunc(slices.Clone(y), math.IsNaN)
	n, total, rng := float64(len(present)), floats.Sum(present), rand.New(rand.NewPCG(1, 2))
	draws := make([]float64, 8003)
	for i := range draws {
		draws[i] = total/n + sd/math.Sqrt(n)*rng.NormFloat64()
	}
	for _, x := range present {
		exact = append(exact, distuv.Normal{Mu: (total - x) / (n - 1), Sigma: sd * math.Sqrt(n/(n-1))}.LogProb(x))
	}
	c.Problem = problemOf(t, "data { y: real[N]; sd: real; z = log(y) } prior { m: real } likelihood {"+likelihood+"}", mcl.Data{"y": y, "sd": sd})
	c.Posterior = &mcl.Posterior{Draws: &posterior.Draws{Names: []string{"m"}, Chains: [][]float64{draws}}}
	return c, exact
}

func someHeights() []float64 {
	return []float64{4.1, 5.3, math.NaN(), 6.2, 4.8, 3.7, 5.5, 5.1, 6.9, 4.4, 5.8, 3.2, 5, 4.6}
}

func TestCompareMatchesExactLeaveOneOut(t *testing.T) {
	wide, wideExact := normalMean(t, "y ~ normal(m, sd)", someHeights(), 2)
	narrow, narrowExact := normalMean(t, "for i in 1:N { j = N + 1 - i; if j > 4 { y[j] ~ normal(m, sd) } }; y[:4] ~ normal(m, sd)", someHeights(), 1)
	got, err := mcl.Compare(t.Context(), []mcl.Candidate{wide, narrow}, mcl.CompareOptions{Sample: mcl.SampleOptions{Threads: 1}})
	if err != nil {
		t.Fatal(err)
	}
	for i, exact := range [][]float64{wideExact, narrowExact} {
		if !floats.EqualApprox(got.Models[i].Pointwise, exact, 0.01) {
			t.Errorf("model %d: got %v, want %v", i, got.Models[i].Pointwise, exact)
		}
	}
	diff, s := floats.SubTo(slices.Clone(wideExact), wideExact, narrowExact), got.Models[0]
	if se := math.Sqrt(13 * stat.Variance(diff, nil)); math.Abs(s.Diff-floats.Sum(diff)) > 0.05 || math.Abs(s.SEDiff-se) > 0.03 || s.Observation(2) != "y[4]" {
		t.Errorf("got %+v, want a difference of %v ± %v", s, floats.Sum(diff), se)
	}
	inBlocks, err := mcl.Compare(t.Context(), []mcl.Candidate{narrow}, mcl.CompareOptions{Sample: mcl.SampleOptions{Threads: 3}, MaxBytes: 12_000})
	if err != nil || !slices.Equal(inBlocks.Models[0].Pointwise, got.Models[1].Pointwise) {
		t.Errorf("blocks or threads change the result (%v)", err)
	}
}

func TestCompareMatchesObservations(t *testing.T) {
	for _, c := range []struct{ first, second, says string }{
		{"log(y) ~ normal(m, 9)", "z ~ normal(m, 9)", ""},
		{"y ~ normal(m, 9)", "if m > 5 { y ~ normal(m, 9) } else { y ~ normal(m, 9) }", ""},
		{"y[4:] ~ normal(m, 9)", "target += logpdf(normal(m, 9), y[4:])", ""},
		{"y ~ normal(m, 9)", "log(y) ~ normal(m, 9)", "observations differ"},
		{"y ~ normal(m, 9)", "y[2:] ~ normal(m, 9)", "observations differ"},
		{"y[4:5] ~ normal(m, 9)", "y[4:5] ~ mvnormal([m, m], eye(2))", "observations differ"},
	} {
		first, _ := normalMean(t, c.first, someHeights(), 1)
		second, _ := normalMean(t, c.second, someHeights(), 1)
		got, err := mcl.Compare(t.Context(), []mcl.Candidate{first, second}, mcl.CompareOptions{})
		if (err == nil) != (c.says == "") || err != nil && !strings.Contains(err.Error(), c.says) {
			t.Errorf("%s: got the error %v, want %q", c.second, err, c.says)
		} else if err == nil && !floats.EqualApprox(got.Models[0].Pointwise, got.Models[1].Pointwise, 1e-10) {
			t.Errorf("%s: the scores differ:\n%v", c.second, got)
		}
	}
}

func TestCompareNamesAnOutlier(t *testing.T) {
	c, _ := normalMean(t, "y ~ normal(m, sd)", append(someHeights(), 40), 1)
	got, err := mcl.Compare(t.Context(), []mcl.Candidate{c}, mcl.CompareOptions{})
	if !errors.Is(err, mcl.ErrUntrusted) || got == nil || !strings.Contains(err.Error(), "observations: y[15]") {
		t.Errorf("got %v, %v", got, err)
	}
}

func BenchmarkCompare(b *testing.B) {
	c, _ := normalMean(b, "y ~ normal(m, sd)", slices.Repeat(someHeights(), 100), 1)
	for b.Loop() {
		if _, err := mcl.Compare(b.Context(), []mcl.Candidate{c}, mcl.CompareOptions{}); err != nil {
			b.Fatal(err)
		}
	}
}
