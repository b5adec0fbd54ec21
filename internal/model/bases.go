package model

import (
	"slices"

	"github.com/mcl-lang/mcl/stdlib"
)

// The methods here all take a Dim that may be nil.

// HasBases reports whether some items are splines.
func (d *Dim) HasBases() bool { return d != nil && d.Bases != nil }

// Plain returns the Dim without its bases.
func (d *Dim) Plain() *Dim {
	if d.HasBases() {
		return d.plain
	}
	return d
}

// WithBases returns the Dim with these bases in place of its own.
func (d *Dim) WithBases(bases []*stdlib.Basis) *Dim {
	d = d.Plain()
	if !slices.ContainsFunc(bases, func(b *stdlib.Basis) bool { return b != nil }) {
		return d
	}
	with := Dim{Length: len(bases)}
	if d != nil {
		with = *d
	}
	with.From, with.Bases, with.plain = d.Root(), bases, d
	return &with
}

// BasesAt returns those of some items, which count from 0, or nil if there are none.
func (d *Dim) BasesAt(items []int) (bases []*stdlib.Basis) {
	if d.HasBases() {
		for _, item := range items {
			bases = append(bases, d.Bases[item])
		}
	}
	return bases
}

// mergedBases is for two Dims of which at least one has some.
func mergedBases(a, b *Dim) []*stdlib.Basis {
	if !a.HasBases() {
		return b.Bases
	}
	if !b.HasBases() || len(a.Bases) != len(b.Bases) {
		return a.Bases
	}
	merged := make([]*stdlib.Basis, len(a.Bases))
	for i, basis := range a.Bases {
		merged[i] = basis.Merged(b.Bases[i])
	}
	return merged
}
