package stdlib

import (
	"errors"
	"fmt"
	"math"
	"slices"
	"strings"
	"testing"

	"github.com/mcl-lang/mcl/ad"
)

// withParameters returns a function of the distribution, then its gradient by the free arguments.
func (f familyCase) withParameters(t *testing.T, of func(d *Dist) ad.Value) []float64 {
	_, free := f.free()
	var inputs []ad.Value
	var point [][]float64
	for _, x := range free {
		inputs, point = append(inputs, ad.Input()), append(point, x.Floats())
	}
	y := of(f.dist(t, inputs...))
	return slices.Concat(ad.Eval(inputs, point, append([]ad.Value{y}, ad.Gradient(y, inputs...)...)...)...)
}

func TestFamiliesAtTheEdges(t *testing.T) {
	inf := math.Inf(1)
	for _, c := range []struct {
		family   familyCase
		what     string
		x, want  float64
		gradient []float64
	}{
		// From closed forms.
		{"poisson 0", "logpdf", 0, 0, []float64{-1}},
		{"poisson 0", "logpdf", 1, -inf, nil},
		{"poisson log=-inf", "logpdf", 0, 0, []float64{0}},
		{"poisson 0", "quantile", 0.9, 0, nil},
		{"neg_binomial mean=0 phi=2", "logpdf", 0, 0, []float64{-1, 0}},
		{"neg_binomial mean=2 phi=inf", "logpdf", 1, math.Ln2 - 2, []float64{-0.5, 0}},
		{"neg_binomial mean=2 phi=inf", "logcdf", 0, -2, []float64{-1, 0}},
		{"neg_binomial mean=1e-20 phi=2", "logccdf", 0, -20 * math.Ln10, []float64{1e20, 1.25e-21}},
		{"bernoulli 0", "logpdf", 0, 0, []float64{-1}},
		{"bernoulli logit=800", "logpdf", 0, -800, []float64{-1}},
		{"bernoulli logit=800", "logcdf", 0, -800, []float64{-1}},
		{"binomial 7 1", "logpdf", 7, 0, []float64{7}},
		{"binomial 7 1", "logcdf", 6, -inf, nil},
		{"binomial 7 1", "quantile", 0.1, 7, nil},
		{"binomial 0 0.3", "logpdf", 0, 0, []float64{0}},
		{"geometric 1", "logpdf", 0, 0, []float64{1}},
		{"geometric 1", "quantile", 0.9, 0, nil},
		{"beta 1 4", "logpdf", 0, math.Log(4), []float64{-inf, 0.25}},
		{"beta 4 1", "logpdf", 1, math.Log(4), []float64{0.25, -inf}},
		{"beta 0.5 2", "logpdf", 0, inf, nil},
		{"gamma 1 4", "logpdf", 0, math.Log(4), []float64{-inf, 0.25}},
		{"gamma 2 4", "logpdf", 0, -inf, nil},
		{"gamma 2 4", "logccdf", 0, 0, []float64{0, 0}},
		{"weibull 1 4", "logpdf", 0, -math.Log(4), []float64{-inf, -0.25}},
		{"weibull 2 4", "logccdf", 0, 0, []float64{0, 0}},
		{"lognormal 0 1", "logpdf", 0, -inf, nil},
		{"lognormal 0 1", "logccdf", 0, 0, []float64{0, 0}},
		{"inv_gamma 2 1", "logccdf", 0, 0, []float64{0, 0}},
		{"normal 0 2", "logcdf", inf, 0, []float64{0, 0}},
		{"student_t inf 0 1", "logpdf", 2, -2 - logRootTwoPi, []float64{0, 2, 3}},
		{"cauchy 0 1", "logcdf", 0, -math.Ln2, []float64{-2 / math.Pi, 0}},
		{"laplace 0 1", "logccdf", 900, -900 - math.Ln2, []float64{1, 900}},
		{"gumbel 0 1", "logccdf", 900, -900, []float64{1, 900}},
		{"exponential 2", "logcdf", 1e-200, math.Log(2e-200), []float64{0.5}},
		{"pareto 2 3", "logccdf", 2e200, -600 * math.Ln10, []float64{1.5, -200 * math.Ln10}},
		{"uniform 0 1", "logccdf", 1e-20, -1e-20, nil},
		{"von_mises 0 0", "logpdf", 100, -2 * logRootTwoPi, []float64{0, math.Cos(100)}},
		// From mpmath, with 36 digits or more.
		{"normal 3 0.5", "logcdf", -50000000.0, -5.00000060000004e+15, []float64{-200000012, 2.00000024e+16}},
		{"normal 0 1", "logcdf", 30, -4.90671392714819e-198, []float64{-1.47364613e-196, -4.4209384e-195}},
		{"normal 0 1", "logccdf", 8.1, -35.8305028908015, []float64{8.2199519, 66.5816104}},
		{"logistic 0 1", "logcdf", -900, -900, []float64{-1, 900}},
		{"logistic 0 1", "logcdf", 40, -4.24835425529159e-18, []float64{-4.24835426e-18, -1.6993417e-16}},
		{"student_t 1e15 0 1", "logpdf", 2.5, -4.04393853320467, []float64{-6.390625e-30, 2.5, 5.25}},
		{"student_t 1e6 0 1", "logpdf", -40, -800.2804199924, []float64{-6.37838148e-07, -39.9361422, 1596.44569}},
		{"student_t 1e15 0 1", "logcdf", -40, -804.608442013113, []float64{-6.40799751e-25, -40.0249688, 1600.99875}},
		{
			"student_t 4 0 1", "logcdf", 0.0009, -0.692472408383811, []float64{
				1.02437426e-05, -0.749493712, -0.000674544341,
			},
		},
		{"student_t 0.3 0 1", "logccdf", 1e+40, -28.6822707634711, []float64{-92.7134015, 3e-41, 0.3}},
		{"skew_normal 0 1 5", "logcdf", -30, -11712.8147889945, []float64{-780.066658, 23401.9997, -4500.58456}},
		{"skew_normal 0 1 300", "logcdf", -0.01, -13.7993195054213, []float64{-1059.71145, 10.5971145, -0.0386566508}},
		{"skew_normal 0 1 0.2", "logccdf", 12, -74.7254000297071, []float64{12.0779002, 144.934803, 0.262225471}},
		{"skew_normal 0 1 5", "logpdf", -30, -11706.1554096195, []float64{-780.03333, 23399.9999, -4500.19998}},
		{"half_normal 2", "logcdf", 1e-200, -461.435957132014, []float64{-0.5}},
		{"half_normal 2", "logccdf", 10000.0, -12500008.7429846, []float64{12500000.5}},
		{"half_cauchy 2", "logccdf", 1e+200, -460.275454123539, []float64{0.5}},
		{"half_cauchy 2", "logccdf", 1e-09, -3.18309886234451e-10, []float64{1.59154943e-10}},
		{"gamma 1e-20 1.5", "logccdf", 0.7, -47.6518192772906, []float64{1e+20, -1.1556377}},
		{"gamma 7 1.5", "logcdf", 1e-300, -4841.1156008918, []float64{-692.385704, 4.66666667}},
		{"gamma 0.9 1.5", "logccdf", 1000000000.0, -1500000002.17925, []float64{21.8836579, -1e+09}},
		{"gamma 1e4 1.5", "logcdf", 6666, -0.698480807502974, []float64{-0.00802158232, 53.4736503}},
		{"gamma 1e15 1073741824", "logpdf", 931322.6, 2.23463238528943, []float64{2.72564225e-08, -0.0253845215}},
		{"inv_gamma 3 2", "logcdf", 1e-05, -199976.280991889, []float64{11.2832933, -99999}},
		{"inv_gamma 3 2", "logccdf", 1e+200, -1381.26337372398, []float64{-461.079989, 1.5}},
		{"weibull 5 2", "logcdf", 1e-200, -2306.05082889685, []float64{-461.210166, -2.5}},
		{"beta 3 40", "logcdf", 1e-200, -1372.20269412655, []float64{-458.023609, 0.0731997677}},
		{"beta 1e-12 40", "logccdf", 0.0001, -26.0294755399948, []float64{1e+12, -0.00508301822}},
		{"beta 2000 1e4", "logccdf", 0.17, -1.8107598963666, []float64{0.0306660381, -0.00620634429}},
		{"beta 0.5 1e4", "logccdf", 0.999, -69082.7298372502, []float64{11.17285, -6.90780528}},
		{"beta 2 1e15", "logpdf", 3e-15, 32.6373886835788, []float64{0.675827954, -1e-15}},
		{"beta 2 1e15", "logcdf", 3e-15, -0.222079459500087, []float64{-0.246519316, 5.59508833e-16}},
		{"beta 3e14 9e14", "logpdf", 0.25000001, 16.9585986387926, []float64{4.00000004e-08, -1.33333333e-08}},
		{"von_mises 0 1e4", "logcdf", -1.8, -12277.5185437578, []float64{-9738.24289, -1.2272521}},
		{"von_mises 0 30.1", "logccdf", 3.1, -62.5920240037916, []float64{24.4628516, -1.98295559}},
		{"von_mises 0 1e15", "logpdf", 3e-08, 15.9004496642507, []float64{30000000, 5e-17}},
		{"exp_mod_normal 0 1 1e-09", "logcdf", -30, -478.447919597578, []float64{-30.0664462, 902.993385, 1e+09}},
		{"exp_mod_normal 0 1 1e-09", "logcdf", 5, -19.11382791642, []float64{-0.19999994, 2.97143901e-07, 999999997}},
		{"exp_mod_normal 0 1 1e3", "logpdf", 2, -2.91693753454351, []float64{1.998998, 2.995994, -2.00199598e-06}},
		{"exp_mod_normal 0 1 2", "logccdf", 1000000.0, -1999998, []float64{2, 4, -999998}},
		{"inv_gaussian 2 5", "logccdf", 1000000000.0, -625000028.229115, []float64{625000000, -125000000}},
		{"inv_gaussian 2 5", "logcdf", 0.0001, -25003.1357629913, []float64{-1.2499375, -4999.60001}},
		{"inv_gaussian 1 1e12", "logcdf", 0.999999, -1.84102164505388, []float64{-1525134.51, -7.62568401e-13}},
		{"inv_gaussian 2 5", "logpdf", 3, -1.97047134332312, []float64{0.625, 0.0583333333}},
		{"half_student_t 3 2", "logccdf", 1e+100, -687.905215736929, []float64{-228.656242, 1.5}},
		{"loglogistic shape=3 scale=2", "logpdf", 1e+200, -1838.89002056489, []float64{-459.490538, 1.5}},
		{"frechet 3 2", "logccdf", 1e+200, -1379.47161425475, []float64{-459.823871, 1.5}},
		{"frechet 3 2", "logpdf", 1.5, -0.814176972455082, []float64{-0.0608976548, -2.05555556}},
		{"rayleigh 2", "logcdf", 1e-200, -923.113478739298, []float64{-1}},
		{"von_mises 0 19.9", "logpdf", 0.3, -0.318830751431138, []float64{5.88085211, -0.0192049767}},
		{"von_mises 0 20", "logpdf", 0.3, -0.320757712141499, []float64{5.91040413, -0.0193340188}},
		{"binomial 5 logit=30", "logpdf", 5, -4.67881148441987e-13, []float64{4.67881148e-13}},
		{"binomial 1e15 logit=0", "logpdf", 500000010000000.0, -17.6951795501001, []float64{10000000}},
		{"binomial 1e15 logit=-33", "logpdf", 3, -1.83431642959939, []float64{-1.65888615}},
		{"binomial 1000 logit=-100", "logccdf", 30, -2964.42161082576, []float64{31}},
		{"binomial 1000 logit=30", "logcdf", 30, -28967.8649196929, []float64{-970}},
		{"poisson log=-900", "logpdf", 3, -2701.79175946923, []float64{3}},
		{"poisson log=-900", "logpdf", 1000000.0, -912815518.384658, []float64{1000000}},
		{"poisson 1e15", "logpdf", 1000000010000000.0, -18.2383267354933, []float64{1e-08}},
		{"poisson log=-900", "logccdf", 3, -3603.17805383035, []float64{4}},
		{"poisson log=40", "logcdf", 1000, -2.35385266836986e+17, []float64{-2.35385267e+17}},
		{"neg_binomial mean=50 phi=1e16", "logpdf", 170, -91.5291513230018, []float64{2.4, -7.115e-29}},
		{"neg_binomial mean=50 phi=1e8", "logpdf", 0, -49.9999875000042, []float64{-0.9999995, -1.24999917e-13}},
		{"neg_binomial mean=50 phi=1e16", "logccdf", 170, -92.4162780817852, []float64{2.42814298, -7.28442894e-29}},
		{"neg_binomial mean=50 phi=1e-10", "logccdf", 41, -19.9063561721142, []float64{0.00088358968, 9.55820515e+09}},
		{"neg_binomial mean=1e12 phi=3", "logpdf", 2000000000000.0, -29.6420370693628, []float64{3e-12, -0.131024866}},
		{"neg_binomial log=900 phi=2", "logpdf", 3, -1797.22741127776, []float64{-2, -897.223519}},
		{"beta_binomial 20 3e15 1e15", "logpdf", 7, -8.77730995515636, []float64{-2.66666667e-15, 8e-15}},
		{"beta_binomial 20 2 1e9", "logccdf", 19, -369.085178070451, []float64{2.64535868, -1.99999998e-08}},
		{"beta_binomial 1e12 2 3", "logpdf", 300000000000.0, -27.0634371583463, []float64{-0.120639471, 0.226658389}},
		{"geometric 1e-20", "logcdf", 2000, -38.4502995252972, []float64{1e+20}},
		{"geometric 0.2", "logcdf", 2000, -1.21077646584336e-194, []float64{3.02845464e-191}},
	} {
		what := fmt.Sprintf("%s of %s at %v", c.what, c.family, c.x)
		of := func(d *Dist) ad.Value { return ask(t, c.what, d, c.x) }
		got := c.family.withParameters(t, of)
		checkNear(t, what, append(got[:1:1], of(c.family.dist(t)).Floats()...), []float64{c.want, c.want}, 1e-9)
		if c.gradient != nil {
			checkNear(t, "gradient of "+what, got[1:], c.gradient, 1e-6)
		}
	}
}

