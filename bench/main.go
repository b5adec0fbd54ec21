// Command bench times mcl on simulated data, and prints Markdown tables.
//
//	go run ./bench                        race CmdStan on every case, the median of three seeds
//	go run ./bench -cases gp,hmm -sizes 1,10 -seeds 1
//	go run ./bench -kernels best,avx2,go  mcl also without AVX-512, and without assembly
//	go run ./bench -timings               every command, method and interface, at three sizes
//	go run ./bench -timings -cases lkj -commands fit -methods lbfgs,newton -cap 1m
//	go run ./bench -scale                 time and memory on tables of a million rows
//	go run ./bench -write -keep DIR       only write the models, the data and the other inputs
//
// # The race
//
// The first race installs CmdStan from conda-forge into the user's cache, which needs
// micromamba, and compiles the Stan programs there.
//
// The figure compared is the least bulk effective sample size (ESS) of the saved quantities
// for each second of the whole process. Stan runs four chains of 1000 + 1000 iterations on all
// cores with the metric that suits the case, and its compilation is not counted. mcl runs
// with its defaults. It is asked for the ESS that Stan reached, or 1000 if that is more, and
// earns nothing by going past it. The two posteriors must agree.
//
// # The timings
//
// Each figure is one run of a whole process, which reads its model and data from files. That
// holds for the REPL and the Go API too. The auto methods run to their end, and the others on
// the fixed budgets in jobs.go. A job that reaches the cap is not tried at larger sizes. Unless
// cases or interfaces are named, the REPL and the Go API take only ordinal and ising.
package main

import (
	"context"
	"errors"
	"flag"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"time"

	"github.com/mcl-lang/mcl"
)

type options struct {
	timings, scale, write bool
	call, folder          string
	cases                 choice[benchCase]
	sizes                 choice[size]

	kernels          choice[kernel]
	metric           string
	firstSeed, seeds int

	commands, methods choice[string]
	routes            choice[route]
	cap               time.Duration
}

func parseFlags() options {
	var o options
	o.cases.all, o.sizes.all, o.kernels.all, o.routes.all = allCases(), allSizes(), allKernels(), allRoutes()
	o.commands.all, o.methods.all = allCommands(), slices.Concat(mcl.Optimisers(), mcl.Samplers())
	flag.BoolVar(&o.timings, "timings", false, "time the commands")
	flag.BoolVar(&o.scale, "scale", false, "measure time and memory on large tables")
	flag.BoolVar(&o.write, "write", false, "only write the inputs, for -keep")
	flag.StringVar(&o.call, "call", "", "do one `job` through the Go API, on inputs that -write has left in -keep")
	flag.StringVar(&o.folder, "keep", "", "leave the models, data and draws in this `folder`")
	flag.Var(&o.cases, "cases", "`names` of the cases, with commas (default all)")
	flag.Var(&o.sizes, "sizes",
		"`factors` of work, with commas: 1, 10, 100 (default all, or one for each case of the race)")
	flag.Var(&o.kernels, "kernels", "race: `names` of mcl's kernels, with commas: best, avx2, go (default best)")
	flag.StringVar(&o.metric, "metric", "", "race: Stan's `metric`, diag_e or dense_e (default one for each case)")
	flag.IntVar(&o.firstSeed, "seed", 1, "race: the samplers' first seed")
	flag.IntVar(&o.seeds, "seeds", 3, "race: how many seeds to take the median of")
	flag.Var(&o.commands, "commands", "timings: `names` of the commands, with commas (default all)")
	flag.Var(&o.methods, "methods", "timings: `names` of the optimisers and samplers, with commas (default all)")
	flag.Var(&o.routes, "interfaces", "timings: `names` of the interfaces, with commas: cli, repl, api")
	flag.DurationVar(&o.cap, "cap", 3*time.Second, "timings: the longest that a job may take")
	flag.Parse()
	if flag.NArg() > 0 || o.seeds < 1 {
		flag.Usage()
		os.Exit(statusUsage)
	}
	return o
}

func main() {
	err := run(context.Background(), parseFlags())
	if err == nil {
		return
	}
	fmt.Fprintln(os.Stderr, "bench:", err)
	if errors.Is(err, mcl.ErrUntrusted) {
		os.Exit(statusUntrusted)
	}
	os.Exit(statusRefused)
}

func run(ctx context.Context, o options) (err error) {
	if o.folder != "" {
		err = os.MkdirAll(o.folder, 0o755)
	} else if o.folder, err = os.MkdirTemp("", "mcl-bench"); err == nil {
		defer func() { _ = os.RemoveAll(o.folder) }()
	}
	if err == nil {
		o.folder, err = filepath.Abs(o.folder)
	}
	switch {
	case err != nil:
		return err
	case o.timings:
		return timeJobs(ctx, o)
	case o.scale:
		return measureScale(ctx, o.folder)
	case o.write:
		return o.eachInstance(func(in instance) error { return in.writeInputs(ctx) })
	case o.call != "":
		return o.eachInstance(func(in instance) error { return callJob(ctx, o.call, in) })
	}
	return raceStan(ctx, o)
}

func (o options) eachInstance(do func(instance) error) error {
	for _, c := range o.cases.chosen() {
		for _, s := range o.sizes.chosen() {
			if err := do(c.at(s, o.folder)); err != nil {
				return err
			}
		}
	}
	return nil
}
