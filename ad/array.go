package ad

import (
	"slices"

	"github.com/mcl-lang/mcl/internal/vec"
)

// Reshape returns the same numbers in another shape.
func (v Value) Reshape(shape ...int) Value { return shaped(v.node, shape, v.loop) }

// Broadcast repeats v along new leading axes. Its own shape must end the given one.
func (v Value) Broadcast(shape ...int) Value {
	return shaped(v.spread(v.loop, count(shape)), shape, v.loop)
}

// Take returns an array of the given shape whose element i is element from(i) of v.
// Here and below, elements are counted from 0 in row-major order.
func (v Value) Take(from func(i int) int, shape ...int) Value {
	size, own := count(shape), v.Size()
	index := table(size, from)
	if v.loop != nil {
		first := index
		index = table(v.loop.Len()*size, func(i int) int { return i/size*own + int(first[i%size]) })
	}
	return shaped(gathered(v.node, index), shape, v.loop)
}

// Part returns the elements from offset on, as an array of the given shape.
func (v Value) Part(offset int, shape ...int) Value {
	if v.loop == nil {
		return Value{node: sliced(v.node, offset, count(shape)), shape: shape}
	}
	return v.Take(func(i int) int { return offset + i }, shape...)
}

// Row returns item i along the first axis.
func (v Value) Row(i int) Value { return v.Part(i*count(v.shape[1:]), v.shape[1:]...) }

// Last returns item i along the last axis.
func (v Value) Last(i int) Value {
	last := v.Rank() - 1
	return v.Take(func(j int) int { return j*v.shape[last] + i }, v.shape[:last]...)
}

// Pick returns an array of the given shape in each iteration of loop, which is
// v's own or one nested in it. The index lists the elements to take, iteration
// after iteration, and must not change afterwards.
func (v Value) Pick(loop *Loop, index []int32, shape ...int) Value {
	if v.loop != nil {
		owners, size, own, local := loop.Owners(v.loop), count(shape), v.Size(), index
		index = table(len(local), func(i int) int { return int(owners[i/size])*own + int(local[i]) })
	}
	return shaped(gathered(v.node, index), shape, loop)
}

// Scatter returns a vector of the given size, to whose element index[i] is added element i of v.Flat().
func (v Value) Scatter(index []int32, size int) Value {
	return Value{node: scattered(v.node, index, size), shape: []int{size}}
}

// Transpose swaps the last two axes.
func (v Value) Transpose() Value {
	shape, last := slices.Clone(v.shape), v.Rank()-1
	rows, cols := shape[last-1], shape[last]
	shape[last-1], shape[last] = cols, rows
	if v.IsConst() && unrepeated(v.node).size > 1 {
		// Data matrices can be large, so spare the index table.
		from, to := v.node.data, make([]float64, v.node.size)
		for start := 0; start < len(to); start += rows * cols {
			for j := range cols {
				for i := range rows {
					to[start+j*rows+i] = from[start+i*cols+j]
				}
			}
		}
		return Value{newConstant(to), shape, v.loop}
	}
	return v.Take(func(i int) int {
		within := i % (rows * cols)
		return i - within + within%rows*cols + within/rows
	}, shape...)
}

// Concat returns the elements of all the values as one vector.
func Concat(values ...Value) Value {
	loop := innermost(values...)
	parts, size := make([]*node, len(values)), 0
	for i, v := range values {
		parts[i], size = v.In(loop).node, size+v.Size()
	}
	n := joined(parts...)
	if loop != nil {
		// The parts lie one after another, and must be dealt to their iterations.
		index := make([]int32, 0, n.size)
		for t := range loop.Len() {
			start := 0
			for _, v := range values {
				own := v.Size()
				for k := range own {
					index = append(index, int32(start+t*own+k))
				}
				start += loop.Len() * own
			}
		}
		n = gathered(n, index)
	}
	return shaped(n, []int{size}, loop)
}

// Stack joins one or more values of one shape along a new first axis.
func Stack(values ...Value) Value {
	return Concat(values...).Reshape(append([]int{len(values)}, values[0].shape...)...)
}

// StackLast joins one or more values of one shape along a new last axis.
func StackLast(values ...Value) Value {
	k, size := len(values), values[0].Size()
	return Concat(values...).Reshape(k, size).Transpose().Reshape(append(slices.Clone(values[0].shape), k)...)
}

// Sum returns the sum of all elements.
func (v Value) Sum() Value { return v.Reshape(v.Size()).SumLast() }

// SumLast sums along the last axis.
func (v Value) SumLast() Value {
	shape, length := v.shape[:v.Rank()-1], v.shape[v.Rank()-1]
	rows := v.loop.Len() * count(shape)
	fromList := v.node.kind == gather && v.node.args[0].kind == concat
	var n *node
	switch {
	case rows == 1:
		n = summed(v.node)
	case length == 1:
		n = v.node
	case 0 < length && length <= 32 && fromList && len(v.node.args[0].args) >= length:
		// A short list in a loop: add its items, and never lay them side by side.
		n = v.Last(0).node
		for k := 1; k < length; k++ {
			n = add(n, v.Last(k).node)
		}
	default:
		n = asProduct(v.node, rows, length)
		if n == nil {
			n = scattered(v.node, table(v.node.size, func(i int) int { return i / length }), rows)
		}
	}
	return shaped(n, shape, v.loop)
}

// asProduct recognises row sums of data times one repeated vector, which are a matrix product.
func asProduct(x *node, rows, length int) *node {
	if !x.isOp(vec.Mul) || x.pending || x.args[0].varies() || x.args[0].size == 1 || x.args[1].kind != gather {
		return nil
	}
	index := x.args[1].index
	if !slices.Equal(index[length:], index[:len(index)-length]) {
		return nil
	}
	return product(attrs{rows: rows, inner: length, cols: 1}, x.args[0], sliced(x.args[1], 0, length))
}

// CumSum returns the running sums along the last axis.
func (v Value) CumSum() Value {
	length, steps := v.shape[v.Rank()-1], v.node.size
	if length <= 1 || steps == 0 {
		return v
	}
	previous := newCarry(steps)
	carried := previous
	if steps > length {
		keep := make([]float64, steps)
		for i := range keep {
			keep[i] = float64(min(i%length, 1))
		}
		carried = mulZ(newConstant(keep), previous)
	}
	states := scanned([]*node{previous}, nil, []*node{add(carried, v.node)}, []*node{number(0)}, false)
	return v.like(sliced(states, 1, steps))
}
