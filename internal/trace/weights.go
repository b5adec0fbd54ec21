package trace

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"sync"

	"github.com/mcl-lang/mcl/ad"
	"github.com/mcl-lang/mcl/internal/model"
	"github.com/mcl-lang/mcl/lang"
	"github.com/mcl-lang/mcl/stdlib"
)

// Weights mean a curve only together with the knots of their basis. An axis knows the basis of each of its items, and
// an unknown knows which weights it holds. Wherever the two are multiplied, each weight is held to its first basis.

// weightIDs returns a number, from 1, for each element of a value that is a weight, or a function of one alone.
// The others are 0.
type weightIDs func() ad.Value

// A weighting follows the weights of one trace. It is nil, and does nothing, unless the model has a spline.
type weighting struct {
	// first has the ID at which each array starts, by its name and how often that has been assigned.
	first    map[string]int
	assigned map[string]int
	count    int
	uses     map[weight]weighted
}

// A weight is an element along one axis, which the step to the next ID tells. A surface has a basis for each axis.
type weight struct{ id, step float64 }

type weighted struct {
	basis *stdlib.Basis
	at    lang.Node // the side of the product that had it
}

// A pickedColumn is an item of an axis with bases, which a number has picked.
type pickedColumn struct {
	basis *stdlib.Basis
	index lang.Expr
}

func (p *Program) newWeighting() *weighting {
	if !p.callsSpline() {
		return nil
	}
	return &weighting{first: map[string]int{}, assigned: map[string]int{}, uses: map[weight]weighted{}}
}

func (o *outline) callsSpline() (found bool) {
	walkFile(o.file, func(n lang.Node) bool {
		_, entry := o.entryOf(n)
		found = found || entry != nil && entry.Role == stdlib.Spline
		return !found
	})
	return found
}

// sequel returns one for a further trace, which knows the uses that w has seen.
func (w *weighting) sequel() *weighting {
	if w == nil {
		return nil
	}
	return &weighting{maps.Clone(w.first), map[string]int{}, w.count, maps.Clone(w.uses)}
}

// fresh returns the IDs of an unknown array that has just been given a name.
func (w *weighting) fresh(name string, x ad.Value) weightIDs {
	if w == nil || !x.Valid() || x.Rank() == 0 {
		return nil
	}
	w.assigned[name]++
	key := fmt.Sprint(name, " ", w.assigned[name], x.Shape())
	if w.first[key] == 0 {
		w.first[key] = w.count + 1
		w.count += x.Size()
	}
	first, size, shape := w.first[key], x.Size(), x.Shape()
	return sync.OnceValue(func() ad.Value { return model.Counting(float64(first), size).Reshape(shape...) })
}

// named returns x as a variable holds it.
func (w *weighting) named(name string, x value) value {
	if x.weights == nil && w != nil && x.Array.Valid() && !x.Array.IsConst() && !isRagged(x) {
		x.weights = w.fresh(name, x.Array)
	}
	return x
}

func (ids weightIDs) in(part selection) weightIDs {
	if ids == nil || part.chosenBy != nil {
		return nil
	}
	return sync.OnceValue(func() ad.Value { return part.of(ids()) })
}

// sharedWeights returns those of a result that is computed item for item. In a sum the first operand with any stands
// for all. In a product of two, nothing says which is the weight and which its scale.
func sharedWeights(result value, isSum bool, operands ...value) weightIDs {
	var ids weightIDs
	for _, x := range operands {
		if x.weights == nil || !result.Array.Valid() || !slices.Equal(x.Array.Shape(), result.Array.Shape()) {
			continue
		}
		if isSum {
			return x.weights
		}
		if ids != nil {
			return nil
		}
		ids = x.weights
	}
	return ids
}

// operate judges a product, and returns the weights of the result of an operator.
func (w *weighting) operate(e *lang.Binary, a, b, result value) (weightIDs, error) {
	if w == nil || isRagged(result) {
		return nil, nil
	}
	x, y := argument{a, e.X}, argument{b, e.Y}
	switch {
	case e.Op == lang.MatMul:
		return nil, w.contract(e, x, a.Array.Rank()-1, y, 0)
	case e.Op == lang.Mul && (a.column != nil || b.column != nil):
		return nil, cmp.Or(w.scale(e, x, y), w.scale(e, y, x))
	case e.Op == lang.Mul && a.Array.Rank() == b.Array.Rank():
		axis := slices.IndexFunc(result.axes, (*model.Dim).HasBases)
		if axis >= 0 && (a.weights != nil || b.weights != nil) {
			return nil, w.contract(e, x, axis, y, axis)
		}
	}
	return sharedWeights(result, e.Op == lang.Add || e.Op == lang.Sub, a, b), nil
}

