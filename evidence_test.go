package mcl_test

import (
	"errors"
	"math"
	"strings"
	"testing"

	"gonum.org/v1/gonum/mathext"
	"gonum.org/v1/gonum/stat"
	"gonum.org/v1/gonum/stat/distuv"

	"github.com/mcl-lang/mcl"
	"github.com/mcl-lang/mcl/diagnostic"
	. "github.com/mcl-lang/mcl/internal/mcltest"
	"github.com/mcl-lang/mcl/posterior"
)

// sharedMeanEvidence is the log density of y ~ normal(m, 1), where m ~ normal(0, width) is integrated out.
func sharedMeanEvidence(width float64, y ...float64) float64 {
	n, sum, squares := float64(len(y)), 0.0, 0.0
	for _, x := range y {
		sum, squares = sum+x, squares+x*x
	}
	inflation := 1 + n*width*width
	return -(n*math.Log(2*math.Pi) + math.Log(inflation) + squares - width*width*sum*sum/inflation) / 2
}

const (
	threeValues = "data { y = [1.2, 0.4, 2.0] } "
	sharedMean  = " likelihood { y ~ normal(m, 1) }"
	coin        = "data { k = 7 } likelihood { k ~ binomial(10, p) }"
)

func withPrior(source, prior string) string {
	return strings.Replace(source, " likelihood {", " prior { "+prior+" } likelihood {", 1)
}

func meanUnder(prior string) string { return withPrior(threeValues+sharedMean, prior) }

// mixtureEvidence sums over the ways to share the values between two components whose means are normal(0, 3).
func mixtureEvidence(y ...float64) float64 {
	total := 0.0
	for labels := range 1 << len(y) {
		var parts [2][]float64
		for i, x := range y {
			parts[labels>>i&1] = append(parts[labels>>i&1], x)
		}
		total += math.Exp(sharedMeanEvidence(3, parts[0]...) + sharedMeanEvidence(3, parts[1]...))
	}
	return math.Log(total) - float64(len(y))*math.Ln2
}

func TestTheEvidenceMatchesClosedForms(t *testing.T) {
	conjugate := sharedMeanEvidence(2, 1.2, 0.4, 2)
	betaBinomial := math.Log(120) + mathext.Lbeta(2+7, 3+3) - mathext.Lbeta(2, 3)
	// Unordered, the two means would be normal(y / 2, √½) given y, so their difference would be normal(0.5, 1).
	ordered := sharedMeanEvidence(1, 0) + sharedMeanEvidence(1, 1) + math.Log(2*distuv.UnitNormal.CDF(0.5))
	const clusters = "data { y = [-3.1, -2.4, -2.9, 2.2, 3.3, 2.7] } " +
		"likelihood { y ~ mixture([0.5, 0.5], [normal(m[1], 1), normal(m[2], 1)]) }"
	mixture := mixtureEvidence(-3.1, -2.4, -2.9, 2.2, 3.3, 2.7)
	const positives = "data { y = exp([1.2, 0.4, 2.0]) } prior { m ~ normal(0, 2) } "
	for _, c := range []struct {
		name, method, source string
		want                 float64
	}{
		{"normal", "", meanUnder("m ~ normal(0, 2)"), conjugate},
		{"normal by temper", "temper", meanUnder("m ~ normal(0, 2)"), conjugate},
		{"normal by metropolis", "metropolis", meanUnder("m ~ normal(0, 2)"), conjugate},
		{"normal by importance", "importance", meanUnder("m ~ normal(0, 2)"), conjugate},
		{"beta-binomial", "", withPrior(coin, "p ~ beta(2, 3)"), betaBinomial},
		{"beta-binomial by rejection", "rejection", withPrior(coin, "p ~ beta(2, 3)"), betaBinomial},
		{
			"ordered pair", "",
			"data { y = [0, 1] } prior { m: ordered[2] ~ normal(0, 1) } likelihood { y ~ normal(m, 1) }", ordered,
		},
		{
			// The sum is the same in all 3! orders, and is normal(0, √3).
			"ordered triple", "",
			"data { y = 1.5 } prior { m: ordered[3] ~ normal(0, 1) } likelihood { y ~ normal(sum(m), 1) }",
			sharedMeanEvidence(math.Sqrt(3), 1.5),
		},
		{"swappable components", "", withPrior(clusters, "m: real[2] ~ normal(0, 3)"), mixture},
		{"ordered components", "", withPrior(clusters, "m: ordered[2] ~ normal(0, 3)"), mixture},
		{"lognormal", "", positives + "likelihood { y ~ lognormal(m, 1) }", conjugate - 3.6},
		{"log on the left", "", positives + "likelihood { log(y) ~ normal(m, 1) }", conjugate - 3.6},
		{"unnormalised prior", "", meanUnder("m: real; target += 5 - m^2 / 8"), conjugate},
		{"bounds alone", "", withPrior(coin, "q: real(0, 4); p = q / 4"), -math.Log(11)},
		{
			"truncated prior", "", meanUnder("m: positive ~ normal(0, 2)"),
			conjugate + math.Log(2*distuv.UnitNormal.CDF(3.6/math.Sqrt(3.25))),
		},
		{
			"summed switch", "",
			threeValues + "prior { z ~ bernoulli(0.3); m ~ normal(0, 2) } likelihood { y ~ normal(z * m, 1) }",
			math.Log(0.3*math.Exp(conjugate) + 0.7*math.Exp(sharedMeanEvidence(0, 1.2, 0.4, 2))),
		},
	} {
		t.Run(c.name, func(t *testing.T) {
			options := mcl.SampleOptions{Method: c.method, Evidence: true, Seed: 1}
			post, err := ProblemOf(t, c.source).Sample(t.Context(), options)
			if err != nil {
				t.Fatal(err)
			}
			se := *post.LogEvidenceSE
			if !(se < 0.04) {
				t.Errorf("the standard error is %g", se)
			}
			// A normal posterior leaves only rounding.
			WantNear(t, "the log evidence", *post.LogEvidence, c.want, 4*se+1e-9)
		})
	}
}

