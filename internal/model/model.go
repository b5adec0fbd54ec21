// Package model is the typed model: what is left of a model's text and its data once both have been traced.
//
// A [Model] has a [Var] for each name, a [Dim] on the axes of those, and a [Site] for each statement that adds
// to the density. Values are graphs of package ad, in which each parameter is an input on the scale that the
// model is written in. It holds no syntax tree. Package trace builds it, and packages density, fit and generate
// are functions of it.
package model

import (
	"slices"

	"github.com/mcl-lang/mcl/ad"
	"github.com/mcl-lang/mcl/internal/element"
	"github.com/mcl-lang/mcl/posterior"
)

// A Model is immutable, and safe for concurrent use.
type Model struct {
	// Name is what errors call its file.
	Name string
	// Data has the arrays of the data block, read or computed, and Sizes the sizes that the data has fixed.
	Data  []*Var
	Sizes []*Dim
	// Parameters lists the unknowns, and Saved what is kept with each draw.
	Parameters, Saved []*Var
	Sites             []*Site
	// Uniforms are the inputs that stand for the random numbers of saved values.
	Uniforms []ad.Value
	// Steps has what comparisons and rounding have made of parameters, outside the predict block.
	Steps []ad.Value
	// Phases has the arguments of periodic functions there that depend on parameters, counted in periods.
	Phases []ad.Value
	// Unheld is set if settings hold parameters, and is the model without those. It tells what roles the others have.
	Unheld *Model
	// Notes tells the user what was done with the data: rows dropped, values missing.
	Notes []string
}

// Find returns the variable of a name among some, or nil.
func Find(vars []*Var, name string) *Var {
	if i := slices.IndexFunc(vars, func(v *Var) bool { return v.Name == name }); i >= 0 {
		return vars[i]
	}
	return nil
}

// Values returns the value of each variable.
func Values(vars []*Var) []ad.Value {
	values := make([]ad.Value, len(vars))
	for i, v := range vars {
		values[i] = v.Value
	}
	return values
}

// Names returns the name of each variable.
func Names(vars []*Var) (names []string) {
	for _, v := range vars {
		names = append(names, v.Name)
	}
	return names
}

// Where returns the items for which a condition holds.
func Where[T any](items []T, holds func(T) bool) []T {
	return slices.DeleteFunc(slices.Clone(items), func(item T) bool { return !holds(item) })
}

// Schema describes draws that hold the variables, one after another.
func Schema(vars []*Var) *posterior.Schema {
	described := make([]posterior.Var, len(vars))
	for i, v := range vars {
		described[i] = v.Layout()
	}
	return posterior.NewSchema(described...)
}

// ElementName names element i of an array: theta[2], L[2,1], a[Aitkin].
func ElementName(name string, shape []int, axes Axes, i int) string {
	layout := posterior.Var{Name: name, Shape: shape, Labels: axes.Labels()}
	return element.Name(name, layout.Index(i))
}

// Discrete returns the parameters that take whole values.
func (m *Model) Discrete() []*Var {
	return Where(m.Parameters, func(p *Var) bool { return p.Type.Discrete })
}

// Continuous returns the other parameters.
func (m *Model) Continuous() []*Var {
	return Where(m.Parameters, func(p *Var) bool { return !p.Type.Discrete })
}

// Likelihood returns the sites of the likelihood.
func (m *Model) Likelihood() []*Site { return Where(m.Sites, (*Site).InLikelihood) }

// HasLikelihood reports whether anything is observed.
func (m *Model) HasLikelihood() bool { return slices.ContainsFunc(m.Sites, (*Site).InLikelihood) }

// HasPrior reports whether the prior block adds anything to the log density.
func (m *Model) HasPrior() bool {
	return slices.ContainsFunc(m.Sites, func(s *Site) bool { return !s.InLikelihood() && !s.IsFlat() })
}

// Priors returns the sites that give a parameter its prior.
func (m *Model) Priors(p *Var) []*Site {
	return Where(m.Sites, func(s *Site) bool { return s.Parameter() == p })
}

// IsDensityOf reports whether a site is part of the prior of p: a ~, or a potential that reads no longer parameter.
func (m *Model) IsDensityOf(s *Site, p *Var) bool {
	if !s.IsPriorPotential() {
		return s.Parameter() == p && !s.IsFlat()
	}
	longer := Where(m.Parameters, func(other *Var) bool { return other.Size() > p.Size() })
	return s.LogDensity.DependsOn(p.Value) && !s.LogDensity.DependsOn(Values(longer)...)
}

// DensityOf returns all such sites.
func (m *Model) DensityOf(p *Var) []*Site {
	return Where(m.Sites, func(s *Site) bool { return m.IsDensityOf(s, p) })
}

// HasDensityFor reports whether the prior block gives p a density that is not flat, or reads it in a potential.
func (m *Model) HasDensityFor(p *Var) bool {
	return slices.ContainsFunc(m.Sites, func(s *Site) bool {
		return s.Parameter() == p && !s.IsFlat() || s.IsPriorPotential() && s.LogDensity.DependsOn(p.Value)
	})
}

// Parents returns the other parameters that some sites of p read.
func (m *Model) Parents(p *Var, sites []*Site) []*Var {
	prior, others := Joined(sites), Where(m.Parameters, func(other *Var) bool { return other != p })
	if !prior.DependsOn(Values(others)...) {
		return nil
	}
	return Where(others, func(other *Var) bool { return prior.DependsOn(other.Value) })
}

// MayJump reports whether the model compares or rounds anything that depends on continuous parameters.
func (m *Model) MayJump() bool {
	if len(m.Discrete()) == 0 {
		return len(m.Steps) > 0
	}
	return ad.AnyDependsOn(ad.Settle(m.Steps...), Values(m.Continuous())...)
}

// HasODE reports whether the density reads the solution of a differential equation that depends on parameters.
func (m *Model) HasODE() bool {
	return Joined(m.Sites).Sum().HasODE()
}

// Transformed returns the model with other log densities and saved values, which one call of f makes of them all.
func (m *Model) Transformed(f func(values []ad.Value) []ad.Value) *Model {
	values := f(append(LogDensities(m.Sites), Values(m.Saved)...))
	other := *m
	other.Sites, other.Saved = make([]*Site, len(m.Sites)), make([]*Var, len(m.Saved))
	for i, s := range m.Sites {
		other.Sites[i] = s.With(values[i])
	}
	for i, v := range m.Saved {
		other.Saved[i] = v.With(values[len(m.Sites)+i])
	}
	return &other
}

// Tightened returns the model with the tolerances of its differential equations multiplied by a factor.
func (m *Model) Tightened(factor float64) *Model {
	return m.Transformed(func(values []ad.Value) []ad.Value { return ad.Tighten(values, factor) })
}

// IsRead reports whether a parameter matters to the bounds of another, or to any site but the given one.
func (m *Model) IsRead(p *Var, except *Site) bool {
	var readers []ad.Value
	for _, s := range m.Sites {
		if s == except || s.IsFlat() {
			continue
		}
		if s.Parameter() == p {
			return true
		}
		readers = append(readers, s.LogDensity.Flat())
	}
	for _, other := range m.Parameters {
		readers = append(readers, other.MovingBounds()...)
	}
	return ad.AnyDependsOn(readers, p.Value)
}
