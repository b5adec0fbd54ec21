package plot

import (
	"bytes"
	"compress/zlib"
	"encoding/xml"
	"image/color"
	"image/png"
	"io"
	"math"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"golang.org/x/text/encoding/unicode"
	"gonum.org/v1/plot/vg"
	"gonum.org/v1/plot/vg/recorder"
	"pgregory.net/rapid"

	"github.com/mcl-lang/mcl"
	"github.com/mcl-lang/mcl/posterior"
)

func drawsOf(names []string, chains, length int, value func(column int) float64) *posterior.Draws {
	d := &posterior.Draws{Names: names, Chains: make([][]float64, chains)}
	for c := range d.Chains {
		for i := range length * len(names) {
			d.Chains[c] = append(d.Chains[c], value(i%len(names)))
		}
	}
	return d
}

func normalDraws(chains, length int, names ...string) *posterior.Draws {
	rng := rand.New(rand.NewPCG(1, 2))
	return drawsOf(names, chains, length, func(int) float64 { return rng.NormFloat64() })
}

// everyKind draws each kind of figure from draws of y[1] to y[4].
func everyKind(d *posterior.Draws) map[string]func() (*Figure, error) {
	row := d.Row(0, 0)[:4]
	x, z := Predictor{"x", []float64{0, 1, 0, 1}, row}, Predictor{"z", []float64{0, 0, 1, 1}, row}
	against := Against{Prior: d, Exact: func(x []float64) ([]float64, error) { return x, nil }}
	scan := &mcl.Table{Columns: []string{"x", "z", ".log_density"}}
	for i, value := range row {
		scan.Rows = append(scan.Rows, []float64{x.Values[i], z.Values[i], value})
	}
	checkAs := func(o Options, outcome mcl.Outcome) func() (*Figure, error) {
		for i, value := range row {
			y := mcl.Observation{Name: d.Names[i], Value: value, AtLeast: i == 0, AtMost: i == 1}
			outcome.Observations = append(outcome.Observations, y)
		}
		return func() (*Figure, error) { return o.Check(outcome, d) }
	}
	curve := Curve{
		Prediction: Prediction{Draws: d, Array: "y", Observed: row}, Over: Predictor{"x", row, row}, Errors: row,
	}
	return map[string]func() (*Figure, error){
		"survival":  checkAs(Options{}, mcl.Outcome{Name: "y", Censored: true}),
		"bars":      checkAs(Options{}, mcl.Outcome{Name: "y", Kind: mcl.Discrete}),
		"residuals": func() (*Figure, error) { return Options{Dates: []string{"x"}}.Residuals(curve, row) },
		"log axes":  func() (*Figure, error) { return Options{LogX: true, LogY: true}.Residuals(curve, row) },
		"function":  func() (*Figure, error) { return Options{}.Functions(curve.Over, Function{"y", row}) },
		"envelope": func() (*Figure, error) {
			return Options{}.Envelope(&mcl.Envelope{Name: "x", X: row, LogDensity: row, LogProposal: row})
		},
		"trace":     func() (*Figure, error) { return Trace(d) },
		"histogram": func() (*Figure, error) { return Histogram(d, against) },
		"density":   func() (*Figure, error) { return Density(d, against) },
		"ranks":     func() (*Figure, error) { return Ranks(d) },
		"autocorr":  func() (*Figure, error) { return Autocorrelation(d) },
		"pairs":     func() (*Figure, error) { return Pairs(d) },
		"intervals": func() (*Figure, error) { return Intervals(d) },
		"check":     func() (*Figure, error) { return Check(d, "y", row) },
		"band": func() (*Figure, error) {
			return Band(Prediction{Draws: d, Array: "y", Observed: row}, Predictor{"x", row, row})
		},
		"heat":    func() (*Figure, error) { return Heat(Prediction{Draws: d, Array: "y", Observed: row}, x, z) },
		"contour": func() (*Figure, error) { return Contour(scan, Overlay{Curve: scan}) },
	}
}

func written(t *testing.T, f *Figure, err error, format Format) []byte {
	t.Helper()
	var file bytes.Buffer
	if err == nil {
		err = f.Write(&file, format)
	}
	if err != nil {
		t.Fatal(err)
	}
	return file.Bytes()
}

