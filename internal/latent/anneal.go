package latent

import (
	"context"
	"math"
	"math/rand/v2"
	"slices"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/stat"

	"github.com/mcl-lang/mcl/ad"
)

// Plain importance sampling from Laplace's normal fails once there are many effects, since the small errors of each
// add up in its weights. So draws are carried from that normal to the true density along a ladder of densities, and
// each pair of rungs is bridged (Del Moral, Doucet and Jasra 2006; Meng and Wong 1996).

const (
	fewestRungs, mostRungs = 4, 64
	// Draws take about drawsWork nanoseconds to weigh, within these limits on their batches and on their numbers.
	drawsWork                  = 1e6
	fewestBatches, mostBatches = 16, 256
	mostDrawn                  = 1 << 25
	// leastAcceptance is the share of moves below which their steps are halved, as far as mostSteps.
	leastAcceptance, mostSteps = 0.7, 32
)

// draws are a rule whose points follow the density at one θ. At another, they give it by importance sampling
// (Geyer and Thompson 1992).
type draws struct {
	z, logWeights [][]float64
	error         float64
}

func (d *draws) batches() int { return len(d.z) }

func (d *draws) fill(batch int, z, logWeights []float64) {
	copy(z, d.z[batch])
	copy(logWeights, d.logWeights[batch])
}

// particles are a batch on its way. The excess of each group is its log density plus z²/2. On rung β they follow
// exp(β excess - z²/2).
type particles struct {
	z, slope           []float64 // that of the excess
	logDensity, excess []float64
	// influence is what each has added to the estimate of its group's log integral, less the mean, times their number.
	influence []float64
}

// forces give the gradient of the log density by the effects, and from that its gradient by z.
type forces struct{ gradient, whiten *ad.Machine }

func (w *weigher) newForces() forces {
	gradients := ad.Input(len(w.groupOf), ad.Lanes)
	return forces{
		gradient: w.machine(ad.Lanes, []ad.Value{w.Theta, w.Effects}, w.byGroup, ad.Gradient(w.byGroup, w.Effects)[0]),
		whiten:   w.machine(1, append([]ad.Value{gradients}, w.root.parts()...), w.root.Whiten(gradients)),
	}
}

type annealer struct {
	*weigher
	forces
	rng      *rand.Rand
	all      []particles
	trial    particles
	momentum []float64
	steps    int
}

// anneal returns nil if Laplace's approximation leaves nothing to correct, or if ctx ends.
func anneal(ctx context.Context, w *weigher, theta []float64, effort int, rng *rand.Rand) *draws {
	a := newAnnealer(w, theta, rng)
	count := effort * min(max(int(drawsWork/w.work), fewestBatches), mostBatches)
	for range max(min(count, mostDrawn/len(a.momentum)), 4) {
		p := a.newParticles()
		a.randomise(p.z)
		a.evaluate(p)
		a.all = append(a.all, p)
	}
	widest, total := a.spreads()
	if total < negligible {
		return nil
	}
	logRatios := make([]float64, len(w.sizes))
	for beta := 0.0; beta < 1; widest, _ = a.spreads() {
		rise := min(max(1/widest, 1.0/mostRungs), 1.0/fewestRungs, 1-beta)
		a.addLogMeans(logRatios, rise/2, 1)
		a.resample(rise)
		beta += rise
		for a.moveAll(beta) < leastAcceptance && a.steps < mostSteps && ctx.Err() == nil {
			a.steps *= 2
		}
		a.addLogMeans(logRatios, -rise/2, -1)
		if ctx.Err() != nil {
			return nil
		}
	}
	return a.finish(logRatios)
}

func newAnnealer(w *weigher, theta []float64, rng *rand.Rand) *annealer {
	a := &annealer{weigher: w, rng: rng, steps: 2, momentum: make([]float64, len(w.groupOf)*ad.Lanes)}
	a.forces, a.trial = w.forces(), a.newParticles()
	ad.Spread(a.gradient.Input(0), theta)
	w.finder.lendRoot(a.whiten, 1)
	return a
}

