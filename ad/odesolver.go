package ad

import (
	"math"
	"slices"
)

const (
	// maxSteps bounds the steps between two stops, so that no point can stall a sampler.
	maxSteps = 20_000
	// A lane gives up sooner if, after its trial steps, it moves at a pace that would need hopelessSteps.
	// Tolerances tighter than 1e-6 get a longer trial.
	trialSteps, hopelessSteps = 1000, 1e6
	// stiffStep is the length of a step, times the system's fastest rate, beyond which
	// it is stability (which ends at 3.3) and not accuracy that holds the explicit method back.
	stiffStep = 2.0
	// A lane looks for stiffness once in so many steps, and turns implicit after so many signs in a row.
	stiffTestEvery, stiffSigns = 32, 4
)

// A solver integrates up to eight problems at once. Each lane has its own time, step and method.
type solver struct {
	*system
	width, trial int
	// The inputs of the explicit machine hold the state of every lane. The implicit one is made when first needed.
	machine, stiffMachine *Machine
	lanes                 [Lanes]odeLane
	finders               []stopFinder // one for each lane, if stops move
}

type odeLane struct {
	t, h          float64
	from, halfway float64   // the times at the last stop, and half a trial later
	stops         []float64 // those that are still ahead; nil if they could not be found
	next, steps   int       // the output to reach, and the steps spent since the last stop
	stiff         bool
	// sinceTest counts explicit steps since a test found no stiffness, and signs the tests that have found some.
	sinceTest, signs int
}

func (s *system) newSolver(width int) *solver {
	trial := min(trialSteps*max(1, math.Pow(1e-6/s.Relative, 0.25)), maxSteps)
	solver := &solver{system: s, width: width, trial: int(trial), machine: s.explicit().NewMachine()}
	if s.movingStops != nil {
		solver.finders = slices.Repeat([]stopFinder{s.movingStops()}, width)
	}
	return solver
}

func (s *solver) solve(dst []float64, args [][]float64) {
	m := s.machine
	t, h, latest, reach := m.Input(inTime), m.Input(inLength), m.Input(inLatest), m.Input(inReach)
	s.start(args)
	for {
		explicit, implicit := false, false
		for l := range s.width {
			lane := &s.lanes[l]
			s.record(dst, l)
			h[l] = 0
			if lane.next == len(s.times) {
				continue
			}
			end := lane.stops[0]
			t[l], h[l] = lane.t, lane.stepTo(end)
			reach[l] = (end - lane.from) / h[l]
			if s.jumps {
				t[l], latest[l] = justAfter(lane.t), justBefore(end)
			}
			explicit, implicit = explicit || !lane.stiff, implicit || lane.stiff
		}
		if !explicit && !implicit {
			return
		}
		if explicit {
			m.Run()
		}
		if implicit {
			s.runImplicit()
		}
		for l := range s.width {
			if s.lanes[l].next < len(s.times) {
				s.advance(l, h[l])
			}
		}
	}
}

func (s *solver) start(args [][]float64) {
	m := s.machine
	s.load(m.Input(inState), args[0])
	for i, param := range args[1:] {
		s.load(m.Input(inParams+i), param)
	}
	for i, y := range m.Input(inState) {
		m.Input(inPeak)[i] = math.Abs(y)
	}
	for l := range s.width {
		first := (s.times[len(s.times)-1] - s.Start) / 100
		s.lanes[l] = odeLane{t: s.Start, from: s.Start, h: first, stops: s.stopsOf(l, args[1:])}
		m.Input(inTime)[l], m.Input(inLatest)[l] = s.Start, s.Start
	}
	// A step of length 0 yields the first slope.
	clear(m.Input(inLength))
	clear(m.Input(inSlope))
	m.Run()
	copy(m.Input(inSlope), m.Output(outSlope))
}

// stopsOf returns the stops of lane l, or nil if they are too many.
func (s *solver) stopsOf(l int, params [][]float64) []float64 {
	if s.finders == nil {
		return s.stops
	}
	finder := &s.finders[l]
	for i, param := range params {
		for j := range len(param) / s.width {
			finder.machine.Input(1 + i)[j] = param[j*s.width+l]
		}
	}
	stops, _ := finder.find(s.stops)
	return stops
}

func (s *solver) load(blocks, values []float64) {
	for i := range len(values) / s.width {
		copy(blocks[i*Lanes:], values[i*s.width:(i+1)*s.width])
	}
}

func (s *solver) runImplicit() {
	if s.stiffMachine == nil {
		s.stiffMachine = s.implicit().NewMachine()
	}
	for i, input := range s.machine.inputs {
		copy(s.stiffMachine.Input(i), input)
	}
	s.stiffMachine.Run()
}

