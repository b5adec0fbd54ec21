package posterior

import "strings"

// Selects reports whether a name, be it an element's or an array's, covers the named column.
func Selects(name, column string) bool {
	rest, ok := strings.CutPrefix(column, name)
	return ok && (rest == "" || rest[0] == '[')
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
	taken, length := &Draws{Origins: d.Origins}, d.Len()
	for _, j := range columns {
		taken.Names = append(taken.Names, d.Names[j])
	}
	for c := range d.Chains {
		rows := make([]float64, 0, length*len(columns))
		for i := range length {
			row := d.Row(c, i)
			for _, j := range columns {
				rows = append(rows, row[j])
			}
		}
		taken.Chains = append(taken.Chains, rows)
	}
	return taken
}
