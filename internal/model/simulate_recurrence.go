package model

import (
	"slices"

	"github.com/mcl-lang/mcl/ad"
	"github.com/mcl-lang/mcl/lang"
	"github.com/mcl-lang/mcl/stdlib"
)

// isRecurrence reports whether a ~ on a range of an array reads that array too, as x[2:T] ~ normal(x[1:T - 1], s) does.
func isRecurrence(s *lang.Tilde) bool {
	name, indices := assignedBy(s)
	return reads(s.Dist, []string{name.Name}) != nil && slices.ContainsFunc(indices, func(index lang.Expr) bool {
		r, ok := index.(*lang.Range)
		return ok && (r.From != nil || r.To != nil)
	})
}

// drawInTurn calls draw, which assigns to a part of v, so that each element of the part sees the draws of those before it.
func (t *tracer) drawInTurn(s *lang.Tilde, v *variable, part selection, draw func() error) error {
	if t.frame.loop != nil {
		return stdlib.ErrVaries // the elements are the steps of the scan, so a loop around them is unrolled
	}
	drawn := ad.Unknown(t.frame.loop.Nest(part.size()))
	if err := t.write(v, part, drawn.Flat().Reshape(part.shape...)); err != nil {
		return err
	}
	if err := draw(); err != nil {
		return err
	}
	x, err := t.read(v, part)
	if err == nil && !ad.Solve([]ad.Value{drawn}, []ad.Value{x.Flat()}) {
		return lang.Errorf(s, "%s cannot be drawn: each element must read only those a fixed number of steps before it", quoted(s.Left)).
			WithHelp("write the recurrence as a loop")
	}
	return err
}
