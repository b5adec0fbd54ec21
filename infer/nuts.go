package infer

import (
	"math"

	"github.com/mcl-lang/mcl/internal/vec"
)

// nuts is the multinomial no-U-turn sampler (Hoffman and Gelman 2014; Betancourt
// 2017), with the recursion replaced by a stack, so that it can stop at each leaf.
type nuts struct {
	steps     [2]integrator // back and forth in time
	ends      [2]*point     // of the trajectory
	direction int           // the end that is being extended
	energy    float64       // at the start
	depth     int

	// The subtree that is being built has leaves so far, in blocks of falling powers of two.
	leaves    int
	blocks    []block
	candidate *point

	// Weights are exp(energy - H - offset), where the offset keeps them from overflowing.
	total, subtotal, offset float64
}

func newNUTS(tuning, *Options) kernel { return &nuts{} }

// A block is a finished run of leaves, in the order that they were made.
type block struct{ first, last *point }

func (t *nuts) begin(c *chain) *point {
	c.refresh()
	t.dropSubtree(c)
	// The jitter breaks any resonance between the step and the posterior's periods.
	t.steps[1] = newIntegrator(c.step*(0.9+0.2*c.rng.Float64()), c.split)
	t.steps[0] = t.steps[1].reversed()
	c.replace(&t.ends[0], c.at)
	c.replace(&t.ends[1], c.at)
	t.energy, t.depth, t.total, t.offset = c.at.energy, 0, 1, 0
	return t.double(c)
}

func (t *nuts) double(c *chain) *point {
	t.direction, t.leaves, t.subtotal = int(c.rng.Uint64()&1), 0, 0
	return t.steps[t.direction].leave(c.newPoint(), t.ends[t.direction])
}

func (t *nuts) advance(c *chain, leaf *point) *point {
	t.steps[t.direction].arrive(leaf)
	t.blocks = append(t.blocks, block{leaf, leaf.held()})
	c.last.steps++
	c.last.divergent = leaf.energy-t.energy > divergence
	if c.last.divergent {
		c.last.walled = !vec.Finite(leaf.logp)
		return t.finish(c)
	}
	weight := t.weigh(c, t.energy-leaf.energy)
	t.subtotal += weight
	if t.leaves == 0 || c.rng.Float64()*t.subtotal < weight {
		c.replace(&t.candidate, leaf)
	}
	// Each trailing 1 in the count marks two blocks of one size.
	for n := t.leaves; n&1 == 1; n >>= 1 {
		top := len(t.blocks) - 1
		a, b := t.blocks[top-1], t.blocks[top]
		if t.turns(a, b) {
			return t.finish(c)
		}
		c.release(a.last)
		c.release(b.first)
		t.blocks[top-1].last, t.blocks = b.last, t.blocks[:top]
	}
	t.leaves++
	if t.leaves < 1<<t.depth {
		return t.steps[t.direction].leave(c.newPoint(), leaf)
	}

	// Favouring the new subtree over the old trajectory moves the chain further.
	if c.rng.Float64()*t.total < t.subtotal {
		c.replace(&c.at, t.candidate)
	}
	turned := t.turns(block{t.ends[1-t.direction], t.ends[t.direction]}, t.blocks[0])
	c.replace(&t.ends[t.direction], leaf)
	t.dropSubtree(c)
	t.total, t.depth = t.total+t.subtotal, t.depth+1
	if turned || t.depth == c.maxDepth {
		return t.finish(c)
	}
	return t.double(c)
}

func (t *nuts) weigh(c *chain, logWeight float64) float64 {
	if excess := logWeight - t.offset; excess > 200 {
		shrink := math.Exp(-excess)
		t.total, t.subtotal, t.offset = t.total*shrink, t.subtotal*shrink, logWeight
	}
	weight := math.Exp(logWeight - t.offset)
	if t.offset == 0 {
		c.last.acceptance += min(weight, 1)
	} else {
		c.last.acceptance += math.Exp(min(logWeight, 0))
	}
	return weight
}

// turns tests two neighbouring blocks for a U-turn. The tests across the join
// matter on well whitened posteriors, where the first alone can miss whole periods.
func (t *nuts) turns(a, b block) bool {
	if t.approach(a.first, b.last) {
		return true
	}
	return a.first != a.last && (t.approach(a.first, b.first) || t.approach(a.last, b.last))
}

// approach reports whether going on at either end would bring two points closer.
func (t *nuts) approach(earlier, later *point) bool {
	if t.direction == 0 {
		earlier, later = later, earlier
	}
	a, b := vec.Project(earlier.p, later.p, earlier.y, later.y)
	return !(a > 0 && b > 0)
}

func (t *nuts) dropSubtree(c *chain) {
	for _, b := range t.blocks {
		c.release(b.first)
		c.release(b.last)
	}
	t.blocks = t.blocks[:0]
}

func (t *nuts) finish(c *chain) *point {
	c.last.acceptance /= float64(c.last.steps)
	return nil
}
