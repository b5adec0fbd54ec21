package trace

import (
	"cmp"
	"math"
	"slices"

	"github.com/mcl-lang/mcl/ad"
	"github.com/mcl-lang/mcl/internal/model"
	"github.com/mcl-lang/mcl/lang"
	"github.com/mcl-lang/mcl/stdlib"
)

// A value is the result of an expression, with what is known of it beyond its numbers.
type value struct {
	stdlib.Value
	label    *lang.String // set, alone, for a quoted label
	function *function    // set, alone, for a function

	axes   model.Axes    // of the array, or of the outcomes of the distributions
	levels *model.Dim    // set if the numbers are positions among its labels
	length *model.Dim    // set if the number is its length
	origin *origin       // set if it is a variable, or part of one
	rows   *model.RowMap // set if its elements belong to rows of the data, though no axis need say so
	factor bool          // it is diag(v) or a Cholesky factor, for which * is likely a slip
	order  orderFacts
	ragged *ad.Ragged // set if it is one element of a vector whose length differs between iterations

	crossed *interaction  // set if it is the interaction of some predictors
	weights weightIDs     // set if it may serve as the weights of a spline
	column  *pickedColumn // set if it lies in one column of a basis

	// These are followed only in traces for new rows.
	lineage *lineage
	count   *count
	// newTotal is set if the predict block has kept a total of the training rows, and is that of the new ones.
	newTotal ad.Value
}

func array(x ad.Value) value { return value{Value: stdlib.Value{Array: x}} }

// shapedLike gives v the axes, and the rows, of those others that have its shape.
func (v value) shapedLike(others ...value) value {
	for _, other := range others {
		if v.Array.Valid() && slices.Equal(v.Array.Shape(), other.Array.Shape()) {
			v.axes, v.rows = v.axes.Merged(other.axes), cmp.Or(v.rows, other.rows)
		}
	}
	return v
}

// axesUnder returns the axes of a list of values like v.
func (v value) axesUnder(first *model.Dim) model.Axes {
	return append(model.Axes{first}, v.axes.Filled(v.Array.Rank())...)
}

// asExtent returns a number as a size or a position takes it. That of the rows then counts the new ones.
func (v value) asExtent() value {
	if v.count != nil {
		v.Array, v.count = v.count.fresh, nil
	}
	return v
}

// dim returns what an axis counts if v is its length. A copy of a size may have been made before keep changed that.
func (v value) dim() *model.Dim {
	if n, _ := v.asExtent().Array.Float(); v.length != nil && float64(v.length.Length) == n {
		return v.length
	}
	return nil
}

// fromSizes returns v with what it owes to any sizes among its operands, from whose numbers apply computes it.
func (v value) fromSizes(apply func(operands ...ad.Value) ad.Value, operands ...value) value {
	var dims []*model.Dim
	for _, operand := range operands {
		if operand.owes().statistic != noStatistic {
			return v
		}
		if operand.length != nil {
			dims = append(dims, operand.length)
		}
	}
	if !v.Array.Valid() || v.Array.Rank() > 0 || !v.Array.IsConst() {
		return v
	}
	v.count = combineCounts(apply, operands)
	if n, fixed := v.asExtent().Array.Float(); dims != nil && fixed && math.Abs(n) <= ad.MaxSize {
		v.length = model.Derive(int(n), dims...)
	}
	return v
}

// An origin says which elements of a variable a value consists of.
type origin struct {
	variable *variable
	// part returns the position in the variable of each element. It is nil for the whole variable.
	part func() ad.Value
}

func (o *origin) positions() ad.Value {
	if o.part != nil {
		return o.part()
	}
	return model.AllPositions(o.variable.value.Array.Shape())
}

// positionsOf returns the positions of a part, at a cost that does not grow with the whole variable.
func (o *origin) positionsOf(part selection) ad.Value {
	if o.part != nil || part.whole {
		return part.of(o.positions())
	}
	positions := make([]float64, len(part.index))
	for i, at := range part.index {
		positions[i] = float64(at)
	}
	return ad.Vector(positions...).Split(part.loop, part.shape...)
}

// parameter returns the parameter that a value is, or is a part of, or nil.
func (v value) parameter() *model.Var {
	if v.origin == nil {
		return nil
	}
	return v.origin.variable.parameter()
}

func isWhole(x float64) bool { return x == math.Trunc(x) && !math.IsInf(x, 0) }
