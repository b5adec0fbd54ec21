package sample_test

import (
	"context"
	"errors"
	"fmt"
	"math"
	"reflect"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/mcl-lang/mcl"
	"github.com/mcl-lang/mcl/diagnostic"
	. "github.com/mcl-lang/mcl/internal/mcltest"
	"github.com/mcl-lang/mcl/posterior"
)

func sampleText(ctx context.Context, source string, o mcl.SampleOptions) (*mcl.Posterior, error) {
	model, err := mcl.Compile("test.mcl", source)
	if err != nil {
		return nil, err
	}
	problem, err := model.Bind(context.WithoutCancel(ctx))
	if err != nil {
		return nil, err
	}
	o.Seed = 1
	return problem.Sample(ctx, o)
}

const (
	// Seven heads in ten under a flat prior: the posterior is beta(8, 4), and the evidence 1/11.
	coinText  = "data { y = 7 }\nprior { p ~ uniform(0, 1) }\nlikelihood { y ~ binomial(10, p) }\n"
	coinSD    = 0.13074409
	gammaText = "prior { x ~ gamma(2, 0.5) }\nproposal { x ~ exponential(0.25) }"
	groupText = `data { g = 1 + (1:2000) % 4; y = g + sin(1:2000) * 0.1 }
		prior { a: real[4] }
		likelihood { for i in 1:2000 { y[i] ~ normal(a[g[i]], 1) } }`
)

func TestMonteCarloAgainstClosedForms(t *testing.T) {
	none := math.NaN()
	for _, c := range []struct {
		title, method, source, name string
		mean, sd, logEvidence       float64
	}{
		{"hierarchy", "forward", "prior { m ~ normal(1, 3); x ~ normal(m, 4) }", "x", 1, 5, none},
		{
			"prior given after its use", "forward", "prior { m: real; x ~ normal(m, 4); m ~ normal(1, 3) }",
			"x", 1, 5, none,
		},
		{
			"walk", "forward",
			"prior { h: real[100]; h[1] ~ normal(0, 1); for t in 2:100 { h[t] ~ normal(h[t - 1] + 1, 1) } }",
			"h[100]", 99, 10, none,
		},
		{"coupled walks", "forward", `prior { a: real[20]; b: real[20]; a[1] ~ normal(0, 1); b[1] ~ normal(a[1], 1)
			for t in 2:20 { a[t] ~ normal(b[t - 1], 1); b[t] ~ normal(a[t], 1) } }`, "b[20]", 0, math.Sqrt(40), none},
		{
			"later prior, truncated", "forward", "prior { s: positive[12]; for i in 1:12 { s[i] ~ normal(0, 1) } }",
			"s[7]", math.Sqrt(2 / math.Pi), math.Sqrt(1 - 2/math.Pi), none,
		},
		{"discrete", "forward", "prior { r ~ gamma(3, 1); k ~ poisson(r) }", "k", 3, math.Sqrt(6), none},
		{
			"impossible arguments", "forward", "prior { s ~ uniform(-1, 1); x ~ normal(0, s) }",
			"s", 0.5, math.Sqrt(1.0 / 12), none,
		},
		{"gamma", "rejection", gammaText, "x", 4, math.Sqrt(8), 0},
		{"coin", "rejection", coinText, "p", 2.0 / 3, coinSD, -math.Log(11)},
		{
			"steps", "rejection", "prior { x ~ uniform(0, 2); target += log(1 + 2 * floor(x)) }",
			"x", 1.25, math.Sqrt(1.0/12 + 3.0/16), none,
		},
		{
			"discrete", "rejection", "prior { k ~ poisson(3) }\nproposal { k ~ geometric(0.25) }",
			"k", 3, math.Sqrt(3), 0,
		},
		{"coin", "importance", coinText, "p", 2.0 / 3, coinSD, -math.Log(11)},
		{
			"proposal past the bounds", "importance", coinText + "proposal { p ~ normal(0.6, 0.4) }", "p", 2.0 / 3,
			coinSD, -math.Log(11),
		},
		{
			"proposal below zero", "importance", "prior { x ~ exponential(1) }\nproposal { x ~ cauchy(0, 1) }",
			"x", 1, 1, 0,
		},
		{
			"flat prior", "importance", "prior { x: real; target += -x^2 / 2 }\nproposal { x ~ cauchy(0, 1) }",
			"x", 0, 1, none,
		},
		{"tied weights", "importance", "prior { x ~ normal(0, 1) }", "x", 0, 1, 0},
		{
			"ordered", "importance",
			"prior { x: ordered[2] ~ normal(0, 1) }\nproposal { for i in 1:2 { x[i] ~ normal(0, 2) } }",
			"x[2]", 1 / math.Sqrt(math.Pi), math.Sqrt(1 - 1/math.Pi), none,
		},
		{"groups in a loop", "sgld", groupText, "a[3]", 3, 1 / math.Sqrt(500), none},
		{
			"matrix", "sgld",
			"data { X = columns(ones(1000), (-1)^(1:1000)); y = X @ [1, 2] }\nprior { b: " +
				"real[2] }\nlikelihood { y ~ normal(X @ b, 1) }", "b[2]", 2, 1 / math.Sqrt(1000), none,
		},
	} {
		t.Run(c.method+" "+c.title, func(t *testing.T) {
			o := mcl.SampleOptions{Method: c.method, ESS: 5000, Threads: 1}
			if c.method == "sgld" {
				o.Batch = 20
			}
			if c.method == "forward" {
				o.Method = "auto"
			}
			post, err := sampleText(t.Context(), c.source, o)
			if err != nil {
				t.Fatal(err)
			}
			v := post.Summary()[slices.IndexFunc(post.Summary(), func(v posterior.Variable) bool {
				return v.Name == c.name
			})]
			saved := post.Variable(slices.Index(post.Names, c.name))
			for _, v := range []posterior.Variable{v, saved} {
				if post.Method != c.method || !(math.Abs(v.Mean-c.mean) < 0.07*c.sd && math.Abs(v.SD/c.sd-1) < 0.07) {
					t.Errorf("%s gives %g ± %g, want %g ± %g", post.Method, v.Mean, v.SD, c.mean, c.sd)
				}
			}
			if got := post.LogEvidence; (got == nil) != math.IsNaN(c.logEvidence) {
				t.Errorf("the log evidence is present: %v, want %g", got != nil, c.logEvidence)
			} else if got != nil && !(math.Abs(*got-c.logEvidence) < 0.05) {
				t.Errorf("the log evidence is %g, want %g", *got, c.logEvidence)
			}
			o.Threads = 3
			if again, _ := sampleText(t.Context(), c.source, o); !reflect.DeepEqual(again.Chains, post.Chains) {
				t.Error("threads changed the draws")
			}
		})
	}
}

