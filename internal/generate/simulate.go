package generate

import (
	"context"
	"errors"
	"fmt"
	"math"
	"math/rand/v2"
	"slices"

	"github.com/mcl-lang/mcl/ad"
	"github.com/mcl-lang/mcl/internal/data"
	"github.com/mcl-lang/mcl/internal/model"
	"github.com/mcl-lang/mcl/internal/trace"
	"github.com/mcl-lang/mcl/lang"
	"github.com/mcl-lang/mcl/stdlib"
)

// A Simulation is a data set that was drawn from a model.
type Simulation struct {
	// Data has what the data block reads, under the names that it reads them by.
	Data data.Output
	// Parameters has the values that the data was drawn at.
	Parameters      []*model.Var
	Notes, Warnings []string
}

// A simulator holds the stages of a simulation.
type simulator struct {
	*trace.Design
	result *Simulation
	rng    *rand.Rand
	// drawn has the new values of the declared data.
	drawn map[*model.Var]ad.Value
}

// Simulate draws the outcomes of a design, and before them the parameters that it does not fix.
func Simulate(ctx context.Context, design *trace.Design, rng *rand.Rand) (result *Simulation, err error) {
	defer model.Limited(nil, &err)
	s := &simulator{Design: design, result: &Simulation{}, rng: rng, drawn: map[*model.Var]ad.Value{}}
	parameters, err := s.drawParameters(ctx)
	if err != nil {
		return nil, err
	}
	if err := s.drawOutcomes(ctx, parameters); err != nil {
		return nil, err
	}
	s.result.Notes, s.result.Data.Decimal = append(s.result.Notes, s.Model.Notes...), s.Decimal
	for _, c := range s.Columns {
		s.result.Data.Variables = append(s.result.Data.Variables, s.variableOf(c))
	}
	return s.result, nil
}

func (s *simulator) variableOf(c trace.Column) data.Variable {
	x, isDrawn := s.drawn[c.Var]
	if !isDrawn {
		x = c.Var.Value
	}
	if c.Part >= 0 {
		x = x.Last(c.Part)
	}
	array := model.ArrayOf(x)
	return data.Variable{
		Name: c.Name, Shape: array.Shape, Values: array.Values, Labels: c.Var.Labels(), IsDate: c.IsDate,
	}
}

// drawParameters returns a constant for each parameter that is not held.
func (s *simulator) drawParameters(ctx context.Context) (map[string]ad.Value, error) {
	parameters, fixed := s.Model.Parameters, map[string]ad.Value{}
	if len(parameters) > 0 {
		if err := s.drawFree(ctx, fixed); err != nil {
			return nil, err
		}
	}
	values := make([]ad.Value, len(parameters))
	for i, p := range parameters {
		values[i] = fixed[p.Name]
		if slices.ContainsFunc(values[i].Floats(), model.NotFinite) {
			return nil, lang.Errorf(p.At, "the draw of %s from its prior is not a finite number", p.Name).
				WithHelp("narrow the priors, or fix it with --set %s=...", p.Name)
		}
	}
	declared := s.Declared()
	for i, x := range ad.Substitute(model.Values(declared), model.Values(parameters), values) {
		s.result.Parameters = append(s.result.Parameters, declared[i].With(x))
	}
	return fixed, nil
}

// drawFree gives each parameter a value.
func (s *simulator) drawFree(ctx context.Context, fixed map[string]ad.Value) error {
	parameters := s.Model.Parameters
	for _, site := range model.Where(s.Model.Sites, isNoPrior) {
		isRead := ad.ReadBy(site.LogDensity)
		for _, p := range parameters {
			if isRead(p.Value) {
				return lang.Errorf(site.At, "%s cannot be drawn from a prior that uses target +=", p.Name).
					WithHelp("fix it with --set %s=...", p.Name)
			}
		}
	}
	drawn, err := priorDraws(ctx, s.Trace)
	if placed, ok := errors.AsType[*lang.Error](err); ok {
		return placed.WithHelp(
			"fix it with --set, or the parameters that its ~ reads; a prior is drawn in the order that it is written")
	}
	if err != nil {
		return err
	}
	noise := make([][]float64, len(drawn.uniforms))
	for i, input := range drawn.uniforms {
		noise[i] = make([]float64, input.Size())
		model.FillUniform(noise[i], s.rng)
	}
	results := ad.Eval(drawn.uniforms, noise, ad.Substitute(drawn.draws, model.Values(parameters), drawn.draws)...)
	for i, p := range parameters {
		fixed[p.Name] = ad.Const(results[i], p.Shape()...)
	}
	return nil
}

// drawOutcomes runs the likelihood forwards. With constants for parameters and
// noise, a loop that must be unrolled leaves no graph behind.
func (s *simulator) drawOutcomes(ctx context.Context, parameters map[string]ad.Value) error {
	undrawn := undrawnOutcomes{}
	run, err := s.Again(ctx, trace.Handler{
		Likelihood: trace.Draw, Fixed: parameters, Random: s.rng, Undrawn: undrawn.input, ClearMarks: true,
	})
	if err != nil {
		return err
	}
	s.result.Notes = run.Notes
	outcomes := outcomesOf(run.Sites, drawnBatch)
	draws, err := undrawn.evaluate(outcomes)
	for i := 0; i < len(draws) && err == nil; i++ {
		err = s.store(outcomes[i], draws[i])
	}
	return err
}

// store puts the draws of an outcome into the data that it is, or is computed from.
func (s *simulator) store(y *outcome, draws []float64) error {
	v := y.variable
	if v == nil {
		return trace.UnsolvableError(y.site.Left)
	}
	numbers := slices.Clone(v.Value.Floats())
	for i, at := range y.positions {
		numbers[at] = draws[i]
		if math.IsNaN(draws[i]) {
			return lang.Errorf(y.site.At, "the draw of %s is not a number", y.element(i)).
				WithHelp("look for an argument outside its domain, or an element that is read but has no ~: "+
					"--data or --set %s=0 gives such a one its value", v.Name)
		}
		if math.IsInf(draws[i], 0) {
			return lang.Errorf(y.site.At, "the draw of %s is %s", y.element(i), model.FormatNumber(draws[i])).
				WithHelp("the model explodes at these parameters: narrow their priors, or fix them with --set")
		}
	}
	x := ad.Const(numbers, v.Shape()...)
	for ; v.Derivation != nil; v = v.Derivation.From {
		if inverse := v.Derivation.Inverse; inverse != nil {
			x = inverse(x)
		}
	}
	s.drawn[v] = x
	if fault, ok := errors.AsType[*stdlib.DomainError](v.Type.Check(x)); ok {
		element := model.WithPlace(v.ElementName(fault.Element), v.PlaceOf(fault.Element))
		s.result.Warnings = append(s.result.Warnings, fmt.Sprintf(
			"%s is drawn as %s, but by its type %s, so the model will refuse this data",
			element, model.FormatNumber(fault.Value), fault.Need))
	}
	return nil
}
