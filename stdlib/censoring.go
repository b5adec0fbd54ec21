package stdlib

import "github.com/mcl-lang/mcl/ad"

// A Censoring says which outcomes of a distribution are censored. Its values broadcast to the outcomes.
type Censoring struct {
	// Lo and Hi are the limits that an outcome beyond them is recorded at. They are infinite where there are none.
	Lo, Hi ad.Value
	// Left is 1 where the true value is marked as at most the recorded one, and Right where it is at least that.
	Left, Right ad.Value
	// Unmarked is the distribution without its marks, if it has any.
	Unmarked *Dist
}

// newCensoring adds limits, or marks that may not be Valid, to any censoring that the base already has.
func newCensoring(base *Dist, limits Constraint, left, right ad.Value) *Censoring {
	c := &Censoring{Left: num(0), Right: num(0)}
	c.Lo, c.Hi = limits.Limits()
	if inner := base.Censoring; inner != nil {
		c.Lo, c.Hi = c.Lo.Max(inner.Lo), c.Hi.Min(inner.Hi)
	}
	if left.Valid() {
		c.Left, c.Unmarked = left, base
	}
	if right.Valid() {
		c.Right, c.Unmarked = right, base
	}
	return c
}