// call is operate for an entry of the library.
func (w *weighting) call(c invocation, entry *stdlib.Entry, args []stdlib.Arg, result value) (weightIDs, error) {
	switch {
	case w == nil || !result.Array.Valid():
		return nil, nil
	case entry.Role == stdlib.InnerProduct:
		x, y := argument{c.args[0], c.written[0].Value}, argument{c.args[1], c.written[1].Value}
		return nil, w.contract(c.at, x, 0, y, 0)
	case entry.Axes == stdlib.Elementwise, entry.Axes == stdlib.Accumulates, entry.Axes == stdlib.Normalises:
		return sharedWeights(result, false, c.args...), nil
	case !entry.Moves || entry.Axes == stdlib.Reduces ||
		!slices.ContainsFunc(c.args, func(arg value) bool { return arg.weights != nil }):
		return nil, nil
	}
	// An entry that only moves numbers moves their IDs alike.
	return sync.OnceValue(func() ad.Value {
		ids := slices.Clone(args)
		for i, slot := range slotsOf(entry, c.written) {
			if c.args[i].weights != nil {
				ids[i].Array = c.args[i].weights()
			} else if !slot.IsSize() {
				ids[i].Array = ad.Scalar(0).Broadcast(args[i].Array.Shape()...)
			}
		}
		moved, err := entry.Call(stdlib.Env{}, ids)
		if err != nil {
			return ad.Scalar(0).Broadcast(result.Array.Shape()...)
		}
		return moved.Array
	}), nil
}

// contract judges a product that pairs the items along an axis of a with those along one of b.
func (w *weighting) contract(at lang.Node, a argument, axisA int, b argument, axisB int) error {
	ofA, ofB := a.axes.At(axisA), b.axes.At(axisB)
	if both := model.Better(ofA, ofB); both.HasBases() && slices.ContainsFunc(both.Bases, (*stdlib.Basis).IsMixed) {
		return lang.Errorf(at, "this gives one set of weights to bases with different knots").WithHelp(atHelp)
	}
	return cmp.Or(w.useAlong(at, a.at, ofA, b, axisB), w.useAlong(at, b.at, ofB, a, axisA))
}

func (w *weighting) useAlong(at, side lang.Node, columns *model.Dim, of argument, axis int) error {
	if !columns.HasBases() || of.weights == nil {
		return nil
	}
	ids, k := of.weights().Floats(), columns.Length
	inner := model.Product(of.Array.Shape()[axis+1:]...)
	for i, id := range ids {
		item, step := i/inner%k, 1.0
		if item > 0 {
			step = id - ids[i-inner]
		} else if k > 1 {
			step = ids[i+inner] - id
		}
		if err := w.use(at, weight{id, step}, weighted{columns.Bases[item], side}, of.at); err != nil {
			return err
		}
	}
	return nil
}

// scale judges B[i, k] * w[k]. The index that they share tells a weight from any other factor.
func (w *weighting) scale(at lang.Node, column, factor argument) error {
	_, indices := referenceIn(factor.at)
	if column.column == nil || factor.weights == nil || indices == nil ||
		!sameWords(indices[len(indices)-1], column.column.index) {
		return nil
	}
	for _, id := range factor.weights().Floats() {
		if err := w.use(at, weight{id, 1}, weighted{column.column.basis, column.at}, factor.at); err != nil {
			return err
		}
	}
	return nil
}

const atHelp = "for the basis of x at other points, pass those with at=, as in bspline(x, 10, at=grid); " +
	"another curve needs weights of its own"

func (w *weighting) use(at lang.Node, key weight, now weighted, weights lang.Node) error {
	before, used := w.uses[key]
	switch {
	case key.id == 0 || now.basis == nil:
	case !used:
		w.uses[key] = now
	case before.basis.Merged(now.basis).IsMixed():
		line, _ := before.at.Where().Position()
		return lang.Errorf(at, "%s has other knots than %s on line %d, so the weights %s cannot serve both without at=",
			model.Quoted(now.at), model.Quoted(before.at), line, model.Quoted(weights)).WithHelp(atHelp)
	case before.basis != now.basis: // so that further rows need not compare the knots again
		w.uses[key] = weighted{now.basis, before.at}
	}
	return nil
}

// pickBases gives an index into an axis the bases of the items that it picks.
func pickBases(from *model.Dim, e lang.Expr, index value) (value, *pickedColumn) {
	if !from.HasBases() || !index.Array.IsConst() || isRagged(index) || len(index.Array.Floats()) == 0 {
		return index, nil
	}
	var items []int
	for _, position := range index.Array.Floats() {
		items = append(items, int(position)-1)
	}
	bases := from.BasesAt(items)
	switch differs := func(b *stdlib.Basis) bool { return b != bases[0] }; {
	case index.Array.Rank() == 0 && !slices.ContainsFunc(bases, differs):
		return index, &pickedColumn{bases[0], e}
	case index.Array.Rank() == 1 && index.Array.Loop() == nil:
		index.axes = model.Axes{index.axes.At(0).WithBases(bases)}
	}
	return index, nil
}
