package settings

import (
	"cmp"
	"fmt"
	"maps"
	"slices"

	"github.com/mcl-lang/mcl/diagnostic"
)

// Resolve returns the settings of a run: those that are given, then those of the block that go with them,
// and then the defaults. It returns an [*Error] for a given setting that the method would ignore.
func (b Block) Resolve(task Task, given Values) (Values, error) {
	if err := given.check(task); err != nil {
		return nil, err
	}
	method := b.methodFor(task, given)
	values := b.under(task, method, given)
	for _, s := range table {
		value := cmp.Or(given[s.Name], values[s.Name])
		switch {
		case s.usedBy(task, method), s.Serves(task) && s.OffByDefault && !s.asks(value):
			value = cmp.Or(value, s.Default)
		case s.asks(given[s.Name]):
			return nil, s.unused(task, method)
		case s.asks(value):
			return nil, s.lost(task, method)
		}
		if value != "" {
			values[s.Name] = value
		}
	}
	return values, nil
}

// Defaults returns what the block sets for a run that is given nothing.
func (b Block) Defaults(task Task) Values { return b.under(task, b.methodFor(task, nil), nil) }

// Idle returns the warnings for sampling by auto: one for each line that waits for a sampler to be named.
func (b Block) Idle() (warnings diagnostic.List) {
	if Sampling.has(b.Method()) {
		return nil
	}
	for _, s := range Of(Sampling) {
		if b.values.Has(s.Name) && !s.usedBy(Sampling, Auto) {
			message := "the infer block's " + s.unused(Sampling, Auto).Error()
			warnings = append(warnings, diagnostic.Warning(diagnostic.UnusedSetting, message))
		}
	}
	return warnings
}

// methodFor returns the method that runs. The block's counts only if it is one of the task's.
func (b Block) methodFor(task Task, given Values) string {
	if given.Has("method") || !task.has(b.Method()) {
		return cmp.Or(given["method"], Auto)
	}
	return b.Method()
}

// under returns the block's settings that still hold under a method and beside the given ones.
func (b Block) under(task Task, method string, given Values) Values {
	values := Values{}
	for _, s := range table {
		value := b.values[s.Name]
		switch {
		case value == "" || given.Has(s.Name) || given.exclude(s) || s.isLeftBehind(b.Method(), method):
		case s.Type.kind == methodKind && value != method:
		case s.usedBy(task, method), s.Serves(task) && s.Changes == Target:
			values[s.Name] = value
		}
	}
	for _, s := range table {
		if values.Has(s.Name) {
			delete(values, s.Replaces)
		}
	}
	return values
}

// exclude reports whether one of the values leaves no room for the setting.
func (v Values) exclude(s Setting) bool {
	return slices.ContainsFunc(table, func(other Setting) bool { return v[other.Name] != "" && other.excludes(s) })
}

// check holds the values against their types and against each other.
func (v Values) check(task Task) error {
	for _, name := range slices.Sorted(maps.Keys(v)) {
		s, known := Named(name)
		if !known {
			return fmt.Errorf("there is no setting called %q", name)
		}
		if v[name] == "" {
			continue
		}
		if _, err := s.Type.Parse(v[name], task); err != nil {
			return &Error{Setting: s, Complaint: err.Error()}
		}
	}
	return v.CheckTogether()
}

// CheckTogether refuses two values of which only one could have an effect.
func (v Values) CheckTogether() error {
	for _, s := range table {
		if v[s.Name] != "" && v[s.Replaces] != "" {
			other, _ := Named(s.Replaces)
			return &Error{Setting: s, Complaint: "cannot be used together with", Other: &other}
		}
	}
	return nil
}

// CheckTask refuses the values that no method of the task uses.
func (v Values) CheckTask(task Task) error {
	for _, s := range table {
		if !s.Serves(task) && s.asks(v[s.Name]) {
			return s.unused(task, "")
		}
	}
	return nil
}
