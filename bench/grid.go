package main

import (
	"fmt"
	"slices"
	"strconv"
	"strings"
)

// A grid has a row for each job on each route, and a column for each case.
// Each entry is a series of cells, one for each size.
type grid struct {
	rows    []string
	columns []benchCase
	entries map[place]*[]cell
}

type place struct{ row, column string }

// series returns an entry, and makes room for it if it is new.
func (g *grid) series(r route, j job, c benchCase) *[]cell {
	at := place{j.String(), c.name}
	if r != commandLine {
		at.row += ", " + r.String()
	}
	if !slices.Contains(g.rows, at.row) {
		g.rows = append(g.rows, at.row)
	}
	if !slices.Contains(names(g.columns), c.name) {
		g.columns = append(g.columns, c)
	}
	if g.entries == nil {
		g.entries = map[place]*[]cell{}
	}
	if g.entries[at] == nil {
		g.entries[at] = new([]cell)
	}
	return g.entries[at]
}

func (g *grid) has(o outcome) bool {
	for _, cells := range g.entries {
		if slices.ContainsFunc(*cells, func(c cell) bool { return c.outcome == o }) {
			return true
		}
	}
	return false
}

// print gives a table for each measure.
func (g *grid) print(sizes []size) {
	if g.rows == nil {
		return
	}
	g.printTable("wall ms (* untrusted)", sizes, each(func(c cell) string {
		if c.outcome == untrusted {
			return rounded(1000*c.seconds) + `\*`
		}
		return rounded(1000 * c.seconds)
	}))
	g.printTable("CPU ms", sizes, each(func(c cell) string { return rounded(1000 * c.cpuSeconds) }))
	g.printTable("growth of CPU time", sizes, growth)
	g.printTable("peak MB", sizes, each(func(c cell) string { return megabytes(c.peakBytes) }))
}

func (g *grid) printTable(title string, sizes []size, describe func([]cell) []string) {
	fmt.Println()
	printHeadings(append([]string{title}, names(g.columns)...)...)
	counts := []string{"*size*"}
	for _, c := range g.columns {
		counts = append(counts, strings.Join(tabulate(len(sizes), func(i int) string {
			return strconv.Itoa(c.counts[sizes[i]])
		}), " / ")+" "+c.unit)
	}
	printRow(counts...)
	for _, row := range g.rows {
		texts := []string{row}
		for _, c := range g.columns {
			texts = append(texts, entryText(g.entries[place{row, c.name}], describe))
		}
		printRow(texts...)
	}
}

// entryText says only once what stopped a job at every size.
func entryText(cells *[]cell, describe func([]cell) []string) string {
	if cells == nil {
		return ""
	}
	first := (*cells)[0]
	if !first.finished() && !slices.ContainsFunc(*cells, func(c cell) bool { return c.outcome != first.outcome }) {
		return string(first.outcome)
	}
	return strings.Join(describe(*cells), " / ")
}

// each describes the cells that finished by a figure, and the others by their outcome.
func each(figure func(cell) string) func([]cell) []string {
	return func(cells []cell) []string {
		return tabulate(len(cells), func(i int) string {
			if !cells[i].finished() {
				return string(cells[i].outcome)
			}
			return figure(cells[i])
		})
	}
}

// growth gives the factor from each size to the next.
func growth(cells []cell) []string {
	return tabulate(len(cells)-1, func(i int) string {
		for _, c := range []cell{cells[i+1], cells[i]} {
			if !c.finished() {
				return string(c.outcome)
			}
		}
		return rounded(cells[i+1].cpuSeconds / cells[i].cpuSeconds)
	})
}

// rounded keeps two significant digits.
func rounded(x float64) string {
	short := must(strconv.ParseFloat(strconv.FormatFloat(x, 'g', 2, 64), 64))
	return strconv.FormatFloat(short, 'f', -1, 64)
}
