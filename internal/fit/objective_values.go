package fit

import (
	"math"
	"slices"
	"sync"

	"gonum.org/v1/gonum/mat"

	"github.com/mcl-lang/mcl/ad"
	"github.com/mcl-lang/mcl/internal/density"
	"github.com/mcl-lang/mcl/internal/model"
	"github.com/mcl-lang/mcl/stdlib"
)

// A Mapping is a vector function of an objective's coordinates, with its derivatives.
type Mapping struct {
	compiler                       compiler
	values                         ad.Value // in terms of the parameters
	x, y                           ad.Value // the coordinates, and the values in terms of them
	value, wide, forward, backward func() *ad.Machine
}

// newMapping takes values in terms of the parameters.
func (o *Objective) newMapping(values ...ad.Value) *Mapping {
	all := ad.Concat(values...)
	m := mappingOf(o.compiler, o.x, o.space.Free(all)[0])
	m.values = all
	return m
}

func mappingOf(c compiler, x, y ad.Value) *Mapping {
	weights, direction := ad.Input(y.Size()), ad.Input(x.Size())
	pulled := sync.OnceValue(func() ad.Value { return ad.Gradient(y.MulZ(weights), x)[0] })
	return &Mapping{
		compiler: c,
		x:        x,
		y:        y,
		wide:     c.lazily(ad.Lanes, []ad.Value{x}, y),
		value:    c.lazily(1, []ad.Value{x}, y),
		backward: sync.OnceValue(func() *ad.Machine { return c.lazily(1, []ad.Value{x, weights}, pulled())() }),
		// Jᵀw is linear in w, so the gradient of its product with a direction v is J v.
		forward: sync.OnceValue(func() *ad.Machine {
			pushed := ad.Substitute(ad.Gradient(pulled().MulZ(direction), weights), []ad.Value{weights},
				[]ad.Value{ad.Scalar(1).Broadcast(y.Size())})
			return c.lazily(ad.Lanes, []ad.Value{x, direction}, pushed...)()
		}),
	}
}

// only returns the mapping onto some of the values, which are listed in rising order.
func (f *Mapping) only(rows []int32) *Mapping { return mappingOf(f.compiler, f.x, f.y.Select(rows)) }

// At returns the values, which are good until the next call.
func (f *Mapping) At(x []float64) []float64 {
	m := f.value()
	copy(m.Input(0), x)
	m.Run()
	return m.Output(0)
}

// onLine returns each value at x + t direction, with one t in each lane. They are good until the next call.
func (f *Mapping) onLine(x, direction, places []float64) []float64 {
	m := f.wide()
	input := m.Input(0)
	for i := range x {
		for lane, t := range places {
			input[i*ad.Lanes+lane] = x[i] + t*direction[i]
		}
	}
	m.Run()
	return m.Output(0)
}

// pull fills the gradient of value i.
func (f *Mapping) pull(x []float64, i int, grad []float64) {
	m := f.backward()
	copy(m.Input(0), x)
	m.Input(1)[i] = 1
	m.Run()
	copy(grad, m.Output(0))
	m.Input(1)[i] = 0
}

// Along returns the Jacobian times the directions, which are columns.
func (f *Mapping) Along(x []float64, directions *mat.Dense) *mat.Dense {
	m := f.forward()
	ad.Spread(m.Input(0), x)
	return byLanes(m, m.Input(1), directions)
}

// Element returns value i as a function that also fills its gradient, unless that is nil.
func (f *Mapping) Element(i int) func(x, grad []float64) float64 {
	return func(x, grad []float64) float64 {
		if grad != nil {
			f.pull(x, i, grad)
		}
		return f.At(x)[i]
	}
}

func (o *Objective) mapValues() {
	m := o.space.Model
	saved := model.Where(m.Saved, func(v *model.Var) bool { return !v.Value.DependsOn(m.Uniforms...) })
	o.SavedNames = model.Schema(saved).Names()
	o.Parameters, o.Saved = o.newMapping(model.Values(m.Parameters)...), o.newMapping(model.Values(saved)...)
	o.Coordinates = o.describeCoordinates()
}

