package model

import (
	"maps"
	"math"
	"slices"

	"github.com/mcl-lang/mcl/ad"
	"github.com/mcl-lang/mcl/lang"
	"github.com/mcl-lang/mcl/stdlib"
)

// A missing value that is observed with ~ is left out if nothing else reads it, and
// otherwise imputed. Only a whole trace can tell which, so the first one notes what
// is read, and if anything is, the model is traced again with parameters in its place.

// A need is a read of missing elements.
type need struct {
	at        lang.Node
	variable  *variable
	positions []int32
}

// An imputation stands for the missing elements of a variable that are read.
type imputation struct {
	variable  *variable
	at        lang.Node
	positions []int32
	set       stdlib.Constraint
	// filled is the variable with a parameter at those positions, and known is 0 at the other missing ones.
	filled, known ad.Value
}

// withGaps evaluates an expression in which missing values pass through as NaN.
func (t *tracer) withGaps(e lang.Expr) (value, error) {
	outer := t.gaps
	t.gaps = new([]value)
	defer func() { t.gaps = outer }()
	return t.eval(e)
}

// present returns a reference as a statement may use it.
func (t *tracer) present(v value, e lang.Expr) (value, error) {
	if v.origin == nil || v.origin.variable.column == nil || !v.origin.variable.column.missing || !hasNaN(v.Array) {
		return v, nil
	}
	if t.gaps != nil {
		*t.gaps = append(*t.gaps, v)
		return v, nil
	}
	if _, isPrior := t.block.(priorBlock); isPrior || v.levels != nil {
		return v, gapError(e, v)
	}
	v.Array = t.impute(v, e)
	return v, nil
}

// impute returns v with parameters for its missing elements, and notes that it needs them.
func (t *tracer) impute(v value, at lang.Node) ad.Value {
	n := need{at: at, variable: v.origin.variable}
	positions, numbers := v.origin.positions(), v.Array.Floats()
	for i, position := range indices(positions) {
		if math.IsNaN(numbers[i]) {
			n.positions = append(n.positions, position)
		}
	}
	t.needs = append(t.needs, n)
	if filled, _, ok := t.imputed(v); ok {
		return filled
	}
	return ad.Input(len(numbers)).Split(v.Array.Loop(), v.Array.Shape()...)
}

func (t *tracer) imputed(v value) (filled, known ad.Value, ok bool) {
	i := slices.IndexFunc(t.imputations, func(m *imputation) bool { return v.origin != nil && m.variable == v.origin.variable })
	if i < 0 {
		return filled, known, false
	}
	positions := v.origin.positions()
	part := selection{shape: positions.Shape(), loop: positions.Loop(), index: indices(positions)}
	return part.of(t.imputations[i].filled), part.of(t.imputations[i].known), true
}

// observeWithGaps adds the log density of the outcomes that are present or imputed.
func (t *tracer) observeWithGaps(s *lang.Tilde, left value, d *stdlib.Dist) error {
	x, known, ok := t.imputed(left)
	switch {
	case d.Event > 0 && (left.origin == nil || d.Support.Discrete):
		return gapError(s.Left, left)
	case d.Event > 0:
		x, known = t.impute(left, s.Left), ad.Scalar(1) // the rest of its row reads it
	case !ok:
		x, known = withoutNaN(left.Array), not(isNaN(left.Array))
	}
	t.addTerm(&term{at: s, value: ad.Where(known, d.LogPDF(x, false), ad.Scalar(0)), left: left})
	return nil
}

// withoutNaN puts a value that is present in place of each that is not.
func withoutNaN(x ad.Value) ad.Value {
	numbers, filler := x.Floats(), 1.0
	if i := slices.IndexFunc(numbers, func(x float64) bool { return !math.IsNaN(x) }); i >= 0 {
		filler = numbers[i]
	}
	return ad.Where(isNaN(x), ad.Scalar(filler), x)
}

