package main

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/mcl-lang/mcl/internal/quadrature"
	"github.com/mcl-lang/mcl/posterior"
)

// A runner samples models with some binaries.
type runner struct {
	binaries []string
	keep     string
	limit    time.Duration
}

// A trial has a run of each binary on one model.
type trial struct {
	family       string
	seed         uint64
	truthSeconds float64
	runs         []run
}

type run struct {
	quadrature.Result
	binary  string
	seconds float64
}

func (t trial) wrong() bool {
	return slices.ContainsFunc(t.runs, func(r run) bool { return r.Outcome == quadrature.Wrong })
}

// try returns an error only if the model could not be tried or kept.
func (r runner) try(m *quadrature.Model) (t trial, err error) {
	start := time.Now()
	truth, unsettled := m.Truth()
	t = trial{family: m.Family, seed: m.Seed, truthSeconds: time.Since(start).Seconds()}
	for _, binary := range r.binaries {
		done := run{binary: binary}
		if unsettled != nil {
			done.Result = quadrature.Result{Outcome: quadrature.Unsettled, Detail: unsettled.Error()}
		} else if done, err = r.sample(binary, m, truth); err != nil {
			return t, err
		}
		t.runs = append(t.runs, done)
	}
	if r.keep == "" || len(t.notes()) == 0 {
		return t, nil
	}
	return t, r.save(m, truth, t)
}

func (r runner) sample(binary string, m *quadrature.Model, truth []quadrature.Quantile) (done run, err error) {
	dir, err := os.MkdirTemp("", "quadrature")
	if err != nil {
		return done, err
	}
	defer func() { err = errors.Join(err, os.RemoveAll(dir)) }()
	model, out := filepath.Join(dir, "m.mcl"), filepath.Join(dir, "draws.csv")
	if err := os.WriteFile(model, []byte(m.Source), 0o666); err != nil {
		return done, err
	}
	ctx, cancel := context.WithTimeout(context.Background(), r.limit)
	defer cancel()
	seed := strconv.FormatUint(m.Seed, 10)
	command := exec.CommandContext(ctx, binary, "sample", model, "--seed", seed, "--threads", "1", "--out", out)
	var stderr strings.Builder
	command.Stderr = &stderr
	start := time.Now()
	err = command.Run()
	done = run{binary: binary, seconds: time.Since(start).Seconds()}
	switch {
	case err == nil:
		done.Result = judge(truth, out, stderr.String())
	case ctx.Err() != nil:
		done.Outcome = quadrature.TimedOut
	case command.ProcessState == nil:
		return done, err
	case command.ProcessState.ExitCode() == 3:
		done.Outcome, done.Detail = quadrature.Untrusted, stderr.String()
	default:
		done.Outcome, done.Detail = quadrature.Failed, err.Error()+": "+stderr.String()
	}
	return done, nil
}

func judge(truth []quadrature.Quantile, path, stderr string) quadrature.Result {
	text, err := os.ReadFile(path)
	if err != nil {
		return quadrature.Result{Outcome: quadrature.Failed, Detail: err.Error()}
	}
	draws, err := posterior.ReadCSV(path, bytes.NewReader(text))
	if err != nil {
		return quadrature.Result{Outcome: quadrature.Failed, Detail: err.Error()}
	}
	var warnings []string
	for line := range strings.Lines(stderr) {
		if warning, ok := strings.CutPrefix(line, "warning: "); ok {
			warnings = append(warnings, strings.TrimSpace(warning))
		}
	}
	return quadrature.Judge(truth, draws, warnings)
}

// save writes a model, which holds its data, with its outcomes and its truth in comments.
func (r runner) save(m *quadrature.Model, truth []quadrature.Quantile, t trial) error {
	name := fmt.Sprintf("%s_%d.mcl", m.Family, m.Seed)
	text := fmt.Sprintf("# mcl sample %s --seed %d\n", name, m.Seed)
	for _, note := range t.notes() {
		text += "# " + note
	}
	for _, q := range truth {
		text += fmt.Sprintf("# P(%s < %.12g) = %.4f\n", q.Name, q.Value, q.Below)
	}
	if err := os.MkdirAll(r.keep, 0o777); err != nil {
		return err
	}
	return os.WriteFile(filepath.Join(r.keep, name), []byte(text+m.Source), 0o666)
}
