package repl

import (
	"cmp"
	"context"
	"errors"
	"io"
	"os"
	"os/signal"
	"strings"
	"unicode/utf8"

	"golang.org/x/term"
)

// Interact reads from a terminal, with a line editor whose history is kept in the named file, if any.
// Once ctx has ended it stops what is running, and returns the context's error.
func (s *Session) Interact(ctx context.Context, in *Terminal, out *os.File, historyFile string) error {
	stray := make(chan os.Signal, 1) // a Ctrl-C between two entries must not end the process
	signal.Notify(stray, os.Interrupt)
	defer signal.Stop(stray)

	keys := &keyboard{keys: newInput(ctx, in.in), Writer: out}
	editor := term.NewTerminal(keys, prompt)
	editor.History = readHistory(historyFile, keys)
	editor.AutoCompleteCallback = func(line string, at int, key rune) (string, int, bool) {
		if key != '\t' {
			return "", 0, false
		}
		more := s.extension(line[:at], editor)
		return line[:at] + more + line[at:], at + len(more), true
	}
	editLine := func(prompt string) (string, error) {
		// The terminal is raw only while a line is edited, so Ctrl-C is a signal while one runs.
		if _, err := term.MakeRaw(in.fd()); err != nil {
			return "", err
		}
		if width, height, err := term.GetSize(int(out.Fd())); err == nil && width > 0 {
			s.width = width
			_ = editor.SetSize(width, height) // it writes nothing between lines
		}
		line, err := edit(editor, keys, prompt)
		return line, cmp.Or(term.Restore(in.fd(), in.held), err)
	}
	return s.loop(ctx, editLine, func(error) {})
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
	case err != nil:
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
