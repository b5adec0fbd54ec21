package density

import (
	"fmt"
	"math"
	"testing"
)

func TestAnOvertoneIsFoundHoweverTheFrequencyIsWritten(t *testing.T) {
	for _, c := range []struct {
		prior, frequency string
		from, thrice     float64
	}{
		{"uniform(1, 100)", "1 / a", 30, 10},
		{"uniform(0, 1)", "a", 0.1, 0.3},
		{"normal(2, 1)", "exp(-a)", 3, 3 - math.Log(3)},
		{"uniform(20, 100)", "1 / a", 30, math.NaN()},
	} {
		m := traced(t, fmt.Sprintf(`data { x = sqrt(1:200) * 50; y = cos(x) }
			prior { a ~ %s; shift ~ uniform(0, 1); s ~ exponential(1) }
			likelihood { y ~ normal(sin(2 * pi * x * %s + shift)^8, s) }`, c.prior, c.frequency))
		space, err := PlainSpace(m, 1)
		if err != nil {
			t.Fatal(err)
		}
		axes := space.describe(m.Sites).Axes
		got := axes[0].Chart.Value(axes[0].Overtone(axes[0].Chart.Coordinate(c.from), 3))
		if math.IsNaN(got) != math.IsNaN(c.thrice) || math.Abs(got/c.thrice-1) > 1e-5 {
			t.Errorf("%s, with a ~ %s: got %g, want %g", c.frequency, c.prior, got, c.thrice)
		}
		if axes[0].IsOffset || !axes[1].IsOffset || axes[2].IsOffset {
			t.Errorf("%s: only the shift is an offset, in %+v", c.frequency, axes)
		}
	}
}
