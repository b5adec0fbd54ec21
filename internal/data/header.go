package data

import (
	"bytes"
	"slices"
	"strings"
)

// headerNames reads a row as a header. NumPy writes its header as a comment.
func headerNames(r row, wanted map[string]bool) []string {
	names := make([]string, len(r.cells))
	for i, cell := range r.cells {
		names[i] = cellText(string(cell))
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

func (l *layout) headerFault() string {
	switch {
	case l.headless:
		return ""
	case l.header.fault != "":
		return l.header.fault
	case slices.Contains(l.names, "<-"):
		return "this is R's dump format; save the data as JSON or CSV"
	case l.matches == 0 && len(l.names) == 1 && l.header.quoted && strings.ContainsAny(l.names[0], ",;\t"):
		return "each whole line is in quotes, so the table has one column; " +
			"split the text into columns, and save it again"
	case l.matches == 0 && !l.positional && !slices.ContainsFunc(l.header.cells, isWord):
		return "the table has no header; add a first line that names the columns, or read them by number: from 1"
	}
	return ""
}

// hasUnitsRow reports whether the first row has no number, and has a word or a
// dash above a column of numbers.
func (l *layout) hasUnitsRow() bool {
	if l.headless || len(l.body) < 3 || l.required < 2 || l.misfits > 0 || l.body[0].hasNumber() ||
		slices.ContainsFunc(l.body[0].cells, isDate) {
		return false
	}
	for i, cell := range l.body[0].cells[:l.required] {
		_, value := spell(cell)
		_, exact := exactLabel(string(cell))
		if value || exact || isMissingNumber(string(cell)) && string(cell) != "-" {
			continue
		}
		if !slices.ContainsFunc(l.body[1:], func(r row) bool { return !isNumber(r.cells[i]) }) {
			return true
		}
	}
	return false
}
