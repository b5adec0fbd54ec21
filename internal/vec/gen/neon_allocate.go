package main

import (
	"errors"
	"maps"
	"slices"
)

// A registerSet holds the numbers of virtual registers.
type registerSet map[int]bool

// liveAfter gives, for each instruction, the registers whose contents may still be read after it.
func liveAfter(code []instruction) []registerSet {
	before, after := make([]registerSet, len(code)+1), make([]registerSet, len(code))
	for grown := true; grown; {
		grown = false
		for i, in := range slices.Backward(code) {
			after[i] = registerSet{}
			if !in.final {
				maps.Copy(after[i], before[i+1])
			}
			if in.target != "" {
				maps.Copy(after[i], before[findLabel(code, in.target)])
			}
			live := maps.Clone(after[i])
			for _, o := range in.operands {
				if o.writes {
					delete(live, o.id)
				}
			}
			for _, o := range in.operands {
				if o.reads {
					live[o.id] = true
				}
			}
			grown = grown || len(live) > len(before[i])
			before[i] = live
		}
	}
	return after
}

// withoutWaste drops instructions whose results are never read, and jumps to the next line.
func withoutWaste(code []instruction) []instruction {
	var kept []instruction
	for i, live := range liveAfter(code) {
		in := code[i]
		writes := slices.ContainsFunc(in.operands, func(o operand) bool { return o.writes })
		isRead := slices.ContainsFunc(in.operands, func(o operand) bool { return o.writes && live[o.id] })
		idle := in.target != "" && findLabel(code, in.target) == i+1
		if in.needed || isRead || !writes && !idle {
			kept = append(kept, in)
		}
	}
	if len(kept) < len(code) {
		return withoutWaste(kept)
	}
	return kept
}

const (
	vectorRegisters = 32
	// R27 belongs to the assembler, R28 to the runtime, and R29 and R30 to the caller.
	integerRegisters = 27
	platformRegister = 18 // reserved on macOS and Windows
	unassigned       = -1
)

// An allocator colours the graph of which virtual registers are live at once
// (Chaitin and others, "Register allocation via coloring", 1981). It never spills.
type allocator struct {
	isVector  []bool
	conflicts []registerSet
	partners  [][]int // those copied from or to each, whose register would save the copy
	assigned  []int
}

// allocate gives a real register to each virtual one. The members of a run get neighbours.
func allocate(code []instruction, isVector []bool, runs [][]int) ([]int, error) {
	a := newAllocator(code, isVector)
	for pinned := thisCall; pinned < arguments; pinned++ {
		a.assigned[pinned] = int(pinned - thisCall)
	}
	// Runs go first, while there is room for them.
	for _, in := range code {
		for _, o := range in.operands {
			runs = append(runs, []int{o.id})
		}
	}
	for _, run := range runs {
		if err := a.place(run); err != nil {
			return nil, err
		}
	}
	return a.assigned, nil
}

func newAllocator(code []instruction, isVector []bool) *allocator {
	n := len(isVector)
	a := &allocator{isVector, make([]registerSet, n), make([][]int, n), slices.Repeat([]int{unassigned}, n)}
	for id := range a.conflicts {
		a.conflicts[id] = registerSet{}
	}
	for i, live := range liveAfter(code) {
		in := code[i]
		if in.copies {
			from, to := in.operands[0].id, in.operands[1].id
			a.partners[from], a.partners[to] = append(a.partners[from], to), append(a.partners[to], from)
			delete(live, from) // the two hold the same until one is written again
		}
		written := slices.DeleteFunc(slices.Clone(in.operands), func(o operand) bool { return !o.writes })
		for _, o := range written {
			live[o.id] = true
		}
		for _, o := range written {
			for other := range live {
				if other != o.id && isVector[other] == isVector[o.id] {
					a.conflicts[o.id][other], a.conflicts[other][o.id] = true, true
				}
			}
		}
	}
	return a
}

// place gives a run the free registers that save the most copies.
func (a *allocator) place(run []int) error {
	if first := a.assigned[run[0]]; first != unassigned {
		for i, id := range run {
			if a.assigned[id] != first+i {
				return errors.New("a vector is in two places of a block")
			}
		}
		return nil
	}
	count := integerRegisters
	if a.isVector[run[0]] {
		count = vectorRegisters
	}
	best, mostSaved := unassigned, -1
	for first := 0; first < count; first += len(run) {
		if saved, free := a.try(run, first); free && saved > mostSaved {
			best, mostSaved = first, saved
		}
	}
	if best == unassigned {
		return errors.New("too many values are live at once")
	}
	for i, id := range run {
		a.assigned[id] = best + i
	}
	return nil
}

// try reports whether a run may start at a register, and how many copies that would save.
func (a *allocator) try(run []int, first int) (saved int, free bool) {
	for i, id := range run {
		if a.assigned[id] != unassigned || !a.isVector[id] && first == platformRegister {
			return 0, false
		}
		for other := range a.conflicts[id] {
			if a.assigned[other] == first+i {
				return 0, false
			}
		}
		for _, other := range a.partners[id] {
			if a.assigned[other] == first+i {
				saved++
			}
		}
	}
	return saved, true
}
