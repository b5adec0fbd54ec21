package mcl

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/mcl-lang/mcl/internal/element"
	"github.com/mcl-lang/mcl/posterior"
)

// kept is the set of elements that a run hands back. If it is nil, they all are.
type kept map[string]bool

// toKeep returns the elements that the names of [SampleOptions.Save] stand for.
func (p *Problem) toKeep(names []string) (kept, error) {
	elements := p.problem.SavedNames()
	switch hidden := slices.IndexFunc(names, func(name string) bool { return strings.HasPrefix(name, "_") }); {
	case len(elements) == 0:
		return nil, errors.New("there are no parameters to sample")
	case len(names) == 0:
		return nil, nil
	case hidden >= 0:
		return nil, fmt.Errorf("cannot save %q: a name that starts with _ is never saved, so rename it", names[hidden])
	}
	chosen, err := element.Select(elements, names...)
	if err != nil {
		return nil, fmt.Errorf("cannot save: %w", err)
	}
	k := kept{}
	for _, name := range chosen {
		k[name] = true
	}
	return k, nil
}

func (k kept) draws(all *posterior.Draws) *posterior.Draws {
	if k == nil {
		return all
	}
	return all.Select(func(name string) bool { return k[name] })
}

func (k kept) summary(all posterior.Summary) posterior.Summary {
	return slices.DeleteFunc(all, func(v posterior.Variable) bool { return k != nil && !k[v.Name] })
}
