package mcl

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"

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
}

// SampleBy samples the model for each group of rows in turn, each on random streams of its own. A group that
// fails does not stop the others. The error is that of the first such group, or else of the first that cannot be trusted.
func (m *Model) SampleBy(ctx context.Context, by By, options SampleOptions, from ...Source) ([]Group[Posterior], error) {
	seed := cmp.Or(options.Seed, m.defaults.Seed)
	return eachGroup(ctx, m, by, from, options.Checkpoint, func(p *Problem, label string) (*Posterior, error) {
		options.Seed = seedFor(seed, "group "+label)
		post, err := p.Sample(ctx, options)
		if post != nil {
			post.Seed = seed
		}
		return post, err
	})
}

// FitBy is to [Problem.Fit] what [Model.SampleBy] is to [Problem.Sample].
func (m *Model) FitBy(ctx context.Context, by By, options FitOptions, from ...Source) ([]Group[Fit], error) {
	return eachGroup(ctx, m, by, from, nil, func(p *Problem, _ string) (*Fit, error) { return p.Fit(ctx, options) })
}

func eachGroup[R Posterior | Fit](ctx context.Context, m *Model, by By, from []Source, checkpoint *Checkpoint, run func(p *Problem, label string) (*R, error)) (groups []Group[R], err error) {
	if err := by.Shard.check(); err != nil {
		return nil, err
	}
	s := collect(from...)
	parts, err := m.model.Split(ctx, s.data, by.Column)
	if err != nil {
		return nil, err
	}
	if len(parts) < by.Shard.N {
		return nil, fmt.Errorf("%q has %d groups, which are too few for %d shards", by.Column, len(parts), by.Shard.N)
	}
	first, end := by.Shard.Range(len(parts))
	for i, part := range parts[first:end] {
		if by.Starting != nil {
			by.Starting(part.Label, i, end-first)
		}
		g := Group[R]{Label: part.Label}
		problem, err := m.Bind(ctx, sources{part.Sources, s.set})
		if g.Err = err; err == nil {
			g.Notes = problem.Notes()
			g.Result, g.Err = run(problem, part.Label)
		}
		if err := checkpoint.Err(); err != nil {
			return nil, err
		}
		if g.Result != nil || ctx.Err() == nil {
			groups = append(groups, g)
		}
		if ctx.Err() != nil {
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

// SummarizeGroups is [Summarize] for each label among the parts, which [posterior.ReadGroups] returns.
func SummarizeGroups(ctx context.Context, parts ...posterior.Group) (groups []Group[Posterior], err error) {
	byLabel := map[string][]*posterior.Draws{}
	for _, part := range parts {
		if (part.Label == "") != (parts[0].Label == "") {
			return nil, errors.New("draws for groups of rows cannot be merged with draws for all the rows")
		}
		if byLabel[part.Label] == nil {
			groups = append(groups, Group[Posterior]{Label: part.Label})
		}
		byLabel[part.Label] = append(byLabel[part.Label], part.Draws)
	}
	for i := range groups {
		g := &groups[i]
		if g.Result, g.Err = Summarize(ctx, byLabel[g.Label]...); g.Result == nil {
			return nil, gravest(groups[i : i+1])
		}
	}
	return groups, gravest(groups)
}
