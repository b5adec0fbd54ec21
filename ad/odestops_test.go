package ad

import (
	"errors"
	"math"
	"testing"
)

func modulo(t Value, period float64) Value { return t.Sub(t.Div(Scalar(period)).Floor().Scale(period)) }

// wave returns sin(x + phase).
func wave(phase float64) *Func {
	return &Func{
		Eval:    func(x, _, _ float64) float64 { return math.Sin(x + phase) },
		Partial: func(_ int, x []Value, _ Value) Value { return wave(phase + math.Pi/2).Apply(x[0]) },
	}
}

// Each pulse is centred or starts at the time c, and is far shorter than a step would be.
func TestNoPulseIsSteppedOver(t *testing.T) {
	many := make([]float64, 200)
	for i := range many {
		many[i] = 4 * float64(i)
	}
	window := func(since Value) Value { return Scalar(0).Less(since).Mul(since.Less(Scalar(0.001))) }
	for name, p := range map[string]struct {
		pulse func(t, c Value) Value
		area  float64
	}{
		"window":   {func(t, c Value) Value { return c.Less(t).Mul(t.Less(c.Shift(0.001))) }, 0.001},
		"many":     {func(t, c Value) Value { return window(t.Sub(c).Sub(Vector(many...))).Sum() }, 0.2},
		"daily":    {func(t, c Value) Value { return modulo(t.Sub(c), 24).Less(Scalar(0.001)) }, 0.042},
		"distance": {func(t, c Value) Value { return t.Sub(c).Abs().Less(Scalar(0.001)) }, 0.002},
		"parabola": {func(t, c Value) Value {
			return t.Square().Shift(0.25).Less(t.Mul(c).Scale(2).Sub(c.Square()).Shift(0.26))
		}, 0.2},
		"triangle": {func(t, c Value) Value { return t.Sub(c).Abs().Scale(-1000).Shift(1).Max(Scalar(0)) }, 0.001},
		"bell":     {func(t, c Value) Value { return t.Sub(c).Scale(100).Square().Neg().Exp() }, math.SqrtPi / 100},
		"smoothed": {func(t, c Value) Value {
			return t.Sub(c).Scale(500).Sigmoid().Sub(t.Sub(c).Shift(-0.5).Scale(500).Sigmoid())
		}, 0.5},
		"crests": {func(t, c Value) Value {
			return Scalar(math.Cos(0.001)).Less(wave(0).Apply(t.Sub(c).Scale(math.Pi)))
		}, 500 * 0.002 / math.Pi},
	} {
		const c = 12.3
		moving := Input()
		for kind, centre := range map[string]Value{"fixed": Scalar(c), "moving": moving} {
			path := pathOf(func(t, _ Value) Value { return p.pulse(t, centre) }, Vector(0), []float64{1, 1000}, 1e-6, 0)
			wantSolution(t, kind+" "+name, 1e-4, Eval([]Value{moving}, [][]float64{{c}}, path)[0][1:], p.area)
		}
	}
}

func TestSmoothPulsesRecurBetweenManyOutputs(t *testing.T) {
	times := make([]float64, 50)
	for i := range times {
		times[i] = 6 * float64(i+1)
	}
	path := pathOf(func(t, _ Value) Value {
		return wave(0).Apply(t.Scale(math.Pi)).Shift(-math.Cos(0.02)).Scale(1e6).Sigmoid()
	}, Vector(0), times, 1e-6, 0)
	wantSolution(t, "the area", 1e-3, path.Floats()[49:], 150*0.04/math.Pi)
}

func TestEachLaneHasItsOwnStops(t *testing.T) {
	length := Input()
	path := pathOf(func(t, _ Value) Value { return modulo(t, 10).Less(length) }, Vector(0), []float64{100}, 1e-6, 0)
	m := Compile(Lanes, []Value{length}, []Value{path}).NewMachine()
	var want []float64
	for l := range Lanes {
		m.Input(0)[l] = 0.001 * float64(l)
		want = append(want, 0.01*float64(l))
	}
	m.Run()
	wantSolution(t, "the areas", 1e-9, m.Output(0), want...)
}

func TestASlopeThatNeverStopsJumpingIsRefused(t *testing.T) {
	ticking := func(t, _ Value) (Value, error) { return t.Scale(1e9).Floor(), nil }
	if _, err := ODE(ticking, Vector(0), []float64{1}, ODEOptions{Relative: 1e-6}); !errors.Is(err, ErrTooManyStops) {
		t.Errorf("the error is %v", err)
	}
}

// The logistic curve from a tiny share, and a decay over nine decades, in any units.
func TestAccuracyDoesNotDependOnUnits(t *testing.T) {
	const start, end = 1e-8, 30.0
	for _, unit := range []float64{1e-15, 1, 1e12} {
		rate := Input()
		path := pathOf(func(_, y Value) Value {
			share := y.Part(0).Scale(1 / unit)
			return Concat(rate.Mul(y.Part(0)).Mul(share.Neg().Shift(1)), rate.Mul(y.Part(1)).Neg())
		}, Vector(start*unit, 1e-6*unit), []float64{end}, 1e-6, 0)
		slopes := Concat(Gradient(path.Part(0), rate)[0], Gradient(path.Part(1), rate)[0])
		got := Eval([]Value{rate}, [][]float64{{0.6}}, Concat(path, slopes).Scale(1/unit))[0]
		share, left := 1/(1+(1/start-1)*math.Exp(-0.6*end)), 1e-6*math.Exp(-0.6*end)
		wantSolution(t, "states and gradients", 1e-4, got, share, left, end*share*(1-share), -end*left)
	}
}

func TestStatesThatLeaveOrMeetZero(t *testing.T) {
	// The last of a chain of compartments starts as t to a high power, and follows Poisson's law.
	const n = 20
	rate := Input()
	chain := pathOf(func(_, y Value) Value {
		flows := y.Mul(rate)
		return Concat(Scalar(0), flows.Part(0, n-1)).Sub(flows)
	}, Concat(Scalar(1), Scalar(0).Broadcast(n-1)), []float64{10}, 1e-6, 0).Part(n - 1)
	got := Eval([]Value{rate}, [][]float64{{1.5}}, Concat(chain, Gradient(chain, rate)[0]))[0]
	last := math.Pow(15, n-1) * math.Exp(-15) / math.Gamma(n)
	wantSolution(t, "the chain", 1e-4, got, last, last*((n-1)/1.5-10))

	// One tank drains at a fixed rate until it is empty, and the other starts to fill once the first is half empty.
	tanks := pathOf(func(_, y Value) Value {
		return Concat(Scalar(0).Less(y.Part(0)).Neg(), y.Part(0).Less(Scalar(0.5)))
	}, Vector(1, 0), []float64{3}, 1e-6, 0).Floats()
	wantSolution(t, "the tanks", 1e-3, []float64{tanks[0] + 1, tanks[1]}, 1, 2.5)
}
