package trace

import (
	"math"
	"slices"

	"github.com/mcl-lang/mcl/ad"
	"github.com/mcl-lang/mcl/internal/model"
	"github.com/mcl-lang/mcl/lang"
	"github.com/mcl-lang/mcl/stdlib"
)

// A left side such as log(y[i]) - x[i] is solved for its first array of data that is no predictor.
// That gives draws of the data itself,
// and the Jacobian that makes its log likelihood one of the data.

// subject returns the reference to the data that an expression can be solved for, or nil.
func (o *outline) subject(e lang.Expr) lang.Expr {
	inner := o.operand(e)
	if inner == nil {
		if o.isDataReference(e) {
			return e
		}
		return nil
	}
	subject := o.subject(inner)
	if operation, ok := e.(*lang.Binary); ok && subject != nil && o.repeats(otherSide(operation, inner), subject) {
		return nil
	}
	return subject
}

// operand returns the part of e that holds the outcome, if the step from there to e can be undone.
func (o *outline) operand(e lang.Expr) lang.Expr {
	switch e := e.(type) {
	case *lang.Name:
		if object := o.info.Uses[e]; object != nil && object.Place == lang.InLikelihood {
			return definitionOf(object)
		}
	case *lang.Call:
		if _, entry := o.entryOf(e); entry != nil && entry.Inverse != nil && len(e.Args) == 1 {
			return e.Args[0].Value
		}
	case *lang.Unary:
		if e.Op == lang.Sub {
			return e.X
		}
	case *lang.Binary:
		switch {
		case opposites()[e.Op] == "":
		case o.isGiven(e.X) && !o.isGiven(e.Y):
			return e.Y
		case o.readsArray(e.X):
			return e.X
		case o.readsArray(e.Y), !slices.ContainsFunc(o.info.Reads(e.X), isDataValue):
			return e.Y
		default:
			return e.X
		}
	}
	return nil
}

func opposites() map[lang.Op]lang.Op {
	return map[lang.Op]lang.Op{lang.Add: lang.Sub, lang.Sub: lang.Add, lang.Mul: lang.Div, lang.Div: lang.Mul}
}

func otherSide(e *lang.Binary, side lang.Expr) lang.Expr {
	if side == e.X {
		return e.Y
	}
	return e.X
}

// definitionOf returns the value of a variable that is assigned once, and as a whole. For any other it is nil.
func definitionOf(object *lang.Object) lang.Expr {
	if len(object.Assignments) != 1 || object.Assignments[0].Name != object.At {
		return nil
	}
	return object.Assignments[0].Value
}

// readsArray reports whether e reads data that may be an array.
func (o *outline) readsArray(e lang.Expr) bool {
	return slices.ContainsFunc(o.info.Reads(e), func(object *lang.Object) bool {
		if object.Place == lang.InLikelihood && definitionOf(object) != nil {
			return o.readsArray(definitionOf(object))
		}
		return isDataValue(object) && (object.Declaration == nil || object.Declaration.Type.Sizes != nil)
	})
}

// repeats reports whether e reads the very elements of a reference, other than to sum them up.
func (o *outline) repeats(e, reference lang.Expr) (found bool) {
	lang.Walk(e, func(n lang.Node) bool {
		switch n.(type) {
		case *lang.Name, *lang.Index:
			found = found || sameWords(n, reference)
			return false
		}
		_, entry := o.entryOf(n)
		return entry == nil || entry.Axes == stdlib.Elementwise
	})
	return found
}

// onlyMoves reports whether a left side holds nothing but numbers of the data as they are, and constants.
// A choice by rank does not count, since min(y, 5) changes the numbers above 5.
func (o *outline) onlyMoves(e lang.Expr, seen ...*lang.Object) bool {
	all := func(list []lang.Expr) bool {
		return !slices.ContainsFunc(list, func(e lang.Expr) bool { return !o.onlyMoves(e, seen...) })
	}
	switch e := e.(type) {
	case *lang.Name:
		object := o.info.Uses[e]
		if object == nil || object.Place != lang.InLikelihood || slices.Contains(seen, object) {
			return true
		}
		seen = append(seen, object)
		if over := o.sequences[object]; over != nil {
			return o.onlyMoves(over, seen...)
		}
		return !slices.ContainsFunc(object.Assignments, func(s *lang.Assign) bool {
			return s.Op != "" || !o.onlyMoves(s.Value, seen...)
		})
	case *lang.Index:
		return o.onlyMoves(e.X, seen...)
	case *lang.List:
		return all(e.Items)
	case *lang.Comprehension:
		return o.onlyMoves(e.Item, seen...)
	case *lang.Call:
		if _, entry := o.entryOf(e); entry != nil && entry.Moves && entry.Role != stdlib.Quantile {
			var args []lang.Expr
			for i, slot := range slotsOf(entry, e.Args) {
				if !slot.IsSize() {
					args = append(args, e.Args[i].Value)
				}
			}
			return all(args)
		}
	}
	return len(o.info.Reads(e)) == 0
}

