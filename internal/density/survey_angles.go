package density

import "github.com/mcl-lang/mcl/internal/model"

// An Angle is a parameter whose density is periodic over its range.
type Angle struct {
	*model.Var
	Lo, Period float64
}

// Angles returns those that were found, in the order of the parameters.
func (sv *Survey) Angles() (angles []Angle) {
	for _, p := range sv.Space.Model.Parameters {
		if w, ok := sv.Space.charts[p].(window); ok {
			angles = append(angles, Angle{p, w.lo, w.period})
		}
	}
	return angles
}
