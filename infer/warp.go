package infer

import (
	"cmp"
	"math"
	"slices"
)

// A warp takes the skew out of one whitened coordinate. The log of a scale that may be
// near 0 has a long tail on one side and a wall on the other, which no step size suits.
// The sampler moves in y, and the metric gets shift + scale (y + skew √(1 + y²)): a
// hyperbola, whose slope runs from 1 - skew in one tail to 1 + skew in the other.
type warp struct {
	coordinate         int
	shift, scale, skew float64
}

// bend returns the image of y, and the first two derivatives of the hyperbola.
func (w warp) bend(y float64) (v, slope, curvature float64) {
	root := math.Sqrt(1 + y*y)
	inverse := 1 / root
	return w.shift + w.scale*(y+w.skew*root), 1 + w.skew*y*inverse, w.skew * inverse * inverse * inverse
}

func (w warp) unbend(v float64) float64 {
	u, k := (v-w.shift)/w.scale, 1-w.skew*w.skew
	return (u - w.skew*math.Sqrt(u*u+k)) / k
}

// pull returns the gradient by y, the Jacobian's included, from that by the image.
func (w warp) pull(g, slope, curvature float64) float64 { return g*w.scale*slope + curvature/slope }

// bendAll applies the warps to a worker's y.
func (w *worker) bendAll() {
	for k, warp := range w.warps {
		y := w.y[warp.coordinate*Lanes:][:Lanes]
		for l := range y {
			y[l], w.slopes[k][l], w.curvatures[k][l] = warp.bend(y[l])
		}
	}
}

// pullAll adds the warps' part to the log densities and gradients of the points last bent.
func (w *worker) pullAll() {
	for l := 0; l < Lanes && len(w.warps) > 0; l++ {
		jacobian := 1.0
		for k, warp := range w.warps {
			g := &w.gradY[warp.coordinate*Lanes+l]
			*g, jacobian = warp.pull(*g, w.slopes[k][l], w.curvatures[k][l]), jacobian*w.slopes[k][l]
		}
		w.logp[l] += math.Log(jacobian)
	}
}

// unskew warps the coordinates for which that lowers the Fisher divergence of the history by more than chance would.
func (w *warmup) unskew() {
	whitened := make([]batch, len(w.history))
	w.set.share(len(whitened), func(wk *worker, i int) {
		copy(wk.x, w.history[i].x)
		copy(wk.gradX, w.history[i].grad)
		wk.run(wk.toY)
		wk.run(wk.gradToY)
		whitened[i] = batch{x: slices.Clone(wk.y), grad: slices.Clone(wk.gradY)}
	})
	type candidate struct {
		warp
		gain float64
	}
	var candidates []candidate
	v, g := make([]float64, len(whitened)*Lanes), make([]float64, len(whitened)*Lanes)
	for i := range w.set.dim {
		coordinate(v, whitened, i, batch.points)
		coordinate(g, whitened, i, batch.gradients)
		if best, gain := fitWarp(v, g); gain > leastWarpGain {
			best.coordinate = i
			candidates = append(candidates, candidate{best, gain})
		}
	}
	if candidates == nil {
		return
	}
	slices.SortStableFunc(candidates, func(a, b candidate) int { return cmp.Compare(b.gain, a.gain) })
	var warps []warp
	for _, c := range candidates[:min(len(candidates), mostWarps)] {
		warps = append(warps, c.warp)
	}
	w.set.setWarps(warps)
}

func (set *chainSet) setWarps(warps []warp) {
	m := *set.metric
	m.warps = warps
	set.place(&m, set.positions())
}

// fitWarp returns the best warp for one coordinate's points and gradients, and what it gains.
func fitWarp(v, g []float64) (best warp, gain float64) {
	// For a normal, g is uncorrelated with v², and a skew shows as a significant correlation.
	n := float64(len(v))
	var lean, noise float64
	for k := range v {
		term := (g[k] + v[k]) * (v[k]*v[k] - 1)
		lean, noise = lean+term, noise+term*term
	}
	if lean*lean < 3*noise || lean*lean < 0.01*n*n {
		return best, 0
	}
	y, gy := make([]float64, len(v)), make([]float64, len(v))
	divergence := func(w warp) (total float64) {
		for k := range v {
			y[k] = w.unbend(v[k])
			_, slope, curvature := w.bend(y[k])
			gy[k] = w.pull(g[k], slope, curvature)
			total += (y[k] + gy[k]) * (y[k] + gy[k]) / n
		}
		return total
	}
	plain := divergence(warp{scale: 1})
	for skew := 0.15; skew < 0.65; skew += 0.15 {
		w := warp{scale: 1, skew: math.Copysign(skew, lean)}
		w.shift = -w.skew
		// Two rounds of the diagonal metric's rule settle the shift and the scale.
		for range 2 {
			divergence(w)
			meanY, sdY := centre(y)
			meanG, sdG := centre(gy)
			w.shift += w.scale * (meanY + sdY/sdG*meanG) / 2
			w.scale *= math.Sqrt(sdY / sdG)
		}
		if lower := plain - divergence(w); lower > gain {
			best, gain = w, lower
		} else {
			break
		}
	}
	return best, gain
}