// planImputations turns the needs of a trace into imputations, provided that each needed element is observed.
func planImputations(needs []need, claims []claim, observed map[*variable][]bool) ([]*imputation, error) {
	var plans []*imputation
	wanted := map[*variable]map[int32]bool{}
	for _, n := range needs {
		v := n.variable
		for _, at := range n.positions {
			if observed[v] == nil || !observed[v][at] {
				return nil, missingElement(n.at, v.element(int(at)), v.name)
			}
		}
		if wanted[v] == nil {
			wanted[v], plans = map[int32]bool{}, append(plans, &imputation{variable: v, at: n.at})
		}
		for _, at := range n.positions {
			wanted[v][at] = true
		}
	}
	for _, plan := range plans {
		plan.positions = slices.Sorted(maps.Keys(wanted[plan.variable]))
		if err := plan.findBounds(claims); err != nil {
			return nil, err
		}
	}
	return plans, nil
}

// findBounds gives each element the tightest bounds that its type and its
// distribution have, of those that the data fixes. The density enforces the others.
func (m *imputation) findBounds(claims []claim) error {
	v, n := m.variable, len(m.positions)
	lo, hi := slices.Repeat([]float64{math.Inf(-1)}, n), slices.Repeat([]float64{math.Inf(1)}, n)
	whole := (&origin{variable: v}).positions()
	discrete := make([]bool, n)
	narrow := func(set stdlib.Constraint, positions ad.Value) error {
		los, his := boundAt(set.Lo, -1, positions), boundAt(set.Hi, 1, positions)
		for i, at := range indices(positions) {
			k, imputed := slices.BinarySearch(m.positions, at)
			if imputed && set.Form != "" {
				return missingElement(m.at, v.element(int(at)), v.name)
			}
			if imputed {
				lo[k], hi[k], discrete[k] = max(lo[k], los[i]), min(hi[k], his[i]), discrete[k] || set.Discrete
			}
		}
		return nil
	}
	err := narrow(v.set, whole)
	for _, c := range claims {
		if positions := c.positions; c.variable == v && err == nil {
			if !positions.Valid() {
				positions = whole
			}
			err = narrow(c.dist.Support, positions)
		}
	}
	if k := slices.Index(discrete, !discrete[0]); k >= 0 && err == nil { // one parameter cannot be of both kinds
		err = missingElement(m.at, v.element(int(m.positions[k])), v.name)
	}
	m.set = stdlib.Constraint{Lo: ad.Vector(lo...), Hi: ad.Vector(hi...), Discrete: discrete[0]}
	return err
}

// boundAt returns a bound for each of the positions, which is infinite unless the data fixes it.
func boundAt(bound ad.Value, sign int, positions ad.Value) []float64 {
	if !bound.Valid() || !bound.IsConst() || hasNaN(bound) {
		bound = ad.Scalar(math.Inf(sign))
	}
	return bound.Broadcast(positions.Shape()...).In(positions.Loop()).Floats()
}

// addImputed makes the parameter of an imputation.
func (t *tracer) addImputed(m *imputation) {
	v, n := m.variable, len(m.positions)
	p := t.newParameter(v.name, m.at, declared{set: m.set, shape: []int{n}})
	shape := v.value.Array.Shape()
	for _, at := range m.positions {
		p.names = append(p.names, elementName(v.name, shape, v.value.axes, int(at)))
	}
	patched := func(x, with ad.Value) ad.Value {
		s := newStore(x.Flat())
		s.set(s.add(with), m.positions, 0, n)
		return s.assemble(s.latest).Reshape(shape...)
	}
	m.filled = patched(withoutNaN(v.value.Array), p.value)
	m.known = patched(not(isNaN(v.value.Array)), ad.Scalar(1).Broadcast(n))
	t.imputations = append(t.imputations, m)
}

// missingError reports that e has met one of the missing values that were read for it.
func (t *tracer) missingError(e lang.Node) error {
	if t.gaps == nil || len(*t.gaps) == 0 {
		return lang.Errorf(e, "%s is not a number", quoted(e))
	}
	return gapError(e, (*t.gaps)[len(*t.gaps)-1])
}

func gapError(e lang.Node, v value) error {
	name := quoted(e)
	if v.origin != nil {
		name = v.origin.variable.name
	}
	return missingElement(e, v.subject(e, slices.IndexFunc(v.Array.Floats(), math.IsNaN)), name)
}

func missingElement(at lang.Node, element, variable string) error {
	return lang.Errorf(at, "%s is missing, and is needed here", element).
		WithHelp("to drop such rows, write keep not missing(%s) in the data block; numbers are imputed if the likelihood gives them a ~", variable)
}
