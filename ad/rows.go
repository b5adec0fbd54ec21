package ad

import (
	"math"
	"math/bits"
	"slices"

	"github.com/mcl-lang/mcl/internal/vec"
)

// fewestRows is the length under which looking for structure in rows cannot pay.
const fewestRows = 16

// rowKeys is the data that decides what each row of some nodes comes to.
type rowKeys struct {
	matrices [][]float64 // each has the same number of values for every row
	indices  [][]int32
}

// rowArgs returns the arguments whose row i, alone, goes into row i of n.
func rowArgs(n *node) []*node {
	if n.kind != elementwise || n.size == 1 {
		return nil
	}
	return n.args
}

func (n *node) sameInEveryRow() bool { return unrepeated(n).size == 1 }

// keysOf returns the keys of nodes of one length, unless some row has an unknown all to itself.
func keysOf(nodes ...*node) (keys rowKeys, ok bool) {
	for _, n := range orderBy(rowArgs, nodes) {
		switch {
		case n.sameInEveryRow(), n.kind == elementwise:
		case n.kind == constant:
			keys.matrices = append(keys.matrices, n.data)
		case n.kind == gather:
			keys.indices = append(keys.indices, n.index)
		case n.dataProduct() && !n.flipA:
			keys.matrices = append(keys.matrices, n.args[0].floats())
		default:
			return keys, false
		}
	}
	return keys, true
}

// classes groups the rows that have equal keys. It returns the class of each row
// and the first row of each class, or nil if there are more classes than most.
func (k rowKeys) classes(rows, most int) (class, firsts []int32) {
	shift := bits.LeadingZeros64(uint64(2 * rows))
	slots := make([]int32, 1<<(64-shift)) // open addressing; 1 more than the class
	class = make([]int32, rows)
	for i := range rows {
		slot := int(k.hash(i, rows) >> shift)
		for slots[slot] != 0 && !k.equal(i, int(firsts[slots[slot]-1]), rows) {
			slot = (slot + 1) % len(slots)
		}
		if slots[slot] == 0 {
			firsts = append(firsts, int32(i))
			if len(firsts) > most {
				return nil, nil
			}
			slots[slot] = int32(len(firsts))
		}
		class[i] = slots[slot] - 1
	}
	return class, firsts
}

func rowOf(matrix []float64, i, rows int) []float64 {
	width := len(matrix) / rows
	return matrix[i*width : (i+1)*width]
}

func (k rowKeys) hash(i, rows int) (h uint64) {
	for _, matrix := range k.matrices {
		for _, x := range rowOf(matrix, i, rows) {
			h = mix(h, math.Float64bits(x))
		}
	}
	for _, index := range k.indices {
		h = mix(h, uint64(index[i]))
	}
	return h
}

func (k rowKeys) equal(i, j, rows int) bool {
	for _, index := range k.indices {
		if index[i] != index[j] {
			return false
		}
	}
	for _, m := range k.matrices {
		if !slices.Equal(rowOf(m, i, rows), rowOf(m, j, rows)) {
			return false
		}
	}
	return true
}

// selectRows returns x[rows] in a form that computes only those rows.
func selectRows(x *node, rows []int32) *node {
	selected := map[*node]*node{}
	for _, n := range orderBy(rowArgs, []*node{x}) {
		switch {
		case n.size == 1:
		case n.kind == elementwise:
			selected[n] = mapped(n.attrs, lookUp(selected, n.args)...)
		case n.dataProduct() && !n.flipA:
			matrix := make([]float64, 0, len(rows)*n.inner)
			for _, i := range rows {
				matrix = append(matrix, rowOf(n.args[0].floats(), int(i), n.rows)...)
			}
			selected[n] = product(attrs{rows: len(rows), inner: n.inner, cols: 1}, newConstant(matrix), n.args[1])
		default:
			selected[n] = asDataProduct(gathered(n, rows))
		}
	}
	return repeated(lookUp(selected, []*node{x})[0], len(rows))
}

// asDataProduct turns one column of data times a matrix into the data times that matrix's column. Other nodes pass.
func asDataProduct(x *node) *node {
	if x.kind != gather {
		return x
	}
	m, column := x.args[0], int(x.index[0])
	if m.kind != matmul || m.args[0].varies() || m.flipA {
		return x
	}
	inColumn := func(row int) int { return row*m.cols + column }
	if !slices.Equal(x.index, table(m.rows, inColumn)) {
		return x
	}
	weights := gathered(m.args[1], table(m.inner, inColumn))
	if m.flipB {
		weights = sliced(m.args[1], column*m.inner, m.inner)
	}
	return product(attrs{rows: m.rows, inner: m.inner, cols: 1}, m.args[0], weights)
}

// Column is [Value.Last] in a form that computes only those elements. Columns can be worked
// through a tile at a time, which the rows of a matrix cannot.
func (v Value) Column(i int) Value {
	length := v.shape[v.Rank()-1]
	rows := table(v.node.size/length, func(row int) int { return row*length + i })
	return Value{selectRows(v.node, rows), v.shape[:v.Rank()-1], v.loop}
}

// distinctRows is the class of each row of x and the first of each, if that saves enough work to pay.
func distinctRows(x *node) (class, firsts []int32) {
	if x.size < fewestRows {
		return nil, nil
	}
	keys, ok := keysOf(x)
	if !ok {
		return nil, nil
	}
	return keys.classes(x.size, x.size*6/10)
}

// weightedRows leaves out the rows of weight 0, unless more than most would remain.
func weightedRows(x, weights *node, most int) (fewer, theirWeights *node) {
	if !slices.Contains(weights.data, 0) {
		return x, weights
	}
	var rows []int32
	for i, w := range weights.floats() {
		if w != 0 {
			rows = append(rows, int32(i))
		}
	}
	if len(rows) > most {
		return x, weights
	}
	return selectRows(x, rows), gathered(weights, rows)
}

// collapse returns fewer rows with the same weighted sum: none of weight 0, and equal rows as one.
func collapse(x, weights *node) (fewer, theirWeights *node) {
	if x.size >= fewestRows {
		x, weights = weightedRows(x, weights, x.size*6/10)
	}
	if class, firsts := distinctRows(x); class != nil {
		return selectRows(x, firsts), scattered(weights, class, len(firsts))
	}
	return x, weights
}

// computeOnce evaluates a costly function once for each distinct row, such as each distance in a covariance matrix.
func computeOnce(old *node, args []*node) *node {
	n := old.with(args)
	if n.kind == elementwise && (n.fn != nil || n.op == vec.Exp || n.op == vec.Log) {
		if class, firsts := distinctRows(n); class != nil {
			return gathered(selectRows(n, firsts), class)
		}
	}
	return n
}

// Select returns some elements of a vector, in a form that computes only those where it can. The rows must rise.
func (v Value) Select(rows []int32) Value {
	var parts []*node
	for len(rows) > 0 {
		part, start := v.node, 0
		if part.kind == concat {
			part, start = v.node.partAt(int(rows[0]))
		}
		count, _ := slices.BinarySearch(rows, int32(start+part.size))
		parts = append(parts, selectRows(part, table(count, func(i int) int { return int(rows[i]) - start })))
		rows = rows[count:]
	}
	return Value{node: joined(parts...)}.Flat()
}
