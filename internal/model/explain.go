package model

import (
	"fmt"
	"math"
	"slices"

	"github.com/mcl-lang/mcl/ad"
	"github.com/mcl-lang/mcl/lang"
)

// Explain says why a chain cannot start at the point x.
func (t *Target) Explain(x []float64) error {
	s := t.space
	const lead = "found no point to start from: "
	for i, p := range s.problem.parameters {
		if slices.ContainsFunc(x[s.offsets[i]:s.offsets[i+1]], notFinite) {
			return lang.Errorf(p.at, lead+"the value of %s is outside its support, or on the edge of it", p.name)
		}
	}
	if at, fault := t.firstFault(x); at != nil {
		return lang.Errorf(at, lead+"%s at every point tried", fault).
			WithHelp("check that the priors allow values at which this is possible, or give a start with --init")
	}
	for i, value := range s.free(termValues(s.terms)...) {
		gradient := ad.Eval(s.inputs, t.inputsAt(x), ad.Gradient(value, s.inputs[0])...)[0]
		if k := slices.IndexFunc(gradient, notFinite); k >= 0 {
			return lang.Errorf(s.terms[i].at, lead+"this has no finite derivative by %s", s.CoordinateName(k))
		}
	}
	return lang.Errorf(nil, lead+"the log density overflows")
}

// Fault says which part of the model has no finite density at the point x, if any.
func (t *Target) Fault(x []float64) string {
	at, fault := t.firstFault(x)
	if at == nil {
		return ""
	}
	line, _ := at.Where().Position()
	return fmt.Sprintf("%s (line %d)", fault, line)
}

func (t *Target) firstFault(x []float64) (at lang.Node, fault string) {
	s := t.space
	for i, result := range ad.Eval(s.inputs, t.inputsAt(x), s.free(termValues(s.terms)...)...) {
		if k := slices.IndexFunc(result, notFinite); k >= 0 {
			return s.terms[i].at, s.terms[i].fault(k, result[k])
		}
	}
	return nil, ""
}

// inputsAt returns the numbers for the inputs of the space at one point.
func (t *Target) inputsAt(x []float64) [][]float64 {
	return [][]float64{x, firstLane(t.k), firstLane(t.m), firstLane(t.state)}
}

func notFinite(x float64) bool { return math.IsNaN(x) || math.IsInf(x, 0) }

// fault describes element k of a term, whose value is x.
func (t *term) fault(k int, x float64) string {
	subject, state := "the density here", "not a number"
	var left lang.Node
	switch s := t.at.(type) {
	case *lang.Tilde:
		left = s.Left
	case *lang.Declare:
		left = s.Name
	case *lang.Name:
		subject = "the density of " + s.Name
	case *lang.Target:
		subject = "the density from " + array(t.value).shapedLike(t.added).subject(s.Value, k)
	}
	if left != nil {
		subject = "the density of " + quoted(left)
		if outcome := t.left; encloses(outcome.Array.Loop(), t.value.Loop()) {
			outcome.Array = outcome.Array.In(t.value.Loop())
			if each := outcome.Array.Size() / t.value.Size(); each == 1 {
				subject = "the density of " + outcome.subject(left, k)
			} else if each > 1 && t.value.Flat().Size() > 1 {
				subject = withPlace(subject, outcome.rowPlace(k*each))
			}
		}
	}
	switch {
	case x < 0:
		state = "zero"
	case x > 0:
		state = "infinite"
	}
	return subject + " is " + state
}