// svgTexts returns the labels of an SVG file, which must be well formed.
func svgTexts(t *testing.T, svg []byte) []string {
	t.Helper()
	var parsed struct {
		Horizontal []string `xml:"g>text"`
		Vertical   []string `xml:"g>g>g>text"`
	}
	if err := xml.Unmarshal(svg, &parsed); err != nil {
		t.Fatal(err)
	}
	return append(parsed.Horizontal, parsed.Vertical...)
}

func TestEveryKindIsLabelledAndSmall(t *testing.T) {
	d := normalDraws(16, 800, "y[1]", "y[2]", "y[3]", "y[4]")
	for kind, draw := range everyKind(d) {
		f, err := draw()
		svg := written(t, f, err, SVG)
		texts := svgTexts(t, svg)
		labelled := slices.ContainsFunc(texts, func(s string) bool {
			return s == "x" || s == "y" || s == "y[1]" || s == "residual"
		})
		if len(svg) > 200_000 || !labelled {
			t.Errorf("%s: %d bytes, with the labels %q", kind, len(svg), texts)
		}
	}
}

func TestAnyNumbersStayOnThePage(t *testing.T) {
	odd := []float64{
		0, 1, 2, -1, 0.5, 70, 1e9, 1e9 + 1e-6, 1e17, 1e-310, 1e300,
		-math.MaxFloat64, math.MaxFloat64, math.Inf(1), math.Inf(-1), math.NaN(),
	}
	rapid.Check(t, func(t *rapid.T) {
		values := rapid.SampledFrom(rapid.SliceOfN(rapid.SampledFrom(odd), 1, 3).Draw(t, "kinds"))
		chains := rapid.IntRange(1, 3).Draw(t, "chains")
		length := rapid.IntRange(1, 12).Draw(t, "length")
		d := drawsOf([]string{"y[1]", "y[2]", "y[3]", "y[4]", "divergent__"}, chains, length,
			func(int) float64 { return values.Draw(t, "value") })
		for kind, draw := range everyKind(d) {
			f, err := draw()
			if err != nil {
				continue
			}
			s, err := f.layOut(true)
			if err != nil {
				t.Fatalf("%s: %v", kind, err)
			}
			for _, shape := range s.shapes {
				for _, p := range slices.Concat(shape.parts...) {
					if !(p.X >= 0 && p.X <= f.Width && p.Y >= 0 && p.Y <= f.Height) {
						t.Fatalf("%s has a point at %v", kind, p)
					}
				}
			}
		}
		if TextHistogram(d.Chains[0], 40, 4) == "" || TextTrace(d.Chains[0], 40, 4) == "" {
			t.Fatal("no text")
		}
	})
}

func TestLabelsStayText(t *testing.T) {
	labels := []string{
		"<script>alert(1)</script>", `"q" & 'r'`, "=1+1", `a) \ (b`, "σ Ж $x^2$", "東", "\x1b", `<svg Z" `,
	}
	var names []string
	for _, label := range labels {
		names = append(names, "a["+label+"]")
	}
	f, err := Intervals(normalDraws(1, 10, names...))
	labels[6] = `\x1b`
	texts := svgTexts(t, written(t, f, err, SVG))
	for _, label := range labels {
		if !slices.Contains(texts, label) {
			t.Errorf("the SVG lacks %q: it has %q", label, texts)
		}
	}
	labels[5], texts = `\u6771`, pdfTexts(t, written(t, f, err, PDF))
	for _, label := range labels {
		if !slices.Contains(texts, label) {
			t.Errorf("the PDF lacks %q: it has %q", label, texts)
		}
	}
}

