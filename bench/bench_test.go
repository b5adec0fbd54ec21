package main

import (
	"io"
	"math"
	"os"
	"slices"
	"strings"
	"testing"

	"gonum.org/v1/gonum/floats"

	"github.com/mcl-lang/mcl/internal/data"
	"github.com/mcl-lang/mcl/internal/model"
	"github.com/mcl-lang/mcl/internal/trace"
	"github.com/mcl-lang/mcl/posterior"
)

func (c benchCase) bind(tb testing.TB, s size) *model.Model {
	in := c.at(s, tb.TempDir())
	if err := in.write(); err != nil {
		tb.Fatal(err)
	}
	values := data.File("data.json", func() (io.ReadCloser, error) { return os.Open(in.path("data.json")) })
	return must(must(trace.Compile(c.name, string(c.source(".mcl")))).Bind(tb.Context(), []data.Source{values},
		nil)).Model
}

func TestEveryCaseHasAGradient(t *testing.T) {
	for _, c := range allCases() {
		t.Run(c.name, func(t *testing.T) {
			if norm := floats.Norm(wideGradient(c.bind(t, small))(), 1); !(0 < norm && norm < math.Inf(1)) {
				t.Errorf("the gradient's norm is %v", norm)
			}
		})
	}
}

func TestPosteriorsMustAgree(t *testing.T) {
	r := newRandom()
	sample := func(name string, mean, sd float64) result {
		chains := tabulate(4, func(int) []float64 { return r.normals(1000, mean, sd) })
		return must(newResult(usage{}, &posterior.Draws{Names: []string{name}, Chains: chains}))
	}
	reference := sample("x", 0, 1)
	for _, c := range []struct {
		name     string
		mean, sd float64
		agrees   bool
	}{{"x", 0, 1, true}, {"x", 0.25, 1, false}, {"x", 0, 1.3, false}, {"x", 0, 0.7, false}, {"y", 0, 1, false}} {
		if err := sample(c.name, c.mean, c.sd).checkAgainst(reference); (err == nil) != c.agrees {
			t.Errorf("%+v: %v", c, err)
		}
	}
}

func TestMCLEarnsNothingPastTheESSAskedFor(t *testing.T) {
	for _, c := range []struct{ stanESS, ess, want float64 }{{2000, 5000, 10}, {2000, 1000, 5}, {500, 5000, 20}} {
		if got := (race{stan: usage{seconds: 10}, mcl: usage{seconds: 1}, stanESS: c.stanESS, ess: c.ess}).ratio(); got != c.want {
			t.Errorf("%+v: the ratio is %v", c, got)
		}
	}
}

func TestReadStanCSV(t *testing.T) {
	draws := must(readStanCSV("chain", strings.NewReader("# model\nlp__,L.2.1\n# step\n-1,0.5\n-2,1e-3\n# time\n")))
	if got := draws.Column("L[2,1]"); !slices.Equal(got, []float64{0.5, 0.001}) {
		t.Errorf("read %v from %v", got, draws.Names)
	}
}
