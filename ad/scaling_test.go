package ad

import "testing"

func TestScaling(t *testing.T) {
	x, mu, tau, coarse, crossed := Input(3), Input(), Input(), Input(2), Input(4)
	by := func(v Value, rows ...int32) Value { return v.Pick(nil, rows, len(rows)) }
	own := by(x.Mul(tau), 0, 0, 1, 2, 2)
	for name, c := range map[string]struct {
		read Value
		want []float64 // the offsets and a slope, where mu is 5, tau 2 and coarse [10, 20]
	}{
		"as it is":       {x, []float64{0, 0, 0, 1}},
		"scaled":         {mu.Add(x.Mul(tau)).Scale(3), []float64{15, 15, 15, 6}},
		"beside a field": {x.Add(crossed.Part(0, 3)).Mul(tau), []float64{0, 0, 0, 2}},
		"times a field":  {x.Mul(tau).Mul(crossed.Part(0, 3)), []float64{0, 0, 0, 2}},
		"nested":         {mu.Add(by(coarse, 0, 0, 1, 1, 1)).Sub(own), []float64{-15, -25, -25, 2}},
		"crossed":        {mu.Add(by(coarse, 0, 1, 1, 1, 0)).Add(own), []float64{0, 0, 0, 2}},
		"both":           {own.Add(by(coarse, 0, 0, 1, 1, 1)).Add(mu).Add(by(crossed, 0, 1, 2, 3, 0)), []float64{10, 20, 20, 2}},
	} {
		offset, slope := Scaling([]Value{c.read.Softplus().Sqrt().Flat()}, x, crossed)
		got := Substitute([]Value{Concat(offset, slope.Part(0))}, []Value{mu, tau, coarse},
			[]Value{Scalar(5), Scalar(2), Vector(10, 20)})
		wantNear(t, name, 0, got[0].Floats(), c.want)
	}
}
