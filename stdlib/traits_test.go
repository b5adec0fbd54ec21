package stdlib

import (
	"math"
	"testing"

	"gonum.org/v1/gonum/integrate/quad"

	"github.com/mcl-lang/mcl/ad"
)

// checkAxes holds what a call says of its axes against the shapes themselves.
func checkAxes(t *testing.T, e *Entry, args []Arg, result Result) {
	t.Helper()
	if len(result.Axes) != len(result.Shape()) {
		t.Errorf("%s describes %d axes of the shape %v, for %s",
			e.Name, len(result.Axes), result.Shape(), describeArgs(args))
		return
	}
	for i, axis := range result.Axes {
		for _, from := range axis.From {
			length := given{Value: args[from.Arg].Value}.int()
			if from.Axis != AsSize {
				length = args[from.Arg].Shape()[from.Axis]
			}
			if axis.Kept && length != result.Shape()[i] {
				t.Errorf("%s keeps an axis of %d as one of %d, for %s",
					e.Name, length, result.Shape()[i], describeArgs(args))
			}
		}
	}
}

func TestEveryEntryHasARuleForAxes(t *testing.T) {
	for _, e := range Entries() {
		if e.Axes == noRule || (e.Axes == Builds) != (e.layout != nil) {
			t.Errorf("%s does not say what it does to axes", e.Name)
		}
	}
}

func TestInversesUndoTheirFunctions(t *testing.T) {
	x := []float64{1e-9, 0.3, 0.9}
	for _, e := range Entries() {
		if e.Inverse != nil {
			checkNear(t, e.Name, e.Inverse(mustCall(t, e.Name, x).Array).Floats(), x, 1e-6)
		}
	}
}

// A prior on a form must hold as much probability at one value of its arguments as at another.
func TestRestrictedPriorsKeepTheirTotal(t *testing.T) {
	a := ad.Input()
	positiveOrdered, _ := Type("positive_ordered")
	for name, c := range map[string]struct {
		d   Value
		set Constraint
	}{
		"one scale": {mustCall(t, "normal", 0, a), Constraint{Form: SumToZero}},
		"two scales": {
			mustCall(t, "normal", ad.Concat(a, num(0.2)), ad.Concat(num(0.7), a)), Constraint{Form: SumToZero},
		},
		"laplace": {mustCall(t, "laplace", 0, a), Constraint{Form: SumToZero}},
		"covariance": {
			mustCall(t, "mvnormal", ad.Concat(a, num(1)), ad.Concat(a, num(0.3), num(0.3), num(1)).Reshape(2, 2)),
			Constraint{Form: SumToZero},
		},
		"ordered":       {mustCall(t, "normal", a, a), Constraint{Form: Ordered}},
		"above a bound": {mustCall(t, "normal", a, 1), positiveOrdered},
	} {
		set, d, _, err := Restrict(c.d.Dist, c.set)
		if err != nil || d.Unnormalised {
			t.Fatalf("%s: %v", name, err)
		}
		free := ad.Input(set.FreeSize([]int{2}))
		x, logJacobian := set.Constrain(free, []int{2})
		density := ad.Concat(d.LogPDF(x, true), logJacobian).Sum().Exp()
		m := ad.Compile(1, []ad.Value{a, free}, []ad.Value{density}).NewMachine()
		var integral func(axis int) float64
		integral = func(axis int) float64 {
			if axis == free.Size() {
				m.Run()
				return m.Output(0)[0]
			}
			along := func(u float64) float64 {
				m.Input(1)[axis] = u
				return integral(axis + 1)
			}
			return quad.Fixed(along, -20, 0, 120, nil, 0) + quad.Fixed(along, 0, 20, 120, nil, 0)
		}
		var totals [2]float64
		for i, value := range []float64{0.6, 1.5} {
			m.Input(0)[0] = value
			totals[i] = integral(0)
		}
		if !(math.Abs(totals[0]/totals[1]-1) < 1e-4) {
			t.Errorf("%s: the totals are %v", name, totals)
		}
	}
}

func TestRestrictedPriorsWithoutAClosedFormSaySo(t *testing.T) {
	a := ad.Input()
	for _, c := range []struct {
		d    Value
		form Form
		want bool
	}{
		{mustCall(t, "normal", ad.Concat(a, num(0)), 1), Ordered, true},
		{mustCall(t, "normal", []float64{1, 0}, 1), Ordered, false},
		{mustCall(t, "student_t", a, 0, 1), SumToZero, true},
		{mustCall(t, "laplace", a, 1), SumToZero, true},
		{mustCall(t, "gamma", a, 1), Simplex, true},
		{mustCall(t, "gamma", 2, 1), Simplex, false},
		{mustCall(t, "normal", a, 1), UnitVector, true},
	} {
		_, d, _, err := Restrict(c.d.Dist, Constraint{Form: c.form})
		if err != nil || d.Unnormalised != c.want {
			t.Errorf("%s on %s: %v", c.d.Dist.Name, c.form, err)
		}
	}
}
