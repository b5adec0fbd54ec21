package infer

import (
	"context"
	"errors"
	"math"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/mcl-lang/mcl/posterior"
)

// A known is a target whose moments have closed forms.
type known struct {
	name     string
	density  func(x, grad []float64) float64
	mean, sd []float64
}

func (k known) target() Target { return Pointwise(len(k.mean), k.density) }

// correlated is a normal with correlation 0.99 between coordinates whose scales differ a millionfold.
var correlated = known{"correlated normal", func(x, grad []float64) float64 {
	const rho = 0.99
	a, b := (x[0]-500)/1000, (x[1]+1)/0.001
	grad[0], grad[1] = -(a-rho*b)/(1-rho*rho)/1000, -(b-rho*a)/(1-rho*rho)/0.001
	return -(a*a - 2*rho*a*b + b*b) / (2 * (1 - rho*rho))
}, []float64{500, -1}, []float64{1000, 0.001}}

// skewed is the logs of gamma variables of shapes 1 and 3, whose moments are digamma and trigamma values.
var skewed = known{"log gamma", func(x, grad []float64) (logp float64) {
	for i, shape := range []float64{1, 3} {
		grad[i], logp = shape-math.Exp(x[i]), logp+shape*x[i]-math.Exp(x[i])
	}
	return logp
}, []float64{-0.5772156649, 1.5 - 0.5772156649}, []float64{math.Pi / math.Sqrt(6), math.Sqrt(math.Pi*math.Pi/6 - 1.25)}}

func standardNormal(x, grad []float64) (logp float64) {
	for i := range x {
		grad[i], logp = -x[i], logp-x[i]*x[i]/2
	}
	return logp
}

func sample(t *testing.T, newTarget func() Target, options Options) *Result {
	t.Helper()
	result, err := Sample(t.Context(), newTarget, options)
	if err != nil {
		t.Fatal(err)
	}
	return result
}

func checkMoments(t *testing.T, result *Result, mean, sd []float64) {
	t.Helper()
	if result.Faults != nil {
		t.Errorf("faults: %q", result.Faults)
	}
	for i, v := range result.Summary {
		if math.Abs(v.Mean-mean[i]) > 4.5*v.MCSEMean ||
			math.Abs(v.SD/sd[i]-1) > 5/math.Sqrt(min(v.ESSBulk, v.ESSTail)) {
			t.Errorf("%s has mean %g ± %g and sd %g, want %g and %g", v.Name, v.Mean, v.MCSEMean, v.SD, mean[i], sd[i])
		}
	}
}

var exactMethods = []string{"auto", "nuts", "hmc", "temper", "baoab", "eqn", "metropolis"}

func TestEveryMethodMatchesClosedForms(t *testing.T) {
	for _, method := range exactMethods {
		for _, k := range []known{correlated, skewed} {
			t.Run(method+"/"+k.name, func(t *testing.T) {
				result := sample(t, k.target, Options{Method: method, Seed: 1, ESS: 10_000})
				checkMoments(t, result, k.mean, k.sd)
				if ess := result.Summary[0].ESSBulk; ess < 10_000 {
					t.Errorf("stopped at an ESS of %g", ess)
				}
			})
		}
	}
}

func TestFixedStepsAreExact(t *testing.T) {
	for _, method := range exactMethods {
		t.Run(method, func(t *testing.T) {
			checkMoments(t, sample(t, skewed.target, Options{Method: method, Seed: 2, Step: 0.4, ESS: 3000}),
				skewed.mean, skewed.sd)
		})
	}
}

func TestThreadsDoNotChangeDraws(t *testing.T) {
	for _, method := range exactMethods {
		for _, chains := range []int{1, 3, 17} {
			options := Options{Method: method, Seed: 3, Chains: chains, Draws: 40, Threads: 1}
			one := sample(t, skewed.target, options)
			options.Threads = 3
			if three := sample(t, skewed.target, options); !slices.EqualFunc(one.Draws.Chains, three.Draws.Chains,
				slices.Equal) {
				t.Errorf("%s with %d chains: the draws depend on the threads", method, chains)
			}
			if len(one.Draws.Chains) != chains || one.Draws.Len() != 40 {
				t.Errorf("%s: %d chains of %d draws, want %d of 40",
					method, len(one.Draws.Chains), one.Draws.Len(), chains)
			}
		}
	}
}

