package stdlib

import (
	"fmt"
	"math"
	"slices"
	"strings"
	"testing"

	"github.com/mcl-lang/mcl/ad"
)

const manyDraws = 20000

func distOf(t testing.TB, name string, args ...any) *Dist {
	t.Helper()
	return mustCall(t, name, args...).Dist
}

// checkMeans compares the means over the first axis with their expectations, and allows 4.5 standard errors.
func checkMeans(t *testing.T, what string, draws ad.Value, want ...float64) {
	t.Helper()
	n := float64(draws.Shape()[0])
	columns := draws.Reshape(int(n), len(want)).Transpose()
	for i := range want {
		mean, _ := columns.Row(i).Sum().Scale(1 / n).Float()
		spread, _ := columns.Row(i).Shift(-mean).Square().Sum().Sqrt().Float()
		if !(math.Abs(mean-want[i]) <= 4.5*spread/n+1e-12) {
			t.Errorf("mean %d of %s = %v, want %v", i, what, mean, want[i])
		}
	}
}

// allOutcomes lists every vector of the given length over the values.
func allOutcomes(length int, values ...float64) ad.Value {
	base := len(values)
	count := int(math.Pow(float64(base), float64(length)))
	return tabulate(count*length, func(i int) float64 {
		return values[i/length/int(math.Pow(float64(base), float64(i%length)))%base]
	}).Reshape(count, length)
}

// checkEnumerated checks that the masses of all outcomes add up to 1, and that draws follow them.
func checkEnumerated(t *testing.T, d *Dist, outcomes ad.Value) {
	t.Helper()
	masses, k := d.LogPDF(outcomes, false).Exp(), lastLength(outcomes)
	checkNear(t, "total of "+d.Name, masses.Sum().Floats(), []float64{1}, 1e-13)
	draws, err := d.Draw(uniformNoise(nil), []int{manyDraws, k})
	if err != nil {
		t.Fatal(err)
	}
	moments := func(x ad.Value) ad.Value { return joinLast(x, firstOf(x, k-1).Mul(restOf(x, 1))) }
	checkMeans(t, d.Name, moments(draws), masses.MatMul(moments(outcomes)).Floats()...)
}

var (
	someMean = []float64{1, -2, 0.5}
	someCov  = [][]float64{{4, 1, -0.5}, {1, 2, 0.3}, {-0.5, 0.3, 1}}
)

