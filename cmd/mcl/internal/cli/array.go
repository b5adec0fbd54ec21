package cli

import (
	"fmt"
	"math"
	"strconv"
	"strings"

	"github.com/mcl-lang/mcl"
)

// row returns element i of an array's first axis, counted from 0.
func row(a mcl.Array, i int) mcl.Array {
	size := len(a.Values) / a.Shape[0]
	return mcl.Array{Shape: a.Shape[1:], Values: a.Values[i*size:][:size]}
}

// formatNumber writes x as the language does, with the fewest digits that read back exactly.
func formatNumber(x float64) string {
	switch size := math.Abs(x); {
	case math.IsNaN(x) || math.IsInf(x, 0):
		return strings.ToLower(strings.TrimPrefix(fmt.Sprint(x), "+"))
	case size >= 1e-4 && size < 1e15:
		return strconv.FormatFloat(x, 'f', -1, 64)
	}
	return strconv.FormatFloat(x, 'g', -1, 64)
}

// formatArray writes an array as the language does. A matrix has a line for each row, and aligned
// columns. Lines after the first are indented, for a first line that starts at the given column.
func formatArray(a mcl.Array, indent int) string {
	width := 0
	if len(a.Shape) > 1 {
		for _, x := range a.Values {
			width = max(width, len(formatNumber(x)))
		}
	}
	var format func(a mcl.Array, indent int) string
	format = func(a mcl.Array, indent int) string {
		if len(a.Shape) == 0 {
			return fmt.Sprintf("%*s", width, formatNumber(a.Values[0]))
		}
		rows := make([]string, a.Shape[0])
		for i := range rows {
			rows[i] = format(row(a, i), indent+1)
		}
		gap := " "
		if len(a.Shape) > 1 {
			gap = strings.Repeat("\n", len(a.Shape)-1) + strings.Repeat(" ", indent+1)
		}
		return "[" + strings.Join(rows, ","+gap) + "]"
	}
	return format(a, indent)
}
