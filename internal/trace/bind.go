package trace

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"slices"

	"github.com/mcl-lang/mcl/ad"
	"github.com/mcl-lang/mcl/internal/data"
	"github.com/mcl-lang/mcl/internal/element"
	"github.com/mcl-lang/mcl/internal/model"
	"github.com/mcl-lang/mcl/lang"
)

// A Trace is a program bound to data: the typed model, with what it takes to trace that again.
// It is immutable, and safe for concurrent use.
type Trace struct {
	Model *model.Model

	program *Program
	input   input
	data    *scope
	// supplied lists the names in data whose values came from outside the model.
	supplied    []string
	imputations imputations
	// observations has the sites of the likelihood. On new rows, they are those of training.
	observations []*model.Site
	// missingHelp says what to do about a missing value that a further trace reads.
	missingHelp string

	declared []*model.Var
	holdings map[string]*holding

	// weighting has the bases that the first trace has given to weights.
	weighting *weighting
	// replay is set if the data is new rows.
	replay  *statistics
	carried *carriedRows
	// script is the end of the predict block, if statements have been added there.
	script []lang.Stmt
}

// input is what a data block is given.
type input struct {
	tables tables
	set    map[string]ad.Value // values that replace the tables'
	held   model.Point         // values of parameters, or of elements of them
}

// Bind reads the data and traces the model. The expressions in set replace data, or hold parameters, by name.
func (p *Program) Bind(ctx context.Context, sources []data.Source, set map[string]string) (*Trace, error) {
	in, err := p.read(ctx, sources, set)
	if err != nil {
		return nil, err
	}
	block := newDataBlock(p, in, p.outcomeRows())
	if err := cmp.Or(block.checkRows(), block.checkSpelling()); err != nil {
		return nil, err
	}
	tr, err := p.trace(ctx, block, nil)
	if err != nil || len(in.held) == 0 {
		return tr, err
	}
	in.held = nil
	unheld, err := p.trace(ctx, newDataBlock(p, in, p.outcomeRows()), nil)
	if err != nil {
		return nil, err
	}
	tr.Model.Unheld = unheld.Model
	return tr, nil
}

func (p *Program) read(ctx context.Context, sources []data.Source, set map[string]string) (in input, err error) {
	dataNames, parameters := p.dataNames(), p.parameterNames()
	for _, name := range slices.Sorted(maps.Keys(set)) {
		variable, _ := element.Split(name)
		if !slices.Contains(dataNames, name) && !slices.Contains(parameters, variable) {
			err := lang.Errorf(nil, "cannot set %s: it is neither a name of the data block nor a parameter", name)
			return in, model.Suggest(err, name, slices.Concat(dataNames, parameters))
		}
	}
	values, err := evalSet(ctx, set)
	if err != nil {
		return in, err
	}
	in.set, in.held = map[string]ad.Value{}, model.Point{}
	for name, x := range values {
		if slices.Contains(dataNames, name) {
			in.set[name] = ad.Const(x.Values, x.Shape...)
		} else {
			in.held[name] = x
		}
	}
	in.tables, err = p.readTables(ctx, sources)
	return in, err
}

// dataNames lists what the top level of the data block defines.
func (p *Program) dataNames() (names []string) {
	for _, s := range p.file.Data.Statements() {
		switch s := s.(type) {
		case *lang.Declare:
			names = append(append(names, s.Name.Name), sizeNames(s.Type)...)
		case *lang.Assign:
			names = append(names, s.Name.Name)
		}
	}
	return names
}

func (p *Program) parameterNames() (names []string) {
	for _, s := range p.file.Prior.Statements() {
		for _, object := range p.info.Writes(s) {
			if object.Kind == lang.Parameter {
				names = append(names, object.Name)
			}
		}
	}
	return names
}

// evalSet evaluates the expressions that names are set to.
func evalSet(ctx context.Context, set map[string]string) (model.Point, error) {
	values := model.Point{}
	for _, name := range slices.Sorted(maps.Keys(set)) {
		result, err := Eval(ctx, "--set "+name, set[name], nil)
		if err != nil {
			return nil, err
		}
		if result == nil {
			return nil, fmt.Errorf("cannot set %s: %q has no value", name, set[name])
		}
		values[name] = *result
	}
	return values, nil
}

// trace walks all blocks. It records their statistics if it is given somewhere to do that.
func (p *Program) trace(ctx context.Context, block *dataBlock, recording *statistics) (*Trace, error) {
	tr, err := p.traceData(ctx, block, recording)
	if err != nil {
		return nil, err
	}
	// Only a whole trace can tell which missing values are read. If any is, a second one has parameters for them.
	var plans imputations
	for pass := range 2 {
		t := p.tracer(ctx, tr.data)
		if recording != nil {
			t.statistics = &statistics{t: t, records: recording.records.clone(), grown: recording.grown}
		} else {
			t.weighting = p.newWeighting()
		}
		plans, err = tr.traceBlocks(t, plans)
		if err != nil {
			return nil, err
		}
		if plans == nil || pass == 1 {
			tr.replay, tr.weighting = t.statistics, t.weighting
			break
		}
	}
	tr.Model.Notes = slices.Concat(block.notes, gapNotes(tr.Model), p.priorOnlyNotes(tr.Model), tr.Model.Notes)
	return tr, nil
}

