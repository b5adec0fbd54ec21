package stdlib

import (
	"math"
	"strings"
	"testing"

	"github.com/mcl-lang/mcl/ad"
)

// checkWide compares f and its gradient in eight lanes, at slightly different points, with one lane at a time.
func checkWide(t *testing.T, what string, f func(x ...ad.Value) ad.Value, at ...ad.Value) {
	t.Helper()
	point := ad.Concat(at...)
	input := ad.Input(point.Size())
	args, offset := make([]ad.Value, len(at)), 0
	for i, x := range at {
		args[i], offset = input.Part(offset, x.Shape()...), offset+x.Size()
	}
	y := f(args...)
	y = ad.Concat(y, ad.Gradient(y.Mul(wavy(y.Shape()...)).Sum(), input)[0])
	inLane := func(lane int) fs { return point.Scale(1 + 0.03*float64(lane)).Floats() }
	m := ad.Compile(ad.Lanes, []ad.Value{input}, []ad.Value{y}).NewMachine()
	for lane := range ad.Lanes {
		for i, x := range inLane(lane) {
			m.Input(0)[i*ad.Lanes+lane] = x
		}
	}
	m.Run()
	for lane := range ad.Lanes {
		for i, want := range ad.Eval([]ad.Value{input}, ms{inLane(lane)}, y)[0] {
			if got := m.Output(0)[i*ad.Lanes+lane]; !(math.Abs(got-want) <= 1e-10*(1+math.Abs(want))) {
				t.Errorf("%s: element %d in lane %d is %v, want %v", what, i, lane, got, want)
			}
		}
	}
}

func TestFunctionsInEightLanes(t *testing.T) {
	for _, u := range smoothUses() {
		if len(u.free()) == 0 || u.name == "ode" {
			continue
		}
		checkWide(t, u.name, func(x ...ad.Value) ad.Value {
			y, err := u.at(Env{}, x...)
			if err != nil {
				t.Fatal(err)
			}
			return y
		}, u.free()...)
	}
}

func TestTablesAndSpectra(t *testing.T) {
	half, ones := math.Sqrt(0.5), num(1).Broadcast(10)
	for _, c := range []struct {
		use
		want fs
	}{
		{useOf("interp", fs{-9, 0, 0.5, 1, 2, 3, infinity}, fs{0, 1, 3}, fs{4, 10, 50}), fs{4, 4, 7, 10, 30, 50, 50}},
		{useOf("interp", math.NaN(), fs{0, 1}, fs{0, 0}), fs{math.NaN()}},
		{useOf("convolve", fs{1, 2, 3}, fs{1, 10}), fs{1, 12, 23, 30}},
		{useOf("convolve", ones, fs{1, 2, 0, 0, 0, 0, 0, 0, 4}),
			fs{1, 3, 3, 3, 3, 3, 3, 3, 7, 7, 6, 4, 4, 4, 4, 4, 4, 4}},
		{useOf("argsort", ms{{30, 10, 20}, {2, 2, 1}}), fs{2, 3, 1, 3, 1, 2}},
		{useOf("eigenvectors", ms{{2, 1}, {1, 2}}), fs{half, half, -half, half}},
		{useOf("eigenvectors", ms{{3, 0}, {0, 1}}), fs{0, 1, 1, 0}},
		{useOf("bessel_j", fs{0, 1, -2, 0.5}, 0.0), fs{1, 0, 0, 0}},
		{useOf("bessel_k", 1.0, fs{0, infinity}), fs{infinity, 0}},
		{useOf("bessel_i", fs{1, 2}, -1.0), fs{-0.565159103992485, 0.13574766976703828}},
	} {
		onData, err := c.at(Env{}, c.free()...)
		if err != nil {
			t.Fatal(err)
		}
		checkNear(t, c.name, onData.Floats(), c.want, 1e-14)
		onParameters, _ := viaInputs(c.free(), func(x ...ad.Value) (ad.Value, error) { return c.at(Env{}, x...) })
		checkNear(t, c.name, onParameters, c.want, 1e-14)
	}
}

func TestBadDataIsAnErrorAndABadParameterNaN(t *testing.T) {
	for want, u := range map[string]use{
		"element 2 is 2 and the next is 1": useOf("interp", 0.5, fs{0, 2, 1}, fs{1, 2, 3}),
		"be symmetric":                     useOf("eigenvectors", ms{{1, 2}, {3, 4}}),
		"not a whole number":               useOf("bessel_j", 0.5, -1.0),
		"bessel_k must be 0 or more":       useOf("bessel_k", 1.0, -1.0),
		"gamma of voigt":                   useOf("voigt", 0.0, 1.0, -1.0),
	} {
		if _, err := u.at(Env{}, u.free()...); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%s: error %v, want %q", u, err, want)
		}
		y, err := viaInputs(u.free(), func(x ...ad.Value) (ad.Value, error) { return u.at(Env{}, x...) })
		if err != nil || !math.IsNaN(y[0]) {
			t.Errorf("%s of parameters = %v, %v", u, y, err)
		}
	}
}

// Equal correlations keep two eigenvalues equal, and a function of the matrix does not depend on their vectors.
func TestRepeatedEigenvalues(t *testing.T) {
	checkDerivatives(t, func(x ...ad.Value) ad.Value {
		a := x[0].Broadcast(3, 3).Add(diagonalMatrix(x[1].Broadcast(3)))
		v, values := mustCall(t, "eigenvectors", a).Array, mustCall(t, "eigenvalues", a).Array
		return v.MatMul(diagonalMatrix(values.Sqrt())).MatMul(v.Transpose())
	}, num(0.3), num(0.8))
}

func TestLogOfBesselDoesNotOverflow(t *testing.T) {
	f := func(x ...ad.Value) ad.Value {
		return mustCall(t, "bessel_i", x[0], x[1]).Array.Log().Sub(mustCall(t, "bessel_k", x[0], x[1]).Array.Log())
	}
	checkDerivatives(t, f, ad.Vector(0, 3.5, 900), ad.Vector(800, 1500, 2))
}
