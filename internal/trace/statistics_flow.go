package trace

import (
	"slices"

	"github.com/mcl-lang/mcl/ad"
	"github.com/mcl-lang/mcl/internal/model"
	"github.com/mcl-lang/mcl/lang"
)

// The methods here follow statistics through statements: conditions, assignments and loops.

// enterStatement starts the operands of a statement.
func (s *statistics) enterStatement(statement lang.Stmt) (leave func()) {
	outer := s.operands
	s.operands = operands{}
	if s.t.depth == 0 {
		s.statement, s.scope = statement, s.t.scope
	}
	return func() { s.operands = outer }
}

// enterBranch starts statements that a condition decides on.
func (s *statistics) enterBranch(cond value) (leave func()) {
	outer, l := s.control, cond.owes()
	s.control = outer.with(lineage{
		loops: l.loops, rowLoops: l.rowLoops, columns: l.columns, isNew: l.isNew, symbolic: l.symbolic,
	})
	return func() { s.control = outer }
}

// underControl returns a lineage with that of the open conditions.
func (s *statistics) underControl(l *lineage) *lineage {
	if s == nil {
		return nil
	}
	return new(value{lineage: l}.owes().with(s.control))
}

// assignedPart follows an assignment that has changed a variable in place.
func (s *statistics) assignedPart(v *variable, a *lang.Assign, part selection, x value) error {
	if s == nil {
		return nil
	}
	from := s.operands
	from.lineage = from.with(v.value.owes()).with(x.owes()).with(s.control)
	v.value.lineage = &from.lineage
	if v.value.axes.HasRows() {
		if rowAxes(part.axes) > rowAxes(v.value.axes) && s.t.place != lang.InPredict {
			return summedForEachRowError(s.placeOf(a, v.name))
		}
		return nil
	}
	if !part.axes.HasRows() && !x.axes.HasRows() {
		s.adoptLoop(v, a.Indices)
		return nil
	}
	if plain := slices.Index(v.value.axes.Filled(v.value.Array.Rank()), nil); plain >= 0 && !part.paired {
		adoptRows(v, plain)
		return nil
	}
	from.rows = true // they are pooled, as in s[g] += y
	return s.judgeVariable(s.placeOf(a, v.name), v, from)
}

// adoptLoop makes an axis one of rows if the variable of a loop over rows fills it.
func (s *statistics) adoptLoop(v *variable, indices []lang.Expr) {
	for axis, e := range indices {
		name, ok := e.(*lang.Name)
		if !ok {
			continue
		}
		d, index := v.value.axes.At(axis), s.t.scope.find(name.Name)
		for depth, loop := range s.t.loops {
			picksRow := loop.variable == index && v.value.owes().rowLoops&loopAt(depth) != 0
			if picksRow && (d == nil && !s.isFixed(loop.over) || loop.over.dim.IsRows() && !d.IsLabelled()) {
				adoptRows(v, axis)
			}
		}
	}
}

func adoptRows(v *variable, axis int) {
	v.value.axes = v.value.axes.Filled(v.value.Array.Rank())
	v.value.axes[axis] = &model.Dim{Length: v.value.Array.Shape()[axis], Rows: true}
}

// judgeVariable applies the rule to what a statement has left in a variable.
func (s *statistics) judgeVariable(at place, v *variable, from operands) error {
	v.value.lineage = &from.lineage
	if !v.value.Array.Valid() || v.value.axes.HasRows() || !from.rows && !from.grown {
		return nil
	}
	if v.owner != nil && !from.perRow() {
		return errUnroll // a loop around is still logging it
	}
	if v.owner == nil {
		v.whole()
	}
	x, err := s.summed(at, v.value, from)
	if err == nil {
		v.value = x
	}
	return err
}

// itemLineage returns that of the variable of the innermost loop.
func (s *statistics) itemLineage(over sequence) *lineage {
	if s == nil {
		return nil
	}
	own := lineage{loops: loopAt(len(s.t.loops) - 1)}
	if over.dim.IsRows() {
		own.rowLoops = own.loops
	}
	return new(over.items.owes().with(own))
}

