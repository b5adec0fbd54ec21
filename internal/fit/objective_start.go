package fit

import (
	"math"
	"math/rand/v2"
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/mcl-lang/mcl/ad"
	"github.com/mcl-lang/mcl/internal/model"
	"github.com/mcl-lang/mcl/stdlib"
)

// Start returns a point with the given values at which the loss and its gradient are finite.
// The other coordinates are 0, unless random is set, or their priors or the density rule that out.
func (o *Objective) Start(given model.Point, random bool, rng *rand.Rand) ([]float64, error) {
	starts, err := o.space.NewStarts(given)
	if err != nil {
		return nil, err
	}
	from := starts.NewSearcher()
	x, grad := make([]float64, o.Dim()), make([]float64, o.Dim())
	first := 1
	if random && o.HasODE {
		first = 3 // a draw from the priors, which keep a solver from wild values
	}
	for try := range 200 {
		// Later tries reach further out, for supports that depend on the scale of the data.
		for i := 0; i < len(x) && (random || try > 0); i++ {
			x[i] = (2*rng.Float64() - 1) * float64(2+try/10)
		}
		from.Start(x, first+try, rng)
		if !slices.ContainsFunc(x, model.NotFinite) && !model.NotFinite(o.Gradient(x, grad)) &&
			!slices.ContainsFunc(grad, model.NotFinite) {
			return x, nil
		}
	}
	return nil, from.Explain(x)
}

// HasPriors reports whether any parameter has a prior, even if the objective leaves it out.
func (o *Objective) HasPriors() bool { return o.space.Written.HasPrior() }

// LikeData returns random values that are like the data, for the parameters that could be its
// locations or its spreads. Numbers near 0 would leave a mixture's components far from any observation.
func (o *Objective) LikeData(rng *rand.Rand) model.Point {
	guesses, observed := model.Point{}, o.observed()
	for _, p := range o.space.Model.Parameters {
		if len(observed) == 0 || p.Size() == 0 || p.Type.Hi.Valid() ||
			p.Type.Form != stdlib.Elements && !p.Type.Form.IsOrdered() {
			continue
		}
		y, width := observed[rng.IntN(len(observed))], 1
		if y.Rank() > 1 && len(p.Shape()) > 0 && y.Shape()[y.Rank()-1] == p.Shape()[len(p.Shape())-1] {
			width = p.Shape()[len(p.Shape())-1]
		}
		anyRow := func() []float64 { return y.Floats()[rng.IntN(len(y.Floats())/width)*width:][:width] }
		spread := p.Type.Lo.Valid() && rng.IntN(2) == 0
		var values []float64
		for range p.Size() / width {
			row, other := anyRow(), anyRow()
			for k, value := range row {
				if spread {
					value -= other[k]
				}
				value += 1e-2 * rng.NormFloat64() * math.Abs(row[k]-other[k]+1e-2) // which parts ties
				if p.Type.Lo.Valid() {
					value = math.Abs(value)
				}
				values = append(values, value)
			}
		}
		guess(p, values, guesses)
	}
	return guesses
}

// guess adds values for the parameter to a start, if it can take them.
func guess(p *model.Var, values []float64, start model.Point) {
	if p.Type.Form.IsOrdered() {
		for row := range slices.Chunk(values, p.Shape()[len(p.Shape())-1]) {
			slices.Sort(row)
		}
	}
	if !slices.ContainsFunc(values, model.NotFinite) && p.Type.Check(ad.Const(values, p.Shape()...)) == nil {
		start[p.Name] = model.Array{Shape: p.Shape(), Values: values}
	}
}

// Resplit returns the parameters at x with one component of a mixture dropped and another split in two (Ueda
// et al. 2000), by about the spread of each element. Components are the rows of the parameters that are as long as a
// simplex is.
func (o *Objective) Resplit(x, spreads []float64, rng *rand.Rand) model.Point {
	parameters, guesses := o.space.Model.Parameters, model.Point{}
	values, apart := o.byParameter(slices.Clone(o.Parameters.At(x))), o.byParameter(spreads)
	weights := slices.IndexFunc(parameters, func(p *model.Var) bool {
		return p.Type.Form == stdlib.Simplex && p.Size() > 1
	})
	if weights < 0 {
		return guesses
	}
	count := parameters[weights].Shape()[len(parameters[weights].Shape())-1]
	chances := make([]float64, count)
	for k, weight := range values[weights] {
		chances[k%count] += weight * rng.ExpFloat64()
	}
	dropped, split := floats.MinIdx(chances), rng.IntN(count)
	if split == dropped {
		split = floats.MaxIdx(chances)
	}
	for i, p := range parameters {
		if p.Type.Form == stdlib.Simplex || len(values[i]) == 0 {
			continue
		}
		elementwise := p.Type.Form == stdlib.Elements || p.Type.Form.IsOrdered()
		if len(p.Shape()) > 0 && p.Shape()[0] == count && (elementwise || p.Type.Axes() < len(p.Shape())) {
			width := len(values[i]) / count
			rows := slices.Collect(slices.Chunk(values[i], width))
			twin := slices.Clone(rows[split])
			for k := 0; k < width && elementwise; k++ {
				step := rng.NormFloat64() * apart[i][split*width+k]
				if model.NotFinite(step) || p.Type.Form == stdlib.Elements && p.IsBounded() {
					step = 1e-3 * twin[k] * rng.NormFloat64()
				}
				rows[split][k], twin[k] = twin[k]+step, twin[k]-step
			}
			rows[dropped] = nil
			values[i] = slices.Concat(slices.Insert(rows, split, twin)...)
		}
		guess(p, values[i], guesses)
	}
	return guesses
}

// byParameter cuts up a list that has a number for each element.
func (o *Objective) byParameter(all []float64) (parts [][]float64) {
	for _, p := range o.space.Model.Parameters {
		parts, all = append(parts, all[:p.Size()]), all[p.Size():]
	}
	return parts
}

// observed lists the arrays on the left of a ~ in the likelihood, or if there are none, all the data's.
func (o *Objective) observed() (arrays []ad.Value) {
	add := func(y ad.Value) {
		if y.Valid() && len(y.Floats()) > 1 {
			arrays = append(arrays, y)
		}
	}
	for _, t := range o.space.Written.Sites {
		if t.InLikelihood() {
			add(t.Value)
		}
	}
	if arrays == nil {
		for _, v := range o.space.Written.Data {
			add(v.Value)
		}
	}
	return arrays
}
