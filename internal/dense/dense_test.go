package dense

import (
	"fmt"
	"math"
	"math/rand/v2"
	"testing"

	"gonum.org/v1/gonum/mat"
)

var sizes = []int{1, 2, 7, 8, 16, 17, 40, 150, 291}

func random(rng *rand.Rand, rows, cols int, transposed bool) Matrix {
	if transposed {
		return random(rng, cols, rows, false).T()
	}
	m := New(make([]float64, rows*cols), rows, cols)
	for i := range m.Data {
		m.Data[i] = rng.NormFloat64()
	}
	return m
}

func toGonum(m Matrix) *mat.Dense {
	d := mat.NewDense(m.Rows, m.Cols, nil)
	d.Apply(func(i, j int, _ float64) float64 { return *m.At(i, j) }, d)
	return d
}

func lowerOf(m mat.Matrix) *mat.Dense {
	var d mat.Dense
	d.Apply(func(i, j int, x float64) float64 { return x * float64(min(max(i-j+1, 0), 1)) }, m)
	return &d
}

func times(a, b mat.Matrix) *mat.Dense {
	var c mat.Dense
	c.Mul(a, b)
	return &c
}

func positive(rng *rand.Rand, n int) Matrix {
	root := toGonum(random(rng, n, 2*n, false))
	return New(times(root, root.T()).RawMatrix().Data, n, n)
}

func check(t *testing.T, what string, got, want mat.Matrix) {
	t.Helper()
	if !mat.EqualApprox(got, want, 1e-10) {
		rows, cols := want.Dims()
		t.Errorf("%s of %d by %d is wrong", what, rows, cols)
	}
}

func TestProductsAgreeWithGonum(t *testing.T) {
	rng, w := rand.New(rand.NewPCG(1, 1)), new(Workspace)
	for trial := range 120 {
		rows, inner, cols := sizes[rng.IntN(len(sizes))], sizes[rng.IntN(len(sizes))], sizes[rng.IntN(len(sizes))]
		a, b := random(rng, rows, inner, trial&1 > 0), random(rng, inner, cols, trial&2 > 0)
		c := random(rng, rows, cols, trial&4 > 0)
		want := toGonum(c)
		want.Sub(want, times(toGonum(a), toGonum(b)))
		w.Subtract(c, a, b)
		check(t, "a difference", toGonum(c), want)
		c = random(rng, rows, cols, false)
		w.Multiply(c, a, b)
		check(t, "a product", toGonum(c), times(toGonum(a), toGonum(b)))
	}
}

func TestFactorsAndSolutionsSatisfyTheirEquations(t *testing.T) {
	rng, w := rand.New(rand.NewPCG(2, 2)), new(Workspace)
	for _, n := range sizes {
		l := positive(rng, n)
		a := toGonum(l)
		if !w.Cholesky(l) {
			t.Fatalf("no factor of size %d", n)
		}
		lower := lowerOf(toGonum(l))
		check(t, "L Lᵀ", times(lower, lower.T()), a)
		for i, cols := range []int{1, 1, 8, 8, 21, 21} {
			x := random(rng, n, cols, i%2 == 0)
			sides := toGonum(x)
			w.SolveLower(l, x)
			check(t, "L x", times(lower, toGonum(x)), sides)
			w.SolveLowerT(l, x)
			check(t, "L Lᵀ x", times(a, toGonum(x)), sides)
		}
		z := random(rng, n, n, false)
		sides := lowerOf(toGonum(z))
		w.SolveSymmetric(l, z)
		check(t, "Z L", lowerOf(times(toGonum(z), lower)), sides)
		check(t, "Zᵀ", toGonum(z.T()), toGonum(z))
	}
}

func TestCholeskyFailsUnlessPositiveDefinite(t *testing.T) {
	for _, bad := range []float64{0, -1, math.NaN()} {
		a := positive(rand.New(rand.NewPCG(3, 3)), 40)
		*a.At(33, 33) = bad
		if new(Workspace).Cholesky(a) {
			t.Errorf("a matrix with %v on its diagonal has a factor", bad)
		}
	}
}

func BenchmarkKernels(b *testing.B) {
	for _, n := range []int{200, 1000, 3000} {
		rng, w := rand.New(rand.NewPCG(4, 4)), new(Workspace)
		a, l, z := random(rng, n, n, false), random(rng, n, n, false), random(rng, n, n, false)
		for i := range n {
			*a.At(i, i) = float64(n)
		}
		run := func(name string, share float64, work func()) {
			b.Run(fmt.Sprint(name, "/", n), func(b *testing.B) {
				for b.Loop() {
					work()
				}
				b.ReportMetric(share*math.Pow(float64(n), 3)*float64(b.N)/float64(b.Elapsed()), "GFlop/s")
			})
		}
		run("product", 2, func() { w.Multiply(z, a, a) })
		run("cholesky", 1.0/3, func() {
			copy(l.Data, a.Data)
			w.Cholesky(l)
		})
		run("symmetric", 2.0/3, func() {
			copy(z.Data, a.Data)
			w.SolveSymmetric(l, z)
		})
	}
}