func (a *annealer) newParticles() particles {
	effects, groups := len(a.momentum), len(a.sizes)*ad.Lanes
	return particles{
		z: make([]float64, effects), slope: make([]float64, effects),
		logDensity: make([]float64, groups), excess: make([]float64, groups), influence: make([]float64, groups),
	}
}

func (a *annealer) randomise(x []float64) {
	for i := range x {
		x[i] = a.rng.NormFloat64()
	}
}

// addSquares adds a multiple of the squares of x to the sums of their groups.
func (a *annealer) addSquares(sums []float64, factor float64, x []float64) {
	for i, group := range a.groupOf {
		own := sums[int(group)*ad.Lanes:][:ad.Lanes]
		for lane, x := range x[i*ad.Lanes:][:ad.Lanes] {
			own[lane] += factor * x * x
		}
	}
}

// evaluate fills in all that follows from z.
func (a *annealer) evaluate(p particles) {
	a.place(a.gradient.Input(1), p.z)
	a.gradient.Run()
	copy(a.whiten.Input(0), a.gradient.Output(1))
	a.whiten.Run()
	floats.AddTo(p.slope, a.whiten.Output(0), p.z)
	copy(p.logDensity, a.gradient.Output(0))
	copy(p.excess, p.logDensity)
	a.addSquares(p.excess, 0.5, p.z)
}

// moveAll returns the share of effects that have moved.
func (a *annealer) moveAll(beta float64) (acceptance float64) {
	for _, p := range a.all {
		acceptance += a.move(p, beta) / float64(len(a.all))
	}
	return acceptance
}

// move makes a Hamiltonian move, which each group accepts by itself. The normal part is followed exactly, through a
// quarter of a turn, after which a normal density would have forgotten its start (Shahbaba, Lan, Johnson and Neal
// 2014).
func (a *annealer) move(p particles, beta float64) (acceptance float64) {
	angle := math.Pi / 2 / float64(a.steps)
	sin, cos := math.Sincos(angle)
	gains, next := make([]float64, len(p.excess)), a.trial
	addEnergy := func(p particles, sign float64) {
		floats.AddScaled(gains, -sign*beta, p.excess)
		a.addSquares(gains, sign/2, p.z)
		a.addSquares(gains, sign/2, a.momentum)
	}
	a.randomise(a.momentum)
	addEnergy(p, 1)
	copy(next.z, p.z)
	copy(next.slope, p.slope)
	for range a.steps {
		floats.AddScaled(a.momentum, beta*angle/2, next.slope)
		for i, z := range next.z {
			next.z[i], a.momentum[i] = cos*z+sin*a.momentum[i], cos*a.momentum[i]-sin*z
		}
		a.evaluate(next)
		floats.AddScaled(a.momentum, beta*angle/2, next.slope)
	}
	addEnergy(next, -1)
	accepted := make([]bool, len(gains))
	for k, gain := range gains {
		if gain > -a.rng.ExpFloat64() {
			accepted[k], p.logDensity[k], p.excess[k] = true, next.logDensity[k], next.excess[k]
		}
	}
	for i := range p.z {
		if accepted[int(a.groupOf[i/ad.Lanes])*ad.Lanes+i%ad.Lanes] {
			p.z[i], p.slope[i] = next.z[i], next.slope[i]
			acceptance++
		}
	}
	return acceptance / float64(len(p.z))
}

// excesses appends those of one group, over all particles.
func (a *annealer) excesses(to []float64, group int) []float64 {
	for _, p := range a.all {
		to = append(to, p.excess[group*ad.Lanes:][:ad.Lanes]...)
	}
	return to
}

