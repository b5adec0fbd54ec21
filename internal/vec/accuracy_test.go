package vec

import (
	"math"
	"math/big"
	"math/rand/v2"
	"slices"
	"testing"
)

func exact(x float64) *big.Float { return new(big.Float).SetPrec(128).SetFloat64(x) }

// exactExpm1 sums the series for exp(x / 2ᵏ) - 1, and doubles the argument k times.
func exactExpm1(x *big.Float) *big.Float {
	k := max(x.MantExp(nil)+10, 0)
	small, sum := exact(0).SetMantExp(x, -k), exact(0)
	for i := 11.0; i > 0; i-- {
		sum.Add(sum, exact(1)).Mul(sum, small).Quo(sum, exact(i))
	}
	for range k {
		sum.Mul(sum, exact(2).Add(exact(2), sum))
	}
	return sum
}

func exactExp(x *big.Float) *big.Float {
	y := exactExpm1(exact(0).Abs(x))
	y.Add(y, exact(1))
	if x.Sign() < 0 {
		y.Quo(exact(1), y)
	}
	return y
}

// exactLog takes a step of Newton's method from a close guess.
func exactLog(x *big.Float, guess float64) *big.Float {
	y := exactExp(exact(-guess))
	return y.Mul(y, x).Sub(y, exact(1)).Add(y, exact(guess))
}

func exactLog1p(x float64) *big.Float {
	if math.Abs(x) < 1e-10 {
		return exact(0).Sub(exact(x), exact(x*x/2))
	}
	return exactLog(exact(0).Add(exact(1), exact(x)), math.Log1p(x))
}

func ulps(got float64, want *big.Float) float64 {
	if rounded, _ := want.Float64(); got == rounded && (got == 0 || math.IsInf(got, 0)) {
		return 0
	}
	if math.IsNaN(got) {
		return math.Inf(1)
	}
	miss := exact(0).Sub(exact(got), want)
	units, _ := miss.SetMantExp(miss, -max(want.MantExp(nil)-53, -1074)).Float64()
	return math.Abs(units)
}

func between(low, high float64) source {
	return func(r *rand.Rand) float64 { return low + (high-low)*r.Float64() }
}

// magnitudes draws numbers whose logarithms to base 2 are spread evenly.
func magnitudes(low, high float64) source {
	return func(r *rand.Rand) float64 { return math.Exp2(between(low, high)(r)) }
}

func negated(from source) source { return func(r *rand.Rand) float64 { return -from(r) } }

// apply runs a kernel on a, with b = exp(-|a|).
func apply(s instructionSet, op Op, a []float64) []float64 {
	b, d, step := make([]float64, len(a)), make([]float64, len(a)), Stride{Step: 1}
	for i, x := range a {
		b[i] = math.Exp(-math.Abs(x))
	}
	n := len(a) / Lanes
	s.run([]Call{{Op: op, N: n, Dst: Blocks(d, step), A: Blocks(a, step), B: Blocks(b, step)}}, 0, n)
	return d
}

func TestUlps(t *testing.T) {
	for _, c := range []struct {
		op     Op
		exact  func(x float64) *big.Float
		ranges []source
	}{
		{Exp, func(x float64) *big.Float { return exactExp(exact(x)) }, []source{
			between(-1, 1), between(-40, 40), between(-750, 712), between(707, 710), between(-746, -707),
			magnitudes(-80, 0),
		}},
		{ExpNegAbs, func(x float64) *big.Float { return exactExp(exact(-math.Abs(x))) }, []source{
			between(-5, 5), between(-800, 800),
		}},
		{Log, func(x float64) *big.Float { return exactLog(exact(x), scalarLog(x, 0, 0)) }, []source{
			between(0.5, 0.75), between(0.7, 1.5), between(1.4, 3), between(1-1e-9, 1+1e-9),
			magnitudes(-1074, 1024), magnitudes(-1074, -1020), magnitudes(1019, 1024),
		}},
		{Log1p, exactLog1p, []source{
			between(-1, 0), between(-0.3, 0.42), between(0.4, 0.7), between(0, 4), magnitudes(-60, 60),
			magnitudes(-1074, 1024), negated(magnitudes(-1074, 0)), magnitudes(1019, 1024),
		}},
		{Softplus, func(x float64) *big.Float {
			return exact(0).Add(exact(max(x, 0)), exactLog1p(math.Exp(-math.Abs(x))))
		}, []source{between(-0.6, 0.2), between(-5, 5), between(-800, 800)}},
	} {
		t.Run(opNames[c.op], func(t *testing.T) {
			r := seeded()
			var x []float64
			for _, from := range c.ranges {
				x = append(x, draw(r, 100*Lanes, from)...)
			}
			want := make([]*big.Float, len(x))
			for i := range x {
				want[i] = c.exact(x[i])
			}
			eachSet(t, func(t *testing.T, s instructionSet) {
				bound, worst := 2.0, 0.0
				if s == plainGo {
					bound = 3 // package math promises no bound
				}
				for i, got := range apply(s, c.op, x) {
					worst = max(worst, ulps(got, want[i]))
					if worst > bound {
						t.Fatalf("at %v: %v is %.2f ulps from %v", x[i], got, worst, want[i])
					}
				}
				t.Logf("at most %.2f ulps", worst)
			})
		})
	}
}

