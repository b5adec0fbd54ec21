package sample

import (
	"cmp"
	"context"
	"fmt"
	"io"
	"math"
	"slices"
	"strings"

	"github.com/mcl-lang/mcl/diagnostic"
	"github.com/mcl-lang/mcl/infer"
	"github.com/mcl-lang/mcl/infer/search"
	"github.com/mcl-lang/mcl/internal/await"
	"github.com/mcl-lang/mcl/internal/density"
	"github.com/mcl-lang/mcl/internal/memory"
	"github.com/mcl-lang/mcl/internal/model"
	"github.com/mcl-lang/mcl/internal/table"
	"github.com/mcl-lang/mcl/posterior"
)

func (j Job) chains(ctx context.Context, m *model.Model) (*Result, error) {
	given, err := j.Init()
	if err != nil {
		return nil, err
	}
	o := j.optionsFor(m, given)
	limited, cancel := o.Limit(ctx)
	defer cancel()
	// Only the result may be used, since the preparation goes on if the context ends.
	ready, err := await.Result(limited, func() (*preparation, error) { return j.prepare(limited, m, given) })
	if limited.Err() != nil && ctx.Err() == nil {
		return &Result{Result: *o.OutOfTime("in the search for the mass, before warm-up")}, nil
	}
	if err := cmp.Or(ctx.Err(), err); err != nil {
		return nil, err
	}
	o.Threads, o.Angles = ready.threads, anglesOf(ready.survey)
	if o.Step > 0 {
		o.Angles = j.findAngles(ctx, m)
	}
	result, err := infer.Sample(ctx, ready.newTarget, o)
	if result == nil {
		return nil, err
	}
	if result.Evidence != nil {
		result.Evidence.Log += math.Log(ready.survey.Copies())
	}
	if result.Faults == nil && o.Step == 0 {
		result.Diagnose(frozenFaults(ready.survey.Frozen(limited, result.Draws, result.Summary))...)
	}
	space := ready.survey.Space
	if ready.survey.IsRounded {
		result.Diagnose(roundingFault(space.Integrated()))
	}
	notes := ready.survey.DescribeOrder()
	clauses := slices.Concat([]string{result.Reason}, notes, space.DescribeElimination())
	if result.Method == infer.TemperMethod && result.Reason != "" {
		notes = append(notes, "temper was chosen: "+result.Reason)
	}
	result.Reason = strings.Join(model.Where(clauses, func(clause string) bool { return clause != "" }), "; ")
	if result.Faults == nil {
		result.Diagnose(neverMovedFaults(space.MustMove(), slices.Concat(result.Summary, result.Unheld))...)
	}
	return &Result{Result: *result, Notes: notes}, err
}

// neverMovedFaults names the first element of some parameters that is constant.
func neverMovedFaults(parameters []*model.Var, summary posterior.Summary) diagnostic.List {
	constant := map[string]bool{}
	for _, v := range summary {
		if v.Constant {
			constant[v.Name] = true
		}
	}
	if len(constant) == 0 {
		return nil
	}
	for _, name := range model.Schema(parameters).Names() {
		if constant[name] {
			message := name + " never moved: its posterior may be narrower than float64 can resolve at its size, " +
				"so try measuring it from a nearby value"
			return diagnostic.List{diagnostic.Fault(diagnostic.NeverMoved, message, name)}
		}
	}
	return nil
}

func roundingFault(integrated []*model.Var) diagnostic.Diagnostic {
	names := model.Names(integrated)
	message := "in a part of the posterior, " + table.Listed(names) + " can stand in for each other over a range " +
		"that float64 cannot resolve: give them priors on the scale of the data"
	return diagnostic.Fault(diagnostic.InexactIntegral, message, names...)
}

func frozenFaults(names []string) diagnostic.List {
	if names == nil {
		return nil
	}
	message := table.Listed(names) + " never moved, though another value fits too once the other parameters " +
		"follow it: centre the predictors, or narrow the priors of what it switches"
	return diagnostic.List{diagnostic.Fault(diagnostic.FrozenDiscrete, message, names...)}
}

