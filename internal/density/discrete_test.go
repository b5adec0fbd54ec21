package density_test

import (
	"errors"
	"math"
	"reflect"
	"strings"
	"testing"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/stat/distuv"

	"github.com/mcl-lang/mcl"
	. "github.com/mcl-lang/mcl/internal/mcltest"
)

// An enumeration gives exact means. Its weight has any continuous parameters integrated out.
type enumeration struct {
	sites, values int
	weight        func(z []float64) float64 // of values from 0
}

func (e enumeration) mean(f func(z []float64) float64) float64 {
	z, total, sum := make([]float64, e.sites), 0.0, 0.0
	for state := range int(math.Pow(float64(e.values), float64(e.sites))) {
		for i := range z {
			z[i], state = float64(state%e.values), state/e.values
		}
		w := e.weight(z)
		total, sum = total+w, sum+w*f(z)
	}
	return sum / total
}

func (e enumeration) site(i int) float64 { return e.mean(func(z []float64) float64 { return z[i] }) }

func bell(x, variance float64) float64 { return math.Exp(-x*x/2/variance) / math.Sqrt(variance) }

// shared is the density of y ~ normal(m + shift(i), 1), with m ~ normal(0, 1) integrated out.
func shared(y []float64, shift func(i int) float64) float64 {
	var sum, squares float64
	for i := range y {
		r := y[i] - shift(i)
		sum, squares = sum+r, squares+r*r
	}
	return math.Exp(-(squares - sum*sum/float64(len(y)+1)) / 2)
}

