package ad

import (
	"fmt"
	"math"
	"slices"
	"testing"
)

type operationCase struct {
	name   string
	shapes [][]int
	f      function
	// want is the result in plain Go, where it is not tested by an identity.
	want func(x ...[]float64) []float64
}

func ofOne(name string, f func(Value) Value, want func(float64) float64) operationCase {
	return ofTwo(name, func(a, b Value) Value { return f(a.Sub(b.Scale(0.2))) }, func(a, b float64) float64 {
		return want(a - 0.2*b)
	})
}

func ofTwo(name string, f func(a, b Value) Value, want func(a, b float64) float64) operationCase {
	return operationCase{name, [][]int{{3}, {}}, func(x ...Value) Value { return Concat(f(x[0], x[1]), f(x[1], x[0])) },
		func(x ...[]float64) []float64 {
			out := make([]float64, 6)
			for i, a := range x[0] {
				out[i], out[3+i] = want(a, x[1][0]), want(x[1][0], a)
			}
			return out
		}}
}

// moving is an operation on a 2 by 3 matrix, whose results are the sums of the listed elements.
func moving(name string, f func(Value) Value, sums ...[]int) operationCase {
	return operationCase{name, [][]int{{2, 3}}, func(x ...Value) Value { return f(x[0]) },
		func(x ...[]float64) []float64 {
			out := make([]float64, len(sums))
			for i, elements := range sums {
				for _, k := range elements {
					out[i] += x[0][k]
				}
			}
			return out
		}}
}

func each(elements ...int) [][]int { return slices.Collect(slices.Chunk(elements, 1)) }

func indicator(holds bool) float64 {
	if holds {
		return 1
	}
	return 0
}

func elementwiseOperations() []operationCase {
	sigmoid := func(x float64) float64 { return 1 / (1 + math.Exp(-x)) }
	hypot := &Func{
		Eval:    func(a, b, _ float64) float64 { return math.Hypot(a, b) },
		Partial: func(i int, x []Value, y Value) Value { return x[i].Div(y) },
	}
	return []operationCase{
		ofTwo("add", Value.Add, func(a, b float64) float64 { return a + b }),
		ofTwo("sub", Value.Sub, func(a, b float64) float64 { return a - b }),
		ofTwo("mul", Value.Mul, func(a, b float64) float64 { return a * b }),
		ofTwo("mulZ", Value.MulZ, func(a, b float64) float64 { return a * b }),
		ofTwo("div", Value.Div, func(a, b float64) float64 { return a / b }),
		ofTwo("max", Value.Max, math.Max),
		ofTwo("min", Value.Min, math.Min),
		ofTwo("less", Value.Less, func(a, b float64) float64 { return indicator(a < b) }),
		ofTwo("less or equal", Value.LessEqual, func(a, b float64) float64 { return indicator(a <= b) }),
		ofTwo("equal", Value.Equal, func(a, b float64) float64 { return indicator(a == b) }),
		ofTwo("func", func(a, b Value) Value { return hypot.Apply(a, b) }, math.Hypot),
		ofTwo("where", func(a, b Value) Value { return Where(a.Less(b), a.Square(), b) },
			func(a, b float64) float64 { return b + indicator(a < b)*(a*a-b) }),
		ofTwo("abs", func(a, b Value) Value { return a.Sub(b).Neg().Abs() }, func(a, b float64) float64 {
			return math.Abs(a - b)
		}),
		ofTwo("signs", func(a, b Value) Value { return a.Neg().Sub(b.Neg().Mul(a.Neg()).Div(b.Neg())).Add(b.Neg()) },
			func(a, b float64) float64 { return -b }),
		ofTwo("sigmoid", func(a, b Value) Value { return a.Sub(b).Sigmoid() }, func(a, b float64) float64 {
			return sigmoid(a - b)
		}),
		ofTwo("softplus", func(a, b Value) Value { return a.Sub(b).Softplus() }, func(a, b float64) float64 {
			return math.Log1p(math.Exp(a - b))
		}),
		ofOne("square", Value.Square, func(x float64) float64 { return x * x }),
		ofOne("floor", Value.Floor, math.Floor),
		ofOne("sqrt", Value.Sqrt, math.Sqrt),
		ofOne("exp", Value.Exp, math.Exp),
		ofOne("log", Value.Log, math.Log),
		ofOne("log1p", Value.Log1p, math.Log1p),
		ofOne("polynomial", func(x Value) Value { return Polynomial(2, -1, 3).Apply(x) }, func(x float64) float64 {
			return 2 - x + 3*x*x
		}),
		ofOne("with slope", func(x Value) Value { return x.Detach().Square().WithSlope(x, x.Scale(2)) },
			func(x float64) float64 { return x * x }),
		ofOne("log of exp", func(x Value) Value { return x.Exp().Log() }, func(x float64) float64 { return x }),
		ofOne("log of sqrt", func(x Value) Value { return x.Sqrt().Log() }, func(x float64) float64 {
			return math.Log(x) / 2
		}),
		ofOne("log1p of exp", func(x Value) Value { return x.Exp().Log1p() }, func(x float64) float64 {
			return math.Log1p(math.Exp(x))
		}),
		ofOne("log of sigmoid", func(x Value) Value { return x.Sigmoid().Log() }, func(x float64) float64 {
			return math.Log(sigmoid(x))
		}),
		ofOne("log of 1 - sigmoid", func(x Value) Value { return Scalar(1).Sub(x.Sigmoid()).Log() },
			func(x float64) float64 { return math.Log(sigmoid(-x)) }),
	}
}

