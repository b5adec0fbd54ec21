package main

import (
	"math"
	"slices"

	"github.com/mmcloughlin/avo/attr"
	. "github.com/mmcloughlin/avo/operand"
)

const (
	lanes      = 8
	blockBytes = 8 * lanes
)

// A value is one or more blocks, cut into parts that each fill a register. A
// part may still be in memory, and a value of one part stands for any number of
// copies. Each operation is applied to all parts in turn, which interleaves
// their chains of dependent instructions.
type value []Op

// A mask is a value that holds a truth for each lane: in vector registers for
// AVX2, and in mask registers for AVX-512.
type mask value

func (v value) part(i int) Op { return v[i%len(v)] }

// An instruction takes its operands in Go's order, with the result last.
type instruction func(...Op)

// blocks is the value at these addresses.
func (g *gen) blocks(addresses ...Mem) (v value) {
	for _, address := range addresses {
		for lane := 0; lane < lanes; lane += g.width {
			v = append(v, address.Offset(8*lane))
		}
	}
	return v
}

// fresh returns new registers for a value of n parts.
func (g *gen) fresh(n int) (v value) {
	for range n {
		v = append(v, g.vector())
	}
	return v
}

// move copies src to dst, one of which is in registers.
func (g *gen) move(dst, src value) value {
	for i := range dst {
		g.VMOVUPD(src.part(i), dst[i])
	}
	return dst
}

// load puts v in registers, unless it is there already.
func (g *gen) load(v value) value {
	if IsRegister(v[0]) {
		return v
	}
	return g.move(g.fresh(len(v)), v)
}

func (g *gen) store(dst, src value) { g.move(dst, g.load(src)) }

// variable returns a block of registers that starts as v.
func (g *gen) variable(v value) value { return g.move(g.fresh(lanes/g.width), v) }

// splat has the number x in every lane.
func (g *gen) splat(x Op) value {
	v := g.fresh(1)
	g.VBROADCASTSD(x, v[0])
	return v
}

func (g *gen) number(x float64) value { return g.bits(math.Float64bits(x)) }

// bits has the pattern x in every lane.
func (g *gen) bits(x uint64) value {
	if x == 0 {
		v := g.fresh(1)
		g.VXORPD(v[0], v[0], v[0])
		return v
	}
	if !slices.Contains(g.constants, x) {
		g.constants = append(g.constants, x)
	}
	at := NewDataAddr(NewStaticSymbol("constants"), constantBytes*slices.Index(g.constants, x))
	if 8*g.width > constantBytes {
		return g.splat(at)
	}
	return value{at}
}

// constantBytes is how much memory a constant is repeated over. Reading it as
// an operand is faster than a broadcast, but the linker aligns no more than this.
const constantBytes = 32

func (g *gen) constantPool() {
	g.StaticGlobal("constants")
	g.DataAttributes(attr.RODATA | attr.NOPTR)
	for _, x := range g.constants {
		for range constantBytes / 8 {
			g.AppendDatum(U64(x))
		}
	}
}

func (g *gen) unary(do instruction, a value, immediate ...Op) value {
	d := g.fresh(len(a))
	for i := range d {
		do(append(immediate, a[i], d[i])...)
	}
	return d
}

// into sets d to do(a, b).
func (g *gen) into(d value, do instruction, a, b value) value {
	a = g.load(a)
	for i := range d {
		do(b.part(i), a.part(i), d[i])
	}
	return d
}

func (g *gen) binary(do instruction, a, b value) value {
	return g.into(g.fresh(max(len(a), len(b))), do, a, b)
}

func (g *gen) add(a, b value) value    { return g.binary(g.VADDPD, a, b) }
func (g *gen) sub(a, b value) value    { return g.binary(g.VSUBPD, a, b) }
func (g *gen) mul(a, b value) value    { return g.binary(g.VMULPD, a, b) }
func (g *gen) div(a, b value) value    { return g.binary(g.VDIVPD, a, b) }
func (g *gen) and(a, b value) value    { return g.binary(g.VANDPD, a, b) }
func (g *gen) or(a, b value) value     { return g.binary(g.VORPD, a, b) }
func (g *gen) addInt(a, b value) value { return g.binary(g.VPADDQ, a, b) }
func (g *gen) subInt(a, b value) value { return g.binary(g.VPSUBQ, a, b) }

// larger and smaller give b if either is NaN.
func (g *gen) larger(a, b value) value  { return g.binary(g.VMAXPD, a, b) }
func (g *gen) smaller(a, b value) value { return g.binary(g.VMINPD, a, b) }

