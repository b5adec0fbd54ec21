package trace

import (
	"testing"

	"github.com/mcl-lang/mcl/internal/modeltest"
)

// These loops are long enough to be traced once, and must still mean what a plain loop means.
func TestLongLoopsMeanWhatTheySay(t *testing.T) {
	for _, c := range []struct {
		name, script string
		want         []float64
	}{
		{
			"a condition guards an index", "y = 1:20; s = 0; for t in 1:20 { if t > 1 { s += y[t - 1] } }; s",
			[]float64{190},
		},
		{"a filter guards an index", "y = 1:20; sum([y[t + 1] for t in 1:20 if t < 20])", []float64{209}},
		{
			"an empty inner loop guards an index",
			"y = 1:20; s = 0; for t in 1:20 { for k in 2:t { s += y[t - 1] } }; s", []float64{2470},
		},
		{
			"a condition guards an argument", "s = 0; for t in 0:19 { if t > 0 { s += pdf(exponential(t), 0) } }; s",
			[]float64{190},
		},
		{
			"a branch holds only empty loops",
			"s = 0; for t in 1:20 { if t < 3 { for k in 3:t { s += sum([j for j in 1:20]) } } }; s", []float64{0},
		},
		{
			"a count guards an index", "y = 1:5; k = 0; s = 0; for t in 1:20 { k += 1; if k <= 5 { s += y[t] } }; s",
			[]float64{15},
		},
		{"whole numbers stay whole", "m = 1; for t in 1:20 { m = m * (t + 3) / t }; m == 1771", []float64{1}},
		{"an element is picked twice", "s = [0, 0]; for t in 1:20 { s[[1, 1, 2]] += [1, 2, 3] }; s", []float64{60, 60}},
		{
			"and read as well", "s = [0, 0]; for t in 1:20 { s[[1, 1, 2]] += [1, 2, 3] + 0 * s[2] }; s",
			[]float64{60, 60},
		},
		{"and outside a loop", "s = [1, 1]; s[[1, 2, 1]] -= [1, 2, 3]; s", []float64{-3, -1}},
		{"a function reads the sum", "fn f(i) = s + 1\ns = 0; for i in 1:20 { s += f(i) }; s", []float64{1<<20 - 1}},
	} {
		t.Run(c.name, func(t *testing.T) {
			got, err := Eval(t.Context(), "script", c.script, nil)
			if err != nil {
				t.Fatal(err)
			}
			modeltest.WantNear(t, c.script, 1e-12, got.Values, c.want)
		})
	}
}
