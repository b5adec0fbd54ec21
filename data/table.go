package data

import (
	"bytes"
	"fmt"
	"slices"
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
	if !in.ended && (l == nil || l.matches == 0 && l.header.hashed() && len(l.body) == 0) {
		return nil, fmt.Errorf("%s: the header must be within the first %d kB; delete some of the lines above it", in.name, windowSize>>10)
	} else if l == nil {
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
	body, err := l.readBody(in, columns)
	if err != nil {
		return nil, err
	}
	var numbers [][]float64
	for _, c := range columns {
		r := c.finish(Array{Name: l.names[c.cell], Shape: []int{body.rows}, Exact: c.exact, source: in.name, lines: &body.lines})
		if set.results[c.want] = r; r.array != nil && !c.want.Labels {
			numbers = append(numbers, r.array.Numbers)
		}
	}
	if row := body.footer.find(body.rows, numbers); row >= 0 {
		return nil, in.errorAt(body.lines.of(row), "this looks like a row of totals or means; delete it, or if it is data, give its first cell another text")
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

// tableBody is what is known of the rows below the header, besides their values.
type tableBody struct {
	rows   int
	lines  lineIndex
	footer footer
}

// readBody streams the rows below the header into columns.
func (l *layout) readBody(in *window, columns []tableColumn) (*tableBody, error) {
	// The scanner is about to reuse the bytes that the header's cells point at.
	header := slices.Clone(l.header.cells)
	for i, cell := range header {
		header[i] = bytes.Clone(cell)
	}
	allHashed := !slices.ContainsFunc(l.body, func(r row) bool { return !r.hashed() }) // IDs such as #12
	body := &tableBody{}
	for s := newRowScanner(in, l.separator); s.scan(); {
		switch r := &s.row; {
		case r.line <= l.header.line || l.isComment(r) || body.rows == 0 && isRule(r):
			continue
		case !l.fits(r):
			return nil, in.errorAt(r.line, "%s", l.misfit(r))
		case r.hashed() && !allHashed && !isCellError(r.cells[0]):
			return nil, in.errorAt(r.line, "this could be a row or a comment; delete it, or put its first cell in quotes")
		case len(header) > 1 && slices.EqualFunc(r.cells, header, bytes.Equal):
			return nil, in.errorAt(r.line, "the header is repeated here; delete it, or give each table its own file")
		}
		for _, c := range columns {
			if c.cell < len(s.cells) {
				c.addText(s.cells[c.cell])
			} else {
				c.addText(nil)
			}
		}
		body.footer.watch(&s.row, body.rows)
		body.lines.add(body.rows, s.line)
		body.rows++
	}
	return body, nil
}

// isCellError reports whether a cell that starts with # is like #N/A, #DIV/0! or #NAME?.
func isCellError(cell []byte) bool {
	return isMissing(string(cell)) || bytes.HasSuffix(cell, []byte{'!'}) || bytes.HasSuffix(cell, []byte{'?'})
}

// misfit explains why a row does not fit the header.
func (l *layout) misfit(r *row) string {
	if r.fault != "" {
		return r.fault
	}
	fix := "write NA for each missing value, and start a note with #"
	if l.matches == 0 && l.required == 1 && len(l.body) == sampleRows-1 {
		fix = fmt.Sprintf("if this is the header, it must be within the first %d rows", sampleRows)
	} else if len(r.cells) > len(l.names) {
		fix = "name every column, and put quotes round a value that holds the separator"
	}
	return fmt.Sprintf("expected %d cells, as in the header on line %d, but the row that starts with %s has %d; %s",
		l.required, l.header.line, excerpt(string(r.cells[0])), len(r.cells), fix)
}
