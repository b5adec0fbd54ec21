// Package posterior holds the draws of a sampler: it summarises them, judges whether they can be
// trusted, and writes and reads them as a table. It knows nothing of models or samplers, so it
// treats saved draws and fresh ones alike.
package posterior

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"gonum.org/v1/gonum/floats"
)

// Draws holds equally weighted draws from one or more chains. [Draws.Schema] has their variables.
type Draws struct {
	// Names lists the saved elements (theta[1], L[2,1], a[Aitkin]) and then the sampler's own
	// columns, whose names end in two underscores (lp__, divergent__).
	Names []string
	// Chains holds each chain's rows one after another, with len(Names) numbers in a row.
	// All chains are equally long.
	Chains [][]float64
	// Origins says where each chain comes from. It is nil if that is known of none.
	Origins []Origin

	schema *Schema
}

// Len returns the number of draws in each chain.
func (d *Draws) Len() int {
	if len(d.Names) == 0 || len(d.Chains) == 0 {
		return 0
	}
	shortest := slices.MinFunc(d.Chains, func(a, b []float64) int { return len(a) - len(b) })
	return len(shortest) / len(d.Names)
}

// Row returns one draw of one chain, both counted from 0. It shares memory with d.
func (d *Draws) Row(chain, draw int) []float64 {
	width := len(d.Names)
	return d.Chains[chain][draw*width:][:width:width]
}

// Column returns a copy of the named column, chain after chain, or nil if there is none.
func (d *Draws) Column(name string) []float64 {
	column := slices.Index(d.Names, name)
	if column < 0 && !isSamplerColumn(name) { // it may lack its quotes
		if columns, shape := d.Schema().Find(name); columns != nil && shape == nil {
			column = columns[0]
		}
	}
	if column < 0 {
		return nil
	}
	values := make([]float64, len(d.Chains)*d.Len())
	d.gather(values, []int{column})
	return values
}

// Divergences counts the draws whose divergent__ column is set.
func (d *Draws) Divergences() int {
	count := 0
	for _, flag := range d.Column("divergent__") {
		if flag > 0 {
			count++
		}
	}
	return count
}

// gather copies columns into dst, one after another.
func (d *Draws) gather(dst []float64, columns []int) {
	// A tile of rows stays in the cache while all the columns are taken from it.
	const tile = 64
	width, length := len(d.Names), d.Len()
	for c, chain := range d.Chains {
		for first := 0; first < length; first += tile {
			for k, column := range columns {
				from := chain[first*width+column:]
				to := dst[(k*len(d.Chains)+c)*length:][first:min(first+tile, length)]
				for i := range to {
					to[i] = from[i*width]
				}
			}
		}
	}
}

// checkShape reports chains that are not whole rows, or not equally long.
func (d *Draws) checkShape() error {
	if d.Origins != nil && len(d.Origins) != len(d.Chains) {
		return fmt.Errorf("there are %d origins for %d chains", len(d.Origins), len(d.Chains))
	}
	width, length := len(d.Names), d.Len()
	for c, chain := range d.Chains {
		if len(chain) != width*length {
			return fmt.Errorf("chain %d holds %d numbers, not %d draws of %d columns", c+1, len(chain), length, width)
		}
	}
	return nil
}

func isSamplerColumn(name string) bool { return strings.HasSuffix(name, "__") }

// Merge joins runs of one model as further chains, sharing their memory. It refuses runs that
// [CheckOrigins] does, runs whose columns or chain lengths differ, and chains that are copies of one
// another, which would pass for independent evidence. Errors number the runs from 1, in the order given.
func Merge(parts ...*Draws) (*Draws, error) {
	if len(parts) == 0 || slices.Contains(parts, nil) {
		return nil, errors.New("there are no draws to merge")
	}
	angles := anglesIn(parts...)
	parts = speltAlike(parts)
	merged := &Draws{Names: parts[0].Names, Origins: joinOrigins(parts), schema: parts[0].schema}
	merged.SetAngles(angles)
	if err := CheckOrigins(merged.Origins); err != nil {
		return nil, err
	}
	for p, part := range parts {
		if err := part.checkLike(parts[0]); err != nil {
			return nil, fmt.Errorf("run %d: %w", p+1, err)
		}
		earlier, resampled := merged.Chains, slices.Contains(part.Names, WorthColumn)
		for _, chain := range part.Chains {
			if !resampled { // the chains of one resampling are equal if a single draw has all the weight
				earlier = merged.Chains
			}
			isCopy := func(other []float64) bool { return len(chain) > 0 && floats.Same(chain, other) }
			if i := slices.IndexFunc(earlier, isCopy); i >= 0 {
				return nil, fmt.Errorf("%s is a duplicate of %s; each run needs a seed or a shard of its own",
					nameChain(parts, len(merged.Chains)), nameChain(parts, i))
			}
			merged.Chains = append(merged.Chains, chain)
		}
	}
	return merged, nil
}

// speltAlike gives older files the quotes that the other parts have in their names.
func speltAlike(parts []*Draws) []*Draws {
	differs := slices.IndexFunc(parts, func(d *Draws) bool { return !slices.Equal(d.Names, parts[0].Names) })
	if differs < 0 {
		return parts
	}
	// Only the schema of the newer of the two changes any name.
	first, other := parts[0].Schema(), parts[differs].Schema()
	alike := make([]*Draws, len(parts))
	for i, part := range parts {
		names := other.For(first.For(part.Names).names).names
		alike[i] = &Draws{Names: names, Chains: part.Chains, Origins: part.Origins}
	}
	return alike
}

// checkLike reports how d differs in shape from the first run.
func (d *Draws) checkLike(first *Draws) error {
	for j := range min(len(d.Names), len(first.Names)) {
		if d.Names[j] != first.Names[j] {
			return fmt.Errorf("the columns differ: it has %q where run 1 has %q", d.Names[j], first.Names[j])
		}
	}
	if len(d.Names) != len(first.Names) {
		return fmt.Errorf("the columns differ: it has %d and run 1 has %d", len(d.Names), len(first.Names))
	}
	if d.Len() != first.Len() {
		return fmt.Errorf("the chains differ in length: it has %d draws in each and run 1 has %d", d.Len(), first.Len())
	}
	return d.checkShape()
}

// nameChain names chain i of the merged draws by its place among the parts.
func nameChain(parts []*Draws, i int) string {
	run := 0
	for ; i >= len(parts[run].Chains); run++ {
		i -= len(parts[run].Chains)
	}
	return fmt.Sprintf("chain %d of run %d", i+1, run+1)
}
