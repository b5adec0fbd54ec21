package table

import (
	"math"
	"strconv"
	"strings"
)

// Guard returns a label as a cell of a CSV file. One that a spreadsheet would run as a formula
// gets an apostrophe in front, which marks it as text. A number such as -1 needs none.
func Guard(label string) string {
	if isFormula(label) {
		return "'" + label
	}
	return label
}

// Unguard returns the label that [Guard] made a cell of.
func Unguard(cell string) string {
	if label, marked := strings.CutPrefix(cell, "'"); marked && isFormula(label) {
		return label
	}
	return cell
}

// isFormula looks past apostrophes, so that a label which looks guarded already reads back too.
func isFormula(label string) bool {
	label = strings.TrimLeft(label, "' \t\r\n")
	if label == "" || !strings.ContainsRune("=+-@", rune(label[0])) {
		return false
	}
	x, err := strconv.ParseFloat(label, 64)
	return err != nil || math.IsInf(x, 0)
}
