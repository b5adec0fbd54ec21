package main

import (
	"cmp"
	"errors"
	"fmt"
	"math"
	"path/filepath"
	"runtime"
	"slices"

	"gonum.org/v1/gonum/stat"

	"github.com/mcl-lang/mcl/posterior"
)

// leastAsked is mcl's default ESS.
const leastAsked = 1000

// A race is one run of each program.
type race struct {
	stan, mcl    usage
	stanESS, ess float64
	divergences  int // Stan's
}

// gain is how many times more effective draws mcl makes than Stan at the same cost.
func (r race) gain(stanCost, cost float64) float64 {
	return min(r.ess, max(leastAsked, r.stanESS)) / cost / (r.stanESS / stanCost)
}

func (r race) ratio() float64    { return r.gain(r.stan.seconds, r.mcl.seconds) }
func (r race) cpuRatio() float64 { return r.gain(r.stan.cpuSeconds, r.mcl.cpuSeconds) }

// median returns the race with the middle ratio, or the lower of two.
func median(races []race) race {
	slices.SortFunc(races, func(a, b race) int { return cmp.Compare(a.ratio(), b.ratio()) })
	return races[(len(races)-1)/2]
}

type comparison struct {
	options
	folder    string
	stan      cmdStan
	launchers []launcher // one for each kernel
}

// compare prints a row for each case. One that fails does not stop the others.
func compare(o options, cases []benchCase, folder string) error {
	kernels, err := choose(allKernels(), o.kernels)
	if err != nil {
		return err
	}
	c := comparison{options: o, folder: folder, launchers: make([]launcher, len(kernels))}
	if c.stan, err = installStan(); err != nil {
		return err
	}
	headings := []string{"case", "Stan s", "Stan CPU s", "Stan ESS", "Stan divergences", "mcl s", "mcl ESS", "ratio by CPU time"}
	summary := append([]string{"geometric mean"}, make([]string, len(headings)-1)...)
	for i, k := range kernels {
		if c.launchers[i], err = k.build(folder); err != nil {
			return err
		}
		headings = append(headings, "ratio, "+k.name)
	}
	fmt.Printf("%s/%s, %d cores, seeds %d to %d\n\n", runtime.GOOS, runtime.GOARCH, runtime.NumCPU(), o.firstSeed, o.firstSeed+o.seeds-1)
	printHeadings(headings...)
	ratios := make([][]float64, len(kernels))
	var faults []error
	for _, one := range cases {
		races, err := c.runCase(one)
		if err != nil {
			faults = append(faults, fmt.Errorf("%s: %w", one, err))
			printRow(one.name, "failed")
			continue
		}
		r := median(races[0])
		cells := []string{
			one.name, fixed(r.stan.seconds, 2), fixed(r.stan.cpuSeconds, 2), fixed(r.stanESS, 0), fmt.Sprint(r.divergences),
			fixed(r.mcl.seconds, 3), fixed(r.ess, 0), fixed(r.cpuRatio(), 1),
		}
		for k := range kernels {
			ratio := median(races[k]).ratio()
			ratios[k], cells = append(ratios[k], ratio), append(cells, fixed(ratio, 1))
		}
		printRow(cells...)
	}
	if faults == nil {
		for _, column := range ratios {
			summary = append(summary, fixed(stat.GeometricMean(column, nil), 1))
		}
		printRow(summary...)
	}
	return errors.Join(faults...)
}

func fixed(x float64, decimals int) string { return fmt.Sprintf("%.*f", decimals, x) }

// runCase returns for each kernel a race for each seed. The kernels share Stan's runs.
func (c comparison) runCase(one benchCase) ([][]race, error) {
	base, err := one.write(c.folder, cmp.Or(size(c.size), one.raced))
	if err != nil {
		return nil, err
	}
	binary, err := c.stan.compile(one.name, one.source(".stan"))
	if err != nil {
		return nil, err
	}
	races := make([][]race, len(c.launchers))
	for seed := c.firstSeed; seed < c.firstSeed+c.seeds; seed++ {
		stan, err := sampleStan(binary, cmp.Or(c.metric, one.metric), cmp.Or(one.radius, "2"), filepath.Join(base, "data.json"), seed)
		if err != nil {
			return nil, err
		}
		stan = stan.without(one.auxiliary)
		stanESS := stan.leastESS()
		for k, launch := range c.launchers {
			ours, err := sampleMCL(launch, base, seed, max(leastAsked, stanESS))
			if err == nil {
				err = ours.checkAgainst(stan)
			}
			if err != nil {
				return nil, fmt.Errorf("seed %d: %w", seed, err)
			}
			races[k] = append(races[k], race{stan.usage, ours.usage, stanESS, ours.leastESS(), stan.draws.Divergences()})
		}
	}
	return races, nil
}

func sampleMCL(launch launcher, base string, seed int, ess float64) (result, error) {
	used, err := execute(launch("sample", filepath.Join(base, "model.mcl"), "--data", filepath.Join(base, "data.json"), "--out", filepath.Join(base, "draws.csv"),
		"--seed", fmt.Sprint(seed), "--ess", fixed(math.Ceil(ess), 0)))
	if err != nil {
		return result{}, err
	}
	draws, err := readDraws(filepath.Join(base, "draws.csv"), posterior.ReadCSV)
	if err != nil {
		return result{}, err
	}
	return newResult(used, draws)
}
