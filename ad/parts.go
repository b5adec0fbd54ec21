package ad

import (
	"slices"

	"github.com/mcl-lang/mcl/internal/vec"
)

// A long stage is cut into parts that threads can take side by side. Each part adds up totals of its own, and those
// are then added in order. The cuts depend only on the program, so its results do not depend on the threads.
const (
	mostParts = 32
	// leastPartWork, in nanoseconds, is a few times what it takes to wake a thread.
	leastPartWork = 40e3
	// mostMerging is the share of a stage's work that adding up its parts may take.
	mostMerging = 0.1
	// gapBetweenParts is a page of numbers. A core prefetches that far, and would take lines that another is writing.
	gapBetweenParts = 512
)

// A span is so many elements, from the first.
type span struct{ first, length int }

// A part is some tiles of a stage.
type part struct {
	span
	// reach has the elements of each total that it adds to, and index the positions within that of each scatter.
	reach map[*node]span
	index map[*node][]int32
}

// totals returns the nodes of a long stage that each of its tiles adds to.
func (s stage) totals() []*node {
	return slices.DeleteFunc(slices.Clone(s.nodes), (*node).makesTiles)
}

// divide returns the parts of a stage, or nil if it is not worth any.
func (p *Program) divide(s stage) []part {
	work := workOf(s.nodes)
	if p.width == 1 {
		work /= narrowSaving
	}
	tiles := (s.length + p.tile() - 1) / p.tile()
	for count := min(int(work/leastPartWork), mostParts, tiles); count > 1; count /= 2 {
		parts, merged := make([]part, count), 0
		for k := range parts {
			first, end := k*tiles/count*p.tile(), min((k+1)*tiles/count*p.tile(), s.length)
			parts[k] = newPart(s, span{first, end - first})
			merged += parts[k].totalSize()
		}
		if 2*elementWork*float64(merged) < mostMerging*workOf(s.nodes) {
			rebase(s, parts)
			return parts
		}
	}
	return nil
}

// newPart finds what the tiles add to. Where rows are sorted by their groups, that is little.
func newPart(s stage, tiles span) part {
	own := part{span: tiles, reach: map[*node]span{}}
	for _, n := range s.totals() {
		own.reach[n] = span{0, n.size}
		if n.kind == scatter {
			index := n.index[tiles.first:][:tiles.length]
			own.reach[n] = span{int(slices.Min(index)), int(slices.Max(index)-slices.Min(index)) + 1}
		}
	}
	return own
}

func (p part) totalSize() (size int) {
	for _, reach := range p.reach {
		size += reach.length
	}
	return size
}

// rebase gives the parts one index for each scatter, in which each position is counted from its own part's reach.
func rebase(s stage, parts []part) {
	index := map[*node][]int32{}
	for _, n := range s.totals() {
		if n.kind == scatter {
			index[n] = slices.Clone(n.index)
		}
	}
	for k, own := range parts {
		parts[k].index = index
		for n, positions := range index {
			for i := own.first; i < own.first+own.length; i++ {
				positions[i] -= int32(own.reach[n].first)
			}
		}
	}
}

// partsSize returns the numbers that the parts of all stages need, beyond the arena.
func (p *Program) partsSize() (size int) {
	for _, s := range p.stages {
		for _, own := range s.parts {
			size += p.width * own.totalSize()
		}
	}
	return size
}

// A partMemory is what the steps of one part may write, where those of a whole stage would use the arena.
type partMemory struct {
	part
	totals map[*node][]float64
	tiles  map[int][]float64 // by their offsets in the arena
}

func (b *binder) partTile(offset int) []float64 {
	if b.part.tiles[offset] == nil {
		b.part.tiles[offset] = vec.Aligned(b.tile()*b.width + Lanes)[:b.tile()*b.width]
	}
	return b.part.tiles[offset]
}

// indexOf returns that of a scatter, for the memory that is being bound.
func (b *binder) indexOf(n *node) []int32 {
	if b.part != nil {
		return b.part.index[n]
	}
	return n.index
}

// bindParts binds a stage once for each of its parts, and then adds up their totals.
func (b *binder) bindParts(s stage) {
	b.flush(b.body)
	b.body = nil
	for len(b.partTiles) < len(s.parts) {
		b.partTiles = append(b.partTiles, map[int][]float64{})
	}
	var whole loop
	var memories []*partMemory
	for k, own := range s.parts {
		memory := &partMemory{part: own, totals: map[*node][]float64{}, tiles: b.partTiles[k]}
		for n, reach := range own.reach {
			memory.totals[n] = vec.Aligned(reach.length*b.width + gapBetweenParts)[:reach.length*b.width]
		}
		inPart := &binder{Program: b.Program, machineMemory: b.machineMemory, part: memory}
		inPart.bindTiles(s, own.span)
		inPart.flush(inPart.body)
		whole.parts, memories = append(whole.parts, inPart.loops), append(memories, memory)
	}
	b.loops = append(b.loops, whole)
	for _, n := range s.totals() {
		total := b.memory(n)
		b.clearFirst(total)
		for _, memory := range memories {
			b.addTo(total[memory.reach[n].first*b.width:], memory.totals[n])
		}
	}
}

func (b *binder) addTo(total, x []float64) {
	if b.width == Lanes {
		sums := blocks(total, 1, 0)
		b.call(vec.Call{Op: vec.Add, N: len(x) / Lanes, Dst: sums, A: sums, B: blocks(x, 1, 0)})
		return
	}
	b.code(func(_, _ int) { vec.Combine(total[:len(x)], 1, total[:len(x)], 1, x) })
}
