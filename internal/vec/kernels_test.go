package vec

import (
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
	"testing"
)

var opNames = [opCount]string{
	"Copy", "Neg", "Abs", "Floor", "Sqrt", "Exp", "ExpNegAbs", "Log", "Log1p", "Add", "Sub", "Mul", "Div",
	"MulZ", "DivZ", "Max", "Min", "Less", "LessEqual", "Equal", "Sigmoid", "Softplus", "Where", "MulAdd",
	"MulSub", "NegMulAdd", "MulZAdd", "Sum", "SumMul", "SumMulZ", "SumLog", "SumSoftplus", "Splat", "Gather",
	"Scatter", "ScatterRuns", "SubIndexed", "Recur", "MatVec", "VecMat", "LaneMatVec", "LaneMatSub", "Horner",
}

// eachSet runs a test under every instruction set that this processor has.
func eachSet(t *testing.T, test func(*testing.T, instructionSet)) {
	for _, s := range available {
		t.Run(s.String(), func(t *testing.T) { test(t, s) })
	}
}

func eachOp(t *testing.T, test func(*testing.T, instructionSet, Op)) {
	eachSet(t, func(t *testing.T, s instructionSet) {
		for op := range opCount {
			t.Run(opNames[op], func(t *testing.T) { test(t, s, op) })
		}
	})
}

func seeded() *rand.Rand { return rand.New(rand.NewPCG(1, 2)) }

// A source draws the numbers that a test puts in memory.
type source func(*rand.Rand) float64

func signed(r *rand.Rand) float64   { return 4*r.Float64() - 2 }
func positive(r *rand.Rand) float64 { return 0.01 + 2*r.Float64() }

var specials = []float64{0, math.Copysign(0, -1), 1, -1, math.Inf(1), math.Inf(-1), math.NaN()}

// special draws one of specials once in so many times.
func special(times int) source {
	return func(r *rand.Rand) float64 {
		if r.IntN(times) == 0 {
			return specials[r.IntN(len(specials))]
		}
		return positive(r)
	}
}

func draw(r *rand.Rand, n int, from source) []float64 {
	x := make([]float64, n)
	for i := range x {
		x[i] = from(r)
	}
	return x
}

func near(got, want, tolerance float64) bool {
	if math.IsNaN(want) || math.IsInf(want, 0) {
		return got == want || math.IsNaN(got) && math.IsNaN(want)
	}
	return math.Abs(got-want) <= tolerance*(1+math.Abs(want))
}

func checkNear(t *testing.T, what any, got, want []float64, tolerance float64) {
	t.Helper()
	for i := range want {
		if !near(got[i], want[i], tolerance) {
			t.Fatalf("%v: number %d is %v, want %v", what, i, got[i], want[i])
		}
	}
}

// operandKinds has a letter for each of Dst, A, B and C: blocks, numbers, indices, a table of blocks, or unused.
func operandKinds(op Op) string {
	switch {
	case op <= Log1p, op == Sum, op == SumLog:
		return "bb--"
	case op < Where, op >= SumMul && op <= SumSoftplus, op == LaneMatVec:
		return "bbb-"
	case op == Splat:
		return "bn--"
	case op == Gather:
		return "bti-"
	case op == Scatter, op == ScatterRuns:
		return "tbi-"
	case op == SubIndexed:
		return "ttti"
	case op == MatVec:
		return "bnbb"
	case op == VecMat:
		return "bnb-"
	case op == Horner:
		return "bbn-"
	}
	return "bbbb"
}

const tableBlocks = 4

// An array is the memory of one operand, with a guard block at each end.
type array struct {
	data   []float64
	origin int // where the operand starts in data
	size   int // numbers in an item
	span   int // numbers between the guards
	Stride
}

func (a array) item(at, i, k int) []float64 {
	return a.data[a.origin+a.size*(at*a.Jump+i*a.Step+k*a.Inner):][:a.size]
}

