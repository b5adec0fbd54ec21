package latent

import (
	"slices"

	"github.com/mcl-lang/mcl/ad"
	"github.com/mcl-lang/mcl/internal/sparse"
)

const (
	// A sum of fewestSummed terms or more is kept out of the sparse part, if there are at most mostSums such.
	fewestSummed = 48
	mostSums     = 24
	// mostInFactor is the size of a dense factor of 11,000 rows, which takes 1 GB.
	mostInFactor = 1 << 27
)

// A Hessian is that of a function by a vector, as a graph. It is a sparse matrix plus a few dense terms, which come
// from long sums such as mean(u).
type Hessian struct {
	n int
	// lower has the entries on and below the diagonal.
	lower  []ad.Entries
	border []borderTerm
	nodes  *factorNodes
}

// A borderTerm adds slope bendᵀ + bend slopeᵀ.
type borderTerm struct {
	// slope is the gradient of a sum.
	slope, bend ad.Value
	// pin is an element that the sum reads, if it reads any but through other sums.
	pin int32
}

// NewHessian returns that of a number f by the input u. It panics with [ad.ErrTooLarge] if it is both large and dense.
func NewHessian(f, u ad.Value) *Hessian { return newHessian(f, u, nil) }

// newHessian keeps the layout of a known factor, if there is one and it has room.
func newHessian(f, u ad.Value, known *factorNodes) *Hessian {
	h := &Hessian{n: u.Size(), nodes: known}
	sums := ad.CurvedSums(f, u, fewestSummed)
	if len(sums) > mostSums {
		sums = nil
	}
	l := lift(f, sums)
	gradients := ad.Gradient(l.lagrangian, append([]ad.Value{u}, l.sums...)...)
	restore := func(values ...ad.Value) []ad.Value {
		return ad.Substitute(values, slices.Concat(l.sums, l.multipliers), slices.Concat(sums, gradients[1:]))
	}
	var values []ad.Value
	for _, part := range ad.Jacobian(gradients[0], u) {
		if part = lowerOf(part); len(part.Rows) > 0 {
			h.lower, values = append(h.lower, part), append(values, part.Values)
		}
	}
	for i, v := range restore(values...) {
		h.lower[i].Values = v
	}
	slopes := make([]ad.Value, len(sums))
	for j, sum := range sums {
		slopes[j] = ad.Gradient(sum, u)[0]
	}
	for j := range sums {
		second := restore(ad.Gradient(gradients[1+j], append([]ad.Value{u}, l.sums...)...)...)
		bend := second[0]
		for k, slope := range slopes {
			bend = bend.Add(slope.MulZ(second[1+k].Scale(0.5)))
		}
		term := borderTerm{slope: slopes[j], bend: bend}
		if reads := ad.Jacobian(l.bodies[j], u); len(reads) > 0 {
			term.pin = reads[0].Cols[0]
		}
		h.border = append(h.border, term)
	}
	h.analyse()
	return h
}

// A lifting has an input in place of each of some sums. If the multipliers are the derivatives of the function by
// those, the Hessian of its Lagrangian gives that of the function by the chain rule.
type lifting struct {
	// bodies are the sums, in terms of the inputs for those before.
	sums, bodies, multipliers []ad.Value
	lagrangian                ad.Value
}

func lift(f ad.Value, sums []ad.Value) (l lifting) {
	for range sums {
		l.sums, l.multipliers = append(l.sums, ad.Input()), append(l.multipliers, ad.Input())
	}
	l.lagrangian = ad.Substitute([]ad.Value{f}, sums, l.sums)[0]
	for j := range sums {
		body := ad.Substitute(sums[j:j+1], sums[:j], l.sums[:j])[0]
		l.bodies, l.lagrangian = append(l.bodies, body), l.lagrangian.Add(l.multipliers[j].MulZ(body))
	}
	return l
}

func lowerOf(part ad.Entries) (lower ad.Entries) {
	var kept []int32
	for k, row := range part.Rows {
		if col := part.Cols[k]; col <= row {
			kept, lower.Rows, lower.Cols = append(kept, int32(k)), append(lower.Rows, row), append(lower.Cols, col)
		}
	}
	lower.Values = part.Values.Pick(nil, kept, len(kept))
	return lower
}

func (h *Hessian) analyse() {
	var rows, cols []int32
	for _, part := range h.lower {
		rows, cols = append(rows, part.Rows...), append(cols, part.Cols...)
	}
	fits := h.nodes != nil
	for k := 0; k < len(rows) && fits; k++ {
		fits = h.nodes.Has(rows[k], cols[k])
	}
	if fits {
		return
	}
	pattern, err := sparse.NewPattern(h.n, rows, cols, mostInFactor)
	if err != nil {
		panic(ad.ErrTooLarge)
	}
	h.nodes = newFactorNodes(pattern)
}

// diagonal returns that of the sparse part.
func (h *Hessian) diagonal() ad.Value {
	var values []ad.Value
	var rows []int32
	for _, part := range h.lower {
		var entries []int32
		for k, row := range part.Rows {
			if part.Cols[k] == row {
				entries, rows = append(entries, int32(k)), append(rows, row)
			}
		}
		values = append(values, part.Values.Pick(nil, entries, len(entries)))
	}
	return ad.Concat(values...).Scatter(rows, h.n)
}

// laidOut returns the sparse part in the layout of its factor, with more on its diagonal.
func (h *Hessian) laidOut(more ad.Value) ad.Value {
	values, index := []ad.Value{more}, slices.Clone(h.nodes.diagonal)
	for _, part := range h.lower {
		values = append(values, part.Values)
		for k, row := range part.Rows {
			index = append(index, h.nodes.Index(row, part.Cols[k]))
		}
	}
	return ad.Concat(values...).Scatter(index, h.nodes.Size())
}

// groups numbers from 0 the sets of elements that have no second derivative with any other set.
func (h *Hessian) groups() []int32 {
	groups := make([]int32, h.n)
	if len(h.border) > 0 {
		return groups
	}
	// Each element leads to a lower one of its set, or to itself.
	leader := make([]int32, h.n)
	for i := range leader {
		leader[i] = int32(i)
	}
	find := func(i int32) int32 {
		for ; leader[i] != i; i = leader[i] {
			leader[i] = leader[leader[i]]
		}
		return i
	}
	for _, part := range h.lower {
		for k, row := range part.Rows {
			a, b := find(row), find(part.Cols[k])
			leader[max(a, b)] = min(a, b)
		}
	}
	count := int32(0)
	for i := range int32(h.n) {
		if first := find(i); first < i {
			groups[i] = groups[first]
		} else {
			groups[i] = count
			count++
		}
	}
	return groups
}
