package main

import "slices"

// blockParts is how many registers a block fills. One instruction loads or stores them all.
const blockParts = 4

func (v value) vector(i int) vector { return v.part(i).(vector) }

// each emits an instruction for every part of d, on that part of the sources.
// The role says whether the instruction reads d too.
func (a *arm) each(e encoding, role func(virtual) operand, d value, sources ...value) value {
	for i := range sources {
		sources[i] = loaded(a, sources[i])
	}
	if form, ok := elementForms[e]; ok {
		for i, v := range sources {
			if number, ok := a.splats[v.vector(0)]; ok && len(v) == 1 {
				e, sources = form, []value{sources[1-i], {number}}
				break
			}
		}
	}
	for i := range d {
		operands := []operand{role(d.vector(i))}
		for _, v := range sources {
			operands = append(operands, read(v.vector(i)))
		}
		a.append(instruction{encoding: e, operands: operands})
	}
	for i := range d {
		delete(a.splats, d.vector(i))
	}
	return d
}

// compute puts an instruction's results in new registers.
func (a *arm) compute(e encoding, sources ...value) value {
	n := 1
	for _, v := range sources {
		n = max(n, len(v))
	}
	return a.each(e, write, fresh(a, n), sources...)
}

func (a *arm) bits(x uint64) value {
	if x == 0 {
		return a.compute(zero)
	}
	return value{a.constants.find(x)}
}

// splat remembers the number too. Products take that, and if nothing else needs the copies they are never made.
func (a *arm) splat(at address) value {
	number := a.newVector()
	a.load("FMOVD", at, "F%d", write(number))
	v := a.compute(dup, value{number})
	a.splats[v.vector(0)] = number
	return v
}

func (a *arm) pairs(at []address) vector {
	v := a.newVector()
	a.load("FMOVQ", at[0], "F%d", write(v))
	return v
}

func (a *arm) move(dst, src value) {
	switch {
	case !dst.inRegisters():
		a.storeParts(dst, src)
	case !src.inRegisters():
		a.loadParts(dst, src)
	default:
		for i := range dst {
			a.emit("VMOV V%d.B16, V%d.B16", read(src.vector(i)), write(dst.vector(i))).copies = true
		}
	}
}

func (a *arm) loadParts(dst, src value) {
	switch {
	case len(dst) == 1:
		a.load("FMOVQ", src[0].(address), "F%d", write(dst.vector(0)))
	case len(src) == 1: // a constant, which is long enough for two registers
		at := src[0].(address)
		if at.offset >= pairReach {
			at = pointee(farConstants).plus(at.offset - farOffset)
		}
		for pair := range slices.Chunk(dst, 2) {
			a.load("FLDPQ", at, "(F%d, F%d)", write(pair.vector(0)), write(pair.vector(1)))
		}
	default:
		a.transfer(loading, write, dst, src)
	}
}

func (a *arm) storeParts(dst, src value) {
	if len(src) > 1 {
		a.transfer(storing, read, src, dst)
		return
	}
	for pair := range slices.Chunk(dst, 2) {
		a.store("FSTPQ (F%d, F%d)", pair[0].(address), read(src.vector(0)), read(src.vector(0)))
	}
}

// transfer loads or stores whole blocks.
func (a *arm) transfer(k kind, role func(virtual) operand, registers, memory value) {
	for first := 0; first < len(registers); first += blockParts {
		in := instruction{kind: k, at: memory[first].(address)}
		for i := range blockParts {
			in.operands = append(in.operands, role(registers.vector(first+i)))
		}
		a.append(in)
	}
}

// fold combines all the parts of v into one.
func (a *arm) fold(op binaryOp, v value) value {
	for len(v) > 1 {
		v = a.binary(op, nil, v[:len(v)/2], v[len(v)/2:])
	}
	return v
}

func (a *arm) storeSum(to address, v value) {
	a.store("FMOVD F%d", to, read(a.compute(faddp, a.fold(opAdd, v)).vector(0)))
}

func (a *arm) unary(op unaryOp, x value) value { return a.compute(unaryEncodings[op], x) }
func (a *arm) shift(x value, n int) value      { return a.compute(shiftEncoding(n), x) }

func (a *arm) binary(op binaryOp, d, x, y value) value {
	if d == nil {
		return a.compute(binaryEncodings[op], x, y)
	}
	return a.each(binaryEncodings[op], write, d, x, y)
}

// fused has only instructions that overwrite the addend. Where that must survive
// it takes a copy, which costs nothing if the addend turns out to be dead.
func (a *arm) fused(form fusion, d, x, y value) value {
	n := max(len(d), len(x), len(y))
	switch form {
	case timesPlus:
		return a.each(fmla, change, copied(a, y, n), d, x)
	case timesMinus:
		return a.each(fmla, change, widened(a, a.unary(opNeg, y), n), d, x)
	case minusTimes:
		return a.each(fmls, change, copied(a, y, n), d, x)
	case addProduct:
		return a.each(fmla, change, widened(a, d, n), x, y)
	case subtractProduct:
		return a.each(fmls, change, widened(a, d, n), x, y)
	}
	// Fusing would take a copy into the addend and another back.
	d = widened(a, d, n)
	return a.binary(opAdd, d, a.binary(opMul, d, d, y), x)
}

func (a *arm) compare(x value, p predicate, y value) mask {
	e := fcmeq
	switch p {
	case less, notLess:
		e, x, y = fcmgt, y, x
	case lessEqual:
		e, x, y = fcmge, y, x
	case notGreaterEqual:
		e = fcmge
	}
	return mask{a.compute(e, x, y), p.holdsForNaN()}
}

func (a *arm) either(x, y mask) mask {
	switch {
	case x.inverted && y.inverted:
		return mask{a.binary(opAnd, nil, x.value, y.value), true}
	case x.inverted:
		return a.either(y, x)
	case y.inverted:
		return mask{value: a.compute(orn, x.value, y.value)}
	}
	return mask{value: a.binary(opOr, nil, x.value, y.value)}
}

func (a *arm) choose(m mask, yes, no value) value {
	if m.inverted {
		yes, no = no, yes
	}
	return a.each(bsl, change, copied(a, m.value, len(m.value)), yes, no)
}

func (a *arm) keep(m mask, x value) value {
	if m.inverted {
		return a.compute(bic, x, m.value)
	}
	return a.binary(opAnd, nil, x, m.value)
}

func (a *arm) jumpIfAny(m mask, label string) {
	op, across, jump := opOr, umaxv, "CBNZW"
	if m.inverted {
		op, across, jump = opAnd, uminv, "CBZW"
	}
	r := a.newRegister()
	a.emit("FMOVS F%d, R%d", read(a.compute(across, a.fold(op, m.value)).vector(0)), write(r))
	a.emit(jump+" R%d, "+label, read(r)).target = label
}

func (a *arm) jumpIfNaN(x value, label string) {
	largest := read(a.compute(fmaxp, a.fold(opMax, x)).vector(0))
	a.emit("FCMPD F%d, F%d", largest, largest)
	a.emit("BVS " + label).target = label
}
