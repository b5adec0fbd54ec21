package main

import (
	"errors"
	"slices"
	"testing"

	"github.com/mcl-lang/mcl"
)

func TestEveryMethodHasAJob(t *testing.T) {
	var timed []string
	for _, c := range allCases() {
		timed = append(timed, names(c.at(small, "").jobs())...)
	}
	for command, methods := range map[string][]string{"fit": mcl.Optimisers(), "sample": mcl.Samplers()} {
		for _, method := range methods {
			if !slices.Contains(timed, command+" "+method) {
				t.Errorf("%s %s is not timed", command, method)
			}
		}
	}
}

func TestJobsRunOnTheirInputs(t *testing.T) {
	for _, name := range []string{"ordinal", "ising"} {
		in := must(find(allCases(), name)).at(small, t.TempDir())
		if err := in.writeInputs(t.Context()); err != nil {
			t.Fatal(err)
		}
		for _, j := range in.jobs() {
			if j.method == "rejection" { // rightly refused, in so many dimensions
				continue
			}
			if _, err := j.call(t.Context()); err != nil && !errors.Is(err, mcl.ErrUntrusted) {
				t.Errorf("%s, %s: %v", name, j, err)
			}
		}
	}
}

func TestGrowthSaysWhatStoppedAJob(t *testing.T) {
	took := func(seconds float64) cell { return cell{usage{cpuSeconds: seconds}, done} }
	for want, cells := range map[string][]cell{
		"2.5 / 120":   {took(0.4), took(1), took(123)},
		"10 / capped": {took(0.1), took(1), {outcome: capped}},
		"refused":     {{outcome: refused}, {outcome: refused}, {outcome: refused}},
	} {
		if got := entryText(&cells, growth); got != want {
			t.Errorf("got %q, want %q", got, want)
		}
	}
}
