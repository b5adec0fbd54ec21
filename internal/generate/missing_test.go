package generate_test

import (
	"math"
	"reflect"
	"testing"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/stat"
	"gonum.org/v1/gonum/stat/distuv"

	"github.com/mcl-lang/mcl"
	. "github.com/mcl-lang/mcl/internal/mcltest"
)

func TestAMissingOutcomeThatOnlyPredictReadsIsDrawnWithinItsType(t *testing.T) {
	const draws = 4000
	z := distuv.UnitNormal
	// The mean of normal(1, 1) between lo and hi.
	between := func(lo, hi float64) float64 { return 1 + (z.Prob(lo-1)-z.Prob(hi-1))/(z.CDF(hi-1)-z.CDF(lo-1)) }
	inf := math.Inf(1)
	for _, c := range []struct {
		kind, likelihood string
		lo, hi, mean     float64
	}{
		{"real", "y ~ normal(m, 1)", -inf, inf, 1},
		{"positive", "y ~ normal(m, 1)", 0, inf, between(0, inf)},
		{"real(0.5, 3)", "y ~ normal(m, 1)", 0.5, 3, between(0.5, 3)},
		{"real(0.5, 3)", "for i in 1:N { y[i] ~ normal(m, 1) }", 0.5, 3, between(0.5, 3)},
		{"real([0, 2, 0], 9)", "y ~ normal(m, 1)", 2, 9, between(2, 9)},
		{"int(1, 3)", "y ~ poisson(m)", 1, 3, 1.5}, // the odds are 6 : 3 : 1
		{"positive", "log(y) ~ normal(m, 0.5)", 0, inf, math.Exp(1.125)},
	} {
		t.Run(c.kind+" "+c.likelihood, func(t *testing.T) {
			source := "data { y: " + c.kind + "[N] } prior { m ~ exponential(1) } likelihood { " + c.likelihood + " }"
			data := mcl.Data{"y": []float64{1, math.NaN(), 2}}
			plain, reading := ProblemOf(t, source, data), ProblemOf(t, source+" predict { gap = y[2] }", data)
			if got, want := reading.Parameters(), plain.Parameters(); len(got) != 1 || !reflect.DeepEqual(got, want) {
				t.Fatalf("the parameters are %v, and were %v", got, want)
			}
			point := mcl.Data{"m": 0.7}
			got, want := Must(reading.LogDensity(t.Context(), point)), Must(plain.LogDensity(t.Context(), point))
			if !reflect.DeepEqual(got, want) {
				t.Errorf("the density is %v, and was %v", got, want)
			}

			post := PointMass(draws, numbersByName{"m": 1})
			gap := Must(reading.Predict(t.Context(), post, mcl.PredictOptions{Seed: 1})).Column("gap")
			if lo, hi := floats.Min(gap), floats.Max(gap); lo < c.lo || hi > c.hi {
				t.Errorf("the draws reach from %v to %v", lo, hi)
			}
			mean, sd := stat.MeanStdDev(gap, nil)
			WantNear(t, "their mean", mean, c.mean, 4*sd/math.Sqrt(draws))
		})
	}
}

func TestAMissingOutcomeIsNotDrawnBeyondItsType(t *testing.T) {
	const source = `data { y: real(1, 3)[N] } prior { m ~ exponential(1) }
		likelihood { log(y) ~ normal(m, 1) } predict { gap = y[2] }`
	WantError(t, ErrorOf(BindSource(t, source, mcl.Data{"y": []float64{1, math.NaN(), 2}})), "missing")
}

func TestPredictReadsAGapUnderAnyDistribution(t *testing.T) {
	for _, likelihood := range []string{
		"y ~ mvnormal(fill(m, 3), eye(3))", "y ~ censored(normal(m, 1), right=[0, 0, 1])",
	} {
		source := "data { y: real[3] } prior { m ~ normal(0, 1e-3) } likelihood { " + likelihood +
			" } predict { gap = y[2] }"
		problem := ProblemOf(t, source, mcl.Data{"y": []float64{1, math.NaN(), 2}})
		gap := VariableOf(t, Must(problem.Sample(t.Context(), mcl.SampleOptions{Seed: 1})), "gap")
		WantNear(t, "its mean", gap.Mean, 0, 0.15)
		WantNear(t, "its sd", gap.SD, 1, 0.1)
	}
}