// pdfTexts returns the labels on a PDF's page, which is its first stream. They are strings of UTF-16.
func pdfTexts(t *testing.T, pdf []byte) (texts []string) {
	t.Helper()
	_, stream, _ := bytes.Cut(pdf, []byte("stream\n"))
	r, err := zlib.NewReader(bytes.NewReader(stream))
	if err != nil {
		t.Fatal(err)
	}
	page, err := io.ReadAll(r)
	if err != nil {
		t.Fatal(err)
	}
	unescape := strings.NewReplacer(`\\`, `\`, `\(`, `(`, `\)`, `)`, `\r`, "\r")
	decoder := unicode.UTF16(unicode.BigEndian, unicode.IgnoreBOM).NewDecoder()
	for _, operands := range strings.Split(string(page), " Td (")[1:] {
		literal, _, _ := strings.Cut(operands, ") Tj")
		text, err := decoder.String(unescape.Replace(literal))
		if err != nil {
			t.Fatal(err)
		}
		texts = append(texts, text)
	}
	return texts
}

func TestPNGAndCanvas(t *testing.T) {
	f, err := Histogram(normalDraws(1, 1000, "μ"), Against{})
	f.Width, f.Height = 144, 144
	picture, err := png.Decode(bytes.NewReader(written(t, f, err, PNG)))
	if err != nil {
		t.Fatal(err)
	}
	if picture.Bounds().Dx() != 600 || color.NRGBAModel.Convert(picture.At(360, 400)) != rgb(paleBlue) {
		t.Errorf("the picture is %v, and under the mode it is %v", picture.Bounds(), picture.At(360, 400))
	}
	var canvas recorder.Canvas
	if err := f.Draw(&canvas); err != nil || !slices.ContainsFunc(canvas.Actions, func(a recorder.Action) bool {
		text, ok := a.(*recorder.FillString)
		return ok && text.String == "μ"
	}) {
		t.Errorf("the canvas has no label (%v)", err)
	}
}

func TestTheSameFigureGivesTheSameBytes(t *testing.T) {
	f, err := Pairs(normalDraws(2, 50, "σ", "Ж"))
	for _, format := range []Format{SVG, PNG, PDF} {
		first := written(t, f, err, format)
		if !bytes.Equal(first, written(t, f, err, format)) {
			t.Errorf("two %s files differ", format)
		}
		if format == PDF && bytes.Count(first, []byte("Date (D:19700101000000)")) != 2 {
			t.Error("the PDF has a date of its own")
		}
	}
}

// The attributes are added to the text that vgsvg writes, so a new version of it could lose them.
func TestSVGHasItsAttributes(t *testing.T) {
	f, err := Pairs(normalDraws(1, 50, "a", "b"))
	svg := string(written(t, f, err, SVG))
	if !strings.HasPrefix(svg, `<svg font-family="Arial,`) || strings.Count(svg, "font-family") != 1 {
		t.Errorf("the fonts are not named once, on the root: %.200s", svg)
	}
	if !strings.Contains(svg, `Z" stroke-linecap="round" style="fill:none;stroke:`) {
		t.Error("the dots have no round caps, so they cannot be seen")
	}
}

func TestALongLineIsUnbrokenInPNG(t *testing.T) {
	s, err := newScene(144, 144, false)
	if err != nil {
		t.Fatal(err)
	}
	var points []vg.Point
	for x := range 145 {
		points = append(points, vg.Point{X: vg.Length(x), Y: 72})
	}
	s.add(line.style(blue, 2), points)
	var file bytes.Buffer
	if err := s.writePNG(&file); err != nil {
		t.Fatal(err)
	}
	picture, err := png.Decode(&file)
	if err != nil {
		t.Fatal(err)
	}
	for x := range 600 {
		if got := color.NRGBAModel.Convert(picture.At(x, 300)); got != rgb(blue) {
			t.Fatalf("pixel %d of the line is %v", x, got)
		}
	}
}

func TestAwkwardDrawsDoNotMislead(t *testing.T) {
	wards := normalDraws(2, 10, "a[Royal Borough ward 100 north side]", "a[Royal Borough ward 1000 north side]")
	constant := drawsOf([]string{"k"}, 2, 10, func(int) float64 { return 3.25 })
	for want, draw := range map[string]func() (*Figure, error){
		"…1000…":            func() (*Figure, error) { return Intervals(wards) },
		"k (always 3.25)":   func() (*Figure, error) { return Density(constant, Against{}) },
		"k (never moves)":   func() (*Figure, error) { return Autocorrelation(constant) },
		"half of the chain": func() (*Figure, error) { return Ranks(normalDraws(1, 101, "mu")) },
	} {
		f, err := draw()
		if texts := svgTexts(t, written(t, f, err, SVG)); !slices.Contains(texts, want) {
			t.Errorf("the labels are %q, without %q", texts, want)
		}
	}
}
