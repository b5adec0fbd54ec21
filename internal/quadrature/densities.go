package quadrature

import "math"

// logStudent is the log density of a sample from Student's t, but for a constant.
func logStudent(y []float64, df, location, scale float64) float64 {
	// A logarithm is taken only as often as overflow demands, since it is most of the cost.
	sum, product, weight := 0.0, 1.0, 1/(df*square(scale))
	for _, y := range y {
		product *= 1 + weight*square(y-location)
		if product > 1e100 {
			sum, product = sum+math.Log(product), 1
		}
	}
	return -(df+1)/2*(sum+math.Log(product)) - float64(len(y))*math.Log(scale)
}

// logRising is the log of a (a + 1) … (a + n - 1). A difference of lgamma would lose it where a is huge.
func logRising(a, n float64) float64 {
	if a > 1e6 {
		return (a+n-0.5)*math.Log1p(n/a) + n*math.Log(a) - n
	}
	return lgamma(a+n) - lgamma(a)
}

// logNegBinomial is the log probability of a count y with the given mean and shape, but for the factor 1 / y!.
func logNegBinomial(y, mean, shape float64) float64 {
	return logRising(shape, y) - shape*math.Log1p(mean/shape) - y*math.Log1p(shape/mean)
}
