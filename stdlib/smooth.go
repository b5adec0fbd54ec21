package stdlib

import (
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"

	"github.com/mcl-lang/mcl/ad"
)

// largestSmooth bounds k, since the work grows with its cube.
const largestSmooth = 1000

// defineSmooth writes a penalised spline as a mixed model (Wand and Ormerod 2008). Its statistic is the breaks, and
// after them the k by k - 2 matrix that turns weights into the coefficients of B-splines.
func defineSmooth(c *call) (ad.Value, error) {
	k := c.get("k").int()
	if k > largestSmooth {
		return ad.Value{}, c.unfit("k", "be at most %d", largestSmooth)
	}
	summary, err := c.summarise("k", k-2, func(distinct, x []float64) ([]float64, error) {
		breaks := smoothBreaks(distinct, k-splineDegree)
		coefficients, ok := smoothCoefficients(breaks, x)
		if !ok {
			return nil, c.unfit("x", "be spread more evenly: its knots are too close together for their range")
		}
		return slices.Concat(breaks, coefficients.RawMatrix().Data), nil
	})
	if err != nil {
		return ad.Value{}, err
	}
	if len(summary) != (k+1)*(k-2) {
		return ad.Value{}, c.unfit("k", "be the same as it was on the training rows")
	}
	breaks, coefficients := summary[:k-2], summary[k-2:]
	return c.basisAt(k-2, func(row []float64, x float64) {
		first, b := straightSplinesAt(breaks, x)
		for j, height := range b {
			floats.AddScaled(row, height, coefficients[(first+j)*len(row):][:len(row)])
		}
	})
}

// smoothBreaks parts the range into pieces whose shares of the distinct values and of the range have equal sums.
// Quantiles alone would leave a sparse tail one cubic, and even steps would leave that to the bulk beside an outlier.
func smoothBreaks(distinct []float64, pieces int) []float64 {
	last := len(distinct) - 1
	level := func(i int) float64 {
		return (float64(i)/float64(last) + (distinct[i]-distinct[0])/(distinct[last]-distinct[0])) / 2
	}
	breaks, i := []float64{distinct[0]}, 0
	for piece := 1; piece < pieces; piece++ {
		want := float64(piece) / float64(pieces)
		for level(i+1) < want {
			i++
		}
		share := (want - level(i)) / (level(i+1) - level(i))
		breaks = append(breaks, distinct[i]+share*(distinct[i+1]-distinct[i]))
	}
	return append(breaks, distinct[last])
}

// straightSplinesAt is splinesAt, but past either end it follows the tangent there.
func straightSplinesAt(breaks []float64, x float64) (first int, b [splineDegree + 1]float64) {
	switch last := len(breaks) - 1; {
	case x < breaks[0]:
		b[1] = splineDegree * (x - breaks[0]) / (breaks[1] - breaks[0])
		b[0] = 1 - b[1]
		return 0, b
	case x > breaks[last]:
		b[2] = splineDegree * (breaks[last] - x) / (breaks[last] - breaks[last-1])
		b[3] = 1 - b[2]
		return last - 1, b
	}
	return splinesAt(breaks, x)
}

// smoothCoefficients returns, as its columns, curves that are orthogonal both over x and in the penalty (Demmler and
// Reinsch 1975), from the smoothest on. It fails if rounding leaves none.
func smoothCoefficients(breaks, x []float64) (_ *mat.Dense, ok bool) {
	last := len(breaks) - 1
	unit := make([]float64, len(breaks)) // so that the units of x make no difference
	for i, at := range breaks {
		unit[i] = (at - breaks[0]) / (breaks[last] - breaks[0])
	}
	curves, ok := unitCurvature(unit)
	if !ok {
		return nil, false
	}
	// Taking a line from a curve leaves its penalty as it is.
	gram, lines := splineGram(breaks, x), straightLines(unit)
	var trends, fitted mat.Dense
	if err := trends.Solve(innerProducts(lines, gram, lines), innerProducts(lines, gram, curves)); err != nil {
		return nil, false
	}
	fitted.Mul(lines, &trends)
	curves.Sub(curves, &fitted)

	// Nor does a rotation change it.
	covariance := mat.NewSymDense(last+1, innerProducts(curves, gram, curves).RawMatrix().Data)
	size := math.Sqrt(covariance.Trace())
	var eigen mat.EigenSym
	if !(size > 0) || math.IsInf(size, 0) || !eigen.Factorize(covariance, true) {
		return nil, false
	}
	var rotation, rotated mat.Dense
	eigen.VectorsTo(&rotation)
	rotated.Mul(curves, &rotation)
	curves.Apply(func(i, j int, _ float64) float64 {
		// Each curve starts above 0, since an eigenvector has no sign of its own.
		return rotated.At(i, last-j) / math.Copysign(size, rotated.At(0, last-j))
	}, curves)
	return curves, true
}

// unitCurvature returns the coefficients of splines whose second derivatives are orthonormal.
func unitCurvature(breaks []float64) (_ *mat.Dense, ok bool) {
	// A second derivative is straight between the breaks, so the integral of its square is a form in its values there.
	n := len(breaks)
	penalty := mat.NewSymDense(n, nil)
	for i := range n {
		penalty.SetSym(i, i, knotSpan(breaks, i-1, i+1)/3)
		if i > 0 {
			penalty.SetSym(i-1, i, knotSpan(breaks, i-1, i)/6)
		}
	}
	var cholesky mat.Cholesky
	var bends mat.TriDense
	if !cholesky.Factorize(penalty) || bends.InverseTri(cholesky.RawU()) != nil {
		return nil, false
	}
	// Integrating a spline is a running sum of its coefficients (de Boor 1972).
	curves := mat.NewDense(n+2, n, nil)
	for j := range n {
		slope := 0.0
		for i := range n {
			slope += bends.At(i, j) * knotSpan(breaks, i-1, i+1) / 2
			curves.Set(i+2, j, curves.At(i+1, j)+slope*knotSpan(breaks, i-1, i+2)/3)
		}
	}
	return curves, true
}

// straightLines returns the coefficients of 1 and of x.
func straightLines(breaks []float64) *mat.Dense {
	lines, x := mat.NewDense(len(breaks)+2, 2, nil), breaks[0]
	for i := range len(breaks) + 2 {
		lines.SetRow(i, []float64{1, x})
		x += knotSpan(breaks, i-2, i+1) / 3
	}
	return lines
}

// knotSpan returns the distance between two breaks, of which the first and the last repeat.
func knotSpan(breaks []float64, from, to int) float64 {
	return breaks[min(to, len(breaks)-1)] - breaks[max(from, 0)]
}

// splineGram returns the mean over x of the product of each two B-splines.
func splineGram(breaks, x []float64) *mat.Dense {
	k := len(breaks) + 2
	sums := make([]float64, k*k)
	for _, at := range x {
		first, b := splinesAt(breaks, at)
		for i := range b {
			for j := range b {
				sums[(first+i)*k+first+j] += b[i] * b[j]
			}
		}
	}
	floats.Scale(1/float64(len(x)), sums)
	return mat.NewDense(k, k, sums)
}

func innerProducts(a, gram, b *mat.Dense) *mat.Dense {
	var products mat.Dense
	products.Product(a.T(), gram, b)
	return &products
}
