package model

import (
	"math"

	"github.com/mcl-lang/mcl/ad"
	"github.com/mcl-lang/mcl/lang"
	"github.com/mcl-lang/mcl/stdlib"
)

// drawingBlock makes random draws: those of predict, and of the REPL.
type drawingBlock struct {
	// uniform gives a random number at once. If it is nil, random numbers are inputs of the graph.
	uniform func() float64
}

func (b drawingBlock) noise(t *tracer) stdlib.Noise {
	return func(shape ...int) ad.Value {
		loop := t.frame.loop
		n := product([]int{loop.Len(), product(shape)})
		if b.uniform == nil {
			t.uniforms = append(t.uniforms, ad.Input(n))
			return t.uniforms[len(t.uniforms)-1].Split(loop, shape...)
		}
		numbers := make([]float64, n)
		for i := range numbers {
			numbers[i] = b.uniform()
		}
		return ad.Vector(numbers...).Split(loop, shape...)
	}
}

func (b drawingBlock) declare(t *tracer, s *lang.Declare) error {
	d, err := t.declared(s.Type)
	if err != nil {
		return err
	}
	x := array(ad.Scalar(math.NaN()).Broadcast(d.shape...))
	if x.axes = d.axes; s.Dist != nil {
		from, err := t.distribution(s.Dist)
		if err != nil {
			return err
		}
		if err := needFit(s.Name, d.shape, d.axes, s.Dist, from); err != nil {
			return err
		}
		d.set.Discrete = d.set.Discrete || from.Dist.Support.Discrete
		_, dist, _, err := stdlib.Restrict(from.Dist, d.set)
		if err == nil {
			x.Array, err = dist.Draw(b.noise(t), d.shape)
		}
		if err != nil {
			return t.locate(err, s, nil, nil)
		}
	}
	t.define(s.Name.Name, x)
	return nil
}

func (b drawingBlock) tilde(t *tracer, s *lang.Tilde) error {
	name, indices := assignedBy(s)
	if name == nil {
		return lang.Errorf(s.Left, "here ~ draws a value, so its left side must be a name or part of one")
	}
	from, err := t.distribution(s.Dist)
	if err != nil {
		return err
	}
	var d declared
	if v := t.scope.assignable(name.Name); v != nil && v.value.Array.Valid() && (indices != nil || from.Dist.Fits(v.value.Array.Shape())) {
		part, err := t.selection(v.value, name, indices)
		if err != nil {
			return err
		}
		d.shape, d.axes = part.shape, part.axes
	} else if d, err = undeclared(name, from); err != nil {
		return err
	}
	if err := needFit(s.Left, d.shape, d.axes, s.Dist, from); err != nil {
		return err
	}
	x := value{axes: d.axes}
	if x.Array, err = from.Dist.Draw(b.noise(t), d.shape); err != nil {
		return t.locate(err, s, nil, nil)
	}
	return t.assign(&lang.Assign{Span: s.Span, Name: name, Indices: indices, Value: s.Dist}, x)
}
