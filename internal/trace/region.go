package trace

import (
	"slices"

	"github.com/mcl-lang/mcl/ad"
	"github.com/mcl-lang/mcl/internal/model"
	"github.com/mcl-lang/mcl/lang"
)

// A region is a loop, or a branch of a condition on a loop's data, whose body is
// traced once for all iterations.
//
// A variable from outside that the body assigns to is not changed during the
// trace. Its writes are logged, and each read yields an unknown. At the end the
// log is replayed, on indices alone, to learn which write each read sees. That
// gives equations for the unknowns, and where they form a cycle, a scan.
type region struct {
	loop   *ad.Loop
	parent *region
	branch bool // runs at most once in each iteration of the parent
	ragged bool // a loop whose length differs between them
}

// outgrownBy reports whether arrays of this size make better vectors than the iterations do.
func (f *region) outgrownBy(size int) bool {
	longest := 0
	for ; f.loop != nil; f = f.parent {
		longest = max(longest, f.loop.Len())
	}
	return longest > 0 && size > max(longest, 32)
}

// narrow leaves out the iterations of data that do not reach f, so that
// an index or an argument is judged only where a plain loop would use it.
func (f *region) narrow(x ad.Value) ad.Value {
	for ; x.Loop() != nil && x.IsConst() && f.loop != x.Loop(); f = f.parent {
		if f.branch || f.ragged {
			return x.In(f.loop)
		}
	}
	return x
}

// deeper returns the inner of two loops, one of which encloses the other.
func deeper(a, b *ad.Loop) *ad.Loop {
	if model.Encloses(b, a) {
		return a
	}
	return b
}

// inRegion calls trace, which traces body, inside a new region. If it fails, nothing has changed.
func (t *tracer) inRegion(f *region, body []lang.Stmt, trace func() error) error {
	f.parent = t.region
	logged := f.own(t.assignedIn(body), body)
	before, accesses := t.effects, len(t.log)
	t.region = f
	err := t.within(t.scope.nested(), trace)
	t.region = f.parent
	if err == nil {
		err = t.log[accesses:].close(f, logged, t.carriedIndices[len(before.carriedIndices):])
	}
	for _, v := range logged {
		v.owner = nil
	}
	if err != nil {
		t.effects, t.log = before, t.log[:accesses]
		return err
	}
	kept := slices.DeleteFunc(t.log[accesses:], func(a *access) bool { return a.variable.owner == nil })
	t.log = t.log[:accesses+len(kept)]
	return nil
}

// assignedIn returns the variables from outside a body that it assigns to, or draws.
func (t *tracer) assignedIn(body []lang.Stmt) (assigned []*variable) {
	add := func(e lang.Expr) {
		if name, _ := referenceIn(e); name != nil {
			if v := t.scope.assignable(name.Name); v != nil && v.parameter() == nil && !slices.Contains(assigned, v) {
				assigned = append(assigned, v)
			}
		}
	}
	draws := len(body) > 0 && t.block.noise(t) != nil
	addDrawn := func(left lang.Expr) {
		if draws && t.place == lang.InLikelihood {
			add(t.outline.subject(left))
		} else if draws {
			add(left)
		}
	}
	for _, s := range body {
		lang.Walk(s, func(n lang.Node) bool {
			switch n := n.(type) {
			case *lang.Assign:
				add(n.Name)
			case *lang.Tilde:
				addDrawn(n.Left)
			case *lang.Target:
				left, _ := t.outline.logPDFIn(n)
				addDrawn(left)
			}
			_, isStatement := n.(lang.Stmt)
			return isStatement
		})
	}
	return assigned
}

// otherUses says which names a body does more with than add to them.
func otherUses(body []lang.Stmt) map[string]bool {
	otherUse := map[string]bool{}
	for _, s := range body {
		lang.Walk(s, func(n lang.Node) bool {
			switch n := n.(type) {
			case *lang.Name:
				otherUse[n.Name] = true
			case *lang.Assign:
				otherUse[n.Name.Name] = otherUse[n.Name.Name] || n.Op != lang.Add && n.Op != lang.Sub
			}
			return true
		})
	}
	return otherUse
}

// own makes f the owner of those variables that no outer region owns, and returns them.
func (f *region) own(assigned []*variable, body []lang.Stmt) (logged []*variable) {
	otherUse := otherUses(body)
	for _, v := range assigned {
		if v.owner == nil {
			v.whole()
			v.owner, v.adding, logged = f, !otherUse[v.name] && v.given == nil, append(logged, v)
		}
	}
	return logged
}
