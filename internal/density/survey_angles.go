package density

import "github.com/mcl-lang/mcl/posterior"

// Angles returns the ranges of the parameters that were found to be angles, by the names that their draws have.
func (sv *Survey) Angles() map[string]posterior.Circle {
	angles := map[string]posterior.Circle{}
	for p, c := range sv.Space.charts {
		if w, ok := c.(window); ok {
			angles[p.Layout().Name] = posterior.Circle{Lo: w.lo, Period: w.period}
		}
	}
	return angles
}