// On a harmonic oscillator BAOAB gets the variance of the position right at any stable
// step, and its autocorrelation time is 4 (1 - a) / ((1 + a) h²) with a = exp(-γh).
func TestTextbookBAOAB(t *testing.T) {
	for _, c := range []struct{ step, friction float64 }{{1.5, 5}, {0.4, 3}} {
		result := sample(t, func() Target { return Pointwise(1, standardNormal) },
			Options{Method: "baoab", Seed: 4, Step: c.step, Friction: c.friction, Unadjusted: true, Draws: 8000})
		checkMoments(t, result, []float64{0}, []float64{1})
		a := math.Exp(-c.friction * c.step)
		if got, want := result.Summary[0].IAT, 4*(1-a)/((1+a)*c.step*c.step); math.Abs(got/want-1) > 0.15 {
			t.Errorf("step %g: autocorrelation time %g, want %g", c.step, got, want)
		}
		if !mentions(result.Warnings, "approximate") {
			t.Errorf("warnings %q do not say that the draws are approximate", result.Warnings)
		}
	}
}

func mentions(messages []string, word string) bool {
	return slices.ContainsFunc(messages, func(m string) bool { return strings.Contains(m, word) })
}

func TestEQNLearnsAWideDirectionWithoutWarmup(t *testing.T) {
	wide := func() Target {
		return Pointwise(2, func(x, grad []float64) float64 {
			grad[0], grad[1] = -x[0], -x[1]/400
			return -x[0]*x[0]/2 - x[1]*x[1]/800
		})
	}
	options := Options{Method: "baoab", Seed: 5, Step: 0.2, Draws: 3000}
	alone := sample(t, wide, options).Summary[1].IAT
	options.Method = "eqn"
	if together := sample(t, wide, options).Summary[1].IAT; together > alone/20 {
		t.Errorf("the autocorrelation time is %g with the ensemble and %g without", together, alone)
	}
}

// funnel is v ~ normal(0, 3) and x ~ normal(0, exp(v / 2)), with one observation 2 of x, of error sd.
type funnel struct {
	Target
	k, m   float64
	values [2 * Lanes]float64
}

func newFunnel(sd float64) *funnel {
	f := &funnel{}
	density := func(v, z float64) float64 {
		x, u, rho := f.place(v, z)
		return -v*v/18 - u*u/2 + math.Log(rho) - (x-2)*(x-2)/(2*sd*sd)
	}
	f.Target = Pointwise(2, func(x, grad []float64) float64 {
		const h = 1e-6
		grad[0] = (density(x[0]+h, x[1]) - density(x[0]-h, x[1])) / (2 * h)
		grad[1] = (density(x[0], x[1]+h) - density(x[0], x[1]-h)) / (2 * h)
		return density(x[0], x[1])
	})
	return f
}

func (f *funnel) place(v, z float64) (x, u, rho float64) {
	scale := math.Exp(v / 2)
	rho = 1 / math.Hypot(1, scale*f.k)
	u = rho * (rho*scale*f.k*f.k*f.m + z)
	return scale * u, u, rho
}

func (f *funnel) Centring() (k, m []float64) { return []float64{0}, []float64{0} }
func (f *funnel) SetCentring(k, m []float64) { f.k, f.m = k[0], m[0] }

func (f *funnel) Uncentre(x, grad []float64) Pulls {
	var pulls Pulls
	for l := range Lanes {
		value, u, rho := f.place(x[l], x[Lanes+l])
		scale := math.Exp(x[l] / 2)
		pulls.Value, pulls.Scale = append(pulls.Value, value), append(pulls.Scale, scale)
		if grad != nil {
			pulls.Pull = append(pulls.Pull, (grad[Lanes+l]/rho+u)/scale)
		}
		x[Lanes+l] = u
	}
	return pulls
}

func (f *funnel) Centre(x []float64) {
	for l := range Lanes {
		_, mean, rho := f.place(x[l], 0)
		x[Lanes+l] = (x[Lanes+l] - mean) / rho
	}
}

func (f *funnel) Report(x []float64, _ *rand.Rand) []float64 {
	for l := range Lanes {
		f.values[l] = x[l]
		f.values[Lanes+l], _, _ = f.place(x[l], x[Lanes+l])
	}
	return f.values[:]
}