func TestTheErrorOfTheEvidenceIsItsScatter(t *testing.T) {
	problem, want := ProblemOf(t, withPrior(coin, "p ~ beta(1, 1)")), -math.Log(11)
	for _, method := range []string{"auto", "importance", "rejection"} {
		var scores []float64
		for seed := range uint64(40) {
			post := Must(problem.Sample(t.Context(), mcl.SampleOptions{Method: method, Evidence: true, Seed: seed + 1}))
			scores = append(scores, (*post.LogEvidence-want) / *post.LogEvidenceSE)
		}
		mean, sd := stat.MeanStdDev(scores, nil)
		WantNear(t, "the mean z-score of "+method, mean, 0, 0.6)
		WantNear(t, "the sd of the z-scores of "+method, sd, 1, 0.4)
	}
}

func byEvidence(options mcl.SampleOptions) mcl.CompareOptions {
	return mcl.CompareOptions{Score: mcl.ByEvidence, Sample: options}
}

func TestBayesFactors(t *testing.T) {
	wide, narrow := ProblemOf(t, meanUnder("m ~ normal(0, 10)")), ProblemOf(t, meanUnder("m ~ normal(0, 2)"))
	given := Must(narrow.Sample(t.Context(), mcl.SampleOptions{Method: "importance", Seed: 1, Draws: 2000}))
	candidates := []mcl.Candidate{{Name: "wide", Problem: wide}, {Name: "narrow", Problem: narrow, Posterior: given}}
	c := Must(mcl.Compare(t.Context(), candidates, byEvidence(mcl.SampleOptions{Seed: 1})))
	worse, best := c.Models[0], c.Models[1]
	want := sharedMeanEvidence(10, 1.2, 0.4, 2) - sharedMeanEvidence(2, 1.2, 0.4, 2)
	WantNear(t, "the log Bayes factor", worse.LogBayesFactor, want, 4*worse.LogBayesFactorSE)
	WantNear(t, "its error", worse.LogBayesFactorSE, math.Hypot(worse.LogEvidenceSE, *given.LogEvidenceSE), 1e-15)
	WantNear(t, "the probability", worse.Probability, 1/(1+math.Exp(-want)), 0.01)
	WantNear(t, "the sum of the probabilities", worse.Probability+best.Probability, 1, 1e-15)
	if best.LogEvidence != *given.LogEvidence || best.LogBayesFactor != 0 || best.LogBayesFactorSE != 0 {
		t.Errorf("the best model has %+v", best)
	}
	if rows := strings.Split(c.String(), "\n"); !strings.HasPrefix(rows[1], "narrow") {
		t.Errorf("the best is not first in\n%s", c)
	}
}

