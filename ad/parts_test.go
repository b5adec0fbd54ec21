package ad

import (
	"slices"
	"testing"
)

func partsIn(p *Program) (most int) {
	for _, s := range p.stages {
		most = max(most, len(s.parts))
	}
	return most
}

func resultsOn(p *Program, threads int, point [][]float64) []float64 {
	m := p.NewMachine()
	m.SetThreads(threads)
	for i, x := range point {
		Spread(m.Input(i), x)
	}
	m.Run()
	m.Run() // which must not add to the totals of the first
	return slices.Concat(m.outputs...)
}

// Folding the same graph on constants takes none of the steps of a machine.
func TestThreadsShareLongStagesAndChangeNothing(t *testing.T) {
	const rows, groups = 50_003, 3000
	rng := seeded(1)
	x, scrambled := randomConst(rng, rows, 3), randomIndex(rng, rows, 40)
	sorted := slices.Sorted(slices.Values(randomIndex(rng, rows, groups)))
	inputs, point := randomPoint(rng, []int{3}, []int{groups}, []int{40})
	eta := x.MatMul(inputs[0]).Add(inputs[1].Pick(nil, sorted, rows)).Add(inputs[2].Pick(nil, scrambled, rows))
	total := eta.Softplus().Sum()
	outputs := append(Gradient(total, inputs...), total, eta)
	var constants []Value
	for _, numbers := range point {
		constants = append(constants, Vector(numbers...))
	}
	want := Concat(Substitute(outputs, inputs, constants)...).Floats()
	for _, width := range []int{1, Lanes} {
		p := Compile(width, inputs, outputs)
		if partsIn(p) < 4 {
			t.Fatalf("at width %d the longest stage has %d parts", width, partsIn(p))
		}
		alone, spread := resultsOn(p, 1, point), make([]float64, len(want)*width)
		Spread(spread, want)
		wantNear(t, "in parts", 1e-10, alone, spread)
		for _, threads := range []int{2, 5} {
			if !slices.Equal(resultsOn(p, threads, point), alone) {
				t.Errorf("at width %d the results of %d threads differ", width, threads)
			}
		}
	}
}

func TestShortStagesAndWideTotalsHaveNoParts(t *testing.T) {
	const rows = 50_000
	rng := seeded(2)
	few, many := Input(500), Input(rows)
	for name, p := range map[string]*Program{
		"short": Compile(Lanes, []Value{few}, []Value{few.Softplus().Sum()}),
		"wide":  Compile(Lanes, []Value{many}, []Value{many.Square().Scatter(randomIndex(rng, rows, rows), rows)}),
	} {
		if partsIn(p) > 0 {
			t.Errorf("the %s stage has %d parts", name, partsIn(p))
		}
	}
}

func TestThreadsShareLargeMatricesAndSlowLanes(t *testing.T) {
	const n = 400
	rng := seeded(3)
	shift, root := Input(), randomConst(rng, n, n)
	matrix := root.MatMul(root.Transpose()).Add(root.Mul(root.Transpose()).Mul(shift))
	ridge := Scalar(n).Broadcast(n).Scatter(table(n, func(i int) int { return i * (n + 1) }), n*n)
	factor := matrix.Add(ridge.Reshape(n, n)).Cholesky()
	total := factor.SolveLower(root).Square().Sum()
	slow := &Foreign{Work: 1e6, Eval: func(dst []float64, args [][]float64) { dst[0] = 2 * args[0][0] }}
	for _, p := range []*Program{
		Compile(1, []Value{shift}, append(Gradient(total, shift), total)),
		Compile(Lanes, []Value{shift}, []Value{slow.Apply(nil, shift)}),
	} {
		point := [][]float64{{0.3}}
		if alone := resultsOn(p, 1, point); !slices.Equal(resultsOn(p, 3, point), alone) {
			t.Errorf("three threads do not give %v", alone)
		}
	}
}
