package generate

import (
	"context"
	"errors"
	"fmt"
	"math"
	"slices"

	"github.com/mcl-lang/mcl/ad"
	"github.com/mcl-lang/mcl/internal/latent"
	"github.com/mcl-lang/mcl/internal/model"
	"github.com/mcl-lang/mcl/internal/trace"
	"github.com/mcl-lang/mcl/lang"
	"github.com/mcl-lang/mcl/stdlib"
)

const sampleThemHelp = "add the new rows to the training data with their outcomes missing, and sample again"

// A carrier gives the parameters on new rows the values that they have in the trained model.
// Elements that belong to new rows or labels are drawn from their prior, given the others.
type carrier struct {
	*trace.Renewal
	uniforms []ad.Value
	notes    []string
}

func (c *carrier) carryOver(ctx context.Context) (*ancestry, error) {
	parameters := c.Model.Parameters
	values := make([]ad.Value, len(parameters))
	h := trace.Handler{Prior: trace.Draw, Fixed: map[string]ad.Value{}, Kept: map[string]trace.Kept{}}
	for i, p := range parameters {
		kept, fresh, err := c.keptOf(p, c.TrainedValueOf(p))
		if err != nil {
			return nil, err
		}
		values[i] = kept.Value
		if fresh != nil {
			c.noteFresh(p, fresh)
			if values[i], err = c.drawJointly(p, kept, fresh); err != nil {
				return nil, err
			}
		}
		if values[i].Valid() {
			h.Fixed[p.Name] = p.Value
		} else {
			h.Kept[p.Name] = kept
		}
	}
	drawn, err := c.drawInOrder(ctx, h, values)
	if placed, ok := errors.AsType[*lang.Error](err); ok {
		return nil, placed.WithHelp(sampleThemHelp)
	}
	return drawn, err
}

// drawInOrder supplies the values that are not valid, by running the prior block forwards.
func (c *carrier) drawInOrder(ctx context.Context, h trace.Handler, values []ad.Value) (*ancestry, error) {
	if len(h.Kept) > 0 {
		run, err := c.Again(ctx, h)
		if err != nil {
			return nil, err
		}
		c.uniforms = append(c.uniforms, run.Uniforms...)
		for i := range values {
			if !values[i].Valid() {
				values[i] = run.Draws[i]
			}
		}
	}
	return newAncestry(c.Model.Parameters, values, c.uniforms)
}

// keptOf returns what a parameter keeps of its trained value, and the positions of its other elements.
func (c *carrier) keptOf(p, old *model.Var) (kept trace.Kept, fresh []int32, err error) {
	isApart := p.Axes.HasRows() && c.Carried == 0
	if !isApart && slices.Equal(p.Shape(), old.Shape()) {
		return trace.Kept{Value: old.Value}, nil, nil
	}
	known := map[string]int{}
	if !isApart {
		if err := checkGrowth(p, old); err != nil {
			return kept, nil, err
		}
		known = model.PositionsOf(old.ElementNames())
	}
	var from, to []int32
	isKept := make([]float64, p.Size())
	for k, name := range p.ElementNames() {
		if at, ok := known[name]; ok {
			from, to, isKept[k] = append(from, int32(at)), append(to, int32(k)), 1
		} else {
			fresh = append(fresh, int32(k))
		}
	}
	none := ad.Scalar(math.NaN()).Broadcast(p.Shape()...)
	kept.Value, kept.IsKept = withElements(none, to, old.Value.Pick(nil, from, len(from))), ad.Const(isKept, p.Shape()...)
	return kept, fresh, nil
}

// withElements returns an array with other values at some positions.
func withElements(x ad.Value, positions []int32, values ad.Value) ad.Value {
	elements := model.NewStore(x.Flat())
	elements.Write(positions, values)
	return elements.Whole().Reshape(x.Shape()...)
}

// checkGrowth refuses a parameter whose old elements cannot be found among the new. They can along an axis
// of rows, of labels or of a size that the data states, but not along one of J - 1 or J * K.
func checkGrowth(p, old *model.Var) error {
	for axis, n := range p.Shape() {
		if d := p.Axes.At(axis); n != old.Shape()[axis] && !d.IsRows() && (d == nil || d.Source == "") {
			return lang.Errorf(p.At,
				"the new data changes %s from %s to %s, and nothing says which of its elements are new",
				p.Name, old.Describe(), p.Describe()).
				WithHelp("leave out the rows with new labels; or give %s an element for each label, and sample again",
					p.Name)
		}
	}
	return nil
}

