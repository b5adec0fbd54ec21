package vec

import (
	"math"
	"unsafe"
)

func runGo(calls []Call, at, limit int) {
	for i := range calls {
		c := &calls[i]
		switch n := min(c.N, limit); {
		case c.Op < Sum:
			c.elementwise(at, n)
		case c.Op < Splat:
			c.reduce(at, n)
		case c.Op < MatVec:
			c.move(at, n)
		case c.Op < Horner:
			c.multiply(at, n)
		default:
			c.horner(at, n)
		}
	}
}

// A sequence is items at equal distances. Addresses are always taken from the
// first, because Go forbids even holding a pointer past the last.
type sequence struct {
	first unsafe.Pointer
	step  int
}

// from gives an operand's items at a position.
func (o *Operand) from(at int) sequence { return sequence{unsafe.Add(o.base, at*o.jump), o.step} }

// parts gives the parts of item i.
func (o *Operand) parts(at, i int) sequence { return sequence{o.from(at).item(i), o.inner} }

// table gives the blocks that indices count.
func (o *Operand) table(at int) sequence { return sequence{o.from(at).first, Lanes * 8} }

// initial is the i-th block, or zeros if the operand was left out.
func (o *Operand) initial(at, i int) halves {
	if o.base == nil {
		return halves{}
	}
	return *o.from(at).halves(i)
}

func (s sequence) item(i int) unsafe.Pointer { return unsafe.Add(s.first, i*s.step) }
func (s sequence) block(i int) *block        { return (*block)(s.item(i)) }
func (s sequence) halves(i int) *halves      { return (*halves)(s.item(i)) }
func (s sequence) number(i int) float64      { return *(*float64)(s.item(i)) }
func (s sequence) index(i int) int           { return int(*(*int32)(s.item(i))) }

// A quad is half a block. Go keeps a struct this small in registers, but never an array.
type quad struct{ a, b, c, d float64 }

type halves struct{ low, high quad }

func splat(x float64) quad      { return quad{x, x, x, x} }
func (p quad) plus(q quad) quad { return quad{p.a + q.a, p.b + q.b, p.c + q.c, p.d + q.d} }
func (p quad) plusProduct(x, y quad) quad {
	return quad{p.a + x.a*y.a, p.b + x.b*y.b, p.c + x.c*y.c, p.d + x.d*y.d}
}
func (p quad) minusProduct(x, y quad) quad {
	return quad{p.a - x.a*y.a, p.b - x.b*y.b, p.c - x.c*y.c, p.d - x.d*y.d}
}

func (c *Call) reduce(at, n int) {
	a, b := c.A.from(at), c.B.from(at)
	var low, high quad
	var sum block
	switch c.Op {
	case Sum:
		for i := range n {
			low, high = low.plus(a.halves(i).low), high.plus(a.halves(i).high)
		}
	case SumMul, SumMulZ:
		for i := range n {
			x, y := a.halves(i), b.halves(i)
			low, high = low.plusProduct(x.low, y.low), high.plusProduct(x.high, y.high)
		}
	case SumLog:
		for l := range sum {
			sum[l] = sumOfLogs(a, l, n, 0)
		}
	case SumSoftplus:
		for l := range sum {
			total := sumOfLogs(b, l, n, 1)
			for i := range n {
				total += max(a.block(i)[l], 0)
			}
			sum[l] = total
		}
	}
	d := c.Dst.from(at).block(0)
	for l, plain := range (block{low.a, low.b, low.c, low.d, high.a, high.b, high.c, high.d}) {
		if c.Op == SumMulZ && math.IsNaN(plain) {
			plain = 0
			for i := range n {
				plain += scalarMulZ(a.block(i)[l], b.block(i)[l], 0)
			}
		}
		d[l] += sum[l] + plain
	}
}

// sumOfLogs is Σ log(shift + x) over one lane. It takes the log of a product
// only when that is about to leave the range of normal numbers.
func sumOfLogs(x sequence, lane, n int, shift float64) (sum float64) {
	product := 1.0
	for i := range n {
		factor := shift + x.block(i)[lane]
		if next := product * factor; next > 0x1p-1000 && next < 0x1p1000 {
			product = next
		} else {
			sum, product = sum+math.Log(product)+scalarLog(factor, 0, 0), 1
		}
	}
	return sum + math.Log(product)
}

func (c *Call) move(at, n int) {
	dst, a, b := c.Dst.from(at), c.A.from(at), c.B.from(at)
	switch c.Op {
	case Splat:
		for i := range n {
			d, x := dst.halves(i), splat(a.number(i))
			d.low, d.high = x, x
		}
	case Gather:
		table := c.A.table(at)
		for i := range n {
			d, x := dst.halves(i), table.halves(b.index(i))
			d.low, d.high = x.low, x.high
		}
	case Scatter, ScatterRuns:
		table := c.Dst.table(at)
		for i := range n {
			d, x := table.halves(b.index(i)), a.halves(i)
			d.low, d.high = d.low.plus(x.low), d.high.plus(x.high)
		}
	case SubIndexed:
		table, left, right := c.Dst.table(at), c.A.table(at), c.B.table(at)
		for i := range n {
			indices := c.C.parts(at, i)
			d, x, y := table.halves(indices.index(0)), left.halves(indices.index(1)), right.halves(indices.index(2))
			d.low, d.high = d.low.minusProduct(x.low, y.low), d.high.minusProduct(x.high, y.high)
		}
	case Recur:
		first := c.C.initial(at, 0)
		previous := (*block)(unsafe.Pointer(&first))
		for i := range n {
			d, x, y := dst.block(i), a.block(i), b.block(i)
			for l := range d {
				d[l] = scalarMulZAdd(x[l], previous[l], y[l])
			}
			previous = d
		}
	}
}

func (c *Call) multiply(at, n int) {
	if c.Op == VecMat {
		for k := range c.Inner {
			column := sequence{c.A.parts(at, 0).item(k), c.A.step}
			c.Dst.parts(at, 0).halves(k).addMultiples(column, c.B.from(at), n)
		}
		return
	}
	b := c.B.parts(at, 0)
	for i := range n {
		d, row := c.Dst.from(at).halves(i), c.A.parts(at, i)
		*d = c.C.initial(at, i)
		low, high := d.low, d.high
		switch c.Op {
		case MatVec:
			d.addMultiples(row, b, c.Inner)
			continue
		case LaneMatVec:
			for k := range c.Inner {
				x, y := row.halves(k), b.halves(k)
				low, high = low.plusProduct(x.low, y.low), high.plusProduct(x.high, y.high)
			}
		case LaneMatSub:
			for k := range c.Inner {
				x, y := row.halves(k), b.halves(k)
				low, high = low.minusProduct(x.low, y.low), high.minusProduct(x.high, y.high)
			}
		}
		d.low, d.high = low, high
	}
}

// addMultiples adds the first n blocks, each times its number.
func (d *halves) addMultiples(numbers, blocks sequence, n int) {
	low, high := d.low, d.high
	for k := range n {
		x, y := splat(numbers.number(k)), blocks.halves(k)
		low, high = low.plusProduct(x, y.low), high.plusProduct(x, y.high)
	}
	d.low, d.high = low, high
}

func (c *Call) horner(at, n int) {
	dst, a, coefficients := c.Dst.from(at), c.A.from(at), c.B.parts(at, 0)
	for i := range n {
		var low, high quad
		x := a.halves(i)
		for k := range c.Inner {
			next := splat(coefficients.number(k))
			low, high = next.plusProduct(low, x.low), next.plusProduct(high, x.high)
		}
		*dst.halves(i) = halves{low, high}
	}
}
