package model

import (
	"slices"

	"github.com/mcl-lang/mcl/ad"
	"github.com/mcl-lang/mcl/lang"
)

// A frame is a loop, or a branch of a condition on a loop's data, whose body is
// traced once for all iterations.
//
// A variable from outside that the body assigns to is not changed during the
// trace. Its writes are logged, and each read yields an unknown. At the end the
// log is replayed, on indices alone, to learn which write each read sees. That
// gives equations for the unknowns, and where they form a cycle, a scan.
type frame struct {
	loop   *ad.Loop
	parent *frame
	branch bool // runs at most once in each iteration of the parent
	ragged bool // a loop whose length differs between them
}

// An access is a logged read or write.
type access struct {
	variable  *variable
	frame     *frame
	part      selection
	positions []int32 // in the variable's flat form, iteration after iteration
	value     ad.Value
	write     bool

	sources []source // of a read, found by the replay
	number  int32    // of a write, in the replay's store
}

// outgrownBy reports whether arrays of this size make better vectors than the iterations do.
func (f *frame) outgrownBy(size int) bool {
	longest := 0
	for ; f.loop != nil; f = f.parent {
		longest = max(longest, f.loop.Len())
	}
	return longest > 0 && size > max(longest, 32)
}

// narrow leaves out the iterations of data that do not reach f, so that
// an index or an argument is judged only where a plain loop would use it.
func (f *frame) narrow(x ad.Value) ad.Value {
	for ; x.Loop() != nil && x.IsConst() && f.loop != x.Loop(); f = f.parent {
		if f.branch || f.ragged {
			return x.In(f.loop)
		}
	}
	return x
}

// encloses reports whether inner is outer, or a loop inside it.
func encloses(outer, inner *ad.Loop) bool {
	for inner != nil && inner != outer {
		inner = inner.Parent()
	}
	return inner == outer
}

// deeper returns the inner of two loops, one of which encloses the other.
func deeper(a, b *ad.Loop) *ad.Loop {
	if encloses(b, a) {
		return a
	}
	return b
}

// inFrame calls trace, which traces body, inside a new frame. If it fails, nothing has changed.
func (t *tracer) inFrame(f *frame, body []lang.Stmt, trace func() error) error {
	f.parent = t.frame
	logged := t.startLogs(f, body)
	before, accesses := t.effects, len(t.accesses)
	t.frame = f
	err := t.within(t.scope.nested(), trace)
	t.frame = f.parent
	if err == nil {
		err = t.closeLogs(f, logged, t.accesses[accesses:])
	}
	for _, v := range logged {
		v.owner = nil
	}
	if err != nil {
		t.effects, t.accesses = before, t.accesses[:accesses]
	} else {
		kept := slices.DeleteFunc(t.accesses[accesses:], func(a *access) bool { return a.variable.owner == nil })
		t.accesses = t.accesses[:accesses+len(kept)]
	}
	return err
}

// startLogs makes f the owner of the variables that body assigns to and no outer frame owns.
func (t *tracer) startLogs(f *frame, body []lang.Stmt) (logged []*variable) {
	otherUse := map[string]bool{}
	own := func(name *lang.Name) {
		if v := t.scope.assignable(name.Name); v != nil && v.owner == nil && v.parameter == nil {
			v.whole()
			v.owner, logged = f, append(logged, v)
		}
	}
	for _, s := range body {
		lang.Walk(s, func(n lang.Node) bool {
			switch n := n.(type) {
			case *lang.Name:
				otherUse[n.Name] = true
			case *lang.Assign:
				own(n.Name)
				otherUse[n.Name.Name] = otherUse[n.Name.Name] || n.Op != lang.Add && n.Op != lang.Sub
			case *lang.Tilde:
				if name, _ := assignedBy(n); name != nil && t.block.noise(t) != nil {
					own(name)
				}
			}
			return true
		})
	}
	for _, v := range logged {
		v.adding = !otherUse[v.name]
	}
	return logged
}

