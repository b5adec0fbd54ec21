package data

import (
	"bytes"
	"slices"
	"strconv"
)

// positionalLayout returns the layout in which a table's columns can be read by their numbers, or all together.
// It returns named, the layout that the wanted names suggest, if nothing calls for another.
func positionalLayout(head []byte, named *layout, wants []Want) *layout {
	numbered := slices.ContainsFunc(wants, func(w Want) bool { return w.Column > 0 })
	if !numbered && !slices.ContainsFunc(wants, func(w Want) bool { return w.Column == AllColumns }) {
		return named
	}
	if named.matches > 0 && !named.header.hashed() && (!numbered || named.hasSureHeader()) {
		named.positional = true
		return named
	}
	l := findHeadless(head, wants[0].Decimal)
	if l == nil {
		return named
	}
	// NumPy writes its header as a comment.
	commented := named.header.hashed() && named.header.line < l.body[0].line && len(named.names) == l.required
	switch first := l.body[0]; {
	case commented && named.matches > 0:
		named.positional = true
		return named
	case !numbered && slices.ContainsFunc(first.cells, isWord):
		return named
	case commented:
		l.names, l.commented = named.names, true
	case l.startsWithHeader():
		l.header, l.body, l.headless = first, l.body[1:], false
		l.names = headerNames(first, nil)
	case l.mayStartWithHeader():
		l.doubtful = true
	}
	return l
}

// hasSureHeader tells a header from a row that has a label, such as N, which is also a wanted name.
func (l *layout) hasSureHeader() bool {
	for i, cell := range l.header.cells {
		recurs := slices.ContainsFunc(l.body, func(r row) bool { return bytes.Equal(r.cell(i), cell) })
		if len(cell) > 0 && (recurs || !isWord(cell) && !isYearCell(cell)) {
			return false
		}
	}
	return true
}

// findHeadless reads the start of a table as if it had no header, with the separator that suits it best.
// It returns nil if there are only comments.
func findHeadless(head []byte, decimal byte) (best *layout) {
	separators := []byte{'\t', ';', ',', '|', anyGap, wideGap, oneColumn}
	if decimal == ',' {
		separators = []byte{'\t', ';', '|', anyGap, wideGap, oneColumn, ','}
	}
	declared, skip := declaredSeparator(head)
	if skip > 0 {
		separators = []byte{declared}
	}
	var bestMerit []int
	for _, separator := range separators {
		rows := sample(head, separator)
		l := newHeadless(rows[min(skip, len(rows)):], separator)
		if l == nil {
			continue
		}
		plain := 0
		for _, r := range l.body {
			plain += oneIf(!slices.ContainsFunc(r.cells, isWord))
		}
		mostlyPlain := 2*plain >= len(l.body)
		// Under a separator that does not occur, every row is one cell.
		divides := l.required > 1 || mostlyPlain && decimal == ','
		merit := []int{oneIf(2*l.misfits <= len(l.body)), oneIf(mostlyPlain), oneIf(divides), -l.misfits}
		if slices.Compare(merit, bestMerit) > 0 {
			best, bestMerit = l, merit
		}
	}
	return best
}

func newHeadless(rows []row, separator byte) *layout {
	for len(rows) > 0 && rows[0].hashed() && !isCellError(rows[0].cells[0]) && !isHashedID(&rows[0]) {
		rows = rows[1:]
	}
	if len(rows) == 0 {
		return nil
	}
	widths := make([]int, len(rows))
	for i, r := range rows {
		widths[i] = len(r.cells)
	}
	width := typical(rows, widths)
	for len(rows) > 1 && len(rows[0].cells) != width && !slices.ContainsFunc(rows[0].cells, isValue) {
		rows = rows[1:] // a title
	}
	l := &layout{separator: separator, header: row{line: rows[0].line - 1}, headless: true, positional: true}
	for _, r := range rows {
		if len(r.cells) == width {
			l.required = max(l.required, r.used())
		}
	}
	for i := range l.required {
		l.names = append(l.names, "column "+strconv.Itoa(i+1))
	}
	l.body = slices.DeleteFunc(rows, func(r row) bool { return l.isComment(&r) || isRule(&r) })
	if len(l.body) == 0 || l.required == 0 {
		return nil
	}
	for _, r := range l.body {
		l.misfits += oneIf(!l.fits(&r))
	}
	return l
}

