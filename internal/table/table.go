// Package table keeps users' labels as text in tables, be they for a terminal or for a spreadsheet.
package table

import (
	"strconv"
	"strings"
	"unicode"

	"golang.org/x/text/width"
)

// Printable escapes whatever in a label a terminal would act on instead of showing.
func Printable(name string) string {
	var text strings.Builder
	for _, r := range name {
		if strconv.IsGraphic(r) {
			text.WriteRune(r)
		} else {
			text.WriteString(strings.Trim(strconv.QuoteRune(r), "'"))
		}
	}
	return text.String()
}

// Width returns how many columns of a terminal a printable text takes.
func Width(text string) (columns int) {
	for _, r := range text {
		switch kind := width.LookupRune(r).Kind(); {
		case unicode.Is(unicode.Mn, r):
		case kind == width.EastAsianWide || kind == width.EastAsianFullwidth:
			columns += 2
		default:
			columns++
		}
	}
	return columns
}

// Align sets the first column flush left and the others flush right. A row of one cell runs across the columns.
func Align(rows [][]string) string {
	widths := make([]int, len(rows[0]))
	for _, row := range rows {
		for j, cell := range row {
			if len(row) > 1 {
				widths[j] = max(widths[j], Width(cell))
			}
		}
	}
	var text strings.Builder
	for i, row := range rows {
		if i > 0 {
			text.WriteByte('\n')
		}
		text.WriteString(row[0])
		owed := widths[0] - Width(row[0])
		for j := 1; j < len(row); j++ {
			text.WriteString(strings.Repeat(" ", owed+2+widths[j]-Width(row[j])))
			text.WriteString(row[j])
			owed = 0
		}
	}
	return text.String()
}

// Shorten cuts the middle out of a text that has more than so many letters.
func Shorten(text string, most int) string {
	letters := []rune(text)
	if len(letters) <= most {
		return text
	}
	return string(letters[:most/2]) + "…" + string(letters[len(letters)-(most-1)/2:])
}
