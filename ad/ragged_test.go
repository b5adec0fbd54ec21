package ad

import (
	"fmt"
	"math"
	"testing"
)

// beginnings returns x[1:i] for each i from 0 up to one less than the size of x.
func beginnings(t *testing.T, loop *Loop, x Value) Ragged {
	t.Helper()
	lengths := make([]int, loop.Len())
	for i := range lengths {
		lengths[i] = i
	}
	positions, ok := loop.Ranges(Scalar(1), lengths)
	if ok {
		positions, ok = positions.Index(x, Axis{Firsts: make([]int32, loop.Len()), Stride: 1, Length: x.Size()})
	}
	if !ok {
		t.Fatal("the slices were refused")
	}
	return positions
}

// The longer has too many pairs to be laid out.
func TestRaggedSumsAndTheirDerivatives(t *testing.T) {
	for _, n := range []int{12, 400} {
		t.Run(fmt.Sprint(n), func(t *testing.T) {
			got, point := checkDerivatives(t, func(in ...Value) Value {
				loop := (*Loop)(nil).Nest(n)
				x, w := beginnings(t, loop, in[0]), beginnings(t, loop, in[1]).Reversed()
				terms, _ := Zip(x.Element.Sub(in[0].Split(loop)).Mul(in[2]).Exp().Mul(w.Element), x, w)
				sums, ok := terms.Sum()
				running, isRunning := x.Sum()
				if !ok || !isRunning {
					t.Fatal("not summed")
				}
				return sums.Add(running).Scale(1 / float64(n))
			}, []int{n}, []int{n}, nil)
			x, w, rate, want := point[0], point[1], point[2][0], make([]float64, n)
			for i := range n {
				for k := range i {
					want[i] += (math.Exp((x[k]-x[i])*rate)*w[i-1-k] + x[k]) / float64(n)
				}
			}
			wantNear(t, "sums", 1e-12, got, want)
		})
	}
}

func TestASweepNeedsNoMemoryForEachPair(t *testing.T) {
	const n = 3000
	x, loop := Input(n), (*Loop)(nil).Nest(n)
	earlier := beginnings(t, loop, x)
	terms, _ := Zip(earlier.Element.Mul(x.Split(loop)).Exp(), earlier)
	sums, _ := terms.Sum()
	if bytes := Compile(Lanes, []Value{x}, Gradient(sums.Log1p().Flat().Sum(), x)).Bytes(); bytes > 20*8*Lanes*n {
		t.Errorf("a gradient takes %d bytes", bytes)
	}
}

// Each step reads a state from any number of steps ago.
func TestARecurrenceMayLookFarBack(t *testing.T) {
	const n = 300
	rng, from := seeded(2), make([]int32, n)
	for i := range from {
		from[i] = rng.Int32N(int32(i + 1))
	}
	step := func(earlier, x Value) Value { return earlier.Mul(x).Sigmoid().Add(x) }
	got, point := checkDerivatives(t, func(in ...Value) Value {
		loop := (*Loop)(nil).Nest(n)
		earlier := Unknown(loop)
		state := step(earlier, in[0].Split(loop))
		if !Solve([]Value{earlier}, []Value{Concat(in[1], state.Flat()).Pick(loop, from)}) {
			t.Fatal("not solved")
		}
		return Settle(state)[0]
	}, []int{n}, nil)
	states := point[1]
	for i, x := range point[0] {
		states = append(states, step(Scalar(states[from[i]]), Scalar(x)).Floats()...)
	}
	wantNear(t, "states", 1e-12, got, states[1:])
}
