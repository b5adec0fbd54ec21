package data

import (
	"bytes"
	"slices"
	"strings"
)

// sampleRows is how many rows, comments aside, decide a table's layout.
const sampleRows = 100

// layout is one way to read a table, with the evidence for it.
type layout struct {
	separator byte
	header    row
	names     []string
	required  int   // cells that a row must have, which excludes unnamed ones at the end
	rowNames  bool  // each row starts with a cell that the header lacks, as R writes it
	body      []row // the first rows below the header
	matches   int   // names that are wanted
	misfits   int   // rows of body that do not fit the header

	positional bool // its columns may be read by their numbers
	headless   bool // there is no header, and header has only the line above the first row
	commented  bool // it is headless, but has its names from a comment
	doubtful   bool // it is headless, unless the first row is a header
}

// findLayout tries each separator on the start of a table, and takes the one
// under which most wanted names appear and fewest rows misfit. It returns nil
// if the table has no rows.
func findLayout(in *window, wants []Want) *layout {
	head := in.buf
	for !in.ended && countBreaks(head[:len(head)-1]) < 3 { // rows longer than the window
		in.more()
		head = in.buf
	}
	if !in.ended {
		head = head[:bytes.LastIndexAny(head, "\r\n")+1]
	}
	wanted := make(map[string]bool, len(wants))
	for _, w := range wants {
		wanted[fold(decode(w.Name))] = true
	}
	separators := []byte{'\t', ';', ',', '|', oneColumn, anyGap, wideGap}
	declared, skip := declaredSeparator(head)
	if skip > 0 {
		separators = []byte{declared}
	}
	var best *layout
	for _, separator := range separators {
		if skip == 0 && strings.IndexByte("\t;,|", separator) >= 0 && bytes.IndexByte(head, separator) < 0 {
			continue
		}
		rows := sample(head, separator)
		if len(rows) <= skip {
			continue
		}
		l := newLayout(rows[skip:], separator, wanted)
		if best == nil || slices.Compare(l.merit(), best.merit()) > 0 {
			best = l
		}
		if best.matches > 0 && best.required > 1 && best.misfits == 0 {
			break
		}
	}
	if best == nil {
		return nil
	}
	return positionalLayout(head, best, wants)
}

func (l *layout) merit() []int {
	return []int{l.matches, oneIf(l.required > 1 && 2*l.misfits <= len(l.body)), -l.misfits}
}

func oneIf(condition bool) int {
	if condition {
		return 1
	}
	return 0
}

// declaredSeparator reads Excel's first line "sep=;", and counts the rows it takes.
func declaredSeparator(head []byte) (separator byte, rows int) {
	head = bytes.TrimPrefix(head, []byte{'"'})
	if len(head) > 5 && bytes.EqualFold(head[:4], []byte("sep=")) && (isLineEnd(head[5]) || head[5] == '"') {
		return head[4], 1
	}
	return 0, 0
}

// sample splits off the first rows of head.
func sample(head []byte, separator byte) (rows []row) {
	s := newRowScanner(&window{buf: head, ended: true}, separator)
	for n := 0; n < sampleRows && s.scan(); {
		rows, n = append(rows, s.row), n+oneIf(!s.hashed())
		s.cells = make([][]byte, 0, len(s.cells))
	}
	return rows
}

func newLayout(rows []row, separator byte, wanted map[string]bool) *layout {
	at := findHeader(rows, wanted)
	l := &layout{separator: separator, header: rows[at], body: rows[at+1:]}
	l.names = headerNames(l.header, wanted)
	l.matches = countWanted(l.names, wanted)
	if l.header.hashed() && l.names[0] == "" && isGap(separator) {
		l.names = l.names[1:]
	}
	for l.required = len(l.names); l.required > 0 && l.names[l.required-1] == ""; {
		l.required--
	}
	l.body = slices.DeleteFunc(l.body, func(r row) bool { return l.isComment(&r) || isRule(&r) })
	l.rowNames = l.hasRowNames()
	if l.rowNames {
		l.names, l.required = slices.Insert(l.names, 0, ""), l.required+1
	}
	for _, r := range l.body {
		l.misfits += oneIf(!l.fits(&r))
	}
	return l
}

func (l *layout) fits(r *row) bool {
	return r.fault == "" && len(r.cells) >= l.required && r.used() <= len(l.names)
}

// isComment tells a comment below the header from a row like "#N/A,3" or "#12,3".
func (l *layout) isComment(r *row) bool {
	if !r.hashed() {
		return false
	}
	if spaced := len(r.cells[0]) == 1 || r.cells[0][1] == ' '; spaced {
		return !l.fits(r) || !r.hasNumber()
	}
	return !l.fits(r) && !r.hasNumber()
}

// isRule reports whether the row is a line drawn under a header, like "----|---".
func isRule(r *row) bool {
	drawn := false
	for _, cell := range r.cells {
		if len(bytes.Trim(cell, "-=:+")) > 0 {
			return false
		}
		drawn = drawn || bytes.Contains(cell, []byte("---")) || bytes.Contains(cell, []byte("==="))
	}
	return drawn
}

// notation finds the decimal mark from the first rows, taking in every column so
// that it does not depend on which are wanted.
func (l *layout) notation(stated byte) notation {
	points, commas := false, false
	for _, r := range l.body {
		for _, cell := range r.cells {
			if !commas && bytes.IndexByte(cell, ',') >= 0 || !points && bytes.IndexByte(cell, '.') >= 0 {
				s, _ := spell(cell)
				points = points || s.mark == '.' && !s.doubtful
				commas = commas || s.mark == ',' && !s.doubtful
			}
		}
	}
	n := notation{separator: l.separator, stated: stated}
	switch {
	case commas && !points:
		n.mark = ','
	case !commas && (points || l.separator != ';' && stated != ','):
		n.mark = '.'
	}
	return n
}
