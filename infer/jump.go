package infer

import (
	"cmp"
	"fmt"
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"

	"github.com/mcl-lang/mcl/diagnostic"
	"github.com/mcl-lang/mcl/infer/search"
	"github.com/mcl-lang/mcl/infer/temper"
	"github.com/mcl-lang/mcl/internal/lanes"
)

// jumper is the kernel of temper. It works in the target's own coordinates.
type jumper struct {
	walker *temper.Walker
	jumps  int
}

func newJumper(t tuning, _ *Options) kernel {
	jumps := min(math.Ceil(jumpsPerDraw/t.mixture.Efficiency), mostJumps)
	return &jumper{t.mixture.NewWalker(), int(jumps)}
}

func (t *jumper) begin(c *chain) *point {
	t.walker.Begin(temper.Point{X: c.at.y, Grad: c.at.g, LogP: c.at.logp}, t.jumps, c.rng)
	p := c.newPoint()
	copy(p.y, t.walker.Trial.X)
	return p
}

func (t *jumper) advance(c *chain, p *point) *point {
	w := t.walker
	c.last.steps++
	copy(w.Trial.Grad, p.g)
	w.Trial.LogP = p.logp
	if w.Advance() {
		copy(p.y, w.Trial.X)
		return p
	}
	copy(p.y, w.At.X)
	copy(p.g, w.At.Grad)
	p.logp, p.energy, c.last.acceptance = w.At.LogP, -w.At.LogP, w.Acceptance
	c.replace(&c.at, p)
	c.release(p)
	return nil
}

// canTemper reports whether a mixture could describe the target.
func (set *chainSet) canTemper() bool { return set.dim <= search.MostDense && !set.hasSweeps() }

// isSmall reports whether a mixture could follow any bend of the target. The funnel of some effects would take ever
// more components, where HMC only takes shorter steps.
func (set *chainSet) isSmall() bool {
	effects := 0
	for _, b := range set.survey.Blocks {
		if b.Effects {
			effects += b.End - b.First
		}
	}
	return set.dim <= smallDim && effects <= fewEffects
}

// needsJumps reports whether the map has regions that local moves may not join.
func (set *chainSet) needsJumps() bool {
	shoulders := set.survey.Shoulders
	if !set.isSmall() {
		shoulders = set.within(shoulders, heavyShare)
	}
	isUneven := len(shoulders) > 0 || set.survey.HasCliff
	return set.canTemper() && (len(set.rivals(jumpShare)) > 0 || set.dim <= smallDim && isUneven)
}

// tuneTemper falls back on the default where the target rules tempering out.
func (w *warmup) tuneTemper(t tuning) tuning {
	if tempered, ok := w.temper(t, 0); ok {
		return tempered
	}
	t = w.tuneLocal(t)
	t.reason = fmt.Sprintf("temper needs up to %d parameters, and all discrete ones summed out", search.MostDense)
	return t
}

// temper fits a mixture to the target. If that has some efficiency, the chains turn to jumping.
func (w *warmup) temper(t tuning, leastEfficiency float64) (_ tuning, ok bool) {
	set := w.set
	if !set.canTemper() || w.hasTempered || set.survey.Improper != nil {
		return t, false
	}
	w.hasTempered = true
	fitted := w.fitMixture(func(pool *lanes.Pool) *temper.Result { return temper.Fit(pool, w.regions(), w.rng) })
	if fitted != nil && fitted.Beyond != nil {
		fitted = w.refined(fitted)
	}
	if fitted == nil || fitted.Efficiency < leastEfficiency {
		return t, false
	}
	w.local, w.hadNoGradient = t, set.gradientFree
	return w.startJumping(t, fitted), true
}

// refined returns a mixture that fits more closely.
func (w *warmup) refined(r *temper.Result) *temper.Result {
	w.refinements++
	return cmp.Or(w.fitMixture(func(pool *lanes.Pool) *temper.Result { return r.Refine(pool, w.rng) }), r)
}