// The references are SciPy's, and for LKJ the beta density of one correlation and the volume 32π²/27 of 4 by 4
// correlation matrices.
func TestMultivariateDensities(t *testing.T) {
	x, cov := []float64{0.3, -1, 2}, argOf(someCov).Array
	matrix := [][]float64{{3, 1, 0}, {1, 2, -1}, {0, -1, 5}}
	for _, c := range []struct {
		d    *Dist
		x    any
		want float64
	}{
		{distOf(t, "mvnormal", someMean, cov), x, -4.856295724061479},
		{distOf(t, "mvnormal", someMean, byName("chol", cov.Cholesky())), x, -4.856295724061479},
		{distOf(t, "mvnormal", someMean, byName("precision", cov)), x, -5.2544502011939525},
		{distOf(t, "mv_student_t", 3.5, someMean, cov), x, -5.174317842728969},
		{distOf(t, "mv_student_t", 1e15, someMean, cov), x, -4.856295724061479},
		{distOf(t, "mv_student_t", infinity, someMean, cov), x, -4.856295724061479},
		{distOf(t, "dirichlet", []float64{0.5, 3, 2}), []float64{0.1, 0.6, 0.3}, 1.6179703387731763},
		{distOf(t, "dirichlet", []float64{1, 3}), []float64{0, 1}, math.Log(3)},
		{distOf(t, "dirichlet", []float64{1, 3}), []float64{0.5, 0.6}, -infinity},
		// At these sizes the normal approximation at the mode is exact to rounding.
		{
			distOf(t, "dirichlet", []float64{0x1p50, 0x1p50, 0x1p51}), []float64{0.25, 0.25, 0.5},
			54.5*math.Ln2 - math.Log(2*math.Pi),
		},
		{
			distOf(t, "multinomial", []float64{0.25, 0.25, 0.5, 0}), []float64{0x1p50, 0x1p50, 0x1p51, 0},
			-49.5*math.Ln2 - math.Log(2*math.Pi),
		},
		{distOf(t, "wishart", 4.5, cov), matrix, -13.759379638664146},
		{distOf(t, "inv_wishart", 4.5, cov), matrix, -16.954323188886367},
		{distOf(t, "wishart", 4.5, cov), argOf(matrix).Array.Neg(), -infinity},
		{distOf(t, "lkj", 3), [][]float64{{1, 0.5}, {0.5, 1}}, math.Log(15. / 16 * 0.75 * 0.75)},
		{distOf(t, "lkj", 1), member("corr", 4, 4), -math.Log(32 * math.Pi * math.Pi / 27)},
		{distOf(t, "multinomial", []float64{0.25, 0.75, 0}), []float64{1, 2, 0}, math.Log(27. / 64)},
		// With every alpha at 1, all ways to split the total are equally likely.
		{distOf(t, "dirichlet_multinomial", []float64{1, 1, 1}), []float64{1, 2, 0}, -math.Log(10)},
		{distOf(t, "dirichlet_multinomial", []float64{1, 1}), []float64{3e11, 7e11 - 1}, -12 * math.Ln10},
		{distOf(t, "dirichlet_multinomial", []float64{1e15, 3e15}), []float64{1, 2}, math.Log(27. / 64)},
		{distOf(t, "multinomial", []float64{0.25, 0.75}, 4), []float64{1, 2}, -infinity},
		{distOf(t, "categorical", byName("logit", []float64{0, -900, -infinity})), 2, -900},
		{distOf(t, "categorical", logSoftmax(ad.Vector(0, -900)).Exp()), 2, -900},
		{distOf(t, "ordered_logistic", 900, []float64{0, math.Ln2}), 2, -900},
		{distOf(t, "ordered_logistic", -900, []float64{0, math.Ln2}), 2, -900 - math.Ln2},
		{distOf(t, "ordered_probit", -40, []float64{0, 5}), 2, -804.6084420137538},
		{distOf(t, "ordered_probit", 45, []float64{0, 5}), 2, -804.6084420137538},
	} {
		checkNear(t, c.d.Name, ask(t, "logpdf", c.d, c.x).Floats(), []float64{c.want}, 1e-13)
	}
}

func TestLKJAgreesWithItsFactor(t *testing.T) {
	var totals []float64
	for name, form := range map[string]string{"lkj": "corr", "lkj_cholesky": "cholesky_corr"} {
		x, terms := typed(form).Constrain(wobble(6), []int{4, 4})
		totals = append(totals, distOf(t, name, 2.5).LogPDF(x, false).Add(terms).Floats()...)
	}
	checkNear(t, "density of the free numbers", totals[:1], totals[1:], 1e-13)
}

func TestMultivariateDraws(t *testing.T) {
	cov := argOf(someCov).Array
	products := func(x ad.Value) ad.Value {
		x = x.Sub(ad.Vector(someMean...).Broadcast(x.Shape()...))
		return joinLast(x, x.Mul(spreadLast(x.Last(0), 3)), x.Last(2).Square().Reshape(manyDraws, 1))
	}
	precision := mustCall(t, "inverse", cov).Array
	for _, d := range []*Dist{
		distOf(t, "mvnormal", someMean, cov), distOf(t, "mvnormal", someMean, byName("precision", precision)),
		distOf(t, "mv_student_t", 10, someMean, cov.Scale(0.8)),
	} {
		checkMeans(t, d.Name, products(drawMany(t, d, manyDraws)), 0, 0, 0, 4, 1, -0.5, 1)
		x, s := wobble(3), d.Standard
		checkNear(t, "standard form", s.LogPDF(s.Scale.SolveLower(x.Sub(s.Loc))).Sub(halfLogDet(s.Scale)).Floats(),
			d.LogPDF(x, true).Floats(), 1e-13)
	}
	checkMeans(t, "dirichlet", drawMany(t, distOf(t, "dirichlet", []float64{1e-3, 3e-3}), manyDraws), 0.25, 0.75)
	checkMeans(t, "wishart", drawMany(t, distOf(t, "wishart", 2.5, cov), manyDraws), cov.Scale(2.5).Floats()...)
	checkMeans(t, "inv_wishart", drawMany(t, distOf(t, "inv_wishart", 12, cov), manyDraws), cov.Scale(1./8).Floats()...)
	r, _ := distOf(t, "lkj", 2).Draw(uniformNoise(nil), []int{manyDraws, 4, 4})
	checkMeans(t, "squared correlations", belowDiagonal(r).Square(), slices.Repeat([]float64{1. / 7}, 6)...)
	checkEnumerated(t, distOf(t, "multinomial", []float64{0.2, 0.5, 0.3, 0}, 4), allOutcomes(4, 0, 1, 2, 3, 4))
	checkEnumerated(t, distOf(t, "dirichlet_multinomial", []float64{0.2, 5, 1.5}, 4), allOutcomes(3, 0, 1, 2, 3, 4))
}

