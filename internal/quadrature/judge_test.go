package quadrature

import (
	"math"
	"math/rand/v2"
	"testing"

	"gonum.org/v1/gonum/stat/distuv"

	. "github.com/mcl-lang/mcl/internal/mcltest"
	"github.com/mcl-lang/mcl/posterior"
)

// autoregression returns a stationary series of standard normal values.
func autoregression(n int, correlation float64, rng *rand.Rand) []float64 {
	x := rng.NormFloat64()
	return tabulate(n, func(int) float64 {
		x = correlation*x + math.Sqrt(1-square(correlation))*rng.NormFloat64()
		return x
	})
}

func TestJudge(t *testing.T) {
	var normal []Quantile
	for _, level := range levels {
		normal = append(normal, Quantile{"x", distuv.UnitNormal.Quantile(level), level})
	}
	indicator := func(p float64) []Quantile { return []Quantile{{"x", 0.5, p}} }
	above := func(limit float64) func(float64) float64 {
		return func(x float64) float64 { return clamp(math.Ceil(x-limit), 0, 1) }
	}
	same := func(x float64) float64 { return x }
	rng := rand.New(rand.NewPCG(1, 2))
	for _, c := range []struct {
		name        string
		truth       []Quantile
		correlation float64
		distort     func(float64) float64
		want        Outcome
	}{
		{"exact", normal, 0, same, Right},
		{"correlated", normal, 0.8, same, Right},
		{"shifted", normal, 0, func(x float64) float64 { return x + 0.2 }, Wrong},
		{"too narrow", normal, 0, func(x float64) float64 { return x * 0.7 }, Wrong},
		{"discrete", indicator(0.5), 0, above(0), Right},
		{"a rare value seen", indicator(1 - 1e-5), 0, above(3.5), Right},
		{"frozen", indicator(0.11), 0, above(inf), Wrong},
		{"absent", []Quantile{{"y", 0, 0.5}}, 0, same, Failed},
	} {
		draws := &posterior.Draws{Names: []string{"x"}}
		for range 4 {
			x := autoregression(1000, c.correlation, rng)
			draws.Chains = append(draws.Chains, tabulate(len(x), func(i int) float64 { return c.distort(x[i]) }))
		}
		if got := Judge(c.truth, draws, nil); got.Outcome != c.want || got.Warned {
			t.Errorf("%s: %+v, want %s", c.name, got, c.want)
		}
		if got := Judge(c.truth, draws, []string{"beware"}); got.Warned != (c.want == Right) {
			t.Errorf("%s, with a warning: %+v", c.name, got)
		}
	}
}

func TestALongRunIsNotBlamedForTheErrorOfTheTruth(t *testing.T) {
	draws := &posterior.Draws{
		Names:  []string{"x"},
		Chains: [][]float64{autoregression(1_000_000, 0, rand.New(rand.NewPCG(5, 6)))},
	}
	truth := []Quantile{{"x", 0, 0.5 + 1.5*standardError(0.5, settledESS)}}
	if got := Judge(truth, draws, nil); got.Outcome != Right {
		t.Errorf("%+v", got)
	}
}

func TestEffectiveSize(t *testing.T) {
	const n = 40_000
	for _, r := range []float64{-0.3, 0, 0.8} {
		want := n * (1 - r) / (1 + r)
		WantNear(t, "the ESS", ess(autoregression(n, r, rand.New(rand.NewPCG(3, 4))), 4), want, 0.15*want)
	}
}

func TestCheckPassesAnEasyModel(t *testing.T) {
	easy := Family{Name: "rate", build: func(b *builder) {
		b.addAxis(axis{name: "rate", prior: gammaPrior(2, 1), scale: logScale, knots: logKnots(1, 10)}, 3)
		b.column("y", "int", []float64{2, 5})
		b.observe("y ~ poisson(rate)")
		b.logLikelihood = func(at []float64) float64 { return 7*math.Log(at[0]) - 2*at[0] }
	}}
	m := easy.Model(1)
	if got := m.Check(t.Context()); got.Outcome != Right {
		t.Errorf("%+v", got)
	}
	m.logLikelihood = func(at []float64) float64 { return 9*math.Log(at[0]) - 2*at[0] }
	if got := m.Check(t.Context()); got.Outcome != Wrong {
		t.Errorf("against another posterior: %+v", got)
	}
}
