package formats

import (
	"archive/zip"
	"bytes"
	"fmt"
	"io"
	"maps"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/mcl-lang/mcl/internal/data"
)

func zipOf(parts map[string]string) []byte {
	var file bytes.Buffer
	archive := zip.NewWriter(&file)
	for _, name := range slices.Sorted(maps.Keys(parts)) {
		w, _ := archive.Create(name) // a buffer cannot fail
		_, _ = io.WriteString(w, parts[name])
	}
	_ = archive.Close()
	return file.Bytes()
}

type testSheet struct{ rows, after, state string }

// sheetOf takes rows with commas between the cells. A cell is a number, a text, or the XML of a cell.
func sheetOf(rows ...string) (sheet testSheet) {
	for _, row := range rows {
		sheet.rows += "<row>"
		for cell := range strings.SplitSeq(row, ",") {
			if _, err := strconv.ParseFloat(cell, 64); err == nil {
				cell = "<c><v>" + cell + "</v></c>"
			} else if !strings.HasPrefix(cell, "<") {
				cell = `<c t="inlineStr"><is><t>` + strings.ReplaceAll(cell, ";", ",") + "</t></is></c>"
			}
			sheet.rows += cell
		}
		sheet.rows += "</row>"
	}
	return sheet
}

func (s testSheet) merged(cells string) testSheet {
	s.after = `<mergeCells><mergeCell ref="` + cells + `"/></mergeCells>`
	return s
}

func (s testSheet) hidden() testSheet {
	s.state = `state="hidden"`
	return s
}

// workbookOf names its sheets s1, s2 and so on. Style 1 is a date, and 2 is in minutes and seconds.
func workbookOf(sheets ...testSheet) []byte {
	const (
		space = `xmlns="http://schemas.openxmlformats.org/spreadsheetml/2006/main"`
		links = "http://schemas.openxmlformats.org/officeDocument/2006/relationships"
	)
	link := func(id, kind, target string) string {
		return fmt.Sprintf(`<Relationship Id="%s" Type="%s/%s" Target="%s"/>`, id, links, kind, target)
	}
	linksOf := func(all string) string {
		return `<Relationships xmlns="http://schemas.openxmlformats.org/package/2006/relationships">` +
			all + "</Relationships>"
	}
	parts := map[string]string{
		"_rels/.rels": linksOf(link("b", "officeDocument", "xl/workbook.xml")),
		"xl/sharedStrings.xml": "<sst " + space + "><si><r><t>in </t></r><r><t>runs</t></r>" +
			"<rPh><t>sound</t></rPh></si><si><t>a_x005F_x0041_b</t></si></sst>",
		"xl/styles.xml": "<styleSheet " + space +
			`><cellXfs><xf numFmtId="0"/><xf numFmtId="14"/><xf numFmtId="45"/></cellXfs></styleSheet>`,
	}
	list, targets := "", link("t", "sharedStrings", "sharedStrings.xml")
	for i, sheet := range sheets {
		name := "s" + strconv.Itoa(i+1)
		list += fmt.Sprintf(`<sheet name="%s" sheetId="%d" r:id="%[1]s" %[3]s/>`, name, i+1, sheet.state)
		targets += link(name, "worksheet", "worksheets/"+name+".xml")
		parts["xl/worksheets/"+name+".xml"] = "<worksheet " + space + "><sheetData>" + sheet.rows + "</sheetData>" +
			sheet.after + "</worksheet>"
	}
	parts["xl/_rels/workbook.xml.rels"] = linksOf(targets)
	parts["xl/workbook.xml"] = "<workbook " + space + ` xmlns:r="` + links + `"><sheets>` + list +
		`</sheets><calcPr fullCalcOnLoad="1"/></workbook>`
	return zipOf(parts)
}

