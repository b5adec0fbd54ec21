package data

import (
	"cmp"
	"errors"
	"regexp"
	"slices"
	"strings"
)

// SortLabels returns the distinct labels among texts, and reports whether they have an order of their own: they are
// numbers, or dates, or differ only in a number. Other labels are sorted as text, which means nothing.
func SortLabels(texts []string) (sorted []string, ordered bool) {
	labels := slices.Compact(slices.Sorted(slices.Values(texts)))
	keys := sortKeys(labels)
	if keys == nil {
		return labels, len(labels) == 0
	}
	places := make([]int, len(labels))
	for i := range places {
		places[i] = i
	}
	slices.SortStableFunc(places, func(a, b int) int { return cmp.Compare(keys[a], keys[b]) })
	for _, i := range places {
		sorted = append(sorted, labels[i])
	}
	return sorted, true
}

// sortKeys returns a number for each label by which they are in order, or nil if they have none.
func sortKeys(labels []string) []float64 {
	if keys := numberKeys(labels); keys != nil {
		return keys
	}
	keys, err := dateKeys(labels)
	if errors.Is(err, errNoDate) || errors.Is(err, errClock) {
		keys = numberedKeys(labels)
	}
	// Neither of "Day 1" and "Day 01" comes first.
	if len(slices.Compact(slices.Sorted(slices.Values(keys)))) < len(labels) {
		return nil
	}
	return keys
}

func numberKeys(labels []string) (keys []float64) {
	for _, label := range labels {
		value, ok := parseNumber([]byte(label), '.')
		if !ok {
			return nil
		}
		keys = append(keys, value)
	}
	return keys
}

func dateKeys(labels []string) (keys []float64, err error) {
	dates := newDateReader(AnyOrder)
	for i, label := range labels {
		days, err := dates.read(label, i)
		if err != nil {
			return nil, err
		}
		keys = append(keys, days)
	}
	if _, err := dates.settle(keys); err != nil {
		return nil, err
	}
	return keys, nil
}

// numberInText takes a minus for a sign only at the start of a word, so not in "plot-3".
var numberInText = regexp.MustCompile(`(?:\B[-−+])?\d+(?:[.,]\d+)*`)

// numberedKeys ranks labels that are one text around their numbers. Where several numbers vary, they must rise
// together, as in "10-19" and "20-29", or run from the greater unit to the less, as in "2023 Q4" and "9:30".
func numberedKeys(labels []string) []float64 {
	var template string
	numbers := make([][]float64, len(labels))
	for i, label := range labels {
		own := fold(numberInText.ReplaceAllString(label, "0"))
		if i > 0 && own != template {
			return nil
		}
		template = own
		for _, text := range numberInText.FindAllString(label, -1) {
			s, ok := spellText(text)
			if !ok || s.doubtful && s.mark == ',' {
				return nil
			}
			numbers[i] = append(numbers[i], s.value)
		}
	}
	sorted := slices.SortedFunc(slices.Values(numbers), slices.Compare)
	isClock := template == "0:0" || template == "0:0:0"
	if areVersions(labels) || !riseTogether(sorted) && !isClock && !startWithYears(sorted) {
		return nil
	}
	keys := make([]float64, len(labels))
	for i, own := range numbers {
		place, _ := slices.BinarySearchFunc(sorted, own, slices.Compare)
		keys[i] = float64(place)
	}
	return keys
}

func riseTogether(sorted [][]float64) bool {
	for i := 1; i < len(sorted); i++ {
		for k, number := range sorted[i] {
			if number < sorted[i-1][k] {
				return false
			}
		}
	}
	return true
}

func startWithYears(numbers [][]float64) bool {
	return !slices.ContainsFunc(numbers, func(own []float64) bool { return !isYear(own[0]) })
}

func isYear(x float64) bool { return x >= 1800 && x < 2200 && x == float64(int(x)) }

// areVersions reports whether the labels are like "v1.9" and "v1.10", whose points do not mark decimals.
func areVersions(labels []string) bool {
	short, padded := false, false
	for _, label := range labels {
		for _, text := range numberInText.FindAllString(label, -1) {
			_, fraction, _ := strings.Cut(text, ".")
			short = short || len(fraction) == 1
			padded = padded || len(fraction) == 2 && fraction[1] == '0'
		}
	}
	return short && padded
}
