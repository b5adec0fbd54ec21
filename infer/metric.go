package infer

import (
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"

	"github.com/mcl-lang/mcl/internal/vec"
)

// A metric maps whitened coordinates to the target's: x = shift + scale ⊙ T y. The
// symmetric T stretches along some orthonormal directions, and is 1 across them.
// Samplers see only y, so they all have unit mass.
type metric struct {
	shift, scale []float64
	directions   matrix // one in each row
	stretches    []float64
	warps        []warp // bend some coordinates of y first
}

func unitMetric(dim int) *metric {
	return &metric{shift: make([]float64, dim), scale: slices.Repeat([]float64{1}, dim)}
}

func (m *metric) rank() int { return len(m.stretches) }

// logVolume returns the log of the constant part of the Jacobian, which the chains' densities leave out.
func (m *metric) logVolume() (volume float64) {
	for _, factor := range slices.Concat(m.scale, m.stretches) {
		volume += math.Log(factor)
	}
	for _, w := range m.warps {
		volume += math.Log(w.scale)
	}
	return volume
}

// covariance returns that of x if y is a standard normal, and nothing is warped.
func (m *metric) covariance() *mat.SymDense {
	dim := len(m.scale)
	covariance := mat.NewSymDense(dim, nil)
	for i, scale := range m.scale {
		covariance.SetSym(i, i, scale*scale)
	}
	for j, s := range m.stretches {
		direction := floats.MulTo(make([]float64, dim), m.directions.row(j)[:dim], m.scale)
		covariance.SymRankOne(covariance, s*s-1, mat.NewVecDense(dim, direction))
	}
	return covariance
}

// A whitening is a metric as kernel calls on one worker's buffers.
type whitening struct {
	warps              []warp
	slopes, curvatures [mostWarps][Lanes]float64
	toX, toY           []vec.Call
	gradToY, gradToX   []vec.Call
}

func each(x []float64) vec.Operand { return vec.Blocks(x, vec.Stride{Step: 1}) }

// wide repeats each number in every lane.
func wide(x []float64) []float64 {
	blocks := vec.Aligned(len(x) * Lanes)
	for i := range blocks {
		blocks[i] = x[i/Lanes]
	}
	return blocks
}

// binder returns a function that makes the calls for one worker's buffers.
func (m *metric) binder() func(x, y, gradX, gradY []float64) whitening {
	d, shift, scale := len(m.scale), each(wide(m.shift)), each(wide(m.scale))
	by := func(op vec.Op, dst, src []float64, b vec.Operand) []vec.Call {
		return []vec.Call{{Op: op, N: d, Dst: each(dst), A: each(src), B: b, C: shift}}
	}
	if m.rank() == 0 {
		return func(x, y, gradX, gradY []float64) whitening {
			return whitening{
				toX:     by(vec.MulAdd, x, y, scale),
				toY:     slices.Concat(by(vec.Sub, y, x, shift), by(vec.Div, y, y, scale)),
				gradToY: by(vec.Mul, gradY, gradX, scale),
				gradToX: by(vec.Div, gradX, gradY, scale),
			}
		}
	}
	stretch := m.stretcher(func(s float64) float64 { return s })
	shrink := m.stretcher(func(s float64) float64 { return 1 / s })
	return func(x, y, gradX, gradY []float64) whitening {
		// Each conversion may overwrite what it converts.
		return whitening{
			toX:     slices.Concat(stretch(x, y), by(vec.MulAdd, x, x, scale)),
			toY:     slices.Concat(by(vec.Sub, x, x, shift), by(vec.Div, x, x, scale), shrink(y, x)),
			gradToY: slices.Concat(by(vec.Mul, gradX, gradX, scale), stretch(gradY, gradX)),
			gradToX: slices.Concat(shrink(gradX, gradY), by(vec.Div, gradX, gradX, scale)),
		}
	}
}

// stretcher returns the calls that multiply by T, with each stretch passed through f.
func (m *metric) stretcher(f func(float64) float64) func(dst, src []float64) []vec.Call {
	d, k := len(m.scale), m.rank()
	// T = I + Vᵀ (stretch - 1) V, as one matrix if that is less work than two thin ones.
	excess := newMatrix(k, d)
	for j, s := range m.stretches {
		vec.Combine(excess.row(j), f(s)-1, m.directions.row(j), 0, m.directions.row(j))
	}
	if 2*k >= d {
		dense := m.directions.transposedTimes(excess)
		for i := range d {
			dense.row(i)[i]++
		}
		return func(dst, src []float64) []vec.Call { return []vec.Call{dense.times(dst, src)} }
	}
	back := excess.transposed()
	return func(dst, src []float64) []vec.Call {
		along := vec.Aligned(k * Lanes)
		add := back.times(dst, along)
		add.C = each(src)
		return []vec.Call{m.directions.times(along, src), add}
	}
}
