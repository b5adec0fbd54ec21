package stdlib

import (
	"errors"
	"math"
	"slices"
	"strings"
	"testing"

	"github.com/mcl-lang/mcl/ad"
)

// Long decimals are from mpmath, at 50 digits.
func TestFunctionValues(t *testing.T) {
	inf, nan, ln, exp := math.Inf(1), math.NaN(), math.Log, math.Exp
	m, axis := ms{{1, 2, 3}, {4, 6, 8}}, func(k int) Arg { return byName("axis", k) }
	// This cycles five coordinates, and scales them by 2, 1, 1, 1 and -3.
	cycle := ms{{0, 2, 0, 0, 0}, {0, 0, 1, 0, 0}, {0, 0, 0, 1, 0}, {0, 0, 0, 0, 1}, {-3, 0, 0, 0, 0}}
	r3, r5 := math.Sqrt(3), math.Sqrt(5)
	pair := func(k float64) ms { return ms{{4, 4 * k}, {4 * k, 4}} }
	for _, test := range []struct {
		use
		want any
	}{
		{useOf("abs", fs{-2, 3}), fs{2, 3}},
		{useOf("sign", fs{-3, 0, 2, nan}), fs{-1, 0, 1, nan}},
		{useOf("floor", fs{-1.5, 2}), fs{-2, 2}},
		{useOf("ceil", fs{-1.5, 2, 2.1}), fs{-1, 2, 3}},
		{useOf("round", fs{2.5, -2.5, 0.49999999999999994, inf, nan}), fs{3, -3, 0, inf, nan}},
		{useOf("sqrt", fs{9, -1}), fs{3, nan}},
		{useOf("cbrt", -8.0), -2},
		{useOf("exp", fs{1, -800}), fs{math.E, 0}},
		{
			useOf("expm1", fs{1e-300, 1e-10, -0.3, 3, 800, -inf}), fs{
				1e-300, 1.00000000005e-10, -0.25918177931828213, 19.085536923187668, inf, -1,
			},
		},
		{useOf("log", fs{math.E, 0}), fs{1, -inf}},
		{useOf("log1p", 1e-20), 1e-20},
		{useOf("log2", fs{8, 3, 0, inf, -1}), fs{3, ln(3) / ln(2), -inf, inf, nan}},
		{useOf("log10", fs{0.01, 5, 1.7e308}), fs{-2, ln(5) / ln(10), 308 + ln(1.7)/ln(10)}},
		{useOf("pow", fs{-2, -2, 0, 0, 4}, fs{3, 0.5, 0, 2, -0.5}), fs{-8, nan, 1, 0, 0.5}},
		{useOf("pow", fs{4, 0}, argOf(-1.5)), fs{0.125, inf}},
		{useOf("pow", 3.0, argOf(fs{2, 2})), fs{9, 9}},
		{useOf("pow", argOf(fs{0, 0, 2}), fs{0, 1, 10}), fs{1, 0, 1024}},
		{useOf("hypot", fs{3, 3e200, 3e-200, inf}, fs{4, 4e200, 4e-200, 1}), fs{5, 5e200, 5e-200, inf}},
		{useOf("clamp", fs{-1, 0.5, 2}, 0, 1), fs{0, 0.5, 1}},
		{useOf("where", fs{1, 0}, fs{5, nan}, 7.0), fs{5, 7}},
		{useOf("missing", argOf(fs{1, nan, inf})), fs{0, 1, 0}},
		{useOf("sin", math.Pi/6), 0.5},
		{useOf("cos", math.Pi/3), 0.5},
		{useOf("tan", math.Pi/3), r3},
		{useOf("asin", fs{0.5, -1, 2}), fs{math.Pi / 6, -math.Pi / 2, nan}},
		{useOf("acos", fs{-0.5, 1 - 0x1p-40}), fs{2 * math.Pi / 3, 1.3486991523487112e-6}},
		{useOf("atan", 1.0), math.Pi / 4},
		{useOf("atan2", 1.0, -1.0), 3 * math.Pi / 4},
		{useOf("sinh", fs{1e-9, ln(2), -inf}), fs{1e-9, 0.75, -inf}},
		{useOf("cosh", ln(2)), 1.25},
		{useOf("tanh", fs{1e-9, -0.5, 800, -inf}), fs{1e-9, -0.46211715726000976, 1, -1}},
		{useOf("sigmoid", ln(3)), 0.75},
		{
			useOf("logit", fs{0.5 + 0x1p-40, 1e-300, 0.9, 0, 1, 2}), fs{
				3.637978807091713e-12, -690.77552789821371, ln(9), -inf, inf, nan,
			},
		},
		{useOf("log_sigmoid", fs{-800, 50}), fs{-800, -exp(-50)}},
		{useOf("softplus", fs{800, -50}), fs{800, exp(-50)}},
		{useOf("logaddexp", fs{1000, -inf, inf}, fs{1000, -inf, inf}), fs{1000 + ln(2), -inf, inf}},
		{useOf("logsubexp", fs{1000 + ln(3), 0, -inf, 0}, fs{1000, 0, -inf, 1}), fs{1000 + ln(2), -inf, -inf, nan}},
		{useOf("log1mexp", fs{-1e-20, -ln(3), -50, -inf, 0}), fs{ln(1e-20), ln(2. / 3), -exp(-50), 0, -inf}},
		{useOf("erf", 0.5), 0.52049987781304654},
		{useOf("erfc", 10.0), 2.0884875837625448e-45},
		{
			useOf("Phi", fs{-30, 0, 0.3, 2, -inf, inf}), fs{
				4.9067139271481871e-198, 0.5, 0.61791142218895264, 0.97724986805182079, 0, 1,
			},
		},
		{useOf("inv_Phi", 0.97724986805182079), 2},
		{useOf("gamma_fn", fs{5, 0.5}), fs{24, math.SqrtPi}},
		{useOf("lgamma", fs{5, -0.5, -3, 0}), fs{ln(24), ln(2 * math.SqrtPi), inf, inf}},
		{useOf("digamma", 1.0), -0.57721566490153286},
		{useOf("lbeta", 2.0, 3.0), -ln(12)},
		{useOf("lchoose", 5.0, 2.0), ln(10)},

		{useOf("sum", m), 24},
		{useOf("sum", m, axis(1)), fs{5, 8, 11}},
		{
			useOf("sum", tabulate(8, func(i int) float64 { return float64(i) }).Reshape(2, 2, 2), axis(2)),
			ms{{2, 4}, {10, 12}},
		},
		{useOf("sum", fs{}), 0},
		{useOf("prod", m, axis(2)), fs{6, 192}},
		{useOf("prod", fs{}), 1},
		{useOf("mean", m, axis(2)), fs{2, 6}},
		{useOf("mean", ad.Vector(1, 2).Broadcast(300, 2), axis(1)), fs{1, 2}},
		{useOf("var", fs{1e9 + 1, 1e9 + 2, 1e9 + 6}), 7},
		{useOf("sd", m, axis(2)), fs{1, 2}},
		{useOf("min", fs{3, 2, 5, 4, 1}), 1},
		{useOf("max", m, axis(2)), fs{3, 8}},
		{useOf("max", fs{-1, 2}, 0), fs{0, 2}},
		{
			useOf("logsumexp", ms{{1000, 1000, 1000}, {-inf, -inf, -inf}, {0, inf, 1}}, axis(2)),
			fs{1000 + ln(3), -inf, inf},
		},
		{useOf("argmax", ms{{3, 7, 7}, {2, 1, 0}, {1, nan, 2}}, axis(2)), fs{2, 1, nan}},
		{useOf("logsumexp", fs{}), -inf},
		{useOf("median", ms{{5, 1, 2, 9}, {1, nan, 2, 3}, {inf, inf, 0, inf}}, axis(2)), fs{3.5, nan, inf}},
		{useOf("quantile", fs{4, 1, 3, 2}, argOf(fs{0, 0.25, 1})), fs{1, 1.75, 4}},
		{useOf("quantile", m, argOf(fs{0.25, 1}), axis(2)), ms{{1.5, 3}, {5, 8}}},

		{useOf("dot", fs{1, 2}, fs{3, 4}), 11},
		{useOf("norm", fs{2e200, 3e200, 6e200}), 7e200},
		{useOf("cumsum", m), ms{{1, 3, 6}, {4, 10, 18}}},
		{useOf("cumsum", fs{1, 2, 3, 4, 5}), fs{1, 3, 6, 10, 15}},
		{useOf("cumprod", ms{{1, 2, 3, 4, 5}, {-1, 2, 0, 4, 5}}), ms{{1, 2, 6, 24, 120}, {-1, -2, 0, 0, 0}}},
		{useOf("diff", m), ms{{1, 1}, {2, 2}}},
		{useOf("softmax", ms{{1000, 1000, -inf}, {0, ln(2), ln(5)}}), ms{{0.5, 0.5, 0}, {0.125, 0.25, 0.625}}},
		{useOf("log_softmax", fs{1e15, 1e15}), fs{-ln(2), -ln(2)}},
		{useOf("sort", ms{{3, 1, 2}, {0, 5, -1}}), ms{{1, 2, 3}, {-1, 0, 5}}},
		{useOf("reverse", m), ms{{3, 2, 1}, {8, 6, 4}}},
		{useOf("concat", 0.0, fs{1, 2}, fs{}), fs{0, 1, 2}},
		{useOf("concat", ms{{1, 2}}, ms{{3, 4}}), ms{{1, 2}, {3, 4}}},
		{useOf("len", m), 2},

		{useOf("zeros", 1, 2), ms{{0, 0}}},
		{useOf("ones", 2), fs{1, 1}},
		{useOf("fill", 0.5, 2), fs{0.5, 0.5}},
		{useOf("rows", fs{1, 2}, 2), ms{{1, 2}, {1, 2}}},
		{useOf("columns", 1, m, fs{7, 9}), ms{{1, 1, 2, 3, 7}, {1, 4, 6, 8, 9}}},
		{useOf("eye", 2), ms{{1, 0}, {0, 1}}},
		{useOf("diag", fs{inf, 2}), ms{{inf, 0}, {0, 2}}},
		{useOf("diag", ms{{1, 2}, {3, 4}}), fs{1, 4}},
		{useOf("outer", fs{1, 2}, fs{1, 10, 100}), ms{{1, 10, 100}, {2, 20, 200}}},
		{useOf("linspace", 1.0, 0.0, 3), fs{1, 0.5, 0}},
		{useOf("reshape", m, 3, 2), ms{{1, 2}, {3, 4}, {6, 8}}},
		{useOf("size", m, 2), 3},
		{useOf("standardize", ms{{1, 8}, {2, 4}, {3, 6}}), ms{{-1, 1}, {0, -1}, {1, 0}}},
		// With no inner knots, the B-splines are the Bernstein polynomials.
		{
			useOf("bspline", argOf(fs{0, 1, 2, 3}), 4), ms{
				{1, 0, 0, 0}, {8. / 27, 12. / 27, 6. / 27, 1. / 27}, {1. / 27, 6. / 27, 12. / 27, 8. / 27},
				{0, 0, 0, 1},
			},
		},

		{useOf("transpose", m), ms{{1, 4}, {2, 6}, {3, 8}}},
		{useOf("cholesky", ms{{4, 2}, {2, 10}}), ms{{2, 0}, {1, 3}}},
		{useOf("solve", ms{{0, 2}, {1, 3}}, fs{4, 7}), fs{1, 2}},
		{useOf("solve", cycle, fs{4, 3, 4, 5, -3}), fs{1, 2, 3, 4, 5}},
		{useOf("solve_lower", ms{{2, 0}, {1, 3}}, fs{2, 7}), fs{1, 2}},
		{useOf("inverse", ms{{1, 2}, {3, 4}}), ms{{-2, 1}, {1.5, -0.5}}},
		{useOf("inverse", ms{{1e-12, 0}, {0, 1e12}}), ms{{1e12, 0}, {0, 1e-12}}},
		{useOf("logdet", ms{{1, 2}, {3, 4}}), ln(2)},
		{useOf("logdet", cycle), ln(6)},
		{useOf("trace", ms{{1, 2}, {3, 4}}), 5},
		{useOf("kron", ms{{1, 2}}, ms{{1, 10, 100}, {3, 0, 0}}), ms{{1, 10, 100, 2, 20, 200}, {3, 0, 0, 6, 0, 0}}},
		{useOf("matrix_exp", ms{{0, 1}, {-1, 0}}), ms{{math.Cos(1), math.Sin(1)}, {-math.Sin(1), math.Cos(1)}}},
		{useOf("matrix_exp", ms{{-50, 0}, {50, -1}}), ms{{exp(-50), 0}, {50 * exp(-1) / 49, exp(-1)}}},
		{useOf("eigenvalues", argOf(ms{{2, 1}, {1, 2}})), fs{1, 3}},

		{useOf("cov_exp_quad", ms{{0, 0}, {3, 4}}, 2.0, 5.0), pair(exp(-0.5))},
		{
			useOf("cov_exp_quad", fs{0, 5}, 2.0, 5.0, byName("to", fs{5, 0, 10})), ms{
				{4 * exp(-0.5), 4, 4 * exp(-2)}, {4, 4 * exp(-0.5), 4 * exp(-0.5)},
			},
		},
		{useOf("cov_matern32", fs{1, 4}, 2.0, 3.0), pair((1 + r3) * exp(-r3))},
		{useOf("cov_matern52", fs{1, 4}, 2.0, 3.0), pair((1 + r5 + 5./3) * exp(-r5))},
		{useOf("cov_periodic", fs{0, 7}, 2.0, 0.5, 6.0), pair(exp(-2))},

		{
			useOf("grad", callback(func(x ...ad.Value) ad.Value { return Pow(x[0], x[1]).Sum() }), fs{1, -2}, 3.0),
			fs{3, 12},
		},
		{
			useOf("ode", decay, 3.0, argOf(fs{1, 1, 2}), 0.5, byName("t0", 1), byName("rtol", 1e-14),
				byName("atol", 1e-14)), fs{3, 3, 3 * exp(-0.5)},
		},
	} {
		want := argOf(test.want).Array
		got := mustCall(t, test.name, test.args...).Array
		if !slices.Equal(got.Shape(), want.Shape()) {
			t.Errorf("%s has shape %v, want %v", test.name, got.Shape(), want.Shape())
		}
		checkNear(t, test.name+" of data", got.Floats(), want.Floats(), 2e-13)
		onParameters, err := viaInputs(test.free(), func(x ...ad.Value) (ad.Value, error) {
			return test.at(Env{}, x...)
		})
		if err != nil {
			t.Errorf("%s of parameters: %v", test.name, err)
		}
		checkNear(t, test.name+" of parameters", onParameters, want.Floats(), 2e-13)
	}
}

