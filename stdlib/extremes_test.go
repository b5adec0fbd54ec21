package stdlib

import (
	"math"
	"testing"

	"github.com/mcl-lang/mcl/ad"
)

// inEveryForm returns f(x) as a constant, and from an input at both widths.
func inEveryForm(f func(x ad.Value) ad.Value, x float64) []float64 {
	results := []float64{f(num(x)).Floats()[0]}
	input := ad.Input()
	for _, width := range []int{1, ad.Lanes} {
		m := ad.Compile(width, []ad.Value{input}, []ad.Value{f(input)}).NewMachine()
		for lane := range width {
			m.Input(0)[lane] = x
		}
		m.Run()
		results = append(results, m.Output(0)[width-1])
	}
	return results
}

// The expected values are from mpmath, at 700 digits.
func TestFunctionsOfExtremeArguments(t *testing.T) {
	call := func(name string, args ...any) Value { return mustCall(t, name, args...) }
	unary := func(name string) func(ad.Value) ad.Value {
		return func(x ad.Value) ad.Value { return call(name, x).Array }
	}
	for _, c := range []struct {
		name    string
		f       func(x ad.Value) ad.Value
		x, want float64
	}{
		{"log", unary("log"), 5e-324, -744.440071921381},
		{"log10", unary("log10"), 1e-320, -320.000004834948},
		{"log2", unary("log2"), 5e-324, -1074},
		{"lgamma", unary("lgamma"), 1e-320, 736.827240890974},
		{"lgamma", unary("lgamma"), -5e-324, 744.440071921381},
		{"inv_Phi", unary("inv_Phi"), 1e-320, -38.269125343},
		{"inv_Phi", unary("inv_Phi"), 5e-324, -38.4674056171},
		{"sinh", unary("sinh"), -710.3, -1.50778875559e308},
		{"cosh", unary("cosh"), 710.3, 1.50778875559e308},
		{"pow", func(x ad.Value) ad.Value { return Pow(x, num(0.3)) }, 5e-324, 1.01890899694e-97},
		{"lbeta", func(x ad.Value) ad.Value { return lbeta(x, x) }, 1e-320, 737.520388072},
		{"lbeta", func(x ad.Value) ad.Value { return lbeta(x, x) }, 1e300, -1.38629436112e300},
		{"gamma's tail", func(x ad.Value) ad.Value { return call("logccdf", call("gamma", x, 1), 1.5).Array },
			1e-320, -739.129630179},
	} {
		checkNear(t, c.name, inEveryForm(c.f, c.x), []float64{c.want, c.want, c.want}, 1e-11)
	}
	checkNear(t, "student_t", call("logpdf", call("student_t", 1e-310, 0, 1), 2).Array.Floats(),
		[]float64{-715.187673189}, 1e-11)
	for _, x := range []float64{1e-310, 1e-200, 1e200, 1e308} {
		checkNear(t, "sd", call("sd", []float64{x, 0, -x}).Array.Floats(), []float64{x}, 1e-12)
	}
}

// For a huge shape a, the cdf at the mean is 1/2 + 1/(3 √(2πa)), and a sd above it Φ(1).
func TestTailsOfHugeShapes(t *testing.T) {
	at := func(name string, d Value, x float64) []float64 { return mustCall(t, name, d, x).Array.Floats() }
	const a, phiOfOne = 1e13, 0.841344746068543
	gamma := mustCall(t, "gamma", a, 1)
	checkNear(t, "gamma", at("cdf", gamma, a), []float64{0.5 + 1/(3*math.Sqrt(2*math.Pi*a))}, 2e-8)
	checkNear(t, "gamma", at("cdf", gamma, a+math.Sqrt(a)), []float64{phiOfOne}, 2e-8)
	checkNear(t, "beta", at("cdf", mustCall(t, "beta", a, 3*a), 0.25+math.Sqrt(3/(64*a))), []float64{phiOfOne}, 2e-8)
	checkNear(t, "poisson", at("quantile", mustCall(t, "poisson", 1e154), 0.3), []float64{1e154}, 1e-12)
}

func TestLinearAlgebraAtEveryScale(t *testing.T) {
	// The matrix 2 I − 1 1ᵀ of size n has the eigenvalues 2 − n, 2, …, 2.
	matrix := func(n int, x ad.Value) ad.Value {
		return diagonalMatrix(num(2).Broadcast(n)).Shift(-1).Mul(x)
	}
	for _, scale := range []float64{1e-320, 1e-300, 1e-125, 1, 1e125, 1e300, 1e307} {
		values := mustCall(t, "eigenvalues", matrix(3, num(scale))).Array.Div(num(scale))
		checkNear(t, "eigenvalues", values.Floats(), []float64{-1, 2, 2}, 1e-14)
		logScale := num(scale).Log().Floats()[0]
		for _, n := range []int{3, 6} {
			want := float64(n)*logScale + math.Log(float64(n-2)) + float64(n-1)*math.Ln2
			logdet := func(x ad.Value) ad.Value { return mustCall(t, "logdet", matrix(n, x)).Array }
			checkNear(t, "logdet", inEveryForm(logdet, scale), []float64{want, want, want}, 1e-14)
			want = 1 / float64(2-n)
			solve := func(x ad.Value) ad.Value {
				return mustCall(t, "solve", matrix(n, x), x.Broadcast(n)).Array.Part(0)
			}
			checkNear(t, "solve", inEveryForm(solve, scale), []float64{want, want, want}, 1e-14)
		}
	}
	negative := mustCall(t, "eigenvalues", [][]float64{{-2, 1}, {1, -2}})
	checkNear(t, "eigenvalues with a negative trace", negative.Array.Floats(), []float64{-3, -1}, 1e-14)
	for _, x := range []float64{math.NaN(), math.Inf(1)} {
		for _, name := range []string{"eigenvalues", "logdet", "inverse", "cholesky"} {
			if _, err := tryCall(Env{}, name, [][]float64{{x, 0}, {0, 1}}); err == nil {
				t.Errorf("%s takes a matrix that holds %v", name, x)
			}
		}
	}
}
