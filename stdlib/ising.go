package stdlib

import (
	"fmt"
	"math"
	"slices"

	"github.com/mcl-lang/mcl/ad"
)

// maxSpins bounds the enumeration of an Ising model's states.
const maxSpins = 20

func isingEntry() Entry {
	return Entry{
		Name: "ising", Params: []Param{
			{Name: "h", kind: vectors, domain: finite}, {Name: "J", kind: vectors, domain: finite},
		},
		Help: "Spins s of -1 or 1, with a log density of dot(h, s) plus J[i, j] * s[i] * s[j] for each i < j, " +
			"less the normalising term. " +
			"J is a symmetric matrix, or its upper triangle row by row. " +
			"The normalising term takes at most 20 spins. Any number can be sampled if h and J are data, " +
			"or be fitted by minimum probability flow.",
		Example: "logpdf(ising([0.1, -0.2, 0.3], [0.5, -0.4, 0.2]), [1, -1, 1])",
		define:  ising,
	}
}

// Spins is what methods that need no normalising term know of an Ising model.
type Spins struct {
	// Fixed says that h and J are data, so that the normalising term is a constant.
	Fixed bool
	// Unnormalised is nil, or says why the log density lacks that term.
	Unnormalised error
	// Flips returns for each spin in s the change in log density if it alone were flipped.
	Flips func(s ad.Value) ad.Value
}

// Spacing returns the distance between neighbouring values of a discrete set.
func (c Constraint) Spacing() float64 {
	if c.noZero {
		return 2
	}
	return 1
}

func ising(c *call) (Value, error) {
	h := c.array("h")
	n := lastLength(h)
	couplings, valid, err := upperCouplings(c.get("J"), n)
	if err != nil {
		return Value{}, err
	}
	d := &Dist{
		Name: c.entry.Name, Shape: h.Shape(), Event: 1,
		Support: Constraint{Lo: num(-1), Hi: num(1), Discrete: true, noZero: true},
	}
	open := func(s ad.Value) (b batch, field, spins ad.Value) {
		b = newBatch(leading(widerOf(d.Shape, s.Shape()), 1), h, couplings, s)
		return b, b.open(h, 1), b.open(s, 1)
	}
	d.Spins = &Spins{Fixed: h.IsConst() && couplings.IsConst(), Flips: func(s ad.Value) ad.Value {
		b, field, spins := open(s)
		changes := spins.MatMul(couplings.Add(couplings.Transpose())).Add(field).Mul(spins.Scale(-2))
		return b.close(ad.Where(valid, changes, num(math.NaN())))
	}}
	d.logPDF = func(s ad.Value) ad.Value {
		b, field, spins := open(s)
		weight := spinWeight(field, couplings, spins)
		if n <= maxSpins {
			weight = weight.Sub(logSumExp(stateWeights(field, couplings)))
		}
		return only(valid, b.close(weight))
	}
	if n > maxSpins {
		d.Spins.Unnormalised = fmt.Errorf(
			"the normalising term of ising is a sum over all its states, so it takes at most %d spins, not %d",
			maxSpins, n)
		return Value{Dist: d}, nil
	}
	d.draw = func(noise Noise, shape []int) ad.Value {
		uniform := noise(leading(shape, 1)...)
		b := newBatch(uniform.Shape(), h, couplings, uniform)
		sums := logSoftmax(stateWeights(b.open(h, 1), couplings)).Exp().CumSum()
		uniform = b.open(uniform, 0).In(b.inner)
		return b.close(spinsOf(searchSums(sums, uniform), n))
	}
	return Value{Dist: d}, nil
}

