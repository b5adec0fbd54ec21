package posterior

import (
	"slices"
	"strconv"

	"github.com/mcl-lang/mcl/internal/element"
)

// A Var is one variable of a [Schema]: a number, or an array of them.
type Var struct {
	Name string
	// Shape is empty for a number.
	Shape []int
	// Labels has those of each axis. Where it has none, the positions are numbered from 1.
	Labels [][]string
	// Circle is the range of its elements, if they are angles.
	Circle Circle
	// Present lists the row-major positions, from 0, of the elements that have a column. It is nil if all do.
	Present []int
	// Columns has the column of each element that is present. A schema fills it in.
	Columns []int
}

// Size returns the number of elements in the variable's shape, present or not.
func (v Var) Size() int {
	size := 1
	for _, length := range v.Shape {
		size *= length
	}
	return size
}

// Len returns the number of elements that are present.
func (v Var) Len() int {
	if v.Present == nil {
		return v.Size()
	}
	return len(v.Present)
}

// position returns the row-major position of the kth element that is present.
func (v Var) position(k int) int {
	if v.Present == nil {
		return k
	}
	return v.Present[k]
}

// Place returns where on each axis, from 0, the kth element that is present lies.
func (v Var) Place(k int) []int {
	place, position := make([]int, len(v.Shape)), v.position(k)
	for axis, length := range slices.Backward(v.Shape) {
		place[axis] = position % length
		position /= length
	}
	return place
}

// Index returns the label on each axis of the kth element that is present.
func (v Var) Index(k int) []string {
	index := make([]string, len(v.Shape))
	for axis, i := range v.Place(k) {
		if axis < len(v.Labels) && v.Labels[axis] != nil {
			index[axis] = v.Labels[axis][i]
		} else {
			index[axis] = strconv.Itoa(i + 1)
		}
	}
	return index
}

// A Schema says which variables some columns hold. The sampler's own columns belong to none.
// It is immutable, and so must be what its methods return.
type Schema struct {
	names []string
	vars  []Var
	// owners has for each column the index of its variable, or -1.
	owners []int
}

// NewSchema lays variables out one after another, and names their elements. It ignores their Columns.
func NewSchema(vars ...Var) *Schema {
	var names []string
	vars = slices.Clone(vars)
	for i := range vars {
		v := &vars[i]
		v.Columns = make([]int, v.Len())
		for k := range v.Columns {
			v.Columns[k] = len(names)
			names = append(names, element.Name(v.Name, v.Index(k)))
		}
	}
	return assemble(names, vars)
}

// assemble makes a schema of the variables that have columns, in the order of those.
func assemble(names []string, vars []Var) *Schema {
	vars = slices.DeleteFunc(vars, func(v Var) bool { return len(v.Columns) == 0 })
	slices.SortStableFunc(vars, func(a, b Var) int { return a.Columns[0] - b.Columns[0] })
	s := &Schema{names: names, vars: vars, owners: slices.Repeat([]int{-1}, len(names))}
	for i, v := range vars {
		if v.inOrder() {
			vars[i].Present = nil
		}
		for _, column := range v.Columns {
			s.owners[column] = i
		}
	}
	return s
}

// inOrder reports whether all elements are present, in row-major order.
func (v Var) inOrder() bool { return v.Len() == v.Size() && slices.IsSorted(v.Present) }

// Names returns the name of each column.
func (s *Schema) Names() []string { return slices.Clip(s.names) }

// Vars returns the variables, in the order of their columns.
func (s *Schema) Vars() []Var { return slices.Clip(s.vars) }

// Var returns the variable of that name.
func (s *Schema) Var(name string) (v Var, ok bool) {
	i := slices.IndexFunc(s.vars, func(v Var) bool { return v.Name == name })
	if i < 0 {
		return Var{}, false
	}
	return s.vars[i], true
}

// VarOf returns the variable that a column belongs to. For one of the sampler's own, that is a number of its name.
func (s *Schema) VarOf(column int) Var {
	if s.owners[column] < 0 {
		return Var{Name: s.names[column], Columns: []int{column}}
	}
	return s.vars[s.owners[column]]
}

// For returns the schema of other columns: some of those of s, in any order, and any more.
// An element whose name lacks its quotes is given them. A nil schema knows no names.
func (s *Schema) For(names []string) *Schema {
	if s == nil {
		return ReadSchema(names)
	}
	if slices.Equal(names, s.names) {
		return s
	}
	names = slices.Clone(names)
	moved := slices.Repeat([]int{-1}, len(s.names))
	var others []int
	columnOf := s.columnsByName()
	for j, name := range names {
		if old, known := columnOf[name]; known && s.owners[old] >= 0 && moved[old] < 0 {
			moved[old], names[j] = j, s.names[old]
		} else {
			others = append(others, j)
		}
	}
	vars := readVars(names, others)
	for _, v := range s.vars {
		part := Var{Name: v.Name, Shape: v.Shape, Labels: v.Labels, Circle: v.Circle}
		for k, old := range v.Columns {
			if moved[old] >= 0 {
				part.Present = append(part.Present, v.position(k))
				part.Columns = append(part.Columns, moved[old])
			}
		}
		vars = append(vars, part)
	}
	return assemble(names, vars)
}

// columnsByName finds a column by its name, and by that name without quotes if no other has it too.
func (s *Schema) columnsByName() map[string]int {
	columnOf, uses := make(map[string]int, len(s.names)), map[string]int{}
	for _, v := range s.vars {
		if v.Labels == nil {
			continue
		}
		for k, column := range v.Columns {
			if unquoted := element.Unquoted(v.Name, v.Index(k)); unquoted != s.names[column] {
				columnOf[unquoted] = column
				uses[unquoted]++
			}
		}
	}
	for name, count := range uses {
		if count > 1 {
			delete(columnOf, name)
		}
	}
	for column, name := range slices.Backward(s.names) {
		columnOf[name] = column
	}
	return columnOf
}

// Schema returns the variables that d holds. Unless it was given them, they are read from its Names.
func (d *Draws) Schema() *Schema {
	if d.schema == nil || !slices.Equal(d.Names, d.schema.names) { // Names is the caller's to change
		return ReadSchema(d.Names)
	}
	return d.schema
}

// SetSchema tells d of its variables, as [Schema.For] finds them among its Names.
func (d *Draws) SetSchema(s *Schema) {
	d.schema = s.For(d.Names)
	d.Names = slices.Clone(d.schema.names)
}
