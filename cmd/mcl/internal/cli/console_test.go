package cli

import (
	"os"
	"path/filepath"
	"testing"
	"time"
)

func TestOnlyATerminalGetsColourAndProgress(t *testing.T) {
	const bar = "\rsampling [======                  ] 25/100\x1b[K\r\x1b[K"
	for name, test := range map[string]struct {
		terminal, coloured, quiet bool
		want                      string
	}{
		"file":      {want: "warning: mind\n"},
		"terminal":  {terminal: true, coloured: true, want: bar + "\x1b[1;33mwarning:\x1b[0m mind\n"},
		"no colour": {terminal: true, want: bar + "warning: mind\n"},
		"quiet":     {terminal: true, quiet: true, want: "warning: mind\n"},
	} {
		stderr, err := os.Create(filepath.Join(t.TempDir(), "stderr"))
		if err != nil {
			t.Fatal(err)
		}
		c := &console{stderr: stderr, terminal: test.terminal, coloured: test.coloured}
		progress := c.newProgressBar(test.quiet)
		progress.due = time.Time{}
		progress.show("sampling", 25, 100)
		progress.clear()
		c.warn("mind")
		if err := stderr.Close(); err != nil {
			t.Fatal(err)
		}
		if got, err := os.ReadFile(stderr.Name()); string(got) != test.want {
			t.Errorf("%s: got %q (%v), want %q", name, got, err, test.want)
		}
	}
}
