package infer

import (
	"math"
)

// A geometry is what warm-up has learnt of the whitened posterior.
type geometry struct {
	width    float64 // the greatest standard deviation
	nutsTime float64 // the mean duration of a NUTS trajectory
}

func (r *run) geometry() geometry {
	return geometry{r.widest(), r.chains[0].step * r.last.trajectory()}
}

// tuneAuto takes HMC in place of NUTS where whitening has left one duration that suits the whole posterior.
// A wall, such as the likelihood of a uniform sets, ends trajectories at any step, but costs a random walk only a rejection.
func (r *run) tuneAuto() {
	switch g := r.geometry(); {
	case r.last.walled() > 0.1 && r.dim <= denseDim:
		r.method, r.reason = "metropolis", "the density falls to zero at a wall that no declared bound marks"
		r.limit = max(r.limit, r.draws+200)
		r.wander()
		r.tuneMetropolis()
	case g.width < 3 && g.nutsTime < longDuration:
		r.method, r.reason = "hmc", "the whitened posterior is near enough to normal for one path length to suit it"
		r.tuneHMC()
	default:
		r.method, r.reason = "nuts", "the posterior needs paths of different lengths"
		r.settleStep()
	}
}

func (r *run) mayLeaveHMC() bool { return r.method == "hmc" && r.Method == "auto" }

// leaveHMC goes back to NUTS, and warms up for longer, since the posterior is harder than it seemed.
func (r *run) leaveHMC() {
	r.method, r.reason, r.expected = "nuts", "paths of one length were tried, and did not serve", 0
	r.setKernel(func() kernel { return &nuts{} })
	r.limit = max(r.limit, r.draws+30)
	r.refine(30)
	r.settleStep()
}

// widest returns the greatest standard deviation of the history along any of the
// target's coordinates, relative to what the metric expects, less what chance explains.
func (w *warmup) widest() float64 {
	m, n, widest := w.metric, len(w.history)*Lanes, 1.0
	series := make([]float64, n)
	for i := range w.dim {
		expected := 1.0
		for j, s := range m.stretches {
			expected += (s*s - 1) * m.directions.row(j)[i] * m.directions.row(j)[i]
		}
		coordinate(series, w.history, i, batch.points)
		_, sd := centre(series)
		widest = max(widest, sd/m.scale[i]/math.Sqrt(expected)/(1+math.Sqrt(math.Log(float64(w.dim))/float64(n))))
	}
	return widest
}
