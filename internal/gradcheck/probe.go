package gradcheck

import (
	"context"
	"math"

	"github.com/mcl-lang/mcl/internal/vec"
)

// A probe evaluates a function around one point.
type probe struct {
	Function
	x, gradient []float64
	value       float64

	points, values, gradients []float64 // for Eval
}

func newProbe(f Function, x []float64) *probe {
	p := &probe{Function: f, x: x, gradient: make([]float64, len(x)), values: make([]float64, vec.Lanes)}
	p.points, p.gradients = make([]float64, len(x)*vec.Lanes), make([]float64, len(x)*vec.Lanes)
	p.reset(0, len(x))
	p.Eval(p.points, p.values, p.gradients)
	p.value = p.values[0]
	for i := range x {
		p.gradient[i] = p.gradients[i*vec.Lanes]
	}
	return p
}

// reset puts n coordinates of every point back at x.
func (p *probe) reset(first, n int) {
	for i := first * vec.Lanes; i < (first+n)*vec.Lanes; i++ {
		p.points[i] = p.x[i/vec.Lanes]
	}
}

// No one step suits every scale and every kind of noise, so there is a ladder of them, from 1/4 to 1e-12.
const (
	ratio        = 4
	rungsPerEval = vec.Lanes / 2
	rungs        = 5 * rungsPerEval
)

// shortestFelt is the least move of a jump that a solver is sure to notice.
const shortestFelt = 1e-4

// evalOrder starts with the steps that settle most directions, and adds neighbours from there.
var evalOrder = [...]int{1, 2, 0, 3, 4}

// compare holds the gradient against the function along d, with only as many steps as it takes to agree.
func (p *probe) compare(ctx context.Context, d direction) comparison {
	var ladder [rungs]rung
	best := comparison{margin: math.Inf(1), unit: p.unit(d)}
	share := 0.5
	if len(d.weights) > 1 {
		share = 0.05 // a sum of slopes is easily matched by chance
	}
	for _, part := range evalOrder {
		if ctx.Err() != nil || best.isSettled() {
			return best
		}
		p.climb(d, ladder[part*rungsPerEval:][:rungsPerEval], math.Pow(ratio, -float64(1+part*rungsPerEval)))
		best = judge(ladder[:], best.unit, share)
	}
	if p.MayMissJumps {
		best.margin = 0
	}
	if jump, ok := jumpOf(ladder[:]); ok {
		return comparison{miss: jump, unit: best.unit}
	}
	return best
}

// unit returns the least that a coordinate adds to the slope along d. Among several,
// one with a derivative below 1 counts as if it had that.
func (p *probe) unit(d direction) float64 {
	if len(d.weights) == 1 && p.gradient[d.first] != 0 {
		return math.Abs(d.weights[0] * p.gradient[d.first])
	}
	least := math.Inf(1)
	for i, weight := range d.weights {
		least = min(least, math.Abs(weight)*(1+math.Abs(p.gradient[d.first+i])))
	}
	return least
}

// climb fills the rungs of one evaluation. At the first, no coordinate moves further than reach.
func (p *probe) climb(d direction, rungs []rung, reach float64) {
	var tangent [vec.Lanes]float64
	longest := d.longest()
	for k := range rungs {
		if p.MayMissJumps && reach < shortestFelt {
			rungs = rungs[:k]
			break
		}
		rungs[k].step = reach / longest
		reach /= ratio
	}
	for i, weight := range d.weights {
		at := d.first + i
		for k, r := range rungs {
			for side, move := range [2]float64{r.step * weight, -r.step * weight} {
				lane, moved := 2*k+side, p.x[at]+move
				p.points[at*vec.Lanes+lane] = moved
				tangent[lane] += p.gradient[at] * (moved - p.x[at]) // the move as it was rounded
			}
		}
	}
	p.Eval(p.points, p.values, p.gradients)
	p.reset(d.first, len(d.weights))
	for k := range rungs {
		above, below := p.values[2*k]-p.value-tangent[2*k], p.values[2*k+1]-p.value-tangent[2*k+1]
		width := 2 * rungs[k].step
		rungs[k].miss, rungs[k].bend = (above-below)/width, (above+below)/width
		rungs[k].rounding = 0x1p-52 * (1 + math.Abs(p.value)) / width
		rungs[k].isFlat = p.values[2*k] == p.value && p.values[2*k+1] == p.value
	}
}
