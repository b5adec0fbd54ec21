package stdlib

import (
	"errors"
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/mcl-lang/mcl/ad"
)

type (
	fs = []float64
	ms = [][]float64
)

// A use is a call of a function. Arguments written as an int or an Arg stay
// as they are, and the other arrays stand for parameters.
type use struct {
	name string
	args []any
}

func useOf(name string, args ...any) use { return use{name, args} }

func (u use) String() string { return u.name }

func (u use) isFree(i int) bool {
	switch u.args[i].(type) {
	case int, Arg:
		return false
	}
	return argOf(u.args[i]).Array.Valid()
}

func (u use) free() (values []ad.Value) {
	for i, arg := range u.args {
		if u.isFree(i) {
			values = append(values, argOf(arg).Array)
		}
	}
	return values
}

// at makes the call with other values for the free arguments.
func (u use) at(env Env, free ...ad.Value) (ad.Value, error) {
	args := slices.Clone(u.args)
	for i := range args {
		if u.isFree(i) {
			args[i], free = free[0], free[1:]
		}
	}
	result, err := tryCall(env, u.name, args...)
	return result.Array, err
}

// viaInputs evaluates f with the values as inputs of a program.
func viaInputs(values []ad.Value, f func(...ad.Value) (ad.Value, error)) ([]float64, error) {
	var inputs, args []ad.Value
	var numbers [][]float64
	for _, v := range values {
		input := ad.Input(v.Flat().Size())
		inputs, numbers, args = append(inputs, input), append(numbers, v.Floats()),
			append(args, input.Split(v.Loop(), v.Shape()...))
	}
	y, err := f(args...)
	if err != nil {
		return nil, err
	}
	return ad.Eval(inputs, numbers, y.In(loopOf(values...)))[0], nil
}

// callback makes a function value of arrays.
func callback(f func(x ...ad.Value) ad.Value) Value {
	return Value{Func: func(args ...Value) (Value, error) {
		arrays := make([]ad.Value, len(args))
		for i, arg := range args {
			arrays[i] = arg.Array
		}
		return Value{Array: f(arrays...)}, nil
	}}
}

var decay = callback(func(x ...ad.Value) ad.Value { return x[1].Mul(x[2]).Neg() })

// wavy fills an array with numbers that have no pattern to speak of.
func wavy(shape ...int) ad.Value {
	return tabulate(sizeOf(shape...), func(i int) float64 { return math.Sin(float64(i*i + 1)) }).Reshape(shape...)
}

