package stdlib

import (
	"cmp"
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
	"strconv"
	"strings"
	"testing"

	"gonum.org/v1/gonum/integrate/quad"

	"github.com/mcl-lang/mcl/ad"
)

// familyCases has every family and every way to name its arguments.
var familyCases = []familyCase{
	"normal 1 2", "normal -1 var=3", "normal 0.5 precision=0.3",
	"student_t 3.5 1 2", "student_t 0.7 0 1", "student_t 300 0 1",
	"cauchy 1 2", "laplace 1 2", "logistic 1 2", "gumbel 1 2",
	"skew_normal 1 2 3", "skew_normal 0 1 -12", "skew_normal 0 1 0", "exp_mod_normal 1 2 0.7",
	"exp_mod_normal 0 1 0.015", "exp_mod_normal 0 1 40",
	"half_normal 2", "half_cauchy 2", "half_student_t 3.5 2", "lognormal 0.5 0.8",
	"exponential 2", "exponential mean=3",
	"gamma 2.5 2", "gamma 0.3 scale=2", "gamma 1 1", "gamma 400 3", "inv_gamma 3 2", "chi_square 5", "weibull 1.5 2",
	"weibull 0.6 1", "pareto 2 3",
	"loglogistic shape=3 scale=2", "loglogistic shape=0.7 scale=1", "frechet 3 2", "rayleigh 2", "inv_gaussian 2 5",
	"inv_gaussian 3 0.1", "inv_gaussian 1 500",
	"uniform -1 3", "beta 2 5", "beta 0.6 0.8", "beta 1 1", "beta 200 90", "beta mean=0.2 concentration=10",
	"loguniform 0.5 40", "loguniform 2 2.9", "von_mises 0.5 2", "von_mises -2 0.1", "von_mises 1 80",
	"bernoulli 0.3", "bernoulli logit=0.4", "binomial 12 0.3", "binomial 12 logit=-1", "binomial 900 0.6",
	"poisson 3.5", "poisson log=6", "neg_binomial mean=4 phi=2.5", "neg_binomial log=3 phi=0.4",
	"beta_binomial 10 2 3", "beta_binomial 60 0.5 0.4", "geometric 0.3", "discrete_uniform -2 7",
}

// A familyCase is the name of a distribution and its arguments, with spaces between.
type familyCase string

func (f familyCase) name() string { return strings.Fields(string(f))[0] }

func (f familyCase) args() (args []Arg) {
	for _, field := range strings.Fields(string(f))[1:] {
		name, text, named := strings.Cut(field, "=")
		if !named {
			name, text = "", field
		}
		x, err := strconv.ParseFloat(text, 64)
		if err != nil {
			panic(err)
		}
		args = append(args, byName(name, x))
	}
	return args
}

// free lists the positions and values of the arguments that need not be whole.
func (f familyCase) free() (positions []int, values []ad.Value) {
	for i, arg := range f.args() {
		if d := Lookup(f.name()).Params[i].domain; d != wholeNumber && d != wholeCount {
			positions, values = append(positions, i), append(values, arg.Array)
		}
	}
	return positions, values
}

// dist builds the distribution, with any given values in place of the first free arguments.
func (f familyCase) dist(t testing.TB, free ...ad.Value) *Dist {
	t.Helper()
	args := f.args()
	positions, _ := f.free()
	for i, x := range free {
		args[positions[i]].Array = x
	}
	d, err := Lookup(f.name()).Call(Env{}, args)
	if err != nil {
		t.Fatal(err)
	}
	return d.Dist
}

// ask applies logpdf, a cdf or quantile.
func ask(t testing.TB, what string, d *Dist, x any) ad.Value {
	t.Helper()
	return mustCall(t, what, d, x).Array
}

func uniformNoise(loop *ad.Loop) Noise {
	random := rand.New(rand.NewPCG(1, 2))
	return func(shape ...int) ad.Value {
		size := loop.Len() * ad.Input(shape...).Size()
		return tabulate(size, func(int) float64 { return random.Float64() }).Split(loop, shape...)
	}
}

func drawMany(t testing.TB, d *Dist, n int) ad.Value {
	t.Helper()
	x, err := tryCall(Env{Noise: uniformNoise(nil)}, "draw", d, n)
	if err != nil {
		t.Fatal(err)
	}
	return x.Array
}

func TestEveryFamilyHasCases(t *testing.T) {
	for _, f := range slices.Concat(realFamilies(), positiveFamilies(), boundedFamilies(), countFamilies()) {
		if !slices.ContainsFunc(familyCases, func(c familyCase) bool { return c.name() == f.name }) {
			t.Errorf("%s is not tested", f.name)
		}
	}
}

