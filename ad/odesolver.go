package ad

import (
	"math"

	"github.com/mcl-lang/mcl/internal/vec"
)

// maxSteps bounds the steps between two output times, so that no point can stall a sampler.
const maxSteps = 20_000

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

// stepProgram compiles one step as a graph, from (t, h, y, y', params) to the
// new y and y', the squared error relative to the tolerance, and the ideal change of h.
func (s *system) stepProgram() *Program {
	s.stepOnce.Do(func() {
		t, h, y, slope := newInput(1), newInput(1), newInput(s.y.size), newInput(s.y.size)
		slopes := []*node{slope}
		weighted := func(weights []float64, from *node) *node {
			for j, w := range weights {
				if w != 0 {
					from = add(from, mul(scaled(w, h), slopes[j]))
				}
			}
			return from
		}
		var next *node
		for i, weights := range stageWeights {
			next = weighted(weights, y)
			slopes = append(slopes, substitute([]*node{s.slope}, []*node{s.t, s.y}, []*node{add(t, scaled(stageTimes[i], h)), next})[0])
		}
		size := apply(vec.Max, apply(vec.Abs, y), apply(vec.Abs, next))
		ratio := div(weighted(errorWeights[:], zeros(y.size)), add(scaled(s.Relative, size), number(s.Absolute)))
		squared := scaled(1/float64(y.size), summed(mul(ratio, ratio)))
		change := scaled(0.9, apply(vec.Exp, scaled(-0.1, apply(vec.Log, squared))))
		s.step = compile(Lanes, append([]*node{t, h, y, slope}, s.params...), []*node{next, slopes[len(slopes)-1], squared, change})
	})
	return s.step
}

// A solver integrates up to eight problems at once. Each lane has its own time and step.
type solver struct {
	*system
	width   int
	machine *Machine
	lanes   [Lanes]odeLane
}

type odeLane struct {
	t, h        float64
	next, steps int // the output to reach, and the steps spent on it
}

func (s *system) newSolver(width int) *solver {
	return &solver{system: s, width: width, machine: s.stepProgram().NewMachine()}
}

func (s *solver) solve(dst []float64, args [][]float64) {
	m := s.machine
	t, h, y, slope := m.Input(0), m.Input(1), m.Input(2), m.Input(3)
	s.load(y, args[0])
	for i, param := range args[1:] {
		s.load(m.Input(4+i), param)
	}
	// A step of length 0 yields the first slope.
	clear(h)
	clear(slope)
	for l := range t {
		t[l] = s.Start
	}
	m.Run()
	copy(slope, m.Output(1))
	for l := range s.width {
		s.lanes[l] = odeLane{t: s.Start, h: (s.times[len(s.times)-1] - s.Start) / 100}
	}
	for {
		running := false
		for l := range s.width {
			lane := &s.lanes[l]
			s.record(dst, y, l)
			if t[l], h[l] = lane.t, 0; lane.next < len(s.times) {
				running, h[l] = true, lane.stepTo(s.times[lane.next])
			}
		}
		if !running {
			return
		}
		m.Run()
		for l := range s.width {
			if s.lanes[l].next < len(s.times) {
				s.advance(l, h[l])
			}
		}
	}
}

// stepTo shortens the step so as to reach end in equal steps, rather than with a sliver.
func (lane *odeLane) stepTo(end float64) float64 {
	return (end - lane.t) / math.Ceil((end-lane.t)/(1.05*lane.h))
}

func (s *solver) load(blocks, values []float64) {
	for i := range len(values) / s.width {
		copy(blocks[i*Lanes:], values[i*s.width:(i+1)*s.width])
	}
}

// record writes the outputs that lane l has reached, or NaN for all that are left if it has failed.
func (s *solver) record(dst, y []float64, l int) {
	lane, states := &s.lanes[l], s.y.size
	for ; lane.next < len(s.times); lane.next++ {
		reached := lane.t >= s.times[lane.next]
		if !reached && lane.steps < maxSteps && lane.t+lane.h > lane.t {
			return
		}
		for i := range states {
			x := math.NaN()
			if reached {
				x, lane.steps = y[i*Lanes+l], 0
			}
			dst[(lane.next*states+i)*s.width+l] = x
		}
	}
}

// advance accepts or rejects the step of length h that lane l has just tried.
func (s *solver) advance(l int, h float64) {
	m, lane := s.machine, &s.lanes[l]
	squared, change := m.Output(2)[l], m.Output(3)[l]
	lane.steps++
	switch {
	case math.IsNaN(squared):
		lane.h = h / 10
		lane.steps += maxSteps / 200 // give up soon if shorter steps do not help
	case squared > 1:
		lane.h = h * max(change, 0.2)
	default:
		end := s.times[lane.next]
		if h >= end-lane.t {
			lane.t, lane.h = end, max(h*min(change, 5), min(lane.h, h*change))
		} else {
			lane.t, lane.h = lane.t+h, h*min(change, 5)
		}
		y, slope, newY, newSlope := m.Input(2), m.Input(3), m.Output(0), m.Output(1)
		for i := l; i < len(y); i += Lanes {
			y[i], slope[i] = newY[i], newSlope[i]
		}
	}
}