func TestCentringFindsTheLikelihood(t *testing.T) {
	for _, sd := range []float64{0.01, 1, 100} {
		f := newFunnel(sd)
		result := sample(t, func() Target { return f }, Options{Seed: 8, Threads: 1, ESS: 4000})
		if math.Abs(f.k*sd-1) > 0.01 || math.Abs(f.m-2) > 0.01*sd {
			t.Errorf("error %g: found k = %g and m = %g, want %g and 2", sd, f.k, f.m, 1/sd)
		}
		// With x integrated out, the observation is normal with variance eᵛ + sd².
		var mass, mean float64
		for v := -20.0; v < 20; v += 0.01 {
			variance := math.Exp(v) + sd*sd
			weight := math.Exp(-v*v/18-2/variance) / math.Sqrt(variance)
			mass, mean = mass+weight, mean+weight*v
		}
		if v := result.Summary[0]; result.Faults != nil || math.Abs(v.Mean-mean/mass) > 4.5*v.MCSEMean {
			t.Errorf("error %g: the mean of v is %g ± %g, want %g; faults %q",
				sd, v.Mean, v.MCSEMean, mean/mass, result.Faults)
		}
	}
}

func TestADensityThatJumpsGetsAMethodThatCanCross(t *testing.T) {
	for dim, want := range map[int]string{1: "temper", smallDim + 1: "metropolis"} {
		// A standard normal, three times as dense where the first coordinate is above 0.
		stepped := func() Target {
			return Pointwise(dim, func(x, grad []float64) float64 {
				return standardNormal(x, grad) + math.Log(2+math.Copysign(1, x[0]))
			})
		}
		result := sample(t, stepped, Options{Seed: 9, MayJump: true, ESS: 5000})
		means, sds := make([]float64, dim), slices.Repeat([]float64{1}, dim)
		means[0], sds[0] = 1/math.Sqrt(2*math.Pi), math.Sqrt(1-1/(2*math.Pi))
		checkMoments(t, result, means, sds)
		if result.Method != want {
			t.Errorf("chose %s for a step in %d dimensions, want %s", result.Method, dim, want)
		}
	}
	if smooth := sample(t, skewed.target, Options{Seed: 9, MayJump: true}); smooth.Method == "metropolis" {
		t.Error("chose metropolis for a smooth density")
	}
}

func TestRunsThatCannotConvergeEnd(t *testing.T) {
	flat := func() Target { return Pointwise(1, func(_, _ []float64) float64 { return 0 }) }
	if result := sample(t, flat, Options{Seed: 10, Chains: 8, Warmup: 30}); result.Faults == nil {
		t.Error("an improper density was trusted")
	}
	nowhere := func() Target { return Pointwise(1, func(_, _ []float64) float64 { return math.NaN() }) }
	if _, err := Sample(t.Context(), nowhere, Options{}); err == nil ||
		!strings.Contains(err.Error(), "no point to start") {
		t.Errorf("a density that is nowhere finite gave %v", err)
	}
}

func TestCancellingKeepsTheDrawsSoFar(t *testing.T) {
	ctx, cancel := context.WithCancel(t.Context())
	defer cancel()
	result, err := Sample(ctx, skewed.target, Options{Draws: 100_000, Progress: func(p Progress) {
		if !p.Warmup {
			cancel()
		}
	}})
	if !errors.Is(err, context.Canceled) || result.Draws.Len() == 0 || result.Draws.Len() == 100_000 {
		t.Errorf("got %d draws and error %v", result.Draws.Len(), err)
	}
}

func TestThinningKeepsEveryKthTransition(t *testing.T) {
	options := Options{Method: "nuts", Seed: 11, Draws: 60}
	all := sample(t, skewed.target, options).Draws
	options.Draws, options.Thin = 20, 3
	thinned := sample(t, skewed.target, options).Draws
	every := func(d *posterior.Draws, k int) (rows []float64) {
		for i := k - 1; i < d.Len(); i += k {
			rows = append(rows, d.Row(5, i)...)
		}
		return rows
	}
	if !slices.Equal(every(all, 3), every(thinned, 1)) {
		t.Error("the thinned chain is not every third draw of the whole")
	}
}

func TestBadOptionsAreRefused(t *testing.T) {
	for _, options := range []Options{
		{Method: "gibbs"}, {Chains: -1}, {Chains: MaxChains + 1}, {ESS: math.NaN()}, {TargetAccept: 1},
		{Draws: 1 << 30},
	} {
		if _, err := Sample(t.Context(), skewed.target, options); err == nil {
			t.Errorf("%+v was accepted", options)
		}
	}
}

