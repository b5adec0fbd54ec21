package repl

import (
	"bufio"
	"bytes"
	"io"
	"os"
	"strings"
	"unicode/utf8"

	"golang.org/x/term"
)

// A Terminal is the input of a session, taken out of canonical mode for as long as that lasts. In
// that mode the system cuts a line at a few thousand bytes, even one that is pasted while a command runs.
type Terminal struct {
	in     *os.File
	before *term.State
	// held is the state between two lines, in which Ctrl-C is a signal.
	held *term.State
	taken
}

// taken says what the system did for a terminal, and now leaves to the session.
type taken struct{ editing, echo bool }

// OpenTerminal takes a terminal, until Close is called.
func OpenTerminal(in *os.File) (*Terminal, error) {
	t := &Terminal{in: in}
	var err error
	t.before, err = term.GetState(t.fd())
	if err != nil {
		return nil, err
	}
	t.taken, err = leaveCanonicalMode(t.fd())
	if err != nil {
		return nil, err
	}
	t.held, err = term.GetState(t.fd())
	return t, err
}

func (t *Terminal) fd() int { return int(t.in.Fd()) }

// Close gives the terminal back its modes, unless it has hung up.
func (t *Terminal) Close() { _ = term.Restore(t.fd(), t.before) }

// Lines returns what is typed, for [Session.Script], where there is no screen for a line editor.
func (t *Terminal) Lines() io.Reader {
	if !t.editing {
		return t.in
	}
	lines := &plainLines{keys: bufio.NewReader(t.in), echo: bufio.NewWriter(io.Discard)}
	if t.echo {
		lines.echo.Reset(t.in)
	}
	return lines
}

// A plainLines does what a terminal does in canonical mode, for lines of any length.
type plainLines struct {
	keys  *bufio.Reader
	echo  *bufio.Writer // whose failure only leaves the typing unseen
	ready []byte
}

func (p *plainLines) Read(into []byte) (n int, err error) {
	if len(p.ready) == 0 {
		p.ready, err = p.readLine()
		_ = p.echo.Flush()
	}
	n = copy(into, p.ready)
	p.ready = p.ready[n:]
	return n, err
}

func (p *plainLines) readLine() (line []byte, err error) {
	for {
		if p.keys.Buffered() == 0 {
			_ = p.echo.Flush()
		}
		key, err := p.keys.ReadByte()
		if err != nil {
			return nil, err
		}
		switch key {
		case ctrlD:
			if len(line) == 0 {
				return nil, io.EOF
			}
		case backspace, ctrlH:
			_, size := utf8.DecodeLastRune(line)
			line = p.erase(line, len(line)-size)
		case ctrlW:
			line = p.erase(line, bytes.LastIndexByte(bytes.TrimRight(line, " "), ' ')+1)
		case ctrlU:
			line = p.erase(line, 0)
		default:
			_ = p.echo.WriteByte(key)
			line = append(line, key)
			if key == '\n' {
				return line, nil
			}
		}
	}
}

// erase takes back a line from the given position on.
func (p *plainLines) erase(line []byte, from int) []byte {
	_, _ = p.echo.WriteString(strings.Repeat("\b \b", utf8.RuneCount(line[from:])))
	return line[:from]
}
