package ad

import (
	"maps"
	"slices"
)

// Entries are part of a sparse matrix: element k of Values lies in row Rows[k] and column Cols[k].
// The caller must not change the lists.
type Entries struct {
	Rows, Cols []int32
	Values     Value
}

// Jacobian returns the derivative of each element of y by each element of the input x, as parts that add up. It leaves
// out what the graph shows to be 0, so that of a [Gradient] is a sparse Hessian. The numbers are graphs, and have
// derivatives in turn. It panics with [ErrTooLarge] if some 30 million entries are not enough.
func Jacobian(y, x Value) (parts []Entries) {
	for _, l := range jacobianLayers(y.node, x.node) {
		parts = append(parts, Entries{l.rows, l.cols, Value{node: l.numbers()}.Flat()})
	}
	return parts
}

func jacobianLayers(y, x *node) []*layer {
	all := table(x.size, func(i int) int { return i })
	j := &jacobian{
		of:     map[*node][]*layer{x: {{rows: all, cols: all, scale: number(1), each: ones(len(all))}}},
		tidier: tidier{make([]int32, len(all))},
	}
	root := share([]*node{y})[0]
	for _, n := range order(root) {
		if !slices.ContainsFunc(n.args, j.isActive) {
			continue
		}
		push := n.operation().push
		if push == nil {
			push = (*jacobian).pushByColumns
		}
		j.of[n] = j.merged(push(j, n))
	}
	return j.of[root]
}

func ones(size int) *node { return repeated(number(1), size) }

// A jacobian is forward-mode differentiation with sparse tangents. That of a node is a sum of layers, such as one for
// each array of effects in a predictor, so that elementwise work on it stays a pass over the rows.
type jacobian struct {
	of map[*node][]*layer
	tidier
}

func (j *jacobian) isActive(n *node) bool { return len(j.of[n]) > 0 }

// merged adds up the layers that have the same entries. Many layers become one.
func (j *jacobian) merged(layers []*layer) (distinct []*layer) {
	const most = 24
	layers = slices.DeleteFunc(layers, func(l *layer) bool { return len(l.rows) == 0 || l.scale.is(0) })
	if len(layers) > 2*most {
		return []*layer{j.tidy(joinLayers(layers))}
	}
	for _, l := range layers {
		twin := slices.IndexFunc(distinct, func(other *layer) bool {
			return slices.Equal(l.cols, other.cols) && slices.Equal(l.rows, other.rows)
		})
		if twin < 0 {
			distinct = append(distinct, l)
		} else {
			distinct[twin] = distinct[twin].plus(l)
		}
	}
	if len(distinct) > most {
		return []*layer{j.tidy(joinLayers(distinct))}
	}
	return distinct
}

func eachLayer(layers []*layer, f func(*layer) *layer) []*layer {
	results := make([]*layer, len(layers))
	for i, l := range layers {
		results[i] = f(l)
	}
	return results
}

// stretched returns the layers of a node that has the given size, or else one number that stands for so many.
func (j *jacobian) stretched(n *node, size int) []*layer {
	if n.size == size || !j.isActive(n) {
		return j.of[n]
	}
	first := make([]int32, size)
	return eachLayer(j.of[n], func(l *layer) *layer { return l.gathered(first) })
}

func (j *jacobian) pushElementwise(n *node) (layers []*layer) {
	for i, arg := range n.args {
		if !j.isActive(arg) {
			continue
		}
		if slope := pullElementwise(n, n.op, i, number(1)); !slope.is(0) {
			for _, l := range j.stretched(arg, n.size) {
				layers = append(layers, l.times(slope))
			}
		}
	}
	return layers
}

func (j *jacobian) pushRepeat(n *node) []*layer { return j.stretched(n.args[0], n.size) }

func (j *jacobian) pushPiece(n *node) []*layer {
	index := n.positions()
	return eachLayer(j.of[n.args[0]], func(l *layer) *layer { return l.gathered(index) })
}

func (j *jacobian) pushScatter(n *node) []*layer {
	return eachLayer(j.of[n.args[0]], func(l *layer) *layer {
		return j.tidy(l.inRows(lookUpIndex(n.index, l.rows)))
	})
}

func (j *jacobian) pushSum(n *node) (layers []*layer) {
	for i, arg := range n.args {
		for _, l := range j.of[arg] {
			l = l.times(pullSum(n, i, number(1)))
			layers = append(layers, j.tidy(l.inRows(make([]int32, len(l.rows)))))
		}
	}
	return layers
}

func (j *jacobian) pushConcat(n *node) (layers []*layer) {
	for k, part := range n.args {
		for _, l := range j.of[part] {
			rows := table(len(l.rows), func(i int) int { return int(n.index[k] + l.rows[i]) })
			layers = append(layers, l.inRows(rows))
		}
	}
	return layers
}

// pushByColumns serves any operation, with one derivative for each column that reaches it.
func (j *jacobian) pushByColumns(n *node) []*layer {
	holders := slices.Clone(n.args)
	var from, to, active, tangents []*node
	var byColumn []*layer
	columns := map[int32]bool{}
	for i, arg := range n.args {
		if arg.varies() {
			holders[i] = newInput(arg.size)
			from, to = append(from, holders[i]), append(to, arg)
		}
		if j.isActive(arg) {
			all := joinLayers(j.of[arg])
			all.rows, all.cols = all.cols, all.rows
			sorter := tidier{make([]int32, arg.size)}
			active, tangents = append(active, holders[i]), append(tangents, newInput(arg.size))
			byColumn = append(byColumn, sorter.tidy(all))
			for _, col := range all.rows {
				columns[col] = true
			}
		}
	}
	checkEntries(len(columns) * n.size)
	// The adjoints are linear in bar, so pulling tangents back to bar pushes them through the node.
	bar := newInput(n.size)
	pushed := pullBack(pullBack([]*node{n.with(holders)}, []*node{bar}, active), tangents, []*node{bar})
	from, to = slices.Concat(from, []*node{bar}, tangents), append(to, ones(n.size))
	rows := table(n.size, func(i int) int { return i })
	var layers []*layer
	for _, col := range slices.Sorted(maps.Keys(columns)) {
		given := slices.Clone(to)
		for k, l := range byColumn {
			first, end := l.row(col)
			own := sliced(l.each, int(first), int(end-first))
			given = append(given, scattered(own, l.cols[first:end], active[k].size))
		}
		cols, each := slices.Repeat([]int32{col}, n.size), substitute(pushed, from, given)[0]
		layers = append(layers, &layer{rows: rows, cols: cols, scale: number(1), each: each})
	}
	return layers
}
