package density

import (
	"math/rand/v2"

	"github.com/mcl-lang/mcl/ad"
)

// genericPoints returns some that are near the origin, and at which nothing is equal by chance.
func (s *Space) genericPoints(n int) [][]float64 {
	rng, points := rand.New(rand.NewPCG(1, 1)), make([][]float64, n)
	for k := range points {
		for range s.dim {
			points[k] = append(points[k], 2*rng.Float64()-1)
		}
	}
	return points
}

// evaluate returns the log density and its gradient at up to [ad.Lanes] points, with each discrete value at its least.
func (s *Space) evaluate(points [][]float64) (logps []float64, grads [][]float64) {
	t := s.newTarget(s.state.lo)
	x, logps, grad := make([]float64, s.dim*ad.Lanes), make([]float64, ad.Lanes), make([]float64, s.dim*ad.Lanes)
	for i := range x {
		x[i] = points[i%ad.Lanes%len(points)][i/ad.Lanes]
	}
	t.Eval(x, logps, grad)
	for l := range points {
		grads = append(grads, lane(grad, l))
	}
	return logps[:len(points)], grads
}
