package sample_test

import (
	"errors"
	"fmt"
	"math"
	"strings"
	"testing"
	"time"

	"github.com/mcl-lang/mcl"
	"github.com/mcl-lang/mcl/diagnostic"
	. "github.com/mcl-lang/mcl/internal/mcltest"
)

// In each of these, chains that start near 0 and move locally agree on a wrong answer, or never agree.
func TestEachRegionGetsItsShare(t *testing.T) {
	// One observation of 3 with an error of 1, under a slope that is off, or on with an sd of 30.
	off, on := math.Exp(-4.5), math.Exp(-4.5/901)/math.Sqrt(901)
	for name, c := range map[string]struct {
		source string
		want   float64 // the mean of q
	}{
		"a period": {`data { x = sqrt(1:60) * 30; y = 3 * sin(2 * pi * x / 7.3) }
			prior { q ~ uniform(2, 500); a ~ normal(0, 5) }
			likelihood { y ~ normal(a * sin(2 * pi * x / q), 1) }`, 7.3},
		"a line far from 0": {`data { x = 5000:5200; y = exp(-((x - 5130) / 2)^2) }
			prior { q ~ uniform(0, 10000); h ~ normal(0, 1) }
			likelihood { y ~ normal(h * exp(-((x - q) / 2)^2), 0.05) }`, 5130},
		// Both ranges hold both periods, so the two ways to assign them have equal mass.
		"two waves": {`data { x = sqrt(1:80) * 30; y = 3 * sin(2 * pi * x / 7.3) + 2 * sin(2 * pi * x / 19) }
			prior { P ~ uniform(2, 50); Q ~ uniform(4, 200); a ~ normal(0, 5); b ~ normal(0, 5) }
			likelihood { y ~ normal(a * sin(2 * pi * x / P) + b * sin(2 * pi * x / Q), 0.5) }
			predict { q = P > Q }`, 0.5},
		"three lines": {`data { x = 1:200; y = exp(-((x - 30) / 2)^2) + exp(-((x - 90) / 2)^2) + exp(-((x - 170) / 2)^2) }
			prior { a ~ uniform(0, 200); b ~ uniform(0, 200); c ~ uniform(0, 200) }
			likelihood { y ~ normal(exp(-((x - a) / 2)^2) + exp(-((x - b) / 2)^2) + exp(-((x - c) / 2)^2), 0.05) }
			predict { q = a < b and b < c }`, 1.0 / 6},
		"two signs": {`prior { a ~ normal(0, 10) } likelihood { 25 ~ normal(a^2, 0.1) } predict { q = a > 0 }`, 0.5},
		"a spike": {`prior { q ~ bernoulli(0.5); b ~ normal(0, where(q, 30, 1e-6)) }
			likelihood { 3 ~ normal(b, 1) }`, on / (on + off)},
		"two switches": {`prior { z: int[2] ~ bernoulli(0.5); b: real[2] ~ normal(0, 30) }
			likelihood { [3, 3] ~ normal([[1, 1], [1, -1]] @ (z * b) / sqrt(2), 1); 0 ~ normal(0 * z[1] * z[2], 1) }
			predict { q = z[2] }`, 1 / (1 + math.Sqrt(901))},
		"a line that may be off": {`data { x = 5000:5200; y = 20 * exp(-((x - 5130) / 6)^2) + sin(x^2) / 5 }
			prior { q ~ bernoulli(0.5); at ~ normal(0, 1e5); h ~ half_normal(1000); s ~ half_normal(1) }
			likelihood { y ~ normal(q * h * exp(-((x - at) / 6)^2), s) }`, 1},
		// The data are a straight line, which a knee on either side of them fits alike.
		"a thin sheet": {`data { x = 1:30; y = 2 + x / 10 }
			prior { knee ~ normal(15.5, 1e3); a ~ normal(0, 1e5); b ~ normal(0, 100); c ~ normal(0, 1) }
			likelihood { y ~ normal(a + b * x + c * max(x - knee, 0), 0.1) } predict { q = knee < 15.5 }`, 0.5},
		// A knee within the data costs the vague c a factor of a billion, so it keeps to the prior's tail past them.
		"a cliff": {`data { x = (1:30) * 1e7; y = 2 + x / 1e8 }
			prior { knee ~ normal(3e8, 2e7); a ~ normal(0, 10); b ~ normal(0, 1e-7); c ~ normal(0, 100) }
			likelihood { y ~ normal(a + b * x + c * max(x - knee, 0), 0.1) } predict { q = (knee - 3e8) / 2e7 }`,
			math.Sqrt(2 / math.Pi)},
		"a rate under a prior that is all but improper": {`data { x = (1:9) * 1e6; y = exp(-x / 4e6) }
			prior { k ~ gamma(0.001, 10) } likelihood { y ~ normal(exp(-k * x), 1e-4) } predict { q = k * 1e6 }`, 0.25},
		"an angle": {`prior { a ~ uniform(-3.14, 3.14) } likelihood { [-1, 0] ~ normal([cos(a), sin(a)], 0.05) }
			predict { q = a > 0 }`, 0.5},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			for seed := range uint64(3) {
				post := Must(ProblemOf(t, c.source).Sample(t.Context(), mcl.SampleOptions{Seed: seed + 1}))
				q := VariableOf(t, post, "q")
				if math.Abs(q.Mean-c.want) > 4.5*q.MCSEMean+1e-5*c.want || post.Warnings != nil {
					t.Errorf("seed %d: %g ± %g, want %g; warnings %q", seed, q.Mean, q.MCSEMean, c.want, post.Warnings)
				}
			}
		})
	}
}

