package stdlib

import (
	"math"
	"slices"
	"testing"

	"github.com/mcl-lang/mcl/ad"
)

func TestCorrelation(t *testing.T) {
	// The deviations (-1, 0, 1) and (-1, 1, 0) have a product of 1, and squares of 2.
	for _, scale := range []float64{1, 1e200, 1e-200} {
		got := mustCall(t, "cor", fs{scale, 2 * scale, 3 * scale}, fs{1, 3, 2})
		checkNear(t, "cor", got.Array.Floats(), fs{0.5}, 1e-14)
	}
	vector := func(x ...float64) Arg { return Arg{Value: Value{Array: ad.Vector(x...)}} }
	gaps := []Arg{vector(1, math.NaN(), 2, 3, 9), vector(1, 7, 3, 2, math.NaN())}
	got, err := Lookup("cor").Call(Env{SkipMissing: true}, gaps)
	if err != nil {
		t.Fatal(err)
	}
	checkNear(t, "cor of the complete pairs", got.Array.Floats(), fs{0.5}, 1e-14)
	for name, args := range map[string][]Arg{
		"one pair": {vector(1), vector(2)}, "no spread": {vector(1, 2), vector(3, 3)},
		"two lengths": {vector(1, 2), vector(1, 2, 3)},
	} {
		if _, err := Lookup("cor").Call(Env{}, args); err == nil {
			t.Errorf("cor takes %s", name)
		}
	}
}

func TestReducedArguments(t *testing.T) {
	for _, c := range []struct {
		entry string
		args  []Arg
		want  []int
	}{
		{"mean", []Arg{{}}, []int{0}},
		{"max", []Arg{{}}, []int{0}},
		{"max", []Arg{{}, {}}, nil},
		{"quantile", []Arg{{Name: "p"}, {}}, []int{1}},
		{"cor", []Arg{{}, {}}, []int{0, 1}},
		{"exp", []Arg{{}}, nil},
		{"len", []Arg{{}}, nil},
	} {
		if got := Lookup(c.entry).Reduced(c.args); !slices.Equal(got, c.want) {
			t.Errorf("%s of %d arguments reduces %v, want %v", c.entry, len(c.args), got, c.want)
		}
	}
}
