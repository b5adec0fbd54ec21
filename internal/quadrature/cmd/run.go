package main

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"strings"
	"time"

	"github.com/mcl-lang/mcl/internal/quadrature"
	"github.com/mcl-lang/mcl/posterior"
)

// A runner samples models with a binary.
type runner struct {
	binary, keep string
	limit        time.Duration
}

// A run is the result for one model.
type run struct {
	quadrature.Result
	family  string
	seed    uint64
	seconds float64
}

func (r run) notable() bool { return r.Outcome != quadrature.Right || r.Warned }

func (r run) String() string {
	outcome := r.Outcome
	if r.Warned {
		outcome = "warned"
	}
	detail := strings.Join(strings.Fields(r.Detail), " ")
	return fmt.Sprintf("%-17s %6d  %-9s %6.2f s  %.160s", r.family, r.seed, outcome, r.seconds, detail)
}

// run returns an error only if the model could not be tried or kept.
func (r runner) run(m *quadrature.Model) (done run, err error) {
	done = run{family: m.Family, seed: m.Seed}
	truth, unsettled := m.Truth()
	if unsettled != nil {
		done.Result = quadrature.Result{Outcome: quadrature.Unsettled, Detail: unsettled.Error()}
	} else {
		start := time.Now()
		done.Result, err = r.sample(m, truth)
		done.seconds = time.Since(start).Seconds()
	}
	if err != nil || r.keep == "" || !done.notable() {
		return done, err
	}
	return done, r.save(m, truth, done)
}

func (r runner) sample(m *quadrature.Model, truth []quadrature.Quantile) (result quadrature.Result, err error) {
	dir, err := os.MkdirTemp("", "quadrature")
	if err != nil {
		return result, err
	}
	defer func() { err = errors.Join(err, os.RemoveAll(dir)) }()
	model, out := filepath.Join(dir, "m.mcl"), filepath.Join(dir, "draws.csv")
	if err := os.WriteFile(model, []byte(m.Source), 0o666); err != nil {
		return result, err
	}
	ctx, cancel := context.WithTimeout(context.Background(), r.limit)
	defer cancel()
	var stderr strings.Builder
	command := exec.CommandContext(ctx, r.binary, "sample", model, "--seed", strconv.FormatUint(m.Seed, 10), "--out", out)
	command.Stderr = &stderr
	err = command.Run()
	switch {
	case command.ProcessState == nil:
		return result, err
	case err == nil:
		return judge(truth, out, stderr.String()), nil
	case ctx.Err() != nil:
		return quadrature.Result{Outcome: quadrature.Failed, Detail: "time limit"}, nil
	case command.ProcessState.ExitCode() == 3:
		return quadrature.Result{Outcome: quadrature.Untrusted, Detail: stderr.String()}, nil
	}
	return quadrature.Result{Outcome: quadrature.Failed, Detail: err.Error() + ": " + stderr.String()}, nil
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
			warnings = append(warnings, warning)
		}
	}
	return quadrature.Judge(truth, draws, warnings)
}

// save writes a model with its outcome and its truth in comments.
func (r runner) save(m *quadrature.Model, truth []quadrature.Quantile, done run) error {
	name := fmt.Sprintf("%s_%d.mcl", m.Family, m.Seed)
	text := fmt.Sprintf("# mcl sample %s --seed %d\n# %s\n", name, m.Seed, done)
	for _, q := range truth {
		text += fmt.Sprintf("# P(%s < %.12g) = %.4f\n", q.Name, q.Value, q.Below)
	}
	if err := os.MkdirAll(r.keep, 0o777); err != nil {
		return err
	}
	return os.WriteFile(filepath.Join(r.keep, name), []byte(text+m.Source), 0o666)
}
