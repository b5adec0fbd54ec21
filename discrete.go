package mcl

import (
	"slices"
	"strings"

	"github.com/mcl-lang/mcl/infer"
	"github.com/mcl-lang/mcl/internal/model"
)

// newTarget returns the space as one worker of package infer needs it.
func newTarget(space *model.Space, starts *model.Starts) infer.Target {
	if space.NeedsDiscreteTarget() {
		return space.NewDiscreteTarget(starts)
	}
	return space.NewTarget(starts)
}

// withDiscrete adds to the reason for a method what became of the discrete parameters.
func withDiscrete(reason string, space *model.Space) string {
	summed, visited := space.DiscreteParameters()
	clauses := []string{reason}
	if summed != nil {
		clauses = append(clauses, "summing out "+strings.Join(summed, ", "))
	}
	if visited != nil {
		clauses = append(clauses, "Gibbs steps for "+strings.Join(visited, ", "))
	}
	return strings.Join(slices.DeleteFunc(clauses, func(clause string) bool { return clause == "" }), "; ")
}
