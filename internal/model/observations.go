package model

import (
	"cmp"
	"math"

	"gonum.org/v1/gonum/floats"

	"github.com/mcl-lang/mcl/ad"
)

// LogJacobian returns what turns the log likelihood into one of the data as it is declared.
// If that is not known, it returns the first site whose left side is the cause.
func (m *Model) LogJacobian() (total ad.Value, opaque *Site) {
	sites := m.Likelihood()
	if len(WithoutJacobian(sites)) < len(sites) {
		return ad.Scalar(0), nil
	}
	return logJacobianOf(sites)
}

// WithoutJacobian drops from a likelihood the constant terms that add up to the Jacobian of its left sides.
// A model that has those has written it out, and it must not count twice.
func WithoutJacobian(sites []*Site) []*Site {
	constants := Where(sites, isConstant)
	if len(constants) == 0 {
		return sites
	}
	written := 0.0
	for _, s := range constants {
		written += floats.Sum(s.LogDensity.Flat().Floats())
	}
	total, _ := logJacobianOf(sites)
	if jacobian, fixed := total.Float(); !fixed || !(math.Abs(written-jacobian) < 1e-6*math.Abs(jacobian)) {
		return sites
	}
	return Where(sites, func(s *Site) bool { return !isConstant(s) })
}

func isConstant(s *Site) bool { return s.Kind == Potential && s.LogDensity.IsConst() }

func logJacobianOf(sites []*Site) (total ad.Value, opaque *Site) {
	var sums []ad.Value
	for _, s := range sites {
		terms, ok := s.LogJacobian()
		if !ok {
			return ad.Scalar(0), s
		}
		if x, same := terms.Float(); !same || x != 0 {
			sums = append(sums, terms.Flat().Sum())
		}
	}
	return ad.Concat(sums...).Sum(), nil
}

// CountObservations counts those that are present. The terms of a potential count if they belong to rows of
// the data that no other statement speaks of. Otherwise it returns that potential, and the count is a guess.
func (m *Model) CountObservations() (n float64, uncounted *Site) {
	type row struct {
		dim *Dim
		at  float64
	}
	sites := Where(m.Likelihood(), func(s *Site) bool { return !isConstant(s) })
	potentials := Where(sites, func(s *Site) bool { return s.Kind == Potential })
	speaksOf := map[row]*Site{}
	for _, s := range potentials {
		n += float64(s.LogDensity.Flat().Size())
		rows := s.Rows.Of(s.LogDensity)
		if rows == nil {
			uncounted = cmp.Or(uncounted, s)
		}
		for _, at := range rows {
			if other := speaksOf[row{s.Rows.Dim, at}]; other != nil && other.At != s.At {
				uncounted = cmp.Or(uncounted, s)
			}
			speaksOf[row{s.Rows.Dim, at}] = s
		}
	}
	for _, s := range sites {
		if s.Kind == Potential {
			continue
		}
		n += s.Count()
		if len(speaksOf) > 0 {
			for _, at := range s.Rows.Of(s.Value) {
				uncounted = cmp.Or(uncounted, speaksOf[row{s.Rows.Dim, at}])
			}
		}
	}
	return n, uncounted
}
