package stdlib

import (
	"math"
	"strings"
	"testing"

	"gonum.org/v1/gonum/mat"

	"github.com/mcl-lang/mcl/ad"
)

// twoShores has a ring with a tail (1, 2, 4, 6), a pair (5, 7), and the islands 3 and 8. One border is listed twice.
func twoShores(t *testing.T) (d *Dist, covariance *mat.SymDense) {
	t.Helper()
	from, to := []float64{1, 2, 4, 6, 5, 2}, []float64{2, 4, 1, 4, 7, 1}
	covariance = mat.NewSymDense(8, nil)
	covariance.SetSym(2, 2, 1)
	covariance.SetSym(7, 7, 1)
	for _, part := range []struct {
		areas     []int
		laplacian []float64
	}{
		{[]int{0, 1, 3, 5}, []float64{2, -1, -1, 0, -1, 2, -1, 0, -1, -1, 3, -1, 0, 0, -1, 1}},
		{[]int{4, 6}, []float64{1, -1, -1, 1}},
	} {
		// The generalised inverse of a connected Laplacian Q is (Q + J/k)⁻¹ - J/k, where J is all ones.
		k := len(part.areas)
		inverse, logs := mat.NewDense(k, k, part.laplacian), 0.0
		inverse.Apply(func(_, _ int, x float64) float64 { return x + 1/float64(k) }, inverse)
		if err := inverse.Inverse(mat.DenseCopyOf(inverse)); err != nil {
			t.Fatal(err)
		}
		for i := range k {
			logs += math.Log(inverse.At(i, i)-1/float64(k)) / float64(k)
		}
		for i, a := range part.areas {
			for j, b := range part.areas {
				covariance.SetSym(a, b, (inverse.At(i, j)-1/float64(k))/math.Exp(logs))
			}
		}
	}
	return distOf(t, "icar", from, to), covariance
}

func TestICARIsANormalOnItsSubspace(t *testing.T) {
	d, covariance := twoShores(t)
	free := wobble(d.Support.FreeSize([]int{8}))
	x, _ := d.Support.Constrain(free, []int{8})
	checkNear(t, "free numbers", d.Support.Unconstrain(x).Floats(), free.Floats(), 1e-13)
	checkNear(t, "length", x.Square().Sum().Floats(), free.Square().Sum().Floats(), 1e-13)

	var eigen mat.EigenSym
	eigen.Factorize(covariance, true)
	want := 0.0
	for k, variance := range eigen.Values(nil)[2:] {
		along := mat.Dot(eigen.RawQ().(*mat.Dense).ColView(2+k), mat.NewVecDense(8, x.Floats()))
		want -= (along*along/variance + math.Log(2*math.Pi*variance)) / 2
	}
	off := x.Add(ad.Vector(0.1, 0, 0, 0, -0.1, 0, 0, 0))
	checkNear(t, "log density", d.LogPDF(ad.Stack(x, off), false).Floats(), []float64{want, math.Inf(-1)}, 1e-12)
}

func TestICARDrawsHaveItsCovariance(t *testing.T) {
	const n = 40_000
	d, covariance := twoShores(t)
	stream := newStream(1)
	x, err := d.Draw(func(shape ...int) ad.Value {
		return tabulate(sizeOf(shape...), func(int) float64 { return stream.uniform() }).Reshape(shape...)
	}, []int{n, 8})
	if err != nil {
		t.Fatal(err)
	}
	for i, product := range x.Transpose().MatMul(x).Floats() {
		if want := covariance.At(i/8, i%8); math.Abs(product/n-want) > 0.06 {
			t.Errorf("covariance (%d, %d) is %.3f, want %.3f", i/8+1, i%8+1, product/n, want)
		}
	}
}

func TestICARRefusesWhatIsNoMap(t *testing.T) {
	for want, args := range map[string][]any{
		"its own neighbour":     {[]float64{1, 2}, []float64{2, 2}},
		"the number of an area": {[]float64{0, 1}, []float64{1, 2}},
		"must be data":          {ad.Input(1), []float64{2}},
	} {
		if _, err := tryCall(Env{}, "icar", args...); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("error %v, want %q", err, want)
		}
	}
}
