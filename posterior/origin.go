package posterior

import (
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"

	"github.com/mcl-lang/mcl/diagnostic"
)

// An Origin says which run a result comes from, so that what does not belong together is not merged.
// The zero value is an unknown origin.
type Origin struct {
	Identity
	// Shard is the part of the job that the run did. It divides the groups if there are any, and else the chains.
	Shard Part
	// Groups counts the groups of rows that the whole job fits separately.
	Groups int
	// GroupData is to the rows of the result's own group what Data is to those of the whole job.
	GroupData uint32
	// Tempered is set if the draws are not of the posterior, but of a power of its density.
	Tempered bool
	// Fragment is set if the run was stopped before its end.
	Fragment bool
	// File names the file that the result was read from, if any.
	File string

	// A run writes a Stan file for each of its chains. These tell which one was read, and of which set.
	stanFile Part
	stanSeed string
}

// An Identity is fingerprints of all that decides the distribution of a run's draws. The zero value is unknown.
type Identity struct {
	// Model covers the statements that the posterior depends on, and Data the values that those read.
	Model, Data uint32
	// Output covers what is made of the posterior: the predict block with its data, and settings such as a temperature.
	Output uint32
}

func (o Origin) known() bool { return o.Identity != Identity{} }

// name is what a message calls the result.
func (o Origin) name(otherwise string) string {
	if o.File == "" {
		return otherwise
	}
	return o.File
}

// Origin returns that of a chain, counted from 0.
func (d *Draws) Origin(chain int) Origin {
	if d.Origins == nil {
		return Origin{}
	}
	return d.Origins[chain]
}

// SetOrigin gives all chains one origin.
func (d *Draws) SetOrigin(origin Origin) { d.Origins = slices.Repeat([]Origin{origin}, len(d.Chains)) }

func joinOrigins(parts []*Draws) (origins []Origin) {
	if !slices.ContainsFunc(parts, func(d *Draws) bool { return d.Origins != nil }) {
		return nil
	}
	for _, part := range parts {
		known := part.Origins[:min(len(part.Origins), len(part.Chains))]
		origins = append(origins, known...)
		origins = append(origins, make([]Origin, len(part.Chains)-len(known))...)
	}
	return origins
}

// CheckOrigins refuses results that must not be merged: those of different models or data, and
// parts of different runs that could pass for one whole run. An unknown origin goes with any.
func CheckOrigins(origins []Origin) error {
	origins = slices.DeleteFunc(slices.Clone(origins), func(o Origin) bool { return !o.known() })
	for _, o := range origins {
		if cause := o.differenceFrom(origins[0].Identity); cause != "" {
			return fmt.Errorf("%s and %s cannot be merged: they come from %s",
				origins[0].name("one run"), o.name("another"), cause)
		}
	}
	if first, other, mixed := mixedSets(origins, chainShard); mixed {
		return mixedShards(first, other)
	}
	if first, other, mixed := mixedSets(origins, stanFile); mixed {
		return fmt.Errorf("%s and %s are chains of different runs, and not all files of those runs are here: "+
			"name the files of one run, or all of each", first.File, other.File)
	}
	return nil
}

// CheckGroupOrigins is [CheckOrigins] for all the groups of a job.
func CheckGroupOrigins(origins []Origin) error {
	if err := CheckOrigins(origins); err != nil {
		return err
	}
	if first, other, mixed := mixedSets(origins, groupShard); mixed {
		return mixedShards(first, other)
	}
	return nil
}

func mixedShards(first, other Origin) error {
	return fmt.Errorf("%s is shard %v but %s is shard %v, so they are not parts of one job: run one of them again",
		first.name("one run"), first.Shard, other.name("another"), other.Shard)
}

func (id Identity) differenceFrom(other Identity) string {
	switch {
	case id.Model != other.Model:
		return "different models"
	case id.Data != other.Data:
		return "different data"
	case id.Output != other.Output:
		return "different models or settings: the predict block, its data, the temperature or --map differs"
	}
	return ""
}