// Truncation draws far from the mean rely on this.
func TestQuantilesInFarTails(t *testing.T) {
	for _, f := range familyCases {
		d := f.dist(t)
		lo, hi := d.Support.Limits()
		for _, odds := range []float64{-900, -60, 60, 900} {
			what, x := "logcdf", ask(t, "quantile", d, num(odds).Sigmoid())
			if odds > 0 {
				what = "logccdf"
			}
			// The tail passes its target between x and a neighbour on either side.
			step := x.Abs().Scale(1e-11).Shift(1e-300)
			near := ad.Concat(x.Sub(step), x.Add(step))
			if x.Floats()[0] == math.Inf(1) || x.Floats()[0] == math.Inf(-1) {
				near = ad.Concat(x.Scale(0.5).Max(num(-1e300)).Min(num(1e300)), x)
			}
			tails := ask(t, what, d, near).Floats()
			if target := -math.Abs(odds); !(slices.Min(tails) <= target && target <= slices.Max(tails)) {
				t.Errorf("%s on [%v, %v]: the quantile at log odds %v is %v, where %s is %v",
					f, lo.Floats(), hi.Floats(), odds, x.Floats(), what, tails)
			}
		}
	}
}

func TestDrawsAtTheEdges(t *testing.T) {
	for _, f := range []familyCase{
		"gamma 0.01 1", "gamma 1e12 1", "inv_gamma 0.01 1", "beta 0.01 3", "beta 1e9 3e9", "student_t 0.02 0 1",
		"student_t inf 0 1",
		"skew_normal 0 1 1e6", "von_mises 0 1e12", "von_mises 0 0", "poisson 1e12", "poisson 0", "poisson 31",
		"binomial 1e12 0.3", "binomial 1e12 1e-11",
		"binomial 5 1", "binomial 0 0.5", "neg_binomial mean=5 phi=1e16", "neg_binomial mean=5 phi=0.001",
		"neg_binomial mean=0 phi=1",
		"beta_binomial 9 1e-4 1e-4", "geometric 1e-12", "geometric 1", "discrete_uniform 3 3",
		"bernoulli 0", "bernoulli 1",
		"inv_gaussian 1 1e-9", "inv_gaussian 1 1e12", "exp_mod_normal 0 1 1e-9", "exp_mod_normal 0 1 1e9",
		"half_student_t 0.05 1", "frechet 0.05 1",
	} {
		t.Run(string(f), func(t *testing.T) {
			d := f.dist(t)
			checkDrawsFollow(t, d)
			if total, _ := d.LogPDF(drawMany(t, d, 5000), false).Sum().Float(); math.IsInf(total, 0) ||
				math.IsNaN(total) {
				t.Errorf("the log density of its own draws is %v", total)
			}
		})
	}
}

