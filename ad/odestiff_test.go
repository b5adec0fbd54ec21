package ad

import (
	"math"
	"slices"
	"testing"
)

func pathOf(f func(t, y Value) Value, y0 Value, times []float64, relative, absolute float64) Value {
	path, _ := ODE(func(t, y Value) (Value, error) { return f(t, y), nil }, y0, times,
		ODEOptions{Relative: relative, Absolute: absolute})
	return path
}

// robertson is the classic stiff reaction, with the logarithms of its three rates as parameters.
func robertson(logRates Value, times []float64, relative, absolute float64) Value {
	k := logRates.Exp()
	return pathOf(func(_, y Value) Value {
		a, b, c := k.Part(0).Mul(y.Part(0)), k.Part(1).Mul(y.Part(1).Square()), k.Part(2).Mul(y.Part(1)).Mul(y.Part(2))
		return Concat(c.Sub(a), a.Sub(b).Sub(c), b)
	}, Vector(1, 0, 0), times, relative, absolute)
}

func robertsonRates() []float64 { return []float64{math.Log(0.04), math.Log(3e7), math.Log(1e4)} }

func wantSolution(t *testing.T, what string, relative float64, got []float64, want ...float64) {
	t.Helper()
	if !slices.EqualFunc(got, want, func(a, b float64) bool { return math.Abs(a-b) <= relative*math.Abs(b) }) {
		t.Errorf("%s = %v, want %v", what, got, want)
	}
}

// The expected values are from SciPy's Radau at rtol 1e-10, with the sensitivity equations written out.
func TestRobertson(t *testing.T) {
	states := []float64{
		0.9851721139, 3.386395379e-05, 0.01479402219,
		0.7158270687, 9.185534765e-06, 0.2841637457,
		0.004938274521, 1.984994088e-08, 0.9950617056,
	}
	gradients := [][]float64{
		{-0.01423810264, -0.0004749529907, 0.0009542381428},
		{-0.1699023509, -0.06865065267, 0.1373080797},
		{-0.009453349316, -0.004725145361, 0.00945027194},
	}
	for _, c := range []struct{ relative, absolute, within float64 }{
		{1e-6, 1e-6, 2e-3}, {1e-6, 0, 1e-4}, {1e-9, 1e-14, 1e-7},
	} {
		k := Input(3)
		path := robertson(k, []float64{0.4, 40, 4e5}, c.relative, c.absolute)
		eval := func(x Value) []float64 { return Eval([]Value{k}, [][]float64{robertsonRates()}, x)[0] }
		wantSolution(t, "states", c.within, eval(path), states...)
		for i, want := range gradients {
			wantSolution(t, "gradient", c.within, eval(Gradient(path.Part(3*i), k)[0]), want...)
		}
	}
	// In the long run y₁ tends to k₃² / (k₁² k₂ t).
	late := robertson(Vector(robertsonRates()...), []float64{1e11}, 1e-8, 1e-16)
	wantSolution(t, "late state", 1e-4, late.Floats()[:1], 1e8/(0.04*0.04*3e7*1e11))
}

func TestVanDerPolTurnsStiffAndBack(t *testing.T) {
	path := pathOf(func(_, y Value) Value {
		x, v := y.Part(0), y.Part(1)
		return Concat(v, x.Square().Neg().Shift(1).Mul(v).Scale(1000).Sub(x))
	}, Vector(2, 0), []float64{2000}, 1e-7, 1e-9)
	wantSolution(t, "state", 1e-5, path.Floats(), 1.7061677321704125, -0.0008928097010248956) // from SciPy's Radau
}

// y' = -1e7 (y - g) + g' has the solution g, here t + exp(a t), which depends on time and has second derivatives.
func TestStiffSecondDerivative(t *testing.T) {
	a := Input()
	end := pathOf(func(t, y Value) Value {
		growth := a.Mul(t).Exp()
		return y.Sub(growth).Sub(t).Scale(-1e7).Add(a.Mul(growth).Shift(1))
	}, Vector(1), []float64{2}, 1e-7, 1e-7).Sum()
	first := Gradient(end, a)[0]
	got := Eval([]Value{a}, [][]float64{{0.5}}, Concat(end, first, Gradient(first, a)[0]))[0]
	wantSolution(t, "value and derivatives", 1e-6, got, 2+math.E, 2*math.E, 4*math.E)
}

func TestDoseAtAnOutputTime(t *testing.T) {
	const from, to, end = 0.1 + 0.2, 0.7, 0.9
	for name, before := range map[string]func(a, b Value) Value{"<": Value.Less, "<=": Value.LessEqual} {
		for _, rate := range []float64{2, 1e8} {
			k := Input()
			path := pathOf(func(t, y Value) Value {
				infusion := before(Scalar(0.3), t).Mul(before(t, Scalar(to)))
				return Concat(infusion.Sub(y.Part(0)), k.Mul(infusion.Sub(y.Part(1))))
			}, Vector(0, 0), []float64{from, to, end}, 1e-6, 1e-6)
			got, peak := Eval([]Value{k}, [][]float64{{rate}}, path)[0], -math.Expm1(from-to)
			wantSolution(t, name, 1e-5, got[:5], 0, 0, peak, -math.Expm1(rate*(from-to)), peak*math.Exp(to-end))
		}
	}
}

