package fit

import (
	"sync"

	"gonum.org/v1/gonum/mat"

	"github.com/mcl-lang/mcl/ad"
)

// A graphLoss is minus the sum of some terms, with its exact derivatives.
type graphLoss struct {
	// Each regression stands in the graph as its quadratic expansion, whose numbers are inputs.
	regressions             []*ad.Regression
	coefficients            *ad.Machine
	loss, gradient, hessian func() *ad.Machine
	gradientProgram         func() *ad.Program
	// total is the loss, as a graph.
	total         ad.Value
	rows, threads int
}

// fewestRegressionRows is the length from which a term is worth a pass of its own.
const fewestRegressionRows = 10_000

// newGraphLoss takes terms that read the input x. It compiles each program when that is first needed.
func newGraphLoss(x ad.Value, logDensities []ad.Value, threads int, c compiler) *graphLoss {
	g, inputs := &graphLoss{threads: threads}, []ad.Value{x}
	var terms, coefficients []ad.Value
	for _, term := range logDensities {
		var r *ad.Regression
		if term.Flat().Size() >= fewestRegressionRows {
			r = ad.NewRegression(term, threads)
		}
		g.rows += term.Flat().Size()
		if r != nil {
			n := r.Coefficients.Size()
			at, sum, gradient, hessian := ad.Input(n), ad.Input(), ad.Input(n), ad.Input(n, n)
			step := r.Coefficients.Sub(at)
			term = sum.Add(step.MulZ(gradient.Add(hessian.MatMul(step).Scale(0.5))).Sum())
			g.regressions, coefficients = append(g.regressions, r), append(coefficients, r.Coefficients)
			inputs = append(inputs, at, sum, gradient, hessian)
		}
		terms = append(terms, term)
	}
	g.coefficients = ad.Compile(1, []ad.Value{x}, coefficients).NewMachine()
	loss := ad.Total(terms...).Neg()
	g.total = loss
	gradient, direction := ad.Gradient(loss, x)[0], ad.Input(x.Size())
	g.gradientProgram = sync.OnceValue(func() *ad.Program { return ad.Compile(1, inputs, []ad.Value{gradient, loss}) })
	g.loss = c.lazily(1, inputs, loss)
	g.gradient = sync.OnceValue(func() *ad.Machine { return c.machine(g.gradientProgram()) })
	g.hessian = sync.OnceValue(func() *ad.Machine {
		return c.lazily(ad.Lanes, append(inputs, direction), ad.Gradient(gradient.MulZ(direction), x)...)()
	})
	return g
}

// load gives a machine the point, and the regressions' expansions up to some order.
func (g *graphLoss) load(m *ad.Machine, x []float64, order int) *ad.Machine {
	m.SetThreads(g.threads)
	ad.Spread(m.Input(0), x)
	copy(g.coefficients.Input(0), x)
	g.coefficients.Run()
	for i, r := range g.regressions {
		b, first := g.coefficients.Output(i), 1+4*i
		if order > 1 {
			ad.Spread(m.Input(first+3), r.Hessian(b))
		}
		if order > 0 {
			ad.Spread(m.Input(first+2), r.Gradient(b))
		}
		ad.Spread(m.Input(first), b)
		ad.Spread(m.Input(first+1), []float64{r.Sum(b)})
	}
	return m
}

// Loss returns its value.
func (g *graphLoss) Loss(x []float64) float64 {
	m := g.load(g.loss(), x, 0)
	m.Run()
	return m.Output(0)[0]
}

// Gradient fills grad, and returns the loss.
func (g *graphLoss) Gradient(x, grad []float64) float64 {
	m := g.load(g.gradient(), x, 1)
	m.Run()
	copy(grad, m.Output(0))
	return m.Output(1)[0]
}

// Curvature returns the exact Hessian times the directions, by reverse mode over reverse mode.
func (g *graphLoss) Curvature(x []float64, directions *mat.Dense) *mat.Dense {
	m := g.load(g.hessian(), x, 2)
	return byLanes(m, m.Input(1+4*len(g.regressions)), directions)
}

// byLanes runs a wide machine on the columns of a matrix, and returns its results as columns.
func byLanes(m *ad.Machine, input []float64, columns *mat.Dense) *mat.Dense {
	n, count := columns.Dims()
	output := m.Output(0)
	results := mat.NewDense(len(output)/ad.Lanes, count, nil)
	for first := 0; first < count; first += ad.Lanes {
		for i := range n {
			copy(input[i*ad.Lanes:][:ad.Lanes], columns.RawRowView(i)[first:])
		}
		m.Run()
		for i := range len(output) / ad.Lanes {
			copy(results.RawRowView(i)[first:], output[i*ad.Lanes:][:ad.Lanes])
		}
	}
	return results
}

// work is a rough measure of what one gradient costs, in nanoseconds.
func (g *graphLoss) work() float64 { return float64(g.rows + g.gradientProgram().Bytes()/8) }
