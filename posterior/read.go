package posterior

import (
	"fmt"
	"io"
	"math"
	"slices"
	"strconv"
	"strings"

	"github.com/mcl-lang/mcl/internal/table"
)

// Rows is a table in any format, read from top to bottom. Its first row is the header.
type Rows interface {
	// Next moves to the next row and counts its cells, or returns io.EOF.
	Next() (cells int, err error)
	// Text returns a cell as a CSV file would have it.
	Text(cell int) string
	// Number returns a cell if it is stored as a number.
	Number(cell int) (x float64, stored bool)
	// Place says where a cell is, for messages.
	Place(cell int) (line, column int)
}

// ReadRows is [ReadGroups] for a table in another format than CSV.
func ReadRows(name string, rows Rows) ([]Group, error) {
	return (&tableReader{name: name, rows: rows}).read()
}

// OnlyGroup returns the draws of the named file, if it has only one group.
func OnlyGroup(name string, groups []Group) (*Draws, error) {
	if len(groups) != 1 {
		return nil, fmt.Errorf("%s: the file holds %d groups that were fitted separately, "+
			"and this takes the draws of one",
			name, len(groups))
	}
	return groups[0].Draws, nil
}

// A tableReader collects draws from the records of a file.
type tableReader struct {
	name     string
	rows     Rows
	oneChain bool // it is a Stan file, which needs no column of chains

	header                                 []string
	groupField, chainField, iterationField int   // -1 if there is none
	fields                                 []int // where each of draws.Names is found
	groups                                 []Group
	origins                                OriginReader
	originCells                            []string          // as long as the header
	angles                                 map[string]Circle // of the last group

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

func (t *tableReader) read() ([]Group, error) {
	t.chains = map[float64]int{}
	for {
		cells, err := t.next()
		switch {
		case err == io.EOF:
			err = t.finishGroup()
			return t.groups, err
		case err != nil:
		case t.header == nil && !t.oneChain && isLong(t.record(cells)):
			return readLong(t.name, t.record(cells), t.rows)
		case t.header == nil:
			err = t.readHeader(t.record(cells))
		default:
			err = t.readRow(cells)
		}
		if err != nil {
			return nil, err
		}
	}
}

// next is that of the rows, with the file's name in any error but io.EOF.
func (t *tableReader) next() (cells int, err error) {
	cells, err = t.rows.Next()
	if _, placed := err.(placedError); placed || err == nil || err == io.EOF {
		return cells, err
	}
	return 0, fmt.Errorf("%s: %w", t.name, err)
}

// A placedError has the file's name in it already.
type placedError struct{ error }

// errorAt places an error at a field of the current record.
func (t *tableReader) errorAt(field int, format string, args ...any) error {
	line, column := t.rows.Place(field)
	return fmt.Errorf("%s:%d:%d: %s", t.name, line, column, fmt.Sprintf(format, args...))
}

func (t *tableReader) record(cells int) []string {
	record := make([]string, cells)
	for field := range record {
		record[field] = t.rows.Text(field)
	}
	return record
}

func (t *tableReader) readHeader(record []string) error {
	if err := checkNotApproximate(record); err != nil {
		return fmt.Errorf("%s: %w", t.name, err)
	}
	t.header, t.originCells = record, make([]string, len(record))
	t.chainField, t.iterationField = slices.Index(record, chainColumn), slices.Index(record, iterationColumn)
	t.groupField = slices.Index(record, GroupColumn)
	if t.chainField < 0 && !t.oneChain {
		return t.errorAt(0, "not a table of draws: expected comma-separated column names, with %s among them",
			chainColumn)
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
		places := []string{GroupColumn, chainColumn, iterationColumn, drawColumn}
		if !slices.Contains(places, name) && !IsOriginColumn(name) {
			t.fields = append(t.fields, field)
			t.draws.Names = append(t.draws.Names, name)
		}
	}
	t.filled = make([]bool, len(t.fields))
	if len(t.fields) == 0 {
		return t.errorAt(0, "the table has no columns of draws")
	}
	return nil
}

func (t *tableReader) checkWidth(cells int) error {
	switch {
	case cells < len(t.header):
		return t.errorAt(cells-1, "the row ends after %d of %d columns; was the file cut short?", cells, len(t.header))
	case cells > len(t.header):
		return t.errorAt(len(t.header), "the row has %d columns, but the header has %d", cells, len(t.header))
	}
	return nil
}

func (t *tableReader) readRow(cells int) error {
	if t.isBlank(cells) {
		return nil // spreadsheets leave rows of bare commas
	}
	if err := t.checkWidth(cells); err != nil {
		return err
	}
	if t.groupField >= 0 && table.Unguard(t.rows.Text(t.groupField)) != t.label {
		if t.draws.Chains != nil {
			if err := t.finishGroup(); err != nil {
				return err
			}
		}
		t.label = strings.Clone(table.Unguard(t.rows.Text(t.groupField)))
	}
	chain, err := t.placeRow()
	if err != nil {
		return err
	}
	if err := t.readOrigin(chain); err != nil {
		return err
	}
	for j, field := range t.fields {
		t.filled[j] = t.filled[j] || t.rows.Text(field) != ""
		x, err := t.number(field)
		if err != nil {
			return err
		}
		t.draws.Chains[chain] = append(t.draws.Chains[chain], x)
	}
	return nil
}

func (t *tableReader) isBlank(cells int) bool {
	for field := range cells {
		if _, stored := t.rows.Number(field); stored || t.rows.Text(field) != "" {
			return false
		}
	}
	return true
}

// readOrigin takes a chain's origin from its first row, and holds its other rows to that.
func (t *tableReader) readOrigin(chain int) error {
	if !t.origins.Recorded() {
		return nil
	}
	for _, field := range t.origins.fields {
		t.originCells[field] = t.rows.Text(field)
	}
	origin, err := t.origins.Read(t.originCells)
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
func (t *tableReader) placeRow() (chain int, err error) {
	var now chainProgress
	now.line, _ = t.rows.Place(0)
	now.number, err = t.counter(t.chainField)
	if err != nil {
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
		now.iteration, err = t.counter(t.iterationField)
		if err != nil {
			return 0, err
		}
		if before := t.progress[chain].iteration; now.iteration <= before {
			return 0, t.errorAt(t.iterationField,
				"iteration %.0f of chain %.0f comes after iteration %.0f; the rows must be in the order drawn",
				now.iteration, now.number, before)
		}
	}
	t.progress[chain] = now
	return chain, nil
}

func (t *tableReader) number(field int) (float64, error) {
	if x, stored := t.rows.Number(field); stored {
		return x, nil
	}
	cell := strings.TrimSpace(t.rows.Text(field))
	// C's printf, and so CmdStan, gives a NaN its sign.
	if cell == "" || cell == "NA" || strings.EqualFold(cell, "-nan") || strings.EqualFold(cell, "+nan") {
		return math.NaN(), nil
	}
	x, err := strconv.ParseFloat(cell, 64)
	if err != nil {
		return 0, t.errorAt(field, "column %q holds %.40q, which is not a number", t.header[field], cell)
	}
	return x, nil
}

func (t *tableReader) counter(field int) (float64, error) {
	if field < 0 {
		return 1, nil // a Stan file is one chain
	}
	x, err := t.number(field)
	if err != nil || math.Mod(x, 1) != 0 {
		return 0, t.errorAt(field, "column %q holds %.40q, which is not a whole number",
			t.header[field], t.rows.Text(field))
	}
	return x, nil
}

func (t *tableReader) finishGroup() error {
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
	draws, angles, err := draws.splitAngles()
	if err != nil {
		return fmt.Errorf("%s: %w", t.name, err)
	}
	draws.SetAngles(angles)
	t.angles = angles
	t.groups, t.draws.Chains, t.progress = append(t.groups, Group{t.label, draws}), nil, nil
	t.draws.Origins = nil
	clear(t.chains)
	clear(t.filled)
	return nil
}
