package posterior

import (
	"cmp"
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"

	"github.com/mcl-lang/mcl/internal/table"
)

// A Category is one value of a discrete variable, with the share of the draws that have it.
type Category struct {
	Value       float64 `json:"value"`
	Probability float64 `json:"probability"`
}

const (
	mostCategories = 1000 // past which quantiles say more
	// The text has room for so many rows, which the arrays share, and so many categories in a row.
	categoryRows, categoriesPerRow = 12, 6
)

// categories counts the sorted draws, if they are whole numbers of few enough kinds.
func (r *ranking) categories() (list []Category) {
	for first := 0; first < len(r.sorted); {
		value := r.sorted[first]
		if value != math.Trunc(value) || math.Abs(value) >= 1<<52 || len(list) == mostCategories {
			return nil
		}
		end := r.countUpTo(value)
		list = append(list, Category{value + 0, float64(end-first) / float64(len(r.sorted))})
		first = end
	}
	return list
}

// categoryText lists the likeliest values of discrete variables that vary, or is empty.
// Of a long array it shows the least certain elements.
func (s Summary) categoryText(d *Draws) string {
	var text strings.Builder
	varying := s.where(func(v Variable) bool { return len(v.Categories) > 1 })
	parts := varying.byVariable(d)
	var shown Summary
	for _, part := range parts {
		array, room := part.elements, max(categoryRows/len(parts), 1)
		if len(array) > room {
			slices.SortStableFunc(array, func(a, b Variable) int { return cmp.Compare(a.certainty(), b.certainty()) })
		}
		shown = append(shown, array[:min(len(array), room)]...)
	}
	shown = shown[:min(len(shown), categoryRows)]
	width := 0
	for _, v := range shown {
		width = max(width, table.Width(table.Printable(v.Name)))
	}
	for _, v := range shown {
		name := table.Printable(v.Name)
		fmt.Fprintf(&text, "\n%s%*s  %s", name, width-table.Width(name), "", v.likeliest())
	}
	if left := len(varying) - len(shown); left > 0 {
		fmt.Fprintf(&text, "\n... %d more that vary", left)
	}
	if text.Len() == 0 {
		return ""
	}
	return "\n\nprobabilities of whole values" + text.String()
}

// certainty is the chance that two draws agree.
func (v Variable) certainty() (chance float64) {
	for _, c := range v.Categories {
		chance += c.Probability * c.Probability
	}
	return chance
}

func (v Variable) likeliest() string {
	list := slices.Clone(v.Categories)
	slices.SortStableFunc(list, func(a, b Category) int { return cmp.Compare(b.Probability, a.Probability) })
	list = list[:min(len(list), categoriesPerRow)]
	slices.SortFunc(list, func(a, b Category) int { return cmp.Compare(a.Value, b.Value) })
	var cells []string
	rest := 1.0
	for _, c := range list {
		cells = append(cells, fmt.Sprintf("%s: %.3f", strconv.FormatFloat(c.Value, 'f', -1, 64), c.Probability))
		rest -= c.Probability
	}
	if len(list) < len(v.Categories) {
		cells = append(cells, fmt.Sprintf("others: %.3f", rest))
	}
	return strings.Join(cells, "  ")
}
