package model

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/mcl-lang/mcl/ad"
	"github.com/mcl-lang/mcl/lang"
	"github.com/mcl-lang/mcl/stdlib"
)

// drawOutcomes runs the likelihood forwards, and puts its draws into the data.
func (s *simulator) drawOutcomes(parameters []ad.Value) error {
	if err := s.checkComputedReads(); err != nil {
		return err
	}
	t, inputs := s.problem.belowPrior(s.ctx, &reading{}), valuesOf(s.problem.parameters)
	// With constants for parameters and noise, a loop that must be unrolled leaves no graph behind.
	for _, v := range t.scope.variables {
		if v.value.Array.Valid() {
			v.value.Array, v.parameter = ad.Substitute([]ad.Value{v.value.Array}, inputs, parameters)[0], nil
		}
	}
	undrawn := map[*variable]ad.Value{}
	replicas, err := replicatingBlock{outline: s.outline, drawingBlock: drawingFrom(s.rng)}.replicate(t, func(v *variable) ad.Value {
		undrawn[v] = ad.Input(v.value.Array.Shape()...)
		return undrawn[v]
	})
	if err = cmp.Or(err, t.checkNeeds("give it a value, or drop such rows with keep in the data block")); err != nil {
		return err
	}
	outputs := make([]ad.Value, len(replicas))
	for i, y := range replicas {
		outputs[i] = y.replicates()
	}
	draws, err := runReplicas(replicas, ad.Substitute(outputs, inputs, parameters), undrawn)
	for i := 0; i < len(draws) && err == nil; i++ {
		err = s.store(replicas[i], draws[i])
	}
	return err
}

// runReplicas evaluates their outputs. The only inputs left are the outcomes before their ~, of which just the elements with no ~ may be read.
func runReplicas(replicas []*tally, outputs []ad.Value, undrawn map[*variable]ad.Value) ([][]float64, error) {
	// run gives the number early to any read that comes before its ~.
	run := func(early float64) [][]float64 {
		var inputs []ad.Value
		var numbers [][]float64
		for v, input := range undrawn {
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
	draws := run(math.NaN())
	if !ad.Concat(outputs...).DependsOn(slices.Collect(maps.Values(undrawn))...) {
		return draws, nil
	}
	// The graph cannot tell which elements a recurrence reads, but the results can.
	for _, early := range []float64{0, 1, -1e9, 1e9} {
		for i, other := range run(early) {
			if !floats.Same(other, draws[i]) {
				return nil, earlyReadError(replicas[i].at, "an outcome")
			}
		}
	}
	return draws, nil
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
		switch numbers[at] = draws[i]; {
		case math.IsNaN(draws[i]):
			return lang.Errorf(y.at, "the draw of %s is not a number", y.element(i)).
				WithHelp("look for an argument outside its domain, or an element that is read but has no ~: --data or --set %s=0 gives such a one its value", v.name)
		case math.IsInf(draws[i], 0):
			return lang.Errorf(y.at, "the draw of %s is %s", y.element(i), formatNumber(draws[i])).
				WithHelp("the model explodes at these parameters: narrow their priors, or fix them with --set")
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
			v.element(fault.Element), formatNumber(fault.Value), fault.Need))
	}
	return nil
}
