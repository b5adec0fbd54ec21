package fit_test

import (
	"fmt"
	"math"
	"math/rand/v2"
	"testing"

	"gonum.org/v1/gonum/mat"

	"github.com/mcl-lang/mcl"
	. "github.com/mcl-lang/mcl/internal/mcltest"
)

func TestFlowOfOneSpinHasAClosedForm(t *testing.T) {
	// With m the mean spin, h = atanh(m), whose variance by the delta method is 1 / (N (1 - m²)).
	fit := Must(Must(BindSource(t, `prior { h: real[1] }
		likelihood { columns(2 * ((1:40) <= 30) - 1) ~ ising(h, [[0]]) }`, nil)).Fit(t.Context(),
		mcl.FitOptions{Method: "mpf"}))
	h := fit.Estimates[0]
	if math.Abs(h.Value-math.Atanh(0.5)) > 1e-8 || math.Abs(h.SE-1/math.Sqrt(30)) > 1e-7 ||
		!math.IsNaN(fit.LogLikelihood) || !math.IsNaN(fit.AIC) {
		t.Errorf("got %+v", fit)
	}
}

// simulateChain draws exactly from an open chain with no field, whose bonds are independent.
func simulateChain(spins, rows int) (states *mat.Dense, couplings []float64) {
	rng, states := rand.New(rand.NewPCG(1, 2)), mat.NewDense(rows, spins, nil)
	for range spins - 1 {
		couplings = append(couplings, 2*rng.Float64()-1)
	}
	for row := range rows {
		s := states.RawRowView(row)
		s[0] = float64(2*rng.IntN(2) - 1)
		for i, j := range couplings {
			s[i+1] = s[i] * math.Copysign(1, math.Tanh(j)-(2*rng.Float64()-1))
		}
	}
	return states, couplings
}

func TestFlowRecoversAChainOf100Spins(t *testing.T) {
	states, couplings := simulateChain(100, 400)
	fit := Must(Must(BindSource(t, `data { s: int[N, n] }
		prior {
			bond: real[n - 1]
			_J = zeros(n, n)
			for i in 1:n - 1 { _J[i, i + 1] = bond[i]; _J[i + 1, i] = bond[i] }
		}
		likelihood { s ~ ising(zeros(n), _J) }`, mcl.Data{"s": states})).Fit(t.Context(), mcl.FitOptions{}))
	var squares, scores float64
	for i, e := range fit.Estimates {
		miss := e.Value - couplings[i]
		squares, scores = squares+miss*miss/99, scores+miss*miss/(e.SE*e.SE)/99
	}
	// The mean of 99 squared standard normals is 1 ± 0.14.
	if fit.Method != "mpf" || math.Sqrt(squares) > 0.09 || math.Abs(scores-1) > 0.45 {
		t.Errorf("%s misses by %.3f, or %.2f standard errors", fit.Method, math.Sqrt(squares), math.Sqrt(scores))
	}
}

// BenchmarkFlow fits all 4950 couplings and 100 fields, with no hint that the spins form a chain.
func BenchmarkFlow(b *testing.B) {
	const n = 100
	states, couplings := simulateChain(n, 10_000)
	for b.Loop() {
		fit := Must(Must(BindSource(b, `data { s: int[N, n] }
			prior { h: real[n]; J: real[n * (n - 1) / 2] }
			likelihood { s ~ ising(h, J) }`, mcl.Data{"s": states})).Fit(b.Context(), mcl.FitOptions{}))
		var bonds, others float64
		for i, k := 0, 1; i < n; i++ {
			for j := i + 1; j < n; j, k = j+1, k+1 {
				if e, _ := fit.Estimate(fmt.Sprintf("J[%d]", k)); j == i+1 {
					bonds += (e.Value - couplings[i]) * (e.Value - couplings[i])
				} else {
					others += e.Value * e.Value
				}
			}
		}
		b.ReportMetric(math.Sqrt(bonds/(n-1)), "rms-bonds")
		b.ReportMetric(math.Sqrt(others/((n-1)*(n-2)/2)), "rms-others")
	}
}