// smoothUses calls every function at points where it has derivatives.
func smoothUses() (uses []use) {
	each := func(args []any, names ...string) {
		for _, name := range names {
			uses = append(uses, use{name, args})
		}
	}
	signed, table := fs{-2.3, -0.2, 0.4, 1.7, 0.9}, wavy(3, 4)
	each([]any{signed}, "abs", "sign", "floor", "ceil", "round", "cbrt", "gamma_fn", "lgamma", "digamma", "norm",
		"diag", "standardize")
	each([]any{append(fs{0, 9}, signed...)}, "exp", "expm1", "sin", "cos", "tan", "atan", "sinh", "cosh", "tanh",
		"sigmoid", "log_sigmoid", "softplus", "erf", "erfc", "Phi")
	each([]any{fs{0.1, 0.45, 0.8}}, "sqrt", "log", "log1p", "log2", "log10", "asin", "acos", "logit", "inv_Phi")
	each([]any{fs{7.5, 3.2}, fs{2.1, 0.7}}, "pow", "logsubexp", "lbeta", "lchoose", "dot", "outer", "concat", "columns")
	each([]any{fs{7.5, 3.2, 4}, fs{2.1, 0.7, -1}}, "cor")
	each([]any{signed, 0.6}, "atan2", "hypot", "logaddexp", "min", "max", "concat", "columns")
	for _, args := range [][]any{
		{signed}, {fs{0.3, 1}}, {table, byName("axis", 1)}, {wavy(2, 3, 2), byName("axis", 2)},
	} {
		each(args, "sum", "prod", "mean", "var", "sd", "min", "max", "argmax", "logsumexp", "median")
	}
	for _, x := range []any{signed, table, wavy(2, 7)} {
		each([]any{x}, "cumsum", "cumprod", "diff", "softmax", "log_softmax", "sort", "reverse", "len", "standardize")
	}
	for _, n := range []int{1, 3, 5, 13} {
		a := wavy(n, n).Add(diagonalMatrix(num(3).Broadcast(n)))
		each([]any{a}, "inverse", "logdet", "trace", "diag")
		each([]any{a, wavy(n)}, "solve")
		each([]any{a, wavy(n, 2)}, "solve")
		each([]any{argOf(a), wavy(n)}, "solve")
	}
	for _, x := range []any{signed, table, argOf(signed), fs{1, 2, 1}} {
		each([]any{x, 1.3, 2.1}, "cov_exp_quad", "cov_matern32", "cov_matern52")
		each([]any{x, 1.3, 2.1, 1.7}, "cov_periodic")
	}
	for _, exponent := range []float64{0, 1, 2, 3, -1, -4, 21} {
		each([]any{signed, argOf(exponent)}, "pow")
	}
	symmetric, knots := ms{{4, 1, 0.5}, {1, 3, -1}, {0.5, -1, -5}}, fs{-1, 0.1, 0.6, 1.5}
	orders, places := fs{0, 0.3, 2, -1.4, -2, 7.5, 3.2, 45}, fs{0.4, 1.5, 6, 2, 3, 9, 30, 41}
	cubic := callback(func(x ...ad.Value) ad.Value { return sine(x[0].Mul(x[1])).Mul(x[0].Sum()).Sum() })
	wave := callback(func(x ...ad.Value) ad.Value { return sine(x[0].Mul(x[1])) })
	kepler := callback(func(x ...ad.Value) ad.Value { return x[0].Sub(sine(x[0]).Scale(0.8)).Sub(x[1]) })
	circle := callback(func(x ...ad.Value) ad.Value {
		return ad.Concat(x[0].Square().Sum(), x[0].Part(0).Mul(x[0].Part(1))).Sub(x[1])
	})
	return append(uses,
		useOf("pow", fs{0.3, 2}, argOf(-2.5)), useOf("pow", argOf(fs{0, 3}), 1.5), useOf("pow", 2, fs{3, -0.4}),
		useOf("logsumexp", fs{1, 1}), useOf("logsumexp", fs{1, 1, 1}), useOf("prod", fs{0, 2, 3}),
		useOf("clamp", signed, -1.0, 1.0), useOf("where", argOf(fs{1, 0}), fs{1, 2}, 3.0),
		useOf("quantile", table, argOf(fs{0.1, 1}), byName("axis", 2)), useOf("missing", argOf(signed)),
		useOf("zeros", 2, 3), useOf("ones", 2), useOf("eye", 2), useOf("fill", 0.3, 2, 1), useOf("rows", signed, 2),
		useOf("linspace", 0.5, 2.0, 4), useOf("reshape", table, 2, 6), useOf("size", table, 2),
		useOf("bspline", argOf(signed), 4), useOf("smooth", argOf(signed), 4),
		useOf("design", 1, argOf(signed)), useOf("cross", argOf(wavy(3)), argOf(table)),
		useOf("columns", table, wavy(3)), useOf("concat", table, wavy(1, 4)), useOf("transpose", table),
		useOf("transpose", wavy(2, 3, 2)),
		useOf("cholesky", ms{{4, 1, 0.5}, {1, 3, -1}, {0.5, -1, 5}}),
		useOf("solve_lower", ms{{2, 0}, {1, -3}}, wavy(2, 3)),
		useOf("solve", ms{{0, 1, 2}, {1, 0, 3}, {4, -3, 8}}, wavy(3)),
		useOf("log1mexp", fs{-0.1, -3}), useOf("kron", table, wavy(2, 3)), useOf("matrix_exp", wavy(3, 3)),
		useOf("eigenvalues", argOf(ms{{2}})), useOf("eigenvalues", symmetric), useOf("eigenvectors", symmetric),
		useOf("argsort", table), useOf("convolve", signed, wavy(3)), useOf("convolve", wavy(12), wavy(9)),
		useOf("interp", signed, knots, wavy(4)), useOf("interp", signed, argOf(knots), argOf(wavy(4))),
		useOf("interp", argOf(table), argOf(knots), wavy(4)), useOf("interp", 0.3, argOf(knots), wavy(4)),
		useOf("bessel_j", orders, places), useOf("bessel_i", orders, places), useOf("bessel_k", orders, places),
		useOf("bessel_j", 1, append(fs{0}, signed...)), useOf("bessel_i", 1, append(fs{0}, signed...)),
		useOf("voigt", fs{0, 0.7, -3, 50, 1}, fs{1, 1, 0.5, 1, 0.01}, fs{0.2, 0.5, 0.01, 1, 2}),
		useOf("grad", cubic, signed, 0.7),
		useOf("integrate", wave, 0.2, signed, 0.7), useOf("integrate", wave, fs{1, -2}, 0.5, fs{0.7, 3}),
		useOf("integrate", cubic, 0.2, 1.5, fs{0.7, 3}),
		useOf("root", kepler, argOf(1.0), signed), useOf("root", circle, argOf(fs{1, 0.5}), fs{3, 1}),
		useOf("ode", decay, 2.0, argOf(fs{2, 0.5, 1}), 0.7, byName("jump_at", fs{1, 0}), byName("jump_by", fs{3, 1}),
			byName("rtol", 1e-12)),
		useOf("ode", decay, fs{1, 2}, argOf(fs{0.5, 1}), 0.7, byName("rtol", 1e-12), byName("atol", 1e-12)),
	)
}