func TestCategories(t *testing.T) {
	for _, d := range []*Dist{
		distOf(t, "categorical", []float64{0.2, 0.5, 0.3}), distOf(t, "categorical", byName("logit", wobble(7))),
		distOf(t, "categorical", []float64{1}), distOf(t, "ordered_logistic", 0.3, []float64{-1, 0, 2.5}),
		distOf(t, "ordered_logistic", 0.3, []float64{}), distOf(t, "ordered_probit", 0.3, []float64{-1, 0, 2.5}),
	} {
		checkMasses(t, d)
		checkEnds(t, d)
		checkDrawsFollow(t, d)
	}
	far := distOf(t, "categorical", byName("logit", []float64{-900, 0, -50}))
	checkNear(t, "far tails", ask(t, "logcdf", far, []float64{1, 2}).Floats(), []float64{-900, -math.Exp(-50)}, 1e-13)
}

func TestIsing(t *testing.T) {
	h, upper := wobble(5).Scale(0.3), wobble(10).Scale(0.4)
	d, states := distOf(t, "ising", h, upper), allOutcomes(5, -1, 1)
	checkEnumerated(t, d, states)
	j := upper.Floats()
	matrix := [][]float64{
		{0, j[0], j[1], j[2], j[3]}, {j[0], 0, j[4], j[5], j[6]}, {j[1], j[4], 0, j[7], j[8]},
		{j[2], j[5], j[7], 0, j[9]}, {j[3], j[6], j[8], j[9], 0},
	}
	checkNear(t, "by a matrix", ask(t, "logpdf", distOf(t, "ising", h, matrix), states).Floats(),
		d.LogPDF(states, false).Floats(), 1e-14)
	if err := d.CheckOutcome(ad.Vector(1, 0, 1, 1, 1)); err == nil || !strings.Contains(err.Error(), "-1 or 1") {
		t.Errorf("a spin of 0 gave %v", err)
	}
	// An open chain of n spins has Z = 2ⁿ cosh(J)ⁿ⁻¹.
	chain := assemble(num(0).Broadcast(maxSpins), tabulate(190, func(i int) float64 {
		row, col := triangle(maxSpins).cell(i)
		return float64(max(0, col-row+2))
	}), true)
	got := ask(t, "logpdf", distOf(t, "ising", num(0).Broadcast(maxSpins), chain), num(1).Broadcast(maxSpins))
	checkNear(t, "a chain", got.Floats(), []float64{19 - 20*math.Ln2 - 19*math.Log(math.Cosh(1))}, 1e-11)
}

// A slotCase is an argument or an outcome, by its type and shape.
type slotCase struct {
	set   string
	shape []int
}

