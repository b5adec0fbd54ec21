// Package sparse factorises symmetric positive definite matrices that are mostly zeros.
//
// A [Pattern] is found once from where the entries lie. With P its order of elimination, it then gives the L for which
// L Lᵀ = P A Pᵀ, solves with L, and passes derivatives back from L to A. The numbers of A and of L are plain slices, in
// one layout. Columns of L that have the same rows form a supernode, which is worked on as a dense panel.
package sparse

import (
	"errors"
	"math"
	"slices"
)

// ErrTooDense says that a factor would have more entries than were allowed.
var ErrTooDense = errors.New("sparse: the factor is too large")

// A Pattern is the layout of a factor. It is immutable.
type Pattern struct {
	// place has the position of each row in the order of elimination. All else is in terms of positions.
	place []int32
	// supernodes ends with one that has no columns, and only marks where the lists of the last one end.
	supernodes []supernode
	owner      []int32 // the supernode of each column
	below      []int32
	updates    []update
	relative   []int32
	// work is that of a factorisation in panels, and products counts those of one by single entries.
	work, products float64
}

// A supernode is stored in row-major order: a square whose lower triangle counts, and then the rows below that.
type supernode struct {
	// Where its columns, numbers, rows below and updates begin.
	first, offset, below, updates int32
}

// An update is the part of a supernode's outer product that falls in the columns of one later supernode.
type update struct {
	target int32
	// Of the rows below the supernode, those from first up to end are columns of the target.
	first, end int32
	// relative is where a list begins that has, for each row from first on, its row in the target's panel.
	relative int32
}

// NewPattern takes the entries of one triangle of an n by n matrix. They may repeat, and the diagonal is implied.
// The factor may take up to most numbers, which must fit in an int32.
func NewPattern(n int, rows, cols []int32, most int) (*Pattern, error) {
	p := &Pattern{place: make([]int32, n)}
	neighbours := listed(n, func(add func(i, j int32)) {
		for k, i := range rows {
			add(i, cols[k])
			add(cols[k], i)
		}
	})
	for position, i := range minimumDegree(neighbours) {
		p.place[i] = int32(position)
	}
	t, ok := newTree(listed(n, func(add func(i, j int32)) {
		for k, i := range rows {
			add(max(p.place[i], p.place[cols[k]]), min(p.place[i], p.place[cols[k]]))
		}
	}), most)
	if !ok {
		return nil, ErrTooDense
	}
	moves := t.postorder()
	for i, position := range p.place {
		p.place[i] = moves[position]
	}
	later := listed(n, func(add func(i, j int32)) {
		for k, i := range rows {
			add(min(p.place[i], p.place[cols[k]]), max(p.place[i], p.place[cols[k]]))
		}
	})
	if !p.layOut(t.moved(moves).supernodes(), later, most) || !p.planUpdates(most) {
		return nil, ErrTooDense
	}
	return p, nil
}

// listed returns for each i the distinct j, other than i, that each adds with it. It calls each twice.
func listed(n int, each func(add func(i, j int32))) [][]int32 {
	counts, total := make([]int32, n), 0
	each(func(i, _ int32) {
		counts[i]++
		total++
	})
	lists, memory := make([][]int32, n), make([]int32, total)
	for i, count := range counts {
		lists[i], memory = memory[:0:count], memory[count:]
	}
	each(func(i, j int32) { lists[i] = append(lists[i], j) })
	seen := slices.Repeat([]int32{none}, n)
	for i := range int32(n) {
		seen[i] = i
		lists[i] = slices.DeleteFunc(lists[i], func(j int32) bool {
			repeats := seen[j] == i
			seen[j] = i
			return repeats
		})
	}
	return lists
}

