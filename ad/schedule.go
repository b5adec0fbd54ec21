package ad

import (
	"container/heap"
	"maps"
	"slices"
)

// A stage is a list of nodes that run together: one after another if length is 0,
// and otherwise all on one tile of their length elements before the next. Forward
// and reverse work on the same rows share a stage, and what passes between them
// never leaves the cache.
type stage struct {
	length int
	nodes  []*node
	// parts is nil unless a long stage is worth several threads.
	parts []part
}

// dataProduct reports whether n is a constant matrix times a vector.
func (n *node) dataProduct() bool {
	return n.kind == matmul && n.cols == 1 && !n.args[0].varies() && !n.zeroWins
}

// extent returns how many elements n works through, if it can take them a tile at a time.
func (n *node) extent() int {
	switch {
	case n.makesTiles():
		return n.size
	case n.kind == sum:
		return max(n.args[0].size, n.args[len(n.args)-1].size)
	case n.kind == scatter && len(n.args) == 1:
		return len(n.index)
	case n.dataProduct():
		return n.inner
	}
	return 0
}

// makesTiles reports whether each tile of n is finished before the next is begun.
func (n *node) makesTiles() bool {
	return n.kind == elementwise && !n.isBulk() || n.kind == repeat || n.kind == gather || n.dataProduct() && !n.flipA
}

// takesTiles reports whether n needs only the current tile of arg.
func (n *node) takesTiles(arg *node) bool {
	reads := n.kind == elementwise || n.kind == sum || n.kind == scatter && len(n.args) == 1 || n.dataProduct() && n.flipA
	return reads && arg.makesTiles() && arg.size == n.extent()
}

// schedule orders the nodes of a graph into stages. It does all the short work
// that it can before each long stage, so that the stage can take in the most.
func schedule(list []*node, tile int) []stage {
	s := scheduler{
		list: list, longest: 2 * tile, waiting: make([]int, len(list)), users: make([][]int, len(list)),
		long: map[int][]int{},
	}
	position := make(map[*node]int, len(list))
	for i, n := range list {
		position[n], s.waiting[i] = i, len(n.args)
		for _, arg := range n.args {
			s.users[position[arg]] = append(s.users[position[arg]], i)
		}
		if len(n.args) == 0 {
			heap.Push(&s.short, i)
		}
	}
	var stages []stage
	for len(s.short) > 0 || len(s.long) > 0 {
		if len(s.short) > 0 {
			stages = append(stages, s.shortStage())
		} else {
			stages = append(stages, s.longStage(slices.Min(slices.Collect(maps.Keys(s.long)))))
		}
	}
	return stages
}

// A scheduler knows nodes by their position in list.
type scheduler struct {
	list    []*node
	longest int   // the greatest extent that is not worth tiling
	waiting []int // arguments not yet computed
	users   [][]int
	short   positionHeap  // ready to run
	long    map[int][]int // ready to run, by extent
}

func (s *scheduler) release(user int) {
	s.waiting[user]--
	if s.waiting[user] > 0 {
		return
	}
	if extent := s.list[user].extent(); extent > s.longest {
		s.long[extent] = append(s.long[extent], user)
	} else {
		heap.Push(&s.short, user)
	}
}

func (s *scheduler) shortStage() (p stage) {
	for len(s.short) > 0 {
		i := heap.Pop(&s.short).(int)
		p.nodes = append(p.nodes, s.list[i])
		for _, user := range s.users[i] {
			s.release(user)
		}
	}
	return p
}

func (s *scheduler) longStage(length int) stage {
	var afterwards []int
	for next := 0; next < len(s.long[length]); next++ {
		i := s.long[length][next]
		for _, user := range s.users[i] {
			if s.list[user].takesTiles(s.list[i]) {
				s.release(user)
			} else {
				afterwards = append(afterwards, user)
			}
		}
	}
	p := stage{length: length}
	for _, i := range slices.Sorted(slices.Values(s.long[length])) {
		p.nodes = append(p.nodes, s.list[i])
	}
	delete(s.long, length)
	for _, user := range afterwards {
		s.release(user)
	}
	return p
}

// positionHeap yields ready nodes in depth-first order, which keeps few results alive.
type positionHeap []int

func (h positionHeap) Len() int           { return len(h) }
func (h positionHeap) Less(i, j int) bool { return h[i] < h[j] }
func (h positionHeap) Swap(i, j int)      { h[i], h[j] = h[j], h[i] }
func (h *positionHeap) Push(x any)        { *h = append(*h, x.(int)) }
func (h *positionHeap) Pop() any {
	last := (*h)[len(*h)-1]
	*h = (*h)[:len(*h)-1]
	return last
}
