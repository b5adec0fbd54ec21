package fit

import (
	"math"
	"math/rand/v2"
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/mcl-lang/mcl/ad"
	"github.com/mcl-lang/mcl/internal/density"
	"github.com/mcl-lang/mcl/internal/model"
)

// addScaled finds the effects that are written as tau * z, with a fixed prior on z. Whether that product is of
// numbers, by a Cholesky factor or inside a recurrence, the likelihood cannot tell tau from the spread of z.
func (r *roles) addScaled(s *density.Space) {
	var gradient *ad.Machine
	for i, z := range s.Model.Parameters {
		if r.isEffect(z) || !z.IsLinear() || z.Size() < 2 || !s.Model.HasDensityFor(z) {
			continue
		}
		scales := possibleScales(s, z)
		if len(scales) == 0 {
			continue
		}
		if gradient == nil {
			// The prior of another effect may be all that reads z.
			terms := model.Where(s.Model.Sites, func(t *model.Site) bool {
				return t.InLikelihood() || r.isEffect(t.Parameter())
			})
			total := s.Free(model.Joined(terms))[0]
			gradient = ad.Compile(1, []ad.Value{s.Coordinates()}, ad.Gradient(total, s.Coordinates())).NewMachine()
		}
		first, end := s.Range(i)
		if set := undoesScaling(gradient, first, end, scales); set != nil {
			r.effects, r.scales = append(r.effects, z), append(r.scales, set...)
		}
	}
}

// possibleScales lists sets of coordinates that might scale z: each real number alone, and the short bounded
// parameters together.
func possibleScales(s *density.Space, z *model.Var) (sets [][]int) {
	const longest = 32
	var bounded []int
	for i, p := range s.Model.Parameters {
		switch coordinates := coordinatesOf(s, i); {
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

// undoesScaling returns any one of the sets that can undo a scaling of the coordinates z from first to end.
// Then whatever z is, the slope along that scaling is one and the same blend of its slopes along the set.
func undoesScaling(gradient *ad.Machine, first, end int, sets [][]int) []int {
	rng, x := rand.New(rand.NewPCG(1, 1)), gradient.Input(0)
	ad.Spread(x, []float64{1e-4})
	var (
		gradients [][]float64
		scaling   []float64
	)
	for range len(sets[len(sets)-1]) + 3 {
		for i := first; i < end; i++ {
			x[i] = 2*rng.Float64() - 1
		}
		gradient.Run()
		grad := slices.Clone(gradient.Output(0))
		gradients, scaling = append(gradients, grad), append(scaling, floats.Dot(x[first:end], grad[first:end]))
	}
	// A slope that overflows, or is swamped at one point, would seem a multiple of any other.
	if size := floats.Norm(scaling, 2); !slices.ContainsFunc(scaling, func(slope float64) bool {
		return math.Abs(slope) > 1e-4*size && math.Abs(slope) < 0.9999*size
	}) {
		return nil
	}
	for _, set := range sets {
		slopes := make([][]float64, len(set))
		for k, i := range set {
			for _, grad := range gradients {
				slopes[k] = append(slopes[k], grad[i])
			}
		}
		if inSpan(scaling, slopes) {
			return set
		}
	}
	return nil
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
