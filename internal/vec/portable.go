package vec

import "unsafe"

// Run makes the calls in order at position at, each on at most limit items, which is at least 1.
func Run(calls []Call, at, limit int) {
	for i := range calls {
		calls[i].runPortable(at, min(calls[i].N, limit))
	}
}

func (o *Operand) item(at, i, k int) unsafe.Pointer {
	return unsafe.Add(o.base, at*o.jump+i*o.step+k*o.inner)
}
func (o *Operand) block(at, i, k int) *block   { return (*block)(o.item(at, i, k)) }
func (o *Operand) number(at, i, k int) float64 { return *(*float64)(o.item(at, i, k)) }
func (o *Operand) indexed(at int, index *Operand, i int) *block {
	return (*block)(unsafe.Add(o.item(at, 0, 0), int(*(*int32)(index.item(at, i, 0)))*Lanes*8))
}

var summands = [opCount]Op{Sum: Copy, SumMul: Mul, SumMulZ: MulZ, SumLog: Log, SumSoftplus: Softplus}

func (c *Call) runPortable(at, n int) {
	var zero block
	arg := func(o *Operand, i int) *block {
		if o.base == nil {
			return &zero
		}
		return o.block(at, i, 0)
	}
	for i := range n {
		switch op := c.Op; {
		case op < Sum:
			d, x, y, z := c.Dst.block(at, i, 0), arg(&c.A, i), arg(&c.B, i), arg(&c.C, i)
			for l := range Lanes {
				d[l] = scalars[op](x[l], y[l], z[l])
			}
		case op < Splat:
			d, x, y := c.Dst.block(at, 0, 0), arg(&c.A, i), arg(&c.B, i)
			for l := range Lanes {
				d[l] += scalars[summands[op]](x[l], y[l], 0)
			}
		case op == Splat:
			x := c.A.number(at, i, 0)
			*c.Dst.block(at, i, 0) = block{x, x, x, x, x, x, x, x}
		case op == Gather:
			*c.Dst.block(at, i, 0) = *c.A.indexed(at, &c.B, i)
		case op == Scatter || op == ScatterRuns:
			d, x := c.Dst.indexed(at, &c.B, i), arg(&c.A, i)
			for l := range Lanes {
				d[l] += x[l]
			}
		case op == Recur:
			previous := arg(&c.C, 0)
			if i > 0 {
				previous = c.Dst.block(at, i-1, 0)
			}
			d, x, y := c.Dst.block(at, i, 0), arg(&c.A, i), arg(&c.B, i)
			for l := range Lanes {
				d[l] = mulZ(x[l], previous[l]) + y[l]
			}
		case op == VecMat:
			for k := range c.Inner {
				d, x, y := c.Dst.block(at, 0, k), c.A.number(at, i, k), arg(&c.B, i)
				for l := range Lanes {
					d[l] += x * y[l]
				}
			}
		default:
			var sum block
			if op != LaneMatVec {
				sum = *arg(&c.C, i)
			}
			for k := range c.Inner {
				y := c.B.block(at, 0, k)
				for l := range Lanes {
					switch op {
					case MatVec:
						sum[l] += c.A.number(at, i, k) * y[l]
					case LaneMatVec:
						sum[l] += c.A.block(at, i, k)[l] * y[l]
					default:
						sum[l] -= c.A.block(at, i, k)[l] * y[l]
					}
				}
			}
			*c.Dst.block(at, i, 0) = sum
		}
	}
}