func arrayOperations() []operationCase {
	reversed := &Foreign{Eval: func(dst []float64, args [][]float64) {
		copy(dst, args[0])
		slices.Reverse(dst)
	}}
	reversed.Pull = func(_ int, _ []Value, _, bar Value) Value { return reversed.Apply(bar.Shape(), bar) }
	return []operationCase{
		moving("foreign", func(x Value) Value { return reversed.Apply([]int{6}, x) }, each(5, 4, 3, 2, 1, 0)...),
		moving("row", func(x Value) Value { return x.Row(1) }, each(3, 4, 5)...),
		moving("last", func(x Value) Value { return x.Last(1) }, each(1, 4)...),
		moving("transpose", Value.Transpose, each(0, 3, 1, 4, 2, 5)...),
		moving("broadcast", func(x Value) Value { return x.Part(1, 2).Broadcast(2, 2) }, each(1, 2, 1, 2)...),
		moving("repeat", func(x Value) Value { return x.Part(4).Broadcast(3) }, each(4, 4, 4)...),
		moving("take", func(x Value) Value { return x.Take(func(i int) int { return i * i % 6 }, 5) },
			each(0, 1, 4, 3, 4)...),
		moving("overlapping parts", func(x Value) Value {
			return Concat(x.Part(2, 3), x.Part(0, 4), x.Part(2, 3))
		}, each(2, 3, 4, 0, 1, 2, 3, 2, 3, 4)...),
		moving("stack", func(x Value) Value { return Stack(x.Last(2), x.Last(0)) }, each(2, 5, 0, 3)...),
		moving("stack last", func(x Value) Value { return StackLast(x.Last(2), x.Last(0)) }, each(2, 0, 5, 3)...),
		moving("sum", Value.Sum, []int{0, 1, 2, 3, 4, 5}),
		moving("sum last", Value.SumLast, []int{0, 1, 2}, []int{3, 4, 5}),
		moving("sum of nothing", func(x Value) Value { return x.Part(0, 2, 0).SumLast() }, nil, nil),
		moving("cumsum", Value.CumSum, []int{0}, []int{0, 1}, []int{0, 1, 2}, []int{3}, []int{3, 4}, []int{3, 4, 5}),
	}
}