func (w *warmup) fitMixture(fit func(*lanes.Pool) *temper.Result) *temper.Result {
	pool := lanes.NewPool(w.ctx, w.set.densities(), len(w.set.workers))
	fitted := fit(pool)
	w.set.chains[0].gradients += pool.Evaluations()
	return fitted
}

// startJumping puts the chains at points of a fit, and lets them forget those.
func (w *warmup) startJumping(t tuning, fitted *temper.Result) tuning {
	set := w.set
	// Half start where it is hardest to leave, so that R-hat shows if the jumps fail.
	points := slices.Concat(fitted.Hardest[:min(len(fitted.Hardest), len(set.chains)/2)], fitted.Typical)
	starts := make([][]float64, len(set.chains))
	for i := range starts {
		starts[i] = points[i%len(points)]
	}
	set.takeGradients()
	set.place(unitMetric(set.dim), batchesOf(starts))
	t.method, t.mixture, t.metric, t.thin, t.expectedDraws = TemperMethod, fitted, set.metric, w.options.Thin, 0
	set.adopt(t, w.options)
	w.allow(jumpingRound)
	w.round(jumpingRound, 0)
	return t
}

// ridgeReport says if the mixture has not reached the end of the mass.
func (set *chainSet) ridgeReport(fitted *temper.Result) diagnostic.List {
	if fitted == nil || fitted.Beyond == nil {
		return nil
	}
	offsets, series := make([]float64, set.dim), make([]float64, len(fitted.Typical))
	for i := range offsets {
		for k, x := range fitted.Typical {
			series[k] = x[i]
		}
		mean, sd := centre(series)
		offsets[i] = math.Abs(fitted.Beyond[i]-mean) / sd
	}
	name := set.survey.Axes[floats.MaxIdx(offsets)].Name
	return diagnostic.List{diagnostic.Fault(diagnostic.Funnel, fmt.Sprintf(
		"the posterior has a thin ridge towards extreme values of %s, which the chains cannot follow to its end: "+
			"try a prior that rules such values out", name), name)}
}

// batchesOf puts points in lanes. The last batch is filled with the first points.
func batchesOf(points [][]float64) []batch {
	batches := make([]batch, (len(points)+Lanes-1)/Lanes)
	for i := range batches {
		batches[i].x = make([]float64, len(points[0])*Lanes)
		for l := range Lanes {
			setLane(batches[i].x, l, points[(i*Lanes+l)%len(points)])
		}
	}
	return batches
}

// regions returns where warm-up has been, and the peaks and the shoulders of the map.
func (w *warmup) regions() []temper.Region {
	m := fitCovariance(w.history, w.set.metric)
	regions := []temper.Region{{Centre: m.shift, Covariance: m.covariance()}}
	for _, peak := range slices.Concat(w.set.survey.Peaks, w.set.survey.Shoulders) {
		regions = append(regions, w.convert(peak))
	}
	return regions
}

// convert takes a peak of the map to the chains' coordinates, by way of a point to each side along each of its axes.
func (w *warmup) convert(peak search.Peak) temper.Region {
	const reach = 0.5
	points := [][]float64{peak.X}
	for _, axis := range peak.Axes() {
		for _, side := range []float64{reach, -reach} {
			x := slices.Clone(peak.X)
			floats.AddScaled(x, side, axis)
			points = append(points, x)
		}
	}
	batches := batchesOf(points)
	for _, b := range batches {
		w.set.workers[0].fromMap(b.x)
	}
	dim := w.set.dim
	at := func(n int) *mat.VecDense {
		x := make([]float64, dim)
		getLane(x, batches[n/Lanes].x, n%Lanes)
		return mat.NewVecDense(dim, x)
	}
	region := temper.Region{Centre: at(0).RawVector().Data, Covariance: mat.NewSymDense(dim, nil)}
	for k := range dim {
		across := at(1 + 2*k)
		across.SubVec(across, at(2+2*k))
		region.Covariance.SymRankOne(region.Covariance, 1/(4*reach*reach), across)
	}
	return region
}