// spinWeight returns the unnormalised log density. Where unknown spins meet
// known couplings, it lists the pairs that interact, which on a lattice are few.
func spinWeight(field, couplings, spins ad.Value) ad.Value {
	if spins.IsConst() || !couplings.IsConst() || couplings.Loop() != nil {
		return spins.MatMul(couplings).Add(field).Mul(spins).Sum()
	}
	var cells []int
	for cell, j := range couplings.Floats() {
		if j != 0 {
			cells = append(cells, cell)
		}
	}
	n, pairs := field.Size(), len(cells)
	first, second := spins.Take(func(i int) int { return cells[i] / n }, pairs), spins.Take(func(i int) int {
		return cells[i] % n
	}, pairs)
	return couplings.Take(func(i int) int { return cells[i] }, pairs).Mul(first).Mul(second).Sum().Add(
		field.Mul(spins).Sum())
}

// upperCouplings returns J as a matrix that is 0 on and below its diagonal.
func upperCouplings(j given, n int) (couplings, valid ad.Value, err error) {
	cells := triangle(n)
	var below ad.Value
	switch shape := j.Array.Shape(); {
	case slices.Equal(shape, []int{cells.size()}):
		below, valid = j.Array.Take(func(i int) int {
			row, col := cells.cell(i)
			return cells.size() - triangle(n-col).size() + row - col - 1
		}, cells.size()), num(1)
	case slices.Equal(shape, []int{n, n}):
		symmetric := &domain{need: "symmetric", holds: func(x ad.Value) ad.Value {
			return nearly(x.Sub(x.Transpose()), 0)
		}}
		below, valid = aboveDiagonal(j.Array), allLast(symmetric.holds(j.Array).Reshape(n*n))
		err = symmetric.check(j.Array, j.position, "the J of ising")
	default:
		return couplings, valid, errorf(j.position,
			"for %d spins, the J of ising must be a %d by %d matrix or a vector of %d", n, n, n, cells.size())
	}
	return assemble(num(0).Broadcast(n), below, false).Transpose(), valid, err
}

// spinsOf spells out the numbers of states in binary, the first spin being the highest digit.
func spinsOf(states ad.Value, n int) ad.Value {
	places := tabulate(n, func(i int) float64 { return float64(int(1) << (n - 1 - i)) })
	leadingDigits := spreadLast(states, n).Div(places.Broadcast(append(leading(states.Shape(), 0), n)...)).Floor()
	return leadingDigits.Scale(2).Sub(leadingDigits.Scale(0.5).Floor().Scale(4)).Shift(-1)
}

// stateWeights returns the unnormalised log density of every state. It enumerates each
// half of the spins apart, and one matrix product then couples every pair of half states.
func stateWeights(h, couplings ad.Value) ad.Value {
	n := h.Size()
	block := func(row, rows, col, cols int) ad.Value {
		return couplings.Take(func(i int) int { return (row+i/cols)*n + col + i%cols }, rows, cols)
	}
	half := func(start, size int) (spins, weights ad.Value) {
		spins = spinsOf(countdown(0, 1<<size).Neg(), size)
		pairs := spins.MatMul(block(start, size, start, size)).Mul(spins).SumLast()
		return spins, pairs.Add(spins.MatMul(h.Part(start, size)))
	}
	first, own := half(0, n/2)
	second, others := half(n/2, n-n/2)
	across := first.MatMul(block(0, n/2, n/2, n-n/2)).MatMul(second.Transpose())
	return across.Add(spreadLast(own, others.Size())).Add(others.Broadcast(across.Shape()...)).Reshape(1 << n)
}

// searchSums returns the position at which running sums of probabilities pass a uniform number.
// The loop of that number is the loop of the sums, or one nested in it.
func searchSums(sums, uniform ad.Value) ad.Value {
	owners, size := uniform.Loop().Owners(sums.Loop()), sums.Size()
	search := &ad.Foreign{Eval: func(positions []float64, args [][]float64) {
		for i, u := range args[1] {
			own := args[0][int(owners[i])*size:][:size]
			position, _ := slices.BinarySearch(own, u*own[size-1])
			positions[i] = float64(position)
		}
	}}
	return search.Apply([]int{len(owners)}, sums.Flat(), uniform.Flat()).Split(uniform.Loop())
}