// layOut finds the rows below each supernode: those of the matrix, and those that its children pass on.
func (p *Pattern) layOut(starts []int32, later [][]int32, most int) (fits bool) {
	count := int32(len(starts) - 1)
	p.supernodes, p.owner = make([]supernode, count+1), make([]int32, len(later))
	for s := range count {
		for j := starts[s]; j < starts[s+1]; j++ {
			p.owner[j] = s
		}
	}
	child, sibling := slices.Repeat([]int32{none}, int(count)), make([]int32, count)
	seen, size := slices.Repeat([]int32{none}, len(later)), 0
	for s := range count {
		take := func(rows []int32) {
			for _, i := range rows {
				if i >= starts[s+1] && seen[i] != s {
					seen[i], p.below = s, append(p.below, i)
				}
			}
		}
		for j := starts[s]; j < starts[s+1]; j++ {
			take(later[j])
		}
		for c := child[s]; c != none; c = sibling[c] {
			take(p.rowsBelow(c))
		}
		own := p.below[p.supernodes[s].below:]
		slices.Sort(own)
		if len(own) > 0 {
			parent := p.owner[own[0]]
			child[parent], sibling[s] = s, child[parent]
		}
		width, height := int(starts[s+1]-starts[s]), len(own)
		size += width * (width + height)
		if size > most || height*height > most {
			return false
		}
		p.work += factorWork(float64(width), float64(height))
		p.products += (math.Pow(float64(width+height), 3) - math.Pow(float64(height), 3)) / 6
		p.supernodes[s+1] = supernode{first: starts[s+1], offset: int32(size), below: int32(len(p.below))}
	}
	return true
}

// factorWork estimates the nanoseconds that one supernode takes.
func factorWork(width, height float64) float64 {
	const flopsPerNanosecond = 30
	scattering, triangles := 8+height*height/2, 3*(width-1)*(width+height)
	return scattering + triangles + width*(width*width/3+width*height+height*height)/flopsPerNanosecond
}

func (p *Pattern) planUpdates(most int) (fits bool) {
	for s := range p.count() {
		rows := p.rowsBelow(s)
		for first, end := 0, 0; first < len(rows); first = end {
			target := p.owner[rows[first]]
			for end < len(rows) && p.owner[rows[end]] == target {
				end++
			}
			p.updates = append(p.updates, update{target, int32(first), int32(end), int32(len(p.relative))})
			for _, i := range rows[first:] {
				p.relative = append(p.relative, p.rowIn(target, i))
			}
		}
		p.supernodes[s+1].updates = int32(len(p.updates))
		if len(p.relative) > most {
			return false
		}
	}
	return true
}

func (p *Pattern) count() int32 { return int32(len(p.supernodes) - 1) }

func (p *Pattern) width(s int32) int32 { return p.supernodes[s+1].first - p.supernodes[s].first }

func (p *Pattern) rowsBelow(s int32) []int32 {
	return p.below[p.supernodes[s].below:p.supernodes[s+1].below]
}

func (p *Pattern) updatesOf(s int32) []update {
	return p.updates[p.supernodes[s].updates:p.supernodes[s+1].updates]
}

// rowIn returns where a row lies in the panel of a supernode that has it.
func (p *Pattern) rowIn(s, row int32) int32 {
	if p.owner[row] == s {
		return row - p.supernodes[s].first
	}
	k, _ := slices.BinarySearch(p.rowsBelow(s), row)
	return p.width(s) + int32(k)
}

// Size returns the length of a slice that holds a matrix or its factor.
func (p *Pattern) Size() int { return int(p.supernodes[p.count()].offset) }

// Work estimates the time of a factorisation, in nanoseconds.
func (p *Pattern) Work() float64 { return p.work }

// Products returns about how many a factorisation has.
func (p *Pattern) Products() float64 { return p.products }

// Places returns the position of each row in the order of elimination. The caller must not change the list.
func (p *Pattern) Places() []int32 { return p.place }

// Index returns where in a slice the entry (i, j) or (j, i) lies, which must be one of the pattern's.
func (p *Pattern) Index(i, j int32) int32 { return p.at(p.place[i], p.place[j]) }

// Has reports whether the entry (i, j) is one of the pattern's.
func (p *Pattern) Has(i, j int32) bool {
	row, s := max(p.place[i], p.place[j]), p.owner[min(p.place[i], p.place[j])]
	_, isBelow := slices.BinarySearch(p.rowsBelow(s), row)
	return isBelow || p.owner[row] == s
}

// at is Index for positions.
func (p *Pattern) at(i, j int32) int32 {
	row, col := max(i, j), min(i, j)
	s := p.owner[col]
	return p.supernodes[s].offset + p.rowIn(s, row)*p.width(s) + col - p.supernodes[s].first
}
