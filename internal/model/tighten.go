package model

import (
	"math"
	"slices"
	"sync"

	"github.com/mcl-lang/mcl/ad"
)

// HasODE reports whether the density reads the solution of a differential equation that depends on parameters.
func (p *Problem) HasODE() bool { return p.logDensity().HasODE() }

func (p *Problem) logDensity() ad.Value {
	var terms []ad.Value
	for _, t := range p.terms {
		terms = append(terms, t.value.Flat())
	}
	return ad.Concat(terms...).Sum()
}

// Tightened returns the problem with the tolerances of its differential equations multiplied by a factor.
func (p *Problem) Tightened(factor float64) *Problem {
	values := termValues(p.terms)
	for _, s := range p.saved {
		values = append(values, s.Array)
	}
	values = ad.Tighten(values, factor)
	tight := *p
	tight.terms, tight.saved = nil, slices.Clone(p.saved)
	for i, t := range p.terms {
		own := *t
		own.value = values[i]
		tight.terms = append(tight.terms, &own)
	}
	for i := range tight.saved {
		tight.saved[i].Array = values[len(p.terms)+i]
	}
	tight.space = sync.OnceValues(func() (*Space, error) { return tight.newSpace(true) })
	return &tight
}

// GreatestShift returns by how much the log density of a tightened problem differs from p's, over up to
// [ad.Lanes] points with the given columns. It is 0 if the columns lack a parameter that an ODE reads.
func (p *Problem) GreatestShift(tight *Problem, columns []string, points [][]float64) (shift float64) {
	var differences []ad.Value
	for i, t := range p.terms {
		if t.value.HasODE() {
			differences = append(differences, tight.terms[i].value.Sub(t.value).Flat())
		}
	}
	r, err := p.newReading(columns)
	if err != nil {
		return 0
	}
	q, err := r.compile(ad.Concat(differences...).Sum(), nil)
	if err != nil {
		return 0
	}
	for _, difference := range q.NewEvaluator()(points, nil) {
		if math.Abs(difference) > shift { // never true where the tighter solver has failed
			shift = math.Abs(difference)
		}
	}
	return shift
}
