package ad

import (
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/mcl-lang/mcl/internal/fault"
	"github.com/mcl-lang/mcl/internal/vec"
)

// A Regression is a sum over rows that depends on its inputs only through a linear
// predictor X b, as a generalised linear model does. Its Hessian by b is XᵀWX, which
// takes one pass over the data. It keeps its last results, and serves one goroutine.
type Regression struct {
	// Coefficients is b.
	Coefficients Value

	design        []float64
	rows, columns int
	threads       int
	crew          fault.Crew
	machine       *Machine // from the predictor to the sum, and two derivatives of each row

	at, gradient, hessian []float64
}

// NewRegression returns the sum of the elements of term in that form, or nil if it has none.
func NewRegression(term Value, threads int) *Regression {
	root := share([]*node{term.node})[0]
	predictor := bottleneck(root)
	if predictor == nil {
		return nil
	}
	r := &Regression{rows: root.size, threads: max(threads, 1)}
	if predictor.dataProduct() && !predictor.flipA {
		r.design, r.columns = predictor.args[0].floats(), predictor.inner
		r.Coefficients = Value{node: predictor.args[1]}.Flat()
	} else if !r.tabulate(linearForm(predictor)) {
		return nil
	}
	input := Input(r.rows)
	each := Value{node: substitute([]*node{root}, []*node{predictor}, []*node{input.node})[0]}.Flat()
	slope := Gradient(each, input)[0]
	r.machine = Compile(1, []Value{input}, []Value{each.Sum(), slope, Gradient(slope, input)[0]}).NewMachine()
	r.machine.SetThreads(threads)
	return r
}

// bottleneck returns the deepest node through which, row by row, all that varies reaches root.
func bottleneck(root *node) (deepest *node) {
	pending := map[*node]bool{root: true}
	for _, n := range slices.Backward(orderBy(rowArgs, []*node{root})) {
		if !n.varies() {
			continue
		}
		if len(pending) == 1 && n.size == root.size {
			deepest = n
		}
		delete(pending, n)
		if rowArgs(n) == nil {
			break
		}
		for _, arg := range n.args {
			if arg.varies() {
				pending[arg] = true
			}
		}
	}
	return deepest
}

// tabulate lays out a linear form as X and b, if each basis is one number.
func (r *Regression) tabulate(form []column) bool {
	var bases []*node
	for _, c := range form {
		bases = append(bases, c.basis)
	}
	hasVector := slices.ContainsFunc(bases, func(b *node) bool { return b.size > 1 })
	if len(form) == 0 || r.rows*len(form) > MaxSize || hasVector {
		return false
	}
	r.design, r.columns = make([]float64, r.rows*len(form)), len(form)
	r.Coefficients = Value{node: joined(bases...)}.Flat()
	r.eachShard(func(_, first, end int) {
		for i := first; i < end; i++ {
			for k, c := range form {
				r.design[i*r.columns+k] = c.coefficient(i)
			}
		}
	})
	return true
}

// shards is fixed, so that rounding does not depend on the number of threads.
const shards = 16

func (r *Regression) eachShard(work func(shard, first, end int)) {
	r.crew.Each(r.threads, shards, func(_, shard int) { work(shard, shard*r.rows/shards, (shard+1)*r.rows/shards) })
}

// Sum returns the sum at the coefficients b.
func (r *Regression) Sum(b []float64) float64 {
	if !slices.Equal(b, r.at) {
		r.at, r.gradient, r.hessian = slices.Clone(b), nil, nil
		r.eachShard(func(_, first, end int) {
			shard := attrs{rows: end - first, inner: r.columns, cols: 1}
			multiplyVector(shard, r.machine.Input(0)[first:end], r.design[first*r.columns:], b, 0)
		})
		r.machine.Run()
	}
	return r.machine.Output(0)[0]
}

// added runs work on each shard with zeros to add to, and returns their total.
func (r *Regression) added(size int, work func(total []float64, first, end int)) []float64 {
	var totals [shards][]float64
	r.eachShard(func(shard, first, end int) {
		totals[shard] = vec.Aligned(size)
		work(totals[shard], first, end)
	})
	for _, total := range totals[1:] {
		floats.Add(totals[0], total)
	}
	return totals[0]
}

// Gradient returns the derivatives of the sum by b, which the caller must not change.
func (r *Regression) Gradient(b []float64) []float64 {
	r.Sum(b)
	if r.gradient == nil {
		r.gradient = r.added(r.columns, func(total []float64, first, end int) {
			shard := attrs{rows: r.columns, inner: end - first, cols: 1, flipA: true}
			multiplyVector(shard, total, r.design[first*r.columns:], r.machine.Output(1)[first:end], 0)
		})
	}
	return r.gradient
}

// Hessian returns the second derivatives, row by row, which the caller must not change.
// It finds the gradient on the way.
func (r *Regression) Hessian(b []float64) []float64 {
	r.Sum(b)
	if r.hessian != nil {
		return r.hessian
	}
	n, width := r.columns, vec.Padded(r.columns+1)
	cross := r.added(n*width, r.addCrossProducts)
	r.gradient, r.hessian = make([]float64, n), make([]float64, n*n)
	for j := range n {
		r.gradient[j] = cross[j*width+n]
		for k := j; k < n; k++ {
			r.hessian[j*n+k], r.hessian[k*n+j] = cross[j*width+k], cross[j*width+k]
		}
	}
	return r.hessian
}

// addCrossProducts adds the upper triangle of Xᵀ[WX, slopes] over some rows, a tile at a time.
func (r *Regression) addCrossProducts(total []float64, first, end int) {
	const tile = 48
	n, width := r.columns, vec.Padded(r.columns+1)
	slopes, weights := r.machine.Output(1), r.machine.Output(2)
	weighted, calls := vec.Aligned(tile*width), make([]vec.Call, width/Lanes)
	for ; first < end; first += tile {
		count, x := min(tile, end-first), r.design[first*n:]
		for i := range count {
			floats.ScaleTo(weighted[i*width:][:n], weights[first+i], x[i*n:][:n])
			weighted[i*width+n] = slopes[first+i]
		}
		for k := range calls {
			sums := blocks(total[k*Lanes:], width/Lanes, 0)
			calls[k] = vec.Call{Op: vec.MatVec, N: min(n, (k+1)*Lanes), Inner: count, Dst: sums, C: sums,
				A: vec.Numbers(x, vec.Stride{Step: 1, Inner: n}), B: blocks(weighted[k*Lanes:], 0, width/Lanes)}
		}
		vec.Run(calls, 0, n)
	}
}