func TestDiscretePosteriorsAreExact(t *testing.T) {
	y := []float64{-0.4, 0.3, 1.9, 0.8, 2.4}
	labels := enumeration{5, 3, func(z []float64) float64 {
		w := shared(y, func(i int) float64 { return z[i] })
		for _, k := range z {
			w *= []float64{0.5, 0.2, 0.3}[int(k)]
		}
		return w
	}}
	markov := enumeration{5, 2, func(z []float64) float64 {
		w := shared(y, func(i int) float64 { return 2 * z[i] })
		for i := 1; i < len(z); i++ {
			w *= 0.8 - 0.6*math.Abs(z[i]-z[i-1])
		}
		return w
	}}
	step := enumeration{1, 4, func(z []float64) float64 {
		return shared(y, func(i int) float64 { return 2 * max(0, min(float64(i)-z[0], 1)) })
	}}
	ramp := floats.Span(make([]float64, 40), 0.05, 2)
	late := enumeration{1, 40, func(z []float64) float64 {
		return distuv.Binomial{N: 39, P: 0.4}.Prob(z[0]) *
			shared(ramp, func(i int) float64 { return max(0, min(float64(i+1)-z[0], 1)) })
	}}
	selection := enumeration{3, 2, func(z []float64) float64 { return bell(2.5, 1+z[0]+4*z[1]+0.25*z[2]) }}
	nested := enumeration{2, 5, func(z []float64) float64 { // n is z[0] + 1, and k is z[1] + 1
		return min(max(z[0]-z[1]+1, 0), 1) / (z[0] + 1) * bell(3-z[1]-1, 2)
	}}
	wide := enumeration{2, 60, func(z []float64) float64 { return bell(z[0]+z[1]-30, 25) * bell(z[0]-20, 64) }}
	spins := enumeration{3, 2, func(z []float64) float64 {
		a, b, c := 2*z[0]-1, 2*z[1]-1, 2*z[2]-1
		return math.Exp(0.1*a-0.2*b+0.3*c+0.5*a*b+0.2*b*c) * bell(1-a-c, 2)
	}}
	// given 1, 1, 0, a further 1 has odds of 3 to 2
	gap := enumeration{1, 2, func(z []float64) float64 { return (2 + z[0]) * bell(0.9-z[0], 0.25) }}

	const data = "data { y: real[N] }\n"
	type example struct {
		name, source, reason string
		means                map[string]float64
	}
	examples := []example{
		{"labels", data + `prior { m ~ normal(0, 1); z: int[N] ~ categorical([0.5, 0.2, 0.3]) }
			likelihood { y ~ normal(m + [0, 1, 2][z], 1) }
			predict { first = z[1] == 1 }`, "summing out z", map[string]float64{
			"z[1]": labels.site(0) + 1, "z[5]": labels.site(4) + 1, "first": labels.mean(func(z []float64) float64 {
				return 1 - min(z[0], 1)
			}),
		}},
		{"labels in a loop and a sum",
			data + `prior { m ~ normal(0, 1); z: int[N]; for i in 1:N { z[i] ~ categorical([0.5, 0.2, 0.3]) } }
			likelihood { target += -sum((y - m - z + 1)^2) / 2 }`, "summing out z",
			map[string]float64{"z[3]": labels.site(2) + 1}},
		{"change point", data + `prior { m ~ normal(0, 1); last ~ discrete_uniform(1, 4) }
			likelihood { y ~ normal(m + 2 * ((1:N) > last), 1) }`, "summing out last",
			map[string]float64{"last": step.site(0) + 1}},
		{"a change point among many", `prior { m ~ normal(0, 1); last ~ binomial(39, 0.4) }
			likelihood { (1:40) / 20 ~ normal(where((1:40) <= last, m, m + 1), 1) }`, "summing out last",
			map[string]float64{"last": late.site(0)}},
		{"a change of slope", `prior { a ~ normal(0, 1); b ~ normal(0, 1); k ~ discrete_uniform(10, 11) }
			likelihood { 3 * max((1:40) - 10, 0) ~ normal(a + b * max((1:40) - k, 0), 0.01) }`,
			"summing out k", map[string]float64{"a": 0, "b": 3}},
		{"nothing left after the sum", `prior { k ~ discrete_uniform(1, 2) }
			likelihood { 1 ~ bernoulli(k / 3) }`, "summing out k", map[string]float64{"k": 5.0 / 3}},
		{"uneven supports", `prior { m ~ normal(0, 1); k: int[2] ~ binomial([1, 3], 0.5) }
			likelihood { [1, 1] ~ bernoulli((k + 1) / 4) }`,
			"summing out k", map[string]float64{"k[1]": 2.0 / 3, "k[2]": 1.8}},
		{"Markov chain", data + `prior {
				m ~ normal(0, 1); z: int[N]; z[1] ~ categorical([0.5, 0.5])
				for t in 2:N { z[t] ~ categorical([[0.8, 0.2], [0.2, 0.8]][z[t - 1]]) }
			}
			likelihood { y ~ normal(m + 2 * (z - 1), 1) }`, "tied z",
			map[string]float64{"z[1]": markov.site(0) + 1, "z[4]": markov.site(3) + 1}},
		{"variable selection", `prior { b: real[3] ~ normal(0, 1); use: int[3] ~ bernoulli(0.5) }
			likelihood { 2.5 ~ normal(dot([1, 2, 0.5], use * b), 1) }`, "tied use",
			map[string]float64{"use[1]": selection.site(0), "use[2]": selection.site(1)}},
		{"a bound that moves", `prior { m ~ normal(0, 1); n ~ discrete_uniform(1, 5); k ~ discrete_uniform(1, n) }
			likelihood { 3 ~ normal(m + k, 1) }`, "Gibbs steps for n, k",
			map[string]float64{"n": nested.site(0) + 1, "k": nested.site(1) + 1}},
		{"a discrete bound on a real", `prior { k ~ discrete_uniform(1, 2); x ~ uniform(0, k) }
			likelihood { target += log(x) }`, "Gibbs steps for k", map[string]float64{"k": 5.0 / 3, "x": 10.0 / 9}},
		{"many values", `prior { a: int(0, 59); b: int(0, 59) }
			likelihood { 30 ~ normal(a + b, 5); 20 ~ normal(a, 8) }`, "Gibbs steps for a, b",
			map[string]float64{"a": wide.site(0), "b": wide.site(1)}},
		// The unseen part of a thinned Poisson count is Poisson.
		{"unbounded counts", `prior { n: int[3] ~ poisson([4, 50, 20000]) }
			likelihood { [0, 30, 10100] ~ binomial(n, 0.5) }`, "Gibbs steps for n",
			map[string]float64{"n[1]": 2, "n[2]": 55, "n[3]": 20100}},
		{"summed beside visited", `prior { m ~ normal(0, 1); k ~ bernoulli(0.5); n ~ poisson(4) }
			likelihood { 1 ~ bernoulli((k + 1) / 3); 3 ~ binomial(n, 0.5) }`, "summing out k; Gibbs steps for n",
			map[string]float64{"k": 2.0 / 3, "n": 5}},
		{"a funnel beside a count", `prior { v ~ normal(0, 3); x: real[4] ~ normal(0, exp(v / 2)); n ~ poisson(4) }
			likelihood { 3 ~ binomial(n, 0.5) }
			predict { deep = v < -3 }`, "Gibbs steps for n",
			map[string]float64{"n": 5, "v": 0, "deep": math.Erfc(1/math.Sqrt2) / 2}},
		{"spins", `prior { m ~ normal(0, 1); s: int[3] ~ ising([0.1, -0.2, 0.3], [0.5, 0, 0.2]) }
			likelihood { 1 ~ normal(m + s[1] + s[3], 1) }`, "tied s",
			map[string]float64{"s[1]": 2*spins.site(0) - 1, "s[2]": 2*spins.site(1) - 1}},
		// On an open chain with no field, each bond is independent.
		{"a long chain of spins", `data { J = [[0.6 * (abs(i - j) == 1) for j in 1:60] for i in 1:60] }
			prior { _s: int[60] ~ ising(zeros(60), J) }
			predict { bond = mean(_s[:59] * _s[2:]) }`, "Gibbs steps for _s",
			map[string]float64{"bond": math.Tanh(0.6)}},
		{"missing data", `data { x: int[4] }
			prior { p ~ beta(1, 1) }
			likelihood { x ~ bernoulli(p); [1, 1, 0, 0.9] ~ normal(x, 0.5) }`,
			"summing out x", map[string]float64{"x[4]": gap.site(0)}},
	}
	// A few tied values are summed out together, unless there is a count without a bound beside them.
	for i, c := range examples {
		if names, isTied := strings.CutPrefix(c.reason, "tied "); isTied {
			examples[i].reason = "summing out " + names
			source := strings.Replace(c.source, "prior {", "prior { count ~ poisson(1);", 1)
			examples = append(examples, example{c.name + ", visited", source, "Gibbs steps for count, " + names, c.means})
		}
	}
	for _, c := range examples {
		t.Run(c.name, func(t *testing.T) {
			given := mcl.Data{}
			if strings.HasPrefix(c.source, data) {
				given["y"] = y
			} else if strings.Contains(c.source, "x: int[4]") {
				given["x"] = []float64{1, 1, 0, math.NaN()}
			}
			post, err := Must(BindSource(t, c.source, given)).Sample(t.Context(), mcl.SampleOptions{Seed: 1, ESS: 6000})
			if err != nil || !strings.HasSuffix(post.Reason, c.reason) {
				t.Fatalf("got %v with %+v", err, post)
			}
			for name, want := range c.means {
				if v := VariableOf(t, post, name); !(math.Abs(v.Mean-want) < 4*v.MCSEMean) {
					t.Errorf("the mean of %s is %.4f ± %.4f, and should be %.4f", name, v.Mean, v.MCSEMean, want)
				}
			}
		})
	}
}

