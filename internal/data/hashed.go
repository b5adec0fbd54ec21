package data

import "fmt"

// isHashedID reports whether a row starts like "#12".
func isHashedID(r *row) bool { return r.hashed() && len(r.cells[0]) > 1 && isDigit(r.cells[0][1]) }

// hashedRows tells rows that have been commented out from those whose label starts with #, as "#1 farm" does.
// Such a label is taken as one where the row would not be like the others without its #: the first column is read
// as labels, a digit follows the #, and no other label starts with a digit.
type hashedRows struct {
	labelled bool // the first column is read as labels
	always   bool // all of the first rows start with #, so it is part of an ID

	first            int // the line of the first such row
	label            string
	unclear, numbers bool
}

func (h *hashedRows) watch(r *row) {
	switch cell := r.cells[0]; {
	case !r.hashed():
		h.numbers = h.numbers || len(cell) > 0 && isDigit(cell[0])
	case h.always || isCellError(cell) || h.unclear:
	case !isHashedID(r) || !h.labelled:
		h.first, h.unclear = r.line, true
	case h.first == 0:
		h.first, h.label = r.line, string(cell)
	}
}

// fault returns the line of a row that could be a comment, or 0.
func (h *hashedRows) fault() (line int) {
	if h.unclear || h.numbers {
		return h.first
	}
	return 0
}

func (h *hashedRows) note(source string) string {
	if h.first == 0 {
		return ""
	}
	return fmt.Sprintf("%s, line %d: %s is taken as a label, and not as the start of a comment",
		source, h.first, excerpt(h.label))
}