// A trial is a call with memory of its own.
type trial struct {
	op           Op
	n, inner, at int
	arrays       [4]array
	indices      []int32
}

func (c trial) String() string {
	return fmt.Sprintf("%d by %d at %d, strides %v %v %v %v", c.n, c.inner, c.at,
		c.arrays[0].Stride, c.arrays[1].Stride, c.arrays[2].Stride, c.arrays[3].Stride)
}

// newTrial draws strides, including zero and negative ones, and misaligned memory.
func newTrial(r *rand.Rand, op Op, n int, from source) trial {
	c := trial{op: op, n: n, at: r.IntN(3)}
	if op >= MatVec {
		c.inner = r.IntN(21)
	} else if op == SubIndexed {
		c.inner = 3
	}
	stride := func() int { return []int{1, 1, 1, 0, -1, 2}[r.IntN(6)] }
	for j, kind := range operandKinds(op) {
		a := array{size: Lanes, Stride: Stride{stride(), stride(), stride()}}
		items := n
		switch {
		case kind == '-':
			continue
		case kind == 't':
			a.Step, items = 1, tableBlocks
		case kind == 'n', kind == 'i':
			a.size = 1
		case j == 0: // results do not overlap
			a.Step, a.Inner = a.Step|1, a.Inner|1
		}
		low, high := 0, 0
		for _, reach := range []int{c.at * a.Jump, (items - 1) * a.Step, max(c.inner-1, 0) * a.Inner} {
			low, high = low+min(reach, 0), high+max(reach, 0)
		}
		a.origin, a.span = Lanes-low*a.size, (high-low+1)*a.size
		a.data = draw(r, a.span+2*Lanes+1, from)[r.IntN(2):]
		if kind == 'i' {
			index := int32(0)
			for range a.data {
				if r.IntN(3) == 0 {
					index = r.Int32N(tableBlocks)
				}
				c.indices = append(c.indices, index)
			}
		}
		c.arrays[j] = a
	}
	c.meetPreconditions()
	return c
}

// meetPreconditions sets b = exp(-|a|) for the kernels that are given that.
func (c *trial) meetPreconditions() {
	if c.op == Sigmoid || c.op == Softplus || c.op == SumSoftplus {
		c.arrays[2] = c.clone().arrays[1]
		for i, a := range c.arrays[1].data {
			c.arrays[2].data[i] = math.Exp(-math.Abs(a))
		}
	}
}

func (c trial) clone() trial {
	for j := range c.arrays {
		c.arrays[j].data = slices.Clone(c.arrays[j].data)
	}
	return c
}

func (c trial) call() Call {
	var o [4]Operand
	for j, kind := range operandKinds(c.op) {
		switch a := c.arrays[j]; kind {
		case 'b', 't':
			o[j] = Blocks(a.data[a.origin:], a.Stride)
		case 'n':
			o[j] = Numbers(a.data[a.origin:], a.Stride)
		case 'i':
			o[j] = Indices(c.indices[a.origin:], a.Stride)
		}
	}
	return Call{Op: c.op, N: c.n, Inner: c.inner, Dst: o[0], A: o[1], B: o[2], C: o[3]}
}

func (c trial) run(s instructionSet) { s.run([]Call{c.call()}, c.at, c.n) }

// define does what the comments on the Ops say, one number at a time.
func (c trial) define() {
	for l := range Lanes {
		for i := range c.n {
			c.defineItem(i, l)
		}
	}
}

