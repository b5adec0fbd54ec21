package trace

import (
	"slices"

	"github.com/mcl-lang/mcl/ad"
	"github.com/mcl-lang/mcl/internal/model"
	"github.com/mcl-lang/mcl/lang"
	"github.com/mcl-lang/mcl/stdlib"
)

// ancestralBlock draws the parameters of the first trace, from their priors or from the proposal.
// One that is drawn piece by piece becomes a variable that each ~ assigns to, so that a piece can read earlier ones.
type ancestralBlock struct {
	drawingBlock
	*rerun
}

func (b ancestralBlock) declare(t *tracer, s *lang.Declare) error {
	return b.create(t, s, s.Name, s.Type, s.Dist)
}

// create defines a parameter, and draws it if it comes with a prior.
func (b ancestralBlock) create(t *tracer, at lang.Stmt, name *lang.Name, typ *lang.Type, dist lang.Expr) error {
	if h := b.holdings[name.Name]; h != nil {
		h.define(t, b.Fixed[name.Name])
		return b.drawFree(t, at, h, dist)
	}
	p := model.Find(b.Model.Parameters, name.Name)
	if x, fixed := b.Fixed[p.Name]; fixed {
		defineParameter(t, p, x)
		return nil
	}
	if dist != nil {
		var d declared
		from, err := t.distribution(dist)
		if err == nil && typ != nil {
			d, err = t.declared(typ)
		}
		if err != nil {
			return err
		}
		d.set.Discrete = p.Type.Discrete
		b.drawn[p], err = b.drawRest(t, from.Dist, d.set, b.Kept[p.Name], p.Shape())
		if err != nil {
			return model.Locate(err, at)
		}
	}
	x := p.Value
	if kept, some := b.Kept[p.Name]; some && dist == nil {
		x = kept.Value
	}
	defineParameter(t, p, x)
	return nil
}

// drawRest draws within a set, given any elements that are kept.
func (b ancestralBlock) drawRest(
	t *tracer, d *stdlib.Dist, set stdlib.Constraint, kept Kept, shape []int,
) (ad.Value, error) {
	if !kept.Value.Valid() {
		return drawWithin(d, set, b.noise(t), shape)
	}
	if !slices.Contains(kept.IsKept.Floats(), 0) {
		return kept.Value, nil
	}
	_, d, _, err := stdlib.Restrict(d, set)
	if err == nil {
		d, err = d.Given(kept.Value, kept.IsKept)
	}
	if err != nil {
		return ad.Value{}, err
	}
	x, err := d.Draw(b.noise(t), shape)
	if err != nil {
		return x, err
	}
	return ad.Where(kept.IsKept, kept.Value, x), nil
}

// drawFree draws the elements of a parameter that are not held, if this is the one prior of them all.
func (b ancestralBlock) drawFree(t *tracer, at lang.Stmt, h *holding, dist lang.Expr) error {
	if dist == nil || h.free == nil || b.Fixed[h.free.Name].Valid() || len(b.Model.Priors(h.free)) == 0 {
		return nil
	}
	from, err := t.distribution(dist)
	if err != nil {
		return err
	}
	b.drawn[h.free], err = drawWithin(from.Dist, h.free.Type, b.noise(t), h.free.Shape())
	return model.Locate(err, at)
}

func (b ancestralBlock) tilde(t *tracer, s *lang.Tilde) error {
	if name := creates(t, s); name != nil {
		return b.create(t, s, name, nil, s.Dist)
	}
	if b.isPotential(s) {
		return b.weigh(t, s)
	}
	return b.drawPart(t, s, s.Left, s.Dist)
}

// weigh takes a ~ on a computed value, which draws nothing.
func (ancestralBlock) weigh(t *tracer, s *lang.Tilde) error {
	left, prior, err := logPDFSides(t, s.Left, s.Dist)
	if err == nil {
		t.addSite(newPotential(s, left, prior.Dist))
	}
	return err
}

