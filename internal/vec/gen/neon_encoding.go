package main

import "fmt"

// An encoding is an instruction in Arm's syntax, and its bits with 0 for each register.
// Go's assembler lacks most of NEON's arithmetic, so all of that is written as words.
type encoding struct {
	format string
	bits   uint32
}

// word puts in the registers: the result, and then one or two sources.
func (e encoding) word(registers ...int) uint32 {
	word := e.bits
	for i, r := range registers {
		word |= uint32(r) << [...]int{0, 5, 16}[i]
	}
	return word
}

const (
	twoDoubles   = " v%d.2d, v%d.2d"
	threeDoubles = twoDoubles + ", v%d.2d"
	byElement    = twoDoubles + ", v%d.d[0]"
	threeBytes   = " v%d.16b, v%d.16b, v%d.16b"
)

var (
	unaryEncodings = [...]encoding{
		opNeg:   {"fneg" + twoDoubles, 0x6ee0f800},
		opAbs:   {"fabs" + twoDoubles, 0x4ee0f800},
		opSqrt:  {"fsqrt" + twoDoubles, 0x6ee1f800},
		opFloor: {"frintm" + twoDoubles, 0x4e619800},
	}
	binaryEncodings = [...]encoding{
		opAdd:     {"fadd" + threeDoubles, 0x4e60d400},
		opSub:     {"fsub" + threeDoubles, 0x4ee0d400},
		opMul:     {"fmul" + threeDoubles, 0x6e60dc00},
		opDiv:     {"fdiv" + threeDoubles, 0x6e60fc00},
		opAnd:     {"and" + threeBytes, 0x4e201c00},
		opOr:      {"orr" + threeBytes, 0x4ea01c00},
		opAddInt:  {"add" + threeDoubles, 0x4ee08400},
		opSubInt:  {"sub" + threeDoubles, 0x6ee08400},
		opMax:     fmax,
		opMin:     fmin,
		opLarger:  fmax,
		opSmaller: fmin,
		opEvens:   {"zip1" + threeDoubles, 0x4ec03800},
		opOdds:    {"zip2" + threeDoubles, 0x4ec07800},
	}

	fmax  = encoding{"fmax" + threeDoubles, 0x4e60f400}
	fmin  = encoding{"fmin" + threeDoubles, 0x4ee0f400}
	fmla  = encoding{"fmla" + threeDoubles, 0x4e60cc00}
	fmls  = encoding{"fmls" + threeDoubles, 0x4ee0cc00}
	fcmeq = encoding{"fcmeq" + threeDoubles, 0x4e60e400}
	fcmge = encoding{"fcmge" + threeDoubles, 0x6e60e400}
	fcmgt = encoding{"fcmgt" + threeDoubles, 0x6ee0e400}
	bic   = encoding{"bic" + threeBytes, 0x4e601c00}
	bsl   = encoding{"bsl" + threeBytes, 0x6e601c00}
	orn   = encoding{"orn" + threeBytes, 0x4ee01c00}
	zero  = encoding{"movi v%d.2d, #0x0", 0x6f00e400}
	dup   = encoding{"dup v%d.2d, v%d.d[0]", 0x4e080400}

	// These reduce a register to its lowest lane.
	faddp = encoding{"faddp d%d, v%d.2d", 0x7e70d800}
	fmaxp = encoding{"fmaxp d%d, v%d.2d", 0x7e70f800}
	umaxv = encoding{"umaxv s%d, v%d.4s", 0x6eb0a800}
	uminv = encoding{"uminv s%d, v%d.4s", 0x6eb1a800}

	// elementForms multiply by the lowest lane of their last register.
	elementForms = map[encoding]encoding{
		binaryEncodings[opMul]: {"fmul" + byElement, 0x4fc09000},
		fmla:                   {"fmla" + byElement, 0x4fc01000},
		fmls:                   {"fmls" + byElement, 0x4fc05000},
	}
)

// shiftEncoding shifts left by n, or right by -n.
func shiftEncoding(n int) encoding {
	if n < 0 {
		return encoding{fmt.Sprintf("ushr%s, #%d", twoDoubles, -n), 0x6f000400 | uint32(128+n)<<16}
	}
	return encoding{fmt.Sprintf("shl%s, #%d", twoDoubles, n), 0x4f005400 | uint32(64+n)<<16}
}
