package stdlib

import (
	"fmt"
	"math"
	"testing"

	"github.com/mcl-lang/mcl/ad"
)

func TestSpecialValues(t *testing.T) {
	const euler, apery = 0.5772156649015329, 1.2020569031595942
	for _, c := range []struct {
		what string
		got  ad.Value
		want float64
	}{
		{"digamma(1)", digamma(num(1)), -euler},
		{"digamma(-1/2)", digamma(num(-0.5)), 2 - euler - 2*math.Ln2},
		{"digamma(-2)", digamma(num(-2)), math.NaN()},
		{"trigamma(-1/2)", lgammaFunc.Apply(num(-0.5), num(2)), math.Pi*math.Pi/2 + 4},
		{"tetragamma(1)", lgammaFunc.Apply(num(1), num(3)), -2 * apery},
		{"lbeta(2, 1e15)", lbeta(num(2), num(1e15)), -30 * math.Ln10},
		{"lbeta(1/2, 1/2)", lbeta(num(0.5), num(0.5)), math.Log(math.Pi)},
		{"lchoose(52, 5)", lchoose(num(52), num(5)), math.Log(2598960)},
		{"lchoose(1e15, 1)", lchoose(num(1e15), num(1)), 15 * math.Ln10},
		{"lchoose(3, 4)", lchoose(num(3), num(4)), math.Inf(-1)},
		{"invPhi(Phi(-100))", invPhi(logPhi(num(-100)).Sigmoid()), -100},
		{"invPhi(2)", invPhi(num(2)), math.NaN()},
		{
			"cauchy far out",
			familyCase("cauchy 0 1").dist(t).LogPDF(num(1e200), false), -400*math.Ln10 - math.Log(math.Pi),
		},
	} {
		checkNear(t, c.what, c.got.Floats(), []float64{c.want}, 1e-14)
	}
}

func TestSpecialDerivatives(t *testing.T) {
	x, y := ad.Vector(0.3, 2.5, 14, 60), ad.Vector(0.2, 1, 9, 0.7)
	checkDerivatives(t, func(x ...ad.Value) ad.Value { return lgamma(x[0]).Add(digamma(x[0].Scale(-0.04))) }, x)
	checkDerivatives(t, func(x ...ad.Value) ad.Value { return lbeta(x[0], x[1]) }, x, y)
	checkDerivatives(t, func(x ...ad.Value) ad.Value { return lchoose(x[0], x[1]) }, x, y)
	checkDerivatives(t, func(x ...ad.Value) ad.Value { return invPhi(x[0].Neg().Sigmoid()) }, x)
	checkDerivatives(t, func(x ...ad.Value) ad.Value { return normalTailAt(x[0].Neg()).oddsSlope() }, x)
	// These reach the third derivatives of a formula.
	checkDerivatives(t, func(x ...ad.Value) ad.Value { return gammaOdds().slope[1](x[0], x[1]) }, ad.Vector(-1, 1),
		ad.Vector(0.5, 2))
}

// The vector formulas must agree with code that is written on other principles, for single numbers.
func TestFormulasMatchScalarCode(t *testing.T) {
	sizes := tabulate(400, func(i int) float64 { return math.Pow(10, float64(i-200)/20) })
	line := ad.Concat(tabulate(800, func(i int) float64 { return float64(i-400) / 16 }), sizes.Neg())
	logPhiJet := func(x float64) jet { return jet{x, 1, 1, 0}.logPhi() }
	for name, c := range map[string]struct {
		f    func(ad.Value) ad.Value
		want func(x float64) jet
		at   ad.Value
		// An error may be a share of the result plus this floor.
		floor float64
	}{
		"lgamma":      {lgammaAboveZero, func(x float64) jet { return jet{x, 1, 1, 0}.through(lgammaAt) }, sizes, 0.01},
		"logPhi":      {logPhi, logPhiJet, line, 0},
		"logPhiAbove": {func(x ad.Value) ad.Value { return logPhiAbove(x.Neg()) }, logPhiJet, line, 0},
		"sine":        {sine, func(x float64) jet { return jet{x, 1, 1, 0}.sin() }, line.Part(0, 1100), 0.01},
	} {
		input := ad.Input(c.at.Size())
		y := c.f(input)
		slope := ad.Gradient(y, input)[0]
		got := ad.Eval([]ad.Value{input}, [][]float64{c.at.Floats()}, y, slope, ad.Gradient(slope, input)[0])
		for i, x := range c.at.Floats() {
			want := c.want(x)
			for order, want := range []float64{want.v, want.d1, want.d12} {
				if tolerance := []float64{2e-13, 2e-12, 2e-11}[order]; !(math.Abs(got[order][i]-
					want) <= tolerance*(math.Abs(want)+c.floor)) {
					t.Errorf("derivative %d of %s at %v = %v, want %v", order, name, x, got[order][i], want)
				}
			}
		}
	}
}

// Long arrays take shortcuts that single numbers do not.
func TestShortcutsMatchFormulas(t *testing.T) {
	const rows = 61
	for _, f := range []familyCase{
		"gamma 1e-5 1", "gamma 0.3 2", "gamma 7 1", "gamma 60 1", "half_normal 2", "beta 0.01 3", "beta 2 5",
		"beta 90 0.5", "beta 400 500",
		"student_t 0.5 0 1", "student_t 4 0 1", "student_t 900 0 1", "student_t 1e12 0 1", "poisson 0.1", "poisson 12",
		"neg_binomial mean=4 phi=0.5", "neg_binomial mean=2 phi=300",
	} {
		_, free := f.free()
		x := ask(t, "quantile", f.dist(t),
			tabulate(rows, func(i int) float64 { return float64(i-rows/2) / 2 }).Sigmoid())
		for _, what := range []string{"logcdf", "logccdf"} {
			var inputs []ad.Value
			var point [][]float64
			for _, v := range free {
				inputs, point = append(inputs, ad.Input(rows)), append(point, v.Broadcast(rows).Floats())
			}
			y := ask(t, what, f.dist(t, inputs...), x.Floats())
			got := ad.Eval(inputs, point, ad.StackLast(append([]ad.Value{y}, ad.Gradient(y, inputs...)...)...))[0]
			for i, x := range x.Floats() {
				want := f.withParameters(t, func(d *Dist) ad.Value { return ask(t, what, d, x) })
				row, at := got[i*len(want):][:len(want)], fmt.Sprint(what, " of ", f, " at ", x)
				checkNear(t, at, row[:1], want[:1], 1e-10)
				checkNear(t, "gradient of "+at, ad.Vector(row...).Shift(1e-9).Floats(),
					ad.Vector(want...).Shift(1e-9).Floats(), 1e-6)
			}
		}
	}
}