func TestFunctionEdges(t *testing.T) {
	call := func(name string, args ...any) ad.Value { return mustCall(t, name, args...).Array }
	slope := func(f func(x ad.Value) ad.Value) func(ad.Value) ad.Value {
		return func(at ad.Value) ad.Value {
			return call("grad", callback(func(x ...ad.Value) ad.Value { return f(x[0]).Sum() }), at)
		}
	}
	of := func(name string) func(ad.Value) ad.Value { return func(x ad.Value) ad.Value { return call(name, x) } }
	k := ad.Input(4)
	twoPoints := func(x ad.Value) ad.Value { return call("cov_matern32", ad.Concat(x, num(1)), 1, 2).Part(1) }
	for _, test := range []struct {
		what string
		got  ad.Value
		want fs
	}{
		{"floor(log10(x))", call("log10", fs{1e3, 1e15, 1e-3}).Floor(), fs{3, 15, -3}},
		{
			"floor(2^k)", ad.Substitute([]ad.Value{Pow(num(2), k).Floor()}, []ad.Value{k},
				[]ad.Value{ad.Vector(3, 6, 7, 30)})[0], fs{8, 64, 128, 1 << 30},
		},
		{"log(Phi(x))", call("Phi", fs{-50, 10}).Log(), fs{-1254.8313611394199, -7.6198530241605261e-24}},
		{"log(1 - Phi(x))", logComplement(call("Phi", 50)), fs{-1254.8313611394199}},
		{"log(softmax(x))", call("softmax", fs{0, 900}).Log(), fs{-900, 0}},
		{"logit(sigmoid(x))", call("logit", call("sigmoid", 900)), fs{900}},
		{
			"log1mExp", log1mExp(ad.Vector(-1e-20, -50, 0)), fs{
				-46.051701859880914, -1.9287498479639178e-22, math.Inf(-1),
			},
		},
		{
			"logSubExp", logSubExp(ad.Vector(math.Log(5), math.Inf(-1)), ad.Vector(math.Log(2), math.Inf(-1))),
			fs{math.Log(3), math.Inf(-1)},
		},
		{"a % b", Mod(ad.Vector(7, -7, 7, 1e17, 5.5), ad.Vector(3, 3, -3, 3, math.Inf(1))), fs{1, 2, -2, 1, 5.5}},
		{"tanh'", slope(of("tanh"))(ad.Vector(0, 30)), fs{1, 3.5026043050786081e-26}},
		{"sin''", slope(slope(of("sin")))(num(1)), fs{-math.Sin(1)}},
		{"norm' at 0", slope(of("norm"))(ad.Vector(0, 0)), fs{0, 0}},
		{"(0^b)'", slope(func(b ad.Value) ad.Value { return Pow(ad.Vector(0, 3), b) })(num(1)), fs{3 * math.Log(3)}},
		{"(a^1.5)' at 0", slope(func(a ad.Value) ad.Value { return Pow(a, num(1.5)) })(num(0)), fs{0}},
		{"logsumexp' with -inf", slope(of("logsumexp"))(ad.Vector(math.Inf(-1), 2, 2)), fs{0, 0.5, 0.5}},
		{"cov_matern32'' where points meet", slope(slope(twoPoints))(num(1)), fs{-0.75}},
		{
			"a B-spline at an inner knot", call("bspline", fs{0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12}, 9).Row(6), fs{
				0, 0, 0, 1. / 6, 4. / 6, 1. / 6, 0, 0, 0,
			},
		},
	} {
		checkNear(t, test.what, test.got.Floats(), test.want, 2e-13)
	}
	checkDerivatives(t, func(x ...ad.Value) ad.Value { return Mod(x[0], x[1]).Square() }, ad.Vector(7.3, -7.3),
		num(2.1))
}

