package model

import (
	"cmp"
	"math"
	"slices"

	"github.com/mcl-lang/mcl/ad"
	"github.com/mcl-lang/mcl/lang"
)

// undrawable marks the error of a distribution that has a density but no draws.
type undrawable struct{ error }

func (u undrawable) Unwrap() error { return u.error }

// replicatingBlock runs a likelihood forwards: a ~ draws its outcome, which later statements read.
type replicatingBlock struct {
	drawingBlock
	*outline
	data *scope
	// written has each ~ as it was before its left side was cut down to its subject.
	written map[lang.Span]*lang.Tilde
	// given makes later statements read the data's own value of an outcome, where it has one.
	given bool
}

// Names that no model can write, for what the data says of an outcome that is being drawn.
const (
	givenPrefix   = "the given "
	observedTotal = "the observed total"
)

// replicate traces the likelihood below the present scope. Until its ~, an outcome has the value that before gives it.
func (b replicatingBlock) replicate(t *tracer, before func(*variable) ad.Value) ([]*tally, error) {
	b.data, b.written = t.data, map[lang.Span]*lang.Tilde{}
	likelihood := rewritten(b.file.Likelihood, func(s lang.Stmt) lang.Stmt {
		if tilde, ok := s.(*lang.Tilde); ok {
			_, reference := b.subject(tilde.Left)
			dist, _ := b.uncensored(tilde.Dist)
			b.written[tilde.Span], s = tilde, &lang.Tilde{Span: tilde.Span, Left: cmp.Or[lang.Expr](reference, &lang.Number{}), Dist: dist}
		}
		return replacedIn(s, b.missingAsGiven)
	})
	t.block, t.scope, t.data = b, &scope{parent: t.scope, sealed: true}, &scope{parent: t.data, sealed: true}
	for _, name := range b.observed {
		original := b.data.find(name)
		x := original.whole()
		given := x
		if isAbsent(x.Array) {
			given.Array = withoutNaN(x.Array)
		}
		t.define(givenPrefix+name, given)
		x.Array = before(original)
		t.data.add(t.define(name, x)) // functions read the drawn values too
	}
	if _, err := t.run(likelihood.Body); err != nil {
		return nil, err
	}
	return tallies(t.sightings), nil
}

func isAbsent(x ad.Value) bool {
	return !slices.ContainsFunc(x.Floats(), func(x float64) bool { return !math.IsNaN(x) })
}

// missingAsGiven makes missing(y[t]) of an outcome ask about the data, and not about the draw.
func (b replicatingBlock) missingAsGiven(e lang.Expr) lang.Expr {
	call := b.callOf("missing", e)
	if call == nil || len(call.Args) != 1 {
		return nil
	}
	name, indices := referenceIn(call.Args[0].Value)
	if name == nil || !slices.Contains(b.observed, name.Name) {
		return nil
	}
	var given lang.Expr = &lang.Name{Span: name.Span, Name: givenPrefix + name.Name}
	if indices != nil {
		given = &lang.Index{Span: call.Args[0].Value.Where(), X: given, Indices: indices}
	}
	return &lang.Call{Span: call.Span, Func: call.Func, Args: []lang.Arg{{Value: given}}}
}

func (b replicatingBlock) tilde(t *tracer, s *lang.Tilde) error {
	written := b.written[s.Span]
	name, indices := assignedBy(s)
	if name == nil {
		left, err := t.withGaps(written.Left)
		if err = cmp.Or(err, needArray(left, written.Left)); err != nil {
			return err
		}
		x, err := b.drawLike(t, left, written.Left, s.Dist)
		if err == nil {
			t.addSighting(sighting{at: written, value: x, observed: left.Array.In(t.frame.loop).Floats()})
		}
		return err
	}
	original := b.data.find(name.Name)
	part, err := t.selection(original.value, name, indices)
	if err != nil {
		return err
	}
	observed := array(part.of(original.value.Array).In(t.frame.loop))
	observed.axes, observed.levels, observed.order.window = part.axes, original.value.levels, part.window
	x, err := b.drawLike(t, observed, written.Left, s.Dist)
	if err == nil {
		x, err = b.solve(t, written.Left, x)
	}
	if err != nil {
		return err
	}
	t.addSighting(sighting{at: written, variable: original, positions: part.indexIn(t.frame.loop), value: x, observed: observed.Array.Floats()})
	if b.given {
		x = ad.Where(isNaN(observed.Array), x, observed.Array)
	}
	return t.update(&lang.Assign{}, t.scope.assignable(name.Name), part, x)
}

// drawLike draws from dist in the shape of the observed left side. A multinomial without a total takes that of the data.
func (b replicatingBlock) drawLike(t *tracer, observed value, left, dist lang.Expr) (ad.Value, error) {
	call := cmp.Or(b.callOf("multinomial", dist), b.callOf("dirichlet_multinomial", dist))
	if call != nil && len(call.Args) == 1 && observed.Array.Rank() > 0 && !hasNaN(observed.Array) {
		t.define(observedTotal, array(observed.Array.SumLast()))
		total := lang.Arg{Name: &lang.Name{Name: "n"}, Value: &lang.Name{Span: left.Where(), Name: observedTotal}}
		dist = &lang.Call{Span: call.Span, Func: call.Func, Args: []lang.Arg{call.Args[0], total}}
	}
	from, err := t.distribution(dist)
	if err != nil {
		return ad.Value{}, err
	}
	if err := needFit(left, observed.Array.Shape(), observed.axes, dist, from); err != nil {
		return ad.Value{}, err
	}
	if err := checkTildeOrder(left, observed, from); err != nil {
		return ad.Value{}, err
	}
	x, err := from.Dist.Draw(b.noise(t), observed.Array.Shape())
	if err != nil {
		return x, undrawable{t.locate(err, dist, nil, nil)}
	}
	return x, nil
}
