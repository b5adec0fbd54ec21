package quadrature

import (
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/stat"
)

// ess is the effective size of equally long chains, laid end to end (Vehtari, Gelman, Simpson, Carpenter and Bürkner
// 2021). It is 0 for a constant.
func ess(values []float64, chains int) float64 {
	length := len(values) / chains
	n := length / 2
	var centred [][]float64
	var means []float64
	for chain := range slices.Chunk(values, length) {
		for _, half := range [][]float64{slices.Clone(chain[:n]), slices.Clone(chain[length-n:])} {
			mean := stat.Mean(half, nil)
			floats.AddConst(-mean, half)
			centred, means = append(centred, half), append(means, mean)
		}
	}
	size := float64(n * len(centred))
	covariance := func(lag int) (sum float64) {
		for _, half := range centred {
			sum += floats.Dot(half[lag:], half[:n-lag]) / size
		}
		return sum
	}
	within, variance := covariance(0)*float64(n)/float64(n-1), covariance(0)+stat.Variance(means, nil)
	if variance == 0 {
		return 0
	}
	correlation := func(lag int) float64 {
		if lag == 0 {
			return 1
		}
		return 1 - (within-covariance(lag))/variance
	}
	// Geyer's initial monotone sequence.
	sum, least := 0.0, inf
	for lag := 0; lag+1 < n; lag += 2 {
		least = min(least, correlation(lag)+correlation(lag+1))
		if least <= 0 {
			break
		}
		sum += least
	}
	return size / max(2*sum-1, 1/math.Log10(size))
}
