package generate_test

import (
	"math"
	"slices"
	"strings"
	"testing"

	"gonum.org/v1/gonum/stat"

	"github.com/mcl-lang/mcl"
	. "github.com/mcl-lang/mcl/internal/mcltest"
)

type numbersByName = map[string]float64

func TestPredictions(t *testing.T) {
	const tiny = "1e-9" // a replicate with this sd is its mean
	nan := math.NaN()
	long := func(first float64) (x []float64) {
		for i := range 12 {
			x = append(x, first+float64(i))
		}
		return x
	}
	for _, c := range []struct {
		name, source string
		data, fresh  mcl.Data
		at, want     numbersByName
		fault        string
	}{
		{
			name: "means are kept in every block, but one that only the predict block takes is of the new rows",
			source: `data { y: real[N]; x: real[N]; z = standardize(x); ` +
				`m = sum(x) / N } prior { b ~ normal(0, 1) } likelihood { y ~ normal(b * z + 10 * (x - mean(x)) + ` +
				`100 * m, SD) } predict { top = max(x); centre = mean(x) }`,
			data: mcl.Data{"x": []int{1, 3, 5}, "y": []int{0, 0, 0}}, fresh: mcl.Data{"x": []int{7}},
			at: numbersByName{"b": 1}, want: numbersByName{"y[1]": 2 + 40 + 300, "top": 7, "centre": 3},
		},
		{
			name: "columns keep their means, and rows have their own sums",
			source: `data { N: int; y: real[N]; X: real[N, 2]; Z = X; for k in 1:2 { Z[:, k] = X[:, k] - mean(X[:, k]) }; s = [sum(X[i]) for i in 1:N] }
				prior { b ~ normal(0, 1) } likelihood { y ~ normal(Z @ [b, 10] + 100 * s, SD) }`,
			data:  mcl.Data{"N": 2, "X": [][]int{{0, 2}, {2, 4}}, "y": []int{0, 0}},
			fresh: mcl.Data{"X": [][]int{{5, 5}, {1, 3}}},
			at:    numbersByName{"b": 1}, want: numbersByName{"y[1]": 4 + 20 + 1000, "y[2]": 400},
		},
		{
			name: "sums within rows are new, whichever axis the rows lie along",
			source: `data { y: real[N]; W: real[3, N]; s = sum(W, axis=1); t = sum(columns(s, s), axis=2); u = sum(transpose(columns(s, s, s)), axis=1) }
				prior { b ~ normal(0, 1) } likelihood { y ~ normal(b * s + 10 * t + 100 * u, SD) }`,
			data:  mcl.Data{"W": [][]int{{0, 0}, {0, 0}, {0, 0}}, "y": []int{0, 0}},
			fresh: mcl.Data{"W": [][]int{{1, 2}, {0, 0}, {0, 1}}, "y": []int{0, 0}},
			at:    numbersByName{"b": 1}, want: numbersByName{"y[1]": 321, "y[2]": 963},
		},
		{
			name: "numbers that the data block makes of the rows are kept",
			source: `data { y: real[N]; x: real[N]; a = (x - x[1]) / norm(x); b = x - sum(x) / N; m = 0; for i in 1:N { m += x[i] / N }; c = x - m }
				prior { k ~ normal(0, 1) } likelihood { y ~ normal(k * a + 10 * b + 100 * c, SD) }`,
			data: mcl.Data{"x": []int{3, 4}, "y": []int{0, 0}}, fresh: mcl.Data{"x": []int{8}},
			at: numbersByName{"k": 1}, want: numbersByName{"y[1]": 1 + 45 + 450},
		},
		{
			name: "saved effects stand in for unsaved ones on new rows",
			source: `data { y: real[N]; g: index(J)[N] } prior { _z: real[J] ~ normal(0, 1); ` +
				`a = 2 * _z } likelihood { y ~ normal(a[g], SD) }`,
			data: mcl.Data{"y": []int{0, 0}, "g": []string{"p", "q"}}, fresh: mcl.Data{"g": []string{"q"}},
			at: numbersByName{"a[p]": 4, "a[q]": 6}, want: numbersByName{"y[1]": 6},
		},
		{
			name: "a saved value of an old row is not that of a new one",
			source: `data { y: real[N]; x: real[N] } prior { _b ~ normal(0, 1); ` +
				`m = _b * x } likelihood { y ~ normal(m, SD) }`,
			data: mcl.Data{"y": []int{0}, "x": []int{1}}, fresh: mcl.Data{"x": []int{2}},
			at: numbersByName{"m[1]": 4}, fault: "no column _b",
		},
		{
			name: "a censored row is replicated as if it were not",
			source: `data { y: real[N]; c: int[N] } prior { b ~ normal(0, 1) } likelihood { y ~ censored(normal(b, ` +
				`SD), right=c) }`,
			data: mcl.Data{"y": []int{0, 1}, "c": []int{1, 0}}, fresh: mcl.Data{"N": 2}, at: numbersByName{"b": 4},
			want: numbersByName{"y[1]": 4, "y[2]": 4},
		},
		{
			name: "counts keep their totals",
			source: `data { y: int[N, 2] } prior { b ~ normal(0, 1) } likelihood { for i in 1:N { y[i] ~ ` +
				`multinomial(logit=[0, b]) } }`,
			data: mcl.Data{"y": [][]int{{1, 2}, {5, 0}}}, at: numbersByName{"b": 90},
			want: numbersByName{"y[1,2]": 3, "y[2,1]": 0, "y[2,2]": 5},
		},
		{
			name: "summaries of outcomes that the new rows lack",
			source: `data { y: real[N]; x: real[N] } prior { b: real(min(y), inf) ~ normal(mean(y), sd(y)) }
				likelihood { y ~ normal(mean(y) + b * (x - sum(x) / N), SD) } predict { top = max(y) }`,
			data: mcl.Data{"x": []int{3, 4}, "y": []int{1, 3}}, fresh: mcl.Data{"x": []int{8}},
			at: numbersByName{"b": 2}, want: numbersByName{"y[1]": 11, "top": 11},
		},
		{
			name: "arrays that sum over the rows are kept, and a new label has its own",
			source: `data { y: real[N]; x: real[N]; g: index(J)[N]; total = zeros(J); total[g] += x; n = zeros(J); n[g] += 1; X = columns(x, 1); Q = X @ (transpose(X) @ X); odd = [i for i in 1:N if x[i] > 2] }
				prior { b ~ normal(0, 1); u: real[J] ~ normal(0, SD) } likelihood { y ~ normal(u[g] + b * total[g] / n[g] + 100 * Q[:, 2], SD) } predict { o = odd }`,
			data:  mcl.Data{"x": []int{1, 2, 3}, "g": []string{"p", "p", "q"}, "y": []int{0, 0, 0}},
			fresh: mcl.Data{"x": []int{7, 0, 1}, "g": []string{"p", "a", "a"}},
			at:    numbersByName{"b": 1, "u[p]": 0, "u[q]": 0},
			want:  numbersByName{"y[1]": 1.5 + 4500, "y[2]": 0.5 + 300, "o[1]": 1},
		},
		{
			name: "means are kept along any axis",
			source: `data { y: real[N]; W: real[2, N] } prior { b ~ normal(0, ` +
				`1) } likelihood { for i in 1:N { y[i] ~ normal(b * sum(W[:, i] - mean(W, axis=2)), SD) } }`,
			data:  mcl.Data{"W": [][]int{{0, 2}, {2, 4}}, "y": []int{0, 0}},
			fresh: mcl.Data{"W": [][]int{{5, 6}, {5, 7}}, "y": []int{0, 0}},
			at:    numbersByName{"b": 1}, want: numbersByName{"y[1]": 6, "y[2]": 9},
		},
		{
			name: "a likelihood of target += has rows too",
			source: `data { x: real[N] } prior { e: real[N] ~ normal(9, ` +
				`SD) } likelihood { target += -(x - mean(x) - e)^2 } predict { c = x - mean(x) + e }`,
			data: mcl.Data{"x": []int{1, 3}}, fresh: mcl.Data{"x": []int{5, 5}},
			at: numbersByName{"e[1]": 0, "e[2]": 0}, want: numbersByName{"c[1]": 12},
		},
		{
			name: "knots are kept",
			source: `data { y: real[N]; x: real[N]; B = bspline(x, 4) } prior { b ~ normal(0, ` +
				`1) } likelihood { y ~ normal(b * B[:, 4], SD) }`,
			data: mcl.Data{"x": []int{0, 1, 2, 4}, "y": []int{0, 0, 0, 0}}, fresh: mcl.Data{"x": []int{2}},
			// the last cubic Bernstein polynomial at one half
			at: numbersByName{"b": 8}, want: numbersByName{"y[1]": 1},
		},
		{
			name: "keep drops no new row",
			source: `data { y: real[N]; x: real[N]; keep not missing(y) and x > 0; ` +
				`c = x - mean(x) } prior { b ~ normal(0, 1) } likelihood { log(y) - 1 ~ normal(b * c, SD) }`,
			data: mcl.Data{"x": []int{-5, 1, 3}, "y": []int{1, 1, 1}}, fresh: mcl.Data{"x": []int{-1, 2}},
			at: numbersByName{"b": 1}, want: numbersByName{"y[1]": math.Exp(-2), "y[2]": math.E},
		},
		{
			name: "new labels follow the old, with their own predictors",
			source: `data { y: real[N]; g: index(J)[N]; site: index(J)[J]; u: real[J]; k: real } prior { m ~ normal(0, 1); a: real[J]; for j in 1:J { a[j] ~ normal(m * u[j], SD) } }
				likelihood { y ~ normal(a[g] + k * a[1], SD) }`,
			data: mcl.Data{
				"g": []string{"q", "p", "q"}, "y": []int{0, 0, 0}, "site": []string{"q", "p"}, "u": []int{1, 2},
				"k": 10,
			},
			fresh: mcl.Data{"g": []string{"a", "q"}, "u": []int{7, 1}},
			at:    numbersByName{"m": 3, "a[p]": 1, "a[q]": 2}, want: numbersByName{"y[1]": 31, "y[2]": 12},
		},
		{
			name: "a forecast starts from the outcomes that are given",
			source: `data { y: real[T] } prior { d ~ normal(0, 1) } likelihood { for t in 2:T { y[t] ~ normal(y[t - ` +
				`1] + d, SD) } }`,
			data: mcl.Data{"y": long(0)}, fresh: mcl.Data{"y": append(long(50), nan, nan)},
			at: numbersByName{"d": 5}, want: numbersByName{"y[2]": 55, "y[12]": 65, "y[13]": 66, "y[14]": 71},
		},
		{
			name: "replicates feed each other, and the predict block reads the real outcomes",
			source: `data { y: real[T] } prior { d ~ normal(0, 1) } likelihood { for t in 2:T { y[t] ~ normal(y[t - ` +
				`1] + d, SD) }; r = y - d } predict { last = r[T] }`,
			data: mcl.Data{"y": long(1)},
			at:   numbersByName{"d": 5}, want: numbersByName{"y[12]": 56, "last": 7},
		},
		{
			name: "a saved value stands in for an unsaved parameter",
			source: `data { y: real[N] } prior { _z ~ normal(0, 1); m = 2 * _z } likelihood { if m > 0 { y ~ ` +
				`normal(m, SD) } else { y ~ normal(9, SD) } }`,
			data: mcl.Data{"y": []int{0}}, at: numbersByName{"m": 4}, want: numbersByName{"y[1]": 4},
		},
		{
			name: "effects of rows are not passed on to new rows",
			source: `data { y: real[N]; x: real[N] } prior { e: real[N] ~ normal(x, ` +
				`SD) } likelihood { y ~ normal(e, SD) }`,
			data: mcl.Data{"y": []int{0}, "x": []int{1}}, fresh: mcl.Data{"x": []int{6}},
			at: numbersByName{"e[1]": 4}, want: numbersByName{"y[1]": 6},
		},
		{
			name: "imputed values are read from the draws",
			source: `data { x: real[N]; y: real[N] } prior { m ~ normal(0, 1) } likelihood { y ~ normal(2 * x, SD); ` +
				`x ~ normal(m, SD) } predict { s = sum(x) }`,
			data: mcl.Data{"x": []float64{1, nan}, "y": []int{0, 0}}, at: numbersByName{"m": 4, "x[2]": 3},
			want: numbersByName{"y[2]": 6, "x[2]": 4, "s": 4},
		},
		{
			name: "the predict block runs though the outcomes cannot be drawn",
			source: `data { y: real[N]; c: int[N] } prior { b ~ normal(0, 1) } likelihood { m = 2 * b; ` +
				`target += logpdf(normal(m, c), y) } predict { twice = m }`,
			data: mcl.Data{"y": []int{0}, "c": []int{1}}, at: numbersByName{"b": 4}, want: numbersByName{"twice": 8},
		},
		{
			name: "a weighted share is of the new rows",
			source: `data { y: real[N]; x: real[N]; w: real[N] } prior { b ~ normal(0, 1) } likelihood { y ~ normal(b * x, SD) }
				predict { share = sum(w * b * x) / sum(w) }`,
			data:  mcl.Data{"y": []int{0, 0}, "x": []int{1, 2}, "w": []int{1, 1}},
			fresh: mcl.Data{"x": []int{1, 2, 3}, "w": []int{1000, 0, 3000}},
			at:    numbersByName{"b": 2}, want: numbersByName{"share": 5},
		},
		{
			name: "a missing outcome that only the predict block reads is drawn afterwards",
			source: `data { y: real[N]; x: real[N] } prior { b ~ normal(0, 1) } likelihood { y ~ normal(b * x, SD) }
				predict { s = sum(y) }`,
			data: mcl.Data{"y": []float64{1, nan}, "x": []int{1, 3}}, at: numbersByName{"b": 2},
			want: numbersByName{"s": 7},
		},
		{
			name: "a new label has no effect under reference coding",
			source: `data { y: real[N]; g: index(J)[N] } prior { d: real[J - 1] ~ normal(0, 1); a = concat([0], d) }
				likelihood { y ~ normal(a[g], SD) }`,
			data: mcl.Data{"y": []int{0, 0}, "g": []string{"High", "Low"}}, fresh: mcl.Data{"g": []string{"high"}},
			at: numbersByName{"d[1]": 2}, fault: "no effect to draw",
		},
		{
			name:   "a column is lacking",
			source: `data { y: real } prior { a: real[2] ~ normal(0, 1) } likelihood { y ~ normal(sum(a), 1) }`,
			data:   mcl.Data{"y": 0}, at: numbersByName{"a[1]": 0}, fault: "no column a[2]",
		},
		{
			name:   "a new label has a flat prior",
			source: `data { y: real[N]; g: index(J)[N] } prior { a: real[J] } likelihood { y ~ normal(a[g], 1) }`,
			data:   mcl.Data{"y": []int{0}, "g": []string{"p"}}, fresh: mcl.Data{"g": []string{"q"}},
			at: numbersByName{"a[p]": 0}, fault: "a[q] is new",
		},
		{
			name: "a new label is tied to the old",
			source: `data { y: real[N]; g: index(J)[N] } prior { a: real[J] ~ mv_student_t(4, zeros(J), ` +
				`eye(J) + 1) } likelihood { y ~ normal(a[g], 1) }`,
			data: mcl.Data{"y": []int{0}, "g": []string{"p"}}, fresh: mcl.Data{"g": []string{"q"}},
			at: numbersByName{"a[p]": 0}, fault: "ties new elements to the old",
		},
		{
			name:   "a new row lacks a predictor",
			source: `data { y: real[N]; x: real[N] } prior { b ~ normal(0, 1) } likelihood { y ~ normal(b * x, 1) }`,
			data:   mcl.Data{"y": []int{0}, "x": []int{1}}, fresh: mcl.Data{"x": []float64{1, nan}},
			at: numbersByName{"b": 0}, fault: "x[2]",
		},
		{
			name: "the new rows lack a column",
			source: `data { y: real[N]; x: real[N]; w: real[N] } prior { b ~ normal(0, ` +
				`1) } likelihood { y ~ normal(b * x + w, 1) }`,
			data: mcl.Data{"y": []int{0}, "x": []int{1}, "w": []int{1}}, fresh: mcl.Data{"x": []int{1}},
			at: numbersByName{"b": 0}, fault: "there is no w",
		},
	} {
		t.Run(c.name, func(t *testing.T) {
			var options mcl.PredictOptions
			if c.fresh != nil {
				options.New = []mcl.Source{c.fresh}
			}
			post, err := ProblemOf(t, strings.ReplaceAll(c.source, "SD", tiny), c.data).Predict(t.Context(),
				PointMass(3, c.at), options)
			if (err == nil) != (c.fault == "") || err != nil && !strings.Contains(err.Error(), c.fault) {
				t.Fatalf("got the error %v, want %q", err, c.fault)
			}
			if err == nil && strings.Contains(strings.Join(post.Warnings, ""), "keeps its value") {
				t.Error(post.Warnings)
			}
			for name, want := range c.want {
				if got := post.Column(name); len(got) != 3 || !(math.Abs(got[2]-want) < 1e-6) {
					t.Errorf("%s is %v, want %v", name, got, want)
				}
			}
		})
	}
}

