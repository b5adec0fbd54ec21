package trace

import (
	"fmt"
	"math"
	"slices"

	"github.com/mcl-lang/mcl/ad"
	"github.com/mcl-lang/mcl/diagnostic"
	"github.com/mcl-lang/mcl/internal/data"
	"github.com/mcl-lang/mcl/internal/model"
	"github.com/mcl-lang/mcl/lang"
	"github.com/mcl-lang/mcl/stdlib"
)

// New rows are a data set of their own, unless the training rows tell of them, as in a series or a Gaussian process.
// Then they follow those rows in one longer table. This file decides which.

// A clock is a column that has the training rows in order: dates that never fall, or numbers that always rise.
type clock struct {
	name            string
	isDate          bool
	training, fresh []float64
}

// follow has the new rows carry on from those of training, if they should.
func (n *renewal) follow(trained *Trace) (diagnostic.List, error) {
	tie, isTied := tiedRows(trained.Model)
	size, isTable := n.soleTable()
	if !isTied && (!isTable || !n.program.readsRowOrder()) {
		return nil, nil
	}
	if !isTable {
		return nil, lang.Errorf(tie, "this ties the rows together, so new rows must be added to those of training").
			WithHelp("that needs one named size that counts the rows, as the first axis of all that has them; " +
				"or add the rows to the training data with their outcomes missing, and sample again")
	}
	clocks := n.clocks(size)
	later := slices.IndexFunc(clocks, clock.goesOn)
	// Places that are set against each other in pairs need no order.
	isSeries := !trained.replay.records.hasPairs
	switch {
	case later < 0 && !isTied:
		return nil, nil
	case later < 0 && isSeries && clocks != nil:
		c := clocks[0]
		return nil, lang.Errorf(tie, "this makes a series of the rows, which new rows can only carry on, "+
			"but their %s does not go on in order from %s", c.name, c.show(c.training[len(c.training)-1])).
			WithHelp("give later rows, from first to last; predict without --new gives those of training")
	}
	fresh, _ := n.set[size.Name].Float()
	n.carry(size, int(fresh))
	if later >= 0 && isSeries {
		return clocks[later].unevenSteps(), nil
	}
	return nil, nil
}

// soleTable returns the training size of the rows, if there is one alone and others can be put below them.
func (n *renewal) soleTable() (size *model.Dim, ok bool) {
	for name := range n.rows {
		size = n.trainingSize(name)
	}
	if len(n.rows) != 1 || size == nil || !n.set[size.Name].Valid() {
		return nil, false
	}
	for _, d := range n.program.declarations {
		axes := n.training.data.byName[d.Name.Name].value.axes
		isRead := d.Default == nil || n.found[d] != nil || slices.Contains(n.training.supplied, d.Name.Name)
		for axis, dim := range axes {
			if isRead && dim.Root() == size && (axis > 0 || dim.Plain() != size) {
				return nil, false
			}
		}
	}
	return size, true
}

// tiedRows finds what lets the training rows tell of others: a term that reads the effects of several, or a normal
// distribution of them all.
func tiedRows(m *model.Model) (at lang.Span, found bool) {
	for _, s := range m.Sites {
		if s.IsOverRows() && s.Dist.Standard != nil {
			return s.At, true
		}
	}
	terms := model.LogDensities(m.Sites)
	for _, p := range m.Parameters {
		axis := slices.IndexFunc(p.Axes, (*model.Dim).IsRows)
		if axis < 0 || p.Size() == 0 {
			continue
		}
		rows := model.Indices(rowsAlong(p.Axes[axis], p.Shape(), axis).Rows())
		d := ad.NewGroupDependence(terms, p.Value, rows)
		isTie := func(set ad.ElementSet) bool {
			_, isOne := d.Only(set)
			return set != ad.Nothing && !isOne
		}
		for _, s := range m.Sites {
			for _, summand := range d.Summands(s.LogDensity) {
				if slices.ContainsFunc(summand.Reads, isTie) {
					return p.At, true
				}
			}
		}
	}
	return at, false
}

