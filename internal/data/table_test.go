package data

import (
	"encoding/csv"
	"slices"
	"strconv"
	"strings"
	"testing"

	"pgregory.net/rapid"
)

// oneTable gives the same three rows in many forms.
func oneTable() map[string]string {
	const rows = "0.5,1\n1,-2.5\n1.5,3\n"
	const plain = "x,y\n" + rows
	with := func(pairs ...string) string { return strings.NewReplacer(pairs...).Replace(plain) }
	return map[string]string{
		"plain":              plain,
		"no last line end":   strings.TrimSpace(plain),
		"excel":              "\ufeff" + with("\n", "\r\n") + ",\r\n,\r\n",
		"old mac":            with("\n", "\r"),
		"doubled returns":    with("\n", "\r\r\n"),
		"utf-16":             "\xff\xfe" + strings.Join(strings.Split(with(",", "\t"), ""), "\x00") + "\x00",
		"tabs":               with(",", "\t"),
		"semicolons":         with(",", ";"),
		"decimal commas":     with(",", ";", ".", ","),
		"tabs and commas":    with(",", "\t", ".", ","),
		"quoted commas":      "x,y\n\"0,5\",1\n1,\"-2,5\"\n\"1,5\",3\n",
		"sep line":           "sep=:\n" + with(",", ":"),
		"spaced":             "X , Y \n\n" + strings.ReplaceAll(rows, ",", ", "),
		"trailing commas":    "x,y\n" + strings.ReplaceAll(rows, "\n", ",\n"),
		"empty column":       with("\n", ",\n"),
		"aligned":            "  x     y\n---  ----\n0.5     1\n  1  -2.5\n1.5     3\n",
		"aligned labels":     "site name  x  y\nSt Paul  0.5  1\nOslo  1  -2.5\nLe Mans  1.5  3\n",
		"aligned title":      "Effect of x on y\n" + with(",", " "),
		"markdown":           "| x | y |\n|---|---|\n| 0.5 | 1 |\n| 1 | -2.5 |\n| 1.5 | 3 |\n",
		"title":              "Trial 3; results\n\n" + plain,
		"padded title":       "x,\n,\n" + plain,
		"export details":     "Exported by,Ann\nRows,3\n" + plain,
		"group names":        "Given,Measured\n" + plain,
		"comments":           "# x, y\n# in mg\nx,y\n0.5,1\n# day two, wet\n1,-2.5\n1.5,3\n#end\n",
		"many comments":      strings.Repeat("# note\n", 500) + plain,
		"numpy":              "# run 4\n# " + with(",", " "),
		"numpy with commas":  "# " + plain,
		"pandas":             ",x,y\n0,0.5,1\n1,1,-2.5\n2,1.5,3\n",
		"r row names":        "\"x\";\"y\"\n\"1\";0.5;1\n\"2\";1;-2.5\n\"3\";1.5;3\n",
		"r printout":         "    x    y\n1 0.5  1\n2 1.0 -2.5\n3 1.5  3\n",
		"hash IDs":           "id,x,y\n#1,0.5,1\n#2,1,-2.5\n#3,1.5,3\n",
		"hash column":        "#,x,y\n1,0.5,1\n2,1,-2.5\n3,1.5,3\n",
		"bracketed name":     "[Ca],x,y\n1,0.5,1\n2,1,-2.5\n3,1.5,3\n",
		"semicolons in text": "x,y,tags\n0.5,1,a;b;c\n1,-2.5,a;b;c\n1.5,3,a;b;c\n",
		"faults elsewhere":   "z,x,y,z\n4o,0.5,1,\n#REF!,1,-2.5,5\" nail\n,1.5,3,\n",
		"typographic minus":  with("-", "−"),
		"records":            `[{"x":0.5,"y":1},{"y":-2.5,"x":1},{"x":1.5,"y":3}]`,
	}
}

func TestFormsOfOneTable(t *testing.T) {
	for name, file := range oneTable() {
		t.Run(name, func(t *testing.T) { expect(t, show(text(file), "x|y"), "[3][0.5 1 1.5] [3][1 -2.5 3]") })
	}
}

