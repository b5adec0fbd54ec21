package density

import (
	"math/rand/v2"
	"slices"

	"github.com/mcl-lang/mcl/ad"
	"github.com/mcl-lang/mcl/internal/model"
	"github.com/mcl-lang/mcl/stdlib"
)

const (
	priorDraws = 32
	// outermost is the probability beyond the first draw, and beyond the last.
	outermost = 1e-4
)

// priorOf returns the distribution that a parameter is given as a whole, or nil.
func priorOf(m *model.Model, p *model.Var) *stdlib.Dist {
	if p.Prior != nil {
		return p.Prior
	}
	for _, site := range m.Priors(p) {
		if site.Dist != nil && site.Loop() == nil && site.Value.Same(p.Value) {
			return site.Dist
		}
	}
	return nil
}

// drawPriors returns, for each element of some functions of the parameters, its values at stratified draws from the
// priors. A parameter whose prior cannot be drawn from stays at the origin, and is not listed as drawn.
func (s *Space) drawPriors(values []ad.Value) (draws [][][]float64, drawn map[*model.Var]bool) {
	var uniforms []ad.Value
	noise, to := model.NoiseInputs(nil, &uniforms), slices.Clone(s.to)
	drawn = map[*model.Var]bool{}
	gone := slices.Concat(model.Values(s.Summed()), model.Values(s.Integrated()))
	for i, p := range s.Model.Parameters {
		prior := priorOf(s.Model, p)
		if prior == nil || prior.Improper || p.Type.Discrete {
			continue
		}
		// A prior that is given after the declaration may read later parameters, and so form a circle.
		x, err := prior.Draw(noise, p.Shape())
		if err != nil {
			continue
		}
		x = ad.Settle(x)[0]
		if isRead := ad.ReadBy(x); !slices.ContainsFunc(s.from[i:], isRead) && !slices.ContainsFunc(gone, isRead) {
			to[i], drawn[p] = x, true
		}
	}
	machine := ad.Compile(ad.Lanes, slices.Concat(s.inputs, uniforms), ad.Substitute(values, s.from, to)).
		NewUnboundedMachine()
	draws = make([][][]float64, len(values))
	for i, v := range values {
		draws[i] = make([][]float64, v.Size())
	}
	for first := 0; first < priorDraws; first += ad.Lanes {
		strata := rand.New(rand.NewPCG(1, 1)) // the same in each pass
		for i := range uniforms {
			stratify(machine.Input(len(s.inputs)+i), first, strata)
		}
		machine.Run()
		for i := range values {
			for k := range draws[i] {
				draws[i][k] = append(draws[i][k], machine.Output(i)[k*ad.Lanes:][:ad.Lanes]...)
			}
		}
	}
	return draws, drawn
}

// stratify fills the lanes of each element with some of its probabilities, which it takes in an order of its own.
func stratify(uniforms []float64, first int, rng *rand.Rand) {
	for lanes := range slices.Chunk(uniforms, ad.Lanes) {
		offset, stride := rng.IntN(priorDraws), 2*rng.IntN(priorDraws/2)+1
		for l := range lanes {
			stratum := (offset + (first+l)*stride) % priorDraws
			lanes[l] = outermost + (1-2*outermost)*float64(stratum)/(priorDraws-1)
		}
	}
}
