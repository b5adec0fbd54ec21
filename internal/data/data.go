// Package data reads tables, JSON and Go values as named arrays of numbers.
//
// A caller lists the names that it may use, and a Source keeps only those.
// A fault in one column is held back until that column is asked for, so a
// file's unused columns can hold anything.
package data

import (
	"context"
	"slices"
)

// Limits on input, each refused as soon as it is passed.
const (
	maxRank   = 32       // nesting of an array
	maxValues = 1 << 27  // elements of one array
	maxNames  = 1 << 20  // columns or keys
	maxToken  = 64 << 20 // bytes in one table row or JSON string
)

// Want names a column or key that a model may use. One name may be wanted
// in several ways: as numbers, as labels and as dates.
type Want struct {
	Name   string
	Labels bool      // read the values as text labels
	Dates  DateOrder // if set, read the values as dates, in days since 1970-01-01
	// Column, if set, is the number from 1 of the column to read from a table that has none of that name,
	// or is AllColumns.
	Column int
	// Decimal is the decimal mark of a table that does not show one, or 0. All wants of a Read have the same.
	Decimal byte
}

// AllColumns wants a table that has no header as one matrix.
const AllColumns = -1

func (w Want) isNumbers() bool { return !w.Labels && w.Dates == "" }

// Source is somewhere that data comes from.
type Source interface {
	// Name is what messages call the source.
	Name() string
	// Read reads the source once and keeps what is wanted. It fails only for
	// faults of the whole source; see [Contents.Get] for those of one column.
	Read(ctx context.Context, wants []Want) (*Contents, error)
}

// Contents holds what was read from one source.
type Contents struct {
	names   []string
	results map[Want]result

	// Headless says that the source is a table with no header.
	Headless bool
	// Notes tell the user what was assumed in order to read the source.
	Notes []string
}

type result struct {
	array *Array
	err   error
}

func (c *Contents) addNote(note string) {
	if note != "" && !slices.Contains(c.Notes, note) {
		c.Notes = append(c.Notes, note)
	}
}

// Names lists every column or key of the source, wanted or not.
func (c *Contents) Names() []string { return slices.Clone(c.names) }

// Get returns the array for one of the wants given to Read, or nil and no
// error if the source lacks it. Repeated calls return the same Array.
func (c *Contents) Get(w Want) (*Array, error) {
	r := c.results[w]
	return r.array, r.err
}
