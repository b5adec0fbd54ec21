package temper

import (
	"math"
	"math/rand/v2"

	"gonum.org/v1/gonum/floats"

	"github.com/mcl-lang/mcl/internal/vec"
)

// A Point is a place with its log density and the gradient there.
type Point struct {
	X, Grad []float64
	LogP    float64
}

func newPoint(dim int) Point {
	memory := make([]float64, 2*dim)
	return Point{X: memory[:dim:dim], Grad: memory[dim:]}
}

func (p *Point) set(to Point) {
	copy(p.X, to.X)
	copy(p.Grad, to.Grad)
	p.LogP = to.LogP
}

// A Walker makes the transitions of one Markov chain, an evaluation at a time. A transition is some jumps, which are
// independent proposals from the mixture (Tierney 1994), and then a trajectory of Hamiltonian Monte Carlo in the units
// of one component. That is drawn by its share at the start, so the test also weighs its share at the end.
type Walker struct {
	// At is where it is. The caller evaluates Trial.
	At, Trial Point
	// Acceptance is the mean of the jumps', and localAcceptance the trajectory's, once a transition has ended.
	Acceptance, localAcceptance float64

	mixture *Mixture
	gauge   *gauge
	rng     *rand.Rand
	logQ    float64 // the log density of the mixture
	// shares and trialShares are those of the components.
	shares, trialShares []float64

	jumps, jumpsLeft int
	home, stepsLeft  int
	step, energy     float64
	momentum, work   []float64
}

// leapfrogSteps make a trajectory, and cross a component that fits well.
const leapfrogSteps = 4

// NewWalker returns one that has yet to be placed.
func (m *Mixture) NewWalker() *Walker {
	dim := m.dim()
	return &Walker{
		At: newPoint(dim), Trial: newPoint(dim), mixture: m, gauge: m.packing.newGauge(),
		shares: make([]float64, m.Size()), trialShares: make([]float64, m.Size()),
		momentum: make([]float64, dim), work: make([]float64, dim),
	}
}

// Begin starts a transition with so many jumps, and sets the first trial.
func (w *Walker) Begin(from Point, jumps int, rng *rand.Rand) {
	w.place(from, rng)
	w.jumps, w.jumpsLeft = jumps, jumps
	w.propose()
}

func (w *Walker) place(at Point, rng *rand.Rand) {
	w.At.set(at)
	w.rng, w.Acceptance = rng, 0
	w.logQ = w.gauge.apportion(w.shares, w.At.X)
}

func (w *Walker) propose() {
	if w.jumpsLeft == 0 {
		w.setOut(pick(w.shares, w.rng))
		return
	}
	w.mixture.components[pick(w.mixture.weights, w.rng)].draw(w.Trial.X, w.work, w.rng)
}

// Advance takes the evaluated trial, and reports whether it has set another.
func (w *Walker) Advance() (more bool) {
	if w.jumpsLeft > 0 {
		w.jumpsLeft--
		logQ := w.gauge.apportion(w.trialShares, w.Trial.X)
		w.Acceptance += w.test(w.Trial.LogP-logQ-(w.At.LogP-w.logQ), logQ) / float64(w.jumps)
		w.propose()
		return true
	}
	w.kick(w.Trial.Grad)
	w.stepsLeft--
	if w.stepsLeft > 0 && vec.Finite(w.Trial.LogP) {
		w.drift(w.Trial.Grad)
		return true
	}
	logQ := w.gauge.apportion(w.trialShares, w.Trial.X)
	energy := floats.Dot(w.momentum, w.momentum)/2 - w.Trial.LogP
	logShares := math.Log(w.trialShares[w.home] / w.shares[w.home])
	w.localAcceptance = w.test(w.energy-energy+logShares, logQ)
	return false
}

// test moves to the trial with the Metropolis probability, which it returns.
func (w *Walker) test(logRatio, logQ float64) (probability float64) {
	if !vec.Finite(w.Trial.LogP) || !vec.Finite(logQ) || math.IsNaN(logRatio) {
		return 0
	}
	probability = math.Exp(min(logRatio, 0))
	if w.rng.Float64() < probability {
		w.At.set(w.Trial)
		w.logQ, w.shares, w.trialShares = logQ, w.trialShares, w.shares
	}
	return probability
}

// setOut starts a trajectory. Some have far shorter steps, for places that are narrower than their component.
func (w *Walker) setOut(home int) {
	const shortShare, shortest = 0.25, 0.01
	w.home, w.stepsLeft = home, leapfrogSteps
	w.step = w.mixture.components[home].step * (0.6 + 0.8*w.rng.Float64())
	if u := w.rng.Float64(); u < shortShare {
		w.step *= math.Pow(shortest, u/shortShare)
	}
	for i := range w.momentum {
		w.momentum[i] = w.rng.NormFloat64()
	}
	w.energy = floats.Dot(w.momentum, w.momentum)/2 - w.At.LogP
	copy(w.Trial.X, w.At.X)
	w.drift(w.At.Grad)
}

// kick gives half a step's force. Where the gradient is not finite there is none, which leaves the chain exact.
func (w *Walker) kick(grad []float64) {
	if vec.Finite(floats.Sum(grad)) {
		w.mixture.components[w.home].pull(w.momentum, w.step/2, grad)
	}
}

func (w *Walker) drift(grad []float64) {
	w.kick(grad)
	w.mixture.components[w.home].stretch(w.Trial.X, w.step, w.momentum)
}
