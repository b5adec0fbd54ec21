package ad

import "slices"

// Recur returns the value of the input x that makes it equal to next. It reports false unless
// each element of next reads only elements of x that come before it.
func Recur(x, next Value) (Value, bool) {
	steps := x.Size()
	loop := (*Loop)(nil).Nest(steps)
	state := Unknown(loop)
	a := aligner{
		x: x.node, states: joined(number(1), state.node), inside: dependents(order(next.node), []*node{x.node}),
		done: map[alignment]*node{},
	}
	definition := a.align(next.node, table(steps, func(t int) int { return t }))
	if a.failed {
		return x, false
	}
	if a.period > 1 && a.period < steps && steps%a.period == 0 {
		// These are several series side by side. End to end, they need fewer carries.
		y := Input(a.period, steps/a.period)
		next = Substitute([]Value{next}, []Value{x}, []Value{y.Transpose()})[0]
		y, ok := Recur(y, next.Reshape(steps/a.period, a.period).Transpose())
		return y.Transpose().Reshape(x.shape...), ok
	}
	if !Solve([]Value{state}, []Value{{definition, nil, loop}}) {
		return x, false
	}
	return x.like(settle(state.node)[0]), true
}

// An aligner rebuilds a graph so that every node that depends on x has one number for each step.
type aligner struct {
	x      *node
	states *node // a number that nothing uses, and then the unknown that stands for x
	inside map[*node]bool
	done   map[alignment]*node
	period int // the greatest common divisor of the lags
	failed bool
}

type alignment struct {
	node  *node
	index *int32
}

// unused marks, in an index, a step whose number nothing reads.
const unused = -1

// maxAligned bounds the nodes of a step, which a sum over many earlier steps multiplies.
const maxAligned, maxAddends = 4000, 400

// align returns element index[t] of n for each step t.
func (a *aligner) align(n *node, index []int32) *node {
	key := alignment{n, &index[0]}
	a.failed = a.failed || len(a.done) > maxAligned
	if a.failed {
		return zeros(len(index))
	}
	if a.done[key] == nil {
		a.done[key] = a.rebuild(n, index)
	}
	return a.done[key]
}

func (a *aligner) rebuild(n *node, index []int32) *node {
	switch {
	case !a.inside[n]:
		standIn := slices.Max(index)
		return gathered(n, table(len(index), func(t int) int { return int(either(index[t], standIn)) }))
	case n == a.x:
		for t, at := range index {
			if at != unused {
				a.failed, a.period = a.failed || int(at) >= t, gcd(a.period, t-int(at))
			}
		}
		return gathered(a.states, table(len(index), func(t int) int { return int(index[t]) + 1 }))
	case n.kind == elementwise:
		args := make([]*node, len(n.args))
		for i, arg := range n.args {
			if arg.size == n.size {
				args[i] = a.align(arg, index)
			} else {
				args[i] = a.align(arg, moved(index, func(int32) int32 { return 0 }))
			}
		}
		return mapped(n.attrs, args...)
	case n.kind == slice, n.kind == gather:
		positions := n.positions()
		return a.align(n.args[0], moved(index, func(at int32) int32 { return positions[at] }))
	case n.kind == repeat:
		return a.align(n.args[0], moved(index, func(int32) int32 { return 0 }))
	case n.kind == concat:
		return a.parts(n, index)
	case n.kind == scatter:
		return a.addends(n, index)
	}
	a.failed = true
	return zeros(len(index))
}

// parts chooses at each step the part of a concat that it reads.
func (a *aligner) parts(n *node, index []int32) (chosen *node) {
	a.failed = len(n.args) > maxSources
	if a.failed {
		return zeros(len(index))
	}
	for i, part := range n.args {
		within := moved(index, func(at int32) int32 {
			at -= n.index[i]
			if at >= 0 && int(at) < part.size {
				return at
			}
			return unused
		})
		switch {
		case slices.Max(within) == unused:
		case chosen == nil:
			chosen = a.align(part, within)
		default:
			chosen = choose(usedIn(within), a.align(part, within), chosen)
		}
	}
	return chosen
}

// addends spells out a scatter as the first thing that each step adds up, plus the second, and so on.
func (a *aligner) addends(n *node, index []int32) *node {
	from := make([][]int32, n.size)
	for i, at := range n.index {
		from[at] = append(from[at], int32(i))
	}
	total := zeros(len(index))
	for k := 0; !a.failed; k++ {
		addend := moved(index, func(at int32) int32 {
			if k < len(from[at]) {
				return from[at][k]
			}
			return unused
		})
		if slices.Max(addend) == unused {
			break
		}
		value := a.align(n.args[0], addend)
		if !slices.EqualFunc(addend, index, func(i, j int32) bool { return (i == unused) == (j == unused) }) {
			value = choose(usedIn(addend), value, number(0))
		}
		total, a.failed = add(total, value), a.failed || k > maxAddends
	}
	return total
}

// moved passes the used entries of an index through f.
func moved(index []int32, f func(at int32) int32) []int32 {
	index = slices.Clone(index)
	for t, at := range index {
		if at != unused {
			index[t] = f(at)
		}
	}
	return index
}

func usedIn(index []int32) *node {
	mask := make([]float64, len(index))
	for t, at := range index {
		if at != unused {
			mask[t] = 1
		}
	}
	return newConstant(mask)
}

func either(at, standIn int32) int32 {
	if at == unused {
		return standIn
	}
	return at
}

func gcd(a, b int) int {
	for b != 0 {
		a, b = b, a%b
	}
	return a
}