// The columns are orthogonal but for a large common shift, which the flat intercept takes up. So each indicator has
// the posterior that it would have alone.
func TestManyIndicatorsMoveWithWhatTheySwitch(t *testing.T) {
	const design = `data {
			H = [[1, 1], [1, -1]]
			W = [[H[1 + i % 2, 1 + j % 2] * H[1 + floor(i / 2) % 2, 1 + floor(j / 2) % 2] *
				H[1 + floor(i / 4), 1 + floor(j / 4)] for j in 1:7] for i in 0:7] / sqrt(8)
			X = W + 50
			y = W @ [0, 1, 2, 2.5, 3, 3.5, 6]
		}`
	for name, rest := range map[string]string{
		"a product": `prior { z: int[7] ~ bernoulli(0.5); a: real; b: real[7] ~ normal(0, 30) }
			likelihood { y ~ normal(a + X @ (z * b), 1) }`,
		"a spike": `prior { z: int[7] ~ bernoulli(0.5); a: real; b: real[7] ~ normal(0, where(z, 30, 1e-4)) }
			likelihood { y ~ normal(a + X @ b, 1) }`,
	} {
		post := Must(ProblemOf(t, design+rest).Sample(t.Context(), mcl.SampleOptions{Seed: 1}))
		for k, effect := range []float64{0, 1, 2, 2.5, 3, 3.5} {
			odds := math.Exp(effect*effect/2*(1-1.0/901)) / math.Sqrt(901)
			z := VariableOf(t, post, fmt.Sprintf("z[%d]", k+1))
			WantNear(t, name+", "+z.Name, z.Mean, odds/(1+odds), 4.5*z.MCSEMean)
		}
	}
}

// The count has no bound, so it cannot be summed out, and its next value needs another b.
func TestAValueThatCannotMoveIsNamed(t *testing.T) {
	post, _ := ProblemOf(t, `prior { n ~ poisson(0.5); b ~ normal(0, 10) } likelihood { 1 ~ normal((n + 1) * b, 1e-4) }`).
		Sample(t.Context(), mcl.SampleOptions{Seed: 1, Init: mcl.Data{"n": 0}})
	if !post.Diagnostics.Faults().Has(diagnostic.FrozenDiscrete) {
		t.Errorf("got %v", post.Diagnostics)
	}
}

func TestComponentsThatCanSwapAreKeptInOrder(t *testing.T) {
	post := Must(ProblemOf(t, `data { y = concat(fill(-10, 30), fill(0, 10), fill(10, 20)) }
		prior { w: simplex[3] ~ dirichlet([1, 1, 1]); mu: real[3] ~ normal(0, 10) }
		likelihood { y ~ mixture(w, [normal(mu[1], 1), normal(mu[2], 1), normal(mu[3], 1)]) }`).
		Sample(t.Context(), mcl.SampleOptions{Seed: 1}))
	for name, want := range map[string]float64{"mu[1]": -10, "mu[3]": 10, "w[1]": 31.0 / 63, "w[3]": 21.0 / 63} {
		WantNear(t, name, VariableOf(t, post, name).Mean, want, 0.03)
	}
	if !strings.Contains(post.Reason, "order of mu") {
		t.Errorf("the reason is %q", post.Reason)
	}
}

