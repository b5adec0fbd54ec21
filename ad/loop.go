package ad

// A Loop is a set of iterations that are computed side by side. A value in a
// loop holds an array for each of them, and operations apply to every iteration
// at once, so a loop body that is traced once yields vector operations. Nested
// loops are flattened, as in NESL (Blelloch 1990). The nil Loop is the top
// level, which has one iteration.
type Loop struct {
	parent *Loop
	depth  int
	length int
	each   int     // iterations for each of the parent's, if that is fixed
	starts []int32 // otherwise, where those for each of the parent's begin
}

// Nest returns a loop that runs n times in each iteration of l.
func (l *Loop) Nest(n int) *Loop {
	return &Loop{parent: l, depth: l.level() + 1, length: checkSize(l.Len() * checkSize(n)), each: n}
}

// NestRagged returns a loop that runs counts[i] times in iteration i of l.
// With counts of 0 and 1 it is the branch of a condition.
func (l *Loop) NestRagged(counts []int) *Loop {
	inner := &Loop{parent: l, depth: l.level() + 1, starts: make([]int32, len(counts)+1)}
	for i, n := range counts {
		inner.length = checkSize(inner.length + checkSize(n))
		inner.starts[i+1] = int32(inner.length)
	}
	return inner
}

// Len returns the number of iterations, over all those of the loops around l.
func (l *Loop) Len() int {
	if l == nil {
		return 1
	}
	return l.length
}

// Parent returns the loop that l is nested in.
func (l *Loop) Parent() *Loop { return l.parent }

// Within returns the range of iterations that run in iteration i of the parent.
func (l *Loop) Within(i int) (first, end int) {
	if l.starts == nil {
		return i * l.each, (i + 1) * l.each
	}
	return int(l.starts[i]), int(l.starts[i+1])
}

// Owners returns, for each iteration of l, the iteration of an enclosing loop that it runs in.
func (l *Loop) Owners(outer *Loop) []int32 {
	if l == outer {
		return table(l.Len(), func(i int) int { return i })
	}
	owners := make([]int32, l.length)
	for i, owner := range l.parent.Owners(outer) {
		first, end := l.Within(i)
		for j := first; j < end; j++ {
			owners[j] = owner
		}
	}
	return owners
}

func (l *Loop) level() int {
	if l == nil {
		return 0
	}
	return l.depth
}

// innermost returns the deepest of the values' loops, which must enclose one another.
func innermost(values ...Value) *Loop {
	var loop *Loop
	for _, v := range values {
		if v.loop.level() > loop.level() {
			loop = v.loop
		}
	}
	return loop
}

// around returns the deepest loop that encloses both a and b.
func around(a, b *Loop) *Loop {
	for a != b {
		if a.level() < b.level() {
			a, b = b, a
		}
		a = a.parent
	}
	return a
}

// In returns v with a copy for each iteration of a loop nested in its own.
func (v Value) In(loop *Loop) Value {
	return shaped(v.spread(loop, v.Size()), v.shape, loop)
}

// spread lays v out with size elements for each iteration of loop. A number is repeated.
func (v Value) spread(loop *Loop, size int) *node {
	total, own := checkSize(loop.Len()*size), v.Size()
	if one := unrepeated(v.node); one.size == 1 {
		return repeated(one, total)
	}
	if v.loop == loop && own == size {
		return v.node
	}
	owners := loop.Owners(v.loop)
	return gathered(v.node, table(total, func(i int) int { return int(owners[i/size])*own + i%own }))
}

// Flat returns the numbers of all iterations as one vector, outside any loop.
func (v Value) Flat() Value { return Value{node: v.node, shape: []int{v.node.size}} }

// Split deals out the numbers of v, over all its iterations, as an array of the
// given shape for each iteration of loop. It undoes Flat.
func (v Value) Split(loop *Loop, shape ...int) Value { return shaped(v.node, shape, loop) }
