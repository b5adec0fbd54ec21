// Package density turns a typed model into what a sampler or a search moves in: unconstrained coordinates, with
// hierarchies centred as suits them and discrete parameters summed out where they can be.
package density

import (
	"cmp"
	"slices"
	"sync"

	"github.com/mcl-lang/mcl/ad"
	"github.com/mcl-lang/mcl/internal/fault"
	"github.com/mcl-lang/mcl/internal/model"
	"github.com/mcl-lang/mcl/stdlib"
)

// A Space is a model in unconstrained coordinates.
type Space struct {
	// Model is what is left of the Written one when discrete parameters have been summed out.
	Model, Written *model.Model

	// collapse is nil unless normal parameters have been integrated out too.
	collapse *collapse

	dim   int
	state discreteState
	// inputs are the coordinates, k and m of those that are centred, and the discrete state.
	inputs []ad.Value
	// from and to replace each parameter by its expression in the inputs.
	from, to []ad.Value
	offsets  []int // where each parameter's coordinates start
	form     hierarchyForm
	centred  map[*model.Var]*centring
	charts   charts
	toggles  []toggle
	// free is what the coordinates stand for, which only toggles change.
	free ad.Value
	// coordinates lists the centred coordinates, in the order of their k and m.
	coordinates []int
	// terms starts with one for each parameter's coordinates: a Jacobian, and for a centred one its prior.
	terms []*model.Site

	density, plain, report, priorForms func() *ad.Program
	terrain                            func() terrain
	collapsed                          func() *Space
}

// NewSpace returns the form that samples best.
func NewSpace(m *model.Model) (*Space, error) { return newSpace(m, partlyCentred) }

// PlainSpace returns the form with every prior centred as it is written,
// and the density, on the model's own scale, raised to the power 1/temperature.
func PlainSpace(m *model.Model, temperature float64) (*Space, error) {
	tempered := *m
	tempered.Sites = nil
	for _, s := range m.Sites {
		tempered.Sites = append(tempered.Sites, s.With(s.LogDensity.Scale(1/temperature)))
	}
	return newSpace(&tempered, asWritten)
}

func newSpace(written *model.Model, form hierarchyForm) (s *Space, err error) {
	defer model.Limited(nil, &err)
	if err := CheckNormalised(written, false); err != nil {
		return nil, err
	}
	s = &Space{Model: withoutTied(marginal(written)), Written: written}
	return s, s.build(form)
}

// recharted returns the same model in other coordinates.
func (s *Space) recharted(charts charts, form hierarchyForm, toggles ...toggle) *Space {
	other := &Space{Model: s.Model, Written: s.Written, collapse: s.collapse, charts: charts, toggles: toggles}
	_ = other.build(form) // what could fail does not depend on the coordinates
	return other
}

func (s *Space) build(form hierarchyForm) error {
	s.form, s.centred = form, map[*model.Var]*centring{}
	discrete := 0
	for _, p := range s.Model.Parameters {
		s.offsets = append(s.offsets, s.dim)
		if p.Type.Discrete {
			discrete += p.Size()
		} else {
			s.dim += p.Type.FreeSize(p.Shape())
		}
	}
	s.offsets = append(s.offsets, s.dim)
	if form != asWritten {
		s.chooseCentred()
	}
	s.inputs = []ad.Value{
		ad.Input(s.dim), ad.Input(len(s.coordinates)), ad.Input(len(s.coordinates)), ad.Input(discrete),
	}
	if err := s.placeParameters(); err != nil {
		return err
	}
	for _, site := range s.Model.Sites {
		if c := s.centred[site.Parameter()]; c == nil || c.rough != nil {
			s.terms = append(s.terms, site)
		}
	}
	s.preparePrograms()
	return nil
}

// placeParameters writes each parameter in terms of the inputs.
func (s *Space) placeParameters() (err error) {
	values := map[*model.Var]ad.Value{}
	for _, p := range s.Model.Discrete() {
		if values[p], err = s.addToState(p); err != nil {
			return err
		}
	}
	var ofToggles []*model.Site
	s.free = s.inputs[0]
	if len(s.toggles) > 0 {
		var logJacobian ad.Value
		s.free, logJacobian = s.toggled()
		ofToggles = append(ofToggles, model.NewPotential(s.Model.Discrete()[0].At, logJacobian))
	}
	k, m, used := s.inputs[1], s.inputs[2], 0
	for i, p := range s.Model.Parameters {
		free, logDensity := s.freeOf(i), ad.Scalar(0)
		var value ad.Value
		switch c, n := s.centred[p], free.Size(); {
		case c != nil && s.form == nonCentred:
			value, logDensity = c.buildNonCentred(free)
		case c != nil:
			value, logDensity = c.build(free, k.Part(used, n), m.Part(used, n))
			used += n
		case p.Type.Discrete:
			value = values[p]
		default:
			value, logDensity = s.charts.of(p).Constrain(free, p.Shape())
		}
		s.from, s.to = append(s.from, p.Value), append(s.to, value)
		s.terms = append(s.terms, model.NewPotential(p.At, logDensity))
	}
	s.terms = append(s.terms, ofToggles...)
	return nil
}

