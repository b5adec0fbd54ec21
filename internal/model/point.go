package model

import (
	"errors"
	"maps"
	"slices"

	"github.com/mcl-lang/mcl/ad"
	"github.com/mcl-lang/mcl/lang"
	"github.com/mcl-lang/mcl/stdlib"
)

// An Array is a number or a rectangular array of them, in row-major order.
type Array struct {
	Shape  []int
	Values []float64
}

// ArrayOf returns a copy of a constant.
func ArrayOf(x ad.Value) Array { return Array{slices.Clone(x.Shape()), slices.Clone(x.Floats())} }

// A Point gives values to some or all parameters, by name.
type Point map[string]Array

// ValuesAt returns for each parameter its value in a point, if it has one, checked against its type.
func (m *Model) ValuesAt(point Point) ([]ad.Value, error) {
	names := make([]string, len(m.Parameters))
	values := make([]ad.Value, len(m.Parameters))
	for i, p := range m.Parameters {
		names[i] = p.Name
		given, ok := point[p.Name]
		if !ok {
			continue
		}
		if len(given.Values) != p.Size() || p.Size() > 1 && !slices.Equal(given.Shape, p.Shape()) {
			return nil, lang.Errorf(p.At, "%s is %s, but the value given for it is %s",
				p.Name, p.Describe(), Axes{}.Describe(given.Shape))
		}
		if slices.ContainsFunc(given.Values, NotFinite) {
			return nil, lang.Errorf(p.At, "the value given for %s is missing or not finite", p.Name)
		}
		values[i] = ad.Const(given.Values, p.Shape()...)
	}
	for _, name := range slices.Sorted(maps.Keys(point)) {
		if !slices.Contains(names, name) {
			err := lang.Errorf(nil, "a value is given for %s, but the model has no such parameter", name)
			return nil, Suggest(err, name, names)
		}
	}
	return values, m.checkSupports(values)
}

func (m *Model) checkSupports(values []ad.Value) error {
	var from, to []ad.Value
	for i, p := range m.Parameters {
		if !values[i].Valid() {
			continue
		}
		set := p.Type
		for _, bound := range []*ad.Value{&set.Lo, &set.Hi} {
			if bound.Valid() {
				*bound = ad.Substitute([]ad.Value{*bound}, from, to)[0]
			}
		}
		if fault, ok := errors.AsType[*stdlib.DomainError](set.Check(values[i])); ok {
			return lang.Errorf(p.At, "%s is given as %s, but %s",
				p.ElementName(fault.Element), FormatNumber(fault.Value), fault.Need)
		}
		from, to = append(from, p.Value), append(to, values[i])
	}
	return nil
}