func (b ancestralBlock) target(t *tracer, s *lang.Target) error {
	if x, dist := t.outline.logPDFIn(s); x != nil && !b.isPotential(s) {
		return b.drawPart(t, s, x, dist)
	}
	return t.addPotential(s)
}

// drawPart assigns a draw to a part of a parameter.
func (b ancestralBlock) drawPart(t *tracer, at lang.Stmt, left, dist lang.Expr) error {
	name, indices := referenceIn(left)
	if name != nil && b.holdings[name.Name] != nil {
		return b.drawFree(t, at, b.holdings[name.Name], dist)
	}
	if name == nil || model.Find(b.Model.Parameters, name.Name) == nil {
		return lang.Errorf(left, "to be drawn, the left side must be a parameter with one pair of brackets at most")
	}
	if _, fixed := b.Fixed[name.Name]; fixed {
		return nil
	}
	p, v := model.Find(b.Model.Parameters, name.Name), t.scope.assignable(name.Name)
	part, err := t.selection(v.value, name, indices)
	if err != nil {
		return err
	}
	draw := func() error {
		from, err := t.distribution(dist)
		if err != nil {
			return err
		}
		x := value{axes: part.axes}
		x.Array, err = b.drawOf(t, p, part, from)
		if err != nil {
			return model.Locate(err, at)
		}
		return t.assign(&lang.Assign{Span: at.Where(), Name: name, Indices: indices, Value: dist}, x)
	}
	if t.place == lang.InPrior && !spansForm(p, part.shape) {
		return lang.Errorf(left, "the elements of a %s cannot be drawn one by one", p.Type.Form)
	}
	if part.size() > 1 && t.outline.isRecurrence(name, indices, dist) {
		return drawInTurn(t, left, v, part, draw)
	}
	return draw()
}

// drawOf keeps a draw within the parameter's type, as a prior is kept. A proposal may pass it.
func (b ancestralBlock) drawOf(t *tracer, p *model.Var, part selection, from value) (ad.Value, error) {
	if t.place == lang.InProposal {
		return from.Dist.Draw(b.noise(t), part.shape)
	}
	set := p.Type
	if set.Lo.Rank() > 0 || set.Hi.Rank() > 0 {
		set = setAt(set, part.of(model.AllPositions(p.Shape())))
	}
	kept, some := b.Kept[p.Name]
	if some {
		kept = Kept{part.of(kept.Value), part.of(kept.IsKept)}
	}
	return b.drawRest(t, from.Dist, set, kept, part.shape)
}

// isRecurrence reports whether a ~ on a range of an array reads that array too,
// as x[2:T] ~ normal(x[1:T - 1], s) does.
func (o *outline) isRecurrence(name *lang.Name, indices []lang.Expr, dist lang.Expr) bool {
	return o.readsValues(dist, []string{name.Name}) != nil && slices.ContainsFunc(indices, func(index lang.Expr) bool {
		r, ok := index.(*lang.Range)
		return ok && (r.From != nil || r.To != nil)
	})
}

// drawInTurn calls draw, which assigns to a part of v, so that each element sees the draws of those before it.
func drawInTurn(t *tracer, left lang.Expr, v *variable, part selection, draw func() error) error {
	if t.region.loop != nil {
		return errUnroll // the elements are the steps of the scan, so a loop around them is unrolled
	}
	drawn := ad.Unknown(t.region.loop.Nest(part.size()))
	if err := t.write(v, part, drawn.Flat().Reshape(part.shape...)); err != nil {
		return err
	}
	if err := draw(); err != nil {
		return err
	}
	x, err := t.read(v, part)
	if err == nil && !ad.Solve([]ad.Value{drawn}, []ad.Value{x.Flat()}) {
		return lang.Errorf(left,
			"%s cannot be drawn: each element must read only those a fixed number of steps before it",
			model.Quoted(left)).WithHelp("write the recurrence as a loop")
	}
	return err
}