// arrayCases build distributions from arguments. The last slot is the outcome, or data gives it.
var arrayCases = []struct {
	slots []slotCase
	data  []float64
	build func(t *testing.T, v []ad.Value) *Dist
}{
	{
		[]slotCase{{"real", []int{3}}, {"cov", []int{3, 3}}, {"real", []int{3}}}, nil,
		func(t *testing.T, v []ad.Value) *Dist { return distOf(t, "mvnormal", v[0], v[1]) },
	},
	{[]slotCase{{"positive", nil}, {"cholesky_cov", []int{2, 2}}, {"real", []int{2}}}, nil,
		func(t *testing.T, v []ad.Value) *Dist {
			return distOf(t, "mv_student_t", v[0], 1, byName("chol", v[1]))
		}},
	{[]slotCase{{"cov", []int{2, 2}}, {"real", []int{2}}}, nil, func(t *testing.T, v []ad.Value) *Dist {
		return distOf(t, "mvnormal", 0, byName("precision", v[0]))
	}},
	{[]slotCase{{"positive", []int{3}}, {"simplex", []int{3}}}, nil, func(t *testing.T, v []ad.Value) *Dist {
		return distOf(t, "dirichlet", v[0])
	}},
	{[]slotCase{{"positive", nil}, {"corr", []int{3, 3}}}, nil, func(t *testing.T, v []ad.Value) *Dist {
		return distOf(t, "lkj", v[0])
	}},
	{[]slotCase{{"positive", nil}, {"cholesky_corr", []int{1, 1}}}, nil, func(t *testing.T, v []ad.Value) *Dist {
		return distOf(t, "lkj_cholesky", v[0])
	}},
	{
		[]slotCase{{"positive", nil}, {"cov", []int{2, 2}}, {"cov", []int{2, 2}}}, nil,
		func(t *testing.T, v []ad.Value) *Dist { return distOf(t, "wishart", v[0].Shift(2), v[1]) },
	},
	{
		[]slotCase{{"positive", nil}, {"cov", []int{2, 2}}, {"cov", []int{2, 2}}}, nil,
		func(t *testing.T, v []ad.Value) *Dist { return distOf(t, "inv_wishart", v[0].Shift(2), v[1]) },
	},
	{[]slotCase{{"simplex", []int{3}}, {}}, []float64{3, 1, 2}, func(t *testing.T, v []ad.Value) *Dist {
		return distOf(t, "categorical", v[0])
	}},
	{[]slotCase{{"real", nil}, {"ordered", []int{2}}, {}}, []float64{3, 1, 2}, func(t *testing.T, v []ad.Value) *Dist {
		return distOf(t, "ordered_logistic", v[0], v[1])
	}},
	{
		[]slotCase{{"real", []int{2}}, {"", []int{2}}}, []float64{0, 3, 2, 1, 3, 0},
		func(t *testing.T, v []ad.Value) *Dist { return distOf(t, "multinomial", byName("logit", v[0]), 3) },
	},
	{
		[]slotCase{{"real", []int{2}}, {"", []int{2}}}, []float64{1, 1, -1, 1, 1, -1},
		func(t *testing.T, v []ad.Value) *Dist { return distOf(t, "ising", v[0], []float64{0.4}) },
	},
	{[]slotCase{{"simplex", []int{3}}, {"real", nil}, {"positive", nil}}, nil, func(t *testing.T, v []ad.Value) *Dist {
		return distOf(t, "mixture", v[0], []*Dist{
			distOf(t, "normal", v[1], 1), distOf(t, "exponential", 2), distOf(t, "normal", 0, v[1].Exp()),
		})
	}},
	{[]slotCase{{"simplex", []int{2}}, {"real", []int{2}}, {"real", []int{2}}}, nil,
		func(t *testing.T, v []ad.Value) *Dist {
			return distOf(t, "mixture", v[0], []*Dist{
				distOf(t, "mvnormal", v[1], member("cov", 2, 2)), distOf(t, "mvnormal", 0, member("corr", 2, 2)),
			})
		}},
	{[]slotCase{{"real", nil}, {"positive", nil}, {}}, []float64{0, 4, 0}, func(t *testing.T, v []ad.Value) *Dist {
		return distOf(t, "zero_inflated", v[0].Sigmoid(), distOf(t, "poisson", v[1]))
	}},
	{[]slotCase{{"real", nil}, {"positive", nil}, {"positive", nil}}, nil, func(t *testing.T, v []ad.Value) *Dist {
		return distOf(t, "truncated", distOf(t, "normal", v[0], 2), v[1].Neg(), v[1].Shift(3))
	}},
	{[]slotCase{{"positive", nil}, {}}, []float64{1, 3, 2}, func(t *testing.T, v []ad.Value) *Dist {
		return distOf(t, "censored", distOf(t, "poisson", v[0]), 1, 3)
	}},
	{[]slotCase{{"simplex", []int{2}}, {"simplex", []int{2, 2}}, {"real", []int{4}}, {"real", []int{4}}}, nil,
		func(t *testing.T, v []ad.Value) *Dist {
			return distOf(t, "hmm", v[0], v[1], []*Dist{distOf(t, "normal", v[2], 1), distOf(t, "normal", 1, 2)})
		}},
}

