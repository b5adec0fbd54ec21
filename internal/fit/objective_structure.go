package fit

import (
	"cmp"
	"maps"
	"slices"

	"github.com/mcl-lang/mcl/ad"
	"github.com/mcl-lang/mcl/internal/model"
	"github.com/mcl-lang/mcl/stdlib"
)

// Structure is what an optimiser can exploit in an objective.
type Structure struct {
	// Residuals is nil unless the coordinates in Fitted enter only through normal residuals.
	// Linear says that they do so linearly.
	Residuals *Mapping
	Fitted    []int
	Linear    bool
	// Blocks are small sets of coordinates, no two of which meet in one observation.
	// SavedApart says that no saved value reads two of them either.
	Blocks     [][]int
	SavedApart bool
	// Mixes says that the model has hidden classes, whose density seldom has an upper limit.
	Mixes bool
}

// A marking has an input of its own for each parameter's coordinates.
// It shows which of them a value reads, through bounds too.
type marking struct{ inputs, from, to []ad.Value }

func (m marking) of(values ...ad.Value) []ad.Value { return ad.Substitute(values, m.from, m.to) }

func (o *Objective) findStructure() {
	s := o.space
	marks := marking{from: model.Values(s.Model.Parameters)}
	for i, p := range s.Model.Parameters {
		input := ad.Input(len(coordinatesOf(o.space, i)))
		value, _ := p.Type.Constrain(input, p.Shape())
		marks.inputs, marks.to = append(marks.inputs, input), append(marks.to, value)
	}
	o.findResiduals(marks)
	o.findBlocks(marks)
	o.Mixes = o.mixes()
}

func (o *Objective) mixes() bool {
	// A mixture that is written out by hand has weights, and adds to the target.
	hasWeights := slices.ContainsFunc(o.space.Model.Parameters, func(p *model.Var) bool {
		return p.Type.Form == stdlib.Simplex
	})
	return len(o.whole.Summed()) > 0 || slices.ContainsFunc(o.terms, func(t *model.Site) bool {
		return t.Dist != nil && t.Dist.Latent || t.InLikelihood() && t.Kind == model.Potential && hasWeights
	})
}

// mostQRWork bounds the rows of a Jacobian of residuals times the square of its columns.
// Past it, Newton's method is far cheaper.
const mostQRWork = 1 << 26

// findResiduals looks for a least-squares problem: normal terms, whose means depend on
// parameters that neither their scales nor any other terms depend on.
func (o *Objective) findResiduals(marks marking) {
	var residuals, errors, rest []ad.Value
	for _, t := range o.terms {
		if form := t.Standard(); form == nil || !form.Normal || form.Triangular {
			rest = append(rest, t.LogDensity.Flat())
			continue
		}
		parts, y := ad.Settle(t.Standard().Loc, t.Standard().Scale), t.Value
		if t.Standard().Log {
			y = y.Log()
			rest = append(rest, y.Flat())
		}
		miss := y.Sub(parts[0])
		errors, rest, residuals = append(errors, miss.In(t.Loop()).Flat()), append(rest, parts[1].Flat()),
			append(residuals, miss.Div(parts[1]).In(t.Loop()).Flat())
	}
	misses, others := marks.of(ad.Concat(errors...))[0], marks.of(ad.Concat(rest...))[0]
	var fitted []int
	var inputs []ad.Value
	for i, input := range marks.inputs {
		if !misses.DependsOn(input) {
			continue
		}
		if others.DependsOn(input) || o.space.Model.Parameters[i].Type.Form == stdlib.UnitVector {
			return
		}
		fitted, inputs = append(fitted, coordinatesOf(o.space, i)...), append(inputs, input)
	}
	if work := misses.Size() * len(fitted) * len(fitted); work > 0 && work <= mostQRWork {
		o.Residuals, o.Fitted = o.newMapping(residuals...), fitted
		o.Linear = !ad.Concat(ad.Gradient(misses.Mul(ad.Input(misses.Size())), inputs...)...).DependsOn(inputs...)
	}
}

const (
	largestBlock      = 32
	mostBorderEntries = 1 << 26
)

// findBlocks looks for blocks among the long parameters. While some observations tie too many
// of their elements together, as two crossed factors do, it leaves the shortest one to the border.
func (o *Objective) findBlocks(marks marking) {
	if o.Dim() <= 200 && model.Joined(o.terms).Size() > 20_000 { // the search could cost more than a dense Hessian does
		return
	}
	var long []int
	for i, input := range marks.inputs {
		if input.Size() > largestBlock {
			long = append(long, i)
		}
	}
	slices.SortStableFunc(long, func(i, k int) int {
		return cmp.Compare(marks.inputs[i].Size(), marks.inputs[k].Size())
	})
	// Abs keeps a saved sum from being taken apart, as the terms are.
	terms, saved := marks.of(model.LogDensities(o.terms)...), marks.of(o.Saved.values.Abs())[0]
	for ; len(long) > 0; long = long[1:] {
		var inputs []ad.Value
		var coordinates []int
		for _, i := range long {
			inputs, coordinates = append(inputs, marks.inputs[i]), append(coordinates, coordinatesOf(o.space, i)...)
		}
		if (o.Dim()-len(coordinates))*o.Dim() > mostBorderEntries {
			return
		}
		groups := newGrouping(ad.NewDependence(append(terms, saved), inputs), len(coordinates))
		if slices.ContainsFunc(terms, func(term ad.Value) bool { return !groups.join(term) }) {
			continue
		}
		for _, first := range slices.Sorted(maps.Keys(groups.members)) {
			var block []int
			for _, element := range groups.members[first] {
				block = append(block, coordinates[element])
			}
			o.Blocks = append(o.Blocks, slices.Sorted(slices.Values(block)))
		}
		o.SavedApart = groups.join(saved) && len(groups.members) == len(o.Blocks)
		return
	}
}

// A grouping divides the elements of some inputs into those that are read together.
type grouping struct {
	dependence *ad.Dependence
	first      []int32           // of each element's group
	members    map[int32][]int32 // of the group of each first
}

func newGrouping(d *ad.Dependence, elements int) grouping {
	g := grouping{dependence: d, members: map[int32][]int32{}}
	for i := range int32(elements) {
		g.first, g.members[i] = append(g.first, i), []int32{i}
	}
	return g
}

// join merges the groups that each summand of v reads. It fails if one grows past largestBlock.
func (g grouping) join(v ad.Value) bool {
	for _, summand := range g.dependence.Summands(v) {
		for _, set := range summand.Reads {
			elements := g.dependence.Members(set)
			for _, element := range elements {
				to, from := g.first[elements[0]], g.first[element]
				if from == to {
					continue
				}
				for _, member := range g.members[from] {
					g.first[member] = to
				}
				g.members[to] = append(g.members[to], g.members[from]...)
				delete(g.members, from)
				if len(g.members[to]) > largestBlock {
					return false
				}
			}
		}
	}
	return true
}
