package science_test

import (
	"math"
	"os"
	"testing"

	"github.com/mcl-lang/mcl"
	. "github.com/mcl-lang/mcl/internal/mcltest"
)

// Both a fit and the draws recover the values that the data was simulated with.
func TestExamples(t *testing.T) {
	for name, truth := range map[string]map[string]float64{
		"orbit":     {"period": 23.4, "e": 0.35, "amplitude": 50, "phase": 1, "periastron": 2},
		"distances": {"hubble": 70, "matter": 0.3},
		"dosing":    {"uptake": 1.2, "clearance": 4, "volume": 30, "spread[1]": 0.3, "noise": 0.1},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			problem := ProblemOf(t, string(Must(os.ReadFile(name+".mcl"))), mcl.File(os.DirFS("."), name+".csv"))
			fit := Must(problem.Fit(t.Context(), mcl.FitOptions{}))
			post := Must(problem.Sample(t.Context(), mcl.SampleOptions{Seed: 1}))
			for parameter, want := range truth {
				v, estimate := VariableOf(t, post, parameter), Must(fit.EstimatesOf(parameter))[0]
				WantNear(t, "the mean of "+parameter, v.Mean, want, math.Min(3*v.SD, want/3))
				WantNear(t, "the estimate of "+parameter, estimate.Value, v.Mean, v.SD)
			}
		})
	}
}
