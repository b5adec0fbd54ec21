package ad

import (
	"math"
	"math/rand/v2"
	"slices"
	"testing"
)

// A function builds a graph. Its arguments may be inputs or constants.
type function func(x ...Value) Value

func seeded(seed uint64) *rand.Rand { return rand.New(rand.NewPCG(seed, 0)) }

// randoms returns numbers between 0.3 and 1.3, which are in the domain of every operation.
func randoms(rng *rand.Rand, n int) []float64 {
	x := make([]float64, n)
	for i := range x {
		x[i] = 0.3 + rng.Float64()
	}
	return x
}

func randomConst(rng *rand.Rand, shape ...int) Value {
	return Const(randoms(rng, count(shape)), shape...)
}

func randomIndex(rng *rand.Rand, n, limit int) []int32 {
	return table(n, func(int) int { return rng.IntN(limit) })
}

func wantNear(t *testing.T, what string, tolerance float64, got, want []float64) {
	t.Helper()
	if len(got) != len(want) {
		t.Fatalf("%s: got %d numbers, want %d", what, len(got), len(want))
	}
	for i := range want {
		if got[i] != want[i] && !(math.Abs(got[i]-want[i]) <= tolerance*(1+math.Abs(want[i]))) {
			t.Fatalf("%s: number %d of %d is %v, want %v", what, i, len(want), got[i], want[i])
		}
	}
}

// runInLane runs a wide machine with the point in one lane, and filler in the others.
func runInLane(m *Machine, point [][]float64, lane int, filler float64) (outputs [][]float64) {
	for i, x := range point {
		for k := range m.Input(i) {
			m.Input(i)[k] = filler
			if k%Lanes == lane {
				m.Input(i)[k] = x[k/Lanes]
			}
		}
	}
	m.Run()
	for _, wide := range m.outputs {
		var own []float64
		for k := lane; k < len(wide); k += Lanes {
			own = append(own, wide[k])
		}
		outputs = append(outputs, own)
	}
	return outputs
}

// evalEveryWay returns the outputs at a point, having checked that constant folding and
// both widths agree on them, and that machines keep their promises.
func evalEveryWay(t *testing.T, inputs []Value, point [][]float64, outputs ...Value) [][]float64 {
	t.Helper()
	constants := make([]Value, len(inputs))
	for i, x := range inputs {
		constants[i] = Const(point[i], x.Shape()...)
	}
	narrow, wide := Compile(1, inputs, outputs).NewMachine(), Compile(Lanes, inputs, outputs).NewMachine()
	for i, x := range point {
		copy(narrow.Input(i), x)
	}
	narrow.Run()
	once := slices.Concat(narrow.outputs...)
	besideNaN, besideNumbers := runInLane(wide, point, 2, math.NaN()), runInLane(wide, point, 7, 0.9)
	if n := testing.AllocsPerRun(1, wide.Run); n > 0 {
		t.Errorf("running allocates %v times", n)
	}
	narrow.Run()
	wantNear(t, "a further run", 0, slices.Concat(narrow.outputs...), once)
	for i, folded := range Substitute(outputs, inputs, constants) {
		wantNear(t, "width 1 against folding", 1e-10, narrow.Output(i), folded.Floats())
		wantNear(t, "full width against width 1", 1e-10, besideNumbers[i], narrow.Output(i))
		wantNear(t, "a lane beside NaN against one beside numbers", 0, besideNaN[i], besideNumbers[i])
	}
	return narrow.outputs
}

func randomPoint(rng *rand.Rand, shapes ...[]int) (inputs []Value, point [][]float64) {
	for _, shape := range shapes {
		inputs, point = append(inputs, Input(shape...)), append(point, randoms(rng, count(shape)))
	}
	return inputs, point
}

// checkDerivatives compares the first and second derivatives of f with central differences,
// along a random direction for each input. It returns the value of f, and the point.
func checkDerivatives(t *testing.T, f function, shapes ...[]int) (value []float64, point [][]float64) {
	t.Helper()
	rng := seeded(1)
	inputs, point := randomPoint(rng, shapes...)
	project := func(v Value) Value { return v.Flat().Mul(randomConst(rng, v.Flat().Size()).Shift(-0.7)).Sum() }
	y := f(inputs...)
	// The square makes the adjoints vary, which tests the derivatives of linear operations' derivatives.
	levels := []Value{project(y.Add(y.Square()))}
	levels = append(levels, project(Concat(Gradient(levels[0], inputs...)...)))
	results := evalEveryWay(t, inputs, point,
		slices.Concat(Gradient(levels[0], inputs...), Gradient(levels[1], inputs...), []Value{y})...)

	m := Compile(1, inputs, levels).NewMachine()
	for i := range inputs {
		const step = 1e-6
		direction, got, want := randoms(rng, len(point[i])), make([]float64, 2), make([]float64, 2)
		for _, sign := range []float64{1, -1} {
			for j, x := range point {
				copy(m.Input(j), x)
			}
			for k, d := range direction {
				m.Input(i)[k] += sign * step * d
			}
			m.Run()
			for level := range levels {
				want[level] += sign * m.Output(level)[0] / (2 * step)
			}
		}
		for level := range levels {
			for k, d := range direction {
				got[level] += d * results[level*len(inputs)+i][k]
			}
		}
		wantNear(t, "first and second derivatives", 2e-5, got, want)
		if gradient := Gradient(levels[0], inputs[i])[0].Flat(); gradient.Size() <= 150 {
			dense := Gradient(gradient.Mul(Vector(direction...)), inputs[i])[0]
			both := Eval(inputs, point, timesSparse(Jacobian(gradient, inputs[i]), direction, len(direction)), dense)
			wantNear(t, "the sparse Hessian", 1e-7, both[0], both[1])
		}
	}
	return results[len(results)-1], point
}