func functionEntries() (all []Entry) {
	for _, g := range functionGroups() {
		for _, e := range g.entries() {
			all = append(all, *Lookup(e.Name))
		}
	}
	return all
}

func TestFunctionDerivatives(t *testing.T) {
	uses := smoothUses()
	for _, e := range functionEntries() {
		if !slices.ContainsFunc(uses, func(u use) bool { return u.name == e.Name }) {
			t.Errorf("no test calls %s", e.Name)
		}
	}
	for _, u := range uses {
		// Where two points meet, the third derivative of cov_matern32 jumps, which spoils a finite difference.
		if free := u.free(); len(free) == 0 || u.name == "cov_matern32" && slices.Equal(free[0].Floats(), fs{1, 2, 1}) {
			continue
		}
		t.Run(u.name, func(t *testing.T) {
			checkDerivatives(t, func(x ...ad.Value) ad.Value {
				if slices.Contains([]string{"cholesky", "solve_lower", "eigenvalues", "eigenvectors"}, u.name) {
					x = append([]ad.Value{assemble(diagonalOf(x[0]), belowDiagonal(x[0]), u.name != "solve_lower")},
						x[1:]...)
				}
				y, err := u.at(Env{}, x...)
				if err != nil {
					t.Fatal(err)
				}
				return y
			}, u.free()...)
		})
	}
}

// Each function must give in a loop what it gives iteration by iteration, on data
// and on parameters, whether all its arguments differ between iterations or only one.
func TestFunctionsInLoops(t *testing.T) {
	factors := fs{1, 1.03, 0.96}
	env := Env{Loop: (*ad.Loop)(nil).Nest(2).NestRagged([]int{1, 2})}
	for _, u := range smoothUses() {
		free := u.free()
		for varied := -1; varied < len(free); varied++ {
			scaled := func(factor ad.Value) []ad.Value {
				values := slices.Clone(free)
				for i := range values {
					if varied < 0 || i == varied {
						values[i] = values[i].Mul(factor)
					}
				}
				return values
			}
			var each []ad.Value
			for _, factor := range factors {
				y, err := u.at(Env{}, scaled(num(factor))...)
				if err != nil {
					t.Fatalf("%s: %v", u, err)
				}
				each = append(each, y)
			}
			want := ad.Concat(each...)
			looped := scaled(ad.Vector(factors...).Split(env.Loop))
			onData, err := u.at(env, looped...)
			// A function of whole arrays is traced afresh in each iteration.
			if slices.Contains([]string{"ode", "integrate", "root"}, u.name) && errors.Is(err, ErrVaries) {
				continue
			}
			if err != nil || !slices.Equal(onData.Shape(), each[0].Shape()) {
				t.Fatalf("%s in a loop: shape %v, error %v", u, onData.Shape(), err)
			}
			onParameters, err := viaInputs(append(looped, num(0).In(env.Loop)), func(x ...ad.Value) (ad.Value, error) {
				return u.at(env, x...)
			})
			if err != nil {
				t.Fatalf("%s in a loop: %v", u, err)
			}
			for _, got := range []fs{onData.In(env.Loop).Floats(), onParameters} {
				if !slices.EqualFunc(got, want.Floats(), func(g, w float64) bool {
					return math.Abs(g-w) <= 1e-11*(1+math.Abs(w))
				}) {
					t.Errorf("%s in a loop = %v, want %v", u, got, want.Floats())
				}
			}
		}
	}
}