// optionsFor returns the options in the units that chains take.
func (j Job) optionsFor(m *model.Model, given model.Point) infer.Options {
	o := j.Options
	// Dividing the force by the temperature, in place of heating the noise, changes the unit of time.
	unit := math.Sqrt(j.Temperature)
	if o.Method == infer.SGLDMethod { // of first order in time
		unit = j.Temperature
	}
	o.Step *= unit
	o.Friction /= unit
	o.Names, o.MayJump = model.Schema(m.Saved).Names(), m.MayJump()
	o.Unheld = unheldColumns(m, j.Saved)
	o.Identify = func(hash io.Writer) {
		_, _ = fmt.Fprint(hash, j.Identity(), given) // a hash cannot fail
	}
	return o
}

// unheldColumns lists the elements of long arrays that are not saved. The draws of short ones cost little, and the
// checks for funnels, for frozen discrete values and for the error of an ode need those of their parameters.
func unheldColumns(m *model.Model, saved posterior.Selection) (columns []int) {
	const longestHeld = 256
	schema, hasODE := model.Schema(m.Saved), m.HasODE()
	names := schema.Names()
	for _, v := range m.Saved {
		if v.Size() <= longestHeld || v.Role == model.Parameter && hasODE {
			continue
		}
		layout, _ := schema.Var(v.Name)
		columns = append(columns, model.Where(layout.Columns, func(j int) bool { return !saved.Has(names[j]) })...)
	}
	return columns
}

// A preparation is a space that has been compiled and searched.
type preparation struct {
	survey    *density.Survey
	newTarget func() infer.Target
	// threads is how many of those targets fit in memory.
	threads int
}

func (j Job) prepare(ctx context.Context, m *model.Model, given model.Point) (*preparation, error) {
	o := j.Options
	space, err := j.spaceOf(m)
	if err != nil {
		return nil, err
	}
	if o.Evidence {
		if err := checkSummed(space); err != nil {
			return nil, err
		}
	}
	if err := o.CheckSize(space.Dim()); err != nil { // before the work of compiling it
		return nil, err
	}
	space.Anticipate()
	bytes, err := space.Compile()
	if err != nil {
		return nil, err
	}
	ready := &preparation{}
	ready.threads, err = memory.Workers(o.Threads, bytes, o.MaxBytes)
	if err != nil {
		return nil, err
	}
	how := density.SurveyOptions{
		Given: given, Literal: o.Step > 0, KeepSums: o.Evidence || o.Method == infer.TemperMethod,
		KeepNormals: o.Method == infer.SGLDMethod, Seed: o.Seed, Threads: ready.threads,
	}
	how.NoSearch = o.Step > 0 && len(given) > 0
	if o.Method == infer.TemperMethod {
		how.Effort = search.Thorough
	}
	ready.survey, err = space.Survey(ctx, how)
	if err != nil {
		return nil, err
	}
	ready.newTarget, err = j.targets(ready.survey)
	return ready, err
}

// spaceOf returns the coordinates that the chains move in.
func (j Job) spaceOf(m *model.Model) (*density.Space, error) {
	if j.Options.Method == infer.SGLDMethod || j.Options.Unadjusted {
		if err := density.CheckGradients(m, m.Sites); err != nil {
			return nil, err
		}
	}
	switch {
	case j.Options.Step > 0 || j.Temperature != 1:
		return density.PlainSpace(m, j.Temperature)
	case m == j.Trace.Model:
		return j.Space()
	}
	return density.NewSpace(m)
}

// targets returns the maker of each worker's target, which for sgld can also read minibatches.
func (j Job) targets(survey *density.Survey) (func() infer.Target, error) {
	if j.Options.Method != infer.SGLDMethod {
		return func() infer.Target { return survey.NewTarget() }, nil
	}
	batches, err := survey.Space.Minibatches(j.Batch)
	return func() infer.Target { return batches.NewTarget(survey) }, err
}
