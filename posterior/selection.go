package posterior

import (
	"errors"
	"fmt"
	"slices"
	"strings"
)

// A Selection is the elements of a model that a run hands back.
type Selection struct {
	schema *Schema
	// kept is nil if they all are.
	kept map[string]bool
}

// NewSelection selects the variables and the elements that are named, or all if none is.
func NewSelection(schema *Schema, names []string) (Selection, error) {
	hidden := slices.IndexFunc(names, func(name string) bool { return strings.HasPrefix(name, "_") })
	switch {
	case len(schema.names) == 0:
		return Selection{}, errors.New("there are no parameters to sample")
	case len(names) == 0:
		return Selection{schema: schema}, nil
	case hidden >= 0:
		return Selection{}, fmt.Errorf("cannot save %q: a name that starts with _ is never saved, so rename it",
			names[hidden])
	}
	columns, err := schema.Select(names...)
	if err != nil {
		return Selection{}, fmt.Errorf("cannot save: %w", err)
	}
	s := Selection{schema: schema, kept: map[string]bool{}}
	for _, name := range schema.NamesOf(columns) {
		s.kept[name] = true
	}
	return s, nil
}

// Has reports whether the element of that name is selected.
func (s Selection) Has(name string) bool { return s.kept == nil || s.kept[name] }

// Draws returns the selected part of a sampler's draws, with its schema.
func (s Selection) Draws(all *Draws) *Draws {
	described := *all
	described.SetSchema(s.schema)
	described.SetAngles(all.Angles())
	if s.kept == nil {
		return &described
	}
	return described.Select(s.Has)
}

// Summary returns the selected part of their summary.
func (s Selection) Summary(all Summary) (part Summary) {
	for i, name := range s.schema.For(all.names()).names {
		if s.Has(name) {
			v := all[i]
			v.Name = name
			part = append(part, v)
		}
	}
	return part
}