// Whatever numbers parameters take, nothing panics or hangs, and outside their domain the density is zero.
func TestWildParameters(t *testing.T) {
	for _, f := range familyCases {
		positions, free := f.free()
		x, noise := ask(t, "quantile", f.dist(t), 0.4), uniformNoise(nil)
		for i := range free {
			input := ad.Input()
			d := f.dist(t, slices.Replace(slices.Clone(free), i, i+1, input)...)
			draw, _ := d.Draw(noise, nil)
			outputs := []ad.Value{ask(t, "logpdf", d, x), draw, ask(t, "logcdf", d, x), ask(t, "quantile", d, 0.3)}
			machine := ad.Compile(1, []ad.Value{input}, append(outputs, ad.Gradient(outputs[2], input)...)).NewMachine()
			for _, value := range []float64{
				math.NaN(), math.Inf(-1), -1e300, -1, 0, 5e-324, 1e-300, 1e300, math.Inf(1),
			} {
				machine.Input(0)[0] = value
				machine.Run()
				args := f.args()
				args[positions[i]].Array = num(value)
				_, err := Lookup(f.name()).Call(Env{}, args)
				if err != nil && math.Abs(value) <= 1 &&
					(machine.Output(0)[0] != math.Inf(-1) || !math.IsNaN(machine.Output(1)[0])) {
					t.Errorf("%s with argument %d at %v: log density %v, draw %v",
						f, i, value, machine.Output(0), machine.Output(1))
				}
			}
		}
	}
}