func TestMonteCarloFailures(t *testing.T) {
	const x = "prior { x: real[2] ~ normal(0, 1) }\n"
	for _, c := range []struct {
		o            mcl.SampleOptions
		source, says string
		untrusted    bool
	}{
		{mcl.SampleOptions{Method: "forward"}, coinText, "would leave this out", false},
		{mcl.SampleOptions{Method: "forward"}, "prior { x: real; y ~ normal(x, 1) }", "flat prior", false},
		{
			mcl.SampleOptions{Method: "forward"}, "prior { a: real; b ~ normal(a, 1); a ~ normal(b, 1) }",
			"not been drawn yet", false,
		},
		{
			mcl.SampleOptions{Method: "forward"}, "prior { s ~ uniform(-2, -1); x ~ normal(0, s) }", "density is zero",
			false,
		},
		{mcl.SampleOptions{Method: "importance"}, x + "proposal { x[1] ~ normal(0, 2) }", "x[2] has no ~", false},
		{
			mcl.SampleOptions{Method: "importance"}, x + "proposal { x ~ normal(0, 2); x[1] ~ normal(0, 2) }",
			"already has a ~", false,
		},
		{mcl.SampleOptions{Method: "importance"}, x + "proposal { x ~ uniform(-1, 1) }", "whole range", false},
		{mcl.SampleOptions{Method: "importance", Draws: 200}, x + "proposal { x ~ normal(3, 0.5) }", "Pareto k", true},
		{mcl.SampleOptions{Method: "rejection"}, x + "proposal { x ~ normal(0, 0.9) }", "no envelope", false},
		{
			mcl.SampleOptions{Method: "rejection"}, "prior { x ~ gamma(0.5, 0.5) }\nproposal { x ~ exponential(1) }",
			"no envelope", false,
		},
		{mcl.SampleOptions{Method: "rejection", Bound: 1.4}, gammaText, "reached 1.472", true},
		{
			mcl.SampleOptions{Method: "sgld"},
			"data { y = sin(1:500) }\nprior { a ~ normal(0, 1) }\nlikelihood { y ~ normal(cumsum(exp(a * y)), 1) }",
			"one row at a time", false,
		},
	} {
		_, err := sampleText(t.Context(), c.source, c.o)
		if err == nil || !strings.Contains(err.Error(), c.says) || errors.Is(err, mcl.ErrUntrusted) != c.untrusted {
			t.Errorf("%s on %q: got %v, want %q", c.o.Method, c.source, err, c.says)
		}
	}
}

