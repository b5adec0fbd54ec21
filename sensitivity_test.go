package mcl_test

import (
	"fmt"
	"math"
	"testing"

	"gonum.org/v1/gonum/stat/distuv"

	"github.com/mcl-lang/mcl"
	. "github.com/mcl-lang/mcl/internal/mcltest"
)

// normalSensitivity integrates the distance between exact posteriors, over the range that the draws cover.
func normalSensitivity(posterior func(power float64) distuv.Normal) (rate float64) {
	base := posterior(1)
	for _, power := range []float64{1 / 1.01, 1.01} {
		greatest := 0.0
		for _, tail := range []func(distuv.Normal, float64) float64{distuv.Normal.CDF, distuv.Normal.Survival} {
			var divergence, bound float64
			for z := -4.0; z < 4; z += 0.01 {
				p, q := tail(base, base.Mu+z*base.Sigma), tail(posterior(power), base.Mu+z*base.Sigma)
				divergence, bound = divergence+p*math.Log2(2*p/(p+q))+q*math.Log2(2*q/(p+q)), bound+p+q
			}
			greatest = max(greatest, math.Sqrt(divergence/bound))
		}
		rate += greatest / (2 * math.Log2(1.01))
	}
	return rate
}

func TestSensitivityIsThatOfTheExactPosteriors(t *testing.T) {
	for _, c := range []struct {
		priorSD, y float64
		finding    string
	}{{30, 1, ""}, {1, 6, "the prior and the data pull apart"}, {0.1, 1, "the prior outweighs the data"}} {
		// An effect's prior is not scaled, and this one leaves m alone.
		problem := ProblemOf(t, fmt.Sprintf(`data { y = %g }; prior { m ~ normal(0, %g); u: real[9] ~ normal(m, 1) }
			likelihood { y ~ normal(m, 1) }`, c.y, c.priorSD))
		post := Must(problem.Sample(t.Context(), mcl.SampleOptions{Seed: 1, Draws: 1000}))
		got := Must(problem.Sensitivity(t.Context(), post))[0]
		exact := func(ofPrior, ofData float64) distuv.Normal {
			precision := ofPrior/(c.priorSD*c.priorSD) + ofData
			return distuv.Normal{Mu: ofData * c.y / precision, Sigma: 1 / math.Sqrt(precision)}
		}
		prior := normalSensitivity(func(power float64) distuv.Normal { return exact(power, 1) })
		likelihood := normalSensitivity(func(power float64) distuv.Normal { return exact(1, power) })
		WantNear(t, "prior", got.Prior/prior, 1, 0.12)
		WantNear(t, "likelihood", got.Likelihood/likelihood, 1, 0.12)
		if got.Finding() != c.finding {
			t.Errorf("%+v shows %q, want %q", got, got.Finding(), c.finding)
		}
	}
}
