package main

import (
	"strings"

	"github.com/mmcloughlin/avo/gotypes"
)

// run is given the first and last calls by the addresses of their first bytes.
//
// It is threaded code (Bell, "Threaded code", 1973): each kernel ends by
// jumping straight to the next. None has a frame, so all of them see run's
// arguments on the stack, and the last one returns to run's caller.
func run(g *gen) {
	g.enter(g.argument("first"), g.argument("last"), g.argument("at"), g.argument("limit"))
}

// argument and result are places on the stack, which is laid out alike on all 64-bit targets.
func (g *gen) argument(name string) address { return onStack(g.signature.Params().Lookup(name)) }
func (g *gen) result(name string) address   { return onStack(g.signature.Results().Lookup(name)) }

func onStack(c gotypes.Component) address {
	at := must(c.Resolve()).Addr
	return address{base: arguments, symbol: at.Symbol.Name, offset: at.Disp}
}

// field is a field of the current Call. The offsets come from go_asm.h.
func field(path ...string) address {
	return address{base: thisCall, symbol: "Call_" + strings.Join(path, "+Operand_")}
}

// next goes on to the next call, or returns after the last.
func (g *gen) next() {
	done := g.newLabel("done")
	g.jumpIf(thisCall, ifEqual, lastCall, done)
	g.dispatch()
	g.label(done, false)
	g.leave()
}

// count is the number of items to run.
func (g *gen) count() register {
	n := g.fetch(field("N"))
	g.integer(setIfGreater, n, itemLimit)
	return n
}

// start is the address of an operand's first item.
func (g *gen) start(operand string) register {
	return g.position(field(operand, "base"), field(operand, "jump"))
}

// startOrZero is like start, but an operand that was left out is a block of zeros.
func (g *gen) startOrZero(operand string) register {
	p := g.start(operand)
	g.integer(setIfZero, p, g.derive(setAddress, pointee(constantPool)))
	return p
}
