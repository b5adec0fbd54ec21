package posterior

import (
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"

	"github.com/mcl-lang/mcl/internal/table"
)

const (
	screenRows    = 40 // arrays are abridged when the table would be longer than this
	fewestPerName = 3  // but each keeps at least these many rows
	screenColumns = 100
	shortestName  = 24 // to which a long one may be cut
	undefined     = "-"
)

// String lays the summary out with all its columns, but no histograms.
func (s Summary) String() string { return table.Align(s.Rows(nil)) + s.footer(nil) }

// footer returns the lines that follow the rows.
func (s Summary) footer(d *Draws) string {
	if remark := s.AngleRemark(); remark != "" {
		return "\n" + remark + s.categoryText(d)
	}
	return s.categoryText(d)
}

// Table lays the summary out for a terminal, with a small histogram of the draws in each row.
// To fit the screen's width it gives up the mcse, then the median, and then the middles of long names.
func (s Summary) Table(d *Draws) string {
	rows := s.Rows(d)
	excess := func() int {
		header, _, _ := strings.Cut(table.Align(rows), "\n")
		return table.Width(header) - screenColumns
	}
	drop := func(heading string) {
		j := slices.Index(rows[0], heading)
		for i, row := range rows {
			if len(row) > 1 {
				rows[i] = slices.Delete(row, j, j+1)
			}
		}
	}
	if excess() > 0 {
		drop("mcse")
	}
	if excess() > 0 {
		drop("50%")
	}
	if over := excess(); over > 0 {
		shortenNames(rows, over)
	}
	lines := strings.Split(table.Align(rows), "\n")
	for i, line := range lines {
		lines[i] = strings.TrimRight(line, " ")
	}
	return strings.Join(lines, "\n") + s.footer(d)
}

// shortenNames makes the first column so much narrower, or as near to that as keeps the names apart.
func shortenNames(rows [][]string, by int) {
	rows = slices.DeleteFunc(slices.Clone(rows), func(row []string) bool { return len(row) == 1 })
	widest := 0
	for _, row := range rows {
		widest = max(widest, table.Width(row[0]))
	}
	for width := max(widest-by, shortestName); width < min(widest, screenColumns); width++ {
		short := map[string]bool{}
		for _, row := range rows {
			short[table.Shorten(row[0], width)] = true
		}
		if len(short) == len(rows) {
			for _, row := range rows {
				row[0] = table.Shorten(row[0], width)
			}
			return
		}
	}
}

func flushLeft(cell string) string { return fmt.Sprintf("%-*s", bins, cell) }

// Rows returns the cells of the table, headings first, with histograms unless d is nil. Long arrays
// are abridged: a row of one cell is a remark on the elements that are left out.
func (s Summary) Rows(d *Draws) [][]string {
	lo, hi := table.Ends(s.Level())
	rows := [][]string{{"name", "mean", "sd", lo, "50%", hi, "mcse", "ess_bulk", "ess_tail", "rhat"}}
	if d != nil {
		rows[0] = append(rows[0], flushLeft("histogram"))
	}
	parts := s.byVariable(d)
	limit := rowsPerArray(parts)
	for _, part := range parts {
		array := part.elements
		shown := len(array)
		if shown > limit {
			shown = limit - 1
		}
		for _, v := range array[:shown] {
			cells := v.Cells()
			if d != nil {
				cells = append(cells, flushLeft(d.sparkline(v)))
			}
			rows = append(rows, cells)
		}
		if shown < len(array) {
			rows = append(rows, []string{array[shown:].remark(part.name)})
		}
	}
	return rows
}

// Schema returns the variables that s describes, with positions in s for columns.
// They are those of d, unless that is nil.
func (s Summary) Schema(d *Draws) *Schema {
	if d == nil {
		return ReadSchema(s.names())
	}
	return d.Schema().For(s.names())
}

// A summarized is the part of a summary that describes one variable.
type summarized struct {
	name     string
	elements Summary
}

