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
	width int // how many cells it takes from there on, if it is read by position
	exact bool
}

func readTable(in *window, wants []Want) (*Contents, error) {
	l := findLayout(in, wants)
	if !in.ended && (l == nil || l.matches == 0 && len(l.body) == 0 && l.header.hashed()) {
		return nil, fmt.Errorf("%s: the header must be within the first %d kB; delete some of the lines above it",
			in.name, windowSize>>10)
	} else if l == nil {
		return nil, fmt.Errorf("%s: the file is empty", in.name)
	}
	return l.read(in, wants, l.readBody)
}

// A bodyReader puts the rows below a header into columns.
type bodyReader func(in *window, columns []tableColumn) (*tableBody, error)

// read reads a table whose layout is known, from a text file or from a sheet.
func (l *layout) read(in *window, wants []Want, readBody bodyReader) (*Contents, error) {
	if fault := l.headerFault(); fault != "" {
		return nil, in.errorAt(l.header.line, "%s", fault)
	}
	if l.doubtful {
		return nil, in.errorAt(l.body[0].line, "this could be a header or the first row of data; "+
			`start a header with "# ", or put a line of names above the data`)
	}
	if l.hasUnitsRow() {
		return nil, in.errorAt(l.body[0].line,
			"this looks like a row of units; delete it, or write NA for each missing value")
	}
	contents := &Contents{
		names:   withoutUnnamed(l.names),
		results: make(map[Want]result, len(wants)),

		Headless: l.headless && !l.commented,
	}
	columns := l.match(in, wants, contents)
	body, err := readBody(in, columns)
	if err != nil {
		return nil, err
	}
	contents.addNote(body.hashed.note(in.name))
	var numbers [][]float64
	for _, c := range columns {
		a := Array{Name: l.names[c.cell], Shape: []int{body.rows}, Exact: c.exact, source: in.name, lines: &body.lines}
		a.inSheet = in.inSheet
		if c.width > 0 {
			a.Name, a.column, a.width = c.want.Name, c.cell+1, c.width
			contents.addNote(l.firstRowNote(in.name))
		}
		if c.want.Column == AllColumns {
			a.Shape = append(a.Shape, c.width)
		}
		r := c.finish(a)
		contents.results[c.want] = r
		if r.array != nil && c.want.isNumbers() && c.width <= 1 {
			numbers = append(numbers, r.array.Numbers)
		}
	}
	if row := body.footer.find(body.rows, numbers); row >= 0 {
		return nil, in.errorAt(body.lines.of(row),
			"this looks like a row of totals or means; delete it, or if it is data, give its first cell another text")
	}
	return contents, nil
}

// match finds each want's column. Where there are two, it puts the error in contents.
func (l *layout) match(in *window, wants []Want, contents *Contents) (columns []tableColumn) {
	if len(wants) == 0 {
		return nil
	}
	index, notation := newNameIndex(l.names), l.notation(wants[0].Decimal)
	for _, w := range wants {
		if _, done := contents.results[w]; done {
			continue
		}
		cells, exact := index.find(decode(w.Name))
		var err error
		switch {
		case w.Column == AllColumns:
			if l.headless {
				columns = append(columns, tableColumn{newColumn(w, notation), w, 0, l.required, true})
			}
		case w.Column > 0 && (l.headless || !exact):
			if l.positional && w.Column <= len(l.names) {
				columns = append(columns, tableColumn{newColumn(w, notation), w, w.Column - 1, 1, true})
			}
		case len(cells) == 1:
			columns = append(columns, tableColumn{newColumn(w, notation), w, cells[0], 0, exact})
		case len(cells) > 1:
			err = in.errorAt(l.header.line,
				"%q occurs twice in the header, as column %d (%q) and column %d (%q); rename one",
				w.Name, cells[0]+1, l.names[cells[0]], cells[1]+1, l.names[cells[1]])
		}
		contents.results[w] = result{err: err}
	}
	return columns
}

// tableBody is what is known of the rows below the header, besides their values.
type tableBody struct {
	rows   int
	lines  lineIndex
	footer footer
	hashed hashedRows
}

// readBody streams the rows below the header into columns.
func (l *layout) readBody(in *window, columns []tableColumn) (*tableBody, error) {
	// The scanner is about to reuse the bytes that the header's cells point at.
	header := slices.Clone(l.header.cells)
	for i, cell := range header {
		header[i] = bytes.Clone(cell)
	}
	for _, c := range columns {
		in.columns = append(in.columns, c.column)
	}
	body := &tableBody{hashed: hashedRows{
		labelled: slices.ContainsFunc(columns, func(c tableColumn) bool { return c.cell == 0 && c.want.Labels }),
		always:   !slices.ContainsFunc(l.body, func(r row) bool { return !r.hashed() }),
	}}
	for s := newRowScanner(in, l.separator); s.scan(); {
		switch r := &s.row; {
		case r.line <= l.header.line || l.isComment(r) || body.rows == 0 && isRule(r):
			continue
		case !l.fits(r):
			return nil, in.errorAt(r.line, "%s", l.misfit(r))
		case len(header) > 1 && slices.EqualFunc(r.cells, header, bytes.Equal):
			return nil, in.errorAt(r.line, "the header is repeated here; delete it, or give each table its own file")
		}
		body.hashed.watch(&s.row)
		if line := body.hashed.fault(); line > 0 {
			return nil, in.errorAt(line, "this could be a row or a comment; delete it, or put its first cell in quotes")
		}
		for _, c := range columns {
			for i := range max(c.width, 1) {
				c.addText(s.cell(c.cell + i))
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
	if l.headless {
		return fmt.Sprintf("expected %d cells, as in the other rows, but the row that starts with %s has %d; %s",
			l.required, excerpt(string(r.cells[0])), len(r.cells), fix)
	}
	if l.matches == 0 && l.required == 1 && len(l.body) == sampleRows-1 {
		fix = fmt.Sprintf("if this is the header, it must be within the first %d rows", sampleRows)
	} else if len(r.cells) > len(l.names) {
		fix = "name every column, and put quotes round a value that holds the separator"
	}
	return fmt.Sprintf("expected %d cells, as in the header on line %d, but the row that starts with %s has %d; %s",
		l.required, l.header.line, excerpt(string(r.cells[0])), len(r.cells), fix)
}
