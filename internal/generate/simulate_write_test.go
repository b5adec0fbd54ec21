package generate_test

import (
	"bytes"
	"io"
	"math"
	"slices"
	"strings"
	"testing"
	"testing/fstest"

	"pgregory.net/rapid"

	"github.com/mcl-lang/mcl"
)

func compiled(t *testing.T, text string) *mcl.Model {
	t.Helper()
	m, err := mcl.Compile("m.mcl", text)
	if err != nil {
		t.Fatal(err)
	}
	return m
}

func tableFile(text string) mcl.Source {
	return mcl.File(fstest.MapFS{"f": {Data: []byte(text)}}, "f")
}

// bothFiles returns a simulation as a table and as JSON.
func bothFiles(t rapid.TB, s *mcl.Simulation) (files []string) {
	for _, write := range []func(io.Writer) error{s.WriteCSV, s.WriteJSON} {
		var text bytes.Buffer
		if err := write(&text); err != nil {
			t.Fatal(err)
		}
		files = append(files, text.String())
	}
	return files
}

func TestAnyLabelReadsBack(t *testing.T) {
	awkward := rapid.SampledFrom([]string{
		"#1 farm", "#", "# note", "NA", "#N/A", "null", "", " ", "Total", "Mean", "1", "1.0", "1.1", "1.10",
		"007", "1e+05", ",", ";",
		"0,5", `"`, `\`, "'", "=", `="a"`, "-", "---", ":", "\n", "\r", "\t", "\x00", "\u00a0", "e\u0301", "\ufeff",
		"|", "g", "h", "N", "J", "x", "a", "sep=", "2024-01-31", `"&CHAR(92)&"`,
	})
	pieces := rapid.SliceOfN(rapid.OneOf(awkward, awkward, rapid.StringN(1, 2, -1)), 1, 3)
	label := rapid.OneOf(awkward, rapid.Map(pieces, func(p []string) string { return strings.Join(p, "") }))
	declarations := map[string]string{"g": "g: index(J)[N]", "h": "h: index(K)[N]", "x": "x: real[N]"}
	models := map[string]*mcl.Model{}
	layouts := []string{"g", "g x", "x g", "g h", "g h x"}
	for _, layout := range layouts {
		text := "data {\n"
		for name := range strings.FieldsSeq(layout) {
			text += declarations[name] + "\n"
		}
		models[layout] = compiled(t, text+"}")
	}
	rapid.Check(t, func(t *rapid.T) {
		layout, rows := rapid.SampledFrom(layouts).Draw(t, "columns"), rapid.IntRange(1, 6).Draw(t, "rows")
		s := &mcl.Simulation{}
		for name := range strings.FieldsSeq(layout) {
			v := mcl.Variable{Name: name, Array: mcl.Array{Shape: []int{rows}}}
			if name != "x" {
				v.Labels = rapid.SliceOfNDistinct(label, 3, 3, rapid.ID).Draw(t, name)
			}
			positions := rapid.SampledFrom([]float64{1, 2, 3, 1, 2, 3, math.NaN()})
			v.Values = rapid.SliceOfN(positions, rows, rows).Draw(t, name)
			s.Data = append(s.Data, v)
		}
		for _, file := range bothFiles(t, s) {
			p, err := models[layout].Bind(t.Context(), tableFile(file))
			if err != nil {
				t.Fatalf("%q: %v", file, err)
			}
			for _, v := range s.Data {
				if got, _ := p.Data(v.Name); !slices.Equal(labelsIn(got), labelsIn(v)) {
					t.Fatalf("%q has %q, want %q", file, labelsIn(got), labelsIn(v))
				}
			}
		}
	})
}

func labelsIn(v mcl.Variable) (labels []string) {
	for _, position := range v.Values {
		if math.IsNaN(position) || v.Labels == nil {
			labels = append(labels, "(none)")
		} else {
			labels = append(labels, v.Labels[int(position)-1])
		}
	}
	return labels
}

func TestSimulatedFilesReadBack(t *testing.T) {
	for _, c := range []struct{ data, file, table string }{
		{`{ x: date("dmy")[N]`, "x\n01/02/2024\n02/02/2024 06:00\nNA\n",
			"x,y\n2024-02-01,1\n2024-02-02T06:00:00,1\nNA,1\n"},
		{`decimal "," { x: real[N]`, "x\n1,234\n2\n", "x,y\n1.2340,1\n2,1\n"},
		{`{ x: real[N] from 2`, "7 0.5\n8 1.5\n", "column 2,y\n0.5,1\n1.5,1\n"},
		{`{ x: index(J)[N]`, "x\n\"#1 farm\"\nLe Mans\n", "x,y\n\"#1 farm\",1\nLe Mans,1\n"},
	} {
		m := compiled(t, "data "+c.data+"; y: int[N] }\nlikelihood { y ~ bernoulli(1) }")
		s, err := m.Simulate(t.Context(), 1, tableFile(c.file))
		if err != nil {
			t.Fatal(err)
		}
		files := bothFiles(t, s)
		if files[0] != c.table {
			t.Errorf("wrote %q, want %q", files[0], c.table)
		}
		for _, file := range files {
			p, err := m.Bind(t.Context(), tableFile(file))
			if err != nil {
				t.Fatal(err)
			}
			same := func(a, b float64) bool { return a == b || math.IsNaN(a) && math.IsNaN(b) }
			if got, _ := p.Data("x"); !slices.EqualFunc(got.Values, s.Data[0].Values, same) {
				t.Errorf("%q reads back as %v, want %v", file, got.Values, s.Data[0].Values)
			}
		}
	}
}
