package stdlib

import (
	"errors"
	"fmt"
	"math"
	"slices"
	"strings"
	"testing"

	"gonum.org/v1/gonum/diff/fd"
	"gonum.org/v1/gonum/mat"

	"github.com/mcl-lang/mcl/ad"
)

var infinity = math.Inf(1)

func typed(name string) Constraint {
	c, _ := Type(name)
	return c
}

func bounded(form Form, lo, hi any) Constraint {
	return Constraint{Form: form, Lo: argOf(lo).Array, Hi: argOf(hi).Array}
}

// wobble returns irregular numbers between -1.5 and 1.5.
func wobble(shape ...int) ad.Value {
	return tabulate(ad.Input(shape...).Size(),
		func(i int) float64 { return 1.5 * math.Sin(float64(i*i+i)+0.7) }).Reshape(shape...)
}

// member returns some array of the given type.
func member(name string, shape ...int) ad.Value {
	x, _ := typed(name).Constrain(wobble(typed(name).FreeSize(shape)).Scale(0.7), shape)
	return x
}

// coordinates returns the elements that a Jacobian is by.
func coordinates(c Constraint, x ad.Value) ad.Value {
	switch c.Form {
	case "simplex":
		return firstOf(x, lastLength(x)-1)
	case "corr", "cholesky_corr":
		return belowDiagonal(x)
	case "cov", "cholesky_cov":
		return ad.Concat(diagonalOf(x), belowDiagonal(x))
	}
	return x
}

func TestTransforms(t *testing.T) {
	type example struct {
		set   Constraint
		shape []int
	}
	examples := []example{
		{typed("real"), nil}, {typed("positive"), []int{2, 2}}, {bounded("", -1, 3), nil},
		{bounded("", -infinity, 3), []int{2}},
		{bounded("", []float64{-infinity, 0, -infinity, 2}, []float64{1, infinity, infinity, 5}), []int{4}},
		{bounded("ordered", 0, 1), []int{2, 3}}, {bounded("ordered", -infinity, 1), []int{3}},
		{bounded("ordered", []float64{-infinity, 2, 0}, []float64{9, 4, infinity}), []int{3}},
	}
	for _, name := range []string{"simplex", "ordered", "positive_ordered", "sum_to_zero", "unit_vector"} {
		for _, shape := range [][]int{{1}, {2}, {7}, {2, 3}, {1, 2, 6}, {0, 3}, {0}} {
			examples = append(examples, example{typed(name), shape})
		}
	}
	for _, name := range []string{"corr", "cov", "cholesky_corr", "cholesky_cov"} {
		for _, shape := range [][]int{{1, 1}, {2, 2}, {5, 5}, {2, 3, 3}, {2, 1, 1}, {0, 2, 2}, {0, 0}} {
			examples = append(examples, example{typed(name), shape})
		}
	}
	for _, e := range examples {
		t.Run(fmt.Sprint(e.set.Form, e.shape), func(t *testing.T) { checkTransform(t, e.set, e.shape) })
	}
}

func checkTransform(t *testing.T, c Constraint, shape []int) {
	n := c.FreeSize(shape)
	free := wobble(n)
	x, terms := c.Constrain(free, shape)
	if err := c.Check(x); err != nil || !slices.Equal(x.Shape(), shape) {
		t.Fatalf("got %v of shape %v: %v", x.Floats(), x.Shape(), err)
	}
	back, _ := c.Constrain(c.Unconstrain(x), shape)
	checkNear(t, "round trip", back.Shift(3).Floats(), x.Shift(3).Floats(), 1e-12)
	if n == 0 {
		checkNear(t, "log Jacobian", terms.Sum().Floats(), []float64{0}, 0)
		return
	}
	checkDerivatives(t, func(u ...ad.Value) ad.Value { return ad.Concat(c.Constrain(u[0], shape)) }, free)
	if c.Form == "unit_vector" {
		return
	}
	var jacobian, metric mat.Dense
	jacobian.ReuseAs(coordinates(c, x).Size(), n)
	fd.Jacobian(&jacobian, func(y, u []float64) {
		x, _ := c.Constrain(ad.Vector(slices.Clone(u)...), shape)
		copy(y, coordinates(c, x).Floats())
	}, free.Floats(), &fd.JacobianSettings{Formula: fd.Central})
	metric.Mul(jacobian.T(), &jacobian)
	logDet, _ := mat.LogDet(&metric)
	checkNear(t, "Jacobian", terms.Sum().Exp().Floats(), []float64{math.Exp(logDet / 2)}, 1e-6)
}