// spreads returns the greatest standard deviation of a group's excess, and that of their sum.
func (a *annealer) spreads() (widest, total float64) {
	var excesses []float64
	for group := range a.sizes {
		excesses = a.excesses(excesses[:0], group)
		sd := stat.StdDev(excesses, nil)
		if math.IsNaN(sd) {
			sd = math.Inf(1)
		}
		widest, total = max(widest, sd), math.Hypot(total, sd)
	}
	return widest, total
}

// weights appends exp(power excess) for each particle of a group, divided by the greatest, whose log it returns.
func (a *annealer) weights(to []float64, group int, power float64) (weights []float64, logGreatest float64) {
	weights = a.excesses(to, group)
	floats.Scale(power, weights)
	logGreatest = slices.Max(weights)
	for k, x := range weights {
		weights[k] = math.Exp(x - logGreatest)
	}
	return weights, logGreatest
}

// resample takes each group up by a rise, by systematic resampling. One move alone would leave it lagging.
func (a *annealer) resample(rise float64) {
	count := len(a.all) * ad.Lanes
	// sources has for each group, and each particle, the one that it becomes a copy of.
	sources := make([][]int32, len(a.sizes))
	var weights []float64
	for group := range sources {
		weights, _ = a.weights(weights[:0], group, rise)
		sources[group] = survivors(weights, a.rng.Float64())
	}
	copyBlock := func(of func(particles) []float64, block int, sources []int32) {
		for k := range count {
			from := int(sources[k])
			of(a.all[k/ad.Lanes])[block*ad.Lanes+k%ad.Lanes] = of(a.all[from/ad.Lanes])[block*ad.Lanes+from%ad.Lanes]
		}
	}
	for i, group := range a.groupOf {
		copyBlock(func(p particles) []float64 { return p.z }, i, sources[group])
		copyBlock(func(p particles) []float64 { return p.slope }, i, sources[group])
	}
	for group := range sources {
		copyBlock(func(p particles) []float64 { return p.logDensity }, group, sources[group])
		copyBlock(func(p particles) []float64 { return p.excess }, group, sources[group])
	}
}

// survivors returns for each particle itself, if it is chosen at all, and otherwise one that is chosen more than once.
func survivors(weights []float64, offset float64) []int32 {
	sources, unit := make([]int32, len(weights)), float64(len(weights))/floats.Sum(weights)
	var spare, dropped []int32
	for k, weight := range weights {
		copies := math.Floor(offset + weight*unit)
		offset += weight*unit - copies
		sources[k] = int32(k)
		if copies == 0 {
			dropped = append(dropped, int32(k))
		}
		for ; copies > 1; copies-- {
			spare = append(spare, int32(k))
		}
	}
	for i := range min(len(spare), len(dropped)) {
		sources[dropped[i]] = spare[i]
	}
	return sources
}

// addLogMeans adds, with a sign, the log mean of exp(power excess) for each group.
func (a *annealer) addLogMeans(sums []float64, power, sign float64) {
	var terms []float64
	for group := range a.sizes {
		var top float64
		terms, top = a.weights(terms[:0], group, power)
		mean := stat.Mean(terms, nil)
		sums[group] += sign * (top + math.Log(mean))
		for k, term := range terms {
			a.all[k/ad.Lanes].influence[group*ad.Lanes+k%ad.Lanes] += sign * (term/mean - 1)
		}
	}
}

// finish gives the particles equal shares in each group's integral.
func (a *annealer) finish(logRatios []float64) *draws {
	d, count := new(draws), float64(len(a.all)*ad.Lanes)
	for _, p := range a.all {
		d.error = math.Hypot(d.error, floats.Norm(p.influence, 2)/count)
		for k, logDensity := range p.logDensity {
			p.logDensity[k] = logRatios[k/ad.Lanes] - math.Log(count) - logDensity
		}
		d.z, d.logWeights = append(d.z, p.z), append(d.logWeights, p.logDensity)
	}
	return d
}
