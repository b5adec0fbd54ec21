package latent

import (
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"
	"gonum.org/v1/gonum/stat/distuv"

	"github.com/mcl-lang/mcl/ad"
)

func wave(n int, frequency float64) ad.Value {
	x := make([]float64, n)
	for i := range x {
		x[i] = math.Sin(frequency * float64(i*i+1))
	}
	return ad.Vector(x...)
}

func normal(x, logSD ad.Value) ad.Value {
	return x.Div(logSD.Exp()).Square().Scale(-0.5).Sub(logSD).Shift(-math.Log(2*math.Pi) / 2)
}

func steps(u ad.Value) ad.Value { return u.Part(1, u.Size()-1).Sub(u.Part(0, u.Size()-1)) }

func dealt(u ad.Value, rows, stride int) ad.Value {
	return u.Take(func(i int) int { return i / stride % u.Size() }, rows)
}

// binary returns the log likelihood of some fixed outcomes.
func binary(logit ad.Value) ad.Value {
	return logit.Mul(ad.Scalar(0).Less(wave(logit.Size(), 1)).Scale(-2).Shift(1)).Softplus().Neg()
}

func integrand(effects int, terms func(a, logSD, u ad.Value) []ad.Value) Integrand {
	theta, u := ad.Input(2), ad.Input(effects)
	return Integrand{Terms: terms(theta.Part(0), theta.Part(1), u), Theta: theta, Effects: u}
}

var someTheta = []float64{0.3, 0.2}

func normalCases() map[string]Integrand {
	zero := ad.Scalar(0)
	return map[string]Integrand{
		"crossed": integrand(70, func(a, logSD, u ad.Value) []ad.Value {
			mean := dealt(u.Part(0, 47), 900, 1).Add(dealt(u.Part(47, 23), 900, 3)).Add(a)
			return []ad.Value{normal(u, logSD), normal(wave(900, 1).Sub(mean), zero)}
		}),
		"a series": integrand(60, func(a, logSD, u ad.Value) []ad.Value {
			return []ad.Value{normal(steps(steps(u)), logSD), normal(wave(60, 1).Sub(u), a)}
		}),
		"centred on their mean": integrand(60, func(a, logSD, u ad.Value) []ad.Value {
			centred := u.Sub(u.Sum().Scale(1.0 / 60))
			return []ad.Value{normal(u, logSD), normal(wave(200, 1).Sub(dealt(centred, 200, 1)).Sub(a), zero)}
		}),
		"held only by their sum": integrand(61, func(a, logSD, u ad.Value) []ad.Value {
			field, intercept := u.Part(0, 60), u.Part(60)
			return []ad.Value{
				normal(steps(field), logSD), normal(field.Sum(), ad.Scalar(-3)),
				normal(wave(60, 1).Sub(field).Sub(intercept), a),
			}
		}),
		"a running sum": integrand(30, func(a, logSD, u ad.Value) []ad.Value {
			return []ad.Value{normal(u, zero), normal(wave(30, 1).Sub(u.CumSum().Mul(logSD.Exp())), a)}
		}),
	}
}

// denseNormal returns the covariance and the loss of a normal integrand, from its gradients at 0 and at each unit vector.
func denseNormal(in Integrand) (covariance *mat.SymDense, loss float64) {
	n, total := in.Effects.Size(), ad.Concat(in.Terms...).Sum().Neg()
	m := Integrand{}.machine(1, []ad.Value{in.Theta, in.Effects}, total, ad.Gradient(total, in.Effects)[0])
	copy(m.Input(0), someTheta)
	m.Run()
	atZero, slope, hessian := m.Output(0)[0], mat.NewVecDense(n, slices.Clone(m.Output(1))), mat.NewSymDense(n, nil)
	for i := range n {
		clear(m.Input(1))
		m.Input(1)[i] = 1
		m.Run()
		for j := range n {
			hessian.SetSym(i, j, m.Output(1)[j]-slope.AtVec(j))
		}
	}
	var cholesky mat.Cholesky
	covariance = mat.NewSymDense(n, nil)
	cholesky.Factorize(hessian)
	_ = cholesky.InverseTo(covariance)
	return covariance, atZero - mat.Inner(slope, covariance, slope)/2 + (cholesky.LogDet()-float64(n)*math.Log(2*math.Pi))/2
}

func checkGradient(t *testing.T, name string, m *Marginal) {
	t.Helper()
	const step = 1e-5
	theta, got, want := []float64{0.32, 0.17}, make([]float64, 2), make([]float64, 2)
	m.Gradient(theta, got)
	for i := range theta {
		ahead, behind := slices.Clone(theta), slices.Clone(theta)
		ahead[i], behind[i] = theta[i]+step, theta[i]-step
		want[i] = (m.Loss(ahead) - m.Loss(behind)) / (2 * step)
	}
	if !floats.EqualApprox(got, want, 1e-6) {
		t.Errorf("%s, by %s: the gradient is %v, want %v", name, m.Accuracy().Method, got, want)
	}
}