func TestUnitVectorHasTheAreaOfTheSphere(t *testing.T) {
	const steps, step = 1500, 0.01
	radii := tabulate(steps, func(i int) float64 { return (float64(i) + 0.5) * step })
	_, terms := typed("unit_vector").Constrain(ad.StackLast(radii, radii.Scale(0), radii.Scale(0)).Flat(),
		[]int{steps, 3})
	checkNear(t, "radial mass", terms.Exp().Mul(radii.Square()).Sum().Scale(step).Floats(), []float64{1}, 1e-10)
}

func TestBoundsThatDependOnParameters(t *testing.T) {
	f := func(v ...ad.Value) ad.Value {
		return ad.Concat(bounded("", ad.Concat(v[1], num(-infinity)), v[1].Shift(2)).Constrain(v[0], []int{2}))
	}
	checkDerivatives(t, f, wobble(2), num(0.5))
	in := ad.Input()
	got := ad.Eval([]ad.Value{in}, [][]float64{{0.5}}, f(ad.Vector(0, 0), in))[0]
	checkNear(t, "values and terms", got, []float64{1.5, 1.5, math.Log(0.5), 0}, 1e-15)
}

func TestLogsOfParametersAreExactInTheTails(t *testing.T) {
	u := ad.Input(1)
	logOf := func(c Constraint, shape ...int) ad.Value {
		x, _ := c.Constrain(u, shape)
		return x
	}
	logs := ad.Concat(logOf(typed("positive")).Log(), logOf(bounded("", 0, 1)).Log(),
		logOf(typed("simplex"), 2).Last(0).Log(), halfLogDet(logOf(typed("cholesky_corr"), 2, 2)))
	checkNear(t, "logs", ad.Eval([]ad.Value{u}, [][]float64{{-2000}}, logs)[0], []float64{
		-2000, -2000, -2000 * math.Sqrt2, math.Ln2 - 1000,
	}, 1e-14)
}

func TestCheck(t *testing.T) {
	nan := math.NaN()
	for _, c := range []struct {
		set     Constraint
		x       any
		element int
		need    string // empty if x passes
	}{
		{typed("positive"), []float64{1, nan, 0}, 2, "it must be above 0"},
		{bounded("", 0, 1), []float64{0, 1}, 0, ""},
		{bounded("", []float64{0, 2}, 3), []float64{1, 1}, 1, "between 2 and 3"},
		{bounded("", ad.Input(), 3), []float64{-9, 4}, 1, "3 or less"},
		{typed("int"), 1.5, 0, "a whole number"},
		{typed("simplex"), []float64{0.333333, 0.333333, 0.333333}, 0, ""},
		{typed("simplex"), [][]float64{{nan, 3}, {0.5, 0.6}}, 2, "add up to 1"},
		{typed("simplex"), []float64{-0.5, 1.5}, 0, "simplex"},
		{typed("ordered"), []float64{1, 3, 2}, 0, "increasing"},
		{typed("positive_ordered"), []float64{-1, 3}, 0, "above 0"},
		{typed("sum_to_zero"), []float64{1, -0.9}, 0, "adds up to 0"},
		{typed("unit_vector"), []float64{1, 1}, 0, "length 1"},
		{typed("cov"), [][]float64{{1, 2}, {2, 1}}, 0, "positive definite"},
		{typed("cov"), [][]float64{{1, 0}, {0.5, 1}}, 0, "symmetric"},
		{typed("corr"), [][]float64{{2, 0}, {0, 1}}, 0, "1 on its diagonal"},
		{typed("cholesky_cov"), [][]float64{{1, 0.5}, {0, 1}}, 0, "lower triangular"},
		{typed("cholesky_corr"), [][]float64{{1, 0}, {0.5, 1}}, 0, "rows of length 1"},
	} {
		x := argOf(c.x).Array
		err, fault := c.set.Check(x), new(DomainError)
		if c.need == "" && err == nil {
			continue
		}
		if !errors.As(err, &fault) || fault.Element != c.element || !strings.Contains(fault.Need, c.need) {
			t.Errorf("checking %v gave %#v, want %q at %d", c.x, err, c.need, c.element)
		}
		if total, _ := finite.holds(c.set.Unconstrain(x).Sum()).Float(); total == 1 &&
			c.set.fixed().Lo.Valid() == c.set.Lo.Valid() {
			t.Errorf("%v has finite free numbers", c.x)
		}
	}
}

