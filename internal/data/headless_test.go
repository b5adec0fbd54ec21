package data

import (
	"fmt"
	"strings"
	"testing"
)

// showWant prints one array with the notes on its source, or the error.
func showWant(t *testing.T, file string, w Want) string {
	set, err := text(file).Read(t.Context(), []Want{w, {Name: "N", Decimal: w.Decimal}})
	if err != nil {
		return "error: " + err.Error()
	}
	a, err := set.Get(w)
	switch {
	case err != nil:
		return "error: " + err.Error()
	case a == nil:
		return "absent"
	}
	return strings.TrimSpace(fmt.Sprintf("%v%v %s", a.Shape, a.Numbers, strings.Join(set.Notes, "; ")))
}

func TestColumnsByNumber(t *testing.T) {
	const (
		fromLine1 = "[2][1.5 3] f has no header: its data starts on line 1"
		fromLine2 = "[2][1.5 3] f has no header: its data starts on line 2"
		headed    = "[2][1.5 3] f: line 1 is taken as its header"
		doubtful  = "error: f, line 1: this could be a header or the first row of data"
	)
	for file, want := range map[string]string{
		"0 1.5\n2 3\n":                   fromLine1,
		"0,1.5\r\n2,3\r\n":               fromLine1,
		"0;1,5\n2;3\n":                   fromLine1,
		"0,5 1,5\n2 3\n":                 fromLine1,
		"St Paul\t1.5\nOslo\t3\n":        fromLine1,
		"N 1.5\nY 3\n":                   fromLine1,
		"NA,1.5\n2,3\n":                  fromLine1,
		"2024-01-31 10:00,1.5\nNA,3\n":   fromLine1,
		"Results\n0,1.5\n2,3\n":          fromLine2,
		"# from the run\n0 1.5\n2 3\n":   fromLine2,
		"# x y\n0 1.5\n2 3\n":            "[2][1.5 3]",
		"# 2019,2020\n0,1.5\n2,3\n":      fromLine2,
		"x,y\n0,1.5\n2,3\n":              headed,
		"g,2024-01\na,1.5\nb,3\n":        headed,
		"2019,2020\n0,1.5\n2,3\n":        doubtful,
		"site,2020\na,1.5\nb,3\n":        doubtful,
		"dose,10\n0,1.5\n2,3\n":          doubtful,
		"4o,1\n0,1.5\n2,3\n":             doubtful,
		"0,1,2\n0,1.5,1\n2,3,1\n":        doubtful,
		"g,h\na,b\nc,b\n":                doubtful,
		"1950,2020\n1960,2001\n":         "[2][2020 2001] f has no header: its data starts on line 1",
		"1 2\n3 4 5\n6 7 8\n9 10 11\n":   "error: f, line 1: expected 3 cells",
		"0 1.5\n2 3o\n4 5\n6 7\n8 9.5\n": `error: f, line 2, column 2: "3o" is not a number`,
		"1\n2\n":                         "absent",
	} {
		t.Run(file, func(t *testing.T) { expect(t, showWant(t, file, Want{Name: "column 2", Column: 2}), want) })
	}
}

func TestAllColumns(t *testing.T) {
	for file, want := range map[string]string{
		"1 2\n3 nan\n":         "[2 2][1 2 3 NaN] f has no header: its data starts on line 1",
		"1\n2\n":               "[2 1][1 2] f has no header: its data starts on line 1",
		"# a b\n1 2\n":         "[1 2][1 2]",
		"# N rows of 3\n1,2\n": "[1 2][1 2] f has no header: its data starts on line 2",
		"a,b\n1,2\n":           "absent",
		"2019,2020\n1,2\n":     "error: f, line 1: this could be a header",
	} {
		t.Run(file, func(t *testing.T) { expect(t, showWant(t, file, Want{Name: "all", Column: AllColumns}), want) })
	}
}

func TestStatedDecimalMark(t *testing.T) {
	for file, want := range map[string]string{
		"x;y\n1,250;1\n":     "[1][1.25]",
		"x\n1,250\n2,500\n":  "[2][1.25 2.5]",
		"x\ty\n1.250\t1\n":   "[1][1250]",
		"x;y\n1.250;0,5\n":   "[1][1250]",
		"x,y\n1.250,0.5\n":   "[1][1.25]", // the file shows its own mark
		"x,y\n1.250,1\n":     `error: f, line 2, column "x": "1.250" is ambiguous`,
		`{"x": [1.250, 2]} `: "[2][1.25 2]",
	} {
		t.Run(file, func(t *testing.T) { expect(t, showWant(t, file, Want{Name: "x", Decimal: ','}), want) })
	}
}

func TestLabelsThatStartWithAHash(t *testing.T) {
	const refused = "error: f, line 3: this could be a row or a comment"
	g := Want{Name: "g", Labels: true}
	expect(t, showWant(t, "g,x\nhill,1\n#1 farm,2\n", g),
		`[2][1 0] f, line 3: "#1 farm" is taken as a label, and not as the start of a comment`)
	expect(t, showWant(t, "g,x\nhill,1\n#1 farm,2\n2 farm,3\n", g), refused)
	expect(t, showWant(t, "g,x\nhill,1\n#dale,2\n", g), refused)
	expect(t, showWant(t, "g,x\nhill,1\n#1 farm,2\n", Want{Name: "x"}), refused)
}