func TestMonteCarloStops(t *testing.T) {
	cancelled, cancel := context.WithCancel(t.Context())
	for _, method := range []string{"forward", "rejection", "importance"} {
		if _, err := sampleText(t.Context(), gammaText,
			mcl.SampleOptions{Method: method, MaxTime: time.Nanosecond}); !errors.Is(err, mcl.ErrUntrusted) {
			t.Errorf("%s at its time limit: %v", method, err)
		}
	}
	post, err := sampleText(cancelled, gammaText, mcl.SampleOptions{
		Method: "importance", Draws: 50000, Progress: func(mcl.Progress) { cancel() },
	})
	if !errors.Is(err, context.Canceled) || post.Len() == 0 || post.Len() == 50000 {
		t.Errorf("a cancelled run gives %v", err)
	}
}

// With a fixed step h, the variance of a standard normal comes to 1 / (1 - h/2).
func TestTextbookSGLD(t *testing.T) {
	post, err := sampleText(t.Context(), "prior { x ~ normal(0, 1) }",
		mcl.SampleOptions{Method: "sgld", Step: 0.5, Draws: 5000})
	if err != nil {
		t.Fatal(err)
	}
	if sd := post.Summary()[0].SD; math.Abs(sd*sd-4.0/3) > 0.04 ||
		!strings.Contains(strings.Join(post.Warnings, ""), "approximate") {
		t.Errorf("the variance is %g, and the warnings are %q", sd*sd, post.Warnings)
	}
}

func TestResampledDrawsAreWorthNoMoreThanTheirWeights(t *testing.T) {
	const vague = "prior { x: real[3] ~ normal(0, 10) }; likelihood { [1, 2, 3] ~ normal(x, 0.6) }"
	weighed, _ := sampleText(t.Context(), vague, mcl.SampleOptions{Method: "importance", Draws: 1000})
	read, err := mcl.Summarize(t.Context(), weighed.Draws)
	if !errors.Is(err, mcl.ErrUntrusted) {
		t.Errorf("the error is %v, want the draws to be untrusted", err)
	}
	WantNear(t, "the ESS", VariableOf(t, read, "x[1]").ESSBulk, VariableOf(t, weighed, "x[1]").ESSBulk, 1e-6)
}

func TestAnEventThatNoDrawHasHitIsNoAnswer(t *testing.T) {
	const ball = "prior { x: real[%d] ~ uniform(-1, 1) } predict { inside = sum(x^2) <= 1; none = 0 * x[1] }"
	post, _ := ProblemOf(t, fmt.Sprintf(ball, 30)).Sample(t.Context(), mcl.SampleOptions{Seed: 1, Draws: 500})
	if !post.Diagnostics.Has(diagnostic.NoHit) {
		t.Errorf("the faults are %q", post.Faults)
	}
	// One point in 28,000 is inside, so the first draws are too few.
	post = Must(ProblemOf(t, fmt.Sprintf(ball, 14)).Sample(t.Context(), mcl.SampleOptions{Seed: 1}))
	if VariableOf(t, post, "inside").Mean == 0 {
		t.Error("it has stopped without a hit")
	}
}

// The chance of s ones is in proportion to C(4, s) / s!.
func TestAPriorOnASumOfDiscreteParameters(t *testing.T) {
	problem := ProblemOf(t, "prior { z: int[4] ~ bernoulli(0.5); s = sum(z); s ~ poisson(1) }")
	for _, method := range []string{"auto", "importance"} {
		s := VariableOf(t, Must(problem.Sample(t.Context(), mcl.SampleOptions{Method: method, Seed: 1})), "s")
		WantNear(t, method, s.Mean, (4+6+2+4./24)/(8+4./6+1./24), 4.5*s.MCSEMean)
	}
}
