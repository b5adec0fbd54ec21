package plot

import (
	"bytes"
	"encoding/binary"
	"image/png"
	"math"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"gonum.org/v1/gonum/stat/distuv"

	"github.com/mcl-lang/mcl"
	"github.com/mcl-lang/mcl/posterior"
)

func TestTheLevelSetsIntervalsAndLegends(t *testing.T) {
	rng := rand.New(rand.NewPCG(1, 2))
	d := drawsOf([]string{"y[1]", "y[2]"}, 1, 20000, func(int) float64 { return rng.Float64() })
	o := Options{Level: 0.6}
	f, err := o.Intervals(d)
	texts := svgTexts(t, written(t, f, err, SVG))
	ends := partsIn(f, line.style(blue, 1))[0]
	if math.Abs(ends[0].x-0.2) > 0.01 || math.Abs(ends[1].x-0.8) > 0.01 || !slices.Contains(texts, "60% interval") {
		t.Errorf("the interval is %v, under %q", ends, texts)
	}

	fitted := Prediction{Label: "y", Fitted: []mcl.Propagated{{Value: 1, SE: 2}, {Value: 1, SE: 2}}}
	o.Level = math.Erf(1 / math.Sqrt2)
	f, err = o.Bands(Curve{Prediction: fitted, Over: Predictor{Values: []float64{0, 1}}})
	if err != nil || math.Abs(partsIn(f, area.style(paleBlue, 0))[0][0].y+1) > 1e-9 {
		t.Errorf("the band does not reach one standard error (%v)", err)
	}
	for _, level := range []float64{-1, 1, 90, math.NaN()} {
		if _, err := (Options{Level: level}).Pairs(d); err == nil {
			t.Errorf("a level of %g passes", level)
		}
	}
}

// The region that holds p of a normal is an ellipse of area -2π log(1 - p) √det Σ, however narrow it is.
func TestRegionsOfPairsHoldTheirMass(t *testing.T) {
	for _, width := range []float64{1, 0.001} {
		rng, x := rand.New(rand.NewPCG(1, 2)), 0.0
		f, err := Pairs(drawsOf([]string{"a", "b"}, 4, 5000, func(column int) float64 {
			if column == 0 {
				x = rng.NormFloat64()
				return x
			}
			return 3*x + width*rng.NormFloat64()
		}))
		if err != nil {
			t.Fatal(err)
		}
		f.panels = f.panels[2:]
		for p, fill := range map[float64]uint32{0.5: skyBlue, 0.9: paleBlue} {
			got := 0.0
			for _, polygon := range partsIn(f, area.style(fill, 0)) {
				for i, a := range polygon {
					b := polygon[(i+1)%len(polygon)]
					got += (a.x*b.y - b.x*a.y) / 2
				}
			}
			if want := -2 * math.Pi * math.Log(1-p) * width; math.Abs(got/want-1) > 0.05 {
				t.Errorf("width %g: the region of %g has an area of %g, want %g", width, p, got, want)
			}
		}
	}
}

func TestTitlesOfPairs(t *testing.T) {
	for want, x := range map[string][3]float64{
		"1.23 +0.46 −0.12": {1.234, 0.456, 0.123}, "0.0 +5.0 −5.0": {-0.01, 5, 5}, "3": {3, 0, 0},
		"(2.50 +0.10 −0.20)e−6": {2.5e-6, 1.01e-7, 2e-7}, "10000000.0 +5.0 −5.0": {1e7, 5, 5},
	} {
		if got := withErrors(x[0], x[1], x[2]); got != want {
			t.Errorf("got %q, want %q", got, want)
		}
	}
}

func TestTicksOfLogarithmsAndDates(t *testing.T) {
	const newYear2024 = 19723
	for want, a := range map[string]axis{
		"1|2|5|10|20":               {scale: logarithmic, lo: 0, hi: 1.4},
		"0.01|0.1|1|10|100":         {scale: logarithmic, lo: -2, hi: 2},
		"1e−20|1e−10|1e0|1e10|1e20": {scale: logarithmic, lo: -20, hi: 20},
		"40|42|44|46|48":            {scale: logarithmic, lo: math.Log10(40), hi: math.Log10(49)},

		"2024|2025|2026|2027":                 {scale: calendar, lo: newYear2024, hi: newYear2024 + 1100},
		"Jan 2024|Feb 2024|Mar 2024":          {scale: calendar, lo: newYear2024, hi: newYear2024 + 85},
		"28 Feb 2024|29 Feb 2024|1 Mar 2024":  {scale: calendar, lo: newYear2024 + 57.4, hi: newYear2024 + 60.6},
		"1 Jan 00:00|1 Jan 06:00|1 Jan 12:00": {scale: calendar, lo: newYear2024, hi: newYear2024 + 0.7},
	} {
		a.tight = true
		var texts []string
		for _, tick := range a.ticks(func(_ float64, ticks []tick) bool { return len(ticks) <= 5 }) {
			texts = append(texts, tick.text)
		}
		if got := strings.Join(texts, "|"); got != want {
			t.Errorf("got %q, want %q", got, want)
		}
	}
}

