package stdlib

import (
	"fmt"
	"math"
	"slices"

	"github.com/mcl-lang/mcl/ad"
)

// A Constraint is a set of arrays: a declared type, or the support of a distribution.
type Constraint struct {
	Form Form
	// Lo and Hi are not Valid where there is no bound. Elements of them may be infinite.
	// Of the forms, only the ordered ones have bounds.
	Lo, Hi   ad.Value
	OpenLo   bool // data may not sit on Lo
	Discrete bool

	// parts, if set, are those of a sum to zero that each have a sum of their own.
	parts  *partition
	noZero bool // for spins
	atoms  bool // of a continuous support: some points in it have a probability of their own
}

// A Form is a type that binds the elements of a vector or a matrix together, by its name in a model.
type Form string

// The forms. Under Elements there are only bounds on each element.
const (
	Elements        Form = ""
	Ordered         Form = "ordered"
	PositiveOrdered Form = "positive_ordered"
	Simplex         Form = "simplex"
	SumToZero       Form = "sum_to_zero"
	UnitVector      Form = "unit_vector"
	CholeskyCorr    Form = "cholesky_corr"
	CholeskyCov     Form = "cholesky_cov"
	Corr            Form = "corr"
	Cov             Form = "cov"
)

// IsOrdered reports whether the elements of a vector must increase.
func (f Form) IsOrdered() bool { return f == Ordered || f == PositiveOrdered }

// IsFactor reports whether a matrix is a Cholesky factor.
func (f Form) IsFactor() bool { return f == CholeskyCorr || f == CholeskyCov }

// Range returns the least and the greatest value that the form allows an element.
func (f Form) Range() (lo, hi float64) {
	if f == Elements {
		return math.Inf(-1), math.Inf(1)
	}
	return formNamed(f).lo, formNamed(f).hi
}

// A form is the definition of a Form.
type form struct {
	axes   int
	need   string  // completes "it must be ..."
	lo, hi float64 // the range of its elements
	free   func(k int) int
	// holds tests each vector or matrix in an array. The other two take just one.
	holds       func(x ad.Value) ad.Value
	constrain   func(free ad.Value, k int) (x, logJacobian ad.Value)
	unconstrain func(x ad.Value) ad.Value
}

// formNamed returns the zero form for a name that is none.
func formNamed(name Form) form {
	inf := math.Inf(1)
	whole, lessOne := func(k int) int { return k }, func(k int) int { return max(k-1, 0) }
	below, lower := func(k int) int { return triangle(k).size() }, func(k int) int { return triangle(k + 1).size() }
	switch name {
	case Ordered, PositiveOrdered:
		// Their transforms depend on the bounds.
		return form{1, "a vector in increasing order", -inf, inf, whole, isIncreasing, nil, nil}
	case Simplex:
		return form{
			1, "a simplex: numbers, 0 or more, that add up to 1", 0, 1, lessOne, isSimplex, toSimplex, fromSimplex,
		}
	case SumToZero:
		return form{1, "a vector that adds up to 0", -inf, inf, lessOne, sumsToZero, toZeroSum, fromZeroSum}
	case UnitVector:
		return form{1, "a vector of length 1", -1, 1, whole, hasUnitLength, toSphere, fromSphere}
	case CholeskyCorr:
		return form{2,
			"the Cholesky factor of a correlation matrix: lower triangular, " +
				"with a positive diagonal and rows of length 1",
			-1, 1, below, isCorrFactor, toCorrFactor, fromCorrFactor}
	case CholeskyCov:
		return form{
			2, "a Cholesky factor: lower triangular, with a positive diagonal",
			-inf, inf, lower, isFactor, toCovFactor, fromCovFactor,
		}
	case Corr:
		return form{
			2, "a correlation matrix: symmetric and positive definite, with 1 on its diagonal",
			-1, 1, below, isCorr, toCorr, fromCorr,
		}
	case Cov:
		return form{2, "a symmetric, positive definite matrix", -inf, inf, lower, isCov, toCov, fromCov}
	}
	return form{}
}

