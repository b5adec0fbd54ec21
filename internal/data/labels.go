package data

import (
	"cmp"
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"
)

// label is one of the distinct texts of a column.
type label struct {
	text  string
	value float64 // if all of the column's labels are numbers
	code  int
}

func compareLabels(a, b label) int {
	return cmp.Or(cmp.Compare(a.value, b.value), strings.Compare(a.text, b.text), a.code-b.code)
}

// sortLabels returns the column's labels as [SortLabels] does, and turns each of codes into a position among them.
func (c *column) sortLabels(codes []float64) (sorted []string, ordered bool) {
	labels := c.presentLabels()
	slices.SortFunc(labels, compareLabels)
	texts := make([]string, len(labels))
	for i, l := range labels {
		texts[i] = l.text
		// 1.1 and 1.10 may be one dose or two plots.
		if i > 0 && l.value != math.Floor(l.value) && l.text != labels[i-1].text &&
			strings.TrimRight(l.text, "0") == strings.TrimRight(labels[i-1].text, "0") {
			c.fail(slices.Index(codes, float64(l.code)), "%s and %s could be one label or two; "+
				"write them alike, or put a letter before each", excerpt(labels[i-1].text), excerpt(l.text))
			return nil, false
		}
	}
	sorted, ordered = SortLabels(texts)
	positionOf := positionsOf(sorted)
	positions := slices.Repeat([]float64{math.NaN()}, len(c.labels))
	for _, l := range labels {
		positions[l.code] = positionOf[l.text]
	}
	for i, code := range codes {
		if !math.IsNaN(code) {
			codes[i] = positions[int(code)]
		}
	}
	return sorted, ordered
}

func positionsOf(labels []string) map[string]float64 {
	positions := make(map[string]float64, len(labels))
	for i, label := range labels {
		positions[label] = float64(i)
	}
	return positions
}

// lookalikes warns of the first two labels that differ only in case, width or
// a full stop. They stay apart, as genotypes such as Aa and aa must.
func (a *Array) lookalikes() string {
	seen := make(map[string]string, len(a.Labels))
	for i, text := range a.Labels {
		key := strings.TrimSuffix(fold(text), ".")
		if other, found := seen[key]; found {
			return fmt.Sprintf("%s: %s and %s are taken as different labels; if they are one, write them alike",
				a.Place(slices.Index(a.Numbers, float64(i))), excerpt(text), excerpt(other))
		}
		seen[key] = text
	}
	return ""
}

// presentLabels lists the texts that do not stand for a missing value. If all
// are numbers, they come with their values and in their plain spelling.
func (c *column) presentLabels() []label {
	var texts, numbers []label
	words, read := false, cellText
	if c.typed {
		read = trimmed
	}
	for raw, code := range c.labels {
		if text, ok := exactLabel(raw); ok {
			texts, words = append(texts, label{text: text, code: code}), true
			continue
		}
		text := read(raw)
		missing := isMissing(text)
		if !missing || c.typed && text != "" {
			texts = append(texts, label{text: text, code: code})
		}
		if missing || words {
			continue
		}
		if cmp.Or(c.mark, c.stated) == ',' {
			text = strings.Replace(text, ",", ".", 1)
		}
		value, ok := parseNumber([]byte(text), '.')
		words = !ok
		if ok {
			numbers = append(numbers, label{plainSpelling(text, value), value, code})
		}
	}
	if words {
		return texts
	}
	return numbers
}

// plainSpelling undoes what programs do to a numeric label: pandas writes 1 as
// 1.0, and R writes 100000 as 1e+05. Codes such as 007 and 2E4, and IDs too long
// for a float64, keep their digits.
func plainSpelling(text string, value float64) string {
	if strings.ContainsAny(text[1:], "+-") && math.Abs(value) < 1<<53 {
		return strconv.FormatFloat(value, 'f', -1, 64)
	}
	if whole, fraction, _ := strings.Cut(text, "."); whole != "" && strings.Trim(fraction, "0") == "" {
		return whole
	}
	return text
}
