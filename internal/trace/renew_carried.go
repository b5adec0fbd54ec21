package trace

import (
	"math"
	"slices"

	"gonum.org/v1/gonum/floats/scalar"

	"github.com/mcl-lang/mcl/ad"
	"github.com/mcl-lang/mcl/internal/model"
	"github.com/mcl-lang/mcl/lang"
)

// carriedRows are those of training, which a further trace has above any new ones. A nil one has none.
type carriedRows struct {
	// size is the one that counted them in training, and fresh is the number of new rows.
	size  *model.Dim
	fresh int
	// supplied names the data that training has read, and not computed.
	supplied []string
	// varied is set if one of their columns has another value.
	varied *variation
}

func (n *renewal) carry(size *model.Dim, fresh int) {
	n.carried = &carriedRows{size: size, fresh: fresh, supplied: n.training.supplied}
	n.set[size.Name] = ad.Scalar(float64(size.Length + fresh))
}

// counts reports whether a Dim of the further trace is that of the rows, or follows from it.
func (c *carriedRows) counts(d *model.Dim) bool {
	return c != nil && d != nil && d.Root().Name == c.size.Name
}

// makeRoom puts a row of missing values above the new ones, for each that is carried.
func (c *carriedRows) makeRoom(x *loaded) {
	items := slices.Repeat([]int{-1}, c.size.Length+c.fresh)
	for i := range c.fresh {
		items[c.size.Length+i] = i
	}
	x.Array, x.place = takeAlong(x.Array, x.place, 0, items)
}

// rowPlaces returns the places of all rows, given those of the new ones.
func (c *carriedRows) rowPlaces(fresh func(row int) string) func(row int) string {
	return func(row int) string {
		switch {
		case row >= c.size.Length:
			return fresh(row - c.size.Length)
		case c.size.RowPlace != nil:
			return c.size.RowPlace(row)
		}
		return ""
	}
}

// fill gives the carried rows of declared data their values.
func (c *carriedRows) fill(x *loaded, old *variable) {
	numbers, place, size := slices.Clone(x.Array.Floats()), x.place, old.value.Array.Size()
	copy(numbers, old.value.Array.Floats())
	c.varied.apply(old.name, numbers, x.Array.Shape())
	x.Array = ad.Const(numbers, x.Array.Shape()...)
	x.place = func(i int) string {
		if i < size {
			return old.place(i)
		}
		return place(i)
	}
}

// checkUnchanged refuses data whose training rows have not come out as they were fitted.
func (c *carriedRows) checkUnchanged(m, trained *model.Model) error {
	if c == nil || c.varied != nil {
		return nil
	}
	for _, v := range m.Data {
		if old := model.Find(trained.Data, v.Name); old != nil && c.counts(v.Axes.At(0)) {
			if err := keepsRows(v.At, v.Name, v.Value, old.Value); err != nil {
				return err
			}
		}
	}
	return nil
}

// checkCarried does the same for what later blocks compute from the data, and checks a column that is varied.
func (s *statistics) checkCarried(at place, v value) error {
	t, c := s.t, s.carried
	_, isName := at.node.(*lang.Name)
	switch {
	case c != nil && c.varied != nil:
		return c.varied.check(t, at.node, v)
	case isName || t.place != lang.InPrior && t.place != lang.InLikelihood || len(t.loops) > 0:
	case !v.Array.Valid() || !v.Array.IsConst() || !v.axes.At(0).IsRows():
	case !s.replaying:
		s.records.columns[at] = v.Array
	case c != nil && s.records.columns[at].Valid():
		return keepsRows(at.node, at.describe(), v.Array, s.records.columns[at])
	}
	return nil
}

