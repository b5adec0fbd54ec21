package main

import "slices"

// foldSteps removes each advance of a pointer that comes after a visit to every
// item that it passes, in order. The loads and stores then take the steps themselves.
func (r *routine) foldSteps() {
	for i := 0; i < len(r.code); i++ {
		if r.code[i].kind != advancing {
			continue
		}
		if w, ok := r.findWalk(i); ok {
			r.foldWalk(w)
			i--
		}
	}
}

// A walk is an advance, and the code before it that could take its steps. The numbers are places in the code.
type walk struct {
	advance int
	visits  map[int]int // the item that each load or store touches
	detours []int       // jumps out of the walk and labels within it
}

// item is how many of the advance's steps an address lies on, or -1. Without a stride, a step is a block.
func item(at, advance address) int {
	switch {
	case at.base != advance.base || at.symbol != "":
		return -1
	case advance.steps == 0 && at.steps == 0 && at.offset%blockBytes == 0:
		return at.offset / blockBytes
	case advance.steps > 0 && at.offset == 0 && (at.steps == 0 || at.stride[1] == advance.stride[1]):
		return at.steps
	}
	return -1
}

// findWalk looks back from an advance as far as the last visit to item 0.
func (r *routine) findWalk(advance int) (walk, bool) {
	w, to := walk{advance: advance, visits: map[int]int{}}, r.code[advance].at
	items := item(to, to)
	reached, visitor := items, settled
	for i := advance - 1; i >= 0 && reached > 0; i-- {
		switch in := r.code[i]; {
		case in.final || to.steps > 0 && in.changes(to.stride[1]):
			return w, false
		case in.label != "" || in.target != "":
			if items > 1 || !r.canMend(in) {
				return w, false
			}
			w.detours = append(w.detours, i)
		case in.uses(to.base):
			visited := item(in.at, to)
			inOrder := visited == reached-1 || visited == reached && reached < items
			transfers := in.kind == loading || in.kind == storing
			// A load would have to wait for the step of a store before it.
			mixes := visitor != settled && visitor != in.kind
			if !transfers || mixes || in.steps || !inOrder {
				return w, false
			}
			w.visits[i], reached, visitor = visited, visited, in.kind
		}
	}
	return w, items > 0 && reached == 0
}

// canMend reports whether the paths that leave or join at an instruction have a place of their own for a step.
func (r *routine) canMend(in instruction) bool {
	if in.label != "" {
		return !slices.ContainsFunc(r.code, func(j instruction) bool { return j.target == in.label && !j.final })
	}
	jumps := 0
	for _, j := range r.code {
		if j.target == in.target {
			jumps++
		}
	}
	at := findLabel(r.code, in.target)
	return jumps == 1 && at > 0 && r.code[at-1].final
}

func findLabel(code []instruction, name string) int {
	return slices.IndexFunc(code, func(in instruction) bool { return in.label == name })
}

// foldWalk moves the steps of a walk into the last visit to each item. A path that leaves
// the walk takes the step back, and one that joins it takes the step first.
func (r *routine) foldWalk(w walk) {
	forward := r.code[w.advance]
	forward.kind = mending
	to := forward.at
	back := instruction{format: "SUB R%d, R%d", operands: []operand{read(to.stride[1]), change(to.base)}}
	if to.steps == 0 {
		back = instruction{kind: mending, at: pointee(to.base).plus(-blockBytes)}
	}
	leaving, joining := map[string]bool{}, map[string]bool{}
	for _, i := range w.detours {
		leaving[r.code[i].target], joining[r.code[i].label] = true, true
	}
	stepped := map[int]bool{}
	for i := w.advance - 1; i >= 0; i-- {
		if visited, ok := w.visits[i]; ok {
			r.code[i].at, r.code[i].steps = pointee(to.base).stepped(to.stride, 0), !stepped[visited]
			stepped[visited] = true
		}
	}
	var code []instruction
	for i, in := range r.code {
		if in.target != "" && joining[in.target] {
			code = append(code, forward)
		}
		if i != w.advance {
			code = append(code, in)
		}
		if in.label != "" && leaving[in.label] {
			code = append(code, back)
		}
	}
	r.code = code
}
