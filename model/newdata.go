package model

import (
	"context"
	"fmt"
	"maps"
	"math"
	"slices"

	"github.com/mcl-lang/mcl/ad"
	"github.com/mcl-lang/mcl/data"
	"github.com/mcl-lang/mcl/lang"
)

// newRows binds a data block a second time. What the new data does not renew comes from the training data.
type newRows struct {
	*dataBlock
	*outline
	training *Problem
	t        *tracer
	found    map[*lang.Declare][]found
	rows     map[string]int // the sizes that count new rows, with their lengths
}

// withNewRows returns a problem that has the new data and the prior, but no likelihood.
func (p *Problem) withNewRows(ctx context.Context, o *outline, sources []data.Source) (*Problem, error) {
	var body []lang.Stmt
	rows := &Problem{file: p.file, data: &scope{parent: predefined(), sealed: true}}
	for _, s := range bodyOf(p.file.Data) {
		switch s := s.(type) {
		case *lang.Keep:
			rows.Notes = append(rows.Notes, fmt.Sprintf("keep %s does not apply to the new rows: all are predicted", quoted(s.Cond)))
		case *lang.Declare:
			anywhere := *s
			anywhere.In = nil
			body = append(body, &anywhere)
		default:
			body = append(body, s)
		}
	}
	n := &newRows{dataBlock: &dataBlock{set: map[string]ad.Value{}}, outline: o, training: p, t: rows.retracer(ctx), found: map[*lang.Declare][]found{}}
	var err error
	if n.tables, err = readTables(ctx, sources, body); err != nil {
		return nil, err
	}
	if err := n.survey(body); err != nil {
		return nil, err
	}
	if body, err = n.fillIn(body); err != nil {
		return nil, err
	}
	rows.training = newRecords(slices.Concat(p.dataStatistics, p.statistics), n.rows)
	n.t.training = rows.training
	if err := n.run(n.t, body); err != nil {
		return nil, err
	}
	return rows, rows.tracePrior(n.t, p.file.Prior)
}

// tracePrior cuts the model down to the given prior, and traces that.
func (p *Problem) tracePrior(t *tracer, prior *lang.Block) error {
	file := *p.file
	file.Prior, file.Likelihood, file.Predict = prior, nil, nil
	p.file, t.gaps = &file, nil
	_, err := p.trace(t, nil)
	return err
}

// firstSize returns the name of a declaration's first size, if that is a bare name.
func firstSize(s *lang.Declare) string {
	if len(s.Type.Sizes) > 0 {
		if name, ok := s.Type.Sizes[0].(*lang.Name); ok {
			return name.Name
		}
	}
	return ""
}

// labelled returns the training data's size of that name if it has labels.
func (n *newRows) labelled(name string) *size {
	if v := n.training.data.byName[name]; v != nil && v.size != nil && v.size.index != nil {
		return v.size
	}
	return nil
}

// survey finds what the new data holds, and from that its sizes and labels.
func (n *newRows) survey(body []lang.Stmt) (err error) {
	lengths, unseen := map[string]int{}, map[string][]string{}
	var counts, counted []string
	for _, s := range body {
		s, ok := s.(*lang.Declare)
		if !ok {
			continue
		}
		optional := *s
		optional.Default = &lang.Number{}
		if n.found[s], err = n.columns(&optional); err != nil {
			return err
		}
		name, columns := firstSize(s), n.found[s]
		if stated, _, ok := n.tables.statedSize(name); ok && isWhole(stated) {
			lengths[name] = int(stated)
		} else if _, known := lengths[name]; columns != nil && !known {
			lengths[name] = product(columns[0].Shape[:min(1, len(columns[0].Shape))])
		}
		if slices.Contains(n.outcomes, s.Name.Name) {
			counted = append(counted, name)
		}
		if count := countOf(s); count != "" {
			if counts = append(counts, count); columns != nil {
				unseen[count] = append(unseen[count], columns[0].Labels...)
			}
		}
	}
	n.rows = map[string]int{}
	for name, length := range lengths {
		if old := n.training.data.byName[name]; old != nil && old.size != nil && n.labelled(name) == nil && (length != old.size.length || slices.Contains(counted, name)) {
			if n.set[name] = ad.Scalar(float64(length)); slices.Contains(counted, name) {
				n.rows[name] = length
			}
		}
	}
	if len(n.set) == 0 && !slices.ContainsFunc(slices.Collect(maps.Values(n.found)), func(f []found) bool { return f != nil }) {
		return lang.Errorf(nil, "%s has none of the names that the data block reads", n.tables[0].name).
			WithHelp("give it the model's columns; the outcome's may be empty")
	}
	for _, count := range counts {
		if old := n.labelled(count); n.t.scope.byName[count] == nil {
			known := positionsOf(old.labels)
			more := slices.DeleteFunc(data.SortLabels(unseen[count]), func(label string) bool { _, ok := known[label]; return ok || old.listed })
			defineSize(n.t, count, old.length+len(more), old.source)
			// Listing the labels keeps the old ones in their places.
			named := n.t.scope.byName[count].size
			named.labels, named.index, named.listed = slices.Concat(old.labels, more), old.index, true
		}
	}
	return nil
}

