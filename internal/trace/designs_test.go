package trace_test

import (
	"fmt"
	"math"
	"slices"
	"strings"
	"testing"

	"gonum.org/v1/gonum/mat"

	"github.com/mcl-lang/mcl"
	. "github.com/mcl-lang/mcl/internal/mcltest"
)

const trialData = `y: real[N]; x: real[N]; a: index(A)[N]; b: index(B)[N]; c: index(C)[N]`

// trial returns some rows of a table that has each combination of a, b and c once in every 12.
func trial(rows ...int) mcl.Data {
	var x []float64
	var a, b, c []string
	for _, i := range rows {
		x = append(x, 2+math.Sin(float64(i*i)))
		a, b, c = append(a, "AB"[i%2:][:1]), append(b, "HLM"[i/2%3:][:1]), append(c, "pq"[i/6%2:][:1])
	}
	return mcl.Data{"y": make([]float64, len(rows)), "x": x, "a": a, "b": b, "c": c}
}

func firstRows(n int) (rows []int) {
	for i := range n {
		rows = append(rows, i)
	}
	return rows
}

func rankOf(x mat.Matrix) int {
	var svd mat.SVD
	svd.Factorize(x, mat.SVDNone)
	return svd.Rank(1e-10)
}

// Whatever terms a design has, its columns are independent, and span those of all its terms' levels.
func TestDesignsHaveFullRank(t *testing.T) {
	terms := []string{
		"1", "a", "b", "x", "cross(a, b)", "cross(c, b)", "cross(a, x)", "cross(a, b, c)", "cross(x, b, a)",
	}
	for subset := 2; subset < 1<<len(terms); subset += 3 {
		var chosen, alone []string
		for i, term := range terms {
			if subset>>i&1 == 1 {
				chosen, alone = append(chosen, term), append(alone, "design("+term+")")
			}
		}
		p := ProblemOf(t, fmt.Sprintf("data { %s; X = design(%s); all = columns(X, %s) } prior { s ~ normal(0, 1) }",
			trialData, strings.Join(chosen, ", "), strings.Replace(strings.Join(alone, ", "), "design(1)", "1", 1)),
			trial(firstRows(48)...))
		x, _ := p.Data("X")
		all, _ := p.Data("all")
		k := x.Shape[1]
		own, whole := rankOf(mat.NewDense(48, k, x.Values)), rankOf(mat.NewDense(48, all.Shape[1], all.Values))
		if own != k || whole != k {
			t.Errorf("%q has %d columns of rank %d, and its terms have rank %d", chosen, k, own, whole)
		}
	}
}

// Training rows that are sent as new ones, in any number and order, keep their means.
func TestNewRowsAreCodedAsTheOld(t *testing.T) {
	const byColumn = "X @ (s * sqrt(1:K))"
	for _, c := range []struct{ data, mean string }{
		{"X: real[N, K] = design(1, a, b, c, cross(a, b), cross(b, x), cross(a, b, c))", byColumn},
		{"X: real[N, K] = design(1, x, b, 2 * x + 1, standardize(x)^2, smooth(x, 6))", byColumn},
		{`keep a == "A" or b != "L"; X: real[N, K] = design(1, a, b, cross(a, b))`, byColumn},
		{"X: real[N, K] = design(1, b, smooth(x, 5)); keep x > 1.1", byColumn},
		{"X: real[N, K] = cross(a, smooth(x, 5))", byColumn},
		{"cell: index(J)[N] = cross(b, c); X: real[N, K] = design(1, cell)", byColumn},
		{"X = coded(b, x); K = size(X, 2)", byColumn},
		{"K = 6", "design(cross(a, b)) @ (s * sqrt(1:K))"},
		{"cell = cross(b, a)", "s * sqrt(1:6)[cell]"},
		{`cell: index(J)[N] = cross(b, a); keep b != "L"`, "s * sqrt(1:J)[cell]"},
		{"G: real[2, K] = smooth(x, 5, at=[1.5, 9])", "smooth(x, 5) @ (s * G[2])"},
		{"K = 5", "[s * bspline(x, K, at=x[i] / 2) @ sqrt(1:K) for i in 1:N]"},
		{"K = 3", "smooth(x, 5, at=x^2) @ (s * sqrt(1:K))"},
	} {
		t.Run(c.data, func(t *testing.T) {
			p := ProblemOf(t, fmt.Sprintf(`fn coded(g, z) = design(1, g, cross(g, z))
				data { %s; %s } prior { s ~ normal(0, 1) } likelihood { y ~ normal(%s, 1e-9) }
				predict { again = %[3]s; row = x }`, trialData, c.data, c.mean), trial(firstRows(48)...))
			at := PointMass(8, map[string]float64{"s": 1})
			mean := func(post *mcl.Posterior, name string, i int) float64 {
				return VariableOf(t, post, fmt.Sprintf("%s[%d]", name, i+1)).Mean
			}
			old := Must(p.Predict(t.Context(), at, mcl.PredictOptions{Seed: 1}))
			kept, _ := p.Data("x")
			for _, rows := range [][]int{{47}, {22, 1, 47, 22}} {
				fresh := trial(rows...)
				post, err := p.Predict(t.Context(), at, mcl.PredictOptions{Seed: 1, New: []mcl.Source{fresh}})
				if err != nil {
					t.Fatal(err)
				}
				for i, x := range fresh["x"].([]float64) {
					want := mean(old, "y", slices.Index(kept.Values, x))
					WantNear(t, "a replicate", mean(post, "y", i), want, 1e-7)
					WantNear(t, "the predict block's mean", mean(post, "again", i), want, 1e-7)
				}
			}
		})
	}
}

