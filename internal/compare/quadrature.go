package compare

import (
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/integrate/quad"
	"gonum.org/v1/gonum/stat/combin"

	"github.com/mcl-lang/mcl/ad"
	"github.com/mcl-lang/mcl/internal/model"
)

// A grid integrates a function that is near a standard normal density, but for a constant factor.
type grid struct {
	nodes   [][]float64
	weights []float64
}

// grids returns those that are worth trying in so many dimensions, from the coarsest.
func grids(dim int) (all []grid) {
	const mostPoints = 1000
	for _, size := range []int{1, 3, 5, 9, 15} {
		if math.Pow(float64(size), float64(dim)) <= mostPoints {
			all = append(all, hermiteGrid(size, dim))
		}
	}
	if dim == 1 {
		all = append(all, sinhGrid(0.4), sinhGrid(0.2), sinhGrid(0.1))
	}
	return all
}

// sinhGrid is the trapezoid rule for x = sinh t, which reaches far into heavy tails.
func sinhGrid(step float64) (g grid) {
	const reach = 8
	for t := -reach + step/2; t < reach; t += step {
		g.nodes, g.weights = append(g.nodes, []float64{math.Sinh(t)}), append(g.weights, step*math.Cosh(t))
	}
	return g
}

func hermiteGrid(size, dim int) (g grid) {
	x, w := make([]float64, size), make([]float64, size)
	quad.Hermite{}.FixedLocations(x, w, math.Inf(-1), math.Inf(1))
	for _, index := range combin.Cartesian(slices.Repeat([]int{size}, dim)) {
		node, weight := make([]float64, dim), 1.0
		for j, i := range index {
			node[j] = math.Sqrt2 * x[i]
			weight *= w[i] * math.Exp(x[i]*x[i])
		}
		g.nodes, g.weights = append(g.nodes, node), append(g.weights, weight)
	}
	return g
}

// An integral is many small ones, side by side, by adaptive quadrature: the grid of each is moved to its mode, and
// scaled by its curvature there (Liu and Pierce 1994).
type integral struct {
	dim int
	// newton takes the point and the effects. It gives the heights, the steps, the rises that those promise, the
	// Cholesky factors of the curvatures, and the logs of their determinants.
	newton *ad.Program
	// node takes the point, the modes, their factors and their heights, and a node. It gives the densities there.
	node *ad.Program
}

// A triangle is the lower part of a small matrix for each integral, with a vector over the integrals as each entry.
type triangle [][]ad.Value

// newIntegral takes log densities, each of which reads its own elements of u: those that are a multiple of their
// number apart.
func newIntegral(heights, point, u ad.Value) *integral {
	n := heights.Size()
	dim := u.Size() / n
	axes := func(x ad.Value) (parts []ad.Value) {
		for offset := 0; offset < x.Size(); offset += n {
			parts = append(parts, x.Part(offset, n))
		}
		return parts
	}
	slopes, curvature := axes(ad.Gradient(heights, u)[0]), make(triangle, dim)
	for i, slope := range slopes {
		curvature[i] = axes(ad.Gradient(slope, u)[0].Neg())[:i+1]
	}
	factor := curvature.cholesky()
	whitened, rise, logDet := factor.solve(slopes), ad.Scalar(0), ad.Scalar(0)
	for i, w := range whitened {
		rise, logDet = rise.Add(w.Square().Scale(0.5)), logDet.Add(factor[i][i].Log())
	}
	entries := ad.Concat(slices.Concat(factor...)...)
	outputs := []ad.Value{heights, ad.Concat(factor.solveTransposed(whitened)...), rise, entries, logDet}

	mode, given, peak, z := ad.Input(u.Size()), ad.Input(entries.Size()), ad.Input(n), ad.Input(dim)
	stored, node := make(triangle, dim), make([]ad.Value, dim)
	for i := range stored {
		stored[i], node[i] = axes(given)[i*(i+1)/2:][:i+1], z.Part(i)
	}
	moved := mode.Add(ad.Concat(stored.solveTransposed(node)...))
	density := ad.Substitute([]ad.Value{heights}, []ad.Value{u}, []ad.Value{moved})[0].Sub(peak).Exp()
	density = ad.Where(model.IsNaN(density), ad.Scalar(0), density) // a far node may overflow
	return &integral{
		dim:    dim,
		newton: ad.Compile(ad.Lanes, []ad.Value{point, u}, outputs),
		node:   ad.Compile(ad.Lanes, []ad.Value{point, mode, given, peak, z}, []ad.Value{density}),
	}
}

