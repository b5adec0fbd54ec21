package dense

import (
	"github.com/mcl-lang/mcl/internal/fault"
	"github.com/mcl-lang/mcl/internal/vec"
)

// A product goes through its terms in slabs, and through the rows of its left side in bands. A slab of the right side
// is packed into panels of eight columns. One panel stays in the first-level cache, and one band in the second (Goto
// and van de Geijn 2008).
const (
	slab  = 256
	band  = 144
	lanes = vec.Lanes
)

// A Workspace has the memory that matrices are packed into. Its zero value is ready, and serves one goroutine.
type Workspace struct {
	// Threads bounds those that large matrices are shared out to. It never changes a result.
	Threads int
	// Crew does the sharing.
	Crew fault.Crew

	helpers []*Workspace

	panels, band, edge []float64
	// A small triangle is kept negated, with a block for each number of its diagonal.
	triangle [base * base]float64
	pivots   [base * lanes]float64
	calls    [2 * base]vec.Call
}

// fewestShared is the number of multiplications that repays waking another thread.
const fewestShared = 2e6

// each does n jobs, which have so many multiplications in all. It gives each a workspace of one thread.
func (w *Workspace) each(n int, multiplications float64, job func(own *Workspace, i int)) {
	if w.Threads <= 1 || n == 1 || multiplications < fewestShared {
		for i := range n {
			job(w, i)
		}
		return
	}
	for len(w.helpers) < min(w.Threads, n) {
		w.helpers = append(w.helpers, new(Workspace))
	}
	w.Crew.Each(w.Threads, n, func(worker, i int) { job(w.helpers[worker], i) })
}

func grown(buffer *[]float64, n int) []float64 {
	if len(*buffer) < n {
		*buffer = vec.Aligned(n)
	}
	return (*buffer)[:n]
}

// Multiply sets c = a b, for a c in row-major order.
func (w *Workspace) Multiply(c, a, b Matrix) {
	clear(c.Data)
	w.accumulate(product{c: c, a: a, b: b})
}

// Subtract sets c = c - a b.
func (w *Workspace) Subtract(c, a, b Matrix) { w.accumulate(product{c: c, a: a, b: b, negated: true}) }

// SubtractLower is Subtract for the lower triangle of a c in row-major order. It spoils what lies above that.
func (w *Workspace) SubtractLower(c, a, b Matrix) {
	w.accumulate(product{c: c, a: a, b: b, negated: true, lower: true})
}

// A product adds a b to c.
type product struct {
	c, a, b        Matrix
	negated, lower bool
}

func (w *Workspace) accumulate(p product) {
	if p.c.Across != 1 {
		p.c, p.a, p.b = p.c.T(), p.b.T(), p.a.T()
	}
	if p.c.Rows == 0 || p.c.Cols == 0 {
		return
	}
	for k := 0; k < p.a.Cols; k += slab {
		terms := min(slab, p.a.Cols-k)
		panels := w.packPanels(p.b.Part(k, 0, terms, p.b.Cols), p.negated)
		bands, multiplications := (p.c.Rows+band-1)/band, float64(p.c.Rows)*float64(p.c.Cols*terms)
		if w.Threads <= 1 { // which spares a small product the closure
			for i := range bands {
				w.addBand(p, i*band, k, panels)
			}
			continue
		}
		// The lowest bands of a triangle are the longest, and go first.
		w.each(bands, multiplications, func(own *Workspace, i int) { own.addBand(p, (bands-1-i)*band, k, panels) })
	}
}

// addBand adds one slab of terms, from number k, to one band of rows.
func (w *Workspace) addBand(p product, top, k int, panels []float64) {
	rows, terms := min(band, p.c.Rows-top), min(slab, p.a.Cols-k)
	a := w.packBand(p.a.Part(top, k, rows, terms), p.c.Cols)
	for left := 0; left < p.c.Cols; left += lanes {
		skipped := 0
		if p.lower {
			skipped = max(left-top, 0)
		}
		if skipped >= rows {
			return
		}
		c := p.c.Part(top+skipped, left, rows-skipped, min(lanes, p.c.Cols-left))
		w.addPanel(c, a.Part(skipped, 0, c.Rows, terms), panels[left*terms:])
	}
}

// addPanel adds to at most eight columns.
func (w *Workspace) addPanel(c, a Matrix, panel []float64) {
	call := &w.calls[0]
	*call = vec.Call{
		Op: vec.MatVec, N: c.Rows, Inner: a.Cols,
		A: vec.Numbers(a.Data, vec.Stride{Step: a.Down, Inner: a.Across}), B: vec.Blocks(panel, vec.Stride{Inner: 1}),
	}
	if c.Cols == lanes {
		call.Dst = vec.Numbers(c.Data, vec.Stride{Step: c.Down})
		call.C = call.Dst
		vec.Run(w.calls[:1], 0, c.Rows)
		return
	}
	edge := grown(&w.edge, c.Rows*lanes)
	call.Dst = vec.Blocks(edge, vec.Stride{Step: 1})
	vec.Run(w.calls[:1], 0, c.Rows)
	for i := range c.Rows {
		row := c.row(i)
		for j := range row {
			row[j] += edge[i*lanes+j]
		}
	}
}

// packBand returns a with its terms side by side, if it will be read for enough columns to repay that.
func (w *Workspace) packBand(a Matrix, cols int) Matrix {
	if a.Across == 1 || cols < 8*lanes {
		return a
	}
	// Rows that are a power of two apart would compete for the same lines of the cache.
	packed := New(grown(&w.band, a.Rows*(slab+lanes)), a.Rows, slab+lanes).Part(0, 0, a.Rows, a.Cols)
	packed.copyFrom(a)
	return packed
}

func (w *Workspace) packPanels(b Matrix, negated bool) []float64 {
	panels := grown(&w.panels, b.Rows*vec.Padded(b.Cols))
	for left := 0; left < b.Cols; left += lanes {
		panel := panels[left*b.Rows:][:lanes*b.Rows]
		pack(panel, b.Part(0, left, b.Rows, min(lanes, b.Cols-left)))
		if negated {
			all := vec.Blocks(panel, vec.Stride{Step: 1})
			w.calls[0] = vec.Call{Op: vec.Neg, N: b.Rows, Dst: all, A: all}
			vec.Run(w.calls[:1], 0, b.Rows)
		}
	}
	return panels
}

// pack lays out at most eight columns as a block for each row.
func pack(panel []float64, m Matrix) {
	switch {
	case m.Cols < lanes:
		clear(panel)
		New(panel, m.Rows, lanes).Part(0, 0, m.Rows, m.Cols).copyFrom(m)
	case m.Across == 1:
		for i := range m.Rows {
			*(*[lanes]float64)(panel[i*lanes:]) = [lanes]float64(m.row(i))
		}
	default:
		columns := columnsOf(m)
		vec.Interleave(panel, &columns)
	}
}

// unpack undoes pack.
func unpack(m Matrix, panel []float64) {
	switch {
	case m.Cols < lanes:
		m.copyFrom(New(panel, m.Rows, lanes))
	case m.Across == 1:
		for i := range m.Rows {
			*(*[lanes]float64)(m.row(i)) = [lanes]float64(panel[i*lanes:])
		}
	default:
		columns := columnsOf(m)
		vec.Deinterleave(&columns, panel)
	}
}

func columnsOf(m Matrix) (columns [lanes][]float64) {
	for j := range columns {
		columns[j] = m.Data[j*m.Across:][:m.Rows]
	}
	return columns
}
