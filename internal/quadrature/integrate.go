package quadrature

import (
	"math"
	"slices"
)

const (
	// A local maximum that is this far above a neighbour, in log density, has not been resolved.
	sharpDrop = 3
	// A peak may rise above its highest node by this many times the drop. Where the density falls as a power of the
	// distance, as it does with unknown noise, that allows for a peak 3²⁵ times narrower than the nodes' spacing.
	reach = 25
	// A share of the mass whose log is below this does not matter.
	logNegligible = -14
	// maxEvaluations bounds the time and the memory of one pass.
	maxEvaluations = 20_000_000
)

// A pass integrates a posterior once, by adaptive Simpson rules nested one within the other. It finds the whole
// mass, and the share of it below each cut.
type pass struct {
	*integrand
	resolution
	cuts []cut
	// logEvidence is the mass that an earlier pass found. The inner integrals are likelihoods averaged over a prior,
	// so an error that is small beside it is harmless in any of them.
	logEvidence float64
	// keep asks for the nodes of every integral.
	keep bool

	at          []float64
	grids       [][]float64
	buffers     [][2][]node
	evaluations int
}

// A resolution says how fine a pass is.
type resolution struct {
	// parts is the number of first panels between two knots.
	parts int
	// tolerance bounds the error of each panel, as a share of the mass.
	tolerance float64
}

// A cut is a value of one parameter. The axes are numbered first, and then the inner elements.
type cut struct {
	parameter int
	value     float64
}

// An integral is taken over one axis and all that follow it, with the earlier ones fixed.
type integral struct {
	logMass float64
	// shares has the share of the mass below each cut. It is nil if the mass is negligible.
	shares []float64
	nodes  []node
}

// A node is a point on an axis. Each run of five, with shared ends, is a panel.
type node struct {
	t, logDensity float64
	// height is the density relative to the highest node.
	height float64
	inner  integral
}

func (p *pass) run() integral {
	p.at = make([]float64, len(p.axes))
	p.buffers = make([][2][]node, len(p.axes))
	for depth, a := range p.axes {
		var cuts []float64
		for _, c := range p.cuts {
			if c.parameter == depth {
				cuts = append(cuts, a.scale.coordinate(c.value))
			}
		}
		p.grids = append(p.grids, a.grid(p.parts, cuts))
	}
	return p.integrate(0)
}

func (p *pass) exhausted() bool { return p.evaluations > maxEvaluations }

func (p *pass) matters(logMass float64) bool {
	return len(p.cuts) > 0 && logMass > p.logEvidence+logNegligible
}

func (p *pass) integrate(depth int) integral {
	if depth == len(p.axes) {
		return p.evaluate()
	}
	buffers := &p.buffers[depth]
	buffers[0] = buffers[0][:0]
	for _, t := range p.grids[depth] {
		buffers[0] = append(buffers[0], p.node(depth, t))
	}
	top := setHeights(buffers[0])
	for p.axes[depth].scale != wholeScale && !math.IsInf(top, -1) && !p.exhausted() {
		buffers[1] = p.refine(depth, buffers[0], top, buffers[1][:0])
		if len(buffers[1]) == len(buffers[0]) {
			break
		}
		buffers[0], buffers[1] = buffers[1], buffers[0]
		top = setHeights(buffers[0])
	}
	return p.sum(depth, buffers[0], top)
}

// evaluate is the innermost step, at which every axis is fixed.
func (p *pass) evaluate() integral {
	p.evaluations++
	result := integral{logMass: p.logLikelihood(p.at)}
	if len(p.inner) > 0 && p.matters(result.logMass) {
		given := p.given(p.at)
		result.shares = make([]float64, len(p.cuts))
		for k, c := range p.cuts {
			if c.parameter >= len(p.axes) {
				result.shares[k] = given.cdf(c.parameter-len(p.axes), c.value)
			}
		}
	}
	return result
}

func (p *pass) node(depth int, t float64) node {
	a := &p.axes[depth]
	x, logJacobian := a.scale.value(t)
	p.at[depth] = x
	n := node{t: t, inner: p.integrate(depth + 1)}
	n.logDensity = n.inner.logMass + a.prior.logPDF(x) + logJacobian
	// Only an overflow gives NaN, far from any mass.
	if math.IsNaN(n.logDensity) {
		return node{t: t, logDensity: math.Inf(-1)}
	}
	return n
}

// setHeights returns the highest log density.
func setHeights(nodes []node) float64 {
	top := math.Inf(-1)
	for i := range nodes {
		top = max(top, nodes[i].logDensity)
	}
	for i := range nodes {
		nodes[i].height = 0
		if below := nodes[i].logDensity - top; below > -60 {
			nodes[i].height = math.Exp(below)
		}
	}
	return top
}

