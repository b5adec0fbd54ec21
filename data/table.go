package data

import (
	"bytes"
	"fmt"
	"slices"
	"strings"
)

// tableColumn is a Want that one column of a table answers.
type tableColumn struct {
	*column
	want  Want
	cell  int
	exact bool
}

func readTable(in *window, wants []Want) (*Set, error) {
	l := findLayout(in, wants)
	if l == nil {
		return nil, fmt.Errorf("%s: the file is empty", in.name)
	}
	if fault := l.headerFault(); fault != "" {
		return nil, in.errorAt(l.header.line, "%s", fault)
	}
	if l.hasUnitsRow() {
		return nil, in.errorAt(l.body[0].line, "this looks like a row of units; delete it, or write NA for each missing value")
	}
	set := &Set{
		names:   slices.DeleteFunc(slices.Clone(l.names), func(name string) bool { return name == "" }),
		results: make(map[Want]result, len(wants)),
	}
	columns := l.match(in, wants, set)
	lines := &lineIndex{}
	rows, err := l.readBody(in, columns, lines)
	if err != nil {
		return nil, err
	}
	for _, c := range columns {
		set.results[c.want] = c.finish(Array{
			Name: l.names[c.cell], Shape: []int{rows}, Exact: c.exact, source: in.name, lines: lines,
		})
	}
	return set, nil
}

// match finds each want's column. Where there are two, it puts the error in set.
func (l *layout) match(in *window, wants []Want, set *Set) (columns []tableColumn) {
	index, notation := newNameIndex(l.names), l.notation()
	for _, w := range wants {
		if _, done := set.results[w]; done {
			continue
		}
		cells, exact := index.find(decode(w.Name))
		var err error
		if len(cells) == 1 {
			columns = append(columns, tableColumn{newColumn(w, notation), w, cells[0], exact})
		} else if len(cells) > 1 {
			err = in.errorAt(l.header.line, "%q occurs twice in the header, as column %d (%q) and column %d (%q); rename one",
				w.Name, cells[0]+1, l.names[cells[0]], cells[1]+1, l.names[cells[1]])
		}
		set.results[w] = result{err: err}
	}
	return columns
}

// readBody streams the rows below the header into columns, and counts them.
func (l *layout) readBody(in *window, columns []tableColumn, lines *lineIndex) (rows int, err error) {
	// The scanner is about to reuse the bytes that the header's cells point at.
	header := slices.Clone(l.header.cells)
	for i, cell := range header {
		header[i] = bytes.Clone(cell)
	}
	allHashed := !slices.ContainsFunc(l.body, func(r row) bool { return !r.hashed() }) // IDs such as #12
	totals, totalRow := 0, 0
	for s := newRowScanner(in, l.separator); s.scan(); {
		switch r := &s.row; {
		case r.line <= l.header.line || l.isComment(r) || rows == 0 && isRule(r):
			continue
		case !l.fits(r):
			return 0, in.errorAt(r.line, "%s", l.misfit(r))
		case r.hashed() && !allHashed && !isCellError(r.cells[0]):
			return 0, in.errorAt(r.line, "this could be a row or a comment; delete it, or put its first cell in quotes")
		case len(header) > 1 && slices.EqualFunc(r.cells, header, bytes.Equal):
			return 0, in.errorAt(r.line, "the header is repeated here; delete it, or give each table its own file")
		case isTotal(r):
			totals, totalRow = totals+1, rows
		}
		for _, c := range columns {
			if c.cell < len(s.cells) {
				c.addText(s.cells[c.cell])
			} else {
				c.addText(nil)
			}
		}
		lines.add(rows, s.line)
		rows++
	}
	if totals == 1 && totalRow == rows-1 && rows > 2 {
		return 0, in.errorAt(lines.of(totalRow), "the last row looks like a row of totals; delete it, or rename it if it is data")
	}
	return rows, nil
}

// isCellError reports whether a cell that starts with # is like #N/A, #DIV/0! or #NAME?.
func isCellError(cell []byte) bool {
	return isMissing(string(cell)) || bytes.HasSuffix(cell, []byte{'!'}) || bytes.HasSuffix(cell, []byte{'?'})
}

// isTotal reports whether the row starts with the word that spreadsheets put before sums.
func isTotal(r *row) bool {
	for _, cell := range r.cells {
		if len(cell) == 0 {
			continue
		}
		const longest = len("grand total:") // a short text is copied without allocating
		return len(cell) <= longest && isAnyOf(strings.TrimSuffix(string(cell), ":"), "total", "totals", "grand total", "sum", "average")
	}
	return false
}

// misfit explains why a row does not fit the header.
func (l *layout) misfit(r *row) string {
	if r.fault != "" {
		return r.fault
	}
	fix := "write NA for each missing value, and start a note with #"
	if len(r.cells) > len(l.names) {
		fix = "name every column, and put quotes round a value that holds the separator"
	}
	return fmt.Sprintf("expected %d cells, as in the header on line %d, but the row that starts with %s has %d; %s",
		l.required, l.header.line, excerpt(string(r.cells[0])), len(r.cells), fix)
}
