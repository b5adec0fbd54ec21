package settings

import (
	"slices"
	"strings"

	"github.com/mcl-lang/mcl/infer"
	"github.com/mcl-lang/mcl/infer/optimize"
)

// A Task is what a method does.
type Task int

// The tasks.
const (
	Sampling Task = iota
	Fitting
)

func (t Task) String() string {
	if t == Fitting {
		return "fitting"
	}
	return "sampling"
}

const (
	// Auto leaves the choice of a method to mcl. It is the only name that both tasks have.
	Auto = "auto"
	// Flow is minimum probability flow, which is another loss and not another optimiser.
	Flow = "mpf"
)

var (
	// chains has auto too, which runs Markov chains whenever a setting asks for them.
	chains      = infer.Methods()
	independent = []string{"forward", "importance", "rejection"}
	samplers    = slices.Concat(chains, independent)
	optimisers  = append(optimize.Methods(), Flow)
)

// Methods lists the methods of the tasks, each once.
func Methods(tasks ...Task) []string {
	names := []string{Auto}
	for _, task := range tasks {
		names = append(names, without(task.methods(), Auto)...)
	}
	return names
}

func (t Task) methods() []string {
	if t == Fitting {
		return optimisers
	}
	return samplers
}

func (t Task) has(method string) bool { return slices.Contains(t.methods(), method) }

// IsOptimiser is false for auto, which names a sampler too.
func IsOptimiser(method string) bool { return method != Auto && Fitting.has(method) }

// IsIndependent reports whether a method is a sampler that runs no Markov chains.
func IsIndependent(method string) bool { return slices.Contains(independent, method) }

func without(names []string, name string) []string {
	return slices.DeleteFunc(slices.Clone(names), func(other string) bool { return other == name })
}

// Users says in a few words which methods of the tasks use a setting. It is "" if all do.
func (s Setting) Users(tasks ...Task) string {
	var groups []string
	all := true
	for _, task := range tasks {
		used := s.Methods(task)
		all = all && len(used) == len(task.methods())
		family, name := optimisers, "optimisers"
		switch {
		case task == Sampling && slices.ContainsFunc(used, IsIndependent):
			family, name = samplers, "samplers"
		case task == Sampling:
			family, name = chains, "Markov chains"
		}
		others := slices.DeleteFunc(slices.Clone(family), func(method string) bool { return s.usedBy(task, method) })
		switch {
		case len(others) == 0:
			groups = append(groups, name)
		case len(others) < len(used):
			groups = append(groups, name+" but "+list(others))
		default:
			groups = append(groups, used...)
		}
	}
	if all {
		return ""
	}
	return list(groups)
}

// list joins names as a sentence does.
func list(names []string) string {
	last := len(names) - 1
	if last < 1 {
		return strings.Join(names, "")
	}
	return strings.Join(names[:last], ", ") + " and " + names[last]
}
