package data

import (
	"context"
	"errors"
	"fmt"
	"io"
	"math"
	"slices"
	"strings"
	"testing"
	"testing/iotest"

	"gonum.org/v1/gonum/mat"
)

func stream(r io.Reader) Source {
	return File("f", func() (io.ReadCloser, error) { return io.NopCloser(r), nil })
}

func text(s string) Source { return stream(strings.NewReader(s)) }

// parseWants reads "x|@g" as the numbers x and the labels g.
func parseWants(spec string) (wants []Want) {
	for name := range strings.SplitSeq(spec, "|") {
		name, labels := strings.CutPrefix(name, "@")
		wants = append(wants, Want{Name: name, Labels: labels})
	}
	return wants
}

// show prints the shape, numbers and labels of each want, or the first error.
func show(source Source, spec string) string {
	wants := parseWants(spec)
	set, err := source.Read(context.Background(), wants)
	if err != nil {
		return "error: " + err.Error()
	}
	var parts []string
	for _, w := range wants {
		switch a, err := set.Get(w); {
		case err != nil:
			return "error: " + err.Error()
		case a == nil:
			parts = append(parts, "absent")
		case w.Labels:
			parts = append(parts, fmt.Sprintf("%v%v%q", a.Shape, a.Numbers, a.Labels))
		default:
			parts = append(parts, fmt.Sprintf("%v%v", a.Shape, a.Numbers))
		}
	}
	return strings.Join(parts, " ")
}

// A reading is a file, what is wanted of it, and what show prints. Of an error,
// the start is enough.
type reading struct{ name, file, wants, shows string }

func expect(t *testing.T, got, want string) {
	t.Helper()
	if got != want && (!strings.HasPrefix(want, "error: ") || !strings.HasPrefix(got, want)) {
		t.Errorf("\n got %.300s\nwant %.300s", got, want)
	}
}

func checkReadings(t *testing.T, readings []reading) {
	for _, r := range readings {
		t.Run(r.name, func(t *testing.T) { expect(t, show(text(r.file), r.wants), r.shows) })
	}
}

func mustGet(t *testing.T, source Source, w Want) (*Contents, *Array) {
	t.Helper()
	set, err := source.Read(t.Context(), []Want{w})
	if err != nil {
		t.Fatal(err)
	}
	a, err := set.Get(w)
	if err != nil || a == nil {
		t.Fatalf("Get(%v) = %v, %v", w, a, err)
	}
	return set, a
}

func TestPlacesAndNames(t *testing.T) {
	for _, c := range []struct {
		file, want  string
		element     int
		place, keys string
		exact       bool
	}{
		{
			"Title\n\n,Dose ,note\n0,1,\"a\nb\"\n\n1,2,c\n2,3,d\n", "dose", 2, `f, line 8, column "Dose"`,
			"Dose note", false,
		},
		{"x\r\n1\r\n2\r\n", "x", 1, `f, line 3, column "x"`, "x", true},
		{`{"N": 3, "X": [[1,2],[3,4],[5,6]]}`, "X", 5, `f, "X"[3,2]`, "N X", true},
		{`{"N": 3}`, "N", 0, `f, "N"`, "N", true},
		{`[{"a": 1}, {"a": 2, "b": 3}]`, "a", 1, `f, "a"[2]`, "a b", true},
	} {
		set, a := mustGet(t, text(c.file), Want{Name: c.want})
		expect(t, a.Place(c.element), c.place)
		expect(t, strings.Join(set.Names(), " "), c.keys)
		if a.Exact != c.exact {
			t.Errorf("%s: Exact = %v", c.place, a.Exact)
		}
	}
}

func TestLookalikeLabels(t *testing.T) {
	_, a := mustGet(t, text("g\nmale\nfemale\nMale\n"), Want{Name: "g", Labels: true})
	expect(t, a.Warning,
		`f, line 2, column "g": "male" and "Male" are taken as different labels; if they are one, write them alike`)
	_, a = mustGet(t, text("g\nmale\nfemale\n"), Want{Name: "g", Labels: true})
	expect(t, a.Warning, "")
}

