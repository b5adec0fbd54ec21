package stdlib

import (
	"math"
	"strings"
	"testing"

	"gonum.org/v1/gonum/mat"

	"github.com/mcl-lang/mcl/ad"
)

// unevenPoints has ties, a long tail and a missing value. The others lie from 2 to 12.
func unevenPoints() []float64 {
	x := []float64{2, 2, 2, math.NaN(), 12}
	for i := range 30 {
		x = append(x, 2+10*math.Pow(float64(i/2)/15, 2))
	}
	return x
}

func smoothAt(t *testing.T, k int, at ...float64) *mat.Dense {
	t.Helper()
	return mat.NewDense(len(at), k-2, mustCall(t, "smooth", unevenPoints(), k, byName("at", at)).Array.Floats())
}

func checkWithin(t *testing.T, what string, got, want, tolerance float64) {
	t.Helper()
	if !(math.Abs(got-want) <= tolerance) {
		t.Errorf("%s = %v, want %v", what, got, want)
	}
}

func TestSmoothIsCentredAndHasNoTrend(t *testing.T) {
	const k = 8
	x := unevenPoints()
	basis := mustCall(t, "smooth", x, k).Array
	var sums, trends [k - 2]float64
	squares := 0.0
	for i := range x {
		for j, s := range basis.Row(i).Floats() {
			if math.IsNaN(s) != math.IsNaN(x[i]) {
				t.Fatalf("the row of %v has %v", x[i], s)
			}
			if !math.IsNaN(s) {
				sums[j], trends[j], squares = sums[j]+s, trends[j]+s*x[i], squares+s*s
			}
		}
	}
	for j := range sums {
		checkWithin(t, "the sum of a column", sums[j], 0, 1e-10)
		checkWithin(t, "its product with x", trends[j], 0, 1e-10)
	}
	checkWithin(t, "the mean variance of the curve", squares/float64(len(x)-1), 1, 1e-12)
}

// The integral of the squared second derivative of S @ u must be a multiple of the sum of the squares of u.
func TestSmoothPenalisesCurvature(t *testing.T) {
	const steps = 20_000
	grid := tabulate(steps+1, func(i int) float64 { return 2 + 10*float64(i)/steps }).Floats()
	for _, k := range []int{4, 9} {
		basis, bends := smoothAt(t, k, grid...), mat.NewDense(steps-1, k-2, nil)
		bends.Apply(func(i, j int, _ float64) float64 {
			return basis.At(i, j) - 2*basis.At(i+1, j) + basis.At(i+2, j)
		}, bends)
		var penalty mat.Dense
		penalty.Mul(bends.T(), bends)
		penalty.Scale(1/penalty.At(0, 0), &penalty)
		identity := diagonalMatrix(num(1).Broadcast(k - 2)).Floats()
		for i, got := range penalty.RawMatrix().Data {
			checkWithin(t, "an element of the penalty", got, identity[i], 0.01)
		}
	}
}

func TestSmoothGoesOnAlongItsTangents(t *testing.T) {
	const h = 1e-6
	for _, end := range []struct{ at, outward float64 }{{2, -1}, {12, 1}} {
		s := smoothAt(t, 7, end.at, end.at-h*end.outward, end.at+3*end.outward)
		for j := range 5 {
			checkWithin(t, "the basis outside", s.At(2, j), s.At(0, j)+3*(s.At(0, j)-s.At(1, j))/h, 1e-4)
		}
	}
}

func TestSmoothIgnoresTheUnitsOfX(t *testing.T) {
	x := wavy(40)
	want := mustCall(t, "smooth", x, 10).Array.Floats()
	for _, other := range []ad.Value{x.Scale(1e-30), x.Scale(1e3).Shift(1.7e9)} {
		for i, got := range mustCall(t, "smooth", other, 10).Array.Floats() {
			checkWithin(t, "an element", got, want[i], 1e-7)
		}
	}
}

func TestSmoothSharesItsKnotsBetweenTheBulkAndTheTail(t *testing.T) {
	// The mixture has 3/8 + 3/200 below 3, and spreads the rest evenly from there to 100.
	want := fs{0, 0.25 / 0.13, 3 + 97*0.11/0.61, 3 + 97*0.36/0.61, 100}
	checkNear(t, "the breaks", smoothBreaks(fs{0, 1, 2, 3, 100}, 4), want, 1e-14)
}

func TestSplinesAtOtherPoints(t *testing.T) {
	// With no inner knots, B-splines are Bernstein's polynomials.
	got := mustCall(t, "bspline", fs{0, 1, 2, 4}, 4, byName("at", 2)).Array.Floats()
	checkNear(t, "the middle of the range", got, fs{0.125, 0.375, 0.375, 0.125}, 1e-15)
}

func TestSmoothRefuses(t *testing.T) {
	for want, args := range map[string][]any{
		"distinct values as k, but has 1": {fs{3, 3, 3, 3, 3}, 4},
		"distinct values as k, but has 4": {fs{1, 2, 2, 3, 4, math.NaN()}, 5},
		"k of smooth must be 4 or more":   {wavy(9), 3},
		"at of smooth must be finite":     {wavy(9), 5, byName("at", math.Inf(1))},
		"x of smooth must be data":        {ad.Input(9), 5},
	} {
		if _, err := tryCall(Env{}, "smooth", args...); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %q", err, want)
		}
	}
}
