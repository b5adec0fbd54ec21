package discrete_test

import (
	"math"
	"os"
	"testing"

	"gonum.org/v1/gonum/mathext"

	"github.com/mcl-lang/mcl"
)

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func bind(t *testing.T, name string, sources ...mcl.Source) *mcl.Problem {
	return must(must(mcl.Compile(name, string(must(os.ReadFile(name))))).Bind(t.Context(), sources...))
}

func TestChangePoint(t *testing.T) {
	post := must(bind(t, "change_point.mcl", mcl.File(os.DirFS("."), "faults.csv")).Sample(t.Context(), mcl.SampleOptions{Seed: 1}))
	for i, want := range []float64{6, 2, 35} {
		if v := post.Summary()[i]; !(math.Abs(v.Mean-want) < 3*v.SD && v.SD < want/4) {
			t.Errorf("%s is %.3g ± %.2g, but was simulated as %g", v.Name, v.Mean, v.SD, want)
		}
	}
}

func TestInverseIsing(t *testing.T) {
	problem := bind(t, "inverse_ising.mcl", mcl.File(os.DirFS("."), "spins.csv"))
	for _, method := range []string{"auto", "mpf"} {
		fit := must(problem.Fit(t.Context(), mcl.FitOptions{Method: method}))
		for i, want := range []float64{0.3, 0, 0, 0, -0.3, 0.5, 0, 0, 0, 0.5, 0, 0, -0.5, 0, -0.5} {
			if e := fit.Estimates[i]; !(math.Abs(e.Value-want) < 3*e.SE && e.SE < 0.1) {
				t.Errorf("by %s, %s is %.3g ± %.2g, but was simulated as %g", method, e.Name, e.Value, e.SE, want)
			}
		}
	}
}

// The mean bond is known for the infinite lattice (Onsager 1944), from which this one differs by under 0.002.
func TestLattice(t *testing.T) {
	const coupling = 0.3
	k, tanh := 2*math.Tanh(2*coupling)/math.Cosh(2*coupling), math.Tanh(2*coupling)
	want := (1 + 2/math.Pi*(2*tanh*tanh-1)*mathext.CompleteK(k*k)) / (2 * tanh)
	bond := must(bind(t, "lattice.mcl").Sample(t.Context(), mcl.SampleOptions{Seed: 1})).Summary()[0]
	if !(math.Abs(bond.Mean-want) < 0.002+4*bond.MCSEMean) {
		t.Errorf("the mean bond is %.4f ± %.4f, and should be %.4f", bond.Mean, bond.MCSEMean, want)
	}
}
