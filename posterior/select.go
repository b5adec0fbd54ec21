package posterior

import (
	"slices"

	"github.com/mcl-lang/mcl/internal/element"
)

// Find returns the columns of a variable or of one element, and their shape. The columns are nil if there is no
// such name. An array of which only some elements are present is a list of those.
func (s *Schema) Find(name string) (columns, shape []int) {
	if column := slices.Index(s.names, name); column >= 0 {
		return []int{column}, nil
	}
	v, ok := s.Var(name)
	switch {
	case ok && v.Present == nil:
		return slices.Clone(v.Columns), slices.Clone(v.Shape)
	case ok:
		return slices.Sorted(slices.Values(v.Columns)), []int{v.Len()}
	}
	if column, ok := s.columnsByName()[name]; ok {
		return []int{column}, nil
	}
	return nil, nil
}

// Select returns the columns that the names stand for, each once. A name is an element, or a whole
// variable, whose columns come in their own order.
func (s *Schema) Select(names ...string) (chosen []int, err error) {
	taken := map[int]bool{}
	for _, name := range names {
		columns, _ := s.Find(name)
		if columns == nil {
			return nil, s.unknown(name)
		}
		slices.Sort(columns)
		for _, column := range columns {
			if !taken[column] {
				taken[column] = true
				chosen = append(chosen, column)
			}
		}
	}
	return chosen, nil
}

func (s *Schema) unknown(name string) error {
	var variables []string
	for _, v := range s.vars {
		variables = append(variables, v.Name)
	}
	return element.Unknown(name, variables, s.names)
}

// Elements returns the columns of all variables, which leaves out the sampler's own.
func (s *Schema) Elements() (columns []int) {
	for column, owner := range s.owners {
		if owner >= 0 {
			columns = append(columns, column)
		}
	}
	return columns
}

// NamesOf returns the names of some columns.
func (s *Schema) NamesOf(columns []int) []string {
	names := make([]string, len(columns))
	for i, column := range columns {
		names[i] = s.names[column]
	}
	return names
}

// TopLevel returns at most so many columns, in their order. It takes numbers first, and then the shortest arrays.
func (s *Schema) TopLevel(most int) (columns []int) {
	bySize := slices.SortedStableFunc(slices.Values(s.vars), func(a, b Var) int { return a.Len() - b.Len() })
	for _, v := range bySize {
		room := most - len(columns)
		if v.Len() <= room {
			columns = append(columns, v.Columns...)
			continue
		}
		// A few elements of a long array say little, so they only stand in for lack of anything else.
		if len(columns) < 2 {
			columns = append(columns, v.Columns[:room]...)
		}
		break
	}
	slices.Sort(columns)
	return columns
}

// Values returns a copy of the draws of a variable or of one element, in row-major order. The first axis runs over
// the draws, chain after chain, and the variable's own follow. The shape is nil if there is no such name.
func (d *Draws) Values(name string) (values []float64, shape []int) {
	columns, shape := d.Schema().Find(name)
	if columns == nil {
		return nil, nil
	}
	draws := len(d.Chains) * d.Len()
	values = make([]float64, 0, draws*len(columns))
	for chain := range d.Chains {
		values = d.appendColumns(values, chain, columns)
	}
	return values, append([]int{draws}, shape...)
}

// Select returns a copy of d with the sampler's own columns, and those others that keep accepts.
func (d *Draws) Select(keep func(name string) bool) *Draws {
	var columns []int
	for j, name := range d.Names {
		if isSamplerColumn(name) || keep(name) {
			columns = append(columns, j)
		}
	}
	return d.take(columns)
}

// take returns a copy of some columns.
func (d *Draws) take(columns []int) *Draws {
	taken := &Draws{Origins: d.Origins}
	for _, j := range columns {
		taken.Names = append(taken.Names, d.Names[j])
	}
	for chain := range d.Chains {
		rows := make([]float64, 0, d.Len()*len(columns))
		taken.Chains = append(taken.Chains, d.appendColumns(rows, chain, columns))
	}
	if d.schema != nil {
		taken.SetSchema(d.Schema())
	}
	return taken
}

// appendColumns appends some columns of a chain, row after row.
func (d *Draws) appendColumns(values []float64, chain int, columns []int) []float64 {
	for i := range d.Len() {
		row := d.Row(chain, i)
		for _, j := range columns {
			values = append(values, row[j])
		}
	}
	return values
}
