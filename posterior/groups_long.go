package posterior

import (
	"bufio"
	"fmt"
	"io"
	"math"
	"slices"
	"strconv"
	"strings"
)

// A long table has a row for each number. VariableColumn names the column that a wide one would have it in.
const (
	VariableColumn = ".variable"
	valueColumn    = ".value"
)

// writeLong writes a long table. What is constant in a chain stands only in its first draw, but for the mark of a
// fragment, which stays a column so that any row shows it.
func writeLong(w io.Writer, groups []Group) error {
	out := bufio.NewWriterSize(w, 1<<16)
	header := []string{
		GroupColumn, chainColumn, iterationColumn, drawColumn, VariableColumn, valueColumn, FinishedColumn,
	}
	if _, err := out.Write(csvLine(header)); err != nil {
		return err
	}
	for _, g := range groups {
		if err := g.writeLong(out); err != nil {
			return err
		}
	}
	return out.Flush()
}

func (g Group) writeLong(out io.Writer) error {
	angleNames := angleColumns(g.Draws)
	originNames := slices.DeleteFunc(OriginColumns(g.Origins), func(name string) bool { return name == FinishedColumn })
	var names [][]byte
	for _, name := range slices.Concat(g.Names, angleNames, originNames) {
		names = append(names, csvCell(name))
	}
	label, length := g.labelCell(), g.Len()
	var place, text []byte
	for i := range len(g.Chains) * length {
		origin, row := g.Origin(i/length), g.Row(i/length, i%length)
		if i%length == 0 {
			row = slices.Concat(row, g.angleCells(angleNames), origin.Cells(originNames))
		}
		ending := ",1\n"
		if origin.Fragment {
			ending = ",0\n"
		}
		place, text = appendPlace(append(place[:0], label...), i, length), text[:0]
		for j, x := range row {
			text = append(append(text, place...), ',')
			text = append(append(text, names[j]...), ',')
			text = append(appendNumber(text, x), ending...)
		}
		if _, err := out.Write(text); err != nil {
			return err
		}
	}
	return nil
}

// isLong reports whether a header is that of a long table.
func isLong(header []string) bool {
	lacks := func(name string) bool { return !slices.Contains(header, name) }
	needed := []string{GroupColumn, chainColumn, iterationColumn, VariableColumn, valueColumn}
	return !slices.ContainsFunc(needed, lacks)
}

// readLong reads the rows under the header of a long table, each group as a wide table of its own.
func readLong(name string, header []string, rows Rows) (groups []Group, err error) {
	p := &pivot{
		long: &tableReader{name: name, rows: rows, header: header}, group: slices.Index(header, GroupColumn),
		chain: slices.Index(header, chainColumn), iteration: slices.Index(header, iterationColumn),
		variable: slices.Index(header, VariableColumn), value: slices.Index(header, valueColumn),
	}
	if err := p.advance(); err != nil {
		return nil, err
	}
	for groups == nil || !p.ended {
		p.names = nil
		group, err := ReadRows(name, p)
		if err != nil {
			return nil, err
		}
		groups = append(groups, group...)
	}
	return groups, nil
}

// A pivot is the [Rows] of the wide table of one group. Those have the other cells of a draw's first row, and then
// its values.
type pivot struct {
	long                                     *tableReader // at the first row that is in no draw yet
	ended                                    bool
	group, chain, iteration, variable, value int // its fields

	names    []string // of the group's values, or nil before its first draw
	constant int      // how many of them, at the end, stand only in the first draw of a chain
	inHeader bool
	line     int
	cells    []string
	values   []float64
}

// advance moves to the next row of the long table.
func (p *pivot) advance() error {
	for {
		cells, err := p.long.next()
		switch {
		case err == io.EOF:
			p.ended = true
			return nil
		case err != nil:
			return err
		case !p.long.isBlank(cells):
			return p.long.checkWidth(cells)
		}
	}
}

// shares reports whether there is a further row, and it has the present draw's cells in some fields.
func (p *pivot) shares(fields ...int) bool {
	differs := func(field int) bool { return p.long.rows.Text(field) != p.cells[field] }
	return !p.ended && !slices.ContainsFunc(fields, differs)
}

func (p *pivot) Next() (cells int, err error) {
	switch {
	case p.names == nil && !p.ended:
		p.inHeader = true
		err = p.readDraw()
	case p.inHeader: // the first draw was read for its names
		p.inHeader = false
	case p.shares(p.group):
		err = p.readDraw()
	default:
		return 0, io.EOF
	}
	if err != nil {
		return 0, placedError{err}
	}
	return len(p.cells) + len(p.names), nil
}

// readDraw reads the rows of one draw. The first of a group says which values the others must have.
func (p *pivot) readDraw() error {
	rows, wanted := p.long.rows, len(p.names)
	if !p.inHeader && p.shares(p.chain) {
		wanted -= p.constant
	}
	p.line, _ = rows.Place(0)
	p.cells = p.cells[:0]
	for field := range p.long.header {
		p.cells = append(p.cells, strings.Clone(rows.Text(field)))
	}
	n := 0
	for ; p.shares(p.iteration, p.chain, p.group); n++ {
		name := rows.Text(p.variable)
		if p.inHeader {
			p.addName(strings.Clone(name))
		} else if n == len(p.names) || name != p.names[n] {
			return p.long.errorAt(p.variable, "%.40q is out of place: all draws of a group must have the same "+
				"variables, in the same order", name)
		}
		x, err := p.long.number(p.value)
		if err != nil {
			return err
		}
		p.values[n] = x
		if err := p.advance(); err != nil {
			return err
		}
	}
	if n < wanted {
		return fmt.Errorf("%s:%d:1: this draw lacks %q; was the file cut short, or sorted?",
			p.long.name, p.line, p.names[n])
	}
	return nil
}

func (p *pivot) addName(name string) {
	p.constant++
	if !IsOriginColumn(name) && !strings.HasSuffix(name, loEnding) && !strings.HasSuffix(name, periodEnding) {
		p.constant = 0
	}
	p.values = append(p.values[:len(p.names)], math.NaN())
	p.names = append(p.names, name)
}

func (p *pivot) Text(cell int) string {
	k := cell - len(p.cells)
	switch {
	case cell == p.variable || cell == p.value: // a column without a name is dropped
		return ""
	case p.inHeader && k < 0:
		return p.long.header[cell]
	case p.inHeader:
		return p.names[k]
	case k < 0:
		return p.cells[cell]
	}
	return strconv.FormatFloat(p.values[k], 'f', -1, 64)
}

func (p *pivot) Number(cell int) (x float64, stored bool) {
	if p.inHeader || cell < len(p.cells) {
		return 0, false
	}
	return p.values[cell-len(p.cells)], true
}

func (p *pivot) Place(int) (line, column int) { return p.line, 1 }
