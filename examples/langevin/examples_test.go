package langevin_test

import (
	"errors"
	"math"
	"os"
	"slices"
	"testing"

	"github.com/mcl-lang/mcl"
	"github.com/mcl-lang/mcl/posterior"
)

// sample runs an example, and returns the summary of one name and whether the run is trusted.
func sample(t *testing.T, file, name string, options mcl.SampleOptions) (posterior.Variable, bool) {
	t.Helper()
	source, err := os.ReadFile(file)
	if err != nil {
		t.Fatal(err)
	}
	model, err := mcl.Compile(file, string(source))
	if err != nil {
		t.Fatal(err)
	}
	var files []mcl.Source
	for _, name := range model.DataFiles() {
		files = append(files, mcl.File(os.DirFS("."), name))
	}
	problem, err := model.Bind(t.Context(), files...)
	if err != nil {
		t.Fatal(err)
	}
	options.Seed = 1
	post, err := problem.Sample(t.Context(), options)
	if err != nil && !errors.Is(err, mcl.ErrUntrusted) {
		t.Fatal(err)
	}
	return post.Summary()[slices.IndexFunc(post.Summary(), func(v posterior.Variable) bool { return v.Name == name })], err == nil
}

func TestOscillator(t *testing.T) {
	for _, friction := range []float64{0.2, 2} {
		const step = 0.2
		q2, _ := sample(t, "oscillator.mcl", "q2", mcl.SampleOptions{Method: "baoab", Step: step, Friction: friction, Unadjusted: true, Draws: 10_000})
		if want := (friction + 1/friction) / step; math.Abs(q2.IAT/want-1) > 0.2 || math.Abs(q2.Mean-1) > 4*q2.MCSEMean {
			t.Errorf("friction %g: q2 has mean %g and iat %g, want 1 and %g", friction, q2.Mean, q2.IAT, want)
		}
	}
}

func TestValley(t *testing.T) {
	if _, trusted := sample(t, "valley.mcl", "along", mcl.SampleOptions{Method: "baoab", Step: 0.2, Draws: 5000}); trusted {
		t.Error("BAOAB was trusted")
	}
	if along, _ := sample(t, "valley.mcl", "along", mcl.SampleOptions{Method: "eqn", Step: 0.2, Draws: 5000}); along.ESSBulk < 1000 || math.Abs(along.SD/30-1) > 0.05 {
		t.Errorf("the ensemble gives %+v", along)
	}
}

func TestClassifier(t *testing.T) {
	if beta, trusted := sample(t, "classifier.mcl", "beta[1]", mcl.SampleOptions{Method: "eqn"}); !trusted || math.Abs(beta.Mean-1.5) > 3*beta.SD {
		t.Errorf("beta[1] is %+v, and was simulated as 1.5", beta)
	}
}

func TestDoubleWell(t *testing.T) {
	for _, temperature := range []float64{1, 4} {
		var mass, moment float64
		for q := -5.0; q < 5; q += 0.001 {
			density := math.Exp(-2 * (q*q - 1) * (q*q - 1) / temperature)
			mass, moment = mass+density, moment+density*q*q
		}
		q2, trusted := sample(t, "double_well.mcl", "q2", mcl.SampleOptions{Method: "baoab", Temperature: temperature, ESS: 4000})
		if !trusted || math.Abs(q2.Mean-moment/mass) > 4*q2.MCSEMean {
			t.Errorf("temperature %g: q2 has mean %g ± %g, want %g", temperature, q2.Mean, q2.MCSEMean, moment/mass)
		}
	}
}