func TestGoValues(t *testing.T) {
	type celsius float32
	three := 3
	cycle := []any{nil, nil}
	cycle[0], cycle[1] = cycle, cycle
	for _, c := range []struct {
		value        any
		wants, shows string
	}{
		{3, "x", "[][3]"},
		{[]celsius{1.5, 2}, "x", "[2][1.5 2]"},
		{[][2]uint8{{1, 2}, {3, 4}}, "x", "[2 2][1 2 3 4]"},
		{[]any{true, nil, "2.5", &three, (*int)(nil)}, "x", "[5][1 NaN 2.5 3 NaN]"},
		{[]float64{}, "x", "[0][]"},
		{[]float64{10, math.NaN(), 9}, "x|@x", `[3][10 NaN 9] [3][1 NaN 0]["9" "10"]`},
		{[]int64{1<<53 + 1, 1 << 53}, "@x", `[2][1 0]["9007199254740992" "9007199254740993"]`},
		{[]string{"NA", "EU", ""}, "@x", `[3][1 0 NaN]["EU" "NA"]`},
		{mat.NewVecDense(2, []float64{1, 2}), "x", "[2][1 2]"},
		{mat.NewDense(2, 3, []float64{1, 2, 3, 4, 5, 6}).T(), "x", "[3 2][1 4 2 5 3 6]"},
		{1, "X", "absent"},
		{[][]int{{1, 2}, {3}}, "x", `error: go, "x"[2]: this list has length 1`},
		{[]string{"1", "two"}, "x", `error: go, "x"[2]: "two" is not a number`},
		{map[int]int{}, "x", `error: go, "x": a map[int]int is not data`},
		{cycle, "x", `error: go, "x"[1,1,1,`},
	} {
		expect(t, show(Values("go", map[string]any{"x": c.value, "unused": struct{}{}}), c.wants), c.shows)
	}
}

func TestGoValuesAreCopied(t *testing.T) {
	x := []float64{1, 2}
	_, a := mustGet(t, Values("go", map[string]any{"x": x}), Want{Name: "x"})
	x[0] = 9
	if !slices.Equal(a.Numbers, []float64{1, 2}) {
		t.Errorf("got %v", a.Numbers)
	}
}

func TestFailedReadsAreNotShortData(t *testing.T) {
	broken := io.MultiReader(strings.NewReader("x\n1\n2\n"), iotest.ErrReader(io.ErrUnexpectedEOF))
	if _, err := stream(broken).Read(t.Context(), parseWants("x")); !errors.Is(err, io.ErrUnexpectedEOF) {
		t.Errorf("broken stream: got %v", err)
	}
	ctx, cancel := context.WithCancel(t.Context())
	cancel()
	for _, source := range []Source{text("x\n1\n"), Values("go", map[string]any{"x": []int{1}})} {
		if _, err := source.Read(ctx, parseWants("x")); !errors.Is(err, context.Canceled) {
			t.Errorf("%s: got %v", source.Name(), err)
		}
	}
}

// TestWindowEdges slides every byte of a record across the edge of the window.
func TestWindowEdges(t *testing.T) {
	const count = 6000
	for _, c := range []struct{ start, record, end string }{
		{"x,g\r\n", "-12.5e1, \"a\"\"\r\nb\" \r\n", ""},
		{"[", `{"x":-12.5e1,/**/"g":"a\"\r\nb","z":["]"]},`, "]"},
	} {
		for shift := range len(c.record) {
			file := strings.Repeat(" ", shift) + c.start + strings.Repeat(c.record, count) + c.end
			_, x := mustGet(t, text(file), Want{Name: "x"})
			_, g := mustGet(t, text(file), Want{Name: "g", Labels: true})
			if !slices.Equal(x.Numbers, slices.Repeat([]float64{-125}, count)) ||
				!slices.Equal(g.Labels, []string{"a\"\r\nb"}) {
				t.Fatalf("%s shifted by %d: %d values, labels %q", c.record, shift, len(x.Numbers), g.Labels)
			}
			if x.lines != nil {
				expect(t, x.Place(count-1), fmt.Sprintf(`f, line %d, column "x"`, 2*count))
			}
		}
	}
}

func TestLimits(t *testing.T) {
	checkReadings(t, []reading{
		{
			"nesting", `{"x":` + strings.Repeat("[", 1000), "x",
			"error: f, line 1: lists are nested deeper than the limit of 32",
		},
		{"unused nesting", `{"z":` + strings.Repeat("[", 1e5) + strings.Repeat("]", 1e5) + `,"x":1}`, "x", "[][1]"},
		{
			"long comments", strings.Repeat("# note\n", 10_000) + "x\n1\n", "x",
			"error: f: the header must be within the first 64 kB",
		},
		{
			"long gap", strings.Repeat("\n", 2*windowSize) + "x\n1\n", "x",
			"error: f: the header must be within the first 64 kB",
		},
		{"long JSON comments", strings.Repeat("// note\n", 10_000) + `{"x":1}`, "x", "[][1]"},
		{"many titles", strings.Repeat("title\n", 101) + "x,y\n1,2\n", "x",
			`error: f, line 102: expected 1 cells, as in the header on line 1, ` +
				`but the row that starts with "x" has 2; if this is the header`},
		{"long row", "x,z\n1," + strings.Repeat("a", 3*windowSize) + "\n2,b\n", "x", "[2][1 2]"},
		{
			"endless row", "x,z\n1,2\n3,4\n5,\"" + strings.Repeat("a", maxToken), "x",
			"error: f: a row or text is longer than the limit",
		},
	})
}
