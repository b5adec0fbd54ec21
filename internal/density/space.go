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

	dim    int
	state  discreteState
	inputs []ad.Value
	// from and to replace each parameter, and then each stand-in, by its expression in the inputs.
	from, to []ad.Value
	offsets  []int // where each parameter's coordinates start
	form     hierarchyForm
	// These are the parameters whose coordinates are not those of a chart.
	standardised map[*model.Var]*standardised
	series       map[*model.Var]ad.Series
	// centred is nil if warm-up has nothing to tune.
	centred *centred
	charts  charts
	toggles toggling
	// free is what the coordinates stand for, which only toggles change.
	free ad.Value
	// terms starts with one for each parameter's coordinates: a Jacobian, and for a standardised one its prior.
	terms []*model.Site

	density, plain, report func() *ad.Program
	terrain                func() terrain
	collapsed              func() *Space
}

// The inputs of a space: its coordinates, what its centring has made of k and m, and the discrete values that are not
// summed out.
const (
	coordinatesInput = iota
	tuningInput
	stateInput
)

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
	s.form, s.standardised, s.series = form, map[*model.Var]*standardised{}, map[*model.Var]ad.Series{}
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
	if form == partlyCentred {
		s.charts = withKnees(s.Model, s.charts)
	}
	if form != asWritten {
		s.chooseForms()
	}
	s.inputs = []ad.Value{ad.Input(s.dim), ad.Input(0), ad.Input(discrete)}
	u := uncentred{Space: s, standIns: map[*model.Var]ad.Value{}, gradient: ad.Input(s.dim)}
	if err := u.placeParameters(); err != nil {
		return err
	}
	for _, site := range s.Model.Sites {
		if c := s.standardised[site.Parameter()]; c == nil || c.rough != nil {
			s.terms = append(s.terms, site)
		}
	}
	if form == partlyCentred {
		u.centre()
	}
	s.preparePrograms()
	return nil
}

// placeParameters writes each parameter in terms of the inputs, or if they are to be centred, of stand-ins.
func (s uncentred) placeParameters() (err error) {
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
		s.free, logJacobian = s.toggles.apply(s.Coordinates(), s.inputs[stateInput])
		ofToggles = append(ofToggles, model.NewPotential(s.Model.Discrete()[0].At, logJacobian))
	}
	var scans, states []ad.Value
	for i, p := range s.Model.Parameters {
		free, logDensity := s.freeOf(i), ad.Scalar(0)
		if s.form == partlyCentred {
			free = ad.Input(free.Size())
			s.standIns[p] = free
		}
		var value ad.Value
		switch series, isSeries := s.series[p]; {
		case isSeries:
			var own ad.Value
			value, own, logDensity = series.From(free)
			scans, states = append(scans, series.Scan), append(states, own)
		case s.standardised[p] != nil:
			value, logDensity = s.standardised[p].build(free)
		case p.Type.Discrete:
			value = values[p]
		default:
			value, logDensity = s.charts.of(p).Constrain(free, p.Shape())
		}
		s.from, s.to = append(s.from, p.Value), append(s.to, value.Reshape(p.Shape()...))
		s.terms = append(s.terms, model.NewPotential(p.At, logDensity))
	}
	s.from, s.to = append(s.from, scans...), append(s.to, states...)
	s.terms = append(s.terms, ofToggles...)
	return nil
}

// preparePrograms lets each be compiled when it is first needed.
func (s *Space) preparePrograms() {
	total := sync.OnceValue(func() ad.Value { return ad.Total(s.Free(model.LogDensities(s.terms)...)...) })
	s.density = sync.OnceValue(func() *ad.Program {
		gradient := ad.Roughly(ad.Gradient(total(), s.Coordinates())...)[0]
		return ad.Compile(ad.Lanes, s.inputs, []ad.Value{total(), gradient})
	})
	s.plain = sync.OnceValue(func() *ad.Program { return ad.Compile(ad.Lanes, s.inputs, []ad.Value{total()}) })
	s.terrain = sync.OnceValue(func() terrain { return s.newTerrain(false) })
	s.collapsed = sync.OnceValue(s.newCollapsed)
	s.state.conditionals = sync.OnceValue(s.newConditionals)
	s.report = sync.OnceValue(func() *ad.Program {
		saved := s.Free(ad.Concat(model.Values(s.Model.Saved)...))
		return ad.Compile(ad.Lanes, slices.Concat(s.inputs, s.Model.Uniforms), saved)
	})
}

// Free rewrites values in terms of the coordinates.
func (s *Space) Free(values ...ad.Value) []ad.Value { return ad.Substitute(values, s.from, s.to) }

// isPlain reports whether each parameter has the coordinates of its type.
func (s *Space) isPlain() bool {
	return s.centred == nil && len(s.standardised)+len(s.series)+len(s.charts) == 0
}

// Dim returns the number of coordinates.
func (s *Space) Dim() int { return s.dim }

// Coordinates returns the input that stands for them.
func (s *Space) Coordinates() ad.Value { return s.inputs[coordinatesInput] }

// Range returns which coordinates parameter i has.
func (s *Space) Range(i int) (first, end int) { return s.offsets[i], s.offsets[i+1] }

func (s *Space) freeOf(i int) ad.Value {
	return s.free.Part(s.offsets[i], s.offsets[i+1]-s.offsets[i])
}

// LogJacobian returns that of all parameters of a plain space, in terms of the coordinates.
func (s *Space) LogJacobian() ad.Value {
	return ad.Concat(s.Free(model.LogDensities(s.terms[:len(s.Model.Parameters)])...)...).Sum()
}

// MustMove returns the saved parameters whose elements are all continuous and free.
// Those of a vector or matrix form may be fixed by it.
func (s *Space) MustMove() []*model.Var {
	return model.Where(s.Model.Saved, func(v *model.Var) bool {
		return v.Role == model.Parameter && !v.Type.Discrete && v.Type.Form == stdlib.Elements
	})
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
			if s.centred != nil {
				s.centred.centre()
				s.centred.uncentre()
			}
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
