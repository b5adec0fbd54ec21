// Package temper gives each region of a density its share, where local moves would not join them.
//
// [Fit] takes a mixture of Student t distributions from rough approximations of the regions to the density itself,
// along a tempered path of sequential Monte Carlo (Del Moral, Doucet and Jasra 2006; Cappé et al. 2008).
// A [Walker] then uses the mixture in a Markov chain that is exact, however good or bad the fit.
package temper

import (
	"math"
	"math/rand/v2"
	"slices"
	"sync"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"
)

// A Mixture is a proper density that is easy to draw from. It is safe for concurrent use.
type Mixture struct {
	components []*component
	// weights add up to 1.
	weights []float64
	packing *packing
	// walkers has those that are not in use.
	walkers sync.Pool
}

// A component is a multivariate t distribution.
type component struct {
	centre []float64
	// root is the lower Cholesky factor of its scale matrix, by rows.
	root    [][]float64
	freedom int
	logPeak float64
	// step is that of local moves, in its own units.
	step float64
}

// usualFreedom returns the degrees of freedom. With fixed ones, ever fewer draws would hit a normal's typical set.
func usualFreedom(dim int) int { return 5 + dim/2 }

// newComponent returns nil unless the scale is positive definite.
func newComponent(centre []float64, scale *mat.SymDense, freedom int, step float64) *component {
	var cholesky mat.Cholesky
	if !cholesky.Factorize(scale) {
		return nil
	}
	c := &component{centre: centre, freedom: freedom, step: step}
	dim, nu := float64(len(centre)), float64(freedom)
	above, _ := math.Lgamma((nu + dim) / 2)
	below, _ := math.Lgamma(nu / 2)
	c.logPeak = above - below - dim/2*math.Log(nu*math.Pi) - cholesky.LogDet()/2
	for i := range centre {
		c.root = append(c.root, mat.Col(nil, i, cholesky.RawU())[:i+1])
	}
	if sum := c.logPeak + floats.Sum(centre); math.IsNaN(sum) || math.IsInf(sum, 0) {
		return nil
	}
	return c
}

// solve sets z to an offset in the component's own units. They may share their memory.
func (c *component) solve(z, offset []float64) {
	for i, row := range c.root {
		rest := offset[i]
		for j, entry := range row[:i] {
			rest -= entry * z[j]
		}
		z[i] = rest / row[i]
	}
}

// whiten sets z to a point in those units, and returns its squared length.
func (c *component) whiten(z, x []float64) float64 {
	c.solve(z, floats.SubTo(z, x, c.centre))
	return floats.Dot(z, z)
}

// stretch adds to x a multiple of z, which is in the component's units.
func (c *component) stretch(x []float64, factor float64, z []float64) {
	for i, row := range c.root {
		x[i] += factor * floats.Dot(row, z[:i+1])
	}
}

// pull adds to z a multiple of a gradient, in the component's units.
func (c *component) pull(z []float64, factor float64, grad []float64) {
	for i, row := range c.root {
		floats.AddScaled(z[:i+1], factor*grad[i], row)
	}
}

func (c *component) draw(x, work []float64, rng *rand.Rand) {
	nu, chiSquare := c.freedom, 0.0
	for range nu {
		z := rng.NormFloat64()
		chiSquare += z * z
	}
	for i := range c.centre {
		work[i] = rng.NormFloat64()
	}
	copy(x, c.centre)
	c.stretch(x, math.Sqrt(float64(nu)/chiSquare), work)
}

// scale returns the matrix that the component was made from.
func (c *component) scale() *mat.SymDense {
	scale := mat.NewSymDense(len(c.centre), nil)
	for i, row := range c.root {
		for j, other := range c.root[:i+1] {
			scale.SetSym(j, i, floats.Dot(row[:j+1], other))
		}
	}
	return scale
}

func newMixture(components []*component, weights []float64) *Mixture {
	m := &Mixture{components: components, weights: slices.Clone(weights)}
	floats.Scale(1/floats.Sum(weights), m.weights)
	m.packing = pack(components, m.weights)
	m.walkers.New = func() any { return m.NewWalker() }
	return m
}

// Size returns the number of components.
func (m *Mixture) Size() int { return len(m.components) }

func (m *Mixture) dim() int { return len(m.components[0].centre) }

// borrow lends a walker for the time of a call.
func (m *Mixture) borrow(use func(w *Walker)) {
	w := m.walkers.Get().(*Walker)
	use(w)
	m.walkers.Put(w)
}

// Draw fills x with a draw.
func (m *Mixture) Draw(x []float64, rng *rand.Rand) {
	m.borrow(func(w *Walker) { m.components[pick(m.weights, rng)].draw(x, w.work, rng) })
}

// LogDensity returns that at a point.
func (m *Mixture) LogDensity(x []float64) (logQ float64) {
	m.borrow(func(w *Walker) { logQ = w.gauge.apportion(w.shares, x) })
	return logQ
}

// normalise turns logs of weights into shares, and returns the log of their sum.
func normalise(logs []float64) (logSum float64) {
	high, sum := floats.Max(logs), 0.0
	for k, log := range logs {
		logs[k] = 0
		if log > high-40 {
			logs[k] = math.Exp(log - high)
		}
		sum += logs[k]
	}
	if sum > 0 {
		floats.Scale(1/sum, logs)
	}
	return high + math.Log(sum)
}

// pick returns a position, with the given probabilities.
func pick(shares []float64, rng *rand.Rand) int {
	left := rng.Float64()
	for k, share := range shares {
		if left -= share; left < 0 {
			return k
		}
	}
	return floats.MaxIdx(shares)
}