func (t *tracer) readLogged(v *variable, part selection) (ad.Value, error) {
	// A function can read a name of the data block that the loop seemed only to add to.
	if v.adding || t.frame.outgrownBy(part.size()) || v.frame.outgrownBy(v.value.Array.Size()) {
		return ad.Value{}, errUnroll
	}
	positions := part.positionsIn(v, t.frame.loop)
	written := false
	for _, a := range slices.Backward(t.accesses) {
		if written = a.variable == v && a.write; written {
			if a.frame == t.frame && a.part.whole {
				return part.of(a.value), nil
			}
			if a.frame == t.frame && !part.paired && slices.Equal(a.positions, positions) {
				return a.value.Reshape(part.shape...), nil
			}
			break
		}
	}
	// Without a loop in between, no later write can come first.
	repeats := false
	for f := t.frame; f != v.owner.parent; f = f.parent {
		repeats = repeats || !f.branch
	}
	if !written && !repeats {
		return part.of(v.value.Array), nil
	}
	unknown := ad.Unknown(t.frame.loop, part.shape...)
	t.accesses = append(t.accesses, &access{variable: v, frame: t.frame, positions: positions, value: unknown})
	return unknown, nil
}

// closeLogs solves for the reads of the variables that f owns, and gives them their final values.
func (t *tracer) closeLogs(f *frame, logged []*variable, accesses []*access) error {
	var unknowns, definitions, finals []ad.Value
	var changed []*variable
	for _, v := range logged {
		own := slices.DeleteFunc(slices.Clone(accesses), func(a *access) bool { return a.variable != v })
		if len(own) == 0 {
			continue
		}
		if changed = append(changed, v); v.adding {
			finals = append(finals, accumulate(v, own))
			continue
		}
		s := newStore(v.flat())
		for _, a := range own {
			if a.write {
				a.number = s.add(a.value.In(a.frame.loop).Flat())
			}
		}
		for i := range f.parent.loop.Len() {
			replay(s, f.parent, i, own)
		}
		for _, a := range own {
			if !a.write {
				unknowns, definitions = append(unknowns, a.value), append(definitions, s.assemble(a.sources))
			}
		}
		finals = append(finals, s.assemble(s.latest))
	}
	if !ad.Solve(unknowns, definitions) {
		return errUnroll
	}
	for i, final := range ad.Settle(finals...) {
		changed[i].setFlat(final)
	}
	return nil
}

// replay goes through the accesses made in one iteration of f, in the order that a plain loop would make them.
func replay(s *store, f *frame, iteration int, accesses []*access) {
	for len(accesses) > 0 {
		a := accesses[0]
		if a.frame == f {
			size := len(a.positions) / f.loop.Len()
			if from, to := iteration*size, (iteration+1)*size; a.write {
				s.set(a.number, a.positions, from, to)
			} else {
				for _, at := range a.positions[from:to] {
					a.sources = append(a.sources, s.latest[at])
				}
			}
			accesses = accesses[1:]
			continue
		}
		child, n := f.childAround(a.frame), 1
		for n < len(accesses) && f.childAround(accesses[n].frame) == child {
			n++
		}
		for i, end := child.loop.Within(iteration); i < end; i++ {
			replay(s, child, i, accesses[:n])
		}
		accesses = accesses[n:]
	}
}

// childAround returns the frame directly in f that holds inner, or nil if inner is f.
func (f *frame) childAround(inner *frame) *frame {
	for inner != nil && inner.parent != f {
		inner = inner.parent
	}
	return inner
}

// accumulate returns a variable plus all that a loop has added to it.
func accumulate(v *variable, writes []*access) ad.Value {
	total := v.flat()
	for _, a := range writes {
		added := a.value.In(a.frame.loop)
		if each := len(a.positions) / max(total.Size(), 1); isSegments(a.positions, each, total.Size()) {
			total = total.Add(added.Flat().Reshape(total.Size(), each).SumLast())
		} else {
			total = total.Add(added.Scatter(a.positions, total.Size()))
		}
	}
	return total
}

// isSegments reports whether positions counts up through n values, giving each the same number of times.
func isSegments(positions []int32, each, n int) bool {
	if each*n != len(positions) {
		return false
	}
	for i, at := range positions {
		if int(at) != i/each {
			return false
		}
	}
	return true
}
