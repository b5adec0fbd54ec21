package model

import (
	"math"

	"github.com/mcl-lang/mcl/ad"
	"github.com/mcl-lang/mcl/lang"
	"github.com/mcl-lang/mcl/stdlib"
)

// A Site is one statement that adds to the log density, for all iterations of the loop that it was traced in.
type Site struct {
	// At is the statement, and Left the value that it speaks of or adds.
	At, Left lang.Span
	Block    lang.Place
	Kind     Kind
	// LogDensity has a term for each outcome, not yet summed.
	LogDensity ad.Value
	// Mask is 1 where the statement runs, if a condition on parameters decides that.
	Mask ad.Value
	// Describe names term i for a message, and Rows says which rows of the data the terms belong to.
	Describe func(i int) string
	Rows     *RowMap

	// The rest is not set for a potential.

	Value ad.Value // of the left side
	Axes  Axes
	// Dist is what the left side follows. It is nil for single elements of a vector or a matrix form.
	Dist *stdlib.Dist
	// Known is 0 for the outcomes that are missing and left out, if there are any.
	Known ad.Value
	// Var is the variable that the left side is, or is a function of. It is nil if there is no one such.
	Var *Var
	// Positions returns where each element of the left side lies in Var.
	Positions func() ad.Value
	// Inverse recovers those elements from the left side. It is nil if they are the left side.
	Inverse func(ad.Value) ad.Value
	// Opaque says that the left side is some other function of the data, whose Jacobian is not known.
	Opaque bool

	// Draw is set in place of LogDensity by a trace that draws. It is on the scale of Var, if there is one.
	Draw ad.Value
}

// A Kind says how a site is written.
type Kind int

// The kinds.
const (
	Tilde     Kind = iota // x ~ d
	LogPDF                // target += logpdf(d, x), where that means what x ~ d does
	Potential             // any other target +=
	Mark                  // a mark of censoring, which a trace that draws has cleared
)

// NewPotential returns a term of the prior that speaks of no variable.
func NewPotential(at lang.Span, logDensity ad.Value) *Site {
	describe := func(int) string { return Quoted(at) }
	return &Site{At: at, Left: at, Block: lang.InPrior, Kind: Potential, LogDensity: logDensity, Describe: describe}
}

// LogDensities returns that of each site.
func LogDensities(sites []*Site) []ad.Value {
	values := make([]ad.Value, len(sites))
	for i, s := range sites {
		values[i] = s.LogDensity
	}
	return values
}

// Joined returns the terms of all the sites as one vector.
func Joined(sites []*Site) ad.Value {
	values := make([]ad.Value, len(sites))
	for i, s := range sites {
		values[i] = s.LogDensity.Flat()
	}
	return ad.Concat(values...)
}

// IsPriorPotential reports whether it is a term of the prior that speaks of no variable.
func (s *Site) IsPriorPotential() bool { return !s.InLikelihood() && s.Kind == Potential }

// With returns a copy that has another log density.
func (s *Site) With(logDensity ad.Value) *Site {
	other := *s
	other.LogDensity = logDensity
	return &other
}

// InLikelihood reports whether the site is an observation, or a potential among those.
func (s *Site) InLikelihood() bool { return s.Block == lang.InLikelihood }

// Parameter returns the parameter that the site gives a distribution to, or nil.
func (s *Site) Parameter() *Var {
	if s.InLikelihood() {
		return nil
	}
	return s.Var
}

// IsOverRows reports whether one outcome of its distribution spans the rows.
func (s *Site) IsOverRows() bool {
	return s.Dist != nil && s.Dist.Event > 0 && s.Axes[min(max(s.Value.Rank()-s.Dist.Event, 0), len(s.Axes)):].HasRows()
}

// IsFlat reports whether it only says that there is no prior.
func (s *Site) IsFlat() bool { return s.Dist != nil && s.Dist.Improper }

// Loop returns the loop that it was traced in.
func (s *Site) Loop() *ad.Loop {
	if s.Draw.Valid() {
		return s.Draw.Loop()
	}
	return s.LogDensity.Loop()
}

