package trace

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"math"
	"slices"

	"github.com/mcl-lang/mcl/ad"
	"github.com/mcl-lang/mcl/diagnostic"
	"github.com/mcl-lang/mcl/internal/data"
	"github.com/mcl-lang/mcl/internal/element"
	"github.com/mcl-lang/mcl/internal/model"
	"github.com/mcl-lang/mcl/lang"
)

// A Renewal is a trace of the data and the prior on new rows. A further trace of it has the statistics of training.
type Renewal struct {
	*Trace
	// Trained is the model on the training rows. Statistics that depend on parameters read its inputs.
	Trained *model.Model
	// Unchanged names the values of the prior block that the new data has no part in.
	Unchanged map[string]bool
	// Carried counts the training rows that it has too, above so many Fresh ones. Both are 0 if it has none.
	Carried, Fresh int
	Warnings       diagnostic.List

	trainedHoldings map[string]*holding
}

// RecurrenceHelp says how to write a model whose outcomes read earlier ones, so that those can be drawn in turn.
const RecurrenceHelp = "what reads earlier outcomes must be computed in the likelihood, in the loop that has their ~"

// TrainedValueOf returns what a parameter was in training, with any elements that were held.
func (r *Renewal) TrainedValueOf(p *model.Var) *model.Var {
	if h := r.trainedHoldings[p.Name]; h != nil {
		return h.whole
	}
	return model.Find(r.Trained.Parameters, p.Name)
}

// renewal binds a data block a second time. What the new data does not renew comes from the training data.
type renewal struct {
	*dataBlock
	training *Trace
	found    map[*lang.Declare][]found
	resized  map[string]bool // the sizes that the new data sets
	grown    map[string]bool // those of them that count groups, and have gained some
	labels   map[string]*model.Labelling
	computed map[string][]string // the new labels that declarations compute, by their size
	remarks  []string
}

// Renew binds the program to new rows. They may lack the outcomes, and have labels that training did not.
func (tr *Trace) Renew(ctx context.Context, sources []data.Source) (_ *Renewal, err error) {
	defer model.Limited(nil, &err)
	all, err := tr.program.readTables(ctx, sources)
	if err != nil {
		return nil, err
	}
	for i := range all {
		all[i].anyName = true
	}
	// Both traces must know which sizes gain labels, but those that are computed show only on the way.
	computed := map[string][]string{}
	for {
		renewed, err := tr.renew(ctx, all, computed)
		found, ok := errors.AsType[*newLabelsError](err)
		if !ok || slices.Contains(computed[found.size], found.labels[0]) {
			return renewed, err
		}
		computed[found.size] = append(computed[found.size], found.labels...)
	}
}

func (tr *Trace) renew(ctx context.Context, all tables, computed map[string][]string) (*Renewal, error) {
	n := tr.newRenewal(all, computed)
	if err := n.survey(); err != nil {
		return nil, err
	}
	trained, err := n.record(ctx)
	if err != nil {
		return nil, err
	}
	warnings, err := n.follow(trained)
	if err != nil {
		return nil, err
	}
	renewed, err := n.replay(ctx, trained)
	if err != nil {
		return nil, err
	}
	renewed.Warnings = warnings
	return renewed, nil
}

func (tr *Trace) newRenewal(all tables, computed map[string][]string) *renewal {
	// A parameter that is held in part may gain elements, so all those of training are carried over alike.
	held := maps.Clone(tr.input.held)
	maps.DeleteFunc(held, func(key string, _ model.Array) bool {
		name, _ := element.Split(key)
		return tr.holdings[name] != nil && tr.holdings[name].free != nil
	})
	block := newDataBlock(tr.program, input{all, map[string]ad.Value{}, held}, map[string]bool{})
	block.trained = tr.data
	return &renewal{
		dataBlock: block, training: tr, computed: computed,
		found: map[*lang.Declare][]found{}, resized: map[string]bool{}, grown: map[string]bool{},
	}
}

// record traces the training rows again, for their statistics.
func (n *renewal) record(ctx context.Context) (*Trace, error) {
	block := newDataBlock(n.program, n.training.input, n.rows)
	block.trained = n.trained
	trained, err := n.program.trace(ctx, block, &statistics{records: newRecords(), grown: n.grown})
	if err != nil {
		return nil, err
	}
	trained.replay.records.sizes = map[string]int{}
	for _, v := range n.trained.variables {
		if d := v.size(); d != nil {
			trained.replay.records.sizes[d.Name] = d.Length
		}
	}
	return trained, nil
}