func TestLimits(t *testing.T) {
	inf, nan, huge := math.Inf(1), math.NaN(), math.MaxFloat64
	cases := map[Op][][2]float64{
		Exp: {
			{0, 1}, {inf, inf}, {-inf, 0}, {nan, nan}, {huge, inf}, {-huge, 0}, {709.79, inf}, {-745.13, 0x1p-1074},
			{-745.134, 0},
		},
		ExpNegAbs: {{0, 1}, {inf, 0}, {-inf, 0}, {nan, nan}, {huge, 0}, {0x1p-1074, 1}},
		Log: {
			{1, 0}, {0, -inf}, {math.Copysign(0, -1), -inf}, {inf, inf}, {-inf, nan}, {nan, nan}, {-1, nan},
			{-0x1p-1074, nan}, {-huge, nan}, {0x1p-1074, -1074 * math.Ln2}, {0x1p1021, 1021 * math.Ln2},
			{huge, 1024 * math.Ln2},
		},
		Log1p: {
			{0, 0}, {-1, -inf}, {-1 - 0x1p-52, nan}, {-1 + 0x1p-53, -53 * math.Ln2}, {inf, inf}, {-inf, nan},
			{nan, nan},
			{-huge, nan}, {0x1p-1074, 0x1p-1074}, {0x1p1021, 1021 * math.Ln2}, {huge, 1024 * math.Ln2},
		},
		Softplus: {{0, math.Ln2}, {inf, inf}, {-inf, 0}, {nan, nan}, {huge, huge}},
		Sigmoid:  {{0, 0.5}, {inf, 1}, {-inf, 0}, {nan, nan}},
	}
	eachSet(t, func(t *testing.T, s instructionSet) {
		for op, pairs := range cases {
			for _, pair := range pairs {
				got, want := apply(s, op, slices.Repeat(pair[:1], Lanes))[0], pair[1]
				if !near(got, want, 0) && !near(got/want, 1, 2e-16) {
					t.Errorf("%s(%v) = %v, want %v", opNames[op], pair[0], got, want)
				}
			}
		}
	})
}

func TestSumsOfLogsAtAnyLengthAndScale(t *testing.T) {
	sources := []source{
		between(0.999, 1.001), between(1.9, 2), between(-0.01, 0.01), between(-50, 50), special(3000), extreme,
		magnitudes(-1074, 1024), magnitudes(-270, -240), magnitudes(240, 270), magnitudes(-1074, -1000),
	}
	eachSet(t, func(t *testing.T, s instructionSet) {
		r := seeded()
		for sum, summand := range map[Op]Op{SumLog: Log, SumSoftplus: Softplus} {
			for _, from := range sources {
				for _, n := range []int{1, 2, 4, 7, 64, 2501} {
					x := draw(r, n*Lanes, from)
					want := make([]float64, Lanes)
					for i, term := range apply(plainGo, summand, x) {
						want[i%Lanes] += term
					}
					checkNear(t, opNames[sum], apply(s, sum, x), want,
						float64(n+4)*1e-15+1e-13*truth(sum == SumLog && n > 1))
				}
			}
		}
	})
}
