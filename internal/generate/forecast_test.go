package generate_test

import (
	"fmt"
	"math"
	"slices"
	"strings"
	"testing"

	"gonum.org/v1/gonum/mat"
	"gonum.org/v1/gonum/stat"

	"github.com/mcl-lang/mcl"
	. "github.com/mcl-lang/mcl/internal/mcltest"
)

// elements names the values of a vector.
func elements(name string, values ...float64) numbersByName {
	at := numbersByName{}
	for i, x := range values {
		at[fmt.Sprintf("%s[%d]", name, i+1)] = x
	}
	return at
}

func days(first, n int) (dates []string) {
	for i := range n {
		dates = append(dates, fmt.Sprintf("2024-03-%02d", first+i))
	}
	return dates
}

func predictAt(t *testing.T, p *mcl.Problem, at numbersByName, fresh mcl.Data) (*mcl.Posterior, error) {
	return p.Predict(t.Context(), PointMass(20_000, at), mcl.PredictOptions{New: []mcl.Source{fresh}, Seed: 1})
}

func wantMoments(t *testing.T, post *mcl.Posterior, name string, mean, variance float64) {
	t.Helper()
	x := post.Column(name)
	if x == nil {
		t.Fatalf("%s is not among %v", name, post.Names)
	}
	WantNear(t, "the mean of "+name, stat.Mean(x, nil), mean, 0.03*math.Sqrt(variance)+1e-6)
	WantNear(t, "the variance of "+name, stat.Variance(x, nil), variance, 0.05*variance+1e-6)
}

const datedSeries = "data { day: date[T]; y: real[T] } "

// However a walk is written, h steps from a last state of 10 with a drift of 1 it has the mean 10 + h, and the
// variance 4 h.
func TestAWalkIsCarriedOn(t *testing.T) {
	states := []float64{0, 3, 1, 4, 1, 5, 9, 2, 6, 5, 3, 10}
	years := []int{1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12}
	steps := slices.Clone(states)
	for i := 1; i < len(steps); i++ {
		steps[i] = (states[i] - states[i-1] - 1) / 2
	}
	for prior, at := range map[string]numbersByName{
		"x: real[T]; x[1] ~ normal(0, 9); for t in 2:T { x[t] ~ normal(x[t - 1] + 1, 2) }": elements("x", states...),
		"x: real[T]; x[1] ~ flat(); x[2:T] ~ normal(x[1:T - 1] + 1, 2)":                    elements("x", states...),
		"x: real[T]; target += logpdf(normal(1, 2), diff(x))":                              elements("x", states...),
		"x: real[T] ~ normal(0, 1e6); target += -(diff(x) - 1)^2 / 8":                      elements("x", states...),
		"z: real[T] ~ normal(0, 1); x = cumsum(2 * z + 1) - 1":                             elements("z", steps...),
		"z: real[T] ~ normal(0, 1); x = 2 * z; for t in 2:T { x[t] += x[t - 1] + 1 }":      elements("z", steps...),
	} {
		t.Run(prior, func(t *testing.T) {
			for data, fresh := range map[string]mcl.Data{
				datedSeries: {"day": days(13, 3)}, "data { y: real[T] } ": {"T": 3},
				"data { year: int[T]; y: real[T] } ": {"year": []int{13, 14, 15}},
			} {
				problem := ProblemOf(t, data+"prior { "+prior+` } likelihood { y ~ normal(x, 1) }
					predict { first = x[1]; last = x[T]; total = sum(y) }`,
					mcl.Data{"day": days(1, 12), "year": years, "y": states})
				post := Must(predictAt(t, problem, at, fresh))
				for h := 1.0; h <= 3; h++ {
					wantMoments(t, post, fmt.Sprintf("y[%g]", h), 10+h, 4*h+1)
				}
				wantMoments(t, post, "first", 11, 4)
				wantMoments(t, post, "last", 13, 12)
				wantMoments(t, post, "total", 36, 4*(9+4+1)+3)
				if post.Column("y[4]") != nil || post.Warnings != nil {
					t.Errorf("got %v, and the warnings %q", post.Names, post.Warnings)
				}
			}
		})
	}
}

func TestLaterDatesCarryOnTheOutcome(t *testing.T) {
	y := []float64{0, 3, 1, 4, 1, 5, 9, 2, 6, 5, 3, 8}
	gapped := append(slices.Clone(y[:11]), math.NaN())
	const loop = "for t in 2:T { y[t] ~ normal(r * y[t - 1], 1) }"
	for _, c := range []struct {
		likelihood string
		y          []float64
		at         numbersByName
		// These are of the second new row.
		mean, variance float64
	}{
		{loop, y, numbersByName{"r": 0.5}, 2, 1.25},
		{"y[2:T] ~ normal(r * y[1:T - 1], 1)", y, numbersByName{"r": 0.5}, 2, 1.25},
		{"y[1] ~ normal(0, 1); " + loop, gapped, numbersByName{"r": 0.5}, 3. / 8, 1 + 0.25 + 0.0625},
		{"l = 0; for t in 1:T { y[t] ~ normal(l, 1); l = r * y[t] }", y, numbersByName{"r": 0.5}, 2, 1.25},
		{"y ~ normal(r * (1:T), 1)", y, numbersByName{"r": 0.5}, 7, 1},
	} {
		problem := ProblemOf(t, datedSeries+"prior { r ~ normal(0, 1) } likelihood { "+c.likelihood+" }",
			mcl.Data{"day": days(1, 12), "y": c.y})
		post, err := predictAt(t, problem, c.at, mcl.Data{"day": days(13, 2)})
		if err != nil {
			t.Fatal(c.likelihood, err)
		}
		wantMoments(t, post, "y[2]", c.mean, c.variance)
	}
}