// replay traces the data and the prior on the new rows.
func (n *renewal) replay(ctx context.Context, trained *Trace) (*Renewal, error) {
	replay := &statistics{records: trained.replay.records, grown: n.grown, carried: n.carried, replaying: true}
	t := n.program.tracer(ctx, n.scope)
	t.statistics = replay
	notes, err := n.prepare(t)
	if err != nil {
		return nil, err
	}
	tr, err := n.program.traceData(ctx, n.dataBlock, replay)
	if err != nil {
		return nil, err
	}
	if err := n.carried.checkUnchanged(tr.Model, trained.Model); err != nil {
		return nil, err
	}
	tr.replay, tr.observations, tr.carried = replay, n.training.observations, n.carried
	tr.missingHelp = "no new row is dropped, so give it a value or take its row out of the file"
	if n.carried != nil {
		tr.missingHelp += "; " + RecurrenceHelp
	}
	n.carryImputations(tr, trained)
	prior, _, err := tr.tracePrior(tr.tracer(ctx))
	if err != nil {
		return nil, err
	}
	tr.Model.Notes = append(notes, replay.notes...)
	result := &Renewal{Trace: tr, Trained: trained.Model, Unchanged: map[string]bool{}, trainedHoldings: trained.holdings}
	if n.carried != nil {
		result.Carried, result.Fresh = n.carried.size.Length, n.carried.fresh
	}
	for _, v := range prior.variables {
		result.Unchanged[v.name] = !v.value.owes().isNew && !v.value.axes.HasRows()
	}
	return result, n.checkNewLabels(tr.Model)
}

// survey finds what the new data holds, and from that its sizes and labels.
func (n *renewal) survey() error {
	lengths := map[string]int{}
	for _, d := range n.program.declarations {
		columns, err := n.findColumns(d, true)
		if err != nil {
			return err
		}
		// A new file without a header holds a predictor.
		if columns != nil && (!columns[0].whole || !n.program.isOutcome(d.Name.Name)) {
			n.found[d] = columns
		}
		name := firstSize(d)
		if old := n.trainingSize(name); old == nil || old.IsLabelled() {
			continue
		}
		if stated, _, ok := n.tables.statedSize(name); ok && isWhole(stated) {
			lengths[name] = int(stated)
		} else if _, known := lengths[name]; n.found[d] != nil && !known {
			lengths[name] = columns[0].rows()
		}
	}
	if len(lengths) == 0 && len(n.found) == 0 {
		return lang.Errorf(nil, "%s has none of the names that the data block reads", n.tables[0].name).
			WithHelp("give it the model's columns; the outcome's may be empty")
	}
	n.findRows(lengths)
	for name, length := range lengths {
		old := n.trainingSize(name)
		if n.rows[name] || length != old.Length {
			n.set[name], n.resized[name] = ad.Scalar(float64(length)), true
		}
		if !n.rows[name] && length > old.Length && hasAxis(n.training.Model.Parameters, old) {
			n.grown[name] = true
		}
	}
	n.findLabels()
	return nil
}

// trainingSize returns the size of a name in the training data, or nil.
func (n *renewal) trainingSize(name string) *model.Dim {
	if v := n.training.data.byName[name]; v != nil {
		return v.size()
	}
	return nil
}

// hasAxis reports whether any of the variables has an axis of a size.
func hasAxis(vars []*model.Var, d *model.Dim) bool {
	return slices.ContainsFunc(vars, func(v *model.Var) bool { return slices.Contains(v.Axes, d) })
}

// findRows marks the sizes whose rows the new data replaces: those of the outcomes, and those of other
// tables that the posterior rests on, unless parameters or a second axis show that they count something else.
func (n *renewal) findRows(lengths map[string]int) {
	outcomeRows, fitted := n.program.outcomeRows(), n.program.posteriorPart().objects
	if len(outcomeRows) == 0 && n.program.potential != nil {
		outcomeRows[n.longestSize()] = true
	}
	for _, d := range n.program.declarations {
		name := n.program.rowSize(d)
		old := n.trainingSize(name)
		if _, stated := lengths[name]; !stated && n.found[d] == nil || name == "" || old.IsLabelled() {
			continue
		}
		isLater := func(v *model.Var) bool { return slices.Index(v.Axes, old) > 0 }
		countsOthers := old == nil || hasAxis(n.training.Model.Parameters, old) ||
			slices.ContainsFunc(n.training.Model.Data, isLater)
		if outcomeRows[name] || fitted[n.program.info.Defs[d.Name]] && !countsOthers {
			n.rows[name] = true
		}
	}
}

