package infer

import (
	"math"
	"math/rand/v2"

	"github.com/mcl-lang/mcl/internal/vec"
)

// divergence is the rise in energy at which a trajectory has left the true path for good.
const divergence = 1000

// A point is a place in phase space, in whitened coordinates padded with zeros to whole blocks.
type point struct {
	y, p, g []float64 // position, momentum, gradient of the log density
	logp    float64
	energy  float64
	holders int
	owner   *chain
}

// A kernel is a chain's way of making one transition, a gradient at a time.
type kernel interface {
	// begin starts from c.at, and returns the first point to evaluate.
	begin(c *chain) *point
	// advance takes that point with its gradient. It returns the next one, or
	// nil when it has moved the chain and filled in c.last.
	advance(c *chain, evaluated *point) *point
}

// A transition is what happened on the way to a draw.
type transition struct {
	acceptance float64
	steps      int
	divergent  bool
	walled     bool // it ended at a density of zero
	retried    bool // it needed shorter steps
}

// A chain is one Markov chain. It has its own random stream, so scheduling cannot change it.
type chain struct {
	dim    int
	rng    *rand.Rand
	source *rand.PCG // of rng
	kernel kernel
	dynamics

	at      *point
	pending *point // awaits its gradient, if a transition is under way
	last    transition
	spare   []*point

	// state holds the sites of a Discrete target, and mobile says that one of them has had a choice.
	state  []float64
	mobile bool

	gradients int
	// outside is the latest point, in the target's coordinates, at which the density was not finite.
	outside []float64
	// origin is kept only for a checkpoint.
	origin *origin
}

// dynamics is the part of a chain that warm-up tunes.
type dynamics struct {
	step float64
	// split makes the integrator solve the standard normal exactly.
	split bool
	// maxDepth bounds a trajectory to 2^maxDepth steps.
	maxDepth int
}

// newPoint returns a point with one holder. Points are recycled, so that sampling allocates nothing.
func (c *chain) newPoint() *point {
	if len(c.spare) == 0 {
		n := vec.Padded(c.dim)
		memory := vec.Aligned(3 * n)
		return &point{y: memory[:n], p: memory[n : 2*n], g: memory[2*n:], holders: 1, owner: c}
	}
	p := c.spare[len(c.spare)-1]
	c.spare, p.holders = c.spare[:len(c.spare)-1], 1
	return p
}

func (p *point) held() *point {
	p.holders++
	return p
}

func (c *chain) release(p *point) {
	p.holders--
	if p.holders == 0 {
		c.spare = append(c.spare, p)
	}
}

// replace makes a slot hold p in place of what it held.
func (c *chain) replace(slot **point, p *point) {
	p.held()
	if *slot != nil {
		c.release(*slot)
	}
	*slot = p
}

func (c *chain) start() {
	if c.origin != nil {
		c.origin.mark(c)
	}
	c.last = transition{}
	c.pending = c.kernel.begin(c)
}

// normals fills x, but for its padding, with standard normals, and returns the sum of their squares.
func (c *chain) normals(x []float64) (squares float64) {
	for i := range x[:c.dim] {
		x[i] = c.rng.NormFloat64()
		squares += x[i] * x[i]
	}
	return squares
}

// refresh draws a new momentum.
func (c *chain) refresh() { c.at.energy = c.normals(c.at.p)/2 - c.at.logp }

// accepts makes the Metropolis test of a rise in energy, and records its probability.
func (c *chain) accepts(rise float64) bool {
	c.last.acceptance = 0
	if rise < math.Inf(1) {
		c.last.acceptance = math.Exp(min(-rise, 0))
	}
	return c.rng.Float64() < c.last.acceptance
}

// An integrator takes steps of one length, which is negative to go back in time.
// Plain, it is the leapfrog. Split, it rotates exactly as a standard normal would
// and kicks by the rest of the force (Shahbaba et al. 2014), so that a well
// whitened posterior can be crossed in a step or two.
type integrator struct {
	drift        [6]float64 // takes (y, p, g) through the first kick and the drift
	kickG, kickY float64
}

func newIntegrator(h float64, split bool) integrator {
	k := h / 2
	if !split {
		return integrator{drift: [6]float64{1, h, h * k, 0, 1, k}, kickG: k}
	}
	sin, cos := math.Sincos(h)
	return integrator{[6]float64{cos + sin*k, sin, sin * k, cos*k - sin, cos, cos * k}, k, k}
}

func (in integrator) reversed() integrator {
	d := in.drift
	return integrator{[6]float64{d[0], -d[1], d[2], -d[3], d[4], -d[5]}, -in.kickG, -in.kickY}
}

// leave sets to where a step from a point arrives, with half of its kick still to come.
func (in *integrator) leave(to, from *point) *point {
	vec.Mix(to.y, to.p, &in.drift, from.y, from.p, from.g)
	return to
}

// arrive finishes the step once the gradient is known. An energy that is not finite becomes +Inf.
func (in *integrator) arrive(p *point) {
	p.energy = vec.Kick(p.p, in.kickG, p.g, in.kickY, p.y)/2 - p.logp
	if !vec.Finite(p.energy) {
		p.energy = math.Inf(1)
	}
}
