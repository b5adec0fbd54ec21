package data

import (
	"bytes"
	"context"
	"fmt"
	"io"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
)

// File is a JSON file or a table, told apart by content. Each Read calls open
// once and streams what it returns, which may therefore be a pipe. An error
// from open is returned as it is.
//
// This package decodes no binary format. If open does, it returns a reader that
// is also a [Columns] or a [Workbook], whose bytes are then not read.
func File(name string, open func() (io.ReadCloser, error)) Source {
	return file{name, open}
}

type file struct {
	name string
	open func() (io.ReadCloser, error)
}

func (f file) Name() string { return f.name }

func (f file) Read(ctx context.Context, wants []Want) (*Contents, error) {
	r, err := f.open()
	if err != nil {
		return nil, err
	}
	defer func() { _ = r.Close() }() // nothing was written, so nothing can be lost

	switch decoded := r.(type) {
	case Columns:
		return readColumns(ctx, f.name, decoded, wants)
	case Workbook:
		return readWorkbook(ctx, f.name, decoded, wants)
	}
	in := &window{ctx: ctx, name: f.name, r: transform.NewReader(r, unicode.BOMOverride(transform.Nop))}
	for len(in.buf) < windowSize && in.more() {
	}
	contents, err := readText(in, wants)
	if in.err != nil { // any other fault follows from the input's early end
		return nil, fmt.Errorf("%s: %w", f.name, in.err)
	}
	return contents, err
}

func readText(in *window, wants []Want) (*Contents, error) {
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
	case starts("PAR1\x15"):
		return "this is a Parquet file; save it as CSV"
	case starts("<!DOCTYPE"), starts("<!doctype"), starts("<html"), starts("<?xml"):
		return "this is a web page or XML; download the raw data, as CSV or JSON"
	case starts("list("), starts("structure("):
		return "this is R's or BUGS's list format; save the data as JSON or CSV"
	case starts("```"):
		return "the data is inside a Markdown code fence; delete the ``` lines"
	case bytes.Count(head[:min(len(head), 64)], []byte{0}) > 2:
		return "this is a binary file, or UTF-16 without a byte-order mark; save it as CSV or JSON in UTF-8"
	}
	return ""
}