// preparePrograms lets each be compiled when it is first needed.
func (s *Space) preparePrograms() {
	total := sync.OnceValue(func() ad.Value { return ad.Total(s.Free(model.LogDensities(s.terms)...)...) })
	s.density = sync.OnceValue(func() *ad.Program {
		return ad.Compile(ad.Lanes, s.inputs, []ad.Value{total(), ad.Gradient(total(), s.Coordinates())[0]})
	})
	s.plain = sync.OnceValue(func() *ad.Program { return ad.Compile(ad.Lanes, s.inputs, []ad.Value{total()}) })
	s.terrain = sync.OnceValue(func() terrain { return s.newTerrain(false) })
	s.collapsed = sync.OnceValue(s.newCollapsed)
	s.state.conditionals = sync.OnceValue(s.newConditionals)
	s.priorForms = sync.OnceValue(func() *ad.Program {
		var locs, scales, scores []ad.Value
		for _, p := range s.Model.Parameters {
			if c := s.centred[p]; c != nil {
				locs, scales, scores = append(locs, c.loc), append(scales, c.scale), append(scores, c.score)
			}
		}
		return ad.Compile(ad.Lanes, s.inputs, s.Free(ad.Concat(locs...), ad.Concat(scales...), ad.Concat(scores...)))
	})
	s.report = sync.OnceValue(func() *ad.Program {
		saved := s.Free(ad.Concat(model.Values(s.Model.Saved)...))
		return ad.Compile(ad.Lanes, slices.Concat(s.inputs, s.Model.Uniforms), saved)
	})
}

// Free rewrites values in terms of the coordinates.
func (s *Space) Free(values ...ad.Value) []ad.Value { return ad.Substitute(values, s.from, s.to) }

// Dim returns the number of coordinates.
func (s *Space) Dim() int { return s.dim }

// Coordinates returns the input that stands for them.
func (s *Space) Coordinates() ad.Value { return s.inputs[0] }

// Range returns which coordinates parameter i has.
func (s *Space) Range(i int) (first, end int) { return s.offsets[i], s.offsets[i+1] }

func (s *Space) freeOf(i int) ad.Value {
	return s.free.Part(s.offsets[i], s.offsets[i+1]-s.offsets[i])
}

// LogJacobian returns that of all parameters of a plain space, in terms of the coordinates.
func (s *Space) LogJacobian() ad.Value {
	return ad.Concat(s.Free(model.LogDensities(s.terms[:len(s.to)])...)...).Sum()
}

// MustMove reports whether saved element i belongs to a continuous parameter.
// Those of a vector or matrix form may be fixed by it.
func (s *Space) MustMove(i int) bool {
	for _, v := range s.Model.Saved {
		if i < v.Size() {
			return v.Role == model.Parameter && !v.Type.Discrete && v.Type.Form == stdlib.Elements
		}
		i -= v.Size()
	}
	return false
}

// Compile prepares the programs that sampling needs, and returns the working memory of one target.
func (s *Space) Compile() (bytes int, err error) {
	defer model.Limited(nil, &err)
	return s.density().Bytes() + s.report().Bytes(), nil
}

// Anticipate begins to prepare, beside the caller, what a survey and its chains will need. On a small model that would
// be a fifth of the run. A failure is met again where its result is used.
func (s *Space) Anticipate() {
	go func() {
		_ = fault.Catch(func() {
			s := cmp.Or(s.collapsed(), s)
			s.terrain().density()
			s.report()
			s.priorForms()
		})
	}()
}

// cost returns the rough time of a gradient at one point, in nanoseconds.
func (s *Space) cost() float64 { return s.density().Work() / ad.Lanes }

// CoordinateName returns the name of the parameter that coordinate i belongs to.
func (s *Space) CoordinateName(i int) string {
	k, _ := slices.BinarySearch(s.offsets, i+1)
	return s.Model.Parameters[k-1].Name
}
