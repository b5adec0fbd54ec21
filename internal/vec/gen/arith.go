package main

import "math"

// An arith is what formulas are written with: arithmetic on values, for any target.
type arith struct {
	vectorEmitter
	width  int    // numbers in a register
	escape string // where escapeIf goes
}

// blocks is the value at these addresses.
func (g *arith) blocks(addresses ...address) (v value) {
	for _, at := range addresses {
		for lane := 0; lane < lanes; lane += g.width {
			v = append(v, at.plus(8*lane))
		}
	}
	return v
}

func (g *arith) load(v value) value     { return loaded(g, v) }
func (g *arith) store(dst, src value)   { g.move(dst, g.load(src)) }
func (g *arith) number(x float64) value { return g.bits(math.Float64bits(x)) }

// variable returns a block of registers that starts as v.
func (g *arith) variable(v value) value { return copied(g, v, lanes/g.width) }

// zeros is a variable that starts as 0.
func (g *arith) zeros() (v value) {
	for range lanes / g.width {
		v = append(v, g.number(0)...)
	}
	return v
}

// update sets the variable d to op(d, a).
func (g *arith) update(d value, op binaryOp, a value) { g.binary(op, d, d, a) }

func (g *arith) add(a, b value) value    { return g.binary(opAdd, nil, a, b) }
func (g *arith) sub(a, b value) value    { return g.binary(opSub, nil, a, b) }
func (g *arith) mul(a, b value) value    { return g.binary(opMul, nil, a, b) }
func (g *arith) div(a, b value) value    { return g.binary(opDiv, nil, a, b) }
func (g *arith) and(a, b value) value    { return g.binary(opAnd, nil, a, b) }
func (g *arith) addInt(a, b value) value { return g.binary(opAddInt, nil, a, b) }
func (g *arith) subInt(a, b value) value { return g.binary(opSubInt, nil, a, b) }

// larger and smaller give NaN if b is NaN.
func (g *arith) larger(a, b value) value  { return g.binary(opLarger, nil, a, b) }
func (g *arith) smaller(a, b value) value { return g.binary(opSmaller, nil, a, b) }

const signBit = 1 << 63

func (g *arith) abs(a value) value    { return g.unary(opAbs, a) }
func (g *arith) negAbs(a value) value { return g.binary(opOr, nil, g.bits(signBit), a) }

func (g *arith) shiftLeft(a value, n int) value  { return g.shift(a, n) }
func (g *arith) shiftRight(a value, n int) value { return g.shift(a, -n) }

// mulAdd is a b + c, and uses up a.
func (g *arith) mulAdd(a, b, c value) value { return g.fused(timesPlus, a, b, c) }

// plusProduct is c + a b, and minusProduct c - a b. They use up c, and so update it if it is a variable.
func (g *arith) plusProduct(c, a, b value) value  { return g.fused(addProduct, c, a, b) }
func (g *arith) minusProduct(c, a, b value) value { return g.fused(subtractProduct, c, a, b) }

func (g *arith) isZero(a value) mask { return g.compare(g.number(0), equal, a) }
func (g *arith) isNaN(a value) mask  { return g.compare(a, notNumber, a) }

// escapeIf gives up on a quick formula if m holds in any lane.
func (g *arith) escapeIf(m mask) { g.jumpIfAny(m, g.escape) }

// escapeIfNaN returns a, unless it has a NaN.
func (g *arith) escapeIfNaN(a value) value {
	g.jumpIfNaN(a, g.escape)
	return a
}
