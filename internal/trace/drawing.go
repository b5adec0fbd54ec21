package trace

import (
	"math"
	"math/rand/v2"

	"github.com/mcl-lang/mcl/ad"
	"github.com/mcl-lang/mcl/internal/model"
	"github.com/mcl-lang/mcl/lang"
	"github.com/mcl-lang/mcl/stdlib"
)

// drawingBlock makes random draws: those of predict, and of the REPL.
type drawingBlock struct {
	// rng gives random numbers at once. If it is nil, they are inputs of the graph.
	rng *rand.Rand
}

func (b drawingBlock) noise(t *tracer) stdlib.Noise {
	loop := t.region.loop
	if b.rng == nil {
		return model.NoiseInputs(loop, &t.uniforms)
	}
	return func(shape ...int) ad.Value {
		numbers := make([]float64, model.Product(loop.Len(), model.Product(shape...)))
		model.FillUniform(numbers, b.rng)
		return ad.Vector(numbers...).Split(loop, shape...)
	}
}

func (drawingBlock) target(_ *tracer, s *lang.Target) error {
	return lang.Errorf(s, "target += cannot stand here")
}

func (b drawingBlock) declare(t *tracer, s *lang.Declare) error {
	d, err := t.declared(s.Type)
	if err != nil {
		return err
	}
	x := array(ad.Scalar(math.NaN()).Broadcast(d.shape...))
	x.axes = d.axes
	if s.Dist == nil {
		t.define(s.Name.Name, x)
		return nil
	}
	from, err := t.distribution(s.Dist)
	if err != nil {
		return err
	}
	if err := needFit(s.Name, d.shape, d.axes, s.Dist, from); err != nil {
		return err
	}
	d.set.Discrete = d.set.Discrete || from.Dist.Support.Discrete
	x.Array, err = drawWithin(from.Dist, d.set, b.noise(t), d.shape)
	x.lineage = from.lineage
	t.define(s.Name.Name, x)
	return model.Locate(err, s)
}

// drawWithin draws from a distribution as it is restricted to a set.
func drawWithin(d *stdlib.Dist, set stdlib.Constraint, noise stdlib.Noise, shape []int) (ad.Value, error) {
	_, restricted, _, err := stdlib.Restrict(d, set)
	if err != nil {
		return ad.Value{}, err
	}
	return restricted.Draw(noise, shape)
}

func (b drawingBlock) tilde(t *tracer, s *lang.Tilde) error {
	name, indices := referenceIn(s.Left)
	if name == nil {
		return lang.Errorf(s.Left, "here ~ draws a value, so its left side must be a name or part of one")
	}
	from, err := t.distribution(s.Dist)
	if err != nil {
		return err
	}
	d, err := drawnType(t, name, indices, from)
	if err != nil {
		return err
	}
	if err := needFit(s.Left, d.shape, d.axes, s.Dist, from); err != nil {
		return err
	}
	x := value{axes: d.axes, lineage: from.lineage}
	x.Array, err = from.Dist.Draw(b.noise(t), d.shape)
	if err != nil {
		return model.Locate(err, s)
	}
	return t.assign(&lang.Assign{Span: s.Span, Name: name, Indices: indices, Value: s.Dist}, x)
}

// drawnType returns the shape of the variable or the part that a draw goes to, or else that of its distribution.
func drawnType(t *tracer, name *lang.Name, indices []lang.Expr, from value) (declared, error) {
	v := t.scope.assignable(name.Name)
	if v == nil || !v.value.Array.Valid() || indices == nil && !from.Dist.Fits(v.value.Array.Shape()) {
		return undeclared(name, from)
	}
	part, err := t.selection(v.value, name, indices)
	return declared{shape: part.shape, axes: part.axes}, err
}
