package model

import (
	"context"
	"fmt"
	"maps"
	"math"
	"slices"

	"github.com/mcl-lang/mcl/ad"
	"github.com/mcl-lang/mcl/internal/data"
	"github.com/mcl-lang/mcl/lang"
)

// newRows binds a data block a second time. What the new data does not renew comes from the training data.
type newRows struct {
	*dataBlock
	*outline
	training *Problem
	t        *tracer
	found    map[*lang.Declare][]found
	resized  map[string]bool // the sizes that the new data sets
	rows     map[string]int  // those of them that count outcomes, with their lengths
}

// withNewRows returns a problem that has the new data and the prior, but no likelihood. It gives the outline the blocks to run on it.
func (p *Problem) withNewRows(ctx context.Context, o *outline, sources []data.Source) (*Problem, error) {
	rows := &Problem{file: p.file, data: &scope{parent: predefined(), sealed: true}}
	var body []lang.Stmt
	var declarations []*lang.Declare
	for _, s := range bodyOf(p.file.Data) {
		switch s := s.(type) {
		case *lang.Keep:
			rows.Notes = append(rows.Notes, fmt.Sprintf("keep %s does not apply to the new rows: all are predicted", quoted(s.Cond)))
		case *lang.Declare:
			anywhere := *s
			anywhere.In = nil
			body, declarations = append(body, &anywhere), append(declarations, &anywhere)
		default:
			body = append(body, s)
		}
	}
	tables, err := readTables(ctx, sources, p.file)
	if err != nil {
		return nil, err
	}
	n := &newRows{
		dataBlock: &dataBlock{tables: tables, set: map[string]ad.Value{}}, outline: o, training: p, t: rows.retracer(ctx),
		found: map[*lang.Declare][]found{}, resized: map[string]bool{}, rows: map[string]int{},
	}
	if err := n.survey(declarations); err != nil {
		return nil, err
	}
	var renewed []string
	for _, d := range declarations {
		switch open, err := n.fillIn(d); {
		case err != nil:
			return nil, err
		case !open:
			body = slices.DeleteFunc(body, func(s lang.Stmt) bool { return s == d })
		case n.isRenewed(d):
			renewed = append(renewed, d.Name.Name)
		}
	}
	kept, file := n.newSummaries(renewed), *p.file
	file.Prior, file.Likelihood, file.Predict = kept.inBlock(file.Prior), kept.inBlock(file.Likelihood), kept.inBlock(file.Predict)
	o.file, rows.training = &file, newRecords(slices.Concat(p.dataStatistics, p.statistics), n.rows)
	rows.training.samePrior, n.t.training = n.leavesPriorAlone(renewed), rows.training
	if err := n.run(n.t, kept.inData(body)); err != nil {
		return nil, err
	}
	return rows, rows.tracePrior(n.t, file.Prior)
}

// survey finds what the new data holds, and from that its sizes and labels.
func (n *newRows) survey(declarations []*lang.Declare) error {
	lengths := map[string]int{}
	for _, d := range declarations {
		columns, err := n.findColumns(d, true)
		if err != nil {
			return err
		}
		if columns != nil && columns[0].whole && slices.Contains(n.outcomes, d.Name.Name) {
			columns = nil // a new file without a header holds a predictor
		}
		if columns != nil {
			n.found[d] = columns
		}
		name := firstSize(d)
		if old := n.training.data.byName[name]; old == nil || old.size == nil || n.labelled(name) != nil {
			continue
		}
		if stated, _, ok := n.tables.statedSize(name); ok && isWhole(stated) {
			lengths[name] = int(stated)
		} else if _, known := lengths[name]; columns != nil && !known {
			lengths[name] = columns[0].rows()
		}
	}
	rows := n.rowSizes(declarations)
	for name, length := range lengths {
		if slices.Contains(rows, name) {
			n.rows[name] = length
		} else if length == n.training.data.byName[name].size.length {
			continue
		}
		n.set[name], n.resized[name] = ad.Scalar(float64(length)), true
	}
	if len(n.set) == 0 && len(n.found) == 0 {
		return lang.Errorf(nil, "%s has none of the names that the data block reads", n.tables[0].name).
			WithHelp("give it the model's columns; the outcome's may be empty")
	}
	n.addLabels(declarations)
	return nil
}

// rowSizes returns the first sizes of the outcomes. A target += does not say what it observes, so it stands for the longest array.
func (n *newRows) rowSizes(declarations []*lang.Declare) (sizes []string) {
	longest, most := "", 0
	for _, d := range declarations {
		if slices.Contains(n.outcomes, d.Name.Name) {
			sizes = append(sizes, firstSize(d))
		}
		if shape := n.training.data.byName[d.Name.Name].value.Array.Shape(); len(shape) > 0 && shape[0] > most {
			longest, most = firstSize(d), shape[0]
		}
	}
	if n.target != nil {
		sizes = append(sizes, longest)
	}
	return sizes
}

// isResized reports whether the new data has set a size of the training data.
func (n *newRows) isResized(old *size) bool { return old != nil && n.resized[old.name] }

// isRenewed reports whether the new data has set a size of a declaration.
func (n *newRows) isRenewed(d *lang.Declare) bool {
	return slices.ContainsFunc(d.Type.Sizes, func(e lang.Expr) bool {
		return slices.ContainsFunc(namesIn(e), func(name string) bool { return n.resized[name] })
	})
}

// fillIn supplies what the new data lacks of a declaration, and reports whether that is still to be run.
func (n *newRows) fillIn(d *lang.Declare) (open bool, err error) {
	name, old, renewed := d.Name.Name, n.training.data.byName[d.Name.Name], n.isRenewed(d)
	switch setting := n.training.set[name]; {
	case n.labelled(name) != nil:
		return false, nil
	case n.labelled(firstSize(d)) != nil, !renewed && n.found[d] == nil && d.Type.Name == "index":
		return false, n.extend(d, old)
	case n.found[d] != nil, n.set[name].Valid():
	case !renewed:
		n.set[name] = old.value.Array
	case slices.Contains(n.outcomes, name):
		n.set[name] = ad.Scalar(math.NaN())
	case setting.Valid() && setting.Rank() == 0:
		n.set[name] = setting
	}
	return true, nil
}

// leavesPriorAlone reports whether the prior block reads neither the renewed arrays, nor their sizes, nor anything in the new data.
func (n *newRows) leavesPriorAlone(renewed []string) bool {
	changed := slices.AppendSeq(slices.Clone(renewed), maps.Keys(n.rows))
	for d := range n.found {
		changed = append(changed, d.Name.Name)
	}
	changed = n.computedFrom(changed)
	readsChanged := func(node lang.Node) bool { return reads(node, changed) != nil }
	return !slices.ContainsFunc(bodyOf(n.file.Prior), func(s lang.Stmt) bool { return readsChanged(s) }) &&
		!slices.ContainsFunc(n.file.Funcs, func(f *lang.Func) bool { return readsChanged(f) })
}