// longestSize stands for the rows where only a potential observes them.
func (n *renewal) longestSize() (name string) {
	most := 0
	for _, d := range n.program.declarations {
		if shape := n.training.data.byName[d.Name.Name].value.Array.Shape(); len(shape) > 0 && shape[0] > most {
			name, most = n.program.rowSize(d), shape[0]
		}
	}
	return name
}

// isRenewed reports whether the new data has set a size of a declaration.
func (n *renewal) isRenewed(d *lang.Declare) bool {
	isResized := func(object *lang.Object) bool { return n.resized[object.Name] }
	return n.rows[n.program.rowSize(d)] || slices.ContainsFunc(d.Type.Sizes, func(e lang.Expr) bool {
		return slices.ContainsFunc(n.program.info.Reads(e), isResized)
	})
}

// prepare supplies what the new data lacks, and leaves the block only the statements that are still to be run.
func (n *renewal) prepare(t *tracer) (notes []string, err error) {
	n.renewed = map[string]bool{}
	for _, name := range slices.Sorted(maps.Keys(n.labels)) {
		n.defineSize(t, name, len(n.labels[name].Labels), n.trainingSize(name).Source).Labelling = n.labels[name]
	}
	notes = n.remarks
	all := n.body
	n.body = nil
	for _, s := range all {
		open := true
		switch s := s.(type) {
		case *lang.Keep:
			open = false
			notes = append(notes, fmt.Sprintf("keep %s does not apply to the new rows: all are predicted",
				model.Quoted(s.Cond)))
		case *lang.Declare:
			n.renewed[s.Name.Name] = n.found[s] != nil || n.isRenewed(s)
			if c := n.carried; c != nil && c.varied != nil {
				n.renewed[s.Name.Name] = s.Name.Name == c.varied.array
			}
			open, err = n.fillIn(t, s)
		case *lang.Assign:
			if x, isSet := n.training.input.set[s.Name.Name]; isSet {
				n.set[s.Name.Name] = x
			}
		}
		if err != nil {
			return nil, err
		}
		if open {
			n.body = append(n.body, s)
		}
	}
	return notes, nil
}

// isRecomputed reports whether a declaration has made labels or columns of other data, and so must follow that.
func (n *renewal) isRecomputed(d *lang.Declare) bool {
	x := n.training.data.byName[d.Name.Name].value
	columns := x.axes.At(1)
	return d.Default != nil && !slices.Contains(n.training.supplied, d.Name.Name) &&
		(n.program.isDerived(d) || x.levels != nil || columns.IsColumns() || columns.HasBases())
}

// fillIn supplies what the new data lacks of a declaration, and reports whether that is still to be run.
func (n *renewal) fillIn(t *tracer, d *lang.Declare) (open bool, err error) {
	name, old, renewed := d.Name.Name, n.training.data.byName[d.Name.Name], n.isRenewed(d)
	switch setting := n.training.input.set[name]; {
	case n.labels[name] != nil:
		return false, nil
	case n.found[d] == nil && n.isRecomputed(d):
	case n.labels[firstSize(d)] != nil, !renewed && n.found[d] == nil && d.Type.Name == "index":
		return false, n.extend(t, d, old)
	case n.found[d] != nil, n.set[name].Valid():
	case !renewed:
		n.set[name] = old.value.Array
	case n.program.isOutcome(name), n.carried != nil && n.carried.fresh == 0 && slices.Contains(n.training.supplied, name):
		n.set[name] = ad.Scalar(math.NaN())
	case setting.Valid() && setting.Rank() == 0:
		n.set[name] = setting
	case d.Default == nil && d.Type.Name != "index" && !n.program.mattersToDraws(d):
		n.set[name] = ad.Scalar(math.NaN())
	}
	return true, nil
}