func mustRestrict(t *testing.T, d *Dist, declared Constraint, wantWithin bool, wantBounds ...float64) *Dist {
	t.Helper()
	set, restricted, within, err := Restrict(d, declared)
	if err != nil || within != wantWithin {
		t.Fatalf("restricting %s: within is %v, error %v", d.Name, within, err)
	}
	if wantBounds != nil {
		checkNear(t, "bounds under "+d.Name, ad.Concat(set.Limits()).Floats(), wantBounds, 0)
	}
	return restricted
}

func TestRestrictToBounds(t *testing.T) {
	half := mustRestrict(t, distOf(t, "cauchy", 0, 5), typed("positive"), true, 0, infinity)
	checkNear(t, "half Cauchy", half.LogPDF(num(5), true).Floats(), []float64{-math.Log(5 * math.Pi)}, 1e-14)
	checkDrawsFollow(t, half)
	if half.Standard != nil {
		t.Error("a truncated prior has a standard form")
	}
	for _, d := range []*Dist{distOf(t, "exponential", 1), distOf(t, "lognormal", 0, 1)} {
		if mustRestrict(t, d, typed("real"), false, 0, infinity) != d ||
			mustRestrict(t, d, typed("positive"), true, 0, infinity) != d {
			t.Errorf("%s was changed", d.Name)
		}
	}
	checkMasses(t, mustRestrict(t, distOf(t, "poisson", 3), typed("positive"), true, 1, infinity))
	checkDensity(t, mustRestrict(t, distOf(t, "beta", 2, 2), bounded("", 0.5, 4), false, 0.5, 1))

	m := ad.Input()
	moving := mustRestrict(t, distOf(t, "normal", m, 1), typed("positive"), true, 0, infinity).LogPDF(num(1), true)
	want := -math.Log(math.Sqrt(2*math.Pi) * (1 + math.Erf(1/math.Sqrt2)) / 2)
	checkNear(t, "normalised by the mean", ad.Eval([]ad.Value{m}, [][]float64{{1}}, moving)[0], []float64{want}, 1e-14)
	mustRestrict(t, distOf(t, "uniform", 0, m), bounded("", 0, m), true)

	angle := mustRestrict(t, distOf(t, "von_mises", 0.5, 1), bounded("", 0, 2*math.Pi), true, 0, 2*math.Pi)
	checkNear(t, "an angle", angle.LogPDF(num(6), true).Floats(),
		ask(t, "logpdf", distOf(t, "von_mises", 0.5, 1), 6).Floats(), 1e-14)
	checkDrawsFollow(t, angle)
}

