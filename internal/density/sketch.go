package density

import (
	"cmp"
	"math"
	"math/rand/v2"
	"slices"

	"github.com/mcl-lang/mcl/ad"
	"github.com/mcl-lang/mcl/internal/model"
)

// A search cannot afford a large multivariate normal at hundreds of points. So it climbs sketches, which take small
// blocks of the observations as independent (composite likelihoods; Varin, Reid and Firth 2011). Blocks of nearest
// neighbours show the short scales, and blocks at random the long.

const fewestSketched, sketchBlock = 160, 32

// Sketches returns both for some sites of a plain space, or nil if no site has one.
// Neighbours are those that are most correlated at the given point.
func (s *Space) Sketches(sites []*model.Site, at []float64) (sketches [][]*model.Site) {
	for i, site := range sites {
		form := site.Standard()
		if form == nil || !form.Triangular || !form.Normal || !site.InLikelihood() ||
			site.Loop() != nil || !site.Value.IsConst() || form.Scale.Shape()[0] < fewestSketched {
			continue
		}
		covariance, ok := form.Scale.Factorised()
		if !ok {
			continue
		}
		if sketches == nil {
			sketches = [][]*model.Site{slices.Clone(sites), slices.Clone(sites)}
		}
		n, residuals := covariance.Shape()[0], site.Value.Sub(form.Loc.Broadcast(site.Value.Shape()...))
		near := neighbourOrder(ad.Eval(s.inputs[:1], [][]float64{at}, s.Free(covariance)...)[0], n)
		for k, order := range [][]int{near, rand.New(rand.NewPCG(1, 1)).Perm(n)} {
			blocks := slices.Collect(slices.Chunk(order, sketchBlock))
			sketches[k][i] = potentialIn(true, site.At, inBlocks(covariance, residuals, blocks))
		}
	}
	return sketches
}

// neighbourOrder lists the observations so that each block has the first that is left, and those nearest to it.
func neighbourOrder(covariance []float64, n int) []int {
	order := make([]int, n)
	for i := range order {
		order[i] = i
	}
	for first := 0; first < n; first += sketchBlock {
		row := covariance[order[first]*n:]
		nearness := func(i int) float64 { return math.Abs(row[i]) / math.Sqrt(covariance[i*n+i]) }
		slices.SortStableFunc(order[first+1:], func(i, j int) int { return cmp.Compare(nearness(j), nearness(i)) })
	}
	return order
}

// inBlocks returns the log density of each block of some rows of residuals, but for a constant.
func inBlocks(covariance, residuals ad.Value, blocks [][]int) ad.Value {
	n := covariance.Shape()[0]
	rows, terms := residuals.Size()/n, make([]ad.Value, len(blocks))
	for b, block := range blocks {
		var cells []int32
		for a, i := range block {
			for _, j := range block[:a+1] {
				cells = append(cells, int32(i*n+j))
			}
		}
		k := len(block)
		root := covariance.Narrowed(cells).Take(func(i int) int { return i/k*(i/k+1)/2 + min(i%k, i/k) }, k, k).Cholesky()
		own := residuals.Take(func(i int) int { return i%rows*n + block[i/rows] }, k, rows)
		logVolume := root.Take(func(i int) int { return i * (k + 1) }, k).Log().Sum()
		terms[b] = root.SolveLower(own).Square().Sum().Scale(-0.5).Sub(logVolume.Scale(float64(rows)))
	}
	return ad.Concat(terms...)
}
