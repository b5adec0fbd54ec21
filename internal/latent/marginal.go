// Package latent integrates a density over its effects: the many unknowns u that are normal, or nearly so, given a
// few parameters θ.
//
// All rests on the sparse [Hessian] in u and its [Root], which are graphs. A [Marginal] finds the mode of u, and takes
// Laplace's approximation there (Kristensen, Nielsen, Berg, Skaug and Bell 2016). That is exact for a normal density.
// Any other is then weighed at more points: those of adaptive quadrature if the effects fall into small groups, and
// otherwise draws.
package latent

import (
	"math"
	"slices"
	"sync"

	"gonum.org/v1/gonum/floats"

	"github.com/mcl-lang/mcl/ad"
)

// An Integrand is a log density: the sum of all elements of some terms, which read two input vectors.
type Integrand struct {
	Terms          []ad.Value
	Theta, Effects ad.Value
	// Threads bounds those that an integral uses. It never changes a result.
	Threads int
}

// machine compiles a graph, to run on the integrand's threads.
func (in Integrand) machine(width int, inputs []ad.Value, outputs ...ad.Value) *ad.Machine {
	m := ad.Compile(width, inputs, outputs).NewMachine()
	m.SetThreads(in.Threads)
	return m
}

// A Marginal is minus the log of an integrand's integral over its effects, as a function of θ. It is NaN where the
// effects have no mode. It serves one goroutine.
type Marginal struct {
	Integrand
	loss    ad.Value
	hessian *Hessian
	finder  *modeFinder
	pull    *ad.Machine
	// pullWork counts what the size of the terms does not show, such as the steps of an ode.
	pullWork float64
	weigher  func() *weigher
	// rule is nil for Laplace's approximation.
	rule     rule
	accuracy Accuracy

	last *evaluation
	// best is where the loss has been least. Each search for a mode starts from that one's.
	best *evaluation

	branches []*Marginal
	isBranch bool
}

type evaluation struct {
	theta, mode, gradient []float64
	loss                  float64
}

func (e *evaluation) isAt(theta []float64) bool {
	return e.theta != nil && slices.Equal(theta, e.theta)
}

// NewMarginal starts with Laplace's approximation. It panics with [ad.ErrTooLarge] if too many effects interact.
func NewMarginal(in Integrand) *Marginal {
	m := &Marginal{Integrand: in, loss: ad.Total(in.Terms...).Neg()}
	m.hessian = NewHessian(m.loss, in.Effects)
	m.finder = newModeFinder(in, m.loss, m.hessian)
	m.pull = m.newPull()
	m.pullWork = m.pull.Work() / ad.Lanes
	m.weigher = sync.OnceValue(func() *weigher { return newWeigher(in, m.hessian, m.finder) })
	m.best = &evaluation{mode: make([]float64, in.Effects.Size())}
	m.use(nil)
	m.accuracy = Accuracy{Method: Laplace}
	if m.finder.isNormal {
		m.accuracy.Method = Exact
	}
	return m
}

// use changes the rule, and so forgets all losses.
func (m *Marginal) use(r rule) {
	m.rule, m.last, m.best = r, new(evaluation), &evaluation{mode: m.best.mode, loss: math.Inf(1)}
}

// The first inputs of the pull. The parts of the root follow, and then an adjoint for each.
const (
	thetaInput = iota
	modeInput
	shareInput
	modeAdjointInput
	rootInput
)

// newPull returns the machine that gives the gradient by θ of share × loss + half the log determinant, and of whatever
// else has the given adjoints, as the mode and the root move with θ.
func (m *Marginal) newPull() *ad.Machine {
	root := m.hessian.Root(ad.Scalar(ridge))
	given, adjoints := root.given(), root.given().parts()
	share, ofMode := ad.Input(), ad.Input(m.Effects.Size())
	total := m.loss.MulZ(share).Add(root.HalfLogDet()).Add(m.Effects.MulZ(ofMode).Sum())
	for i, part := range root.parts() {
		total = total.Add(part.MulZ(adjoints[i]).Sum())
	}
	direct := ad.Substitute(ad.Gradient(total, m.Theta, m.Effects), []ad.Value{root.lower}, []ad.Value{given.lower})
	// The gradient g in the effects stays 0, so they move by -H⁻¹ ∂g/∂θ.
	weights := ad.Input(m.Effects.Size())
	through := ad.Gradient(ad.Gradient(m.loss, m.Effects)[0].MulZ(weights), m.Theta)
	through = ad.Substitute(through, []ad.Value{weights}, []ad.Value{given.Colour(given.Whiten(direct[1]))})
	inputs := slices.Concat([]ad.Value{m.Theta, m.Effects, share, ofMode}, given.parts(), adjoints)
	return m.machine(1, inputs, direct[0].Sub(through[0]))
}

