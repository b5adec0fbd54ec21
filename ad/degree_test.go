package ad

import "testing"

func TestDegrees(t *testing.T) {
	u, s := Input(4), Input()
	for name, c := range map[string]struct {
		v    Value
		want int
	}{
		"others alone":     {s.Exp(), 0},
		"a scaled sum":     {u.Div(s.Exp()).Sum().Sub(s), 1},
		"a running sum":    {u.Mul(s).CumSum(), 1},
		"a solution":       {Input(4, 4).SolveLower(u), 1},
		"a choice":         {Where(s, u, u.Square()), 2},
		"a dot product":    {u.MatMul(u.CumSum()), 2},
		"a cube":           {u.Square().Mul(u), higher},
		"a quotient":       {s.Div(u), higher},
		"a step":           {u.Less(s), higher},
		"a wall":           {Where(u.Less(s), s, Scalar(0)), higher},
		"a varying factor": {u.Reshape(2, 2).SolveLower(Vector(1, 2)), higher},
	} {
		if c.v.IsAffine(u) != (c.want <= 1) || c.v.IsQuadratic(u) != (c.want <= 2) {
			t.Errorf("%s has the degree %d, want %d", name, c.v.degree([]Value{u}), c.want)
		}
	}
}
