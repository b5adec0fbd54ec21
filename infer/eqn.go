package infer

import (
	"cmp"
	"math"
	"slices"

	"gonum.org/v1/gonum/mat"

	"github.com/mcl-lang/mcl/internal/vec"
)

// turns makes Langevin chains the walkers of the ensemble quasi-Newton method (Leimkuhler,
// Matthews and Weare 2018). Two groups move in turn, each preconditioned by √(I + ηC),
// where C is the covariance of the other. That stands still meanwhile, so each move is exact.
type turns struct {
	regularize float64
	length     int // transitions in a turn
	stretch    stretch
}

// A stretch is the identity plus so much along each of some orthonormal directions.
type stretch struct {
	directions matrix
	excess     []float64
}

// apply returns the stretched x, which is in dst unless it is x itself.
func (s *stretch) apply(dst, x []float64) []float64 {
	if s == nil {
		return x
	}
	copy(dst, x)
	for j, excess := range s.excess {
		vec.Combine(dst, 1, dst, excess*vec.Dot(s.directions.row(j), x), s.directions.row(j))
	}
	return dst
}

// fit takes the stretch from the walkers that stand still.
func (t *turns) fit(still []*chain) {
	t.stretch.excess = nil
	if len(still) < 2 {
		return
	}
	dim := still[0].dim
	offsets, column := mat.NewDense(len(still), dim, nil), make([]float64, len(still))
	for i := range dim {
		for k, c := range still {
			column[k] = c.at.y[i]
		}
		centre(column)
		offsets.SetCol(i, column)
	}
	var svd mat.SVD
	if !vec.Finite(mat.Sum(offsets)) || !svd.Factorize(offsets, mat.SVDThinV) {
		return
	}
	var directions mat.Dense
	svd.VTo(&directions)
	t.stretch.directions = newMatrix(min(len(still), dim), dim)
	for j, s := range svd.Values(nil) {
		mat.Col(t.stretch.directions.row(j)[:dim], j, &directions)
		t.stretch.excess = append(t.stretch.excess, math.Sqrt(1+t.regularize*s*s/float64(len(still)-1))-1)
	}
}

// A turn is the part of a job that one group does while the other waits.
type turn struct {
	job
	left []int
}

func (t turn) wants(chain int) bool  { return t.left[chain] > 0 }
func (t turn) allows(chain int) bool { return t.left[chain] > 0 }
func (t turn) drew(w *worker, chain int) {
	t.left[chain]--
	t.job.drew(w, chain)
}

func (t *turns) drive(set *chainSet, j job) {
	n, half := len(set.chains), (len(set.chains)+1)/2
	left := make([]int, n)
	for set.wanted(j) && !set.stop.Load() {
		for _, group := range [][2]int{{0, half}, {half, n}} {
			t.fit(slices.Concat(set.chains[:group[0]], set.chains[group[1]:]))
			for i := group[0]; i < group[1]; i++ {
				left[i] = t.length
			}
			set.driveAll(turn{j, left})
		}
	}
}

// takeTurns makes the chains walkers. On a whitened posterior, a few walkers in many dimensions
// overstate the variance along their own directions, so their weight falls with the dimension.
func takeTurns(set *chainSet, t tuning, o *Options) {
	regularize, length := 1.0, 10
	if !t.textbook {
		regularize, length = 0.25*min(1, float64(o.Chains)/2/float64(set.dim)), 8
	}
	set.turns = &turns{regularize: cmp.Or(o.Regularize, regularize), length: cmp.Or(o.UpdateEvery, length)}
	for _, c := range set.chains {
		c.kernel.(*langevin).stretch = &set.turns.stretch
	}
}