// TestLeadingAxes gives each subset of the arguments a leading axis, or a loop, and compares with one row at a time.
func TestLeadingAxes(t *testing.T) {
	const rows = 3
	loop := (*ad.Loop)(nil).Nest(rows)
	for _, c := range arrayCases {
		last, values := len(c.slots)-1, make([]ad.Value, len(c.slots))
		for i, s := range c.slots {
			if shape := append([]int{rows}, s.shape...); s.set == "" {
				values[i] = ad.Const(c.data, shape...)
			} else {
				values[i] = member(s.set, shape...)
			}
		}
		for subset := range 1 << last {
			arrange := func(values []ad.Value, each func(ad.Value) ad.Value) (args []ad.Value) {
				for i, v := range values {
					if i < last && subset>>i&1 == 0 {
						args = append(args, v.Row(0))
					} else {
						args = append(args, each(v))
					}
				}
				return args
			}
			logPDF := func(v []ad.Value) ad.Value { return ask(t, "logpdf", c.build(t, v), v[last]) }
			var want []float64
			for row := range rows {
				want = append(want,
					logPDF(arrange(values, func(v ad.Value) ad.Value { return v.Row(row) })).Floats()...)
			}
			inputs, point := make([]ad.Value, len(values)), make([][]float64, len(values))
			for i, v := range values {
				inputs[i], point[i] = ad.Input(v.Shape()...), v.Floats()
			}
			for how, each := range map[string]func(ad.Value) ad.Value{
				"rows": func(v ad.Value) ad.Value { return v },
				"loop": func(v ad.Value) ad.Value { return v.Split(loop, v.Shape()[1:]...) },
			} {
				args := arrange(values, each)
				d := c.build(t, args)
				what := fmt.Sprint(d.Name, " with ", how, " ", subset)
				checkNear(t, what, logPDF(args).Floats(), want, 1e-12)
				checkNear(t, what+" as parameters", ad.Eval(inputs, point, logPDF(arrange(inputs, each)).Flat())[0],
					want, 1e-12)
				x, err := d.Draw(uniformNoise(args[last].Loop()), args[last].Shape())
				if err != nil || !slices.Equal(x.Shape(), args[last].Shape()) ||
					slices.Contains(finite.holds(d.LogPDF(x, false)).Floats(), 0) {
					t.Errorf("%s drew %v of shape %v: %v", what, x.Floats(), x.Shape(), err)
				}
			}
		}
	}
}

func TestNoRows(t *testing.T) {
	for _, c := range arrayCases {
		var values []ad.Value
		for _, s := range c.slots {
			values = append(values, ad.Input(append([]int{0}, s.shape...)...))
		}
		d, x := c.build(t, values), values[len(values)-1]
		draws, err := d.Draw(uniformNoise(nil), x.Shape())
		if got := d.LogPDF(x, false); err != nil || !slices.Equal(got.Shape(), []int{0}) || draws.Size() != 0 {
			t.Errorf("%s of no rows has the shape %v: %v", d.Name, got.Shape(), err)
		}
	}
	empty := num(0).Broadcast(0, 0)
	for _, d := range []*Dist{
		distOf(t, "mvnormal", 0, empty), distOf(t, "wishart", 1, empty), distOf(t, "ising", []float64{}, empty),
	} {
		checkNear(t, "empty "+d.Name, d.LogPDF(drawMany(t, d, 2), false).Floats(), []float64{0, 0}, 0)
	}
}

