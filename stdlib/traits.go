package stdlib

import "github.com/mcl-lang/mcl/ad"

// Traits are what an interpreter must know of an entry beyond its numbers, so that it need not know the entry's name.
type Traits struct {
	Axes  AxisRule
	Reads Reading
	Role  Role
	// Jumps says that the result is a step function of the arguments.
	Jumps bool
	// Periodic says that the result repeats with each whole turn of its argument.
	Periodic bool
	// Moves says that each number of the result is one of the arguments' numbers, unchanged.
	Moves bool
	// Factor says that a matrix which it returns is diagonal, or a Cholesky factor.
	Factor bool
	// Random says that it draws, and Foreign that a program has added it.
	Random, Foreign bool
	// Derived says that a declaration whose value calls it is computed, and is not looked for in the data.
	Derived bool
	// Inverse undoes a function of one argument, if an outcome can be recovered from under it.
	Inverse func(y ad.Value) ad.Value
	// OverRagged is set for a reduction that can take ragged vectors as they are.
	OverRagged RaggedReduction

	// layout lists the axes of the result, for the rule Builds.
	layout func(c *call) []Axis
}

// A Reading says what an entry looks at in its arguments.
type Reading uint8

// The readings.
const (
	Numbers   Reading = iota
	Gaps              // only which values are missing
	Lengths           // only the shape
	Positions         // only which positions are equal, as labels are
	DateText          // text in quotes, which no Value holds, so that the interpreter must read it
)

// A Role marks the few entries that a model's structure can be recognised by.
type Role uint8

// The roles.
const (
	NoRole       Role = iota
	Summation         // it adds up x
	Density           // it gives the density of x under d
	LogDensity        // it gives the log of that
	Choice            // its first argument chooses among the others
	Quantile          // it picks elements by their rank
	Derivative        // it differentiates a function by x
	Reversal          // it gives x from last to first
	InnerProduct      // it adds up the products of two vectors
	Design            // it codes terms as the columns of a matrix
	Interaction       // it makes one term of several
	Spacing           // it spreads so many values evenly
	Weighting         // it makes each outcome of its first argument count several times
	Spline            // it gives a basis, whose weights mean nothing under another
)

// with returns the entry with the given traits. Its constructor's rule for axes stays unless they have one.
func (e Entry) with(t Traits) Entry {
	if t.layout != nil {
		t.Axes = Builds
	}
	if t.Axes == noRule {
		t.Axes = e.Axes
	}
	e.Traits = t
	return e
}

// jumping marks a step function.
func (e Entry) jumping() Entry {
	e.Jumps = true
	return e
}

// periodic marks a function of an angle.
func (e Entry) periodic() Entry {
	e.Periodic = true
	return e
}

// undoneBy gives a function of one argument its inverse.
func (e Entry) undoneBy(inverse func(ad.Value) ad.Value) Entry {
	e.Inverse = inverse
	return e
}

// A Family says what kind of distribution one is, where its support does not.
type Family struct {
	// Improper marks flat(), whose density is 1 everywhere.
	Improper bool
	// Nominal says that the outcomes may be mere names, in no order.
	Nominal bool
	// Latent says that each outcome comes from one of several hidden classes.
	Latent bool
	// Sequential says that an outcome is a series, whose steps count as observations.
	Sequential bool
	// Field says that it ties the elements of an outcome to their neighbours.
	Field bool
}