// recallLoop stands in for a loop that leaves nothing but statistics, which the new rows may be too few to run.
func (s *statistics) recallLoop(loop *lang.For) bool {
	if s == nil || !s.replaying || s.t.place == lang.InPredict || !onlyAssigns(loop) {
		return false
	}
	recalled := map[*variable]value{}
	for _, v := range s.t.assignedIn(loop.Body) {
		r, err := s.find(s.placeOf(loop, v.name))
		if err != nil || v.owner != nil || v.masks != s.t.masks {
			return false
		}
		x, ok := s.recallWhole(r)
		if !ok {
			return false
		}
		recalled[v] = x
	}
	for v, x := range recalled {
		v.value, v.patches = x, nil
	}
	return len(recalled) > 0
}

func onlyAssigns(loop *lang.For) bool {
	only := !returns(loop)
	lang.Walk(loop, func(n lang.Node) bool {
		switch n.(type) {
		case *lang.Tilde, *lang.Target:
			only = false
		}
		return only
	})
	return only
}

// A carriedVariable is one that a loop assigns to, with the number of elements that it had before.
type carriedVariable struct {
	*variable
	elements int
}

func elementsOf(v *variable) int {
	if !v.value.Array.Valid() {
		return 0
	}
	return v.value.Array.Size()
}

// enterLoop marks the variables that the innermost loop carries from one iteration to the next, and returns them.
func (s *statistics) enterLoop(body []lang.Stmt, over sequence) (carried []carriedVariable) {
	if s == nil {
		return nil
	}
	item := s.itemLineage(over)
	for _, v := range s.t.assignedIn(body) {
		carried = append(carried, carriedVariable{v, elementsOf(v)})
		v.value.lineage = new(v.value.owes().with(lineage{loops: item.loops, rowLoops: item.rowLoops}))
		v.value.count, v.value.newTotal = nil, ad.Value{}
	}
	return carried
}

// leaveLoop applies the rule to the variables of a loop that has just ended, and to what it has returned.
// The head is what it runs over, or its condition.
func (s *statistics) leaveLoop(
	loop lang.Stmt, head lang.Expr, over sequence, carried []carriedVariable, result *value,
) error {
	if s == nil {
		return nil
	}
	own := loopAt(len(s.t.loops))
	if returns(loop) && (over.dim.IsRows() || result != nil && result.owes().rowLoops&own != 0) {
		return lang.Errorf(head,
			"this loop searches the rows and returns, so it is not clear what new rows should get").
			WithHelp("keep the result in a variable, and return that after the loop")
	}
	if result != nil {
		result.lineage = new(result.owes().after(own))
	}
	for _, v := range carried {
		l := v.value.owes()
		from := operands{lineage: l.after(own), rows: l.rowLoops&own != 0, grown: s.isGrown(over.dim)}
		n := elementsOf(v.variable)
		if over.dim.IsRows() && !v.value.axes.HasRows() && n > v.elements && n == over.dim.Root().Length {
			return lang.Errorf(head, "%s grows by an element for each row, which new rows cannot follow", v.name).
				WithHelp("start it as zeros(N), and fill it in")
		}
		if err := s.judgeVariable(s.placeOf(loop, v.name), v.variable, from); err != nil {
			return err
		}
	}
	return nil
}

// leaveList ends the loop of a comprehension. If that has picked rows, so does a first axis that counts nothing else.
func (s *statistics) leaveList(c *lang.Comprehension, over sequence, list *value) {
	if s == nil {
		return
	}
	own := loopAt(len(s.t.loops))
	if s.operands.rowLoops&own != 0 && list.Array.Valid() {
		s.operands.rows = true
		s.operands.filtered = s.operands.filtered || c.Cond != nil
		if list.axes.At(0) == nil && !s.isFixed(over) {
			list.axes = list.axes.Filled(list.Array.Rank())
			list.axes[0] = &model.Dim{Length: list.Array.Shape()[0], Rows: true}
		}
	}
	s.operands.lineage = s.operands.after(own)
}

// isAtNewLabel reports whether any of the loops is at a label that training did not have.
func (s *statistics) isAtNewLabel(loops loopSet) bool {
	for depth, loop := range s.t.loops {
		if d := loop.over.dim; loops&loopAt(depth) != 0 && s.isGrown(d) {
			position, _ := loop.item.Array.Float()
			if int(position) > s.records.sizes[d.Root().Name] {
				return true
			}
		}
	}
	return false
}
