package trace

import (
	"errors"
	"maps"
	"slices"

	"github.com/mcl-lang/mcl/ad"
	"github.com/mcl-lang/mcl/internal/element"
	"github.com/mcl-lang/mcl/internal/model"
	"github.com/mcl-lang/mcl/lang"
	"github.com/mcl-lang/mcl/stdlib"
)

// A setting can hold a parameter, or some of its elements, at a value. Those are then constants, and have no prior.

// A holding is a declared parameter of which something is held.
type holding struct {
	// whole has the value that the model reads, in which free stands for the elements that are not held.
	whole, free *model.Var
	// values has those that are held, and isHeld is 1 for them.
	values, isHeld ad.Value
}

// newHolding returns nil if no setting names the parameter or one of its elements.
func newHolding(name *lang.Name, d declared, settings model.Point) (*holding, error) {
	whole := &model.Var{
		Name: name.Name, At: name.Where(), Role: model.Parameter, Axes: d.axes, Type: d.set, Value: ad.Input(d.shape...),
	}
	var values, isHeld []float64
	for _, key := range slices.Sorted(maps.Keys(settings)) { // a whole array comes before its elements
		if variable, _ := element.Split(key); variable != name.Name {
			continue
		}
		if values == nil {
			values, isHeld = make([]float64, whole.Size()), make([]float64, whole.Size())
		}
		if err := hold(whole, key, settings[key], values, isHeld); err != nil {
			return nil, err
		}
	}
	if values == nil {
		return nil, nil
	}
	h := &holding{whole: whole, values: ad.Const(values, d.shape...), isHeld: ad.Const(isHeld, d.shape...)}
	return h, h.makeFree(name)
}

// hold writes one setting into the values of a parameter.
func hold(p *model.Var, key string, x model.Array, values, isHeld []float64) error {
	first, end := 0, p.Size()
	if _, index := element.Split(key); index != nil {
		names := p.ElementNames()
		first = slices.Index(names, element.Name(p.Name, index))
		if first < 0 {
			return model.Suggest(lang.Errorf(p.At, "cannot set %s: %s has no such element", key, p.Name), key, names)
		}
		end = first + 1
	}
	switch {
	case len(x.Shape) > 0 && (len(x.Values) != end-first || end-first > 1 && !slices.Equal(x.Shape, p.Shape())):
		return lang.Errorf(p.At, "%s is %s, but the value given for %s is %s",
			p.Name, p.Describe(), key, model.Axes{}.Describe(x.Shape))
	case slices.ContainsFunc(x.Values, model.NotFinite):
		return lang.Errorf(p.At, "the value given for %s is missing or not finite", key)
	}
	for i := first; i < end; i++ {
		values[i], isHeld[i] = x.Values[(i-first)%len(x.Values)], 1
	}
	return nil
}

// makeFree makes the parameter of the other elements, and checks the held ones against their type.
func (h *holding) makeFree(name *lang.Name) error {
	var held, free []int32
	for i, is := range h.isHeld.Floats() {
		if is == 1 {
			held = append(held, int32(i))
		} else {
			free = append(free, int32(i))
		}
	}
	p, set, values := h.whole, h.whole.Type, h.values
	setOf := func(positions []int32) stdlib.Constraint {
		return setAt(p.Type, model.AllPositions(p.Shape()).Pick(nil, positions, len(positions)))
	}
	if free != nil {
		if set.Form != stdlib.Elements {
			return lang.Errorf(name, "%s is a %s, which can be set only as a whole", p.Name, set.Form)
		}
		set, values = setOf(held), values.Pick(nil, held, len(held))
		h.free = newParameter(p.Name, name, declared{set: setOf(free), shape: []int{len(free)}})
		h.free.Fills, h.free.Positions = p, free
	}
	if fault, ok := errors.AsType[*stdlib.DomainError](set.Check(values)); ok {
		return lang.Errorf(name, "%s is given as %s, but %s",
			p.ElementName(int(held[fault.Element])), model.FormatNumber(fault.Value), fault.Need)
	}
	p.Value = h.values
	if h.free != nil {
		p.Value = h.filled(h.free.Value)
	}
	return nil
}

// filled returns the whole array, given the free elements.
func (h *holding) filled(free ad.Value) ad.Value {
	elements := model.NewStore(h.values.Flat())
	elements.Write(h.free.Positions, free)
	return elements.Whole().Reshape(h.values.Shape()...)
}

// define makes the variable, with other values for the free elements if any are given.
func (h *holding) define(t *tracer, free ad.Value) *variable {
	if free.Valid() && h.free != nil {
		return defineParameter(t, h.whole, h.filled(free))
	}
	return defineParameter(t, h.whole, h.whole.Value)
}

// addPrior gives a prior to the free elements among those of left. If it is the same for each of the whole array, it is
// that of their parameter.
func (h *holding) addPrior(t *tracer, at lang.Stmt, left value, dist *stdlib.Dist) {
	isHeld := pick(h.isHeld, left.origin.positions())
	if !slices.Contains(isHeld.Floats(), 0) {
		return
	}
	if left.origin.part == nil && len(dist.Shape) == 0 && t.region.loop == nil {
		own := newSite(at, at, array(h.free.Value), dist.LogPDF(h.free.Value, false))
		own.Left, own.Var, own.Dist = h.free.At, h.free, dist
		own.Positions = func() ad.Value { return model.AllPositions(h.free.Shape()) }
		t.addSite(own)
		return
	}
	logDensity := dist.LogPDF(left.Array, false)
	if dist.Event == 0 {
		logDensity = ad.Where(isHeld, ad.Scalar(0), logDensity)
	}
	t.addSite(&site{Site: *model.NewPotential(at.Where(), logDensity)})
}

// holdingOf returns that of the parameter which a value is, or is a part of, or nil.
func (t *tracer) holdingOf(v value) *holding {
	if v.origin == nil || t.scope.assignable(v.origin.variable.name) != v.origin.variable {
		return nil
	}
	return t.holdings[v.origin.variable.name]
}

// Declared returns the parameters as the model declares them, with what is held of them in place.
func (tr *Trace) Declared() []*model.Var { return tr.declared }
