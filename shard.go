package mcl

import (
	"errors"
	"fmt"
	"hash/crc32"
	"hash/fnv"

	"github.com/mcl-lang/mcl/internal/model"
	"github.com/mcl-lang/mcl/posterior"
)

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

// newOrigin describes a run of a problem, under the settings that change what its result estimates.
func newOrigin(id model.Identity, shard Shard, settings string) posterior.Origin {
	output := crc32.Update(id.Predict, crc32.IEEETable, []byte(settings))
	return posterior.Origin{
		Identity: posterior.Identity{Model: id.Model, Data: id.Data, Output: output},
		Shard:    posterior.Part{K: max(shard.K, 1), N: max(shard.N, 1)},
	}
}

// seedFor returns the seed of one part of a job, so that no two parts share a random stream.
func seedFor(seed uint64, part string) uint64 {
	hash := fnv.New64a()
	_, _ = fmt.Fprintln(hash, seed, part) // a hash cannot fail
	return hash.Sum64()
}

// takeShard narrows the options to their shard of the chains.
func (o *SampleOptions) takeShard() error {
	chains := o.Chains
	switch {
	case o.Shard.N == 0:
	case o.Draws == 0:
		return errors.New("a shard needs a fixed number of draws, so that all shards are equally long")
	case chains%o.Shard.N != 0:
		return fmt.Errorf("%d chains cannot be split into %d equal shards: ask for a multiple of %[2]d", chains, o.Shard.N)
	case o.Shard.N > 1:
		o.Chains, o.Seed = chains/o.Shard.N, seedFor(o.Seed, "shard "+o.Shard.String())
	}
	return nil
}
