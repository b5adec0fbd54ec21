package density

import (
	"slices"
	"sync"

	"github.com/mcl-lang/mcl/ad"
	"github.com/mcl-lang/mcl/internal/model"
)

// centred is all the centrings of a space together.
type centred struct {
	firstK []float64
	// frozen has the parameters whose factor is found only at typical values of the others.
	frozen []*model.Var
	// prepare takes k and m to the space's tuning, which is all that is computed from them alone.
	prepare func() *ad.Program
	// uncentre takes a gradient after the space's inputs, and gives the coordinates u and the [infer.Pulls].
	// centre takes u in the place of z, and gives z and the values.
	uncentre, centre func() *ad.Program
}

// uncentred is a space whose parameters so far read only an input for each, which stands in for its coordinates u.
type uncentred struct {
	*Space
	standIns map[*model.Var]ad.Value
	// gradient is that by the coordinates z.
	gradient ad.Value
}

// part returns the elements of a vector that go with the coordinates of some parameters.
func (s uncentred) part(x ad.Value, parameters ...*model.Var) ad.Value {
	parts := make([]ad.Value, len(parameters))
	for k, p := range parameters {
		first, end := s.Range(slices.Index(s.Model.Parameters, p))
		parts[k] = x.Part(first, end-first)
	}
	return ad.Concat(parts...)
}

func (s uncentred) standInsOf(parameters []*model.Var) []ad.Value {
	standIns := make([]ad.Value, len(parameters))
	for k, p := range parameters {
		standIns[k] = s.standIns[p]
	}
	return standIns
}

// deal cuts a vector into one part for each of some parameters.
func (s uncentred) deal(x ad.Value, parameters []*model.Var) (parts []ad.Value) {
	first := 0
	for _, standIn := range s.standInsOf(parameters) {
		parts, first = append(parts, x.Part(first, standIn.Size())), first+standIn.Size()
	}
	return parts
}

// centrings returns them all, in terms of the stand-ins.
func (s uncentred) centrings() (all []*centring) {
	for _, p := range s.Model.Parameters {
		if c := s.standardised[p]; c != nil {
			at := coordinates{s.part(s.Coordinates(), p), s.standIns[p], s.part(s.gradient, p)}
			all = append(all, c.centring(p, at))
		}
	}
	rewrite(all, s.Free)
	return s.withTransport(all)
}

// rewrite passes all graphs of some centrings through a function at once, so that they go on sharing their work.
func rewrite(all []*centring, f func(...ad.Value) []ad.Value) {
	var places []*ad.Value
	var values []ad.Value
	for _, c := range all {
		places = append(places, &c.u, &c.logJacobian, &c.z, &c.value, &c.pull, &c.scale)
		values = append(values, c.u, c.logJacobian, c.z, c.value, c.pull, c.scale)
	}
	for i, v := range f(values...) {
		*places[i] = v
	}
}

// centre gives the stand-ins their values, with centrings where there can be any.
func (s uncentred) centre() {
	all := s.centrings()
	parameters, standIns := s.Model.Parameters, s.standInsOf(s.Model.Parameters)
	// Of each parameter: u as a function of z, and of the coordinates where those are u; and z as a function of u.
	us, plain := make([]ad.Value, len(parameters)), make([]ad.Value, len(parameters))
	zs := s.deal(s.Coordinates(), parameters)
	for i := range parameters {
		us[i], plain[i] = s.freeOf(i), s.freeOf(i)
	}
	if len(all) > 0 {
		s.centred = s.hoistTuning(all)
	}
	raw, uncentred := slices.Clone(zs), slices.Clone(zs)
	var values, pulls, scales []ad.Value
	for _, c := range all {
		ownUs, ownZs := s.deal(c.u, c.parameters), s.deal(c.z, c.parameters)
		for k, p := range c.parameters {
			i := slices.Index(parameters, p)
			us[i], uncentred[i], plain[i], zs[i] = ownUs[k], standIns[i], raw[i], ownZs[k]
		}
		s.terms = append(s.terms, model.NewPotential(c.parameters[0].At, c.logJacobian))
		values, pulls, scales = append(values, c.value), append(pulls, c.pull), append(scales, c.scale)
	}
	s.from, s.to = append(s.from, standIns...), append(s.to, us...)
	if len(all) == 0 {
		return
	}
	value := ad.Concat(values...)
	s.centred.uncentre = sync.OnceValue(func() *ad.Program {
		outputs := s.Free(ad.Concat(uncentred...), value, ad.Concat(pulls...), ad.Concat(scales...))
		return ad.Compile(ad.Lanes, append(slices.Clip(s.inputs), s.gradient), outputs)
	})
	s.centred.centre = sync.OnceValue(func() *ad.Program {
		return ad.Compile(ad.Lanes, s.inputs, ad.Substitute([]ad.Value{ad.Concat(zs...), value}, standIns, plain))
	})
}

// hoistTuning makes the centrings read the space's tuning in place of their k and m.
func (s uncentred) hoistTuning(all []*centring) *centred {
	var ks, ms []ad.Value
	together := new(centred)
	for _, c := range all {
		ks, ms = append(ks, c.k), append(ms, c.m)
		if c.isFrozen {
			together.frozen = c.parameters
		}
		together.firstK = append(together.firstK, slices.Repeat([]float64{c.firstK}, c.k.Size())...)
	}
	var work ad.Value
	rewrite(all, func(values ...ad.Value) (rest []ad.Value) {
		rest, s.inputs[tuningInput], work = ad.Hoist(values, slices.Concat(ks, ms)...)
		return rest
	})
	together.prepare = sync.OnceValue(func() *ad.Program {
		k, m, first := ad.Input(len(together.firstK)), ad.Input(len(together.firstK)), 0
		var from, to []ad.Value
		for _, c := range all {
			n := c.k.Size()
			from, to, first = append(from, c.k, c.m), append(to, k.Part(first, n), m.Part(first, n)), first+n
		}
		return ad.Compile(1, []ad.Value{k, m}, ad.Substitute([]ad.Value{work}, from, to))
	})
	return together
}