func TestMultivariateDerivatives(t *testing.T) {
	for _, c := range arrayCases {
		// The first argument is shared, and the others have two rows.
		shapes, free := make([][]int, len(c.slots)), make([]ad.Value, len(c.slots))
		for i, s := range c.slots {
			shapes[i] = append([]int{2}[:min(i, 1)], s.shape...)
			free[i] = wobble(typed(s.set).FreeSize(shapes[i])).Scale(0.4 + 0.1*float64(i))
		}
		checkDerivatives(t, func(free ...ad.Value) ad.Value {
			v := make([]ad.Value, len(free))
			for i, s := range c.slots {
				v[i], _ = typed(s.set).Constrain(free[i], shapes[i])
				if s.set == "" {
					v[i] = ad.Vector(c.data...).Part(0, shapes[i]...)
				}
			}
			return ask(t, "logpdf", c.build(t, v), v[len(v)-1])
		}, free...)
	}
}

func TestParametersOutsideTheirDomains(t *testing.T) {
	bad := ad.Input()
	normal, pair := distOf(t, "normal", 0, 1), ad.Concat(bad, num(0.5))
	square := func(a, b, c, d ad.Value) ad.Value { return ad.Concat(a, b, c, d).Reshape(2, 2) }
	one, zero := num(1), num(0)
	for i, c := range []struct {
		d *Dist
		x any
	}{
		{distOf(t, "mvnormal", 0, square(one, bad, bad, one)), []float64{0, 0}},
		{distOf(t, "mvnormal", 0, square(one, bad, zero, one)), []float64{0, 0}},
		{distOf(t, "mvnormal", 0, byName("chol", square(one, bad, zero, one))), []float64{0, 0}},
		{distOf(t, "dirichlet", pair), []float64{0.5, 0.5}},
		{distOf(t, "lkj", bad), member("corr", 2, 2)},
		{distOf(t, "wishart", bad.Shift(2.2), member("cov", 2, 2)), member("cov", 2, 2)},
		{distOf(t, "categorical", pair.Abs()), 2},
		{distOf(t, "ordered_logistic", 0, pair.Neg()), 1},
		{distOf(t, "mixture", pair, []*Dist{normal, normal}), 0},
		{distOf(t, "mixture", []float64{0.5, 0.5}, []*Dist{normal, distOf(t, "normal", 0, bad)}), 0},
		{distOf(t, "zero_inflated", 0.5, distOf(t, "poisson", bad)), 0},
		{distOf(t, "truncated", distOf(t, "normal", 0, bad), 0, 1), 0.5},
		{distOf(t, "truncated", normal, 0, bad), 0},
		{distOf(t, "hmm", []float64{0.5, 0.5}, square(bad, one, one, zero), []*Dist{normal, normal}), wobble(3)},
	} {
		got := ad.Eval([]ad.Value{bad}, [][]float64{{-1.5}}, ask(t, "logpdf", c.d, c.x))[0]
		checkNear(t, fmt.Sprint(i, " ", c.d.Name), got, []float64{-infinity}, 0)
	}
}

