package fit

import (
	"slices"

	"github.com/mcl-lang/mcl/ad"
	"github.com/mcl-lang/mcl/infer/optimize"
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
	// Sparse is nil unless there are many coordinates, of which few meet.
	Sparse  optimize.Factorer
	FillsIn bool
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
