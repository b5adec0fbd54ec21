package model

import "github.com/mcl-lang/mcl/ad"

// A store knows which write last set each element of an array. Indices are data,
// so element assignment never reaches the graph: a read is a gather from the writes.
type store struct {
	writes []ad.Value // vectors; the first is the array as it was
	latest []source
}

// A source is one element of one write.
type source struct{ write, at int32 }

func newStore(flat ad.Value) *store {
	s := &store{writes: []ad.Value{flat}, latest: make([]source, flat.Size())}
	for i := range s.latest {
		s.latest[i].at = int32(i)
	}
	return s
}

// add records a vector as a write that has set no element yet, and returns its number.
func (s *store) add(flat ad.Value) int32 {
	s.writes = append(s.writes, flat)
	return int32(len(s.writes) - 1)
}

// set makes positions[from:to] take their values from the same elements of a write.
func (s *store) set(write int32, positions []int32, from, to int) {
	for i := from; i < to; i++ {
		s.latest[positions[i]] = source{write, int32(i)}
	}
}

func (s *store) read(positions []int32) ad.Value {
	sources := make([]source, len(positions))
	for i, at := range positions {
		sources[i] = s.latest[at]
	}
	return s.assemble(sources)
}

// assemble returns a vector of the given elements. It touches no more of a write than it needs.
func (s *store) assemble(sources []source) ad.Value {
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
			if p = byWrite[write]; p == nil {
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
