package fit

import (
	"math"
	"math/rand/v2"
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/mcl-lang/mcl/ad"
	"github.com/mcl-lang/mcl/internal/density"
	"github.com/mcl-lang/mcl/internal/model"
	"github.com/mcl-lang/mcl/lang"
	"github.com/mcl-lang/mcl/stdlib"
)

const averageThem = "use mcl sample, which averages over them"

// checkFittable refuses unknowns that must be averaged over, where maximising would mislead.
func checkFittable(s *density.Space, withPrior bool) error {
	written := s.Written
	for _, param := range s.Model.Parameters {
		switch {
		case param.Fills != nil:
			return lang.Errorf(param.At,
				"%s has missing values that are needed here, and a fit would treat its best guesses as data",
				param.Name).
				WithHelp(averageThem+", or drop their rows with keep not missing(%s)", param.Name)
		case param.Type.Discrete:
			return lang.Errorf(param.At,
				"%s takes whole values that cannot be summed out, and a fit needs continuous parameters", param.Name).
				WithHelp(averageThem)
		}
	}
	for _, t := range written.Sites {
		var others []ad.Value
		for _, param := range written.Parameters {
			if t.Parameter() != nil && param != t.Parameter() && !t.Parameter().Type.Discrete {
				others = append(others, param.Value)
			}
		}
		if len(others) > 0 && t.LogDensity.DependsOn(others...) {
			return lang.Errorf(t.At,
				"the prior of %s depends on another parameter, and maximising over such group effects gives "+
					"wrong estimates", t.Parameter().Name).WithHelp(averageThem)
		}
	}
	if !withPrior && !written.HasLikelihood() {
		return lang.Errorf(nil, "the model has no likelihood to maximise").
			WithHelp("--map finds the mode of the prior, and mcl sample draws from it")
	}
	return nil
}

// checkCentred refuses group effects that are written as tau * z, with a fixed prior on z. The likelihood
// cannot tell tau from the spread of z, so the joint mode shrinks z and inflates tau, whatever the data say.
func (o *Objective) checkCentred(threads int) error {
	s := o.space
	likelihood := o
	for i, z := range s.Model.Parameters {
		hasPrior := slices.ContainsFunc(s.Model.Sites, func(t *model.Site) bool {
			return t.Parameter() == z && !t.IsFlat()
		})
		linear := !z.IsBounded() || z.Type.Form == stdlib.SumToZero
		scales := o.possibleScales(z)
		if !hasPrior || !linear || z.Size() < 2 || len(scales) == 0 {
			continue
		}
		if isPrior := func(t *model.Site) bool { return !t.InLikelihood() }; slices.ContainsFunc(likelihood.terms,
			isPrior) {
			likelihood = &Objective{space: s, x: o.x, terms: slices.DeleteFunc(slices.Clone(o.terms), isPrior)}
			likelihood.build(threads)
		}
		if first, end := s.Range(i); likelihood.undoesScaling(first, end, scales) {
			return lang.Errorf(z.At,
				"the scale of %s is set by another parameter, and maximising over such group effects gives "+
					"wrong estimates", z.Name).WithHelp(averageThem)
		}
	}
	return nil
}

// possibleScales lists sets of coordinates that might scale z: each real number alone, and the short bounded
// parameters together.
func (o *Objective) possibleScales(z *model.Var) (sets [][]int) {
	const longest = 32
	var bounded []int
	for i, p := range o.space.Model.Parameters {
		switch coordinates := o.coordinatesOf(i); {
		case p == z:
		case p.Type.Lo.Valid() && len(coordinates) <= longest:
			bounded = append(bounded, coordinates...)
		case len(coordinates) == 1:
			sets = append(sets, coordinates)
		}
	}
	if bounded != nil {
		sets = append(sets, bounded)
	}
	return sets
}

// undoesScaling reports whether one of the sets can undo a scaling of the coordinates z from first to end. If so,
// then whatever z is, the loss's slope along that scaling is one and the same blend of its slopes along the set.
func (o *Objective) undoesScaling(first, end int, sets [][]int) bool {
	rng, x := rand.New(rand.NewPCG(1, 1)), slices.Repeat([]float64{1e-4}, o.Dim())
	var (
		gradients [][]float64
		scaling   []float64
	)
	for range len(sets[len(sets)-1]) + 3 {
		for i := first; i < end; i++ {
			x[i] = 2*rng.Float64() - 1
		}
		grad := make([]float64, len(x))
		o.Gradient(x, grad)
		gradients, scaling = append(gradients, grad), append(scaling, floats.Dot(x[first:end], grad[first:end]))
	}
	// A slope that overflows, or is swamped at one point, would seem a multiple of any other.
	if size := floats.Norm(scaling, 2); !slices.ContainsFunc(scaling, func(slope float64) bool {
		return math.Abs(slope) > 1e-4*size && math.Abs(slope) < 0.9999*size
	}) {
		return false
	}
	return slices.ContainsFunc(sets, func(set []int) bool {
		slopes := make([][]float64, len(set))
		for k, i := range set {
			for _, grad := range gradients {
				slopes[k] = append(slopes[k], grad[i])
			}
		}
		return inSpan(scaling, slopes)
	})
}

// inSpan reports whether v is a blend of the vectors, which it makes orthogonal by Gram-Schmidt.
func inSpan(v []float64, vectors [][]float64) bool {
	rest := slices.Clone(v)
	for k, u := range vectors {
		square := floats.Dot(u, u)
		if square == 0 {
			continue
		}
		for _, w := range append(slices.Clone(vectors[k+1:]), rest) {
			floats.AddScaled(w, -floats.Dot(w, u)/square, u)
		}
	}
	return floats.Norm(rest, 2) < 1e-7*floats.Norm(v, 2)
}
