package stdlib

import (
	"math"
	"slices"

	"github.com/mcl-lang/mcl/ad"
)

const splineDegree = 3

func defineSpline(c *call) (ad.Value, error) {
	points, err := c.data("x")
	if err != nil {
		return ad.Value{}, err
	}
	df := c.get("df").int()
	if df <= splineDegree {
		return ad.Value{}, c.unfit("df", "be %d or more", splineDegree+1)
	}
	if i := slices.IndexFunc(points, func(x float64) bool { return math.IsInf(x, 0) }); i >= 0 {
		return ad.Value{}, &DomainError{c.get("x").position, i, points[i], "the x of bspline must be finite"}
	}
	breaks, err := c.statistic(0, func() (ad.Value, error) {
		distinct := slices.Compact(slices.DeleteFunc(slices.Sorted(slices.Values(points)), math.IsNaN))
		if len(distinct) < df {
			return ad.Value{}, c.unfit("x", "have at least as many distinct values as df, but has %d", len(distinct))
		}
		pieces := df - splineDegree
		levels := tabulate(pieces+1, func(i int) float64 { return float64(i) / float64(pieces) })
		return quantilesAt(levels.Floats(), pieces+1).of(ad.Vector(distinct...)), nil
	})
	if err != nil {
		return ad.Value{}, err
	}
	basis, at := make([]float64, sizeOf(len(points), df)), breaks.Floats()
	for i, x := range points {
		fillSplineRow(basis[i*df:(i+1)*df], at, x)
	}
	return ad.Const(basis, len(points), df), nil
}

// fillSplineRow sets the B-splines that are not 0 at x, by the recurrence of de Boor (1972).
// The first and last of the breaks count as repeated knots.
func fillSplineRow(row, breaks []float64, x float64) {
	if math.IsNaN(x) {
		for i := range row {
			row[i] = x
		}
		return
	}
	last := len(breaks) - 1
	piece, _ := slices.BinarySearch(breaks[1:last], x)
	b := row[piece:]
	b[0] = 1
	for degree := 1; degree <= splineDegree; degree++ {
		carried := 0.0
		for j := range degree {
			lo, hi := breaks[max(piece+j+1-degree, 0)], breaks[min(piece+j+1, last)]
			share := b[j] / (hi - lo)
			b[j], carried = carried+(hi-x)*share, (x-lo)*share
		}
		b[degree] = carried
	}
}
