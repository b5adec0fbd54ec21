package model

import (
	"context"
	"slices"

	"github.com/mcl-lang/mcl/ad"
	"github.com/mcl-lang/mcl/lang"
	"github.com/mcl-lang/mcl/stdlib"
)

// An ancestry is a random value for each parameter. Each is a graph of the uniforms
// and of other parameters, though never in a circle.
type ancestry struct {
	draws, uniforms []ad.Value
}

// DrawablePrior reports whether the model is only a prior, from which exact draws can be made.
func (p *Problem) DrawablePrior(ctx context.Context) bool {
	_, err := p.forwardDraws(ctx)
	return err == nil
}

func (p *Problem) forwardDraws(ctx context.Context) (*ancestry, error) {
	if len(p.parameters) == 0 && len(p.uniforms) == 0 {
		return nil, lang.Errorf(nil, "there are no parameters to sample")
	}
	if i := slices.IndexFunc(p.terms, func(t *term) bool { return t.of == nil }); i >= 0 {
		return nil, lang.Errorf(p.terms[i].at, "forward draws from the priors alone, and would leave this out").
			WithHelp("importance and rejection weigh such draws by it, and auto picks a method that suits")
	}
	return p.priorDraws(ctx)
}

// priorDraws draws each parameter from its ~, given those that this reads.
func (p *Problem) priorDraws(ctx context.Context) (a *ancestry, err error) {
	defer limited(nil, &err)
	for _, param := range p.parameters {
		if param.names != nil {
			return nil, lang.Errorf(param.at, "the missing values of %s have no prior to draw them from", param.name).
				WithHelp("sample them with another method, or drop their rows with keep")
		}
		if !slices.ContainsFunc(p.terms, func(t *term) bool { return t.of == param }) {
			return nil, lang.Errorf(param.at, "%s has a flat prior, which cannot be drawn from", param.name).
				WithHelp("give it a ~, such as uniform(lo, hi); importance and rejection can also use a proposal block")
		}
	}
	t := p.retracer(ctx)
	// Priors that are given later may read elements drawn before, which only a new trace can order.
	if slices.ContainsFunc(p.parameters, func(param *parameter) bool { return param.dist == nil }) {
		if err := t.runBlock(ancestralBlock{problem: p, restrict: true}, p.file.Prior); err != nil {
			return nil, err
		}
	}
	draws := make([]ad.Value, len(p.parameters))
	for i, param := range p.parameters {
		if param.dist == nil {
			draws[i] = t.scope.byName[param.name].whole().Array
		} else if draws[i], err = param.dist.Draw(drawingBlock{}.noise(t), param.shape); err != nil {
			return nil, t.locate(err, param.at, nil, nil)
		}
	}
	return p.newAncestry(draws, t.uniforms)
}

// newAncestry refuses draws that need each other.
func (p *Problem) newAncestry(draws, uniforms []ad.Value) (*ancestry, error) {
	draws = ad.Settle(draws...)
	waiting := valuesOf(p.parameters)
	for drawn := make([]bool, len(draws)); len(waiting) > 0; {
		before := len(waiting)
		for i, param := range p.parameters {
			if !drawn[i] && (param.value.Size() == 0 || !draws[i].DependsOn(waiting...)) {
				drawn[i], waiting = true, slices.DeleteFunc(waiting, param.value.Same)
			}
		}
		if i := slices.Index(drawn, false); len(waiting) == before && i >= 0 {
			param := p.parameters[i]
			return nil, lang.Errorf(param.at, "%s cannot be drawn: its ~ needs a value that has not been drawn yet, or is under a condition on parameters", param.name).
				WithHelp("let each ~ read only what has had its own ~ above it; write a recurrence as a loop")
		}
	}
	return &ancestry{draws, uniforms}, nil
}

func (p *Problem) parameterNamed(name string) *parameter {
	if i := slices.IndexFunc(p.parameters, func(param *parameter) bool { return param.name == name }); i >= 0 {
		return p.parameters[i]
	}
	return nil
}

// retracer returns a tracer that has seen the data block.
func (p *Problem) retracer(ctx context.Context) *tracer { return fileTracer(ctx, p.file, p.data) }

// runBlock traces a block in a scope of its own, in which the given parameters may be assigned to.
func (t *tracer) runBlock(b block, body *lang.Block, open ...*parameter) error {
	t.block, t.claims, t.terms, t.scope = b, nil, nil, &scope{parent: t.scope, sealed: true}
	for _, param := range open {
		t.standIn(param)
	}
	_, err := t.run(bodyOf(body))
	return err
}

// standIn defines an ordinary variable that holds a parameter of the first trace.
func (t *tracer) standIn(param *parameter) {
	x := array(param.value)
	x.axes = param.axes
	t.define(param.name, x)
}

// ancestralBlock makes a ~ on a parameter that exists assign a draw to it.
type ancestralBlock struct {
	drawingBlock
	problem *Problem
	// restrict keeps the draws within the parameter's type, as a prior is kept.
	restrict bool
}

func (b ancestralBlock) declare(t *tracer, s *lang.Declare) error {
	param := b.problem.parameterNamed(s.Name.Name)
	if param == nil {
		return lang.Errorf(s, "only the prior block can declare a parameter")
	}
	t.standIn(param)
	return nil
}

func (b ancestralBlock) tilde(t *tracer, s *lang.Tilde) error {
	name, indices := assignedBy(s)
	if name == nil || b.problem.parameterNamed(name.Name) == nil {
		return lang.Errorf(s.Left, "to be drawn, the left side must be a parameter with one pair of brackets at most")
	}
	param, v := b.problem.parameterNamed(name.Name), t.scope.assignable(name.Name)
	if v == nil {
		t.standIn(param)
		return nil
	}
	part, err := t.selection(v.value, name, indices)
	if err != nil {
		return err
	}
	draw := func() error { return b.draw(t, s, param, part) }
	if part.size() > 1 && isRecurrence(s) {
		return t.drawInTurn(s, v, part, draw)
	}
	return draw()
}

// draw assigns to a part of a parameter.
func (b ancestralBlock) draw(t *tracer, s *lang.Tilde, param *parameter, part selection) error {
	name, indices := assignedBy(s)
	from, err := t.distribution(s.Dist)
	if err != nil {
		return err
	}
	dist := from.Dist
	if b.restrict {
		set, tied := param.set, param.shape[len(param.shape)-param.set.Axes():]
		if len(part.shape) < len(tied) || !slices.Equal(part.shape[len(part.shape)-len(tied):], tied) {
			return lang.Errorf(s.Left, "the elements of a %s cannot be drawn one by one", set.Form)
		}
		_, dist, _, err = stdlib.Restrict(dist, part.within(set))
	}
	x := value{axes: part.axes}
	if err == nil {
		x.Array, err = dist.Draw(b.noise(t), part.shape)
	}
	if err != nil {
		return t.locate(err, s, nil, nil)
	}
	return t.assign(&lang.Assign{Span: s.Span, Name: name, Indices: indices, Value: s.Dist}, x)
}

// within returns the set that the selected elements of an array in the given set lie in.
func (s selection) within(set stdlib.Constraint) stdlib.Constraint {
	for _, bound := range []*ad.Value{&set.Lo, &set.Hi} {
		if bound.Rank() > 0 {
			*bound = s.of(*bound)
		}
	}
	return set
}
