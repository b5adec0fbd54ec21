package main

import (
	. "github.com/mmcloughlin/avo/operand"
	"github.com/mmcloughlin/avo/reg"
)

// An avx is an instruction. It takes its operands in Go's order, with the result last.
type avx func(...Op)

func (x *x86) add(r reg.Register) vector {
	x.vectors = append(x.vectors, r)
	return vector(len(x.vectors) - 1)
}

func (x *x86) newVector() vector {
	if x.avx512 {
		return x.add(x.avo.ZMM())
	}
	return x.add(x.avo.YMM())
}

// truths are new vector registers for AVX2, and mask registers for AVX-512.
func (x *x86) truths(n int) value {
	if !x.avx512 {
		return fresh(x, n)
	}
	m := make(value, n)
	for i := range m {
		m[i] = x.add(x.avo.K())
	}
	return m
}

// part is the i-th part of v as an operand.
func (x *x86) part(v value, i int) Op {
	if at, ok := v.part(i).(address); ok {
		return x.memory(at)
	}
	return x.vectors[v.part(i).(vector)]
}

// each emits an instruction for every part of d, on that part of the sources.
func (x *x86) each(do avx, d value, sources ...value) value {
	for i := range d {
		var operands []Op
		for _, v := range sources {
			operands = append(operands, x.part(v, i))
		}
		do(append(operands, x.part(d, i))...)
	}
	return d
}

// with gives an instruction its immediate operand.
func with(do avx, n U8) avx { return func(o ...Op) { do(append([]Op{n}, o...)...) } }

// into sets d to do(a, b). Only b may stay in memory.
func (x *x86) into(d value, do avx, a, b value) value { return x.each(do, d, b, loaded(x, a)) }

func (x *x86) bits(pattern uint64) value {
	switch {
	case pattern == 0:
		v := fresh(x, 1)
		return x.into(v, x.avo.VXORPD, v, v)
	case x.avx512: // a register is wider than a constant
		return x.splat(x.constants.find(pattern))
	}
	return value{x.constants.find(pattern)}
}

func (x *x86) splat(at address) value { return x.each(x.avo.VBROADCASTSD, fresh(x, 1), value{at}) }

func (x *x86) pairs(at []address) vector {
	v := x.newVector()
	r := x.vectors[v]
	if !x.avx512 {
		x.avo.VBROADCASTF128(x.memory(at[0]), r)
		x.avo.VINSERTF128(U8(1), x.memory(at[1]), r, r)
		return v
	}
	x.avo.VBROADCASTF64X2(x.memory(at[0]), r)
	for i := 1; i < len(at); i++ {
		x.avo.VINSERTF64X2(U8(i), x.memory(at[i]), r, r)
	}
	return v
}

func (x *x86) move(dst, src value) { x.each(x.avo.VMOVUPD, dst, src) }

func (x *x86) storeSum(to address, v value) {
	c := x.avo
	low, high, two, one := x.part(v, 0).(reg.VecVirtual).AsY(), x.part(v, 1), c.XMM(), c.XMM()
	if x.avx512 {
		high = c.YMM()
		c.VEXTRACTF64X4(U8(1), x.part(v, 0), high)
	}
	four := c.YMM()
	c.VADDPD(high, low, four)
	c.VEXTRACTF128(U8(1), four, two)
	c.VADDPD(four.AsX(), two, two)
	c.VUNPCKHPD(two, two, one)
	c.VADDSD(two, one, one)
	c.VMOVSD(one, x.memory(to))
}

func (x *x86) unary(op unaryOp, a value) value {
	switch op {
	case opNeg:
		sign := x.bits(signBit)
		return x.into(fresh(x, len(a)), x.avo.VXORPD, sign, a)
	case opAbs:
		return x.binary(opAnd, nil, x.bits(signBit-1), a)
	case opSqrt:
		return x.each(x.avo.VSQRTPD, fresh(x, len(a)), a)
	}
	const downQuietly = 9
	round := func(o ...Op) { x.avo.VROUNDPD(o[0], o[1], o[2]) }
	if x.avx512 {
		round = x.avo.VRNDSCALEPD
	}
	return x.each(with(round, downQuietly), fresh(x, len(a)), a)
}