// stepTo shortens the step so as to reach end in equal steps, rather than with a sliver.
func (lane *odeLane) stepTo(end float64) float64 {
	return (end - lane.t) / math.Ceil((end-lane.t)/(1.05*lane.h))
}

// hopeless reports whether a lane that has had its trial is far from end, and is not gathering speed.
func (lane *odeLane) hopeless(end float64) bool {
	covered := lane.t - lane.from
	return covered < 4*(lane.halfway-lane.from) && covered*hopelessSteps < (end-lane.from)*trialSteps
}

// record writes the outputs that lane l has reached, or NaN for all that are left if it has failed.
func (s *solver) record(dst []float64, l int) {
	lane, states, y := &s.lanes[l], s.y.size, s.machine.Input(inState)
	for len(lane.stops) > 0 && lane.t >= lane.stops[0] {
		lane.stops, lane.steps, lane.from = lane.stops[1:], 0, lane.t
	}
	for ; lane.next < len(s.times); lane.next++ {
		reached := lane.t >= s.times[lane.next]
		if !reached && len(lane.stops) > 0 && lane.steps < maxSteps && lane.t+lane.h > lane.t {
			return
		}
		for i := range states {
			x := math.NaN()
			if reached {
				x = y[i*Lanes+l]
			}
			dst[(lane.next*states+i)*s.width+l] = x
		}
	}
}

// advance accepts or rejects the step of length h that lane l has just tried.
func (s *solver) advance(l int, h float64) {
	m, lane := s.machine, &s.lanes[l]
	if lane.stiff {
		m = s.stiffMachine
	}
	squared, change := m.Output(outError)[l], m.Output(outChange)[l]
	lane.steps++
	if lane.steps <= s.trial/2 {
		lane.halfway = lane.t
	} else if lane.steps >= s.trial && lane.hopeless(lane.stops[0]) {
		lane.steps = maxSteps
	}
	switch {
	case math.IsNaN(squared):
		lane.h = h / 10
		lane.steps += maxSteps / 200 // give up soon if shorter steps do not help
	case squared > 1:
		lane.h = h * max(change, 0.2)
	default:
		end := lane.stops[0]
		if h >= end-lane.t {
			lane.t, lane.h = end, max(h*min(change, 5), min(lane.h, h*change))
		} else {
			lane.t, lane.h = lane.t+h, h*min(change, 5)
		}
		y, slope := s.machine.Input(inState), s.machine.Input(inSlope)
		newY, newSlope := m.Output(outState), m.Output(outSlope)
		peak := s.machine.Input(inPeak)
		for i := l; i < len(y); i += Lanes {
			y[i], slope[i] = newY[i], newSlope[i]
			if size := math.Abs(y[i]); size > peak[i] {
				peak[i] = size
			}
		}
		lane.sinceTest++
		if !lane.stiff && lane.sinceTest >= stiffTestEvery {
			s.testStiffness(l, h)
			return
		}
	}
	if lane.stiff {
		// The Jacobian's norm bounds the fastest rate. Where it is not finite, only the explicit step can go on.
		rate := math.Sqrt(m.Output(outExtra)[l])
		lane.stiff = lane.h*rate > stiffStep && !math.IsInf(rate, 0)
	}
}

// testStiffness estimates the fastest rate from the two slopes at the end of
// an explicit step (Hairer and Wanner 1996, IV.2), and picks the next method. Distances are in units of the
// tolerance, since the fast state is often one that has decayed to almost nothing.
func (s *solver) testStiffness(l int, h float64) {
	m, lane := s.machine, &s.lanes[l]
	tolerance := m.Output(outTolerance)
	squaredDistance := func(a, b []float64) (total float64) {
		for i := l; i < len(a); i += Lanes {
			distance := (a[i] - b[i]) / tolerance[i]
			total += distance * distance
		}
		return total
	}
	ofSlopes := squaredDistance(m.Output(outSlope), m.Output(outExtra+1))
	ofStates := squaredDistance(m.Output(outState), m.Output(outExtra))
	rate := math.Sqrt(ofSlopes / ofStates)
	// With only a few steps to go, a change would not pay.
	sign := h*rate > stiffStep && s.times[len(s.times)-1]-lane.t > 50*h
	lane.signs++
	if !sign || lane.signs == stiffSigns {
		lane.stiff, lane.signs, lane.sinceTest = sign && s.original().y.size <= maxStiffStates, 0, 0
	}
}