func TestANewGroupDrawsOneCorrelatedEffect(t *testing.T) {
	problem := ProblemOf(t, `data { y: real[N]; k: int[N]; g: index(J)[N] }
		prior { b: real[J, 2] ~ mvnormal([1, 2], [[4, 3], [3, 9]]) } likelihood { y ~ normal(b[g, k], 1e-9) }`,
		mcl.Data{"y": []int{0}, "k": []int{1}, "g": []string{"old"}})
	run := func(threads int) *mcl.Posterior {
		fresh := mcl.Data{"g": []string{"new", "new", "new", "other"}, "k": []int{1, 2, 1, 1}}
		post, err := problem.Predict(t.Context(), PointMass(20_003, numbersByName{"b[old,1]": 0, "b[old,2]": 0}),
			mcl.PredictOptions{New: []mcl.Source{fresh}, Seed: 1, Threads: threads})
		if err != nil {
			t.Fatal(err)
		}
		return post
	}
	post := run(1)
	for name, want := range (numbersByName{"y[1]": 4, "y[2]": 3, "y[3]": 4, "y[4]": 0}) {
		if got := stat.Covariance(post.Column("y[1]"), post.Column(name), nil); math.Abs(got-want) > 0.2 {
			t.Errorf("the covariance of y[1] and %s is %v, want %v", name, got, want)
		}
	}
	if !slices.Equal(post.Chains[0], run(3).Chains[0]) {
		t.Error("the predictions depend on the number of threads")
	}
}

