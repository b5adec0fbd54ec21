package plot

import (
	"cmp"
	"errors"
	"fmt"
	"math"
	"slices"
)

// ParetoK draws the shape of the tail of each observation's weights in leave-one-out, as [mcl.Score] has them.
// Above the threshold, its score cannot be trusted (Vehtari, Simpson, Gelman, Yao and Gabry 2024).
func ParetoK(shapes []float64, threshold float64) (*Figure, error) {
	if len(shapes) == 0 {
		return nil, errors.New("there are no observations to plot")
	}
	ceiling := threshold + 0.5 // an infinite k is drawn at the top
	for _, k := range shapes {
		if finite(k) {
			ceiling = max(ceiling, k)
		}
	}
	var low, high []xy
	for i, k := range shapes {
		if at := (xy{float64(i + 1), min(k, ceiling)}); k > threshold {
			high = append(high, at)
		} else if !math.IsNaN(k) {
			low = append(low, at)
		}
	}
	p := &panel{x: axis{label: "observation", integer: true}, y: axis{label: "Pareto k"}}
	p.y.include(0, threshold)
	legend := []legendEntry{{dashes.style(vermilion, 0.8), fmt.Sprintf("threshold, %.2g", threshold)}}
	p.add(dots.style(blue, dotSize(len(low))).withOpacity(0.6), thin(low, maxData))
	if high != nil {
		legend = append(legend, legendEntry{crosses.style(vermilion, 2), fmt.Sprintf("above it (%d)", len(high))})
		slices.SortStableFunc(high, func(a, b xy) int { return cmp.Compare(b.y, a.y) })
		p.add(legend[1].style, high[:min(len(high), maxDivergences)])
	}
	p.addLevel(legend[0].style, threshold)
	return grid([]*panel{p}, 1, 0, legend...), nil
}
