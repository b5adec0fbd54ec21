package compare_test

import (
	"errors"
	"math"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"
	"time"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/stat"
	"gonum.org/v1/gonum/stat/combin"
	"gonum.org/v1/gonum/stat/distuv"

	"github.com/mcl-lang/mcl"
	. "github.com/mcl-lang/mcl/internal/mcltest"
	"github.com/mcl-lang/mcl/posterior"
)

// normalMean is y ~ normal(m, sd) with a flat prior: a candidate with exact draws, and each y's exact density given
// the rest.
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
	c.Problem = ProblemOf(t, "data { y: real[N]; sd: real; z = log(y) } prior { m: real } likelihood {"+likelihood+"}",
		mcl.Data{"y": y, "sd": sd})
	c.Posterior = &mcl.Posterior{Draws: &posterior.Draws{Names: []string{"m"}, Chains: [][]float64{draws}}}
	return c, exact
}

func someHeights() []float64 {
	return []float64{4.1, 5.3, math.NaN(), 6.2, 4.8, 3.7, 5.5, 5.1, 6.9, 4.4, 5.8, 3.2, 5, 4.6}
}

func TestCompareMatchesExactLeaveOneOut(t *testing.T) {
	wide, wideExact := normalMean(t, "y ~ normal(m, sd)", someHeights(), 2)
	narrow, narrowExact := normalMean(t,
		"for i in 1:N { j = N + 1 - i; if j > 4 { y[j] ~ normal(m, sd) } }; y[:4] ~ normal(m, sd)", someHeights(), 1)
	got, err := mcl.Compare(t.Context(), []mcl.Candidate{wide, narrow},
		mcl.CompareOptions{Sample: mcl.SampleOptions{Threads: 1}})
	if err != nil {
		t.Fatal(err)
	}
	for i, exact := range [][]float64{wideExact, narrowExact} {
		if !floats.EqualApprox(got.Models[i].Pointwise, exact, 0.01) {
			t.Errorf("model %d: got %v, want %v", i, got.Models[i].Pointwise, exact)
		}
	}
	diff, s := floats.SubTo(slices.Clone(wideExact), wideExact, narrowExact), got.Models[0]
	if se := math.Sqrt(13 * stat.Variance(diff, nil)); math.Abs(s.Diff-floats.Sum(diff)) > 0.05 ||
		math.Abs(s.SEDiff-se) > 0.03 || s.Observation(2) != "y[4]" {
		t.Errorf("got %+v, want a difference of %v ± %v", s, floats.Sum(diff), se)
	}
	inBlocks, err := mcl.Compare(t.Context(), []mcl.Candidate{narrow}, mcl.CompareOptions{
		Sample: mcl.SampleOptions{Threads: 3}, MaxBytes: 12_000,
	})
	if err != nil || !slices.Equal(inBlocks.Models[0].Pointwise, got.Models[1].Pointwise) {
		t.Errorf("blocks or threads change the result (%v)", err)
	}
}

