package posterior

import (
	"bufio"
	"bytes"
	"encoding/csv"
	"errors"
	"fmt"
	"io"
	"strings"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
)

// ReadCSV reads a table as WriteCSV writes it, or as R, pandas or a spreadsheet saves it again:
// the columns may be in any order, an unnamed index column is dropped, and an empty cell or NA is
// NaN. It reads a Stan CSV file as one chain. The name is that of the file, for error messages.
func ReadCSV(name string, r io.Reader) (*Draws, error) {
	groups, err := ReadGroups(name, r)
	if err != nil {
		return nil, err
	}
	return OnlyGroup(name, groups)
}

// ReadGroups is [ReadCSV] for a file that may be from [WriteGroups]. Any other is one group without a label.
func ReadGroups(name string, r io.Reader) ([]Group, error) {
	lines := &lineWatcher{Reader: transform.NewReader(r, unicode.BOMOverride(transform.Nop))}
	text := bufio.NewReader(lines)
	settings, comments := readStanSettings(text)
	// Empty lines stand for the comments, so that errors have the right line.
	blanks := strings.NewReader(strings.Repeat("\n", comments))
	rows := &csvRows{name: name, csv: csv.NewReader(io.MultiReader(blanks, text))}
	rows.csv.ReuseRecord = true
	rows.csv.FieldsPerRecord = -1
	if _, stan := settings["stan_version_major"]; !stan {
		return ReadRows(name, rows)
	}
	if err := settings.checkMethod(); err != nil {
		return nil, fmt.Errorf("%s: %w", name, err)
	}
	rows.csv.Comment = '#'
	reader := &tableReader{name: name, rows: rows, oneChain: true}
	groups, err := reader.read()
	if err != nil {
		return nil, err
	}
	err = settings.checkWhole(groups[0].Len(), lines)
	if err == nil {
		groups[0].Draws, err = settings.restore(groups[0].Draws)
	}
	if err != nil {
		return nil, fmt.Errorf("%s: %w", name, err)
	}
	groups[0].SetAngles(reader.angles) // only now do the columns have the names of their variables
	return groups, nil
}

// csvRows is the [Rows] of a text file.
type csvRows struct {
	name   string
	csv    *csv.Reader
	record []string
}

func (r *csvRows) Next() (cells int, err error) {
	r.record, err = r.csv.Read()
	if syntax, ok := errors.AsType[*csv.ParseError](err); ok {
		return 0, placedError{fmt.Errorf("%s:%d:%d: not a table of draws, or one that was cut short: %w",
			r.name, syntax.Line, syntax.Column, syntax.Err)}
	}
	return len(r.record), err
}

func (r *csvRows) Text(cell int) string { return r.record[cell] }

func (r *csvRows) Number(int) (float64, bool) { return 0, false }

func (r *csvRows) Place(cell int) (line, column int) { return r.csv.FieldPos(cell) }

// longestLine leaves room for the most columns that a model can save.
const longestLine = 128 << 20

// A lineWatcher is a reader that knows how the text so far ends. It fails once a line is too long, so that
// a file of another kind cannot fill the memory.
type lineWatcher struct {
	io.Reader
	length    int  // of the line that has not ended yet
	inComment bool // the last line with anything in it starts with #
}

func (w *lineWatcher) Read(p []byte) (int, error) {
	if w.length > longestLine {
		return 0, fmt.Errorf("not a table of draws: a line is longer than the limit of %d MB", longestLine>>20)
	}
	n, err := w.Reader.Read(p)
	if text := bytes.TrimRight(p[:n], "\r\n"); len(text) > 0 {
		if start := bytes.LastIndexByte(text, '\n') + 1; start > 0 || w.length == 0 {
			w.inComment = text[start] == '#'
		}
	}
	w.length += n
	if end := bytes.LastIndexByte(p[:n], '\n'); end >= 0 {
		w.length = n - end - 1
	}
	return n, err
}
