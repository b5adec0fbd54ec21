package model

import (
	"slices"
	"strings"

	"github.com/mcl-lang/mcl/lang"
)

// maxSaved bounds the numbers in one draw, parameters included. Each has a name and is kept
// thousands of times, so memory runs out long before an array of them reaches ad.MaxSize.
const maxSaved = 1 << 22

func tooManySaved(at lang.Node, n int) error {
	return lang.Errorf(at, "the model is too large: each draw would hold %d numbers, and the limit is %d", n, maxSaved).
		WithHelp("check the sizes; a computed value is not saved if its name starts with _")
}

// checkSavedSize refuses a problem whose parameters and saved values are too many together.
func (p *Problem) checkSavedSize() error {
	total, largest := 0, saved{}
	for _, s := range p.saved {
		if total += s.Array.Size(); !largest.Array.Valid() || s.Array.Size() > largest.Array.Size() {
			largest = s
		}
	}
	if total <= maxSaved {
		return nil
	}
	return tooManySaved(p.definitionOf(largest), total)
}

// checkSavedNames refuses a name that a file of draws would take for one of the sampler's columns.
func (p *Problem) checkSavedNames() error {
	for _, s := range p.saved {
		if strings.HasSuffix(s.name, "__") {
			return lang.Errorf(p.definitionOf(s), "%s cannot be saved, since names that end in __ are kept for the sampler's columns", s.name).WithHelp("rename it")
		}
	}
	return nil
}

// CheckShown refuses a problem that has parameters, but no value that a run would show.
func (p *Problem) CheckShown() error {
	hidden := slices.IndexFunc(p.parameters, func(param *parameter) bool { return param.value.Size() > 0 })
	if hidden < 0 || slices.ContainsFunc(p.saved, func(s saved) bool { return s.Array.Size() > 0 }) {
		return nil
	}
	return lang.Errorf(p.parameters[hidden].at, "there would be nothing to show, since names that start with _ are not saved").
		WithHelp("rename %s, or compute a value from it", p.parameters[hidden].name)
}

func (p *Problem) definitionOf(value saved) lang.Node {
	if value.parameter != nil {
		return value.parameter.at
	}
	for _, s := range slices.Concat(bodyOf(p.file.Prior), bodyOf(p.file.Predict)) {
		if slices.Contains(definedBy(s), value.name) {
			return s
		}
	}
	return nil
}
