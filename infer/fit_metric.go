package infer

import (
	"cmp"
	"math"
	"math/rand/v2"
	"slices"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"

	"github.com/mcl-lang/mcl/internal/vec"
)

// A batch is eight points with their gradients, in the target's coordinates.
type batch struct {
	x, grad []float64
	state   []float64 // of a Discrete target
}

func (b batch) points() []float64    { return b.x }
func (b batch) gradients() []float64 { return b.grad }

// coordinate copies coordinate i of all the batches' points, or of their gradients, into dst.
func coordinate(dst []float64, batches []batch, i int, of func(batch) []float64) {
	for k, b := range batches {
		copy(dst[k*Lanes:], of(b)[i*Lanes:][:Lanes])
	}
}

// fitMetric returns the affine map under which the points and their gradients
// are nearest to those of a standard normal, in Fisher divergence (as in
// nutpie; arXiv:2603.18845). For a normal target it is exact from any d + 1
// points, converged or not, which is why warm-up can be short. At most rank
// directions are stretched, and scales that the points leave open stay as in old.
func fitMetric(batches []batch, old *metric, rank int, rng *rand.Rand) *metric {
	d := len(old.scale)
	m := &metric{shift: make([]float64, d), scale: slices.Clone(old.scale)}
	x, g, pull := newMatrix(d, len(batches)*Lanes), newMatrix(d, len(batches)*Lanes), newMatrix(1, d)
	for i := range d {
		coordinate(x.row(i), batches, i, batch.points)
		coordinate(g.row(i), batches, i, batch.gradients)
		meanX, sdX := centre(x.row(i))
		meanG, sdG := centre(g.row(i))
		if scale := math.Sqrt(sdX / sdG); scale > 1e-150 && scale < 1e150 {
			m.scale[i] = scale
		} else if sdG == 0 && sdX > 0 && vec.Finite(sdX) {
			m.scale[i] = sdX
		}
		vec.Combine(x.row(i), 1/m.scale[i], x.row(i), 0, x.row(i))
		vec.Combine(g.row(i), m.scale[i], g.row(i), 0, g.row(i))
		m.shift[i], pull.data[i] = meanX, meanG*m.scale[i]
	}
	if d > 1 && rank > 0 {
		m.fitDirections(x, g, rank, rng)
	}
	// The mean gradient would be 0 at the true mean, and a Newton step corrects for it.
	step := slices.Clone(pull.data)
	for j, s := range m.stretches {
		vec.Combine(step, 1, step, (s*s-1)*vec.Dot(m.directions.row(j), pull.data), m.directions.row(j))
	}
	for i := range d {
		if reach := math.Sqrt(vec.Dot(x.row(i), x.row(i)) / float64(x.cols)); vec.Finite(step[i]) {
			m.shift[i] += m.scale[i] * max(-reach, min(step[i], reach))
		}
	}
	return m
}

// centre subtracts the mean, and returns it with the standard deviation.
func centre(x []float64) (mean, sd float64) {
	for _, value := range x {
		mean += value - x[0]
	}
	mean = x[0] + mean/float64(len(x))
	for i := range x {
		x[i] -= mean
	}
	return mean, math.Sqrt(vec.Dot(x, x) / float64(len(x)))
}

// fitDirections finds the stretches from scaled points and gradients, which have a row for each coordinate.
func (m *metric) fitDirections(x, g matrix, rank int, rng *rand.Rand) {
	var basis matrix
	full := rank >= x.rows
	if !full {
		basis = worstDirections(x, g, rank, rng)
		if basis.rows == 0 {
			return
		}
		x, g = basis.mul(x), basis.mul(g)
	}
	const ridge = 1e-12
	variances, vectors, ok := geometricMean(x.gram(ridge), g.gram(ridge))
	if !ok {
		return
	}
	// A direction costs time in every step, and a mild one is mostly noise.
	threshold := 1.8
	if full && x.rows <= denseDim {
		threshold = 1
	}
	kept := newMatrix(x.rows, x.rows)
	for j, v := range variances {
		if max(v, 1/v) >= threshold {
			mat.Col(kept.row(m.rank())[:x.rows], j, vectors)
			m.stretches = append(m.stretches, math.Sqrt(v))
		}
	}
	kept.rows = m.rank()
	if !full {
		kept = kept.mul(basis)
	}
	m.directions = kept
}

