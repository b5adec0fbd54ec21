package model

import (
	"context"
	"errors"
	"math/rand/v2"
	"slices"

	"github.com/mcl-lang/mcl/ad"
	"github.com/mcl-lang/mcl/internal/data"
	"github.com/mcl-lang/mcl/lang"
)

// A Simulation is a data set that was drawn from a model.
type Simulation struct {
	// Data has what the data block reads, under the names that it reads them by.
	Data []Variable
	// Dates names those of Data whose values are days since 1970-01-01, and are written as dates.
	Dates []string
	// Decimal is the decimal mark that the model states, or 0.
	Decimal byte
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
	written := newOutline(m.File)
	s := &simulator{outline: newOutline(written.withMarksCleared()), Simulation: &Simulation{Notes: written.censoringNotes()}, ctx: ctx, rng: rng}
	s.Decimal = decimalMark(m.File)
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
		WithHelp("an outcome must be declared with a type, as in y: real[N], and can be recovered from one use of it, under + - * / log log2 log10 log1p exp sqrt and logit; " +
			`several columns make one outcome as Y: real[N, 2] from ["a", "b"]`)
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
		return placed.WithHelp("fix it with --set, or the parameters that its ~ reads; a prior is drawn in the order that it is written")
	} else if err != nil {
		return err
	}
	noise := make([][]float64, len(drawn.uniforms))
	for i, input := range drawn.uniforms {
		noise[i] = drawingFrom(s.rng).noise(t)(input.Size()).Floats()
	}
	results := ad.Eval(drawn.uniforms, noise, ad.Substitute(drawn.draws, valuesOf(free.parameters), drawn.draws)...)
	for i, param := range s.problem.parameters {
		if !values[i].Valid() {
			values[i], results = ad.Const(results[0], param.shape...), results[1:]
		}
	}
	return nil
}
