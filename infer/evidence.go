package infer

import (
	"cmp"
	"fmt"
	"math"
	"math/rand/v2"
	"slices"

	"github.com/mcl-lang/mcl/diagnostic"
	"github.com/mcl-lang/mcl/internal/vec"
)

const (
	// The error of the evidence is brought down to evidenceGoal, and it is not trusted above worstEvidence.
	evidenceGoal, worstEvidence = 0.02, 0.1
	// rungGap is the change in power between two rungs, times the spread of the log ratio.
	rungGap, mostRungs = 1.5, 200
	// A rung's chains first make settlingDraws that are dropped, and then give firstRungPoints in all.
	settlingDraws, firstRungPoints = 10, 800
	// mostEvidenceWork bounds its transitions, as a multiple of those that the stopping rule allows.
	mostEvidenceWork = 4
)

// A reference is a proper density on the chains' coordinates.
type reference interface {
	Draw(y []float64, rng *rand.Rand)
	LogDensity(y []float64) float64
}

// unitNormal is the reference of whitened coordinates.
type unitNormal struct{}

func (unitNormal) Draw(y []float64, rng *rand.Rand) {
	for i := range y {
		y[i] = rng.NormFloat64()
	}
}

func (unitNormal) LogDensity(y []float64) float64 {
	return -(vec.Dot(y, y) + float64(len(y))*math.Log(2*math.Pi)) / 2
}

// temperTowardsNormal replaces the density at a point by its power, times the rest of a standard normal.
func (p *point) temperTowardsNormal(power float64, dim int) {
	p.logp = power*p.logp + (1-power)*unitNormal{}.LogDensity(p.y[:dim])
	vec.Combine(p.g, power, p.g, power-1, p.y)
}

// A ladder leads from the target to a reference, in as many rungs as it takes for neighbours to overlap.
type ladder struct {
	set       *chainSet
	reference reference
	// stride is the number of transitions for each draw.
	stride int
	rungs  []*rung
}

// A rung keeps where its chains are.
type rung struct {
	ratios
	places [][]float64
}

// weigh estimates the evidence with chains that have converged, and whose draws are about so many transitions apart.
func (w *warmup) weigh(t tuning, stride int) Evidence {
	set := w.set
	if set.dim == 0 {
		return Evidence{Log: set.chains[0].at.logp}
	}
	l := &ladder{set: set, reference: unitNormal{}, stride: stride}
	if t.mixture != nil {
		l.reference = t.mixture
	}
	length := max(set.drawsFor(firstRungPoints), 2*settlingDraws)
	l.descend(length, t.mixture == nil)
	most := mostEvidenceWork * w.options.StoppingRule().MostTransitions()
	for !set.stop.Load() {
		samples := make([]*ratios, len(l.rungs))
		for k, r := range l.rungs {
			samples[k] = &r.ratios
		}
		e := bridge(samples)
		e.Log += set.metric.logVolume()
		if e.SE <= evidenceGoal || float64(length*stride*len(set.chains)*(len(l.rungs)-1)) > most {
			return e
		}
		excess := e.SE / evidenceGoal
		more := int(float64(length) * min(max(1.2*excess*excess-1, 0.5), 3))
		for _, r := range l.rungs {
			l.visit(r, more, true)
		}
		length += more
	}
	return Evidence{math.NaN(), math.Inf(1)}
}

// descend adds the rungs, each with so many draws of each chain. A mixture is close enough to need none between.
func (l *ladder) descend(length int, isNormal bool) {
	for power := 1.0; !l.set.stop.Load(); {
		r := &rung{ratios: ratios{power, make([][]float64, len(l.set.chains))}}
		for _, c := range l.set.chains {
			r.places = append(r.places, slices.Clone(c.at.y))
		}
		if 0 < power && power < 1 {
			l.visit(r, settlingDraws, false)
		}
		l.visit(r, length, true)
		if l.rungs = append(l.rungs, r); power == 0 || l.set.stop.Load() {
			return
		}
		gap := rungGap / r.spread()
		if !isNormal || len(l.rungs) == mostRungs || !(power > 1.3*gap) {
			gap = power
		}
		power -= gap
	}
}

// visit makes so many draws of each chain on a rung.
func (l *ladder) visit(r *rung, length int, keep bool) {
	set := l.set
	set.abandon()
	kernels := make([]kernel, len(set.chains))
	for i, c := range set.chains {
		kernels[i] = c.kernel
		copy(c.at.y, r.places[i])
	}
	j := &tally{ladder: l, rung: r, keep: keep, stride: l.stride}
	if r.power == 0 {
		j.stride = 1
		set.setKernel(func() kernel { return independent{l.reference} })
	}
	j.left = slices.Repeat([]int{length * j.stride}, len(set.chains))
	for _, w := range set.workers {
		w.cooling = 1 - j.evaluatedPower()
	}
	set.reevaluate()
	set.drive(j)
	set.abandon()
	for i, c := range set.chains {
		c.kernel = kernels[i]
		copy(r.places[i], c.at.y)
	}
}

// A tally is the job of a visit.
type tally struct {
	*ladder
	rung   *rung
	keep   bool
	stride int
	left   []int // transitions, by chain
}

// evaluatedPower is that of the density at the chains' points. Draws from the reference need the target itself.
func (j *tally) evaluatedPower() float64 { return cmp.Or(j.rung.power, 1) }

func (j *tally) wants(chain int) bool  { return j.left[chain] > 0 }
func (j *tally) allows(chain int) bool { return j.wants(chain) }

func (j *tally) drew(_ *worker, chain int) {
	j.left[chain]--
	if !j.keep || j.left[chain]%j.stride != 0 {
		return
	}
	at := j.set.chains[chain].at
	logRatio := (at.logp - j.reference.LogDensity(at.y[:j.set.dim])) / j.evaluatedPower()
	if !vec.Finite(logRatio) {
		logRatio = math.Inf(-1)
	}
	j.rung.logRatios[chain] = append(j.rung.logRatios[chain], logRatio)
}

// independent is the kernel that draws from a reference.
type independent struct{ reference }

func (k independent) begin(c *chain) *point {
	p := c.newPoint()
	k.Draw(p.y[:c.dim], c.rng)
	return p
}

func (k independent) advance(c *chain, p *point) *point {
	c.replace(&c.at, p)
	c.release(p)
	return nil
}

// Faults says if the evidence is too unsure to be used.
func (e Evidence) Faults() diagnostic.List {
	message := fmt.Sprintf("the log evidence has a standard error of %.2g, which is above %g", e.SE, worstEvidence)
	switch {
	case e.SE <= worstEvidence:
		return nil
	case math.IsNaN(e.Log):
		message = "the run ended before it had found the evidence"
	}
	return diagnostic.List{diagnostic.Fault(diagnostic.UnsureEvidence, message)}
}
