package ad

import (
	"cmp"
	"slices"
)

// Limits past which unrolling a loop is as good as a scan.
const (
	maxSources = 16
	maxColumns = 50_000
)

// nearLag is the greatest for which a chain of carries, which only pass a state on, costs less than a tap.
const nearLag = 4

// columns turns a cycle of unknowns into a scan. It reads each node on the cycle
// as a table with a row for each step, and builds its columns: vectors over the
// steps, in which only elementwise work depends on the carries.
type columns struct {
	loop        *Loop
	steps       int
	rowIndexes  map[*Loop]*rowIndex
	unknowns    []*node
	definitions map[*node]*node
	inside      map[*node]bool
	checked     map[cell]bool
	built       map[cell]*node
	carries     []*carry
	carried     map[cell]*carry
	taps        []tap
	failed      bool
}

// A rowIndex says which steps have a row in a table. Work under a condition on data lacks
// some, and at those its columns hold numbers that nothing reads.
type rowIndex struct {
	steps []int32 // of each row
	rows  []int32 // of each step, or of one that stands in for it
}

// A cell is column k of a node, as it was lag steps ago.
type cell struct {
	node     *node
	rowIndex *rowIndex
	k, lag   int
}

type carry struct {
	cell
	number   int32
	previous *node // stands for the states before each step
	first    *node
}

func newColumns(loop *Loop, unknowns []*node, definitions map[*node]*node) *columns {
	every := table(loop.Len(), func(t int) int { return t })
	c := &columns{
		loop: loop, steps: loop.Len(), rowIndexes: map[*Loop]*rowIndex{loop: {every, every}}, unknowns: unknowns,
		definitions: map[*node]*node{}, checked: map[cell]bool{}, built: map[cell]*node{}, carried: map[cell]*carry{},
	}
	roots := settle(lookUp(definitions, unknowns)...)
	for i, u := range unknowns {
		c.definitions[u] = roots[i]
	}
	c.inside = dependents(orderBy(pendingArgs, roots), unknowns)
	return c
}

// solve gives the unknowns their solutions, if the cycle has the form of a scan.
func (c *columns) solve() bool {
	reads := make([]*node, len(c.unknowns))
	for i, u := range c.unknowns {
		reads[i] = c.interleaved(u, c.column)
	}
	var previous, next, first []*node
	for i := 0; i < len(c.carries) && !c.failed; i++ {
		later := c.carries[i].cell
		later.lag--
		previous, next = append(previous, c.carries[i].previous), append(next, c.column(later))
	}
	if c.failed {
		return false
	}
	if len(c.carries) > 0 {
		for _, carry := range c.carries {
			first = append(first, cmp.Or(carry.first, number(0)))
		}
		states := scanned(previous, c.taps, next, first, false)
		r := recurrence{steps: c.steps, carries: previous, taps: c.taps}
		reads = substitute(reads, r.states(), r.statesIn(states))
		c.reuse(r.views(states, 1, c.steps))
	}
	for i, u := range c.unknowns {
		u.solution = reads[i]
	}
	return true
}

// reuse lets nodes that are carried whole take their values from the scan.
func (c *columns) reuse(after []*node) {
	states := map[*node][]*node{}
	for i, carry := range c.carries {
		if carry.lag == 1 {
			if states[carry.node] == nil {
				states[carry.node] = make([]*node, c.width(carry.node, carry.rowIndex))
			}
			states[carry.node][carry.k] = after[i]
		}
	}
	for n, columns := range states {
		if !slices.Contains(columns, nil) {
			n.solution = c.interleaved(n, func(at cell) *node { return columns[at.k] })
		}
	}
}

// rowIndexOf returns the steps at which a node on the cycle exists.
func (c *columns) rowIndexOf(n *node) *rowIndex {
	for n.loop == nil && n.kind == elementwise {
		n = n.args[max(0, slices.IndexFunc(n.args, func(arg *node) bool { return c.inside[arg] }))]
	}
	if around(n.loop, c.loop) != c.loop {
		return c.rowIndexes[c.loop]
	}
	if c.rowIndexes[n.loop] == nil {
		r := &rowIndex{slices.Compact(n.loop.Owners(c.loop)), make([]int32, c.steps)}
		for row, t := range r.steps {
			r.rows[t] = int32(row)
		}
		c.rowIndexes[n.loop] = r
		if len(r.steps) == c.steps {
			c.rowIndexes[n.loop] = c.rowIndexes[c.loop]
		}
	}
	return c.rowIndexes[n.loop]
}

func (c *columns) width(n *node, r *rowIndex) int {
	width := n.size / len(r.steps)
	c.failed = c.failed || width*len(r.steps) != n.size || width > maxColumns
	return width
}

// interleaved puts a node together from its columns.
func (c *columns) interleaved(n *node, column func(cell) *node) *node {
	r := c.rowIndexOf(n)
	parts := make([]*node, min(c.width(n, r), maxColumns))
	for k := range parts {
		parts[k] = gathered(column(cell{n, r, k, 0}), r.steps)
	}
	if c.failed {
		return nil
	}
	return transposed(joined(parts...), len(parts), len(r.steps))
}