// byVariable divides s among its variables, which are those of d unless that is nil.
func (s Summary) byVariable(d *Draws) (parts []summarized) {
	for _, v := range s.Schema(d).Vars() {
		part := summarized{name: v.Name}
		for _, i := range slices.Sorted(slices.Values(v.Columns)) {
			part.elements = append(part.elements, s[i])
		}
		parts = append(parts, part)
	}
	return parts
}

// rowsPerArray is the most rows that any one array may take if the table is to fit the screen.
func rowsPerArray(parts []summarized) int {
	for limit := screenRows; limit > fewestPerName; limit-- {
		rows := 0
		for _, part := range parts {
			rows += min(len(part.elements), limit)
		}
		if rows <= screenRows {
			return limit
		}
	}
	return fewestPerName
}

// remark stands in for elements that are left out, so that a bad one cannot hide among them.
func (s Summary) remark(variable string) string {
	negatedBulk, negatedTail, rHat := math.NaN(), math.NaN(), math.NaN()
	for _, v := range s {
		negatedBulk, negatedTail = maxDefined(negatedBulk, -v.ESSBulk), maxDefined(negatedTail, -v.ESSTail)
		rHat = maxDefined(rHat, v.RHat)
	}
	return fmt.Sprintf("... %d more of %s (worst ess_bulk %s, ess_tail %s, rhat %s)",
		len(s), table.Printable(variable), formatESS(-negatedBulk), formatESS(-negatedTail), formatRHat(rHat))
}

// Cells returns v's row of the table. Figures stop at the first digit that Monte Carlo error can change.
func (v Variable) Cells() []string {
	// Without a standard error, and under heavy tails where it dwarfs the quantiles, a tenth of
	// the spread sets the digits.
	within := func(spread float64) float64 {
		if spread > 0 && (spread/10 < v.MCSEMean || math.IsNaN(v.MCSEMean)) {
			return spread / 10
		}
		return v.MCSEMean
	}
	below, above := v.Q50-v.Q5, v.Q95-v.Q50
	return []string{
		table.Printable(v.Name),
		formatTo(v.Mean, within(v.SD)), formatTo(v.SD, within(v.SD)),
		formatTo(v.Lo, within(below)), formatTo(v.Q50, within(min(below, above))), formatTo(v.Hi, within(above)),
		formatTo(v.MCSEMean, v.MCSEMean/10),
		formatESS(v.ESSBulk), formatESS(v.ESSTail), formatRHat(v.RHat),
	}
}

// formatTo writes x down to the first digit of its error, or in full if that is not known.
func formatTo(x, uncertainty float64) string {
	if math.IsNaN(x) {
		return undefined
	}
	if math.IsInf(x, 0) || math.IsInf(uncertainty, 0) || uncertainty == 0 || math.IsNaN(uncertainty) {
		return strconv.FormatFloat(x+0, 'g', 12, 64) // adding 0 takes the sign from -0
	}
	lastPlace := int(math.Floor(math.Log10(uncertainty)))
	if -6 <= lastPlace && lastPlace <= 4 && math.Abs(x) < 1e15 {
		text := strconv.FormatFloat(x, 'f', max(-lastPlace, 0), 64)
		if strings.Trim(text, "-0.") == "" {
			return strings.TrimPrefix(text, "-")
		}
		return text
	}
	if x == 0 {
		return "0"
	}
	firstPlace := int(math.Floor(math.Log10(math.Abs(x))))
	return strconv.FormatFloat(x, 'e', min(max(firstPlace-lastPlace, 0), 16), 64)
}

// formatESS and formatRHat round towards the worse side, so a near miss never looks like a pass.
func formatESS(ess float64) string { return formatTo(math.Floor(ess), 1) }

func formatRHat(rHat float64) string {
	return formatTo(math.Ceil(rHat*1000)/1000, 0.005)
}