const signBit = 1 << 63

func (g *gen) neg(a value) value    { return g.binary(g.VXORPD, g.bits(signBit), a) }
func (g *gen) abs(a value) value    { return g.and(g.bits(signBit-1), a) }
func (g *gen) negAbs(a value) value { return g.or(g.bits(signBit), a) }
func (g *gen) sqrt(a value) value   { return g.unary(g.VSQRTPD, a) }

func (g *gen) shiftLeft(a value, n U8) value  { return g.unary(g.VPSLLQ, g.load(a), n) }
func (g *gen) shiftRight(a value, n U8) value { return g.unary(g.VPSRLQ, g.load(a), n) }

func (g *gen) floor(a value) value {
	const downQuietly = U8(9)
	if g.isa == avx512 {
		return g.unary(g.VRNDSCALEPD, a, downQuietly)
	}
	return g.unary(func(o ...Op) { g.VROUNDPD(o[0], o[1], o[2]) }, a, downQuietly)
}

// fused applies a fused multiply-add. Those overwrite an operand, so the
// registers of d are used up, unless d is in memory or has too few parts.
func (g *gen) fused(do instruction, d, a, b value) value {
	if n := max(len(a), len(b)); len(d) < n {
		d = g.move(g.fresh(n), d)
	}
	return g.into(g.load(d), do, a, b)
}

// mulAdd is a b + c, and uses up a.
func (g *gen) mulAdd(a, b, c value) value { return g.fused(g.VFMADD213PD, a, b, c) }

// plusProduct is c + a b, and minusProduct c - a b. They use up c.
func (g *gen) plusProduct(c, a, b value) value  { return g.fused(g.VFMADD231PD, c, a, b) }
func (g *gen) minusProduct(c, a, b value) value { return g.fused(g.VFNMADD231PD, c, a, b) }

// A predicate is a comparison. Only those named not… and unordered hold for NaN.
type predicate U8

const (
	equal           predicate = 0x00
	unordered       predicate = 0x03
	notEqual        predicate = 0x04
	less            predicate = 0x11
	lessEqual       predicate = 0x12
	notLess         predicate = 0x15
	notGreaterEqual predicate = 0x19
)

func (g *gen) truths(n int) value {
	if g.isa != avx512 {
		return g.fresh(n)
	}
	m := make(value, n)
	for i := range m {
		m[i] = g.K()
	}
	return m
}

func (g *gen) compare(a value, p predicate, b value) mask {
	do := func(o ...Op) { g.VCMPPD(U8(p), o[0], o[1], o[2]) }
	return mask(g.into(g.truths(max(len(a), len(b))), do, a, b))
}

func (g *gen) isZero(a value) mask { return g.compare(g.number(0), equal, a) }
func (g *gen) isNaN(a value) mask  { return g.compare(a, unordered, a) }

func (g *gen) either(a, b mask) mask {
	do := instruction(g.VORPD)
	if g.isa == avx512 {
		do = func(o ...Op) { g.KORB(o[0], o[1], o[2]) }
	}
	return mask(g.into(g.truths(len(a)), do, value(a), value(b)))
}

// choose is yes where m holds, and no elsewhere.
func (g *gen) choose(m mask, yes, no value) value {
	d, no := g.fresh(len(m)), g.load(no)
	for i := range d {
		if g.isa == avx512 {
			g.VBLENDMPD(yes.part(i), no.part(i), m[i], d[i])
		} else {
			g.VBLENDVPD(m[i], yes.part(i), no.part(i), d[i])
		}
	}
	return d
}

// keep is a where m holds, and 0 elsewhere.
func (g *gen) keep(m mask, a value) value {
	if g.isa != avx512 {
		return g.and(value(m), a)
	}
	d := g.fresh(len(m))
	for i := range d {
		g.VMOVUPD_Z(a.part(i), m[i], d[i])
	}
	return d
}

// escapeIf gives up on a quick formula if m holds in any lane.
func (g *gen) escapeIf(m mask) {
	for len(m) > 1 {
		m = g.either(m[:len(m)/2], m[len(m)/2:])
	}
	if g.isa == avx512 {
		g.KORTESTB(m[0], m[0])
	} else {
		g.VTESTPD(m[0], m[0])
	}
	g.JNE(LabelRef(g.escape))
}

// escapeIfNaN returns a, unless it has a NaN.
func (g *gen) escapeIfNaN(a value) value {
	g.escapeIf(g.compare(a[:(len(a)+1)/2], unordered, a[len(a)/2:]))
	return a
}
