package ad

import (
	"math"
	"slices"

	"github.com/mcl-lang/mcl/internal/vec"
)

// mostJumps bounds the jumps that a clock stops at, since each interval between outputs gets a stretch for each.
const mostJumps = 32

// A jump is where one element of a comparison changes, as t > lag does.
type jump struct {
	time  *node
	after *node // what the comparison then gives
}

func isStep(n *node) bool {
	return slices.ContainsFunc([]vec.Op{vec.Less, vec.LessEqual, vec.Floor}, n.isOp)
}

// timedJumps returns the comparisons in a slope, and the jumps of their elements in the same order. It
// returns none unless every step in the slope compares linear functions of time, and some can move.
func timedJumps(slope, t, y *node) (comparisons []*node, jumps []jump) {
	list := orderBy(towards([]*node{t, y}), []*node{slope})
	inner, linear := dependents(list, []*node{t, y}), map[*node]bool{t: true}
	isCurved := func(n *node) bool { return inner[n] && !linear[n] }
	for _, n := range list {
		switch {
		case !inner[n] || n == t:
		case slices.ContainsFunc(n.args, isCurved) && isStep(n), n.isOp(vec.Floor):
			return nil, nil
		case slices.ContainsFunc(n.args, isCurved):
		case isStep(n):
			if len(jumps)+n.size > mostJumps {
				return nil, nil
			}
			comparisons, jumps = append(comparisons, n), append(jumps, jumpsOf(n, t)...)
		case n.isOp(vec.Mul):
			linear[n] = !inner[n.args[0]] || !inner[n.args[1]]
		case n.isOp(vec.Div):
			linear[n] = !inner[n.args[1]]
		default:
			linear[n] = n.isOp(vec.Add) || n.isOp(vec.Sub) || n.isOp(vec.Neg) || n.kind == repeat
		}
	}
	if !slices.ContainsFunc(jumps, func(j jump) bool { return j.time.varies() }) {
		return nil, nil
	}
	return comparisons, jumps
}

func jumpsOf(comparison, t *node) (jumps []jump) {
	gaps := sub(comparison.args[1], comparison.args[0])
	for i := range gaps.size {
		gap := sliced(gaps, i, 1)
		rate := pullBack([]*node{gap}, []*node{number(1)}, []*node{t})[0]
		atZero := substitute([]*node{gap}, []*node{t}, []*node{number(0)})[0]
		jumps = append(jumps, jump{time: neg(div(atZero, rate)), after: apply(vec.LessEqual, number(0), rate)})
	}
	return jumps
}

// changeClock rewrites a system whose slope jumps at times that depend on parameters, and which would have wrong
// sensitivities. On the new clock each interval between outputs is cut at the jumps into stretches, some empty, that
// each last one tick. The jumps then stay put, and the parameters only scale the slope. It returns the slope on
// that clock, and moves the other switches to it.
func (s *system) changeClock(slope *node, others *switchSet, comparisons []*node, jumps []jump) *node {
	stride, edges, clock := len(jumps)+1, append([]float64{s.Start}, s.times...), newInput(1)
	ticks := len(s.times) * stride
	locate := &Foreign{Eval: func(dst []float64, args [][]float64) {
		tick := max(0, min(int(args[0][0]), ticks-1))
		dst[0], dst[1], dst[2], dst[3] = float64(tick), float64(tick%stride), edges[tick/stride], edges[tick/stride+1]
	}}
	place := locate.Apply([]int{4}, Value{node: clock}).node
	tick, passed, from, to := sliced(place, 0, 1), sliced(place, 1, 1), sliced(place, 2, 1), sliced(place, 3, 1)

	ranks, cuts := rankJumps(jumps)
	cut := func(offset int) *node {
		time := number(0)
		for k := range stride {
			time = add(time, mulZ(apply(vec.Equal, passed, number(float64(k))), cuts[k+offset]))
		}
		return apply(vec.Min, apply(vec.Max, time, from), to)
	}
	length := sub(cut(1), cut(0))

	// Within a stretch each comparison is settled by how many jumps have passed.
	var settled []*node
	for _, comparison := range comparisons {
		elements := make([]*node, comparison.size)
		for i := range elements {
			isPast := apply(vec.Min, apply(vec.Max, sub(passed, ranks[i]), number(0)), number(1))
			elements[i] = apply(vec.Equal, isPast, jumps[i].after)
		}
		settled, jumps, ranks = append(settled, joined(elements...)), jumps[len(elements):], ranks[len(elements):]
	}
	time := add(cut(0), mul(sub(clock, tick), length))
	moved := substitute([]*node{slope, others.branches, others.trends}, append(comparisons, s.t), append(settled, time))
	moved = share([]*node{mulZ(length, moved[0]), moved[1], moved[2]})
	others.branches, others.trends = moved[1], moved[2]

	s.t, s.Start, s.times = clock, 0, make([]float64, ticks)
	for i := range s.times {
		s.times[i] = float64(i + 1)
	}
	return moved[0]
}

// rankJumps returns how many jumps come before each, and their times in order between -Inf and +Inf.
func rankJumps(jumps []jump) (ranks, times []*node) {
	for i, j := range jumps {
		rank := number(0)
		for _, earlier := range jumps[:i] {
			rank = add(rank, apply(vec.LessEqual, earlier.time, j.time))
		}
		for _, later := range jumps[i+1:] {
			rank = add(rank, apply(vec.Less, later.time, j.time))
		}
		ranks = append(ranks, rank)
	}
	times = []*node{number(math.Inf(-1))}
	for k := range jumps {
		time := number(0)
		for i, j := range jumps {
			time = add(time, mulZ(apply(vec.Equal, ranks[i], number(float64(k))), j.time))
		}
		times = append(times, time)
	}
	return ranks, append(times, number(math.Inf(1)))
}

// HasODE reports whether v reads the solution of an ODE.
func (v Value) HasODE() bool {
	return slices.ContainsFunc(order(v.node), func(n *node) bool { return n.kind == ode })
}
