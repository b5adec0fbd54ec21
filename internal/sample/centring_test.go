package sample_test

import (
	"math"
	"testing"

	"github.com/mcl-lang/mcl"
	. "github.com/mcl-lang/mcl/internal/mcltest"
)

// With the effects integrated out, the counts are geometric in p, whose posterior is then beta(2 + 4, 2 + 12).
func TestAnEffectWithAnExponentialPriorNeedsNoData(t *testing.T) {
	problem := ProblemOf(t, `data { y: int[N] }
		prior { p ~ beta(2, 2); a: real[N] ~ exponential(p / (1 - p)) } likelihood { y ~ poisson(a) }`,
		mcl.Data{"y": []float64{3, math.NaN(), 0, 7, math.NaN(), 2}})
	post := Must(problem.Sample(t.Context(), mcl.SampleOptions{Seed: 1}))
	p := VariableOf(t, post, "p")
	WantNear(t, "p", p.Mean, 0.3, 4.5*p.MCSEMean)
}
