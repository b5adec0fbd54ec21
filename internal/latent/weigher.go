package latent

import (
	"math"
	"slices"
	"sync"

	"gonum.org/v1/gonum/floats"

	"github.com/mcl-lang/mcl/ad"
)

// A rule stands for the integral of each group of effects by a weighted sum over points mode + R z.
// The points come in batches of eight.
type rule interface {
	batches() int
	// fill sets a block of z for each effect, and a block of log weights for each group. The weights are those under
	// which a density of exp(-z²/2) sums to 1.
	fill(batch int, z, logWeights []float64)
}

// A weigher evaluates the log density of each group of effects, at eight points at once.
type weigher struct {
	Integrand
	finder *modeFinder
	root   Root
	// groupOf has the group of each z, and sizes the number in each group. The last may be empty: it has the terms
	// that read no effect.
	groupOf []int32
	sizes   []int
	byGroup ad.Value
	// work estimates the nanoseconds that a batch takes.
	work float64

	colour, density, pull, pullRoot *ad.Machine
	forces                          func() forces
	// These are of the last call of logSum.
	mode, logSums []float64
}

func newWeigher(in Integrand, h *Hessian, finder *modeFinder) *weigher {
	w := &weigher{Integrand: in, finder: finder, root: h.Root(ad.Scalar(ridge)).given()}
	groups := h.groups()
	if w.byGroup = sumByGroup(in, groups); !w.byGroup.Valid() {
		w.byGroup = ad.Total(in.Terms...).Reshape(1)
		clear(groups)
	}
	// A point far out may lie outside the support.
	w.byGroup = ad.Where(w.byGroup.Equal(w.byGroup), w.byGroup, ad.Scalar(math.Inf(-1)))
	w.groupOf, w.sizes = make([]int32, len(groups)), make([]int, w.byGroup.Size())
	for i, group := range groups {
		w.groupOf[h.nodes.Places()[i]] = group
		w.sizes[group]++
	}
	z, adjoint, offsets := ad.Input(len(groups), ad.Lanes), ad.Input(len(groups), ad.Lanes), ad.Input(len(w.sizes))
	moves := w.root.Colour(z)
	w.colour = w.machine(1, append([]ad.Value{z}, w.root.parts()...), moves)
	w.pullRoot = w.machine(1, append([]ad.Value{z, adjoint}, w.root.parts()...),
		ad.Gradient(moves.MulZ(adjoint), w.root.parts()...)...)
	density := ad.Compile(ad.Lanes, []ad.Value{in.Theta, in.Effects}, []ad.Value{w.byGroup})
	w.density, w.work = density.NewMachine(), density.Work()+20*float64(h.nodes.Size())
	w.density.SetThreads(in.Threads)
	w.pull = w.machine(ad.Lanes, []ad.Value{in.Theta, in.Effects, offsets},
		ad.Gradient(w.byGroup.Add(offsets).Exp(), in.Theta, in.Effects)...)
	w.forces = sync.OnceValue(w.newForces)
	return w
}

// sumByGroup returns the log density of each group, and then that of the rest. It returns no value if there is just
// one group, or if some term cannot be divided among them.
func sumByGroup(in Integrand, groups []int32) (sums ad.Value) {
	count := int(slices.Max(groups)) + 1
	if count == 1 {
		return sums
	}
	d := ad.NewGroupDependence(in.Terms, in.Effects, groups)
	total := ad.Scalar(0).Broadcast(count + 1)
	var short []ad.Value
	var ofShort []int32
	for _, term := range in.Terms {
		for _, summand := range d.Summands(term) {
			owners := make([]int32, len(summand.Reads))
			for i, set := range summand.Reads {
				group, isOne := d.Only(set)
				if set == ad.Nothing {
					group = count
				} else if !isOne {
					return sums
				}
				owners[i] = int32(group)
			}
			if len(owners) < count {
				short, ofShort = append(short, summand.Value), append(ofShort, owners...)
			} else {
				total = total.Add(summand.Scatter(owners, count+1))
			}
		}
	}
	return total.Add(ad.Concat(short...).Scatter(ofShort, count+1))
}

// centre readies the weigher for points around a mode, which the finder has just found.
func (w *weigher) centre(theta, mode []float64) {
	w.mode = mode
	w.finder.lendRoot(w.colour, 1)
	ad.Spread(w.density.Input(0), theta)
}

// place sets u to the points that z stands for.
func (w *weigher) place(u, z []float64) {
	copy(w.colour.Input(0), z)
	w.colour.Run()
	for i, move := range w.colour.Output(0) {
		u[i] = w.mode[i/ad.Lanes] + move
	}
}

// logSum returns the log of a rule's sum, over all groups.
func (w *weigher) logSum(r rule, theta, mode []float64) float64 {
	w.centre(theta, mode)
	z, logTerms := w.colour.Input(0), make([]float64, len(w.sizes)*ad.Lanes)
	greatest, sums := slices.Repeat([]float64{-math.MaxFloat64}, len(w.sizes)), make([]float64, len(w.sizes))
	for batch := range r.batches() {
		r.fill(batch, z, logTerms)
		w.place(w.density.Input(1), z)
		w.density.Run()
		floats.Add(logTerms, w.density.Output(0))
		for group := range sums {
			own := logTerms[group*ad.Lanes:][:ad.Lanes]
			if top := slices.Max(own); top > greatest[group] {
				sums[group], greatest[group] = sums[group]*math.Exp(greatest[group]-top), top
			}
			for _, logTerm := range own {
				sums[group] += math.Exp(logTerm - greatest[group])
			}
		}
	}
	w.logSums = greatest
	for group, sum := range sums {
		w.logSums[group] += math.Log(sum)
	}
	return floats.SumCompensated(w.logSums)
}

// adjoints are derivatives by θ, by the mode, and by each part of the root.
type adjoints struct {
	theta, mode []float64
	root        [][]float64
}

// subtractGradient subtracts that of the last logSum.
func (w *weigher) subtractGradient(r rule, of adjoints) {
	subtractLanes := func(from, blocks []float64) {
		for i, x := range blocks {
			from[i/ad.Lanes] -= x
		}
	}
	w.finder.lendRoot(w.pullRoot, 2)
	copy(w.pull.Input(0), w.density.Input(0))
	z, offsets := w.pullRoot.Input(0), w.pull.Input(2)
	for batch := range r.batches() {
		r.fill(batch, z, offsets)
		for i := range offsets {
			offsets[i] -= w.logSums[i/ad.Lanes]
		}
		w.place(w.pull.Input(1), z)
		w.pull.Run()
		subtractLanes(of.theta, w.pull.Output(0))
		subtractLanes(of.mode, w.pull.Output(1))
		copy(w.pullRoot.Input(1), w.pull.Output(1))
		w.pullRoot.Run()
		for i, part := range of.root {
			floats.Sub(part, w.pullRoot.Output(i))
		}
	}
}
