package ad

import (
	"math"
	"slices"
)

// maxStiffStates bounds the systems that get the implicit step, whose cost is cubic in their size.
const maxStiffStates = 300

// RODAS, the L-stable Rosenbrock method of order 4 in Hairer and Wanner 1996, "Solving Ordinary
// Differential Equations II", in the form of their (IV.7.25). Stage i solves
//
//	(I/γh - J) u[i] = f(t + time·h, y + Σ state[j] u[j]) + Σ carry[j] u[j]/h + drift·h·∂f/∂t.
//
// The last u is both the last addition to the state and the estimate of the error.
const rodasGamma = 0.25

var rodasStages = [...]struct {
	time, drift  float64
	state, carry []float64
}{
	{0, 0.25, nil, nil},
	{0.386, -0.1043, []float64{1.544}, []float64{-5.6688}},
	{
		0.21, 0.1035, []float64{0.9466785280815826, 0.2557011698983284},
		[]float64{-2.430093356833875, -0.2063599157091915},
	},
	{
		0.63, -0.0362,
		[]float64{3.314825187068521, 2.896124015972201, 0.9986419139977817},
		[]float64{-0.1073529058151375, -9.594562251023355, -20.47028614809616},
	},
	{
		1, 0,
		[]float64{1.221224509226641, 6.019134481288629, 12.53708332932087, -0.687886036105895},
		[]float64{7.496443313967647, -10.24680431464352, -33.99990352819905, 11.7089089320616},
	},
	{
		1, 0,
		[]float64{1.221224509226641, 6.019134481288629, 12.53708332932087, -0.687886036105895, 1},
		[]float64{8.083246795921522, -7.981132988064893, -31.52159432874371, 16.31930543123136, -6.058818238834054},
	},
}

// implicitStep compiles a step of RODAS. Its extra output is the squared norm of the original system's Jacobian.
//
// With sensitivities the Jacobian is block triangular, and every block on its diagonal is
// the original one. So only that small matrix is inverted. Each round of refinement with
// the whole Jacobian then makes the solution exact for one more order of derivatives.
func (s *system) implicitStep() *Program {
	step, original := s.newStep(), s.original()
	n, gammaH := original.y.size, scaled(rodasGamma, step.length)
	rows, identity := make([]*node, n), make([]float64, n*n)
	for i := range rows {
		rows[i], identity[i*n+i] = original.slopeGradient(i, original.y)[0], 1
	}
	jacobian := substitute([]*node{joined(rows...)}, []*node{original.y}, []*node{sliced(s.y, 0, n)})[0]
	jacobian = step.at(jacobian, 0, step.state)
	inverse := inverseOf(sub(newConstant(identity), mul(gammaH, jacobian)), n)
	byState := s.byOriginalState()
	solveBlocks := func(b *node) *node {
		x := product(attrs{rows: n, inner: n, cols: b.size / n}, inverse, gathered(b, byState))
		return scattered(x, byState, b.size)
	}
	solve := func(b *node) *node {
		x := solveBlocks(b)
		for level := s; level != original; level = level.extends {
			x = add(x, solveBlocks(add(sub(b, x), mul(gammaH, step.slopeAlong(s.y, x)))))
		}
		return x
	}

	drift := mul(step.length, step.slopeAlong(s.t, number(1)))
	var state *node
	var u []*node
	for i, stage := range rodasStages {
		state = combination(step.state, number(1), stage.state, u)
		slope := step.firstSlope()
		if i > 0 {
			slope = step.at(s.slope, stage.time, state)
		}
		slope = combination(slope, number(1), []float64{stage.drift}, []*node{drift})
		u = append(u, solve(combination(mul(gammaH, slope), number(rodasGamma), stage.carry, u)))
	}
	last := u[len(u)-1]
	return step.compile(add(state, last), last, 4, summed(mul(jacobian, jacobian)))
}

// slopeAlong returns the derivative of the slope, at the step's start, as the system's t or y moves in a direction.
// Reverse mode is linear in its seed, so applying it a second time, to the seed, gives forward mode.
func (s odeStep) slopeAlong(by, direction *node) *node {
	seed, along := newInput(s.y.size), newInput(by.size)
	forward := pullBack(pullBack([]*node{s.slope}, []*node{seed}, []*node{by}), []*node{along}, []*node{seed})[0]
	atStart := s.at(forward, 0, s.state)
	ones := repeated(number(1), seed.size)
	return substitute([]*node{atStart}, []*node{seed, along}, []*node{ones, direction})[0]
}

// byOriginalState lists the states as a matrix, in which row i has the original state i and all its derivatives.
func (s *system) byOriginalState() []int32 {
	states := table(s.y.size, func(i int) int { return i })
	if s.extends != nil {
		slices.SortStableFunc(states, func(i, j int32) int { return s.derivatives[i].state - s.derivatives[j].state })
	}
	return states
}

// inverseOf inverts an n by n matrix by Gauss-Jordan elimination with row pivoting. It works
// in its own result, on the matrix with the identity beside it, and so allocates nothing.
func inverseOf(matrix *node, n int) *node {
	eliminate := &Foreign{Eval: func(both []float64, args [][]float64) {
		row := func(i int) []float64 { return both[i*2*n:][:2*n] }
		clear(both)
		for i := range n {
			copy(row(i), args[0][i*n:][:n])
			row(i)[n+i] = 1
		}
		for j := range n {
			best := j
			for i := j + 1; i < n; i++ {
				if math.Abs(row(i)[j]) > math.Abs(row(best)[j]) {
					best = i
				}
			}
			pivot, other, scale := row(j), row(best), 1/row(best)[j]
			for k, x := range other {
				other[k] = pivot[k]
				pivot[k] = x * scale
			}
			for i := range n {
				if target, factor := row(i), row(i)[j]; i != j && factor != 0 {
					for k := j; k < len(pivot); k++ {
						target[k] -= factor * pivot[k]
					}
				}
			}
		}
	}}
	both := newNode(attrs{kind: foreign, size: 2 * n * n, foreign: eliminate}, nil, matrix)
	return gathered(both, table(n*n, func(i int) int { return i + (i/n+1)*n }))
}
