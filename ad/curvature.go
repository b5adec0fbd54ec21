package ad

import (
	"math"
	"slices"

	"github.com/mcl-lang/mcl/internal/vec"
)

// A Concavity proves that a sum is concave in some of its inputs, by the rules of disciplined convex
// programming (Grant, Boyd and Ye 2006). What the rules cannot prove counts as not concave.
type Concavity struct {
	roots, nodes []*node
	signs        map[*node]sign
}

// NewConcavity analyses the sum of all elements of the terms.
func NewConcavity(terms ...Value) *Concavity {
	c := &Concavity{roots: nodesOf(terms), signs: map[*node]sign{}}
	c.nodes = order(c.roots...)
	for _, n := range c.nodes {
		c.signs[n] = c.signOf(n)
	}
	return c
}

// Size returns the number of nodes that each call of In visits.
func (c *Concavity) Size() int { return len(c.nodes) }

// In reports whether the sum is jointly concave in the inputs, whatever the others are.
func (c *Concavity) In(inputs ...Value) bool {
	curves := map[*node]curvature{}
	for _, x := range inputs {
		curves[x.node] = affine
	}
	c.follow(c.nodes, curves)
	return !slices.ContainsFunc(c.roots, func(n *node) bool { return curves[n].may(bendsUp) })
}

// A curvature is the set of ways in which a node may vary with the chosen inputs. It is empty if it does not.
type curvature uint8

const (
	affine curvature = 1 << iota
	bendsUp
	bendsDown

	convex    = affine | bendsUp
	concave   = affine | bendsDown
	arbitrary = convex | concave
)

func (c curvature) may(bend curvature) bool { return c&bend != 0 }

func (c curvature) isAffine() bool { return !c.may(bendsUp | bendsDown) }

// times returns the curvature after a product with a fixed factor.
func (c curvature) times(s sign) curvature {
	product := c & affine
	if s.may(above) {
		product |= c
	}
	if s.may(below) && c.may(bendsUp) {
		product |= bendsDown
	}
	if s.may(below) && c.may(bendsDown) {
		product |= bendsUp
	}
	return product
}

// through returns the curvature after a function of the given curvature, whose slope has the given sign.
func (c curvature) through(f curvature, slope sign) curvature {
	if c == 0 {
		return 0
	}
	return f | c.times(slope)
}

// A sign is the set of the sides of 0 on which the elements of a node may lie.
type sign uint8

const (
	above sign = 1 << iota
	below
	anySign = above | below
)

func (s sign) may(side sign) bool { return s&side != 0 }

func (s sign) times(t sign) (product sign) {
	if s&t != 0 {
		product |= above
	}
	if s.may(above) && t.may(below) || s.may(below) && t.may(above) {
		product |= below
	}
	return product
}

func (c *Concavity) signOf(n *node) (s sign) {
	of := func(i int) sign { return c.signs[n.args[i]] }
	switch {
	case n.kind == constant:
		if slices.ContainsFunc(n.data, func(x float64) bool { return x > 0 }) {
			s |= above
		}
		if slices.ContainsFunc(n.data, func(x float64) bool { return x < 0 }) {
			s |= below
		}
		return s
	case n.positive, n.isSquare(), n.isOp(vec.Abs), n.isOp(vec.Sqrt), n.isComparison():
		return above
	case n.isOp(vec.Neg):
		return of(0).times(below)
	case n.isProduct(), n.isQuotient(), n.kind == matmul:
		return of(0).times(of(1))
	case n.isOp(vec.Where):
		return of(1) | of(2)
	case n.onlyAdds():
		for i := range n.args {
			s |= of(i)
		}
		return s
	}
	return anySign
}

func (n *node) isProduct() bool  { return n.isOp(vec.Mul) || n.isOp(vec.MulZ) }
func (n *node) isQuotient() bool { return n.isOp(vec.Div) || n.isOp(vec.DivZ) }
func (n *node) isSquare() bool   { return n.isProduct() && n.args[0] == n.args[1] }

func (n *node) isComparison() bool {
	return n.isOp(vec.Less) || n.isOp(vec.LessEqual) || n.isOp(vec.Equal)
}

