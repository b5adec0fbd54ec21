package density

import (
	"cmp"
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/mcl-lang/mcl/ad"
	"github.com/mcl-lang/mcl/infer/search"
	"github.com/mcl-lang/mcl/internal/model"
	"github.com/mcl-lang/mcl/stdlib"
)

const (
	mostComponents = 20
	// mostLabelAxes bounds the axes of one length, of which every subset is tried.
	mostLabelAxes = 6
)

// A symmetry is some axes of parameters that count components which the whole density treats alike.
// Each peak then has a copy for each order of the components.
type symmetry struct {
	space      *Space
	components int
	axes       []labelAxis
}

type labelAxis struct {
	parameter *model.Var
	// stride is the distance between the elements of neighbouring components.
	stride int
	// isWithinRows marks an axis that the parameter's type ties together, as that of a simplex.
	isWithinRows bool
}

// findSymmetry returns the largest that a plain space has among its shapes, or nil.
func findSymmetry(s *Space, problem *search.Problem) *symmetry {
	hasMovingBounds := slices.ContainsFunc(s.Model.Parameters, func(p *model.Var) bool {
		return len(p.MovingBounds()) > 0
	})
	if len(s.state.lo) > 0 || hasMovingBounds || !s.Model.HasLikelihood() {
		return nil
	}
	var points [][]float64
	for k := mostComponents; k > 1; k-- {
		axes := axesOfLength(s.Model, k)
		if len(axes) > mostLabelAxes {
			continue
		}
		var best *symmetry
		for subset := 1; subset < 1<<len(axes); subset++ {
			trial := &symmetry{space: s, components: k}
			for i, axis := range axes {
				if subset>>i&1 == 1 {
					trial.axes = append(trial.axes, axis)
				}
			}
			if len(trial.keys(problem)) == 0 || best != nil && len(trial.axes) <= len(best.axes) {
				continue
			}
			if points == nil {
				points = s.genericPoints(2)
			}
			if trial.holdsAt(points...) {
				best = trial
			}
		}
		if best != nil {
			return best
		}
	}
	return nil
}

// axesOfLength lists those along which a parameter can be permuted, and stay in its set.
func axesOfLength(m *model.Model, length int) (axes []labelAxis) {
	for _, p := range m.Parameters {
		shape, outer := p.Shape(), len(p.Shape())-p.Type.Axes()
		free := outer
		if p.Type.Form == stdlib.Simplex || p.Type.Form == stdlib.SumToZero {
			free = len(shape)
		}
		for axis, n := range shape[:free] {
			if n == length && p.Size() > 0 {
				axes = append(axes, labelAxis{p, model.Product(shape[axis+1:]...), axis >= outer})
			}
		}
	}
	return axes
}

// A key is one coordinate of a parameter for each component, by which the components could be put in order.
type key struct {
	parameter *model.Var
	positions []int32
	first     int // the parameter's first coordinate
}

// isElement reports whether each of the coordinates stands for one element, and not for a part of a row.
func (k key) isElement() bool { return k.parameter.Type.Form == stdlib.Elements }

// keys returns those that are elements, whose order is easy to read, or else the others.
func (sym *symmetry) keys(problem *search.Problem) (keys []key) {
	s := sym.space
	for _, axis := range sym.axes {
		p := axis.parameter
		first, _ := s.Range(slices.Index(s.Model.Parameters, p))
		lo, hi := p.Type.Limits()
		own := model.Where(sym.axes, func(other labelAxis) bool { return other.parameter == p })
		if axis.isWithinRows || lo.Rank()+hi.Rank() > 0 || len(own) > 1 || s.charts[p] != nil {
			continue
		}
		size := p.Type.FreeSize(p.Shape())
		stride := axis.stride * size / p.Size()
		for start := range size {
			if start/stride%sym.components > 0 || problem.Axes[first+start].Kind != search.Shape {
				continue
			}
			k := key{parameter: p, first: first}
			for component := range sym.components {
				k.positions = append(k.positions, int32(start+component*stride))
			}
			keys = append(keys, k)
		}
	}
	if slices.ContainsFunc(keys, key.isElement) {
		return model.Where(keys, key.isElement)
	}
	return keys
}

