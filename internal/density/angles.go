package density

import (
	"maps"
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/mcl-lang/mcl/ad"
	"github.com/mcl-lang/mcl/infer/search"
	"github.com/mcl-lang/mcl/internal/model"
	"github.com/mcl-lang/mcl/stdlib"
)

// withAngles returns a plain space with a circle for each bounded parameter over whose range the density is periodic.
func (s *Space) withAngles() *Space {
	candidates := charts{}
	for _, p := range s.Model.Continuous() {
		if c, ok := s.circleOf(p); ok {
			candidates[p] = c
		}
	}
	if len(candidates) == 0 {
		return s
	}
	trial := s.recharted(candidates, asWritten)
	angles := maps.Clone(candidates)
	maps.DeleteFunc(angles, func(p *model.Var, _ chart) bool { return !trial.isPeriodic(p) })
	switch len(angles) {
	case 0:
		return s
	case len(candidates):
		return trial
	}
	return s.recharted(angles, asWritten)
}

// circleOf returns the range of a parameter, if that is fixed and something periodic reads it.
func (s *Space) circleOf(p *model.Var) (circle, bool) {
	low, high := p.Type.Limits()
	lo, hasLo := low.Float()
	hi, hasHi := high.Float()
	if p.Type.Form != stdlib.Elements || !hasLo || !hasHi || model.NotFinite(hi-lo) || p.Size() == 0 {
		return circle{}, false
	}
	isRead := ad.AnyDependsOn(s.phases(), p.Value) || slices.ContainsFunc(s.Model.Sites, func(site *model.Site) bool {
		return site.Dist != nil && site.Dist.Periodic && site.LogDensity.DependsOn(p.Value)
	})
	return circle{lo, hi - lo}, isRead
}

// isPeriodic reports whether a turn of a parameter leaves the density and its slopes as they were, at some points.
func (s *Space) isPeriodic(p *model.Var) bool {
	first, end := s.Range(slices.Index(s.Model.Parameters, p))
	points := s.genericPoints(ad.Lanes / 2)
	for _, x := range points {
		turned := slices.Clone(x)
		for i := first; i < end; i++ {
			turned[i] += 2 * math.Pi
		}
		points = append(points, turned)
	}
	logps, grads := s.evaluate(points)
	slope, mismatch := 0.0, 0.0
	for k := range ad.Lanes / 2 {
		if model.NotFinite(logps[k]) {
			continue
		}
		other := k + ad.Lanes/2
		slope = max(slope, floats.Norm(grads[k][first:end], 1))
		mismatch = max(mismatch, math.Abs(logps[k]-logps[other])-1e-12*math.Abs(logps[k]),
			floats.Distance(grads[k][first:end], grads[other][first:end], 1))
	}
	// A period may be typed as 6.28. The draws are exact even so, since a window only rearranges the range.
	const tolerance = 0.01
	return mismatch < tolerance*slope
}

// windows returns the charts of a sampler. Each angle is cut open where that is furthest from the peaks.
func (s *Space) windows(found *search.Map) charts {
	windows := maps.Clone(s.charts)
	for k, p := range s.Model.Parameters {
		c, ok := windows[p].(circle)
		if !ok {
			continue
		}
		var middles []float64
		for i := s.offsets[k]; i < s.offsets[k+1]; i++ {
			middles = append(middles, widestGap(found.Peaks, i)+math.Pi)
		}
		windows[p] = c.around(middles)
	}
	return windows
}

// widestGap returns the value of coordinate i, an angle, that lies furthest from those of the heavier peaks.
func widestGap(peaks []search.Peak, i int) (middle float64) {
	const heavier = 5 // in log mass
	var angles []float64
	for _, p := range peaks {
		if p.LogMass > peaks[0].LogMass-heavier {
			angles = append(angles, math.Remainder(p.X[i], 2*math.Pi))
		}
	}
	slices.Sort(angles)
	widest := 0.0
	for k, angle := range angles {
		next := angles[0] + 2*math.Pi
		if k+1 < len(angles) {
			next = angles[k+1]
		}
		if next-angle > widest {
			middle, widest = (angle+next)/2, next-angle
		}
	}
	return middle
}
