package main

import (
	"slices"
	"strings"
	"testing"

	"github.com/mcl-lang/mcl/internal/quadrature"
)

func trialOf(family string, seed uint64, before, after quadrature.Result) trial {
	return trial{family: family, seed: seed, runs: []run{{before, "before", 1}, {after, "after", 2}}}
}

var (
	right     = quadrature.Result{Outcome: quadrature.Right}
	wrong     = quadrature.Result{Outcome: quadrature.Wrong, Detail: "too narrow"}
	timedOut  = quadrature.Result{Outcome: quadrature.TimedOut}
	untrusted = quadrature.Result{
		Outcome: quadrature.Untrusted,
		Detail:  "16 chains\nthe result cannot be trusted:\n  The chains disagree.\n  Means are imprecise.\n",
	}
	trials = []trial{
		trialOf("decay", 1, wrong, right),
		trialOf("step", 2, timedOut, untrusted),
		trialOf("decay", 3, right, right),
	}
)

// wantLines ignores the widths of columns.
func wantLines(t *testing.T, text string, want ...string) {
	t.Helper()
	var got []string
	for line := range strings.Lines(text) {
		if fields := strings.Fields(line); len(fields) > 0 {
			got = append(got, strings.Join(fields, " "))
		}
	}
	if !slices.Equal(got, want) {
		t.Errorf("got\n%s\nwant\n%s", strings.Join(got, "\n"), strings.Join(want, "\n"))
	}
}

func TestRunsThatAreNotRightAreListed(t *testing.T) {
	var notes []string
	for _, trial := range trials {
		notes = append(notes, trial.notes()...)
	}
	wantLines(t, strings.Join(notes, ""),
		"decay 1 WRONG 1.00 s before: too narrow",
		"step 2 time-out 1.00 s before:",
		"step 2 status 3 2.00 s after: The chains disagree.")
}

func TestEachBinaryHasATable(t *testing.T) {
	var text strings.Builder
	if err := printTables(&text, []quadrature.Family{{Name: "decay", Kind: "curve"}}, trials); err != nil {
		t.Fatal(err)
	}
	const heading = "family kind models right (warned) status 3 wrong error time-out unsettled median s max s total s"
	wantLines(t, text.String(),
		"before", heading, "decay curve 2 1 0 0 1 0 0 0 1.00 1.00 2.0", "all 3 1 0 0 1 0 1 0 1.00 1.00 3.0",
		"after", heading, "decay curve 2 2 0 0 0 0 0 0 2.00 2.00 4.0", "all 3 2 0 1 0 0 0 0 2.00 2.00 6.0",
		"Quadrature took 0.000 s a model.")
}