// fillIn supplies what the new data lacks, and returns the statements that are still to be run.
func (n *newRows) fillIn(body []lang.Stmt) (rest []lang.Stmt, err error) {
	var arrays []string
	for _, s := range body {
		d, ok := s.(*lang.Declare)
		if !ok {
			rest = append(rest, s)
			continue
		}
		name, old := d.Name.Name, n.training.data.byName[d.Name.Name]
		renewed := slices.ContainsFunc(namesIn(d.Type), func(size string) bool {
			return n.set[size].Valid() && n.training.data.byName[size].size != nil && hasSizeIn(d, size)
		})
		switch {
		case n.labelled(name) != nil:
			continue
		case n.labelled(firstSize(d)) != nil, !renewed && n.found[d] == nil && d.Type.Name == "index":
			if err := n.extend(d, old); err != nil {
				return nil, err
			}
			continue
		case n.found[d] != nil, n.set[name].Valid():
		case !renewed:
			n.set[name] = old.value.Array
		case slices.Contains(n.outcomes, name):
			n.set[name] = ad.Scalar(math.NaN())
		case n.training.set[name].Valid() && n.training.set[name].Rank() == 0:
			n.set[name] = n.training.set[name]
		}
		if rest = append(rest, s); renewed {
			arrays = append(arrays, name)
		}
	}
	// A number that sums up the rows, such as sum(x) / N or x[1], stays as it was.
	summaries := n.computedFrom(arrays)
	for name, assignments := range n.assignments {
		if x, isSet := n.training.set[name]; isSet {
			n.set[name] = x
		} else if old := n.training.data.byName[name]; old != nil && len(assignments) == 1 && slices.Contains(summaries, name) && old.value.Array.Valid() && old.value.Array.Rank() == 0 {
			n.set[name] = old.value.Array
		}
	}
	return rest, nil
}

// hasSizeIn reports whether any size of a declaration reads the name.
func hasSizeIn(s *lang.Declare, name string) bool {
	return slices.ContainsFunc(s.Type.Sizes, func(e lang.Expr) bool { return slices.Contains(namesIn(e), name) })
}

// extend defines a variable as it was in training. If it has an item for each label, those of
// the labels in the new data come from there, and any that neither has are missing.
func (n *newRows) extend(s *lang.Declare, old *variable) error {
	renamed := func(named *size) *size {
		if named != nil && named.index != nil {
			return n.t.scope.byName[named.name].size
		}
		return named
	}
	x := old.value
	x.levels, x.axes = renamed(x.levels), slices.Clone(x.axes)
	for i, axis := range x.axes {
		x.axes[i] = renamed(axis)
	}
	if n.labelled(firstSize(s)) != nil {
		shape := slices.Concat([]int{x.axes[0].length}, x.Array.Shape()[1:])
		numbers := slices.Repeat([]float64{math.NaN()}, product(shape))
		copy(numbers, x.Array.Floats())
		if err := n.overlay(numbers, s, x); err != nil {
			return err
		}
		x.Array = ad.Const(numbers, shape...)
	}
	v := n.t.define(old.name, x)
	v.set, v.column = old.set, &column{missing: hasNaN(x.Array), place: func(int) string { return "in neither the old data nor the new" }}
	return nil
}

// overlay copies into numbers, which has an item for each label, the rows that the new data has for them.
func (n *newRows) overlay(numbers []float64, s *lang.Declare, x value) error {
	columns, named := n.found[s], x.axes[0]
	if columns == nil {
		return nil
	}
	var labels *data.Array
	rows := product(columns[0].Shape[:min(1, len(columns[0].Shape))])
	for _, d := range bodyOf(n.file.Data) {
		if countOf(d) == named.name && labels == nil {
			if own, _ := columns[0].table.Get(data.Want{Name: columnsOf(d.(*lang.Declare))[0].Value, Labels: true}); own != nil && len(own.Numbers) == rows {
				labels = own
			}
		}
	}
	each := product(x.Array.Shape()[1:])
	if labels == nil || len(columns)*len(columns[0].Numbers) != rows*each {
		return lang.Errorf(s.Name, "%s has one value for each label of %s, but nothing in %s says which is whose", s.Name.Name, named.index.name, columns[0].table.name).
			WithHelp("give it a column of those labels, or leave it out to keep its values from training")
	}
	positions := positionsOf(named.labels)
	var levels map[string]int
	if x.levels != nil {
		levels = positionsOf(x.levels.labels)
	}
	for i := range rows * each {
		column, at, code := columns[0], i, labels.Numbers[i/each]
		if len(columns) > 1 {
			column, at = columns[i%each], i/each
		}
		number := column.Numbers[at]
		if math.IsNaN(code) || math.IsNaN(number) {
			continue
		}
		item, known := positions[labels.Labels[int(code)]]
		if levels != nil && known {
			var level int
			level, known = levels[column.Labels[int(number)]]
			number = float64(level + 1)
		}
		if !known {
			return lang.Errorf(s.Type, "the row of %s has a label that the model does not list", column.Place(at))
		}
		numbers[item*each+i%each] = number
	}
	return nil
}
