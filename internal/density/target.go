package density

import (
	"math/rand/v2"

	"github.com/mcl-lang/mcl/ad"
	"github.com/mcl-lang/mcl/infer"
	"github.com/mcl-lang/mcl/internal/model"
)

// A Target evaluates a space at [ad.Lanes] points at once, for one goroutine. All
// its slices hold each element at every point before the next element.
type Target struct {
	space             *Space
	density, report   *ad.Machine
	plain, priorForms *ad.Machine
	k, m              []float64 // of the centred coordinates
	state             []float64 // of the discrete parameters
	*starter
}

// NewTarget returns a target of its own for one worker.
func (starts *Starts) NewTarget() infer.Target {
	if starts.space.needsDiscreteTarget() {
		return starts.newTarget().discrete()
	}
	return starts.newTarget()
}

// A sampler finds these abilities by type assertion, so one that was lost would only make it slower.
var (
	_ interface {
		infer.Target
		infer.Plain
		infer.Costed
		infer.Reporter
		infer.Starter
		infer.Centrable
	} = (*Target)(nil)
	_ infer.Discrete  = (*DiscreteTarget)(nil)
	_ infer.Estimator = (*BatchTarget)(nil)
)

func (starts *Starts) newTarget() *Target {
	s := starts.space
	t := &Target{space: s, density: s.density().NewUnboundedMachine()}
	t.k, t.m, t.state = t.density.Input(1), t.density.Input(2), t.density.Input(stateInput)
	t.starter = &starter{starts: starts, target: t}
	return t
}

// Dim returns the number of coordinates.
func (t *Target) Dim() int { return t.space.dim }

// Cost returns the rough time of a gradient at one point, in nanoseconds.
func (t *Target) Cost() float64 { return t.space.density().Work() / ad.Lanes }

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
	copy(m.Input(0), x)
	copy(m.Input(1), t.k)
	copy(m.Input(2), t.m)
	copy(m.Input(stateInput), t.state)
}

// Report returns the saved values at the points, until its next call. Predictions draw from rng.
func (t *Target) Report(x []float64, rng *rand.Rand) []float64 {
	if t.report == nil {
		t.report = t.space.report().NewUnboundedMachine()
	}
	t.load(t.report, x)
	for i := range t.space.Model.Uniforms {
		model.FillUniform(t.report.Input(len(t.space.inputs)+i), rng)
	}
	t.report.Run()
	return t.report.Output(0)
}

func firstLane(wide []float64) []float64 {
	x := make([]float64, len(wide)/ad.Lanes)
	for i := range x {
		x[i] = wide[i*ad.Lanes]
	}
	return x
}

// Centred lists the coordinates that have a location-scale prior.
func (t *Target) Centred() []int { return t.space.coordinates }

// SetCentring gives each of those coordinates its k and its m. They start as 0.
func (t *Target) SetCentring(k, m []float64) {
	for i := range t.k {
		t.k[i], t.m[i] = k[i/ad.Lanes], m[i/ad.Lanes]
	}
}

// PriorForms returns the location, the scale and the score of each such coordinate's prior, until its next call.
func (t *Target) PriorForms(x []float64) (loc, scale, score []float64) {
	if t.priorForms == nil {
		t.priorForms = t.space.priorForms().NewUnboundedMachine()
	}
	t.load(t.priorForms, x)
	t.priorForms.Run()
	return t.priorForms.Output(0), t.priorForms.Output(1), t.priorForms.Output(2)
}
