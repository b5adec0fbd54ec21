package cli

import (
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"github.com/mcl-lang/mcl"
	"github.com/mcl-lang/mcl/cmd/mcl/internal/formats"
	"github.com/mcl-lang/mcl/internal/await"
	"github.com/mcl-lang/mcl/internal/data"
	"github.com/mcl-lang/mcl/lang"
	"github.com/mcl-lang/mcl/posterior"
)

// fileSource returns the named file as a source of values, or nil if the name is empty.
func fileSource(name string) mcl.Source {
	if name == "" {
		return nil
	}
	return mcl.File(dataFiles{}, name)
}

// dataFiles opens any path that the user can, which [os.DirFS] would not. It gives what package data reads:
// text, or a decoded Parquet file or workbook.
type dataFiles struct{}

func (dataFiles) Open(name string) (fs.File, error) {
	file, content, err := openContent(name)
	switch {
	case err != nil:
		return nil, err
	case content.Parquet != nil:
		return parquetFile{file, content.Parquet}, nil
	case content.Workbook != nil:
		return workbookFile{file, content.Workbook}, nil
	}
	return textFile{file, content.Text}, nil
}

type parquetFile struct {
	fs.File
	data.Columns
}

type workbookFile struct {
	fs.File
	data.Workbook
}

// A textFile reads as the text that it holds.
type textFile struct {
	fs.File
	text io.Reader
}

func (f textFile) Read(p []byte) (int, error) { return f.text.Read(p) }

// userFiles opens the tables that mcl writes, such as draws and estimates, as CSV.
type userFiles struct{}

func (userFiles) Open(name string) (fs.File, error) {
	file, content, err := openContent(name)
	switch {
	case err != nil:
		return nil, err
	case content.Parquet != nil:
		return parquetText{textFile{file, formats.AsCSV(content.Parquet)}, content.Parquet}, nil
	case content.Workbook != nil:
		closeInput(file)
		return nil, readError(name, errors.New("a workbook is read only as data; save results as CSV or Parquet"))
	}
	return textFile{file, content.Text}, nil
}

// parquetText is a Parquet file as CSV, for a reader that has no use for its columns.
type parquetText struct {
	textFile
	columns data.Columns
}

// openContent opens a file, or one sheet of a workbook, and finds its format.
func openContent(name string) (fs.File, formats.Content, error) {
	path, sheet := formats.SplitSheet(name)
	file, err := os.Open(path)
	if err != nil {
		return nil, formats.Content{}, readError(name, err)
	}
	content, err := formats.Open(file)
	switch {
	case err != nil || sheet == "":
	case content.Workbook == nil:
		err = fmt.Errorf("%s is no workbook, so it has no sheet %q", path, sheet)
	default:
		err = content.Workbook.Select(sheet)
	}
	if err != nil {
		closeInput(file)
		return nil, formats.Content{}, readError(name, err)
	}
	return file, content, nil
}

// readSource returns the text of a model file.
func readSource(name string) (string, error) {
	file, err := os.Open(name)
	if err != nil {
		return "", readError(name, err)
	}
	defer closeInput(file)
	return decodeSource(name, file)
}

// decodeSource reads UTF-8, unless a byte order mark says otherwise. It stops once there is more than the parser takes.
func decodeSource(name string, r io.Reader) (string, error) {
	text, err := io.ReadAll(io.LimitReader(transform.NewReader(r, unicode.BOMOverride(transform.Nop)),
		lang.MaxSourceSize+1))
	if err != nil {
		return "", readError(name, err)
	}
	return string(text), nil
}

// readDraws reads a file of saved draws.
func readDraws(ctx context.Context, name string) (*posterior.Draws, error) {
	file, err := userFiles{}.Open(name)
	if err != nil {
		return nil, err
	}
	defer closeInput(file)
	groups, err := readGroups(ctx, name, file, file)
	if err != nil {
		return nil, err
	}
	return posterior.OnlyGroup(name, groups)
}

// readGroups reads the draws in a file from [userFiles], or in a buffer of its text. Once ctx has ended, the
// reading goes on only until the file is closed.
func readGroups(ctx context.Context, name string, file fs.File, text io.Reader) ([]posterior.Group, error) {
	return await.Result(ctx, func() ([]posterior.Group, error) {
		if stored, ok := file.(parquetText); ok {
			return posterior.ReadRows(name, formats.NewRows(stored.columns))
		}
		return posterior.ReadGroups(name, text)
	})
}

// closeInput closes a file that was only read, so that nothing can be lost.
func closeInput(file io.Closer) { _ = file.Close() }

func readError(name string, err error) error {
	return fmt.Errorf("cannot read %s: %w", name, cause(err))
}

// cause strips the system call and the path from a file's error.
func cause(err error) error {
	if path, ok := errors.AsType[*fs.PathError](err); ok {
		return path.Err
	}
	if link, ok := errors.AsType[*os.LinkError](err); ok {
		return link.Err
	}
	return err
}
