// Package search finds where the mass of a density lies, before anything is drawn or fitted.
//
// Candidates are spread over all that each coordinate could be. They climb side by side, and only the better
// go on (successive halving; Karnin, Koren and Somekh 2013). The peaks that they reach are weighed by mass, not by
// height. All work is counted in evaluations, so the seed alone decides the result.
package search

import (
	"fmt"
	"math"
	"math/rand/v2"
	"slices"

	"github.com/mcl-lang/mcl/internal/lanes"
)

// A Density evaluates a log density and its gradient at eight points, as an infer.Target does.
type Density = lanes.Density

// A Problem is a density, with what is known of its coordinates.
type Problem struct {
	// NewDensity is called once for each thread.
	NewDensity func() Density
	Axes       []Axis
	// Blocks divides the coordinates, in order, into those that are alike.
	Blocks []Block
	// Given, if set, puts into a point the values that the user wants to start from.
	Given func(x []float64)
	// Leads are further points to climb from.
	Leads [][]float64
	// Cost is the rough time of one evaluation, in nanoseconds. It must not be a measurement.
	Cost   float64
	Effort Effort

	Seed    uint64
	Threads int
}

// An Effort says how long a search is, beside what the density seems to need.
type Effort int

// The efforts, in rising order.
const (
	// Scant is Frugal, with a first round of eight candidates.
	Scant Effort = iota - 2
	// Frugal is for a density that cannot be had thousands of times. Summits of no mass are no reason to go on.
	Frugal
	Usual
	// Thorough has four times the budgets.
	Thorough
)

// An Axis describes one coordinate.
type Axis struct {
	Name  string
	Kind  Kind
	Cover Cover
	// Centre is a harmless value, and Width a step that is not wild.
	Centre, Width float64
	// Rest is the value at which a concave coordinate, as a coefficient, does least.
	Rest float64
	// Cycles counts the turns by which some phase can differ over the cover, each of which may have a peak.
	Cycles float64
	// Overtone, if there are cycles, returns the coordinate with ratio times the frequency of x, or NaN if none has.
	Overtone func(x, ratio float64) float64
	// IsOffset says that it moves some phase, but has no cycles.
	IsOffset bool
	// Tails lists the directions, -1 or 1, in which no prior is known to make the density fall.
	Tails []float64
	// Logarithmic says that the coordinate is the log of a distance from a bound.
	Logarithmic bool
	// Chart is nil unless the coordinate alone sets one value of the model.
	Chart Chart
}

// A Chart converts between a coordinate and the value that it stands for. An impossible value has no finite coordinate.
type Chart interface {
	Value(coordinate float64) float64
	Coordinate(value float64) float64
}

type identity struct{}

func (identity) Value(x float64) float64      { return x }
func (identity) Coordinate(x float64) float64 { return x }

// near returns a random value that is close to the centre.
func (a Axis) near(rng *rand.Rand) float64 { return a.Centre + min(a.Width, 1)*(4*rng.Float64()-2) }

// A Kind says how the density can vary along an axis.
type Kind uint8

// The kinds.
const (
	// A Shape may have any number of peaks, as a period or a location may.
	Shape Kind = iota
	// A Scale has one peak or few, if all else is held.
	Scale
	// An Angle has a period of 2π.
	Angle
	// The density is jointly Concave in all axes of that kind.
	Concave
)

// A Block is the coordinates from First up to End, all of one kind.
type Block struct {
	First, End int
	// Effects says that their spread depends on other coordinates. The highest point then says
	// little about the mass, and may lie infinitely far down a funnel.
	Effects bool
}

func (b Block) size() int { return b.End - b.First }

// Unknown describes a density of which nothing is known but its dimension.
func Unknown(newDensity func() Density, dim int) *Problem {
	var points []float64
	for i := range 32 {
		share := (float64(i) + 0.5) / 32
		size := math.Pow(10, 6*share-3)
		points = append(points, 2*share, -2*share, size, -size)
	}
	axis := Axis{Cover: NewCover(points), Width: 1, Chart: identity{}}
	if dim > MostDense {
		axis.Cover = NewCover([]float64{-2, 2})
	}
	p := &Problem{NewDensity: newDensity, Blocks: []Block{{End: dim}}}
	for i := range dim {
		axis.Name = fmt.Sprintf("x[%d]", i+1)
		p.Axes = append(p.Axes, axis)
	}
	return p
}

// Has reports whether any axis is of a kind.
func (p *Problem) Has(kind Kind) bool {
	return slices.ContainsFunc(p.Axes, func(a Axis) bool { return a.Kind == kind })
}

// Names lists those of some axes, each once.
func (p *Problem) Names(axes []int) (names []string) {
	for _, i := range axes {
		names = append(names, p.Axes[i].Name)
	}
	return slices.Compact(names)
}

// Centre returns the point at which each axis is at its centre.
func (p *Problem) Centre() []float64 {
	x := make([]float64, len(p.Axes))
	for i, a := range p.Axes {
		x[i] = a.Centre
	}
	return x
}

// Scatter changes a point at which there is no density, after so many tries. In turn it keeps half of it,
// closes in on the centre, where a large predictor or an explosive series does no harm, and covers all afresh.
func (p *Problem) Scatter(x []float64, tries int, rng *rand.Rand) {
	for i, a := range p.Axes {
		near := a.near(rng)
		switch tries % 4 {
		case 0:
			x[i] = near
		case 1:
			if rng.IntN(2) == 0 {
				x[i] = near
			}
		case 2:
			x[i] = a.Centre + (near-a.Centre)*math.Pow(0.03, float64(1+tries/4%6))
		case 3:
			x[i] = a.Cover.At(rng.Float64())
		}
	}
}
