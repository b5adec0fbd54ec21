package density

import (
	"fmt"
	"slices"

	"github.com/mcl-lang/mcl/ad"
	"github.com/mcl-lang/mcl/internal/model"
	"github.com/mcl-lang/mcl/lang"
)

// Explain says why a chain cannot start at the point x.
func (t *Target) Explain(x []float64) error {
	s := t.space
	const lead = "found no point to start from: "
	for i, p := range s.Model.Parameters {
		if slices.ContainsFunc(x[s.offsets[i]:s.offsets[i+1]], model.NotFinite) {
			return lang.Errorf(p.At, lead+"the value of %s is outside its support, or on the edge of it", p.Name)
		}
	}
	if at, fault := t.firstFault(x); at != nil {
		return lang.Errorf(at, lead+"%s at every point tried", fault).
			WithHelp("check that the priors allow values at which this is possible, or give a start with --init")
	}
	for i, value := range s.Free(model.LogDensities(s.terms)...) {
		gradient := ad.Eval(s.inputs, t.inputsAt(x), ad.Gradient(value, s.inputs[0])...)[0]
		if k := slices.IndexFunc(gradient, model.NotFinite); k >= 0 {
			return lang.Errorf(s.terms[i].At, lead+"this has no finite derivative by %s", s.CoordinateName(k))
		}
	}
	return lang.Errorf(nil, lead+"the log density overflows")
}

// Explain says why a plain space with no discrete state has no density at the point x.
func (s *Space) Explain(x []float64) error { return (&Target{space: s}).Explain(x) }

// HasDensity reports whether each term of such a space is finite at x.
func (s *Space) HasDensity(x []float64) bool { return (&Target{space: s}).Fault(x) == "" }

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
	for i, result := range ad.Eval(s.inputs, t.inputsAt(x), s.Free(model.LogDensities(s.terms)...)...) {
		if k := slices.IndexFunc(result, model.NotFinite); k >= 0 {
			return s.terms[i].At, describeFault(s.terms[i], k, result[k])
		}
	}
	return nil, ""
}

// inputsAt returns the numbers for the inputs of the space at one point.
func (t *Target) inputsAt(x []float64) [][]float64 {
	return [][]float64{x, lane(t.tuning, 0), lane(t.state, 0)}
}

// describeFault says what is wrong with term k of a site, whose value is x.
func describeFault(s *model.Site, k int, x float64) string {
	subject, state := "the density of ", "not a number"
	if s.Kind == model.Potential && s.Left != s.At {
		subject = "the density from "
	}
	switch {
	case x < 0:
		state = "zero"
	case x > 0:
		state = "infinite"
	}
	return subject + s.Describe(k) + " is " + state
}