func TestFamilies(t *testing.T) {
	for _, f := range familyCases {
		t.Run(string(f), func(t *testing.T) {
			d := f.dist(t)
			if d.Support.Discrete {
				checkMasses(t, d)
			} else {
				checkDensity(t, d)
			}
			checkEnds(t, d)
			checkDrawsFollow(t, d)
			checkFamilyDerivatives(t, f)
			checkEveryForm(t, f)
		})
	}
}

// checkDensity integrates the density between quantiles that leave out 1e-9 at each end.
func checkDensity(t *testing.T, d *Dist) {
	odds := tabulate(85, func(i int) float64 { return float64(i-42) / 2 })
	p, x := odds.Sigmoid().Floats(), ask(t, "quantile", d, odds.Sigmoid()).Floats()
	nodes, weights := make([]float64, 12), make([]float64, 12)
	total := p[0]
	for i := 1; i < len(x); i++ {
		quad.Legendre{}.FixedLocations(nodes, weights, x[i-1], x[i])
		mass, _ := ask(t, "pdf", d, nodes).Mul(ad.Vector(weights...)).Sum().Float()
		total += mass
		if !isNear(total, p[i], 1e-6) || i == len(x)-1 && !isNear(total, p[i], 1e-11) {
			t.Fatalf("the density integrates to %v at %v, the quantile at %v", total, x[i], p[i])
		}
	}
	middle := odds.Part(30, 25)
	checkNear(t, "cdf", ask(t, "cdf", d, x[30:55]).Floats(), middle.Sigmoid().Floats(), 1e-10)
	checkNear(t, "logccdf", ask(t, "logccdf", d, x[30:55]).Floats(), middle.Softplus().Neg().Floats(), 1e-10)
	checkNear(t, "quantile of a plain p", ask(t, "quantile", d, p[30:55]).Shift(0.123).Floats(),
		ad.Vector(x[30:55]...).Shift(0.123).Floats(), 1e-10)
}

func checkMasses(t *testing.T, d *Dist) {
	ends := ask(t, "quantile", d, ad.Vector(math.Inf(-1), 70).Sigmoid()).Floats()
	k := tabulate(int(ends[1]-ends[0])+1, func(i int) float64 { return ends[0] + float64(i) })
	mass := ask(t, "pdf", d, k).Floats()
	cdf, tail := ask(t, "cdf", d, k).Floats(), ask(t, "logccdf", d, k.Shift(0.5)).Exp().Floats()
	back := ask(t, "quantile", d, cdf).Floats()
	below, above := 0.0, 0.0
	for i, j := 0, len(mass)-1; j >= 0; i, j = i+1, j-1 {
		below += mass[i]
		if below > 1e-300 && !isNear(cdf[i], below, 1e-10) {
			t.Fatalf("cdf %d = %v, but the masses add up to %v", i, cdf[i], below)
		}
		if above > 1e-18 && !isNear(tail[j], above, 1e-10) {
			t.Fatalf("upper tail %d = %v, but the masses add up to %v", j, tail[j], above)
		}
		if mass[i] > 1e-13 && back[i] != k.Floats()[i] {
			t.Fatalf("the quantile at the cdf of %v is %v", k.Floats()[i], back[i])
		}
		above += mass[j]
	}
	checkNear(t, "total", []float64{below}, []float64{1}, 1e-11)
	checkNear(t, "logpdf between whole numbers", ask(t, "logpdf", d, ends[0]+0.5).Floats(), []float64{math.Inf(-1)}, 0)
}

func checkEnds(t *testing.T, d *Dist) {
	inf, nan := math.Inf(1), math.NaN()
	lo, hi := d.Support.Limits()
	checkNear(t, "extreme quantiles", ask(t, "quantile", d, []float64{0, 1}).Floats(), ad.Concat(lo, hi).Floats(), 0)
	outside := ad.Concat(num(-inf), lo.Shift(-1), hi.Shift(1), num(inf), num(nan))
	checkNear(t, "logcdf outside", ask(t, "logcdf", d, outside).Floats(), []float64{-inf, -inf, 0, 0, nan}, 0)
	checkNear(t, "logccdf outside", ask(t, "logccdf", d, outside).Floats(), []float64{0, 0, -inf, -inf, nan}, 0)
	if !d.Periodic {
		checkNear(t, "logpdf outside", ask(t, "logpdf", d, outside).Floats(), []float64{-inf, -inf, -inf, -inf, nan}, 0)
	}
}

