package latent

import (
	"slices"
	"sync"

	"github.com/mcl-lang/mcl/ad"
	"github.com/mcl-lang/mcl/internal/vec"
)

// A Curvature is the sparse Hessian of a loss by all its coordinates, for a fit that integrates nothing out.
// It serves one goroutine.
type Curvature struct {
	loss, x ad.Value
	hessian *Hessian
	// factor takes x and more for the diagonal. colour and whiten take a vector, and then the parts of a root.
	diagonal, factor, colour, whiten *ad.Machine
	variances                        func() *ad.Machine
}

// NewCurvature takes a loss that reads only the input x. It panics with [ad.ErrTooLarge] if too many elements interact.
func NewCurvature(loss, x ad.Value, threads int) *Curvature {
	machine := Integrand{Threads: threads}.machine
	c := &Curvature{loss: loss, x: x, hessian: NewHessian(loss, x)}
	more, v := ad.Input(x.Size()), ad.Input(x.Size())
	root := c.hessian.rootWith(more)
	given := root.given()
	c.diagonal = machine(1, []ad.Value{x}, c.hessian.diagonal())
	c.factor = machine(1, []ad.Value{x, more}, append([]ad.Value{root.HalfLogDet()}, root.parts()...)...)
	c.colour = machine(1, append([]ad.Value{v}, given.parts()...), given.Colour(v))
	c.whiten = machine(1, append([]ad.Value{v}, given.parts()...), given.Whiten(v))
	c.variances = sync.OnceValue(func() *ad.Machine {
		return machine(1, []ad.Value{x, more}, ad.Gradient(root.HalfLogDet().Scale(2), more)...)
	})
	return c
}

// Work estimates the time of a factorisation, in nanoseconds.
func (c *Curvature) Work() float64 { return c.hessian.nodes.Work() }

// run returns a copy of the first output.
func run(m *ad.Machine, inputs ...[]float64) []float64 {
	for i, numbers := range inputs {
		copy(m.Input(i), numbers)
	}
	m.Run()
	return slices.Clone(m.Output(0))
}

// At moves it to a point, and returns the diagonal of its sparse part there.
func (c *Curvature) At(x []float64) []float64 { return run(c.diagonal, x) }

// A Factor is a [Root] at one point, as numbers.
type Factor struct {
	of      *Curvature
	x, more []float64
	parts   [][]float64
}

// Factor returns that of the Hessian with more on its diagonal, or nil unless that is positive definite.
func (c *Curvature) Factor(more []float64) *Factor {
	f := &Factor{of: c, x: slices.Clone(c.diagonal.Input(0)), more: slices.Clone(more)}
	if !vec.Finite(run(c.factor, f.x, more)[0]) {
		return nil
	}
	for i := range c.hessian.rootParts() {
		f.parts = append(f.parts, slices.Clone(c.factor.Output(1+i)))
	}
	return f
}

// Times is [Root.Colour].
func (f *Factor) Times(z []float64) []float64 {
	return run(f.of.colour, append([][]float64{z}, f.parts...)...)
}

// Project is [Root.Whiten].
func (f *Factor) Project(gradient []float64) []float64 {
	return run(f.of.whiten, append([][]float64{gradient}, f.parts...)...)
}

// Variances returns the diagonal of the inverse.
func (f *Factor) Variances() []float64 { return run(f.of.variances(), f.x, f.more) }

// VariancesOf returns that of each of some values of the coordinates, by the delta method.
// It panics with [ad.ErrTooLarge] if they tie too many of those together.
func (f *Factor) VariancesOf(values ad.Value) []float64 {
	x := f.of.x
	stiffness := x.Sub(x.Detach()).Square().Mul(ad.Vector(f.more...)).Sum().Scale(0.5)
	return f.of.hessian.variancesOf(values, f.of.loss.Add(stiffness), []ad.Value{x}, [][]float64{f.x})
}

// variancesOf takes the loss of which h is the Hessian, by the first of its inputs.
//
// With j the gradient of a value, its variance jᵀH⁻¹j is the derivative of log det(H + t j jᵀ) at t = 0. So this needs
// only the entries of the inverse that the values touch.
func (h *Hessian) variancesOf(values, loss ad.Value, inputs []ad.Value, numbers [][]float64) []float64 {
	t := ad.Input(values.Size())
	springs := values.Sub(values.Detach()).Square().MulZ(t).Sum().Scale(0.5)
	logDet := newHessian(loss.Add(springs), inputs[0], h.nodes).Root(ad.Scalar(ridge)).HalfLogDet().Scale(2)
	return ad.Eval(append(inputs, t), numbers, ad.Gradient(logDet, t)...)[0]
}
