package main

import (
	"fmt"
	"slices"

	"github.com/mmcloughlin/avo/gotypes"
)

// A virtual is a register or a vector. In a routine no two have the same number.
type virtual interface{ number() int }

func (r register) number() int { return int(r) }
func (v vector) number() int   { return int(v) }

// An operand is an instruction's use of a register of either kind.
type operand struct {
	id            int
	reads, writes bool
}

func read(v virtual) operand   { return operand{id: v.number(), reads: true} }
func write(v virtual) operand  { return operand{id: v.number(), writes: true} }
func change(v virtual) operand { return operand{id: v.number(), reads: true, writes: true} }

// A kind marks the instructions that are left open until foldSteps has seen them.
type kind int

const (
	settled   kind = iota
	loading        // of the block at an address into the operands
	storing        // the reverse
	advancing      // of an address's base to that address
	mending        // the same, on a path that leaves or joins steps that were folded
)

// An instruction is a line of arm64 assembly: a label, an encoding, or a format in Go's syntax.
// The last two take the numbers of the operands' real registers.
type instruction struct {
	label    string
	encoding encoding
	format   string
	operands []operand

	kind  kind
	at    address
	steps bool // a load or store then moves its base on, by at's stride or else by a block

	target string // where it may jump
	final  bool   // the next instruction does not follow it
	copies bool   // it only copies its first operand to its second
	needed bool   // even if nothing reads what it writes
}

func (in instruction) uses(r register) bool {
	return in.at.base == r || slices.Contains(in.at.stride[:], r) ||
		slices.ContainsFunc(in.operands, func(o operand) bool { return o.id == int(r) })
}

func (in instruction) changes(r register) bool {
	return (in.kind == advancing || in.kind == mending || in.steps) && in.at.base == r ||
		slices.ContainsFunc(in.operands, func(o operand) bool { return o.id == int(r) && o.writes })
}

// A routine is an arm64 function whose registers are still virtual.
type routine struct {
	name      string
	signature *gotypes.Signature
	code      []instruction
	isVector  []bool            // by number
	splats    map[vector]vector // the register whose lowest lane another one repeats
}

func newRoutine(name string, signature *gotypes.Signature) *routine {
	return &routine{name: name, signature: signature, isVector: make([]bool, firstVirtual), splats: map[vector]vector{}}
}

func (r *routine) newRegister() register {
	r.isVector = append(r.isVector, false)
	return register(len(r.isVector) - 1)
}

func (r *routine) newVector() vector {
	r.isVector = append(r.isVector, true)
	return vector(len(r.isVector) - 1)
}

// append returns the instruction's place, which holds until the next is added.
func (r *routine) append(in instruction) *instruction {
	r.code = append(r.code, in)
	return &r.code[len(r.code)-1]
}

func (r *routine) emit(format string, operands ...operand) *instruction {
	return r.append(instruction{format: format, operands: operands})
}

// finish returns the routine's text.
func (r *routine) finish() ([]byte, error) {
	r.foldSteps()
	runs := r.settle()
	r.code = withoutWaste(r.code)
	assigned, err := allocate(r.code, r.isVector, runs)
	if err != nil {
		return nil, err
	}
	text, frame := []byte("\n"), "$0"
	if r.signature != nil {
		text = fmt.Appendf(text, "// func %s%s\n", r.name, r.signature)
		frame = fmt.Sprint("$0-", r.signature.Bytes())
	}
	text = fmt.Appendf(text, "TEXT ·%s(SB), NOSPLIT|NOFRAME, %s\n", r.name, frame)
	for _, in := range r.code {
		text = append(text, in.text(assigned)...)
	}
	return text, nil
}

func (in instruction) text(assigned []int) string {
	var numbers []int
	for _, o := range in.operands {
		numbers = append(numbers, assigned[o.id])
	}
	switch e := in.encoding; {
	case in.label != "":
		return "\n" + in.label + ":\n"
	case in.copies && numbers[0] == numbers[1]:
		return ""
	case e != encoding{}:
		return fmt.Sprintf("\tWORD $%#08x // %s\n", e.word(numbers...), fill(e.format, numbers))
	}
	return "\t" + fill(in.format, numbers) + "\n"
}

func fill(format string, registers []int) string {
	numbers := make([]any, len(registers))
	for i, r := range registers {
		numbers[i] = r
	}
	return fmt.Sprintf(format, numbers...)
}
