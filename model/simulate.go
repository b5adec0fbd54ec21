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
		WithHelp("an outcome can be recovered from one use of it, under + - * / log log2 log10 log1p exp sqrt and logit")
}

// bind runs the data block, with outcomes that are not given as missing, and then the prior. It returns the parameters' part of set.
func (s *simulator) bind(sources []data.Source, set map[string]string) (fixed map[string]Array, err error) {
	body, names := bodyOf(s.file.Data), slices.Collect(maps.Keys(s.assignments))
	for name, d := range s.declarations {
		names = append(append(names, name), sizeNames(d.Type)...)
	}
	fixed, set = map[string]Array{}, maps.Clone(set)
	for _, name := range slices.Sorted(maps.Keys(set)) {
		if !slices.Contains(names, name) {
			x, err := evalSettings(s.ctx, map[string]string{name: set[name]}, []lang.Stmt{&lang.Assign{Name: &lang.Name{Name: name}}})
			if err != nil {
				return nil, err
			}
			fixed[name] = Array{x[name].Shape(), x[name].Floats()}
			delete(set, name)
		}
	}
	s.block = &dataBlock{}
	if s.block.set, err = evalSettings(s.ctx, set, body); err != nil {
		return nil, err
	}
	if s.block.tables, err = readTables(s.ctx, sources, body); err != nil {
		return nil, err
	}
	absent, err := s.leaveOutcomesOpen(body)
	if err != nil {
		return nil, err
	}
	body = slices.DeleteFunc(slices.Clone(body), func(statement lang.Stmt) bool {
		keep, ok := statement.(*lang.Keep)
		if ok = ok && reads(keep, s.computedFrom(absent)) != nil; ok {
			s.Notes = append(s.Notes, fmt.Sprintf("keep %s is not applied, since it reads an outcome", quoted(keep.Cond)))
		}
		return ok
	})
	s.problem = &Problem{file: s.file, data: &scope{parent: predefined(), sealed: true}}
	t := s.problem.retracer(s.ctx)
	if err := s.block.run(t, body); err != nil {
		return nil, err
	}
	s.Notes = append(s.Notes, slices.DeleteFunc(s.block.notes, func(note string) bool {
		return slices.ContainsFunc(s.outcomes, func(name string) bool { return strings.HasPrefix(note, name+" has no value") })
	})...)
	return fixed, s.problem.tracePrior(t, s.file.Prior)
}

// leaveOutcomesOpen sets the outcomes that are not given to missing values, and returns their names.
func (s *simulator) leaveOutcomesOpen(body []lang.Stmt) (absent []string, err error) {
	b, lengths := s.block, map[string]int{}
	var open []*lang.Declare
	for _, statement := range body {
		d, ok := statement.(*lang.Declare)
		if !ok {
			continue
		}
		columns, unread := b.columns(d)
		shape, resized := b.set[d.Name.Name].Shape(), slices.ContainsFunc(sizeNames(d.Type), func(name string) bool { return b.set[name].Valid() })
		switch isSet := b.set[d.Name.Name].Valid(); {
		case slices.Contains(s.outcomes, d.Name.Name) && !isSet && (unread != nil || resized):
			open = append(open, d)
		case columns != nil && !isSet:
			shape = columns[0].Shape
		}
		for axis, e := range d.Type.Sizes[:min(len(shape), len(d.Type.Sizes))] {
			if _, known := lengths[quoted(e)]; !known {
				lengths[quoted(e)] = shape[axis]
			}
		}
	}
	for _, d := range open {
		absent, b.set[d.Name.Name] = append(absent, d.Name.Name), ad.Scalar(math.NaN())
		for _, e := range d.Type.Sizes {
			name, bare := e.(*lang.Name)
			if !bare || b.set[name.Name].Valid() || s.assignments[name.Name] != nil || slices.ContainsFunc(body, func(d lang.Stmt) bool { return countOf(d) == name.Name }) {
				continue
			}
			_, _, stated := b.tables.statedSize(name.Name)
			if n, known := lengths[name.Name]; known && !stated {
				b.set[name.Name] = ad.Scalar(float64(n))
			} else if size := s.declarations[name.Name]; !stated && (size == nil || size.Default == nil) {
				return nil, lang.Errorf(e, "nothing says how many values of %s to simulate", d.Name.Name).WithHelp("give the size, as in --set %s=100", name.Name)
			}
		}
	}
	return absent, nil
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
	free.file = &lang.File{Funcs: s.file.Funcs, Prior: prior}
	if _, err := free.trace(t, nil); err != nil {
		return err
	}
	for _, param := range free.parameters {
		if i := slices.IndexFunc(free.terms, func(t *term) bool { return t.of == nil && t.value.DependsOn(param.value) }); i >= 0 {
			return lang.Errorf(free.terms[i].at, "%s cannot be drawn from a prior that uses target +=", param.name).WithHelp("fix it with --set %s=...", param.name)
		}
	}
	drawn, err := free.priorDraws(s.ctx)
	if placed := new(lang.Error); errors.As(err, &placed) {
		return placed.WithHelp("give it a prior that can be drawn from, or fix its value with --set")
	} else if err != nil {
		return err
	}
	results := ad.Eval(drawn.uniforms, s.noise(drawn.uniforms), ad.Substitute(drawn.draws, free.parameterValues(), drawn.draws)...)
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
			v.value.Array = ad.Substitute([]ad.Value{v.value.Array}, p.parameterValues(), parameters)[0]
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
	inputs, numbers := p.parameterValues(), make([][]float64, len(parameters))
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

// collect lists the data as a file would hold it.
func (s *simulator) collect() error {
	for _, d := range s.block.declarations {
		v := s.problem.data.byName[d.Name.Name]
		isOutcome := slices.Contains(s.outcomes, v.name)
		if columns, _ := s.block.columns(d); columns == nil && !isOutcome && !s.block.set[v.name].Valid() {
			continue // it has its default
		}
		if i := slices.IndexFunc(v.value.axes, s.cannotBeMatched); i >= 0 && (i == 0 || len(d.From) < 2) {
			named := v.value.axes[i]
			if isOutcome {
				return lang.Errorf(d.Name, "%s has one value for each label of %s, which one file cannot hold beside the rows", v.name, named.index.name).
					WithHelp("list the labels in index(%s, [...])", named.name)
			}
			s.Notes = append(s.Notes, fmt.Sprintf("%s is left out, since it has one value for each label: give its own file to --data as well", v.name))
			continue
		}
		whole, names := variableOf(v), columnsOf(d)
		for j, name := range names {
			column := whole
			if column.Name = name.Value; len(names) > 1 {
				column.Array = Array{whole.Shape[:1], v.value.Array.Last(j).Floats()}
			}
			if !slices.ContainsFunc(s.Data, func(other Variable) bool { return other.Name == column.Name }) {
				s.Data = append(s.Data, column)
			}
		}
	}
	return nil
}

// cannotBeMatched reports whether one file cannot say which label each item along an axis belongs to.
func (s *simulator) cannotBeMatched(named *size) bool {
	if named == nil || named.labels == nil || named.listed || named.positional() {
		return false
	}
	var columns []string
	lists := false
	for _, d := range s.block.declarations {
		if countOf(d) == named.name {
			columns, lists = append(columns, columnsOf(d)[0].Value), lists || listsLabels(d)
		}
	}
	return !lists || len(slices.Compact(slices.Sorted(slices.Values(columns)))) < len(columns)
}