func (c trial) defineItem(i, lane int) {
	ref := func(j, i, k int) *float64 {
		if c.arrays[j].data == nil {
			return new(float64)
		}
		item := c.arrays[j].item(c.at, i, k)
		return &item[lane%len(item)]
	}
	index := func() int { return int(c.indices[c.arrays[2].origin+c.at*c.arrays[2].Jump+i*c.arrays[2].Step]) }
	const dst, a, b, third = 0, 1, 2, 3
	switch op := c.op; {
	case op < Sum:
		*ref(dst, i, 0) = op.Scalar()(*ref(a, i, 0), *ref(b, i, 0), *ref(third, i, 0))
	case op < Splat:
		summand := []Op{Copy, Mul, MulZ, Log, Softplus}[op-Sum]
		*ref(dst, 0, 0) += summand.Scalar()(*ref(a, i, 0), *ref(b, i, 0), 0)
	case op == Splat:
		*ref(dst, i, 0) = *ref(a, i, 0)
	case op == Gather:
		*ref(dst, i, 0) = *ref(a, index(), 0)
	case op == Scatter, op == ScatterRuns:
		*ref(dst, index(), 0) += *ref(a, i, 0)
	case op == SubIndexed:
		list := c.arrays[third]
		indices := func(k int) int { return int(c.indices[list.origin+c.at*list.Jump+i*list.Step+k*list.Inner]) }
		*ref(dst, indices(0), 0) -= *ref(a, indices(1), 0) * *ref(b, indices(2), 0)
	case op == Recur && i == 0:
		*ref(dst, i, 0) = MulZAdd.Scalar()(*ref(a, i, 0), *ref(third, 0, 0), *ref(b, i, 0))
	case op == Recur:
		*ref(dst, i, 0) = MulZAdd.Scalar()(*ref(a, i, 0), *ref(dst, i-1, 0), *ref(b, i, 0))
	case op == VecMat:
		for k := range c.inner {
			*ref(dst, 0, k) += *ref(a, i, k) * *ref(b, i, 0)
		}
	case op == Horner:
		sum := 0.0
		for k := range c.inner {
			sum = sum**ref(a, i, 0) + *ref(b, 0, k)
		}
		*ref(dst, i, 0) = sum
	default:
		sum, sign := *ref(third, i, 0), 1.0
		if op == LaneMatSub {
			sign = -1
		}
		for k := range c.inner {
			sum += sign * *ref(a, i, k) * *ref(b, 0, k)
		}
		*ref(dst, i, 0) = sum
	}
}

// check compares all of the memory afterwards, so a stray write shows too.
func (c trial) check(t *testing.T, want trial) {
	t.Helper()
	for j := range c.arrays {
		checkNear(t, c, c.arrays[j].data, want.arrays[j].data, 1e-12)
	}
}

func TestKernelsMatchTheirDefinitions(t *testing.T) {
	eachOp(t, func(t *testing.T, s instructionSet, op Op) {
		r := seeded()
		for n := 1; n <= 20; n++ {
			for _, from := range []source{positive, positive, signed, signed, special(1), special(4), special(50)} {
				got := newTrial(r, op, n, from)
				want := got.clone()
				got.run(s)
				want.define()
				got.check(t, want)
			}
		}
	})
}

func TestLimitCutsACallShort(t *testing.T) {
	eachOp(t, func(t *testing.T, s instructionSet, op Op) {
		r := seeded()
		for _, limit := range []int{1, 2, 7, 12, 13} {
			got := newTrial(r, op, 12, positive)
			want := got.clone()
			s.run([]Call{got.call()}, got.at, limit)
			want.n = min(want.n, limit)
			want.define()
			got.check(t, want)
		}
	})
}

func TestRunMakesEveryCall(t *testing.T) {
	eachSet(t, func(t *testing.T, s instructionSet) {
		s.run(nil, 0, 1)
		r := seeded()
		var calls []Call
		var got, want []trial
		for len(calls) < 400 {
			if c := newTrial(r, Op(r.IntN(int(opCount))), 1+r.IntN(10), special(30)); c.at == 2 {
				calls, got, want = append(calls, c.call()), append(got, c), append(want, c.clone())
			}
		}
		s.run(calls, 2, 10)
		for i := range got {
			want[i].define()
			got[i].check(t, want[i])
		}
	})
}

