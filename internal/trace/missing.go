package trace

import (
	"maps"
	"math"
	"slices"

	"github.com/mcl-lang/mcl/ad"
	"github.com/mcl-lang/mcl/internal/model"
	"github.com/mcl-lang/mcl/lang"
	"github.com/mcl-lang/mcl/stdlib"
)

// A missing value that is observed with ~ is left out, unless the likelihood also reads it. Then it is imputed:
// a parameter takes its place.

// A need is a read of missing elements.
type need struct {
	at        lang.Node
	variable  *variable
	positions []int32
	// drawn says that only the predict block reads them, which has drawn them.
	drawn bool
}

// An imputation stands for the missing elements of a variable that the likelihood reads.
type imputation struct {
	variable  *variable
	at        lang.Node
	positions []int32
	set       stdlib.Constraint

	parameter *model.Var
	// filled is the variable with the parameter at those positions, and known is 0 at the other missing ones.
	filled, known ad.Value
}

type imputations []*imputation

// withGaps evaluates an expression in which missing values pass through as NaN.
func (t *tracer) withGaps(e lang.Expr) (value, error) {
	outer := t.gaps
	t.gaps = new([]value)
	defer func() { t.gaps = outer }()
	return t.eval(e)
}

// forGaps is withGaps for a function that does not read the numbers.
func (t *tracer) forGaps(e lang.Expr) (value, error) {
	outer := t.asksGaps
	t.asksGaps = true
	defer func() { t.asksGaps = outer }()
	return t.withGaps(e)
}

// present returns a reference as a statement may use it.
func present(t *tracer, v value, e lang.Expr) (_ value, err error) {
	switch {
	case v.origin == nil || !v.origin.variable.hasGaps() || !model.HasNaN(v.Array):
	case t.gaps != nil:
		*t.gaps = append(*t.gaps, v)
	case t.place == lang.InPrior:
		err = gapError(e, v)
	case t.place == lang.InPredict:
		v.Array, err = drawMissing(t, v, e)
	default:
		v.Array = impute(t, v, e)
	}
	return v, err
}

// needOf returns the missing elements of a reference.
func needOf(v value, at lang.Node) need {
	n, numbers := need{at: at, variable: v.origin.variable}, v.Array.Floats()
	positions := v.origin.positions()
	if model.Encloses(positions.Loop(), v.Array.Loop()) {
		positions = positions.In(v.Array.Loop())
	}
	for i, position := range model.Indices(positions) {
		if math.IsNaN(numbers[i]) {
			n.positions = append(n.positions, position)
		}
	}
	return n
}

// impute returns v with parameters for its missing elements, and notes that it needs them.
func impute(t *tracer, v value, at lang.Node) ad.Value {
	t.needs = append(t.needs, needOf(v, at))
	if filled, _, ok := t.imputations.of(v); ok {
		return filled
	}
	return ad.Input(len(v.Array.Floats())).Split(v.Array.Loop(), v.Array.Shape()...)
}

func (all imputations) find(v *variable) *imputation {
	if i := slices.IndexFunc(all, func(m *imputation) bool { return m.variable == v }); i >= 0 {
		return all[i]
	}
	return nil
}

// of returns the filled and the known of the elements of a reference, if its variable has an imputation.
func (all imputations) of(v value) (filled, known ad.Value, ok bool) {
	if v.origin == nil || all.find(v.origin.variable) == nil {
		return filled, known, false
	}
	m, positions := all.find(v.origin.variable), v.origin.positions()
	return pick(m.filled, positions), pick(m.known, positions), true
}

// has reports whether an element of a variable is imputed.
func (all imputations) has(v *variable, position int32) bool {
	m := all.find(v)
	if m == nil {
		return false
	}
	_, found := slices.BinarySearch(m.positions, position)
	return found
}

// completed returns data with its imputed values.
func (all imputations) completed(v *variable) ad.Value {
	if m := all.find(v); m != nil {
		return ad.Where(m.known, m.filled, ad.Scalar(math.NaN()))
	}
	return v.value.Array
}

// check refuses a read of a missing value that has been neither imputed nor drawn.
func (all imputations) check(needs []need, help string) error {
	for _, n := range needs {
		for _, at := range n.positions {
			if !n.drawn && !all.has(n.variable, at) {
				return lang.Errorf(n.at, "%s is missing, and is needed here", n.variable.element(int(at))).
					WithHelp("%s", help)
			}
		}
	}
	return nil
}

