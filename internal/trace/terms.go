package trace

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/mcl-lang/mcl/ad"
	"github.com/mcl-lang/mcl/internal/model"
	"github.com/mcl-lang/mcl/lang"
	"github.com/mcl-lang/mcl/stdlib"
)

// The functions here tell the library the names and labels of the terms of a design, and label what it makes of them.

// An interaction is what a value was crossed from. A design codes that anew, beside its other terms.
type interaction struct {
	result ad.Value // the value is no interaction once it differs from this
	parts  []argument
}

// An argument is a value with the expression that it is written as.
type argument struct {
	value
	at lang.Expr
}

func takesTerms(entry *stdlib.Entry) bool {
	return entry.Role == stdlib.Design || entry.Role == stdlib.Interaction
}

// predictorsOf returns what argument i was crossed from, or else itself.
func (c invocation) predictorsOf(i int) []argument {
	arg := c.args[i]
	if arg.crossed != nil && arg.crossed.result.Same(arg.Array) {
		return arg.crossed.parts
	}
	return []argument{{arg, c.written[i].Value}}
}

// terms returns one for each argument.
func (c invocation) terms(t *tracer, entry *stdlib.Entry) ([]stdlib.Term, error) {
	terms := make([]stdlib.Term, len(c.args))
	givesLabels := entry.Role == stdlib.Interaction &&
		!slices.ContainsFunc(c.args, func(arg value) bool { return arg.levels == nil })
	for i, arg := range c.args {
		if arg.crossed != nil && !slices.Equal(arg.crossed.result.Shape(), arg.Array.Shape()) {
			return nil, lang.Errorf(c.written[i].Value, "%s was crossed before keep dropped rows",
				model.Quoted(c.written[i].Value)).
				WithHelp("compute it below the keep")
		}
		if err := refuseFormula(t, c.written[i].Value); err != nil {
			return nil, err
		}
		for _, p := range c.predictorsOf(i) {
			if err := cmp.Or(refuseRank(p.value), needLevels(p.value, p.at)); err != nil {
				return nil, err
			}
			if err := p.refuseNewLevel(); err != nil && !givesLabels {
				return nil, err
			}
			terms[i] = append(terms[i], p.forLibrary(givesLabels))
		}
	}
	return terms, nil
}

// refuseFormula refuses g * x and g + x, which as a formula of R would be several terms, and here would be one number.
func refuseFormula(t *tracer, e lang.Expr) error {
	joined, ok := e.(*lang.Binary)
	if !ok || joined.Op != lang.Add && joined.Op != lang.Mul {
		return nil
	}
	for _, side := range []lang.Expr{joined.X, joined.Y} {
		name, ok := side.(*lang.Name)
		if !ok {
			continue
		}
		if v := t.scope.find(name.Name); v != nil && v.value.levels != nil {
			return lang.Errorf(e, "this computes with the positions of the labels of %s, and is no formula", name.Name).
				WithHelp("part terms by commas, and write an interaction with cross: design(1, g, x, cross(g, x)); " +
					"if positions are meant, give the result a name first")
		}
	}
	return cmp.Or(refuseFormula(t, joined.X), refuseFormula(t, joined.Y))
}

// refuseNewLevel refuses a label that training did not have, which has no column and so no coefficient.
func (p argument) refuseNewLevel() error {
	if p.levels == nil || p.levels.New == 0 {
		return nil
	}
	known := p.levels.Trained()
	for i, position := range p.Array.Floats() {
		if position > float64(len(known)) {
			label := p.levels.Labels[int(position)-1]
			return model.Suggest(lang.Errorf(p.at,
				"%s is a new label of %s, and the design has no column for it",
				model.WithPlace(fmt.Sprintf("%q", label), p.rowPlace(i)), model.Quoted(p.at)), label, known)
		}
	}
	return nil
}

func (p argument) forLibrary(withNewLevels bool) stdlib.Predictor {
	described := stdlib.Predictor{Name: lang.Spelling(p.at), Array: p.Array}
	if p.levels != nil {
		described.Levels = append([]string{}, p.levels.Trained()...)
		if withNewLevels {
			described.Levels = append([]string{}, p.levels.Labels...)
		}
	}
	columns := p.axes.At(1)
	if columns != nil {
		described.Bases = columns.Bases
	}
	if columns.IsLabelled() {
		for _, label := range columns.Labels {
			if !columns.IsColumns() {
				label = described.Name + "[" + label + "]"
			}
			described.Columns = append(described.Columns, label)
		}
	}
	return described
}

// labelTerms gives the result of a call that takes terms the labels that the library has made.
func (c invocation) labelTerms(t *tracer, entry *stdlib.Entry, result stdlib.Result, v value) (_ value, err error) {
	var parts []argument
	for i := range c.args {
		parts = append(parts, c.predictorsOf(i)...)
	}
	if result.Levels != nil {
		labels := &model.Labelling{Labels: result.Levels, Index: model.Quoted(c.at)}
		v.Array, err = t.statistics.keepLevels(c.at, v.Array, labels)
		v.levels = &model.Dim{Length: len(labels.Labels), Labelling: labels}
	} else {
		names := result.Axes[1].Labels
		columns := &model.Dim{Length: len(names), Labelling: &model.Labelling{
			Labels: names, Index: model.Quoted(c.at), Listed: true, Ordered: true, OfColumns: true,
		}}
		v.axes = model.Axes{v.axes.At(0), columns.WithBases(result.Axes[1].Bases)}
	}
	switch {
	case entry.Role == stdlib.Interaction:
		v.crossed = &interaction{v.Array, parts}
	case t.place <= lang.InLikelihood && v.Array.IsConst() && t.statistics == nil:
		t.designs = append(t.designs, &design{at: c.at, matrix: v, parts: parts})
	}
	return v, err
}

// keepLevels makes the combinations of labels in the training rows a statistic. On new rows it gives them their old
// positions, and any others those that follow.
func (s *statistics) keepLevels(at lang.Node, positions ad.Value, own *model.Labelling) (ad.Value, error) {
	if s == nil {
		return positions, nil
	}
	r, err := s.runOf(s.placeOf(at, ""), ^loopSet(0))
	if err != nil {
		return positions, err
	}
	if !s.replaying {
		s.records.levels[r] = own.Labels
		return positions, nil
	}
	labels := slices.Clone(s.records.levels[r])
	known, table := model.PositionsOf(labels), make([]float64, len(own.Labels))
	for i, label := range own.Labels {
		position, ok := known[label]
		if !ok {
			position, labels = len(labels), append(labels, label)
			own.New++
		}
		table[i] = float64(position + 1)
	}
	own.Labels = labels
	return ad.Const(translate(positions.Floats(), 1, table), positions.Shape()...), nil
}
