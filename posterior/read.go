package posterior

import (
	"bufio"
	"bytes"
	"encoding/csv"
	"errors"
	"fmt"
	"io"
	"math"
	"slices"
	"strconv"
	"strings"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"github.com/mcl-lang/mcl/internal/table"
)

// ReadCSV reads a table as WriteCSV writes it, or as R, pandas or a spreadsheet saves it again:
// the columns may be in any order, an unnamed index column is dropped, and an empty cell or NA is
// NaN. It reads a Stan CSV file as one chain. The name is that of the file, for error messages.
func ReadCSV(name string, r io.Reader) (*Draws, error) {
	groups, err := ReadGroups(name, r)
	if err != nil {
		return nil, err
	}
	if len(groups) > 1 {
		return nil, fmt.Errorf("%s: the file holds %d groups that were fitted separately, and this takes the draws of one", name, len(groups))
	}
	return groups[0].Draws, nil
}

// ReadGroups is [ReadCSV] for a file that may be from [WriteGroups]. Any other is one group without a label.
func ReadGroups(name string, r io.Reader) ([]Group, error) {
	text := bufio.NewReader(transform.NewReader(&shortLines{Reader: r}, unicode.BOMOverride(transform.Nop)))
	settings, lines := readStanSettings(text)
	t := tableReader{name: name, chains: map[float64]int{}}
	// Empty lines stand for the comments, so that errors have the right line.
	t.csv = csv.NewReader(io.MultiReader(strings.NewReader(strings.Repeat("\n", lines)), text))
	if _, stan := settings["stan_version_major"]; stan {
		t.stan, t.csv.Comment = settings, '#'
	}
	t.csv.ReuseRecord = true
	t.csv.FieldsPerRecord = -1
	for {
		record, err := t.csv.Read()
		var syntax *csv.ParseError
		switch {
		case err == io.EOF:
			err = t.finishGroup()
			return t.groups, err
		case errors.As(err, &syntax):
			err = fmt.Errorf("%s:%d:%d: not a table of draws, or one that was cut short: %w", name, syntax.Line, syntax.Column, syntax.Err)
		case err != nil:
			err = fmt.Errorf("%s: %w", name, err)
		case t.header == nil:
			err = t.readHeader(record)
		default:
			err = t.readRow(record)
		}
		if err != nil {
			return nil, err
		}
	}
}

// longestLine leaves room for the most columns that a model can save.
const longestLine = 128 << 20

// shortLines is a reader that fails once a line is too long, so that a file of another kind cannot fill the memory.
type shortLines struct {
	io.Reader
	length int // of the line so far
}

func (s *shortLines) Read(p []byte) (int, error) {
	if s.length > longestLine {
		return 0, fmt.Errorf("not a table of draws: a line is longer than the limit of %d MB", longestLine>>20)
	}
	n, err := s.Reader.Read(p)
	if s.length += n; bytes.IndexByte(p[:n], '\n') >= 0 {
		s.length = 0
	}
	return n, err
}

// A tableReader collects draws from the records of a file.
type tableReader struct {
	name string
	csv  *csv.Reader
	stan stanSettings // nil unless it is a Stan file

	header                                 []string
	groupField, chainField, iterationField int   // -1 if there is none
	fields                                 []int // where each of draws.Names is found
	groups                                 []Group
	origins                                OriginReader

	// The group that is being read, and the columns in which it has had a cell that is not empty.
	label    string
	filled   []bool
	draws    Draws
	chains   map[float64]int // from the number in the file to the index in draws.Chains
	progress []chainProgress
}

// chainProgress records the last row read of a chain.
type chainProgress struct {
	number, iteration float64
	line              int
}

// errorAt places an error at a field of the current record.
func (t *tableReader) errorAt(field int, format string, args ...any) error {
	line, column := t.csv.FieldPos(field)
	return fmt.Errorf("%s:%d:%d: %s", t.name, line, column, fmt.Sprintf(format, args...))
}

func (t *tableReader) readHeader(record []string) error {
	t.header = slices.Clone(record)
	t.chainField, t.iterationField = slices.Index(record, chainColumn), slices.Index(record, iterationColumn)
	if t.groupField = slices.Index(record, GroupColumn); t.chainField < 0 && t.stan == nil {
		return t.errorAt(0, "not a table of draws: expected comma-separated column names, with %s among them", chainColumn)
	}
	t.origins = NewOriginReader(t.name, t.header)
	seen := map[string]bool{}
	for field, name := range record {
		// The second and third are what pandas and readr call a column that they found unnamed.
		if name == "" || strings.HasPrefix(name, "Unnamed: ") || name == "...1" {
			continue
		}
		if seen[name] {
			return t.errorAt(field, "the column %q occurs twice", name)
		}
		seen[name] = true
		if name != GroupColumn && name != chainColumn && name != iterationColumn && name != drawColumn && !IsOriginColumn(name) {
			t.fields = append(t.fields, field)
			t.draws.Names = append(t.draws.Names, name)
		}
	}
	if t.filled = make([]bool, len(t.fields)); len(t.fields) == 0 {
		return t.errorAt(0, "the table has no columns of draws")
	}
	return nil
}

