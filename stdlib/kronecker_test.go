package stdlib

import (
	"math"
	"testing"

	"github.com/mcl-lang/mcl/ad"
)

// smoothKernel has many eigenvalues that are close to 0, and so to each other.
func smoothKernel(n int, rate ad.Value) ad.Value {
	return tabulate(n*n, func(i int) float64 { return -math.Pow(float64(i/n-i%n), 2) }).Reshape(n, n).Mul(rate).Exp()
}

func TestACovarianceOverAGridHasTheDensityOfTheWholeMatrix(t *testing.T) {
	const outer, inner, n = 9, 12, 9 * 12
	y, eye := tabulate(n, func(i int) float64 { return math.Sin(float64(i * i)) }), mustCall(t, "eye", n).Array
	for name, covariance := range map[string]func(x []ad.Value) ad.Value{
		"two kernels": func(x []ad.Value) ad.Value {
			return kronecker(smoothKernel(outer, x[0]), smoothKernel(inner, x[1])).Add(eye.Mul(x[2]))
		},
		"a factor of data, scaled, with two ridges": func(x []ad.Value) ad.Value {
			product := kronecker(smoothKernel(outer, num(0.3)), smoothKernel(inner, x[1]))
			return eye.Scale(1e-3).Add(x[0].Mul(product)).Add(diagonalMatrix(x[2].Broadcast(n)))
		},
		"equal eigenvalues": func(x []ad.Value) ad.Value {
			tied := smoothKernel(outer, num(1)).Mul(x[0].Shift(-0.05)).Add(mustCall(t, "eye", outer).Array)
			return kronecker(tied, smoothKernel(inner, x[1])).Add(eye.Mul(x[2]))
		},
	} {
		t.Run(name, func(t *testing.T) {
			input, at := ad.Input(4), []float64{0.05, 0.02, 0.4, 0.3}
			x := []ad.Value{input.Part(0), input.Part(1), input.Part(2), input.Part(3)}
			if gridNormal(covariance(x)) == nil {
				t.Fatal("the grid was not seen")
			}
			byGrid := distOf(t, "mvnormal", x[3], covariance(x)).LogPDF(y, false)
			whole := distOf(t, "mvnormal", x[3], byName("chol", covariance(x).Cholesky())).LogPDF(y, false)
			got := ad.Eval([]ad.Value{input}, [][]float64{at},
				ad.Concat(byGrid, ad.Gradient(byGrid, input)[0]), ad.Concat(whole, ad.Gradient(whole, input)[0]))
			checkNear(t, "the density and its gradient", got[0], got[1], 1e-9)
			at[0] += 0.01 // second derivatives go through eigenvectors, which have none at an exact tie
			checkDerivatives(t, func(x ...ad.Value) ad.Value {
				return distOf(t, "mvnormal", x[3], covariance(x)).LogPDF(y, false)
			}, num(at[0]), num(at[1]), num(at[2]), num(at[3]))
		})
	}
}

func TestOtherCovariancesAreNotTakenForGrids(t *testing.T) {
	rate, uneven := ad.Input(), diagonalMatrix(tabulate(120, func(i int) float64 { return float64(1 + i) }))
	grid := kronecker(smoothKernel(10, rate), smoothKernel(12, rate))
	for name, covariance := range map[string]ad.Value{
		"one kernel": smoothKernel(120, rate), "uneven noise": grid.Add(uneven.Mul(rate)), "two grids": grid.Add(grid),
		"tapered": grid.Mul(smoothKernel(120, num(0.01))),
	} {
		if gridNormal(covariance) != nil {
			t.Errorf("%s was taken for a grid", name)
		}
	}
}
