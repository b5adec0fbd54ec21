package density

import (
	"context"
	"math"
	"slices"

	"gonum.org/v1/gonum/mat"

	"github.com/mcl-lang/mcl/ad"
	"github.com/mcl-lang/mcl/infer/search"
	"github.com/mcl-lang/mcl/internal/model"
	"github.com/mcl-lang/mcl/stdlib"
)

const (
	// mostToggled bounds the coordinates that one element may move.
	mostToggled = 8
	// mostMeetings bounds the elements, of both kinds, among which toggles are looked for.
	mostMeetings = 4000
)

// findToggles pairs each two-valued element with the coordinates that the graph combines with it, and
// with no other discrete element, before it combines them with several.
func (s *Space) findToggles() (toggles []toggle) {
	states := len(s.state.lo)
	if states == 0 || s.dim == 0 || states+s.dim > mostMeetings {
		return nil
	}
	inputs, coordinates := model.Values(s.Model.Discrete()), []int(nil)
	for k, p := range s.Model.Parameters {
		if !p.Type.Discrete && p.Type.Form == stdlib.Elements && s.charts[p] == nil {
			inputs = append(inputs, p.Value)
			for i := s.offsets[k]; i < s.offsets[k+1]; i++ {
				coordinates = append(coordinates, i)
			}
		}
	}
	const none, several = -1, -2
	partners := slices.Repeat([]int{none}, len(coordinates))
	for _, members := range ad.NewDependence(model.LogDensities(s.Model.Sites), inputs).Meetings() {
		element := int(members[0])
		if element >= states || int(members[1]) < states {
			continue
		}
		for _, member := range members[1:] {
			if partner := &partners[int(member)-states]; *partner == none || *partner == element {
				*partner = element
			} else {
				*partner = several
			}
		}
	}
	counts := map[int]int{}
	for k, element := range partners {
		if counts[element]++; element >= 0 && s.state.hi[element] == s.state.lo[element]+s.state.step[element] {
			toggles = append(toggles, toggle{element: element, coordinate: coordinates[k], high: s.state.hi[element]})
		}
	}
	return slices.DeleteFunc(toggles, func(t toggle) bool { return counts[t.element] > mostToggled })
}

// placeToggles finds where each coordinate lies with all toggles low, and with all high. It leaves the survey
// holding them high, and returns those that make a difference.
func (sv *Survey) placeToggles(ctx context.Context, t terrain, o SurveyOptions) []toggle {
	toggles := t.findToggles()
	if toggles == nil {
		return nil
	}
	held := slices.Clone(sv.held)
	var high search.Peak
	for side, values := range [][]float64{t.state.lo, t.state.hi} {
		for _, own := range toggles {
			held[own.element] = values[own.element]
		}
		peaks := search.Find(ctx, t.problemAt(slices.Clone(held), o)).Peaks
		if peaks == nil {
			return nil
		}
		high = peaks[0]
		for k := range toggles {
			i := toggles[k].coordinate
			toggles[k].loc[side], toggles[k].scale[side] = peaks[0].X[i], peaks[0].SD(i)
		}
	}
	toggles = slices.DeleteFunc(toggles, func(t toggle) bool {
		narrow, wide := min(t.scale[0], t.scale[1]), max(t.scale[0], t.scale[1])
		return !(narrow > 0) || wide < 2*narrow && math.Abs(t.loc[0]-t.loc[1]) < wide
	})
	if len(toggles) > 0 {
		sv.held = held
		t.fitDrags(toggles, high)
	}
	return toggles
}

// fitDrags regresses the other concave coordinates on the toggled ones, under the peak at which all are high.
func (t terrain) fitDrags(toggles []toggle, high search.Peak) {
	if high.Root == nil {
		return
	}
	root := mat.NewDense(t.dim, t.dim, slices.Concat(high.Root...))
	toggled := mat.NewDense(t.dim, len(toggles), nil)
	for k, own := range toggles {
		toggled.SetCol(k, mat.Col(nil, own.coordinate, root))
		toggles[k].drags = map[int]float64{}
	}
	for i, axis := range t.problem.Axes {
		var slopes mat.VecDense
		isToggled := slices.ContainsFunc(toggles, func(own toggle) bool { return own.coordinate == i })
		if axis.Kind != search.Concave || isToggled || slopes.SolveVec(toggled, root.ColView(i)) != nil {
			continue
		}
		for k, own := range toggles {
			if slope := slopes.AtVec(k); math.Abs(slope*own.loc[1])+math.Abs(slope*own.scale[1]) > high.Spreads[i] {
				own.drags[i] = slope
			}
		}
	}
}

// unsummed returns the space in which chains visit all discrete values, if some that are summed out here are toggles.
// Each of those doubles the peaks of the sum, which soon are too many for a mixture.
func (s *Space) unsummed() *Space {
	if len(s.Summed()) == 0 {
		return nil
	}
	visited := &Space{Model: withBounds(s.Written), Written: s.Written}
	if visited.build(partlyCentred) != nil || visited.findToggles() == nil {
		return nil
	}
	return visited
}
