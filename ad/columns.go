package ad

import "slices"

// Limits past which unrolling a loop is as good as a scan.
const (
	maxLag     = 400
	maxSources = 16
	maxColumns = 50_000
)

// columns turns a cycle of unknowns into a scan. It reads each node on the cycle
// as a table with a row for each step, and builds its columns: vectors over the
// steps, in which only elementwise work depends on the carries.
type columns struct {
	steps       int
	unknowns    []*node
	definitions map[*node]*node
	inside      map[*node]bool
	checked     map[*node]bool
	built       map[cell]*node
	carries     []*carry
	carried     map[cell]*carry
	failed      bool
}

// A cell is column k of a node, as it was lag steps ago.
type cell struct {
	node   *node
	k, lag int
}

type carry struct {
	cell
	previous *node // stands for the states before each step
	first    *node
}

func newColumns(steps int, unknowns []*node, definitions map[*node]*node) *columns {
	c := &columns{steps: steps, unknowns: unknowns, definitions: map[*node]*node{}, checked: map[*node]bool{}, built: map[cell]*node{}, carried: map[cell]*carry{}}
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
		reads[i] = c.interleaved(u, func(k int) *node { return c.column(u, k) })
	}
	var previous, next, first []*node
	for i := 0; i < len(c.carries) && !c.failed; i++ {
		carry := c.carries[i]
		previous, next = append(previous, carry.previous), append(next, c.lagged(cell{carry.node, carry.k, carry.lag - 1}))
	}
	if c.failed {
		return false
	}
	if len(c.carries) > 0 {
		for _, carry := range c.carries {
			first = append(first, orZero(carry.first))
		}
		states := scanned(previous, next, first, false)
		r := recurrence{steps: c.steps, carries: previous}
		reads = substitute(reads, previous, r.views(states, 0, c.steps))
		c.reuse(r.views(states, 1, c.steps))
	}
	for i, u := range c.unknowns {
		u.solution = reads[i]
	}
	return true
}

func orZero(n *node) *node {
	if n == nil {
		return number(0)
	}
	return n
}

// reuse lets nodes that are carried whole take their values from the scan.
func (c *columns) reuse(after []*node) {
	states := map[*node][]*node{}
	for i, carry := range c.carries {
		if carry.lag == 1 {
			if states[carry.node] == nil {
				states[carry.node] = make([]*node, carry.node.size/c.steps)
			}
			states[carry.node][carry.k] = after[i]
		}
	}
	for n, columns := range states {
		if !slices.Contains(columns, nil) {
			n.solution = c.interleaved(n, func(k int) *node { return columns[k] })
		}
	}
}

// interleaved puts a node together from its columns.
func (c *columns) interleaved(n *node, column func(k int) *node) *node {
	parts := make([]*node, min(c.width(n), maxColumns))
	for k := range parts {
		parts[k] = column(k)
	}
	if c.failed {
		return nil
	}
	return transposed(joined(parts...), len(parts), c.steps)
}

func (c *columns) width(n *node) int {
	c.failed = c.failed || n.size%c.steps != 0 || n.size/c.steps > maxColumns
	return n.size / c.steps
}

func (c *columns) column(n *node, k int) *node {
	if n.size == 1 && !c.inside[n] {
		return repeated(n, c.steps)
	}
	width := c.width(n)
	column, seen := c.built[cell{node: n, k: k}]
	// A column that is seen but not built depends on itself within one step.
	if c.failed = c.failed || seen && column == nil || len(c.built) > maxColumns; c.failed {
		return zeros(c.steps)
	}
	if seen {
		return column
	}
	c.built[cell{node: n, k: k}] = nil
	switch {
	case !c.inside[n]:
		column = gathered(n, table(c.steps, func(t int) int { return t*width + k }))
	case n.kind == elementwise:
		args := make([]*node, len(n.args))
		for i, arg := range n.args {
			args[i] = c.column(arg, k)
		}
		column = mapped(n.attrs, args...)
	case n.kind == scatter:
		column = c.scatterColumn(n, k)
	default:
		column = c.movedColumn(n, k)
	}
	c.built[cell{node: n, k: k}] = column
	return column
}

func (c *columns) scatterColumn(n *node, k int) *node {
	width, from := c.width(n), c.width(n.args[0])
	total := zeros(c.steps)
	if !c.checked[n] {
		// Every step must add up its own elements, in the same pattern.
		for i := 0; i < len(n.index) && !c.failed; i++ {
			c.failed = int(n.index[i]) != i/from*width+int(n.index[i%from]) || int(n.index[i%from]) >= width
		}
		c.checked[n] = true
	}
	for j := range from {
		if int(n.index[j]) == k {
			total = add(total, c.column(n.args[0], j))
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
	cell            // k and lag are 0 for a node outside the cycle
	used  []float64 // 1 at those steps
	index []int32   // for a node outside the cycle, the element at each step
	uses  int
}

// movedColumn builds a column whose steps read from outside the cycle, from the same step, or at fixed lags.
func (c *columns) movedColumn(n *node, k int) *node {
	width := c.width(n)
	var sources []*source
	for t := 0; t < c.steps && !c.failed; t++ {
		base, at := c.trace(n, t*width+k)
		from := cell{node: base}
		if c.inside[base] {
			if w := c.width(base); !c.failed {
				from.k, from.lag = at%w, t-at/w
			}
		}
		i := slices.IndexFunc(sources, func(s *source) bool { return s.cell == from })
		if i < 0 {
			i, sources = len(sources), append(sources, &source{cell: from, used: make([]float64, c.steps)})
			if !c.inside[base] {
				sources[i].index = slices.Repeat([]int32{int32(at)}, c.steps)
			}
		}
		s := sources[i]
		if s.used[t], s.uses = 1, s.uses+1; s.index != nil {
			s.index[t] = int32(at)
		}
		c.failed = c.failed || from.lag < 0 || from.lag > maxLag || i >= maxSources
	}
	if c.failed {
		return zeros(c.steps)
	}
	// The usual case needs no mask: a first value, and from then on the step before.
	if start := sources[0]; len(sources) == 2 && start.index != nil && start.uses == 1 && sources[1].lag == 1 {
		carry, first := c.carry(sources[1].cell), sliced(start.node, int(start.index[0]), 1)
		if carry.first == nil || carry.first.equals(first) {
			carry.first = first
			return carry.previous
		}
	}
	column := zeros(c.steps)
	for i, s := range sources {
		var value *node
		if s.index != nil {
			value = gathered(s.node, s.index)
		} else {
			value = c.lagged(s.cell)
		}
		if i > 0 {
			value = choose(newConstant(s.used), value, column)
		}
		column = value
	}
	return column
}

func (c *columns) lagged(at cell) *node {
	if at.lag == 0 {
		return c.column(at.node, at.k)
	}
	return c.carry(at).previous
}

func (c *columns) carry(at cell) *carry {
	if c.carried[at] == nil {
		c.carried[at] = &carry{cell: at, previous: newCarry(c.steps)}
		c.carries = append(c.carries, c.carried[at])
	}
	return c.carried[at]
}
