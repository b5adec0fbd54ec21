package model

import (
	"math"
	"slices"
	"sync"

	"gonum.org/v1/gonum/mat"

	"github.com/mcl-lang/mcl/ad"
	"github.com/mcl-lang/mcl/stdlib"
)

// A Mapping is a vector function of an objective's coordinates, with its derivatives.
type Mapping struct{ value, forward, backward func() *ad.Machine }

// newMapping takes values in terms of the parameters.
func (o *Objective) newMapping(values ...ad.Value) *Mapping {
	y := o.space.free(ad.Concat(values...))[0]
	weights, direction := ad.Input(y.Size()), ad.Input(o.Dim())
	pulled := sync.OnceValue(func() ad.Value { return ad.Gradient(y.MulZ(weights), o.x)[0] })
	return &Mapping{
		value:    lazily(1, []ad.Value{o.x}, y),
		backward: sync.OnceValue(func() *ad.Machine { return lazily(1, []ad.Value{o.x, weights}, pulled())() }),
		// Jᵀw is linear in w, so the gradient of its product with a direction v is J v.
		forward: sync.OnceValue(func() *ad.Machine {
			pushed := ad.Substitute(ad.Gradient(pulled().MulZ(direction), weights), []ad.Value{weights}, []ad.Value{ad.Scalar(1).Broadcast(y.Size())})
			return lazily(ad.Lanes, []ad.Value{o.x, direction}, pushed...)()
		}),
	}
}

// At returns the values, which are good until the next call.
func (f *Mapping) At(x []float64) []float64 {
	m := f.value()
	copy(m.Input(0), x)
	m.Run()
	return m.Output(0)
}

// Along returns the Jacobian times the directions, which are columns.
func (f *Mapping) Along(x []float64, directions *mat.Dense) *mat.Dense {
	m := f.forward()
	spread(m.Input(0), x)
	return byLanes(m, m.Input(1), directions)
}

// Element returns value i as a function that also fills its gradient, unless that is nil.
func (f *Mapping) Element(i int) func(x, grad []float64) float64 {
	return func(x, grad []float64) float64 {
		if grad != nil {
			m := f.backward()
			copy(m.Input(0), x)
			m.Input(1)[i] = 1
			m.Run()
			copy(grad, m.Output(0))
			m.Input(1)[i] = 0
		}
		return f.At(x)[i]
	}
}

func (o *Objective) mapValues() {
	p := o.space.problem
	var values []ad.Value
	for _, saved := range p.saved {
		if !saved.Array.DependsOn(p.uniforms...) {
			values, o.SavedNames = append(values, saved.Array), append(o.SavedNames, saved.elementNames()...)
		}
	}
	o.Parameters, o.Saved = o.newMapping(o.space.from...), o.newMapping(values...)
}

// An Element is one number of a parameter.
type Element struct {
	Name string
	// Coordinate is the one that alone decides it, by a map from Lo to Hi that is fixed, or else -1.
	Coordinate int
	Lo, Hi     float64
}

// Elements lists what Parameters maps to.
func (o *Objective) Elements() (list []Element) {
	for i, p := range o.space.problem.parameters {
		lo, hi := boundOfEach(p.set.Lo, -1, p.shape), boundOfEach(p.set.Hi, 1, p.shape)
		for k := range p.value.Size() {
			e := Element{Name: elementName(p.name, p.shape, p.axes, k), Coordinate: -1}
			if p.set.Form == "" && lo != nil && hi != nil {
				e.Coordinate, e.Lo, e.Hi = o.space.offsets[i]+k, lo[k], hi[k]
			}
			list = append(list, e)
		}
	}
	return list
}

// boundOfEach returns a bound for each element, or nil if they depend on parameters.
func boundOfEach(bound ad.Value, sign int, shape []int) []float64 {
	if !bound.Valid() {
		bound = ad.Scalar(math.Inf(sign))
	}
	return bound.Broadcast(shape...).Floats()
}

// Free returns the coordinate at which an element that has one takes a value. It is not finite outside the bounds or on them.
func (e Element) Free(value float64) float64 {
	return stdlib.Constraint{Lo: ad.Scalar(e.Lo), Hi: ad.Scalar(e.Hi)}.Unconstrain(ad.Scalar(value)).Floats()[0]
}

