package ad

import (
	"slices"
	"sync"
)

// ODEOptions says where a solution starts and how accurate it must be.
type ODEOptions struct {
	Start float64
	// Relative and Absolute are the tolerances for each step. If Absolute is 0, it follows the size of each state.
	Relative, Absolute float64
}

// A system is the body of an ode node. The node's arguments are the first state
// and then the values of params; its result has the state at each of times.
type system struct {
	ODEOptions
	times  []float64
	t, y   *node
	params []*node
	slope  *node
	jumps  bool // the slope may be discontinuous in t
	// stops has the start, the times, and wherever else the slope turns whatever the parameters are.
	stops []float64
	// movingStops finds the turns that the parameters move. It is nil if there are none.
	movingStops func() stopFinder
	// extends is the system that this one adds sensitivities to. Its states come first.
	extends *system
	sensitivities

	// The steps are compiled when first needed, which for the implicit one is seldom.
	explicit, implicit func() *Program
	extensions         *extensions
}

// ODE solves y' = f(t, y) from the vector y0, and returns a row for each of the
// times, which must not decrease nor precede the start. The function is called
// once, and may use any values from outside; neither they nor y0 may be in a loop.
// The solver stops wherever the slope jumps in time, and detects and deals with stiffness.
// The result is NaN where the solver fails.
func ODE(f func(t, y Value) (Value, error), y0 Value, times []float64, options ODEOptions) (Value, error) {
	t, y := Input(), Input(y0.Size())
	slope, err := f(t, y)
	if err != nil {
		return Value{}, err
	}
	s := &system{ODEOptions: options, times: times, t: t.node, y: y.node}
	shared := share([]*node{slope.Reshape(y0.Size()).node})[0]
	comparisons, jumps := timedJumps(shared, s.t, s.y)
	fixed, moving := switchesIn(shared, s.t, s.y, comparisons)
	stride := len(jumps) + 1
	if jumps != nil {
		// On the new clock every switch moves.
		fixed, moving = noSwitches(), moving.with(fixed)
		shared = s.changeClock(shared, &moving, comparisons, jumps)
	}
	body, captured, holders := extract([]*node{shared, moving.branches, moving.trends}, []*node{s.t, s.y},
		(*node).varies)
	s.slope, s.params = body[0], holders
	s.movingStops = switchSet{body[1], body[2], moving.curved}.compile(s.t, s.params)
	s.stops = append([]float64{s.Start}, s.times...)
	if newFinder := fixed.compile(s.t, nil); newFinder != nil {
		finder := newFinder()
		s.stops, err = finder.find(s.stops)
		if err != nil {
			return Value{}, err
		}
	}
	s.prepare()
	states := y0.Size()
	outputs := table(len(times)*states, func(i int) int { return ((i/states+1)*stride-1)*states + i%states })
	return shaped(gathered(s.solved(y0.node, captured), outputs), []int{len(times), states}, nil), nil
}

func (s *system) solved(y0 *node, params []*node) *node {
	return newNode(attrs{kind: ode, size: len(s.times) * s.y.size, system: s}, nil, append([]*node{y0}, params...)...)
}

func (s *system) prepare() {
	s.jumps = s.mayJump()
	s.explicit, s.implicit = sync.OnceValue(s.explicitStep), sync.OnceValue(s.implicitStep)
	s.extensions = new(extensions)
}

// MovesJump reports whether the inputs can move the time at which the slope of an ODE
// in v jumps. Sensitivities jump there too, which the gradient by those inputs leaves out.
func (v Value) MovesJump(inputs ...Value) bool {
	list := order(v.node)
	if !slices.ContainsFunc(list, func(n *node) bool { return n.kind == ode }) {
		return false
	}
	moved := dependents(list, nodesOf(inputs))
	return slices.ContainsFunc(list, func(n *node) bool {
		if n.kind != ode || !moved[n] {
			return false
		}
		s := n.system.original()
		sources := []*node{s.y}
		for i, param := range s.params {
			if moved[n.args[1+i]] {
				sources = append(sources, param)
			}
		}
		body := order(s.slope)
		timed, moving := dependents(body, []*node{s.t, s.y}), dependents(body, sources)
		return slices.ContainsFunc(body, func(n *node) bool {
			return timed[n] && moving[n] && isStep(n)
		})
	})
}

// tightest is the relative tolerance below which rounding would rule the steps.
const tightest = 1e-13

// Tighten returns the values with the tolerances of each ODE multiplied by a factor.
func Tighten(values []Value, factor float64) []Value {
	tightened := map[*system]*system{}
	var tighten func(s *system) *system
	tighten = func(s *system) *system {
		if s == nil || tightened[s] != nil {
			return tightened[s]
		}
		tight := new(*s)
		tight.Relative, tight.Absolute = max(s.Relative*factor, min(s.Relative, tightest)), s.Absolute*factor
		tight.extends = tighten(s.extends)
		tight.prepare()
		tightened[s] = tight
		return tight
	}
	return withNodes(values, rewrite(nodesOf(values), func(old *node, args []*node) *node {
		if old.kind != ode {
			return old.with(args)
		}
		a := old.attrs
		a.system = tighten(a.system)
		return newNode(a, nil, args...)
	}))
}
