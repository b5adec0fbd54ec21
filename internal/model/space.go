package model

import (
	"slices"
	"sync"

	"github.com/mcl-lang/mcl/ad"
	"github.com/mcl-lang/mcl/internal/fault"
)

// A Space is a problem in the unconstrained coordinates that a sampler moves in.
type Space struct {
	// problem is what is left of the written one when discrete parameters have been summed out.
	problem, written *Problem
	dim              int
	sites            sites
	// inputs are the coordinates, k and m of those that are centred, and the state of the sites.
	inputs []ad.Value
	// from and to replace each parameter by its expression in the inputs.
	from, to []ad.Value
	offsets  []int // where each parameter's coordinates start
	centred  map[*parameter]*centring
	// coordinates lists the centred coordinates, in the order of their k and m.
	coordinates []int
	terms       []*term // on the natural scale, with Jacobians

	total                          func() ad.Value // the log density, in its fastest form
	density, plain, report, frames func() *ad.Program
	randomStarts                   func() *startProgram
}

// Space returns the problem's unconstrained form.
func (p *Problem) Space() (*Space, error) { return p.space() }

// PlainSpace returns the unconstrained form with every prior centred as it is written,
// and the density, on the model's own scale, raised to the power 1/temperature.
func (p *Problem) PlainSpace(temperature float64) (*Space, error) {
	tempered := *p
	tempered.terms = nil
	for _, t := range p.terms {
		hot := *t
		hot.value = t.value.Scale(1 / temperature)
		tempered.terms = append(tempered.terms, &hot)
	}
	return tempered.newSpace(false)
}

// MayJump reports whether the model compares or rounds anything that depends on continuous parameters.
func (p *Problem) MayJump() bool {
	continuous := slices.DeleteFunc(slices.Clone(p.parameters), func(param *parameter) bool { return param.set.Discrete })
	if len(continuous) == len(p.parameters) {
		return len(p.steps) > 0
	}
	return ad.AnyDependsOn(ad.Settle(p.steps...), valuesOf(continuous)...)
}

func (p *Problem) newSpace(recentre bool) (s *Space, err error) {
	defer limited(nil, &err)
	if err := p.checkNormalised(false); err != nil {
		return nil, err
	}
	s = &Space{problem: p.marginal(), written: p, centred: map[*parameter]*centring{}}
	p, sites := s.problem, 0
	for _, param := range p.parameters {
		if s.offsets = append(s.offsets, s.dim); param.set.Discrete {
			sites += param.value.Size()
		} else {
			s.dim += param.set.FreeSize(param.shape)
		}
	}
	s.offsets = append(s.offsets, s.dim)
	if recentre {
		s.chooseCentred()
	}
	x, k, m := ad.Input(s.dim), ad.Input(len(s.coordinates)), ad.Input(len(s.coordinates))
	s.inputs = []ad.Value{x, k, m, ad.Input(sites)}

	s.terms = slices.DeleteFunc(slices.Clone(p.terms), func(t *term) bool { return s.centred[t.of] != nil && s.centred[t.of].rough == nil })
	var own []*term
	var locs, scales, scores []ad.Value
	used := 0
	for i, param := range p.parameters {
		free := x.Part(s.offsets[i], s.offsets[i+1]-s.offsets[i])
		var value, logDensity ad.Value
		if c := s.centred[param]; c != nil {
			n := free.Size()
			value, logDensity = c.build(free, k.Part(used, n), m.Part(used, n))
			locs, scales, scores, used = append(locs, c.loc), append(scales, c.scale), append(scores, c.score), used+n
		} else if !param.set.Discrete {
			value, logDensity = param.set.Constrain(free, param.shape)
		} else if value, err = s.addSites(param); err != nil {
			return nil, err
		} else {
			logDensity = ad.Scalar(0)
		}
		s.from, s.to = append(s.from, param.value), append(s.to, value)
		own = append(own, &term{at: param.at, value: logDensity})
	}
	s.terms = append(own, s.terms...)

	s.total = sync.OnceValue(func() ad.Value { return ad.Total(s.free(termValues(s.terms)...)...) })
	s.density = sync.OnceValue(func() *ad.Program {
		return ad.Compile(ad.Lanes, s.inputs, []ad.Value{s.total(), ad.Gradient(s.total(), x)[0]})
	})
	s.plain = sync.OnceValue(func() *ad.Program { return ad.Compile(ad.Lanes, s.inputs, []ad.Value{s.total()}) })
	s.randomStarts = sync.OnceValue(func() *startProgram { return s.startProgram(make([]ad.Value, len(p.parameters))) })
	s.sites.conditionals = sync.OnceValue(s.newConditionals)
	s.frames = sync.OnceValue(func() *ad.Program {
		return ad.Compile(ad.Lanes, s.inputs, s.free(ad.Concat(locs...), ad.Concat(scales...), ad.Concat(scores...)))
	})
	s.report = sync.OnceValue(func() *ad.Program {
		values := make([]ad.Value, len(p.saved))
		for i, saved := range p.saved {
			values[i] = saved.Array
		}
		return ad.Compile(ad.Lanes, slices.Concat(s.inputs, p.uniforms), s.free(ad.Concat(values...)))
	})
	return s, nil
}

// free rewrites values in terms of the coordinates.
func (s *Space) free(values ...ad.Value) []ad.Value { return ad.Substitute(values, s.from, s.to) }

// Dim returns the number of coordinates.
func (s *Space) Dim() int { return s.dim }

// Names returns the names of the saved elements.
func (s *Space) Names() (names []string) {
	for _, saved := range s.problem.saved {
		names = append(names, saved.elementNames()...)
	}
	return names
}

// MustMove reports whether saved element i belongs to a continuous parameter. Those of a vector or matrix form may be fixed by it.
func (s *Space) MustMove(i int) bool {
	for _, saved := range s.problem.saved {
		if i -= saved.Array.Size(); i < 0 {
			return saved.parameter != nil && !saved.parameter.set.Discrete && saved.parameter.set.Form == ""
		}
	}
	return false
}

// Compile prepares the programs that sampling needs, and returns the working memory of one target.
func (s *Space) Compile() (bytes int, err error) {
	defer limited(nil, &err)
	// On a small model these would be a fifth of the run, if it had to wait for them. A failure is met again where they are used.
	go func() { _ = fault.Catch(func() { s.randomStarts(); s.report(); s.frames() }) }()
	return s.density().Bytes() + s.report().Bytes(), nil
}

// CoordinateName returns the name of the parameter that coordinate i belongs to.
func (s *Space) CoordinateName(i int) string {
	k, _ := slices.BinarySearch(s.offsets, i+1)
	return s.problem.parameters[k-1].name
}
