package main

import (
	"bufio"
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"math"
	"os"
	"path/filepath"
	"strconv"
	"strings"

	"gonum.org/v1/gonum/floats"

	"github.com/mcl-lang/mcl"
)

// The limits on loading a table, compiling a model and taking one gradient.
const (
	fewRows, manyRows = 100_000, 1_000_000
	mostGrowth        = 12    // of the time, from few rows to many
	baseBytes         = 100e6 // of peak memory, besides
	mostCopies        = 4     // of the data as float64
)

// A tall is a model of a table with any number of rows.
type tall struct {
	name, model string
	columns     []string
	next        func() []float64 // simulates a row
	point       mcl.Data
	stepBytes   int // of memory allowed for each step of a recurrence
}

func tallLogistic(r random) tall {
	const k = 25
	names, beta := tabulate(k, func(i int) string { return fmt.Sprint("x", i+1) }), r.normals(k, 0, 0.3)
	return tall{
		name: "logistic",
		model: `data { X: real[N, K] from ["` + strings.Join(names, `", "`) + `"]; y: int(0, 1)[N] }
			prior { alpha ~ normal(0, 2); beta: real[K] ~ normal(0, 1) }
			likelihood { y ~ bernoulli(logit=alpha + X @ beta) }`,
		columns: append(names, "y"),
		next: func() []float64 {
			x := r.normals(k, 0, 1)
			return append(x, float64(indicator(r.logistic(floats.Dot(x, beta)) > 0)))
		},
		point: mcl.Data{"alpha": 0, "beta": beta},
	}
}

const (
	groupsInALoop  = `for i in 1:N { y[i] ~ normal(a[g[i]] + b * x[i], sigma) }`
	groupsAsVector = `y ~ normal(a[g] + b * x, sigma)`
)

func tallGroups(r random, groups int, likelihood string) tall {
	a, row := r.normals(groups, 1, 1), 0
	return tall{
		name: "groups",
		model: `data { g: index(J)[N]; x: real[N]; y: real[N] }
			prior {
				mu ~ normal(0, 5); tau ~ half_normal(2); a: real[J] ~ normal(mu, tau)
				b ~ normal(0, 2); sigma ~ exponential(1)
			}
			likelihood { ` + likelihood + ` }`,
		columns: []string{"g", "x", "y"},
		next: func() []float64 {
			g, x := r.group(row, groups), r.NormFloat64()
			row++
			return []float64{float64(g + 1), x, r.normal(a[g]+0.5*x, 1)}
		},
		point: mcl.Data{"mu": 1, "tau": 1, "a": a, "b": 0.5, "sigma": 1},
	}
}

func tallGARCH(r random) tall {
	const alpha0, alpha1, beta1 = 0.2, 0.2, 0.6
	s, y := 1.0, 0.0
	return tall{
		name: "garch",
		model: `data { y: real[T] }
			prior { mu: real; alpha0: positive; alpha1: real(0, 1); beta1: real(0, 1 - alpha1) }
			likelihood {
				s = ones(T)
				for t in 2:T { s[t] = sqrt(alpha0 + alpha1 * (y[t - 1] - mu)^2 + beta1 * s[t - 1]^2) }
				y ~ normal(mu, s)
			}`,
		columns: []string{"y"},
		next: func() []float64 {
			s = math.Sqrt(alpha0 + alpha1*y*y + beta1*s*s)
			y = r.normal(0, s)
			return []float64{y}
		},
		point:     mcl.Data{"mu": 0, "alpha0": alpha0, "alpha1": alpha1, "beta1": beta1},
		stepBytes: 200,
	}
}

// write saves the model, the point and a table, and returns their path without its extension.
// It holds no table in memory, since Linux counts a parent's peak as its child's.
func (t tall) write(folder string, rows int) (base string, err error) {
	base = filepath.Join(folder, fmt.Sprint(t.name, rows))
	file, err := os.Create(base + ".csv")
	if err != nil {
		return "", err
	}
	w := bufio.NewWriter(file) // Flush reports its errors
	_, _ = w.WriteString(strings.Join(t.columns, ",") + "\n")
	for range rows {
		line := w.AvailableBuffer()
		for _, x := range t.next() {
			line = append(strconv.AppendFloat(line, x, 'g', 6, 64), ',')
		}
		line[len(line)-1] = '\n'
		_, _ = w.Write(line)
	}
	return base, errors.Join(w.Flush(), file.Close(),
		os.WriteFile(base+".mcl", []byte(t.model), 0o644), os.WriteFile(base+".json", must(json.Marshal(t.point)), 0o644))
}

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
			printRow(t.name, fmt.Sprint(rows), fixed(used.seconds, 3), growth, megabytes(used.peakBytes), megabytes(limit))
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
	fmt.Printf("\nmcl sample, %d groups of 5 rows on average: %.1f s and %s MB, of which the draws take %s. One dense metric would take %s.\n",
		groups, used.seconds, megabytes(used.peakBytes), megabytes(drawBytes), megabytes(denseBytes))
	if used.peakBytes-drawBytes > denseBytes {
		return errors.New("sampling takes as much memory as a dense metric")
	}
	return nil
}