// The posterior of n - 3 is Poisson with mean 2, and that of m given n is normal(n, 1).
const countModel = `prior { n ~ poisson(4); m ~ normal(n, 1) }
likelihood { 3 ~ binomial(n, 0.5) }`

// centredCountModel has that posterior to three digits, and a prior that warm-up recentres.
const centredCountModel = `prior { n ~ poisson(4); a ~ normal(0, 100); m ~ normal(a, 1) }
likelihood { 3 ~ binomial(n, 0.5); 0 ~ normal(m - n, 1) }`

func TestGibbsStepsGoWithEveryChain(t *testing.T) {
	problem := Must(BindSource(t, centredCountModel, nil))
	for _, method := range []string{"auto", "nuts", "hmc", "baoab", "eqn", "metropolis"} {
		post := Must(problem.Sample(t.Context(), mcl.SampleOptions{Method: method, Seed: 2, Threads: 1, Chains: 19}))
		if m := VariableOf(t, post, "m"); math.Abs(m.Mean-5) > 4*m.MCSEMean || math.Abs(m.SD-math.Sqrt(3)) > 0.15 {
			t.Errorf("%s: got %+v", method, m)
		}
		again := Must(problem.Sample(t.Context(), mcl.SampleOptions{Method: method, Seed: 2, Threads: 3, Chains: 19}))
		if !reflect.DeepEqual(post.Chains, again.Chains) {
			t.Errorf("%s: the draws depend on the threads", method)
		}
	}
}

