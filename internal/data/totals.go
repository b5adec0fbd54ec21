package data

import (
	"math"
	"slices"
	"strings"
)

// A footer watches a table's rows for the sums and means that people put under a spreadsheet's data.
type footer struct {
	words    []string // that head the summary rows so far
	start    int      // the first of those rows
	repeated bool     // a word has occurred twice, so it is a label

	unheaded, lastUnheaded int // how many rows have an empty first cell, and the latest
}

// watch notes the row with the given number, counted from 0.
func (f *footer) watch(r *row, number int) {
	if len(r.cells[0]) == 0 {
		f.unheaded, f.lastUnheaded = f.unheaded+1, number
	}
	word := summaryWord(r)
	if word == "" || f.repeated {
		return
	}
	if f.words == nil {
		f.start = number
	}
	f.words, f.repeated = append(f.words, word), slices.Contains(f.words, word)
}

// summaryWord returns the word that the row starts with, if it is one like "total".
func summaryWord(r *row) string {
	i := slices.IndexFunc(r.cells, func(cell []byte) bool { return len(cell) > 0 })
	if i < 0 || len(r.cells[i]) > len("grand total:") || r.cells[i][0] < 'A' {
		return ""
	}
	word := strings.TrimSuffix(string(r.cells[i]), ":")
	if !isAnyOf(word, "total", "totals", "grand total", "sum", "average", "mean", "median", "std dev", "stdev") {
		return ""
	}
	return strings.ToLower(string(r.cells[i]))
}

// find returns the row at which the footer starts, or -1 if there is none. A last row
// that has no heading, unlike all others, is a footer if it holds the sum of a column.
func (f *footer) find(rows int, columns [][]float64) int {
	switch {
	case !f.repeated && f.start >= 2 && f.start+len(f.words) == rows:
		return f.start
	case f.unheaded == 1 && f.lastUnheaded == rows-1 && rows > 4 && slices.ContainsFunc(columns, endsWithSum):
		return rows - 1
	}
	return -1
}

// endsWithSum allows for a sum that was rounded as it was saved.
func endsWithSum(column []float64) bool {
	sum, last := 0.0, column[len(column)-1]
	for _, x := range column[:len(column)-1] {
		if !math.IsNaN(x) {
			sum += x
		}
	}
	return math.Abs(sum-last) < 1e-3*math.Abs(last)
}
