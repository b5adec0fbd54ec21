package trace

import (
	"cmp"
	"errors"
	"fmt"
	"math"
	"slices"

	"github.com/mcl-lang/mcl/ad"
	"github.com/mcl-lang/mcl/internal/model"
	"github.com/mcl-lang/mcl/lang"
	"github.com/mcl-lang/mcl/stdlib"
)

// The predict block must not change the posterior. So a missing outcome that only it reads is not imputed,
// but drawn from its ~ afterwards.

// A completion is a variable of the data with such draws in its gaps.
type completion struct {
	variable *variable
	value    ad.Value
	drawn    []bool
	// imputed marks the gaps that the likelihood has read, though their parameter may not be made yet.
	imputed map[int32]bool
}

// drawMissing returns a reference with a value for each of its missing elements.
func drawMissing(t *tracer, v value, at lang.Node) (ad.Value, error) {
	n := needOf(v, at)
	i := slices.IndexFunc(t.completions, func(c *completion) bool { return c.variable == n.variable })
	if i < 0 {
		i, t.completions = len(t.completions), append(t.completions, complete(t, n.variable))
	}
	c := t.completions[i]
	n.positions = model.Where(n.positions, func(at int32) bool { return !t.imputations.has(n.variable, at) })
	n.drawn = !slices.ContainsFunc(n.positions, func(at int32) bool { return !c.drawn[at] })
	if !n.drawn {
		n.positions = model.Where(n.positions, func(at int32) bool { return !c.drawn[at] })
		unknown := model.Where(n.positions, func(at int32) bool { return !c.imputed[at] })
		isObserved := slices.ContainsFunc(t.sites, func(s *site) bool { return s.variable == n.variable })
		if isObserved && len(unknown) > 0 {
			return v.Array, missingElement(at, n.variable.element(int(unknown[0])), n.variable.name)
		}
	}
	t.needs = append(t.needs, n)
	return pick(c.value, v.origin.positions()), nil
}

func complete(t *tracer, v *variable) *completion {
	c := &completion{variable: v, drawn: make([]bool, v.value.Array.Size()), imputed: map[int32]bool{}}
	for _, n := range t.needs {
		for _, at := range n.positions {
			c.imputed[at] = c.imputed[at] || n.variable == v
		}
	}
	elements, numbers := model.NewStore(t.imputations.completed(v).Flat()), v.value.Array.Floats()
	for _, s := range t.sites {
		if s.variable != v || !s.Known.Valid() || s.Dist.Event > 0 {
			continue
		}
		x, err := drawOutcome(s, model.NoiseInputs(s.Loop(), &t.uniforms))
		if err != nil {
			continue // it is an error only if one of these is read
		}
		positions := s.Elements()
		if s.Mask.Valid() {
			x = ad.Where(s.Mask, x, elements.Read(positions).Split(s.Loop(), x.Shape()...))
		}
		write := elements.Add(ad.Settle(x)[0].In(s.Loop()).Flat())
		for k, at := range positions {
			if math.IsNaN(numbers[at]) && !t.imputations.has(v, at) {
				elements.Set(write, positions, k, k+1)
				c.drawn[at] = true
			}
		}
	}
	c.value = elements.Whole().Reshape(v.value.Array.Shape()...)
	return c
}

// drawOutcome draws the data of a site within the bounds of its type, or fails.
func drawOutcome(s *site, noise stdlib.Noise) (ad.Value, error) {
	d := cmp.Or(s.uncensored, s.Dist)
	set := setAt(s.Var.Type, s.Positions())
	set.Discrete = d.Support.Discrete
	inverse := s.Inverse
	if inverse == nil {
		if x, err := drawWithin(d, set, noise, s.Value.Shape()); err == nil {
			return x, nil
		}
		inverse = func(x ad.Value) ad.Value { return x }
	}
	x, err := d.Draw(noise, s.Value.Shape())
	if err != nil {
		return x, err
	}
	if !staysWithin(s, inverse, set) {
		return x, errors.New("a draw could break the bounds of the data")
	}
	return inverse(x), nil
}

// staysWithin reports whether an inverse takes all of a site's support into a set.
// Each step of an inverse is monotone on either side of 0, so the ends of those parts decide.
func staysWithin(s *site, inverse func(ad.Value) ad.Value, set stdlib.Constraint) bool {
	lowest, highest := s.Dist.Support.Limits()
	lo, hi := set.Limits()
	for _, end := range []float64{math.Inf(-1), math.Copysign(0, -1), 0, math.Inf(1)} {
		y := inverse(ad.Scalar(end).Max(lowest).Min(highest).Broadcast(s.Value.Shape()...))
		outside := y.Less(lo).Max(hi.Less(y))
		if (set.Lo.Valid() || set.Hi.Valid()) && (!outside.IsConst() || slices.Contains(outside.Floats(), 1)) {
			return false
		}
	}
	return true
}

// savedGaps returns the missing values that are imputed, or drawn and read, under the names of their data.
func savedGaps(plans imputations, completions []*completion, needs []need) (saved []*model.Var) {
	for _, m := range plans {
		saved = append(saved, m.parameter)
	}
	for _, c := range completions {
		v := &model.Var{Name: c.variable.name, Role: model.Predicted, Fills: c.variable.typed}
		for _, n := range needs {
			if n.variable == c.variable && n.drawn && len(n.positions) > 0 {
				v.At, v.Positions = n.at.Where(), append(v.Positions, n.positions...)
			}
		}
		if v.Positions == nil {
			continue
		}
		if m := plans.find(c.variable); m != nil {
			v.Positions = append(v.Positions, m.positions...)
			saved = model.Where(saved, func(other *model.Var) bool { return other != m.parameter })
		}
		v.Positions = slices.Compact(slices.Sorted(slices.Values(v.Positions)))
		v.Value = c.value.Pick(nil, v.Positions, len(v.Positions))
		saved = append(saved, v)
	}
	return saved
}

// gapNotes says what has become of the missing observations.
func gapNotes(m *model.Model) (notes []string) {
	var names []string
	missing := map[string]int{}
	for _, s := range m.Likelihood() {
		if !s.Known.Valid() {
			continue
		}
		name := model.Quoted(s.Left)
		if s.Var != nil && s.Inverse == nil {
			name = s.Var.Name
		}
		if missing[name] == 0 {
			names = append(names, name)
		}
		missing[name] += countNaN(s.Value)
	}
	for _, name := range names {
		imputed := 0
		if p := model.Find(m.Parameters, name); p != nil {
			imputed = p.Size()
		}
		notes = append(notes, fmt.Sprintf("missing values of %s: %d left out of the likelihood, %d imputed",
			name, missing[name]-imputed, imputed))
	}
	return notes
}
