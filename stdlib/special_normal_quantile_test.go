package stdlib

import (
	"math"
	"testing"

	"github.com/mcl-lang/mcl/ad"
)

func TestNormalQuantilesOfVectorsAgreeWithThoseOfNumbers(t *testing.T) {
	shares := []float64{0, 1, 0.5, 0.075, 0.925, -0.1, 1.1, math.NaN(), math.Inf(1), 5e-324}
	for p := 0.5; p > 0; p /= 2.7 {
		shares = append(shares, p, 1-p)
	}
	p := ad.Input(len(shares))
	for i, got := range ad.Eval([]ad.Value{p}, [][]float64{shares}, invPhi(p))[0] {
		want := invPhiAt(shares[i])
		if got != want && !(math.Abs(got-want) <= 4e-15*math.Abs(want)) && !(math.IsNaN(got) && math.IsNaN(want)) {
			t.Errorf("the quantile at %v is %v, want %v", shares[i], got, want)
		}
	}
}
