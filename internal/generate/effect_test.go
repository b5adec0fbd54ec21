package generate_test

import (
	"math"
	"testing"

	"github.com/mcl-lang/mcl"
	. "github.com/mcl-lang/mcl/internal/mcltest"
)

const marginsData = `data { x: real[N]; g: index(J)[N]; w: real[N]; y: real[N]; c: index(C)[N]; keep w > 0 `

func margins() mcl.Data {
	return mcl.Data{
		"x": []int{1, 2, 6, 50}, "g": []string{"p", "q", "q", "p"}, "w": []int{1, 1, 2, 0},
		"y": []int{1, 2, 4, 3}, "c": []string{"no", "yes", "no", "no"},
	}
}

func wantValues(t *testing.T, post *mcl.Posterior, want numbersByName) {
	t.Helper()
	for name, x := range want {
		if got := post.Column(name); got == nil || !(math.Abs(got[0]-x) < 1e-7) {
			t.Errorf("%s is %v, want %g among %q", name, got, x, post.Names)
		}
	}
}

func TestExpectedOutcomes(t *testing.T) {
	for likelihood, want := range map[string]numbersByName{
		"y ~ poisson(b * x)":                                                      {"y[3]": 12},
		"log(y) ~ normal(b, 0.5)":                                                 {"y[1]": math.Exp(2.125)},
		"c ~ weighted(categorical([1, b] / 3), w)":                                {"c[3,yes]": 2. / 3},
		"y ~ weighted(discrete_uniform(0, 5), w)":                                 {"y[3]": 2.5},
		"log(y) ~ mixture([0.5, 0.5], [normal(b, 0.2), normal(x, 0.2)])":          {"y[3]": (math.Exp(2.02) + math.Exp(6.02)) / 2},
		"y ~ censored(mixture([0.5, 0.5], [uniform(0, b), uniform(0, 8)]), 0, 4)": {"y[1]": 2},
		"y - 1 ~ poisson(b)":                                                      {"y[2]": 3},
		"for t in 2:N { y[t] ~ normal(b * y[t - 1], 1) }":                         {"y[2]": 2, "y[3]": 4},
		"c ~ categorical([1, b] / 3)":                                             {"c[1,no]": 1. / 3, "c[3,yes]": 2. / 3},
		"if b > 1 { y ~ exponential(b) } else { y ~ normal(0, 1) }":               {"y[1]": 0.5},
	} {
		problem := ProblemOf(t, marginsData+"} prior { b ~ gamma(2, 1) } likelihood { "+likelihood+" }", margins())
		options := mcl.PredictOptions{Expected: true}
		wantValues(t, Must(problem.Predict(t.Context(), PointMass(2, numbersByName{"b": 2}), options)), want)
	}
}

func TestEffects(t *testing.T) {
	at := numbersByName{"b": 2, "e[1]": 3, "e[2]": 0, "e[3]": 9}
	const b = "} prior { b ~ normal(0, 1) } likelihood { "
	overX := mcl.Sweep{Over: "x", At: []float64{0, 10}}
	for _, c := range []struct {
		rest  string
		sweep mcl.Sweep
		want  numbersByName
		fault string
	}{
		{rest: b + "y ~ poisson(exp(b * x / 10 + w)) }", sweep: overX, want: numbersByName{"y[x=0]": (2*math.E + math.E*math.E) / 3}},
		{rest: "; z = x - mean(x) " + b + "y ~ normal(b * z, 1) }", sweep: overX, want: numbersByName{"y[x=10]": 14}},
		{rest: b + "y ~ weighted(normal(b * x + w, 1), w) }", sweep: overX, want: numbersByName{"y[x=0]": 1.5}},
		{
			rest: b + "y ~ normal(b * x + w, 1) } predict { twice = 2 * w + x }", sweep: mcl.Sweep{Over: "x", At: overX.At, By: "g"},
			want: numbersByName{"y[g=p,x=0]": 1, "y[g=q,x=10]": 21.5, "twice[g=q,x=10]": 13},
		},
		{
			rest:  "; X: real[N, K] = design(1, g, cross(g, x)) " + b + "y ~ normal(X @ [1, b, 0, 10], 1) }",
			sweep: mcl.Sweep{Over: "g", At: []float64{1, 2}}, want: numbersByName{"y[g=p]": 1, "y[g=q]": 33},
		},
		{
			rest:  "} prior { b ~ normal(0, 1); e: real[N] ~ normal(0, 1) } likelihood { y ~ normal(b * x + e, 1) }",
			sweep: overX, want: numbersByName{"y[x=10]": 24},
		},
		{rest: b + "c ~ categorical(logit=columns(0 * x, b * x)) }", sweep: overX, want: numbersByName{"c[x=0,yes]": 0.5}},
		{
			rest:  "} prior { b ~ normal(0, 1); e: real[N] ~ normal(b * x, 1) } likelihood { y ~ normal(e, 1) }",
			sweep: overX, fault: "acts through the effects of single rows",
		},
		{rest: "; z = 2 * x " + b + "y ~ normal(b * z, 1) }", sweep: mcl.Sweep{Over: "z", At: overX.At}, fault: "is computed"},
		{rest: b + "y ~ normal(b * x, 1) }", sweep: mcl.Sweep{Over: "g", At: []float64{3}}, fault: "positions of its labels"},
		{rest: b + "y ~ normal(b * x, 1) }", sweep: mcl.Sweep{Over: "x", At: overX.At, Of: "yy"}, fault: "is neither an outcome"},
	} {
		t.Run(c.rest, func(t *testing.T) {
			post, err := ProblemOf(t, marginsData+c.rest, margins()).
				Effect(t.Context(), PointMass(2, at), c.sweep, mcl.PredictOptions{})
			switch {
			case c.fault != "":
				WantError(t, err, c.fault)
			case err != nil:
				t.Fatal(err)
			default:
				wantValues(t, post, c.want)
			}
		})
	}
}
