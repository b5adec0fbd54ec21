package stdlib

import (
	"math"
	"slices"
	"testing"

	"github.com/mcl-lang/mcl/ad"
)

func TestOutcomesAndArgumentsBroadcast(t *testing.T) {
	many, one := mustCall(t, "uniform", 0, []float64{1, 2}).Dist, familyCase("uniform 0 2").dist(t)
	checkNear(t, "one outcome", ask(t, "pdf", many, 1.5).Floats(), []float64{0, 0.5}, 1e-15)
	checkNear(t, "one distribution", ask(t, "pdf", one, []float64{1, 1.5}).Floats(), []float64{0.5, 0.5}, 1e-15)
	checkNear(t, "one p", ask(t, "quantile", many, 0.25).Floats(), []float64{0.25, 0.5}, 1e-15)
	checkNear(t, "no outcomes", ask(t, "logcdf", one, []float64{}).Floats(), nil, 0)
	if y := one.LogPDF(ad.Vector(1, 1, 1).Split((*ad.Loop)(nil).Nest(3)), true); len(y.Floats()) != 3 {
		t.Errorf("a flat density in a loop of 3 has the terms %v", y.Floats())
	}
	for _, what := range []string{"logpdf", "cdf", "quantile"} {
		_, err := tryCall(Env{}, what, many, [][]float64{{0, 1}, {0, 1}})
		checkRefused(t, what, err, "shapes differ")
	}
	_, err := tryCall(Env{}, "quantile", one, 1.5)
	checkRefused(t, "quantile", err, "between 0 and 1")
	_, err = tryCall(Env{}, "cdf", familyCase("beta_binomial 1e9 1 1").dist(t), 3)
	checkRefused(t, "cdf", err, "has no cdf")
}

func TestDrawShapes(t *testing.T) {
	loop := (*ad.Loop)(nil).Nest(2)
	lo := ad.Vector(1, 2, 3, 4, 5, 6).Split(loop, 3)
	d := mustCall(t, "uniform", lo, lo.Shift(1)).Dist
	x, err := tryCall(Env{Loop: loop, Noise: uniformNoise(loop)}, "draw", d, 2)
	if err != nil || !slices.Equal(x.Array.Shape(), []int{2, 3}) {
		t.Fatalf("shape %v, error %v", x.Array.Shape(), err)
	}
	checkNear(t, "whole parts", x.Array.Floor().Floats(), []float64{1, 2, 3, 1, 2, 3, 4, 5, 6, 4, 5, 6}, 0)
	for _, f := range familyCases {
		if got := drawMany(t, f.dist(t), 0).Shape(); !slices.Equal(got, []int{0}) {
			t.Errorf("no draws of %s have the shape %v", f, got)
		}
	}
	_, err = tryCall(Env{}, "draw", d)
	checkRefused(t, "draw", err, "not allowed here")
}

func TestLinksSurviveRounding(t *testing.T) {
	for _, odds := range []ad.Value{num(-900), ad.Vector(-900, -900), num(-900).Broadcast(2)} {
		d := mustCall(t, "bernoulli", odds.Sigmoid()).Dist
		checkNear(t, "bernoulli", ask(t, "logpdf", d, []float64{1, 0}).Floats(), []float64{-900, 0}, 0)
		d = mustCall(t, "binomial", 2, odds.Sigmoid()).Dist
		checkNear(t, "binomial", ask(t, "logpdf", d, []float64{2, 1}).Floats(), []float64{-1800, math.Ln2 - 900}, 1e-15)
		d = mustCall(t, "poisson", odds.Exp()).Dist
		checkNear(t, "poisson", ask(t, "logpdf", d, []float64{1, 0}).Floats(), []float64{-900, 0}, 0)
	}
}

// The optimiser of sums must not undo the care that the densities take.
func TestTotalsOfLargeCounts(t *testing.T) {
	rate, counts := ad.Input(3), ad.Vector(3, 1e15+1e7, 1e14)
	terms := mustCall(t, "poisson", rate).Dist.LogPDF(counts, true)
	got := ad.Eval([]ad.Value{rate}, [][]float64{{2.1, 1e15 + 0.5, 1e14 - 3e6}}, ad.Total(terms), terms.Sum())
	checkNear(t, "total", got[0], got[1], 1e-9)
}

// Rows of data that share parameters take shorter ways than a single outcome does.
func TestSharedParametersMatchData(t *testing.T) {
	for _, c := range []struct {
		family familyCase
		what   string
		x      []float64
	}{
		{"gamma 0.3 2", "logpdf", []float64{1e-300, 0.1, 1, 3, 1e20}},
		{"gamma 1 2", "logpdf", []float64{0, 1, 3, -1, math.NaN()}},
		{"gamma 1e12 1048576", "logpdf", []float64{953674, 953675, 953676.5}},
		{"inv_gamma 3 2", "logpdf", []float64{0.01, 1, 3}},
		{"beta 0.4 7", "logpdf", []float64{1e-300, 0.1, 0.5, 1 - 1e-12}},
		{"beta 1e12 3e12", "logpdf", []float64{0.2499999, 0.25, 0.2500003}},
		{"poisson log=-900", "logccdf", []float64{-1, 0}},
		{"poisson 3", "logcdf", []float64{-1, 0, 0.5}},
		{"binomial 9 1e-9", "logccdf", []float64{0}},
		{"binomial 0 0.5", "logccdf", []float64{0}},
		{"neg_binomial mean=1e-9 phi=2", "logccdf", []float64{0}},
		{"neg_binomial mean=3 phi=1e-9", "logccdf", []float64{0}},
	} {
		_, free := c.family.free()
		got, _ := viaInputs(free, func(args ...ad.Value) (ad.Value, error) {
			return ask(t, c.what, c.family.dist(t, args...), c.x), nil
		})
		want := tabulate(len(c.x), func(i int) float64 { return ask(t, c.what, c.family.dist(t), c.x[i]).Floats()[0] })
		checkNear(t, c.what+" of "+string(c.family), got, want.Floats(), 1e-9)
	}
}
