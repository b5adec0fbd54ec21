package optimize

import (
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"

	"github.com/mcl-lang/mcl/internal/dense"
)

// A Factorer gives the Hessian of a problem that is too large for eigenvectors.
type Factorer interface {
	// At moves it to a point, and returns about the diagonal there.
	At(x []float64) (diagonal []float64)
	// Factor returns that of the Hessian with more on its diagonal, or nil unless that is positive definite.
	Factor(more []float64) Factor
}

// A Factor is a square R for which R Rᵀ is the inverse of a Hessian.
type Factor interface {
	Times(weights []float64) []float64
	// Project returns Rᵀ x.
	Project(x []float64) []float64
	// Variances returns the diagonal of R Rᵀ.
	Variances() []float64
}

// A Spreader is a factor that may know a quicker way to [Directions.Spread].
type Spreader interface {
	Spread(m Mapping, x []float64) (lengths []float64, ok bool)
}

// factorer returns nil for a problem that is small enough to do without.
func (s *search) factorer() Factorer {
	switch {
	case len(s.X) <= MostSmall:
		return nil
	case s.Sparse != nil:
		return s.Sparse
	}
	return &denseFactorer{Objective: s.Objective}
}

type denseFactorer struct {
	Objective
	hessian *mat.Dense
}

func (d *denseFactorer) At(x []float64) []float64 {
	d.hessian = d.Curvature(x, unitDirections(len(x), span(len(x))).Dense())
	diagonal := make([]float64, len(x))
	for i := range diagonal {
		diagonal[i] = d.hessian.At(i, i)
	}
	return diagonal
}

func (d *denseFactorer) Factor(more []float64) Factor {
	f := &denseFactor{lower: dense.New(slices.Clone(d.hessian.RawMatrix().Data), len(more), len(more))}
	for i, amount := range more {
		*f.lower.At(i, i) += amount
	}
	if !f.Cholesky(f.lower) {
		return nil
	}
	return f
}

type denseFactor struct {
	dense.Workspace
	lower dense.Matrix
}

func (f *denseFactor) Times(weights []float64) []float64 {
	x := dense.New(slices.Clone(weights), len(weights), 1)
	f.SolveLowerT(f.lower, x)
	return x.Data
}

func (f *denseFactor) Project(x []float64) []float64 {
	products := dense.New(slices.Clone(x), len(x), 1)
	f.SolveLower(f.lower, products)
	return products.Data
}

func (f *denseFactor) Variances() []float64 {
	n := f.lower.Rows
	inverse, variances := dense.New(make([]float64, n*n), n, n), make([]float64, n)
	for i := range n {
		*inverse.At(i, i) = 1 / *f.lower.At(i, i)
	}
	f.SolveSymmetric(f.lower, inverse)
	for i := range n {
		variances[i] = *inverse.At(i, i)
	}
	return variances
}

// A stiffened Hessian has further terms: on its diagonal, and w wᵀ for some vectors w.
type stiffened struct {
	Factorer
	// termsAt returns them. The diagonal may be nil.
	termsAt  func(x []float64) (diagonal []float64, vectors [][]float64)
	diagonal []float64
	vectors  [][]float64
}

// stiffen returns nil if the Hessian is nil.
func stiffen(h Factorer, termsAt func(x []float64) (diagonal []float64, vectors [][]float64)) Factorer {
	if h == nil {
		return nil
	}
	return &stiffened{Factorer: h, termsAt: termsAt}
}

func (s *stiffened) At(x []float64) []float64 {
	if s.diagonal, s.vectors = s.termsAt(x); s.diagonal == nil {
		s.diagonal = make([]float64, len(x))
	}
	return shifted(s.Factorer.At(x), 1, s.diagonal)
}

func (s *stiffened) Factor(more []float64) Factor {
	f := s.Factorer.Factor(shifted(more, 1, s.diagonal))
	for i := 0; i < len(s.vectors) && f != nil; i++ {
		f = updated{f, f.Project(s.vectors[i])}
	}
	return f
}

// An updated factor is another times the inverse root of I + w wᵀ.
type updated struct {
	Factor
	w []float64
}

func (u updated) shrink(x []float64) []float64 {
	stretch := math.Sqrt(1 + floats.Dot(u.w, u.w))
	return shifted(x, -floats.Dot(u.w, x)/(stretch*(stretch+1)), u.w)
}

func (u updated) Times(weights []float64) []float64 { return u.Factor.Times(u.shrink(weights)) }
func (u updated) Project(x []float64) []float64     { return u.shrink(u.Factor.Project(x)) }

func (u updated) Variances() []float64 {
	lost := u.Factor.Times(u.w)
	floats.Mul(lost, lost)
	return shifted(u.Factor.Variances(), -1/(1+floats.Dot(u.w, u.w)), lost)
}