func (c Constraint) form() form {
	if c.parts != nil {
		return c.parts.form()
	}
	return formNamed(c.Form)
}

// IsCorrelation reports whether it is that of a correlation matrix, or of its factor.
func (f Form) IsCorrelation() bool { return f == Corr || f == CholeskyCorr }

// Axes returns how many trailing axes the constraint binds together: 0, 1 for a vector form, 2 for a matrix form.
func (c Constraint) Axes() int { return formNamed(c.Form).axes }

// Type returns the constraint that a type's name stands for, before any bounds that are written after it.
func Type(name string) (c Constraint, ok bool) {
	if formNamed(Form(name)).axes > 0 {
		c.Form = Form(name)
	}
	if name == "positive" || c.Form == PositiveOrdered {
		c.Lo, c.OpenLo = num(0), true
	}
	c.Discrete = name == "int"
	return c, c.Form != Elements || c.OpenLo || c.Discrete || name == "real"
}

// bounds returns Lo and Hi as numbers or in the given shape, and infinite where there are none.
func (c Constraint) bounds(shape []int) (lo, hi ad.Value) {
	lo, hi = c.Limits()
	return stretch(lo, shape), stretch(hi, shape)
}

// Limits returns Lo and Hi, infinite where there are none, and as a number where all elements agree.
func (c Constraint) Limits() (lo, hi ad.Value) {
	limit := func(bound ad.Value, sign int) ad.Value {
		if !bound.Valid() {
			return num(math.Inf(sign))
		}
		if x, fixed := bound.Float(); fixed {
			return num(x)
		}
		return bound
	}
	return limit(c.Lo, -1), limit(c.Hi, 1)
}

// stretch repeats an array along leading axes, and leaves a number as it is.
func stretch(x ad.Value, shape []int) ad.Value {
	if x.Rank() == 0 || x.Rank() >= len(shape) {
		return x
	}
	return x.Broadcast(shape...)
}

// FreeSize returns how many unconstrained numbers describe an array of the given shape.
func (c Constraint) FreeSize(shape []int) int {
	f, size := c.form(), 1
	if f.axes > 0 {
		size = f.free(shape[len(shape)-1])
	}
	for _, n := range leading(shape, f.axes) {
		size *= n
	}
	return size
}

// Constrain maps a vector of FreeSize unconstrained numbers onto the set, with
// terms that add up to the log Jacobian. Whole numbers are passed on as they are.
//
// The Jacobian is by the elements that fix the rest: all but the last of a simplex, and the
// lower triangle of a matrix. For sum_to_zero and unit_vector it is by surface area.
func (c Constraint) Constrain(free ad.Value, shape []int) (x, logJacobian ad.Value) {
	f := c.form()
	lo, hi := c.bounds(shape)
	switch {
	case c.Discrete || slices.Contains(shape, 0):
		return free.Reshape(shape...), num(0)
	case c.Form.IsOrdered():
		return toOrdered(free.Reshape(shape...), lo, hi)
	case f.axes == 0:
		return toInterval(free.Reshape(shape...), lo, hi)
	}
	k, b := shape[len(shape)-1], newBatch(leading(shape, f.axes), free)
	x, logJacobian = f.constrain(b.open(free.Reshape(append(b.lead, f.free(k))...), 1), k)
	return b.close(x), b.close(logJacobian)
}

// Unconstrain undoes Constrain, as a graph too. Outside the set the result is not finite.
func (c Constraint) Unconstrain(x ad.Value) ad.Value {
	f := c.form()
	lo, hi := c.bounds(x.Shape())
	var free ad.Value
	switch {
	case c.Discrete || x.Size() == 0:
		free = ad.Where(c.holdsEach(x), x, num(math.NaN()))
	case c.Form.IsOrdered():
		free = fromOrdered(x, lo, hi)
	case f.axes == 0:
		free = fromInterval(x, lo, hi)
	default:
		b := newBatch(leading(x.Shape(), f.axes), x)
		x = b.open(x, f.axes)
		free = b.close(ad.Where(f.holds(x), f.unconstrain(x), num(math.NaN())))
	}
	return free.Reshape(free.Size())
}