// The last value is missing, and is known from the draws, since another outcome has read it.
func TestAForecastStartsFromAnImputedValue(t *testing.T) {
	problem := ProblemOf(t, `data { day: date[T]; y: real[T]; w: real[T] } prior { r ~ normal(0, 1) }
		likelihood { for t in 2:T { y[t] ~ normal(r * y[t - 1], 1) }; w ~ normal(y, 1) }`,
		mcl.Data{"day": days(1, 3), "y": []float64{1, 2, math.NaN()}, "w": []float64{0, 0, 0}})
	post := Must(predictAt(t, problem, numbersByName{"r": 0.5, "y[3]": 6}, mcl.Data{"day": days(4, 1)}))
	wantMoments(t, post, "y[1]", 3, 1)
	wantMoments(t, post, "w[1]", 3, 2)
}

func TestASeasonAndDatesAsLabels(t *testing.T) {
	season := elements("s", 1, 2, -4, 1, 1, 2, -4, 1, 1, 2, -4, 1)
	problem := ProblemOf(t, datedSeries+`prior { s: real[T]; s[1:3] ~ normal(0, 5)
		for t in 4:T { s[t] ~ normal(-sum(s[t - 3:t - 1]), 1) } } likelihood { y ~ normal(s, 1) }`,
		mcl.Data{"day": days(1, 12), "y": make([]float64, 12)})
	post := Must(predictAt(t, problem, season, mcl.Data{"day": days(13, 2)}))
	wantMoments(t, post, "y[2]", 2, 3)

	problem = ProblemOf(t, `data { day: index(D)[N]; y: real[N] }
		prior { x: real[D]; x[1] ~ normal(0, 5); x[2:D] ~ normal(x[1:D - 1], 2) } likelihood { y ~ normal(x[day], 1) }`,
		mcl.Data{"day": append(days(1, 2), days(1, 2)...), "y": make([]float64, 4)})
	post = Must(predictAt(t, problem, numbersByName{"x[2024-03-01]": 1, "x[2024-03-02]": 7},
		mcl.Data{"day": []string{"2024-03-04", "2024-03-03", "2024-03-01"}}))
	wantMoments(t, post, "y[1]", 7, 9)
	wantMoments(t, post, "y[3]", 1, 1)
}

func TestAGaussianProcessIsConditioned(t *testing.T) {
	x, f, fresh := []float64{0, 1, 2, 4}, []float64{1, -1, 0.5, 2}, []float64{1.5, 3}
	kernel := func(a, b []float64, nugget float64) *mat.Dense {
		k := mat.NewDense(len(a), len(b), nil)
		k.Apply(func(i, j int, _ float64) float64 {
			if a[i] == b[j] {
				return 1 + nugget
			}
			return math.Exp(-(a[i] - b[j]) * (a[i] - b[j]) / 2)
		}, k)
		return k
	}
	var weights, explained mat.Dense
	if err := weights.Solve(kernel(x, x, 0.1), kernel(x, fresh, 0.1)); err != nil {
		t.Fatal(err)
	}
	explained.Mul(weights.T(), kernel(x, fresh, 0.1))
	var factor mat.Cholesky
	factor.Factorize(mat.NewSymDense(4, kernel(x, x, 0.1).RawMatrix().Data))
	var z mat.VecDense
	if err := z.SolveVec(factor.RawU().T(), mat.NewVecDense(4, f)); err != nil {
		t.Fatal(err)
	}
	const cov = "K = [[exp(-(x[i] - x[j])^2 / (2 * l^2)) for j in 1:N] for i in 1:N] + 0.1 * eye(N); "
	const latent = " } likelihood { y ~ normal(f, 1e-9) }"
	for rest, at := range map[string]numbersByName{
		cov + "f: real[N] ~ mvnormal(0, K)" + latent:                         elements("f", f...),
		cov + "z: real[N] ~ normal(0, 1); f = cholesky(K) @ z" + latent:      elements("z", z.RawVector().Data...),
		"} likelihood { " + cov + "y ~ mvnormal(0, K) }":                     {},
		"} likelihood { " + cov + "y - x ~ mvnormal(-x, chol=cholesky(K)) }": {},
	} {
		t.Run(rest, func(t *testing.T) {
			at["l"] = 1
			problem := ProblemOf(t, "data { x: real[N]; y: real[N] } prior { l ~ lognormal(0, 1); "+rest, mcl.Data{"x": x, "y": f})
			post := Must(predictAt(t, problem, at, mcl.Data{"x": fresh}))
			for i := range fresh {
				mean := mat.Dot(weights.ColView(i), mat.NewVecDense(4, f))
				wantMoments(t, post, fmt.Sprintf("y[%d]", i+1), mean, 1.1-explained.At(i, i))
			}
		})
	}
}

