package main

import "github.com/mmcloughlin/avo/gotypes"

// An emitter writes the instructions of one target. Kernels are written against it, and name no instruction.
type emitter interface {
	flowEmitter
	integerEmitter
	vectorEmitter
}

type flowEmitter interface {
	// begin starts a function without a frame. Go calls those that have a signature.
	begin(name string, signature *gotypes.Signature)
	// label places a label, which is hot if a loop starts there.
	label(name string, hot bool)
	jump(when condition, label string)
	// enter sets the pinned registers from run's arguments, and jumps to the kernel of the first call.
	enter(first, last, at, limit address)
	// reclaim sets lastCall again, so that the code before may use its register if there are too few.
	reclaim()
	// dispatch moves on to the next call, and jumps to its kernel.
	dispatch()
	leave()
	// assembly is the text of all the functions.
	assembly() ([]byte, error)
}

type integerEmitter interface {
	newRegister() register
	integer(op integerOp, d, s scalar)
	// advance moves an address's base to that address.
	advance(to address)
	// position is base + at·jump, for two fields that lie side by side.
	position(base, jump address) register
	// blockAt is the address of block i of a table.
	blockAt(table, i register) address
}

type vectorEmitter interface {
	newVector() vector
	// bits has the pattern x in every lane.
	bits(x uint64) value
	// splat has the number at an address in every lane.
	splat(at address) value
	// pairs fills a register with two numbers from each address.
	pairs(at []address) vector
	// move copies src to dst, one of which is in registers.
	move(dst, src value)
	// storeSum writes the sum of a block's lanes.
	storeSum(to address, v value)

	unary(op unaryOp, a value) value
	// binary puts its result in d, or in new registers if d is nil.
	binary(op binaryOp, d, a, b value) value
	// shift moves each lane's bits up by n, or down if n is negative.
	shift(a value, n int) value
	// fused may use up the registers of d, unless d has fewer parts than the result.
	fused(form fusion, d, a, b value) value

	compare(a value, p predicate, b value) mask
	either(a, b mask) mask
	// choose is yes where m holds, and no elsewhere.
	choose(m mask, yes, no value) value
	// keep is a where m holds, and 0 elsewhere.
	keep(m mask, a value) value
	jumpIfAny(m mask, label string)
	jumpIfNaN(a value, label string)
}

// A condition is on the last compare, or on the sign of the last subtract or decrement.
type condition int

const (
	always condition = iota
	ifEqual
	ifNotEqual
	ifLess
	ifGreater
	ifNotLess
)

// An integerOp changes a register d, except that the comparisons take any scalar and leave it alone.
type integerOp int

const (
	set          integerOp = iota // d = s
	setIndex                      // d = the 32-bit index at s
	setAddress                    // d = the address s itself
	setIfZero                     // d = s if d is 0
	setIfGreater                  // d = s if d > s
	increase                      // d += s
	subtract                      // d -= s
	decrement                     // d--, with no s
	compare                       // d against s
	compareIndex                  // the 32-bit index at d against s
)

type unaryOp int

const (
	opNeg unaryOp = iota
	opAbs
	opSqrt
	opFloor
)

type binaryOp int

const (
	opAdd binaryOp = iota
	opSub
	opMul
	opDiv
	opAnd
	opOr
	opAddInt
	opSubInt
	opMax     // NaN if either is
	opMin     // likewise
	opLarger  // a cheaper opMax, which may overlook a NaN in a
	opSmaller // likewise
	opEvens   // from each pair of lanes, a's first and b's first
	opOdds    // the same of the second
)

// A fusion is a multiply-add of d, a and b.
type fusion int

const (
	timesPlus  fusion = iota // d a + b
	timesMinus               // d a - b
	minusTimes               // b - d a

	// These leave the result in d's registers, if it has enough.

	addProduct      // d + a b
	subtractProduct // d - a b
	hornerStep      // d b + a, perhaps rounded twice
)

// A predicate is a comparison. Only those named not… hold for NaN.
type predicate int

const (
	equal predicate = iota
	less
	lessEqual
	notEqual
	notLess
	notGreaterEqual
	notNumber // of a value with itself
)

func (p predicate) holdsForNaN() bool { return p >= notEqual }
