package generate

import (
	"errors"
	"fmt"
	"math"
	"slices"

	"github.com/mcl-lang/mcl/ad"
	"github.com/mcl-lang/mcl/diagnostic"
	"github.com/mcl-lang/mcl/internal/model"
	"github.com/mcl-lang/mcl/internal/trace"
	"github.com/mcl-lang/mcl/lang"
)

const sampleThemHelp = "add the new rows to the training data with their outcomes missing, and sample again"

// A carrier gives the parameters on new rows the values that they have in the trained model.
// Elements that belong to new rows or labels are drawn from their ~.
type carrier struct {
	*trace.Renewal
	uniforms []ad.Value
	notes    []string
	warnings diagnostic.List
}

func (c *carrier) carryOver() (*ancestry, error) {
	values := make([]ad.Value, len(c.Model.Parameters))
	for i, p := range c.Model.Parameters {
		var err error
		values[i], err = c.valueOf(p, model.Find(c.Trained.Parameters, p.Name))
		if err != nil {
			return nil, err
		}
	}
	drawn, err := newAncestry(c.Model.Parameters, values, c.uniforms)
	if placed, ok := errors.AsType[*lang.Error](err); ok {
		return nil, placed.WithHelp(sampleThemHelp)
	}
	return drawn, err
}

func (c *carrier) valueOf(p, old *model.Var) (ad.Value, error) {
	byRow := p.Axes.HasRows()
	if !byRow && slices.Equal(p.Shape(), old.Shape()) {
		return old.Value, nil
	}
	known := map[string]int{}
	if !byRow {
		if err := checkGrowth(p, old); err != nil {
			return ad.Value{}, err
		}
		known = model.PositionsOf(old.ElementNames())
	}
	var fresh []string
	var from, to []int32
	isFresh := make([]bool, p.Size())
	for k, name := range p.ElementNames() {
		if at, ok := known[name]; ok {
			from, to = append(from, int32(at)), append(to, int32(k))
		} else {
			fresh, isFresh[k] = append(fresh, name), true
		}
	}
	elements := model.NewStore(ad.Scalar(math.NaN()).Broadcast(p.Size()))
	elements.Write(to, old.Value.Pick(nil, from, len(from)))
	if err := c.drawFresh(p, isFresh, elements); err != nil {
		return ad.Value{}, err
	}
	c.noteFresh(p, fresh)
	return elements.Whole().Reshape(p.Shape()...), nil
}

// checkGrowth refuses a parameter whose old elements cannot be found among the new. They can along an axis
// of labels or of a size that the data states, but not along one of J - 1 or J * K.
func checkGrowth(p, old *model.Var) error {
	for axis, n := range p.Shape() {
		if d := p.Axes.At(axis); n != old.Shape()[axis] && (d == nil || d.Source == "") {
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
func (c *carrier) noteFresh(p *model.Var, fresh []string) {
	switch {
	case len(fresh) == 0:
	case p.Axes.HasRows():
		message := p.Name + " has an element for each row, so the new rows draw theirs from the prior: " +
			"if rows inform each other, as in a series or a Gaussian process, " +
			"add them to the training data with their outcomes missing instead"
		c.warnings = append(c.warnings, diagnostic.Warning(diagnostic.RowEffects, message, p.Name))
	case len(fresh) == 1:
		c.notes = append(c.notes, fresh[0]+" is new, and is drawn from its prior")
	default:
		c.notes = append(c.notes, fmt.Sprintf("%s and %d more of %s are new, and are drawn from their prior",
			fresh[0], len(fresh)-1, p.Name))
	}
}

// drawFresh sets the fresh elements of a parameter to draws from their priors.
func (c *carrier) drawFresh(p *model.Var, isFresh []bool, elements *model.Store) error {
	left := slices.Clone(isFresh)
	for _, s := range c.Model.Priors(p) {
		positions := s.Elements()
		if s.Dist == nil || s.IsFlat() || s.Mask.Valid() ||
			!slices.ContainsFunc(positions, func(at int32) bool { return isFresh[at] }) {
			continue
		}
		if tiesToOld(s, positions, isFresh) {
			return lang.Errorf(s.At, "the new elements of %s cannot be drawn: this ties them to the old ones", p.Name).
				WithHelp(sampleThemHelp)
		}
		x, err := s.Dist.Draw(model.NoiseInputs(s.Loop(), &c.uniforms), s.Value.Shape())
		if err != nil {
			return model.Locate(err, s.At)
		}
		write := elements.Add(x.In(s.Loop()).Flat())
		for k, at := range positions {
			if isFresh[at] {
				elements.Set(write, positions, k, k+1)
				left[at] = false
			}
		}
	}
	if i := slices.Index(left, true); i >= 0 {
		return lang.Errorf(p.At, "%s is new, and has no prior that it can be drawn from", p.ElementName(i)).
			WithHelp("give %s a ~, or leave out the rows that need it", p.Name)
	}
	return nil
}

// tiesToOld reports whether new elements share one draw with old rows or labels, which would tell of them.
func tiesToOld(s *model.Site, positions []int32, isFresh []bool) bool {
	shape, tied := s.Value.Shape(), max(s.Dist.Event, s.Var.Type.Axes())
	for joint := range slices.Chunk(positions, model.Product(shape[len(shape)-tied:]...)) {
		if slices.ContainsFunc(joint, func(at int32) bool { return isFresh[at] != isFresh[joint[0]] }) {
			return true
		}
	}
	return tied > 0 && s.Axes.At(len(shape)-1).IsRows()
}
