package infer

import (
	"math"
	"slices"
	"sync/atomic"

	"github.com/mcl-lang/mcl/diagnostic"
	"github.com/mcl-lang/mcl/internal/vec"
)

// A Discrete is a target whose density also depends on some whole numbers, its sites.
// After each transition of the coordinates, a sweep updates every site given all else.
type Discrete interface {
	// State returns the memory, laid out like x, from which the target's methods read the sites.
	State() []float64
	// Support returns the values that a site may take: lo, lo+step, ..., hi. The ends may be infinite.
	Support(site int) (lo, hi, step float64)
	// Initial returns the value that a site starts from, or NaN for a random one.
	Initial(site int) float64
	// Groups divides the sites into groups whose members are independent, given all else.
	Groups() [][]int
	// Conditionals computes, for each of some sites of one group, the part of the log density that
	// depends on it. In place of -Inf it gives -1e100, or a multiple that counts the faults.
	Conditionals(x []float64, sites []int, logp []float64)
}

// impossible is above every such stand-in for a density of zero.
const impossible = -1e99

// A move is what a sweep does for one pack: lane l belongs to chains[l], and x holds their coordinates.
type move struct {
	*sweeper
	chains []*chain
	x      []float64
}

// A sweeper updates the sites of the chains that one worker runs.
type sweeper struct {
	Discrete
	state []float64
	// Each group is divided into the sites with few values and those with many.
	few, many [][]int
	logps     [mostEnumerated][]float64
	before    []float64
}

// newSweeper returns nil unless the target is a Discrete.
func newSweeper(target Target) *sweeper {
	discrete, ok := target.(Discrete)
	if !ok {
		return nil
	}
	s := &sweeper{Discrete: discrete, state: discrete.State()}
	for _, group := range s.Groups() {
		hasFew := func(site int) bool { return s.count(site) <= mostEnumerated }
		hasMany := func(site int) bool { return !hasFew(site) }
		s.few = append(s.few, slices.DeleteFunc(slices.Clone(group), hasMany))
		s.many = append(s.many, slices.DeleteFunc(slices.Clone(group), hasFew))
	}
	return s
}

func (s *sweeper) count(site int) float64 {
	lo, hi, step := s.Support(site)
	return (hi-lo)/step + 1
}

// held returns the target's memory for sites, if it has any.
func (s *sweeper) held() []float64 {
	if s == nil {
		return nil
	}
	return s.state
}

func (s *sweeper) sites() int { return len(s.held()) / Lanes }

// hold gives the target the sites of up to eight points, if it has any. Other lanes repeat the first.
func (s *sweeper) hold(n int, state func(l int) []float64) {
	for l := 0; l < Lanes && s.sites() > 0; l++ {
		setLane(s.state, l, state(l%n))
	}
}

func (s *sweeper) holdChains(chains []*chain) {
	s.hold(min(len(chains), Lanes), func(l int) []float64 { return chains[l].state })
}

// sweep updates every site of the chains for which moves is true.
func (s *sweeper) sweep(chains []*chain, x []float64, moves func(l int) bool, stop *atomic.Bool) {
	s.holdChains(chains)
	m := move{s, chains, x}
	for i := 0; i < len(s.few) && !stop.Load(); i++ {
		m.enumerate(s.few[i])
		m.jump(s.many[i])
	}
	for l, c := range chains {
		if moves(l) {
			getLane(c.state, s.state, l)
		}
	}
}

// scatter gives a chain random sites, which spread further with each try, and holds them.
func (s *sweeper) scatter(c *chain, try int) {
	if s == nil {
		return
	}
	if c.state == nil {
		c.state = make([]float64, s.sites())
	}
	reach := math.Ldexp(4, try/2)
	for site := range c.state {
		lo, hi, step := s.Support(site)
		if !vec.Finite(hi - lo) {
			lo, hi = max(lo, min(hi, 0)-reach), min(hi, max(lo, 0)+reach)
		}
		c.state[site] = s.Initial(site)
		if math.IsNaN(c.state[site]) {
			c.state[site] = lo + step*math.Floor(c.rng.Float64()*((hi-lo)/step+1))
		}
	}
	s.holdChains([]*chain{c})
}

// enter holds the sites of a pack that is looking for starts. Random sites seldom meet
// many constraints at once, so after a failure some sweeps lead them into the support.
func (s *sweeper) enter(pack []*chain, x []float64, valid []bool, try int, stop *atomic.Bool) {
	for i := 0; i < min(try, 8) && s.sites() > 0; i++ {
		s.sweep(pack, x, func(l int) bool { return !valid[l] }, stop)
	}
	for _, c := range pack {
		c.mobile = false
	}
	s.holdChains(pack)
}

// driveSweeping is drive for a Discrete target. A sweep costs the same for
// one lane as for all, so here the chains wait for each other's transitions.
func (w *worker) driveSweeping(pack []*chain, first int, j job, set *chainSet) {
	var moving []*chain
	var numbers []int
	var points []*point
	due := make(single, Lanes)
	for !set.stop.Load() {
		moving, numbers, points = moving[:0], numbers[:0], points[:0]
		for l, c := range pack {
			if j.allows(first + l) {
				due[len(moving)], c.last = w.dim > 0, transition{acceptance: 1}
				moving, numbers = append(moving, c), append(numbers, first+l)
			}
		}
		if !slices.ContainsFunc(numbers, j.wants) {
			return
		}
		w.drive(moving, 0, due, &set.stop)
		if set.stop.Load() {
			return
		}
		w.loadPoints(len(moving), func(l int) []float64 { return moving[l].at.y })
		w.sweeper.sweep(moving, w.x, func(int) bool { return true }, &set.stop)
		for _, c := range moving {
			c.at.energy += c.at.logp
			points = append(points, c.at)
		}
		w.evaluate(points)
		for l, c := range moving {
			c.at.energy -= c.at.logp
			c.gradients++
			j.drew(w, numbers[l])
		}
	}
}

// settleSites runs ever longer rounds until the log density has stopped rising, so that no metric is
// fitted while the sites are on their way. Without coordinates it is the whole warm-up.
func (w *warmup) settleSites() {
	limit, previous := w.limit/4, math.Inf(-1)
	if w.set.dim == 0 {
		limit = w.limit
	}
	w.set.setMaxDepth(roughDepth)
	for length := 8; w.draws < limit && w.round(min(length, limit-w.draws), arrivalGain); length = min(2*length, 256) {
		level := median(w.last.meanLogps())
		if level-previous < 0.1*(1+w.spread()) && (w.set.dim > 0 || w.mayEndEarly()) {
			return
		}
		previous = level
	}
}

// frozenReport tells the user if the chains could never have left their starts, which their draws do not show.
func (set *chainSet) frozenReport() diagnostic.List {
	mobile := slices.ContainsFunc(set.chains, func(c *chain) bool { return c.mobile })
	if set.workers[0].sweeper.sites() == 0 || mobile {
		return nil
	}
	return diagnostic.List{diagnostic.Fault(diagnostic.FrozenDiscrete,
		"no discrete value can change while the others stay as they are, so the chains cannot move: "+
			"write the model without a constraint that ties them together")}
}
