package latent

import (
	"math"
	"slices"

	"github.com/mcl-lang/mcl/ad"
)

// A Root is an R for which R Rᵀ is the inverse of a Hessian, as a graph: R = Pᵀ L⁻ᵀ M₁ M₂ …. L is the factor of the
// sparse part, and each M accounts for one term ± w wᵀ of the rest (Gill, Golub, Murray and Saunders 1974).
type Root struct {
	nodes   *factorNodes
	lower   ad.Value
	updates []update
}

// An update is a term sign w wᵀ, in the coordinates that those before it have whitened.
type update struct {
	sign float64
	w    ad.Value
}

// stretch is the root of the factor by which the update multiplies the determinant.
func (u update) stretch() ad.Value { return u.w.Square().Sum().Scale(u.sign).Shift(1).Sqrt() }

// apply multiplies a vector or a matrix by the inverse root of I + sign w wᵀ.
func (u update) apply(x ad.Value) ad.Value {
	n, stretch := u.w.Size(), u.stretch()
	along := u.w.MatMul(x.Reshape(n, x.Size()/n)).Scale(-u.sign).Div(stretch.Mul(stretch.Shift(1)))
	return x.Add(u.w.Reshape(n, 1).MatMul(along.Reshape(1, along.Size())).Reshape(x.Shape()...))
}

// Root returns that of the Hessian, with each entry of its diagonal raised by the share damping of its size.
// Its log determinant is NaN unless that is positive definite.
func (h *Hessian) Root(damping ad.Value) Root { return h.rootWith(h.sizes().Mul(damping)) }

// ridgedRoot is Root for a fixed share, and a Hessian whose diagonal is never negative. It costs far less.
func (h *Hessian) ridgedRoot(share float64) Root {
	if len(h.border) > 0 {
		return h.Root(ad.Scalar(share))
	}
	factors := slices.Repeat([]float64{1}, h.nodes.Size())
	for _, i := range h.nodes.diagonal {
		factors[i] += share
	}
	matrix := h.laidOut(ad.Scalar(least * share).Broadcast(h.n)).Mul(ad.Vector(factors...))
	return Root{nodes: h.nodes, lower: h.nodes.cholesky.Apply([]int{h.nodes.Size()}, matrix)}
}

// least is the size of a row that has no curvature.
const least = 1e-100

func (h *Hessian) sizes() ad.Value { return h.diagonal().Abs().Shift(least) }

// rootParts returns how many [Root.parts] has.
func (h *Hessian) rootParts() int { return 1 + 3*len(h.border) }

// rootWith adds a vector to the diagonal.
func (h *Hessian) rootWith(more ad.Value) Root {
	size := h.sizes()
	// The sparse part can be singular where only a sum holds it, so an element of each is held too, and freed after.
	var pins []ad.Value
	for _, term := range h.border {
		pins = append(pins, size.Part(int(term.pin)).Sqrt().Scatter([]int32{term.pin}, h.n))
		more = more.Add(size.Part(int(term.pin)).Scatter([]int32{term.pin}, h.n))
	}
	r := Root{nodes: h.nodes, lower: h.nodes.cholesky.Apply([]int{h.nodes.Size()}, h.laidOut(more))}
	// a bᵀ + b aᵀ is half of (a + b)(a + b)ᵀ - (a - b)(a - b)ᵀ, which cancels least if a and b are equally long.
	var terms, differences []update
	for _, term := range h.border {
		a, b := r.Whiten(term.slope), r.Whiten(term.bend)
		ofA, ofB := a.Square().Sum().Shift(least), b.Square().Sum()
		balance := ofA.Mul(ofB).Shift(1).Sqrt().Div(ofA).Sqrt()
		a, b = a.Mul(balance).Scale(math.Sqrt(0.5)), b.Div(balance).Scale(math.Sqrt(0.5))
		terms, differences = append(terms, update{1, a.Add(b)}), append(differences, update{-1, a.Sub(b)})
	}
	for _, pin := range pins {
		differences = append(differences, update{-1, r.Whiten(pin)})
	}
	// With the additions first, every matrix on the way is positive definite if the last is.
	for _, term := range append(terms, differences...) {
		r.updates = append(r.updates, update{term.sign, r.updated(term.w)})
	}
	return r
}

func (r Root) updated(x ad.Value) ad.Value {
	for _, u := range r.updates {
		x = u.apply(x)
	}
	return x
}

// rowsOf returns the listed rows of a vector or a matrix.
func rowsOf(x ad.Value, rows []int32) ad.Value {
	cols := x.Size() / len(rows)
	return x.Take(func(i int) int { return int(rows[i/cols])*cols + i%cols }, x.Shape()...)
}

// Whiten returns Rᵀ times a gradient, or times a matrix with one in each column.
func (r Root) Whiten(gradients ad.Value) ad.Value {
	return r.updated(r.nodes.solved(r.lower, rowsOf(gradients, r.nodes.rows), false))
}

// Colour returns R z. If z is a standard normal, its covariance is the inverse of the Hessian.
func (r Root) Colour(z ad.Value) ad.Value {
	for _, u := range slices.Backward(r.updates) {
		z = u.apply(z)
	}
	return rowsOf(r.nodes.solved(r.lower, z, true), r.nodes.Places())
}

// pivots returns the diagonal of L, in the order of the effects.
func (r Root) pivots() ad.Value { return r.lower.Pick(nil, r.nodes.diagonal, len(r.nodes.diagonal)) }

// HalfLogDet returns half the log determinant of the Hessian.
func (r Root) HalfLogDet() ad.Value {
	total := r.pivots().Log().Sum()
	for _, u := range r.updates {
		total = total.Add(u.stretch().Log())
	}
	return total
}

// parts returns all that the root is made of.
func (r Root) parts() []ad.Value {
	parts := []ad.Value{r.lower}
	for _, u := range r.updates {
		parts = append(parts, u.w)
	}
	return parts
}

// madeOf returns a like root with other parts.
func (r Root) madeOf(parts []ad.Value) Root {
	other := Root{nodes: r.nodes, lower: parts[0]}
	for i, u := range r.updates {
		other.updates = append(other.updates, update{u.sign, parts[1+i]})
	}
	return other
}

// given returns a like root whose parts are inputs, so that one program can use what another has computed.
func (r Root) given() Root {
	parts := r.parts()
	for i, part := range parts {
		parts[i] = ad.Input(part.Size())
	}
	return r.madeOf(parts)
}
