package ad

import (
	"math"
	"testing"
)

// elementwiseIn returns f as a formula, with x in the shape of like.
func elementwiseIn(like Value, f func(x Value) Value) Formula {
	x := Input(like.Shape()...)
	formula, ok := Elementwise(f(x), x)
	if !ok {
		panic("it is not elementwise")
	}
	return formula
}

func TestIntegralsAndRootsHaveDerivatives(t *testing.T) {
	const n = 19
	zero := Scalar(0).Broadcast(n)
	positive := func(x Value) Value { return x.Square().Shift(0.5) }
	for name, c := range map[string]struct {
		f, want function
	}{
		"an integral for each row": {
			func(v ...Value) Value {
				return elementwiseIn(zero, func(x Value) Value { return x.Mul(positive(v[0])).Neg().Exp() }).Integral(v[1], v[0])
			},
			func(v ...Value) Value {
				at := func(x Value) Value { return x.Mul(positive(v[0])).Neg().Exp().Div(positive(v[0])) }
				return at(v[1]).Sub(at(v[0]))
			},
		},
		"tails of one function": {
			func(v ...Value) Value {
				f := elementwiseIn(zero, func(x Value) Value { return x.Mul(positive(v[1])).Neg().Exp() })
				return f.Integral(v[0], Scalar(math.Inf(1)))
			},
			func(v ...Value) Value { return v[0].Mul(positive(v[1])).Neg().Exp().Div(positive(v[1])) },
		},
		"a jump that moves": {
			func(v ...Value) Value {
				f := elementwiseIn(zero, func(x Value) Value { return x.Less(v[0]).Mul(v[0].LessEqual(x).Neg().Shift(1)).Mul(x) })
				return f.Integral(Scalar(-9), Scalar(9)).Mul(v[1])
			},
			func(v ...Value) Value { return v[0].Square().Shift(-81).Scale(0.5).Mul(v[1]) },
		},
		"arrays on the way": {
			func(v ...Value) Value {
				x := Input()
				return OfNumber(v[0].Part(0, 3).Mul(x).Exp().Sum(), x).Integral(Scalar(0), v[1])
			},
			func(v ...Value) Value { return v[0].Mul(v[1]).Exp().Shift(-1).Div(v[0]).Part(0, 3).Sum() },
		},
		"a root for each row": {
			func(v ...Value) Value {
				return elementwiseIn(zero, func(x Value) Value { return x.Exp().Sub(positive(v[0].Mul(v[1]))) }).Root(v[0])
			},
			func(v ...Value) Value { return positive(v[0].Mul(v[1])).Log() },
		},
	} {
		t.Run(name, func(t *testing.T) {
			got, point := checkDerivatives(t, c.f, []int{n}, nil)
			wantNear(t, "the value", 1e-9, got, c.want(Vector(point[0]...), Scalar(point[1][0])).Floats())
		})
	}
}
