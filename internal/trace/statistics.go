package trace

import (
	"fmt"
	"slices"

	"github.com/mcl-lang/mcl/ad"
	"github.com/mcl-lang/mcl/internal/model"
	"github.com/mcl-lang/mcl/lang"
	"github.com/mcl-lang/mcl/stdlib"
)

// A model was fitted with the statistics of its training rows, so new rows must get the same ones. One rule finds
// them, however they are spelt: a value that is made from an axis of rows, and has none, is a statistic, unless it
// belongs to one row. An axis that has gained labels is treated alike.
//
// The model is traced twice. On the training rows each statistic is recorded under the place that makes it. On the
// new rows the record stands in for that place. From there on it is a constant like any other.

// statistics applies that rule during one trace. A nil one does nothing.
type statistics struct {
	t       *tracer
	records *records
	// replaying is set in the trace of the new rows.
	replaying bool
	// grown names the sizes that have gained labels.
	grown   map[string]bool
	carried *carriedRows

	operands operands // of the expression or the statement being traced
	control  lineage  // of the open conditions
	calls    string   // the places of the open calls
	// statement is the one of the block that is being traced, with the scope that it stands in.
	statement lang.Stmt
	scope     *scope
	// summedSymbolic says that the function of an ode or a grad has summed up rows.
	summedSymbolic bool
	notes          []string
}

// operands sums up the values that something is made from.
type operands struct {
	lineage
	rows, grown bool       // one of them has such an axis
	pairs       bool       // one has been computed for each pair of rows
	data        []ad.Value // those with an axis of rows
	index       ad.Value   // the last index into an axis of rows
}

func (s *statistics) isGrown(d *model.Dim) bool { return d != nil && s.grown[d.Root().Name] }

func (s *statistics) renews(d *model.Dim) bool { return d.IsRows() || s.isGrown(d) }

// read adds an operand.
func (s *statistics) read(v value) {
	if s == nil {
		return
	}
	o := &s.operands
	o.lineage = o.with(v.owes())
	o.grown = o.grown || slices.ContainsFunc(v.axes, s.isGrown)
	if v.axes.HasRows() {
		o.rows, o.data = true, append(o.data, v.Array)
	}
	if rowAxes(v.axes) > 1 && v.Array.Valid() && !v.factor {
		o.pairs = o.pairs || !slices.ContainsFunc(v.owes().columns, s.isGivenForPairs)
		s.records.hasPairs = s.records.hasPairs || !s.replaying && o.pairs && s.t.place != lang.InPredict
	}
}

func rowAxes(axes model.Axes) int { return len(model.Where(axes, (*model.Dim).IsRows)) }

// isGivenForPairs reports whether some declared data has two axes of rows, as that of a network does.
func (s *statistics) isGivenForPairs(name string) bool {
	v := s.t.data.find(name)
	return v != nil && rowAxes(v.value.axes) > 1
}

func (s *statistics) eval(e lang.Expr) (value, error) {
	at := s.placeOf(e, "")
	r, err := s.find(at)
	if err != nil {
		return value{}, err
	}
	v, recalled := s.recallWhole(r)
	if recalled && s.t.place == lang.InPredict && s.isTotal(at) {
		outer := s.operands
		if own, err := s.t.compute(e); err == nil { // the new rows may lack what it adds up
			v = v.withNewTotal(own)
		}
		s.operands = outer
	}
	if !recalled {
		outer := s.operands
		s.operands = operands{}
		v, err = s.t.compute(e)
		from := s.operands
		s.operands = outer
		if r != nil && r.kind == absentOutcome && (err != nil || model.HasNaN(v.Array)) {
			v, err = r.value, nil
		} else if err == nil {
			v, err = s.judge(at, v, from)
		}
	}
	if err == nil {
		err = s.checkCarried(at, v)
	}
	s.read(v)
	return v, err
}

