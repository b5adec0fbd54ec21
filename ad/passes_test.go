package ad

import (
	"slices"
	"testing"
)

func allPassNames() []string {
	names := []string{ruleReduceSolved, ruleReduceSquares, ruleCollapseRows, ruleMultiplyLogs}
	for _, p := range slices.Concat(totalPasses(), programPasses()) {
		names = append(names, p.name)
	}
	return slices.Compact(slices.Sorted(slices.Values(names)))
}

// gradientProgram compiles the sum of the terms and its gradient, without some passes.
func gradientProgram(off passSet, inputs []Value, terms ...Value) *Program {
	sum := totalWithout(off, terms)
	return compileWithout(off, 1, nodesOf(inputs), nodesOf(append(Gradient(sum, inputs...), sum)))
}

// Every pass has something to do on these terms. None may change the result.
func TestEachPassSavesWorkAndKeepsTheResult(t *testing.T) {
	const n = 600
	rng := seeded(1)
	b, scale := Input(3), Input()
	x, few := randomConst(rng, n, 3), make([]float64, n)
	for i := range few {
		few[i] = float64(i % 5)
	}
	factor := Concat(scale, Scalar(0), b.Part(0), Scalar(1)).Reshape(2, 2)
	decay, _ := ODE(func(_, y Value) (Value, error) { return y.Mul(scale).Neg(), nil }, Vector(1), []float64{1},
		ODEOptions{Relative: 1e-12})
	costly := &Func{Eval: func(a, _, _ float64) float64 { return a }, Partial: func(int, []Value, Value) Value {
		return Scalar(1)
	}}
	cube := &Func{
		Eval:    func(a, _, _ float64) float64 { return a * a * a },
		Partial: func(_ int, x []Value, _ Value) Value { return x[0].Square().Scale(3) },
		Vector:  func(x []Value) Value { return x[0].Square().Mul(x[0]) },
	}
	divisor := x.MatMul(b).Exp().Shift(1)
	terms := []Value{
		cube.Apply(b),
		x.MatMul(b).Div(divisor).Mul(divisor.Log()),
		x.MatMul(b).Sub(randomConst(rng, n)).Div(scale).Square(),
		factor.SolveLower(randomConst(rng, 2, n)).Square(),
		Vector(few...).Mul(scale).Exp().Sqrt(),
		x.MatMul(b).Square().Shift(1).Log(),
		costly.Apply(Vector(few...).Add(scale)).Mul(x.MatMul(b)).Abs(),
		decay,
		b.Pick(nil, randomIndex(rng, n, 3), n).Add(x.MatMul(b)).Sub(Vector(few...).Mul(scale)).Add(scale).Softplus(),
	}
	run := func(p *Program) []float64 {
		m := p.NewMachine()
		copy(m.Input(0), []float64{0.3, -0.2, 0.5})
		copy(m.Input(1), []float64{0.7})
		m.Run()
		return slices.Concat(m.outputs...)
	}
	inputs := []Value{b, scale}
	plain, best := run(gradientProgram(allPassNames(), inputs, terms...)), gradientProgram(nil, inputs, terms...)
	wantNear(t, "with all passes", 1e-9, run(best), plain)
	for _, name := range allPassNames() {
		without := gradientProgram(passSet{name}, inputs, terms...)
		wantNear(t, "without "+name, 1e-9, run(without), plain)
		if without.String() == best.String() {
			t.Errorf("%s does nothing", name)
		}
	}
}

func TestPrint(t *testing.T) {
	x := Input(3)
	y := x.Scale(2).Add(Vector(1, 2, 3)).Exp().Sum()
	const graph = `%1 = input [3]
%2 = mul 2 %1 [3]
%3 = add %2 [1 2 3] [3]
%4 = exp %3 [3]
%5 = sum %4
return %5
`
	if got := Print(y); got != graph {
		t.Errorf("the graph is\n%s", got)
	}
	long := Input(2000)
	const program = `%1 = input [2000]
in tiles of 512, over 2000:
  %2 = mul_add %1 %1 1 [2000]
  %3 = sqrt %2 [2000]
  %4 = sum %3
return %4
`
	if got := Compile(1, []Value{long}, []Value{long.Square().Shift(1).Sqrt().Sum()}).String(); got != program {
		t.Errorf("the program is\n%s", got)
	}
}

func TestEveryKindHasAnOperation(t *testing.T) {
	for k, op := range operations {
		if leaf := kind(k) <= unknown; op.name == "" || !leaf && op.pull == nil {
			t.Errorf("kind %d, %q, is incomplete", k, op.name)
		}
	}
}
