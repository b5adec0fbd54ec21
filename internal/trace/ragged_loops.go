package trace

import (
	"slices"

	"github.com/mcl-lang/mcl/lang"
)

// overRagged traces a body with ragged items as the loop's variable. There a ragged value is one number in each
// iteration, so it must neither be reduced nor meet a ragged vector, and a draw could not stand for all iterations.
func (l *openLoop) overRagged(t *tracer, items value, trace func() error) error {
	t.raggedLoop = len(t.loops)
	defer func() { t.raggedLoop = 0 }()
	return t.within(t.scope.nested(), func() error {
		l.defineItem(t, items, -1)
		return trace()
	})
}

// raggedList traces a comprehension over a range whose length varies.
func (l *openLoop) raggedList(t *tracer, c *lang.Comprehension) (list value, err error) {
	items, err := l.over.raggedItems(t)
	if err != nil || c.Cond != nil {
		return list, l.over.ragged
	}
	err = l.overRagged(t, items, func() error {
		item, err := t.evalRagged(c.Item)
		if err != nil || !item.Array.Valid() {
			return errUnroll
		}
		list, err = t.elementwise([]value{items, item}, func() (value, error) { return item, nil })
		return err
	})
	return list, err
}

// raggedSums traces a loop over such a range, if it has too many iterations in all to be laid out, and only adds to
// variables that it does not read. If it fails, nothing has changed.
func (l *openLoop) raggedSums(t *tracer, s *lang.For) (ok bool, err error) {
	const mostLaidOut = 1 << 18
	total := 0
	for _, n := range l.over.ragged.lengths {
		total += n
	}
	items, err := l.over.raggedItems(t)
	if err != nil || total <= mostLaidOut || !t.onlyAdds(s.Body) {
		return false, nil
	}
	before, accesses, sums := t.effects, len(t.log), map[*lang.Assign]value{}
	if l.overRagged(t, items, func() error { return t.sumAdditions(s, items, sums) }) != nil {
		t.effects, t.log = before, t.log[:accesses]
		return false, nil
	}
	for _, statement := range s.Body {
		if addition := statement.(*lang.Assign); addition.Op != "" && err == nil {
			err = t.assign(addition, sums[addition])
		}
	}
	return true, err
}

// sumAdditions carries out the definitions in a loop's body, and adds up the right side of each other assignment.
func (t *tracer) sumAdditions(s *lang.For, items value, sums map[*lang.Assign]value) error {
	for _, statement := range s.Body {
		a := statement.(*lang.Assign)
		x, err := t.evalRagged(a.Value)
		switch {
		case err != nil || !x.Array.Valid():
			return errUnroll
		case a.Op == "":
			t.define(a.Name.Name, x)
			continue
		}
		for _, index := range a.Indices {
			if _, err := t.eval(index); err != nil || mentions(index, t.scope) {
				return errUnroll
			}
		}
		x, err = t.elementwise([]value{items, x}, func() (value, error) { return x, nil })
		if err != nil {
			return err
		}
		total, ok := x.ragged.Sum()
		if !ok {
			return errUnroll
		}
		x.Array, x.ragged, x.origin = total, nil, nil
		sums[a] = x
	}
	return nil
}

// mentions reports whether a node names a variable of the scope itself.
func mentions(n lang.Node, s *scope) (found bool) {
	lang.Walk(n, func(n lang.Node) bool {
		name, isName := n.(*lang.Name)
		found = found || isName && s.byName[name.Name] != nil
		return true
	})
	return found
}

// onlyAdds reports whether each statement defines a new name, or adds to a variable that has no other use there.
func (t *tracer) onlyAdds(body []lang.Stmt) bool {
	otherUse := otherUses(body)
	return !slices.ContainsFunc(body, func(s lang.Stmt) bool {
		a, ok := s.(*lang.Assign)
		switch {
		case !ok:
			return true
		case a.Op == "":
			return a.Indices != nil || t.scope.assignable(a.Name.Name) != nil
		}
		return otherUse[a.Name.Name]
	})
}
