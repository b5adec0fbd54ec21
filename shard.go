package mcl

import (
	"errors"
	"fmt"

	"github.com/mcl-lang/mcl/internal/model"
	"github.com/mcl-lang/mcl/posterior"
)

// A Shard is part K of a job that is split into N, counted from 1. The zero value is the whole job.
type Shard struct{ K, N int }

func (s Shard) String() string { return posterior.Part(s).String() }

// Range returns which of so many items are the shard's: from first up to end, counted from 0.
func (s Shard) Range(items int) (first, end int) { return posterior.Part(s).Range(items) }

func (s Shard) check() error { return posterior.Part(s).Check() }

// newOrigin describes a run of a problem, under the settings that change what its result estimates.
func newOrigin(id model.Identity, shard Shard, settings string) posterior.Origin {
	identity := posterior.Identity{Model: id.Model, Data: id.Data, Output: id.Predict}
	return posterior.NewOrigin(identity, posterior.Part(shard), settings)
}

// takeShard narrows the options to their shard of the chains.
func (o *SampleOptions) takeShard() error {
	chains := o.Chains
	switch {
	case o.Shard.N == 0:
	case o.Draws == 0:
		return errors.New("a shard needs a fixed number of draws, so that all shards are equally long")
	case chains%o.Shard.N != 0:
		return fmt.Errorf("%d chains cannot be split into %d equal shards: ask for a multiple of %[2]d",
			chains, o.Shard.N)
	case o.Shard.N > 1:
		o.Chains, o.Seed = chains/o.Shard.N, posterior.SeedFor(o.Seed, "shard "+o.Shard.String())
	}
	return nil
}
