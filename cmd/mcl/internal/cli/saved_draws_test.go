package cli

import (
	"encoding/json"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/mcl-lang/mcl/diagnostic"
)

func TestEveryCommandRefusesDrawsThatBelongElsewhere(t *testing.T) {
	d := newDesk(t, "p", "q,r")
	for name, text := range map[string]string{
		"other.mcl":  strings.Replace(awkwardModel, "normal(3, 1)", "normal(4, 1)", 1),
		"same.json":  `{"y": [0, 1], "g": ["p", "q,r"], "unused": 3}`,
		"other.json": `{"y": [0, 2], "g": ["p", "q,r"]}`,
	} {
		d.check(os.WriteFile(filepath.Join(d.dir, name), []byte(text), 0o600))
	}
	d.run("0", "sample m.mcl --seed 1 -o draws.csv")
	for _, command := range []string{
		"predict", "compare", "report -o page.html", "plot -o plot.svg trace", "plot -o plot.svg check",
	} {
		d.run("03", command+" m.mcl --data same.json --draws-from draws.csv")
		d.run("1", command+" m.mcl --data other.json --draws-from draws.csv")
		d.run("1", command+" other.mcl --draws-from draws.csv")
	}
}

func TestEveryResultHasDiagnosticsBesideItsWarnings(t *testing.T) {
	d := newDesk(t, "p", "q")
	d.run("3", "sample m.mcl --seed 1 --draws 20 --chains 2 -o short.csv")
	for line, want := range map[string]diagnostic.Code{
		"sample m.mcl --seed 1 --draws 20 --chains 2":           diagnostic.BulkESS,
		"sample m.mcl --seed 1 --draws 20 --chains 2 --by site": diagnostic.BulkESS,
		"summary short.csv":                    diagnostic.BulkESS,
		"predict m.mcl --draws-from short.csv": diagnostic.BulkESS,
		"compare m.mcl --draws-from short.csv": diagnostic.BulkESS,
		"fit m.mcl":                            diagnostic.Singular,
		"scan m.mcl --map --over b=5:6:3":      diagnostic.EndOfRange,
		"surf m.mcl --drop 1 --seed 1":         diagnostic.NoSurface,
	} {
		var got struct {
			Warnings    []string
			Diagnostics diagnostic.List
		}
		d.check(json.Unmarshal([]byte(d.run("03", line+" --json")), &got))
		if !got.Diagnostics.Has(want) || !slices.Equal(got.Diagnostics.Messages(), got.Warnings) {
			t.Errorf("%s: got %v, want %s", line, got, want)
		}
	}
}
