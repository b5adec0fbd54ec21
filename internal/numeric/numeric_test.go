package numeric

import (
	"math"
	"testing"
)

var nan, inf = math.NaN(), math.Inf(1)

func wantClose(t *testing.T, what string, got, want, tolerance float64) {
	t.Helper()
	if math.IsNaN(got) != math.IsNaN(want) || math.Abs(got-want) > tolerance*math.Abs(want)+1e-300 {
		t.Errorf("%s is %.16g, want %.16g", what, got, want)
	}
}

// integrals returns them with the number of points that they took.
func integrals(f func(float64) float64, start float64, limits ...float64) (_ []float64, points int) {
	in := Integrator{Integrand: func(x []float64) {
		for i := range x {
			x[i], points = f(x[i]), points+1
		}
	}}
	in.From(start, limits)
	return limits, points
}

func TestIntegrals(t *testing.T) {
	power := func(p float64) func(float64) float64 { return func(x float64) float64 { return math.Pow(x, p) } }
	for name, c := range map[string]struct {
		f            func(float64) float64
		lo, hi, want float64
	}{
		"a bell":              {func(x float64) float64 { return math.Exp(-x * x) }, -inf, inf, math.SqrtPi},
		"backwards":           {math.Sin, 1000, 0, math.Cos(1000) - 1},
		"a singular edge":     {power(-0.9), 0, 1, 10},
		"a heavy tail":        {power(-1.1), 1, inf, 10},
		"a log within":        {func(x float64) float64 { return math.Log(math.Abs(x)) }, -1, 1, -2},
		"steps":               {math.Floor, 0, 10.5, 50},
		"0 / 0 at an edge":    {func(x float64) float64 { return x / (math.Exp(x) - 1) }, 0, inf, math.Pi * math.Pi / 6},
		"overflow in a tail":  {func(x float64) float64 { return math.Exp(x) / math.Pow(1+math.Exp(x), 2) }, 0, inf, 0.5},
		"a small scale":       {func(x float64) float64 { return x * math.Exp(-1e6*x) }, 0, inf, 1e-12},
		"nothing":             {func(float64) float64 { return 0 }, 0, inf, 0},
		"a pole":              {power(-1), 0, 1, nan},
		"a pole within":       {power(-2), -1, 2, nan},
		"a tail without end":  {power(-1), 1, inf, nan},
		"outside the domain":  {math.Sqrt, -1, 1, nan},
		"a limit that is NaN": {math.Sqrt, 0, nan, nan},
	} {
		got, _ := integrals(c.f, c.lo, c.hi)
		wantClose(t, name, got[0], c.want, 1e-9)
	}
}

func TestManyLimitsShareTheirPoints(t *testing.T) {
	limits := make([]float64, 1000)
	for i := range limits {
		limits[i] = 2 * math.Sin(float64(i))
	}
	got, points := integrals(func(x float64) float64 { return 1 / (1 + x*x) }, 0, limits...)
	for i, integral := range got {
		wantClose(t, "an arctangent", integral, math.Atan(2*math.Sin(float64(i))), 1e-9)
	}
	if points > len(limits) {
		t.Errorf("%d integrals took %d points", len(limits), points)
	}
}

func TestEachLimitKeepsItsOwnDigits(t *testing.T) {
	limits := []float64{-3, 0, 5, 20, 1}
	got, _ := integrals(func(x float64) float64 { return math.Exp(-x * x) }, inf, append([]float64{}, limits...)...)
	for i, limit := range limits {
		wantClose(t, "a tail", got[i], -math.SqrtPi/2*math.Erfc(limit), 1e-9)
	}
	got, _ = integrals(func(x float64) float64 { return math.Sqrt(1 - x) }, 0, 3, 1, 2, 0.75, 4)
	for i, want := range []float64{nan, 2. / 3, nan, 7. / 12, nan} {
		wantClose(t, "an integral up to the edge of its domain", got[i], want, 1e-9)
	}
}

func TestRoots(t *testing.T) {
	type function func(x float64) (y, slope float64)
	for name, c := range map[string]struct {
		f           function
		guess, want float64
	}{
		"a flat guess":  {func(x float64) (_, _ float64) { return x*x - 2, 2 * x }, 0, math.Sqrt2},
		"a tiny root":   {func(x float64) (_, _ float64) { return x*x - 1e-28, 2 * x }, 1, 1e-14},
		"a double root": {func(x float64) (_, _ float64) { return (x - 1) * (x - 1), 2 * (x - 1) }, 3, 1},
		"an overshoot":  {func(x float64) (_, _ float64) { return math.Atan(x - 5), 1 / (1 + (x-5)*(x-5)) }, 0, 5},
		"a domain":      {func(x float64) (_, _ float64) { return math.Log(x) + 20, 1 / x }, 1, math.Exp(-20)},
		"a guess outside it": {
			func(x float64) (_, _ float64) { return math.Sqrt(x) - 3, 0.5 / math.Sqrt(x) }, -1, 9,
		},
		"an overflow":  {func(x float64) (_, _ float64) { return math.Exp(x) - 1e30, math.Exp(x) }, 0, 30 * math.Ln10},
		"none":         {func(x float64) (_, _ float64) { return x*x + 1, 2 * x }, 1, nan},
		"an underflow": {func(x float64) (_, _ float64) { return math.Exp(x), math.Exp(x) }, 1, nan},
		"a pole":       {func(x float64) (_, _ float64) { return 1 / (x - 0.3), -1 / (x - 0.3) / (x - 0.3) }, 1, nan},
		"a jump":       {func(x float64) (_, _ float64) { return math.Floor(x) - 0.5, 0 }, 3, nan},
	} {
		var search RootSearch
		x := c.guess
		for !search.Done {
			y, slope := c.f(x)
			x = search.Next(x, y, slope)
		}
		wantClose(t, name, x, c.want, 1e-13)
	}
}
