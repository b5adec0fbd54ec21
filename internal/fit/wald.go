package fit

import (
	"context"
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"

	"github.com/mcl-lang/mcl/ad"
	"github.com/mcl-lang/mcl/infer/optimize"
)

// The default interval of a value is its range along one diameter of Wald's ellipsoid in the coordinates: that on
// which its linear approximation goes furthest. Every point there is a possible one, and a monotone function of the
// value has the same diameter. For a function of one linear combination, that is its range over the whole ellipsoid.

// stations are the places on a diameter that are tried first. Those beside the ends show a value that turns there.
var stations = [ad.Lanes]float64{-1, -0.999, -2.0 / 3, -1.0 / 3, 1.0 / 3, 2.0 / 3, 0.999, 1}

// An ellipsoid is the points centre + root u, for the u of length up to reach.
type ellipsoid struct {
	centre []float64
	root   optimize.Directions
	reach  float64
}

// bendIntervals replaces the symmetric intervals of the saved values that are not linear.
func (f *fitter) bendIntervals(ctx context.Context, region ellipsoid) {
	const tile = 64 // values that share a program. Each is run for one of them at a time.
	rows := region.alongAxes(f.Saved, f.curved(region), f.fit.Estimates)
	for rows := range slices.Chunk(rows, tile) {
		if ctx.Err() != nil {
			return
		}
		values, grad := f.Saved.only(rows), make([]float64, f.Dim())
		for k, i := range rows {
			values.pull(region.centre, k, grad)
			radius, e := region.radius(grad), &f.fit.Estimates[i]
			e.Lo, e.Hi = rangeOf(e.Value, func(places []float64) []float64 {
				return values.onLine(region.centre, radius, places)[k*ad.Lanes:][:ad.Lanes]
			})
		}
	}
}

// curved lists the saved values that have an error, and leave their tangent along some arbitrary lines.
func (f *fitter) curved(region ellipsoid) (rows []int32) {
	if region.root.Len() == 0 {
		return nil
	}
	// The lines reach far, to meet any kink that a diameter would.
	places, isCurved := []float64{-1e3, -30, -3, -1, 1, 3, 30, 1e3}, make([]bool, len(f.fit.Estimates))
	for line := range 2 {
		direction := region.root.Blend(line)
		slopes := f.Saved.Along(region.centre, mat.NewDense(f.Dim(), 1, direction))
		values := f.Saved.onLine(region.centre, direction, places)
		for i, e := range f.fit.Estimates {
			for lane, t := range places {
				miss := values[i*ad.Lanes+lane] - e.Value - t*slopes.At(i, 0)
				isCurved[i] = isCurved[i] || !(math.Abs(miss) <= 1e-9*e.SE*math.Abs(t)+1e-14*math.Abs(e.Value))
			}
		}
	}
	for i, e := range f.fit.Estimates {
		if isCurved[i] && e.SE > 0 {
			rows = append(rows, int32(i))
		}
	}
	return rows
}

// radius returns the step from the centre to where a linear function with the given gradient is greatest.
func (r ellipsoid) radius(grad []float64) []float64 {
	step := r.root.Steepest(grad)
	floats.Scale(r.reach, step)
	return step
}

// alongAxes gives their intervals to the values that are monotone in one coordinate, as most parameters are, and
// returns the other rows. One run serves them all.
func (r ellipsoid) alongAxes(all *Mapping, rows []int32, estimates []Estimate) (others []int32) {
	if len(rows) == 0 {
		return nil
	}
	some, radii := all.only(rows), r.root.RowLengths()
	floats.Scale(r.reach, radii)
	values := some.onLine(r.centre, radii, stations[:])
	dependence := ad.NewDependence([]ad.Value{some.y}, []ad.Value{some.x})
	for k, i := range rows {
		e, own := &estimates[i], values[k*ad.Lanes:][:ad.Lanes]
		if _, alone := dependence.Only(dependence.Reads(some.y, k)); alone && isMonotone(withCentre(own, e.Value)) {
			e.Lo, e.Hi = slices.Min(own), slices.Max(own)
		} else {
			others = append(others, i)
		}
	}
	return others
}

// withCentre returns what there is at the stations, with what there is at the centre in its place.
func withCentre(atStations []float64, centre float64) []float64 {
	return slices.Concat(atStations[:ad.Lanes/2], []float64{centre}, atStations[ad.Lanes/2:])
}

func isMonotone(values []float64) bool {
	rises, falls := true, true
	for k, value := range values[1:] {
		rises, falls = rises && value >= values[k], falls && value <= values[k]
	}
	return rises || falls
}

// rangeOf returns the extremes from -1 to 1 of a function that takes a place in each lane, and has the given centre.
func rangeOf(centre float64, f func(places []float64) []float64) (lo, hi float64) {
	places, values := withCentre(stations[:], 0), withCentre(f(stations[:]), centre)
	if isMonotone(values) {
		return slices.Min(values), slices.Max(values)
	}
	return furthest(f, places, values, -1), furthest(f, places, values, 1)
}

// furthest closes in on the extreme of f that has the given sign, from its values at some places. That may be at a
// turn, as for a square, or at the edge of its domain. At a pole it goes on gaining, and is infinite.
func furthest(f func(places []float64) []float64, places, values []float64, sign float64) float64 {
	const rounds, settled = 20, 15
	start, earlier, best := sign*values[len(values)/2], 0.0, math.Inf(-1)
	for round := range rounds {
		top := -1
		for k, value := range values {
			if !math.IsNaN(value) && (top < 0 || sign*value > sign*values[top]) {
				top = k
			}
		}
		if top < 0 {
			break
		}
		best = max(best, sign*values[top])
		if round == 0 && math.Abs(places[top]) == 1 || math.IsInf(best, 0) {
			return sign * best
		}
		if round <= settled {
			earlier = best
		}
		left, right := max(top-1, 0), min(top+1, len(places)-1)
		places = floats.Span(make([]float64, ad.Lanes+2), places[left], places[right])
		values = slices.Concat(values[left:left+1], f(places[1:ad.Lanes+1]), values[right:right+1])
	}
	switch gain := best - earlier; {
	case gain > 1e-2*(best-start):
		return sign * math.Inf(1)
	case math.Abs(best) <= max(gain, 1e-12*(best-start)):
		return 0
	}
	return sign * best
}
