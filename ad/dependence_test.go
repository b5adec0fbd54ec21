package ad_test

import (
	"math"
	"slices"
	"testing"

	"pgregory.net/rapid"

	"github.com/mcl-lang/mcl/ad"
)

func TestSummandsReadWhatTheyShould(t *testing.T) {
	z, x := ad.Input(3), ad.Input()
	banded := ad.Const([]float64{1, 2, 0, 0, 3, 4}, 2, 3)
	for name, c := range map[string]struct {
		value ad.Value
		want  [][]int32
	}{
		"elementwise":       {z.Mul(x).Exp(), [][]int32{{0}, {1}, {2}}},
		"a scaled sum":      {z.Square().Sum().Div(x).Neg(), [][]int32{{0}, {1}, {2}}},
		"a sum in a square": {z.Sum().Square(), [][]int32{{0, 1, 2}}},
		"neighbours":        {z.Part(0, 2).Mul(z.Part(1, 2)).Sum(), [][]int32{{0, 1}, {1, 2}}},
		"a sparse product":  {banded.MatMul(z).Square(), [][]int32{{0, 1}, {1, 2}}},
		"a fixed condition": {ad.Where(ad.Vector(1, 0, 1), z, z.Part(0)).Exp(), [][]int32{{0}, {0}, {2}}},
		"none":              {x.Exp(), [][]int32{nil}},
	} {
		d := ad.NewDependence([]ad.Value{c.value}, []ad.Value{z})
		var got [][]int32
		for _, summand := range d.Summands(c.value) {
			for _, set := range summand.Reads {
				got = append(got, d.Members(set))
			}
		}
		if !slices.EqualFunc(got, c.want, slices.Equal) {
			t.Errorf("%s: got %v", name, got)
		}
	}
}

// The summands add up to the value, and none changes with an element that it does not read.
func TestSummandsOfRandomGraphs(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		const n = 4
		z, x := ad.Input(n), ad.Input()
		values := []ad.Value{z, x.Broadcast(n), ad.Vector(1, 0, -2, 0)}
		for range rapid.IntRange(1, 7).Draw(t, "operations") {
			a, b := rapid.SampledFrom(values).Draw(t, "a"), values[len(values)-1]
			index := rapid.SliceOfN(rapid.Int32Range(0, n-1), n, n).Draw(t, "index")
			square := a.Reshape(2, 2)
			values = append(values, rapid.SampledFrom([]ad.Value{
				a.Add(b), a.Sub(b), a.MulZ(b), b.Neg(), b.Sigmoid(), b.Mul(x), b.Div(x), ad.Where(a, b, z), b.CumSum(),
				b.Pick(nil, index, n), b.Scatter(index, n), b.Sum().Add(a), ad.Concat(a.Part(1, 2), b.Part(0, 2)),
				square.MatMul(b.Reshape(2, 2)).Flat(), b.Reshape(2, 2).Transpose().MatMul(square).Flat(),
			}).Draw(t, "operation"))
		}
		value := values[len(values)-1]
		d := ad.NewDependence([]ad.Value{value}, []ad.Value{z})
		var parts []ad.Value
		var reads []ad.ElementSet
		for _, summand := range d.Summands(value) {
			parts, reads = append(parts, summand.Value), append(reads, summand.Reads...)
		}
		at := func(point []float64) [][]float64 {
			all := ad.Concat(parts...)
			return ad.Eval([]ad.Value{z, x}, [][]float64{point, {1.3}}, all, all.Sum(), value.Sum())
		}
		point := []float64{0.3, -0.7, 1.1, 0.5}
		base := at(point)
		if got, want := base[1][0], base[2][0]; !(math.Abs(got-want) <= 1e-9*(1+math.Abs(want))) {
			t.Fatalf("the summands come to %v, not %v", got, want)
		}
		for i := range point {
			moved := slices.Clone(point)
			moved[i] = 0
			for k, y := range at(moved)[0] {
				if y != base[0][k] && !slices.Contains(d.Members(reads[k]), int32(i)) {
					t.Fatalf("summand element %d changes with element %d", k, i)
				}
			}
		}
	})
}

func TestTotalKeepsInputsOfOneSizeApart(t *testing.T) {
	a, b, times := ad.Input(), ad.Input(), make([]float64, 40)
	for i := range times {
		times[i] = float64(i)
	}
	squares := ad.Vector(times...).Mul(b).Add(a).Square()
	results := ad.Eval([]ad.Value{a, b}, [][]float64{{2}, {-1}}, ad.Total(squares), squares.Sum())
	if math.Abs(results[0][0]-results[1][0]) > 1e-8 {
		t.Errorf("got %v", results)
	}
}
