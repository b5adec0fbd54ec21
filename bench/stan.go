package main

import (
	"crypto/sha256"
	"encoding/csv"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"strconv"
	"strings"
	"sync"
	"time"

	"github.com/mcl-lang/mcl/posterior"
)

const stanChains = 4

// stanTuning makes CmdStan as fast as its manual knows how.
const stanTuning = `CXXFLAGS+=-march=native -O3
STAN_NO_RANGE_CHECKS=true
STAN_CPP_OPTIMS=true
STANCFLAGS+=--O1
PRECOMPILED_HEADERS=true
`

// makeScript drops conda's compiler flags, whose -O2 would override the tuning.
const makeScript = `#!/bin/sh
env="$(dirname "$0")/env"
exec micromamba run -p "$env" env -u CXXFLAGS -u CPPFLAGS make -C "$env/bin/cmdstan" "$@"
`

// A cmdStan is a folder with a conda environment, a script that runs make in it, and compiled models.
type cmdStan string

func (s cmdStan) path(parts ...string) string {
	return filepath.Join(string(s), filepath.Join(parts...))
}

func exists(path string) bool {
	_, err := os.Stat(path)
	return err == nil
}

// installStan puts CmdStan into the user's cache, unless it is there.
func installStan() (cmdStan, error) {
	cache, err := os.UserCacheDir()
	s := cmdStan(filepath.Join(cache, "mcl-stan"))
	if err != nil || exists(s.path("make")) {
		return s, err
	}
	fmt.Fprintln(os.Stderr, "Installing CmdStan in", s)
	if err := os.MkdirAll(s.path("models"), 0o755); err != nil {
		return s, err
	}
	if _, err := execute(exec.Command("micromamba", "create", "-y", "-q", "-p", s.path("env"), "-c", "conda-forge",
		"cmdstan")); err != nil {
		return s, err
	}
	local := s.path("env", "bin", "cmdstan", "make", "local")
	settings, err := os.ReadFile(local)
	if err == nil {
		err = os.WriteFile(local, append(settings, "\n"+stanTuning...), 0o644)
	}
	if err != nil {
		return s, err
	}
	// The script comes last, since it marks the installation as whole.
	return s, os.WriteFile(s.path("make"), []byte(makeScript), 0o755)
}

// compile returns the path of a program's binary, which is named by its text and so made only once.
func (s cmdStan) compile(name string, program []byte) (string, error) {
	hash := sha256.Sum256(program)
	binary := s.path("models", fmt.Sprintf("m%x", hash[:6]))
	if exists(binary) {
		return binary, nil
	}
	fmt.Fprintf(os.Stderr, "Compiling %s.stan\n", name)
	if err := os.WriteFile(binary+".stan", program, 0o644); err != nil {
		return "", err
	}
	_, err := execute(exec.Command(s.path("make"), binary))
	return binary, err
}

// sampleStan runs the chains as processes, one on each core at a time.
func sampleStan(binary, metric, radius, dataFile string, seed int) (result, error) {
	var (
		usages [stanChains]usage
		faults [stanChains]error
		group  sync.WaitGroup
	)
	output := func(chain int) string { return fmt.Sprintf("%s.stan%d.csv", dataFile, chain+1) }
	cores, start := make(chan struct{}, runtime.NumCPU()), time.Now()
	for chain := range stanChains {
		cores <- struct{}{}
		group.Go(func() {
			usages[chain], faults[chain] = execute(exec.Command(binary,
				"sample", "algorithm=hmc", "metric="+metric, fmt.Sprint("id=", chain+1), "random",
				fmt.Sprint("seed=", seed),
				"init="+radius, "data", "file="+dataFile, "output", "file="+output(chain), "refresh=0"))
			<-cores
		})
	}
	group.Wait()
	total := usage{seconds: time.Since(start).Seconds()}
	if err := errors.Join(faults[:]...); err != nil {
		return result{}, err
	}
	var chains []*posterior.Draws
	for chain, used := range usages {
		draws, err := readDraws(output(chain), readStanCSV)
		if err != nil {
			return result{}, err
		}
		chains, total.cpuSeconds = append(chains, draws), total.cpuSeconds+used.cpuSeconds
	}
	draws, err := posterior.Merge(chains...)
	if err != nil {
		return result{}, err
	}
	return newResult(total, draws)
}

// readStanCSV reads one chain, and renames elements from L.2.1 to L[2,1].
func readStanCSV(name string, r io.Reader) (*posterior.Draws, error) {
	reader := csv.NewReader(r)
	reader.Comment = '#'
	rows, err := reader.ReadAll()
	if err != nil {
		return nil, fmt.Errorf("%s: %w", name, err)
	}
	if len(rows) < 2 {
		return nil, fmt.Errorf("%s has no draws", name)
	}
	names := rows[0]
	for i := range names {
		if array, indices, ok := strings.Cut(names[i], "."); ok {
			names[i] = array + "[" + strings.ReplaceAll(indices, ".", ",") + "]"
		}
	}
	var numbers []float64
	for _, row := range rows[1:] {
		for _, cell := range row {
			x, err := strconv.ParseFloat(cell, 64)
			if err != nil {
				return nil, fmt.Errorf("%s: %w", name, err)
			}
			numbers = append(numbers, x)
		}
	}
	return &posterior.Draws{Names: names, Chains: [][]float64{numbers}}, nil
}
