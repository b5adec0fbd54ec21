package ad

import (
	"slices"

	"github.com/mcl-lang/mcl/internal/vec"
)

// The inputs of a step's program. The system's parameters follow them.
const (
	inTime   = iota
	inLength // of the step
	inLatest // the latest time at which to take a slope that may jump
	inReach  // how many such steps the stretch between two stops would take
	inState
	inSlope
	inPeak // the greatest magnitude that each state has had
	inParams
)

// The outputs of a step's program. Those from outExtra on depend on the method.
const (
	outState = iota
	outSlope
	outError     // squared, relative to the tolerance
	outChange    // the ideal factor for the length
	outTolerance // for each state
	outExtra
)

// An odeStep is one step of a solver, as a graph under construction.
type odeStep struct {
	*system
	time, length, latest, reach, state, carried, peak *node
}

func (s *system) newStep() odeStep {
	return odeStep{
		system: s, time: newInput(1), length: newInput(1), latest: newInput(1), reach: newInput(1),
		state: newInput(s.y.size), carried: newInput(s.y.size), peak: newInput(s.y.size),
	}
}

// mayJump reports whether the slope can be discontinuous in time.
func (s *system) mayJump() bool {
	list := order(s.slope)
	timed := dependents(list, []*node{s.t})
	return slices.ContainsFunc(list, func(n *node) bool {
		opaque := n.fn != nil || n.kind == foreign || n.kind == scan
		jumps := slices.ContainsFunc([]vec.Op{vec.Less, vec.LessEqual, vec.Equal, vec.Floor}, n.isOp)
		return timed[n] && (opaque || jumps)
	})
}

// at returns x, a function of the system's t and y, at a fraction of the step and the given state.
func (s odeStep) at(x *node, fraction float64, state *node) *node {
	time := s.time
	if fraction > 0 {
		time = add(time, scaled(fraction, s.length))
	}
	if s.jumps {
		time = apply(vec.Min, time, s.latest)
	}
	return substitute([]*node{x}, []*node{s.t, s.y}, []*node{time, state})[0]
}

// firstSlope is the last one of the step before, unless there may be a jump between the two.
func (s odeStep) firstSlope() *node {
	if s.jumps {
		return s.at(s.slope, 0, s.state)
	}
	return s.carried
}

// compile finishes a step whose estimate of its error goes as the given power of its length.
func (s odeStep) compile(next, estimate *node, power float64, extra ...*node) *Program {
	tolerance := s.tolerance(next)
	ratio := div(estimate, tolerance)
	squared := scaled(1/float64(next.size), summed(mul(ratio, ratio)))
	change := scaled(0.9, apply(vec.Exp, scaled(-0.5/power, apply(vec.Log, squared))))
	inputs := append([]*node{s.time, s.length, s.latest, s.reach, s.state, s.carried, s.peak}, s.params...)
	outputs := []*node{next, s.at(s.slope, 1, next), squared, change, tolerance}
	return compile(Lanes, inputs, append(outputs, extra...))
}

// faded is the share of its peak below which a state's error is no longer held in proportion to it.
// Following a decay further would cost about five steps for each factor of e.
const faded = 1e-9

// tolerance returns the error that is allowed in each element of the next state.
func (s odeStep) tolerance(next *node) *node {
	size := apply(vec.Max, apply(vec.Abs, s.state), apply(vec.Abs, next))
	if s.Absolute > 0 {
		return add(scaled(s.Relative, size), number(s.Absolute))
	}
	// No step is short enough for a state that leaves or meets 0 at a kink. There the size that
	// counts is what it would reach at this pace, up to what it has been before.
	reached := mul(size, s.reach)
	reached = choose(s.peak, apply(vec.Min, reached, apply(vec.Max, size, s.peak)), reached)
	low, high := apply(vec.Min, s.state, next), apply(vec.Max, s.state, next)
	meetsZero := mul(apply(vec.LessEqual, low, number(0)), apply(vec.LessEqual, number(0), high))
	size = choose(meetsZero, reached, apply(vec.Max, size, scaled(faded, s.peak)))
	return add(scaled(s.Relative, s.naturalSizes(s.system, size)), number(smallestTolerance))
}

// smallestTolerance keeps a state that stays at 0 from dividing by it.
const smallestTolerance = 1e-300

// naturalSizes raises the size of each sensitivity ∂y/∂θ of a system to that of y/θ, below which it is of no account.
func (s odeStep) naturalSizes(level *system, sizes *node) *node {
	if level.extends == nil {
		return sizes
	}
	states := level.extends.y.size
	thetas := len(level.places) / states
	narrow := s.naturalSizes(level.extends, sliced(sizes, 0, states))
	theta := apply(vec.Abs, joined(nodesAt(append([]*node{sliced(s.peak, 0, states)}, s.params...), level.by)...))
	perTheta := choose(theta, div(number(1), theta), number(0))
	natural := mulZ(
		gathered(narrow, table(len(level.sources), func(i int) int { return int(level.sources[i]) / thetas })),
		gathered(perTheta, table(len(level.sources), func(i int) int { return int(level.sources[i]) % thetas })),
	)
	return joined(narrow, apply(vec.Max, sliced(sizes, states, len(level.sources)), natural))
}

// combination returns from + scale Σ weights[j] terms[j].
func combination(from, scale *node, weights []float64, terms []*node) *node {
	for j, w := range weights {
		if w != 0 {
			from = add(from, mul(scaled(w, scale), terms[j]))
		}
	}
	return from
}

// The tableau of Dormand and Prince 1980. The last row gives the fifth-order solution.
var (
	stageTimes   = [...]float64{1. / 5, 3. / 10, 4. / 5, 8. / 9, 1, 1}
	stageWeights = [...][]float64{
		{1. / 5},
		{3. / 40, 9. / 40},
		{44. / 45, -56. / 15, 32. / 9},
		{19372. / 6561, -25360. / 2187, 64448. / 6561, -212. / 729},
		{9017. / 3168, -355. / 33, 46732. / 5247, 49. / 176, -5103. / 18656},
		{35. / 384, 0, 500. / 1113, 125. / 192, -2187. / 6784, 11. / 84},
	}
	errorWeights = [...]float64{71. / 57600, 0, -71. / 16695, 71. / 1920, -17253. / 339200, 22. / 525, -1. / 40}
)

// explicitStep compiles a step of Dormand and Prince. Its extra outputs are the
// state and the slope of the last stage but one, which is also at the step's end.
func (s *system) explicitStep() *Program {
	step := s.newStep()
	states, slopes := []*node{step.state}, []*node{step.firstSlope()}
	for i, weights := range stageWeights {
		state := combination(step.state, step.length, weights, slopes)
		states, slopes = append(states, state), append(slopes, step.at(s.slope, stageTimes[i], state))
	}
	estimate, last := combination(zeros(s.y.size), step.length, errorWeights[:], slopes), len(stageWeights)
	return step.compile(states[last], estimate, 5, states[last-1], slopes[last-1])
}
