package ad

import (
	"math/bits"
	"slices"

	"github.com/mcl-lang/mcl/internal/vec"
)

// A layout places the results of a program in one arena, reusing what is no longer needed.
type layout struct {
	places    map[*node]place
	arenaSize int
}

type place struct {
	offset   int
	tileOnly bool // holds just the current tile
}

// owner returns the node whose memory n lies in.
func (n *node) owner() *node {
	for n.kind == slice {
		n = n.args[0]
	}
	return n
}

type allocator struct {
	*Program
	free map[int][]int // offsets, by length
	uses map[*node]int // reads of each owner that are still to come
}

func (p *Program) layOut() {
	p.places = map[*node]place{}
	a := allocator{Program: p, free: map[int][]int{}, uses: map[*node]int{}}
	for _, n := range slices.Concat(p.inputs, p.outputs) {
		a.uses[n.owner()]++
	}
	for _, stage := range p.stages {
		for _, n := range stage.nodes {
			for _, arg := range n.args {
				a.uses[arg.owner()]++
			}
		}
	}
	for _, n := range p.inputs {
		a.allocate(n, false)
	}
	for _, stage := range p.stages {
		if stage.length > 0 {
			a.longStage(stage)
			continue
		}
		for _, n := range stage.nodes {
			switch n.kind {
			case constant, input:
			case slice:
				p.places[n] = place{offset: p.places[n.args[0]].offset + n.offset*p.width}
			default:
				a.allocate(n, false)
			}
			a.finishReading(n, false)
		}
	}
	p.arenaSize += Lanes // at width 1, kernels read whole blocks from a slice that starts anywhere
}

func (a *allocator) longStage(stage stage) {
	tileUses := map[*node]int{}
	for _, n := range stage.nodes {
		for _, arg := range n.args {
			if n.takesTiles(arg) {
				tileUses[arg]++
			}
		}
	}
	var tiles []*node
	for _, n := range stage.nodes {
		if tileUses[n] == a.uses[n] {
			tiles = append(tiles, n)
		} else {
			a.allocate(n, false)
		}
	}
	for _, n := range stage.nodes {
		// An elementwise result may overwrite a tile that it is the last to read.
		a.finishReading(n, true)
		if len(tiles) > 0 && tiles[0] == n {
			a.allocate(n, true)
			tiles = tiles[1:]
		}
	}
	for _, n := range stage.nodes {
		a.finishReading(n, false)
	}
}

func (a *allocator) length(n *node, tileOnly bool) int {
	if tileOnly {
		return a.tile() * a.width
	}
	return sizeClass(vec.Padded(n.size * a.width))
}

// sizeClass rounds a length up by at most a sixteenth, so that arrays of every length can reuse each other's memory.
// One more block keeps neighbours out of the same sets of the cache.
func sizeClass(length int) int {
	step := 1 << max(bits.Len(uint(length))-5, 0)
	if step <= Lanes {
		return length
	}
	return (length+step-1)/step*step + Lanes
}

func (a *allocator) allocate(n *node, tileOnly bool) {
	length, offset := a.length(n, tileOnly), a.arenaSize
	if free := a.free[length]; len(free) > 0 {
		offset, a.free[length] = free[len(free)-1], free[:len(free)-1]
	} else {
		a.arenaSize += length
	}
	a.places[n] = place{offset, tileOnly}
}

// finishReading frees the tiles, or else the whole arrays, that n was the last to read.
func (a *allocator) finishReading(n *node, tiles bool) {
	for _, arg := range n.args {
		owner := arg.owner()
		if place := a.places[owner]; owner.varies() && place.tileOnly == tiles {
			a.uses[owner]--
			if a.uses[owner] == 0 {
				length := a.length(owner, tiles)
				a.free[length] = append(a.free[length], place.offset)
			}
		}
	}
}
