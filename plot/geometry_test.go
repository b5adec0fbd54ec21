package plot

import (
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/stat/distuv"
	"gonum.org/v1/plot/vg"

	"github.com/mcl-lang/mcl"
)

func quantilesOf(quantile func(float64) float64) []float64 {
	values := make([]float64, 100_000)
	for i := range values {
		values[i] = quantile((float64(i) + 0.5) / float64(len(values)))
	}
	return values
}

func TestDensitiesMatchExactOnes(t *testing.T) {
	type distribution interface {
		Quantile(float64) float64
		Prob(float64) float64
	}
	for name, d := range map[string]distribution{
		"normal":  distuv.Normal{Mu: 1e6, Sigma: 1},
		"uniform": distuv.Uniform{Max: 1},
		"Cauchy":  distuv.StudentsT{Sigma: 1, Nu: 1},
	} {
		s := newSample(quantilesOf(d.Quantile))
		for _, at := range s.density(s.bandwidth()) {
			if math.Abs(at.y-d.Prob(at.x)) > 0.025 {
				t.Errorf("%s: the curve is %g at %g, want %g", name, at.y, at.x, d.Prob(at.x))
			}
		}
		for _, bar := range s.bars() {
			if want := d.Prob((bar[0].x + bar[1].x) / 2); math.Abs(bar[2].y-want) > 0.025 {
				t.Errorf("%s: the bar is %g at %g, want %g", name, bar[2].y, bar[0].x, want)
			}
		}
	}
}

func TestBandwidthFollowsTheScale(t *testing.T) {
	for _, scale := range []float64{1, 1e200, 1e-200} {
		s := newSample(quantilesOf(distuv.Normal{Sigma: scale}.Quantile))
		const want = 0.09 // 0.9 n^(-1/5)
		if got := s.bandwidth() / scale; math.Abs(got-want) > 0.001 {
			t.Errorf("at a scale of %g, the bandwidth is %g of it, want %g", scale, got, want)
		}
	}
}

func TestWholeNumbersFillBinsEvenly(t *testing.T) {
	s := newSample(quantilesOf(func(p float64) float64 { return math.Floor(130 * p) }))
	for _, bar := range s.bars()[:40] {
		if math.Abs(bar[2].y*130-1) > 0.01 {
			t.Errorf("the bar at %g is %g, want 1/130", bar[0].x, bar[2].y)
		}
	}
}

func TestAutocorrelationsOfAR1(t *testing.T) {
	rng, chain := rand.New(rand.NewPCG(1, 2)), make([]float64, 100_000)
	for i := 1; i < len(chain); i++ {
		chain[i] = 0.8*chain[i-1] + rng.NormFloat64()
	}
	for _, scale := range []float64{1, 1e200, 1e-200} {
		scaled := floats.ScaleTo(make([]float64, len(chain)), scale, chain)
		got := autocorrelations(scaled, []float64{0, 1, 3})
		if !floats.EqualApprox(got, []float64{1, 0.8, 0.512}, 0.02) {
			t.Errorf("at a scale of %g, got %v", scale, got)
		}
	}
}

func TestRankCounts(t *testing.T) {
	apart := series{values: []float64{5, 6, 7, 8, 1, 2, 3, 4}, length: 4}
	tied := series{values: make([]float64, 8), length: 4}
	got := slices.Concat(append(rankCounts(apart, 2), rankCounts(tied, 2)...)...)
	if !slices.Equal(got, []float64{0, 4, 4, 0, 2, 2, 2, 2}) {
		t.Errorf("got %v", got)
	}
}

func TestBandPoolsRowsThatShareAPredictor(t *testing.T) {
	rng := rand.New(rand.NewPCG(1, 2))
	d := drawsOf([]string{"y[1]", "y[2]", "y[3]"}, 1, 5000, func(column int) float64 {
		return float64(column) + rng.Float64()
	})
	f, err := Band(Prediction{Draws: d, Array: "y"}, Predictor{Name: "x", Values: []float64{0, 0, 1}})
	if err != nil {
		t.Fatal(err)
	}
	for i, want := range []float64{0.1, 2.05, 2.95, 1.9} { // uniform on (0, 2), and on (2, 3)
		if got := f.panels[0].marks[0].parts[0][i].y; math.Abs(got-want) > 0.02 {
			t.Errorf("corner %d is at %g, want %g", i, got, want)
		}
	}
}

