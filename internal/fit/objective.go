package fit

import (
	"slices"
	"sync"

	"gonum.org/v1/gonum/mat"

	"github.com/mcl-lang/mcl/ad"
	"github.com/mcl-lang/mcl/internal/density"
	"github.com/mcl-lang/mcl/internal/model"
	"github.com/mcl-lang/mcl/lang"
	"github.com/mcl-lang/mcl/stdlib"
)

// An Objective is what a fit minimises: minus the log likelihood, or minus the log
// posterior density, as a function of unconstrained coordinates and with no Jacobian.
// It serves one goroutine.
type Objective struct {
	// Parameters maps the coordinates to the elements of all parameters. Saved maps them to
	// the saved elements that are not random, which SavedNames names.
	Parameters, Saved *Mapping
	SavedNames        []string
	Coordinates       []Coordinate
	Structure

	space *density.Space
	x     ad.Value
	terms []*model.Site
	// Each regression stands in the graph as its quadratic expansion, whose numbers are inputs.
	regressions             []*ad.Regression
	coefficients            *ad.Machine
	loss, gradient, hessian func() *ad.Machine
	logJacobian             func() *ad.Machine
	gradientProgram         func() *ad.Program
}

// fewestRegressionRows is the length from which a term is worth a pass of its own.
const fewestRegressionRows = 10_000

// NewObjective returns the objective, with the priors if withPrior is set.
func NewObjective(m *model.Model, withPrior bool, threads int) (o *Objective, err error) {
	defer model.Limited(nil, &err)
	s, err := density.PlainSpace(m, 1)
	if err == nil {
		err = checkFittable(s, withPrior)
	}
	if err != nil {
		return nil, err
	}
	if s.Dim() == 0 {
		return nil, lang.Errorf(nil, "the model has no parameters to fit")
	}
	o = &Objective{space: s, x: s.Coordinates()}
	o.terms = model.Where(s.Model.Sites, func(t *model.Site) bool { return t.InLikelihood() || withPrior })
	if err := density.CheckGradients(s.Model, o.terms); err != nil {
		return nil, err
	}
	o.build(threads)
	if err := o.checkCentred(threads); err != nil {
		return nil, err
	}
	o.mapValues()
	o.findStructure()
	return o, nil
}

// build makes the programs of the loss and its derivatives, each when it is first needed.
func (o *Objective) build(threads int) {
	s, inputs := o.space, []ad.Value{o.x}
	var terms, coefficients []ad.Value
	for _, term := range s.Free(model.LogDensities(o.terms)...) {
		var r *ad.Regression
		if term.Size()*term.Loop().Len() >= fewestRegressionRows {
			r = ad.NewRegression(term, threads)
		}
		if r != nil {
			n := r.Coefficients.Size()
			at, sum, gradient, hessian := ad.Input(n), ad.Input(), ad.Input(n), ad.Input(n, n)
			step := r.Coefficients.Sub(at)
			term = sum.Add(step.MulZ(gradient.Add(hessian.MatMul(step).Scale(0.5))).Sum())
			o.regressions, coefficients, inputs = append(o.regressions, r), append(coefficients, r.Coefficients),
				append(inputs, at, sum, gradient, hessian)
		}
		terms = append(terms, term)
	}
	o.coefficients = ad.Compile(1, []ad.Value{o.x}, coefficients).NewMachine()
	loss := ad.Total(terms...).Neg()
	for i, param := range s.Model.Parameters {
		if param.Type.Form == stdlib.UnitVector { // its coordinates have a length, which nothing else would fix
			first, _ := s.Range(i)
			loss = loss.Add(o.x.Part(first, param.Shape()...).Square().SumLast().Shift(-1).Square().Sum())
		}
	}
	gradient, direction := ad.Gradient(loss, o.x)[0], ad.Input(s.Dim())
	o.gradientProgram = sync.OnceValue(func() *ad.Program { return ad.Compile(1, inputs, []ad.Value{gradient, loss}) })
	o.loss, o.gradient = lazily(1, inputs, loss), sync.OnceValue(func() *ad.Machine {
		return o.gradientProgram().NewMachine()
	})
	o.hessian = lazily(ad.Lanes, append(inputs, direction), ad.Gradient(gradient.MulZ(direction), o.x)...)
	if slices.ContainsFunc(s.Model.Parameters, (*model.Var).IsBounded) {
		o.logJacobian = lazily(1, inputs[:1], s.LogJacobian())
	}
}

