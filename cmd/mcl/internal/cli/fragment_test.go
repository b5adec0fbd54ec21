package cli

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/mcl-lang/mcl"
)

func TestAnInterruptedTableIsMarkedAndStandsAside(t *testing.T) {
	name := filepath.Join(t.TempDir(), "grid.csv")
	grid := &mcl.Table{Columns: []string{"a", ".log_density"}, Rows: [][]float64{{1, -2}, {2, -3}}}
	out, err := newConsole(t.Context(), newDisk()).newOutput(name)
	must(t, err)
	must(t, out.writeTable(finished, grid.WriteCSV))
	grid.Rows = grid.Rows[:1]
	must(t, out.writeTable(fragment, grid.WriteCSV))

	whole, err := readTable(name)
	must(t, err)
	if len(whole.Rows) != 2 {
		t.Errorf("the finished table has %d rows left", len(whole.Rows))
	}
	text, err := os.ReadFile(name + partialEnding)
	must(t, err)
	if string(text) != "a,.log_density,finished__\n1,-2,0\n" {
		t.Errorf("the fragment is\n%s", text)
	}
	if _, err := readTable(name + partialEnding); err == nil || !strings.Contains(err.Error(), "is a fragment") {
		t.Errorf("reading the fragment gives %v", err)
	}
}