func TestNormalIntegralsAreExact(t *testing.T) {
	for name, in := range normalCases() {
		m, u := NewMarginal(in), in.Effects
		covariance, want := denseNormal(in)
		if got := m.Loss(someTheta); !(math.Abs(got-want) < 1e-8) || m.Accuracy().Method != Exact {
			t.Errorf("%s: the loss is %v by %s, want %v", name, got, m.Accuracy().Method, want)
		}
		checkGradient(t, name, m)
		last := u.Size() - 1
		wants := []float64{
			covariance.At(3, 3), covariance.At(0, 0) + covariance.At(last, last) - 2*covariance.At(0, last),
			mat.Sum(covariance),
		}
		got := m.Variances(ad.Concat(u.Part(3), u.Part(0).Sub(u.Part(last)), u.Sum()), someTheta)
		if !floats.EqualApprox(got, wants, 1e-7) {
			t.Errorf("%s: the variances are %v, want %v", name, got, wants)
		}
	}
}

func TestLongSumsKeepTheFactorSparse(t *testing.T) {
	for _, name := range []string{"centred on their mean", "held only by their sum"} {
		if size := NewMarginal(normalCases()[name]).hessian.nodes.Size(); size > 4*60 {
			t.Errorf("%s: the factor has %d numbers", name, size)
		}
	}
}

// filtered returns the loss of binary outcomes of chains of so many effects, with so many outcomes for each, by
// summing each effect over a fine grid. The first of a chain is normal around 0, and each other around the one before.
func filtered(chains, length, outcomes int) (loss float64) {
	const points, reach = 301, 15.0
	grid, sd := floats.Span(make([]float64, points), -reach, reach), math.Exp(someTheta[1])
	transition := mat.NewDense(points, points, nil)
	transition.Apply(func(i, j int, _ float64) float64 {
		return distuv.Normal{Mu: grid[j], Sigma: sd}.Prob(grid[i]) * (grid[1] - grid[0])
	}, transition)
	signs := wave(chains*length*outcomes, 1).Floats()
	for range chains {
		state := mat.NewVecDense(points, nil)
		state.SetVec(points/2, 1)
		for range length {
			state.MulVec(transition, state)
			for _, sign := range signs[:outcomes] {
				for i, x := range grid {
					state.SetVec(i, state.AtVec(i)/(1+math.Exp(-math.Copysign(1, sign)*(x+someTheta[0]))))
				}
			}
			signs = signs[outcomes:]
		}
		loss -= math.Log(mat.Sum(state))
	}
	return loss
}

func TestBinaryOutcomesAgreeWithAFilter(t *testing.T) {
	for _, c := range []struct {
		chains, length int
		want           Method
	}{{40, 1, Quadrature}, {20, 2, Quadrature}, {10, 3, Quadrature}, {8, 6, Sampling}, {1, 80, Sampling}} {
		const outcomes = 2
		n, isLater := c.chains*c.length, make([]float64, c.chains*c.length)
		for i := range isLater {
			isLater[i] = float64(min(i%c.length, 1))
		}
		m := NewMarginal(integrand(n, func(a, logSD, u ad.Value) []ad.Value {
			before := ad.Concat(ad.Scalar(0), u.Part(0, n-1)).MulZ(ad.Vector(isLater...))
			return []ad.Value{normal(u.Sub(before), logSD), binary(dealt(u, outcomes*n, outcomes).Add(a))}
		}))
		checkGradient(t, "chains", m)
		want, laplace := filtered(c.chains, c.length, outcomes), m.Loss(someTheta)
		m.Refine(t.Context(), someTheta, 1, rand.New(rand.NewPCG(1, 1)))
		got, accuracy := m.Loss(someTheta), m.Accuracy()
		if accuracy.Method != c.want || !(math.Abs(got-want) < 3*accuracy.Error+1e-4) || math.Abs(laplace-want) < 10*accuracy.Error {
			t.Errorf("%+v: the loss is %v by %+v, want %v; Laplace gives %v", c, got, accuracy, want, laplace)
		}
		checkGradient(t, "chains", m)
	}
}

func TestDrawsAroundALongSumHaveAGradient(t *testing.T) {
	m := NewMarginal(integrand(50, func(a, logSD, u ad.Value) []ad.Value {
		return []ad.Value{normal(u, logSD), binary(dealt(u.Sub(u.Sum().Scale(0.02)), 120, 1).Add(a))}
	}))
	checkGradient(t, "a sum", m)
	if !m.Refine(t.Context(), someTheta, 1, rand.New(rand.NewPCG(1, 1))) {
		t.Fatal("there are no draws")
	}
	checkGradient(t, "a sum", m)
}

func TestTheErrorOfDrawsIsCalibrated(t *testing.T) {
	const length, runs = 12, 30
	m := NewMarginal(integrand(length, func(a, logSD, u ad.Value) []ad.Value {
		return []ad.Value{normal(steps(ad.Concat(ad.Scalar(0), u)), logSD), binary(u.Add(a))}
	}))
	want, squares, rng := filtered(1, length, 1), 0.0, rand.New(rand.NewPCG(2, 2))
	for range runs {
		m.Refine(t.Context(), someTheta, 1, rng)
		squares += math.Pow((m.Loss(someTheta)-want)/m.Accuracy().Error, 2)
	}
	if spread := math.Sqrt(squares / runs); spread < 0.6 || spread > 1.5 {
		t.Errorf("the errors are %.2f times those stated", spread)
	}
}
