package sample

import (
	"context"
	"fmt"
	"io"
	"math"
	"strings"

	"github.com/mcl-lang/mcl/diagnostic"
	"github.com/mcl-lang/mcl/infer"
	"github.com/mcl-lang/mcl/internal/await"
	"github.com/mcl-lang/mcl/internal/density"
	"github.com/mcl-lang/mcl/internal/model"
)

func (j Job) chains(ctx context.Context, m *model.Model) (*Result, error) {
	// Only the result may be used, since the preparation goes on if the context ends.
	ready, err := await.Result(ctx, func() (*preparation, error) { return j.prepare(m) })
	if err != nil {
		return nil, err
	}
	given, err := j.Init()
	if err != nil {
		return nil, err
	}
	o, space := ready.options, ready.space
	o.Identify = func(hash io.Writer) {
		_, _ = fmt.Fprint(hash, j.Identity(), given) // a hash cannot fail
	}
	newTarget, err := j.targets(space, given)
	if err != nil {
		return nil, err
	}
	result, err := infer.Sample(ctx, newTarget, o)
	if result == nil {
		return nil, err
	}
	clauses := append([]string{result.Reason}, space.DescribeDiscrete()...)
	result.Reason = strings.Join(model.Where(clauses, func(clause string) bool { return clause != "" }), "; ")
	for i, v := range result.Summary {
		if v.Constant && result.Faults == nil && space.MustMove(i) {
			message := v.Name + " never moved: its posterior may be narrower than float64 can resolve at its size, " +
				"so try measuring it from a nearby value"
			result.Diagnose(diagnostic.Fault(diagnostic.NeverMoved, message, v.Name))
		}
	}
	return &Result{Result: *result}, err
}

// A preparation is a compiled space, with the options for sampling it.
type preparation struct {
	space   *density.Space
	options infer.Options
}

func (j Job) prepare(m *model.Model) (*preparation, error) {
	o := j.Options
	// Dividing the force by the temperature, in place of heating the noise, changes the unit of time.
	unit := math.Sqrt(j.Temperature)
	if o.Method == "sgld" { // of first order in time
		unit = j.Temperature
	}
	o.Step *= unit
	o.Friction /= unit
	space, err := j.spaceOf(m)
	if err != nil {
		return nil, err
	}
	if err := o.CheckSize(space.Dim()); err != nil { // before the work of compiling it
		return nil, err
	}
	bytes, err := space.Compile()
	if err != nil {
		return nil, err
	}
	o.Names, o.MayJump = model.Schema(m.Saved).Names(), m.MayJump()
	o.Threads, err = threadsWithin(o.MaxBytes, bytes, o.Threads)
	return &preparation{space, o}, err
}

// spaceOf returns the coordinates that the chains move in.
func (j Job) spaceOf(m *model.Model) (*density.Space, error) {
	if j.Options.Method == "sgld" || j.Options.Unadjusted {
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
func (j Job) targets(space *density.Space, given model.Point) (func() infer.Target, error) {
	starts, err := space.NewStarts(given)
	if err != nil {
		return nil, err
	}
	if j.Options.Method != "sgld" {
		return starts.NewTarget, nil
	}
	batches, err := space.Minibatches(j.Batch)
	return func() infer.Target { return batches.NewTarget(starts) }, err
}
