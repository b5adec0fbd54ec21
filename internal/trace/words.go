package trace

import (
	"github.com/mcl-lang/mcl/ad"
	"github.com/mcl-lang/mcl/internal/model"
	"github.com/mcl-lang/mcl/lang"
)

// The functions here put values into the words of messages.

// describe returns the type of v in the user's words: real[J] (J = 18).
func (v value) describe() string {
	switch {
	case v.label != nil:
		return "a label"
	case v.Dist != nil:
		return "a distribution"
	case v.Dists != nil:
		return "a list of distributions"
	case v.function != nil:
		return "a function"
	}
	return v.axes.Describe(v.Array.Shape())
}

// subject names element i, counted over all iterations, of the value of an expression.
func (v value) subject(e lang.Node, i int) string {
	switch {
	case v.origin != nil && v.origin.variable.region.loop == nil:
		positions := v.origin.positions()
		if model.Encloses(positions.Loop(), v.Array.Loop()) {
			positions = positions.In(v.Array.Loop())
		}
		return v.origin.variable.element(int(positions.Floats()[i]))
	case v.Array.Rank() == 0:
		return model.WithPlace(model.Quoted(e), v.rowPlace(i))
	}
	element := model.ElementName("element ", v.Array.Shape(), v.axes, i%v.Array.Size())
	return model.WithPlace(element+" of "+model.Quoted(e), v.rowPlace(i))
}

// term names the part of a left side that term i of its log density belongs to.
func (v value) term(e lang.Node, logDensity ad.Value, i int) string {
	if !model.Encloses(v.Array.Loop(), logDensity.Loop()) {
		return model.Quoted(e)
	}
	v.Array = v.Array.In(logDensity.Loop())
	switch each := v.Array.Size() / logDensity.Size(); {
	case each == 1:
		return v.subject(e, i)
	case each > 1 && logDensity.Flat().Size() > 1:
		return model.WithPlace(model.Quoted(e), v.rowPlace(i*each))
	}
	return model.Quoted(e)
}
