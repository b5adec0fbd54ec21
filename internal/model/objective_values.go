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
type Mapping struct {
	values                   ad.Value // in terms of the parameters
	value, forward, backward func() *ad.Machine
}

// newMapping takes values in terms of the parameters.
func (o *Objective) newMapping(values ...ad.Value) *Mapping {
	all := ad.Concat(values...)
	y := o.space.free(all)[0]
	weights, direction := ad.Input(y.Size()), ad.Input(o.Dim())
	pulled := sync.OnceValue(func() ad.Value { return ad.Gradient(y.MulZ(weights), o.x)[0] })
	return &Mapping{
		values:   all,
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
	o.Coordinates = o.describeCoordinates()
}

// An Element is one number of a parameter.
type Element struct {
	// Parameter is the name of the whole, and Form that of its vector or matrix type, if any.
	Name, Parameter, Form string
	// Coordinate is the one that alone decides it, by a fixed map onto the range from Lo to Hi, or else -1.
	Coordinate int
	// Lo and Hi are its fixed bounds, or infinite.
	Lo, Hi float64
}

// Elements lists what Parameters maps to.
func (o *Objective) Elements() (list []Element) {
	varies := func(bound ad.Value) bool { return bound.Valid() && !bound.IsConst() }
	for i, p := range o.space.problem.parameters {
		lo, hi := math.Inf(-1), math.Inf(1)
		switch p.set.Form {
		case "simplex":
			lo, hi = 0, 1
		case "corr", "cholesky_corr", "unit_vector":
			lo, hi = -1, 1
		}
		lows, highs := boundOfEach(p.set.Lo, lo, p.shape), boundOfEach(p.set.Hi, hi, p.shape)
		alone := p.set.Form == "" && !varies(p.set.Lo) && !varies(p.set.Hi)
		for k := range p.value.Size() {
			e := Element{Name: elementName(p.name, p.shape, p.axes, k), Parameter: p.name, Form: p.set.Form, Coordinate: -1, Lo: lows[k], Hi: highs[k]}
			if alone {
				e.Coordinate = o.space.offsets[i] + k
			}
			list = append(list, e)
		}
	}
	return list
}

// boundOfEach returns a bound for each element, which is otherwise if none is fixed.
func boundOfEach(bound ad.Value, otherwise float64, shape []int) []float64 {
	if !bound.Valid() || !bound.IsConst() {
		bound = ad.Scalar(otherwise)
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

func (p *parameter) bounded() bool { return p.set.Form != "" || p.set.Lo.Valid() || p.set.Hi.Valid() }

// coordinatesOf lists the coordinates of parameter i.
func (o *Objective) coordinatesOf(i int) (list []int) {
	for k := o.space.offsets[i]; k < o.space.offsets[i+1]; k++ {
		list = append(list, k)
	}
	return list
}

func (o *Objective) describeCoordinates() (list []Coordinate) {
	for i, p := range o.space.problem.parameters {
		for k := range o.coordinatesOf(i) {
			c := Coordinate{p.name, p.set.Form, p.bounded()}
			if c.Form == "" {
				c.Name = elementName(p.name, p.shape, p.axes, k)
			}
			list = append(list, c)
		}
	}
	return list
}

// Bounded reports whether the parameters come to rest as coordinate i goes to infinity, with the given sign.
func (o *Objective) Bounded(x []float64, i int, sign float64) bool {
	if c := o.Coordinates[i]; !c.bounded || c.Form == "simplex" { // whose coordinates each move all its elements
		return false
	}
	x = slices.Clone(x)
	x[i] = 60 * sign
	near := slices.Clone(o.Parameters.At(x))
	x[i] = 120 * sign
	return slices.EqualFunc(near, o.Parameters.At(x), func(a, b float64) bool { return math.Abs(a-b) <= 1e-9*(1+math.Abs(a)) })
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