// isValue reports whether a cell is a number or a date.
func isValue(cell []byte) bool {
	_, isSpelt := spell(cell)
	return isSpelt || isDate(cell)
}

func isDate(cell []byte) bool {
	_, err := parseDate(string(cell))
	return err == nil
}

func isWord(cell []byte) bool { return !isMissingNumber(string(cell)) && !isValue(cell) }

func isYearCell(cell []byte) bool {
	year, err := strconv.Atoi(string(cell))
	return err == nil && isYear(float64(year))
}

// hasWordAboveValues reports whether the first row has a word, or a date above numbers, in a column of values.
func (l *layout) hasWordAboveValues() bool {
	for i, cell := range l.body[0].cells {
		values, words, numbers := 0, 0, 0
		for _, r := range l.body[1:] {
			values += oneIf(isValue(r.cell(i)))
			words += oneIf(isWord(r.cell(i)))
			numbers += oneIf(isNumber(r.cell(i)))
		}
		if values > words && (isWord(cell) || isDate(cell) && !isNumber(cell) && numbers == values) {
			return true
		}
	}
	return false
}

// startsWithHeader reports whether the first row cannot be data.
func (l *layout) startsWithHeader() bool {
	first := l.body[0]
	return !first.hasNumber() && l.hasWordAboveValues() ||
		len(l.body) == 1 && !slices.ContainsFunc(first.cells, isValue)
}

// mayStartWithHeader reports whether the first row stands out from the others as a header would: by a word above
// numbers, by years, by pandas' names 0, 1, 2, or by labels of which none comes again.
func (l *layout) mayStartWithHeader() bool {
	first, rest := l.body[0], l.body[1:]
	if len(rest) == 0 {
		return false
	}
	hasOnlyYears := func(r row) bool {
		isOther := func(cell []byte) bool { return isNumber(cell) && !isYearCell(cell) }
		return r.hasNumber() && !slices.ContainsFunc(r.cells, isOther)
	}
	sharesLabel := func(r row) bool {
		for i, cell := range first.cells {
			if bytes.Equal(r.cell(i), cell) {
				return true
			}
		}
		return false
	}
	hasFraction := func(r row) bool { return bytes.ContainsAny(bytes.Join(r.cells, nil), ".,") }
	return l.hasWordAboveValues() ||
		hasOnlyYears(first) && !slices.ContainsFunc(rest, hasOnlyYears) ||
		countsColumns(first) && slices.ContainsFunc(rest, hasFraction) ||
		!slices.ContainsFunc(first.cells, func(cell []byte) bool { return !isWord(cell) }) &&
			!slices.ContainsFunc(rest, sharesLabel)
}

// countsColumns reports whether a row is 0, 1, 2 and so on, perhaps after the empty name of an index.
func countsColumns(r row) bool {
	cells := r.cells
	if len(cells[0]) == 0 {
		cells = cells[1:]
	}
	for i, cell := range cells {
		if string(cell) != strconv.Itoa(i) {
			return false
		}
	}
	return len(r.cells) > 2
}

// firstRowNote tells the user how a table that is read by position starts.
func (l *layout) firstRowNote(source string) string {
	switch {
	case l.commented || !l.headless && l.header.hashed():
		return ""
	case l.headless:
		return source + " has no header: its data starts on line " + strconv.Itoa(l.body[0].line)
	}
	return source + ": line " + strconv.Itoa(l.header.line) + " is taken as its header"
}
