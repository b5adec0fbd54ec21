package model

import (
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/mcl-lang/mcl/stdlib"
)

// A Dim is what an axis counts. Arrays that share one line up item for item.
type Dim struct {
	// Name is that of a size, such as N. It is empty for a length that is written as a number, or is derived.
	Name   string
	Length int
	// Source says what fixed the length, if the data did.
	Source string
	// From is set if the length follows from that of another, as for N - 1, or for some of its items.
	From *Dim
	// Rows says that it counts the rows that are observed, or follows from such a Dim.
	Rows bool
	// RowPlace is set if it counts the rows of some data, and says where each is.
	RowPlace func(row int) string
	// Labelling is set if index(J) has bound it, or if it counts the columns of a design.
	*Labelling
	// Bases is set if some items are splines, and has the basis of each. The Dim is then a copy of plain, since two
	// bases may well share a size.
	Bases []*stdlib.Basis
	plain *Dim
}

// A Labelling gives each position of a Dim a label.
type Labelling struct {
	Labels []string
	// Index names the first variable whose values are these labels, and IndexAxes are its axes.
	Index     string
	IndexAxes Axes
	// Listed says that the model gives the labels. Ordered says that they are listed, or have an order of their own.
	Listed, Ordered bool
	// If the data is one group of rows, Elsewhere counts the labels that only other groups have,
	// and WholeColumns has all labels of each column that these were read from.
	Elsewhere    int
	WholeColumns [][]string
	// New counts the last labels, which only new rows have.
	New int
	// OfColumns says that the labels name the columns of a design. Aliasing is set if a declaration has examined those.
	OfColumns bool
	Aliasing  *Aliasing
}

// Trained returns the labels that the training rows had.
func (l *Labelling) Trained() []string { return l.Labels[:len(l.Labels)-l.New] }

// Derive returns a Dim whose length follows from some others, or nil if they are all nil.
// It goes back to the rows if any of them does.
func Derive(length int, from ...*Dim) *Dim {
	var root *Dim
	for _, d := range from {
		if root == nil || d.IsRows() && !root.Rows {
			root = d.Root()
		}
	}
	if root == nil {
		return nil
	}
	return &Dim{Length: length, From: root, Rows: root.Rows}
}

// Root returns the Dim that d follows from, or else d itself.
func (d *Dim) Root() *Dim {
	if d != nil && d.From != nil {
		return d.From
	}
	return d
}

// IsRows is Rows, for a Dim that may be nil.
func (d *Dim) IsRows() bool { return d != nil && d.Rows }

// IsLabelled reports whether a Dim, which may be nil, has labels.
func (d *Dim) IsLabelled() bool { return d != nil && d.Labelling != nil }

// IsColumns reports whether a Dim, which may be nil, counts the columns of a design.
func (d *Dim) IsColumns() bool { return d.IsLabelled() && d.OfColumns }

// Positional reports whether the labels are 1, 2, and so on.
func (l *Labelling) Positional() bool {
	for i, label := range l.Labels {
		if n, err := strconv.ParseFloat(label, 64); err != nil || n != float64(i+1) {
			return false
		}
	}
	return true
}

// Indexes reports whether d has labels, and the variable that holds them has the given shape.
func (d *Dim) Indexes(shape []int) bool {
	return d.IsLabelled() && slices.EqualFunc(d.IndexAxes, shape, func(own *Dim, n int) bool { return own.Length == n })
}

// Better returns the more telling of two Dims that meet on one axis. A tie goes to the first. It has the bases of both.
func Better(a, b *Dim) *Dim {
	if a != b && (a.HasBases() || b.HasBases()) {
		return Better(a.Plain(), b.Plain()).WithBases(mergedBases(a, b))
	}
	if b.weight() > a.weight() {
		return b
	}
	return a
}

func (d *Dim) weight() int {
	switch {
	case d == nil:
		return 0
	case d.Source != "" && d.Name != "":
		return 3
	case d.Rows:
		return 2
	}
	return 1
}

// Axes has the Dim of each axis of an array. It is nil where a length owes nothing to a size, or if none does.
type Axes []*Dim

// At returns the Dim of an axis.
func (a Axes) At(axis int) *Dim {
	if axis < 0 || axis >= len(a) {
		return nil
	}
	return a[axis]
}

// Filled returns a copy with an entry for each of so many axes.
func (a Axes) Filled(rank int) Axes {
	filled := make(Axes, rank)
	copy(filled, a)
	return filled
}

// Merged returns the better Dim of each axis, for two arrays of one shape.
func (a Axes) Merged(b Axes) Axes {
	switch {
	case a == nil:
		return b
	case b == nil || slices.Equal(a, b):
		return a
	}
	merged := slices.Clone(a)
	for i := range merged {
		merged[i] = Better(a[i], b.At(i))
	}
	return merged
}

// HasRows reports whether any axis counts rows.
func (a Axes) HasRows() bool { return slices.ContainsFunc(a, (*Dim).IsRows) }

// Labels returns those of each axis, or nil if none has any.
func (a Axes) Labels() [][]string {
	if !slices.ContainsFunc(a, (*Dim).IsLabelled) {
		return nil
	}
	labels := make([][]string, len(a))
	for i, d := range a {
		if d.IsLabelled() {
			labels[i] = d.Labels
		}
	}
	return labels
}

// Describe returns the type of an array in the user's words: real[J] (J = 18).
func (a Axes) Describe(shape []int) string {
	if len(shape) == 0 {
		return "a number"
	}
	var lengths, known []string
	for i, n := range shape {
		d := a.At(i)
		if d == nil || d.Name == "" {
			lengths = append(lengths, strconv.Itoa(n))
			continue
		}
		lengths = append(lengths, d.Name)
		if fact := fmt.Sprintf("%s = %d", d.Name, n); !slices.Contains(known, fact) {
			known = append(known, fact)
		}
	}
	text := "real[" + strings.Join(lengths, ", ") + "]"
	if known != nil {
		text += " (" + strings.Join(known, ", ") + ")"
	}
	return text
}
