package data

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"unicode/utf8"

	"golang.org/x/net/html/charset"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
	"golang.org/x/text/unicode/norm"
)

// File is a JSON file or a table, told apart by content. Each Read calls open
// once and streams what it returns, which may therefore be a pipe. An error
// from open is returned as it is.
func File(name string, open func() (io.ReadCloser, error)) Source {
	return file{name, open}
}

type file struct {
	name string
	open func() (io.ReadCloser, error)
}

func (f file) Name() string { return f.name }

func (f file) Read(ctx context.Context, wants []Want) (*Set, error) {
	r, err := f.open()
	if err != nil {
		return nil, err
	}
	defer func() { _ = r.Close() }() // nothing was written, so nothing can be lost

	in := &window{ctx: ctx, name: f.name, r: transform.NewReader(r, unicode.BOMOverride(transform.Nop))}
	for len(in.buf) < windowSize && in.more() {
	}
	set, err := readText(in, wants)
	if in.err != nil { // any other fault follows from the input's early end
		return nil, fmt.Errorf("%s: %w", f.name, in.err)
	}
	return set, err
}

func readText(in *window, wants []Want) (*Set, error) {
	head := bytes.TrimSpace(in.buf)
	if fault := foreignFormat(head); fault != "" {
		return nil, fmt.Errorf("%s: %s", in.name, fault)
	}
	if looksLikeJSON(head) {
		return readJSON(in, wants)
	}
	return readTable(in, wants)
}

// foreignFormat explains why a file that starts with head cannot be read, if so.
func foreignFormat(head []byte) string {
	starts := func(magic string) bool { return bytes.HasPrefix(head, []byte(magic)) }
	switch {
	case starts("PK\x03\x04"), starts("\xd0\xcf\x11\xe0"):
		return "this is a workbook or a zip archive; save the sheet as CSV"
	case starts("\x1f\x8b"):
		return "this file is compressed; unpack it, or save it as CSV"
	case starts("```"):
		return "the data is inside a Markdown code fence; delete the ``` lines"
	case bytes.Count(head[:min(len(head), 64)], []byte{0}) > 2:
		return "this is a binary file, or UTF-16 without a byte-order mark; save it as CSV or JSON in UTF-8"
	}
	return ""
}

// decode turns a name or label into text, with accents composed so that equal-looking texts are equal.
func decode(raw string) string {
	// The library takes its input for the start of a longer text, and ignores the last character.
	encoding, _, _ := charset.DetermineEncoding([]byte(raw+" "), "")
	text, _ := encoding.NewDecoder().String(raw) // every byte decodes
	return norm.NFC.String(text)
}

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
}

// more drops what has been read and appends to the rest, reporting whether it
// found anything. Slices of buf do not survive it.
func (w *window) more() bool {
	if w.ended {
		return false
	}
	rest := w.buf[w.pos:]
	if w.err = w.ctx.Err(); len(rest) >= maxToken {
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
		if w.ended = err != nil; !errors.Is(err, io.EOF) {
			w.err = err
		}
	}
	w.buf, w.pos = buf[:end], 0
	return end > kept
}

// errorAt is a fault of the whole file, found on the given line.
func (w *window) errorAt(line int, format string, args ...any) error {
	return fmt.Errorf("%s, line %d: %s", w.name, line, fmt.Sprintf(format, args...))
}

// excerpt quotes a value for a message, cut short if it is long.
func excerpt(raw string) string {
	text := decode(raw)
	if utf8.RuneCountInString(text) > 40 {
		return fmt.Sprintf("%.40q…", text)
	}
	return fmt.Sprintf("%q", text)
}
