package main

import (
	"io"
	"os"
	"strings"
	"testing"

	"github.com/mcl-lang/mcl/ad"
	"github.com/mcl-lang/mcl/internal/data"
	"github.com/mcl-lang/mcl/internal/density"
	"github.com/mcl-lang/mcl/internal/fit"
	"github.com/mcl-lang/mcl/internal/model"
	"github.com/mcl-lang/mcl/internal/trace"
)

func (t tall) bind(tb testing.TB, rows int) *model.Model {
	path := must(t.write(tb.TempDir(), rows)) + ".csv"
	table := data.File(path, func() (io.ReadCloser, error) { return os.Open(path) })
	return must(must(trace.Compile(t.name, t.model)).Bind(tb.Context(), []data.Source{table}, nil)).Model
}

// A gradient is taken anew by each call.
type gradient func() []float64

// narrowGradient takes the gradient at one point, as a fit does. A fit would integrate group
// effects out, so their prior is fixed here.
func (t tall) narrowGradient(tb testing.TB, rows int) gradient {
	t.model = strings.Replace(t.model, "normal(mu, tau)", "normal(1, 1)", 1)
	objective := must(fit.NewObjective(t.bind(tb, rows), fit.Options{MAP: true, Threads: 1}))
	x, grad := newRandom().normals(objective.Dim(), 0, 0.1), make([]float64, objective.Dim())
	return func() []float64 {
		x[0] = -x[0] // an objective remembers its last point
		objective.Gradient(x, grad)
		return grad
	}
}

// wideGradient takes it at ad.Lanes points, as the samplers do.
func wideGradient(p *model.Model) gradient {
	space := must(density.NewSpace(p))
	target, size := must(space.Unsurveyed(nil)).NewTarget(), space.Dim()*ad.Lanes
	x, logp, grad := newRandom().normals(size, 0, 0.1), make([]float64, ad.Lanes), make([]float64, size)
	return func() []float64 {
		target.Eval(x, logp, grad)
		return grad
	}
}

// BenchmarkGradient times a call, and reports the time for each of its points. The loop
// over rows should cost at most 1.2 times its vector form.
func BenchmarkGradient(b *testing.B) {
	for _, c := range []struct {
		name string
		tall
		rows int
	}{
		{"logistic", tallLogistic(newRandom()), 10_000},
		{"garch", tallGARCH(newRandom()), 200},
		{"groups/vector", tallGroups(newRandom(), 386, groupsAsVector), 12_573},
		{"groups/loop", tallGroups(newRandom(), 386, groupsInALoop), 12_573},
	} {
		b.Run(c.name+"/narrow", func(b *testing.B) { timeGradient(b, c.narrowGradient(b, c.rows), 1) })
		b.Run(c.name+"/wide", func(b *testing.B) { timeGradient(b, wideGradient(c.bind(b, c.rows)), ad.Lanes) })
	}
}

// BenchmarkCase times the samplers' gradient on each case at each size.
func BenchmarkCase(b *testing.B) {
	for _, c := range allCases() {
		for _, s := range allSizes() {
			b.Run(c.name+"/"+s.String(), func(b *testing.B) { timeGradient(b, wideGradient(c.bind(b, s)), ad.Lanes) })
		}
	}
}

func timeGradient(b *testing.B, take gradient, points int) {
	take() // compiles the program
	for b.Loop() {
		take()
	}
	b.ReportMetric(float64(b.Elapsed().Nanoseconds())/float64(b.N*points), "ns/point")
}
