package mcl

import (
	"encoding/csv"
	"fmt"
	"io"
	"math"
	"slices"
	"strconv"
	"strings"

	"github.com/mcl-lang/mcl/internal/table"
)

// listed joins names as a sentence would, and counts those that there is no room for.
func listed(names []string) string {
	const most = 8
	if len(names) > most {
		names = append(slices.Clone(names[:most-1]), fmt.Sprintf("%d more", len(names)-most+1))
	}
	if last := len(names) - 1; last > 0 {
		return table.Printable(strings.Join(names[:last], ", ") + " and " + names[last])
	}
	return table.Printable(strings.Join(names, ""))
}

// figure writes x to some significant digits. Adding 0 turns -0 into 0.
func figure(x float64, digits int) string {
	if math.IsNaN(x) {
		return "-"
	}
	return strings.ToLower(strings.TrimPrefix(strconv.FormatFloat(x+0, 'g', digits, 64), "+"))
}

// digitsFor returns enough digits to show a value to a thousandth of its spread.
func digitsFor(value, spread float64) int {
	if ratio := math.Abs(value) / spread; ratio > 100 && ratio < math.Inf(1) {
		return min(4+int(math.Log10(ratio)), 15)
	}
	return 6
}

// Rows returns the cells of the table of estimates, headings first. Long arrays are abridged:
// a row of one cell is a remark on the elements that are left out.
func (f *Fit) Rows() [][]string {
	const mostRows = 40
	rows := [][]string{{"name", "estimate", "se", "2.5%", "97.5%"}}
	for _, v := range f.Schema().Vars() {
		for _, j := range v.Columns[:min(v.Len(), mostRows)] {
			e := f.Estimates[j]
			digits := digitsFor(e.Value, e.SE)
			rows = append(rows, []string{
				table.Printable(e.Name),
				figure(e.Value, digits), figure(e.SE, 4), figure(e.Lo, digits), figure(e.Hi, digits),
			})
		}
		if v.Len() > mostRows {
			rows = append(rows, []string{fmt.Sprintf("... %d more of %s", v.Len()-mostRows, table.Printable(v.Name))})
		}
	}
	return rows
}

// String lays the fit out for a terminal.
func (f *Fit) String() string {
	const mostCorrelated, mostOptima = 8, 10
	rows := f.Rows()
	text := table.Align(rows) + fmt.Sprintf("\n\nlog likelihood %.10g", f.LogLikelihood)
	if f.Method == flowMethod {
		text = table.Align(rows) + "\n\nminimum probability flow: there is no log likelihood, and standard errors are sandwich estimates"
	} else if f.MAP {
		text += fmt.Sprintf(", with the log prior %.10g", f.LogDensity)
	} else {
		text += fmt.Sprintf(", AIC %.8g, BIC %.8g", f.AIC, f.BIC)
	}
	if n := len(f.Correlation); n > 1 && n <= mostCorrelated {
		rows = [][]string{{"correlation"}}
		for i, row := range f.Correlation[1:] {
			rows[0] = append(rows[0], table.Printable(f.Parameters[i]))
			rows = append(rows, []string{table.Printable(f.Parameters[i+1])})
			for _, r := range row[:i+1] {
				rows[i+1] = append(rows[i+1], strings.NewReplacer("NaN", "-", "-0.000", "0.000").Replace(fmt.Sprintf("%.3f", r)))
			}
		}
		text += "\n\n" + table.Align(rows)
	}
	if len(f.Optima) > 1 {
		shown := min(len(f.Parameters), mostCorrelated)
		rows = [][]string{{"optimum", "log density", "starts", "converged"}}
		for _, name := range f.Parameters[:shown] {
			rows[0] = append(rows[0], table.Printable(name))
		}
		for i, o := range f.Optima[:min(len(f.Optima), mostOptima)] {
			rows = append(rows, []string{strconv.Itoa(i + 1), figure(o.LogDensity, 10), strconv.Itoa(o.Starts), strconv.FormatBool(o.Converged)})
			for _, value := range o.Values[:shown] {
				rows[i+1] = append(rows[i+1], figure(value, 6))
			}
		}
		text += "\n\n" + table.Align(rows)
	}
	return text
}

// WriteCSV writes the estimates, one on each row.
func (f *Fit) WriteCSV(w io.Writer) error {
	return writeCSV(w, []string{"name", "estimate", "se", "lo", "hi"}, len(f.Estimates), func(i int) []string {
		e := f.Estimates[i]
		return append([]string{e.Name}, exactly(e.Value, e.SE, e.Lo, e.Hi)...)
	})
}

// A Table is rows of numbers under named columns.
type Table struct {
	Columns []string
	Rows    [][]float64
}

// WriteCSV writes the table with a header, and with numbers that read back exactly.
func (t *Table) WriteCSV(w io.Writer) error {
	return writeCSV(w, t.Columns, len(t.Rows), func(i int) []string { return exactly(t.Rows[i]...) })
}

func writeCSV(w io.Writer, header []string, rows int, row func(i int) []string) error {
	out := csv.NewWriter(w)
	err := out.Write(header)
	for i := 0; i < rows && err == nil; i++ {
		err = out.Write(row(i))
	}
	out.Flush()
	return out.Error()
}

func exactly(numbers ...float64) []string {
	cells := make([]string, len(numbers))
	for i, x := range numbers {
		cells[i] = strings.TrimPrefix(strconv.FormatFloat(x, 'g', -1, 64), "+")
	}
	return cells
}
