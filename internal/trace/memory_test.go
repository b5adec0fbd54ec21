package trace

import (
	"bytes"
	"fmt"
	"io"
	"runtime"
	"strings"
	"testing"

	"github.com/mcl-lang/mcl/internal/data"
)

// BenchmarkBindMillionRows reports how many times over a bound problem holds its data.
func BenchmarkBindMillionRows(b *testing.B) {
	const rows, columns = 1_000_000, 7
	table := []byte("y,g,a,b,c,d,e\n")
	for i := range rows {
		table = fmt.Appendf(table, "%d,site%d,%d,%d,%d,%d,%d\n", i%17, i%100, i%3, i%5, i%7, i%11, i%13)
	}
	source := data.File("table.csv", func() (io.ReadCloser, error) { return io.NopCloser(bytes.NewReader(table)), nil })
	const declarations = `y: real[N]; g: index(J)[N]; X: real[N, K] from ["a", "b", "c", "d", "e"]`
	const regression = `prior { a: real[J] ~ normal(0, 1); b: real[K] ~ normal(0, ` +
		`1) } likelihood { y ~ normal(a[g] + X @ b, 1) }`
	live := func() float64 {
		var stats runtime.MemStats
		runtime.GC()
		runtime.ReadMemStats(&stats)
		return float64(stats.HeapAlloc)
	}
	for name, text := range map[string]string{
		"data":       "data { " + declarations + " }",
		"keep":       "data { " + declarations + "; keep y > 0 }",
		"regression": "data { " + declarations + " }\n" + regression,
	} {
		b.Run(name, func(b *testing.B) {
			m, err := Compile(name, text)
			before := live()
			var p *Trace
			for err == nil && b.Loop() {
				p, err = m.Bind(b.Context(), []data.Source{source}, nil)
			}
			if err != nil {
				b.Fatal(err)
			}
			b.ReportMetric((live()-before)/(8*rows*columns), "copies")
			runtime.KeepAlive(p)
		})
	}
}

func TestVariablesThatHoldTooMuchTogetherAreRefused(t *testing.T) {
	// The names share one array, so the test needs little memory.
	script := "a0 = 1:2^21"
	for i := range 256 { // which take 4 GiB
		script += fmt.Sprintf("\na%d = a0", i+1)
	}
	if _, err := Eval(t.Context(), "script", script, nil); err == nil ||
		!strings.Contains(err.Error(), "the model's variables would take") {
		t.Errorf("got %v", err)
	}
}
