package search

import (
	"math"
	"math/rand/v2"
	"slices"

	"github.com/mcl-lang/mcl/internal/vec"
)

// A spreader makes candidates. Each axis steps through its cover by an irrational stride,
// which leaves no wide gaps however many have been made (Weyl 1916).
type spreader struct {
	surface            *surface
	rng                *rand.Rand
	positions, strides []float64
	// uses counts the values that each axis has given.
	uses []int
}

func newSpreader(s *surface, rng *rand.Rand) *spreader {
	sp := &spreader{surface: s, rng: rng, uses: make([]int, len(s.Axes))}
	squareFree := []float64{2, 3, 5, 7, 11, 13, 17, 19, 23, 29, 31, 37}
	for _, axis := range s.Axes {
		stride := rng.Float64()
		if axis.Kind != Concave && len(squareFree) > 0 {
			stride, squareFree = math.Sqrt(squareFree[0]), squareFree[1:]
		}
		sp.positions, sp.strides = append(sp.positions, rng.Float64()), append(sp.strides, stride)
	}
	return sp
}

// cover gives a coordinate the next value of its cover.
func (sp *spreader) cover(c *candidate, i int) {
	axis := sp.surface.Axes[i]
	_, sp.positions[i] = math.Modf(sp.positions[i] + sp.strides[i])
	sp.uses[i]++
	c.x[i], c.scale[i] = axis.Cover.At(sp.positions[i]), axis.Width
	if axis.Cycles > 1 { // a longer step would leave its own cycle
		near := min(sp.positions[i]+0.1/axis.Cycles, 1)
		c.scale[i] = max(axis.Cover.At(near)-c.x[i], 1e-12*axis.Width)
	}
}

// longArray is the length from which no independent values of the covers are sensible in all elements.
const longArray = 17

// coverMove gives new values to the coordinates of a move. Those of a long array all come from one part of their
// covers, which is mostly a narrow one.
func (sp *spreader) coverMove(c *candidate, move []int) {
	for _, i := range move {
		sp.cover(c, i)
	}
	if len(move) < longArray {
		return
	}
	width := math.Pow(sp.rng.Float64(), 3)
	from := sp.positions[move[0]] * (1 - width)
	for _, i := range move {
		if axis := sp.surface.Axes[i]; axis.Cycles <= 1 {
			c.x[i] = axis.Cover.At(from + width*sp.positions[i])
		}
	}
}

// fresh returns a candidate that owes nothing to earlier ones.
func (sp *spreader) fresh() *candidate {
	s := sp.surface
	c := &candidate{x: s.vector(), grad: s.vector(), scale: s.vector(), isFresh: true}
	// In the log of an amplitude, the way down from a value that is far too large is a long and bent ridge.
	atRest := s.has(Shape) && sp.rng.IntN(3) > 0
	for i, axis := range s.axes {
		c.x[i], c.scale[i] = axis.Centre, axis.Width
		switch {
		case i < len(s.Axes) && (axis.Kind == Scale || axis.Kind == Angle):
			sp.cover(c, i)
		case axis.Kind == Concave && atRest:
			c.x[i] = axis.Rest
		}
	}
	for _, move := range s.moves[Shape] {
		sp.coverMove(c, move)
	}
	return c
}

// tame returns a candidate near the centre. Where there are many shapes, few fresh ones are sensible in all.
func (sp *spreader) tame() *candidate {
	c := sp.fresh()
	for i, axis := range sp.surface.Axes {
		if axis.Kind == Shape {
			c.x[i] = axis.near(sp.rng)
		}
	}
	return c
}

// rescaled returns a fresh candidate with the scales of a parent, which spares the search for them.
func (sp *spreader) rescaled(parent *candidate) *candidate {
	c := sp.fresh()
	for i, axis := range sp.surface.axes {
		if axis.Kind == Scale {
			c.x[i], c.scale[i] = parent.x[i], parent.scale[i]
		}
	}
	return c
}

// varied returns a parent with one or two of its shapes changed. So the parts of a model can be found one by one.
func (sp *spreader) varied(parent *candidate) *candidate {
	c, shapes := parent.clone(), sp.surface.moves[Shape]
	for range 1 + sp.rng.IntN(2) {
		sp.coverMove(c, shapes[sp.rng.IntN(len(shapes))])
	}
	return c
}

// samplesPerCycle is how many values an axis needs for each of its cycles.
const samplesPerCycle = 4

// unresolved lists the axes that have been tried too thinly to have met every cycle.
func (sp *spreader) unresolved() (axes []int) {
	for i, axis := range sp.surface.Axes {
		if float64(sp.uses[i]) < samplesPerCycle*axis.Cycles {
			axes = append(axes, i)
		}
	}
	return axes
}

// enter evaluates a new candidate, and scatters it for up to so many tries until it is usable.
func (c *climber) enter(tries int, adjust func(x []float64), seed uint64) (usable bool) {
	rng := rand.New(rand.NewPCG(seed, 0))
	for try := range tries {
		if try > 0 {
			c.surface.Scatter(c.x, try, rng)
		}
		if adjust != nil {
			adjust(c.x[:len(c.surface.Axes)])
		}
		c.height = c.at.One(c.x, c.grad)
		sloped := !slices.ContainsFunc(c.grad, func(g float64) bool { return !vec.Finite(g) })
		if vec.Finite(c.height) && sloped {
			return true
		}
	}
	c.height = math.Inf(-1)
	return false
}
