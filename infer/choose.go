package infer

import (
	"cmp"
	"math"

	"github.com/mcl-lang/mcl/posterior"
)

// chooseKernel takes HMC in place of NUTS where whitening has left one duration that suits
// the whole posterior. On a standard normal the trajectories of NUTS last about 5.
func (r *run) chooseKernel() {
	_, sound := r.sort()
	step, sum := r.last.pooledStep(sound), r.last.totals()
	width, nutsTime := r.widest(), step*float64(sum.steps)/float64(sum.draws)
	traceChoice(r, width, nutsTime)
	r.setStep(step)
	for _, c := range r.chains {
		c.maxDepth = maxDepth
	}
	if r.Method == "hmc" || r.Method == "auto" && !r.leftHMC && width < tune("widest", 3) && nutsTime < tune("nutsTime", 8) {
		r.method, r.target = "hmc", cmp.Or(r.TargetAccept, tune("hmcAccept", 0.9))
		var best path
		best, r.expected = r.bestPath(max(width, nutsTime/6), step)
		for _, c := range r.chains {
			c.kernel, c.step = &hmc{path: best}, step*tune("hmcStep", 0.85)
		}
	}
	r.settleStep()
}

func (r *run) mayLeaveHMC() bool { return r.method == "hmc" && r.Method == "auto" }

// leaveHMC goes back to NUTS, and warms up for longer, since the posterior is harder than it seemed.
func (r *run) leaveHMC() {
	r.abandon()
	r.method, r.leftHMC, r.expected = "nuts", true, 0
	for _, c := range r.chains {
		c.kernel = &nuts{}
	}
	r.refine(30)
	r.chooseKernel()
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
		for b, points := range w.history {
			copy(series[b*Lanes:], points.x[i*Lanes:][:Lanes])
		}
		_, sd := centre(series)
		widest = max(widest, sd/m.scale[i]/math.Sqrt(expected)/(1+math.Sqrt(math.Log(float64(w.dim))/float64(n))))
	}
	return widest
}

// bestPath returns the path that would meet the goal with least work on a normal with
// standard deviations from 1 to width, and the draws that each chain would need. A trajectory
// turns such a normal through an angle, whose cosine is the autocorrelation. Past a
// quarter turn that helps the ESS of means, and hurts that of squares, which R-hat also tests.
func (r *run) bestPath(width, step float64) (best path, draws int) {
	goal, least := r.goal(), math.Inf(1)
	for _, jitter := range []float64{0.25, 0.5, 0.9} {
		for duration := 1.5; duration < 2.5*width; duration *= 1.05 {
			var needed float64
			for sd := width; sd > 0.9; sd /= 1.1 {
				angle := duration / sd
				ofMeans := r.autocorrelationTime(math.Cos(angle) * sinc(jitter*angle))
				ofSquares := r.autocorrelationTime((1 + math.Cos(2*angle)*sinc(2*jitter*angle)) / 2)
				needed = max(needed, goal.BulkESS*ofMeans/float64(r.Chains), r.drawsForRHat(goal, max(ofMeans, ofSquares)))
			}
			// Keeping and judging a draw costs about as much as a few gradients.
			if work := needed * (duration/step + tune("overhead", 2)); work < least {
				least, best, draws = work, path{duration, jitter}, int(min(needed, 1e9))
			}
		}
	}
	return best, draws
}

func sinc(x float64) float64 { return math.Sin(x) / x }

// autocorrelationTime is that of a chain whose accepted moves have the given correlation.
func (r *run) autocorrelationTime(correlation float64) float64 {
	rho := 1 - r.target + r.target*correlation
	return (1 + rho) / (1 - rho)
}

// drawsForRHat estimates the draws at which the worst R-hat meets the goal. Over half
// chains of n draws, R-hat² - 1 is (τ χ - 1) / n, with χ a chi-square over its degrees of freedom.
func (r *run) drawsForRHat(goal posterior.Goal, tau float64) float64 {
	chi := 1 + math.Sqrt(4*math.Log(float64(len(r.Names)+1))/float64(2*r.Chains-1))
	return 2 * (tau*chi - 1) / (goal.RHat*goal.RHat - 1)
}