func TestMissingValuesAreSkipped(t *testing.T) {
	nan := math.NaN()
	x, table := fs{1, nan, 2, 3}, ms{{1, nan, 3}, {nan, nan, nan}}
	for _, test := range []struct {
		use
		want fs
	}{
		{useOf("sum", x), fs{6}}, {useOf("sd", x), fs{1}}, {useOf("min", x), fs{1}}, {useOf("median", x), fs{2}},
		{useOf("standardize", x), fs{-1, nan, 0, 1}},
		{useOf("mean", table, byName("axis", 2)), fs{2, nan}},
		{useOf("quantile", table, fs{0, 1}, byName("axis", 2)), fs{1, 3, nan, nan}},
	} {
		got, err := tryCall(Env{SkipMissing: true}, test.name, test.args...)
		if err != nil {
			t.Fatalf("%s: %v", test.name, err)
		}
		checkNear(t, test.name, got.Array.Floats(), test.want, 1e-15)
		checkNear(t, test.name+" outside the data block", mustCall(t, test.name, test.args...).Array.Floats()[:1],
			fs{nan}, 0)
	}
}

// A new row, though it is alone, must come out as it would among the rows that fixed the statistics.
func TestStatisticsReplay(t *testing.T) {
	x := wavy(9)
	for _, u := range []use{useOf("standardize", x), useOf("bspline", x, 5), useOf("softmax", x)} {
		var recorded ad.Value
		all, err := u.at(Env{Statistic: func(_ Source, compute func() (ad.Value, error)) (_ ad.Value, err error) {
			recorded, err = compute()
			return recorded, err
		}}, x)
		one, replayErr := u.at(Env{Statistic: func(Source, func() (ad.Value, error)) (ad.Value, error) {
			return recorded, nil
		}}, x.Part(0, 1))
		if err := errors.Join(err, replayErr); err != nil {
			t.Fatal(err)
		}
		checkNear(t, u.name, one.Floats(), all.Floats()[:one.Size()], 0)
	}
}

