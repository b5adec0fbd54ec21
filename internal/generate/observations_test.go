package generate

import (
	"io"
	"strings"
	"testing"

	"github.com/mcl-lang/mcl/internal/data"
	"github.com/mcl-lang/mcl/internal/trace"
)

func TestObservationsAreDescribedByTheirLines(t *testing.T) {
	file := data.File("d.csv", func() (io.ReadCloser, error) {
		return io.NopCloser(strings.NewReader("y\n-1\n2\n3\n")), nil
	})
	for likelihood, want := range map[string]string{
		"y ~ normal(m, 1)":      `y[2] (d.csv, line 4, column "y")`,
		"abs(y) ~ normal(m, 1)": "(d.csv, line 4)",
		"target += -(y - m)^2":  "(d.csv, line 4)",
	} {
		text := `data "d.csv" { y: real[N]; keep y > 0 }; prior { m ~ normal(0, 1) }; likelihood { ` + likelihood + " }"
		all, err := Observe(t.Context(), bind(t, text, file), []string{"m"}, true)
		if err != nil {
			t.Fatal(err)
		}
		if got := all.Describe(1); !strings.HasSuffix(got, want) {
			t.Errorf("%s: got %s, want %s", likelihood, got, want)
		}
	}
}

func bind(t *testing.T, text string, sources ...data.Source) *trace.Trace {
	t.Helper()
	program, err := trace.Compile("model.mcl", text)
	if err != nil {
		t.Fatal(err)
	}
	bound, err := program.Bind(t.Context(), sources, nil)
	if err != nil {
		t.Fatal(err)
	}
	return bound
}
