package trace

import (
	"math"
	"slices"

	"github.com/mcl-lang/mcl/ad"
	"github.com/mcl-lang/mcl/internal/model"
	"github.com/mcl-lang/mcl/lang"
	"github.com/mcl-lang/mcl/stdlib"
)

// Undrawable marks the error of a likelihood that has a density, but no draws.
type Undrawable struct{ Err *lang.Error }

func (u Undrawable) Error() string { return u.Err.Error() }
func (u Undrawable) Unwrap() error { return u.Err }

func potentialError(at lang.Node) error {
	return Undrawable{lang.Errorf(at,
		"a likelihood that uses target += cannot be simulated, since it does not say what is drawn").
		WithHelp("write it as outcome ~ distribution; mixture, truncated and censored cover the usual cases")}
}

// UnsolvableError refuses to simulate a left side from which the data cannot be recovered.
func UnsolvableError(e lang.Node) error {
	return lang.Errorf(e, "%s cannot be simulated, since it cannot be solved for the data", model.Quoted(e)).
		WithHelp("an outcome must be declared with a type, as in y: " +
			"real[N], and can be recovered from one use of it, " +
			"under + - * / log log2 log10 log1p exp sqrt and logit; " +
			`several columns make one outcome as Y: real[N, 2] from ["a", "b"]`)
}

// replicatingBlock runs a likelihood forwards: a ~ draws its outcome, which later statements read.
type replicatingBlock struct {
	drawingBlock
	handler *Handler
	carried *carriedRows
}

// run traces the likelihood, with copies of the observed variables that can be assigned to.
func (b replicatingBlock) run(t *tracer) ([]*site, error) {
	t.scope, t.data = &scope{parent: t.scope, sealed: true}, &scope{parent: t.data, sealed: true}
	for _, name := range t.outline.observed {
		given := t.data.find(name)
		if !given.value.Array.Valid() {
			continue
		}
		x := given.value
		x.Array = t.imputations.completed(given)
		if b.handler.Undrawn != nil {
			x.Array = b.handler.Undrawn(given.typed)
		}
		v := t.define(name, x)
		v.given = given
		t.data.add(v) // functions read the drawn values too
	}
	t.block, t.place = b, lang.InLikelihood
	first := len(t.sites)
	if _, err := t.run(t.outline.file.Likelihood.Statements()); err != nil {
		return nil, err
	}
	sites := t.sites[first:]
	covers := coverageOf(sites)
	for _, s := range sites {
		if c := covers[s.variable]; s.Kind == model.LogPDF && c != nil && c.twice != nil {
			return nil, potentialError(s.At)
		}
	}
	return sites, nil
}

func (b replicatingBlock) tilde(t *tracer, s *lang.Tilde) error { return b.draw(t, s, s.Left, s.Dist) }

func (b replicatingBlock) target(t *tracer, s *lang.Target) error {
	x, dist := t.outline.logPDFIn(s)
	if !t.outline.isDataReference(x) {
		return potentialError(s)
	}
	return b.draw(t, s, x, dist)
}

func (b replicatingBlock) draw(t *tracer, at lang.Stmt, left, dist lang.Expr) error {
	solved, err := solve(t, left)
	if err != nil {
		return err
	}
	observed, err := observedAt(t, left, solved)
	if err != nil {
		return err
	}
	draw := func() error { return b.drawSolved(t, at, left, dist, solved, observed) }
	if solved != nil && b.handler.KeepGiven && solved.part.size() > 1 && model.HasNaN(observed.Array) {
		if name, indices := referenceIn(t.outline.subject(left)); t.outline.isRecurrence(name, indices, dist) {
			return drawInTurn(t, left, t.scope.assignable(name.Name), solved.part, draw)
		}
	}
	return draw()
}

func (b replicatingBlock) drawSolved(
	t *tracer, at lang.Stmt, left, dist lang.Expr, solved *solution, observed value,
) error {
	from, err := uncensored(t, dist)
	if err != nil {
		return err
	}
	// Marks that the text does not show, as in a function's result, cannot be cleared, but can be left out.
	if c := from.Dist.Censoring; c != nil && c.Unmarked != nil && !b.handler.ClearMarks {
		from.Dist = c.Unmarked
	}
	from.Dist = from.Dist.Unweighted()
	if _, isTarget := at.(*lang.Target); isTarget && !from.Dist.Fits(observed.Array.Shape()) {
		return potentialError(at)
	}
	if err := checkSides(left, observed, dist, from); err != nil {
		return err
	}
	d, err := b.givenCarried(t, left, solved, from.Dist)
	if err != nil {
		return model.Locate(err, dist)
	}
	x, err := d.DrawLike(b.noise(t), observed.Array)
	if err != nil {
		return Undrawable{lang.Errorf(dist, "%v", err)}
	}
	if solved == nil {
		s := newSite(at, left, observed, ad.Value{})
		s.Draw, s.Dist, s.variable, s.Var, s.claims = x, d, nil, nil, false
		t.addSite(s)
		return nil
	}
	s := solved.drawn(t, at, left, x)
	s.Dist, s.Axes = d, observed.axes
	t.addSite(s)
	if b.handler.ClearMarks {
		if err := clearMarks(t, dist); err != nil {
			return err
		}
	}
	x = s.Draw
	if b.handler.KeepGiven {
		given := solved.part.of(t.imputations.completed(solved.variable))
		x = ad.Where(model.IsNaN(given), x, given)
	}
	return t.update(&lang.Assign{}, t.scope.assignable(solved.variable.name), solved.part, x)
}

// givenCarried conditions a distribution of several rows on those of training, if the new ones follow them.
func (b replicatingBlock) givenCarried(t *tracer, left lang.Expr, s *solution, d *stdlib.Dist) (*stdlib.Dist, error) {
	if b.carried == nil || d.Event == 0 || s == nil {
		return d, nil
	}
	x, err := t.withGaps(left)
	if err != nil {
		return nil, err
	}
	whole := s.variable.value
	return d.Given(x.Array, s.part.of(b.carried.isCarried(whole.axes, whole.Array.Shape())))
}

// observedAt returns the data that a draw stands in for or, if the left side cannot be solved for any, its value.
func observedAt(t *tracer, left lang.Expr, solved *solution) (value, error) {
	if solved == nil {
		v, err := t.withGaps(left)
		if err != nil {
			return v, err
		}
		return v, needArray(v, left)
	}
	v := array(solved.elements().In(t.region.loop))
	v.axes, v.levels, v.order.window = solved.part.axes, solved.variable.value.levels, solved.part.window
	return v, nil
}

// drawn returns the site of a statement that gives the left side the value x.
func (s *solution) drawn(t *tracer, at, left lang.Node, x ad.Value) *site {
	drawn := newSite(at, left, array(s.elements().In(t.region.loop)), ad.Value{})
	drawn.variable, drawn.Var, drawn.Positions = s.variable, s.variable.typed, s.positions
	drawn.claims, drawn.Draw, drawn.Inverse = s.inverse == nil, x, s.inverse
	if s.inverse != nil {
		drawn.Draw = s.inverse(x)
	}
	return drawn
}

// asGiven returns what missing() sees of an outcome that is being drawn: the data, unless that lacks it altogether.
func asGiven(v *variable) ad.Value {
	x := v.given.value.Array
	if !slices.ContainsFunc(x.Floats(), func(y float64) bool { return !math.IsNaN(y) }) {
		return withoutNaN(x)
	}
	return x
}