func TestCellsOfBothEpochs(t *testing.T) {
	for _, file := range []string{"from1900.xlsx", "from1904.xlsx"} {
		for wants, shows := range map[string]string{
			"@site|share|truth": `["a" "a" "#1 farm"] [0.123456789012345 1.234 3] [1 0 1]`,
			"@day":              `["2024-01-31" "2024-01-31T12:30:00" "1904-03-01"]`,
			"@clock|@span":      `["01:02:03" "00:00:00" ""] ["36:00:00" "" ""]`,
			"day":               `error: "2024-01-31" is not a number`,
			"formula":           `error: row 4, column "formula": the formula has no saved value`,
			"@error":            `error: row 5, column "error": the cell holds the error "#DIV/0!"`,
		} {
			expect(t, file+" "+wants, read(fixture(t, file), wants), shows)
		}
	}
}

func TestSheets(t *testing.T) {
	date := func(days string) string { return `<c s="1"><v>` + days + "</v></c>" }
	for name, c := range map[string]struct {
		sheet        testSheet
		wants, shows string
	}{
		"titles and gaps": {sheetOf("", ",Trial", ",By,Ann", "", ",x,y", ",1,2", " ", ",# wet", ",3,4,,note"),
			"x|y", "[1 3] [2 4]"},
		"place": {sheetOf("Trial", "", "x,y", "1,2", "", "4o,3"), "x", `error: row 6, column "x": "4o"`},
		"totals": {
			sheetOf("g,y", "a,1", "b,2", "Total,3"), "y", "error: row 4: this looks like a row of totals",
		},
		"units":           {sheetOf("x,y", "mg,s", "1,2", "3,4"), "y", "error: row 2: this looks like a row of units"},
		"repeated header": {sheetOf("x,y", "1,2", "x,y", "3,4"), "@y", "error: row 3: the header is repeated"},
		"no header":       {sheetOf("1,2", "3,4"), "y", "error: no header"},
		"full precision":  {sheetOf("x", "0.30000000000000004", "1E-320"), "x", "[0.30000000000000004 1e-320]"},
		"numbers as text": {sheetOf("x,y", "1.234,1;5", "2.345,2;5"), "x|y", "[1.234 2.345] [1.5 2.5]"},
		"numeric labels":  {sheetOf("g", "0.10000000000000001", "1E5"), "@g", `["0.1" "100000"]`},
		"shared strings": {sheetOf("g", `<c t="s"><v>0</v></c>`, `<c t="s"><v>1</v></c>`),
			"@g", `["in runs" "a_x0041_b"]`},
		"absent string": {sheetOf("g", `<c t="s"><v>2</v></c>`), "@g", "error: damaged"},
		"saved formulas": {sheetOf("x,y", "<c><f>1+1</f><v>2</v></c>,1", `<c t="str"><f>""</f><v/></c>,1`),
			"x", "[2 NaN]"},
		"placeholder": {sheetOf("x", "1", "<c><f>1+1</f><v>0</v></c>"), "x", "error: no saved value"},
		"early dates": {sheetOf("d", date("1"), date("59"), date("61")),
			"@d", `["1900-01-01" "1900-02-28" "1900-03-01"]`},
		"false leap day": {sheetOf("d", date("60")), "@d", "error: no 29 February"},
		"negative date":  {sheetOf("d", date("-3")), "@d", "error: is none"},
		"rounded time":   {sheetOf("d", date("45322.999999999")), "@d", `["2024-02-01"]`},
		"minutes":        {sheetOf("d", `<c s="2"><v>0.001</v></c>`), "@d", `["00:01:26.4"]`},
		"ISO date":       {sheetOf("d", `<c t="d"><v>2024-01-31T00:00:00Z</v></c>`), "@d", `["2024-01-31"]`},
		"merged down":    {sheetOf("g,y", "a,1", "", ",2", "b,3").merged("A2:A4"), "@g|y", `["a" "a" "b"] [1 2 3]`},
		"merged across": {sheetOf("x,y", "1,2", "3").merged("A3:B3"),
			"y", "error: row 3, column \"y\": the cell is merged"},
		"broken XML":    {testSheet{rows: sheetOf("x", "1").rows + "<row><c><v>2</c></row>"}, "x", "error: damaged"},
		"rows unsorted": {sheetOf("x", `<c r="A9"><v>1</v></c>`, `<c r="A3"><v>1</v></c>`), "x", "error: damaged"},
	} {
		expect(t, name, read(workbookOf(c.sheet), c.wants), c.shows)
	}
}