// The functions that filters use must fit into a recurrence, which then needs no unrolling.
func TestFunctionsInRecurrences(t *testing.T) {
	const steps = 4
	call := func(name string, args ...any) ad.Value { return mustCall(t, name, args...).Array }
	spd := func(x ad.Value) ad.Value { return call("outer", x, x).Add(call("eye", 3)) }
	for name, next := range map[string]func(x ad.Value) ad.Value{
		"softmax":   func(x ad.Value) ad.Value { return call("softmax", call("cumsum", call("tanh", x))) },
		"logsumexp": func(x ad.Value) ad.Value { return call("logsumexp", spd(x), byName("axis", 1)) },
		"solve":     func(x ad.Value) ad.Value { return call("solve", spd(x), x).Add(call("logdet", spd(x))) },
		"cholesky":  func(x ad.Value) ad.Value { return call("solve_lower", call("cholesky", spd(x)), x) },
		"moments": func(x ad.Value) ad.Value {
			return call("standardize", x).Mul(call("norm", x)).Add(call("max", x))
		},
	} {
		start, loop := wavy(3), (*ad.Loop)(nil).Nest(steps)
		state := ad.Unknown(loop, 3)
		before := ad.Concat(start, state.Flat()).Part(0, 3*steps).Split(loop, 3)
		if !ad.Solve([]ad.Value{state}, []ad.Value{next(before)}) {
			t.Errorf("%s is not solved", name)
			continue
		}
		want := start
		for range steps {
			want = next(want)
		}
		checkNear(t, name, ad.Eval(nil, nil, ad.Settle(state)[0])[0][3*steps-3:], want.Floats(), 1e-11)
	}
}

// No arguments, however unfit, may cause a panic, and what is returned must run.
func TestFunctionsTakeAnyArguments(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	shapes := [][]int{
		{}, {}, {}, {0}, {1}, {2}, {3}, {0, 0}, {0, 2}, {2, 0}, {1, 1}, {2, 2}, {3, 2}, {5, 5}, {2, 2, 2}, {2, 0, 2},
	}
	numbers := fs{0, 1, 1, 2, 4, 0.5, -1, math.Inf(1), math.NaN()}
	for _, e := range functionEntries() {
		for range 400 {
			env := Env{SkipMissing: random.IntN(2) == 0}
			if n := random.IntN(8); n < 3 {
				env.Loop = env.Loop.Nest(n)
			}
			var args []Arg
			var inputs []ad.Value
			var values [][]float64
			for _, p := range e.Params {
				if p.Optional && random.IntN(2) == 0 {
					continue
				}
				shape, loop := shapes[random.IntN(len(shapes))], []*ad.Loop{nil, env.Loop}[random.IntN(2)]
				if p.kind == natural || p.kind == scalar {
					shape = nil
				}
				x := tabulate(loop.Len()*sizeOf(shape...), func(int) float64 {
					return numbers[random.IntN(len(numbers))]
				})
				if random.IntN(3) == 0 {
					values, x = append(values, x.Floats()), ad.Input(x.Size())
					inputs = append(inputs, x)
				}
				arg := byName(p.Name, x.Split(loop, shape...))
				if p.kind == function {
					arg.Value = callback(func(x ...ad.Value) ad.Value { return x[len(x)-1].Sum() })
				}
				args = append(args, arg)
			}
			func() {
				defer func() {
					if problem := recover(); problem != nil {
						t.Errorf("%s panics on %s: %v", e.Name, describeArgs(args), problem)
					}
				}()
				if y, err := e.Call(env, args); err == nil {
					ad.Eval(inputs, values, append(ad.Gradient(y.Array, inputs...), y.Array)...)
					checkAxes(t, &e, args, y)
				}
			}()
		}
	}
}

func describeArgs(args []Arg) (text string) {
	for _, arg := range args {
		if x := arg.Array; x.Valid() {
			text += fmt.Sprintf("%s = %d × %v %v; ", arg.Name, x.Loop().Len(), x.Shape(), x.Floats())
		}
	}
	return text
}

func BenchmarkMillionRows(b *testing.B) {
	x, table := wavy(1_000_000), wavy(1_000_000, 4)
	for _, u := range []use{
		useOf("columns", x, x, x, x), useOf("transpose", table), useOf("mean", x), useOf("sd", x), useOf("max", x),
		useOf("median", x),
		useOf("standardize", x), useOf("standardize", table), useOf("mean", table, byName("axis", 2)),
		useOf("bspline", x, 8), useOf("cumsum", x), useOf("smooth", x, 10), useOf("design", 1, x, table),
	} {
		b.Run(u.name, func(b *testing.B) {
			b.ReportAllocs()
			for b.Loop() {
				if _, err := tryCall(Env{SkipMissing: true}, u.name, u.args...); err != nil {
					b.Fatal(err)
				}
			}
		})
	}
}
