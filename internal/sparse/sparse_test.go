package sparse

import (
	"errors"
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"
)

type graph struct {
	n          int
	rows, cols []int32
}

func (g *graph) link(i, j int) { g.rows, g.cols = append(g.rows, int32(i)), append(g.cols, int32(j)) }

func (g *graph) pattern(t testing.TB) *Pattern {
	p, err := NewPattern(g.n, g.rows, g.cols, 1<<27)
	if err != nil {
		t.Fatal(err)
	}
	return p
}

func randomGraph(rng *rand.Rand, n int, degree float64) *graph {
	g := &graph{n: n}
	for range int(float64(n) * degree) {
		g.link(rng.IntN(n), rng.IntN(n))
	}
	return g
}

func lattice(side int) *graph {
	g := &graph{n: side * side}
	for i := range g.n {
		if i%side > 0 {
			g.link(i, i-1)
		}
		if i >= side {
			g.link(i, i-side)
		}
	}
	return g
}

// nested has a root, and so many children for each vertex.
func nested(n, children int) *graph {
	g := &graph{n: n}
	for i := 1; i < n; i++ {
		g.link(i, (i-1)/children)
	}
	return g
}

// fill returns a matrix with a dominant diagonal: as a slice, and dense in the order of elimination.
func fill(rng *rand.Rand, g *graph, p *Pattern) ([]float64, *mat.SymDense) {
	numbers, full := make([]float64, p.Size()), mat.NewSymDense(g.n, nil)
	add := func(i, j int32, x float64) {
		numbers[p.Index(i, j)] += x
		full.SetSym(int(p.place[i]), int(p.place[j]), numbers[p.Index(i, j)])
	}
	for i := range int32(g.n) {
		add(i, i, 0.5)
	}
	for k, i := range g.rows {
		x := rng.NormFloat64()
		add(i, g.cols[k], x)
		add(i, i, math.Abs(x))
		add(g.cols[k], g.cols[k], math.Abs(x))
	}
	return numbers, full
}

func normals(rng *rand.Rand, n int) []float64 {
	x := make([]float64, n)
	for i := range x {
		x[i] = rng.NormFloat64()
	}
	return x
}

func someGraphs(rng *rand.Rand) []*graph {
	graphs := []*graph{{n: 1}, {n: 5}, lattice(18), nested(300, 1), nested(300, 299), nested(300, 7)}
	for range 40 {
		graphs = append(graphs, randomGraph(rng, 1+rng.IntN(150), 12*math.Pow(rng.Float64(), 2)))
	}
	return graphs
}

func TestFactorAndInverseAgreeWithGonum(t *testing.T) {
	rng := rand.New(rand.NewPCG(1, 1))
	for number, g := range someGraphs(rng) {
		p := g.pattern(t)
		l, full := fill(rng, g, p)
		v := p.NewSolver()
		var cholesky mat.Cholesky
		var inverse mat.SymDense
		if !v.Factorise(l) || !cholesky.Factorize(full) || cholesky.InverseTo(&inverse) != nil {
			t.Fatalf("graph %d has no factor", number)
		}
		z := make([]float64, len(l))
		for i := range int32(g.n) {
			z[p.Index(i, i)] = 1 / l[p.Index(i, i)]
			g.link(int(i), int(i))
		}
		v.Pull(l, z)
		for k, i := range g.rows {
			j := g.cols[k]
			row, col := int(max(p.place[i], p.place[j])), int(min(p.place[i], p.place[j]))
			got, want := []float64{l[p.Index(i, j)], z[p.Index(i, j)]}, []float64{cholesky.RawU().At(col, row), inverse.At(row, col)}
			if i == j {
				want[1] /= 2
			}
			if !floats.EqualApprox(got, want, 1e-11) {
				t.Fatalf("graph %d has %v at (%d, %d), want %v", number, got, i, j, want)
			}
		}
		for _, cols := range []int{1, 8, 11} {
			x := normals(rng, g.n*cols)
			var want mat.Dense
			_ = cholesky.SolveTo(&want, mat.NewDense(g.n, cols, x))
			v.Solve(l, x)
			v.SolveT(l, x)
			if !floats.EqualApprox(x, want.RawMatrix().Data, 1e-11) {
				t.Errorf("graph %d has a wrong solution for %d columns", number, cols)
			}
		}
	}
}

