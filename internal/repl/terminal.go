package repl

import (
	"bufio"
	"cmp"
	"context"
	"errors"
	"io"
	"os"
	"os/signal"
	"path/filepath"
	"strings"
	"unicode/utf8"

	"golang.org/x/term"

	"github.com/mcl-lang/mcl/lang"
)

// Script runs every line of the input, and goes on after an error unless that is an interrupt.
// It reports the errors as they come, and returns them too.
func (s *Session) Script(input io.Reader) (failures []error, err error) {
	lines := bufio.NewScanner(input)
	lines.Buffer(nil, lang.MaxSourceSize)
	err = s.loop(func(string) (string, error) {
		if !lines.Scan() {
			return "", cmp.Or(lines.Err(), io.EOF)
		}
		return strings.TrimPrefix(lines.Text(), "\ufeff"), nil
	}, func(err error) bool {
		s.host.Report(err)
		failures = append(failures, err)
		return !errors.Is(err, context.Canceled)
	})
	return failures, err
}

// Interact reads from a terminal, with a line editor whose history is kept in the named file, if any.
func (s *Session) Interact(in, out *os.File, historyFile string) error {
	stray := make(chan os.Signal, 1) // a Ctrl-C between two entries must not end the process
	signal.Notify(stray, os.Interrupt)
	defer signal.Stop(stray)

	keys := &keyboard{Reader: bufio.NewReader(in), Writer: out}
	editor := term.NewTerminal(keys, prompt)
	editor.History = readHistory(historyFile, keys)
	editor.AutoCompleteCallback = func(line string, at int, key rune) (string, int, bool) {
		if key != '\t' {
			return "", 0, false
		}
		more := s.extension(line[:at], editor)
		return line[:at] + more + line[at:], at + len(more), true
	}
	return s.loop(func(prompt string) (string, error) {
		// The terminal is raw only while a line is edited, so Ctrl-C is a signal while one runs.
		cooked, err := term.MakeRaw(int(in.Fd()))
		if err != nil {
			return "", err
		}
		if width, height, err := term.GetSize(int(out.Fd())); err == nil && width > 0 {
			s.width = width
			_ = editor.SetSize(width, height) // it writes nothing between lines
		}
		editor.SetPrompt(prompt)
		editor.SetBracketedPasteMode(true)
		keys.abandoned = false
		line, err := editor.ReadLine()
		editor.SetBracketedPasteMode(false)
		switch {
		case keys.abandoned:
			err = errAbandoned
		case errors.Is(err, term.ErrPasteIndicator):
			err = nil
		case err == io.EOF:
			_, _ = editor.Write([]byte("\n")) // only tidies the screen
		}
		return line, cmp.Or(term.Restore(int(in.Fd()), cooked), err)
	}, func(err error) bool {
		s.host.Report(err)
		return true
	})
}

// extension returns what Tab adds to text. If that is nothing, it lists the options.
func (s *Session) extension(text string, screen io.Writer) string {
	if strings.TrimSpace(text) == "" {
		return "  "
	}
	word, options := s.Complete(text)
	if len(options) == 0 {
		return ""
	}
	common := options[0]
	for !strings.HasPrefix(options[len(options)-1], common) || !utf8.ValidString(common) {
		common = common[:len(common)-1]
	}
	if common == word && len(options) > 1 {
		_, _ = io.WriteString(screen, strings.Join(options, "  ")+"\n") // a dead terminal fails the next read
	}
	return common[len(word):]
}

// A keyboard turns Ctrl-C, which the editor would take for the end of input, into the end of a line.
// It yields one byte at a time, so that it knows which line that is.
type keyboard struct {
	*bufio.Reader
	io.Writer
	abandoned bool
}

func (k *keyboard) Read(into []byte) (int, error) {
	const ctrlC = 3
	n, err := k.Reader.Read(into[:min(len(into), 1)])
	if n == 1 && into[0] == ctrlC {
		into[0], k.abandoned = '\r', true
	}
	return n, err
}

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
	if h.keys.abandoned || strings.TrimSpace(line) == "" || h.Len() > 0 && h.At(0) == line {
		return
	}
	h.lines = append(h.lines, line)
	_ = os.MkdirAll(filepath.Dir(h.file), 0o700)
	if file, err := os.OpenFile(h.file, os.O_WRONLY|os.O_APPEND|os.O_CREATE, 0o600); err == nil {
		_, _ = file.WriteString(line + "\n")
		_ = file.Close()
	}
}