func (c *columns) column(at cell) *node {
	n := at.node
	switch {
	case at.lag > 0:
		return c.carry(at).previous
	case n.size == 1 && !c.inside[n]:
		return repeated(n, c.steps)
	}
	width := c.width(n, at.rowIndex)
	column, seen := c.built[at]
	// A column that is seen but not built depends on itself within one step.
	c.failed = c.failed || seen && column == nil || len(c.built) > maxColumns
	if c.failed {
		return zeros(c.steps)
	}
	if seen {
		return column
	}
	c.built[at] = nil
	switch {
	case !c.inside[n]:
		index := table(c.steps, func(t int) int { return int(at.rowIndex.rows[t])*width + at.k })
		column = asUniform(gathered(n, index))
	case n.kind == elementwise:
		args := make([]*node, len(n.args))
		for i, arg := range n.args {
			args[i] = c.column(cell{arg, at.rowIndex, min(at.k, arg.size-1), 0})
		}
		column = mapped(n.attrs, args...)
	case n.kind == scatter:
		column = c.scatterColumn(at)
	default:
		column = c.movedColumn(at)
	}
	c.built[at] = column
	return column
}

func (c *columns) scatterColumn(at cell) *node {
	n, total := at.node, zeros(c.steps)
	width, from := c.width(n, at.rowIndex), c.width(n.args[0], at.rowIndex)
	if whole := (cell{node: n, rowIndex: at.rowIndex}); !c.checked[whole] {
		// Every step must add up its own elements, in the same pattern.
		for i := 0; i < len(n.index) && !c.failed; i++ {
			c.failed = int(n.index[i]) != i/from*width+int(n.index[i%from]) || int(n.index[i%from]) >= width
		}
		c.checked[whole] = true
	}
	for j := range from {
		if int(n.index[j]) == at.k {
			total = add(total, c.column(cell{n.args[0], at.rowIndex, j, 0}))
		}
	}
	return total
}

// trace follows one element back through the nodes that only move numbers.
func (c *columns) trace(n *node, at int) (*node, int) {
	for hops := 0; c.inside[n]; hops++ {
		switch {
		case n.kind == unknown && hops > 0:
			return n, at // or a value that is passed on unchanged would lead back through every step
		case n.kind == unknown:
			n = c.definitions[n]
		case n.kind == slice:
			n, at = n.args[0], n.offset+at
		case n.kind == gather:
			n, at = n.args[0], int(n.index[at])
		case n.kind == repeat:
			n, at = n.args[0], 0
		case n.kind == concat:
			part, start := n.partAt(at)
			n, at = part, at-start
		default:
			return n, at
		}
	}
	return n, at
}

// A source supplies a moved column at some of its steps.
type source struct {
	cell            // only its node is set, if that is outside the cycle
	used  []float64 // 1 at those steps
	index []int32   // for a node outside the cycle, the element at each step
	uses  int
	isTap bool
}

// origin returns where a row of a moved column reads: a cell on the cycle, or an element of a node outside it.
func (c *columns) origin(column cell, row int) (from cell, at int) {
	from.node, at = c.trace(column.node, row*c.width(column.node, column.rowIndex)+column.k)
	if c.inside[from.node] {
		from.rowIndex = c.rowIndexOf(from.node)
		if w := c.width(from.node, from.rowIndex); !c.failed {
			from.k, from.lag = at%w, int(column.rowIndex.steps[row]-from.rowIndex.steps[at/w])
		}
	}
	c.failed = c.failed || from.lag < 0
	return from, at
}

// sources returns where the steps of a moved column read: outside the cycle, in the same step, or at short lags.
// If any lag is long, one tap serves them all, and its source comes first.
func (c *columns) sources(column cell) (sources []*source) {
	var far *tap
	for row := range column.rowIndex.steps {
		if from, _ := c.origin(column, row); from.lag > nearLag {
			far = &tap{standIn: newCarry(c.steps)}
			sources = []*source{{cell: cell{node: far.standIn}, isTap: true}}
			break
		}
	}
	for row, t := range column.rowIndex.steps {
		from, at := c.origin(column, row)
		if c.failed {
			break
		}
		if far != nil && from.lag > 0 {
			states := cell{from.node, from.rowIndex, from.k, 1}
			far.reads = append(far.reads, stateRead{t, c.carry(states).number, t - int32(from.lag)})
			c.failed = len(c.carries) > maxColumns
			continue
		}
		i := slices.IndexFunc(sources, func(s *source) bool { return s.cell == from })
		if i < 0 {
			i, sources = len(sources), append(sources, &source{cell: from, used: make([]float64, c.steps)})
			if !c.inside[from.node] {
				sources[i].index = slices.Repeat([]int32{int32(at)}, c.steps)
			}
		}
		s := sources[i]
		s.used[t], s.uses = 1, s.uses+1
		if s.index != nil {
			s.index[t] = int32(at)
		}
		c.failed = i >= maxSources
	}
	if far != nil {
		c.taps = append(c.taps, *far)
	}
	return sources
}

// movedColumn builds a column of a node that only moves numbers.
func (c *columns) movedColumn(at cell) *node {
	sources, column := c.sources(at), zeros(c.steps)
	if c.failed {
		return column
	}
	// The usual case needs no mask: a first value, and from then on the step before.
	start := sources[0]
	onlyFirst := start.index != nil && start.uses == 1 && start.used[0] == 1
	if len(sources) == 2 && onlyFirst && sources[1].lag == 1 {
		carry, first := c.carry(sources[1].cell), sliced(start.node, int(start.index[0]), 1)
		if carry.first == nil || carry.first.equals(first) {
			carry.first = first
			return carry.previous
		}
	}
	for i, s := range sources {
		var value *node
		switch {
		case s.index != nil:
			value = gathered(s.node, s.index)
		case s.isTap:
			value = s.node
		default:
			value = c.column(s.cell)
		}
		if i > 0 {
			value = choose(newConstant(s.used), value, column)
		}
		column = value
	}
	return column
}

func (c *columns) carry(at cell) *carry {
	if c.carried[at] == nil {
		c.carried[at] = &carry{cell: at, number: int32(len(c.carries)), previous: newCarry(c.steps)}
		c.carries = append(c.carries, c.carried[at])
	}
	return c.carried[at]
}