// traceData returns a trace whose model has only data.
func (p *Program) traceData(ctx context.Context, block *dataBlock, s *statistics) (*Trace, error) {
	tr := &Trace{
		Model: &model.Model{Name: p.file.Source.Name}, program: p, input: block.input, data: block.scope,
		missingHelp: "only values that the model has imputed can be read",
	}
	t := p.tracer(ctx, tr.data)
	if s != nil {
		t.statistics, s.t = s, t
	}
	if err := block.run(t); err != nil {
		return nil, err
	}
	for _, v := range tr.data.variables {
		if v.typed != nil {
			tr.Model.Data = append(tr.Model.Data, v.typed)
		}
		if d := v.size(); d != nil && d.Source != "" {
			tr.Model.Sizes = append(tr.Model.Sizes, d)
		}
	}
	tr.supplied = block.supplied()
	return tr, nil
}

// tracer returns one for a further trace.
func (tr *Trace) tracer(ctx context.Context) *tracer {
	t := tr.program.tracer(ctx, tr.data)
	t.imputations, t.holdings = tr.imputations, tr.holdings
	if tr.script != nil {
		t.weighting = tr.weighting.sequel()
	}
	if tr.replay != nil {
		r := tr.replay
		t.statistics = &statistics{t: t, records: r.records, grown: r.grown, carried: r.carried, replaying: true}
	}
	return t
}

// tracePrior gives the model its parameters and their priors.
func (tr *Trace) tracePrior(t *tracer) (*scope, []*site, error) {
	t.held, t.holdings = tr.input.held, map[string]*holding{}
	sites, err := t.runBlock(priorBlock{}, lang.InPrior, tr.program.file.Prior.Statements())
	if err == nil {
		err = checkPriors(t.scope, sites, t.parameters)
	}
	if err != nil {
		return nil, nil, err
	}
	m := tr.Model
	tr.declared, tr.holdings = t.asDeclared, t.holdings
	m.Parameters, m.Sites, m.Saved = t.parameters, modelSites(sites), tr.program.savedIn(t.scope, model.Computed)
	return t.scope, sites, checkSavedOrder(t.scope, false)
}

// traceBlocks walks those after the data. It returns the missing values that turn out to need parameters.
func (tr *Trace) traceBlocks(t *tracer, plans imputations) (imputations, error) {
	m, file := tr.Model, tr.program.file
	prior, priors, err := tr.tracePrior(t)
	if err != nil {
		return nil, err
	}
	for _, plan := range plans {
		m.Parameters = append(m.Parameters, plan.makeParameter())
	}
	t.imputations, tr.imputations = plans, plans
	observations, err := t.runBlock(likelihoodBlock{}, lang.InLikelihood, file.Likelihood.Statements())
	if err != nil {
		return nil, err
	}
	observed, err := checkCoverage(observations)
	if err != nil {
		return nil, err
	}
	if _, err := t.runBlock(drawingBlock{}, lang.InPredict, file.Predict.Statements()); err != nil {
		return nil, err
	}
	m.Saved = slices.Concat(m.Saved, savedGaps(plans, t.completions, t.needs),
		tr.program.savedIn(t.scope, model.Predicted))
	m.Sites, m.Uniforms, m.Steps, m.Phases = modelSites(t.sites), t.uniforms, t.steps, t.phases
	m.Notes = slices.Concat(designNotes(t.designs), priorNotes(m, priors), t.unrolledNotes())
	tr.observations = m.Likelihood()
	err = cmp.Or(checkSavedOrder(t.scope, true), checkSaved(m.Saved), tr.program.checkDistributionsRead(prior, t.scope))
	if err != nil {
		return nil, err
	}
	return planImputations(t.needs, observations, observed)
}

// savedIn returns the top-level arrays of a block that are kept with each draw.
func (p *Program) savedIn(block *scope, role model.Role) (saved []*model.Var) {
	for _, v := range block.variables {
		switch {
		case !v.value.Array.Valid() || model.IsHidden(v.name):
		case v.parameter() != nil:
			saved = append(saved, v.typed)
		default:
			x := v.whole()
			saved = append(saved, &model.Var{
				Name: v.name, At: p.info.Lookup(v.name).At.Span, Role: role, Value: x.Array, Axes: x.axes,
			})
		}
	}
	return saved
}