func TestPullAgreesWithDifferences(t *testing.T) {
	rng := rand.New(rand.NewPCG(2, 2))
	for number, g := range someGraphs(rng) {
		const cols, step = 3, 1e-5
		p := g.pattern(t)
		v, weights, sides := p.NewSolver(), normals(rng, g.n*cols), normals(rng, g.n*cols)
		a, _ := fill(rng, g, p)
		direction, _ := fill(rng, g, p)
		// The function is the weighted sum of L⁻ᵀ sides.
		at := func(t float64) (l, x []float64) {
			l, x = floats.AddScaledTo(make([]float64, len(a)), a, t, direction), slices.Clone(sides)
			v.Factorise(l)
			v.SolveT(l, x)
			return l, x
		}
		_, ahead := at(step)
		_, behind := at(-step)
		want := (floats.Dot(weights, ahead) - floats.Dot(weights, behind)) / (2 * step)
		l, x := at(0)
		v.Solve(l, weights)
		z := make([]float64, len(l))
		v.SubtractOuter(z, x, weights)
		v.Pull(l, z)
		if got := floats.Dot(z, direction); math.Abs(got-want) > 1e-6*(1+math.Abs(want)) {
			t.Errorf("graph %d has the derivative %v, want %v", number, got, want)
		}
	}
}

func TestEightAtOnceAgreeWithOne(t *testing.T) {
	const lanes, own = 8, 5
	rng := rand.New(rand.NewPCG(5, 5))
	for number, g := range someGraphs(rng) {
		p := g.pattern(t)
		l, _ := fill(rng, g, p)
		narrow := [][]float64{l, normals(rng, g.n), normals(rng, g.n), make([]float64, len(l))}
		wide := make([][]float64, len(narrow))
		for k, numbers := range narrow {
			wide[k] = slices.Repeat([]float64{math.NaN()}, lanes*len(numbers))
			for i, x := range numbers {
				wide[k][i*lanes+own] = x
			}
		}
		v, w := p.NewSolver(), p.NewWide()
		v.Factorise(l)
		v.Solve(l, narrow[1])
		v.SolveT(l, narrow[2])
		v.SubtractOuter(narrow[3], narrow[1], narrow[2])
		v.Pull(l, narrow[3])
		w.Factorise(wide[0])()
		w.Solve(wide[0], wide[1])()
		w.SolveT(wide[0], wide[2])()
		w.SubtractOuter(wide[3], wide[1], wide[2])()
		w.Pull(wide[0], wide[3])()
		for k := 1; k < len(narrow); k++ {
			for i, want := range narrow[k] {
				if got := wide[k][i*lanes+own]; !(math.Abs(got-want) < 1e-11) {
					t.Fatalf("graph %d has %v at %d of result %d, want %v", number, got, i, k, want)
				}
			}
		}
	}
}

func TestOrderMakesLittleFill(t *testing.T) {
	// A tree has no fill, though a panel may store some zeros.
	for _, children := range []int{1, 3, 50, 1000, 99_999} {
		if size := nested(100_000, children).pattern(t).Size(); size > 220_000 {
			t.Errorf("a tree with %d children for each vertex takes %d numbers", children, size)
		}
	}
	// Row by row, it would take a million.
	if size := lattice(100).pattern(t).Size(); size > 350_000 {
		t.Errorf("a lattice takes %d numbers", size)
	}
}

func TestFailures(t *testing.T) {
	rng := rand.New(rand.NewPCG(3, 3))
	g := randomGraph(rng, 200, 10)
	if _, err := NewPattern(g.n, g.rows, g.cols, 5000); !errors.Is(err, ErrTooDense) {
		t.Errorf("a factor past its limit gave %v", err)
	}
	p := g.pattern(t)
	for i := range int32(g.n) {
		a, _ := fill(rng, g, p)
		a[p.Index(i, i)] = 0
		if p.NewSolver().Factorise(a) {
			t.Fatalf("a matrix with 0 at (%d, %d) has a factor", i, i)
		}
	}
}

func BenchmarkFactor(b *testing.B) {
	rng := rand.New(rand.NewPCG(4, 4))
	crossed := &graph{n: 4000}
	for range 70_000 {
		crossed.link(rng.IntN(3000), 3000+rng.IntN(1000))
	}
	for name, g := range map[string]*graph{"series": nested(1e6, 1), "lattice": lattice(300), "crossed": crossed} {
		b.Run(name+"/pattern", func(b *testing.B) {
			for b.Loop() {
				g.pattern(b)
			}
		})
		p := g.pattern(b)
		v, l, z := p.NewSolver(), make([]float64, p.Size()), make([]float64, p.Size())
		b.Run(name+"/factorise", func(b *testing.B) {
			for b.Loop() {
				clear(l)
				for i := range int32(g.n) {
					l[p.Index(i, i)] = 1
				}
				v.Factorise(l)
			}
		})
		b.Run(name+"/pull", func(b *testing.B) {
			for b.Loop() {
				v.Pull(l, z)
			}
		})
	}
}
