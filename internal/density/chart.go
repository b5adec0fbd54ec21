package density

import (
	"math"
	"slices"

	"github.com/mcl-lang/mcl/ad"
	"github.com/mcl-lang/mcl/internal/model"
	"github.com/mcl-lang/mcl/stdlib"
)

// A chart lays unconstrained coordinates over the set of a parameter. The usual one is its type's.
type chart interface {
	Constrain(free ad.Value, shape []int) (x, logJacobian ad.Value)
	Unconstrain(x ad.Value) ad.Value
}

type charts map[*model.Var]chart

func (c charts) of(p *model.Var) chart {
	if own, ok := c[p]; ok {
		return own
	}
	return p.Type
}

// isForSampling reports whether a chart is one that no search has.
func isForSampling(c chart) bool {
	switch c.(type) {
	case window, knee, ramp:
		return true
	}
	return false
}

// A circle is the chart of an angle in a search: its coordinates are in radians, and have no end.
type circle struct{ lo, period float64 }

func (c circle) Constrain(free ad.Value, shape []int) (x, logJacobian ad.Value) {
	unit := c.period / (2 * math.Pi)
	return free.Reshape(shape...).Scale(unit).Shift(c.lo), ad.Scalar(math.Log(unit)).Broadcast(shape...)
}

func (c circle) Unconstrain(x ad.Value) ad.Value {
	return x.Flat().Shift(-c.lo).Scale(2 * math.Pi / c.period)
}

// wrap moves x by whole periods into the one that starts at lo.
func (c circle) wrap(x, lo ad.Value) ad.Value {
	return x.Sub(x.Sub(lo).Scale(1 / c.period).Floor().Scale(c.period))
}

// A window is the chart of an angle for a sampler: one turn, which is cut open opposite the mass.
type window struct {
	circle
	cut stdlib.Constraint
}

// around returns the window that has the given coordinates in its middle.
func (c circle) around(middle []float64) window {
	x, _ := c.Constrain(ad.Vector(middle...), []int{len(middle)})
	return window{c, stdlib.Constraint{Lo: x.Shift(-c.period / 2), Hi: x.Shift(c.period / 2)}}
}

func (w window) Constrain(free ad.Value, shape []int) (x, logJacobian ad.Value) {
	x, logJacobian = w.cut.Constrain(free, []int{free.Size()})
	return w.wrap(x, ad.Scalar(w.lo)).Reshape(shape...), logJacobian
}

func (w window) Unconstrain(x ad.Value) ad.Value {
	return w.cut.Unconstrain(w.wrap(x.Flat(), w.cut.Lo))
}

// An ordering is the chart that keeps some elements rising, so that it has one copy of components that can swap.
// Each element keeps its position among the coordinates.
type ordering struct {
	// bounds are the same for all elements.
	bounds       stdlib.Constraint
	rising, rest []int32
}

func newOrdering(bounds stdlib.Constraint, size int, rising []int32) ordering {
	rest := slices.DeleteFunc(model.Indices(model.AllPositions([]int{size})), func(i int32) bool {
		return slices.Contains(rising, i)
	})
	return ordering{bounds, rising, rest}
}

func (o ordering) ordered() stdlib.Constraint {
	return stdlib.Constraint{Form: stdlib.Ordered, Lo: o.bounds.Lo, Hi: o.bounds.Hi}
}

func (o ordering) split(v ad.Value) (rising, rest ad.Value) {
	return v.Flat().Pick(nil, o.rising, len(o.rising)), v.Flat().Pick(nil, o.rest, len(o.rest))
}

func (o ordering) join(rising, rest ad.Value) ad.Value {
	sources := make([]int32, len(o.rising)+len(o.rest))
	for source, position := range slices.Concat(o.rising, o.rest) {
		sources[position] = int32(source)
	}
	return ad.Concat(rising, rest).Pick(nil, sources, len(sources))
}

func (o ordering) Constrain(free ad.Value, shape []int) (x, logJacobian ad.Value) {
	rising, rest := o.split(free)
	rising, ofRising := o.ordered().Constrain(rising, rising.Shape())
	rest, ofRest := o.bounds.Constrain(rest, rest.Shape())
	return o.join(rising, rest).Reshape(shape...), ad.Concat(ofRising, ofRest)
}

func (o ordering) Unconstrain(x ad.Value) ad.Value {
	rising, rest := o.split(x)
	return o.join(o.ordered().Unconstrain(rising), o.bounds.Unconstrain(rest))
}

// A rowOrdering has one copy of components that are whole rows of a type, such as simplexes. It keeps one coordinate
// of each row rising.
type rowOrdering struct {
	rows        stdlib.Constraint
	coordinates ordering
}

func (o rowOrdering) Constrain(free ad.Value, shape []int) (x, logJacobian ad.Value) {
	free, ofOrder := o.coordinates.Constrain(free, []int{free.Size()})
	x, ofRows := o.rows.Constrain(free, shape)
	return x, ad.Concat(ofOrder, ofRows)
}

func (o rowOrdering) Unconstrain(x ad.Value) ad.Value {
	return o.coordinates.Unconstrain(o.rows.Unconstrain(x))
}