func plainProduct(a, b []float64, rows, inner, cols int) []float64 {
	out := make([]float64, rows*cols)
	for i := range out {
		for k := range inner {
			out[i] += a[i/cols*inner+k] * b[k*cols+i%cols]
		}
	}
	return out
}

// triangle returns the lower triangle of x, with n added to its diagonal to keep it well conditioned.
func triangle(x Value, n int) (conditioned, lower Value) {
	diagonal, mask := make([]float64, n*n), make([]float64, n*n)
	for i := range mask {
		diagonal[i], mask[i] = float64(n)*indicator(i/n == i%n), indicator(i/n >= i%n)
	}
	conditioned = x.Add(Const(diagonal, n, n))
	return conditioned, conditioned.Mul(Const(mask, n, n))
}

func matrixOperations() (list []operationCase) {
	for _, d := range [][3]int{
		{1, 1, 1}, {1, 3, 1}, {3, 1, 2}, {1, 3, 2}, {2, 3, 1}, {2, 3, 4}, {4, 3, 2}, {3, 3, 3}, {2, 0, 2},
	} {
		list = append(list, operationCase{fmt.Sprint("matmul", d), [][]int{{d[0], d[1]}, {d[1], d[2]}},
			func(x ...Value) Value { return x[0].MatMul(x[1]) },
			func(x ...[]float64) []float64 { return plainProduct(x[0], x[1], d[0], d[1], d[2]) }})
	}
	second := func(x ...[]float64) []float64 { return x[1] }
	for _, n := range []int{1, 2, 5} {
		// Each of these undoes a product, and its second argument shows whether it did.
		list = append(list, operationCase{fmt.Sprint("cholesky", n), [][]int{{n, n}, {n, n}}, func(x ...Value) Value {
			_, l := triangle(x[0], n)
			return l.MatMul(l.Transpose()).Cholesky().Sub(l).Add(x[1])
		}, second})
		list = append(list, operationCase{fmt.Sprint("cholesky times a vector", n), [][]int{{n, n}, {n}},
			func(x ...Value) Value {
				a, _ := triangle(x[0], n)
				return a.Cholesky().MatMul(x[1])
			}, nil})
		for _, sides := range [][]int{{n}, {n, 3}} {
			list = append(list,
				operationCase{fmt.Sprint("solve", sides), [][]int{{n, n}, sides}, func(x ...Value) Value {
					a, l := triangle(x[0], n)
					return l.MatMul(a.SolveLower(x[1]))
				}, second}, operationCase{fmt.Sprint("solve transposed", sides), [][]int{{n, n}, sides},
					func(x ...Value) Value {
						a, l := triangle(x[0], n)
						return l.Transpose().MatMul(a.SolveLowerT(x[1]))
					}, second})
		}
	}
	return list
}

func operationCases() []operationCase {
	return slices.Concat(elementwiseOperations(), arrayOperations(), matrixOperations())
}

func TestOperationsAndTheirDerivatives(t *testing.T) {
	for _, op := range operationCases() {
		t.Run(op.name, func(t *testing.T) {
			if got, point := checkDerivatives(t, op.f, op.shapes...); op.want != nil {
				wantNear(t, "value", 1e-12, got, op.want(point...))
			}
			// Data takes other paths than a parameter does.
			for i := 0; i < 2 && len(op.shapes) == 2; i++ {
				data := randomConst(seeded(2), op.shapes[i]...)
				got, point := checkDerivatives(t, func(x ...Value) Value {
					return op.f(slices.Insert(slices.Clone(x), i, data)...)
				}, op.shapes[1-i])
				if op.want != nil {
					wantNear(t, "value with data", 1e-12, got, op.want(slices.Insert(point, i, data.Floats())...))
				}
			}
		})
	}
}

