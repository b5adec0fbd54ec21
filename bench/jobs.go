package main

import (
	"context"
	"fmt"
	"io"
	"os"
	"slices"
	"strings"

	"github.com/mcl-lang/mcl"
	"github.com/mcl-lang/mcl/lang"
	"github.com/mcl-lang/mcl/plot"
	"github.com/mcl-lang/mcl/posterior"
	"github.com/mcl-lang/mcl/report"
)

// The jobs' budgets, which are the same at every size.
const (
	seed                    = 1
	savedChains, savedDraws = 4, 100 // in the file that predict, compare, summary, plot and report read
	briefChains, briefDraws = 8, 25  // of a sampler that is named, after as many of warm-up
	briefIterations         = 100    // of an optimiser that is named
	scanPoints, surfPoints  = 11, 100
	surfDrop                = 2
)

// A job is one piece of work, as each interface asks for it.
type job struct {
	command, method string
	args            []string // of the command line
	script          string   // for the REPL, or "" if it lacks the command
	call            call
}

// A call does a job through the Go API. Its result is what the command would print.
type call func(context.Context) (any, error)

func (j job) String() string { return strings.TrimSpace(j.command + " " + j.method) }

// jobs lists the work on an instance. The case without a twin takes what the others have no use for.
func (in instance) jobs() []job {
	if in.twin == nil {
		n := in.count()
		return []job{
			in.fit("mpf"),
			in.format(),
			evalJob("eval", fmt.Sprintf("s = 0; for i in 1:%d { s += sin(i) }; s", n)),
			evalJob("grad", fmt.Sprintf("fn f(x) = sum(sin(x)^2); sum(grad(f, linspace(0, 1, %d)))", n)),
		}
	}
	jobs := []job{in.check(), in.logp()}
	for _, method := range mcl.Optimisers() {
		if method != "mpf" {
			jobs = append(jobs, in.fit(method))
		}
	}
	jobs = append(jobs, in.scan(), in.surf())
	for _, method := range mcl.Samplers() {
		jobs = append(jobs, in.sample(method))
	}
	return append(jobs, in.simulateData(), in.predict(), in.compare(), in.summary(), in.plot(), in.report())
}

func allCommands() (commands []string) {
	for _, c := range allCases() {
		for _, j := range c.at(small, "").jobs() {
			commands = append(commands, j.command)
		}
	}
	slices.Sort(commands)
	return slices.Compact(commands)
}

// onModel makes a job of a command that takes a model and its data.
func (in instance) onModel(file, command, flags string, do func(context.Context, *mcl.Problem) (any, error)) job {
	return job{
		command: command,
		args:    strings.Fields(fmt.Sprintf("%s %s --data data.json %s", command, file, flags)),
		script:  fmt.Sprintf("load %s data.json\n%s %s\n", file, command, flags),
		call: func(ctx context.Context) (any, error) {
			problem, err := in.bind(ctx, file)
			if err != nil {
				return nil, err
			}
			return do(ctx, problem)
		},
	}
}

func seeded(format string, values ...any) string {
	return fmt.Sprintf(format, values...) + fmt.Sprint(" --seed ", seed)
}

func (in instance) check() job {
	return in.onModel("model.mcl", "check", seeded(""), func(ctx context.Context, p *mcl.Problem) (any, error) {
		return p.CheckGradient(ctx, seed, nil)
	})
}

func (in instance) logp() job {
	return in.onModel("model.mcl", "logp", "--at point.json", func(ctx context.Context, p *mcl.Problem) (any, error) {
		return p.LogDensity(ctx, in.file("point.json"))
	})
}

// fit runs auto to its end, and any other method on a budget. All but mpf find the posterior mode.
func (in instance) fit(method string) job {
	options, flags := mcl.FitOptions{Method: method, MAP: method != "mpf", Seed: seed}, seeded("--method %s", method)
	if options.MAP {
		flags += " --map"
	}
	if method != "auto" {
		options.Iterations = briefIterations
		flags += fmt.Sprint(" --iterations ", briefIterations)
	}
	j := in.onModel("model.mcl", "fit", flags, func(ctx context.Context, p *mcl.Problem) (any, error) {
		return p.Fit(ctx, options)
	})
	j.method = method
	return j
}

func (in instance) scan() job {
	axis := mcl.Axis{Name: in.scanned, Lo: 0.5, Hi: 1.5, Count: scanPoints}
	flags := seeded("--map --over %s=%g:%g:%d", axis.Name, axis.Lo, axis.Hi, axis.Count)
	return in.onModel("model.mcl", "scan", flags, func(ctx context.Context, p *mcl.Problem) (any, error) {
		return p.Scan(ctx, mcl.ScanOptions{Over: []mcl.Axis{axis}, FitOptions: mcl.FitOptions{MAP: true, Seed: seed}})
	})
}

func (in instance) surf() job {
	flags := seeded("--map --drop %d --points %d", surfDrop, surfPoints)
	return in.onModel("model.mcl", "surf", flags, func(ctx context.Context, p *mcl.Problem) (any, error) {
		return p.Surf(ctx, mcl.SurfOptions{
			Drop: surfDrop, Points: surfPoints, FitOptions: mcl.FitOptions{MAP: true, Seed: seed},
		})
	})
}

