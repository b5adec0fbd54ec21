package posterior

import (
	"fmt"
	"hash/crc32"
	"hash/fnv"
)

// A Part is number K of N, counted from 1. The zero value is unknown, or the whole of a job that is not split.
type Part struct{ K, N int }

func (p Part) String() string { return fmt.Sprintf("%d/%d", p.K, p.N) }

// Check refuses a part that a job cannot have.
func (p Part) Check() error {
	if p != (Part{}) && (p.K < 1 || p.K > p.N) {
		return fmt.Errorf("there is no shard %v: K/N needs K from 1 to N", p)
	}
	return nil
}

// Range returns which of so many items are the part's: from first up to end, counted from 0.
func (p Part) Range(items int) (first, end int) {
	if p.N == 0 {
		return 0, items
	}
	return items * (p.K - 1) / p.N, items * p.K / p.N
}

// SeedFor returns the seed of the named part of a job, so that no two parts share a random stream.
func SeedFor(seed uint64, part string) uint64 {
	hash := fnv.New64a()
	_, _ = fmt.Fprintln(hash, seed, part) // a hash cannot fail
	return hash.Sum64()
}

// NewOrigin describes one shard of a run. It adds to the identity's Output the settings that change what the
// result estimates.
func NewOrigin(id Identity, shard Part, settings string) Origin {
	id.Output = crc32.Update(id.Output, crc32.IEEETable, []byte(settings))
	return Origin{Identity: id, Shard: Part{K: max(shard.K, 1), N: max(shard.N, 1)}}
}
