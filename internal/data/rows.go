package data

import (
	"bytes"
	"encoding/binary"
	"fmt"
	"math/bits"
	"slices"
)

// Separators other than a byte that stands between cells.
const (
	oneColumn = '\n' // the line is the cell
	anyGap    = ' '  // any run of spaces and tabs
	wideGap   = 0    // a tab or two spaces, so that a cell may hold single ones
)

// row is one record of a table. Its cells lack their quotes and outer spaces,
// and are good until the scanner is next used.
type row struct {
	cells  [][]byte
	line   int
	quoted bool   // the first cell was in quotes
	fault  string // why the cells cannot be trusted
}

// used counts the cells up to the last that is not empty.
func (r *row) used() int {
	n := len(r.cells)
	for n > 0 && len(r.cells[n-1]) == 0 {
		n--
	}
	return n
}

// cell returns cell i, which is empty if the row is too short for it.
func (r *row) cell(i int) []byte {
	if i < len(r.cells) {
		return r.cells[i]
	}
	return nil
}

// blank reports whether the row holds nothing. A lone "" is not blank: it is
// how pandas writes a missing value in a table of one column.
func (r *row) blank() bool { return r.used() == 0 && (!r.quoted || len(r.cells) > 1) }

// hashed reports whether the row starts as a comment does.
func (r *row) hashed() bool { return !r.quoted && len(r.cells[0]) > 0 && r.cells[0][0] == '#' }

func (r *row) hasNumber() bool { return slices.ContainsFunc(r.cells, isNumber) }

// rowScanner splits a table into rows. Unlike encoding/csv it allocates nothing
// for a row, and it reads aligned columns and lines that end in a lone CR.
type rowScanner struct {
	*window
	row
	separator byte
	nextLine  int
}

func newRowScanner(in *window, separator byte) *rowScanner {
	return &rowScanner{window: in, separator: separator, nextLine: 1}
}

// scan moves to the next row that is not blank, and reports whether there is one.
func (s *rowScanner) scan() bool {
	for s.pos < len(s.buf) || s.more() {
		s.line = s.nextLine
		end, breaks := s.split(s.buf[s.pos:])
		// The last byte of the window may be half of a CR LF.
		if s.pos+end >= len(s.buf) && !s.ended {
			s.more()
			continue
		}
		s.pos, s.nextLine = s.pos+end, s.line+1+breaks
		if !s.blank() || s.fault != "" {
			return true
		}
	}
	return false
}

func isLineEnd(c byte) bool { return c == '\n' || c == '\r' }

func isGap(separator byte) bool { return separator == anyGap || separator == wideGap }

// skipPadding returns the index of the first byte from b[i] on that is not padding.
func (s *rowScanner) skipPadding(b []byte, i int) int {
	for i < len(b) && (b[i] == ' ' || b[i] == '\t' && s.separator != '\t') {
		i++
	}
	return i
}

// endsCell reports whether a cell that has reached b[i] ends there.
func (s *rowScanner) endsCell(b []byte, i int) bool {
	switch {
	case i == len(b) || isLineEnd(b[i]):
		return true
	case s.separator == wideGap && b[i] == ' ':
		return i+1 == len(b) || b[i+1] <= ' '
	case isGap(s.separator):
		return b[i] == ' ' || b[i] == '\t'
	}
	return b[i] == s.separator
}

// split reads the row that b starts with. It returns the row's length with its
// line end, and the number of line breaks inside its cells.
func (s *rowScanner) split(b []byte) (end, breaks int) {
	i := s.skipPadding(b, 0)
	s.quoted, s.fault = i < len(b) && b[i] == '"', ""
	cells, separator, aligned := s.cells[:0], s.separator, isGap(s.separator)
	for {
		start := i
		if i < len(b) && b[i] == '"' {
			var cell []byte
			var broken bool
			cell, i, broken = s.quotedCell(b, i)
			if broken {
				breaks += countBreaks(b[start:i])
			}
			cells = append(cells, cell)
		} else {
			i = skipPlain(b, i, separator) // the whole of most cells
			if i < len(b) && b[i] == separator && !aligned {
				cells = append(cells, b[start:i])
			} else {
				for !s.endsCell(b, i) {
					i++
				}
				cells = append(cells, trimPadding(b[start:i]))
			}
		}
		if aligned {
			i = s.skipPadding(b, i)
		}
		if i == len(b) || isLineEnd(b[i]) {
			break
		}
		if len(cells) == maxNames {
			s.fault = fmt.Sprintf("the row has more than the limit of %d cells", maxNames)
			break
		}
		if !aligned {
			i = s.skipPadding(b, i+1)
		}
	}
	s.cells = cells
	if bytes.HasPrefix(b[i:], []byte("\r\n")) {
		i++
	}
	return min(i+1, len(b)), breaks
}

// skipPlain moves from b[i] to the next separator, space or control byte, eight
// bytes at a time; it stops early near the end of b. Each subtraction sets the
// top bit of the first byte that is too small: Warren, "Hacker's Delight", 6-1.
func skipPlain(b []byte, i int, separator byte) int {
	const ones, tops = 0x0101010101010101, 0x8080808080808080
	for ; i+8 <= len(b); i += 8 {
		w := binary.LittleEndian.Uint64(b[i:])
		other := w ^ ones*uint64(separator)
		if found := ((other-ones)&^other | (w-ones*(' '+1))&^w) & tops; found != 0 {
			return i + bits.TrailingZeros64(found)/8
		}
	}
	return i
}

// trimPadding drops trailing spaces, and the NULs and Ctrl-Z that old exports leave.
func trimPadding(cell []byte) []byte {
	for len(cell) > 0 && cell[len(cell)-1] <= ' ' {
		cell = cell[:len(cell)-1]
	}
	return cell
}

func countBreaks(b []byte) (n int) {
	for i, c := range b {
		if c == '\r' || c == '\n' && (i == 0 || b[i-1] != '\r') {
			n++
		}
	}
	return n
}

// quotedCell reads the cell whose opening quote is b[start], and returns where
// it ends and whether it is broken over lines.
//
// Inner quotes are doubled, or follow a backslash as in R's write.table.
// A stray one is text, but only within a line: further on, it more likely opens
// another cell, and taking it as text would swallow the rows between.
func (s *rowScanner) quotedCell(b []byte, start int) (cell []byte, end int, broken bool) {
	escaped, stray := false, false
	for i := start + 1; i < len(b) && (!stray || !broken); i++ {
		if b[i] != '"' {
			broken = broken || isLineEnd(b[i])
			continue
		}
		end = i + 1
		if !isGap(s.separator) {
			end = s.skipPadding(b, end)
		}
		switch next := b[i+1:]; {
		case b[i-1] == '\\' && len(next) > 0 && next[0] == '"' && s.endsCell(b, i+2):
			escaped = true
		case len(next) > 0 && next[0] == '"':
			escaped = true
			i++
		case s.endsCell(b, end):
			cell = b[start+1 : i]
			if escaped {
				cell = bytes.ReplaceAll(bytes.ReplaceAll(cell, []byte(`""`), []byte(`"`)), []byte(`\"`), []byte(`"`))
			}
			return bytes.TrimSpace(cell), end, broken
		case b[i-1] == '\\':
			escaped = true
		default:
			stray = true
		}
	}
	s.fault = `a cell's opening quote is never closed; close it, and write a quote inside a cell as ""`
	end = len(b)
	if stray && broken { // give up this line only, as it may be a title
		end = start + bytes.IndexAny(b[start:], "\r\n")
	}
	return b[start:end], end, broken
}