func TestDstMayBeAnOperand(t *testing.T) {
	eachSet(t, func(t *testing.T, s instructionSet) {
		r := seeded()
		for op := range opCount {
			for j := 1; j < 4; j++ {
				inPlace := op < Sum || op == Recur && j < 3 || op >= MatVec && j == 3 || op == Horner
				got := newTrial(r, op, 11, special(20))
				if !inPlace || operandKinds(op)[j] != 'b' {
					continue
				}
				for got.arrays[j].Step == 0 {
					got = newTrial(r, op, 11, special(20))
				}
				want := got.clone()
				got.arrays[0], want.arrays[0] = got.arrays[j], want.arrays[j]
				got.run(s)
				want.define()
				got.check(t, want)
			}
		}
	})
}

func TestItemsAreDoneInOrder(t *testing.T) {
	eachSet(t, func(t *testing.T, s instructionSet) {
		for _, op := range []Op{Add, Mul, MulZ, Max, MulAdd, MulZAdd} {
			got := newTrial(seeded(), op, 11, positive)
			got.arrays[1].Stride = Stride{}
			want := got.clone()
			got.arrays[0], want.arrays[0] = got.arrays[1], want.arrays[1]
			got.run(s)
			want.define()
			got.check(t, want)
		}
	})
}

func TestCMayBeLeftOut(t *testing.T) {
	eachSet(t, func(t *testing.T, s instructionSet) {
		for _, op := range []Op{Recur, MatVec, LaneMatSub} {
			got := newTrial(seeded(), op, 9, signed)
			clear(got.arrays[3].data)
			want, call := got.clone(), got.call()
			call.C = Operand{}
			s.run([]Call{call}, got.at, got.n)
			want.define()
			got.check(t, want)
		}
	})
}

// extreme draws numbers of any size, among them the edges of every quick formula.
func extreme(r *rand.Rand) float64 {
	switch r.IntN(4) {
	case 0:
		return math.Float64frombits(r.Uint64())
	case 1:
		return 400 * signed(r)
	case 2:
		return 0x1p-1040 * signed(r)
	}
	return special(1)(r)
}

func TestLanesAreIndependent(t *testing.T) {
	eachOp(t, func(t *testing.T, s instructionSet, op Op) {
		r := seeded()
		for round := range 120 {
			lane := r.IntN(Lanes)
			calm := newTrial(r, op, 1+r.IntN(12), positive)
			fill := func(c *trial, from source, own bool) {
				for _, a := range c.arrays {
					for i := range a.data {
						if a.size == Lanes && (i%Lanes == lane) == own {
							a.data[i] = from(r)
						}
					}
				}
				c.meetPreconditions()
			}
			fill(&calm, []source{signed, special(3), extreme}[round%3], true)
			wild := calm.clone()
			fill(&wild, extreme, false)
			calm.run(s)
			wild.run(s)
			for i := lane; i < len(calm.arrays[0].data); i += Lanes {
				x, y := calm.arrays[0].data[i], wild.arrays[0].data[i]
				if math.Float64bits(x) != math.Float64bits(y) && (!math.IsNaN(x) || !math.IsNaN(y)) {
					t.Fatalf("%v: number %d is %x among ordinary neighbours and %x among others", calm, i, x, y)
				}
			}
		}
	})
}

// A tolerance would hide a subnormal number that was taken for 0.
func TestKernelsThatRoundOnceAreExact(t *testing.T) {
	eachSet(t, func(t *testing.T, s instructionSet) {
		r := seeded()
		for _, op := range []Op{
			Copy, Neg, Abs, Floor, Sqrt, Add, Sub, Mul, Div, MulZ, DivZ, Max, Min, Less, LessEqual, Equal, Where,
		} {
			for range 20 {
				got := newTrial(r, op, 16, extreme)
				want := got.clone()
				got.run(s)
				want.define()
				checkNear(t, op, got.arrays[0].data, want.arrays[0].data, 0)
			}
		}
	})
}
