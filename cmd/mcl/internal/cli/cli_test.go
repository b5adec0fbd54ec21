package cli

import (
	"encoding/json"
	"errors"
	"math"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/rogpeppe/go-internal/testscript"
)

// TestMain puts the test binary on the PATH as mcl, with a disk on which the tests can stop it.
func TestMain(m *testing.M) {
	testscript.Main(m, map[string]func(){"mcl": func() { os.Exit(mainOn(stoppingDisk())) }})
}

// TestTranscripts runs the scripts in testdata, which have two commands beyond the usual ones:
//
//	status N PROGRAM ARG...    runs a program that must exit with status N
//	near PATH VALUE TOLERANCE  checks a number in the JSON on standard output
//
// A PATH is keys, list positions from 0, or names of list entries, joined by dots: variables.mu.mean.
func TestTranscripts(t *testing.T) {
	examples, err := filepath.Abs("../../../../examples")
	if err != nil {
		t.Fatal(err)
	}
	testscript.Run(t, testscript.Params{
		Dir:                 "testdata",
		RequireExplicitExec: true,
		Cmds: map[string]func(*testscript.TestScript, bool, []string){
			"status": expectStatus, "near": expectNear,
		},
		Setup: func(env *testscript.Env) error {
			env.Setenv("EXAMPLES", examples)
			env.Setenv("GORACE", "atexit_sleep_ms=0") // or each command waits a second under -race
			return nil
		},
	})
}

func exitStatus(err error) int {
	if exit, ok := errors.AsType[*exec.ExitError](err); ok {
		return exit.ExitCode()
	} else if err != nil {
		return -1
	}
	return 0
}

func expectStatus(ts *testscript.TestScript, _ bool, args []string) {
	if err := ts.Exec(args[1], args[2:]...); strconv.Itoa(exitStatus(err)) != args[0] {
		ts.Fatalf("want exit status %s, got %v", args[0], err)
	}
}

func expectNear(ts *testscript.TestScript, _ bool, args []string) {
	var value any
	ts.Check(json.Unmarshal([]byte(ts.ReadFile("stdout")), &value))
	for key := range strings.SplitSeq(args[0], ".") {
		value = member(value, key)
	}
	want, err := strconv.ParseFloat(args[1], 64)
	ts.Check(err)
	tolerance, err := strconv.ParseFloat(args[2], 64)
	ts.Check(err)
	if got, ok := value.(float64); !ok || !(math.Abs(got-want) <= tolerance) {
		ts.Fatalf("%s is %v, want %v ± %v", args[0], value, want, tolerance)
	}
}

// member returns a part of a JSON value, or nil if there is none.
func member(value any, key string) any {
	switch value := value.(type) {
	case map[string]any:
		return value[key]
	case []any:
		i, err := strconv.Atoi(key)
		if err != nil {
			i = slices.IndexFunc(value, func(entry any) bool { return member(entry, "name") == key })
		}
		if i >= 0 && i < len(value) {
			return value[i]
		}
	}
	return nil
}

func TestEveryCommandHasAnExampleThatParses(t *testing.T) {
	for _, c := range commands() {
		_, example, found := strings.Cut(c.Help(), "\n  mcl "+c.name)
		if !found {
			t.Errorf("the help of %s has no example", c.name)
		}
		example, _, _ = strings.Cut(example, "\n")
		args := []string{c.name}
		for i, part := range strings.Split(example, "'") {
			if quoted := i%2 == 1; quoted {
				args = append(args, part)
			} else {
				args = append(args, strings.Fields(part)...)
			}
		}
		if _, err := parse(args); err != nil {
			t.Errorf("%q: %v", args, err)
		}
	}
}
