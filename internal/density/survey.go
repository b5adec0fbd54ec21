package density

import (
	"context"
	"fmt"
	"maps"
	"slices"
	"sync"

	"github.com/mcl-lang/mcl/ad"
	"github.com/mcl-lang/mcl/infer/search"
	"github.com/mcl-lang/mcl/internal/model"
)

// A Survey is a space to sample in, with a map of where its mass lies.
type Survey struct {
	// Space may have other charts than the one that was surveyed.
	Space *Space
	// IsRounded says that in a part of the mass, its integral over normal parameters is mostly rounding error.
	IsRounded bool

	searched terrain
	options  SurveyOptions
	found    *search.Map
	// fromMap takes the coordinates of the map to those of Space. It is nil if they are the same.
	fromMap func() *ad.Program
	given   givenValues
	// held is the discrete state of the map.
	held []float64
	// key is set if only one order of some components is sampled.
	key *key
}

// SurveyOptions says how to search.
type SurveyOptions struct {
	// Given has values to start from, for some parameters or none.
	Given  model.Point
	Effort search.Effort
	// NoSearch has chains start at the given values, and otherwise at random.
	NoSearch bool
	// Literal keeps the coordinates as they are, though there may be angles or copies.
	Literal bool
	// KeepSums rules out Gibbs steps for the discrete parameters that can be summed out.
	KeepSums bool
	// KeepNormals rules out integrating the normal parameters out.
	KeepNormals bool
	Seed        uint64
	Threads     int
}

// Unsurveyed returns the space as it is, with no search.
func (s *Space) Unsurveyed(given model.Point) (*Survey, error) {
	return s.Survey(context.Background(), SurveyOptions{Given: given, NoSearch: true, Literal: true})
}

// A terrain is a plain space, with all that a search of it can know before it begins.
type terrain struct {
	*Space
	problem  search.Problem
	symmetry *symmetry
}

// newTerrain searches a hierarchy as it is written, since that is concave in its effects.
func (s *Space) newTerrain(literal bool) terrain {
	plain := s
	if !s.isPlain() {
		plain = s.recharted(nil, asWritten)
	}
	if !literal {
		plain = plain.withAngles()
	}
	t := terrain{Space: plain, problem: plain.describe(plain.Model.Sites)}
	if !literal {
		t.symmetry = findSymmetry(plain, &t.problem)
	}
	return t
}

// Survey searches for the mass. If ctx ends, it returns what has been found.
func (s *Space) Survey(ctx context.Context, o SurveyOptions) (sv *Survey, err error) {
	defer model.Limited(nil, &err)
	if o.Literal || o.KeepNormals || s.collapsed() == nil {
		return s.survey(ctx, o)
	}
	if sv, err = s.collapsed().survey(ctx, o); err != nil || o.NoSearch || ctx.Err() != nil {
		return sv, err
	}
	// If the integral is nowhere exact, the ridge is a straight one. If there is no density, the sites can say why.
	regions, rounded := sv.roundedRegions()
	if rounded == regions {
		return s.survey(ctx, o)
	}
	sv.IsRounded = rounded > 0
	return sv, nil
}

func (s *Space) survey(ctx context.Context, o SurveyOptions) (*Survey, error) {
	given, err := s.readGiven(o.Given)
	if err != nil {
		return nil, err
	}
	sv := &Survey{Space: s, options: o, given: given, held: s.someState(given)}
	if o.Literal {
		sv.searched = s.newTerrain(true)
		sv.find(ctx)
		return sv.sampledIn(s), nil
	}
	if visited := s.unsummed(); visited != nil && !o.KeepSums && visited.allStates(mostJointStates) == nil {
		if other, err := visited.survey(ctx, o); err != nil || other.Space.toggles != nil {
			return other, err
		}
	}
	sv.searched = sv.fold(ctx, s.terrain(), o)
	toggles := sv.placeToggles(ctx, sv.searched, o)
	sv.find(ctx)
	if sv.hasTooManyPeaks() && !o.KeepSums {
		if visited := s.unsummed(); visited != nil {
			return visited.survey(ctx, o)
		}
	}
	switch charts := sv.searched.charts; {
	case len(toggles) > 0 || sv.found.Has(search.Angle) || len(charts) > 0 && !s.isPlain():
		sv.sampledIn(s.recharted(sv.searched.windows(sv.found), s.form, toggles...))
	case len(charts) > 0:
		sv.sampledIn(sv.searched.Space)
	default:
		sv.sampledIn(s)
	}
	sv.followFunnels(ctx)
	sv.moveToMarginalPeaks(ctx)
	return sv, nil
}

// followFunnels finds the scales that have infinite mass near 0, as under a prior of 1/tau. Their effects must shrink
// with them, which they do in the coordinates that are sampled.
func (sv *Survey) followFunnels(ctx context.Context) {
	if sv.Space.centred == nil || sv.found.Peaks == nil || sv.found.Improper != nil {
		return
	}
	p, hasTails := *sv.found.Problem, false
	p.Axes = slices.Clone(p.Axes)
	for i, axis := range p.Axes {
		p.Axes[i].Tails = nil
		if axis.Logarithmic && axis.Tails != nil {
			p.Axes[i].Tails, hasTails = []float64{-1}, true
		}
	}
	if !hasTails {
		return
	}
	t, peak := sv.newTarget(), inAllLanes(sv.found.Peaks[0].X)
	t.FromMap(peak)
	p.NewDensity, p.Threads = func() search.Density { return t }, 1
	sv.found.Improper = search.Endless(ctx, &p, lane(peak, 0))
}

