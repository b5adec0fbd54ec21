package main

import (
	"fmt"
	"math/bits"

	"github.com/mmcloughlin/avo/ir"
	. "github.com/mmcloughlin/avo/operand"
	"github.com/mmcloughlin/avo/reg"
)

// label returns a name that is new in this function.
func (g *gen) label(name string) string {
	g.labels++
	return fmt.Sprint(name, g.labels)
}

// loopHead places a label at which a hot loop starts.
func (g *gen) loopHead(label string) {
	g.Instruction(&ir.Instruction{Opcode: "PCALIGN", Operands: []Op{U8(64)}})
	g.Label(label)
}

// repeat runs body n times, at least once, and uses up n.
func (g *gen) repeat(n reg.Register, body func()) {
	loop := g.label("loop")
	g.loopHead(loop)
	body()
	g.DECQ(n)
	g.JNE(LabelRef(loop))
}

// inGroups runs body on n items, at least one: on size at a time while that
// many are left, and otherwise on one. A group that escapes is tried again,
// starting with a single item.
func (g *gen) inGroups(n reg.Register, size int, body func(items int)) {
	single, group, done := g.label("single"), g.label("group"), g.label("done")
	g.CMPQ(n, U8(size))
	g.JGE(LabelRef(group))
	g.Label(single)
	body(1)
	g.DECQ(n)
	g.JEQ(LabelRef(done))
	g.CMPQ(n, U8(size))
	g.JLT(LabelRef(single))
	g.loopHead(group)
	g.escape = single
	body(size)
	g.SUBQ(U8(size), n)
	g.CMPQ(n, U8(size))
	g.JGE(LabelRef(group))
	g.TESTQ(n, n)
	g.JNE(LabelRef(single))
	g.Label(done)
}

// A cursor walks over an operand's items.
type cursor struct {
	pointer reg.Register
	// steps[m] holds m steps, for odd m. Addressing modes scale those to the even ones.
	steps map[int]reg.Register
}

// cursor starts at pointer, and can address the next reach items.
func (g *gen) cursor(pointer reg.Register, step Mem, reach int) cursor {
	c := cursor{pointer, map[int]reg.Register{1: g.fetch(step)}}
	for m := 3; m < reach; m += 2 {
		c.steps[m] = g.GP64()
		g.LEAQ(Mem{Base: c.steps[m-2], Index: c.steps[1], Scale: 2}, c.steps[m])
	}
	return c
}

// cursors are on the first items of these operands.
func (g *gen) cursors(operands []string, reach int) (all []cursor) {
	for _, operand := range operands {
		all = append(all, g.cursor(g.start(operand), field(operand, "step"), reach))
	}
	return all
}

// item is the address of the i-th item from here.
func (c cursor) item(i int) Mem {
	if i == 0 {
		return Mem{Base: c.pointer}
	}
	twos := bits.TrailingZeros(uint(i))
	return Mem{Base: c.pointer, Index: c.steps[i>>twos], Scale: 1 << twos}
}

func (g *gen) advance(items int, cursors ...cursor) {
	for _, c := range cursors {
		if items == 1 {
			g.ADDQ(c.steps[1], c.pointer)
		} else {
			g.LEAQ(c.item(items), c.pointer)
		}
	}
}

// eachItem runs body on the addresses of each item of the operands, strictly in
// order. The first item is apart, so that a call of one item loads no steps.
func (g *gen) eachItem(operands []string, body func(items []Mem)) {
	var items []Mem
	for _, operand := range operands {
		items = append(items, Mem{Base: g.start(operand)})
	}
	more, done := g.label("more"), g.label("done")
	body(items)
	g.CMPQ(field("N"), U8(1))
	g.JNE(LabelRef(more))
	g.Label(done)
	g.next()

	g.Label(more)
	n := g.count()
	g.DECQ(n)
	g.JEQ(LabelRef(done))
	var cursors []cursor
	for i, operand := range operands {
		cursors = append(cursors, g.cursor(items[i].Base, field(operand, "step"), 1))
	}
	g.repeat(n, func() {
		g.advance(1, cursors...)
		body(items)
	})
}

// orElse emits quick, and out of the way careful, which takes over if quick escapes.
func (g *gen) orElse(quick, careful func()) {
	escape, resume := g.label("careful"), g.label("resume")
	g.escape = escape
	quick()
	g.Label(resume)
	g.rare = append(g.rare, func() {
		g.Label(escape)
		careful()
		g.JMP(LabelRef(resume))
	})
}
