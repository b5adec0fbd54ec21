package ad

import (
	"fmt"
	"testing"
)

// lagged returns what x was some iterations ago, and first before that.
func lagged(x, first Value, lag int) Value {
	loop, size := x.Loop(), x.Size()
	return Concat(first.Broadcast(lag, size), x.Flat()).Part(0, loop.Len()*size).Split(loop, x.Shape()...)
}

// Each recurrence is solved as a scan, and compared with the same steps taken one by one.
func TestRecurrences(t *testing.T) {
	for _, c := range []struct {
		name string
		lag  int
		// step gets the vector of two states from one step ago and from lag steps ago.
		step func(last, earlier, x, s Value) Value
	}{
		{"affine", 1, func(last, _, x, s Value) Value { return last.Mul(s).Scale(0.5).Sub(x) }},
		{"nonlinear", 1, func(last, _, x, s Value) Value { return last.Mul(x).Sigmoid().Mul(s) }},
		{"two lags", 3, func(last, earlier, x, s Value) Value {
			return last.Scale(0.4).Sub(earlier.Div(s.Shift(2))).Add(x)
		}},
		{"coupled", 1, func(last, _, x, s Value) Value {
			return Stack(last.Part(1), last.Sum().Mul(s).Add(x).Sigmoid())
		}},
		{"switching", 2, func(last, earlier, x, s Value) Value {
			return Where(x.Less(s), last.Softplus().Scale(0.5), earlier.Neg())
		}},
		{"matrix", 1, func(last, _, x, s Value) Value {
			return Const([]float64{0.5, 0.1, -0.2, 0.3}, 2, 2).MatMul(last).Add(x.Mul(s))
		}},
		{"passed on", 1, func(last, _, x, _ Value) Value { return Stack(last.Part(0), last.Part(0).Mul(x)) }},
	} {
		for _, n := range []int{1, 2, 9, 130} {
			t.Run(fmt.Sprint(c.name, " ", n), func(t *testing.T) {
				got, point := checkDerivatives(t, func(in ...Value) Value {
					loop := (*Loop)(nil).Nest(n)
					last, earlier := Unknown(loop, 2), Unknown(loop, 2)
					state := c.step(last, earlier, in[0].Split(loop), in[1])
					if !Solve([]Value{last, earlier}, []Value{lagged(state, in[2], 1), lagged(state, in[2], c.lag)}) {
						t.Fatal("not solved")
					}
					return Settle(state)[0]
				}, []int{n}, nil, []int{2})
				states := []Value{Vector(point[2]...)}
				for i, x := range point[0] {
					states = append(states,
						c.step(states[i], states[max(i+1-c.lag, 0)], Scalar(x), Scalar(point[1][0])))
				}
				wantNear(t, "states", 1e-12, got, Concat(states[1:]...).Floats())
			})
		}
	}
}

func TestSolveRefusesWhatIsNoRecurrence(t *testing.T) {
	const n = 100
	for name, from := range map[string]func(i int) int{
		"itself":     func(i int) int { return i },
		"the future": func(i int) int { return min(i+1, n-1) },
		"every lag":  func(i int) int { return i / 2 },
	} {
		loop := (*Loop)(nil).Nest(n)
		u := Unknown(loop)
		definition := u.Exp().Flat().Take(from, n).Split(loop)
		if Solve([]Value{u}, []Value{definition}) {
			t.Errorf("a step that reads %s is solved", name)
		}
	}
}
