package mcl_test

import (
	"fmt"
	"math"
	"math/rand/v2"
	"sync/atomic"
	"testing"

	"github.com/mcl-lang/mcl"
	. "github.com/mcl-lang/mcl/internal/mcltest"
)

// jitter is a fixed function of x that looks like noise of size 1.
func jitter(x []float64, salt int) float64 {
	seed := uint64(salt)
	for _, each := range x {
		seed = seed*0x9e3779b97f4a7c15 + math.Float64bits(each)
	}
	return 2*rand.New(rand.NewPCG(seed, seed>>7)).Float64() - 1
}

// A spectralLine is a normal peak over 40 wavelengths, with errors of a twentieth of its height.
type spectralLine struct {
	name                  string
	height, centre, width float64
	noise                 float64
	// failsAbove is the height, as a multiple of the true one, beyond which the black box gives NaN.
	failsAbove float64
	// blind allows for the calls of a fit that must first find the line, with no priors to say where it is.
	blind int64
	// asLikelihood has the black box return the log likelihood in place of the spectrum.
	asLikelihood bool
}

func (l spectralLine) problems(t *testing.T, calls *atomic.Int64) (box, written *mcl.Problem) {
	rng := rand.New(rand.NewPCG(3, 4))
	at, flux := make([]float64, 40), make([]float64, 40)
	shape := func(w float64, p []float64) float64 {
		z := (w - p[1]) / p[2]
		return p[0] * math.Exp(-z*z/2)
	}
	for i := range at {
		at[i] = l.centre + l.width*(float64(i)-19.5)/5
		flux[i] = shape(at[i], []float64{l.height, l.centre, l.width}) + l.height/20*rng.NormFloat64()
	}
	spoil := func(y float64, p []float64, i int) float64 {
		if l.failsAbove > 0 && p[0] > l.failsAbove*l.height {
			return math.NaN()
		}
		return y * (1 + l.noise*jitter(p, i))
	}
	spectrum := mcl.Func{Name: "line", Args: []string{"w", "a", "m", "s"}, Like: "w", Values: func(y, x []float64) {
		calls.Add(1)
		for i := range y {
			y[i] = spoil(shape(x[i], x[len(y):]), x[len(y):], i)
		}
	}}
	score := mcl.Func{Name: "score", Args: []string{"a", "m", "s"}, Whole: true}
	score.Value = func(p []float64) (sum float64) {
		calls.Add(1)
		for i, w := range at {
			sum -= math.Pow((flux[i]-shape(w, p))/(l.height/20), 2) / 2
		}
		return spoil(sum, p, 0)
	}
	head := fmt.Sprintf(`data { w: real[N]; y: real[N] }
		prior { a ~ lognormal(log(%g), 1); m ~ normal(%g, %g); s ~ lognormal(log(%[3]g), 1) }
		`, l.height, l.centre, l.width)
	likelihood := fmt.Sprintf("likelihood { y ~ normal(line(w, a, m, s), %g) }\n", l.height/20)
	const definition = "fn line(w, a, m, s) = a * exp(-((w - m) / s)^2 / 2)"
	data := mcl.Data{"w": at, "y": flux}
	written = Must(Must(mcl.Compile("written.mcl", head+likelihood+definition)).Bind(t.Context(), data))
	if l.asLikelihood {
		likelihood = "likelihood { target += score(a, m, s) }"
	}
	return Must(Must(mcl.Compile("box.mcl", head+likelihood, spectrum, score)).Bind(t.Context(), data)), written
}

