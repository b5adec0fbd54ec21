//go:build unix

// Package fit_test times a large fit. compare.sh runs it beside R and statsmodels.
package fit_test

import (
	"math"
	"math/rand/v2"
	"syscall"
	"testing"
	"time"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"

	"github.com/mcl-lang/mcl"
)

const rows, columns = 1_000_000, 25

// simulate returns standard normal predictors, the first of them all 1, and outcomes with coefficients from -0.5 to
// 0.5.
func simulate() mcl.Data {
	rng, b := rand.New(rand.NewPCG(1, 2)), floats.Span(make([]float64, columns), -0.5, 0.5)
	x, y := mat.NewDense(rows, columns, nil), make([]float64, rows)
	for i := range y {
		row := x.RawRowView(i)
		for k := range row {
			row[k] = rng.NormFloat64()
		}
		row[0] = 1
		if rng.Float64() < 1/(1+math.Exp(-floats.Dot(row, b))) {
			y[i] = 1
		}
	}
	return mcl.Data{"X": x, "y": y}
}

func cpuTime(b *testing.B) time.Duration {
	var usage syscall.Rusage
	if err := syscall.Getrusage(syscall.RUSAGE_SELF, &usage); err != nil {
		b.Fatal(err)
	}
	return time.Duration(usage.Utime.Nano() + usage.Stime.Nano())
}

// BenchmarkLogistic times Fit, with its standard errors. Binding, which copies and checks the data, is shown apart.
func BenchmarkLogistic(b *testing.B) {
	model, err := mcl.Compile("logistic.mcl",
		"data { X: real[N, P]; y: int[N] }\nprior { b: real[P] }\nlikelihood { y ~ bernoulli(logit=X @ b) }")
	if err != nil {
		b.Fatal(err)
	}
	data := simulate()
	start := cpuTime(b)
	problem, err := model.Bind(b.Context(), data)
	if err != nil {
		b.Fatal(err)
	}
	bound := cpuTime(b)
	for b.Loop() {
		fit, err := problem.Fit(b.Context(), mcl.FitOptions{})
		if err != nil {
			b.Fatal(err)
		}
		if last := fit.Estimates[columns-1]; !(math.Abs(last.Value-0.5) < 5*last.SE) {
			b.Fatalf("the last coefficient is 0.5, but its estimate is %+v", last)
		}
	}
	b.ReportMetric(b.Elapsed().Seconds()/float64(b.N), "wall-s/op")
	b.ReportMetric((cpuTime(b)-bound).Seconds()/float64(b.N), "cpu-s/op")
	b.ReportMetric((bound - start).Seconds(), "bind-cpu-s")
}
