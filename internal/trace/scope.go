package trace

import (
	"cmp"
	"slices"

	"github.com/mcl-lang/mcl/ad"
	"github.com/mcl-lang/mcl/internal/model"
)

// A variable is a name with its current value.
type variable struct {
	name   string
	value  value
	region *region // where it was first assigned
	masks  int     // how many conditions on parameters were open then
	loops  int     // and how many loops

	patches *model.Store // elements assigned since value was last whole
	owner   *region      // the loop that logs its reads and writes, while that is being traced
	adding  bool         // that loop only ever adds to it

	typed  *model.Var // set for a parameter, and for data once its block has ended
	column *column
	given  *variable // the data itself, if this is the copy that its draws are assigned to
}

// parameter returns the one that the variable holds, or nil.
func (v *variable) parameter() *model.Var {
	if v.typed == nil || v.typed.Role != model.Parameter {
		return nil
	}
	return v.typed
}

// size returns the Dim that the variable names, or nil.
func (v *variable) size() *model.Dim {
	if d := v.value.length; d != nil && d.Name == v.name {
		return d
	}
	return nil
}

// original returns the data that the variable is, or holds the draws of.
func (v *variable) original() *variable { return cmp.Or(v.given, v) }

func (v *variable) hasGaps() bool { return v.column != nil && v.column.missing }

// element names element i, with the place in the data that it came from.
func (v *variable) element(i int) string {
	return model.WithPlace(model.ElementName(v.name, v.value.Array.Shape(), v.value.axes, i), v.place(i))
}

// place says where element i came from or, if it is computed, where its row is. It is "" if neither is known.
func (v *variable) place(i int) string {
	if v.column != nil && v.column.place(i) != "" {
		return v.column.place(i)
	}
	return v.value.rowPlace(i)
}

// flat returns the elements that v had when it was last whole, for every iteration of its region.
func (v *variable) flat() ad.Value { return v.value.Array.In(v.region.loop).Flat() }

func (v *variable) setFlat(flat ad.Value) {
	v.value.Array, v.patches = flat.Split(v.region.loop, v.value.Array.Shape()...), nil
}

// whole returns the value of a variable that no loop is logging.
func (v *variable) whole() value {
	if v.patches != nil {
		v.setFlat(v.patches.Whole())
	}
	return v.value
}

// A scope holds the variables of a block, a loop body, a branch or a function call.
type scope struct {
	parent    *scope
	variables []*variable // in the order of their first assignment
	byName    map[string]*variable
	sealed    bool // assignments do not reach the scopes around it
}

func (s *scope) nested() *scope { return &scope{parent: s} }

func (s *scope) add(v *variable) {
	if s.byName == nil {
		s.byName = map[string]*variable{}
	}
	if old := s.byName[v.name]; old != nil {
		s.variables = slices.DeleteFunc(s.variables, func(other *variable) bool { return other == old })
	}
	s.variables, s.byName[v.name] = append(s.variables, v), v
}

func (s *scope) find(name string) *variable {
	for ; s != nil; s = s.parent {
		if v := s.byName[name]; v != nil {
			return v
		}
	}
	return nil
}

// assignable returns the variable that an assignment to name changes, or nil if it makes a new one.
func (s *scope) assignable(name string) *variable {
	for ; s != nil; s = s.parent {
		if v := s.byName[name]; v != nil || s.sealed {
			return v
		}
	}
	return nil
}
