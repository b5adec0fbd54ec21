package mcl_test

import (
	"math"
	"reflect"
	"strings"
	"testing"

	"github.com/mcl-lang/mcl"
	. "github.com/mcl-lang/mcl/internal/mcltest"
	"github.com/mcl-lang/mcl/internal/settings"
)

func TestEachSettingHasItsField(t *testing.T) {
	for task, options := range map[settings.Task]reflect.Type{
		settings.Sampling: reflect.TypeFor[mcl.SampleOptions](),
		settings.Fitting:  reflect.TypeFor[mcl.FitOptions](),
	} {
		for _, s := range settings.Of(task) {
			if _, ok := options.FieldByName(s.Field); !ok {
				t.Errorf("%v has no field %s for %s", options, s.Field, s.Name)
			}
		}
	}
}

func TestOverrideGivesZeroAndFalse(t *testing.T) {
	// With y = 1, 2, 3 the estimate is 2, and the mode under the prior is 1.5.
	problem := meanProblem(t, "infer { map = true; seed = 5 }")
	for want, options := range map[float64]mcl.FitOptions{1.5: {}, 2: {Override: []string{"map"}}} {
		if got := Must(problem.Fit(t.Context(), options)).Estimates[0].Value; math.Abs(got-want) > 1e-6 {
			t.Errorf("%+v: got %g, want %g", options, got, want)
		}
	}
	if !problem.Plan("", false).Fit || problem.Plan("", false, "map").Fit {
		t.Error("the plan does not follow the block, or cannot override it")
	}
	if post := Must(problem.Sample(t.Context(), mcl.SampleOptions{Override: []string{"seed"}})); post.Seed != 0 {
		t.Errorf("the seed is %d", post.Seed)
	}
}

func TestUnusedOptionsAreErrors(t *testing.T) {
	problem := meanProblem(t, "")
	stepped := mcl.FitOptions{Step: 1}
	_, sampleErr := problem.Sample(t.Context(), mcl.SampleOptions{Method: "nuts", Friction: 5})
	_, fitErr := problem.Fit(t.Context(), stepped)
	_, scanErr := problem.Scan(t.Context(), mcl.ScanOptions{FitOptions: stepped})
	_, surfErr := problem.Surf(t.Context(), mcl.SurfOptions{FitOptions: stepped, Drop: 1})
	for i, err := range []error{sampleErr, fitErr, scanErr, surfErr} {
		if err == nil || !strings.Contains(err.Error(), "but the method is") {
			t.Errorf("call %d gave %v", i+1, err)
		}
	}
}

// The command and SampleBy hand resolved options back to the library, and programs may do that with the defaults.
func TestResolvingAgainChangesNothing(t *testing.T) {
	for _, block := range []string{
		"friction = 2; ess = 5; draws = 9", "method = eqn; adjust = false; step = 1", "method = gd; step = 1; thin = 2",
		"method = importance; temperature = 1",
	} {
		m := Must(mcl.Compile("m.mcl", meanModel+"infer { "+block+" }"))
		want := Must(m.ResolveSample(mcl.SampleOptions{}))
		for _, given := range []mcl.SampleOptions{want, m.Defaults()} {
			if got, err := m.ResolveSample(given); err != nil || !reflect.DeepEqual(got, want) {
				t.Errorf("%s: got %+v (%v), want %+v", block, got, err, want)
			}
		}
	}
}
