package data

import (
	"regexp"
	"strings"
	"unicode/utf8"
)

// An exact label is written as spreadsheets write text that must stay as it is: ="007". A backslash before a quote
// would be taken for R's escape, and NULs for a binary file, so both are spelt as a spreadsheet would.
var (
	exactPattern = regexp.MustCompile(`^="((?:[^"]|""|"&CHAR\((?:92|0)\)&")*)"$`)
	toExact      = strings.NewReplacer(`"`, `""`, `\`, `"&CHAR(92)&"`, "\x00", `"&CHAR(0)&"`)
	fromExact    = strings.NewReplacer(`""`, `"`, `"&CHAR(92)&"`, `\`, `"&CHAR(0)&"`, "\x00")
)

// ExactLabel returns a text that is read as the given label, from a table or from JSON, even if that looks like
// a missing value, a number or a row of totals, or has outer spaces.
func ExactLabel(label string) string { return `="` + toExact.Replace(label) + `"` }

// exactLabel undoes ExactLabel, and reports whether the text has that form.
func exactLabel(text string) (label string, ok bool) {
	if !strings.HasPrefix(text, `="`) {
		return "", false
	}
	if !utf8.ValidString(text) {
		text = decode(text)
	}
	parts := exactPattern.FindStringSubmatch(text)
	if parts == nil {
		return "", false
	}
	return fromExact.Replace(parts[1]), true
}
