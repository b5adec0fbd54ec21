package posterior

import (
	"fmt"
	"math"
	"strings"
	"testing"
	"unicode/utf8"
)

// tableOf has a column for each name, whose draws are the given quantile function on an even grid.
func tableOf(t testing.TB, quantile func(p float64) float64, names ...string) (Summary, *Draws) {
	d := &Draws{Names: names, Chains: make([][]float64, 1)}
	for i := range 1000 * len(names) {
		d.Chains[0] = append(d.Chains[0], quantile((float64(i/len(names))+0.5)/1000))
	}
	s, err := Summarize(t.Context(), d, 1)
	if err != nil {
		t.Fatal(err)
	}
	return s, d
}

func TestSparklines(t *testing.T) {
	for _, c := range []struct {
		want     string
		quantile func(p float64) float64
	}{
		{"██████████", func(p float64) float64 { return p }},
		{"███████", func(p float64) float64 { return math.Floor(7 * p) }},
		{"█▁▃", func(p float64) float64 { return 2 * math.Floor(p+0.25) }},
		{"-", func(float64) float64 { return 3 }},
		{"-", func(float64) float64 { return math.NaN() }},
	} {
		if s, d := tableOf(t, c.quantile, "x"); d.sparkline(s[0]) != c.want {
			t.Errorf("got %s, want %s", d.sparkline(s[0]), c.want)
		}
	}
}

func TestLongNamesFitTheScreenAndStayApart(t *testing.T) {
	long := "effect[" + strings.Repeat("é", 90)
	s, d := tableOf(t, math.Sqrt, long+"north]", long+"south]")
	lines := strings.Split(s.Table(d), "\n")
	for i, want := range []string{"histogram", "north]", "south]"} {
		if !strings.Contains(lines[i], want) || utf8.RuneCountInString(lines[i]) > screenColumns {
			t.Errorf("line %d is %q", i+1, lines[i])
		}
	}
}

func BenchmarkTable(b *testing.B) {
	var names []string
	for i := range 1000 {
		names = append(names, fmt.Sprintf("a[%d]", i+1))
	}
	s, d := tableOf(b, math.Sqrt, names...)
	for b.Loop() {
		s.Table(d)
	}
}
