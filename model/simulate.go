package model

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"math"
	"math/rand/v2"
	"slices"
	"strings"

	"github.com/mcl-lang/mcl/ad"
	"github.com/mcl-lang/mcl/data"
	"github.com/mcl-lang/mcl/lang"
	"github.com/mcl-lang/mcl/stdlib"
)

// A Simulation is a data set that was drawn from a model.
type Simulation struct {
	// Data has what the data block reads, under the names that it reads them by.
	Data []Variable
	// Parameters has the values that the data was drawn at, and Elements names all their elements.
	Parameters      []Variable
	Elements        []string
	Notes, Warnings []string
}

// A simulator holds the stages of a simulation.
type simulator struct {
	*outline
	*Simulation
	ctx     context.Context
	rng     *rand.Rand
	block   *dataBlock
	problem *Problem // the data and the prior
}

// Simulate draws the outcomes. The expressions in set replace data and fix parameters, and other parameters are drawn from their priors.
func (m *Model) Simulate(ctx context.Context, sources []data.Source, set map[string]string, rng *rand.Rand) (result *Simulation, err error) {
	defer limited(nil, &err)
	s := &simulator{outline: newOutline(m.File), Simulation: &Simulation{}, ctx: ctx, rng: rng}
	if err := s.checkLikelihood(); err != nil {
		return nil, err
	}
	fixed, err := s.bind(sources, set)
	if err != nil {
		return nil, err
	}
	values, err := s.drawParameters(fixed)
	if err == nil {
		err = s.drawOutcomes(values)
	}
	if err == nil {
		err = s.collect()
	}
	if err != nil {
		return nil, err
	}
	return s.Simulation, nil
}

// checkLikelihood finds the obstacles that the text shows.
func (s *simulator) checkLikelihood() (err error) {
	if s.target != nil {
		return targetError(s.target)
	}
	if s.outcomes == nil {
		return lang.Errorf(nil, "there is nothing to simulate: the model has no observations").WithHelp("to draw from a prior alone, use mcl sample")
	}
	walkBlock(s.file.Likelihood, func(n lang.Node) {
		if tilde, ok := n.(*lang.Tilde); ok && err == nil {
			if name, _ := s.subject(tilde.Left); name == nil {
				err = unsolvableError(tilde.Left)
			}
		}
	})
	return err
}

func unsolvableError(e lang.Expr) error {
	return lang.Errorf(e, "%s cannot be simulated, since it cannot be solved for the data", quoted(e)).
		WithHelp("an outcome must be declared with a type, as in y: real[N], and can be recovered from one use of it, under + - * / log log2 log10 log1p exp sqrt and logit")
}

// drawParameters returns a constant for each parameter.
func (s *simulator) drawParameters(fixed map[string]Array) ([]ad.Value, error) {
	p := s.problem
	for _, param := range p.parameters {
		if x, ok := fixed[param.name]; ok && len(x.Shape) == 0 {
			fixed[param.name] = Array{param.shape, slices.Repeat(x.Values, param.value.Size())}
		}
	}
	values, err := p.pointValues(fixed)
	if err != nil {
		return nil, err
	}
	if slices.ContainsFunc(values, func(x ad.Value) bool { return !x.Valid() }) {
		if err := s.drawFree(values); err != nil {
			return nil, err
		}
	}
	for i, param := range p.parameters {
		if slices.ContainsFunc(values[i].Floats(), notFinite) {
			return nil, lang.Errorf(param.at, "the draw of %s from its prior is not a finite number", param.name).WithHelp("narrow the priors, or fix it with --set %s=...", param.name)
		}
		s.Parameters = append(s.Parameters, Variable{Name: param.name, Array: Array{param.shape, values[i].Floats()}})
		s.Elements = append(s.Elements, param.elementNames()...)
	}
	return values, nil
}

// drawFree fills the gaps in values from a prior in which the other parameters are data.
func (s *simulator) drawFree(values []ad.Value) error {
	free := &Problem{file: s.file, data: &scope{parent: s.problem.data, sealed: true}}
	t := free.retracer(s.ctx)
	for i, param := range s.problem.parameters {
		if values[i].Valid() {
			t.define(param.name, value{Value: array(values[i]).Value, axes: param.axes})
		}
	}
	prior := rewritten(s.file.Prior, func(statement lang.Stmt) lang.Stmt {
		var name *lang.Name
		switch statement := statement.(type) {
		case *lang.Declare:
			name = statement.Name
		case *lang.Tilde:
			name, _ = assignedBy(statement)
		}
		if name != nil && free.data.byName[name.Name] != nil {
			return nil
		}
		return statement
	})
	if err := free.tracePrior(t, prior); err != nil {
		return err
	}
	for _, param := range free.parameters {
		if i := slices.IndexFunc(free.terms, func(t *term) bool { return t.of == nil && t.value.DependsOn(param.value) }); i >= 0 {
			return lang.Errorf(free.terms[i].at, "%s cannot be drawn from a prior that uses target +=", param.name).WithHelp("fix it with --set %s=...", param.name)
		}
	}
	drawn, err := free.priorDraws(s.ctx)
	if placed := new(lang.Error); errors.As(err, &placed) {
		return placed.WithHelp("give it a prior that can be drawn from, with any recurrence written as a loop, or fix its value with --set")
	} else if err != nil {
		return err
	}
	results := ad.Eval(drawn.uniforms, s.noise(drawn.uniforms), ad.Substitute(drawn.draws, valuesOf(free.parameters), drawn.draws)...)
	for i, param := range s.problem.parameters {
		if !values[i].Valid() {
			values[i], results = ad.Const(results[0], param.shape...), results[1:]
		}
	}
	return nil
}

