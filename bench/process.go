package main

import (
	"bytes"
	"context"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"time"
)

// A usage is what a process cost.
type usage struct {
	seconds, cpuSeconds, peakBytes float64
}

// execute runs a command to its end. One that fails has a usage too.
func execute(command *exec.Cmd) (usage, error) {
	var stderr bytes.Buffer
	command.Stderr = &stderr
	start := time.Now()
	err := command.Run()
	if err != nil {
		err = fmt.Errorf("%s: %w\n%s", command, err, &stderr)
	}
	state := command.ProcessState
	if state == nil {
		return usage{}, err
	}
	return usage{
		seconds:    time.Since(start).Seconds(),
		cpuSeconds: (state.UserTime() + state.SystemTime()).Seconds(),
		peakBytes:  peakBytes(state),
	}, err
}

// A kernel is a way to build and run mcl that limits the instructions it uses.
type kernel struct {
	name, tags, godebug string
}

func (k kernel) String() string { return k.name }

func bestKernel() kernel { return kernel{name: "best"} }

func allKernels() []kernel {
	return []kernel{bestKernel(), {name: "avx2", godebug: "cpu.avx512f=off"}, {name: "go", tags: "purego"}}
}

// A launcher makes the command that runs mcl in a folder.
type launcher func(ctx context.Context, folder string, args ...string) *exec.Cmd

// build compiles mcl into the folder.
func (k kernel) build(folder string) (launcher, error) {
	binary := filepath.Join(folder, "mcl-"+k.name+".exe")
	_, err := execute(exec.Command("go", "build", "-tags", k.tags, "-o", binary, "github.com/mcl-lang/mcl/cmd/mcl"))
	return func(ctx context.Context, folder string, args ...string) *exec.Cmd {
		command := exec.CommandContext(ctx, binary, args...)
		command.Dir, command.Env = folder, append(os.Environ(), "GODEBUG="+k.godebug)
		return command
	}, err
}