// judge applies the rule to the value of an expression.
func (s *statistics) judge(at place, v value, from operands) (value, error) {
	v.lineage = &from.lineage
	index, isIndex := at.node.(*lang.Index)
	switch {
	case from.pairs && !from.ofOutcome && !isIndex && v.Array.Valid() && rowAxes(v.axes) == 1 &&
		s.t.place != lang.InPredict:
		return v, summedForEachRowError(at)
	case !v.Array.Valid() || v.axes.HasRows():
		return v, nil
	case isIndex && from.rows && !from.perRow():
		return s.constantRow(at, index, v, from)
	case isIndex:
		return v, nil
	case s.isFunctionOfCount(at, v):
		v.length, v.count, v.lineage.statistic = nil, nil, ofTraining
		return v, nil
	case v.count == nil && s.renews(v.length) && !from.perRow():
		return s.counted(at, v)
	}
	return s.summed(at, v, from)
}

// summed applies the rule to anything that is no mere choice of elements.
func (s *statistics) summed(at place, v value, from operands) (value, error) {
	v.lineage = &from.lineage
	lostLabels := from.grown && !slices.ContainsFunc(v.axes, s.isGrown)
	switch {
	case v.axes.HasRows():
		return v, nil
	case from.symbolic:
		s.summedSymbolic = s.summedSymbolic || from.rows
		return v, nil
	case from.rows && from.perRow():
		return v, summedForEachRowError(at)
	case from.rows, lostLabels && !from.perRow():
		from.summed = union(from.summed, fingerprints(from.data))
		return s.statistic(at, v)
	}
	return s.compound(at, v)
}

// statistic records or replays one. The predict block keeps only those that the other blocks compute too.
func (s *statistics) statistic(at place, v value) (value, error) {
	l := v.owes()
	ofOutcome := l.ofOutcome
	l.statistic = ofTraining
	l.ofOutcome, l.isNew, l.filtered = false, false, false
	v.lineage, v.length, v.count, v.origin = &l, nil, nil, nil
	inPredict := s.t.place == lang.InPredict
	if !s.replaying && inPredict && ofOutcome {
		if observed, ok := s.records.ofObserved(at, v); ok {
			v.Array = observed
			return s.record(at, v, wholeStatistic)
		}
	}
	if !s.replaying && (!inPredict || s.records.hasEqual(at, v)) {
		return s.record(at, v, wholeStatistic)
	}
	r, err := s.find(at)
	switch {
	case err != nil:
		return v, err
	case r != nil && s.replaying:
		kept, err := s.recallOver(r, v)
		if err == nil && inPredict && s.isTotal(at) {
			kept = kept.withNewTotal(v)
		}
		return kept, err
	case inPredict:
		l.statistic, l.isNew = ofNewRows, true
		s.note(at, "is taken over the new rows")
		return v, nil
	case s.isAtNewLabel(l.loops):
		return v, nil
	}
	return v, unrecordedError(at)
}

func summedForEachRowError(at place) error {
	return lang.Errorf(at.node,
		"%s sums up all rows for each single one, so it is not clear what new rows should get", at.describe()).
		WithHelp("sum them up once, for all rows or for each group; or put the result in the data, as a column")
}

func unrecordedError(at place) error {
	return lang.Errorf(at.node, "%s sums up the rows, but has no training value here: only the new rows lead to it",
		at.describe()).
		WithHelp("compute it outside the loop or the condition")
}

// compound is for what is computed from statistics, so that the predict block may spell one in another way.
func (s *statistics) compound(at place, v value) (value, error) {
	_, isName := at.node.(*lang.Name)
	l := v.owes()
	switch {
	case s.replaying || isName || l.statistic == noStatistic || l.perRow() || !v.Array.IsConst() ||
		v.Array.Loop() != nil:
	case s.t.place != lang.InPredict:
		s.records.candidates = append(s.records.candidates, candidate{at, v})
	case l.statistic == ofNewRows && s.records.hasEqual(at, v):
		return s.statistic(at, v)
	}
	return v, nil
}

