package model

import (
	"fmt"
	"math"
	"slices"

	"github.com/mcl-lang/mcl/ad"
	"github.com/mcl-lang/mcl/data"
	"github.com/mcl-lang/mcl/lang"
)

// bindLabels turns the labels in x into positions, and binds the size of index(J) if this is its first use.
func (b *dataBlock) bindLabels(t *tracer, s *lang.Declare, v *variable, x *loaded) error {
	own, codes := labelsOf(x)
	name, ok := s.Type.Args[0].(*lang.Name)
	if !ok {
		return lang.Errorf(s.Type.Args[0], "index needs a name for the number of labels, as in index(J)")
	}
	labels, listed := own, len(s.Type.Args) > 1
	if listed {
		var err error
		if labels, err = listedLabels(s.Type.Args[1]); err != nil {
			return err
		}
	}
	named := t.namedSize(name)
	if b.isUnbound(t, name) {
		var err error
		if named, err = b.bindSize(t, name, len(labels), fmt.Sprintf("%s has %d labels", v.name, len(labels))); err != nil {
			return err
		}
	}
	switch {
	case named == nil:
		return lang.Errorf(name, "%s is not a size", name.Name)
	case named.index == nil && named.length != len(labels):
		return lang.Errorf(name, "%s has %d different labels, but %s is %d (%s)", v.name, len(labels), name.Name, named.length, named.source).
			WithHelp("if its values are positions already, declare it as int(1, %s)", name.Name)
	case named.index == nil:
		named.labels, named.index, named.listed = slices.Clone(labels), v, listed
		b.labelColumns[named] = columnsOf(s)[0].Value
	case !named.listed && !b.isSized(t, named):
		// A second variable of the same kind, such as the away team, may bring further labels.
		relabel(t, named, data.SortLabels(slices.Concat(named.labels, own)))
	}
	return recode(s, x, own, codes, named)
}

// labelsOf returns the distinct labels of x, and for each element its place among them, from 0.
func labelsOf(x *loaded) (labels []string, codes []float64) {
	if x.from.Array != nil {
		return x.from.Labels, x.from.Numbers
	}
	numbers := x.Array.Floats()
	distinct := slices.Compact(slices.Sorted(slices.Values(slices.DeleteFunc(slices.Clone(numbers), math.IsNaN))))
	for _, n := range distinct {
		labels = append(labels, formatNumber(n))
	}
	codes = slices.Clone(numbers)
	for i, n := range numbers {
		if at, found := slices.BinarySearch(distinct, n); found {
			codes[i] = float64(at)
		}
	}
	return labels, codes
}

func listedLabels(e lang.Expr) (labels []string, err error) {
	list, ok := e.(*lang.List)
	if !ok {
		return nil, lang.Errorf(e, `the labels must be written as a list, like ["low", "high"]`)
	}
	for _, item := range list.Items {
		label := quoted(item)
		if text, ok := item.(*lang.String); ok {
			label = text.Value
		}
		if slices.Contains(labels, label) {
			return nil, lang.Errorf(item, "the label %q is listed twice", label)
		}
		labels = append(labels, label)
	}
	return labels, nil
}

func positionsOf(labels []string) map[string]int {
	positions := make(map[string]int, len(labels))
	for i, label := range labels {
		positions[label] = i
	}
	return positions
}

func recode(s *lang.Declare, x *loaded, own []string, codes []float64, named *size) error {
	positions, translated := positionsOf(named.labels), make([]float64, len(own))
	for code, label := range own {
		at, known := positions[label]
		if !known {
			place := s.Name.Name
			if x.place != nil {
				place = x.place(slices.Index(codes, float64(code)))
			}
			return suggest(lang.Errorf(s.Type, "%q (%s) is not among the labels of %s", label, place, named.name), label, named.labels)
		}
		translated[code] = float64(at + 1)
	}
	x.Array, x.levels = ad.Const(translate(codes, 0, translated), x.Array.Shape()...), named
	return nil
}

// translate looks up each code, which counts from first, in a table. Missing codes stay missing.
func translate(codes []float64, first int, table []float64) []float64 {
	out := slices.Clone(codes)
	for i, code := range codes {
		if !math.IsNaN(code) {
			out[i] = table[int(code)-first]
		}
	}
	return out
}

// isSized reports whether some array already has one element for each label.
func (b *dataBlock) isSized(t *tracer, named *size) bool {
	return slices.ContainsFunc(t.scope.variables, func(v *variable) bool { return slices.Contains(v.value.axes, named) })
}

// relabel gives a size new labels, which include all that are in use, and renumbers the variables that hold them.
func relabel(t *tracer, named *size, labels []string) {
	positions, table := positionsOf(labels), make([]float64, len(named.labels))
	for i, label := range named.labels {
		table[i] = float64(positions[label] + 1)
	}
	for _, v := range t.scope.variables {
		if x := v.whole().Array; v.value.levels == named {
			v.value.Array = ad.Const(translate(x.Floats(), 1, table), x.Shape()...)
		}
	}
	named.labels = labels
	resize(t, named, len(labels))
}

func resize(t *tracer, named *size, length int) {
	named.length = length
	t.scope.byName[named.name].value.Array = ad.Scalar(float64(length))
}

// matchByLabel puts the rows of x, which has one for each label, in the order of the labels.
func (b *dataBlock) matchByLabel(s *lang.Declare, x *loaded, named *size) error {
	column, rows := b.labelColumns[named], x.Array.Shape()[0]
	own, err := x.from.table.Get(data.Want{Name: column, Labels: true})
	if err != nil {
		return lang.Errorf(s.Name, "%w", err)
	}
	if own == nil || len(own.Numbers) != rows {
		if rows != named.length || named.positional() || named.listed && own != nil {
			return nil
		}
		return lang.Errorf(s.Name, "%s has one value for each label of %s, but nothing in %s says which is whose", s.Name.Name, named.index.name, x.from.table.name).
			WithHelp("put it in a table that also has a column %q, with one row for each label", column)
	}
	rowOf := make(map[string]int, rows)
	for row, code := range own.Numbers {
		if math.IsNaN(code) {
			continue
		}
		label := own.Labels[int(code)]
		if _, twice := rowOf[label]; twice {
			return lang.Errorf(s.Name, "%s should have one value for each label, but %q comes a second time (%s)", s.Name.Name, label, own.Place(row))
		}
		rowOf[label] = row
	}
	order := make([]int, named.length)
	for i, label := range named.labels {
		var ok bool
		if order[i], ok = rowOf[label]; !ok {
			return lang.Errorf(s.Name, "%s has no row for the label %q", x.from.table.name, label)
		}
	}
	x.Array, x.place = takeAlong(x.Array, x.place, 0, order)
	return nil
}
