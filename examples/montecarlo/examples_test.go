package montecarlo_test

import (
	"math"
	"os"
	"testing"

	"github.com/mcl-lang/mcl"
)

func TestExamples(t *testing.T) {
	for _, c := range []struct {
		file, method, name string
		mean               float64
	}{
		{"ball.mcl", "forward", "volume", 8 * math.Pi * math.Pi / 15},
		{"gamma.mcl", "rejection", "x", 4},
		{"reweight.mcl", "importance", "x", 120},
		{"sgld.mcl", "sgld", "b", 2},
	} {
		t.Run(c.file, func(t *testing.T) {
			source, err := os.ReadFile(c.file)
			if err != nil {
				t.Fatal(err)
			}
			model, err := mcl.Compile(c.file, string(source))
			if err != nil {
				t.Fatal(err)
			}
			problem, err := model.Bind(t.Context())
			if err != nil {
				t.Fatal(err)
			}
			post, err := problem.Sample(t.Context(), mcl.SampleOptions{Seed: 1})
			if err != nil {
				t.Fatal(err)
			}
			v := post.Summary()[len(post.Summary())-1]
			if post.Method != c.method || v.Name != c.name || !(math.Abs(v.Mean-c.mean) < 4*v.MCSEMean) {
				t.Errorf("%s gives %s = %g ± %g, want %s and %s = %g", post.Method, v.Name, v.Mean, v.MCSEMean, c.method, c.name, c.mean)
			}
		})
	}
}