// Each row of counts gets a component to itself. Under a flat prior, all 946 ways to divide 42 are equally likely.
func TestComponentsThatAreSimplexesAreKeptInOrder(t *testing.T) {
	post := Must(ProblemOf(t, `data { y = [[40, 1, 1], [1, 1, 40]] }
		prior { p: simplex[2, 3] ~ dirichlet([1, 1, 1]) }
		likelihood { for r in 1:2 { y[r] ~ mixture([0.5, 0.5], [multinomial(p[1]), multinomial(p[2])]) } }`).
		Sample(t.Context(), mcl.SampleOptions{Seed: 1, Evidence: true}))
	one, other := VariableOf(t, post, "p[1,1]").Mean, VariableOf(t, post, "p[2,1]").Mean
	WantNear(t, "the lesser", min(one, other), 2.0/45, 0.005)
	WantNear(t, "the greater", max(one, other), 41.0/45, 0.005)
	WantNear(t, "the evidence", *post.LogEvidence, math.Log(0.5/946/946), 4.5**post.LogEvidenceSE)
	if !strings.Contains(post.Reason, "order of p") {
		t.Errorf("the reason is %q", post.Reason)
	}
}

func TestAnImproperPosteriorIsNamed(t *testing.T) {
	for _, c := range []struct{ source, want string }{
		{`prior { m ~ normal(0, 1); nu: positive } likelihood { [0.1, -1, 2] ~ student_t(nu, m, 1) }`, "nu"},
		{`prior { b: real } likelihood { [1, 1, 0] ~ bernoulli(logit=b * [1, 2, -1]) }`, "b"},
		{`prior { a: real; b: real } likelihood { [0, 0, 1, 1] ~ bernoulli(logit=a + b * [1, 2, 3, 4]) }`, "a b"},
		{`prior { a: real; b: real; c: real; d: real }
			likelihood { [3, 1, 4, 1] ~ poisson(log=a + b * [1, 1, 0, 0] + c * [0, 0, 1, 1] + d * [1, 2, 5, 3]) }`, "a b c"},
		{`prior { tau: positive; target += -log(tau); u: real[4] ~ normal(0, tau) }
			likelihood { [-9, 4, 12, -3] ~ normal(u, 0.5) }`, "tau"},
	} {
		post, err := ProblemOf(t, c.source).Sample(t.Context(), mcl.SampleOptions{Seed: 1})
		if !errors.Is(err, mcl.ErrUntrusted) || post.Diagnostics[0].Code != diagnostic.Improper ||
			strings.Join(post.Diagnostics[0].Variables, " ") != c.want {
			t.Errorf("%s: got %v", c.source, post.Diagnostics)
		}
	}
}

// The intercept and the slope have a correlation of -1 + 5e-14, but the ridge has an end.
func TestALongRidgeIsProper(t *testing.T) {
	post := Must(ProblemOf(t, `data { x = 1e7 + (-5:5); y = 2 * (-5:5) }
		prior { a: real; b: real } likelihood { y ~ normal(a + b * x, 1) }`).Sample(t.Context(), mcl.SampleOptions{Seed: 1}))
	b := VariableOf(t, post, "b")
	WantNear(t, "b", b.Mean, 2, 4.5*b.MCSEMean)
	WantNear(t, "its sd", b.SD, 1/math.Sqrt(110), 0.01)
}

func TestARunWithNoTimeSaysHowFarItCame(t *testing.T) {
	post, err := ProblemOf(t, `prior { m ~ normal(0, 1) } likelihood { 1 ~ normal(m, 1) }`).
		Sample(t.Context(), mcl.SampleOptions{MaxTime: time.Nanosecond})
	WantError(t, err, "before warm-up")
	if !post.TimedOut || post.Len() != 0 {
		t.Errorf("got %d draws, and TimedOut is %v", post.Len(), post.TimedOut)
	}
}
