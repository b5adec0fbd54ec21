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

// tunePath plans trajectories that are accepted or rejected whole: their path, their step and their acceptance.
// Where gradients are cheap it pays to reject less, and where draws are large to thin them, so that fewer are needed.
func (w *warmup) tunePath(shared tuning) tuning {
	o, g, nutsAcceptance := w.options, w.geometry(shared), w.acceptance
	acceptances, thins := []float64{0.88, 0.94, 0.98}, []int{o.Thin}
	if o.TargetAccept > 0 {
		acceptances = []float64{o.TargetAccept}
	}
	if o.autoThin && o.Draws == 0 && len(o.Names) > 4*watched {
		thins = []int{1, 2, 3}
	}
	model := pathModel{
		width: max(g.width, g.nutsTime/6), goal: o.StoppingRule().Goal, chains: o.Chains, saved: len(o.Names),
		drawCost: o.drawWork() / w.set.stepCost(),
	}
	t, least := shared, math.Inf(1)
	for _, acceptance := range acceptances {
		step := 1.15 * shared.step * math.Sqrt((1-acceptance)/(1-nutsAcceptance))
		for _, thin := range thins {
			if p := model.plan(step, acceptance, thin); p.work < least {
				least, w.acceptance = p.work, acceptance
				t.path, t.step, t.thin, t.expectedDraws = p.path, min(step, longestSplitStep), thin, p.draws
			}
		}
	}
	return t
}

// drawWork estimates the nanoseconds that it takes to keep, judge and write one draw.
func (o *Options) drawWork() float64 {
	const forEachHeld, forEachUnheld = 130, 25
	return float64(forEachHeld*(len(o.Names)-len(o.Unheld)+len(statistics)) + forEachUnheld*len(o.Unheld))
}

// A pathModel predicts the work of a run on a normal with standard deviations from 1 to width.
type pathModel struct {
	width         float64
	goal          posterior.Goal
	chains, saved int
	drawCost      float64 // the time to keep, judge and write one draw, in steps
}

// A plan is a path with the draws that each chain would need, and their cost in gradients.
type plan struct {
	path  path
	draws int
	work  float64
}

// plan returns the path that would meet the goal with least work. A trajectory turns a normal through an angle,
// whose cosine is the autocorrelation. Past a quarter turn that helps the ESS of
// means, and hurts that of squares, which R-hat also tests.
func (m pathModel) plan(step, acceptance float64, thin int) plan {
	best := plan{work: math.Inf(1)}
	time := func(correlation float64) float64 {
		rho := math.Pow(1-acceptance+acceptance*correlation, float64(thin))
		return (1 + rho) / (1 - rho)
	}
	for _, jitter := range []float64{0.2, 0.5, 0.9} {
		for duration := 1.5; duration < 2.5*m.width; duration *= 1.05 {
			var needed float64
			for sd := m.width; sd > 0.9; sd /= 1.1 {
				angle := duration / sd
				ofMeans := time(math.Cos(angle) * sinc(jitter*angle))
				ofSquares := time((1 + math.Cos(2*angle)*sinc(2*jitter*angle)) / 2)
				needed = max(needed, m.goal.BulkESS*ofMeans/float64(m.chains), m.drawsForRHat(max(ofMeans, ofSquares)))
			}
			if work := needed * (float64(thin)*duration/step + m.drawCost); work < best.work {
				best = plan{path{duration, jitter}, int(min(needed, 1e9)), work}
			}
		}
	}
	return best
}

func sinc(x float64) float64 { return math.Sin(x) / x }

// drawsForRHat estimates the draws at which the worst R-hat meets the goal. Over half
// chains of n draws, R-hat² - 1 is (τ χ - 1) / n, with χ a chi-square over its degrees of freedom.
func (m pathModel) drawsForRHat(tau float64) float64 {
	chi := 1 + math.Sqrt(4*math.Log(float64(m.saved+1))/float64(2*m.chains-1))
	return 2 * (tau*chi - 1) / (m.goal.RHat*m.goal.RHat - 1)
}
