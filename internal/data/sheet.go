package data

import (
	"bytes"
	"fmt"
	"math"
	"slices"
)

// A sheetTable is the part of a sheet that is in use. Its header and its footer are found as those of a text file are.
type sheetTable struct {
	rows        []SheetRow
	first, last int // the columns in use are first up to last
}

func newSheetTable(rows []SheetRow) sheetTable {
	s := sheetTable{rows: rows, first: math.MaxInt}
	filled := func(c Cell) bool { return c.IsNumber() || len(bytes.TrimSpace(c.Text)) > 0 }
	for _, r := range rows {
		s.last = max(s.last, len(r.Cells))
		if i := slices.IndexFunc(r.Cells, filled); i >= 0 {
			s.first = min(s.first, i)
		}
	}
	return s
}

// cell returns a cell of a row, counted from the first column in use.
func (s sheetTable) cell(r SheetRow, i int) *Cell {
	if i >= len(r.Cells)-s.first {
		return &Cell{}
	}
	return &r.Cells[s.first+i]
}

// asText returns a row as it would be in a text file, but without empty cells at its end.
func (s sheetTable) asText(r SheetRow) row {
	text := row{line: r.Number, cells: make([][]byte, max(len(r.Cells)-s.first, 1))}
	for i := range text.cells {
		switch cell := s.cell(r, i); cell.Kind {
		case Faulty:
			text.cells[i] = []byte("NA")
		case Text:
			text.cells[i] = bytes.TrimSpace(cell.Text)
		default:
			text.cells[i] = cell.AppendText(nil)
		}
	}
	// A label such as #12 has other cells beside it, and a comment has none.
	text.quoted = text.used() > 1 || text.used() == 1 && !bytes.HasPrefix(text.cells[0], []byte("# "))
	return text
}

// layout finds the header. It returns nil if no row holds more than spaces.
func (s sheetTable) layout(wants []Want) *layout {
	wanted := make(map[string]bool, len(wants))
	for _, w := range wants {
		wanted[fold(decode(w.Name))] = true
	}
	var sample []row
	for i := 0; i < len(s.rows) && len(sample) < sampleRows; i++ {
		if r := s.asText(s.rows[i]); r.used() > 0 {
			r.cells = append(r.cells, make([][]byte, s.last-s.first-len(r.cells))...)
			sample = append(sample, r)
		}
	}
	if sample == nil {
		return nil
	}
	head := tabSeparated(sample)
	return positionalLayout(head, newLayout(sample, '\t', wanted), wants)
}

// tabSeparated writes each row on the line that has its number.
func tabSeparated(rows []row) (text []byte) {
	line := 1
	for _, r := range rows {
		text = append(text, bytes.Repeat([]byte{'\n'}, r.line-line)...)
		line = r.line
		for i, cell := range r.cells {
			cell = bytes.Join(bytes.Fields(bytes.ReplaceAll(cell, []byte{'"'}, nil)), []byte{' '})
			switch {
			case i > 0:
				text = fmt.Appendf(text, "\t\"%s\"", cell)
			case r.quoted:
				text = fmt.Appendf(text, `"%s"`, cell)
			default:
				text = append(text, cell...)
			}
		}
	}
	return text
}

func (s sheetTable) read(source string, wants []Want) (*Contents, error) {
	l, in := s.layout(wants), &window{name: source, inSheet: true}
	if l == nil {
		return nil, fmt.Errorf("%s: the sheet is empty", source)
	}
	return l.read(in, wants, func(in *window, columns []tableColumn) (*tableBody, error) {
		return s.readBody(in, l, columns)
	})
}

// readBody puts the rows below the header into columns.
func (s sheetTable) readBody(in *window, l *layout, columns []tableColumn) (*tableBody, error) {
	body, header := &tableBody{}, l.header.cells[:l.header.used()]
	for _, stored := range s.rows {
		switch r := s.asText(stored); {
		case r.line <= l.header.line || r.used() == 0 || r.hashed() || body.rows == 0 && isRule(&r):
		case len(header) > 1 && slices.EqualFunc(r.cells[:r.used()], header, bytes.Equal):
			return nil, in.errorAt(r.line, "the header is repeated here; delete it, or give each table its own sheet")
		case l.headless && r.used() > l.required:
			return nil, in.errorAt(r.line, "expected %d cells, as in the first rows, but this has %d",
				l.required, r.used())
		default:
			for _, c := range columns {
				for i := range max(c.width, 1) {
					c.addCell(s.cell(stored, c.cell+i))
				}
			}
			body.footer.watch(&r, body.rows)
			body.lines.add(body.rows, r.line)
			body.rows++
		}
	}
	return body, nil
}