func TestDiscretePoints(t *testing.T) {
	problem := Must(BindSource(t, countModel, nil))
	d := Must(problem.LogDensity(t.Context(), mcl.Data{"n": 4, "m": 3}))
	prior := math.Log(256.0/24) - 4 - math.Log(2*math.Pi)/2 - 0.5
	if math.Abs(d.LogPrior-prior)+math.Abs(d.LogLikelihood-math.Log(0.25)) > 1e-12 || d.Gradient[0].Values[0] != 0 ||
		d.Gradient[1].Values[0] != 1 {
		t.Errorf("got %+v", d)
	}
	if _, err := problem.LogDensity(t.Context(), mcl.Data{"n": 4.5, "m": 3}); err == nil ||
		!strings.Contains(err.Error(), "whole number") {
		t.Errorf("a fraction gave %v", err)
	}
	if check, err := problem.CheckGradient(t.Context(), 1, mcl.Data{"n": 7}); err != nil || !check.Agrees() ||
		check.Checked != 1 {
		t.Errorf("got %+v, %v", check, err)
	}
	// The chains cannot cross the gap, and so show where they began.
	split := Must(BindSource(t, "prior { a: int(0, 3); b: int(0, 3); target += log((a < 2) == (b < 2)) }", nil))
	post := Must(split.Sample(t.Context(), mcl.SampleOptions{Seed: 1, Init: mcl.Data{"a": 2, "b": 3}}))
	if a := VariableOf(t, post, "a"); a.Q5 != 2 {
		t.Errorf("got %+v", a)
	}
	if _, err := split.Sample(t.Context(), mcl.SampleOptions{Seed: 1}); !errors.Is(err, mcl.ErrUntrusted) {
		t.Errorf("chains on both sides of a gap gave %v", err)
	}
	tied := Must(BindSource(t, "prior { m ~ normal(0, 1); z: int(0, 1)[7]; target += log(sum(z) == 1) }", nil))
	first := mcl.Data{"z": []int{1, 0, 0, 0, 0, 0, 0}}
	if _, err := tied.Sample(t.Context(), mcl.SampleOptions{Seed: 1, Init: first}); err == nil ||
		!strings.Contains(err.Error(), "cannot move") {
		t.Errorf("chains that cannot move gave %v", err)
	}
}

func TestFitSumsLabelsOut(t *testing.T) {
	// Each y is 1 with probability 0.1 + 0.8 p, and 7 of 10 are.
	fit := Must(Must(BindSource(t, `prior { p: real(0, 1); z: int[10] ~ bernoulli(p) }
		likelihood { (1:10) <= 7 ~ bernoulli(0.1 + 0.8 * z) }`, nil)).Fit(t.Context(),
		mcl.FitOptions{Init: mcl.Data{"z": make([]int, 10)}}))
	p, _ := fit.Estimate("p")
	if len(fit.Estimates) != 1 || fit.Observations != 10 || math.Abs(p.Value-0.75) > 1e-7 ||
		math.Abs(p.SE-math.Sqrt(0.021)/0.8) > 1e-6 ||
		math.Abs(fit.LogLikelihood-7*math.Log(0.7)-3*math.Log(0.3)) > 1e-9 {
		t.Errorf("got %+v", fit)
	}
}

func TestDiscreteRefusals(t *testing.T) {
	sample := func(p *mcl.Problem) error { _, err := p.Sample(t.Context(), mcl.SampleOptions{}); return err }
	fit := func(method string) func(p *mcl.Problem) error {
		return func(p *mcl.Problem) error { _, err := p.Fit(t.Context(), mcl.FitOptions{Method: method}); return err }
	}
	const large = "prior { h: real[21] }\nlikelihood { ones(21) ~ ising(h, zeros(210)) }"
	for _, c := range []struct {
		source string
		run    func(*mcl.Problem) error
		want   string
	}{
		{countModel, fit(""), "n takes whole values that cannot be summed out"},
		{"prior { z ~ bernoulli(0.5); m = [1, 2][z] }", sample, "z can be 0, but this index must be from 1 to 2"},
		{
			"prior { z ~ multinomial([0.5, 0.5], 4) }\nlikelihood { 1 ~ normal(z[1], 1) }",
			sample, "must keep their total",
		},
		{"prior { n ~ poisson(3) }\nlikelihood { 1 ~ poisson(-1 - n) }", sample, "found no point to start from"},
		{
			"prior { z ~ bernoulli(0.5); x ~ normal(z, 1) }\nlikelihood { 1 ~ poisson(-1 - x^2) }",
			sample, "found no point to start from",
		},
		{large, sample, "at most 20 spins, not 21"},
		{large, fit("newton"), "at most 20 spins, not 21"},
		{"prior { m: real }\nlikelihood { 1 ~ normal(m, 1) }", fit("mpf"), "only spins ~ ising"},
	} {
		problem, err := BindSource(t, c.source, nil)
		if err == nil {
			err = c.run(problem)
		}
		if err == nil || !strings.Contains(err.Error(), c.want) {
			t.Errorf("%s\ngave %v", c.source, err)
		}
	}
}
