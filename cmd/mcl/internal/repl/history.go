package repl

import (
	"os"
	"path/filepath"
	"strings"

	"github.com/mcl-lang/mcl/lang"
)

// A history keeps the lines that were entered, in a file too if it can. A session works without one.
type history struct {
	lines []string
	keys  *keyboard
	file  string
}

func readHistory(file string, keys *keyboard) *history {
	const most = 1000
	text, _ := os.ReadFile(file)
	lines := strings.FieldsFunc(string(text), func(r rune) bool { return r == '\n' })
	if len(lines) > 2*most {
		lines = lines[len(lines)-most:]
		_ = os.WriteFile(file, []byte(strings.Join(lines, "\n")+"\n"), 0o600)
	}
	return &history{lines, keys, file}
}

func (h *history) Len() int { return len(h.lines) }

func (h *history) At(age int) string { return h.lines[len(h.lines)-1-age] }

func (h *history) Add(line string) {
	if h.keys.abandoned || strings.TrimSpace(line) == "" || len(line) > lang.MaxSourceSize ||
		h.Len() > 0 && h.At(0) == line {
		return
	}
	h.lines = append(h.lines, line)
	_ = os.MkdirAll(filepath.Dir(h.file), 0o700)
	if file, err := os.OpenFile(h.file, os.O_WRONLY|os.O_APPEND|os.O_CREATE, 0o600); err == nil {
		_, _ = file.WriteString(line + "\n")
		_ = file.Close()
	}
}
