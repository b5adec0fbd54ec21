package generate_test

import (
	"math"
	"testing"

	"github.com/mcl-lang/mcl"
	. "github.com/mcl-lang/mcl/internal/mcltest"
)

// In training x has a mean of 4 and a variance of 8, and the groups have means of 3 and 5. The observed y have a mean
// of 3. The new rows are the last two, in reverse.
func predictTwoRows(t *testing.T, computed, mean, predict string) (*mcl.Posterior, error) {
	source := `fn average(v) { s = 0; for item in v { s += item }; s /= len(v); return s }
		fn counted(v) { s = 0; n = 0; for item in v { s += item; n += 1 }; return s / n }
		data { g: index(J)[N]; x: real[N]; w: real[N]; y: real[N]; ` + computed + ` }
		prior { b ~ normal(0, 1) }
		likelihood { y ~ normal(b * (` + mean + `), 1e-9) }
		predict { ` + predict + ` }`
	problem := ProblemOf(t, source, mcl.Data{
		"g": []string{"p", "q", "p", "q", "p", "q"}, "x": []int{1, 2, 3, 4, 5, 9}, "w": []int{1, 2, 1, 4, 1, 3},
		"y": []float64{2, 1, math.NaN(), 3, 4, 5},
	})
	fresh := mcl.Data{"g": []string{"q", "p"}, "x": []int{9, 5}, "w": []int{3, 1}}
	return problem.Predict(t.Context(), PointMass(2, numbersByName{"b": 1}),
		mcl.PredictOptions{New: []mcl.Source{fresh}})
}

func TestStatisticsOfTheTrainingRows(t *testing.T) {
	for _, c := range []struct {
		computed, mean, predict, name string
		want                          float64
	}{
		{"base = x[1:J]", "x - base[g]", "", "y[1]", 9 - 2},
		{"knots = sort(x)[4:6]", "x - knots[1]", "", "y[1]", 9 - 4},
		{"knots = [x[k] for k in 1:3]", "x - knots[3]", "", "y[1]", 9 - 3},
		{"knots = zeros(2); for k in 1:2 { knots[k] = x[k] }", "x - knots[2]", "", "y[1]", 9 - 2},
		{"m = [mean(x[[i for i in 1:N if g[i] == j]]) for j in 1:J]", "x - m[g]", "", "y[1]", 9 - 5},
		{"m = 0; for i in 1:floor(N / 2) { m += x[i] }", "x - m", "", "y[1]", 9 - 6},
		{"square = diag(outer(x, x))", "square", "", "y[1]", 81},
		{"start = y[1]", "x + start", "", "y[1]", 9 + 2},
		{"K = ceil(sqrt(N))", "x + sum(1:K)", "", "y[1]", 9 + 6},
		{"", "x - average(x)", "mu = x - average(x)", "mu[1]", 9 - 4},
		{"", "x / N", "mu = x / N", "mu[1]", 9.0 / 6},
		{"", "standardize(x)", "mu = (x - mean(x)) / sd(x)", "mu[1]", 5 / math.Sqrt(8)},
		{"", "(x - mean(x)) / sd(x)", "mu = standardize(x)", "mu[1]", 5 / math.Sqrt(8)},
		{"m = mean(y)", "x + m", "mu = x + mean(y)", "mu[1]", 9 + 3},
		// A total of the new rows is divided by one of the same rows, though training has that too.
		{"m = sum(w * x) / sum(w)", "x - m", "share = sum(w * b * x) / sum(w)", "share", (27.0 + 5) / 4},
		{"", "x - counted(x)", "m = counted(b * x)", "m", 7},
		{
			"n = zeros(J); n[g] += 1", "x / n[g]", "_k = zeros(J); _s = _k; _k[g] += 1; _s[g] += b * x; m = _s / _k",
			"m[q]", 9,
		},
		{"", "x / sd(x)", "effect = mean(b * x) / sd(x)", "effect", 7 / math.Sqrt(8)},
	} {
		t.Run(c.computed+c.predict, func(t *testing.T) {
			post, err := predictTwoRows(t, c.computed, c.mean, c.predict)
			if err != nil {
				t.Fatal(err)
			}
			WantNear(t, c.name, post.Column(c.name)[0], c.want, 1e-6)
		})
	}
}

func TestWhatNewRowsCannotInheritIsRefused(t *testing.T) {
	for _, c := range []struct{ computed, mean, says string }{
		{"centred = (eye(N) - fill(1 / N, N, N)) @ x", "centred", "for each single one"},
		{"S = [[g[i] == g[k] for k in 1:N] for i in 1:N]; n = sum(S, axis=2)", "x / n", "for each single one"},
		{"M = zeros(N, J); M[1:N, g] = 1", "M[:, 1]", "for each single one"},
		{"r = [x[1]]; for i in 2:N { r = concat(r, x[i]) }", "r", "grows by an element"},
		{"first = [min([i for i in 1:N if g[i] == j]) for j in 1:J]", "x - x[first[g]]", "which new row"},
	} {
		WantError(t, ErrorOf(predictTwoRows(t, c.computed, c.mean, "")), c.says)
	}
}
