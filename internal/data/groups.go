package data

import (
	"context"
	"fmt"
	"math"
	"slices"
)

// A Group is the rows that have one label in some column.
type Group struct {
	Label string
	// Rows counts them, over all sources.
	Rows int
	// Sources stand for those that were split, and answer the same wants.
	Sources []Source
}

// Split reads the sources once, and divides their rows by the labels in a column. In a source that has the column,
// each array with as many rows is divided, and any of the named sizes that states that number becomes the group's.
// All else is shared. The groups are those of the source with most rows, in the order of their labels.
func Split(ctx context.Context, sources []Source, wants []Want, sizes []string, column string) ([]Group, error) {
	by := Want{Name: column, Labels: true}
	if len(wants) > 0 {
		by.Decimal = wants[0].Decimal
	}
	if !slices.Contains(wants, by) {
		wants = append(slices.Clone(wants), by)
	}
	var longest *Array
	var names []string
	wholes := make([]*whole, len(sources))
	for i, source := range sources {
		contents, err := source.Read(ctx, wants)
		if err != nil {
			return nil, err
		}
		key, err := contents.Get(by)
		if err != nil {
			return nil, err
		}
		wholes[i] = &whole{name: source.Name(), contents: contents, sizes: sizes}
		names = append(names, contents.names...)
		if key == nil {
			continue
		}
		if err := wholes[i].divide(key); err != nil {
			return nil, err
		}
		if longest == nil || len(key.Numbers) > len(longest.Numbers) {
			longest = key
		}
	}
	if longest == nil {
		return nil, fmt.Errorf("the data has no column %q to group by: it has %q", column, names[:min(len(names), 20)])
	}
	groups := make([]Group, len(longest.Labels))
	for i, label := range longest.Labels {
		groups[i].Label = label
		for _, w := range wholes {
			groups[i].Rows += len(w.rows[label])
			groups[i].Sources = append(groups[i].Sources, part{w, label})
		}
	}
	return groups, nil
}

// A whole is a source that has been read.
type whole struct {
	name     string
	contents *Contents
	sizes    []string
	length   int
	rows     map[string][]int // by label; nil if the source lacks the column
}

func (w *whole) divide(key *Array) error {
	if len(key.Shape) != 1 || key.Shape[0] == 0 {
		return fmt.Errorf("%s: to group by %q, it must be a list with a label for each row", w.name, key.Name)
	}
	w.length, w.rows = key.Shape[0], map[string][]int{}
	for row, code := range key.Numbers {
		if math.IsNaN(code) {
			return fmt.Errorf("%s: the label is missing, so the row is in no group", key.Place(row))
		}
		w.rows[key.Labels[int(code)]] = append(w.rows[key.Labels[int(code)]], row)
	}
	return nil
}

// A part is one group's view of a source.
type part struct {
	*whole
	label string
}

func (p part) Name() string { return p.name }

func (p part) Read(context.Context, []Want) (*Contents, error) {
	if p.rows == nil {
		return p.contents, nil
	}
	contents, rows := new(*p.contents), p.rows[p.label]
	contents.results = map[Want]result{}
	for want, r := range p.contents.results {
		switch a := r.array; {
		case a == nil:
		case len(a.Shape) > 0 && a.Shape[0] == p.length:
			r.array = a.take(rows)
		case len(a.Shape) == 0 && want.isNumbers() && a.Numbers[0] == float64(p.length) &&
			slices.Contains(p.sizes, want.Name):
			r.array = new(*a)
			r.array.Numbers = []float64{float64(len(rows))}
		}
		contents.results[want] = r
	}
	return contents, nil
}

// take returns some rows of a, with only the labels that they use.
func (a *Array) take(rows []int) *Array {
	b, width := *a, len(a.Numbers)/a.Shape[0]
	b.Shape, b.Numbers = append([]int{len(rows)}, a.Shape[1:]...), make([]float64, 0, len(rows)*width)
	for _, row := range rows {
		b.Numbers = append(b.Numbers, a.Numbers[row*width:][:width]...)
	}
	if a.lines == nil {
		b.rows = rows
	} else {
		b.lines = &lineIndex{}
		for i, row := range rows {
			b.lines.add(i, a.lines.of(row))
		}
	}
	if a.Labels == nil {
		return &b
	}
	b.Labels, b.AllLabels = nil, a.Labels
	for _, code := range slices.Compact(slices.Sorted(slices.Values(b.Numbers))) {
		if !math.IsNaN(code) {
			b.Labels = append(b.Labels, a.Labels[int(code)])
		}
	}
	if !a.Ordered {
		b.Labels, b.Ordered = SortLabels(b.Labels)
	}
	codes := positionsOf(b.Labels)
	for i, code := range b.Numbers {
		if !math.IsNaN(code) {
			b.Numbers[i] = codes[a.Labels[int(code)]]
		}
	}
	return &b
}