func TestSheetsAreReadByPositionAndWithADecimalMark(t *testing.T) {
	second, all := data.Want{Name: "2", Column: 2}, data.Want{Name: "all", Column: data.AllColumns}
	for name, c := range map[string]struct {
		sheets []testSheet
		want   data.Want
		shows  string
	}{
		"no header":    {[]testSheet{sheetOf("", "1.5,2", "", "3,4.5")}, second, "[2 4.5]"},
		"header":       {[]testSheet{sheetOf("x,y", "1.5,2", "3,4.5")}, second, "[2 4.5]"},
		"title":        {[]testSheet{sheetOf("Trial", "1.5,2", "3,4.5", "5,6")}, second, "[2 4.5 6]"},
		"matrix":       {[]testSheet{sheetOf("Notes"), sheetOf("1.5,2", "3,4.5")}, all, "[1.5 2 3 4.5]"},
		"one column":   {[]testSheet{sheetOf("1.5", "3")}, all, "[1.5 3]"},
		"either sheet": {[]testSheet{sheetOf("x,y", "1,2"), sheetOf("3,4")}, second, "error: name the one to read"},
		"stated comma": {[]testSheet{sheetOf("x", "1.234", "2;345")},
			data.Want{Name: "x", Decimal: ','}, "[1.234 2.345]"},
	} {
		expect(t, name, showWants(sourceOf(asFile(workbookOf(c.sheets...)), ""), c.want), c.shows)
	}
}

func TestASheetIsChosenOnlyIfNoOtherCouldBeMeant(t *testing.T) {
	first, second := sheetOf("x,y", "1,2"), sheetOf("x", "3")
	notes := sheetOf("Exported by Ann", "on Monday")
	for name, c := range map[string]struct {
		sheets       []testSheet
		named, shows string
	}{
		"among notes": {[]testSheet{notes, {}, first, notes}, "", "[1] [2]"},
		"two with data": {[]testSheet{first, second}, "",
			`error: ["s1" "s2"] each have columns that the model reads; name the one to read, as in "f#s1"`},
		"named":           {[]testSheet{second, first}, "S2", "[1] [2]"},
		"wrongly named":   {[]testSheet{first}, "s2", `error: no sheet "s2": it has ["s1"]`},
		"beside a hidden": {[]testSheet{second.hidden(), first}, "", "[1] [2]"},
		"only hidden":     {[]testSheet{notes, first.hidden()}, "", "error: only in hidden sheets"},
		"hidden, named":   {[]testSheet{second, first.hidden()}, "s2", "[1] [2]"},
		"none with data":  {[]testSheet{notes, notes}, "", "error: none of the sheets"},
		"all empty":       {[]testSheet{{}}, "", "error: no visible sheet with values"},
	} {
		expect(t, name, show(sourceOf(asFile(workbookOf(c.sheets...)), c.named), "x|y"), c.shows)
	}
}

func TestAWorkbookPastTheLimitIsNotUnpacked(t *testing.T) {
	var file bytes.Buffer
	archive := zip.NewWriter(&file)
	header := zip.FileHeader{Name: "xl/workbook.xml", UncompressedSize64: maxHeld + 1}
	if _, err := archive.CreateRaw(&header); err != nil {
		t.Fatal(err)
	}
	if err := archive.Close(); err != nil {
		t.Fatal(err)
	}
	expect(t, "large", read(file.Bytes(), "x"), "error: limit of 1 GB")
}
