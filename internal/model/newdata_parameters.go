package model

import (
	"context"
	"errors"
	"fmt"
	"math"
	"slices"

	"github.com/mcl-lang/mcl/ad"
	"github.com/mcl-lang/mcl/lang"
)

const sampleThemHelp = "add the new rows to the training data with their outcomes missing, and sample again"

// carryOver ties the parameters of a problem with new rows to the draws of the
// trained one. Elements that belong to new rows or labels are drawn from their ~.
func (p *Problem) carryOver(ctx context.Context, trained *Problem, r *reading, report *Predictions) (*ancestry, error) {
	t, values := p.retracer(ctx), make([]ad.Value, len(p.parameters))
	for i, param := range p.parameters {
		var known map[string]int
		if old := trained.parameterNamed(param.name); old != nil && !p.isByRow(param, old) {
			known = positionsOf(old.elementNames())
		}
		var names, fresh []string
		var positions []int32
		isFresh := make([]bool, param.value.Size())
		for k, name := range param.elementNames() {
			if _, ok := known[name]; ok {
				names, positions = append(names, name), append(positions, int32(k))
			} else {
				fresh, isFresh[k] = append(fresh, name), true
			}
		}
		input := ad.Input(len(names))
		r.tie(input, param, names)
		if _, absent := r.find(names); absent != "" && p.training.samePrior {
			r.tie(param.value, param, names) // so that the saved values which it makes stand in for it
		}
		elements := newStore(ad.Scalar(math.NaN()).Broadcast(len(isFresh)))
		elements.set(elements.add(input), positions, 0, len(positions))
		if fresh != nil {
			if err := p.drawFresh(t, param, isFresh, elements); err != nil {
				return nil, err
			}
			report.noteFresh(param.name, fresh, known == nil)
		}
		values[i] = elements.assemble(elements.latest).Reshape(param.shape...)
	}
	drawn, err := p.newAncestry(values, t.uniforms)
	if placed := new(lang.Error); errors.As(err, &placed) {
		return nil, placed.WithHelp(sampleThemHelp)
	}
	return drawn, err
}

// noteFresh says which elements of a parameter are drawn from its prior.
func (p *Predictions) noteFresh(parameter string, fresh []string, byRow bool) {
	switch {
	case byRow:
		p.Warnings = append(p.Warnings, parameter+" has an element for each row, so the new rows draw theirs from the prior: "+
			"if rows inform each other, as in a series or a Gaussian process, add them to the training data with their outcomes missing instead")
	case len(fresh) == 1:
		p.Notes = append(p.Notes, fresh[0]+" is new, and is drawn from its prior")
	default:
		p.Notes = append(p.Notes, fmt.Sprintf("%s and %d more of %s are new, and are drawn from their prior", fresh[0], len(fresh)-1, parameter))
	}
}

// isByRow reports whether a parameter has an element for each row, so that none of the old ones applies.
func (p *Problem) isByRow(param, old *parameter) bool {
	for i, length := range param.shape {
		axis := (value{axes: param.axes}).axis(i)
		if p.training.countsRows(axis) || axis == nil && (i >= len(old.shape) || length != old.shape[i]) {
			return true
		}
	}
	return false
}

// drawFresh sets the fresh elements of a parameter to draws from their priors.
func (p *Problem) drawFresh(t *tracer, param *parameter, isFresh []bool, elements *store) error {
	left := slices.Clone(isFresh)
	for _, term := range p.terms {
		if term.of != param || term.dist == nil || term.masked {
			continue
		}
		loop, shape := term.value.Loop(), term.left.Array.Shape()
		positions := indices(term.left.origin.positions().In(loop))
		if !slices.ContainsFunc(positions, func(at int32) bool { return isFresh[at] }) {
			continue
		}
		// Old rows or labels would tell of those that share one draw with them.
		tied := max(term.dist.Event, param.set.Axes())
		for joint := range slices.Chunk(positions, product(shape[len(shape)-tied:])) {
			if slices.ContainsFunc(joint, func(at int32) bool { return isFresh[at] != isFresh[joint[0]] }) || tied > 0 && p.training.countsRows(term.left.axis(len(shape)-1)) {
				return lang.Errorf(term.at, "the new elements of %s cannot be drawn: this ties them to the old ones", param.name).
					WithHelp(sampleThemHelp)
			}
		}
		t.frame = &frame{loop: loop}
		x, err := term.dist.Draw(drawingBlock{}.noise(t), shape)
		if err != nil {
			return t.locate(err, term.at, nil, nil)
		}
		write := elements.add(x.In(loop).Flat())
		for k, at := range positions {
			if isFresh[at] {
				elements.set(write, positions, k, k+1)
				left[at] = false
			}
		}
	}
	if i := slices.Index(left, true); i >= 0 {
		return lang.Errorf(param.at, "%s is new, and has no prior that it can be drawn from", elementName(param.name, param.shape, param.axes, i)).
			WithHelp("give %s a ~, or leave out the rows that need it", param.name)
	}
	return nil
}
