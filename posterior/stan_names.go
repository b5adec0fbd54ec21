package posterior

import (
	"regexp"
	"slices"
	"strconv"
	"strings"
)

// elementName names a column of a Stan file as CmdStan's stansummary and CmdStanPy do. Dots come before indices,
// and colons before the parts of a tuple: u.1:2.3 is u[1].2[3], and z.1.real is z[1,real].
func elementName(column string) string {
	parts := strings.Split(column, ":")
	for i, part := range parts {
		if array, index, ok := strings.Cut(part, "."); ok {
			parts[i] = array + "[" + strings.ReplaceAll(index, ".", ",") + "]"
		}
	}
	return strings.Join(parts, ".")
}

// structured matches what elementName makes of a part of a tuple or of a complex number, and
// columnOfStructured undoes that.
var (
	structured = regexp.MustCompile(
		`^\w+(((\[[\d,]+])?\.\d+)+(\[[\d,]+])?|((\[[\d,]+])?\.\d+)*\[(\d+,)*(real|imag)])$`)
	columnOfStructured = strings.NewReplacer(".", ":", "[", ".", ",", ".", "]", "")
)

// stanColumns returns each column's name in Stan's style, and the order in which Stan would write the saved ones.
func stanColumns(schema *Schema) (stan []string, order []int) {
	stan = slices.Clone(schema.names)
	isPlain := func(column int) bool { return !structured.MatchString(schema.names[column]) }
	for _, v := range schema.vars {
		if !slices.ContainsFunc(v.Columns, isPlain) {
			for _, column := range v.Columns {
				stan[column] = columnOfStructured.Replace(schema.names[column])
			}
			order = append(order, slices.Sorted(slices.Values(v.Columns))...)
			continue
		}
		reversed := map[int][]int{}
		for k, index := range stanIndices(v) {
			column := v.Columns[k]
			stan[column] = v.Name
			for _, i := range index {
				stan[column] += "." + strconv.Itoa(i)
			}
			slices.Reverse(index)
			reversed[column] = index
		}
		firstIndexFastest := func(a, b int) int { return slices.Compare(reversed[a], reversed[b]) }
		order = append(order, slices.SortedFunc(slices.Values(v.Columns), firstIndexFastest)...)
	}
	return stan, order
}

// stanIndices numbers the elements of a variable as Stan's readers need, without gaps: on each axis it counts only
// the positions that are present. Elements that then fill no grid are numbered as a list.
func stanIndices(v Var) [][]int {
	indices, cells := make([][]int, v.Len()), 1
	for k := range indices {
		indices[k] = v.Place(k)
	}
	for axis := range v.Shape {
		var present []int
		for _, index := range indices {
			present = append(present, index[axis])
		}
		slices.Sort(present)
		present = slices.Compact(present)
		for _, index := range indices {
			before, _ := slices.BinarySearch(present, index[axis])
			index[axis] = before + 1
		}
		cells *= len(present)
	}
	if cells != len(indices) {
		for k := range indices {
			indices[k] = []int{k + 1}
		}
	}
	return indices
}
