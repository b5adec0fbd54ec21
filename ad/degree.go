package ad

import (
	"slices"

	"github.com/mcl-lang/mcl/internal/vec"
)

// higher stands for any degree above 2, and for what is no polynomial.
const higher = 3

// IsAffine reports whether the graph shows that v is a polynomial of degree 1 at most in the inputs, whatever its
// other inputs are.
func (v Value) IsAffine(inputs ...Value) bool { return v.degree(inputs) <= 1 }

// IsQuadratic is [Value.IsAffine] for degree 2.
func (v Value) IsQuadratic(inputs ...Value) bool { return v.degree(inputs) <= 2 }

func (v Value) degree(inputs []Value) int {
	known := degreesIn(inputs)
	known.follow(v.node)
	return known[v.node]
}

type degrees map[*node]int

func degreesIn(inputs []Value) degrees {
	known := degrees{}
	for _, x := range inputs {
		known[x.node] = 1
	}
	return known
}

func (known degrees) follow(roots ...*node) {
	for _, n := range order(roots...) {
		if slices.ContainsFunc(n.args, func(arg *node) bool { return known[arg] > 0 }) {
			known[n] = min(known.of(n), higher)
		}
	}
}

func (known degrees) greatest(nodes []*node) (degree int) {
	for _, n := range nodes {
		degree = max(degree, known[n])
	}
	return degree
}

func (known degrees) of(n *node) int {
	first, last := known[n.args[0]], known[n.args[len(n.args)-1]]
	switch {
	case n.onlyAdds(), n.isOp(vec.Sub), n.isOp(vec.Neg):
		return known.greatest(n.args)
	case n.isProduct(), n.kind == matmul:
		return first + last
	case n.isOp(vec.MulZAdd):
		return max(first+known[n.args[1]], last)
	case n.isQuotient() && last == 0:
		return first
	case first == 0 && (n.isOp(vec.Where) || n.kind == solveLower):
		return known.greatest(n.args)
	case n.kind == swept && n.sweep.op == vec.Add:
		inner := degrees{}
		for i, input := range n.sweep.inputs {
			inner[input] = known[n.args[i]]
		}
		inner.follow(n.sweep.body)
		return inner[n.sweep.body]
	case n.kind == scan:
		r, degree, inner := n.recurrence, known.greatest(n.args), degrees{}
		for i, holder := range r.inputs {
			inner[holder] = known[n.args[len(r.carries)+i]]
		}
		for _, carry := range r.states() {
			inner[carry] = degree
		}
		if inner.follow(r.next...); inner.greatest(r.next) <= degree {
			return degree
		}
	}
	return higher
}