func TestAPointHypothesisHasItsLikelihood(t *testing.T) {
	const data = "data { y = exp([1.2, 0.4, 2.0]) } "
	c := Must(mcl.Compare(t.Context(), []mcl.Candidate{
		{Problem: ProblemOf(t, data+"likelihood { log(y) ~ normal(0, 1) }")},
		{Problem: ProblemOf(t, data+"prior { m ~ normal(0, 2) } likelihood { y ~ lognormal(m, 1) }")},
	}, byEvidence(mcl.SampleOptions{Seed: 1})))
	null := sharedMeanEvidence(0, 1.2, 0.4, 2)
	WantNear(t, "the log evidence", c.Models[0].LogEvidence, null-3.6, 1e-12)
	WantNear(t, "the log Bayes factor", c.Models[0].LogBayesFactor, null-sharedMeanEvidence(2, 1.2, 0.4, 2), 0.05)

	impossible := []mcl.Candidate{{Problem: ProblemOf(t, "data { k = 7 } likelihood { k ~ binomial(10, 0) }")}}
	WantError(t, ErrorOf(mcl.Compare(t.Context(), impossible, byEvidence(mcl.SampleOptions{}))), "is -Inf")
}

func TestEvidenceIsRefusedBeforeAnyModelIsSampled(t *testing.T) {
	sound := ProblemOf(t, meanUnder("m ~ normal(0, 2)"))
	unweighed := Must(sound.Sample(t.Context(), mcl.SampleOptions{Seed: 1}))
	otherData := strings.Replace(meanUnder("m ~ normal(0, 2)"), "0.4", "0.5", 1)
	unsummed := threeValues + "prior { n ~ poisson(3) } likelihood { y ~ normal(n, 1) }"
	for message, second := range map[string]mcl.Candidate{
		"m has a flat prior":     {Problem: ProblemOf(t, meanUnder("m: real"))},
		"y[2]":                   {Problem: ProblemOf(t, otherData)},
		"n cannot be summed out": {Problem: ProblemOf(t, unsummed)},
		"has no evidence":        {Problem: sound, Posterior: unweighed},
	} {
		options := mcl.SampleOptions{Seed: 1, Stream: func(int, *posterior.Draws) { t.Error("a model was sampled") }}
		_, err := mcl.Compare(t.Context(), []mcl.Candidate{{Problem: sound}, second}, byEvidence(options))
		WantError(t, err, message)
	}
	for message, options := range map[string]mcl.CompareOptions{
		`no score called "bic"`: {Score: "bic"},
		"set Score":             {Sample: mcl.SampleOptions{Evidence: true}},
	} {
		WantError(t, ErrorOf(mcl.Compare(t.Context(), []mcl.Candidate{{Problem: sound}}, options)), message)
	}
}

func TestOneDoubtfulEvidenceWithholdsTheRanking(t *testing.T) {
	sound := meanUnder("m ~ normal(0, 2)")
	for name, source := range map[string]string{
		"too few draws":   sound + " infer { draws = 5 }",
		"too few weights": meanUnder("m ~ normal(0, 100)") + " infer { method = importance; draws = 20 }",
	} {
		candidates := []mcl.Candidate{{Problem: ProblemOf(t, sound)}, {Name: name, Problem: ProblemOf(t, source)}}
		c, err := mcl.Compare(t.Context(), candidates, byEvidence(mcl.SampleOptions{Seed: 1}))
		if !errors.Is(err, mcl.ErrUntrusted) || !c.Diagnostics.Has(diagnostic.UnsureEvidence) {
			t.Fatalf("with %s the error is %v", name, err)
		}
		first := c.Models[0]
		WantNear(t, "the sound evidence", first.LogEvidence, sharedMeanEvidence(2, 1.2, 0.4, 2), 0.08)
		if !math.IsNaN(first.Probability) || !math.IsNaN(first.LogBayesFactor) {
			t.Errorf("with %s the first model is ranked: %+v", name, first)
		}
	}
}
