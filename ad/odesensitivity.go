package ad

import (
	"fmt"
	"slices"
	"sync"
)

// extensions keeps the systems that extend one, so that all derivatives by the same arguments share a solution.
type extensions struct {
	sync.Mutex
	known []*system
}

// slopeGradient returns the derivatives of element i of the slope.
func (s *system) slopeGradient(i int, by ...*node) []*node {
	return pullBack([]*node{sliced(s.slope, i, 1)}, []*node{number(1)}, by)
}

// original returns the system without any sensitivities.
func (s *system) original() *system {
	for s.extends != nil {
		s = s.extends
	}
	return s
}

// A derivative says what a state of an extended system is: one of the original states, differentiated by some
// elements of the arguments. Those are in rising order, since their order makes no difference.
type derivative struct {
	state int
	by    []argumentElement
}

// An argumentElement has the position of an argument, and one within that.
type argumentElement [2]int

func (d derivative) further(by argumentElement) derivative {
	all := append(slices.Clone(d.by), by)
	slices.SortFunc(all, func(a, b argumentElement) int { return slices.Compare(a[:], b[:]) })
	return derivative{d.state, all}
}

// sensitivities is what one system adds to another. Each element of S, row by row, is one of the wider states.
type sensitivities struct {
	// by lists the arguments that they are sensitivities to.
	by []int
	// derivatives describes all the states.
	derivatives []derivative
	// places has the state for each element of S, and sources the first element for each state that is new.
	places, sources []int32
}

// sensitivitiesTo lays out each derivative once. Repeated ones would multiply the states with each order.
func (s *system) sensitivitiesTo(by []int, theta []*node) sensitivities {
	added := sensitivities{by: by, derivatives: slices.Clone(s.derivatives)}
	for i := len(added.derivatives); i < s.y.size; i++ {
		added.derivatives = append(added.derivatives, derivative{state: i})
	}
	known := map[string]int32{}
	for i, d := range added.derivatives {
		known[fmt.Sprint(d)] = int32(i)
	}
	for _, d := range added.derivatives {
		for k, argument := range theta {
			for element := range argument.size {
				next := d.further(argumentElement{by[k], element})
				place, isKnown := known[fmt.Sprint(next)]
				if !isKnown {
					place = int32(len(added.derivatives))
					known[fmt.Sprint(next)] = place
					added.derivatives = append(added.derivatives, next)
					added.sources = append(added.sources, int32(len(added.places)))
				}
				added.places = append(added.places, place)
			}
		}
	}
	return added
}

// start returns the first values of the new states: 1 for that of a state by its own first value, and otherwise 0.
func (s sensitivities) start() []float64 {
	values := make([]float64, len(s.sources))
	for i, d := range s.derivatives[len(s.derivatives)-len(values):] {
		if slices.Equal(d.by, []argumentElement{{0, d.state}}) {
			values[i] = 1
		}
	}
	return values
}

// extended adds the forward sensitivities S = ∂y/∂θ, where θ has some of the arguments: S' = (∂f/∂y) S + ∂f/∂θ.
func (s *system) extended(by []int) *system {
	s.extensions.Lock()
	defer s.extensions.Unlock()
	for _, wider := range s.extensions.known {
		if slices.Equal(wider.by, by) {
			return wider
		}
	}
	// The slope does not read the first state. Of that, all but the original system's part is constant.
	theta := nodesAt(append([]*node{newInput(s.original().y.size)}, s.params...), by)
	wider := new(*s)
	wider.extends, wider.sensitivities = s, s.sensitivitiesTo(by, theta)
	wider.y = newInput(len(wider.derivatives))
	wider.slope = wider.slopeWithSensitivities(theta)
	wider.prepare()
	s.extensions.known = append(s.extensions.known, wider)
	return wider
}