// find makes the map.
func (sv *Survey) find(ctx context.Context) {
	sv.found = &search.Map{Problem: sv.problemOf(sv.searched)}
	if sv.searched.dim == 0 || sv.options.NoSearch {
		return
	}
	var untried []int
	sv.found.Leads, untried = sv.searched.leads(ctx, sv.options)
	sv.found = search.Find(ctx, sv.found.Problem)
	if len(sv.found.Peaks) > 1 && sv.found.Doubts == nil {
		sv.found.Doubts = untried
	}
}

// hasTooManyPeaks reports whether chains could not jump between them all, or some may well have been missed.
func (sv *Survey) hasTooManyPeaks() bool {
	const most = 16
	peaks := len(sv.found.Peaks)
	return peaks > most || peaks > 1 && (sv.searched.dim > search.MostDense || sv.found.Doubts != nil)
}

func (sv *Survey) sampledIn(s *Space) *Survey {
	sv.Space = s
	if s != sv.searched.Space {
		sv.fromMap = sync.OnceValue(func() *ad.Program { return s.conversionFrom(sv.searched.Space) })
	}
	return sv
}

// problemAt returns that of searching with some discrete values held.
func (t terrain) problemAt(held []float64, o SurveyOptions) *search.Problem {
	p := t.problem
	p.NewDensity, p.Cost = func() search.Density { return t.newTarget(held) }, t.cost()
	p.Effort, p.Seed, p.Threads = o.Effort, o.Seed, o.Threads
	return &p
}

// problemOf returns the survey's own, with any given values.
func (sv *Survey) problemOf(t terrain) *search.Problem {
	p := t.problemAt(sv.held, sv.options)
	p.Given = t.overlay(sv.given, sv.held)
	return p
}

// fold returns the terrain with one copy of each peak, if it has several.
func (sv *Survey) fold(ctx context.Context, t terrain, o SurveyOptions) terrain {
	if t.symmetry == nil {
		return t
	}
	summits := search.Glance(ctx, sv.problemOf(t))
	if summits == nil || !t.symmetry.hasCopies(summits[0]) {
		return t
	}
	key := chooseKey(t.symmetry.keys(&t.problem), summits[0])
	ordered := charts{key.parameter: key.ordering(o.Given)}
	maps.Copy(ordered, t.charts)
	folded := t.recharted(ordered, asWritten)
	if overlay := folded.overlay(sv.given, sv.held); overlay != nil {
		x := make([]float64, folded.dim)
		if overlay(x); slices.ContainsFunc(x, model.NotFinite) { // values that tie are in no order
			sv.given.values[slices.Index(t.Model.Parameters, key.parameter)] = ad.Value{}
		}
	}
	sv.key = &key
	return terrain{Space: folded, problem: folded.describe(folded.Model.Sites)}
}

// conversionFrom returns the program that takes the coordinates of a plain space to the uncentred ones of s.
func (s *Space) conversionFrom(plain *Space) *ad.Program {
	free := make([]ad.Value, len(s.Model.Parameters))
	for i, p := range s.Model.Parameters {
		free[i] = plain.freeOf(i)
		switch series, isSeries := s.series[p]; {
		case isSeries:
			free[i] = series.Placed()
		case s.standardised[p] != nil:
			free[i] = s.standardised[p].coordinatesOf(p.Value)
		case isForSampling(s.charts[p]):
			free[i] = s.charts[p].Unconstrain(p.Value)
		}
	}
	x := plain.Free(ad.Concat(free...))[0]
	if len(s.toggles) > 0 {
		x = s.toggles.undo(x)
	}
	return ad.Compile(ad.Lanes, plain.inputs, []ad.Value{x})
}

// Copies returns how many copies of the posterior each draw stands for.
func (sv *Survey) Copies() float64 {
	copies := 1.0
	for k := 0; sv.key != nil && k < len(sv.key.positions); k++ {
		copies *= float64(k + 1)
	}
	return copies
}

// DescribeOrder says what is done with components that can swap, if there are any.
func (sv *Survey) DescribeOrder() (clauses []string) {
	if k := sv.key; k != nil {
		name := k.parameter.Name
		if k.isElement() && len(k.positions) < k.parameter.Size() {
			name = k.parameter.ElementName(int(k.positions[0])) + " and its like"
		}
		clauses = append(clauses, fmt.Sprintf("%d components can swap their labels, and are kept in the order of %s",
			len(k.positions), name))
	}
	return clauses
}

// Search returns the problem of finding the maxima of the sum of some sites of a plain space, with no Jacobian.
func (s *Space) Search(sites []*model.Site, point model.Point) (problem *search.Problem, err error) {
	defer model.Limited(nil, &err)
	given, err := s.readGiven(point)
	if err != nil {
		return nil, err
	}
	p := s.describe(sites)
	p.Given = s.overlay(given, nil)
	return &p, nil
}

// Climbing gives such a problem its density.
func (s *Space) Climbing(sites []*model.Site, problem *search.Problem) {
	bare := *s
	bare.terms = sites
	bare.preparePrograms()
	problem.NewDensity, problem.Cost = func() search.Density { return bare.newTarget(nil) }, bare.cost()
}
