package density

import (
	"github.com/mcl-lang/mcl/ad"
	"github.com/mcl-lang/mcl/internal/model"
)

// A centring gives some effects coordinates z in which they would be standard normals, whatever the other parameters
// are, if their prior were normal and all else that is known of some values were one observation m of each, with an
// error of 1/k. Warm-up sets k and m. With k = 0 this is the non-centred form, and for large k the centred one.
// In between it has no funnel at either end (Papaspiliopoulos, Roberts and Sköld 2007).
//
// It is a change from the coordinates u that the parameters have in the form nonCentred.
type centring struct {
	parameters []*model.Var
	k, m       ad.Value
	// firstK is what every k starts as.
	firstK   float64
	isFrozen bool
	// These are functions of z.
	u, logJacobian ad.Value
	// These are functions of u. With the gradient by z they are an [infer.Pulls].
	z, value, pull, scale ad.Value
}

// coordinates are those of some parameters, in both forms. The input u stands for the second.
type coordinates struct{ z, u, gradient ad.Value }

// An element is a value loc + scale u, and the observation of it.
type element struct{ loc, scale, k, m ad.Value }

// conditional returns the mean and the standard deviation of a standard normal u, given the observation.
func (e element) conditional() (mean, sd, logSD ad.Value) {
	t := e.k.Mul(e.scale)
	spread := t.Square().Shift(1)
	sd = ad.Scalar(1).Div(spread.Sqrt())
	return sd.Mul(sd.Mul(t)).Mul(e.k.Mul(e.m.Sub(e.loc))), sd, spread.Log().Scale(-0.5)
}

// centring returns that of one parameter whose elements are independent, so that the factor is diagonal.
func (c *standardised) centring(p *model.Var, at coordinates) *centring {
	n := at.z.Size()
	one := &centring{parameters: []*model.Var{p}, k: ad.Input(n), m: ad.Input(n)}
	score := ad.Gradient(c.LogPDF(at.u.Reshape(c.shape...)), at.u)[0]
	if c.Triangular {
		c.centreRows(one, at, score)
		return one
	}
	e := element{c.spread(c.Loc).Flat(), c.spread(c.Scale).Flat(), one.k, one.m}
	if c.slope.Valid() {
		e.loc, e.scale = c.offset.Flat().Add(c.slope.Flat().MulZ(e.loc)), c.slope.Flat().Mul(e.scale)
	}
	one.u, one.logJacobian = e.centre(at.z)
	one.z, one.value, one.pull, one.scale = e.uncentred(at.u, at.gradient, score)
	return one
}

func (e element) centre(z ad.Value) (u, logJacobian ad.Value) {
	mean, sd, logSD := e.conditional()
	return mean.Add(sd.Mul(z)), logSD
}

// uncentred takes the gradient by z, and that of the prior by u.
func (e element) uncentred(u, gradient, score ad.Value) (z, value, pull, scale ad.Value) {
	mean, sd, _ := e.conditional()
	return u.Sub(mean).Div(sd), e.loc.Add(e.scale.Mul(u)), gradient.Div(sd).Sub(score).Div(e.scale), e.scale
}

// centreRows takes a multivariate prior one component at a time: given those
// before it, each has a location and a scale of its own.
func (c *standardised) centreRows(one *centring, at coordinates, score ad.Value) {
	n := c.shape[len(c.shape)-1]
	rows := at.z.Size() / n
	component := func(v ad.Value, j int) ad.Value { return c.rows(v).Last(j) }
	// walk visits each component, and learns its u.
	walk := func(visit func(j int, e element) (u ad.Value)) {
		rest := c.rows(c.spread(c.Loc)).Transpose()
		for j := range n {
			scale := c.Scale.Part(j*n + j).Broadcast(rows)
			u := visit(j, element{rest.Row(0), scale, one.k.Part(j*rows, rows), one.m.Part(j*rows, rows)})
			below := c.Scale.Take(func(i int) int { return (j+1+i)*n + j }, n-j-1, 1)
			rest = rest.Part(rows, n-j-1, rows).Add(below.MatMul(u.Reshape(1, rows)))
		}
	}
	var us, logJacobians, zs, values, pulls, scales []ad.Value
	walk(func(j int, e element) ad.Value {
		u, logJacobian := e.centre(component(at.z, j))
		us, logJacobians = append(us, u), append(logJacobians, logJacobian)
		return u
	})
	walk(func(j int, e element) ad.Value {
		u := component(at.u, j)
		z, value, pull, scale := e.uncentred(u, component(at.gradient, j), component(score, j))
		zs, values, pulls, scales = append(zs, z), append(values, value), append(pulls, pull), append(scales, scale)
		return u
	})
	one.u, one.logJacobian, one.z = ad.StackLast(us...).Flat(), ad.Concat(logJacobians...), ad.StackLast(zs...).Flat()
	one.value, one.pull, one.scale = ad.Concat(values...), ad.Concat(pulls...), ad.Concat(scales...)
}
