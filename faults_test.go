package mcl_test

import (
	"testing"

	"github.com/mcl-lang/mcl"
	. "github.com/mcl-lang/mcl/internal/mcltest"
)

func TestAPanicDuringACallIsAnError(t *testing.T) {
	for _, method := range []string{"hmc", "forward"} {
		options := mcl.SampleOptions{Method: method, Seed: 1, Progress: func(mcl.Progress) { panic("broken") }}
		_, err := ProblemOf(t, "prior { x ~ normal(0, 1) }").Sample(t.Context(), options)
		WantError(t, err, "this is a fault in mcl")
	}
}

// The model has one parameter and no data, but its gradient holds six matrices of 800 MB at once.
func TestEveryCallRefusesAModelThatIsTooLargeForMemory(t *testing.T) {
	problem := ProblemOf(t, `fn chain(s) {
			a = outer(s * (1:10000), 1:10000)
			b = a @ a @ a @ a @ a @ a @ a
			return b[1, 1]
		}
		prior { s ~ normal(0, 1) }
		likelihood { 1 ~ normal(chain(s), 1) }`)
	for name, err := range map[string]error{
		"Sample":        ErrorOf(problem.Sample(t.Context(), mcl.SampleOptions{})),
		"CheckGradient": ErrorOf(problem.CheckGradient(t.Context(), 1, nil)),
		"LogDensity":    ErrorOf(problem.LogDensity(t.Context(), mcl.Data{"s": 1})),
		"Fit":           ErrorOf(problem.Fit(t.Context(), mcl.FitOptions{})),
	} {
		t.Run(name, func(t *testing.T) { WantError(t, err, "limit of 4096 MB: evaluating the model") })
	}
}