// onlyAdds reports whether each element of n is a sum of elements of its arguments.
func (n *node) onlyAdds() bool {
	switch n.kind {
	case repeat, slice, gather, scatter, concat:
		return true
	case sum:
		return n.op == vec.Sum
	}
	return n.isOp(vec.Add)
}

// follow finds the curvature of each node of an ordered list, given those of the inputs.
func (c *Concavity) follow(nodes []*node, curves map[*node]curvature) {
	for _, n := range nodes {
		if slices.ContainsFunc(n.args, func(arg *node) bool { return curves[arg] != 0 }) {
			curves[n] = c.curvatureOf(n, curves)
		}
	}
}

func (c *Concavity) curvatureOf(n *node, curves map[*node]curvature) (result curvature) {
	of := func(i int) curvature { return curves[n.args[i]] }
	signOf := func(i int) sign {
		if s, known := c.signs[n.args[i]]; known {
			return s
		}
		return anySign
	}
	switch {
	case n.onlyAdds():
		for i := range n.args {
			result |= of(i)
		}
		return result
	case n.isOp(vec.Neg):
		return of(0).times(below)
	case n.isOp(vec.Sub):
		return of(0) | of(1).times(below)
	case n.isSquare(), n.isOp(vec.Abs):
		return of(0).through(convex, signOf(0))
	case (n.isProduct() || n.isQuotient() || n.kind == matmul) && of(1) == 0:
		return of(0).times(signOf(1))
	case (n.isProduct() || n.kind == matmul) && of(0) == 0:
		return of(1).times(signOf(0))
	case n.isOp(vec.MulZAdd) && of(0) == 0:
		return of(1).times(signOf(0)) | of(2)
	case n.kind == solveLower && of(0) == 0:
		return of(1).times(anySign)
	case n.isOp(vec.Exp), n.isOp(vec.Softplus):
		return of(0).through(convex, above)
	case n.isOp(vec.Log), n.isOp(vec.Log1p), n.isOp(vec.Sqrt):
		return of(0).through(concave, above)
	case n.isOp(vec.Max):
		return convex | of(0) | of(1)
	case n.isOp(vec.Min):
		return concave | of(0) | of(1)
	case n.isOp(vec.Where) && of(0) == 0:
		return of(1) | of(2)
	case n.isOp(vec.Where) && n.args[2].is(math.Inf(-1)) && marksConvexSet(n.args[0], curves):
		return concave | of(1)
	case n.kind == swept && n.sweep.op == vec.Add:
		return c.curvatureOfSweep(n, curves)
	case n.kind == scan && c.isAffineScan(n, curves):
		return affine
	}
	return arbitrary
}

// marksConvexSet reports whether a condition holds on an intersection of half-spaces.
func marksConvexSet(n *node, curves map[*node]curvature) bool {
	switch {
	case curves[n] == 0:
		return true
	case n.isComparison():
		return curves[n.args[0]].isAffine() && curves[n.args[1]].isAffine()
	case n.isProduct(), n.isOp(vec.Min):
		return marksConvexSet(n.args[0], curves) && marksConvexSet(n.args[1], curves)
	}
	return false
}

// isAffineScan reports whether each step of a scan is affine in its carries and its varying inputs.
func (c *Concavity) isAffineScan(n *node, outer map[*node]curvature) bool {
	r, curves := n.recurrence, map[*node]curvature{}
	for i, holder := range slices.Concat(r.carries, r.inputs) {
		curves[holder] = outer[n.args[i]]
		if !curves[holder].isAffine() {
			return false
		}
	}
	for _, carry := range r.states() {
		curves[carry] = affine
	}
	c.follow(order(r.next...), curves)
	return !slices.ContainsFunc(r.next, func(next *node) bool { return !curves[next].isAffine() })
}

// curvatureOfSweep is that of its body.
func (c *Concavity) curvatureOfSweep(n *node, outer map[*node]curvature) curvature {
	s, curves := n.sweep, map[*node]curvature{}
	inner := &Concavity{nodes: order(s.body), signs: map[*node]sign{}}
	for _, own := range inner.nodes {
		inner.signs[own] = inner.signOf(own)
		if i := slices.Index(s.inputs, own); i >= 0 {
			inner.signs[own], curves[own] = c.signs[n.args[i]], outer[n.args[i]]
		}
	}
	inner.follow(inner.nodes, curves)
	return curves[s.body]
}
