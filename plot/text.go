package plot

import (
	"fmt"
	"math"
	"slices"
	"strings"
	"unicode/utf8"

	"gonum.org/v1/gonum/floats"
)

const nothingToDraw = "(no finite values)"

// TextHistogram draws a histogram for a terminal, in at most so many columns, and so many rows of bars
// above its axis.
func TextHistogram(values []float64, columns, rows int) string {
	s := newSample(values)
	if len(s.sorted) == 0 {
		return nothingToDraw
	}
	columns, rows = max(columns, 10), max(rows, 1)
	edges := s.edges()
	if len(edges)-1 > columns {
		edges = floats.Span(make([]float64, columns+1), edges[0], edges[len(edges)-1])
	}
	shares := s.shares(edges)
	blocks := []rune(" ▁▂▃▄▅▆▇█")
	barWidth := min(columns/len(shares), 8)
	tallest := slices.Max(shares)
	var text strings.Builder
	for row := rows - 1; row >= 0; row-- {
		var bars strings.Builder
		for _, share := range shares {
			eighths := int(math.Ceil(share / tallest * 8 * float64(rows)))
			bars.WriteString(strings.Repeat(string(blocks[clamp(eighths-8*row, 0, 8)]), barWidth))
		}
		text.WriteString(strings.TrimRight(bars.String(), " ") + "\n")
	}
	a := axis{tight: true, integer: s.discrete && s.whole()}
	a.fix(edges[0], edges[len(edges)-1])
	return text.String() + textAxis(a, barWidth*len(shares), "")
}

// TextTrace draws values in their order for a terminal, in about so many columns, and so many rows above its axis.
func TextTrace(values []float64, columns, rows int) string {
	s := newSample(values)
	if len(s.sorted) == 0 {
		return nothingToDraw
	}
	x, y := axis{tight: true, integer: true}, axis{tight: true}
	x.fix(1, float64(len(values)))
	y.fix(s.sorted[0], s.sorted[len(s.sorted)-1])
	rows = max(rows, 2)
	// A Braille character is 2 by 4 dots.
	dotRow := func(value float64) int { return 4*rows - 1 - y.cell(value, 4*rows) }
	labels, indent := make([]string, rows), 0
	for _, t := range y.ticks(func(spacing float64, _ []tick) bool { return spacing*float64(rows) >= 1.5 }) {
		labels[dotRow(t.value)/4] = t.text
		indent = max(indent, utf8.RuneCountInString(t.text))
	}
	columns = max(columns-indent-2, 10)
	cells := make([]rune, rows*columns)
	bits := [4][2]rune{{0x1, 0x8}, {0x2, 0x10}, {0x4, 0x20}, {0x40, 0x80}}
	for i, value := range values {
		if !finite(value) {
			continue
		}
		x1, y1 := x.cell(float64(i+1), 2*columns), dotRow(value)
		x0, y0 := x1, y1
		if i > 0 && finite(values[i-1]) {
			x0, y0 = x.cell(float64(i), 2*columns), dotRow(values[i-1])
		}
		steps := max(x1-x0, y1-y0, y0-y1, 1)
		for k := range steps + 1 {
			across, down := x0+(x1-x0)*k/steps, y0+(y1-y0)*k/steps
			cells[down/4*columns+across/2] |= 0x2800 | bits[down%4][across%2]
		}
	}
	var text strings.Builder
	for row, label := range labels {
		rule := "│"
		if label != "" {
			rule = "┤"
		}
		dots := strings.TrimRight(strings.ReplaceAll(string(cells[row*columns:][:columns]), "\x00", " "), " ")
		fmt.Fprintf(&text, "%*s %s%s\n", indent, label, rule, dots)
	}
	return text.String() + textAxis(x, columns, strings.Repeat(" ", indent+2))
}

// cell returns which of so many equal parts of the axis holds a value.
func (a *axis) cell(value float64, parts int) int {
	return clamp(int(a.fraction(value)*float64(parts)), 0, parts-1)
}

// textAxis returns a rule with ticks, and a line of their labels.
func textAxis(a axis, columns int, indent string) string {
	fits := func(spacing float64, ticks []tick) bool {
		longest := 0
		for _, t := range ticks {
			longest = max(longest, utf8.RuneCountInString(t.text))
		}
		return float64(longest+3) <= spacing*float64(columns)
	}
	rule := slices.Repeat([]rune{'─'}, columns)
	var labels []rune
	for _, t := range a.ticks(fits) {
		at, letters := a.cell(t.value, columns), []rune(t.text)
		rule[at] = '┬'
		start := min(at-len(letters)/2, columns-len(letters))
		gap := max(start-len(labels), min(len(labels), 1)) // a space at least, except before the first
		labels = slices.Concat(labels, slices.Repeat([]rune{' '}, gap), letters)
	}
	return indent + string(rule) + "\n" + indent + string(labels)
}
