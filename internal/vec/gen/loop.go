package main

import (
	"fmt"

	"github.com/mmcloughlin/avo/gotypes"
)

// A gen emits one function: the loops and addresses round its arithmetic.
type gen struct {
	*arith
	flowEmitter
	integerEmitter
	set       isa
	signature *gotypes.Signature // nil for a kernel
	labels    int
	rare      []func() // code to place out of the way, at the end
}

// newLabel returns a name that is new in this function.
func (g *gen) newLabel(name string) string {
	g.labels++
	return fmt.Sprint(name, g.labels)
}

// derive sets a new register.
func (g *gen) derive(op integerOp, s scalar) register {
	r := g.newRegister()
	g.integer(op, r, s)
	return r
}

// fetch loads an integer into a new register.
func (g *gen) fetch(s scalar) register { return g.derive(set, s) }

// handy is an integer that a loop reads. It stays in memory where registers are scarce.
func (g *gen) handy(at address) scalar {
	if g.set.loadStore {
		return g.fetch(at)
	}
	return at
}

func (g *gen) jumpIf(a scalar, when condition, b scalar, label string) {
	g.integer(compare, a, b)
	g.jump(when, label)
}

// countDown takes 1 from n, and jumps on how that leaves it against 0.
func (g *gen) countDown(n register, when condition, label string) {
	g.integer(decrement, n, nil)
	g.jump(when, label)
}

// repeat runs body n times, at least once, and uses up n.
func (g *gen) repeat(n register, body func()) {
	loop := g.newLabel("loop")
	g.label(loop, true)
	body()
	g.countDown(n, ifNotEqual, loop)
}

// inGroups runs body on n items, at least one: on size at a time while that
// many are left, and otherwise on one. A group that escapes is tried again,
// starting with a single item.
func (g *gen) inGroups(n register, size int, body func(items int)) {
	single, group, done := g.newLabel("single"), g.newLabel("group"), g.newLabel("done")
	g.jumpIf(n, ifNotLess, immediate(size), group)
	g.label(single, false)
	body(1)
	g.countDown(n, ifEqual, done)
	g.jumpIf(n, ifLess, immediate(size), single)
	g.label(group, true)
	g.escape = single
	body(size)
	g.integer(subtract, n, immediate(size))
	g.jumpIf(n, ifNotLess, immediate(size), group)
	g.jumpIf(n, ifNotEqual, immediate(0), single)
	g.label(done, false)
}

// A cursor walks over an operand's items.
type cursor struct {
	pointer register
	stride  stride
}

// item is the address of the i-th item from here.
func (c cursor) item(i int) address { return pointee(c.pointer).stepped(c.stride, i) }

// cursor starts at pointer, and can address the next reach items.
func (g *gen) cursor(pointer register, step address, reach int) cursor {
	gap := 2 // addressing modes scale the odd multiples of the step to the even ones
	if g.set.loadStore {
		gap = 1
	}
	s := stride{1: g.fetch(step)}
	for m := 1 + gap; m < reach; m += gap {
		s[m] = g.derive(setAddress, pointee(s[m-gap]).stepped(s, gap))
	}
	return cursor{pointer, s}
}

// cursors are on the first items of these operands.
func (g *gen) cursors(operands []string, reach int) (all []cursor) {
	for _, operand := range operands {
		all = append(all, g.cursor(g.start(operand), field(operand, "step"), reach))
	}
	return all
}

func (g *gen) skip(items int, cursors ...cursor) {
	for _, c := range cursors {
		g.advance(c.item(items))
	}
}

// eachItem runs body on the addresses of each item of the operands, strictly in
// order. The first item is apart, so that a call of one item loads no steps.
func (g *gen) eachItem(operands []string, body func(items []address)) {
	var items []address
	for _, operand := range operands {
		items = append(items, pointee(g.start(operand)))
	}
	more, done := g.newLabel("more"), g.newLabel("done")
	body(items)
	g.jumpIf(field("N"), ifNotEqual, immediate(1), more)
	g.label(done, false)
	g.next()

	g.label(more, false)
	n := g.count()
	g.countDown(n, ifEqual, done)
	var cursors []cursor
	for i, operand := range operands {
		cursors = append(cursors, g.cursor(items[i].base, field(operand, "step"), 1))
	}
	first, second := func() { g.skip(1, cursors...) }, func() { body(items) }
	if g.set.loadStore { // a step is free only after an access
		first()
		first, second = second, first
	}
	g.repeat(n, func() {
		first()
		second()
	})
}

// orElse emits quick, and out of the way careful, which takes over if quick escapes.
func (g *gen) orElse(quick, careful func()) {
	escape, resume := g.newLabel("careful"), g.newLabel("resume")
	g.escape = escape
	quick()
	g.label(resume, false)
	g.rare = append(g.rare, func() {
		g.label(escape, false)
		careful()
		g.jump(always, resume)
	})
}
