package mcl

import (
	"context"
	"fmt"
	"slices"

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

// SampleBy samples the model for each group of rows in turn, each on random streams of its own. A group that
// fails does not stop the others. The error is that of the first such group, or else of the first that
// cannot be trusted.
func (m *Model) SampleBy(
	ctx context.Context, by By, options SampleOptions, from ...Source,
) ([]Group[Posterior], error) {
	options, err := m.ResolveSample(options)
	if err != nil {
		return nil, err
	}
	seed := options.Seed
	job := groupJob[Posterior]{
		settings:   options.values().Target(),
		checkpoint: options.Checkpoint,
		run: func(p *Problem, label string) (*Posterior, error) {
			options.Seed = posterior.SeedFor(seed, "group "+label)
			return p.Sample(ctx, options)
		},
	}
	groups, err := job.each(ctx, m, by, collect(from...))
	for _, g := range groups {
		if g.Result != nil {
			g.Result.Seed = seed
			g.Origins[0].Tempered = job.settings != ""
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
		settings: options.values().Target(),
		run:      func(p *Problem, _ string) (*Fit, error) { return p.Fit(ctx, options) },
	}
	return job.each(ctx, m, by, collect(from...))
}

// A groupJob is what is done with each group of rows.
type groupJob[R Posterior | Fit] struct {
	run        func(p *Problem, label string) (*R, error)
	settings   string // as [newOrigin] takes them
	checkpoint *Checkpoint
}

func (job groupJob[R]) each(ctx context.Context, m *Model, by By, from sources) (groups []Group[R], err error) {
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
	origin := newOrigin(identity, by.Shard, job.settings)
	origin.Groups = len(parts)
	first, end := by.Shard.Range(len(parts))
	for i, part := range parts[first:end] {
		if by.Starting != nil {
			by.Starting(part.Label, i, end-first)
		}
		g := Group[R]{Label: part.Label, Origins: []posterior.Origin{origin}}
		var problem *Problem
		problem, g.Err = m.Bind(ctx, sources{data: part.Sources, set: from.set})
		if g.Err == nil {
			g.Origins[0].GroupData = problem.identity().Data
			problem.identity = func() trace.Identity { return identity }
			g.Notes = problem.Notes()
			g.Result, g.Err = job.run(problem, part.Label)
		}
		if err := job.checkpoint.Err(); err != nil {
			return nil, err
		}
		if g.Result != nil || ctx.Err() == nil {
			groups = append(groups, g)
		}
		if ctx.Err() != nil {
			for i := range groups {
				groups[i].Origins[0].Fragment = true
			}
			return groups, ctx.Err()
		}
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