// readsRowOrder reports whether the place of a row may matter to the posterior: whether the model counts, shifts or
// accumulates anything. It errs on the side of yes.
func (o *outline) readsRowOrder() (reads bool) {
	plain := map[lang.Node]bool{} // the ranges that loops run over, and whole indices
	visit := func(n lang.Node) bool {
		switch n := n.(type) {
		case *lang.For:
			plain[n.Over], plain[n.Var] = true, true
		case *lang.Comprehension:
			plain[n.Over], plain[n.Var] = true, true
		case *lang.While:
			reads = true
		case *lang.Index:
			markNames(plain, n.Indices)
		case *lang.Assign:
			markNames(plain, n.Indices)
		case *lang.Range:
			reads = reads || !plain[n] && (n.From != nil || n.To != nil)
		case *lang.Name:
			object := o.info.Uses[n]
			reads = reads || !plain[n] && object != nil && object.Kind == lang.LoopVariable
		}
		_, entry := o.entryOf(n)
		reads = reads || entry != nil && (entry.Axes == stdlib.Accumulates || entry.Axes == stdlib.Differences)
		return !reads
	}
	walkFile(&lang.File{Funcs: o.file.Funcs, Data: o.file.Data, Prior: o.file.Prior, Likelihood: o.file.Likelihood}, visit)
	return reads
}

func markNames(marks map[lang.Node]bool, indices []lang.Expr) {
	for _, index := range indices {
		if name, ok := index.(*lang.Name); ok {
			marks[name] = true
		}
	}
}

// clocks returns those that the new rows have too. If they have dates, only those count, in order or not.
func (n *renewal) clocks(size *model.Dim) (all []clock) {
	for _, d := range n.program.declarations {
		old, columns := n.training.data.byName[d.Name.Name].value, n.found[d]
		if len(columns) != 1 || old.axes.At(0) != size || old.Array.Rank() != 1 || size.Length == 0 ||
			n.program.isOutcome(d.Name.Name) {
			continue
		}
		c := clock{d.Name.Name, d.Type.Name == "date", old.Array.Floats(), columns[0].Numbers}
		if old.levels != nil {
			c = datesIn(c, old.levels.Labels, columns[0].Labels)
		}
		if c.isDate || old.levels == nil && size.Length > 2 && c.isInOrder(c.training) {
			all = append(all, c)
		}
	}
	if dates := model.Where(all, func(c clock) bool { return c.isDate }); dates != nil {
		return dates
	}
	return all
}

// datesIn turns the positions of labels into days, if all the labels are dates.
func datesIn(c clock, training, fresh []string) clock {
	days := func(positions []float64, first int, labels []string) []float64 {
		table := make([]float64, len(labels))
		for i, label := range labels {
			day, err := data.ParseDate(label)
			table[i], c.isDate = day, c.isDate && err == nil
		}
		return translate(positions, first, table)
	}
	c.isDate = true
	c.training = days(c.training, 1, training)
	c.fresh = days(c.fresh, 0, fresh)
	return c
}

func (c clock) isInOrder(x []float64) bool {
	for i := 1; i < len(x); i++ {
		if !(x[i] > x[i-1] || c.isDate && x[i] == x[i-1]) {
			return false
		}
	}
	return true
}

// goesOn reports whether the new rows are in order, and come after a last row of training that is its latest.
func (c clock) goesOn() bool {
	last := c.training[len(c.training)-1]
	return len(c.fresh) > 0 && c.fresh[0] > last && c.isInOrder(c.fresh) &&
		!slices.ContainsFunc(c.training, func(x float64) bool { return x > last })
}

// unevenSteps warns if the training rows are evenly spaced, and the new ones are not spaced alike.
func (c clock) unevenSteps() diagnostic.List {
	const slack = 1.15 // months differ by less
	least, most := math.Inf(1), 0.0
	for i := 1; i < len(c.training); i++ {
		least, most = min(least, c.training[i]-c.training[i-1]), max(most, c.training[i]-c.training[i-1])
	}
	before := c.training[len(c.training)-1]
	for _, x := range c.fresh {
		if least > 0 && least <= most && most <= slack*least && (x-before > slack*most || slack*(x-before) < least) {
			message := fmt.Sprintf("%s goes from %s to %s in one row, which is not the step of the training rows: "+
				"a model that counts rows takes it for one such step", c.name, c.show(before), c.show(x))
			return diagnostic.List{diagnostic.Warning(diagnostic.UnevenSteps, message, c.name)}
		}
		before = x
	}
	return nil
}

func (c clock) show(x float64) string {
	if text, ok := data.FormatDate(x); ok && c.isDate {
		return text
	}
	return model.FormatNumber(x)
}
