package mcl

import (
	"slices"
	"strings"

	"github.com/mcl-lang/mcl/posterior"
)

// schema returns the variables that a draw of the problem saves. The model gives their shapes, and names that hold
// their labels without quotes. Those that have no shape, which are imputed values, are read from their names.
func (p *Problem) schema() *posterior.Schema {
	names, shapes := p.problem.SavedNames(), p.problem.Shapes()
	read := posterior.ReadSchema(names)
	vars := slices.Clone(read.Vars())
	for i, v := range vars {
		shape, known := shapes[v.Name]
		if !known || v.Labels == nil {
			continue
		}
		var indices []string
		for _, name := range read.NamesOf(slices.Sorted(slices.Values(v.Columns))) {
			indices = append(indices, name[len(v.Name)+1:len(name)-1])
		}
		vars[i] = posterior.Var{Name: v.Name, Shape: shape, Labels: splitAxes(indices, shape)}
	}
	return posterior.NewSchema(vars...)
}

// splitAxes finds the labels of each axis that, joined by commas, give the indices of an array of that shape.
func splitAxes(indices []string, shape []int) [][]string {
	if len(shape) == 1 {
		return [][]string{indices}
	}
	first, stride := indices[0], len(indices)/shape[0]
	for cut := range len(first) {
		fits := first[cut] == ','
		var heads, tails []string
		for i := 0; i < len(indices) && fits; i += stride {
			var head string
			head, fits = strings.CutSuffix(indices[i], first[cut:])
			heads = append(heads, head)
		}
		for i := 0; i < stride && fits; i++ {
			var tail string
			tail, fits = strings.CutPrefix(indices[i], first[:cut+1])
			tails = append(tails, tail)
		}
		if !fits {
			continue
		}
		if rest := splitAxes(tails, shape[1:]); rest != nil {
			return append([][]string{heads}, rest...)
		}
	}
	return nil
}

// modelNames spells the columns of draws as the model does.
func (p *Problem) modelNames(columns []string) []string {
	schema, own := p.schema(), p.problem.SavedNames()
	spelling := map[string]string{}
	for i, name := range schema.For(own).Names() {
		spelling[name] = own[i]
	}
	names := slices.Clone(schema.For(columns).Names())
	for j, name := range names {
		if spelt, ok := spelling[name]; ok {
			names[j] = spelt
		}
	}
	return names
}
