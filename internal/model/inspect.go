package model

import "slices"

// A Variable is a named array of data.
type Variable struct {
	Name string
	Array
	// Labels is set for an index, whose values are positions in it, from 1.
	Labels []string
}

func variableOf(v *variable) Variable {
	own := *v
	x := own.whole()
	result := Variable{Name: v.name, Array: Array{slices.Clone(x.Array.Shape()), slices.Clone(x.Array.Floats())}}
	if x.levels != nil {
		result.Labels = slices.Clone(x.levels.labels)
	}
	return result
}

// Data returns a copy of what the data block holds under a name.
func (p *Problem) Data(name string) (v Variable, ok bool) {
	if found := p.data.byName[name]; found != nil && found.value.Array.Valid() {
		return variableOf(found), true
	}
	return v, false
}

// SavedNames returns the names of the elements that are kept with each draw.
func (p *Problem) SavedNames() (names []string) {
	for _, s := range p.saved {
		names = append(names, s.elementNames()...)
	}
	return names
}
