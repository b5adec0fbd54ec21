package generate_test

import (
	"math"
	"slices"
	"strings"
	"testing"
	"testing/fstest"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/stat"

	"github.com/mcl-lang/mcl"
	. "github.com/mcl-lang/mcl/internal/mcltest"
)

func simulateText(t testing.TB, source string, seed uint64, from ...mcl.Source) (*mcl.Simulation, error) {
	t.Helper()
	model, err := mcl.Compile("m.mcl", source)
	if err != nil {
		t.Fatal(err)
	}
	return model.Simulate(t.Context(), seed, from...)
}

func TestSimulationsReadBack(t *testing.T) {
	for _, c := range []struct {
		name, source string
		data         mcl.Data
		set          mcl.Set
		want         []float64 // of y
		fault        string
	}{
		{
			name: "later statements read the draw", set: mcl.Set{"N": "2", "m": "3"}, want: []float64{6, 6},
			source: `fn mean_y() = 2 * x
				data { x: real[N]; y: real[N] } prior { m: real } likelihood { x ~ normal(m, SD); y ~ normal(mean_y(), SD) }`,
		},
		{
			name: "a recurrence", set: mcl.Set{"T": "10"}, want: []float64{1, 2, 4, 8, 16, 32, 64, 128, 256, 512},
			source: `data { y: real[T] } prior { r ~ normal(2, SD) } likelihood { y[1] ~ normal(1, SD); ` +
				`for t in 2:T { log(y[t]) - log(y[t - 1]) ~ normal(log(r), SD) } }`,
		},
		{
			name: "a drawn index", set: mcl.Set{"N": "2"}, want: []float64{7, 7},
			source: `data { g: index(K, ["a", "b"])[N]; y: real[N] } likelihood { g ~ categorical([0, 1]); ` +
				`m = [5, 7]; y ~ normal(m[g], SD) }`,
		},
		{
			name: "labels, columns and fixed parents", set: mcl.Set{"m": "4"}, want: []float64{7, 10},
			data: mcl.Data{"the, group": []string{`a "b"`, "c"}, "p": []int{1, 2}, "q": []int{2, 4}},
			source: `data { y: real[N] from "Y (g)"; g: index(J)[N] from "the, group"; X: real[N, 2] from ["p", "q"]; z = y / 2; keep not missing(y) }
				prior { m ~ normal(0, 1); a: real[J] ~ normal(m, SD) } likelihood { z ~ normal((a[g] + X @ [1, 1]) / 2, SD) }`,
		},
		{
			name: "missing asks about the data", set: mcl.Set{"T": "10"},
			want: []float64{1, 2, 3, 4, 5, 6, 7, 8, 9, 10},
			source: `data { y: real[T] } likelihood { m = 0; for t in 1:T { if not missing(y[t]) { y[t] ~ normal(m ` +
				`+ 1, SD); m = y[t] } } }`,
		},
		{name: "explosive", source: `data { y: real } likelihood { log(y) ~ normal(1000, 1) }`, fault: "explodes"},
		{name: "target", source: `data { y: real } likelihood { target += -y^2 }`, fault: "target +="},
		{name: "no size", source: `data { y: real[N] } likelihood { y ~ normal(0, 1) }`, fault: "--set N=100"},
		{
			name: "flat", source: `data { y: real } prior { m: real } likelihood { y ~ normal(m, 1) }`,
			fault: "flat prior",
		},
		{
			name: "misspelt", source: `data { y: real } prior { mu: real } likelihood { y ~ normal(mu, 1) }`,
			set: mcl.Set{"mv": "1"}, fault: "nor a parameter",
		},
		{
			name: "unsupported", source: `data { y: real } prior { s: positive } likelihood { y ~ normal(0, s) }`,
			set: mcl.Set{"s": "-1"}, fault: "s is given as -1",
		},
		{
			name: "early", source: `data { y: real[5] } likelihood { y[2:] ~ normal(y[:4], 1) }`,
			set: mcl.Set{"y": "0"}, fault: "before its ~",
		},
		{
			name:   "early test",
			source: `data { x: real; y: real } likelihood { y ~ normal(x > 5, 1); x ~ normal(0, 1) }`,
			fault:  "before its ~",
		},
		{
			name: "stale", source: `data { y: real[2]; back = reverse(y) } likelihood { y ~ normal(back, 1) }`,
			set: mcl.Set{"y": "0"}, fault: "by way of back",
		},
		{
			name: "unsolvable", source: `data { y: real } likelihood { abs(y) ~ exponential(1) }`,
			fault: "cannot be solved",
		},
		{name: "untyped", source: `data { y = [1, 2] } likelihood { y ~ normal(0, 1) }`, fault: "declared with a type"},
		{
			name: "no start", source: `data { y: real[3] } likelihood { for t in 2:3 { y[t] ~ normal(y[t - 1], 1) } }`,
			fault: "--set y=0",
		},
	} {
		t.Run(c.name, func(t *testing.T) {
			source := strings.ReplaceAll(c.source, "SD", "1e-12")
			s, err := simulateText(t, source, 1, c.data, c.set)
			if (err == nil) != (c.fault == "") || err != nil && !strings.Contains(err.Error(), c.fault) {
				t.Fatalf("got the error %v, want %q", err, c.fault)
			} else if err != nil {
				return
			}
			var text strings.Builder
			if err := s.WriteCSV(&text); err != nil {
				t.Fatal(err)
			}
			for _, back := range []mcl.Source{
				s, mcl.File(fstest.MapFS{"t.csv": {Data: []byte(text.String())}}, "t.csv"),
			} {
				if y, _ := ProblemOf(t, source, back).Data("y"); !floats.EqualApprox(y.Values, c.want, 1e-8) {
					t.Errorf("y is %v, want %v, from\n%s", y.Values, c.want, text.String())
				}
			}
		})
	}
}

