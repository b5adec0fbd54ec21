// Package dense multiplies, factorises and solves with one large matrix at a time, on the kernels of package vec.
// It takes the place of gonum's BLAS, which has no kernels for AVX2, AVX-512 or NEON.
//
// No term is passed over for being 0, so NaN and infinity spread as they do in a sum that is written out.
package dense

// A Matrix is a view of numbers. Element (i, j) is Data[i*Down+j*Across], and one of those strides is 1.
type Matrix struct {
	Data         []float64
	Rows, Cols   int
	Down, Across int
}

// New views data as a matrix in row-major order.
func New(data []float64, rows, cols int) Matrix {
	return Matrix{Data: data[:rows*cols], Rows: rows, Cols: cols, Down: cols, Across: 1}
}

// T returns the transpose.
func (m Matrix) T() Matrix {
	return Matrix{Data: m.Data, Rows: m.Cols, Cols: m.Rows, Down: m.Across, Across: m.Down}
}

// Part returns so many rows and columns, from element (i, j).
func (m Matrix) Part(i, j, rows, cols int) Matrix {
	if rows == 0 || cols == 0 {
		return Matrix{Rows: rows, Cols: cols, Down: m.Down, Across: m.Across}
	}
	first, last := i*m.Down+j*m.Across, (i+rows-1)*m.Down+(j+cols-1)*m.Across
	return Matrix{Data: m.Data[first : last+1], Rows: rows, Cols: cols, Down: m.Down, Across: m.Across}
}

// At returns the address of an element.
func (m Matrix) At(i, j int) *float64 { return &m.Data[i*m.Down+j*m.Across] }

// row needs an Across of 1.
func (m Matrix) row(i int) []float64 { return m.Data[i*m.Down:][:m.Cols] }

// splitRows returns the first n rows, and the rest.
func (m Matrix) splitRows(n int) (top, bottom Matrix) {
	return m.Part(0, 0, n, m.Cols), m.Part(n, 0, m.Rows-n, m.Cols)
}

// splitLower returns the blocks of a lower triangle that is cut after n rows and columns.
func (m Matrix) splitLower(n int) (first, below, last Matrix) {
	rest := m.Rows - n
	return m.Part(0, 0, n, n), m.Part(n, 0, rest, n), m.Part(n, n, rest, rest)
}

func (m Matrix) copyFrom(from Matrix) {
	whole := m.Cols / lanes * lanes
	if whole > 0 {
		m.Part(0, 0, m.Rows, whole).copyPanels(from)
	}
	for i := range m.Rows {
		for j := whole; j < m.Cols; j++ {
			*m.At(i, j) = *from.At(i, j)
		}
	}
}

// copyPanels goes through small ones, so that a transposed matrix is read from the cache, and turned by a kernel.
func (m Matrix) copyPanels(from Matrix) {
	const height = 64
	var panel [height * lanes]float64
	for top := 0; top < m.Rows; top += height {
		rows := min(height, m.Rows-top)
		for left := 0; left < m.Cols; left += lanes {
			pack(panel[:rows*lanes], from.Part(top, left, rows, lanes))
			unpack(m.Part(top, left, rows, lanes), panel[:rows*lanes])
		}
	}
}

// Symmetrise copies the lower triangle of a square matrix to its upper one.
func (m Matrix) Symmetrise() {
	if m.Rows <= base {
		for i := range m.Rows {
			for j := range i {
				*m.At(j, i) = *m.At(i, j)
			}
		}
		return
	}
	first, below, last := m.splitLower(half(m.Rows))
	m.Part(0, first.Cols, first.Rows, last.Cols).copyFrom(below.T())
	first.Symmetrise()
	last.Symmetrise()
}
