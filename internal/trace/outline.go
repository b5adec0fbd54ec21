package trace

import (
	"slices"

	"github.com/mcl-lang/mcl/lang"
	"github.com/mcl-lang/mcl/stdlib"
)

// An outline is what the text of a model says of its data and its outcomes, before there is any data.
type outline struct {
	file    *lang.File
	info    *lang.Info
	library stdlib.Names

	declarations []*lang.Declare // of the data block
	// observed lists the data that a left side can be solved for.
	// outcomes adds the data that it is computed from, and marks of censoring.
	observed, outcomes []string
	// potential is the likelihood's first target += that names no outcome.
	potential *lang.Target
	// sequences has what each loop of the likelihood runs over, by its variable.
	sequences map[*lang.Object]lang.Expr
	// predictors has the mentions of data within left sides that their distributions take as given.
	predictors map[*lang.Name]bool
	// observedAt has the indices of the left sides.
	observedAt []lang.Expr
}

func newOutline(file *lang.File, info *lang.Info, library stdlib.Names) *outline {
	o := &outline{file: file, info: info, library: library, sequences: map[*lang.Object]lang.Expr{}}
	o.predictors = map[*lang.Name]bool{}
	for _, s := range file.Data.Statements() {
		if d, ok := s.(*lang.Declare); ok {
			o.declarations = append(o.declarations, d)
		}
	}
	lang.Walk(file.Likelihood, func(n lang.Node) bool {
		switch s := n.(type) {
		case *lang.For:
			o.sequences[info.Defs[s.Var]] = s.Over
		case *lang.Comprehension:
			o.sequences[info.Defs[s.Var]] = s.Over
		case *lang.Tilde:
			o.addObservation(s.Left, s.Dist)
		case *lang.Target:
			if left, dist := o.logPDFIn(s); o.isDataReference(left) {
				o.addObservation(left, dist)
			} else if o.potential == nil {
				o.potential = s
			}
		}
		return true
	})
	return o
}

func (o *outline) addObservation(left, dist lang.Expr) {
	o.markPredictors(left, dist)
	_, indices := referenceIn(o.subject(left))
	o.observedAt = append(o.observedAt, indices...)
	if name, _ := referenceIn(o.subject(left)); name != nil && !slices.Contains(o.observed, name.Name) {
		o.observed = append(o.observed, name.Name)
	}
	for _, e := range append(o.marks(dist), left) {
		o.addOutcome(e)
	}
}

func (o *outline) addOutcome(e lang.Expr) {
	read := o.info.Reads(e)
	if name, _ := referenceIn(o.subject(e)); name != nil {
		read = []*lang.Object{o.info.Uses[name]}
	}
	i := slices.IndexFunc(read, isDataValue)
	if i < 0 || o.isOutcome(read[i].Name) {
		return
	}
	o.outcomes = append(o.outcomes, read[i].Name)
	for _, s := range read[i].Assignments {
		if name, _ := referenceIn(o.subject(s.Value)); !o.predictors[name] {
			o.addOutcome(s.Value)
		}
	}
}

// observesAt reports whether a left side has an index that is spelt like e.
func (o *outline) observesAt(e lang.Expr) bool {
	return slices.ContainsFunc(o.observedAt, func(index lang.Expr) bool { return sameWords(index, e) })
}

func sameWords(a, b lang.Node) bool { return slices.Equal(lang.Words(a), lang.Words(b)) }

func (o *outline) isOutcome(name string) bool { return slices.Contains(o.outcomes, name) }

// isDataValue reports whether the data block declares or computes an object.
func isDataValue(object *lang.Object) bool {
	return object != nil && object.Place == lang.InData &&
		(object.Kind == lang.DeclaredData || object.Kind == lang.Computed)
}

func (o *outline) isDataReference(e lang.Expr) bool {
	name, _ := referenceIn(e)
	return name != nil && isDataValue(o.info.Uses[name])
}

// referenceIn takes apart a name or an indexed name. For any other expression the name is nil.
func referenceIn(e lang.Expr) (name *lang.Name, indices []lang.Expr) {
	if index, ok := e.(*lang.Index); ok {
		e, indices = index.X, index.Indices
	}
	name, _ = e.(*lang.Name)
	return name, indices
}

// entryOf returns a call of the library with its entry. For any other expression both are nil.
func (o *outline) entryOf(e lang.Node) (*lang.Call, *stdlib.Entry) {
	call, ok := e.(*lang.Call)
	if !ok || o.info.Uses[call.Func] != nil {
		return nil, nil
	}
	if entry := o.library.Lookup(call.Func.Name); entry != nil {
		return call, entry
	}
	return nil, nil
}

