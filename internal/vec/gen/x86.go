package main

import (
	"math/bits"

	"github.com/mmcloughlin/avo/attr"
	"github.com/mmcloughlin/avo/build"
	"github.com/mmcloughlin/avo/gotypes"
	"github.com/mmcloughlin/avo/ir"
	. "github.com/mmcloughlin/avo/operand"
	"github.com/mmcloughlin/avo/pass"
	"github.com/mmcloughlin/avo/printer"
	"github.com/mmcloughlin/avo/reg"
)

// An x86 emits AVX2 or AVX-512 through avo, which assigns the registers.
// This file has its flow and integers, and x86_vector.go its vectors.
type x86 struct {
	avo       *build.Context
	avx512    bool
	constants *pool
	registers []Op           // by register
	vectors   []reg.Register // by vector; the masks of AVX-512 are among them
	savedLast Mem            // run's argument, which outlasts the register
}

func newX86(width int, constants *pool) emitter {
	x := &x86{avo: build.NewContext(), avx512: width == 8, constants: constants, registers: make([]Op, firstVirtual)}
	x.registers[thisCall], x.registers[atRegister], x.registers[lastCall] = reg.R14, reg.R13, reg.R12
	x.avo.ConstraintExpr("!purego")
	return x
}

func (x *x86) assembly() ([]byte, error) {
	file, err := x.avo.Result()
	if err != nil {
		return nil, err
	}
	file.Includes = []string{"go_asm.h"}
	if err := pass.Compile.Execute(file); err != nil {
		return nil, err
	}
	return printer.NewGoAsm(printer.Config{Name: "gen", Pkg: "vec"}).Print(file)
}

func (x *x86) begin(name string, signature *gotypes.Signature) {
	x.avo.Function(name)
	x.avo.Attributes(attr.NOSPLIT | attr.NOFRAME)
	if signature != nil {
		x.avo.Signature(signature)
	}
}

func (x *x86) label(name string, hot bool) {
	if hot {
		x.avo.Instruction(&ir.Instruction{Opcode: "PCALIGN", Operands: []Op{U8(64)}})
	}
	x.avo.Label(name)
}

func (x *x86) jump(when condition, label string) {
	c := x.avo
	jumps := [...]func(Op){
		always: c.JMP, ifEqual: c.JEQ, ifNotEqual: c.JNE, ifLess: c.JLT, ifGreater: c.JGT, ifNotLess: c.JGE,
	}
	jumps[when](LabelRef(label))
}

func (x *x86) enter(first, last, at, limit address) {
	const returnAddressBytes = 8
	x.savedLast = NewStackAddr(returnAddressBytes + last.offset)
	x.registers[itemLimit] = NewStackAddr(returnAddressBytes + limit.offset)
	x.integer(set, thisCall, first)
	x.integer(set, lastCall, last)
	x.integer(set, atRegister, at)
	x.jumpToKernel()
}

func (x *x86) reclaim() { x.avo.MOVQ(x.savedLast, x.registers[lastCall]) }

func (x *x86) dispatch() {
	x.integer(setAddress, thisCall, field("_size"))
	x.jumpToKernel()
}

func (x *x86) jumpToKernel() {
	op, table := x.avo.GP64(), x.avo.GP64()
	x.avo.MOVBQZX(x.memory(field("Op")), op)
	x.avo.LEAQ(NewDataAddr(NewStaticSymbol("kernels"), 0), table)
	target := Mem{Base: table, Index: op, Scale: 8}
	// The inputs keep avo from lending out the registers that the next kernel needs.
	x.avo.Instruction(&ir.Instruction{
		Opcode: "JMP", Operands: []Op{target}, IsTerminal: true,
		Inputs: []Op{target, x.registers[thisCall], x.registers[lastCall], x.registers[atRegister]},
	})
}

func (x *x86) leave() {
	x.avo.VZEROUPPER()
	x.avo.RET()
}

func (x *x86) newRegister() register {
	x.registers = append(x.registers, x.avo.GP64())
	return register(len(x.registers) - 1)
}

func (x *x86) memory(at address) Mem {
	switch at.base {
	case arguments:
		return NewParamAddr(at.symbol, at.offset)
	case constantPool:
		return NewDataAddr(NewStaticSymbol("constants"), at.offset)
	}
	m := Mem{Symbol: Symbol{Name: at.symbol}, Disp: at.offset, Base: x.registers[at.base].(reg.Register)}
	if index, shift := at.index(); index != noRegister {
		m = m.Idx(x.registers[index].(reg.Register), 1<<shift)
	}
	return m
}

func (x *x86) scalar(s scalar) Op {
	switch s := s.(type) {
	case register:
		return x.registers[s]
	case address:
		return x.memory(s)
	case immediate:
		if 0 < s && s < 1<<7 {
			return U8(s)
		}
		return U32(s)
	}
	return nil
}

func (x *x86) integer(op integerOp, dst, src scalar) {
	c, d, s := x.avo, x.scalar(dst), x.scalar(src)
	switch op {
	case set:
		c.MOVQ(s, d)
	case setIndex:
		c.MOVLQSX(s, d)
	case setAddress:
		c.LEAQ(s, d)
	case setIfZero:
		c.TESTQ(d, d)
		c.CMOVQEQ(s, d)
	case setIfGreater:
		c.CMPQ(d, s)
		c.CMOVQGT(s, d)
	case increase:
		c.ADDQ(s, d)
	case subtract:
		c.SUBQ(s, d)
	case decrement:
		c.DECQ(d)
	case compare:
		if src == immediate(0) && IsRegister(d) {
			c.TESTQ(d, d)
		} else {
			c.CMPQ(d, s)
		}
	case compareIndex:
		c.CMPL(d, s.(reg.GP).As32())
	}
}

func (x *x86) advance(to address) {
	switch {
	case to.steps == 0:
		x.avo.ADDQ(U32(to.offset), x.registers[to.base])
	case to.steps == 1 && to.offset == 0:
		x.integer(increase, to.base, to.stride[1])
	default:
		x.integer(setAddress, to.base, to)
	}
}

func (x *x86) position(base, jump address) register {
	p := x.newRegister()
	x.integer(set, p, jump)
	x.avo.IMULQ(x.registers[atRegister], x.registers[p])
	x.integer(increase, p, base)
	return p
}

func (x *x86) blockAt(table, i register) address {
	offset := x.newRegister()
	x.integer(set, offset, i)
	x.avo.SHLQ(U8(bits.TrailingZeros(blockBytes)), x.registers[offset])
	return pointee(table).stepped(stride{1: offset}, 1)
}