func TestCompareMatchesObservations(t *testing.T) {
	for _, c := range []struct{ first, second, says string }{
		{"log(y) ~ normal(m, 9)", "z ~ normal(m, 9)", ""},
		{"y ~ normal(m, 9)", "if m > 5 { y ~ normal(m, 9) } else { y ~ normal(m, 9) }", ""},
		{"y[4:] ~ normal(m, 9)", "target += logpdf(normal(m, 9), y[4:])", ""},
		{
			"y[4:] ~ normal(m, 9)",
			"for i in 4:N { own = [m, m][:1 + i % 2]; target += logpdf(normal(own[1], 9), y[i]) }", "",
		},
		{"y ~ lognormal(m, 9)", "log(y) ~ normal(m, 9)", ""},
		{"y ~ normal(m, 9)", "abs(y - 1) ~ normal(m, 9)", "observations differ"},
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

func TestAnOutlierIsMendedOrNamed(t *testing.T) {
	c, exact := normalMean(t, "y ~ normal(m, sd)", append(someHeights(), 40), 1)
	got := Must(mcl.Compare(t.Context(), []mcl.Candidate{c}, mcl.CompareOptions{}))
	// Its posterior lies 9 standard deviations from that without it, so one refit would not do.
	if s := got.Models[0]; math.Abs(s.Pointwise[13]-exact[13]) > 4*s.MCSE || s.MCSE > 0.2 || s.Refits < 3 {
		t.Errorf("got %+v, want %v", s, exact)
	}
	for says, options := range map[string]mcl.CompareOptions{
		"too high":   {NoRefits: true},
		"time limit": {Sample: mcl.SampleOptions{MaxTime: time.Nanosecond}},
	} {
		got, err := mcl.Compare(t.Context(), []mcl.Candidate{c}, options)
		if !errors.Is(err, mcl.ErrUntrusted) || got.Models[0].Refits > 0 {
			t.Fatalf("got %v, %v", got, err)
		}
		WantError(t, err, "observations: y[15]")
		WantError(t, err, says)
	}
}

// With no other unknowns, leave-one-out densities follow from listing every value of the labels.
func TestCompareSumsOutLabels(t *testing.T) {
	y, mean := []float64{-3.2, 2.9, 0.3, 3.4}, func(z int) float64 { return 6*float64(z) - 3 }
	normal := func(x, mean float64) float64 { return distuv.Normal{Mu: mean, Sigma: 1}.Prob(x) }
	chance := func(z int, p float64) float64 { return distuv.Bernoulli{P: p}.Prob(float64(z)) }
	for _, c := range []struct {
		name, prior, likelihood string
		// The densities of label i given those before it, and of observation i.
		label, observation func(z []int, i int) float64
	}{
		{
			"a label for each row, which is not saved", "_z: int[4] ~ bernoulli(0.3); z = _z",
			"y ~ normal(6 * z - 3, 1)",
			func(z []int, i int) float64 { return chance(z[i], 0.3) }, func(z []int, i int) float64 {
				return normal(y[i], mean(z[i]))
			},
		},
		{
			"labels that rows share, and that can rule a row out", "z: int[4] ~ bernoulli(0.3)",
			"for i in 1:4 { (y[i] > 3) ~ bernoulli(0.6 * z[ceil(i / 2)]) }",
			func(z []int, i int) float64 { return chance(z[i], 0.3) }, func(z []int, i int) float64 {
				return chance(i/3, 0.6*float64(z[i/2]))
			},
		},
		{
			"a chain of labels",
			"z: int(0, 1)[4]; z[1] ~ bernoulli(0.2); for i in 2:4 { z[i] ~ bernoulli(0.2 + 0.5 * z[i - 1]) }",
			"y ~ normal(6 * z - 3, 1)",
			func(z []int, i int) float64 { return chance(z[i], 0.2+0.5*float64(min(i, 1)*z[max(i-1, 0)])) },
			func(z []int, i int) float64 { return normal(y[i], mean(z[i])) },
		},
	} {
		t.Run(c.name, func(t *testing.T) {
			evidence := func(without ...int) (total float64) {
				for _, z := range combin.Cartesian([]int{2, 2, 2, 2}) {
					joint := 1.0
					for i := range y {
						joint *= c.label(z, i)
						if !slices.Contains(without, i) {
							joint *= c.observation(z, i)
						}
					}
					total += joint
				}
				return total
			}
			blocks := "prior {" + c.prior + "} likelihood {" + c.likelihood + "}"
			problem := ProblemOf(t, "data { y: real[4]; g = [1, 1, 2, 2] }"+blocks, mcl.Data{"y": y})
			given := func(without ...int) float64 { return evidence() / evidence(without...) }
			for _, mode := range []struct {
				options mcl.CompareOptions
				want    []float64
			}{
				{mcl.CompareOptions{}, []float64{given(0), given(1), given(2), given(3)}},
				{mcl.CompareOptions{LeaveOut: "g"}, []float64{given(0, 1), given(2, 3)}},
				{mcl.CompareOptions{Score: mcl.ByFuture}, []float64{evidence(3) / evidence(2, 3), given(3)}},
			} {
				mode.options.Sample = mcl.SampleOptions{Seed: 1, ESS: 8000}
				got := Must(mcl.Compare(t.Context(), []mcl.Candidate{{Problem: problem}}, mode.options)).Models[0]
				for i, want := range mode.want {
					if math.Abs(got.Pointwise[i]-math.Log(want)) > max(0.03, 4*got.MCSE) {
						t.Errorf("%s scores %v, want %v", got.Observation(i), got.Pointwise[i], math.Log(want))
					}
				}
			}
		})
	}
}

func TestCompareSaysWhatItCannotSee(t *testing.T) {
	for _, c := range []struct{ blocks, fault, warning string }{
		{
			"prior { m: real(max(y), inf) } likelihood { y ~ uniform(0, m) }",
			"within a bound that depends on parameters", "",
		},
		{"prior { m: real(top, inf) } likelihood { target += logpdf(uniform(0, m), y) }", "within a bound", ""},
		{"prior { m: real(top, inf) } likelihood { target += 0 * y - log(m) }", "", "a bound of m comes from"},
		{"prior { m ~ normal(mean(y), 9) } likelihood { y ~ von_mises(m, 0.1) }", "", ""},
		{"prior { m: real } likelihood { y[1] ~ normal(m, 90) }", "", "only one observation"},
	} {
		candidate, _ := normalMean(t, "", someHeights(), 0.1)
		candidate.Problem = ProblemOf(t, "data { y: real[N]; top = max(y) }"+c.blocks, mcl.Data{"y": []int{1, 2, 3}})
		got, err := mcl.Compare(t.Context(), []mcl.Candidate{candidate}, mcl.CompareOptions{})
		if got == nil {
			t.Fatal(err)
		}
		says := func(texts []string, want string) bool {
			return (texts == nil) == (want == "") && strings.Contains(strings.Join(texts, ""), want)
		}
		if !says(got.Faults, c.fault) || !says(got.Warnings, c.warning) || strings.Contains(got.String(), "NaN") {
			t.Errorf("%s gives\n%v\nwith the faults %q and the warnings %q", c.blocks, got, got.Faults, got.Warnings)
		}
	}
}

func TestCompareWarnsOfCountsThatItCannotSum(t *testing.T) {
	problem := ProblemOf(t, "data { y: int[2] } prior { n: int[2] ~ poisson(9) } likelihood { y ~ binomial(n, 0.1) }",
		mcl.Data{"y": []int{1, 0}})
	got, err := mcl.Compare(t.Context(), []mcl.Candidate{{Problem: problem}},
		mcl.CompareOptions{Sample: mcl.SampleOptions{Seed: 1}})
	if got == nil || !strings.Contains(strings.Join(got.Warnings, ""), "n has too many values") {
		t.Errorf("got %+v, %v", got, err)
	}
}

func TestAMultivariateObservationIsNamedAsARow(t *testing.T) {
	c, _ := normalMean(t, "", someHeights(), 1)
	c.Problem = ProblemOf(t,
		"data { Y: real[2, 2] } prior { m: real } likelihood { Y ~ mvnormal([m, m], 99 * eye(2)) }",
		mcl.Data{"Y": [][]int{{1, 2}, {3, 4}}})
	if got, err := mcl.Compare(t.Context(), []mcl.Candidate{c}, mcl.CompareOptions{}); err != nil ||
		got.Models[0].Observation(1) != "Y[2]" {
		t.Errorf("got %v, %v", got, err)
	}
}

func TestAComparisonShowsNoNegativeZero(t *testing.T) {
	if text := (&mcl.Comparison{Models: []mcl.Score{{Diff: -0.01, MaxParetoK: -0.001}}}).String(); strings.Contains(
		text, "-0") {
		t.Error(text)
	}
}