func checkRefused(t *testing.T, what any, err error, want string) {
	t.Helper()
	if err == nil || !strings.Contains(err.Error(), want) {
		t.Errorf("%v: got error %v, want %q", what, err, want)
	}
}

func TestBadArgumentsOfFamilies(t *testing.T) {
	for f, want := range map[familyCase]string{
		"normal 0 0":                  "the sd of normal must be above 0",
		"normal 0 inf":                "the sd of normal must be finite",
		"normal nan 1":                "the mean of normal must be finite",
		"bernoulli 1.5":               "between 0 and 1",
		"binomial 2.5 0.5":            "a whole number, 0 or more",
		"poisson log=inf":             "finite or -inf",
		"geometric 0":                 "above 0 and at most 1",
		"neg_binomial 4 2":            "neg_binomial(mean= | log=, phi=)",
		"uniform 3 1":                 "must be above its lo, but lo is 3 and hi is 1",
		"discrete_uniform 3 2":        "must be at least its lo",
		"beta 0.2 concentration=10":   "either a and b, or mean= and concentration=",
		"beta mean=1 concentration=2": "above 0 and below 1",
	} {
		_, err := Lookup(f.name()).Call(Env{}, f.args())
		if usage := new(Error); errors.As(err, &usage) {
			err = errors.New(usage.Message + usage.Help)
		}
		checkRefused(t, f, err, want)
	}
}

func TestImpossibleOutcomes(t *testing.T) {
	for _, c := range []struct {
		family familyCase
		x      float64
		want   string
	}{
		{"bernoulli 0.5", 2, "an outcome of bernoulli must be a whole number, between 0 and 1"},
		{"poisson 1", 1.5, "a whole number, 0 or more"},
		{"binomial 5 0.5", 6, "between 0 and 5"},
		{"lognormal 0 1", 0, "above 0"},
		{"normal 0 1", math.Inf(1), "finite"},
		{"beta 2 2", 1, "cannot lie on a bound"},
		{"gamma 2 2", 0, "cannot lie on a bound"},
		{"exponential 1", 0, ""},
		{"uniform 0 1", 7, ""},
		{"von_mises 0 1", 7, ""},
	} {
		_, free := c.family.free()
		for i := range free {
			free[i] = ad.Input()
		}
		err := c.family.dist(t, free...).CheckOutcome(ad.Vector(math.NaN(), c.x))
		if c.want != "" {
			checkRefused(t, c.family, err, c.want)
		} else if err != nil {
			t.Errorf("%s: %v", c.family, err)
		}
	}
}
