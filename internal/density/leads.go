package density

import (
	"context"
	"slices"

	"github.com/mcl-lang/mcl/infer/search"
)

// A sum over discrete values can have a peak for each of their combinations. Worse, the branch in which a part of the
// model is off is a floor that hides the slopes of the others. So the combinations are searched one by one.

const (
	// Up to fewStates get a whole search each. More than that get a glance, and only if they switch parameters.
	fewStates = 4
	// Each gives its best summits.
	leadsPerState = 2
)

// leads returns the summits that the density has with its summed discrete parameters held. It also returns the
// coordinates that those switch, if their combinations are too many to try.
func (t terrain) leads(ctx context.Context, o SurveyOptions) (points [][]float64, untried []int) {
	if len(t.Summed()) == 0 || len(t.state.lo) > 0 || t.collapse != nil {
		return nil, nil
	}
	visited := &Space{Model: withBounds(t.Written), Written: t.Written, charts: t.charts}
	if visited.build(asWritten) != nil {
		return nil, nil
	}
	states := visited.allStates(fewStates)
	if states == nil {
		toggles := visited.findToggles()
		if toggles == nil {
			return nil, nil
		}
		if states = visited.allStates(mostJointStates); states == nil {
			states = [][]float64{visited.state.lo, visited.state.hi}
			for _, own := range toggles {
				untried = append(untried, own.coordinate)
			}
		}
	}
	held := terrain{Space: visited, problem: visited.describe(visited.Model.Sites)}
	for _, state := range states {
		var summits []search.Summit
		if len(states) <= fewStates {
			summits, _ = search.Summits(ctx, held.problemAt(state, o))
		} else {
			summits = search.Glance(ctx, held.problemAt(state, o))
		}
		for _, summit := range summits[:min(len(summits), leadsPerState)] {
			points = append(points, summit.X)
		}
	}
	return points, untried
}

// allStates lists the combinations of the discrete elements, or nil if there are more than most.
func (s *Space) allStates(most int) [][]float64 {
	states := [][]float64{nil}
	for i, lo := range s.state.lo {
		var longer [][]float64
		for _, state := range states {
			for value := lo; value <= s.state.hi[i]; value += max(s.state.step[i], 1) {
				if len(longer) == most {
					return nil
				}
				longer = append(longer, append(slices.Clone(state), value))
			}
		}
		states = longer
	}
	return states
}
