package sample_test

import (
	"math"
	"testing"

	"gonum.org/v1/gonum/stat"

	"github.com/mcl-lang/mcl"
	. "github.com/mcl-lang/mcl/internal/mcltest"
)

// For a unit oscillator, BAOAB's momentum has the variance 1 - h²/4, and its position the autocorrelation time
// 4 tanh(γh/2) / h² (Leimkuhler and Matthews 2013).
func TestTheMomentaAndTheTimeOfAnOscillator(t *testing.T) {
	problem := ProblemOf(t, "prior { q ~ normal(0, 1) }")
	options := mcl.SampleOptions{
		Method: "baoab", Step: 0.5, Friction: 0.2, Unadjusted: true, Momenta: true, Draws: 20_000, Seed: 1,
	}
	post := Must(problem.Sample(t.Context(), options))
	WantNear(t, "the variance of the momentum", stat.Variance(post.Column("momentum_1__"), nil), 0.9375, 0.025)
	WantNear(t, "the autocorrelation time", VariableOf(t, post, "q").IAT, 16*math.Tanh(0.05), 0.12)
	options.Step = 0
	WantError(t, ErrorOf(problem.Sample(t.Context(), options)), "only at a fixed step")
}
