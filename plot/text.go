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

// TextHistogram draws a histogram for a terminal, in at most so many columns, and so many rows of bars above its axis.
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
	shares, blocks := s.shares(edges), []rune(" ▁▂▃▄▅▆▇█")
	wide, tallest := min(columns/len(shares), 8), slices.Max(shares)
	var text strings.Builder
	for row := rows - 1; row >= 0; row-- {
		var bars strings.Builder
		for _, share := range shares {
			eighths := int(math.Ceil(share / tallest * 8 * float64(rows)))
			bars.WriteString(strings.Repeat(string(blocks[clamp(eighths-8*row, 0, 8)]), wide))
		}
		text.WriteString(strings.TrimRight(bars.String(), " ") + "\n")
	}
	a := axis{flush: true, whole: s.discrete && s.whole()}
	a.fix(edges[0], edges[len(edges)-1])
	return text.String() + textAxis(a, wide*len(shares), "")
}

// TextTrace draws values in their order for a terminal, in about so many columns, and so many rows above its axis.
func TextTrace(values []float64, columns, rows int) string {
	s := newSample(values)
	if len(s.sorted) == 0 {
		return nothingToDraw
	}
	x, y := axis{flush: true, whole: true}, axis{flush: true}
	x.fix(1, float64(len(values)))
	y.fix(s.sorted[0], s.sorted[len(s.sorted)-1])
	rows = max(rows, 2)
	// A Braille character is 2 by 4 dots.
	dotRow := func(value float64) int { return 4*rows - 1 - y.step(value, 4*rows) }
	labels, indent := make([]string, rows), 0
	for _, t := range y.ticks(func(share float64, _ []tick) bool { return share*float64(rows) >= 1.5 }) {
		labels[dotRow(t.value)/4], indent = t.text, max(indent, utf8.RuneCountInString(t.text))
	}
	columns = max(columns-indent-2, 10)
	cells, bits := make([]rune, rows*columns), [4][2]rune{{0x1, 0x8}, {0x2, 0x10}, {0x4, 0x20}, {0x40, 0x80}}
	for i, value := range values {
		if !finite(value) {
			continue
		}
		x1, y1 := x.step(float64(i+1), 2*columns), dotRow(value)
		x0, y0 := x1, y1
		if i > 0 && finite(values[i-1]) {
			x0, y0 = x.step(float64(i), 2*columns), dotRow(values[i-1])
		}
		for k, steps := 0, max(x1-x0, y1-y0, y0-y1, 1); k <= steps; k++ {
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

// step returns which of so many equal parts of the axis holds a value.
func (a *axis) step(value float64, parts int) int {
	lo, hi := a.limits()
	return clamp(int((value-lo)/(hi-lo)*float64(parts)), 0, parts-1)
}

// textAxis returns a rule with ticks, and a line of their labels.
func textAxis(a axis, columns int, indent string) string {
	rule, labels := slices.Repeat([]rune{'─'}, columns), []rune{}
	for _, t := range a.ticks(func(share float64, ticks []tick) bool {
		return !slices.ContainsFunc(ticks, func(t tick) bool { return float64(utf8.RuneCountInString(t.text)+3) > share*float64(columns) })
	}) {
		at, letters := a.step(t.value, columns), []rune(t.text)
		rule[at] = '┬'
		gap := max(min(at-len(letters)/2, columns-len(letters))-len(labels), min(len(labels), 1))
		labels = slices.Concat(labels, slices.Repeat([]rune{' '}, gap), letters)
	}
	return indent + string(rule) + "\n" + indent + string(labels)
}