// On a log axis a lognormal is a normal, and so is its exact density.
func TestDensitiesOnALogAxis(t *testing.T) {
	law := distuv.LogNormal{Sigma: math.Ln10}
	d := &posterior.Draws{Names: []string{"s"}, Chains: [][]float64{quantilesOf(law.Quantile)}}
	exact := func(x []float64) ([]float64, error) {
		for i := range x {
			x[i] = law.Prob(x[i])
		}
		return x, nil
	}
	f, err := Options{LogX: true}.Density(d, Against{Exact: exact})
	if err != nil {
		t.Fatal(err)
	}
	for _, st := range []style{line.style(blue, 1.2), line.style(black, 1)} {
		for _, at := range partsIn(f, st)[0] {
			if math.Abs(at.y-distuv.UnitNormal.Prob(at.x)) > 0.02 {
				t.Fatalf("the curve has %v", at)
			}
		}
	}
	if _, err := (Options{LogX: true}).Density(normalDraws(1, 50, "mu"), Against{}); err == nil {
		t.Error("negative draws pass")
	}
}

func TestResidualsWithErrorBars(t *testing.T) {
	x, line := []float64{1, 2, 3}, []mcl.Propagated{{Value: 2}, {Value: 6}}
	f, err := Options{LogY: true}.Residuals(Curve{
		Prediction: Prediction{Label: "y", Observed: []float64{-1, 5, 6}, Fitted: line},
		Over:       Predictor{"x", []float64{1, 3}, x}, Errors: []float64{1, 0.5, 1},
	}, []float64{2, 4, 6})
	if texts := svgTexts(t, written(t, f, err, SVG)); !slices.Contains(texts, "y (1 not above 0)") {
		t.Errorf("the lost point is not counted in %q", texts)
	}
	bars, points := f.panels[1].marks[0].parts, f.panels[1].marks[1].parts[0]
	if !slices.Equal(points, []xy{{1, -3}, {2, 1}, {3, 0}}) || !slices.Equal(bars[1], []xy{{2, 0.5}, {2, 1.5}}) {
		t.Errorf("got %v with %v", points, bars)
	}
}

func TestCurvesAndAxesBearTheUsersNames(t *testing.T) {
	one := Curve{
		Name: "<i>men</i>", Over: Predictor{Name: "x", Values: []float64{0, 1}},
		Prediction: Prediction{Draws: normalDraws(1, 50, "y[1]", "y[2]"), Array: "y"},
	}
	other := one
	other.Name = "women & girls"
	f, err := Options{}.Bands(one, other)
	f.XLabel, f.YLabel = "</text>", "m/s²"
	texts := svgTexts(t, written(t, f, err, SVG))
	for _, want := range []string{one.Name, other.Name, f.XLabel, f.YLabel, "90% interval"} {
		if !slices.Contains(texts, want) {
			t.Errorf("%q is not in %q", want, texts)
		}
	}
}

func TestAFunctionIsBrokenOnlyAtItsPoles(t *testing.T) {
	x, err := Options{}.Grid(-5, 5, 200)
	if err != nil {
		t.Fatal(err)
	}
	for parts, function := range map[int]func(float64) float64{5: math.Tan, 1: math.Sin} {
		var points []xy
		for _, at := range x {
			points = append(points, xy{at, function(at)})
		}
		if got := len(splitAtPoles(points)); got != parts {
			t.Errorf("got %d parts, want %d", got, parts)
		}
	}
}

func TestTheLargestLag(t *testing.T) {
	for asked, want := range map[int]float64{7: 7, 333: 333, 5000: 500} {
		f, err := Options{MaxLag: asked}.Autocorrelation(normalDraws(1, 1000, "a"))
		if err != nil || f.panels[0].x.hi != want {
			t.Errorf("asked for %d: the lags do not end at %g (%v)", asked, want, err)
		}
	}
}

func TestPNGRecordsItsResolution(t *testing.T) {
	f, err := ParetoK([]float64{0.1, math.Inf(1), 0.9}, 0.7)
	f.Width, f.Height = 144, 144
	file := written(t, f, err, PNG)
	before, chunk, _ := bytes.Cut(file, []byte("pHYs"))
	_, err = png.Decode(bytes.NewReader(file)) // which checks each chunk's sum

	const perMetre = 11811 // 300 dpi
	if err != nil || bytes.Contains(before, []byte("IDAT")) || binary.BigEndian.Uint32(chunk) != perMetre ||
		binary.BigEndian.Uint32(chunk[4:]) != perMetre || chunk[8] != 1 {
		t.Errorf("the chunk is %v (%v)", chunk[:9], err)
	}
}