// Over a path of three areas the variances before scaling are 5/9, 2/9 and 5/9. A new area between the ends has their
// mean, and half the variance of a step.
func TestANewAreaFollowsItsNeighbours(t *testing.T) {
	problem := ProblemOf(t, `data { g: index(J)[N]; y: real[N]; from: index(J)[E]; to: index(J)[E] }
		prior { u: real[J] ~ icar(from, to) } likelihood { y ~ normal(u[g], 1e-9) }`,
		mcl.Data{"g": []string{"a", "b", "c"}, "y": []int{0, 0, 0}, "from": []string{"a", "b"}, "to": []string{"b", "c"}})
	post := Must(predictAt(t, problem, numbersByName{"u[a]": 3, "u[b]": -4, "u[c]": 1},
		mcl.Data{"g": []string{"d", "b"}, "from": []string{"d", "d"}, "to": []string{"a", "c"}}))
	wantMoments(t, post, "y[1]", 2, 0.5/math.Cbrt(50./729))
	wantMoments(t, post, "y[2]", -4, 0)
}

func TestWhatCannotBeCarriedOn(t *testing.T) {
	const walk = "prior { x: real[T]; x[1] ~ normal(0, 9); x[2:T] ~ normal(x[1:T - 1], 2) } "
	const observed = "likelihood { y ~ normal(x, 1) }"
	for name, c := range map[string]struct {
		source string
		days   []string
		says   string
	}{
		"earlier dates":     {datedSeries + walk + observed, days(2, 2), "does not go on in order from 2024-03-04"},
		"dates in reverse":  {datedSeries + walk + observed, []string{"2024-03-06", "2024-03-05"}, "does not go on"},
		"a gap":             {datedSeries + walk + observed, days(9, 2), "from 2024-03-04 to 2024-03-09 in one row"},
		"a sum":             {datedSeries + "prior { x: real[T]; target += -sum(diff(x)^2) } " + observed, days(5, 2), "leave out the sum"},
		"a stretched count": {datedSeries + walk + "likelihood { y ~ normal(x + linspace(0, 1, T), 1) }", days(5, 2), "without changing row 2"},
		"a lag above its ~": {
			datedSeries + walk + "likelihood { e = y - x; y[2:T] ~ normal(x[2:T] + e[1:T - 1], 1) }", days(5, 2), "in the loop that has their ~",
		},
		"no normal": {datedSeries + "prior { x: real[T]; target += -abs(diff(x)) } " + observed, days(5, 2), "is not normal"},
		"a count from the end": {
			"data { day: date[T]; y: real[T]; back = reverse(1:T) } " + walk + observed, days(5, 2), "without changing row 1",
		},
	} {
		problem := ProblemOf(t, c.source, mcl.Data{"day": days(1, 4), "y": make([]float64, 4)})
		post, err := predictAt(t, problem, elements("x", 1, 2, 3, 4), mcl.Data{"day": c.days})
		said := fmt.Sprint(err)
		if err == nil {
			said = strings.Join(post.Warnings, " ")
		}
		if !strings.Contains(said, c.says) {
			t.Errorf("%s: got %q, want %q", name, said, c.says)
		}
	}
}

func TestATrendGoesOnOrSaysThatItStartsAgain(t *testing.T) {
	problem := ProblemOf(t, `data { q: index(Q)[T]; y: real[T]; w: real[T]; idle: real[T] } prior { b ~ normal(0, 1) }
		likelihood { y ~ weighted(normal(b * (1:T), 1), w) }`,
		mcl.Data{"q": []string{"Q1", "Q2", "Q3"}, "y": []int{1, 2, 3}, "w": []int{1, 2, 1}, "idle": []int{0, 0, 0}})
	for label, want := range map[string]float64{"Q4": 4, "Q2": 1} {
		post := Must(predictAt(t, problem, numbersByName{"b": 1}, mcl.Data{"q": []string{label}}))
		wantMoments(t, post, "y[1]", want, 1)
		if restarts := strings.Contains(strings.Join(post.Notes, ""), "starts again"); restarts != (want == 1) {
			t.Errorf("%s: the notes are %q", label, post.Notes)
		}
	}
}

func TestAHeldElementIsCarriedOver(t *testing.T) {
	problem := ProblemOf(t, `data { y: real[T] } prior { z: real[T] ~ normal(0, 1) } likelihood { y ~ normal(cumsum(z), 1) }`,
		mcl.Data{"y": []int{0, 0, 0}}, mcl.Set{"z[1]": "10"})
	post := Must(predictAt(t, problem, elements("z", 10, 1, 2), mcl.Data{"T": 2}))
	wantMoments(t, post, "y[2]", 13, 3)
}
