package mcl

import (
	"cmp"
	"encoding/csv"
	"fmt"
	"io"
	"math"
	"slices"
	"strconv"
	"strings"

	"github.com/mcl-lang/mcl/infer/optimize"
	"github.com/mcl-lang/mcl/internal/table"
)

// judge puts the shape of the best point into words.
func (f *fitter) judge() {
	best, fit, coordinates := f.best, f.fit, f.Coordinates()
	names := func(list []int) string {
		var all []string
		for _, i := range list {
			all = append(all, coordinates[i].Name)
		}
		return cmp.Or(listed(slices.Compact(all)), "the parameters")
	}
	fault := func(format string, args ...any) { fit.Faults = append(fit.Faults, fmt.Sprintf(format, args...)) }
	warn := func(format string, args ...any) { fit.Warnings = append(fit.Warnings, fmt.Sprintf(format, args...)) }

	// For a simplex or a correlation matrix, infinity is only the edge of the set.
	held := slices.Clone(best.Held)
	inside := func(list []int) []int {
		return slices.DeleteFunc(slices.Clone(list), func(i int) bool {
			c := coordinates[i]
			onEdge := slices.Contains([]string{"simplex", "corr", "cholesky_corr"}, c.Form) &&
				slices.ContainsFunc(list, func(k int) bool { return coordinates[k] == c && math.Abs(best.X[k]) > 6 })
			if onEdge {
				held = append(held, i)
			}
			return onEdge
		})
	}
	runaway, singular := inside(best.Runaway), inside(best.Singular)
	switch {
	case best.Stop == optimize.Cancelled:
		return
	case best.Stop == optimize.Diverged:
		fault("the step of %g is too large: %s diverged. Use a smaller step, or none for a line search", f.options.Step, names(best.Moving))
	case len(runaway) > 0:
		fault("there is no finite optimum: the fit goes on improving without end in %s, as happens when a predictor separates the outcomes. "+
			"Add a prior and use --map, or simplify the model", names(runaway))
	case best.Stop == optimize.Spent:
		fault("the iterations ran out at %d, with %s still moving. Allow more, or try another method or start", best.Iterations, names(best.Moving))
	case best.Stop == optimize.Stalled:
		fault("the search stalled where the density still slopes in %s. It may have a kink, a jump or no upper limit there: try another method, step or start", names(best.Moving))
	case len(singular) > 0:
		fault("the Hessian is singular in %s: other values fit as well as these, or the density has a kink. Remove or fix a parameter, or add a prior and use --map", names(singular))
	}
	if slices.Sort(held); len(held) > 0 {
		warn("the estimate of %s is on a bound, and has no standard error", names(held))
	}
	if f.Dim() > optimize.MostForHessian {
		warn("with more than %d parameters no Hessian is found, so there are no standard errors, and the optimum is not checked", optimize.MostForHessian)
	}
	if len(fit.Optima) > 1 && len(fit.Faults) == 0 {
		warn("the starts led to %d distinct optima, of which this is the best", len(fit.Optima))
	}
}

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

// figure writes x to some significant digits.
func figure(x float64, digits int) string {
	if math.IsNaN(x) {
		return "-"
	}
	return strings.ToLower(strings.TrimPrefix(strconv.FormatFloat(x, 'g', digits, 64), "+"))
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
	rows, array, run := [][]string{{"name", "estimate", "se", "2.5%", "97.5%"}}, "", 0
	for _, e := range f.Estimates {
		if name, _, _ := strings.Cut(e.Name, "["); name != array {
			array, run = name, 0
		}
		digits := digitsFor(e.Value, e.SE)
		switch run++; {
		case run <= mostRows:
			rows = append(rows, []string{table.Printable(e.Name), figure(e.Value, digits), figure(e.SE, 4), figure(e.Lo, digits), figure(e.Hi, digits)})
		case run == mostRows+1:
			rows = append(rows, nil)
			fallthrough
		default:
			rows[len(rows)-1] = []string{fmt.Sprintf("... %d more of %s", run-mostRows, array)}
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