// Loss returns the value at θ.
func (m *Marginal) Loss(theta []float64) float64 {
	if m.best.isAt(theta) {
		return m.best.loss
	}
	return m.visit(theta).loss
}

// visit evaluates at θ, and leaves the factor there.
func (m *Marginal) visit(theta []float64) *evaluation {
	if m.last.isAt(theta) {
		return m.last
	}
	m.takeThreads()
	m.last = &evaluation{theta: slices.Clone(theta), loss: math.NaN()}
	mode, ok := m.finder.find(theta, m.best.mode)
	if !ok && floats.Norm(m.best.mode, 1) > 0 {
		mode, ok = m.finder.find(theta, make([]float64, len(mode.u)))
	}
	if !ok {
		return m.last
	}
	m.last.mode = mode.u
	if m.rule != nil {
		mode.loss = -m.weigher().logSum(m.rule, theta, mode.u)
	}
	m.last.loss = mode.loss + m.finder.halfLogDet() - float64(len(mode.u))*math.Log(2*math.Pi)/2
	if m.last.loss < m.best.loss && !m.isBranch {
		m.best = m.last
	}
	return m.last
}

// Gradient fills grad, and returns the loss.
func (m *Marginal) Gradient(theta, grad []float64) float64 {
	at := m.best
	if !at.isAt(theta) || at.gradient == nil {
		at = m.visit(theta)
	}
	if at.gradient == nil {
		at.gradient = m.differentiate()
	}
	copy(grad, at.gradient)
	return at.loss
}

func (m *Marginal) differentiate() []float64 {
	at := m.last
	if at.mode == nil {
		return slices.Repeat([]float64{math.NaN()}, len(at.theta))
	}
	copy(m.pull.Input(thetaInput), at.theta)
	copy(m.pull.Input(modeInput), at.mode)
	m.finder.lendRoot(m.pull, rootInput)
	of := adjoints{theta: make([]float64, len(at.theta)), mode: m.pull.Input(modeAdjointInput)}
	clear(of.mode)
	for i := range m.finder.parts {
		of.root = append(of.root, m.pull.Input(rootInput+m.finder.parts+i))
		clear(of.root[i])
	}
	m.pull.Input(shareInput)[0] = 1
	if m.rule != nil {
		m.pull.Input(shareInput)[0] = 0
		m.weigher().subtractGradient(m.rule, of)
	}
	m.pull.Run()
	floats.Add(of.theta, m.pull.Output(0))
	return of.theta
}

// Mode returns that of the effects at θ, or nil if they have none. The caller must not change it.
func (m *Marginal) Mode(theta []float64) []float64 {
	return m.visit(theta).mode
}

// ModeNear returns the mode at a point very near θ, to first order.
func (m *Marginal) ModeNear(theta, near []float64) []float64 {
	mode := m.Mode(theta)
	copy(m.finder.newton.Input(0), near)
	at := m.finder.examine(mode)
	return floats.SubTo(at.step, mode, at.step)
}

// Work estimates the time of a gradient, in nanoseconds.
func (m *Marginal) Work() float64 {
	rows := 0
	for _, term := range m.Terms {
		rows += term.Flat().Size()
	}
	work := 3*m.hessian.nodes.Work() + 40*float64(rows) + 5e3
	work = max(work, m.pullWork)
	if !m.finder.isNormal {
		work *= 3
	}
	if m.rule != nil {
		work += 3 * float64(m.rule.batches()) * m.weigher().work
	}
	return work
}

// Variances returns that of each of some values, given θ, by the delta method at the mode. The values read the effects
// alone. It panics with [ad.ErrTooLarge] if they tie too many of those together.
func (m *Marginal) Variances(values ad.Value, theta []float64) []float64 {
	return m.hessian.variancesOf(values, m.loss, []ad.Value{m.Effects, m.Theta}, [][]float64{m.Mode(theta), theta})
}