// sample runs auto until it has converged, and any other method on a budget. Forward sampling draws the prior.
func (in instance) sample(method string) job {
	file, options, flags := "model.mcl", mcl.SampleOptions{Method: method, Seed: seed}, seeded("--method %s", method)
	if method == "forward" {
		file = "prior.mcl"
	}
	if method != "auto" {
		options.Chains, options.Draws = briefChains, briefDraws
		flags += fmt.Sprintf(" --chains %d --draws %d", briefChains, briefDraws)
	}
	if !slices.Contains([]string{"auto", "forward", "rejection", "importance"}, method) {
		options.Warmup = briefDraws
		flags += fmt.Sprint(" --warmup ", briefDraws)
	}
	j := in.onModel(file, "sample", flags, func(ctx context.Context, p *mcl.Problem) (any, error) {
		return summarized(p.Sample(ctx, options))
	})
	j.method = method
	return j
}

func summarized(post *mcl.Posterior, err error) (any, error) {
	if post == nil {
		return nil, err
	}
	return post.Summary(), err
}

func (in instance) simulateData() job {
	j := in.onModel("model.mcl", "simulate", seeded(""), nil)
	j.call = func(ctx context.Context) (any, error) {
		model, err := in.compile("model.mcl")
		if err != nil {
			return nil, err
		}
		simulation, err := model.Simulate(ctx, seed, in.file("data.json"))
		if err != nil {
			return nil, err
		}
		return nil, simulation.WriteJSON(io.Discard)
	}
	return j
}

// withDraws makes a call that reads the saved draws. They are too few to be trusted, which is no reason to stop.
func (in instance) withDraws(do func(context.Context, *mcl.Posterior) (any, error)) call {
	return func(ctx context.Context) (any, error) {
		draws, err := readDraws(in.path("draws.csv"), posterior.ReadCSV)
		if err != nil {
			return nil, err
		}
		post, err := mcl.Summarize(ctx, draws)
		if post == nil {
			return nil, err
		}
		return do(ctx, post)
	}
}

// onModelAndDraws makes a job of a command that takes both, which the REPL does not.
func (in instance) onModelAndDraws(
	command string, do func(context.Context, *mcl.Problem, *mcl.Posterior) (any, error),
) job {
	j := in.onModel("model.mcl", command, seeded("--draws-from draws.csv"),
		func(ctx context.Context, p *mcl.Problem) (any, error) {
			return in.withDraws(func(ctx context.Context, post *mcl.Posterior) (any, error) {
				return do(ctx, p, post)
			})(ctx)
		})
	j.script = ""
	return j
}

func (in instance) predict() job {
	return in.onModelAndDraws("predict", func(ctx context.Context, p *mcl.Problem, post *mcl.Posterior) (any, error) {
		return summarized(p.Predict(ctx, post, mcl.PredictOptions{Seed: seed}))
	})
}

func (in instance) compare() job {
	return in.onModelAndDraws("compare", func(ctx context.Context, p *mcl.Problem, post *mcl.Posterior) (any, error) {
		return mcl.Compare(ctx, []mcl.Candidate{{Problem: p, Posterior: post}}, mcl.CompareOptions{NoRefits: true})
	})
}

// onDraws makes a job of a command that takes draws alone. The REPL reads no file of draws, and so makes them anew.
func (in instance) onDraws(line string, do func(context.Context, *mcl.Posterior) (any, error)) job {
	sample := seeded("sample --chains %d --draws %d", savedChains, savedDraws)
	words := strings.Fields(line)
	return job{
		command: words[0],
		args:    append(words, "draws.csv"),
		script:  "load prior.mcl data.json\n" + sample + "\n" + line + "\n",
		call:    in.withDraws(do),
	}
}

func (in instance) summary() job {
	return in.onDraws("summary", func(_ context.Context, post *mcl.Posterior) (any, error) {
		return post.Summary(), nil
	})
}

func (in instance) plot() job {
	return in.onDraws("plot trace --out trace.svg", func(_ context.Context, post *mcl.Posterior) (any, error) {
		figure, err := plot.Trace(post.Draws)
		if err != nil {
			return nil, err
		}
		return nil, figure.Write(io.Discard, plot.SVG)
	})
}

func (in instance) report() job {
	return in.onDraws("report --out report.html", func(_ context.Context, post *mcl.Posterior) (any, error) {
		return nil, report.Posterior(io.Discard, post, report.About{})
	})
}

func (in instance) format() job {
	return job{command: "fmt", args: []string{"fmt", "long.mcl"}, call: func(context.Context) (any, error) {
		text, err := os.ReadFile(in.path("long.mcl"))
		if err != nil {
			return nil, err
		}
		return lang.Format("long.mcl", string(text))
	}}
}

func evalJob(name, text string) job {
	return job{command: name, args: []string{"eval", text}, script: text + "\n",
		call: func(ctx context.Context) (any, error) {
			return mcl.Eval(ctx, text, seed)
		}}
}
