package mcl

import (
	"cmp"
	"errors"
	"fmt"
	"hash/fnv"
	"slices"
	"strings"
	"time"

	"github.com/mcl-lang/mcl/infer"
	"github.com/mcl-lang/mcl/lang"
	"github.com/mcl-lang/mcl/posterior"
)

// A Checkpoint lets a run that was killed go on to the very draws that it would have made.
// It serves one call of [Problem.Sample] or [Model.SampleBy].
type Checkpoint = infer.Checkpoint

// ErrOtherRun matches the error for a checkpoint of another model, other data or other options.
var ErrOtherRun = infer.ErrOtherRun

// OpenCheckpoint goes on from what the store holds, if anything. An [os.File] will do as a store.
// Nothing is written until the time every has passed, which is 5 s if it is 0.
func OpenCheckpoint(store infer.Store, every time.Duration) (*Checkpoint, error) {
	if store == nil {
		return nil, errors.New("a checkpoint needs a store")
	}
	return infer.OpenCheckpoint(store, every)
}

// A Shard is part K of a job that is split into N, counted from 1. The zero value is the whole job.
type Shard struct{ K, N int }

func (s Shard) String() string { return fmt.Sprintf("%d/%d", s.K, s.N) }

// Range returns which of so many items are the shard's: from first up to end, counted from 0.
func (s Shard) Range(items int) (first, end int) {
	if s.N == 0 {
		return 0, items
	}
	return items * (s.K - 1) / s.N, items * s.K / s.N
}

func (s Shard) check() error {
	if s != (Shard{}) && (s.K < 1 || s.K > s.N) {
		return fmt.Errorf("there is no shard %v: K/N needs K from 1 to N", s)
	}
	return nil
}

// seedFor returns the seed of one part of a job, so that no two parts share a random stream.
func seedFor(seed uint64, part string) uint64 {
	hash := fnv.New64a()
	_, _ = fmt.Fprintln(hash, seed, part) // a hash cannot fail
	return hash.Sum64()
}

// takeShard narrows the options to their shard of the chains.
func (o *SampleOptions) takeShard() error {
	chains := cmp.Or(o.Chains, infer.DefaultChains)
	switch err := o.Shard.check(); {
	case err != nil || o.Shard.N == 0:
		return err
	case o.Draws == 0:
		return errors.New("a shard needs a fixed number of draws, so that all shards are equally long")
	case chains%o.Shard.N != 0:
		return fmt.Errorf("%d chains cannot be split into %d equal shards: ask for a multiple of %[2]d", chains, o.Shard.N)
	case o.Shard.N > 1:
		o.Chains, o.Seed = chains/o.Shard.N, seedFor(o.Seed, "shard "+o.Shard.String())
	}
	return nil
}

// saves returns the test of whether an element is among those named, all of which the model must have.
func (p *Problem) saves(names []string) (func(element string) bool, error) {
	elements := p.problem.SavedNames()
	for _, name := range names {
		if slices.ContainsFunc(elements, func(element string) bool { return posterior.Selects(name, element) }) {
			continue
		}
		if strings.HasPrefix(name, "_") {
			return nil, fmt.Errorf("cannot save %q: a name that starts with _ is never saved, so rename it", name)
		}
		var arrays []string
		for _, element := range elements {
			array, _, _ := strings.Cut(element, "[")
			arrays = append(arrays, array)
		}
		if near := lang.Nearest(name, slices.Compact(arrays)); near != "" {
			return nil, fmt.Errorf("cannot save %q: the model has no such value; did you mean %s?", name, near)
		}
		return nil, fmt.Errorf("cannot save %q: the model has no such value in its prior or predict block", name)
	}
	return func(element string) bool {
		return slices.ContainsFunc(names, func(name string) bool { return posterior.Selects(name, element) })
	}, nil
}

// samplePart runs any sampler for the options' shard, and keeps and streams the values that they name.
func (p *Problem) samplePart(o SampleOptions, sample func(SampleOptions) (*Posterior, error)) (_ *Posterior, err error) {
	seed, stream, streamed := o.Seed, o.Stream, false
	if err := o.takeShard(); err != nil {
		return nil, err
	}
	var saves func(string) bool
	if len(o.Save) > 0 {
		if saves, err = p.saves(o.Save); err != nil {
			return nil, err
		}
	}
	if stream != nil {
		o.Stream = func(first int, draws *posterior.Draws) {
			if streamed = true; saves != nil {
				draws = draws.Select(saves)
			}
			stream(first, draws)
		}
	}
	post, err := sample(o)
	if post == nil {
		return nil, err
	}
	if post.Seed = seed; saves != nil {
		post.Draws = post.Select(saves)
		post.summary = slices.DeleteFunc(post.summary, func(v posterior.Variable) bool { return !saves(v.Name) })
	}
	if stream != nil && !streamed {
		stream(0, post.Draws)
	}
	return post, err
}