// holdsEach returns 1 for each element of x that is within the bounds, and whole if it must be.
func (c Constraint) holdsEach(x ad.Value) ad.Value {
	lo, hi := c.bounds(x.Shape())
	holds := lo.LessEqual(x)
	if c.OpenLo {
		holds = lo.Less(x)
	}
	if c.Discrete {
		holds = holds.Mul(hasNoFraction(x))
	}
	if c.noZero {
		holds = holds.Mul(x.Abs())
	}
	return holds.Mul(x.LessEqual(hi))
}

// domain returns the form as a domain for arguments.
func (f form) domain() *domain {
	return &domain{need: f.need, holds: func(x ad.Value) ad.Value {
		holds := f.holds(x)
		return holds.Take(func(i int) int { return i / (x.Size() / holds.Size()) }, x.Shape()...)
	}}
}

// Check returns a *DomainError, with Arg set to Whole, if the constant x lies outside
// the set, to within the rounding of typed data. Its Need reads "it must be ...".
// It skips NaN, and bounds that are not constant.
func (c Constraint) Check(x ad.Value) error {
	c = c.fixed()
	if unconstrained := c.Form == Elements && !c.Lo.Valid() && !c.Hi.Valid() && !c.Discrete; unconstrained ||
		!x.IsConst() || x.Size() == 0 {
		return nil
	}
	lo, hi := c.bounds(x.Shape())
	loop := loopOf(x, lo, hi)
	fault := func(i int, need string) error {
		element := int(loop.Owners(x.Loop())[i/x.Size()])*x.Size() + i%x.Size()
		return &DomainError{Whole, element, x.Floats()[element], "it must be " + need}
	}
	spread := func(v ad.Value) []float64 { return v.Broadcast(x.Shape()...).In(loop).Floats() }
	values := spread(x)
	for i, holds := range spread(c.holdsEach(x)) {
		if holds == 0 && !math.IsNaN(values[i]) {
			return fault(i, c.describe(spread(lo)[i], spread(hi)[i]))
		}
	}
	if f := c.form(); f.axes > 0 {
		holds := f.holds(x).In(loop).Floats()
		for i := range holds {
			size := len(values) / len(holds)
			if holds[i] == 0 && !slices.ContainsFunc(values[i*size:][:size], math.IsNaN) {
				return fault(i*size, "part of "+f.need)
			}
		}
	}
	return nil
}

// fixed leaves out the bounds that depend on parameters.
func (c Constraint) fixed() Constraint {
	if c.Lo.Valid() && !c.Lo.IsConst() {
		c.Lo, c.OpenLo = ad.Value{}, false
	}
	if c.Hi.Valid() && !c.Hi.IsConst() {
		c.Hi = ad.Value{}
	}
	return c
}

// describe completes "it must be ..." for an element with the given bounds.
func (c Constraint) describe(lo, hi float64) string {
	var need string
	switch hasLo, hasHi := !math.IsInf(lo, -1), !math.IsInf(hi, 1); {
	case c.noZero:
		return "-1 or 1"
	case hasLo && hasHi && c.OpenLo:
		need = fmt.Sprintf("above %v and at most %v", lo, hi)
	case hasLo && hasHi:
		need = fmt.Sprintf("between %v and %v", lo, hi)
	case c.OpenLo:
		need = fmt.Sprintf("above %v", lo)
	case hasLo:
		need = fmt.Sprintf("%v or more", lo)
	case hasHi:
		need = fmt.Sprintf("%v or less", hi)
	default:
		return "a whole number"
	}
	if c.Discrete {
		return "a whole number, " + need
	}
	return need
}
