package plot

import (
	"fmt"
	"math"
	"math/rand/v2"
	"reflect"
	"slices"
	"testing"

	"gonum.org/v1/gonum/floats"

	"github.com/mcl-lang/mcl"
	"github.com/mcl-lang/mcl/posterior"
)

// simulated has n observations and 200 replicates, all drawn alike.
func simulated(n int, kind mcl.OutcomeKind, draw func(i int) float64) (mcl.Outcome, *posterior.Draws) {
	outcome := mcl.Outcome{Name: "y", Kind: kind}
	var names []string
	for i := range n {
		names = append(names, fmt.Sprintf("y[%d]", i+1))
		y := mcl.Observation{Name: names[i], Value: draw(i), Lo: math.NaN(), Hi: math.NaN()}
		outcome.Observations = append(outcome.Observations, y)
	}
	return outcome, drawsOf(names, 1, 200, draw)
}

// partsIn returns the parts of all the marks of one style in a figure's first panel.
func partsIn(f *Figure, st style) (parts [][]xy) {
	for _, m := range f.panels[0].marks {
		if m.style == st {
			parts = append(parts, m.parts...)
		}
	}
	return parts
}

func TestShareAbove(t *testing.T) {
	times := []float64{1, 2, 3, 4}
	for name, c := range map[string]struct {
		kind mcl.OutcomeKind
		set  []mcl.Observation
		want []float64
	}{
		// 1 of 4 at risk, then 1 of 2, then 1 of 1.
		"right": {set: []mcl.Observation{{Value: 1}, {Value: 2, AtLeast: true}, {Value: 3}, {Value: 4}},
			want: []float64{0.75, 0.75, 0.375, 0}},
		// The same, seen from the other end.
		"left": {set: []mcl.Observation{{Value: 4}, {Value: 3, AtMost: true}, {Value: 2}, {Value: 1}},
			want: []float64{0.625, 0.25, 0.25, 0}},
		// The likelihood is p1 p2 p4 (p1 + p2) (p2 + p4), whose maximum has p2 = 1/√5, and p1 = p4.
		"both": {
			set: []mcl.Observation{
				{Value: 1}, {Value: 2}, {Value: 4}, {Value: 3, AtMost: true}, {Value: 1, AtLeast: true},
			},
			want: []float64{0.5 + 0.5/math.Sqrt(5), 0.5 - 0.5/math.Sqrt(5), 0.5 - 0.5/math.Sqrt(5), 0},
		},
		// A count of at least 2 may be 2, so it is not at risk there.
		"counts": {kind: mcl.Discrete, set: []mcl.Observation{{Value: 2}, {Value: 2, AtLeast: true}, {Value: 3}},
			want: []float64{1, 0.5, 0, 0}},
	} {
		got := check{Outcome: mcl.Outcome{Kind: c.kind}}.shareAbove(times, c.set)
		if !floats.EqualApprox(got, c.want, 1e-6) {
			t.Errorf("%s: got %v, want %v", name, got, c.want)
		}
	}
}

// heightAt returns that of a line of steps.
func heightAt(steps []xy, x float64) float64 {
	return steps[slices.IndexFunc(steps, func(at xy) bool { return at.x > x })].y
}

func TestATrueSurvivalModelLooksFitted(t *testing.T) {
	for _, side := range []string{"right", "left", "limit"} {
		rng := rand.New(rand.NewPCG(1, 2))
		outcome, replicated := simulated(3000, mcl.Continuous, func(int) float64 { return rng.ExpFloat64() })
		outcome.Censored = true
		for i := range outcome.Observations {
			y, at := &outcome.Observations[i], 2*rng.Float64()
			if side == "left" {
				y.AtMost, y.Value = y.Value < at, max(y.Value, at)
				continue
			}
			if side == "limit" {
				y.Hi = at
			}
			y.AtLeast, y.Value = y.Value > at, min(y.Value, at)
		}
		f, err := Options{}.Check(outcome, replicated)
		if err != nil {
			t.Fatal(err)
		}
		observed, replicate := overlayLegend()
		for _, x := range []float64{0.5, 1, 1.5} {
			var heights []float64
			for _, curve := range partsIn(f, replicate.style) {
				heights = append(heights, heightAt(curve, x))
			}
			data, middle := heightAt(partsIn(f, observed.style)[0], x), newSample(heights).quantile(0.5)
			if math.Abs(data-math.Exp(-x)) > 0.04 || math.Abs(middle-math.Exp(-x)) > 0.015 {
				t.Errorf("%s: at %g the data has %g and the replicates %g, want %g",
					side, x, data, middle, math.Exp(-x))
			}
		}
	}
}

func TestCalibrationShowsOverconfidence(t *testing.T) {
	rng := rand.New(rand.NewPCG(1, 2))
	const n = 5000
	event := func(chance float64) float64 { return math.Floor(chance + rng.Float64()) }
	outcome, replicated := simulated(n, mcl.Binary, func(i int) float64 { return event(float64(i) / n) })
	for i := range outcome.Observations {
		outcome.Observations[i].Value = event(0.25 + float64(i)/n/2)
	}
	f, err := Options{}.Check(outcome, replicated)
	if err != nil {
		t.Fatal(err)
	}
	points := partsIn(f, dots.style(black, 2.5))[0]
	if len(points) < 8 || slices.ContainsFunc(points, func(at xy) bool { return math.Abs(at.y-0.25-at.x/2) > 0.06 }) {
		t.Errorf("the points %v are not on 1/4 + x/2", points)
	}
}

func TestAWeightCountsAsRepetition(t *testing.T) {
	outcome, replicated := simulated(4, mcl.Discrete, func(i int) float64 { return float64(i % 2) })
	outcome.Observations[2].AtLeast = true
	weighted, repeated := outcome, outcome
	weighted.Weights = []float64{3, 1, 2, 0}
	repeated.Observations = nil
	for _, i := range []int{0, 0, 0, 1, 2, 2} {
		repeated.Observations = append(repeated.Observations, outcome.Observations[i])
	}
	for _, form := range []mcl.Outcome{{Kind: mcl.Discrete}, {Kind: mcl.Binary}, {Censored: true}} {
		weighted.Kind, weighted.Censored = form.Kind, form.Censored
		repeated.Kind, repeated.Censored = form.Kind, form.Censored
		a, errA := Options{}.Check(weighted, replicated)
		b, errB := Options{}.Check(repeated, replicated)
		if errA != nil || errB != nil {
			t.Fatal(errA, errB)
		}
		data := a.legend[0].style
		if got, want := partsIn(a, data), partsIn(b, data); got == nil || !reflect.DeepEqual(got, want) {
			t.Errorf("%+v: got %v, want %v", form, got, want)
		}
	}
	if got := newWeightedSample([]float64{2.5, 0.5}, []float64{3, 1}).shares([]float64{0, 1, 3}); got[0] != 0.25 {
		t.Errorf("the shares are %v", got)
	}
}
