package main

import (
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"slices"
	"strings"
	"time"
)

// The exit statuses of mcl, which this program shares.
const statusRefused, statusUsage, statusUntrusted = 1, 2, 3

// samplePatience multiplies the cap for a run that goes on until it has converged.
const samplePatience = 5

// A route is an interface of mcl. Each job has a process of its own on every route, so that their figures are alike.
type route string

const commandLine, repl, api route = "cli", "repl", "api"

func allRoutes() []route { return []route{commandLine, repl, api} }

func (r route) String() string { return string(r) }

// An outcome says how a job ended, in the words of the tables.
type outcome string

const (
	done      outcome = "done"
	untrusted outcome = "untrusted"
	refused   outcome = "refused"
	capped    outcome = "capped"
	failed    outcome = "failed"
	absent    outcome = "n/a"
)

// A cell is one job on one instance by one route.
type cell struct {
	usage
	outcome outcome
}

func (c cell) finished() bool { return c.outcome == done || c.outcome == untrusted }

// A timer runs jobs and measures them.
type timer struct {
	options
	self   string // this program, which makes the calls of the Go API
	launch launcher
}

// timeJobs prints the tables, and each cell on standard error as it comes.
func timeJobs(ctx context.Context, o options) (err error) {
	t := timer{options: o}
	t.self, err = os.Executable()
	if err != nil {
		return err
	}
	t.launch, err = bestKernel().build(o.folder)
	if err != nil {
		return err
	}
	start := time.Now()
	var compared, others grid
	for _, c := range o.cases.chosen() {
		g := &compared
		if c.twin == nil {
			g = &others
		}
		if err := t.timeCase(ctx, c, g); err != nil {
			return err
		}
	}
	fmt.Printf("%s, %s in all. Each cell has the sizes %s, and a cap of %s, or %s for sample auto.\n",
		machine(), time.Since(start).Round(time.Second), strings.Join(names(o.sizes.chosen()), " / "), o.cap,
		samplePatience*o.cap)
	compared.print(o.sizes.chosen())
	others.print(o.sizes.chosen())
	if compared.has(failed) || others.has(failed) {
		return errors.New("some jobs failed")
	}
	return nil
}

func (t timer) timeCase(ctx context.Context, c benchCase, g *grid) error {
	for _, s := range t.sizes.chosen() {
		in := c.at(s, t.folder)
		// Another process writes the inputs, since Linux counts a parent's peak of memory as its child's.
		if _, err := execute(t.again(ctx, in, "-write")); err != nil {
			return err
		}
		for _, r := range t.routesFor(c) {
			for _, j := range in.jobs() {
				if !t.commands.admits(j.command) || j.method != "" && !t.methods.admits(j.method) {
					continue
				}
				cells := g.series(r, j, c)
				if slices.ContainsFunc(*cells, func(smaller cell) bool { return smaller.outcome == capped }) {
					*cells = append(*cells, cell{outcome: capped})
				} else {
					*cells = append(*cells, t.measure(ctx, r, j, in))
				}
			}
		}
	}
	return nil
}

// routesFor saves time by default: the routes share all but their first and last steps, so a few cases show how they
// differ.
func (t timer) routesFor(c benchCase) []route {
	if t.cases.given == nil && t.routes.given == nil && c.name != "ordinal" && c.twin != nil {
		return []route{commandLine}
	}
	return t.routes.chosen()
}

// again runs this program on one instance.
func (t timer) again(ctx context.Context, in instance, args ...string) *exec.Cmd {
	return exec.CommandContext(ctx, t.self,
		append(args, "-keep", t.folder, "-cases", in.name, "-sizes", in.size.String())...)
}

// command returns nil if the route lacks the job.
func (t timer) command(ctx context.Context, r route, j job, in instance) *exec.Cmd {
	switch {
	case r == commandLine:
		return t.launch(ctx, in.folder, j.args...)
	case r == api:
		return t.again(ctx, in, "-call", j.String())
	case j.script == "":
		return nil
	}
	command := t.launch(ctx, in.folder, "repl")
	command.Stdin = strings.NewReader(j.script)
	return command
}

func (t timer) measure(ctx context.Context, r route, j job, in instance) cell {
	limit := t.cap
	if j.String() == "sample auto" {
		limit *= samplePatience
	}
	ctx, cancel := context.WithTimeout(ctx, limit)
	defer cancel()
	command := t.command(ctx, r, j, in)
	if command == nil {
		return cell{outcome: absent}
	}
	used, err := execute(command)
	c := cell{used, outcomeOf(command.ProcessState.ExitCode(), ctx.Err() != nil)}
	fmt.Fprintf(os.Stderr, "%s-%s, %s, %s: %s, %.3f s, %.3f CPU s, %s MB\n",
		in.name, in.size, r, j, c.outcome, c.seconds, c.cpuSeconds, megabytes(c.peakBytes))
	if c.outcome == refused || c.outcome == failed {
		fmt.Fprintln(os.Stderr, err)
	}
	return c
}

func outcomeOf(status int, late bool) outcome {
	switch {
	case status == 0:
		return done
	case status == statusUntrusted:
		return untrusted
	case late:
		return capped
	case status == statusRefused:
		return refused
	}
	return failed
}

// callJob does the named job through the Go API, on inputs that are already written.
func callJob(ctx context.Context, name string, in instance) error {
	j, err := find(in.jobs(), name)
	if err != nil {
		return err
	}
	result, err := j.call(ctx)
	if result != nil {
		fmt.Println(result)
	}
	return err
}
