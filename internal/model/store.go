package model

import (
	"slices"

	"github.com/mcl-lang/mcl/ad"
)

// A Store knows which write last set each element of an array. Indices are data,
// so element assignment never reaches the graph: a read is a gather from the writes.
type Store struct {
	writes []ad.Value // vectors; the first is the array as it was
	latest []Source
	// reads has the last long one that began at each position.
	reads map[int32]read
}

type read struct {
	sources []Source
	value   ad.Value
}

// A Source is one element of one write.
type Source struct{ write, at int32 }

// NewStore returns a store of a vector that nothing has been written to.
func NewStore(flat ad.Value) *Store {
	s := &Store{writes: []ad.Value{flat}, latest: make([]Source, flat.Size()), reads: map[int32]read{}}
	for i := range s.latest {
		s.latest[i].at = int32(i)
	}
	return s
}

// Add records a vector as a write that has set no element yet, and returns its number.
func (s *Store) Add(flat ad.Value) int32 {
	s.writes = append(s.writes, flat)
	return int32(len(s.writes) - 1)
}

// Set makes positions[from:to] take their values from the same elements of a write.
func (s *Store) Set(write int32, positions []int32, from, to int) {
	for i := from; i < to; i++ {
		s.latest[positions[i]] = Source{write, int32(i)}
	}
}

// Read returns a vector of the elements at the positions.
func (s *Store) Read(positions []int32) ad.Value {
	sources := make([]Source, len(positions))
	for i, at := range positions {
		sources[i] = s.latest[at]
	}
	const short = 4
	if len(sources) <= short {
		return s.Assemble(sources)
	}
	// A history that grows by a step builds on the last, or the graph would grow as the square of the steps.
	last := s.reads[positions[0]]
	known := len(last.sources)
	if known == 0 || known > len(sources) || !slices.Equal(last.sources, sources[:known]) {
		last.value, known = ad.Vector(), 0
	}
	value := ad.Concat(last.value, s.Assemble(sources[known:]))
	s.reads[positions[0]] = read{sources, value}
	return value
}

// Write sets the elements at the positions to those of a vector.
func (s *Store) Write(positions []int32, flat ad.Value) {
	s.Set(s.Add(flat), positions, 0, len(positions))
}

// Latest returns where the element at a position now comes from.
func (s *Store) Latest(position int32) Source { return s.latest[position] }

// Whole returns the vector as it now is.
func (s *Store) Whole() ad.Value { return s.Assemble(s.latest) }

// Assemble returns a vector of the given elements. It touches no more of a write than it needs.
func (s *Store) Assemble(sources []Source) ad.Value {
	type part struct {
		write int32
		taken []int32
		start int32
	}
	var parts []*part
	byWrite := map[int32]*part{}
	var p *part
	partOf := func(write int32) *part {
		if p == nil || p.write != write {
			p = byWrite[write]
			if p == nil {
				p = &part{write: write}
				byWrite[write], parts = p, append(parts, p)
			}
		}
		return p
	}
	order := make([]int32, len(sources))
	for i, from := range sources {
		p := partOf(from.write)
		order[i], p.taken = int32(len(p.taken)), append(p.taken, from.at)
	}
	pieces, start := make([]ad.Value, len(parts)), 0
	for i, p := range parts {
		pieces[i], p.start = s.writes[p.write].Pick(nil, p.taken, len(p.taken)), int32(start)
		start += len(p.taken)
	}
	for i, from := range sources {
		order[i] += partOf(from.write).start
	}
	return ad.Concat(pieces...).Pick(nil, order, len(order))
}