func (x *x86) binary(op binaryOp, d, a, b value) value {
	if quick, ok := map[binaryOp]binaryOp{opMax: opLarger, opMin: opSmaller}[op]; ok {
		a = loaded(x, a)
		result := x.choose(x.compare(a, notNumber, a), a, x.binary(quick, nil, a, b))
		if d == nil {
			return result
		}
		return x.each(x.avo.VMOVUPD, d, result)
	}
	if d == nil {
		d = fresh(x, max(len(a), len(b)))
	}
	c := x.avo
	return x.into(d, [...]avx{
		opAdd: c.VADDPD, opSub: c.VSUBPD, opMul: c.VMULPD, opDiv: c.VDIVPD, opAnd: c.VANDPD, opOr: c.VORPD,
		opAddInt: c.VPADDQ, opSubInt: c.VPSUBQ, opLarger: c.VMAXPD, opSmaller: c.VMINPD,
		opEvens: c.VUNPCKLPD, opOdds: c.VUNPCKHPD,
	}[op], a, b)
}

func (x *x86) shift(a value, n int) value {
	do := with(x.avo.VPSLLQ, U8(n))
	if n < 0 {
		do = with(x.avo.VPSRLQ, U8(-n))
	}
	a = loaded(x, a)
	return x.each(do, fresh(x, len(a)), a)
}

func (x *x86) fused(form fusion, d, a, b value) value {
	c := x.avo
	return x.into(widened(x, d, max(len(a), len(b))), [...]avx{
		timesPlus: c.VFMADD213PD, timesMinus: c.VFMSUB213PD, minusTimes: c.VFNMADD213PD,
		addProduct: c.VFMADD231PD, subtractProduct: c.VFNMADD231PD, hornerStep: c.VFMADD132PD,
	}[form], a, b)
}

// compare takes notNumber to mean that either value is NaN.
func (x *x86) compare(a value, p predicate, b value) mask {
	code := [...]U8{
		equal: 0x00, notNumber: 0x03, notEqual: 0x04, less: 0x11, lessEqual: 0x12, notLess: 0x15, notGreaterEqual: 0x19,
	}[p]
	return mask{value: x.into(x.truths(max(len(a), len(b))), with(x.avo.VCMPPD, code), a, b)}
}

func (x *x86) either(a, b mask) mask {
	do := x.avo.VORPD
	if x.avx512 {
		do = func(o ...Op) { x.avo.KORB(o[0], o[1], o[2]) }
	}
	return mask{value: x.into(x.truths(len(a.value)), do, a.value, b.value)}
}

func (x *x86) choose(m mask, yes, no value) value {
	d, no := fresh(x, len(m.value)), loaded(x, no)
	if x.avx512 {
		return x.each(x.avo.VBLENDMPD, d, yes, no, m.value)
	}
	return x.each(func(o ...Op) { x.avo.VBLENDVPD(o[0], o[1], o[2], o[3]) }, d, m.value, yes, no)
}

func (x *x86) keep(m mask, a value) value {
	if !x.avx512 {
		return x.binary(opAnd, nil, m.value, a)
	}
	return x.each(func(o ...Op) { x.avo.VMOVUPD_Z(o[0], o[1], o[2]) }, fresh(x, len(m.value)), a, m.value)
}

func (x *x86) jumpIfAny(m mask, label string) {
	for len(m.value) > 1 {
		half := len(m.value) / 2
		m = x.either(mask{value: m.value[:half]}, mask{value: m.value[half:]})
	}
	if all := x.part(m.value, 0); x.avx512 {
		x.avo.KORTESTB(all, all)
	} else {
		x.avo.VTESTPD(all, all)
	}
	x.jump(ifNotEqual, label)
}

func (x *x86) jumpIfNaN(a value, label string) {
	x.jumpIfAny(x.compare(a[:(len(a)+1)/2], notNumber, a[len(a)/2:]), label)
}