// cholesky takes each pivot by its size, so that Newton's step leads uphill where a density is not concave.
func (a triangle) cholesky() triangle {
	l := make(triangle, len(a))
	for i, row := range a {
		l[i] = l[:i].solve(row[:i])
		pivot := row[i]
		for _, x := range l[i] {
			pivot = pivot.Sub(x.Square())
		}
		l[i] = append(l[i], pivot.Abs().Sqrt())
	}
	return l
}

func (a triangle) solve(b []ad.Value) []ad.Value {
	x := slices.Clone(b)
	for i := range x {
		for j := range i {
			x[i] = x[i].Sub(a[i][j].Mul(x[j]))
		}
		x[i] = x[i].Div(a[i][i])
	}
	return x
}

func (a triangle) solveTransposed(b []ad.Value) []ad.Value {
	x := slices.Clone(b)
	for i := range slices.Backward(x) {
		for j := i + 1; j < len(x); j++ {
			x[i] = x[i].Sub(a[j][i].Mul(x[j]))
		}
		x[i] = x[i].Div(a[i][i])
	}
	return x
}

// An integrator is an integral with memory to work in. It serves one goroutine.
type integrator struct {
	newton, node *ad.Machine
	// mode is the highest point so far, with its height, and step leads from there to the next to be tried.
	mode, height, step []float64
	found              []bool
	logIntegral        []float64
}

func (in *integral) newIntegrator() *integrator {
	newton := in.newton.NewMachine()
	all, n := len(newton.Input(1)), len(newton.Output(0))
	return &integrator{
		newton: newton, node: in.node.NewMachine(), found: make([]bool, n), logIntegral: make([]float64, n),
		mode: make([]float64, all), height: make([]float64, n), step: make([]float64, all),
	}
}

// logIntegrals returns that of each density in each lane, or NaN where no mode is found. The result is valid until the
// next call.
func (t *integrator) logIntegrals(point, start []float64, g grid) []float64 {
	t.climb(point, start)
	for i, input := range [][]float64{point, t.mode, t.newton.Output(3), t.height} {
		copy(t.node.Input(i), input)
	}
	total := t.logIntegral
	clear(total)
	for k, node := range g.nodes {
		ad.Spread(t.node.Input(4), node)
		t.node.Run()
		floats.AddScaled(total, g.weights[k], t.node.Output(0))
	}
	for k, logDet := range t.newton.Output(4) {
		total[k] = t.height[k] - logDet + math.Log(total[k])
		if !t.found[k] {
			total[k] = nan
		}
	}
	return total
}

// climb finds the modes by Newton's method, and halves any step that leads downhill. Its last run is at those modes.
func (t *integrator) climb(point, start []float64) {
	const mostSteps, leastRise = 50, 1e-5
	copy(t.newton.Input(0), point)
	trial, n := t.newton.Input(1), len(t.height)
	copy(trial, start)
	clear(t.found)
	for round := 0; round < mostSteps && slices.Contains(t.found, false); round++ {
		t.newton.Run()
		heights, steps, rises := t.newton.Output(0), t.newton.Output(1), t.newton.Output(2)
		for k, height := range heights {
			if t.found[k] {
				continue
			}
			isHigher := round == 0 || height >= t.height[k]
			if isHigher {
				t.height[k], t.found[k] = height, rises[k] < leastRise
			}
			for j := k; j < len(trial); j += n {
				t.step[j] /= 2
				if isHigher {
					t.mode[j], t.step[j] = trial[j], steps[j]
				}
				if !t.found[k] {
					trial[j] = t.mode[j] + t.step[j]
				}
			}
		}
	}
}
