package examples_test

import (
	"math"
	"os"
	"path/filepath"
	"testing"

	"github.com/mcl-lang/mcl"
)

// Each example converges, and recovers the values that its data was simulated with.
func TestExamples(t *testing.T) {
	truths := map[string]map[string]float64{
		"dose.mcl":     {"ed50": 20, "slope": 1.5},
		"orchards.mcl": {"typical": 45, "spread": 8, "per_year": 2.5, "sigma": 6},
		"river.mcl":    {"average": 11, "swing": 7, "memory": 0.6, "sigma": 0.9},
		"analyses/trial.mcl": {
			"b[arm=low]": -5, "b[arm=high]": -10, "b[arm=high:sex=male]": 4, "spread": 4, "sigma": 6,
		},
		"analyses/survival.mcl": {"b[intercept]": math.Log(24), "b[treatment=drug]": 0.5, "shape": 1.6},
		"analyses/demand.mcl":   {"step": 0.03, "wave[1]": 0.15, "wave[2]": -0.3, "noise": 0.05},
	}
	names, err := filepath.Glob("*.mcl")
	analyses, _ := filepath.Glob("analyses/*.mcl") // only a bad pattern fails
	if names = append(names, analyses...); err != nil || len(names) != len(truths) {
		t.Fatalf("there are true values for %d models, and these models: %v (%v)", len(truths), names, err)
	}
	for name, truth := range truths {
		t.Run(name, func(t *testing.T) {
			post, err := sample(t, name)
			if err != nil {
				t.Fatal(err)
			}
			for _, v := range post.Summary() {
				if want, ok := truth[v.Name]; ok && !(math.Abs(v.Mean-want) < 3*v.SD && v.SD < math.Abs(want)/2) {
					t.Errorf("%s is %.3g ± %.2g, but was simulated as %g", v.Name, v.Mean, v.SD, want)
				}
				delete(truth, v.Name)
			}
			if len(truth) > 0 {
				t.Errorf("the summary lacks %v", truth)
			}
		})
	}
}

func sample(t *testing.T, name string) (*mcl.Posterior, error) {
	source, err := os.ReadFile(name)
	if err != nil {
		return nil, err
	}
	model, err := mcl.Compile(name, string(source))
	if err != nil {
		return nil, err
	}
	problem, err := model.Bind(t.Context(), mcl.File(os.DirFS(filepath.Dir(name)), model.DataFiles()[0]))
	if err != nil {
		return nil, err
	}
	return problem.Sample(t.Context(), mcl.SampleOptions{Seed: 1})
}
