package trace

import (
	"slices"
	"strings"

	"github.com/mcl-lang/mcl/ad"
	"github.com/mcl-lang/mcl/lang"
	"github.com/mcl-lang/mcl/stdlib"
)

// A count is a number that comes from a size which new rows change. As an extent, in 1:N or fill(c, N), that counts
// the new rows. As a number, in s / N, it is a statistic.
type count struct{ training, fresh ad.Value }

// combineCounts returns the count that apply makes of some operands, or nil if none has one.
func combineCounts(apply func(...ad.Value) ad.Value, operands []value) *count {
	if !slices.ContainsFunc(operands, func(v value) bool { return v.count != nil }) {
		return nil
	}
	training, fresh := make([]ad.Value, len(operands)), make([]ad.Value, len(operands))
	for i, v := range operands {
		training[i], fresh[i] = v.Array, v.Array
		if v.count != nil {
			training[i], fresh[i] = v.count.training, v.count.fresh
		}
	}
	return &count{apply(training...), apply(fresh...)}
}

// meeting returns a count as it goes with the other operand of an operator. It is of the same rows as a statistic,
// and of the new rows where a position among them is compared with it, as in i < N.
func (v value) meeting(other value, compared bool) value {
	if v.count == nil || v.owes().statistic != noStatistic {
		return v
	}
	l := other.owes()
	isPosition := l.columns == nil && (l.perRow() || other.axes.HasRows())
	switch {
	case l.statistic == ofNewRows, compared && isPosition && v.length.IsRows():
		v.Array = v.count.fresh
	case l.statistic == ofTraining:
		v.Array = v.count.training
	}
	return v
}

// counted gives a size that new rows change both its numbers.
func (s *statistics) counted(at place, v value) (value, error) {
	v.count = &count{v.Array, v.Array}
	if !s.replaying {
		_, err := s.record(at, v, trainingCount)
		return v, err
	}
	r, err := s.find(at)
	length, isNamed := s.records.sizes[v.length.Name]
	switch {
	case err != nil:
		return v, err
	case r != nil:
		v.count.training = r.value.Array
	case isNamed:
		v.count.training = ad.Scalar(float64(length))
	case s.t.place != lang.InPredict && !s.isAtNewLabel(v.owes().loops):
		return v, unrecordedError(at)
	}
	if s.t.place != lang.InPredict {
		v.Array = v.count.training
	}
	return v, nil
}

// meet returns the operands of an operator, each of the rows that the other is of.
func (s *statistics) meet(at lang.Node, op lang.Op, a, b value) (value, value) {
	if s == nil {
		return a, b
	}
	if op == lang.Div && b.newTotal.Valid() && a.owes().statistic == ofNewRows {
		b.Array = b.newTotal
		s.note(s.placeOf(at, "the quotient"), "divides by the total of the new rows")
	}
	a, b = s.asFitted(at, a, b), s.asFitted(at, b, a)
	return a.meeting(b, isComparison(op)), b.meeting(a, isComparison(op))
}

// asFitted is for a count that meets a row, as in x / N. Where the predict block repeats such an expression of
// the other blocks, it means the training count as they do.
func (s *statistics) asFitted(at lang.Node, v, other value) value {
	if v.count == nil || s.calls != "" || !other.axes.HasRows() && !other.owes().perRow() {
		return v
	}
	words := strings.Join(lang.Words(at), " ")
	switch {
	case s.t.place != lang.InPredict && !s.replaying:
		s.records.scaled[words] = true
	case s.t.place == lang.InPredict && s.records.scaled[words]:
		v.Array = v.count.training
	case s.t.place == lang.InPredict && v.length != nil && other.owes().columns != nil:
		s.note(s.placeOf(at, "this"), "counts the new rows")
	}
	return v
}

// isTotal reports whether a statistic grows with the number of rows: a sum, or what statements have added up.
func (s *statistics) isTotal(at place) bool {
	_, isExpr := at.node.(lang.Expr)
	_, entry := s.t.outline.entryOf(at.node)
	return !isExpr || entry != nil && entry.Role == stdlib.Summation
}

// isFunctionOfCount is for the likes of ceil(sqrt(N)), which count no rows.
func (s *statistics) isFunctionOfCount(at place, v value) bool {
	_, entry := s.t.outline.entryOf(at.node)
	return v.count != nil && v.length.IsRows() && s.t.place != lang.InPredict &&
		entry != nil && entry.Axes == stdlib.Elementwise && !entry.Moves
}

func (v value) withNewTotal(own value) value {
	if slices.Equal(own.Array.Shape(), v.Array.Shape()) {
		v.newTotal = own.Array
	}
	return v
}