// Elements returns the position in Var of each element of the left side, iteration after iteration.
func (s *Site) Elements() []int32 { return Indices(s.Positions().In(s.Loop())) }

// Standard returns the location-scale form that the whole of the log density has, if it has one.
func (s *Site) Standard() *stdlib.Standard {
	switch {
	case s.Dist == nil || s.Mask.Valid() || s.Known.Valid():
		return nil
	case s.Dist.Standard == nil && !s.InLikelihood():
		return s.Dist.Rough
	}
	return s.Dist.Standard
}

// Observed returns the declared data that an observation goes back to, and the values that it has at the
// site's elements. Without a Var, they are those of the left side.
func (s *Site) Observed() (*Var, ad.Value) {
	v := s.Var
	if v == nil {
		return nil, s.Value.In(s.Loop())
	}
	for v.Derivation != nil {
		v = v.Derivation.From
	}
	return v, v.Value.Pick(s.Loop(), s.Elements(), s.Value.Shape()...)
}

// LogJacobian returns what turns each term of an observation into a log density of the declared data: the log
// slope of the left side, wherever the term is a density and not a mass. It is not ok if that is unknown.
func (s *Site) LogJacobian() (terms ad.Value, ok bool) {
	none := ad.Scalar(0).Broadcast(s.LogDensity.Shape()...).In(s.Loop())
	switch {
	case s.Kind == Potential || s.Dist.Support.Discrete:
		return none, true
	case s.Opaque:
		return none, false
	case s.Inverse == nil && (s.Var == nil || s.Var.Derivation == nil):
		return none, true
	}
	left := s.Value.In(s.Loop())
	logSlopes := logSlope(s.Inverse, left)
	for v := s.Var; v.Derivation != nil; v = v.Derivation.From {
		logSlopes = logSlopes.Add(logSlope(v.Derivation.Inverse, v.Value).Pick(s.Loop(), s.Elements(), left.Shape()...))
	}
	terms = ad.Where(s.Dist.IsMass(left).Max(IsNaN(left)), ad.Scalar(0), logSlopes)
	for range s.Dist.Event {
		terms = terms.SumLast()
	}
	if s.Dist.Weights.Valid() {
		terms = s.Dist.Weights.MulZ(terms)
	}
	if s.Mask.Valid() {
		terms = ad.Where(s.Mask, terms, ad.Scalar(0))
	}
	return ad.Settle(terms)[0], true
}

// logSlope returns log |dz/dx| at each element of z, where x = inverse(z).
func logSlope(inverse func(ad.Value) ad.Value, z ad.Value) ad.Value {
	if inverse == nil {
		return ad.Scalar(0).Broadcast(z.Shape()...).In(z.Loop())
	}
	input := ad.Input(z.Flat().Size())
	slopes := ad.Gradient(inverse(input.Split(z.Loop(), z.Shape()...)), input)
	at := ad.Substitute(slopes, []ad.Value{input}, []ad.Value{z.Flat()})[0]
	return at.Abs().Log().Neg().Split(z.Loop(), z.Shape()...)
}

// Weights returns how many times each of its terms counts.
func (s *Site) Weights() []float64 {
	w := ad.Scalar(1)
	if s.Dist != nil && s.Dist.Weights.Valid() {
		w = s.Dist.Weights
	}
	return w.Broadcast(s.LogDensity.Shape()...).In(s.Loop()).Floats()
}

// Count returns how many observations the site has that are not missing, each as often as it counts.
// Each step counts of a series that is observed whole, as that of an hmm or a Gaussian process is.
func (s *Site) Count() (count float64) {
	y, weights, each := s.Value, s.Weights(), 1
	if s.Dist.Sequential || len(weights) == 1 && s.Dist.Event == 1 && !s.Dist.Support.Discrete {
		each = y.Shape()[y.Rank()-s.Dist.Event]
	}
	values := y.Floats()
	for i, w := range weights {
		if len(values) != len(weights) || !math.IsNaN(values[i]) {
			count += w * float64(each)
		}
	}
	return count
}
