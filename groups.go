package mcl

import (
	"cmp"
	"context"
	"fmt"
	"slices"

	"github.com/mcl-lang/mcl/internal/data"
	"github.com/mcl-lang/mcl/internal/settings"
	"github.com/mcl-lang/mcl/internal/trace"
	"github.com/mcl-lang/mcl/posterior"
)

// By says how a data set is split into groups of rows that are fitted separately.
type By struct {
	// Column has each row's label.
	Column string
	// Shard takes one part of the groups. A group's result does not depend on it.
	Shard Shard
	// Starting, if set, is called before each group, with the number that are done and their total.
	// No two calls overlap.
	Starting func(label string, done, total int)
}

// A Group is the outcome for the rows that have one label.
type Group[R Posterior | Fit] struct {
	Label string
	// Result and Err are as from [Problem.Sample] or [Problem.Fit]. The result is nil if the group has failed.
	Result *R
	Err    error
	// Notes says what was done with the group's data.
	Notes []string
	// Origins says which run the group comes from, or which runs if several were merged.
	Origins []posterior.Origin
}

// SampleBy samples the model for each group of rows, on random streams of its own. The groups share the threads,
// but take turns if Progress or Stream is set. A group that fails does not stop the others. The error is that of the
// first such group, or else of the first that cannot be trusted.
func (m *Model) SampleBy(
	ctx context.Context, by By, options SampleOptions, from ...Source,
) ([]Group[Posterior], error) {
	options, err := m.ResolveSample(options)
	if err != nil {
		return nil, err
	}
	job := groupJob[Posterior]{
		settings: options.values(), threads: options.Threads, atOnce: options.Threads, checkpoint: options.Checkpoint,
		run: func(ctx context.Context, p *Problem, t turn) (*Posterior, error) {
			o := options
			o.Seed, o.Threads, o.Checkpoint = posterior.SeedFor(o.Seed, "group "+t.label), t.threads, t.checkpoint
			return p.Sample(ctx, o)
		},
	}
	if options.Progress != nil || options.Stream != nil {
		job.atOnce = 1
	}
	groups, err := job.each(ctx, m, by, collect(from...))
	for _, g := range groups {
		if g.Result != nil {
			g.Result.Seed = options.Seed
			g.Origins[0].Tempered = job.settings.Target() != ""
			g.Result.SetOrigin(g.Origins[0])
		}
	}
	return groups, err
}

// FitBy is to [Problem.Fit] what [Model.SampleBy] is to [Problem.Sample].
func (m *Model) FitBy(ctx context.Context, by By, options FitOptions, from ...Source) ([]Group[Fit], error) {
	options, err := m.ResolveFit(options)
	if err != nil {
		return nil, err
	}
	job := groupJob[Fit]{
		settings: options.values(), threads: options.Threads, atOnce: options.Threads,
		run: func(ctx context.Context, p *Problem, t turn) (*Fit, error) {
			o := options
			o.Threads = t.threads
			return p.Fit(ctx, o)
		},
	}
	return job.each(ctx, m, by, collect(from...))
}

// A groupJob is what is done with each group of rows.
type groupJob[R Posterior | Fit] struct {
	run      func(context.Context, *Problem, turn) (*R, error)
	settings settings.Values
	// threads is for all groups together, of which atOnce may run at a time.
	threads, atOnce int
	checkpoint      *Checkpoint
}

// A turn is what one group runs with.
type turn struct {
	label      string
	threads    int
	checkpoint *Checkpoint
}

func (job groupJob[R]) each(ctx context.Context, m *Model, by By, from sources) ([]Group[R], error) {
	if err := by.Shard.check(); err != nil {
		return nil, err
	}
	parts, identity, err := m.program.Split(ctx, from.data, from.set, by.Column)
	if err != nil {
		return nil, err
	}
	if len(parts) < by.Shard.N {
		return nil, fmt.Errorf("%q has %d groups, which are too few for %d shards", by.Column, len(parts), by.Shard.N)
	}
	origin := newOrigin(identity, by.Shard, job.settings.Target())
	origin.Groups = len(parts)
	first, end := by.Shard.Range(len(parts))
	checkpointOf := job.checkpoint.Split(fmt.Sprint(identity, by.Shard, job.settings.Identity()))
	if err := job.checkpoint.Err(); err != nil {
		return nil, err
	}
	running, abandon := context.WithCancel(ctx)
	defer abandon()
	queue := data.Queue{Groups: parts[first:end], Threads: job.threads, AtOnce: job.atOnce, Starting: by.Starting}
	groups, failures := make([]Group[R], end-first), make([]error, end-first)
	queue.Serve(running, func(i int, part data.Group, threads int) {
		t := turn{part.Label, threads, checkpointOf(i)}
		g := Group[R]{Label: part.Label, Origins: []posterior.Origin{origin}}
		var problem *Problem
		problem, g.Err = m.Bind(running, sources{data: part.Sources, set: from.set})
		if g.Err == nil {
			g.Origins[0].GroupData = problem.identity().Data
			problem.identity = func() trace.Identity { return identity }
			g.Notes = problem.Notes()
			g.Result, g.Err = job.run(running, problem, t)
		}
		if g.Result != nil || running.Err() == nil {
			groups[i] = g
		}
		failures[i] = t.checkpoint.Err()
		if failures[i] != nil {
			abandon()
		}
	})
	if err := cmp.Or(failures...); err != nil {
		return nil, err
	}
	groups = slices.DeleteFunc(groups, func(g Group[R]) bool { return g.Origins == nil }) // they were not reached
	if ctx.Err() != nil {
		for i := range groups {
			groups[i].Origins[0].Fragment = true
		}
		return groups, ctx.Err()
	}
	return groups, gravest(groups)
}

func gravest[R Posterior | Fit](groups []Group[R]) error {
	i := slices.IndexFunc(groups, func(g Group[R]) bool { return g.Result == nil })
	if i < 0 {
		i = slices.IndexFunc(groups, func(g Group[R]) bool { return g.Err != nil })
	}
	if i < 0 {
		return nil
	}
	if groups[i].Label == "" {
		return groups[i].Err
	}
	return fmt.Errorf("%w\nin the group %q", groups[i].Err, groups[i].Label)
}
