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
}

// fold gives the form in which names match if not exactly.
func fold(name string) string { return strings.ToLower(strings.TrimSpace(name)) }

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
	return best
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
	if l.rowNames = l.hasRowNames(); l.rowNames {
		l.names, l.required = slices.Insert(l.names, 0, ""), l.required+1
	}
	for _, r := range l.body {
		l.misfits += oneIf(!l.fits(&r))
	}
	return l
}

// headerNames reads a row as a header. NumPy writes its header as a comment.
func headerNames(r row, wanted map[string]bool) []string {
	names := make([]string, len(r.cells))
	for i, cell := range r.cells {
		names[i] = strings.TrimSpace(decode(string(cell)))
	}
	if r.hashed() && !wanted[fold(names[0])] {
		names[0] = strings.TrimLeft(names[0], "# ")
	}
	return names
}

func countWanted(names []string, wanted map[string]bool) (n int) {
	for _, name := range names {
		n += oneIf(wanted[fold(name)])
	}
	return n
}

// findHeader tells the header from titles, comments and export details above it.
// It is the first row with a wanted name, about as many cells as most rows, and
// no numbers; or else the row that comes nearest to that.
func findHeader(rows []row, wanted map[string]bool) (at int) {
	widths, fills := make([]int, len(rows)), make([]int, len(rows))
	for i, r := range rows {
		widths[i] = len(r.cells)
		for _, cell := range r.cells {
			fills[i] += oneIf(len(cell) > 0)
		}
	}
	width, fill := typical(rows, widths), typical(rows, fills)
	var best []int
	settled, inTable := false, false
	for i, r := range rows {
		comment, numeric := r.hashed(), r.hasNumber()
		full := 2*fills[i] > fill && r.used() <= width+oneIf(comment)
		// A row with numbers, such as years, can only head the rows that it starts.
		isData := numeric && inTable && r.line == rows[i-1].line+1
		inTable = inTable || full && !comment
		if isData && !settled || comment && i+1 < len(rows) && rows[i+1].hashed() {
			continue
		}
		matches := countWanted(headerNames(r, wanted), wanted)
		merit := []int{oneIf(matches > 0), oneIf(full), oneIf(!numeric), oneIf(!comment), matches}
		if slices.Compare(merit, best) > 0 {
			at, best, settled = i, merit, !slices.Contains(merit, 0)
		} else if settled {
			break
		}
	}
	return at
}

// typical is the median of a count over the rows that are not comments.
func typical(rows []row, counts []int) int {
	var kept []int
	for i, r := range rows {
		if !r.hashed() || i == len(rows)-1 {
			kept = append(kept, counts[i])
		}
	}
	slices.Sort(kept)
	return kept[len(kept)/2]
}

// hasRowNames reports whether every row has one cell more than the header, for
// a name. Unquoted numbers between commas may instead be split decimals.
func (l *layout) hasRowNames() bool {
	seen, lastUsed := map[string]bool{}, false
	for _, r := range l.body {
		name := r.cells[0]
		if len(r.cells) != len(l.names)+1 || seen[string(name)] {
			return false
		}
		counter := l.separator != ',' && len(bytes.Trim(name, "0123456789")) == 0
		if !r.quoted && (len(l.names) == 1 || isNumber(name) && !counter) {
			return false
		}
		seen[string(name)], lastUsed = true, lastUsed || r.used() == len(r.cells)
	}
	return lastUsed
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
func (l *layout) notation() notation {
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
	n := notation{separator: l.separator}
	switch {
	case commas && !points:
		n.mark = ','
	case !commas && (points || l.separator != ';'):
		n.mark = '.'
	}
	return n
}