func keepsRows(at lang.Node, name string, x, trained ad.Value) error {
	if !slices.Equal(x.Shape()[1:], trained.Shape()[1:]) {
		return nil
	}
	numbers := x.Floats()
	for i, old := range trained.Floats() {
		if i < len(numbers) && (math.IsNaN(old) || scalar.EqualWithinAbsOrRel(old, numbers[i], 1e-9, 1e-9)) {
			continue
		}
		return lang.Errorf(at, "%s cannot be computed for the new rows without changing row %d of training",
			name, i/model.Product(x.Shape()[1:]...)+1).
			WithHelp("compute it below any keep, and from no later rows; count rows as 1:N; or give it as a column")
	}
	return nil
}

// carryImputations has the parameters of training stand for the missing values that are still the same ones.
func (n *renewal) carryImputations(tr, trained *Trace) {
	for _, old := range trained.imputations {
		v := tr.data.byName[old.variable.name]
		if v != nil && v.hasGaps() && (n.carried.counts(v.value.axes.At(0)) || !v.value.owes().isNew && !v.value.axes.HasRows()) {
			own := &imputation{variable: v, at: old.at, positions: old.positions, parameter: old.parameter}
			own.fill()
			tr.imputations = append(tr.imputations, own)
		}
	}
}

// isCarried returns a constant that is 1 for those elements of an array which belong to the training rows.
func (c *carriedRows) isCarried(axes model.Axes, shape []int) ad.Value {
	axis := slices.IndexFunc(axes, c.counts)
	if axis < 0 {
		return ad.Scalar(0).Broadcast(shape...)
	}
	return rowsAlong(axes[axis], shape, axis).Rows().Less(ad.Scalar(float64(shape[axis] - c.fresh)))
}

// dropFrom leaves what follows in a trace only the new rows, as if they had come alone.
func (c *carriedRows) dropFrom(t *tracer) {
	if c == nil || c.fresh == 0 {
		return
	}
	size := *t.data.find(c.size.Name).size()
	size.Length = c.fresh
	if place := size.RowPlace; place != nil {
		size.RowPlace = func(row int) string { return place(row + c.size.Length) }
	}
	cut := map[*variable]*variable{}
	without := func(all *scope) *scope {
		rest := &scope{parent: all, sealed: true}
		for s := all; s != nil; s = s.parent {
			for _, v := range s.variables {
				if all.find(v.name) == v && v.value.Array.Valid() {
					if cut[v] == nil {
						cut[v] = c.newRowsOf(v, &size)
					}
					rest.add(cut[v])
				}
			}
		}
		return rest
	}
	t.scope, t.data = without(t.scope), without(t.data)
}

// newRowsOf returns a variable with the last rows alone, which the given size counts.
func (c *carriedRows) newRowsOf(v *variable, size *model.Dim) *variable {
	x := v.whole()
	if v.name == size.Name {
		x.Array, x.length, x.count = ad.Scalar(float64(c.fresh)), size, nil
		return &variable{name: v.name, value: x, region: v.region}
	}
	if !slices.ContainsFunc(x.axes, c.counts) {
		return v
	}
	shape, positions := slices.Clone(x.Array.Shape()), model.AllPositions(x.Array.Shape())
	x.axes, x.rows, x.origin = slices.Clone(x.axes), nil, nil
	for axis, d := range x.axes {
		if c.counts(d) && shape[axis] >= c.fresh {
			items := make([]int, c.fresh)
			for i := range items {
				items[i] = shape[axis] - c.fresh + i
			}
			positions, _ = takeAlong(positions, nil, axis, items)
			shape[axis], x.axes[axis] = c.fresh, size
		}
	}
	index := model.Indices(positions)
	x.Array = x.Array.Flat().Select(index).Reshape(shape...)
	own := &variable{name: v.name, value: x, region: v.region}
	if v.column != nil {
		own.column = &column{place: func(i int) string { return v.place(int(index[i])) }, missing: model.HasNaN(x.Array)}
	}
	if v.given != nil {
		own.given = c.newRowsOf(v.given, size)
	}
	return own
}
