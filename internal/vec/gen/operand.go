package main

import "slices"

const (
	lanes      = 8
	blockBytes = 8 * lanes
)

// A scalar is an integer: a register, an immediate, or what lies at an address.
type scalar interface{ isScalar() }

// A part fills a vector register: it is one, or what lies at an address.
type part interface{ isPart() }

type (
	// A register holds an integer, and a vector some lanes. An emitter has any
	// number of both, until it assigns the processor's own to them.
	register  int
	vector    int
	immediate int
)

func (register) isScalar()  {}
func (immediate) isScalar() {}
func (address) isScalar()   {}
func (address) isPart()     {}
func (vector) isPart()      {}

// The pinned registers mean the same in every kernel. A target need not spend a real register on each.
const (
	noRegister   register = iota
	thisCall              // the address of the current Call
	lastCall              // that of the last
	atRegister            // Run's at
	itemLimit             // Run's limit
	kernelTable           // the address of the table of kernels
	constantPool          // that of the constants
	farConstants          // that of a later constant, for instructions that reach only a short way
	arguments             // that of a function's arguments
	firstVirtual
)

// A stride holds the multiples of a step that are in registers: m steps at [m].
type stride [lanes + 1]register

// An address is base + symbol + offset + steps·stride. The symbol is a constant of go_asm.h, or an argument's name.
type address struct {
	base   register
	symbol string
	offset int
	stride stride
	steps  int
}

func pointee(pointer register) address { return address{base: pointer} }

func (a address) plus(offset int) address {
	a.offset += offset
	return a
}

func (a address) stepped(s stride, steps int) address {
	a.stride, a.steps = s, steps
	return a
}

// index gives the steps as a register, to be shifted left.
func (a address) index() (r register, shift int) {
	if a.steps == 0 {
		return noRegister, 0
	}
	for ; a.steps%(1<<shift) == 0; shift++ {
		r = a.stride[a.steps>>shift]
		if r != noRegister {
			return r, shift
		}
	}
	panic("the steps are beyond the stride's reach")
}

// A value is one or more blocks, cut into parts that each fill a register. A
// part may still be in memory, and a value of one part stands for any number of
// copies. Each operation is applied to all parts in turn, which interleaves
// their chains of dependent instructions.
type value []part

func (v value) part(i int) part { return v[i%len(v)] }

func (v value) inRegisters() bool {
	_, ok := v[0].(vector)
	return ok
}

// A mask holds a truth for each lane, or its opposite where that is cheaper to come by.
type mask struct {
	value
	inverted bool
}

// fresh returns new registers for a value of n parts.
func fresh(e vectorEmitter, n int) (v value) {
	for range n {
		v = append(v, e.newVector())
	}
	return v
}

// copied returns n new registers that start as v.
func copied(e vectorEmitter, v value, n int) value {
	d := fresh(e, n)
	e.move(d, v)
	return d
}

// loaded puts v in registers, unless it is there already.
func loaded(e vectorEmitter, v value) value {
	if v.inRegisters() {
		return v
	}
	return copied(e, v, len(v))
}

// widened is like loaded, but gives at least n parts.
func widened(e vectorEmitter, v value, n int) value {
	if len(v) < n {
		return copied(e, v, n)
	}
	return loaded(e, v)
}

// constantBytes is how much memory a constant is repeated over. Reading it as
// an operand is faster than a broadcast, but the linker aligns no more than this.
const constantBytes = 32

// A pool holds the constants of a file, starting with a block of zeros.
type pool struct{ patterns []uint64 }

func newPool() *pool { return &pool{make([]uint64, blockBytes/constantBytes)} }

func (p *pool) find(x uint64) address {
	if !slices.Contains(p.patterns, x) {
		p.patterns = append(p.patterns, x)
	}
	return pointee(constantPool).plus(constantBytes * slices.Index(p.patterns, x))
}
