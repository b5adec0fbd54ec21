package density

import (
	"maps"
	"math"
	"slices"

	"github.com/mcl-lang/mcl/ad"
	"github.com/mcl-lang/mcl/internal/model"
)

// A toggle is a discrete element with two values, which moves a coordinate from one place to another: from a
// spike to a slab, or from its prior to what the data say. The sampler's coordinate u stands for loc + scale u,
// with those of the present value. So a Gibbs step that holds u moves both together (Green 1995).
type toggle struct {
	element, coordinate int
	high                float64 // the element's higher value
	// These are for the lower value, and for the higher.
	loc, scale [2]float64
	// drags has, by coordinate, how far others follow this one while the value is high, as an intercept follows a
	// slope.
	drags map[int]float64
}

// A toggling is the change of coordinates that some toggles make together.
type toggling []toggle

// moves reports whether any coordinate from first up to end is toggled or dragged.
func (ts toggling) moves(first, end int) bool {
	isWithin := func(i int) bool { return first <= i && i < end }
	return slices.ContainsFunc(ts, func(t toggle) bool {
		return isWithin(t.coordinate) || slices.ContainsFunc(slices.Collect(maps.Keys(t.drags)), isWithin)
	})
}

// apply returns what the sampler's coordinates u stand for in a discrete state, and the log Jacobian of that.
func (ts toggling) apply(u, state ad.Value) (x, logJacobian ad.Value) {
	values := state.Take(func(k int) int { return ts[k].element }, len(ts))
	isHigh := values.Equal(ts.vector(func(t toggle) float64 { return t.high }))
	present := func(number func(t toggle, side int) float64) ad.Value {
		return ad.Where(isHigh, ts.vector(func(t toggle) float64 { return number(t, 1) }),
			ts.vector(func(t toggle) float64 { return number(t, 0) }))
	}
	loc := present(func(t toggle, side int) float64 { return t.loc[side] })
	scale := present(func(t toggle, side int) float64 { return t.scale[side] })
	own := loc.Add(scale.Mul(ts.pick(u)))
	x = ts.replace(u, own).Add(ts.dragged(ad.Where(isHigh, own, ad.Scalar(0)), u.Size()))
	return x, present(func(t toggle, side int) float64 { return math.Log(t.scale[side]) })
}

// undo returns the sampler's coordinates for a point at which all toggles are high.
func (ts toggling) undo(x ad.Value) ad.Value {
	loc := ts.vector(func(t toggle) float64 { return t.loc[1] })
	scale := ts.vector(func(t toggle) float64 { return t.scale[1] })
	own := ts.pick(x)
	return ts.replace(x, own.Sub(loc).Div(scale)).Sub(ts.dragged(own, x.Size()))
}

// dragged returns how far each of so many coordinates follows the given values of the toggled ones.
func (ts toggling) dragged(toggled ad.Value, dim int) ad.Value {
	var sources, targets []int32
	var slopes []float64
	for k, t := range ts {
		for _, i := range slices.Sorted(maps.Keys(t.drags)) {
			sources, targets, slopes = append(sources, int32(k)), append(targets, int32(i)), append(slopes, t.drags[i])
		}
	}
	if slopes == nil {
		return ad.Scalar(0)
	}
	return toggled.Pick(nil, sources, len(sources)).Mul(ad.Vector(slopes...)).Scatter(targets, dim)
}

// vector has a number for each toggle.
func (ts toggling) vector(number func(t toggle) float64) ad.Value {
	numbers := make([]float64, len(ts))
	for k, t := range ts {
		numbers[k] = number(t)
	}
	return ad.Vector(numbers...)
}

// pick returns the toggled coordinates from among all.
func (ts toggling) pick(x ad.Value) ad.Value {
	return x.Take(func(k int) int { return ts[k].coordinate }, len(ts))
}

// replace returns all coordinates, with other values for the toggled ones.
func (ts toggling) replace(x, toggled ad.Value) ad.Value {
	sources := model.Indices(model.AllPositions([]int{x.Size()}))
	for k, t := range ts {
		sources[t.coordinate] = int32(x.Size() + k)
	}
	return ad.Concat(x, toggled).Pick(nil, sources, x.Size())
}
