package fit_test

import (
	"math"
	"slices"
	"testing"

	"github.com/mcl-lang/mcl"
	"github.com/mcl-lang/mcl/diagnostic"
	. "github.com/mcl-lang/mcl/internal/mcltest"
)

// fitOfLogs fits data whose logs are 0, 1, 2 and 5, with a mean of 2 and a variance of 3.5.
func fitOfLogs(t *testing.T, likelihood string) *mcl.Fit {
	const blocks = "data { y = exp([0, 1, 2, 5]); z = log(y) } prior { m: real; s: positive }"
	return Must(ProblemOf(t, blocks+" likelihood {"+likelihood+"}").Fit(t.Context(), mcl.FitOptions{Seed: 1}))
}

func withholdsACriterion(fit *mcl.Fit) bool {
	return slices.ContainsFunc(fit.Diagnostics, func(d diagnostic.Diagnostic) bool {
		return d.Code == diagnostic.NoCriterion
	})
}

// leastDeviance is that of the data: the normal deviance of the logs, and twice their sum for the Jacobian.
func leastDeviance() float64 { return 4*(math.Log(2*math.Pi*3.5)+1) + 2*8 }

func TestCriteriaAreOfTheDataWhateverTheLeftSide(t *testing.T) {
	deviance := leastDeviance()
	for _, likelihood := range []string{
		"y ~ lognormal(m, s)", "log(y) ~ normal(m, s)", "for i in 1:4 { log(y[i]) ~ normal(m, s) }",
		"z ~ normal(m, s)", "w = log(y); w ~ normal(m, s)", "1 - 3 * log(y) ~ normal(m, s)",
		"sqrt(y) ~ lognormal(m, s)", "log(y[:2]) ~ normal(m, s); y[3:] ~ lognormal(m, s)",
		"target += logpdf(lognormal(m, s), y)", "log(y) ~ normal(m, s); target += -log(y)",
	} {
		t.Run(likelihood, func(t *testing.T) {
			fit := fitOfLogs(t, likelihood)
			WantNear(t, "the log likelihood", fit.LogLikelihood, -deviance/2, 1e-8)
			WantNear(t, "AIC", fit.AIC, deviance+4, 1e-8)
			WantNear(t, "BIC", fit.BIC, deviance+2*math.Log(4), 1e-8)
			if withholdsACriterion(fit) {
				t.Error(fit.Warnings)
			}
		})
	}
}

func TestALeftSideThatCannotBeUndoneHasNoCriteria(t *testing.T) {
	for _, left := range []string{"abs(y - 3)", "y + log(y)", "round(y)", "min(y, 5)"} {
		fit := fitOfLogs(t, left+" ~ normal(m, s)")
		if !math.IsNaN(fit.AIC) || !math.IsNaN(fit.BIC) || !withholdsACriterion(fit) {
			t.Errorf("%s: AIC is %v and BIC is %v, with the warnings %q", left, fit.AIC, fit.BIC, fit.Warnings)
		}
	}
}

func TestObservationsThatCannotBeCountedHaveNoBIC(t *testing.T) {
	fit := fitOfLogs(t, "target += -sum((z - m)^2) / (2 * s^2) - 4 * log(s * sqrt(2 * pi)) - sum(z)")
	WantNear(t, "AIC", fit.AIC, leastDeviance()+4, 1e-8)
	if !math.IsNaN(fit.BIC) || fit.Observations != 0 || !withholdsACriterion(fit) {
		t.Errorf("BIC is %v of %d observations, with the warnings %q", fit.BIC, fit.Observations, fit.Warnings)
	}
}

func TestTheJacobianIsNotOfAPredictor(t *testing.T) {
	// The residuals of y are ±1, and the weights multiply to 1.
	const data = "data { w = [2, 0.5, 4, 0.25]; x = [1, 1, 1, 1]; y = 3 * x + [1, -1, -1, 1] } prior { m: real }"
	for _, likelihood := range []string{
		"y ~ normal(m * x, 1)",
		"w * y ~ normal(w * m * x, w)",
		"y * w ~ normal(w * m * x, w)",
		"mu = w * m * x; w * y ~ normal(mu, w)",
	} {
		fit := Must(ProblemOf(t, data+" likelihood {"+likelihood+"}").Fit(t.Context(), mcl.FitOptions{}))
		WantNear(t, likelihood, fit.LogLikelihood, -2-2*math.Log(2*math.Pi), 1e-8)
	}
}
