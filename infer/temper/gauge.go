package temper

import (
	"math"

	"gonum.org/v1/gonum/floats"

	"github.com/mcl-lang/mcl/internal/vec"
)

// A packing holds a mixture's components side by side, so that a kernel treats eight at once.
// Each list has a row of one number for each component.
type packing struct {
	width  int // of a row
	origin []float64
	// Row j of whitening[i] is entry (i, j) of the inverse roots, over the root of the freedom.
	// Row i of shifts makes that 0 at the centres.
	whitening    [][]float64
	shifts       []float64
	powers, logs []float64
}

func pack(components []*component, weights []float64) *packing {
	dim, width := len(components[0].centre), vec.Padded(len(components))
	p := &packing{
		width: width, origin: components[floats.MaxIdx(weights)].centre,
		shifts: vec.Aligned(dim * width), powers: vec.Aligned(width), logs: vec.Aligned(width),
	}
	for i := range dim {
		p.whitening = append(p.whitening, vec.Aligned((i+1)*width))
	}
	unit, z := make([]float64, dim), make([]float64, dim)
	for k, c := range components {
		shrink := 1 / math.Sqrt(float64(c.freedom))
		for j := range dim {
			clear(unit)
			unit[j] = shrink
			c.solve(z, unit)
			for i := j; i < dim; i++ {
				p.whitening[i][j*width+k] = z[i]
			}
		}
		c.whiten(z, p.origin)
		for i := range dim {
			p.shifts[i*width+k] = shrink * z[i]
		}
		p.powers[k], p.logs[k] = -float64(c.freedom+dim)/2, math.Log(weights[k])+c.logPeak
	}
	return p
}

// A gauge evaluates a mixture, for one goroutine.
type gauge struct {
	*packing
	offset, terms    []float64
	toLogs, toShares []vec.Call
}

func (p *packing) newGauge() *gauge {
	g := &gauge{packing: p, offset: vec.Aligned(len(p.origin) * vec.Lanes), terms: vec.Aligned(p.width)}
	blocks, z := p.width/vec.Lanes, vec.Aligned(p.width)
	each := func(x []float64) vec.Operand { return vec.Blocks(x, vec.Stride{Step: 1}) }
	call := func(op vec.Op, dst []float64, a, b, c vec.Operand) vec.Call {
		return vec.Call{Op: op, N: blocks, Dst: each(dst), A: a, B: b, C: c}
	}
	terms, none := each(g.terms), vec.Operand{}
	for i, rows := range p.whitening {
		product := call(vec.LaneMatSub, z, vec.Blocks(rows, vec.Stride{Step: 1, Inner: blocks}),
			vec.Blocks(g.offset, vec.Stride{Inner: 1}), each(p.shifts[i*p.width:]))
		product.Inner = i + 1
		square := call(vec.MulAdd, g.terms, each(z), each(z), terms)
		if i == 0 {
			square = call(vec.Mul, g.terms, each(z), each(z), none)
		}
		g.toLogs = append(g.toLogs, product, square)
	}
	g.toLogs = append(g.toLogs, call(vec.Log1p, g.terms, terms, none, none),
		call(vec.MulAdd, g.terms, terms, each(p.powers), each(p.logs)))
	g.toShares = []vec.Call{call(vec.Exp, g.terms, terms, none, none)}
	return g
}

// apportion fills in each component's share of the density at a point, and returns the log of that density.
func (g *gauge) apportion(shares, x []float64) float64 {
	for i := range g.offset {
		g.offset[i] = g.origin[i/vec.Lanes] - x[i/vec.Lanes]
	}
	vec.Run(g.toLogs, 0, g.width)
	terms := g.terms[:len(shares)]
	high := floats.Max(terms)
	floats.AddConst(-high, terms)
	vec.Run(g.toShares, 0, g.width)
	sum := floats.Sum(terms)
	floats.ScaleTo(shares, 1/sum, terms)
	return high + math.Log(sum)
}