// checkDrawsFollow counts draws below quantiles, and allows 4.5 standard errors.
func checkDrawsFollow(t *testing.T, d *Dist) {
	const n = 20000
	draws := drawMany(t, d, n)
	if err := d.Support.Check(draws); err != nil {
		t.Error(err)
	}
	for _, x := range ask(t, "quantile", d, []float64{0.002, 0.05, 0.2, 0.35, 0.5, 0.65, 0.8, 0.95, 0.998}).Floats() {
		p, _ := ask(t, "cdf", d, x).Float()
		if below, _ := draws.LessEqual(num(x)).Sum().Float(); math.Abs(below-n*p) > 4.5*math.Sqrt(n*p*(1-p)) {
			t.Errorf("%v of %d draws are at most %v, want about %v", below, n, x, n*p)
		}
	}
}

func checkFamilyDerivatives(t *testing.T, f familyCase) {
	d, p := f.dist(t), ad.Vector(0.2, 0.4, 0.6, 0.97)
	_, free := f.free()
	for _, what := range []string{"logpdf", "logcdf", "logccdf", "quantile"} {
		x := ask(t, "quantile", d, p)
		if what == "quantile" {
			x = p
		}
		t.Run(what, func(t *testing.T) {
			if !d.Support.Discrete {
				checkDerivatives(t, func(args ...ad.Value) ad.Value {
					return ask(t, what, f.dist(t, args[1:]...), args[0])
				}, append([]ad.Value{x}, free...)...)
			} else if what != "quantile" && free != nil {
				// The top of a finite support has no upper tail.
				checkDerivatives(t, func(args ...ad.Value) ad.Value {
					return ask(t, what, f.dist(t, args...), x).Max(num(-1e3))
				}, free...)
			}
		})
	}
}

// checkEveryForm checks that arguments give one answer whether they are data, parameters, rows or in a loop.
func checkEveryForm(t *testing.T, f familyCase) {
	const rows = 20
	d := f.dist(t)
	x := ask(t, "quantile", d, tabulate(rows, func(i int) float64 { return (float64(i) + 0.5) / rows }))
	_, free := f.free()
	loop := (*ad.Loop)(nil).Nest(rows)
	for name, form := range map[string]func(ad.Value) ad.Value{
		"one":  func(v ad.Value) ad.Value { return v.Last(0) },
		"rows": func(v ad.Value) ad.Value { return v },
		"loop": func(v ad.Value) ad.Value { return v.Split(loop) },
	} {
		var inputs, args []ad.Value
		var point [][]float64
		for _, v := range free {
			input := ad.Input(rows)
			inputs, args, point = append(inputs, input), append(args, form(input)),
				append(point, v.Broadcast(rows).Floats())
		}
		outcome := x
		if name == "loop" {
			outcome = form(x)
		}
		for _, what := range []string{"logpdf", "logcdf"} {
			got := ad.Eval(inputs, point, ask(t, what, f.dist(t, args...), outcome).Exp().Flat())[0]
			checkNear(t, fmt.Sprint(what, " as ", name), got, ask(t, what, d, x).Exp().Floats(), 1e-11)
		}
	}
	if s := d.Standard; s != nil {
		y, jacobian := x, s.Scale.Log()
		if s.Log {
			y, jacobian = x.Log(), jacobian.Add(x.Log())
		}
		checkNear(t, "standard form", s.LogPDF(y.Sub(s.Loc).Div(s.Scale)).Sub(jacobian).Floats(),
			ask(t, "logpdf", d, x).Floats(), 1e-12)
	}
}

// BenchmarkFamilies times a log density with its gradient, on 10,000 rows of data for
// eight chains. Each argument in turn has a value for each row, and the rest are shared.
func BenchmarkFamilies(b *testing.B) {
	const rows = 10000
	seen := map[string]bool{}
	for _, f := range familyCases {
		positions, free := f.free()
		for perRow, position := range positions {
			name := f.name() + "/" + cmp.Or(f.args()[position].Name, Lookup(f.name()).Params[position].Name)
			if seen[name] {
				continue
			}
			seen[name] = true
			b.Run(name, func(b *testing.B) {
				inputs := make([]ad.Value, len(free))
				for i := range inputs {
					inputs[i] = ad.Input()
				}
				inputs[perRow] = ad.Input(rows)
				total := ad.Total(f.dist(b, inputs...).LogPDF(drawMany(b, f.dist(b), rows), true))
				machine := ad.Compile(ad.Lanes, inputs, append(ad.Gradient(total, inputs...), total)).NewMachine()
				for i, x := range free {
					copy(machine.Input(i), x.Broadcast(rows*ad.Lanes).Floats())
				}
				for b.Loop() {
					machine.Run()
				}
				b.ReportMetric(float64(b.Elapsed())/float64(b.N)/rows, "ns/row")
			})
		}
	}
}