func TestUnfitParametersGiveNaN(t *testing.T) {
	for _, u := range []use{
		useOf("cholesky", ms{{1, 2}, {2, 1}}), useOf("cholesky", ms{{2, 0}, {1, 2}}),
		useOf("solve_lower", ms{{2, 1}, {0, 2}}, fs{1, 1}),
		useOf("inverse", ms{{1, 2}, {2, 4}}), useOf("logdet", ms{{1, 2}, {2, 4}}),
		useOf("solve", num(1).Broadcast(5, 5), wavy(5)), useOf("logdet", num(1).Broadcast(5, 5)),
		useOf("cov_matern32", fs{0, 1}, 1, -1.0),
	} {
		got, err := viaInputs(u.free(), func(x ...ad.Value) (ad.Value, error) { return u.at(Env{}, x...) })
		if err != nil || !slices.ContainsFunc(got, math.IsNaN) {
			t.Errorf("%s = %v, %v; want NaN", u, got, err)
		}
	}
}

func TestFunctionErrors(t *testing.T) {
	nan, v, m := math.NaN(), fs{1, 2}, ms{{1, 2}, {2, 4}}
	perIteration := ad.Vector(1, 2).Split((*ad.Loop)(nil).Nest(2))
	for _, test := range []struct {
		use
		want string
	}{
		{useOf("exp"), "exp needs its argument x"},
		{useOf("sum", m, 1), "sum has no place for this argument"},
		{useOf("sum", m, byName("axes", 1)), "sum has no argument called axes"},
		{useOf("exp", decay), "the x of exp must be a number or an array"},
		{useOf("pow", v, m), "shapes differ"},
		{useOf("where", v, 1, 0), "a value is 2, but the c of where must be 0 or 1"},
		{useOf("clamp", 1, v, 1.5), "the lo of clamp must not be above its hi"},
		{useOf("missing", ad.Input()), "the x of missing must be data"},
		{useOf("sum", m, byName("axis", 0)), "the axis of sum must be from 1 to 2"},
		{useOf("max", m, m, byName("axis", 1)), "not both"},
		{useOf("mean", fs{}), "the x of mean must have 1 or more values, but has 0"},
		{useOf("sd", fs{1, nan}), "2 or more values that are not missing, but has 1"},
		{useOf("quantile", v, 50), "must be from 0 to 1"},
		{useOf("quantile", v, ad.Input()), "the p of quantile must be data"},
		{useOf("quantile", v, perIteration), ErrVaries.Error()},
		{useOf("dot", v, fs{1}), "shapes differ"},
		{useOf("concat", m, v), "shapes differ"},
		{useOf("columns", v, fs{1}), "shapes differ"},
		{useOf("zeros", 1.5), "must be a whole number"},
		{useOf("zeros", 1e12), "too large"},
		{useOf("zeros", perIteration), ErrVaries.Error()},
		{useOf("reshape", m, 3), "must have 3 elements to fill this shape, but has 4"},
		{useOf("standardize", fs{0.1, 0.1, 0.1}), "must vary"},
		{useOf("bspline", fs{1, 2, 2, 3}, 4), "distinct values"},
		{useOf("bspline", wavy(9), 3), "the df of bspline must be 4 or more"},
		{useOf("transpose", v), "must be a matrix"},
		{useOf("cholesky", ms{{2, 0}, {1, 2}}), "must be symmetric"},
		{useOf("cholesky", m), "must be positive definite"},
		{useOf("solve_lower", m, v), "must be lower triangular"},
		{useOf("solve_lower", ms{{1, 0}, {1, 0}}, v), "singular"},
		{useOf("solve", m, v), "singular"},
		{useOf("logdet", ms{{0.1, 0.2, 0.3}, {0.4, 0.5, 0.6}, {0.7, 0.8, 0.9}}), "singular"},
		{useOf("inverse", ms{{nan}}), "must be finite"},
		{useOf("cov_exp_quad", v, 1, 0), "the length of cov_exp_quad must be above 0"},
		{useOf("grad", callback(func(x ...ad.Value) ad.Value { return x[0] }), v), "must return a number"},
		{useOf("ode", decay, v, ad.Input(2), 1), "the times of ode must be data"},
		{useOf("ode", decay, v, v, 1, byName("t0", 1.5)), "must not precede t0"},
		{useOf("ode", decay, 1, v, v), "the same shape as y0, which is a number, but returns real[2]"},
		{useOf("ode", decay, v, v, perIteration), ErrVaries.Error()},
		{
			useOf("ode", callback(func(x ...ad.Value) ad.Value { return x[1].Square() }), 1, fs{0.5, 2}),
			"as far as time 2",
		},
	} {
		if _, err := tryCall(Env{SkipMissing: true}, test.name, test.args...); err == nil ||
			!strings.Contains(err.Error(), test.want) {
			t.Errorf("%s: error %v, want %q", test.name, err, test.want)
		}
	}
}