// worstDirections returns an orthonormal basis of the directions that scaling has
// served worst. They are the principal components of x + g, which is 0 for a
// standard normal, found by subspace iteration (Halko, Martinsson and Tropp 2011).
func worstDirections(x, g matrix, rank int, rng *rand.Rand) matrix {
	residuals := newMatrix(x.rows, x.cols)
	vec.Combine(residuals.data, 1, x.data, 1, g.data)
	byPoint := residuals.transposed()
	axes := worstAxes(residuals, rank/3)
	weights := newMatrix(rank-len(axes), x.cols)
	for i := range weights.data {
		weights.data[i] = rng.Float64() - 0.5
	}
	basis := weights.mul(byPoint).orthonormalise()
	for range 2 {
		basis = basis.mul(residuals).mul(byPoint).orthonormalise()
	}
	all := newMatrix(len(axes)+basis.rows, x.rows)
	for j, i := range axes {
		all.row(j)[i] = 1
	}
	copy(all.data[len(axes)*all.stride:], basis.data)
	return all.orthonormalise()
}

// worstAxes returns a few coordinates whose residuals stand out. A ridge among hyperparameters lies along those alone,
// and principal components would blur it with the noise of thousands of effects.
func worstAxes(residuals matrix, most int) (axes []int) {
	const outstanding = 8
	squares := make([]float64, residuals.rows)
	for i := range squares {
		squares[i] = vec.Dot(residuals.row(i), residuals.row(i))
	}
	least := outstanding * floats.Sum(squares) / float64(len(squares))
	for i, square := range squares {
		if square > least {
			axes = append(axes, i)
		}
	}
	slices.SortStableFunc(axes, func(i, j int) int { return cmp.Compare(squares[j], squares[i]) })
	return axes[:min(len(axes), most)]
}

// geometricMean solves S cg S = cx, and returns the eigenvalues and eigenvectors of S.
// With cg = L Lᵀ, S = L⁻ᵀ (Lᵀ cx L)^½ L⁻¹.
func geometricMean(cx, cg *mat.SymDense) (values []float64, vectors *mat.Dense, ok bool) {
	n := cx.SymmetricDim()
	var cholesky mat.Cholesky
	var l, inverse mat.TriDense
	if !vec.Finite(mat.Sum(cx)+mat.Sum(cg)) || !cholesky.Factorize(cg) {
		return nil, nil, false
	}
	cholesky.LTo(&l)
	var middle, root mat.Dense
	middle.Product(l.T(), cx, &l)
	values, vectors, ok = eigen(mat.NewSymDense(n, middle.RawMatrix().Data))
	if !ok || inverse.InverseTri(&l) != nil {
		return nil, nil, false
	}
	vectors.Apply(func(_, j int, v float64) float64 { return v * math.Sqrt(math.Sqrt(values[j])) }, vectors)
	root.Mul(inverse.T(), vectors)
	var s mat.SymDense
	s.SymOuterK(1, &root)
	return eigen(&s)
}

// eigen decomposes a matrix that should be positive definite, unless rounding has swamped its least eigenvalue.
func eigen(a *mat.SymDense) (values []float64, vectors *mat.Dense, ok bool) {
	var e mat.EigenSym
	if !vec.Finite(mat.Sum(a)) || !e.Factorize(a, true) {
		return nil, nil, false
	}
	values, vectors = e.Values(nil), &mat.Dense{}
	e.VectorsTo(vectors)
	return values, vectors, values[0] > 1e-14*values[len(values)-1]
}

// fitCovariance returns the metric that whitens the points, with their correlations shrunk a little.
func fitCovariance(batches []batch, old *metric) *metric {
	d, n := len(old.scale), len(batches)*Lanes
	m, x := &metric{shift: make([]float64, d), scale: slices.Clone(old.scale)}, newMatrix(d, n)
	for i := range d {
		coordinate(x.row(i), batches, i, batch.points)
		var sd float64
		m.shift[i], sd = centre(x.row(i))
		if sd > 1e-150 && sd < 1e150 {
			m.scale[i] = sd
		}
		vec.Combine(x.row(i), 1/m.scale[i]/math.Sqrt(float64(n)), x.row(i), 0, x.row(i))
	}
	if d > denseDim || n < 4*d {
		return m
	}
	if variances, vectors, ok := eigen(x.gram(1e-6)); ok {
		m.directions = newMatrix(d, d)
		for j, v := range variances {
			mat.Col(m.directions.row(j)[:d], j, vectors)
			m.stretches = append(m.stretches, math.Sqrt(v))
		}
	}
	return m
}
