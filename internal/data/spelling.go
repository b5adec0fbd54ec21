package data

import (
	"math"
	"strings"
	"unicode"
)

// spelling is a number as a person or a spreadsheet wrote it.
type spelling struct {
	value    float64
	mark     byte // the decimal mark that it shows or implies, or 0
	grouped  bool // the other mark separates thousands, as in 1,234.5
	doubtful bool // like 1,234: value takes the mark as decimal, but it may not be
}

// spell reads a number in any notation. Few need decoding, which is slow.
func spell(raw []byte) (spelling, bool) {
	if s, ok := spellText(string(raw)); ok {
		return s, true
	}
	return spellText(decode(string(raw)))
}

func spellText(text string) (spelling, bool) {
	text = strings.Replace(text, "−", "-", 1)
	switch {
	case isAnyOf(text, "true"):
		return spelling{value: 1}, true
	case isAnyOf(text, "false"):
		return spelling{value: 0}, true
	case isAnyOf(text, "inf", "+inf", "infinity", "+infinity"):
		return spelling{value: math.Inf(1)}, true
	case isAnyOf(text, "-inf", "-infinity"):
		return spelling{value: math.Inf(-1)}, true
	case !strings.ContainsAny(text, "0123456789"):
		return spelling{}, false
	}
	for _, mark := range []byte{0, '.', ','} {
		if value, ok := parseNumber([]byte(text), mark); ok {
			return spelling{value: value, mark: mark, doubtful: mark != 0 && isGrouped(text, string(mark))}, true
		}
	}
	for _, mark := range []byte{'.', ','} {
		whole, fraction, hasFraction := strings.Cut(text, string(mark))
		for _, gap := range []string{",", ".", " ", "\u00a0", "\u202f", "'", "’"} {
			if !isGrouped(whole, gap) {
				continue
			}
			value, ok := parseNumber([]byte(strings.ReplaceAll(whole, gap, "")+"."+fraction), '.')
			s := spelling{value: value, grouped: gap == "," || gap == "."}
			if s.grouped || hasFraction {
				s.mark = mark
			}
			if ok {
				return s, true
			}
		}
	}
	return spelling{}, false
}

// isGrouped reports whether text is a whole number with gap between its thousands.
func isGrouped(text, gap string) bool {
	if !strings.Contains(text, gap) {
		return false
	}
	first := true
	for group := range strings.SplitSeq(strings.TrimLeft(text, "+-"), gap) {
		fits := len(group) == 3
		if first {
			fits = len(group) >= 1 && len(group) <= 3 && group[0] != '0'
		}
		first = false
		if !fits || strings.Trim(group, "0123456789") != "" {
			return false
		}
	}
	return true
}

func isNumber(cell []byte) bool {
	_, point := parseNumber(cell, '.')
	_, comma := parseNumber(cell, ',')
	return point || comma
}

// isMissing reports whether text is how some program writes a missing value.
func isMissing(text string) bool {
	switch text {
	case "", "NA", "N/A", "n/a", "#N/A", "<NA>", "NaN", "nan", "NAN", "NULL", "null", `\N`:
		return true
	}
	return false
}

// isMissingNumber adds the forms that would be fair labels, such as "None".
func isMissingNumber(text string) bool {
	return isMissing(text) || isAnyOf(text, "na", "n/a", "n.a.", "nan", "-nan", "null", "none", "missing", ".", "?",
		"-", "–", "—")
}

// isAnyOf reports whether text is one of the words, in any case.
func isAnyOf(text string, words ...string) bool {
	for _, word := range words {
		if len(word) == len(text) && strings.EqualFold(word, text) {
			return true
		}
	}
	return false
}

// advice suggests the fix for a text that stands where a number should.
func advice(text string) string {
	hasDigit := strings.ContainsFunc(text, unicode.IsDigit)
	switch {
	case isDate([]byte(text)):
		return "declare a column of dates as date[N]"
	case strings.HasPrefix(text, "#"):
		return "mend the spreadsheet's formula, or write NA if the value is missing"
	case hasDigit && strings.ContainsAny(text, "%$€£¥"):
		return "save the column as plain numbers, without percent or currency signs"
	case hasDigit && (strings.HasPrefix(text, "(") || strings.HasSuffix(text, "-")):
		return "write a negative number with the minus sign first"
	case hasDigit:
		return "correct it, or write NA if the value is missing"
	}
	return "write NA if the value is missing, or declare labels as index(J)"
}
