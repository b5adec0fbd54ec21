package montecarlo

import (
	"math"
	"math/rand/v2"
	"slices"
)

// A chain is one random stream, with what has been kept of its proposals.
type chain struct {
	rng  *rand.Rand
	rows []float64
	// Points and their weights wait until there are enough to report.
	waiting        []float64
	weights        [lanes]float64
	proposed, kept int
	highest        peak // of the weights above the bound
}

// A peak is a point with a large weight.
type peak struct {
	point     []float64
	logWeight float64
}

// lane appends the numbers of point l.
func lane(wide []float64, l int, into []float64) []float64 {
	for i := l; i < len(wide); i += lanes {
		into = append(into, wide[i])
	}
	return into
}

func (c *chain) reported() int { return c.kept / lanes * lanes }

// extend proposes until the chain has the given length.
func (r *run) extend(c *chain, p Proposer, length, planned int) {
	c.rows = slices.Grow(c.rows, max((planned+2*lanes)*len(r.columns)-len(c.rows), 0))
	if c.waiting == nil {
		c.waiting = make([]float64, p.Dim()*lanes)
	}
	for c.reported() < length && !r.stopped() {
		points, logWeights := p.Propose(c.rng)
		c.proposed += lanes
		for l, logWeight := range logWeights {
			if !isPossible(logWeight) {
				logWeight = math.Inf(-1)
			}
			if !r.weighted && !c.accepts(points, l, logWeight, r.logBound) {
				continue
			}
			slot := c.kept % lanes
			for i := 0; i < len(points); i += lanes {
				c.waiting[i+slot] = points[i+l]
			}
			c.weights[slot] = logWeight
			c.kept++
			if slot == lanes-1 {
				c.report(p, r.weighted)
			}
		}
	}
}

// accepts makes the test of point l under a bound, and notes the point if it is the highest above that.
func (c *chain) accepts(points []float64, l int, logWeight, logBound float64) bool {
	if logWeight > logBound && (c.highest.point == nil || logWeight > c.highest.logWeight) {
		c.highest = peak{lane(points, l, nil), logWeight}
	}
	return logWeight >= logBound || c.rng.ExpFloat64() > logBound-logWeight
}

// report turns the waiting points into rows.
func (c *chain) report(p Proposer, weighted bool) {
	values := p.Report(c.waiting, c.rng)
	for l, logWeight := range c.weights {
		c.rows = lane(values, l, c.rows)
		if weighted {
			c.rows = append(c.rows, logWeight)
		}
	}
}