func TestNewLabelsInDesigns(t *testing.T) {
	training := mcl.Data{"y": []int{0, 0, 0}, "a": []string{"A", "A", "B"}, "b": []string{"H", "L", "H"}}
	const (
		data   = `data { y: real[N]; a: index(A)[N]; b: index(B)[N]; `
		nested = data + `cell: index(J)[N] = cross(a, b) }
			prior { u: real[J] ~ normal(7, 2) } likelihood { y ~ normal(u[cell], 1e-9) }`
		coded = data + `X: real[N, K] = design(1, a, b, cross(a, b)) }
			prior { w: real[K] ~ normal(0, 1) } likelihood { y ~ normal(X @ w, 1) }`
		fixed = data + `cell: index(J)[N] = cross(a, b) }
			prior { s ~ normal(0, 1) } likelihood { y ~ normal(s * (cell == "A:L"), 1) }`
	)
	at := PointMass(4000, map[string]float64{
		"u[A:H]": 1, "u[A:L]": 2, "u[B:H]": 3, "w[intercept]": 0, "w[a=B]": 0, "w[b=L]": 0, "s": 0,
	})
	predict := func(source string, a, b []string) (*mcl.Posterior, error) {
		options := mcl.PredictOptions{Seed: 1, New: []mcl.Source{mcl.Data{"a": a, "b": b}}}
		return ProblemOf(t, source, training).Predict(t.Context(), at, options)
	}
	post := Must(predict(nested, []string{"B", "B", "A", "B"}, []string{"L", "H", "Z", "L"}))
	WantNear(t, "an old combination", VariableOf(t, post, "y[2]").Mean, 3, 1e-7)
	for _, name := range []string{"y[1]", "y[3]"} {
		WantNear(t, "the mean of a new one", VariableOf(t, post, name).Mean, 7, 0.15)
		WantNear(t, "its sd", VariableOf(t, post, name).SD, 2, 0.1)
	}
	WantNear(t, "its second row", VariableOf(t, post, "y[4]").Mean, VariableOf(t, post, "y[1]").Mean, 1e-7)

	WantError(t, ErrorOf(predict(coded, []string{"A"}, []string{"Z"})), "the design has no column for it")
	WantError(t, ErrorOf(predict(coded, []string{"B"}, []string{"L"})), "a=B:b=L is always 0")
	WantError(t, ErrorOf(predict(fixed, []string{"B"}, []string{"L"})), "no effect to draw")
}

func TestLaterStatementsKeepTheBasisOfWeights(t *testing.T) {
	p := ProblemOf(t, `data { `+trialData+` } prior { w: real[2] ~ normal(0, 1) }
		likelihood { y ~ normal(smooth(x, 4) @ w, 1) }`, trial(firstRows(12)...))
	at := PointMass(8, map[string]float64{"w[1]": 1, "w[2]": 1})
	WantError(t, ErrorOf(p.Evaluate(t.Context(), at, "smooth(1:9, 4) @ w", 1)), "at=")
	post := Must(p.Evaluate(t.Context(), at, "total = sum(smooth(x, 4, at=x) @ w)", 1))
	WantNear(t, "the sum of a centred curve", VariableOf(t, post, "total").Mean, 0, 1e-12)
}