func TestObservedDataAndEvaluate(t *testing.T) {
	problem := ProblemOf(t,
		`data { y: real[N]; g: index(J)[N] } prior { a: real[J] ~ normal(0, 1) } likelihood { log(y) ~ normal(a[g], `+
			`1) } predict { w ~ normal(0, 1) }`,
		mcl.Data{"y": []float64{2, math.NaN()}, "g": []string{"q", "p"}})
	if observed, err := problem.Observed(t.Context()); err != nil || len(observed) != 1 || observed["y[1]"] != 2 {
		t.Errorf("observed %v, %v", observed, err)
	}
	if g, _ := problem.Data("g"); !slices.Equal(g.Values, []float64{2, 1}) ||
		!slices.Equal(g.Labels, []string{"p", "q"}) {
		t.Errorf("g is %v", g)
	}
	draws := PointMass(2, numbersByName{"a[p]": 1, "a[q]": 2, "w": 7})
	for text, want := range (numbersByName{`a["q"] + w`: 9, "fn twice(x) = 2 * x\nd = twice(a)": 4}) {
		post, err := problem.Evaluate(t.Context(), draws, text, 1)
		if err != nil {
			t.Fatal(err)
		}
		if name := post.Names[len(post.Names)-1]; name != text && name != "d[q]" || post.Column(name)[1] != want {
			t.Errorf("%s gives %v, want %v", text, post.Draws, want)
		}
	}
	if _, err := problem.Evaluate(t.Context(), draws, "ww", 1); err == nil {
		t.Error("an unknown name is no error")
	}
}
