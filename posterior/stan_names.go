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
func stanColumns(names []string) (stan []string, order []int) {
	var arrays []string
	members := map[string][]int{}
	for j, name := range names {
		array, _, _ := strings.Cut(name, "[")
		if structured.MatchString(name) {
			array, _, _ = strings.Cut(array, ".")
		}
		if isSamplerColumn(name) {
			continue
		}
		if members[array] == nil {
			arrays = append(arrays, array)
		}
		members[array] = append(members[array], j)
	}
	stan = slices.Clone(names)
	for _, array := range arrays {
		columns := members[array]
		if !slices.ContainsFunc(columns, func(j int) bool { return !structured.MatchString(names[j]) }) {
			for _, j := range columns {
				stan[j] = columnOfStructured.Replace(names[j])
			}
			order = append(order, columns...)
			continue
		}
		if names[columns[0]] == array {
			order = append(order, columns...)
			continue
		}
		indices := make([][]string, len(columns))
		for i, j := range columns {
			indices[i] = strings.Split(strings.TrimSuffix(strings.TrimPrefix(names[j], array+"["), "]"), ",")
		}
		places, sorted := gridPlaces(indices), make([]int, len(columns))
		for i, j := range columns {
			stan[j], sorted[i] = array, i
			for _, n := range places[i] {
				stan[j] += "." + strconv.Itoa(n)
			}
			slices.Reverse(places[i])
		}
		slices.SortFunc(sorted, func(a, b int) int { return slices.Compare(places[a], places[b]) })
		for _, i := range sorted {
			order = append(order, columns[i])
		}
	}
	return stan, order
}

// gridPlaces numbers the indices on each axis from 1, in the order that they appear.
// Elements that fill no grid, as when labels hold commas, are numbered as a list.
func gridPlaces(indices [][]string) [][]int {
	places, cells := make([][]int, len(indices)), 1
	if !slices.ContainsFunc(indices, func(index []string) bool { return len(index) != len(indices[0]) }) {
		for axis := range indices[0] {
			seen := map[string]int{}
			for i, index := range indices {
				if seen[index[axis]] == 0 {
					seen[index[axis]] = len(seen) + 1
				}
				places[i] = append(places[i], seen[index[axis]])
			}
			cells = min(cells*len(seen), len(indices)+1)
		}
	}
	// What follows a comma and a space is the rest of a label, even if all labels end alike.
	spaced := slices.ContainsFunc(indices[0], func(part string) bool { return strings.HasPrefix(part, " ") })
	if cells != len(indices) || spaced {
		for i := range places {
			places[i] = []int{i + 1}
		}
	}
	return places
}
