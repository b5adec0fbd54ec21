package fit

import (
	"math"

	"github.com/mcl-lang/mcl/infer/optimize"
	"github.com/mcl-lang/mcl/internal/latent"
	"github.com/mcl-lang/mcl/internal/model"
)

// findSparsity builds the Hessian of a loss of many coordinates as a sparse one, unless that could not gain.
func (o *Objective) findSparsity(loss *graphLoss) {
	const mostGradients = 100
	if o.Dim() <= optimize.MostSmall || loss.regressions != nil || 4*loss.total.WidestProduct() > o.Dim() {
		return
	}
	model.WithinLimits(func() {
		h := latent.NewCurvature(loss.total, o.x, loss.threads)
		o.Sparse, o.FillsIn = sparseFactorer{h}, h.Work() > mostGradients*loss.work()
	})
}

type sparseFactorer struct{ *latent.Curvature }

func (h sparseFactorer) Factor(more []float64) optimize.Factor {
	if f := h.Curvature.Factor(more); f != nil {
		return sparseFactor{f}
	}
	return nil
}

type sparseFactor struct{ *latent.Factor }

// Spread takes time in proportion to the factor, and not to its columns times the values.
func (f sparseFactor) Spread(m optimize.Mapping, _ []float64) (lengths []float64, ok bool) {
	own, ok := m.(*Mapping)
	if !ok || !model.WithinLimits(func() { lengths = f.VariancesOf(own.y) }) {
		return nil, false
	}
	for i, variance := range lengths {
		lengths[i] = math.Sqrt(max(variance, 0))
	}
	return lengths, true
}