func TestSimulatedRowsAreNotMarkedAsCensored(t *testing.T) {
	for _, c := range []struct {
		kind, mark string
		want       float64
	}{
		{"int", "c", 0}, {"int", "1 - c", 1}, {"int", "not c", 1}, {"int", "c == 0", 1}, {"int(0, 1)", "c == 1", 0},
		{"int(1, 2)", "c == 1", 2}, {"int", "c != 2", 2},
	} {
		source := "data { y: real[N]; c: " + c.kind + "[N] } likelihood { y ~ censored(normal(5, 1e-12), right=" +
			c.mark + ") }"
		s, err := simulateText(t, source, 1, mcl.Set{"N": "2"})
		if err != nil || len(s.Notes) != 1 || s.Warnings != nil || math.Abs(s.Data[0].Values[1]-5) > 1e-9 ||
			s.Data[1].Values[1] != c.want {
			t.Errorf("%s gives %+v, %v", source, s, err)
		}
	}
}

const autoregression = `data { y: real[T] } prior { r ~ uniform(-1, 1) } likelihood { y[1] ~ normal(0, 1); ` +
	`for t in 2:T { y[t] ~ normal(r * y[t - 1], 1) } }`

func TestASimulatedAutoregressionHasItsMoments(t *testing.T) {
	s, err := simulateText(t, autoregression, 1, mcl.Set{"T": "100000", "r": "0.6"})
	if err != nil {
		t.Fatal(err)
	}
	y := s.Data[0].Values
	if v, r := stat.Variance(y, nil), stat.Correlation(y[1:], y[:len(y)-1], nil); math.Abs(v-1/0.64) > 0.04 ||
		math.Abs(r-0.6) > 0.01 {
		t.Errorf("the variance is %v and the autocorrelation %v, want 1.5625 and 0.6", v, r)
	}
}

func TestThePriorPredictiveSharesItsParameters(t *testing.T) {
	var m, y []float64
	for seed := range uint64(1000) {
		s, err := simulateText(t, `data { y: real } prior { m ~ normal(5, 3) } likelihood { y ~ normal(m, 1) }`, seed)
		if err != nil {
			t.Fatal(err)
		}
		m, y = append(m, s.Parameters[0].Values...), append(y, s.Data[0].Values...)
	}
	noise := floats.SubTo(slices.Clone(y), y, m)
	if mean, sd := stat.MeanStdDev(y, nil); math.Abs(mean-5) > 0.4 || math.Abs(sd-math.Sqrt(10)) > 0.3 ||
		math.Abs(stat.StdDev(noise, nil)-1) > 0.1 {
		t.Errorf("y has mean %v and sd %v, and y - m has sd %v", mean, sd, stat.StdDev(noise, nil))
	}
}

func BenchmarkSimulateRecurrence(b *testing.B) {
	for b.Loop() {
		if _, err := simulateText(b, autoregression, 1, mcl.Set{"T": "100000"}); err != nil {
			b.Fatal(err)
		}
	}
}
