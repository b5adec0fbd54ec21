package table

import (
	"encoding/csv"
	"fmt"
	"io"
	"math"
	"slices"
	"strconv"
	"strings"
)

// Listed joins names as a sentence would, and counts those that there is no room for.
func Listed(names []string) string {
	const most = 8
	if len(names) > most {
		names = append(slices.Clone(names[:most-1]), fmt.Sprintf("%d more", len(names)-most+1))
	}
	if last := len(names) - 1; last > 0 {
		return Printable(strings.Join(names[:last], ", ") + " and " + names[last])
	}
	return Printable(strings.Join(names, ""))
}

// Figure writes x to some significant digits. Adding 0 turns -0 into 0.
func Figure(x float64, digits int) string {
	if math.IsNaN(x) {
		return "-"
	}
	return strings.ToLower(strings.TrimPrefix(strconv.FormatFloat(x+0, 'g', digits, 64), "+"))
}

// DigitsFor returns enough digits to show a value to a thousandth of its spread.
func DigitsFor(value, spread float64) int {
	if ratio := math.Abs(value) / spread; ratio > 100 && ratio < math.Inf(1) {
		return min(4+int(math.Log10(ratio)), 15)
	}
	return 6
}

// ToPlaces rounds x to so many decimal places, and writes what rounds to zero without a sign.
func ToPlaces(x float64, places int) string {
	if math.IsNaN(x) || math.IsInf(x, 0) {
		return Figure(x, 1)
	}
	scale := math.Pow10(places)
	return strconv.FormatFloat(math.Round(x*scale)/scale+0, 'f', places, 64)
}

// Exactly writes numbers so that they read back as they are.
func Exactly(numbers ...float64) []string {
	cells := make([]string, len(numbers))
	for i, x := range numbers {
		cells[i] = strings.TrimPrefix(strconv.FormatFloat(x, 'g', -1, 64), "+")
	}
	return cells
}

// WriteCSV writes a header and so many rows.
func WriteCSV(w io.Writer, header []string, rows int, row func(i int) []string) error {
	out := csv.NewWriter(w)
	err := out.Write(header)
	for i := 0; i < rows && err == nil; i++ {
		err = out.Write(row(i))
	}
	out.Flush()
	return out.Error()
}

// Percent writes a share as 5% or 97.5%.
func Percent(share float64) string { return strconv.FormatFloat(100*share, 'g', 9, 64) + "%" }

// Ends returns the headings of a central interval of some mass.
func Ends(level float64) (lo, hi string) { return Percent((1 - level) / 2), Percent((1 + level) / 2) }
