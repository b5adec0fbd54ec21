package posterior

import (
	"fmt"
	"math"
	"strconv"
	"strings"

	"github.com/mcl-lang/mcl/internal/table"
)

const (
	screenRows    = 40 // arrays are abridged when the table would be longer than this
	fewestPerName = 3  // but each keeps at least these many rows
	undefined     = "-"
)

// String lays the summary out for a terminal. Figures stop at the first digit that Monte Carlo
// error can change, and long arrays are abridged.
func (s Summary) String() string {
	// A row of one cell is a remark, which runs across the columns.
	rows := [][]string{{"name", "mean", "sd", "5%", "50%", "95%", "mcse", "ess_bulk", "ess_tail", "rhat"}}
	arrays := s.arrays()
	limit := rowsPerArray(arrays)
	for _, array := range arrays {
		shown := len(array)
		if shown > limit {
			shown = limit - 1
		}
		for _, v := range array[:shown] {
			rows = append(rows, v.cells())
		}
		if shown < len(array) {
			rows = append(rows, []string{array[shown:].remark()})
		}
	}
	return table.Align(rows) + s.categoryText()
}

func (v Variable) arrayName() string {
	name, _, _ := strings.Cut(v.Name, "[")
	return name
}

// arrays cuts s wherever the name before the brackets changes.
func (s Summary) arrays() []Summary {
	var arrays []Summary
	first := 0
	for i, v := range s {
		if i+1 == len(s) || s[i+1].arrayName() != v.arrayName() {
			arrays, first = append(arrays, s[first:i+1]), i+1
		}
	}
	return arrays
}

// rowsPerArray is the most rows that any one array may take if the table is to fit the screen.
func rowsPerArray(arrays []Summary) int {
	for limit := screenRows; limit > fewestPerName; limit-- {
		rows := 0
		for _, array := range arrays {
			rows += min(len(array), limit)
		}
		if rows <= screenRows {
			return limit
		}
	}
	return fewestPerName
}

// remark stands in for elements that are left out, so that a bad one cannot hide among them.
func (s Summary) remark() string {
	negatedBulk, negatedTail, rHat := math.NaN(), math.NaN(), math.NaN()
	for _, v := range s {
		negatedBulk, negatedTail = maxDefined(negatedBulk, -v.ESSBulk), maxDefined(negatedTail, -v.ESSTail)
		rHat = maxDefined(rHat, v.RHat)
	}
	return fmt.Sprintf("... %d more of %s (worst ess_bulk %s, ess_tail %s, rhat %s)",
		len(s), table.Printable(s[0].arrayName()), formatESS(-negatedBulk), formatESS(-negatedTail), formatRHat(rHat))
}

func (v Variable) cells() []string {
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
		formatTo(v.Q5, within(below)), formatTo(v.Q50, within(min(below, above))), formatTo(v.Q95, within(above)),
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
		return strconv.FormatFloat(x, 'g', 12, 64)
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
