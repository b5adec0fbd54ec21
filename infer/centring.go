package infer

import (
	"math"
	"slices"
)

// The weights that a coordinate may get are 0, 1/centringSteps, ..., 1.
const centringSteps = 5

// firstWeight leans to the non-centred form, since a centred warm-up never sees the neck of a funnel.
const firstWeight = 0.4

// centring holds the weights and anchors of a Centrable target.
type centring struct {
	coordinates      []int
	weights, anchors []float64
}

// newCentring returns nil if the target has nothing to centre.
func (e *ensemble) newCentring(weight float64) *centring {
	target, ok := e.workers[0].target.(Centrable)
	if !ok || len(target.Centred()) == 0 {
		return nil
	}
	n := len(target.Centred())
	c := &centring{target.Centred(), slices.Repeat([]float64{weight}, n), make([]float64, n)}
	c.apply(e)
	return c
}

func (c *centring) apply(e *ensemble) {
	for _, w := range e.workers {
		w.target.(Centrable).SetCentring(c.weights, c.anchors)
	}
}

// A framed is a batch with the location and log scale of each centred coordinate's prior.
type framed struct {
	batch
	loc, logScale []float64
}

// refit chooses new weights from the history, and moves it and the chains' positions
// to the new coordinates. Only the history's gradients are brought up to date.
func (c *centring) refit(e *ensemble, history, positions []batch) {
	all := make([]framed, len(history)+len(positions))
	for i, b := range slices.Concat(history, positions) {
		all[i].batch = b
	}
	e.share(len(all), func(w *worker, i int) {
		loc, logScale := w.target.(Centrable).Frames(all[i].x)
		all[i].loc, all[i].logScale = slices.Clone(loc), slices.Clone(logScale)
	})
	const chunk = 32
	e.share((len(c.coordinates)+chunk-1)/chunk, func(_ *worker, part int) {
		for j := part * chunk; j < min((part+1)*chunk, len(c.coordinates)); j++ {
			c.refitOne(j, all, len(history))
		}
	})
	c.apply(e)
	e.share(len(history), func(w *worker, i int) { w.target.Eval(history[i].x, w.logp, history[i].grad) })
	e.chains[0].gradients += len(history) * Lanes
}

// refitOne gives a coordinate the weight under which it and its gradient are most
// nearly proportional, as they are for a normal that is independent of the rest.
// That is the Fisher divergence after the best scaling, and needs no new gradients.
func (c *centring) refitOne(j int, all []framed, fitted int) {
	i, old, oldAnchor := c.coordinates[j], c.weights[j], c.anchors[j]
	n := float64(fitted * Lanes)
	var anchor, typical float64
	for _, f := range all[:fitted] {
		for l := range Lanes {
			anchor, typical = anchor+f.loc[j*Lanes+l]/n, typical+f.logScale[j*Lanes+l]/n
		}
	}
	var moments [centringSteps + 1]struct{ z, g, zz, gg, zg float64 }
	offsets := make([]float64, 0, len(all)*Lanes)
	var first float64 // subtracted from z, whose mean can dwarf its spread
	for b, f := range all {
		for l := range Lanes {
			loc, logScale := f.loc[j*Lanes+l], f.logScale[j*Lanes+l]
			stretch := math.Exp((1 - old) * logScale)
			offset := old*(oldAnchor-loc) + stretch*f.x[i*Lanes+l]
			if offsets = append(offsets, offset); b >= fitted {
				continue
			}
			if len(offsets) == 1 {
				first = offset
			}
			g, ratio, factor := f.grad[i*Lanes+l]/stretch, math.Exp((logScale-typical)/centringSteps), 1.0
			for k := centringSteps; k >= 0; k-- {
				m := &moments[k]
				z, gz := (offset-float64(k)/centringSteps*(anchor-loc))/factor-first, g*factor
				m.z, m.g, m.zz, m.gg, m.zg = m.z+z, m.g+gz, m.zz+z*z, m.gg+gz*gz, m.zg+z*gz
				factor *= ratio
			}
		}
	}
	best, weight := math.Inf(1), old
	for k, m := range moments {
		if correlation := (m.zg - m.z*m.g/n) / math.Sqrt((m.zz-m.z*m.z/n)*(m.gg-m.g*m.g/n)); correlation < best {
			best, weight = correlation, float64(k)/centringSteps
		}
	}
	if !finite(best) {
		return
	}
	c.weights[j], c.anchors[j] = weight, anchor
	for b, f := range all {
		for l := range Lanes {
			pull := weight * (anchor - f.loc[j*Lanes+l])
			f.x[i*Lanes+l] = (offsets[b*Lanes+l] - pull) * math.Exp((weight-1)*f.logScale[j*Lanes+l])
		}
	}
}
