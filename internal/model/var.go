package model

import (
	"math"
	"slices"
	"strings"

	"github.com/mcl-lang/mcl/ad"
	"github.com/mcl-lang/mcl/internal/element"
	"github.com/mcl-lang/mcl/lang"
	"github.com/mcl-lang/mcl/posterior"
	"github.com/mcl-lang/mcl/stdlib"
)

// A Var is a named array.
type Var struct {
	Name string
	At   lang.Span
	Role Role
	// Value is a constant for data, in which NaN is a missing value. For a parameter it is an input.
	Value ad.Value
	Axes  Axes
	// Levels is set if the numbers are positions among its labels.
	Levels *Dim
	// Type is the set that it lies in. That of a parameter has been narrowed to the support of its Prior.
	Type stdlib.Constraint
	// Prior is set for a parameter whose prior came with its declaration.
	Prior *stdlib.Dist
	// Place says where element i of data came from. It may be nil, and returns "" where that is not known.
	Place func(i int) string
	// Fills is set for a vector that stands for some elements of another variable, which lie at the Positions:
	// those that data lacks, or those of a parameter that are not held.
	Fills     *Var
	Positions []int32
	// Derivation is set for an outcome that the data block has computed, one to one, from other data.
	Derivation *Derivation
}

// A Role says where the value of a variable comes from.
type Role int

// The roles.
const (
	Data      Role = iota
	Parameter      // the sampler or the search chooses it
	Computed       // the prior block computes it
	Predicted      // it is computed once for each draw, and may be random
)

// A Derivation says how to recover the data that a variable was computed from.
type Derivation struct {
	At      lang.Span // the expression
	From    *Var
	Inverse func(ad.Value) ad.Value
	// ReadsOutcomes says that the inverse needs other observations, as that of y - mean(y) does.
	ReadsOutcomes bool
}

// Shape returns the lengths of its axes.
func (v *Var) Shape() []int { return v.Value.Shape() }

// Size returns the number of its elements.
func (v *Var) Size() int { return v.Value.Size() }

// IsImputed reports whether it stands for missing data.
func (v *Var) IsImputed() bool { return v.Fills != nil && v.Fills.Role == Data }

// IsHidden reports whether the name keeps the variable out of the draws.
func IsHidden(name string) bool { return strings.HasPrefix(name, "_") }

// With returns a copy that has another value.
func (v *Var) With(value ad.Value) *Var {
	other := *v
	other.Value = value
	return &other
}

// Layout describes the variable as draws hold it.
func (v *Var) Layout() posterior.Var {
	if v.Fills == nil {
		return posterior.Var{Name: v.Name, Shape: v.Shape(), Labels: v.Axes.Labels()}
	}
	return v.Fills.LayoutAt(v.Positions)
}

// LayoutAt is Layout for only some elements.
func (v *Var) LayoutAt(positions []int32) posterior.Var {
	layout := v.Layout()
	layout.Present = make([]int, len(positions))
	for i, at := range positions {
		layout.Present[i] = int(at)
	}
	return layout
}

// ElementName names element i.
func (v *Var) ElementName(i int) string {
	if v.Fills != nil {
		return v.Fills.ElementName(int(v.Positions[i]))
	}
	return ElementName(v.Name, v.Shape(), v.Axes, i)
}

// ElementNames names all elements.
func (v *Var) ElementNames() []string {
	layout, names := v.Layout(), make([]string, v.Size())
	for i := range names {
		names[i] = element.Name(v.Name, layout.Index(i))
	}
	return names
}

// PlaceOf says where element i came from, or returns "".
func (v *Var) PlaceOf(i int) string {
	if v.Place == nil {
		return ""
	}
	return v.Place(i)
}

// Labels returns a copy of those that its numbers are positions among, or nil.
func (v *Var) Labels() []string {
	if v.Levels == nil {
		return nil
	}
	return slices.Clone(v.Levels.Labels)
}

// Describe returns its type in the user's words.
func (v *Var) Describe() string { return v.Axes.Describe(v.Shape()) }

// IsBounded reports whether its type is anything less than all arrays of its shape.
func (v *Var) IsBounded() bool {
	return v.Type.Form != stdlib.Elements || v.Type.Lo.Valid() || v.Type.Hi.Valid()
}

// IsLinear reports whether the set of a parameter is a vector space.
func (v *Var) IsLinear() bool { return !v.IsBounded() || v.Type.Form == stdlib.SumToZero }

// MovingBounds returns the bounds of a parameter that depend on others.
func (v *Var) MovingBounds() []ad.Value {
	return Where([]ad.Value{v.Type.Lo, v.Type.Hi}, func(b ad.Value) bool { return b.Valid() && !b.IsConst() })
}

// IsFiniteBound reports whether a bound is there, and is nowhere known to be infinite.
func IsFiniteBound(bound ad.Value) bool {
	return bound.Valid() && !slices.ContainsFunc(bound.Floats(), NotFinite)
}

// BoundAt returns a bound for each of the positions. It is infinite, with the given sign, unless the data fixes it.
func BoundAt(bound ad.Value, sign int, positions ad.Value) []float64 {
	if !bound.Valid() || !bound.IsConst() || HasNaN(bound) {
		bound = ad.Scalar(math.Inf(sign))
	}
	return bound.Broadcast(positions.Shape()...).In(positions.Loop()).Floats()
}