func (t *tableReader) readRow(record []string) error {
	switch {
	case !slices.ContainsFunc(record, func(cell string) bool { return cell != "" }):
		return nil // spreadsheets leave rows of bare commas
	case len(record) < len(t.header):
		return t.errorAt(len(record)-1, "the row ends after %d of %d columns; was the file cut short?", len(record), len(t.header))
	case len(record) > len(t.header):
		return t.errorAt(len(t.header), "the row has %d columns, but the header has %d", len(record), len(t.header))
	}
	if t.groupField >= 0 && table.Unguard(record[t.groupField]) != t.label {
		if t.draws.Chains != nil {
			if err := t.finishGroup(); err != nil {
				return err
			}
		}
		t.label = strings.Clone(table.Unguard(record[t.groupField]))
	}
	chain, err := t.placeRow(record)
	if err != nil {
		return err
	}
	if err := t.readOrigin(record, chain); err != nil {
		return err
	}
	for j, field := range t.fields {
		t.filled[j] = t.filled[j] || record[field] != ""
		x, err := t.number(record, field)
		if err != nil {
			return err
		}
		t.draws.Chains[chain] = append(t.draws.Chains[chain], x)
	}
	return nil
}

// readOrigin takes a chain's origin from its first row, and holds its other rows to that.
func (t *tableReader) readOrigin(record []string, chain int) error {
	if !t.origins.Recorded() {
		return nil
	}
	origin, err := t.origins.Read(record)
	switch {
	case err != nil:
		return t.errorAt(0, "%v", err)
	case chain == len(t.draws.Origins):
		t.draws.Origins = append(t.draws.Origins, origin)
	case origin != t.draws.Origins[chain]:
		return t.errorAt(0, "this row is not from the same run as the rest of its chain; was the file cut short?")
	}
	return nil
}

// placeRow finds the row's chain, and checks that it continues it: shuffled rows would hide
// autocorrelation and so overstate every effective sample size.
func (t *tableReader) placeRow(record []string) (chain int, err error) {
	var now chainProgress
	now.line, _ = t.csv.FieldPos(0)
	if now.number, err = t.counter(record, t.chainField); err != nil {
		return 0, err
	}
	chain, known := t.chains[now.number]
	if !known {
		chain = len(t.progress)
		t.chains[now.number] = chain
		t.progress = append(t.progress, chainProgress{iteration: math.Inf(-1)})
		room := 0
		if chain > 0 {
			room = len(t.draws.Chains[chain-1]) // chains are equally long, and usually follow each other
		}
		t.draws.Chains = append(t.draws.Chains, make([]float64, 0, room))
	}
	if t.iterationField >= 0 {
		if now.iteration, err = t.counter(record, t.iterationField); err != nil {
			return 0, err
		}
		if before := t.progress[chain].iteration; now.iteration <= before {
			return 0, t.errorAt(t.iterationField, "iteration %.0f of chain %.0f comes after iteration %.0f; the rows must be in the order drawn",
				now.iteration, now.number, before)
		}
	}
	t.progress[chain] = now
	return chain, nil
}

func (t *tableReader) number(record []string, field int) (float64, error) {
	cell := strings.TrimSpace(record[field])
	if cell == "" || cell == "NA" {
		return math.NaN(), nil
	}
	x, err := strconv.ParseFloat(cell, 64)
	if err != nil {
		return 0, t.errorAt(field, "column %q holds %.40q, which is not a number", t.header[field], cell)
	}
	return x, nil
}

func (t *tableReader) counter(record []string, field int) (float64, error) {
	if field < 0 {
		return 1, nil // a Stan file is one chain
	}
	x, err := t.number(record, field)
	if err != nil || math.Mod(x, 1) != 0 {
		return 0, t.errorAt(field, "column %q holds %.40q, which is not a whole number", t.header[field], record[field])
	}
	return x, nil
}

func (t *tableReader) finishGroup() (err error) {
	if len(t.draws.Chains) == 0 {
		return fmt.Errorf("%s: the file holds no draws", t.name)
	}
	want := len(t.draws.Chains[0]) / len(t.fields)
	for c, chain := range t.draws.Chains {
		if got := len(chain) / len(t.fields); got != want {
			return fmt.Errorf("%s:%d:1: chain %.0f ends after %d draws, but chain %.0f has %d; was the file cut short?",
				t.name, t.progress[c].line, t.progress[c].number, got, t.progress[0].number, want)
		}
	}
	draws := new(t.draws)
	if t.groupField >= 0 {
		var columns []int
		for j, filled := range t.filled {
			if filled {
				columns = append(columns, j)
			}
		}
		draws = draws.take(columns)
	}
	if t.stan != nil {
		if draws, err = t.stan.restore(draws); err != nil {
			return fmt.Errorf("%s: %w", t.name, err)
		}
	}
	t.groups, t.draws.Chains, t.progress = append(t.groups, Group{t.label, draws}), nil, nil
	t.draws.Origins = nil
	clear(t.chains)
	clear(t.filled)
	return nil
}