// noteFresh says which elements of a parameter are drawn from its prior.
func (c *carrier) noteFresh(p *model.Var, fresh []int32) {
	switch first := p.ElementName(int(fresh[0])); {
	case p.Axes.HasRows() && c.Carried > 0: // the renewal has said so
	case p.Axes.HasRows():
		c.notes = append(c.notes, p.Name+" has an element for each row, so the new rows draw theirs from its prior")
	case len(fresh) == 1:
		c.notes = append(c.notes, first+" is new, and is drawn from its prior")
	default:
		c.notes = append(c.notes, fmt.Sprintf("%s and %d more of %s are new, and are drawn from their prior",
			first, len(fresh)-1, p.Name))
	}
}

// drawJointly draws the fresh elements of a parameter whose prior is a field, or is written out, as a normal given
// the others. If each has a ~ to be drawn from instead, the value that it returns is not valid.
func (c *carrier) drawJointly(p *model.Var, kept trace.Kept, fresh []int32) (ad.Value, error) {
	u, sites := ad.Input(len(fresh)), c.Model.DensityOf(p)
	readBy := func(sites []*model.Site) (logDensity ad.Value, isRead []bool) {
		x := withElements(kept.Value, fresh, u)
		logDensity = ad.Substitute([]ad.Value{model.Joined(sites)}, []ad.Value{p.Value}, []ad.Value{x})[0]
		slope := ad.Gradient(logDensity, u)[0]
		d := ad.NewDependence([]ad.Value{slope}, []ad.Value{u})
		for i := range fresh {
			isRead = append(isRead, d.Reads(slope, i) != ad.Nothing)
		}
		return logDensity, isRead
	}
	isJoint := func(s *model.Site) bool { return s.Dist == nil || s.Dist.Field }
	if _, isRead := readBy(model.Where(sites, isJoint)); !slices.Contains(isRead, true) {
		return ad.Value{}, c.checkDrawable(p, fresh)
	}
	logDensity, isRead := readBy(sites)
	if i := slices.Index(isRead, false); i >= 0 {
		return ad.Value{}, noPriorError(p, fresh[i])
	}
	if !p.IsLinear() || !logDensity.IsQuadratic(u) {
		return ad.Value{}, lang.Errorf(p.At,
			"the new elements of %s cannot be drawn: its prior ties them to the old ones, and is not normal", p.Name).
			WithHelp("give each element a ~ that reads those before it; or " + sampleThemHelp)
	}
	x, _ := latent.NewTransport(logDensity.Sum(), u).Effects(model.NoiseInputs(nil, &c.uniforms).Normal(len(fresh)))
	return withElements(kept.Value, fresh, x), nil
}

// checkDrawable refuses a fresh element that has no ~, or has more of a prior than that.
func (c *carrier) checkDrawable(p *model.Var, fresh []int32) error {
	old := c.TrainedValueOf(p)
	for _, s := range c.Trained.DensityOf(old) {
		if s.Dist == nil && s.LogDensity.Flat().Size() == 1 && p.Axes.HasRows() && c.Carried > 0 {
			return lang.Errorf(s.At, "this sums up the training rows, and so says nothing of the new elements of %s", p.Name).
				WithHelp("leave out the sum, since target += adds up an array by itself")
		}
	}
	hasPrior := make([]bool, p.Size())
	for _, s := range model.Where(c.Model.DensityOf(p), func(s *model.Site) bool { return s.Dist != nil }) {
		for _, at := range s.Elements() {
			hasPrior[at] = true
		}
	}
	for _, at := range fresh {
		if !hasPrior[at] {
			return noPriorError(p, at)
		}
	}
	if p.Type.Form == stdlib.Elements || p.Type.Axes() < len(p.Shape()) && slices.Equal(p.Shape()[1:], old.Shape()[1:]) {
		return nil
	}
	return lang.Errorf(p.At, "the new elements of %s cannot be drawn: its type ties them to the old ones", p.Name).
		WithHelp(sampleThemHelp)
}

func noPriorError(p *model.Var, at int32) error {
	return lang.Errorf(p.At, "%s is new, and has no prior that it can be drawn from", p.ElementName(int(at))).
		WithHelp("give %s a ~, or leave out the rows that need it", p.Name)
}
