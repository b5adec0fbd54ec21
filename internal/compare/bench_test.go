package compare_test

import (
	"fmt"
	"math/rand/v2"
	"testing"

	"github.com/mcl-lang/mcl"
	. "github.com/mcl-lang/mcl/internal/mcltest"
)

// BenchmarkCompare times the scoring of draws that are given, in each mode and by each method.
func BenchmarkCompare(b *testing.B) {
	const (
		byGroup = "y ~ normal(m + a[g], s)"
		walk    = "a: real[N]; a[1] ~ normal(0, 1); a[2:N] ~ normal(a[1:N - 1], 0.5)"
	)
	large, small := []int{100, 1000, 10_000}, []int{50, 100, 200}
	for _, c := range []struct {
		name, mode, prior, likelihood string
		sizes                         []int
	}{
		{"psis", "loo", "", "y ~ normal(m, s)", large},
		{"quadrature", "loo", "a: real[N] ~ normal(m, s)", "y ~ student_t(20, a, 0.3)", large},
		{"groups", "groups", "a: real[J] ~ normal(0, 1)", byGroup, large},
		{"refits", "groups", "a: sum_to_zero[J] ~ normal(0, 1)", byGroup, small},
		{"future", "future", "", "y ~ normal(m, s)", large},
		{"latent", "future", walk, "y ~ normal(m + a, s)", small},
	} {
		for _, n := range c.sizes {
			b.Run(fmt.Sprint(c.name, "/", n), func(b *testing.B) {
				rng, y, effect := rand.New(rand.NewPCG(1, 2)), make([]float64, n), 0.0
				for i := range y {
					if i%groupSize == 0 {
						effect = rng.NormFloat64()
					}
					y[i] = effect + 0.5*rng.NormFloat64()
				}
				prior := "prior { m ~ normal(0, 1); s ~ lognormal(0, 0.5); " + c.prior + "}"
				p, options := ProblemOf(b, columns+prior+"likelihood {"+c.likelihood+"}", dataWith(y)), modes[c.mode]
				candidates := []mcl.Candidate{{Problem: p, Posterior: Must(p.Sample(b.Context(), options.Sample))}}
				for b.Loop() {
					score := Must(mcl.Compare(b.Context(), candidates, options)).Models[0]
					b.ReportMetric(float64(score.Refits), "refits")
				}
			})
		}
	}
}
