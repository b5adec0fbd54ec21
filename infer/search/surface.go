package search

import (
	"math"
	"math/rand/v2"
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/mcl-lang/mcl/internal/lanes"
	"github.com/mcl-lang/mcl/internal/vec"
)

// MostDense is the dimension up to which each coordinate is measured alone, and a peak gets a full Hessian.
const MostDense = 64

// A surface is what candidates climb. Without effects it is the log density.
//
// Each block of n effects gets a further coordinate ω, the log of a spread. The height is then the mean log density
// at two points that lie that far to either side, plus nω. That is a variational bound on the mass with a fixed
// sample (Giordano, Ingram and Broderick 2024), so it has its peak where the effects have room.
type surface struct {
	*Problem
	// axes has those of the problem, and then one for each spread.
	axes    []Axis
	effects []Block
	signs   []float64 // of each effect's offset
	// moves has, by kind, the sets of coordinates that a sweep moves together.
	moves [Concave + 1][][]int
	// logarithmic lists the axes that are so, and not concave.
	logarithmic []int
}

// firstLogSpread is too small to matter in any units.
const firstLogSpread = -40

func newSurface(p *Problem, rng *rand.Rand) *surface {
	s := &surface{Problem: p, axes: slices.Clone(p.Axes), signs: make([]float64, len(p.Axes))}
	var spreads [][]int
	for _, b := range p.Blocks {
		if b.Effects {
			spreads, s.effects = append(spreads, []int{len(s.axes)}), append(s.effects, b)
			s.axes = append(s.axes, Axis{
				Kind: Scale, Cover: NewCover([]float64{firstLogSpread, 0}), Centre: firstLogSpread, Width: 4,
			})
			for i := b.First; i < b.End; i++ {
				s.signs[i] = float64(1 - 2*((i-b.First)%2))
			}
			rng.Shuffle(b.size(), func(i, j int) {
				s.signs[b.First+i], s.signs[b.First+j] = s.signs[b.First+j], s.signs[b.First+i]
			})
		}
		s.addMoves(b)
	}
	s.moves[Scale] = append(spreads, s.moves[Scale]...)
	return s
}

// addMoves has the coordinates move alone while they are few, and otherwise by blocks or even by kinds.
func (s *surface) addMoves(b Block) {
	for i := b.First; i < b.End; i++ {
		if s.axes[i].Logarithmic && s.axes[i].Kind != Concave {
			s.logarithmic = append(s.logarithmic, i)
		}
		moves := &s.moves[s.axes[i].Kind]
		alone := len(s.Axes) <= MostDense && !b.Effects || b.size() <= 4
		if (alone || i == b.First) && len(*moves) < MostDense {
			*moves = append(*moves, nil)
		}
		(*moves)[len(*moves)-1] = append((*moves)[len(*moves)-1], i)
	}
}

func (s *surface) has(kind Kind) bool { return len(s.moves[kind]) > 0 }

// vector returns zeros, padded for the kernels.
func (s *surface) vector() []float64 { return make([]float64, vec.Padded(len(s.axes))) }

// height returns the function that gives the height of the surface and its gradient.
func (s *surface) height(density lanes.At) lanes.At {
	if s.effects == nil {
		return density
	}
	offset := s.vector()
	var sides []lanes.Request
	return lanes.NewAt(func(requests []lanes.Request) {
		for len(sides) < 2*len(requests) {
			sides = append(sides, lanes.Request{X: s.vector(), Grad: s.vector()})
		}
		for i, r := range requests {
			s.setOffset(offset, r.X)
			vec.Combine(sides[2*i].X, 1, r.X, 1, offset)
			vec.Combine(sides[2*i+1].X, 1, r.X, -1, offset)
		}
		density.All(sides[:2*len(requests)])
		for i := range requests {
			if len(requests) > 1 {
				s.setOffset(offset, requests[i].X)
			}
			s.average(&requests[i], sides[2*i], sides[2*i+1], offset)
		}
	})
}

// setOffset finds how far the effects lie to either side of a point of the surface.
func (s *surface) setOffset(offset, x []float64) {
	for k, b := range s.effects {
		floats.ScaleTo(offset[b.First:b.End], math.Exp(x[len(s.Axes)+k]), s.signs[b.First:b.End])
	}
}

// average answers a request for the height from the densities to its sides.
func (s *surface) average(r *lanes.Request, above, below lanes.Request, offset []float64) {
	r.LogP = above.LogP/2 + below.LogP/2
	vec.Combine(r.Grad, 0.5, above.Grad, 0.5, below.Grad)
	for k, b := range s.effects {
		own, n := offset[b.First:b.End], float64(b.size())
		r.LogP += n * r.X[len(s.Axes)+k]
		r.Grad[len(s.Axes)+k] = n + (vec.Dot(own, above.Grad[b.First:b.End])-vec.Dot(own, below.Grad[b.First:b.End]))/2
	}
}

// logDensity estimates that at a point of the surface, where the spreads cost half a unit for each effect.
func (s *surface) logDensity(c *candidate) float64 {
	logp := c.height
	for k, b := range s.effects {
		logp += float64(b.size()) * (0.5 - c.x[len(s.Axes)+k])
	}
	return logp
}

// spreads returns how far each coordinate of the problem can move from a candidate, if all others are held.
func (s *surface) spreads(c *candidate) []float64 {
	spreads := slices.Clone(c.scale[:len(s.Axes)])
	for k, b := range s.effects {
		for i := b.First; i < b.End; i++ {
			spreads[i] = math.Exp(c.x[len(s.Axes)+k])
		}
	}
	return spreads
}

var logRootTwoPi = math.Log(2*math.Pi) / 2

// localMass returns the log of the mass around a candidate, as far as that shows along the axes.
func (s *surface) localMass(c *candidate) float64 {
	mass := s.logDensity(c)
	for _, spread := range s.spreads(c) {
		mass += math.Log(spread) + logRootTwoPi
	}
	return mass
}

// difference returns to - from, with each angle taken the short way round.
func (s *surface) difference(to, from []float64) []float64 {
	d := s.vector()
	for i := range min(len(to), len(from)) {
		d[i] = to[i] - from[i]
	}
	for _, move := range s.moves[Angle] {
		for _, i := range move {
			d[i] = math.Remainder(d[i], 2*math.Pi)
		}
	}
	return d
}