// slopeWithSensitivities takes a product for each entry of the sparse Jacobian of the narrower slope, and each new
// state that needs it.
func (s *system) slopeWithSensitivities(theta []*node) *node {
	states := s.extends.y.size
	thetas := len(s.places) / states
	leaves, all := append([]*node{s.extends.y}, theta...), newInput(states+thetas)
	pieces, offset := make([]*node, len(leaves)), 0
	for i, leaf := range leaves {
		pieces[i], offset = sliced(all, offset, leaf.size), offset+leaf.size
	}
	newStatesOf := make([][]int, states)
	for k, source := range s.sources {
		newStatesOf[int(source)/thetas] = append(newStatesOf[int(source)/thetas], k)
	}
	var values []*node
	var entries, factors, targets, directEntries, directTargets []int32
	entry := int32(0)
	for _, l := range jacobianLayers(substitute([]*node{s.extends.slope}, leaves, pieces)[0], all) {
		values = append(values, l.numbers())
		for e, row := range l.rows {
			for _, k := range newStatesOf[row] {
				switch col, by := int(l.cols[e]), int(s.sources[k])%thetas; {
				case col < states:
					entries, targets = append(entries, entry), append(targets, int32(k))
					factors = append(factors, s.places[col*thetas+by])
				case col == states+by:
					directEntries, directTargets = append(directEntries, entry), append(directTargets, int32(k))
				}
			}
			entry++
		}
	}
	jacobian := joined(values...)
	terms := joined(mul(gathered(jacobian, entries), gathered(s.y, factors)), gathered(jacobian, directEntries))
	slope := joined(s.extends.slope, scattered(terms, append(targets, directTargets...), len(s.sources)))
	narrow := sliced(s.y, 0, states)
	return substitute([]*node{slope}, []*node{s.extends.y, all},
		[]*node{narrow, joined(append([]*node{narrow}, theta...)...)})[0]
}

func nodesAt(nodes []*node, positions []int) []*node {
	picked := make([]*node, len(positions))
	for k, i := range positions {
		picked[k] = nodes[i]
	}
	return picked
}

// pullODE solves for the sensitivities to the active arguments alone, since the states grow with a power of their
// number.
func (t tape) pullODE(n, bar *node) {
	var by []int
	for i, arg := range n.args {
		if t.active[arg] {
			by = append(by, i)
		}
	}
	wider, states := n.system.extended(by), n.system.y.size
	thetas, own := len(wider.places)/states, n.system.original().y.size
	solution := wider.solved(joined(n.args[0], newConstant(wider.start())), n.args[1:])
	sensitivities := gathered(solution, table(n.size*thetas, func(i int) int {
		return i/len(wider.places)*wider.y.size + int(wider.places[i%len(wider.places)])
	}))
	total := product(attrs{rows: thetas, inner: n.size, cols: 1, flipA: true}, sensitivities, bar)
	offset := 0
	for _, i := range by {
		size := n.args[i].size
		if i == 0 {
			size = own
		}
		t.pass(n, i, bar, joined(sliced(total, offset, size), zeros(n.args[i].size-size)))
		offset += size
	}
}

// solveOnce reads each solution from the one with its sensitivities, where a graph has both.
func solveOnce(roots []*node) []*node {
	bySystem := map[*system][]*node{}
	var solutions, from, to []*node
	for _, n := range order(roots...) {
		if n.kind == ode {
			solutions, bySystem[n.system] = append(solutions, n), append(bySystem[n.system], n)
		}
	}
	for _, wider := range solutions {
		for _, n := range bySystem[wider.system.extends] {
			states, width := n.system.y.size, wider.system.y.size
			if slices.Equal(n.args[1:], wider.args[1:]) && n.args[0].equals(sliced(wider.args[0], 0, states)) {
				index := table(n.size, func(i int) int { return i/states*width + i%states })
				from, to = append(from, n), append(to, gathered(wider, index))
			}
		}
	}
	if from == nil {
		return roots
	}
	return replace(roots, from, to, true)
}
