package repl

import (
	"bufio"
	"io"
	"unicode"
	"unicode/utf8"
)

const (
	ctrlC      = 3
	ctrlD      = 4
	ctrlH      = 8
	ctrlU      = 21
	ctrlW      = 23
	escape     = 27
	backspace  = 127
	pasteStart = "\x1b[200~"
	pasteEnd   = "\x1b[201~"
)

// A keyboard stands between a terminal and the line editor, and hands that one key or one run of text at a time.
//
// It turns Ctrl-C, which the editor would take for the end of input, into the end of a line. It marks
// all text as pasted, since the editor drops what is typed past 4096 characters, but takes any paste.
type keyboard struct {
	keys *bufio.Reader
	io.Writer
	pending   []byte
	pasting   bool // the terminal itself has marked what comes as pasted
	abandoned bool // Ctrl-C has ended the line
}

func (k *keyboard) Read(into []byte) (n int, err error) {
	if len(k.pending) == 0 {
		k.pending, err = k.next()
	}
	n = copy(into, k.pending)
	k.pending = k.pending[n:]
	return n, err
}

func (k *keyboard) next() ([]byte, error) {
	key, _, err := k.keys.ReadRune()
	switch {
	case err != nil:
		return nil, err
	case key == ctrlC:
		k.abandoned = true
		return []byte{'\r'}, nil
	case key == escape:
		return k.escapeSequence()
	case unicode.IsControl(key):
		return utf8.AppendRune(nil, key), nil
	case k.pasting:
		return k.appendText(nil, key), nil
	}
	return append(k.appendText([]byte(pasteStart), key), pasteEnd...), nil
}

// appendText appends a character, and those after it that have arrived, up to the next control key.
func (k *keyboard) appendText(text []byte, char rune) []byte {
	for {
		if char == utf8.RuneError {
			char = '?' // the editor would drop it unseen
		}
		text = utf8.AppendRune(text, char)
		arrived, _ := k.keys.Peek(k.keys.Buffered()) // which cannot fail
		next, size := utf8.DecodeRune(arrived)
		if !utf8.FullRune(arrived) || unicode.IsControl(next) {
			return text
		}
		_, _ = k.keys.Discard(size)
		char = next
	}
}

// escapeSequence reads the rest of a key that starts with Escape. As for the editor, a letter
// or ~ ends it. One that does not end so is dropped.
func (k *keyboard) escapeSequence() ([]byte, error) {
	const longest = 16
	sequence := []byte{escape}
	for len(sequence) < longest {
		next, err := k.keys.ReadByte()
		if err != nil {
			return nil, err
		}
		if next < ' ' || next > '~' {
			return nil, k.keys.UnreadByte()
		}
		sequence = append(sequence, next)
		if next == '~' || unicode.IsLetter(rune(next)) {
			k.pasting = string(sequence) == pasteStart || k.pasting && string(sequence) != pasteEnd
			return sequence, nil
		}
	}
	return nil, nil
}