func TestTransitionsAllocateNothing(t *testing.T) {
	for name, newKernel := range map[string]func() kernel{
		"nuts":       func() kernel { return &nuts{} },
		"hmc":        func() kernel { return &hmc{path: path{2, 0.5}} },
		"baoab":      func() kernel { return &langevin{friction: 1} },
		"metropolis": func() kernel { return &randomWalk{proposals: 3} },
	} {
		w := newWorker(Pointwise(10, standardNormal))
		c := &chain{dim: 10, rng: stream(1, 1), kernel: newKernel(), dynamics: dynamics{step: 0.3, maxDepth: maxDepth}}
		c.at = c.newPoint()
		e := &chainSet{dim: 10, workers: []*worker{w}, chains: []*chain{c}}
		e.place(unitMetric(10), []batch{{x: make([]float64, 10*Lanes)}})
		due := make(single, 1)
		var once job = due
		transition := func() {
			due[0] = true
			w.drive(e.chains, 0, once, &e.stop)
		}
		for range 200 {
			transition()
		}
		if n := testing.AllocsPerRun(100, transition); n > 0 {
			t.Errorf("%s allocates %g times in a transition", name, n)
		}
	}
}

// The step is unstable in the lowest 2% of this funnel.
func TestShorterStepsTakeHMCIntoANeck(t *testing.T) {
	const sd = 1.5 // of the log of the scale
	result := sample(t, func() Target {
		return Pointwise(2, func(x, grad []float64) float64 {
			u := x[1] * math.Exp(-x[0])
			grad[0], grad[1] = u*u-1-x[0]/(sd*sd), -u*math.Exp(-x[0])
			return -x[0]*x[0]/(2*sd*sd) - x[0] - u*u/2
		})
	}, Options{Method: "hmc", Seed: 12, Step: 0.1, Draws: 20_000})
	if v := result.Summary[0]; math.Abs(v.Mean) > 4.5*v.MCSEMean || math.Abs(v.Q5/sd+1.645) > 0.06 ||
		result.Divergences > 320 {
		t.Errorf("the log scale has mean %g ± %g and a 5%% quantile of %g, with %d divergences",
			v.Mean, v.MCSEMean, v.Q5, result.Divergences)
	}
}

func TestStartsCloseInWhenAllOthersOverflow(t *testing.T) {
	result := sample(t, func() Target {
		return Pointwise(2, func(x, grad []float64) (logp float64) {
			for i := range x {
				v := 1e5 * x[i]
				grad[i], logp = 1e5*(math.Exp(-v)-math.Exp(v)), logp-math.Exp(v)-math.Exp(-v)
			}
			return logp
		})
	}, Options{Seed: 13})
	if v := result.Summary[0]; result.Faults != nil || math.Abs(v.Mean) > 4.5*v.MCSEMean {
		t.Errorf("a density that is symmetric about 0 has mean %g ± %g, and faults %q",
			v.Mean, v.MCSEMean, result.Faults)
	}
}

func TestAWallGetsMetropolis(t *testing.T) {
	// An exponential, whose bound the sampler is not told of, and which the first starts miss.
	result := sample(t, func() Target {
		return Pointwise(1, func(x, grad []float64) float64 {
			grad[0] = -1
			if x[0] < 10 {
				return math.Inf(-1)
			}
			return -x[0]
		})
	}, Options{Seed: 14, ESS: 5000})
	checkMoments(t, result, []float64{11}, []float64{1})
	if result.Method != "metropolis" {
		t.Errorf("chose %s", result.Method)
	}
}

func TestAStopDuringASecondWarmUpIsNoPanic(t *testing.T) {
	newTarget := func() Target { return newFunnel(1) }
	o, first := &Options{Seed: 1, Threads: 1, Method: nutsMethod}, newTarget()
	if err := o.completeFor(first); err != nil {
		t.Fatal(err)
	}
	set, err := newChainSet(t.Context(), first, newTarget, o)
	if err != nil {
		t.Fatal(err)
	}
	w := newWarmup(t.Context(), set, o)
	tuned, err := warmUp(w)
	if err != nil {
		t.Fatal(err)
	}
	set.stop.Store(true)
	if again := w.tuneHMC(w.rewarm(tuned)); !(again.step > 0) {
		t.Errorf("the step is %v", again.step)
	}
}