// A solution is the elements of the data that an expression is a one-to-one function of.
type solution struct {
	variable *variable
	part     selection
	// inverse is nil if the expression is those elements themselves.
	inverse func(ad.Value) ad.Value
	// readsOutcomes says that the inverse needs observations too.
	readsOutcomes bool
}

// solve returns nil if e cannot be solved for any data.
func solve(t *tracer, e lang.Expr) (*solution, error) {
	name, indices := referenceIn(t.outline.subject(e))
	if name == nil {
		return nil, nil
	}
	s := &solution{variable: t.data.find(name.Name).original()}
	if !s.variable.value.Array.Valid() {
		return nil, nil
	}
	var err error
	s.part, err = t.selection(s.variable.value, name, indices)
	for inner := t.outline.operand(e); inner != nil && err == nil; e, inner = inner, t.outline.operand(inner) {
		var step func(ad.Value) ad.Value
		step, err = s.undo(t, e, inner)
		if step == nil {
			return nil, err
		}
		s.inverse = then(s.inverse, step)
	}
	return s, err
}

func then(first, second func(ad.Value) ad.Value) func(ad.Value) ad.Value {
	if first == nil {
		return second
	}
	return func(x ad.Value) ad.Value { return second(first(x)) }
}

// undo returns the function from the value of e to that of its operand, or nil if their shapes differ.
func (s *solution) undo(t *tracer, e, operand lang.Expr) (func(ad.Value) ad.Value, error) {
	switch e := e.(type) {
	case *lang.Call:
		_, entry := t.outline.entryOf(e)
		return entry.Inverse, nil
	case *lang.Unary:
		return ad.Value.Neg, nil
	case *lang.Binary:
		side := otherSide(e, operand)
		other, err := t.array(side)
		if err != nil || other.Array.Rank() > 0 && !slices.Equal(other.Array.Shape(), s.part.shape) {
			return nil, err
		}
		s.readsOutcomes = s.readsOutcomes ||
			t.outline.readsValues(side, t.outline.computedFrom(t.outline.outcomes)) != nil
		if operand == e.Y && (e.Op == lang.Sub || e.Op == lang.Div) {
			return func(x ad.Value) ad.Value { return arithmetic(e.Op, other.Array, x) }, nil
		}
		return func(x ad.Value) ad.Value { return arithmetic(opposites()[e.Op], x, other.Array) }, nil
	}
	return func(x ad.Value) ad.Value { return x }, nil
}

// elements returns the values that the data has at the solution's elements.
func (s *solution) elements() ad.Value { return s.part.of(s.variable.value.Array) }

func (s *solution) positions() ad.Value { return (&origin{variable: s.variable}).positionsOf(s.part) }

// recovers reports whether the inverse leads from x back to the data. It may not, if a name that the
// expression reads has changed since, or a step has lost what it was given, as a factor of 0 does.
func (s *solution) recovers(x ad.Value) bool {
	if !slices.Equal(x.Shape(), s.part.shape) {
		return false
	}
	if s.inverse == nil {
		return true
	}
	want, got := s.elements(), s.inverse(x)
	loop := deeper(want.Loop(), got.Loop())
	wanted, scale := want.In(loop).Floats(), 0.0
	for _, y := range wanted {
		if !model.NotFinite(y) {
			scale = max(scale, math.Abs(y))
		}
	}
	left := x.In(loop).Floats()
	for i, y := range got.In(loop).Floats() {
		if !math.IsNaN(left[i]) && !(math.Abs(y-wanted[i]) <= 1e-6*scale) {
			return false
		}
	}
	return got.IsConst()
}

// deriveOutcomes ties each outcome that the data block has computed to the data that it can be solved for.
func deriveOutcomes(t *tracer, set map[string]ad.Value) error {
	for _, name := range t.outline.outcomes {
		v, e := t.data.find(name), definitionOf(t.outline.info.Lookup(name))
		if v == nil || v.typed == nil || e == nil || set[name].Valid() {
			continue
		}
		if from, _ := referenceIn(t.outline.subject(e)); t.outline.predictors[from] {
			continue
		}
		t.gaps = new([]value)
		s, err := solve(t, e)
		if err != nil {
			return err
		}
		if s != nil && s.part.whole && s.recovers(v.value.Array) {
			v.typed.Derivation = &model.Derivation{
				At: e.Where(), From: s.variable.typed, Inverse: s.inverse, ReadsOutcomes: s.readsOutcomes,
			}
		}
	}
	return nil
}