// JudgeOrigins says what is lacking from the chains of one result. Chains that are missing leave a
// sound sample, only a smaller one.
func JudgeOrigins(origins []Origin) diagnostic.List {
	found := fragmentFaults(origins)
	for _, missing := range missingParts(origins, chainShard) {
		found = append(found, diagnostic.Warning(diagnostic.MissingParts, missing.describe("shard")))
	}
	for _, missing := range missingParts(origins, stanFile) {
		found = append(found, diagnostic.Warning(diagnostic.MissingParts, missing.describe("chain")))
	}
	return found
}

// JudgeGroupOrigins says what is lacking from the results for so many groups.
func JudgeGroupOrigins(origins []Origin, groups int) diagnostic.List {
	found := fragmentFaults(origins)
	for _, missing := range missingParts(origins, groupShard) {
		found = append(found, diagnostic.Fault(diagnostic.MissingParts, missing.describe("shard")))
	}
	all := 0
	for _, o := range origins {
		all = max(all, o.Groups)
	}
	if groups < all {
		found = append(found, diagnostic.Warning(diagnostic.MissingParts,
			fmt.Sprintf("only %d of the job's %d groups are here", groups, all)))
	}
	return found
}

// fragmentFaults has one fault for each file that is a fragment.
func fragmentFaults(origins []Origin) (faults diagnostic.List) {
	seen := map[string]bool{}
	for _, o := range origins {
		if o.Fragment && !seen[o.File] {
			seen[o.File] = true
			faults = append(faults, diagnostic.Fault(diagnostic.Fragment,
				o.name("this")+" is a fragment: its run was interrupted before it finished"))
		}
	}
	return faults
}

// A division is a way in which a job comes in parts. It returns which part a result is, and a name
// that the parts of one set share. A result that is not so divided has fewer than 2 parts.
type division func(Origin) (part Part, set string)

func chainShard(o Origin) (Part, string) {
	if o.Groups > 0 {
		return Part{}, ""
	}
	return o.Shard, strconv.Itoa(o.Shard.N)
}

func groupShard(o Origin) (Part, string) { return o.Shard, strconv.Itoa(o.Shard.N) }

func stanFile(o Origin) (Part, string) {
	return o.stanFile, fmt.Sprint(o.stanSeed, o.Shard, o.stanFile.N)
}

// A partSet is the parts of one job that are at hand.
type partSet struct {
	first   Origin
	parts   int
	present map[int]bool
}

func (s *partSet) whole() bool { return len(s.present) >= s.parts }

// partSetsIn returns the sets that some results belong to, in the order of their first parts.
func partSetsIn(origins []Origin, divide division) (all []*partSet) {
	byName := map[string]*partSet{}
	for _, o := range origins {
		part, name := divide(o)
		if part.N < 2 {
			continue
		}
		if byName[name] == nil {
			byName[name] = &partSet{first: o, parts: part.N, present: map[int]bool{}}
			all = append(all, byName[name])
		}
		byName[name].present[part.K] = true
	}
	return all
}

func missingParts(origins []Origin, divide division) []*partSet {
	return slices.DeleteFunc(partSetsIn(origins, divide), (*partSet).whole)
}

// mixedSets finds a set that lacks parts and is not alone, so that another's parts may be standing in for them.
func mixedSets(origins []Origin, divide division) (first, other Origin, mixed bool) {
	all := partSetsIn(origins, divide)
	lacking := slices.IndexFunc(all, func(s *partSet) bool { return !s.whole() })
	if len(all) < 2 || lacking < 0 {
		return Origin{}, Origin{}, false
	}
	return all[0].first, all[max(lacking, 1)].first, true
}

// describe names the missing parts, as in "shards 2, 5 to 7 of 8 are missing".
func (s *partSet) describe(noun string) string {
	var gaps []string
	next := 1
	for _, k := range append(slices.Sorted(maps.Keys(s.present)), s.parts+1) {
		if k == next+1 {
			gaps = append(gaps, strconv.Itoa(next))
		} else if k > next {
			gaps = append(gaps, fmt.Sprintf("%d to %d", next, k-1))
		}
		next = k + 1
	}
	if s.parts-len(s.present) == 1 {
		return fmt.Sprintf("%s %s of %d is missing", noun, gaps[0], s.parts)
	}
	return fmt.Sprintf("%ss %s of %d are missing", noun, strings.Join(gaps, ", "), s.parts)
}