// A Coordinate says what one of the unconstrained numbers stands for.
type Coordinate struct {
	// Name is that of an element, or of a whole parameter whose Form binds its elements together.
	Name, Form string
	bounded    bool
}

// Coordinates describes each one.
func (o *Objective) Coordinates() (list []Coordinate) {
	for i, p := range o.space.problem.parameters {
		for k := range o.space.offsets[i+1] - o.space.offsets[i] {
			c := Coordinate{p.name, p.set.Form, p.set.Form != "" || p.set.Lo.Valid() || p.set.Hi.Valid()}
			if c.Form == "" {
				c.Name = elementName(p.name, p.shape, p.axes, k)
			}
			list = append(list, c)
		}
	}
	return list
}

// Bounded returns a test of whether the parameters come to rest as coordinate i goes
// to infinity, with the given sign.
func (o *Objective) Bounded() func(x []float64, i int, sign float64) bool {
	coordinates := o.Coordinates()
	return func(x []float64, i int, sign float64) bool {
		if !coordinates[i].bounded || coordinates[i].Form == "simplex" { // whose coordinates each move all its elements
			return false
		}
		x = slices.Clone(x)
		x[i] = 60 * sign
		near := slices.Clone(o.Parameters.At(x))
		x[i] = 120 * sign
		return slices.EqualFunc(near, o.Parameters.At(x), func(a, b float64) bool { return math.Abs(a-b) <= 1e-9*(1+math.Abs(a)) })
	}
}

// Freedom returns the number of parameters that information criteria count.
func (o *Objective) Freedom() int {
	n := o.Dim()
	for _, p := range o.space.problem.parameters {
		if p.set.Form == "unit_vector" {
			n -= product(p.shape[:len(p.shape)-1])
		}
	}
	return n
}

// mostQRWork bounds the rows of a Jacobian of residuals times the square of its columns. Past it, Newton's method is far cheaper.
const mostQRWork = 1 << 26

// findResiduals looks for a least-squares problem: normal terms, whose means depend on
// parameters that neither their scales nor any other terms depend on.
func (o *Objective) findResiduals() {
	s := o.space
	var residuals, errors, rest []ad.Value
	for _, t := range o.terms {
		if !isNormal(t.standard) {
			rest = append(rest, t.value)
			continue
		}
		parts, y := ad.Settle(t.standard.Loc, t.standard.Scale), t.left.Array
		if t.standard.Log {
			y = y.Log()
			rest = append(rest, y)
		}
		miss := y.Sub(parts[0])
		errors, rest, residuals = append(errors, miss), append(rest, parts[1]), append(residuals, miss.Div(parts[1]).In(t.value.Loop()).Flat())
	}
	// Through bounds, a parameter may move others. Its own input marks where it does.
	marks, to := make([]ad.Value, len(s.to)), make([]ad.Value, len(s.to))
	for i, p := range s.problem.parameters {
		marks[i] = ad.Input(s.offsets[i+1] - s.offsets[i])
		to[i], _ = p.set.Constrain(marks[i], p.shape)
	}
	moves := func(values []ad.Value) func(i int) bool {
		values = ad.Substitute(values, s.from, to)
		return func(i int) bool {
			return slices.ContainsFunc(values, func(v ad.Value) bool { return v.DependsOn(marks[i]) })
		}
	}
	movesErrors, movesRest := moves(errors), moves(rest)
	var fitted []int
	for i, p := range s.problem.parameters {
		if !movesErrors(i) {
			continue
		}
		if movesRest(i) || p.set.Form == "unit_vector" {
			return
		}
		for k := s.offsets[i]; k < s.offsets[i+1]; k++ {
			fitted = append(fitted, k)
		}
	}
	if work := ad.Concat(residuals...).Size() * len(fitted) * len(fitted); work > 0 && work <= mostQRWork {
		o.Residuals, o.Fitted = o.newMapping(residuals...), fitted
	}
}

// isNormal reports whether the standard form's log density is a constant less u²/2.
func isNormal(form *stdlib.Standard) bool {
	if form == nil || form.Triangular {
		return false
	}
	var levels []float64
	for _, u := range []float64{0, -1, 7} {
		logDensity, fixed := form.LogPDF(ad.Scalar(u)).Float()
		if levels = append(levels, logDensity+u*u/2); !fixed || !(math.Abs(levels[0]-logDensity-u*u/2) < 1e-12) {
			return false
		}
	}
	return true
}