func TestMultivariateErrors(t *testing.T) {
	normal, poisson, even := distOf(t, "normal", 0, 1), distOf(t, "poisson", 1), []float64{0.5, 0.5}
	for _, c := range []struct {
		want, name string
		args       []any
	}{
		{"positive definite", "mvnormal", []any{0, [][]float64{{1, 2}, {2, 1}}}},
		{"lower triangular", "mvnormal", []any{0, byName("chol", someCov)}},
		{"shapes differ", "mvnormal", []any{even, someCov}},
		{"shapes differ", "mv_student_t", []any{even, wobble(4, 3), someCov}},
		{"shapes differ", "logpdf", []any{distOf(t, "lkj", 1), wobble(2, 3)}},
		{"above 2", "wishart", []any{2, someCov}},
		{"must not be empty", "dirichlet", []any{[]float64{}}},
		{"must not be empty", "categorical", []any{byName("logit", []float64{})}},
		{"add up to 1", "categorical", []any{[]float64{1, 2}}},
		{"increasing", "ordered_logistic", []any{0, []float64{1, 0}}},
		{"at most 20 spins", "logpdf", []any{distOf(t, "ising", wobble(21), wobble(210)), num(1).Broadcast(21)}},
		{"a vector of 3", "ising", []any{wobble(3), wobble(2)}},
		{"symmetric", "ising", []any{wobble(2), wobble(2, 2)}},
		{"for each weight: 2, not 1", "mixture", []any{even, []*Dist{normal}}},
		{"another kind", "mixture", []any{even, []*Dist{normal, poisson}}},
		{
			"differ in shape",
			"mixture", []any{even, []*Dist{distOf(t, "normal", even, 1), distOf(t, "normal", someMean, 1)}},
		},
		{"shapes differ", "mixture", []any{member("simplex", 4, 2), []*Dist{normal, distOf(t, "normal", someMean, 1)}}},
		{"shapes differ", "hmm", []any{even, member("simplex", 3, 3), []*Dist{normal, normal}}},
		{"single numbers", "zero_inflated", []any{0.5, distOf(t, "dirichlet", even)}},
		{"not be below", "truncated", []any{normal, 1, 0}},
		{"no probability", "truncated", []any{poisson, 1.2, 1.8}},
		{"shapes differ", "truncated", []any{distOf(t, "normal", even, 1), someMean}},
		{"not both", "censored", []any{normal, 0, byName("right", 1)}},
		{"0 or 1", "censored", []any{normal, byName("right", 2)}},
		{"whole number", "censored", []any{poisson, 0.5}},
	} {
		if _, err := tryCall(Env{}, c.name, c.args...); err == nil || !strings.Contains(err.Error(), c.want) {
			t.Errorf("%s gave %v, want %q", c.name, err, c.want)
		}
	}
}

// Many short rows are worked through column by column, and a single row is not.
func TestManyRowsMatchOne(t *testing.T) {
	const rows = 40
	x, counts := wavy(rows, 2), wavy(rows, 3).Shift(2).Floor()
	for name, f := range map[string]func(logits ad.Value, row func(ad.Value) ad.Value) ad.Value{
		"categorical": func(logits ad.Value, row func(ad.Value) ad.Value) ad.Value {
			return ask(t, "logpdf", distOf(t, "categorical", logSoftmax(logits).Exp()), row(counts.Last(0)))
		},
		"multinomial": func(logits ad.Value, row func(ad.Value) ad.Value) ad.Value {
			return ask(t, "logpdf", distOf(t, "multinomial", byName("logit", logits)), row(counts))
		},
		"dirichlet_multinomial": func(logits ad.Value, row func(ad.Value) ad.Value) ad.Value {
			return ask(t, "logpdf", distOf(t, "dirichlet_multinomial", logits.Exp()), row(counts))
		},
		"ordered_probit": func(logits ad.Value, row func(ad.Value) ad.Value) ad.Value {
			return ask(t, "logpdf", distOf(t, "ordered_probit", logits.Last(0), runningSum(restOf(logits, 1).Exp())),
				row(counts.Last(0)))
		},
		"dirichlet": func(logits ad.Value, row func(ad.Value) ad.Value) ad.Value {
			return ask(t, "logpdf", distOf(t, "dirichlet", logits.Exp()), row(logSoftmax(counts).Exp()))
		},
	} {
		all := func(b ...ad.Value) ad.Value { return f(x.MatMul(b[0]), func(v ad.Value) ad.Value { return v }) }
		got, _ := viaInputs([]ad.Value{wavy(2, 3)}, func(b ...ad.Value) (ad.Value, error) { return all(b...), nil })
		want := tabulate(rows, func(i int) float64 {
			return f(x.Row(i).MatMul(wavy(2, 3)), func(v ad.Value) ad.Value { return v.Row(i) }).Floats()[0]
		})
		checkNear(t, name, got, want.Floats(), 1e-12)
		checkDerivatives(t, all, wavy(2, 3))
	}
}
