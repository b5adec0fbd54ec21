package infer

import (
	"fmt"
	"math"
)

// A geometry is what warm-up has learnt of the whitened posterior.
type geometry struct {
	width    float64 // the greatest standard deviation
	nutsTime float64 // the mean duration of a NUTS trajectory
}

func (w *warmup) geometry(shared tuning) geometry {
	return geometry{w.widest(), shared.step * w.last.trajectory()}
}

// tuneAuto has the chains jump if the map calls for it.
func (w *warmup) tuneAuto(t tuning) tuning {
	if w.set.needsJumps() {
		if tempered, ok := w.temper(t, 0); ok {
			tempered.reason = "the mass has no one compact peak"
			if rivals := len(w.set.rivals(jumpShare)); rivals > 0 {
				tempered.reason = fmt.Sprintf("the posterior has %d peaks, which the chains jump between", rivals+1)
			}
			return tempered
		}
	}
	return w.tuneLocal(t)
}

// tuneLocal takes HMC in place of NUTS where whitening has left one duration that suits the whole posterior.
// A wall, such as the likelihood of a uniform sets, ends trajectories at any step, but costs a random walk only a
// rejection.
func (w *warmup) tuneLocal(t tuning) tuning {
	switch g := w.geometry(t); {
	case w.set.gradientFree:
		if tempered, ok := w.temperIfSmall(t); ok {
			return tempered
		}
		t.method, t.reason = metropolisMethod, "the density jumps or has no gradient"
	case w.last.walled() > mostWalled && w.set.dim <= denseDim:
		t.method, t.reason = metropolisMethod, "the density falls to zero at a wall that no declared bound marks"
		w.allow(wallWarmup)
		w.adaptWithoutGradients()
		t = w.present(t)
	case g.width < widestForHMC && g.nutsTime < longDuration:
		t.method, t.reason = hmcMethod, "the whitened posterior is near enough to normal for one path length to suit it"
	default:
		if tempered, ok := w.temperIfSmall(t); ok {
			return tempered
		}
		t.method, t.reason = nutsMethod, "the posterior needs paths of different lengths"
	}
	return methodNamed(t.method).tune(w, t)
}

func (w *warmup) temperIfSmall(t tuning) (_ tuning, ok bool) {
	if !w.set.isSmall() {
		return t, false
	}
	t.reason = "the posterior is far from normal"
	return w.temper(t, usefulEfficiency)
}

// widest returns the greatest standard deviation of the history along any of the
// target's coordinates, relative to what the metric expects, less what chance explains.
func (w *warmup) widest() float64 {
	m, n, widest := w.set.metric, len(w.history)*Lanes, 1.0
	chance := 1 + math.Sqrt(math.Log(float64(w.set.dim))/float64(n))
	series := make([]float64, n)
	for i := range w.set.dim {
		expected := 1.0
		for j, s := range m.stretches {
			expected += (s*s - 1) * m.directions.row(j)[i] * m.directions.row(j)[i]
		}
		coordinate(series, w.history, i, batch.points)
		_, sd := centre(series)
		widest = max(widest, sd/m.scale[i]/math.Sqrt(expected)/chance)
	}
	return widest
}
