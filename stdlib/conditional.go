package stdlib

import (
	"slices"

	"github.com/mcl-lang/mcl/ad"
)

// Normal returns standard normals.
func (noise Noise) Normal(shape ...int) ad.Value { return invPhi(noise(shape...)) }

// Given returns the distribution to draw an outcome from, where the constant isKnown marks the elements that have their
// values in x already. What it draws for those is of no use. They must come first in a vector.
func (d *Dist) Given(x, isKnown ad.Value) (*Dist, error) {
	shape, isTied := x.Shape(), false
	tied := max(d.Event, d.Support.Axes())
	for joint := range slices.Chunk(isKnown.Floats(), max(1, sizeOf(shape[len(shape)-tied:]...))) {
		isTied = isTied || slices.Min(joint) != slices.Max(joint)
		if !slices.IsSortedFunc(joint, func(a, b float64) int { return int(b - a) }) {
			return nil, errorf(Whole, "this %s has known elements after unknown ones", d.Name)
		}
	}
	s := d.Standard
	switch {
	case !isTied:
		return d, nil
	case s == nil || !s.Triangular || !s.Normal:
		return nil, errorf(Whole, "this %s ties new elements to the old ones, and cannot be drawn given those", d.Name)
	}
	// A Cholesky factor makes each element of those before it and of one standard normal of its own.
	loc := stretch(s.Loc, shape)
	known := s.Whiten(ad.Where(isKnown, x.Sub(loc), num(0)))
	complete := func(others ad.Value) ad.Value { return loc.Add(s.colour(ad.Where(isKnown, known, others))) }
	given := *d
	given.draw = func(noise Noise, shape []int) ad.Value { return complete(noise.Normal(shape...)) }
	given.mean = func() ad.Value { return complete(num(0)) }
	return &given, nil
}
