package density

import (
	"github.com/mcl-lang/mcl/ad"
	"github.com/mcl-lang/mcl/internal/model"
)

// LabelsAreOwn reports whether each element of a discrete parameter belongs to one observation, and is tied to no
// other element. The densities from [SumOutLabels] then multiply to that of several observations.
func LabelsAreOwn(m *model.Model, logDensities ad.Value) bool {
	for _, param := range m.Discrete() {
		if !logDensities.DependsOn(param.Value) {
			continue
		}
		l := newLabelling(m, param, logDensities)
		if len(l.independentGroups()) != 1 {
			return false
		}
		isRead := make([]bool, param.Size())
		for _, set := range l.reads[:logDensities.Size()] {
			for _, label := range l.Members(set) {
				if isRead[label] {
					return false
				}
				isRead[label] = true
			}
		}
	}
	return true
}
