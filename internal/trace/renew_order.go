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

// A clock is a column that has the training rows in order: dates or ordered labels that never fall, or numbers
// that always rise.
type clock struct {
	name            string
	at              lang.Node
	isDate, isLabel bool
	training, fresh []float64
}

// follow has the new rows carry on from those of training, if they should.
func (n *renewal) follow(trained *Trace) (diagnostic.List, error) {
	tie, isTied := tiedRows(trained.Model)
	size, isTable := n.soleTable()
	if !isTied && (len(n.rows) == 0 || !n.program.readsRowOrder()) {
		return nil, nil
	}
	var clocks []clock
	if isTable {
		clocks = n.clocks(size)
	}
	later := slices.IndexFunc(clocks, clock.goesOn)
	// Places that are set against each other in pairs need no order.
	isSeries := !trained.replay.records.hasPairs
	switch {
	case !isTied && later < 0 && !slices.ContainsFunc(clocks, clock.goesOnInReverse) && (!isTable || len(n.found) > 0):
		n.remarks = append(n.remarks, "nothing shows the new rows to follow those of training in order, "+
			"so whatever counts, lags or adds up rows starts again with them")
		return nil, nil
	case !isTable:
		return nil, lang.Errorf(tie, "this ties the rows together, so new rows must be added to those of training").
			WithHelp("that needs one named size that counts the rows, as the first axis of all that has them; " +
				"or add the rows to the training data with their outcomes missing, and sample again")
	case later < 0 && isSeries && len(clocks) > 0:
		c := clocks[0]
		return nil, lang.Errorf(c.at, "the model makes a series of the rows, which new rows can only carry on, "+
			"but their %s does not go on in order from %s", c.name, c.show(c.training[len(c.training)-1])).
			WithHelp("give later rows, from first to last; predict without --new gives those of training")
	}
	fresh, _ := n.set[size.Name].Float()
	n.carry(size, int(fresh))
	n.remarks = append(n.remarks, fmt.Sprintf("the new rows follow the %d of training, and are predicted given those",
		size.Length))
	if later >= 0 && isSeries && !clocks[later].isLabel {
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

// readsRowOrder reports whether the place of a row may matter to the posterior: whether the model counts, shifts,
// carries or accumulates anything. It errs on the side of yes.
func (o *outline) readsRowOrder() (reads bool) {
	plain := map[lang.Node]bool{} // the ranges that loops run over, and whole indices
	visit := func(n lang.Node) bool {
		switch n := n.(type) {
		case *lang.For:
			plain[n.Over], reads = true, reads || o.carries(n)
		case *lang.Comprehension:
			plain[n.Over] = true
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
		reads = reads || entry != nil && (entry.Axes == stdlib.Accumulates || entry.Axes == stdlib.Differences ||
			entry.Role == stdlib.Spacing)
		return !reads
	}
	f := o.file
	walkFile(&lang.File{Funcs: f.Funcs, Data: f.Data, Prior: f.Prior, Likelihood: f.Likelihood}, visit)
	return reads
}

// carries reports whether a loop reads what it assigns to a variable from outside, other than at its own index.
func (o *outline) carries(loop *lang.For) (found bool) {
	isOwnIndex := func(e lang.Expr) bool { return sameWords(e, loop.Var) }
	read := o.info.Reads(loop)
	lang.Walk(loop, func(n lang.Node) bool {
		if s, ok := n.(*lang.Assign); ok && !slices.ContainsFunc(s.Indices, isOwnIndex) {
			object := o.info.Defs[s.Name]
			isOuter := object != nil && object.At.Start < loop.Start
			found = found || isOuter && slices.Contains(read, object) && o.readsValues(loop, []string{object.Name}) != nil
		}
		return !found
	})
	return found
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
		c := clock{
			name: d.Name.Name, at: d.Name, isDate: d.Type.Name == "date",
			training: old.Array.Floats(), fresh: columns[0].Numbers,
		}
		if old.levels != nil {
			c = labelsIn(c, n.labels[countOf(d)], columns[0].Labels)
		}
		if c.isDate || c.isInOrder(c.training) && (old.levels == nil && size.Length > 2 || c.isLabel && c.goesOn()) {
			all = append(all, c)
		}
	}
	if dates := model.Where(all, func(c clock) bool { return c.isDate }); len(dates) > 0 {
		return dates
	}
	return all
}

// labelsIn turns the positions of labels into days, if all are dates. The new rows have codes among their own labels.
func labelsIn(c clock, all *model.Labelling, own []string) clock {
	positions, table := model.PositionsOf(all.Labels), make([]float64, len(own))
	for i, label := range own {
		table[i] = float64(positions[label] + 1)
	}
	c.fresh = translate(c.fresh, 0, table)
	days := make([]float64, len(all.Labels))
	for i, label := range all.Labels {
		var err error
		if days[i], err = data.ParseDate(label); err != nil {
			c.isLabel = all.Ordered
			return c
		}
	}
	c.isDate, c.training, c.fresh = true, translate(c.training, 1, days), translate(c.fresh, 1, days)
	return c
}

func (c clock) isInOrder(x []float64) bool {
	for i := 1; i < len(x); i++ {
		if !(x[i] > x[i-1] || (c.isDate || c.isLabel) && x[i] == x[i-1]) {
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

// goesOnInReverse reports whether they would, if the newest date did not come first.
func (c clock) goesOnInReverse() bool {
	c.fresh = slices.Clone(c.fresh)
	slices.Reverse(c.fresh)
	return c.isDate && c.goesOn()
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