func TestLanesChooseTheirMethodsAlone(t *testing.T) {
	k := Input(3)
	path := robertson(k, []float64{1, 100}, 1e-6, 1e-8)
	output := Concat(path, Gradient(path.Part(3), k)[0])
	m, points := Compile(Lanes, []Value{k}, []Value{output}).NewMachine(), [Lanes][]float64{}
	for l := range points {
		points[l] = []float64{-3, 3 * float64(l-1), 1.5 * float64(l)}
	}
	points[3][1] = math.NaN()
	run := func(pointOf func(lane int) []float64) []float64 {
		for i := range m.Input(0) {
			m.Input(0)[i] = pointOf(i % Lanes)[i/Lanes]
		}
		m.Run()
		return slices.Clone(m.Output(0))
	}
	mixed := run(func(l int) []float64 { return points[l] })
	for l, point := range points {
		alone := run(func(int) []float64 { return point })
		for i := l; i < len(mixed); i += Lanes {
			if failed := math.IsNaN(mixed[i]); failed != (l == 3) || !failed && mixed[i] != alone[i] {
				t.Errorf("lane %d gives %v among others and %v alone", l, mixed[i], alone[i])
			}
		}
	}
}

func BenchmarkODEGradient(b *testing.B) {
	k, years := Input(3), make([]float64, 20)
	for i := range years {
		years[i] = float64(i + 1)
	}
	predation := pathOf(func(_, y Value) Value {
		meetings := k.Part(1).Mul(y.Part(0)).Mul(y.Part(1))
		return Concat(k.Part(0).Mul(y.Part(0)).Sub(meetings), meetings.Sub(k.Part(2).Mul(y.Part(1))))
	}, Vector(30, 4), years, 1e-6, 0)
	for _, c := range []struct {
		name  string
		path  Value
		point []float64
	}{
		{"smooth", predation, []float64{0.55, 0.028, 0.8}},
		{"stiff", robertson(k, years, 1e-6, 0), robertsonRates()},
		{"hopeless/explodes", predation, []float64{1e3, -1, 1}},
		{"hopeless/oscillates", predation, []float64{1e6, 1e5, 1e6}},
		{"hopeless/NaN", predation, []float64{math.NaN(), 1, 1}},
	} {
		m := Compile(Lanes, []Value{k}, Gradient(c.path, k)).NewMachine()
		for i := range m.Input(0) {
			m.Input(0)[i] = c.point[i/Lanes]
		}
		b.Run(c.name, func(b *testing.B) {
			b.ReportAllocs()
			for b.Loop() {
				m.Run()
			}
		})
	}
}

// A dose that is absorbed at once leaves a fast state of almost nothing beside a slow one of ordinary size.
func TestAStateThatHasDecayedStillShowsStiffness(t *testing.T) {
	const fast, slow, end = 3000.0, 0.1, 12.0
	slopes := 0
	counted := &Func{
		Eval:    func(x, _, _ float64) float64 { slopes++; return x },
		Partial: func(int, []Value, Value) Value { return Scalar(1) },
	}
	path := pathOf(func(_, y Value) Value {
		absorbed := y.Part(0).Scale(fast)
		return Concat(absorbed.Neg(), absorbed.Sub(counted.Apply(y.Part(1)).Scale(slow)))
	}, Vector(100, 0), []float64{end}, 1e-6, 0)
	wantSolution(t, "level", 1e-5, path.Floats()[1:], 100*fast/(fast-slow)*math.Exp(-slow*end))
	// Explicit steps would be held to 3.3 / fast, at six slopes each.
	if explicit := end * fast / 3.3 * 6; float64(slopes/Lanes) > explicit/10 {
		t.Errorf("%d slopes were taken, where explicit steps alone take %.0f", slopes/Lanes, explicit)
	}
}

// y' = -a b y has the solution y₀ exp(-a b t), whose derivatives of any order the graph also gives in closed form.
func TestThirdDerivativesShareTheirStates(t *testing.T) {
	x := Input(3)
	rate := func(t float64) Value { return x.Part(1).Mul(x.Part(2)).Scale(-t) }
	solved := pathOf(func(_, y Value) Value { return y.Mul(x.Part(1)).Mul(x.Part(2)).Neg() },
		x.Part(0, 1), []float64{1.5}, 1e-10, 0).Sum()
	exact := x.Part(0).Mul(rate(1.5).Exp())
	for order := range 3 {
		weights := Vector(1, float64(order)-0.5, 2)
		solved, exact = Gradient(solved, x)[0].Mul(weights), Gradient(exact, x)[0].Mul(weights)
		got := Eval([]Value{x}, [][]float64{{2, 0.7, 1.3}}, solved, exact)
		wantSolution(t, "derivatives", 1e-7, got[0], got[1]...)
	}
	widest := 0
	for _, n := range order(solved.node) {
		if n.kind == ode {
			widest = max(widest, n.system.y.size)
		}
	}
	if widest != 20 { // the monomials in three variables, up to the third degree
		t.Errorf("the widest system has %d states, want 20", widest)
	}
}
