package vec

import (
	"fmt"
	"slices"
	"testing"
)

// fractions returns n aligned numbers between 0 and 1.
func fractions(n int) []float64 {
	x := Aligned(n)
	copy(x, draw(seeded(), n, between(0.1, 0.9)))
	return x
}

// measure reports the time for each of the units of work in a call.
func measure(b *testing.B, name string, call Call, units int, unit string) {
	b.Run(name, func(b *testing.B) {
		calls := slices.Repeat([]Call{call}, 100)
		for b.Loop() {
			Run(calls, 0, call.N)
		}
		b.ReportMetric(float64(b.Elapsed())/float64(b.N*len(calls)*units), "ns/"+unit)
	})
}

func benchmarkCall(op Op, n int) Call {
	memory, step := fractions(4*(n+3)*Lanes), Stride{Step: 1}
	operand := func(j int) Operand { return Blocks(memory[j*(n+3)*Lanes:], step) }
	call := Call{Op: op, N: n, Dst: operand(0), A: operand(1), B: operand(2), C: operand(3)}
	if op == SubIndexed {
		call.C = Indices(make([]int32, 3), Stride{Inner: 1})
	}
	if operandKinds(op)[2] == 'i' {
		indices := make([]int32, n)
		for i := range indices {
			indices[i] = int32(i / 16)
		}
		call.B = Indices(indices, step)
	}
	return call
}

func BenchmarkKernel(b *testing.B) {
	for op := range MatVec {
		for _, n := range []int{1, 64} {
			measure(b, fmt.Sprint(opNames[op], "/", n), benchmarkCall(op, n), n, "block")
		}
	}
}

// Each call waits for the result of the one before.
func BenchmarkLatency(b *testing.B) {
	for _, op := range []Op{Add, ExpNegAbs, Log1p} {
		call := benchmarkCall(op, 1)
		call.A = call.Dst
		measure(b, opNames[op], call, 1, "call")
	}
}

// A list of short calls in no order, as scalar code gives.
func BenchmarkDispatch(b *testing.B) {
	for _, longest := range []int{1, 10} {
		b.Run(fmt.Sprint(longest), func(b *testing.B) {
			r, calls := seeded(), make([]Call, 200)
			models := []Call{benchmarkCall(Add, longest), benchmarkCall(Add, longest)}
			for i := range calls {
				calls[i] = models[i%2]
				calls[i].Op, calls[i].N = []Op{Add, Sub, Mul, MulZ, MulAdd, Neg}[r.IntN(6)], 1+r.IntN(longest)
			}
			for b.Loop() {
				Run(calls, 0, longest)
			}
			b.ReportMetric(float64(b.Elapsed())/float64(b.N*len(calls)), "ns/call")
		})
	}
}

func BenchmarkProduct(b *testing.B) {
	for op := MatVec; op < Horner; op++ {
		for _, shape := range [][2]int{
			{64, 4}, {64, 25}, {64, 100}, {3, 3}, {11, 11}, {50, 50}, {200, 200}, {10, 800}, {800, 10},
		} {
			n, inner, along := shape[0], shape[1], Stride{Step: 1, Inner: 1}
			vector := func() Operand { return Blocks(fractions(max(n, inner)*Lanes), along) }
			call := Call{Op: op, N: n, Inner: inner, Dst: vector(), B: vector()}
			if rows := (Stride{Step: inner, Inner: 1}); op < LaneMatVec {
				call.A = Numbers(fractions(n*inner), rows)
			} else {
				call.A = Blocks(fractions(n*inner*Lanes), rows)
			}
			measure(b, fmt.Sprint(opNames[op], "/", n, "x", inner), call, n*inner, "term")
		}
	}
}

func BenchmarkHorner(b *testing.B) {
	for _, n := range []int{1, 64} {
		call := benchmarkCall(Horner, n)
		call.Inner, call.B = 20, Numbers(fractions(20), Stride{Inner: 1})
		measure(b, fmt.Sprint(n), call, n*call.Inner, "term")
	}
}

func BenchmarkSlices(b *testing.B) {
	for _, n := range []int{8, 104, 1000} {
		var x [Lanes][]float64
		for l := range x {
			x[l] = fractions(n)
		}
		blocks := fractions(n * Lanes)
		for _, f := range []struct {
			name string
			run  func()
		}{
			{"Dot", func() { Dot(x[0], x[1]) }},
			{"Combine", func() { Combine(x[2], 1, x[0], 2, x[1]) }},
			{"Mix", func() { Mix(x[3], x[4], &[6]float64{1, 2, 3, 4, 5, 6}, x[0], x[1], x[2]) }},
			{"Kick", func() { Kick(x[2], 1, x[0], 2, x[1]) }},
			{"Project", func() { Project(x[0], x[1], x[2], x[3]) }},
			{"Interleave", func() { Interleave(blocks, &x) }},
			{"Deinterleave", func() { Deinterleave(&x, blocks) }},
		} {
			b.Run(fmt.Sprint(f.name, "/", n), func(b *testing.B) {
				for b.Loop() {
					f.run()
				}
			})
		}
	}
}
