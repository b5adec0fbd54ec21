// Package element spells and reads the names of saved elements, such as mu and theta[2].
package element

import (
	"fmt"
	"slices"

	"github.com/mcl-lang/mcl/lang"
)

// Unknown returns the error for a name that is none of the variables and none of their elements.
func Unknown(name string, variables, elements []string) error {
	if near := lang.Nearest(name, slices.Concat(variables, elements)); near != "" {
		return fmt.Errorf("there is no variable called %q: did you mean %q?", name, near)
	}
	return fmt.Errorf("there is no variable called %q: there are %q", name, variables[:min(len(variables), 20)])
}
