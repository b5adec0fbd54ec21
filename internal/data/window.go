package data

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"

	"github.com/mcl-lang/mcl/internal/memory"
)

// windowSize is how much of a file is held at once, unless one row or string is longer.
const windowSize = 64 << 10

// window is a sliding view of a stream. The unread part is buf[pos:].
type window struct {
	ctx   context.Context
	name  string
	r     io.Reader
	buf   []byte
	pos   int
	lines int   // line feeds dropped from the front of buf
	ended bool  // buf holds all that is left
	err   error // why the stream ended early

	columns []*column // that the stream fills

	inSheet bool // it stands for a sheet, and only names places
}

// more drops what has been read and appends to the rest, reporting whether it
// found anything. Slices of buf do not survive it.
func (w *window) more() bool {
	if w.ended {
		return false
	}
	rest := w.buf[w.pos:]
	w.err = cmp.Or(w.ctx.Err(), checkHeld(w.ctx, w.held()))
	if len(rest) >= maxToken {
		w.err = fmt.Errorf("a row or text is longer than the limit of %d MB; is a closing quote missing?", maxToken>>20)
	}
	if w.err != nil {
		w.ended = true
		return false
	}
	w.lines += bytes.Count(w.buf[:w.pos], []byte{'\n'})
	buf := w.buf[:cap(w.buf)]
	if size := max(1024, min(8*len(buf), windowSize), min(2*len(rest), maxToken)); size > len(buf) {
		buf = make([]byte, size)
	}
	kept := copy(buf, rest)
	end := kept
	// Not io.ReadFull, which would pass off a truncated stream's ErrUnexpectedEOF as its own.
	for end < len(buf) && !w.ended {
		n, err := w.r.Read(buf[end:])
		end += n
		w.ended = err != nil
		if !errors.Is(err, io.EOF) {
			w.err = err
		}
	}
	w.buf, w.pos = buf[:end], 0
	return end > kept
}

func (w *window) held() (numbers int) {
	for _, c := range w.columns {
		numbers += c.len()
	}
	return numbers
}

// checkHeld refuses to read more numbers from one source than the limit on memory has room for.
func checkHeld(ctx context.Context, numbers int) error {
	return memory.Check("the data", 8*int64(numbers), memory.Limit(ctx))
}

// errorAt is a fault of the whole file, found on the given line.
func (w *window) errorAt(line int, format string, args ...any) error {
	return fmt.Errorf("%s: %s", linePlace(w.name, line, w.inSheet), fmt.Sprintf(format, args...))
}

// linePlace names a line of a file, which a sheet calls a row.
func linePlace(source string, line int, inSheet bool) string {
	if inSheet {
		return fmt.Sprintf("%s, row %d", source, line)
	}
	return fmt.Sprintf("%s, line %d", source, line)
}
