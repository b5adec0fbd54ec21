// Package element picks among the names of saved elements, such as mu and theta[2].
package element

import (
	"fmt"
	"slices"
	"strings"

	"github.com/mcl-lang/mcl/lang"
)

// ArrayOf returns the name of the array that an element belongs to: theta for theta[2]. A scalar is its own array.
func ArrayOf(element string) string {
	name, _, _ := strings.Cut(element, "[")
	return name
}

// Select returns the elements that the names stand for, each once. A name is an element or a whole array.
func Select(elements []string, names ...string) (chosen []string, err error) {
	taken := map[string]bool{}
	for _, name := range names {
		found := false
		for _, element := range elements {
			if element != name && ArrayOf(element) != name {
				continue
			}
			if found = true; !taken[element] {
				chosen, taken[element] = append(chosen, element), true
			}
		}
		if !found {
			return nil, Unknown(name, nil, elements)
		}
	}
	return chosen, nil
}

// Unknown returns the error for a name that is none of the variables and none of their elements.
func Unknown(name string, variables, elements []string) error {
	if near := lang.Nearest(name, slices.Concat(variables, elements)); near != "" {
		return fmt.Errorf("there is no variable called %q: did you mean %q?", name, near)
	}
	return fmt.Errorf("there is no variable called %q: there are %q", name, variables[:min(len(variables), 20)])
}

// Saved returns the names without those of the sampler's own columns.
func Saved(names []string) []string {
	return slices.DeleteFunc(slices.Clone(names), func(name string) bool { return strings.HasSuffix(name, "__") })
}

// TopLevel returns at most so many elements, in their order. It takes scalars first, and then
// the shortest arrays. It leaves out the sampler's own columns.
func TopLevel(elements []string, most int) []string {
	elements = Saved(elements)
	sizes := map[string]int{}
	for _, name := range elements {
		sizes[ArrayOf(name)]++
	}
	bySize := slices.Clone(elements)
	slices.SortStableFunc(bySize, func(a, b string) int { return sizes[ArrayOf(a)] - sizes[ArrayOf(b)] })
	if len(bySize) > most {
		// A few elements of a long array say little, so they only stand in for lack of anything else.
		cut := ArrayOf(bySize[most])
		if first := slices.IndexFunc(bySize, func(name string) bool { return ArrayOf(name) == cut }); first >= 2 {
			most = first
		}
		bySize = bySize[:most]
	}
	return slices.DeleteFunc(elements, func(name string) bool { return !slices.Contains(bySize, name) })
}