// withoutNaN puts a value that is present in place of each that is not.
func withoutNaN(x ad.Value) ad.Value {
	numbers, filler := x.Floats(), 1.0
	if i := slices.IndexFunc(numbers, func(x float64) bool { return !math.IsNaN(x) }); i >= 0 {
		filler = numbers[i]
	}
	return ad.Where(model.IsNaN(x), ad.Scalar(filler), x)
}

// planImputations turns the needs of a trace into imputations, provided that each needed element is observed.
func planImputations(needs []need, sites []*site, observed map[*variable]*coverage) (plans imputations, err error) {
	wanted := map[*variable]map[int32]bool{}
	for _, n := range needs {
		v := n.variable
		for _, at := range n.positions {
			switch {
			case n.drawn:
				continue
			case observed[v] == nil || !observed[v].covered[at]:
				return nil, missingElement(n.at, v.element(int(at)), v.name)
			case wanted[v] == nil:
				wanted[v], plans = map[int32]bool{}, append(plans, &imputation{variable: v, at: n.at})
			}
			wanted[v][at] = true
		}
	}
	for _, plan := range plans {
		plan.positions = slices.Sorted(maps.Keys(wanted[plan.variable]))
		if err := plan.findBounds(sites); err != nil {
			return nil, err
		}
	}
	return plans, nil
}

// findBounds gives each element the tightest bounds that its type and its
// distribution have, of those that the data fixes. The density enforces the others.
func (m *imputation) findBounds(sites []*site) error {
	v, n := m.variable, len(m.positions)
	lo, hi := slices.Repeat([]float64{math.Inf(-1)}, n), slices.Repeat([]float64{math.Inf(1)}, n)
	discrete := make([]bool, n)
	narrow := func(set stdlib.Constraint, positions ad.Value) error {
		los, his := model.BoundAt(set.Lo, -1, positions), model.BoundAt(set.Hi, 1, positions)
		for i, at := range model.Indices(positions) {
			k, imputed := slices.BinarySearch(m.positions, at)
			if imputed && set.Form != stdlib.Elements {
				return missingElement(m.at, v.element(int(at)), v.name)
			}
			if imputed {
				lo[k], hi[k], discrete[k] = max(lo[k], los[i]), min(hi[k], his[i]), discrete[k] || set.Discrete
			}
		}
		return nil
	}
	err := narrow(v.typed.Type, model.AllPositions(v.typed.Shape()))
	for _, s := range sites {
		if s.claims && s.variable == v && err == nil {
			err = narrow(s.Dist.Support, s.Positions().In(s.Loop()))
		}
	}
	if k := slices.Index(discrete, !discrete[0]); k >= 0 && err == nil { // one parameter cannot be of both kinds
		err = missingElement(m.at, v.element(int(m.positions[k])), v.name)
	}
	m.set = stdlib.Constraint{Lo: ad.Vector(lo...), Hi: ad.Vector(hi...), Discrete: discrete[0]}
	return err
}

// makeParameter returns the one that stands for the missing elements.
func (m *imputation) makeParameter() *model.Var {
	v, n := m.variable, len(m.positions)
	m.parameter = newParameter(v.name, m.at, declared{set: m.set, shape: []int{n}})
	m.parameter.Fills, m.parameter.Positions, m.parameter.Levels = v.typed, m.positions, v.value.levels
	m.fill()
	return m.parameter
}

// fill puts the parameter in the gaps.
func (m *imputation) fill() {
	v, n := m.variable, len(m.positions)
	patched := func(x, with ad.Value) ad.Value {
		s := model.NewStore(x.Flat())
		s.Write(m.positions, with)
		return s.Whole().Reshape(x.Shape()...)
	}
	m.filled = patched(withoutNaN(v.value.Array), m.parameter.Value)
	m.known = patched(model.Not(model.IsNaN(v.value.Array)), ad.Scalar(1).Broadcast(n))
}

// missingError reports that e has met one of the missing values that were read for it.
func missingError(e lang.Node, gaps *[]value) error {
	if gaps == nil || len(*gaps) == 0 {
		return lang.Errorf(e, "%s is not a number", model.Quoted(e))
	}
	return gapError(e, (*gaps)[len(*gaps)-1])
}

func gapError(e lang.Node, v value) error {
	name := model.Quoted(e)
	if v.origin != nil {
		name = v.origin.variable.name
	}
	return missingElement(e, v.subject(e, slices.IndexFunc(v.Array.Floats(), math.IsNaN)), name)
}

func missingElement(at lang.Node, element, variable string) error {
	return lang.Errorf(at, "%s is missing, and is needed here", element).
		WithHelp("to drop such rows, write keep not missing(%s) in the data block; "+
			"values are imputed if the likelihood gives them a ~", variable)
}