func (s *simulator) noise(uniforms []ad.Value) [][]float64 {
	numbers := make([][]float64, len(uniforms))
	for i, input := range uniforms {
		numbers[i] = make([]float64, input.Size())
		for k := range numbers[i] {
			numbers[i][k] = uniform(s.rng)
		}
	}
	return numbers
}

// drawOutcomes runs the likelihood forwards, and puts its draws into the data.
func (s *simulator) drawOutcomes(parameters []ad.Value) error {
	p := s.problem
	if err := s.checkComputedReads(); err != nil {
		return err
	}
	t, before := p.belowPrior(s.ctx, &reading{}), map[*variable]ad.Value{}
	// With constants for parameters and noise, a loop that must be unrolled leaves no graph behind.
	for _, v := range t.scope.variables {
		if v.value.Array.Valid() {
			v.value.Array = ad.Substitute([]ad.Value{v.value.Array}, valuesOf(p.parameters), parameters)[0]
			v.parameter = nil
		}
	}
	block := replicatingBlock{outline: s.outline, drawingBlock: drawingBlock{func() float64 { return uniform(s.rng) }}}
	replicas, err := block.replicate(t, func(v *variable) ad.Value {
		before[v] = ad.Input(v.value.Array.Shape()...)
		return before[v]
	})
	if err = cmp.Or(err, t.checkNeeds("give it a value, or drop such rows with keep in the data block")); err != nil {
		return err
	}
	inputs, numbers := valuesOf(p.parameters), make([][]float64, len(parameters))
	for i, x := range parameters {
		numbers[i] = x.Floats()
	}
	var outputs []ad.Value
	for _, y := range replicas {
		outputs = append(outputs, y.replicates())
	}
	// run draws the outcomes, of which a read before the ~ finds the number early.
	run := func(early float64) [][]float64 {
		inputs, numbers := slices.Clip(inputs), slices.Clip(numbers)
		for v, input := range before {
			given := slices.Clone(v.value.Array.Floats())
			if i := slices.IndexFunc(replicas, func(y *tally) bool { return y.variable == v }); i >= 0 {
				for _, at := range replicas[i].positions {
					given[at] = early
				}
			}
			inputs, numbers = append(inputs, input), append(numbers, given)
		}
		return ad.Eval(inputs, numbers, outputs...)
	}
	results := run(math.NaN())
	// The graph cannot tell which elements a recurrence reads, but the results can.
	if ad.Concat(outputs...).DependsOn(slices.Collect(maps.Values(before))...) {
		for _, early := range []float64{0, 1, -1e9, 1e9} {
			for i, other := range run(early) {
				if !slices.EqualFunc(other, results[i], func(a, b float64) bool { return a == b || math.IsNaN(a) && math.IsNaN(b) }) {
					return earlyReadError(replicas[i].at, "an outcome")
				}
			}
		}
	}
	for i, y := range replicas {
		if err := s.store(y, results[i]); err != nil {
			return err
		}
	}
	return nil
}

func earlyReadError(at lang.Node, what string) error {
	return lang.Errorf(at, "this reads %s before its ~, so the likelihood cannot be simulated", what).
		WithHelp("let each ~ read only what has had its own ~ above it; write a recurrence as a loop: for t in 2:T { y[t] ~ normal(y[t - 1], s) }")
}

// checkComputedReads refuses the read of an array that the data block has computed from outcomes, which would be stale.
func (s *simulator) checkComputedReads() error {
	stale := slices.DeleteFunc(s.computedFrom(s.outcomes), func(name string) bool {
		v := s.problem.data.byName[name]
		return slices.Contains(s.observed, name) || v == nil || v.value.Array.Rank() == 0 && !hasNaN(v.value.Array)
	})
	for _, statement := range bodyOf(s.file.Likelihood) {
		for _, name := range reads(statement, stale) {
			return earlyReadError(name, "an outcome, by way of "+name.Name+",")
		}
	}
	return nil
}

// store puts the draws of an outcome into the data that it is, or is computed from.
func (s *simulator) store(y *tally, draws []float64) error {
	v, t := y.variable, s.problem.retracer(s.ctx)
	numbers := slices.Clone(v.value.Array.Floats())
	for i, at := range y.positions {
		if numbers[at] = draws[i]; notFinite(draws[i]) {
			return lang.Errorf(y.at, "the draw of %s is %s", y.name(i), strings.Replace(formatNumber(draws[i]), "NaN", "not a number", 1)).
				WithHelp("look for an argument outside its domain, or an element that is read but has no ~: --data or --set %s=0 gives such a one its value", v.name)
		}
	}
	x, name := ad.Const(numbers, v.value.Array.Shape()...), v.name
	for t.block = s.block; s.declarations[name] == nil; {
		from := s.assignments[name]
		inner, reference := s.subject(from[0].Value)
		if len(from) > 1 || from[0].Indices != nil || reference != lang.Expr(inner) || len(reads(from[0].Value, s.computedFrom(s.outcomes))) != 1 {
			return unsolvableError(from[0].Value)
		}
		var err error
		if x, err = s.solve(t, from[0].Value, x); err != nil {
			return err
		}
		name = inner.Name
	}
	v = s.problem.data.byName[name]
	v.value.Array = x
	if fault := new(stdlib.DomainError); errors.As(v.set.Check(x), &fault) {
		s.Warnings = append(s.Warnings, fmt.Sprintf("%s is drawn as %s, but by its type %s, so the model will refuse this data",
			elementName(name, x.Shape(), v.value.axes, fault.Element), formatNumber(fault.Value), fault.Need))
	}
	return nil
}