// relabelled returns a point at which each component has the values of another, and the log Jacobian there.
func (sym *symmetry) relabelled(x []float64, from func(component int) int) (_ []float64, logJacobian float64) {
	s := sym.space
	x = slices.Clone(x)
	for i, p := range s.Model.Parameters {
		own, chart := x[s.offsets[i]:s.offsets[i+1]], s.charts.of(p)
		axes := model.Where(sym.axes, func(axis labelAxis) bool { return axis.parameter == p })
		if len(axes) == 0 {
			continue
		}
		value, _ := chart.Constrain(ad.Vector(slices.Clone(own)...), p.Shape())
		for _, axis := range axes {
			value = value.Take(func(at int) int {
				component := at / axis.stride % sym.components
				return at + (from(component)-component)*axis.stride
			}, p.Shape()...)
		}
		free := chart.Unconstrain(value)
		_, terms := chart.Constrain(free, p.Shape())
		copy(own, free.Floats())
		logJacobian += floats.Sum(terms.Floats())
	}
	return x, logJacobian
}

// generators returns the identity, and a swap and a rotation from which all permutations follow.
func (sym *symmetry) generators() []func(int) int {
	swap := func(k int) int { return []int{1, 0, k}[min(k, 2)] }
	return []func(int) int{func(k int) int { return k }, swap, func(k int) int { return (k + 1) % sym.components }}
}

// holdsAt reports whether relabelling leaves the density as it is at each of some points.
func (sym *symmetry) holdsAt(points ...[]float64) bool {
	for _, x := range points {
		var images [][]float64
		var logJacobians []float64
		for _, permutation := range sym.generators() {
			image, logJacobian := sym.relabelled(x, permutation)
			images, logJacobians = append(images, image), append(logJacobians, logJacobian)
		}
		logps, _ := sym.space.evaluate(images)
		floats.Sub(logps, logJacobians)
		if !(slices.Max(logps)-slices.Min(logps) < 1e-6+1e-11*math.Abs(logps[0])) {
			return false
		}
	}
	return true
}

// hasCopies reports whether a summit's copies are peaks of their own. Those of exchangeable parameters
// that share one peak are not, and must keep their equal marginals.
func (sym *symmetry) hasCopies(summit search.Summit) bool {
	points := [][]float64{summit.X}
	for _, permutation := range sym.generators()[1:] {
		midpoint, _ := sym.relabelled(summit.X, permutation)
		floats.Add(midpoint, summit.X)
		floats.Scale(0.5, midpoint)
		points = append(points, midpoint)
	}
	logps, _ := sym.space.evaluate(points)
	return sym.holdsAt(summit.X) && !(slices.Min(logps[1:]) > logps[0]-0.5)
}

// chooseKey returns the first key that tells the components at a summit apart about as well as any.
func chooseKey(keys []key, summit search.Summit) key {
	separations := make([]float64, len(keys))
	for i, k := range keys {
		separations[i] = math.Inf(1)
		for j, a := range k.positions {
			for _, b := range k.positions[:j] {
				one, other := k.first+int(a), k.first+int(b)
				gap := math.Abs(summit.X[one]-summit.X[other]) / math.Hypot(summit.Spreads[one], summit.Spreads[other])
				separations[i] = min(separations[i], gap)
			}
		}
	}
	best := slices.Max(separations)
	return keys[slices.IndexFunc(separations, func(own float64) bool { return !(own < best/2) })]
}

// ordering returns the chart that keeps the key rising, or in the order of any values that are given for it.
func (k key) ordering(given model.Point) chart {
	p, rising := k.parameter, slices.Clone(k.positions)
	if values, ok := given[p.Name]; ok {
		free := p.Type.Unconstrain(ad.Vector(values.Values...).Reshape(p.Shape()...)).Floats()
		slices.SortStableFunc(rising, func(a, b int32) int { return cmp.Compare(free[a], free[b]) })
	}
	if !k.isElement() {
		return rowOrdering{p.Type, newOrdering(stdlib.Constraint{}, p.Type.FreeSize(p.Shape()), rising)}
	}
	lo, hi := p.Type.Limits()
	return newOrdering(stdlib.Constraint{Lo: lo, Hi: hi}, p.Size(), rising)
}
