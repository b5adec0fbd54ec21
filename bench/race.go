package main

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"math"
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

func (r race) cells() []string {
	return []string{
		fixed(r.stan.seconds, 2), fixed(r.stan.cpuSeconds, 2), fixed(r.stanESS, 0), fmt.Sprint(r.divergences),
		fixed(r.mcl.seconds, 3), fixed(r.ess, 0), fixed(r.cpuRatio(), 1),
	}
}

// median returns the race with the middle ratio, or the lower of two.
func median(races []race) race {
	slices.SortFunc(races, func(a, b race) int { return cmp.Compare(a.ratio(), b.ratio()) })
	return races[(len(races)-1)/2]
}

// A racer runs both programs.
type racer struct {
	options
	stan      cmdStan
	launchers []launcher // one for each kernel
}

// raceStan prints a row for each case. One that fails does not stop the others.
func raceStan(ctx context.Context, o options) (err error) {
	r := racer{options: o}
	r.stan, err = installStan()
	if err != nil {
		return err
	}
	headings := []string{
		"case", "Stan s", "Stan CPU s", "Stan ESS", "Stan divergences", "mcl s", "mcl ESS", "ratio by CPU time",
	}
	summary := append([]string{"geometric mean"}, make([]string, len(headings)-1)...)
	for _, k := range o.kernels.or(bestKernel()) {
		launch, err := k.build(o.folder)
		if err != nil {
			return err
		}
		r.launchers, headings = append(r.launchers, launch), append(headings, "ratio, "+k.name)
	}
	fmt.Printf("%s, seeds %d to %d\n\n", machine(), o.firstSeed, o.firstSeed+o.seeds-1)
	printHeadings(headings...)
	ratios := make([][]float64, len(r.launchers))
	var faults []error
	for _, in := range r.instances() {
		label := fmt.Sprintf("%s, %d %s", in.name, in.count(), in.unit)
		races, err := r.run(ctx, in)
		if err != nil {
			faults = append(faults, fmt.Errorf("%s: %w", label, err))
			printRow(label, "failed")
			continue
		}
		cells := append([]string{label}, median(races[0]).cells()...)
		for k := range races {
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

func (r racer) instances() (instances []instance) {
	for _, c := range r.cases.chosen() {
		if c.twin == nil {
			continue
		}
		for _, s := range r.sizes.or(c.twin.size) {
			instances = append(instances, c.at(s, r.folder))
		}
	}
	return instances
}

// run returns for each kernel a race for each seed. The kernels share Stan's runs.
func (r racer) run(ctx context.Context, in instance) ([][]race, error) {
	if err := in.write(); err != nil {
		return nil, err
	}
	binary, err := r.stan.compile(in.name, in.source(".stan"))
	if err != nil {
		return nil, err
	}
	races := make([][]race, len(r.launchers))
	for seed := r.firstSeed; seed < r.firstSeed+r.seeds; seed++ {
		stan, err := sampleStan(binary, cmp.Or(r.metric, in.twin.metric), cmp.Or(in.twin.radius, "2"),
			in.path("data.json"), seed)
		if err != nil {
			return nil, err
		}
		stan = stan.without(in.twin.auxiliary)
		stanESS := stan.leastESS()
		for k, launch := range r.launchers {
			ours, err := sampleMCL(ctx, launch, in, seed, max(leastAsked, stanESS))
			if err == nil {
				err = ours.checkAgainst(stan)
			}
			if err != nil {
				return nil, fmt.Errorf("seed %d: %w", seed, err)
			}
			races[k] = append(races[k], race{
				stan.usage, ours.usage, stanESS, ours.leastESS(), stan.draws.Divergences(),
			})
		}
	}
	return races, nil
}

func sampleMCL(ctx context.Context, launch launcher, in instance, seed int, ess float64) (result, error) {
	used, err := execute(launch(ctx, in.folder, "sample", "model.mcl", "--data", "data.json", "--out", "posterior.csv",
		"--seed", fmt.Sprint(seed), "--ess", fixed(math.Ceil(ess), 0)))
	if err != nil {
		return result{}, err
	}
	draws, err := readDraws(in.path("posterior.csv"), posterior.ReadCSV)
	if err != nil {
		return result{}, err
	}
	return newResult(used, draws)
}
