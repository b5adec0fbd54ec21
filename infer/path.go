package infer

import (
	"math"

	"github.com/mcl-lang/mcl/posterior"
)

// A path is the time that trajectories take: uniform within a share, jitter, of duration.
type path struct{ duration, jitter float64 }

// divide draws a duration, and cuts it into equal steps no longer than the chain's.
func (p path) divide(c *chain) (steps int, h float64) {
	duration := p.duration * (1 + p.jitter*(2*c.rng.Float64()-1))
	steps = int(min(math.Ceil(duration/c.step), float64(int(1)<<c.maxDepth)))
	return steps, min(duration/float64(steps), c.step)
}

// tunePath sets the target acceptance and the step for trajectories that are accepted or rejected
// whole, and returns their path. Where gradients are cheap it pays to reject less, and where
// draws are large to thin them, so that fewer are needed.
func (r *run) tunePath() (best path) {
	g, nutsStep, nutsTarget := r.geometry(), r.chains[0].step, r.target
	targets, thins, least := []float64{0.88, 0.94, 0.98}, []int{r.Thin}, math.Inf(1)
	if r.TargetAccept > 0 {
		targets = []float64{r.TargetAccept}
	}
	if r.autoThin && r.Draws == 0 && len(r.Names) > 4*watched {
		thins = []int{1, 2, 3}
	}
	for _, target := range targets {
		step := 1.15 * nutsStep * math.Sqrt((1-target)/(1-nutsTarget))
		for _, thin := range thins {
			if p := r.planPath(max(g.width, g.nutsTime/6), step, target, thin); p.work < least {
				best, least, r.target, r.expected, r.Thin = p.path, p.work, target, p.draws, thin
				r.setStep(min(step, r.chains[0].longestStep()))
			}
		}
	}
	return best
}

// stepCost returns the rough time of one step of one chain, in nanoseconds.
func (r *run) stepCost() float64 {
	gradient := 1000.0
	if target, ok := r.workers[0].target.(Costed); ok {
		gradient = target.Cost()
	}
	return gradient + 60 + 4*float64(r.dim)
}

// drawCost returns the time to keep, judge and write one draw, in steps.
func (r *run) drawCost() float64 { return 130 * float64(len(r.Names)+len(statistics)) / r.stepCost() }

// A plan is a path with the draws that each chain would need, and their cost in gradients.
type plan struct {
	path
	draws int
	work  float64
}

// planPath returns the path that would meet the goal with least work on a normal with
// standard deviations from 1 to width. A trajectory turns such a normal through an angle,
// whose cosine is the autocorrelation. Past a quarter turn that helps the ESS of
// means, and hurts that of squares, which R-hat also tests.
func (r *run) planPath(width, step, acceptance float64, thin int) plan {
	goal, drawCost, best := r.goal(), r.drawCost(), plan{work: math.Inf(1)}
	time := func(correlation float64) float64 {
		rho := math.Pow(1-acceptance+acceptance*correlation, float64(thin))
		return (1 + rho) / (1 - rho)
	}
	for _, jitter := range []float64{0.2, 0.5, 0.9} {
		for duration := 1.5; duration < 2.5*width; duration *= 1.05 {
			var needed float64
			for sd := width; sd > 0.9; sd /= 1.1 {
				angle := duration / sd
				ofMeans, ofSquares := time(math.Cos(angle)*sinc(jitter*angle)), time((1+math.Cos(2*angle)*sinc(2*jitter*angle))/2)
				needed = max(needed, goal.BulkESS*ofMeans/float64(r.Chains), r.drawsForRHat(goal, max(ofMeans, ofSquares)))
			}
			if work := needed * (float64(thin)*duration/step + drawCost); work < best.work {
				best = plan{path{duration, jitter}, int(min(needed, 1e9)), work}
			}
		}
	}
	return best
}

func sinc(x float64) float64 { return math.Sin(x) / x }

// drawsForRHat estimates the draws at which the worst R-hat meets the goal. Over half
// chains of n draws, R-hat² - 1 is (τ χ - 1) / n, with χ a chi-square over its degrees of freedom.
func (r *run) drawsForRHat(goal posterior.Goal, tau float64) float64 {
	chi := 1 + math.Sqrt(4*math.Log(float64(len(r.Names)+1))/float64(2*r.Chains-1))
	return 2 * (tau*chi - 1) / (goal.RHat*goal.RHat - 1)
}