// In a loop, an operation must give what it gives on each iteration alone, whichever loops its arguments are in.
func TestOperationsInLoops(t *testing.T) {
	outer := (*Loop)(nil).Nest(3)
	inner := outer.NestRagged([]int{2, 0, 3})
	for _, op := range operationCases() {
		for _, loops := range [][2]*Loop{{outer, nil}, {nil, inner}, {outer, inner}, {inner, inner}} {
			t.Run(fmt.Sprint(op.name, " ", loops[0].Len(), " ", loops[1].Len()), func(t *testing.T) {
				var sizes [][]int
				for i, shape := range op.shapes {
					sizes = append(sizes, []int{loops[i].Len() * count(shape)})
				}
				var loop *Loop
				got, point := checkDerivatives(t, func(flat ...Value) Value {
					x := make([]Value, len(flat))
					for i := range x {
						x[i] = flat[i].Split(loops[i], op.shapes[i]...)
					}
					loop = innermost(x...)
					return op.f(x...).In(loop)
				}, sizes...)
				var want []float64
				for iteration := range loop.Len() {
					var x []Value
					for i, shape := range op.shapes {
						x = append(x, Vector(point[i]...).Part(int(loop.Owners(loops[i])[iteration])*count(shape),
							shape...))
					}
					want = append(want, op.f(x...).Floats()...)
				}
				wantNear(t, "value", 1e-12, got, want)
			})
		}
	}
}

func TestODEAgainstItsClosedForm(t *testing.T) {
	times := []float64{0, 0.4, 0.4, 1.5}
	got, point := checkDerivatives(t, func(x ...Value) Value {
		y, err := ODE(func(t, y Value) (Value, error) { return y.Mul(x[1]).Mul(t).Neg(), nil }, x[0], times,
			ODEOptions{Relative: 1e-11, Absolute: 1e-11})
		if err != nil {
			t.Fatal(err)
		}
		return y
	}, []int{2}, []int{})
	var want []float64
	for _, time := range times {
		for _, y0 := range point[0] {
			want = append(want, y0*math.Exp(-point[1][0]*time*time/2))
		}
	}
	wantNear(t, "value", 1e-9, got, want)
}

func TestZeroWinsInDerivatives(t *testing.T) {
	untaken := func(f func(x Value) Value) func(Value) Value {
		return func(x Value) Value { return Where(Scalar(0).Less(x.Part(0)), f(x).Sum(), x.Sum()) }
	}
	for name, f := range map[string]func(x Value) Value{
		"log":            untaken(Value.Log),
		"sqrt":           untaken(func(x Value) Value { return x.Sqrt().Mul(x).Exp() }),
		"division":       untaken(func(x Value) Value { return x.Div(x.Sub(x)) }),
		"square":         untaken(func(x Value) Value { return x.Sqrt().Square().Softplus() }),
		"scan":           untaken(func(x Value) Value { return x.Log().CumSum().Sigmoid() }),
		"matmul":         untaken(func(x Value) Value { return x.Log().Reshape(2, 2).MatMul(x.Part(0, 2)) }),
		"cholesky":       untaken(func(x Value) Value { return x.Reshape(2, 2).Cholesky().Exp() }),
		"solve":          untaken(func(x Value) Value { return x.Sqrt().Reshape(2, 2).SolveLower(x.Part(0, 2)) }),
		"a dose of zero": func(x Value) Value { return x.Mul(Vector(0, 0, 0, 0)).Sqrt().Add(x) },
		"detached":       func(x Value) Value { return x.Exp().Detach().Add(x) },
	} {
		t.Run(name, func(t *testing.T) {
			x := Input(4)
			got := evalEveryWay(t, []Value{x}, [][]float64{{-1, -2, -3, -4}}, Gradient(f(x), x)...)
			wantNear(t, "gradient", 0, got[0], []float64{1, 1, 1, 1})
		})
	}
}

func TestDerivativeOfASquareIsOneProduct(t *testing.T) {
	x, bar := Input(), Input()
	got := Eval([]Value{x, bar}, [][]float64{{3}, {math.Inf(1)}}, Gradient(x.Square().Mul(bar), x)...)
	wantNear(t, "gradient", 0, got[0], []float64{math.Inf(1)})
}
