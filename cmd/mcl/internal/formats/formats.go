// Package formats reads and writes the files that are not plain text: gzip, Parquet and Excel workbooks.
// It belongs to the command, so that a program which embeds mcl does not link their libraries.
package formats

import (
	"bufio"
	"bytes"
	"errors"
	"fmt"
	"io"
	"io/fs"

	"github.com/klauspost/compress/gzip"
)

// Limits on how far a file may expand.
const (
	maxStreamed = 16 << 30 // the text in a gzip file, and one column of a Parquet file
	maxHeld     = 1 << 30  // a workbook once it is unpacked, and a Parquet file that comes through a pipe or gzip
)

// Content is what a file holds. One of its fields is set.
type Content struct {
	Text     io.Reader
	Parquet  *Parquet
	Workbook *Workbook
}

// Open tells a file's format by its first bytes, and looks inside if that is gzip. The file may be a pipe.
// It must stay open while the content is read.
func Open(file fs.File) (Content, error) {
	stream, whole := bufio.NewReader(file), seekable(file)
	head, err := peek(stream)
	if err != nil {
		return Content{}, err
	}
	if bytes.HasPrefix(head, []byte("\x1f\x8b")) {
		unpacked, err := newGunzip(stream, maxStreamed)
		if err != nil {
			return Content{}, err
		}
		stream, whole = bufio.NewReader(unpacked), nil
		head, err = peek(stream)
		if err != nil {
			return Content{}, err
		}
	}
	isParquet := bytes.HasPrefix(head, []byte("PAR1")) && isBinary(head)
	isZip := bytes.HasPrefix(head, []byte("PK\x03\x04"))
	if !isParquet && !isZip {
		return Content{Text: stream}, refuseForeign(head)
	}
	if whole == nil {
		whole, err = hold(stream)
		if err != nil {
			return Content{}, err
		}
	}
	var content Content
	if isParquet {
		content.Parquet, err = openParquet(whole)
	} else {
		content.Workbook, err = openWorkbook(whole)
	}
	return content, err
}

func peek(stream *bufio.Reader) ([]byte, error) {
	head, err := stream.Peek(64)
	if err == io.EOF {
		return head, nil
	}
	return head, err
}

// isBinary tells a Parquet file from a table whose first column is called PAR1.
func isBinary(head []byte) bool {
	return bytes.ContainsFunc(head, func(r rune) bool { return r < ' ' && r != '\t' && r != '\n' && r != '\r' })
}

// refuseForeign names the formats that people bring, and that are not read.
func refuseForeign(head []byte) error {
	starts := func(magic string) bool { return bytes.HasPrefix(head, []byte(magic)) }
	switch {
	case starts("\xd0\xcf\x11\xe0"):
		return errors.New("this is an old .xls workbook, or one with a password; save it as .xlsx without a password")
	case starts("\x1f\x8b"):
		return errors.New("this file is compressed twice; unpack it")
	case starts("\x28\xb5\x2f\xfd"), starts("\xfd7zXZ"), starts("7z\xbc\xaf"), starts("BZh91AY&SY"):
		return errors.New("this file is compressed, but not with gzip; unpack it")
	case starts("ARROW1\x00"):
		return errors.New("this is an Arrow or Feather file; save it as Parquet")
	case starts("PARE") && isBinary(head):
		return errors.New("this Parquet file is encrypted; save it without encryption")
	}
	return nil
}

// seekable returns the file's bytes for reading in any order, or nil if it is a pipe.
func seekable(file fs.File) *io.SectionReader {
	info, err := file.Stat()
	at, ok := file.(io.ReaderAt)
	if err != nil || !ok || !info.Mode().IsRegular() {
		return nil
	}
	return io.NewSectionReader(at, 0, info.Size())
}

// hold reads a stream into memory, for the formats that keep their index at the end.
func hold(stream io.Reader) (*io.SectionReader, error) {
	all, err := io.ReadAll(io.LimitReader(stream, maxHeld+1))
	if len(all) > maxHeld {
		return nil, fmt.Errorf("from a pipe or inside gzip, this format has a limit of %d GB; give the file itself",
			maxHeld>>30)
	}
	return io.NewSectionReader(bytes.NewReader(all), 0, int64(len(all))), err
}

// gunzip explains the errors of a gzip stream, and limits its length.
type gunzip struct {
	from *gzip.Reader
	left int64
}

func newGunzip(packed io.Reader, limit int64) (*gunzip, error) {
	from, err := gzip.NewReader(packed)
	if err != nil {
		return nil, gzipError(err)
	}
	return &gunzip{from, limit}, nil
}

func (g *gunzip) Read(p []byte) (int, error) {
	n, err := g.from.Read(p)
	g.left -= int64(n)
	switch {
	case g.left < 0:
		return 0, fmt.Errorf("the gzip file expands to more than the limit of %d GB", maxStreamed>>30)
	case err != nil && err != io.EOF:
		return n, gzipError(err)
	}
	return n, err
}

func gzipError(err error) error {
	if errors.Is(err, io.ErrUnexpectedEOF) {
		return errors.New("the gzip file is cut short")
	}
	return damaged("gzip file", err)
}

// damaged does not wrap its cause, which may be an io.EOF that a caller would take for the end.
func damaged(format string, cause any) error {
	return fmt.Errorf("the %s is damaged or cut short (%v)", format, cause)
}

// catchDamage is deferred around the libraries, which panic on some damaged files.
func catchDamage(format string, err *error) {
	if cause := recover(); cause != nil {
		*err = damaged(format, cause)
	}
}
