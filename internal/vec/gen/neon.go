package main

import (
	"fmt"
	"math/bits"

	"github.com/mmcloughlin/avo/gotypes"
)

// An arm emits arm64 with NEON. This file has its flow and integers, and neon_vector.go
// its vectors. They collect each function as a routine, which is finished at the end.
type arm struct {
	*routine  // the current one
	routines  []*routine
	constants *pool
}

func newARM(_ int, constants *pool) emitter { return &arm{constants: constants} }

func (a *arm) assembly() ([]byte, error) {
	text := fmt.Appendf(nil, header+"#include \"go_asm.h\"\n#include \"textflag.h\"\n", "!purego")
	for _, r := range a.routines {
		code, err := r.finish()
		if err != nil {
			return nil, fmt.Errorf("%s: %w", r.name, err)
		}
		text = append(text, code...)
	}
	return text, nil
}

const (
	pairReach = 1024          // of a load of two vectors, either way
	farOffset = 2 * pairReach // of farConstants in the pool
)

func (a *arm) begin(name string, signature *gotypes.Signature) {
	a.routine = newRoutine(name, signature)
	a.routines = append(a.routines, a.routine)
	if signature != nil {
		a.emit("MOVD $constants<>(SB), R%d", write(constantPool))
		a.locate(farConstants, pointee(constantPool).plus(farOffset))
	}
}

func (a *arm) label(name string, _ bool) { a.append(instruction{label: name}) }

func (a *arm) jump(when condition, label string) {
	names := [...]string{
		always: "JMP", ifEqual: "BEQ", ifNotEqual: "BNE", ifLess: "BLT", ifGreater: "BGT", ifNotLess: "BGE",
	}
	a.append(instruction{format: names[when] + " " + label, target: label, final: when == always})
}

func (a *arm) enter(first, last, at, limit address) {
	a.integer(set, thisCall, first)
	a.integer(set, lastCall, last)
	a.integer(set, atRegister, at)
	a.integer(set, itemLimit, limit)
	a.emit("MOVD $kernels<>(SB), R%d", write(kernelTable))
	a.jumpToKernel("MOVBU Call_Op(R%d), R%d")
}

func (a *arm) reclaim() {}

// dispatch steps to the next Call in the same instruction that reads its Op.
func (a *arm) dispatch() { a.jumpToKernel("MOVBU.W Call__size(R%d), R%d") }

func (a *arm) jumpToKernel(readOp string) {
	r := a.newRegister()
	a.emit(readOp, change(thisCall), write(r))
	a.emit("MOVD (R%d)(R%d<<3), R%d", read(kernelTable), read(r), write(r))
	jump := instruction{format: "JMP (R%[1]d)", operands: []operand{read(r)}, final: true}
	for pinned := thisCall; pinned < arguments; pinned++ {
		jump.operands = append(jump.operands, read(pinned))
	}
	a.append(jump)
}

func (a *arm) leave() { a.append(instruction{format: "RET", final: true}) }

// inRegister loads a scalar, unless it is a register.
func (a *arm) inRegister(s scalar) register {
	r, ok := s.(register)
	if !ok {
		r = a.newRegister()
		a.integer(set, r, s)
	}
	return r
}

// arithmetic emits an instruction whose first operand is a register or an immediate.
func (a *arm) arithmetic(name string, s scalar, last operand) *instruction {
	if n, ok := s.(immediate); ok {
		return a.emit(fmt.Sprintf("%s $%d, R%%d", name, n), last)
	}
	return a.emit(name+" R%d, R%d", read(a.inRegister(s)), last)
}

func (a *arm) integer(op integerOp, dst, s scalar) {
	d, _ := dst.(register)
	switch op {
	case set:
		if at, ok := s.(address); ok {
			a.load("MOVD", at, "R%d", write(d))
		} else {
			_, isRegister := s.(register)
			a.arithmetic("MOVD", s, write(d)).copies = isRegister
		}
	case setIndex:
		a.load("MOVW", s.(address), "R%d", write(d))
	case setAddress:
		a.locate(d, s.(address))
	case setIfZero:
		a.integer(compare, d, immediate(0))
		a.emit("CSEL EQ, R%d, R%d, R%d", read(a.inRegister(s)), read(d), write(d))
	case setIfGreater:
		a.integer(compare, d, s)
		a.emit("CSEL GT, R%d, R%d, R%d", read(a.inRegister(s)), read(d), write(d))
	case increase:
		if n, ok := s.(immediate); ok {
			a.advance(pointee(d).plus(int(n)))
		} else {
			a.advance(pointee(d).stepped(stride{1: a.inRegister(s)}, 1))
		}
	case subtract:
		a.arithmetic("SUBS", s, change(d)).needed = true
	case decrement:
		a.integer(subtract, d, immediate(1))
	case compare:
		a.arithmetic("CMP", s, read(a.inRegister(dst)))
	case compareIndex:
		index := a.newRegister()
		a.integer(setIndex, index, dst)
		a.integer(compare, index, s)
	}
}

func (a *arm) advance(to address) { a.append(instruction{kind: advancing, at: to}) }

func (a *arm) position(base, _ address) register {
	p, jump := a.newRegister(), a.newRegister()
	a.load("LDP", base, "(R%d, R%d)", write(p), write(jump))
	a.emit("MADD R%d, R%d, R%d, R%d", read(atRegister), read(p), read(jump), write(p))
	return p
}

func (a *arm) blockAt(table, i register) address {
	p := a.newRegister()
	a.addShifted(p, table, i, bits.TrailingZeros(blockBytes))
	return pointee(p)
}
