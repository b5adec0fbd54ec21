package ad

import (
	"slices"
	"testing"
)

func TestStep(t *testing.T) {
	k, a, times := Input(), Input(), Vector(0, 1, 2.5, 3, 9)
	early := times.Less(k)
	for name, c := range map[string]struct {
		v    Value
		want []int32 // for k = 1, 2, ..., 6
	}{
		"one comparison":  {Where(early, a, a.Exp()), []int32{6, 1, 2, 3, 6}},
		"and its reverse": {early.Mul(a).Add(k.LessEqual(times)), []int32{6, 1, 2, 3, 6}},
		"shifted":         {times.LessEqual(k.Scale(2).Shift(-3)).Mul(a), []int32{1, 1, 2, 2, 5}},
		"some rows":       {early.Mul(a).Select([]int32{3, 1}), []int32{3, 1}},
		"a window":        {early.Mul(k.Less(times.Shift(2))), nil},
		"a bend":          {early.Mul(k), nil},
		"a moving time":   {times.Add(a).Less(k), nil},
		"a running sum":   {early.Mul(a).CumSum(), nil},
	} {
		if got, _ := Step(c.v, k, 1, 1, 6); !slices.Equal(got, c.want) {
			t.Errorf("%s: got %v, want %v", name, got, c.want)
		}
	}
}
