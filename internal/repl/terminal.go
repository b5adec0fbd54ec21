package repl

import (
	"bufio"
	"cmp"
	"errors"
	"io"
	"os"
	"os/signal"
	"strings"
	"unicode/utf8"

	"golang.org/x/term"
)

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
	readLine := func(prompt string) (string, error) {
		// The terminal is raw only while a line is edited, so Ctrl-C is a signal while one runs.
		cooked, err := term.MakeRaw(int(in.Fd()))
		if err != nil {
			return "", err
		}
		if width, height, err := term.GetSize(int(out.Fd())); err == nil && width > 0 {
			s.width = width
			_ = editor.SetSize(width, height) // it writes nothing between lines
		}
		line, err := edit(editor, keys, prompt)
		return line, cmp.Or(term.Restore(int(in.Fd()), cooked), err)
	}
	return s.loop(readLine, func(error) bool { return true })
}

// edit lets the user write one line.
func edit(editor *term.Terminal, keys *keyboard, prompt string) (string, error) {
	editor.SetPrompt(prompt)
	editor.SetBracketedPasteMode(true)
	keys.abandoned = false
	line, err := editor.ReadLine()
	editor.SetBracketedPasteMode(false)
	switch {
	case keys.abandoned:
		return line, errAbandoned
	case errors.Is(err, term.ErrPasteIndicator):
		return line, nil
	case err == io.EOF:
		_, _ = editor.Write([]byte("\n")) // only tidies the screen
	}
	return line, err
}

// extension returns what Tab adds to text. If that is nothing, it lists the options.
func (s *Session) extension(text string, screen io.Writer) string {
	if strings.TrimSpace(text) == "" {
		return "  "
	}
	word, options := s.complete(text)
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
