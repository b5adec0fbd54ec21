package main

import (
	"fmt"
	"strings"

	"github.com/mmcloughlin/avo/attr"
	"github.com/mmcloughlin/avo/ir"
	. "github.com/mmcloughlin/avo/operand"
	"github.com/mmcloughlin/avo/reg"
)

// Run is threaded code (Bell, "Threaded code", 1973): each kernel ends by
// jumping straight to the next. None has a frame, so all of them see run's
// arguments on the stack, and the last one returns to run's caller.
var (
	callRegister = reg.R14
	atRegister   = reg.R13
	lastRegister = reg.R12
	lastCall     = NewStackAddr(16)
	limit        = NewStackAddr(32)
)

const frameless = attr.NOSPLIT | attr.NOFRAME

// field is a field of the current Call. The offsets come from go_asm.h.
func field(path ...string) Mem {
	name := "Call_" + strings.Join(path, "+Operand_")
	return Mem{Symbol: Symbol{Name: name}, Base: callRegister}
}

// run is given the first and last calls by the addresses of their first bytes.
func (g *gen) run() {
	g.function("run", "func(first, last *uint8, at, limit int)")
	g.Load(g.Param("first"), callRegister)
	g.Load(g.Param("last"), lastRegister)
	g.Load(g.Param("at"), atRegister)
	g.dispatch()
}

// function starts a function that Go calls.
func (g *gen) function(name, signature string) {
	g.Function(name + g.name)
	g.Attributes(frameless)
	g.Pragma("noescape")
	g.SignatureExpr(signature)
	g.labels = 0
}

// kernel emits the kernel of an Op.
func (g *gen) kernel(op string, body func()) {
	g.ops = append(g.ops, op)
	g.Function(g.symbol(op))
	g.Attributes(frameless)
	g.labels, g.rare = 0, nil
	body()
	g.next()
	for _, emit := range g.rare {
		emit()
	}
}

func (g *gen) symbol(op string) string { return op + g.name + "<>" }

// next goes on to the next call, or returns after the last.
func (g *gen) next() {
	done := g.label("done")
	g.CMPQ(callRegister, lastRegister)
	g.JEQ(LabelRef(done))
	g.LEAQ(field("_size"), callRegister)
	g.dispatch()
	g.Label(done)
	g.VZEROUPPER()
	g.RET()
}

func (g *gen) dispatch() {
	op, table := g.GP64(), g.GP64()
	g.MOVBQZX(field("Op"), op)
	g.LEAQ(NewDataAddr(NewStaticSymbol("kernels"), 0), table)
	target := Mem{Base: table, Index: op, Scale: 8}
	// The inputs keep avo from lending out the registers that the next kernel needs.
	g.Instruction(&ir.Instruction{
		Opcode: "JMP", Operands: []Op{target}, Inputs: []Op{target, callRegister, lastRegister, atRegister},
		IsTerminal: true,
	})
}

func (g *gen) jumpTable() string {
	var text strings.Builder
	for _, op := range g.ops {
		fmt.Fprintf(&text, "\nDATA kernels<>+(8*const_%s)(SB)/8, $·%s(SB)", op, g.symbol(op))
	}
	return text.String() + "\nGLOBL kernels<>(SB), RODATA|NOPTR, $(8*const_opCount)\n"
}

// fetch loads an integer into a new register.
func (g *gen) fetch(x Op) reg.Register {
	r := g.GP64()
	g.MOVQ(x, r)
	return r
}

// count is the number of items to run.
func (g *gen) count() reg.Register {
	n := g.fetch(field("N"))
	g.CMPQ(n, limit)
	g.CMOVQGT(limit, n)
	return n
}

// start is the address of an operand's first item.
func (g *gen) start(operand string) reg.Register {
	p := g.fetch(field(operand, "jump"))
	g.IMULQ(atRegister, p)
	g.ADDQ(field(operand, "base"), p)
	return p
}

// startOrZero is like start, but an operand that was left out is a block of zeros.
func (g *gen) startOrZero(operand string) reg.Register {
	p, zero := g.start(operand), g.GP64()
	g.LEAQ(NewDataAddr(NewStaticSymbol("constants"), 0), zero)
	g.TESTQ(p, p)
	g.CMOVQEQ(zero, p)
	return p
}