func TestRestrictToForms(t *testing.T) {
	mustRestrict(t, distOf(t, "lognormal", 0, 1), typed("ordered"), false, 0, infinity)
	mustRestrict(t, distOf(t, "beta", 2, 2), typed("positive_ordered"), false, 0, 1)
	mustRestrict(t, distOf(t, "dirichlet", []float64{1, 2}), typed("positive"), false)
	mustRestrict(t, distOf(t, "lkj_cholesky", 2), typed("cholesky_corr"), true)

	plain := distOf(t, "exponential", 1)
	restricted := mustRestrict(t, plain, typed("simplex"), true)
	x := member("simplex", 3)
	checkNear(t, "restricted density", restricted.LogPDF(x, true).Floats(), x.Neg().Floats(), 1e-15)
	if _, err := restricted.Draw(uniformNoise(nil), []int{3}); err == nil ||
		!strings.Contains(err.Error(), "exponential restricted to the type simplex") {
		t.Errorf("drawing gave %v", err)
	}

	for name, mean := range map[string]float64{
		"ordered": 1 / math.Sqrt(math.Pi), "positive_ordered": 2 / math.Sqrt(math.Pi),
	} {
		draws, err := mustRestrict(t, distOf(t, "normal", 0, 1), typed(name), true).Draw(uniformNoise(nil),
			[]int{manyDraws, 2})
		if err != nil || typed(name).Check(draws) != nil {
			t.Fatalf("draws are not %s: %v", name, err)
		}
		checkMeans(t, "greater of two", draws.Last(1), mean)
	}
}

func TestDrawsOfForms(t *testing.T) {
	draws := func(d *Dist, form Form) ad.Value {
		restricted, noise := mustRestrict(t, d, typed(string(form)), true), uniformNoise(nil)
		return stackRows([]int{400, 2}, func(int) ad.Value {
			x, err := restricted.Draw(noise, []int{2})
			if err != nil || typed(string(form)).Check(x) != nil {
				t.Fatalf("the draw %v is not %s: %v", x.Floats(), form, err)
			}
			return x
		})
	}
	// Given x + y = 0, x has the precision 1 + 1/4 and the mean (1 - 3/4) / (5/4).
	first := draws(distOf(t, "normal", fs{1, 3}, fs{1, 2}), "sum_to_zero").Last(0)
	checkMeans(t, "sum_to_zero", ad.StackLast(first, first.Shift(-0.2).Square()), 0.2, 0.8)
	// Given x < y, their difference is half normal, and each has a share of it by its variance.
	gap := math.Sqrt(10 / math.Pi)
	checkMeans(t, "ordered", draws(distOf(t, "normal", 0, fs{1, 2}), "ordered"), -0.2*gap, 0.8*gap)
	for form, d := range map[Form]*Dist{
		"sum_to_zero":      distOf(t, "laplace", 0, 1),
		"ordered":          distOf(t, "normal", ad.Input(2), 1),
		"positive_ordered": distOf(t, "normal", fs{9, 1}, 1),
	} {
		_, err := mustRestrict(t, d, typed(string(form)), true).Draw(uniformNoise(nil), []int{2})
		checkRefused(t, string(form), err, "no way to draw")
	}
}

func TestRestrictRefuses(t *testing.T) {
	for want, c := range map[string]struct {
		d        *Dist
		declared Constraint
	}{
		"whole numbers, and normal":   {distOf(t, "normal", 0, 1), typed("int")},
		"continuous prior":            {distOf(t, "poisson", 1), typed("ordered")},
		"elements of a simplex":       {distOf(t, "uniform", 0, 0.5), typed("simplex")},
		"elements of a sum_to_zero":   {distOf(t, "exponential", 1), typed("sum_to_zero")},
		"of type corr":                {distOf(t, "lkj", 1), typed("cholesky_corr")},
		"of type simplex":             {distOf(t, "dirichlet", []float64{1, 1}), bounded("", 0.1, 1)},
		"would truncate mvnormal":     {distOf(t, "mvnormal", 0, member("cov", 2, 2)), typed("positive")},
		"no probability within these": {distOf(t, "exponential", 1), bounded("", -2, -1)},
		"no probability within the t": {distOf(t, "uniform", -2, -1), typed("positive_ordered")},
		"partly discrete":             {distOf(t, "zero_inflated", 0.5, distOf(t, "exponential", 1)), typed("real")},
	} {
		if _, _, _, err := Restrict(c.d, c.declared); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %q", err, want)
		}
	}
}