// refine appends the nodes to finer, with each doubtful panel halved, and a further panel at an end that needs one.
func (p *pass) refine(depth int, nodes []node, top float64, finer []node) []node {
	a, last := &p.axes[depth], len(nodes)-1
	mass := 0.0
	for i := 0; i < last; i += 4 {
		mass += panelMass(nodes[i : i+5])
	}
	allowed := p.tolerance * max(mass, math.Exp(p.logEvidence-top))
	lo, hi := a.limits()
	span := nodes[last].t - nodes[0].t
	goesOn := func(end, beside *node) bool {
		return end.logDensity > beside.logDensity || end.height*span > allowed/10
	}
	if nodes[0].t > lo && goesOn(&nodes[0], &nodes[1]) {
		for _, t := range evenly(max(lo, nodes[0].t-span), nodes[0].t, 4)[:4] {
			finer = append(finer, p.node(depth, t))
		}
	}
	for i := 0; i < last; i += 4 {
		panel := nodes[i : i+5]
		divisible := panel[4].t-panel[0].t > 1e-13*math.Abs(panel[0].t)+1e-40
		if !divisible || !p.inaccurate(panel, allowed) && (a.stepwise || !hidesPeak(nodes, i, top)) {
			finer = append(finer, panel[:4]...)
			continue
		}
		for j := range 4 {
			finer = append(finer, panel[j], p.node(depth, (panel[j].t+panel[j+1].t)/2))
		}
	}
	finer = append(finer, nodes[last])
	if nodes[last].t < hi && goesOn(&nodes[last], &nodes[last-1]) {
		further := evenly(min(hi, nodes[last].t+span), nodes[last].t, 4)[:4]
		for _, t := range slices.Backward(further) {
			finer = append(finer, p.node(depth, t))
		}
	}
	return finer
}

var (
	simpson = [5]float64{1. / 12, 4. / 12, 2. / 12, 4. / 12, 1. / 12}
	// simpsonError is the difference between the rules on five nodes and on three.
	simpsonError = [5]float64{-1. / 12, 4. / 12, -6. / 12, 4. / 12, -1. / 12}
)

func panelMass(panel []node) (mass float64) {
	for j, w := range simpson {
		mass += w * panel[j].height
	}
	return mass * (panel[4].t - panel[0].t)
}

// inaccurate reports whether the panel's mass, or its mass below any cut, may be wrong by more than is allowed.
func (p *pass) inaccurate(panel []node, allowed float64) bool {
	if 3*panelMass(panel) <= allowed {
		return false
	}
	allowed /= panel[4].t - panel[0].t
	whole := 0.0
	for j, w := range simpsonError {
		whole += w * panel[j].height
	}
	if math.Abs(whole) > allowed {
		return true
	}
	for k := range p.cuts {
		below := 0.0
		for j, w := range simpsonError {
			if shares := panel[j].inner.shares; shares != nil {
				below += w * panel[j].height * shares[k]
			}
		}
		if math.Abs(below) > allowed {
			return true
		}
	}
	return false
}

// hidesPeak reports whether the panel that starts at a node has a local maximum so sharp that the true peak beside
// it could rival the top. The nodes of such a panel may show next to no mass.
func hidesPeak(nodes []node, start int, top float64) bool {
	for i := start; i <= start+4; i++ {
		here := nodes[i].logDensity
		left, right := nodes[max(i-1, 0)].logDensity, nodes[min(i+1, len(nodes)-1)].logDensity
		if here < left || here < right {
			continue
		}
		// At an end of the panel, only the drop within it is lessened by halving it.
		drop := here - min(nodes[max(i-1, start)].logDensity, nodes[min(i+1, start+4)].logDensity)
		if drop > sharpDrop && here+reach*(here-min(left, right)) > top+logNegligible {
			return true
		}
	}
	return false
}

// sum applies the rule to the final nodes of an axis.
func (p *pass) sum(depth int, nodes []node, top float64) integral {
	a := &p.axes[depth]
	// A lone node stands for a whole value, as a panel does for an interval.
	rule, step := simpson[:], 4
	if a.scale == wholeScale {
		rule, step = []float64{1}, 1
	}
	each := func(add func(n *node, mass, middle float64)) {
		for i := 0; i+len(rule) <= len(nodes); i += step {
			width := 1.0
			if a.scale != wholeScale {
				width = nodes[i+4].t - nodes[i].t
			}
			for j, w := range rule {
				if n := &nodes[i+j]; n.height > 0 {
					add(n, w*width*n.height, nodes[i+len(rule)/2].t)
				}
			}
		}
	}
	total := 0.0
	each(func(_ *node, mass, _ float64) { total += mass })
	result := integral{logMass: top + math.Log(total)}
	if p.keep {
		result.nodes = slices.Clone(nodes)
	}
	if !p.matters(result.logMass) {
		return result
	}
	result.shares = make([]float64, len(p.cuts))
	each(func(n *node, mass, _ float64) {
		for k, share := range n.inner.shares {
			result.shares[k] += share * mass / total
		}
	})
	for k, c := range p.cuts {
		if c.parameter != depth {
			continue
		}
		t := a.scale.coordinate(c.value)
		each(func(_ *node, mass, middle float64) {
			if middle < t {
				result.shares[k] += mass / total
			}
		})
	}
	return result
}
