package main

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"math"
)

// The limits on loading a table, compiling a model and taking one gradient.
const (
	fewRows, manyRows = 100_000, 1_000_000
	mostGrowth        = 12    // of the time, from few rows to many
	baseBytes         = 100e6 // of peak memory, besides
	mostCopies        = 4     // of the data as float64
)

// gradientCost returns the least time and the most memory of three runs of mcl logp.
func (t tall) gradientCost(ctx context.Context, launch launcher, folder string, rows int) (usage, error) {
	base, err := t.write(folder, rows)
	cost := usage{seconds: math.Inf(1)}
	for run := 0; run < 3 && err == nil; run++ {
		var used usage
		used, err = execute(launch(ctx, folder, "logp", base+".mcl", "--data", base+".csv", "--at", base+".json"))
		cost.seconds, cost.peakBytes = min(cost.seconds, used.seconds), max(cost.peakBytes, used.peakBytes)
	}
	return cost, err
}

// measureScale prints how time and memory grow with the data, and fails if they pass the limits.
func measureScale(ctx context.Context, folder string) error {
	launch, err := bestKernel().build(folder)
	if err != nil {
		return err
	}
	var faults []error
	r := newRandom()
	printHeadings("mcl logp", "rows", "seconds", "growth", "peak MB", "limit MB")
	for _, t := range []tall{tallLogistic(r), tallGroups(r, 10_000, groupsInALoop), tallGARCH(r)} {
		var before usage
		for _, rows := range []int{fewRows, manyRows} {
			used, err := t.gradientCost(ctx, launch, folder, rows)
			if err != nil {
				return err
			}
			limit, growth := baseBytes+float64(rows*(mostCopies*8*len(t.columns)+t.stepBytes)), ""
			if used.peakBytes > limit {
				faults = append(faults, fmt.Errorf("%s takes too much memory at %d rows", t.name, rows))
			}
			if rows == manyRows {
				growth = fixed(used.seconds/before.seconds, 1)
				if used.seconds > mostGrowth*before.seconds {
					faults = append(faults, fmt.Errorf("the time of %s grows more than %d times", t.name, mostGrowth))
				}
			}
			printRow(t.name, fmt.Sprint(rows), fixed(used.seconds, 3), growth, megabytes(used.peakBytes),
				megabytes(limit))
			before = used
		}
	}
	return errors.Join(append(faults, sampleManyParameters(ctx, launch, folder))...)
}

// sampleManyParameters samples a model that is too large for a dense metric.
func sampleManyParameters(ctx context.Context, launch launcher, folder string) error {
	const groups, denseBytes = 20_000, 8 * 20_000 * 20_000.0
	base, err := tallGroups(newRandom(), groups, groupsAsVector).write(folder, 5*groups)
	if err != nil {
		return err
	}
	var output bytes.Buffer
	command := launch(ctx, folder, "sample", base+".mcl", "--data", base+".csv", "--seed", "1", "--json")
	command.Stdout = &output
	used, err := execute(command)
	if err != nil {
		return err
	}
	var run struct{ Chains, Draws int }
	if err := json.Unmarshal(output.Bytes(), &run); err != nil {
		return err
	}
	drawBytes := 8 * float64(run.Chains*run.Draws*groups)
	fmt.Printf("\nmcl sample, %d groups of 5 rows on average: %.1f s and %s MB, of which the draws take %s. "+
		"One dense metric would take %s.\n",
		groups, used.seconds, megabytes(used.peakBytes), megabytes(drawBytes), megabytes(denseBytes))
	if used.peakBytes-drawBytes > denseBytes {
		return errors.New("sampling takes as much memory as a dense metric")
	}
	return nil
}