func lazily(width int, inputs []ad.Value, outputs ...ad.Value) func() *ad.Machine {
	return sync.OnceValue(func() *ad.Machine { return ad.Compile(width, inputs, outputs).NewMachine() })
}

// spread copies numbers to every lane of an input.
func spread(input, numbers []float64) {
	for i := range input {
		input[i] = numbers[i/(len(input)/len(numbers))]
	}
}

// load gives a machine the point, and the regressions' expansions up to some order.
func (o *Objective) load(m *ad.Machine, x []float64, order int) *ad.Machine {
	spread(m.Input(0), x)
	copy(o.coefficients.Input(0), x)
	o.coefficients.Run()
	for i, r := range o.regressions {
		b, first := o.coefficients.Output(i), 1+4*i
		if order > 1 {
			spread(m.Input(first+3), r.Hessian(b))
		}
		if order > 0 {
			spread(m.Input(first+2), r.Gradient(b))
		}
		spread(m.Input(first), b)
		spread(m.Input(first+1), []float64{r.Sum(b)})
	}
	return m
}

// Dim returns the number of coordinates.
func (o *Objective) Dim() int { return o.space.Dim() }

// Loss returns the objective's value.
func (o *Objective) Loss(x []float64) float64 {
	m := o.load(o.loss(), x, 0)
	m.Run()
	return m.Output(0)[0]
}

// Gradient fills grad, and returns the loss.
func (o *Objective) Gradient(x, grad []float64) float64 {
	m := o.load(o.gradient(), x, 1)
	m.Run()
	copy(grad, m.Output(0))
	return m.Output(1)[0]
}

// Curvature returns the exact Hessian times the directions, by reverse mode over reverse mode.
func (o *Objective) Curvature(x []float64, directions *mat.Dense) *mat.Dense {
	m := o.load(o.hessian(), x, 2)
	return byLanes(m, m.Input(1+4*len(o.regressions)), directions)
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

// LogJacobian returns the function that measures volume on the scale that the model is
// written in, or nil if that is the scale of the coordinates.
func (o *Objective) LogJacobian() func(x []float64) float64 {
	if o.logJacobian == nil {
		return nil
	}
	m := o.logJacobian()
	return func(x []float64) float64 {
		copy(m.Input(0), x)
		m.Run()
		return m.Output(0)[0]
	}
}

// LogLikelihood returns that part alone of minus the loss.
func (o *Objective) LogLikelihood(x []float64) float64 {
	total := -o.Loss(x)
	for _, t := range o.terms {
		if !t.InLikelihood() {
			total -= ad.Eval([]ad.Value{o.x}, [][]float64{x}, o.space.Free(t.LogDensity.Flat().Sum())...)[0][0]
		}
	}
	return total
}

// Work is a rough measure of what one gradient costs.
func (o *Objective) Work() int { return o.rows() + o.gradientProgram().Bytes()/8 }

// rows counts the elements of the terms.
func (o *Objective) rows() (n int) {
	for _, t := range o.terms {
		n += t.LogDensity.Flat().Size()
	}
	return n
}

// LeftJacobian returns what turns the log likelihood at x into one of the data as it is declared.
// If that is not known, it returns the site that is the cause.
func (o *Objective) LeftJacobian(x []float64) (float64, *model.Site) {
	total, opaque := o.space.Written.LogJacobian()
	if total.DependsOn(model.Values(o.space.Summed())...) {
		opaque = o.space.Written.Likelihood()[0]
	}
	if opaque != nil {
		return 0, opaque
	}
	return ad.Eval([]ad.Value{o.x}, [][]float64{x}, o.space.Free(total)...)[0][0], nil
}
