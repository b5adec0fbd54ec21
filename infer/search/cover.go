package search

import (
	"slices"

	"github.com/mcl-lang/mcl/internal/vec"
)

// A Cover is a distribution of the values that one coordinate could well have.
type Cover struct{ knots []float64 }

// NewCover returns one with equal shares between neighbouring points. It skips those that are not finite,
// and covers the range from -2 to 2 if fewer than two are left.
func NewCover(points []float64) Cover {
	knots := slices.DeleteFunc(slices.Clone(points), func(x float64) bool { return !vec.Finite(x) })
	slices.Sort(knots)
	if knots = slices.Compact(knots); len(knots) < 2 {
		return Cover{[]float64{-2, 2}}
	}
	return Cover{knots}
}

// At returns the quantile.
func (c Cover) At(p float64) float64 {
	position := p * float64(len(c.knots)-1)
	i := min(int(position), len(c.knots)-2)
	return c.knots[i] + (position-float64(i))*(c.knots[i+1]-c.knots[i])
}

// Quantiles returns the ends of so many parts with equal shares.
func (c Cover) Quantiles(parts int) []float64 {
	points := make([]float64, parts+1)
	for i := range points {
		points[i] = c.At(float64(i) / float64(parts))
	}
	return points
}

func (c Cover) span() float64 { return c.knots[len(c.knots)-1] - c.knots[0] }

// reaches reports whether x lies within the cover, or not far past its ends.
func (c Cover) reaches(x float64) bool {
	margin := c.span() / 8
	return x >= c.At(0)-margin && x <= c.At(1)+margin
}
