package stdlib

import (
	"math"
	"slices"

	"github.com/mcl-lang/mcl/ad"
)

const splineDegree = 3

// A Basis tells one set of splines from others. Weights mean the same curve only under equal ones.
type Basis struct {
	// summary is all that the splines owe to their data: the knots, and any centring.
	summary []float64
	// mixed says that it stands for two unequal ones, whose columns have been added or stacked.
	mixed bool
}

// Merged returns the basis of a column in which two meet. Either may be nil.
func (b *Basis) Merged(other *Basis) *Basis {
	switch {
	case b == nil:
		return other
	case other == nil || b == other || !other.mixed && slices.Equal(b.summary, other.summary):
		return b
	}
	return &Basis{mixed: true}
}

// IsMixed reports whether unequal bases have been merged into b, which may be nil.
func (b *Basis) IsMixed() bool { return b != nil && b.mixed }

// times returns the basis of the product of two columns. Either may be nil.
func (b *Basis) times(other *Basis) *Basis {
	if b == nil || other == nil {
		return b.Merged(other)
	}
	return &Basis{summary: slices.Concat(b.summary, other.summary), mixed: b.mixed || other.mixed}
}

func defineSpline(c *call) (ad.Value, error) {
	df := c.get("df").int()
	breaks, err := c.summarise("df", df, func(distinct, _ []float64) ([]float64, error) {
		pieces := df - splineDegree
		levels := tabulate(pieces+1, func(i int) float64 { return float64(i) / float64(pieces) })
		return quantilesAt(levels.Floats(), pieces+1).of(ad.Vector(distinct...)).Floats(), nil
	})
	if err != nil {
		return ad.Value{}, err
	}
	if len(breaks) != df-2 {
		return ad.Value{}, c.unfit("df", "be the same as it was on the training rows")
	}
	c.ownAxes[0].keep(c.get("df"), AsSize)
	return c.basisAt(df, func(row []float64, x float64) {
		first, b := splinesAt(breaks, x)
		copy(row[first:], b[:])
	})
}

// summarise returns the statistic that summary makes of the sorted values of x, for as many B-splines as the argument
// size says. It gives that, as their basis, to an axis of so many columns.
func (c *call) summarise(
	size string, columns int, summary func(distinct, present []float64) ([]float64, error),
) ([]float64, error) {
	x, err := c.finiteData("x")
	if err != nil {
		return nil, err
	}
	df := c.get(size).int()
	if df <= splineDegree {
		return nil, c.unfit(size, "be %d or more", splineDegree+1)
	}
	statistic, err := c.statistic(0, func() (ad.Value, error) {
		present := slices.DeleteFunc(slices.Clone(x), math.IsNaN)
		slices.Sort(present)
		distinct := slices.Compact(slices.Clone(present))
		if len(distinct) < df {
			return ad.Value{}, c.tooFewValues(size, len(distinct))
		}
		numbers, err := summary(distinct, present)
		return ad.Vector(numbers...), err
	})
	if err != nil {
		return nil, err
	}
	c.ownAxes = []Axis{{Bases: slices.Repeat([]*Basis{{summary: statistic.Floats()}}, columns)}}
	return statistic.Floats(), nil
}

func (c *call) tooFewValues(size string, distinct int) error {
	err := c.unfit("x", "have at least as many distinct values as %s, but has %d", size, distinct)
	if distinct > splineDegree {
		return err.withHelp("lower %s to %d; for the basis of other data at these points, pass them as at=",
			size, distinct)
	}
	return err.withHelp("so few values suit a line or labels; for the basis of other data at them, pass them as at=")
}

func (c *call) finiteData(name string) ([]float64, error) {
	x, err := c.data(name)
	if i := slices.IndexFunc(x, func(x float64) bool { return math.IsInf(x, 0) }); i >= 0 {
		need := "the " + name + " of " + c.entry.Name + " must be finite"
		return nil, &DomainError{c.get(name).position, i, x[i], need}
	}
	return x, err
}

// pointsName names the argument that a basis is evaluated at.
func (c *call) pointsName() string {
	if c.has("at") {
		return "at"
	}
	return "x"
}

// basisAt returns a row for each point, which is missing if the point is.
func (c *call) basisAt(columns int, fill func(row []float64, x float64)) (ad.Value, error) {
	points, err := c.finiteData(c.pointsName())
	if err != nil {
		return ad.Value{}, err
	}
	if c.has("at") {
		c.summarised = &Source{c.get("x").position, 0}
	}
	basis, gap := make([]float64, sizeOf(len(points), columns)), slices.Repeat([]float64{math.NaN()}, columns)
	for i, x := range points {
		if row := basis[i*columns:][:columns]; math.IsNaN(x) {
			copy(row, gap)
		} else {
			fill(row, x)
		}
	}
	return ad.Const(basis, slices.Concat(c.array(c.pointsName()).Shape(), []int{columns})...), nil
}

func splineAxes(c *call) []Axis { return append(c.get(c.pointsName()).keptAxes(), c.ownAxes...) }

// splinesAt returns the B-splines that are not 0 at x, by the recurrence of de Boor (1972), and which is the first.
// The first and last of the breaks count as repeated knots.
func splinesAt(breaks []float64, x float64) (first int, b [splineDegree + 1]float64) {
	last := len(breaks) - 1
	first, _ = slices.BinarySearch(breaks[1:last], x)
	b[0] = 1
	for degree := 1; degree <= splineDegree; degree++ {
		carried := 0.0
		for j := range degree {
			lo, hi := breaks[max(first+j+1-degree, 0)], breaks[min(first+j+1, last)]
			share := b[j] / (hi - lo)
			b[j], carried = carried+(hi-x)*share, (x-lo)*share
		}
		b[degree] = carried
	}
	return first, b
}
