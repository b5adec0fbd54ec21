package quadrature

import (
	"fmt"
	"testing"
)

// deceptive has the seeds of models whose chains can all agree on the wrong place.
var deceptive = map[string][]uint64{
	"inclusion": {2}, "gaussian_line": {69}, "sinusoid": {19}, "phase": {7}, "step": {8},
}

// Status 3 passes, since it misleads nobody. The held-out families are left out: a test that had to pass would make
// them guide the samplers.
func TestNoTrustedRunIsWrong(t *testing.T) {
	for _, f := range Tuning() {
		for _, seed := range append([]uint64{1}, deceptive[f.Name]...) {
			t.Run(fmt.Sprintf("%s_%d", f.Name, seed), func(t *testing.T) {
				if got := f.Model(seed).Check(t.Context()); got.Outcome != Right && got.Outcome != Untrusted {
					t.Errorf("%s: %s", got.Outcome, got.Detail)
				}
			})
		}
	}
}
