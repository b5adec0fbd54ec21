package ad

import (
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
	states, start := s.y.size, newInput(s.original().y.size)
	theta := nodesAt(append([]*node{start}, s.params...), by)
	var byState, byTheta []*node
	for i := range states {
		row := s.slopeGradient(i, append([]*node{s.y}, theta...)...)
		byState, byTheta = append(byState, row[0]), append(byTheta, row[1:]...)
	}
	direct := joined(byTheta...)
	wider := new(*s)
	wider.y, wider.extends, wider.by = newInput(states+direct.size), s, by
	through := product(attrs{rows: states, inner: states, cols: direct.size / states}, joined(byState...),
		sliced(wider.y, states, direct.size))
	slope := joined(s.slope, add(through, direct))
	wider.slope = substitute([]*node{slope}, []*node{s.y}, []*node{sliced(wider.y, 0, states)})[0]
	wider.prepare()
	s.extensions.known = append(s.extensions.known, wider)
	return wider
}

func nodesAt(nodes []*node, positions []int) []*node {
	picked := make([]*node, len(positions))
	for k, i := range positions {
		picked[k] = nodes[i]
	}
	return picked
}

// pullODE solves for the sensitivities to the active arguments alone, since each order of derivative multiplies the
// states by their number.
func (t tape) pullODE(n, bar *node) {
	var by []int
	for i, arg := range n.args {
		if t.active[arg] {
			by = append(by, i)
		}
	}
	wider, states := n.system.extended(by), n.system.y.size
	thetas := wider.y.size/states - 1
	atStart := make([]float64, states*thetas)
	own := n.system.original().y.size
	for i := 0; i < own && by[0] == 0; i++ {
		atStart[i*thetas+i] = 1
	}
	solution := wider.solved(joined(n.args[0], newConstant(atStart)), n.args[1:])
	sensitivities := gathered(solution, table(n.size*thetas, func(i int) int { return i + (i/len(atStart)+1)*states }))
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