func tableReadings() []reading {
	return []reading{
		{"words", "x,y\nTRUE,NA\nfalse,\n-Inf,#N/A\n1e+06,.\n", "x|y", "[4][1 0 -Inf 1e+06] [4][NaN NaN NaN NaN]"},
		{"no rows", "x,y\n", "x|z", "[0][] absent"},
		{"exact name first", "x,X\n1,2\n", "X|x", "[1][2] [1][1]"},
		{"years as names", "Title\ng,2019,2020\na,1,2\n", "2020", "[1][2]"},
		{"label equal to a name", "g,h\ng,a\nc,b\n", "@g", `[2][1 0]["c" "g"]`},
		{"one column", "body mass\n1\n\"\"\n2\n", "body mass", "[3][1 NaN 2]"},
		{"one column of decimal commas", "x\n1,5\n2,25\n", "x", "[2][1.5 2.25]"},
		{"one column of names", "g\nSt Paul\nLe Mans\n", "@g", `[2][1 0]["Le Mans" "St Paul"]`},
		{"one column with row names", "\"x\"\n\"1\" 7\n\"2\" 8\n", "x", "[2][7 8]"},
		{"signs as labels", "g\n+++\n-\n", "@g", `[2][0 1]["+++" "-"]`},
		{"average as a label", "g,x\nlow,1\nlow,2\naverage,3\naverage,4\n", "x", "[4][1 2 3 4]"},
		{"last label missing", "g,x\na,1\nb,2\nc,3\nd,4\n,5\n", "x", "[5][1 2 3 4 5]"},
		{"wide brackets", "x （mg）\n1\n", "x (mg)", "[1][1]"},
		{"markup", "g,x\n<meta charset=koi8-r>é,1\n", "@g", `[1][0]["<meta charset=koi8-r>é"]`},
		{"no-break space", "g\nLe\u00a0Mans\nLe Mans\n", "@g", `[2][0 0]["Le Mans"]`},
		{"total as a label", "g,x\npart,1\ntotal,2\npart,3\ntotal,4\n", "x", "[4][1 2 3 4]"},

		{"thousands commas", "x\ty\n1,200\t1\n1,234.5\t2\n", "x", "[2][1200 1234.5]"},
		{"thousands among decimals", "x,y\n\"1,200\",1\n12.5,2\n", "x", "[2][1200 12.5]"},
		{"thousands points", "x;y\n1.200;1\n1.234,5;2\n", "x", "[2][1200 1234.5]"},
		{"thousands spaces", "x;y\n1\u00a0200;1\n1 234,5;2\n", "x", "[2][1200 1234.5]"},
		{"comma shown by another column", "x;y\n1,200;0,5\n", "x", "[1][1.2]"},
		{"point shown by another column", "x;y\n1.200;0.5\n", "x", "[1][1.2]"},
		{"three decimals", "x,y\n1.200,1\n", "x", "[1][1.2]"},
		{
			"ambiguous comma", "x,y\n7,0.5\n\"1,234\",1\n",
			"x", `error: f, line 3, column "x": "1,234" is ambiguous: it could be 1234 or 1.234`,
		},
		{"ambiguous point", "x;y\n1.234;0,5\n", "x", `error: f, line 2, column "x": "1.234" is ambiguous`},
		{"mixed marks", "x;y\n0,5;1\n1.5;2\n", "x", `error: f, line 3, column "x": "1.5" does not go with`},

		{"labels", "g,x\nb,1\n a ,2\nNA,3\nNone,4\n", "@g", `[4][2 1 NaN 0]["None" "a" "b"]`},
		{"numeric labels", "g\n10\n9.0\n9\n1e+05\n", "@g|g", `[4][1 0 0 2]["9" "10" "100000"] [4][10 9 9 100000]`},
		{"codes", "g\n007\n7\n2E1\n20\n", "@g", `[4][0 1 3 2]["007" "7" "20" "2E1"]`},
		{
			"long IDs", "g\n9007199254740993\n9007199254740992\n",
			"@g", `[2][1 0]["9007199254740992" "9007199254740993"]`,
		},
		{"decimal-comma labels", "g;x\n10;1\n2,5;1\n", "@g", `[2][1 0]["2.5" "10"]`},
		{
			"doses or plots", "g\n1.1\n1.10\n",
			"@g", `error: f, line 3, column "g": "1.1" and "1.10" could be one label or two`,
		},
		{
			"quotes", "g,x\n\"a, \"\"b\"\"\",1\n\"c \\\"d\\\"\",2\n\"e\\\",3\n",
			"@g", `[3][0 1 2]["a, \"b\"" "c \"d\"" "e\\"]`,
		},
		{"accent at the end", "x;g\n1;café\n2;caf\xe9\n", "@g", `[2][0 0]["café"]`},
		{"windows-1252", "H\xf6he;g\n1;Z\xfcrich\n", "Höhe|@g", `[1][1] [1][0]["Zürich"]`},
		{"guarded formulas", "'=g,x\n'=1+1,1\n's,2\n", "@=g", `[2][1 0]["'s" "=1+1"]`},
		{"accents apart", "g\nZu\u0308rich\nZürich\n", "@g", `[2][0 0]["Zürich"]`},

		{"typo", "x,y\n1,2\n3,4o\n", "x|y", `error: f, line 3, column "y": "4o" is not a number`},
		{"percent", "x\n5%\n", "x", `error: f, line 2, column "x": "5%" is not a number; save the column as plain`},
		{"overflow", "x\n1e999\n", "x", `error: f, line 2, column "x": "1e999" is not a number`},
		{
			"twice", "x,y,x\n1,2,3\n",
			"y|x", `error: f, line 1: "x" occurs twice in the header, as column 1 ("x") and column 3`,
		},
		{"twice but for case", "Ab,AB\n1,2\n", "ab", `error: f, line 1: "ab" occurs twice`},
		{"short row", "x,y\n1,2\n3\n4,5\n", "x", "error: f, line 3: expected 2 cells"},
		{"split decimals", "x,y\n1,2,5\n2,3,5\n", "x|y", "error: f, line 2: expected 2 cells"},
		{"open quote", "x,g\n1,\"a\n2,\"b\"\n3,c\n", "x", "error: f, line 2: a cell's opening quote is never closed"},
		{"totals", "g,x\na,1\nb,2\nTotal,3\n", "x", "error: f, line 4: this looks like a row of totals"},
		{
			"total and mean", "g,x\na,1\nb,2\nTotal:,3\nMean,1.5\n",
			"x", "error: f, line 4: this looks like a row of totals",
		},
		{"bare sum", "g,x\na,1.5\nb,2\nc,NA\nd,4\n,7.5\n", "x", "error: f, line 6: this looks like a row of totals"},
		{"lines in quotes", "\"g,x\"\n\"a,1\"\n", "x", "error: f, line 1: each whole line is in quotes"},
		{"web page", "<!DOCTYPE html>\n<html>\n", "x", "error: f: this is a web page"},
		{"bugs list", "list(N=2, x=c(1, 2))", "x", "error: f: this is R's or BUGS's list format"},
		{"units", "g,x\n,mg\na,1\nb,2\n", "@g", "error: f, line 2: this looks like a row of units"},
		{"typo beside a date", "d,x\n2024-01-01,4o\n2024-01-02,1\n2024-01-03,2\n", "x",
			`error: f, line 2, column "x": "4o"`},
		{"row or comment", "g,x\na,1\n#b,2\n", "x", "error: f, line 3: this could be a row or a comment"},
		{"two tables", "g,h\na,b\ng,h\nc,d\n", "@g", "error: f, line 3: the header is repeated"},
		{"no header", "1,2\n3,4\n", "x", "error: f, line 1: the table has no header"},
		{"empty", " \n", "x", "error: f: the file is empty"},
		{"workbook", "PK\x03\x04", "x", "error: f: this is a workbook"},
		{"r dump", "x <- 3\ny <- 4\n", "x", "error: f, line 1: this is R's dump format"},
	}
}

func TestTables(t *testing.T) { checkReadings(t, tableReadings()) }

// TestWhatEncodingCSVWrites reads back tables from an independent writer.
func TestWhatEncodingCSVWrites(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		var file strings.Builder
		w := csv.NewWriter(&file)
		w.Comma = rapid.SampledFrom([]rune(",;\t")).Draw(t, "separator")
		labels := rapid.SliceOfN(rapid.StringMatching(`a[b ,;\t\n"|#é]{0,6}z`), 1, 8).Draw(t, "labels")
		records := [][]string{{"g", "x"}}
		for i, label := range labels {
			records = append(records, []string{label, strconv.Itoa(i)})
		}
		if err := w.WriteAll(records); err != nil {
			t.Fatal(err)
		}
		set, err := text(file.String()).Read(t.Context(), parseWants("@g|x"))
		if err != nil {
			t.Fatal(err)
		}
		g, _ := set.Get(Want{Name: "g", Labels: true})
		var got []string
		for _, code := range g.Numbers {
			got = append(got, g.Labels[int(code)])
		}
		if !slices.Equal(got, labels) {
			t.Fatalf("got %q from %q", got, file.String())
		}
	})
}