func (s *statistics) note(at place, what string) {
	text := fmt.Sprintf("%s: %s %s", at.node.Where(), at.describe(), what)
	if s.replaying && !slices.Contains(s.notes, text) {
		s.notes = append(s.notes, text)
	}
}

// enterCall starts the body of a function. The call then owes what its result does, and no more.
func (s *statistics) enterCall(at lang.Node, result *value) (leave func()) {
	calls := s.calls
	s.calls = fmt.Sprint(calls, " ", at.Where().Start)
	return func() { s.calls, s.operands = calls, operands{lineage: result.owes()} }
}

// enterCallback starts a call that the library makes, with some arguments of its own.
// What that sums up cannot be recorded, so the library's call is judged in its place.
func (s *statistics) enterCallback(madeUp []value) (leave func()) {
	for i := range madeUp {
		madeUp[i].lineage = &lineage{symbolic: true}
	}
	outer, summed := s.operands, s.summedSymbolic
	s.summedSymbolic = false
	return func() {
		s.operands.symbolic = false
		outer.lineage, outer.rows = outer.with(s.operands.lineage), outer.rows || s.summedSymbolic
		s.operands, s.summedSymbolic = outer, summed || s.summedSymbolic && outer.symbolic
	}
}

// prepareCall gives the sizes among the arguments of an entry their extents, and returns its Env.Statistic.
func (s *statistics) prepareCall(c invocation, entry *stdlib.Entry, args []stdlib.Arg) stdlib.StatisticFunc {
	for i, slot := range slotsOf(entry, c.written) {
		if slot.IsSize() {
			args[i].Array = c.args[i].asExtent().Array
		}
	}
	return func(of stdlib.Source, compute func() (ad.Value, error)) (ad.Value, error) {
		x, at := c.args[of.Arg], s.placeOf(c.at, withinEntry)
		if s.t.place == lang.InPredict && s.isTotal(at) {
			return compute() // the call itself is judged
		}
		r, err := s.find(at)
		if err != nil {
			return ad.Value{}, err
		}
		if v, recalled := s.recallWhole(r); recalled {
			return v.Array, nil
		}
		summary, err := compute()
		if d := x.axes.At(of.Axis); err != nil || !s.renews(d) {
			return summary, err
		}
		v := array(summary)
		v.axes = slices.Delete(slices.Clone(x.axes), of.Axis, of.Axis+1).Filled(summary.Rank())
		isRows := x.axes[of.Axis].Rows
		v, err = s.summed(at, v, operands{lineage: x.owes(), rows: isRows, grown: !isRows, data: []ad.Value{x.Array}})
		return v.Array, err
	}
}

// finishCall takes from the operands of a call what its result does not owe to them.
func (s *statistics) finishCall(c invocation, entry *stdlib.Entry, result stdlib.Result) {
	switch o := &s.operands; {
	case result.Measures != nil:
		*o = operands{}
		if x := c.args[result.Measures.Arg]; !isNamed(x.axes.At(result.Measures.Axis)) {
			o.loops, o.rowLoops = x.owes().loops, x.owes().rowLoops
		}
	case result.Summarised != nil: // prepareCall has judged its statistic
		x := c.args[result.Summarised.Arg].owes()
		*o = operands{lineage: lineage{loops: x.loops, columns: x.columns}}
		for i, arg := range c.args {
			if i != result.Summarised.Arg {
				s.read(arg)
			}
		}
	case result.Rule == stdlib.Accumulates || result.Rule == stdlib.Reorders:
		o.ofOutcome = false
		if result.Rule == stdlib.Accumulates && s.t.place == lang.InPredict && o.rows {
			s.note(s.placeOf(c.at, ""), "starts again at the first new row")
		}
	case entry.Role == stdlib.Derivative: // that by one row may read all the others
		o.pairs = o.pairs || c.args[1].axes.HasRows()
	case entry.Factor: // a diagonal has one number of each row
		o.pairs = false
	case result.Rule == stdlib.Reduces && entry.Role == stdlib.Quantile:
		o.picked = true
	}
}

func isNamed(d *model.Dim) bool { return d != nil && d.Name != "" }