// isDerived reports whether a declaration is computed by its value, so that no column of the data overrides that.
func (o *outline) isDerived(d *lang.Declare) (derived bool) {
	if d.Default != nil && d.From == nil && d.In == nil {
		lang.Walk(d.Default, func(n lang.Node) bool {
			_, entry := o.entryOf(n)
			derived = derived || entry != nil && entry.Derived
			return !derived
		})
	}
	return derived
}

// walkFile walks the functions and the blocks of a model.
func walkFile(file *lang.File, visit func(lang.Node) bool) {
	for _, f := range file.Funcs {
		lang.Walk(f, visit)
	}
	for _, block := range []*lang.Block{file.Data, file.Prior, file.Likelihood, file.Predict, file.Proposal} {
		for _, s := range block.Statements() {
			lang.Walk(s, visit)
		}
	}
}

// slotsOf returns the slot that each argument of a call fills, or nil if they do not fit.
func slotsOf(entry *stdlib.Entry, written []lang.Arg) []*stdlib.Param {
	args := make([]stdlib.Arg, len(written))
	for i, arg := range written {
		if arg.Name != nil {
			args[i].Name = arg.Name.Name
		}
	}
	slots, _ := entry.Slots(args) // the call itself reports a misfit
	return slots
}

// logPDFIn returns the x and the d of target += logpdf(d, x), which may be summed. Otherwise both are nil.
func (o *outline) logPDFIn(s *lang.Target) (x, dist lang.Expr) {
	call, entry := o.entryOf(s.Value)
	if entry != nil && entry.Role == stdlib.Summation && len(call.Args) == 1 {
		call, entry = o.entryOf(call.Args[0].Value)
	}
	if entry == nil || entry.Role != stdlib.LogDensity {
		return nil, nil
	}
	switch slots := slotsOf(entry, call.Args); {
	case slots == nil:
		return nil, nil
	case slots[0] == &entry.Params[0]:
		return call.Args[1].Value, call.Args[0].Value
	}
	return call.Args[0].Value, call.Args[1].Value
}

// readsValues returns the first place where a node reads the numbers of any of the names, or nil.
func (o *outline) readsValues(n lang.Node, names []string) (place *lang.Name) {
	lang.Walk(n, func(n lang.Node) bool {
		if name, ok := n.(*lang.Name); ok && place == nil && slices.Contains(names, name.Name) {
			if object := o.info.Uses[name]; object != nil && object.Place != lang.InFunc {
				place = name
			}
		}
		call, entry := o.entryOf(n)
		if call, ok := n.(*lang.Call); ok && place == nil {
			for _, object := range o.info.Reads(call.Func) {
				if object.Func != nil && o.readsValues(object.Func, names) != nil {
					place = call.Func
				}
			}
		}
		return place == nil && (call == nil || entry.Reads != stdlib.Lengths)
	})
	return place
}

// computedFrom returns the given names, and those of the data block that are computed from their values.
func (o *outline) computedFrom(names []string) []string {
	names = slices.Clone(names)
	lang.Walk(o.file.Data, func(n lang.Node) bool {
		decider := n
		switch s := n.(type) {
		case *lang.Assign:
		case *lang.For:
			decider = s.Over
		case *lang.While:
			decider = s.Cond
		case *lang.If:
			decider = s.Cond
		default:
			return true
		}
		if o.readsValues(decider, names) != nil {
			for _, object := range o.info.Writes(n) {
				names = append(names, object.Name)
			}
		}
		return true
	})
	return names
}

// mayObserve reports whether the likelihood may observe some declared data. A potential does not say which it does.
func (o *outline) mayObserve(name string) bool {
	return o.isOutcome(name) ||
		o.potential != nil && o.readsValues(o.file.Likelihood, o.computedFrom([]string{name})) != nil
}

// rowSize returns what the first axis of a declaration goes by: the size that it is computed from, or else its text.
func (o *outline) rowSize(d *lang.Declare) string {
	if len(d.Type.Sizes) == 0 {
		return ""
	}
	if read := o.info.Reads(d.Type.Sizes[0]); len(read) > 0 {
		return read[0].Name
	}
	return d.Type.Sizes[0].Where().Text()
}

// outcomeRows returns the sizes that count the outcomes, unless labels do.
func (o *outline) outcomeRows() map[string]bool {
	rows := map[string]bool{}
	for _, d := range o.declarations {
		if o.isOutcome(d.Name.Name) && len(d.Type.Sizes) > 0 {
			rows[o.rowSize(d)] = true
		}
	}
	for _, d := range o.declarations {
		delete(rows, countOf(d))
	}
	return rows
}
