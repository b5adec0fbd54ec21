package ad

import (
	"slices"

	"github.com/mcl-lang/mcl/internal/vec"
)

// The constructors here move numbers about. Chains of them collapse, so that
// any indexing costs one gather at most, and a contiguous part nothing.

// table returns an index table with entry i set to f(i).
func table(size int, f func(i int) int) []int32 {
	index := make([]int32, checkSize(size))
	for i := range index {
		index[i] = int32(f(i))
	}
	return index
}

// repeated stretches a single number to size, and passes on a node that has that size.
func repeated(x *node, size int) *node {
	switch {
	case x.size == size:
		return x
	case size > 0 && !x.varies():
		return &node{attrs: attrs{size: checkSize(size)}, data: x.data, origin: x.origin}
	}
	return newNode(attrs{kind: repeat, size: size}, nil, x)
}

// unrepeated undoes repeated.
func unrepeated(x *node) *node {
	switch {
	case x.kind == repeat:
		return x.args[0]
	case x.size > 1 && len(x.data) == 1:
		return &node{attrs: attrs{size: 1}, data: x.data, origin: x.origin}
	}
	return x
}

// asUniform returns a constant whose numbers are all equal as that number repeated, which the simplifier knows.
func asUniform(x *node) *node {
	if c, same := (Value{node: x}).Float(); same {
		return repeated(number(c), x.size)
	}
	return x
}

func sliced(x *node, offset, size int) *node {
	switch one := unrepeated(x); {
	case size == x.size:
		return x
	case size == 0:
		return newConstant(nil)
	case one.size == 1:
		return repeated(one, size)
	case x.origin != nil:
		return movedOrigin(x, func(arg *node) *node { return sliced(arg, offset, size) })
	case x.kind == constant:
		return newConstant(x.data[offset : offset+size])
	case x.kind == slice:
		return sliced(x.args[0], x.offset+offset, size)
	case x.kind == gather:
		return gathered(x.args[0], x.index[offset:offset+size])
	case x.kind == concat:
		if part, start := x.partAt(offset); offset+size <= start+part.size {
			return sliced(part, offset-start, size)
		}
	}
	return newNode(attrs{kind: slice, size: size, offset: offset}, nil, x)
}

// movedOrigin takes part of a folded exp or sigmoid, so that the part knows its origin too.
func movedOrigin(x *node, move func(*node) *node) *node {
	args := slices.Clone(x.origin.args)
	for i, arg := range args {
		args[i] = move(arg)
	}
	return mapped(x.origin.attrs, args...)
}

// partAt returns the part of a concat that holds a position, and where that part starts.
func (n *node) partAt(position int) (part *node, start int) {
	i, exact := slices.BinarySearch(n.index, int32(position))
	if !exact {
		i--
	}
	return n.args[i], int(n.index[i])
}

func gathered(x *node, index []int32) *node {
	if len(index) == 0 {
		return newConstant(nil)
	}
	lo, hi := int(slices.Min(index)), int(slices.Max(index))
	switch {
	case lo == hi || unrepeated(x).size == 1:
		return repeated(sliced(x, lo, 1), len(index))
	case isRun(index):
		return sliced(x, lo, len(index))
	case x.origin != nil:
		return movedOrigin(x, func(arg *node) *node { return gathered(arg, index) })
	case x.kind == gather:
		return gathered(x.args[0], table(len(index), func(i int) int { return int(x.index[index[i]]) }))
	case x.kind == concat:
		if part, start := x.partAt(lo); hi < start+part.size {
			return gathered(part, table(len(index), func(i int) int { return int(index[i]) - start }))
		}
	}
	return newNode(attrs{kind: gather, size: len(index)}, index, x)
}

// isRun reports whether index counts up in ones.
func isRun(index []int32) bool {
	for i, at := range index {
		if at != index[0]+int32(i) {
			return false
		}
	}
	return true
}

func scattered(x *node, index []int32, size int) *node {
	switch {
	case x.size == 0 || x.is(0):
		return zeros(size)
	case size == 1:
		return summed(x)
	case x.isOp(vec.Neg):
		return neg(scattered(x.args[0], index, size))
	case x.isOp(vec.MulZ) && x.args[0].size == 1 && size < x.size:
		return mulZ(x.args[0], scattered(x.args[1], index, size))
	case isRun(index):
		return joined(zeros(int(index[0])), x, zeros(size-int(index[0])-x.size))
	}
	if inverse := inverted(index, size); inverse != nil {
		return gathered(x, inverse)
	}
	return newNode(attrs{kind: scatter, size: size}, index, x)
}

// inverted returns the inverse of index if it is a permutation of size positions, and otherwise nil.
func inverted(index []int32, size int) []int32 {
	if len(index) != size {
		return nil
	}
	inverse := slices.Repeat([]int32{-1}, size)
	for i, at := range index {
		if inverse[at] >= 0 {
			return nil
		}
		inverse[at] = int32(i)
	}
	return inverse
}

func summed(x *node) *node {
	switch one := unrepeated(x); {
	case x.size == 0:
		return number(0)
	case one.size == 1:
		return scaled(float64(x.size), one)
	case x.isOp(vec.Neg):
		return neg(summed(x.args[0]))
	}
	return newNode(attrs{kind: sum, op: vec.Sum, size: 1}, nil, x)
}

// joined concatenates. The node's index holds the start of each part.
func joined(parts ...*node) *node {
	var kept []*node
	var starts []int32
	size := 0
	for _, part := range parts {
		switch last := len(kept) - 1; {
		case part.size == 0:
		case last >= 0 && adjoins(kept[last], part):
			kept[last] = sliced(part.args[0], kept[last].offset, kept[last].size+part.size)
		default:
			kept, starts = append(kept, part), append(starts, int32(size))
		}
		size = checkSize(size + part.size)
	}
	if len(kept) == 1 {
		return kept[0]
	}
	return newNode(attrs{kind: concat, size: size}, starts, kept...)
}

func adjoins(a, b *node) bool {
	return a.kind == slice && b.kind == slice && a.args[0] == b.args[0] && a.offset+a.size == b.offset
}

func transposed(x *node, rows, cols int) *node {
	return gathered(x, table(x.size, func(i int) int { return i%rows*cols + i/rows }))
}
