package fit

import (
	"slices"

	"github.com/mcl-lang/mcl/ad"
	"github.com/mcl-lang/mcl/infer/optimize"
	"github.com/mcl-lang/mcl/internal/density"
	"github.com/mcl-lang/mcl/internal/model"
	"github.com/mcl-lang/mcl/lang"
	"github.com/mcl-lang/mcl/stdlib"
)

// An Objective is what a fit minimises: minus the log likelihood, or minus the log posterior density, with any effects
// integrated out. It is a function of the unconstrained coordinates of the other parameters, with no Jacobian.
// It serves one goroutine.
type Objective struct {
	optimize.Objective
	// Parameters maps the coordinates to the elements of those parameters. Saved maps them to
	// the saved elements that read no effect and are not random, which SavedNames names.
	Parameters, Saved *Mapping
	SavedNames        []string
	Coordinates       []Coordinate
	Structure

	// whole has all parameters, and space those that are maximised over.
	whole, space *density.Space
	x            ad.Value
	// terms has all that count, and priors those of them that only a posterior mode does.
	terms, priors []*model.Site
	// integral is nil if there are no effects.
	integral *integral
	// work estimates the nanoseconds that a gradient takes.
	work     func() float64
	compiler compiler
}

// NewObjective returns the objective that the options MAP and REML call for.
func NewObjective(m *model.Model, options Options) (o *Objective, err error) {
	defer model.Limited(nil, &err)
	s, err := density.PlainSpace(m, 1)
	if err == nil {
		err = checkFittable(s, options.MAP)
	}
	if err != nil {
		return nil, err
	}
	r, err := assignRoles(s, options)
	if err != nil {
		return nil, err
	}
	o = &Objective{whole: s, space: s, compiler: compiler{options.MaxBytes}}
	o.terms, o.priors = r.terms(s.Model, options.MAP)
	if err := density.CheckGradients(s.Model, o.terms); err != nil {
		return nil, err
	}
	if len(r.integrated()) > 0 {
		err = o.integrate(r, options.Threads)
	} else {
		err = o.maximiseAll(options.Threads)
	}
	if err != nil {
		return nil, err
	}
	return o, nil
}

// checkFittable refuses a model that has no maximum to find.
func checkFittable(s *density.Space, withPrior bool) error {
	if discrete := s.Model.Discrete(); len(discrete) > 0 {
		p := discrete[0]
		if p.IsImputed() {
			return lang.Errorf(p.At,
				"%s has missing whole values that are needed here, and cannot be summed out", p.Name).
				WithHelp(averageThem+", or drop their rows with keep not missing(%s)", p.Name)
		}
		return lang.Errorf(p.At,
			"%s takes whole values that cannot be summed out, and a fit needs continuous parameters", p.Name).
			WithHelp(averageThem)
	}
	if !withPrior && !s.Written.HasLikelihood() {
		return lang.Errorf(nil, "the model has no likelihood to maximise").
			WithHelp("--map finds the mode of the prior, and mcl sample draws from it")
	}
	return nil
}

const averageThem = "use mcl sample, which averages over them"

// mostForExactHessian is the working memory of a gradient past which its Hessian, at eight directions at once, costs
// far more than a few differences do. Large Cholesky factors are the usual cause.
const mostForExactHessian, mostDifferenced = 1 << 22, 32

func (o *Objective) maximiseAll(threads int) error {
	if o.Dim() == 0 {
		return lang.Errorf(nil, "the model has no parameters to fit")
	}
	o.x = o.space.Coordinates()
	terms := append(o.space.Free(model.LogDensities(o.terms)...), o.lengthTerms()...)
	loss := newGraphLoss(o.x, terms, threads, o.compiler)
	o.Objective, o.work = loss, loss.work
	o.mapValues()
	o.findStructure()
	o.findSparsity(loss)
	if o.Residuals == nil && loss.regressions == nil && o.Dim() <= mostDifferenced &&
		loss.gradientProgram().Bytes() > mostForExactHessian {
		o.Objective = optimize.NewDifferenced(loss, o.logs())
	}
	return nil
}

// lengthTerms hold the coordinates of each unit vector at a length of 1, which nothing else would fix.
func (o *Objective) lengthTerms() (terms []ad.Value) {
	for i, p := range o.space.Model.Parameters {
		if p.Type.Form == stdlib.UnitVector {
			first, _ := o.space.Range(i)
			terms = append(terms, o.x.Part(first, p.Shape()...).Square().SumLast().Shift(-1).Square().Neg())
		}
	}
	return terms
}

// Dim returns the number of coordinates.
func (o *Objective) Dim() int { return o.space.Dim() }

// project returns the objective's own coordinates among those of the whole space.
func (o *Objective) project(whole []float64) (x []float64) {
	for _, i := range o.placesInWhole() {
		x = append(x, whole[i])
	}
	return x
}

// placesInWhole returns which coordinate of the whole space each of its own is.
func (o *Objective) placesInWhole() (places []int) {
	for i, p := range o.whole.Model.Parameters {
		if slices.Contains(o.space.Model.Parameters, p) {
			places = append(places, coordinatesOf(o.whole, i)...)
		}
	}
	return places
}

// LogJacobian returns the function that measures volume on the scale that the model is
// written in, or nil if that is the scale of the coordinates.
func (o *Objective) LogJacobian() func(x []float64) float64 {
	if !slices.ContainsFunc(o.space.Model.Parameters, (*model.Var).IsBounded) {
		return nil
	}
	m := o.compiler.lazily(1, []ad.Value{o.x}, o.space.LogJacobian())()
	return func(x []float64) float64 {
		copy(m.Input(0), x)
		m.Run()
		return m.Output(0)[0]
	}
}

// LogLikelihood returns that part alone of minus the loss.
func (o *Objective) LogLikelihood(x []float64) float64 {
	return -o.Loss(x) - o.evaluate(x, model.Joined(o.priors).Sum())[0]
}

// evaluate returns a value at x, with any effects at their mode.
func (o *Objective) evaluate(x []float64, v ad.Value) []float64 {
	if o.integral != nil {
		return o.integral.evaluate(x, x, v)
	}
	return ad.Eval([]ad.Value{o.x}, [][]float64{x}, o.space.Free(v)...)[0]
}

// LeftJacobian returns what turns the log likelihood at x into one of the data as it is declared.
// If that is not known, it returns the site that is the cause.
func (o *Objective) LeftJacobian(x []float64) (float64, *model.Site) {
	total, opaque := o.whole.Written.LogJacobian()
	averaged := o.whole.Summed()
	if o.integral != nil {
		averaged = slices.Concat(averaged, o.integral.integrated())
	}
	if total.DependsOn(model.Values(averaged)...) {
		opaque = o.whole.Written.Likelihood()[0]
	}
	if opaque != nil {
		return 0, opaque
	}
	return o.evaluate(x, total)[0], nil
}
