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
// both as numbers and as labels.
type Want struct {
	Name   string
	Labels bool // read the values as text labels
}

// Source is somewhere that data comes from.
type Source interface {
	// Name is what messages call the source.
	Name() string
	// Read reads the source once and keeps what is wanted. It fails only for
	// faults of the whole source; see [Set.Get] for those of one column.
	Read(ctx context.Context, wants []Want) (*Set, error)
}

// Set is what was read from one source.
type Set struct {
	names   []string
	results map[Want]result
}

type result struct {
	array *Array
	err   error
}

// Names lists every column or key of the source, wanted or not.
func (s *Set) Names() []string { return slices.Clone(s.names) }

// Get returns the array for one of the wants given to Read, or nil and no
// error if the source lacks it. Repeated calls return the same Array.
func (s *Set) Get(w Want) (*Array, error) {
	r := s.results[w]
	return r.array, r.err
}