func TestContourOfABowlIsACircle(t *testing.T) {
	scan := &mcl.Table{Columns: []string{"profiled", "a", "b", ".log_density"}}
	steps := floats.Span(make([]float64, 61), -3, 3)
	for _, a := range steps {
		for _, b := range steps {
			scan.Rows = append(scan.Rows, []float64{a + 1e-9*a*a, a, b, -a*a - b*b})
		}
	}
	if got := scanned(scan); !slices.Equal(got, []string{"a", "b"}) {
		t.Errorf("the axes are %q", got)
	}
	values, _ := columnsOf(scan, "", scan.Columns[1:]...)
	f, _ := newField(values[0], values[1], values[2])
	polygons, border := f.above(-3)
	enclosed, length := 0.0, 0.0
	for _, polygon := range polygons {
		for i, p := range polygon {
			next := polygon[(i+1)%len(polygon)]
			enclosed += (p.x*next.y - next.x*p.y) / 2
		}
	}
	for _, s := range border {
		length += math.Hypot(s[1].x-s[0].x, s[1].y-s[0].y)
	}
	if math.Abs(enclosed-3*math.Pi) > 0.02 || math.Abs(length-2*math.Pi*math.Sqrt(3)) > 0.02 {
		t.Errorf("area %g, length %g", enclosed, length)
	}
}

func TestContourLevels(t *testing.T) {
	for depth, want := range map[float64]string{
		0.5: "1 0.3 0.1 0.03 0.01 0",
		50:  "100 30 10 3 1 0",
		1e9: "∞ 100000 30000 10000 3000 1000 300 100 30 10 3 1 0",
	} {
		var got []string
		for _, level := range contourLevels(depth) {
			got = append(got, level.text)
		}
		if strings.Join(got, " ") != want {
			t.Errorf("down to %g: got %q, want %s", depth, got, want)
		}
	}
}

func TestClipping(t *testing.T) {
	p := &panel{x: axis{tight: true}, y: axis{tight: true}}
	p.x.fix(0, 4)
	p.y.fix(0, 4)
	r := vg.Rectangle{Max: vg.Point{X: 4, Y: 4}}
	for name, c := range map[string]struct {
		form   form
		points []xy
		want   string
	}{
		"a line leaves": {line, []xy{{0, 0}, {8, 4}}, "[[{0 0} {4 2}]]"},
		"a pole":        {line, []xy{{1, 1}, {2, 1e200}, {3, 1}}, "[[{1 1} {1 4}] [{3 4} {3 1}]]"},
		"a gap": {
			line, []xy{{0, 1}, {1, 1}, {2, math.NaN()}, {3, 1}, {4, 1}},
			"[[{0 1} {1 1}] [{3 1} {4 1}]]",
		},
		"a bar too tall": {area, box(1, 0, 2, 1e200), "[[{1 0} {2 0} {2 4} {1 4}]]"},
		"dots":           {dots, []xy{{4, 4}, {5, 1}, {1, math.Inf(1)}}, "[[{4 4}]]"},
	} {
		clipped := p.clip(mark{style{form: c.form}, [][]xy{c.points}}, r)
		if got := fmt.Sprintf("%.2g", clipped); got != c.want {
			t.Errorf("%s: got %s, want %s", name, got, c.want)
		}
	}
}

func TestTicks(t *testing.T) {
	for want, a := range map[string]axis{
		"0 0.2 0.4 0.6 0.8 1.0":                  {lo: 0, hi: 1},
		"0 1":                                    {lo: 0, hi: 1, integer: true},
		"−4e−9 −2e−9 0 2e−9":                     {lo: -4e-9, hi: 3e-9},
		"5e6 1.0e7 1.5e7 2.0e7":                  {lo: 4e6, hi: 2e7},
		"1000000000.0 1000000000.5 1000000001.0": {lo: 1e9, hi: 1e9 + 1.2},
	} {
		var got []string
		for _, tick := range a.ticks(func(share float64, _ []tick) bool { return share > 0.17 }) {
			got = append(got, tick.text)
		}
		if strings.Join(got, " ") != want {
			t.Errorf("got %q, want %s", got, want)
		}
	}
}

func TestTextHistogram(t *testing.T) {
	want := `
    ████▄▄▄▄
▄▄▄▄████████
──┬───┬───┬─
  1   2   3`
	if got := TextHistogram([]float64{1, 2, 2, 2, 2, 3, 3, 3}, 12, 2); got != want[1:] {
		t.Errorf("got\n%s", got)
	}
}

func TestTextTrace(t *testing.T) {
	want := `
1 ┤    ⢰⠉⠉⠉⠉⠉
0 ┤⣀⣀⣀⣀⣸
   ────┬────┬
      10   20`
	if got := TextTrace(append(make([]float64, 10), slices.Repeat([]float64{1}, 10)...), 13, 2); got != want[1:] {
		t.Errorf("got\n%s", got)
	}
}
