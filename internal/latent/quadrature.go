package latent

import (
	"math"

	"gonum.org/v1/gonum/integrate/quad"

	"github.com/mcl-lang/mcl/ad"
)

// mostGridPoints bounds the grid of one group.
const mostGridPoints = 2500

// ordersFor returns the numbers of points along an axis that are worth trying, for groups of up to so many effects.
// There are none if even two grids cannot be compared.
func ordersFor(effects int) (orders []int) {
	for _, order := range []int{3, 5, 7, 11, 16, 24, 32, 48, 64, 96, 128} {
		if points := math.Pow(float64(order), float64(effects)); points > 5 && points <= mostGridPoints {
			orders = append(orders, order)
		}
	}
	if len(orders) < 3 {
		return nil
	}
	return orders
}

// A grid is adaptive Gauss–Hermite quadrature (Liu and Pierce 1994), as a product over the effects of each group.
type grid struct {
	nodes, logWeights []float64
	groupOf           []int32
	// strides has for each z the points that pass before it moves to its next node, and counts the points of each
	// group.
	strides, counts []int
	points          int
}

func newGrid(order int, groupOf []int32, groups int) *grid {
	g := &grid{nodes: make([]float64, order), logWeights: make([]float64, order), groupOf: groupOf}
	quad.Hermite{}.FixedLocations(g.nodes, g.logWeights, math.Inf(-1), math.Inf(1))
	for k, x := range g.nodes {
		g.nodes[k], g.logWeights[k] = math.Sqrt2*x, math.Log(g.logWeights[k]/math.SqrtPi)+x*x
	}
	g.counts = make([]int, groups)
	for group := range g.counts {
		g.counts[group] = 1
	}
	for _, group := range groupOf {
		g.strides = append(g.strides, g.counts[group])
		g.counts[group] *= order
		g.points = max(g.points, g.counts[group])
	}
	return g
}

func (g *grid) batches() int { return (g.points + ad.Lanes - 1) / ad.Lanes }

func (g *grid) fill(batch int, z, logWeights []float64) {
	first := batch * ad.Lanes
	for i := range logWeights {
		logWeights[i] = 0
		if first+i%ad.Lanes >= g.counts[i/ad.Lanes] {
			logWeights[i] = math.Inf(-1)
		}
	}
	stride, nodes := 0, [ad.Lanes]int{}
	for i, group := range g.groupOf {
		if g.strides[i] != stride {
			stride = g.strides[i]
			for lane := range nodes {
				nodes[lane] = (first + lane) / stride % len(g.nodes)
			}
		}
		for lane, k := range nodes {
			z[i*ad.Lanes+lane] = g.nodes[k]
			logWeights[int(group)*ad.Lanes+lane] += g.logWeights[k]
		}
	}
}
