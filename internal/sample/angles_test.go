package sample_test

import (
	"math"
	"slices"
	"strings"
	"testing"

	"github.com/mcl-lang/mcl"
	. "github.com/mcl-lang/mcl/internal/mcltest"
	"github.com/mcl-lang/mcl/posterior"
)

// vonMises returns the standard deviation of a von Mises round its mean, and how far above that its 95% quantile is.
func vonMises(kappa float64) (sd, reach float64) {
	const steps = 20000
	offset := func(i int) float64 { return math.Pi * (float64(i) + 0.5) / steps }
	var total, squares float64
	masses := make([]float64, steps)
	for i := range masses {
		weight := math.Exp(kappa * (math.Cos(offset(i)) - 1))
		total, squares = total+weight, squares+weight*offset(i)*offset(i)
		masses[i] = total
	}
	i, _ := slices.BinarySearch(masses, 0.9*total)
	return math.Sqrt(squares / total), offset(i)
}

// wantVonMises holds a summary against a von Mises whose circle has the given period.
func wantVonMises(t *testing.T, v posterior.Variable, mean, kappa, period float64) {
	t.Helper()
	sd, reach := vonMises(kappa)
	sd, reach = sd*period/(2*math.Pi), reach*period/(2*math.Pi)
	WantNear(t, "the mean", v.Mean, mean, 4*v.MCSEMean)
	WantNear(t, "its error", v.MCSEMean, sd/math.Sqrt(v.ESSBulk), 0.4*v.MCSEMean)
	WantNear(t, "the sd", v.SD, sd, 0.1*sd)
	WantNear(t, "the 5% quantile", v.Q5, mean-reach, 0.25*sd)
	WantNear(t, "the 95% quantile", v.Q95, mean+reach, 0.25*sd)
}

func TestAnAngleIsSummarisedRoundItsCircularMean(t *testing.T) {
	// The posterior is a von Mises too, whose mean and kappa are those of the sum of the vectors.
	cos, sin := 0.5+5*math.Cos(2.9)+5*math.Cos(-3.1), 5*math.Sin(2.9)+5*math.Sin(-3.1)
	problem := ProblemOf(t,
		"data { y = [2.9, -3.1] } prior { mu ~ von_mises(0, 0.5) } likelihood { y ~ von_mises(mu, 5) }")
	for name, options := range map[string]mcl.SampleOptions{
		"auto": {}, "baoab": {Method: "baoab"}, "temper": {Method: "temper"},
		"rejection": {Method: "rejection"}, "importance": {Method: "importance"},
	} {
		t.Run(name, func(t *testing.T) {
			options.Seed = 1
			post := Must(problem.Sample(t.Context(), options))
			wantVonMises(t, VariableOf(t, post, "mu"), math.Atan2(sin, cos), math.Hypot(cos, sin), 2*math.Pi)
			if draws := post.Column("mu"); slices.Min(draws) < -math.Pi || slices.Max(draws) > math.Pi {
				t.Error("a draw is outside the declared range")
			}
			if !strings.Contains(post.Table(), "circular means, so an interval may pass a bound: mu") {
				t.Errorf("the table does not say what was done:\n%s", post.Table())
			}
		})
	}
}

func TestAPriorOnACircle(t *testing.T) {
	problem := ProblemOf(t, "prior { mu ~ von_mises(-3, 2) }")
	for _, options := range []mcl.SampleOptions{{Seed: 1}, {Seed: 1, Method: "metropolis", Step: 4, Draws: 4000}} {
		wantVonMises(t, VariableOf(t, Must(problem.Sample(t.Context(), options)), "mu"), -3, 2, 2*math.Pi)
	}
}

func TestOnlyElementsThatStraddleTheEndsAreMoved(t *testing.T) {
	problem := ProblemOf(t, `prior {
		hour: real(0, 24)[3]
		share ~ beta(0.3, 0.3)
		target += [8, 8, 0.05] * cos(2 * pi * (hour - [23.5, 12, 0]) / 24)
	}`)
	post := Must(problem.Sample(t.Context(), mcl.SampleOptions{Seed: 1, Save: []string{"hour", "share"}}))
	wantVonMises(t, VariableOf(t, post, "hour[1]"), 23.5, 8, 24)
	unmarked := Must(mcl.Summarize(t.Context(), &posterior.Draws{Names: post.Names, Chains: post.Chains}))
	// The middle of the day, an angle that is nearly uniform, and mass at both ends of a range that is no circle.
	for _, name := range []string{"hour[2]", "hour[3]", "share"} {
		got, want := VariableOf(t, post, name), VariableOf(t, unmarked, name)
		if !got.Turn.IsLine() || got.Mean != want.Mean || got.SD != want.SD || got.RHat != want.RHat {
			t.Errorf("%s has %+v, want %+v", name, got, want)
		}
	}
}