func TestABlackBoxIsFittedAndSampledInFewCalls(t *testing.T) {
	for _, l := range []spectralLine{
		{name: "plain", height: 3, centre: 1, width: 0.7},
		{name: "noisy around 0", height: 3, width: 1, noise: 1e-8},
		{name: "of unlike sizes", height: 2e-9, centre: 6563, width: 300},
		{name: "narrow and far off", height: 2e-9, centre: 6563, width: 0.3, blind: 50_000},
		{name: "failing", height: 3, centre: 1, width: 0.7, failsAbove: 1.3},
	} {
		for _, l.asLikelihood = range []bool{false, true} {
			t.Run(fmt.Sprint(l.name, " ", l.asLikelihood), func(t *testing.T) {
				var calls atomic.Int64
				box, written := l.problems(t, &calls)
				fit, err := box.Fit(t.Context(), mcl.FitOptions{})
				if err != nil {
					t.Fatal(err)
				}
				fitting := calls.Load()
				for i, e := range Must(written.Fit(t.Context(), mcl.FitOptions{})).Estimates {
					WantNear(t, e.Name, fit.Estimates[i].Value, e.Value, 2e-3*e.SE)
					WantNear(t, "the se of "+e.Name, fit.Estimates[i].SE, e.SE, 1e-3*e.SE)
				}
				post := Must(box.Sample(t.Context(), mcl.SampleOptions{}))
				for i, v := range Must(written.Sample(t.Context(), mcl.SampleOptions{Seed: 2})).Summary() {
					WantNear(t, "the mean of "+v.Name, post.Summary()[i].Mean, v.Mean, 0.15*v.SD)
					WantNear(t, "the sd of "+v.Name, post.Summary()[i].SD, v.SD, 0.12*v.SD)
				}
				t.Logf("%d calls to fit, and %d in all, with %d gradients by %s",
					fitting, calls.Load(), post.Gradients, post.Method)
				if calls.Load() >= 100_000+l.blind {
					t.Error("that is too many")
				}
			})
		}
	}
}

func TestTheSearchFindsTheFrequencyOfABlackBox(t *testing.T) {
	var calls atomic.Int64
	wave := mcl.Func{Name: "wave", Args: []string{"t", "a", "w"}, Like: "t", Values: func(y, x []float64) {
		calls.Add(1)
		for i := range y {
			y[i] = x[len(y)] * math.Sin(x[len(y)+1]*x[i])
		}
	}}
	for _, truth := range []float64{1.3, 4.1, 7.7, 9.2} {
		source := fmt.Sprintf(`data { t = 20 * ((1:40) / 40)^1.5; y = 2 * sin(%g * t) + sin(t^3) / 2 }
			prior { a ~ lognormal(0, 1); w ~ uniform(0, 10) }
			likelihood { y ~ normal(wave(t, a, w), 0.4) }`, truth)
		problem := Must(Must(mcl.Compile("wave.mcl", source, wave)).Bind(t.Context()))
		WantNear(t, "the estimate", Must(problem.Fit(t.Context(), mcl.FitOptions{})).Array("w").Values[0], truth, 0.03)
		WantNear(t, "the mean", Must(problem.Sample(t.Context(), mcl.SampleOptions{})).Mean("w").Values[0], truth, 0.03)
		t.Log(calls.Swap(0), "calls")
	}
}

func TestBothPeaksOfABlackBoxAreSampled(t *testing.T) {
	square := mcl.Func{Name: "bowl", Args: []string{"u"}, Value: func(x []float64) float64 {
		return (x[0] - 1) * (x[0] + 7)
	}}
	const source = "prior { m ~ normal(-3, 5) }\nlikelihood { 0 ~ normal(bowl(m), 0.5) }\npredict { up = m > -3 }"
	post := Must(Must(Must(mcl.Compile("bowl.mcl", source, square)).Bind(t.Context())).
		Sample(t.Context(), mcl.SampleOptions{}))
	WantNear(t, "the share of one of two mirror images", post.Mean("up").Values[0], 0.5, 0.06)
}

func TestABlackBoxIsFittedNearABound(t *testing.T) {
	const failures, trials = 2.0, 1e7
	score := mcl.Func{Name: "score", Args: []string{"p"}, Value: func(x []float64) float64 {
		return (trials-failures)*math.Log(x[0]) + failures*math.Log(1-x[0])
	}}
	const source = "prior { p ~ uniform(0, 1) }\nlikelihood { target += score(p) }"
	fit := Must(Must(Must(mcl.Compile("p.mcl", source, score)).Bind(t.Context())).Fit(t.Context(), mcl.FitOptions{}))
	WantNear(t, "p", fit.Estimates[0].Value, 1-failures/trials, 1e-10)
	WantNear(t, "its se", fit.Estimates[0].SE, math.Sqrt(failures)/trials, 1e-10)
}
