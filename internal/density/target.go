package density

import (
	"math/rand/v2"

	"github.com/mcl-lang/mcl/ad"
	"github.com/mcl-lang/mcl/infer"
	"github.com/mcl-lang/mcl/infer/search"
	"github.com/mcl-lang/mcl/internal/model"
)

// A Target evaluates a space at [ad.Lanes] points at once, for one goroutine. All
// its slices hold each element at every point before the next element.
type Target struct {
	space           *Space
	density, report *ad.Machine
	plain           *ad.Machine
	threads         int
	isPaired        bool
	tuning          []float64
	state           []float64 // of the discrete parameters
	// survey is set for the target of a sampler, and fromMap once that has needed it.
	survey  *Survey
	fromMap *ad.Machine
	centrer
}

// NewTarget returns a target of its own for one worker.
func (sv *Survey) NewTarget() infer.Mapped {
	if sv.Space.needsDiscreteTarget() {
		return sv.newTarget().discrete()
	}
	return sv.newTarget()
}

func (sv *Survey) newTarget() *Target {
	t := sv.Space.newTarget(sv.held)
	t.survey = sv
	t.startCentring()
	return t
}

// A sampler finds these abilities by type assertion, so one that was lost would only make it slower.
var (
	_ interface {
		infer.Plain
		infer.Costed
		infer.Threaded
		infer.Reporter
		infer.Pairing
		infer.Mapped
		infer.Explainer
		infer.Centrable
	} = (*Target)(nil)
	_ infer.Discrete  = (*DiscreteTarget)(nil)
	_ infer.Estimator = (*BatchTarget)(nil)
)

// newTarget returns one that holds the given discrete state in all lanes.
func (s *Space) newTarget(state []float64) *Target {
	t := &Target{space: s, density: s.density().NewUnboundedMachine()}
	t.tuning, t.state = t.density.Input(tuningInput), t.density.Input(stateInput)
	for i := range t.state {
		t.state[i] = state[i/ad.Lanes]
	}
	return t
}

// Map returns what the search has found.
func (t *Target) Map() *search.Map { return t.survey.found }

// FromMap changes points of the map to the target's coordinates.
func (t *Target) FromMap(x []float64) {
	t.uncentredFromMap(x)
	t.Centre(x)
}

func (t *Target) uncentredFromMap(x []float64) {
	if t.survey.fromMap == nil {
		return
	}
	if t.fromMap == nil {
		t.fromMap = t.survey.fromMap().NewUnboundedMachine()
	}
	copy(t.fromMap.Input(0), x)
	copy(t.fromMap.Input(stateInput), t.state)
	t.fromMap.Run()
	copy(x, t.fromMap.Output(0))
}

// Dim returns the number of coordinates.
func (t *Target) Dim() int { return t.space.dim }

// Cost returns the rough time of a gradient at one point, in nanoseconds.
func (t *Target) Cost() float64 { return t.space.cost() }

// SetThreads lets an evaluation use so many.
func (t *Target) SetThreads(threads int) {
	t.threads = threads
	t.density.SetThreads(threads)
}

// Eval computes the log density and its gradient.
func (t *Target) Eval(x, logp, grad []float64) {
	copy(t.density.Input(0), x)
	t.density.Run()
	copy(logp, t.density.Output(0))
	copy(grad, t.density.Output(1))
}

// LogDensity computes the log density alone.
func (t *Target) LogDensity(x, logp []float64) {
	if t.plain == nil {
		t.plain = t.space.plain().NewUnboundedMachine()
	}
	t.load(t.plain, x)
	t.plain.Run()
	copy(logp, t.plain.Output(0))
}

// load gives a machine the points, with the present centring.
func (t *Target) load(m *ad.Machine, x []float64) {
	m.SetThreads(t.threads)
	copy(m.Input(0), x)
	copy(m.Input(tuningInput), t.tuning)
	copy(m.Input(stateInput), t.state)
}

// PairDraws applies to the parameters that are integrated out.
func (t *Target) PairDraws() { t.isPaired = t.space.collapse != nil }

// Report returns the saved values at the points, until its next call. Predictions draw from rng.
func (t *Target) Report(x []float64, rng *rand.Rand) []float64 {
	if t.report == nil {
		t.report = t.space.report().NewUnboundedMachine()
	}
	t.load(t.report, x)
	for i := range t.space.Model.Uniforms {
		model.FillUniform(t.report.Input(len(t.space.inputs)+i), rng)
	}
	if t.isPaired {
		noise := t.report.Input(len(t.space.inputs) + t.space.collapse.noise)
		for i := 1; i < len(noise); i += 2 {
			noise[i] = 1 - noise[i-1]
		}
	}
	t.report.Run()
	return t.report.Output(0)
}

func lane(wide []float64, l int) []float64 {
	x := make([]float64, len(wide)/ad.Lanes)
	for i := range x {
		x[i] = wide[i*ad.Lanes+l]
	}
	return x
}

func inAllLanes(x []float64) []float64 {
	wide := make([]float64, len(x)*ad.Lanes)
	ad.Spread(wide, x)
	return wide
}