// An Element is one number of a parameter.
type Element struct {
	// Parameter is the name of the whole, and Form that of its vector or matrix type, if any.
	Name, Parameter string
	Form            stdlib.Form
	// Coordinate is the one that alone decides it, by a fixed map onto the range from Lo to Hi, or else -1.
	Coordinate int
	// Lo and Hi are its fixed bounds, or infinite.
	Lo, Hi float64
}

// Elements lists what Parameters maps to.
func (o *Objective) Elements() (list []Element) {
	varies := func(bound ad.Value) bool { return bound.Valid() && !bound.IsConst() }
	for i, p := range o.space.Model.Parameters {
		lo, hi := p.Type.Form.Range()
		first, _ := o.space.Range(i)
		lows, highs := boundOfEach(p.Type.Lo, lo, p.Shape()), boundOfEach(p.Type.Hi, hi, p.Shape())
		alone := p.Type.Form == stdlib.Elements && !varies(p.Type.Lo) && !varies(p.Type.Hi)
		for k := range p.Size() {
			e := Element{
				Name: p.ElementName(k), Parameter: p.Name, Form: p.Type.Form, Coordinate: -1, Lo: lows[k], Hi: highs[k],
			}
			if alone {
				e.Coordinate = first + k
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

// Free returns the coordinate at which an element that has one takes a value.
// It is not finite outside the bounds or on them.
func (e Element) Free(value float64) float64 {
	return stdlib.Constraint{Lo: ad.Scalar(e.Lo), Hi: ad.Scalar(e.Hi)}.Unconstrain(ad.Scalar(value)).Floats()[0]
}

// A Coordinate says what one of the unconstrained numbers stands for.
type Coordinate struct {
	// Name is that of an element, or of a whole parameter whose Form binds its elements together.
	Name    string
	Form    stdlib.Form
	bounded bool
}

// coordinatesOf lists the coordinates of parameter i.
func coordinatesOf(s *density.Space, i int) (list []int) {
	for k, end := s.Range(i); k < end; k++ {
		list = append(list, k)
	}
	return list
}

func (o *Objective) describeCoordinates() (list []Coordinate) {
	for i, p := range o.space.Model.Parameters {
		for k := range coordinatesOf(o.space, i) {
			c := Coordinate{p.Name, p.Type.Form, p.IsBounded()}
			if c.Form == stdlib.Elements {
				c.Name = p.ElementName(k)
			}
			list = append(list, c)
		}
	}
	return list
}

// logs lists the coordinates of bounded parameters.
func (o *Objective) logs() (list []int) {
	for i, c := range o.Coordinates {
		if c.bounded && c.Form != stdlib.SumToZero {
			list = append(list, i)
		}
	}
	return list
}

// Bounded reports whether the parameters come to rest as coordinate i goes to infinity, with the given sign.
func (o *Objective) Bounded(x []float64, i int, sign float64) bool {
	if c := o.Coordinates[i]; !c.bounded || c.Form == stdlib.Simplex { // whose coordinates each move all its elements
		return false
	}
	x = slices.Clone(x)
	x[i] = 60 * sign
	near := slices.Clone(o.Parameters.At(x))
	x[i] = 120 * sign
	return slices.EqualFunc(near, o.Parameters.At(x), func(a, b float64) bool {
		return math.Abs(a-b) <= 1e-9*(1+math.Abs(a))
	})
}

// Freedom returns the number of parameters that information criteria count.
func (o *Objective) Freedom() int {
	n := o.Dim()
	if o.integral != nil {
		n += ad.Concat(model.Values(o.integral.coefficients)...).Size()
	}
	for _, p := range o.space.Model.Parameters {
		if p.Type.Form == stdlib.UnitVector {
			n -= model.Product(p.Shape()[:len(p.Shape())-1]...)
		}
	}
	return n
}
