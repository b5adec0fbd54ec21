package generate_test

import (
	"math"
	"testing"

	"gonum.org/v1/gonum/stat"

	"github.com/mcl-lang/mcl"
)

// Each prior makes x[t] - 0.5 x[t - lag] standard normal, with x read row by row.
func TestAPriorThatReadsItselfIsDrawnInTurn(t *testing.T) {
	for prior, lag := range map[string]int{
		"x: real[T]; x[1] ~ normal(0, 1); x[2:T] ~ normal(0.5 * x[1:T - 1], 1)":                                      1,
		"r ~ normal(0.5, 1e-9); x: real[T]; x[:2] ~ normal(0, 1); x[3:] ~ normal(r * x[:T - 2], ones(T - 2))":        2,
		"x: real[T / 2, 2]; x[1] ~ normal(0, 1); x[2:] ~ mvnormal(x[:T / 2 - 1] / 2, eye(2))":                        2,
		"x: real[10, T / 10]; for j in 1:10 { x[j, 1] ~ normal(0, 1); x[j, 2:] ~ normal(x[j, :T / 10 - 1] / 2, 1) }": 1,
	} {
		s, err := simulateText(t, "data { T: int; y: real } prior {"+prior+"} likelihood { y ~ normal(0, 1) }",
			1, mcl.Set{"T": "20000"})
		if err != nil {
			t.Errorf("%s: %v", prior, err)
			continue
		}
		x := s.Parameters[len(s.Parameters)-1].Values
		if v, r := stat.Variance(x, nil), stat.Correlation(x[lag:], x[:len(x)-lag], nil); math.Abs(v-4.0/3) > 0.06 ||
			math.Abs(r-0.5) > 0.03 {
			t.Errorf("%s: the variance is %v and the autocorrelation %v, want 4/3 and 1/2", prior, v, r)
		}
	}
	if _, err := simulateText(t,
		"data { y: real } prior { x: real[9]; x[1:9] ~ normal(reverse(x), 1) } likelihood { y ~ normal(0, 1) }",
		1); err == nil {
		t.Error("a circle is drawn")
	}
}
