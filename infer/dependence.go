package infer

import (
	"math"

	"github.com/mcl-lang/mcl/posterior"
)

// The usual ESS takes the chains to be independent and reversible. Here it is lowered for those that are not.

// lengthen raises a variable's autocorrelation time to tau, if that is longer by more than its relative error.
func lengthen(v *posterior.Variable, tau, relativeError float64) {
	if ratio := tau / (1 + relativeError) / v.IAT; ratio > 1 {
		v.IAT *= ratio
		v.MCSEMean *= math.Sqrt(ratio)
		v.ESSBulk /= ratio
		v.ESSTail /= ratio
	}
}

// allowForWalkers goes by the series of the walkers' mean, since they steer each other.
func allowForWalkers(d *posterior.Draws, summary posterior.Summary) {
	means := make([]float64, len(d.Chains[0]))
	for _, rows := range d.Chains {
		for i, x := range rows {
			means[i] += turnOf(summary, i%len(d.Names)).Wrap(x) / float64(len(d.Chains))
		}
	}
	meanSeries := posterior.Draws{Names: d.Names, Chains: [][]float64{means}}
	for i := range summary {
		// One series gives a noisy time (Sokal 1997).
		tau := meanSeries.Variable(i).IAT
		lengthen(&summary[i], tau, math.Sqrt(20*max(tau, 1)/float64(d.Len())))
	}
}

// turnOf returns that of a column. The sampler's own have none.
func turnOf(summary posterior.Summary, column int) posterior.Circle {
	if column < len(summary) {
		return summary[column].Turn
	}
	return posterior.Circle{}
}

// allowForMomentum goes by the means of long batches. A momentum that lives on makes
// autocorrelations dip to 0 and come back, and Geyer's sum stops at the first dip. That errs either way, so the
// ESS is only ever lowered, while the autocorrelation time is the plain one that the batches show, if the chains are
// independent.
func allowForMomentum(d *posterior.Draws, summary posterior.Summary, areIndependent bool) {
	const fewestBatches = 30
	for i := range summary {
		v := &summary[i]
		if !(v.IAT > 0 && 40*v.IAT < float64(d.Len())) {
			continue
		}
		length := int(40 * max(v.IAT, 1))
		var squares, batches float64
		for chain := range d.Chains {
			for first := 0; first+length <= d.Len(); first += length {
				var sum float64
				for k := range length {
					sum += (v.Turn.Wrap(d.Row(chain, first+k)[i]) - v.Mean) / v.SD
				}
				squares, batches = squares+sum*sum/float64(length), batches+1
			}
		}
		lengthen(v, squares/batches, math.Sqrt(2/batches))
		if batches >= fewestBatches && areIndependent {
			v.IAT = squares / batches
		}
	}
}
