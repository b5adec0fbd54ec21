package cli

import (
	"cmp"
	"math"
	"os"
	"os/exec"
	"strconv"
	"strings"
	"testing"
)

// The digits of the README's table differ between processors, so it need only agree within Monte Carlo error.
func TestReadmeExample(t *testing.T) {
	t.Chdir("../../../..")
	readme, err := os.ReadFile("README.md")
	if err != nil {
		t.Fatal(err)
	}
	_, session, _ := strings.Cut(string(readme), "\n$ go run ./cmd/mcl ")
	session, _, _ = strings.Cut(session, "```")
	command, shown, _ := strings.Cut(session, "\n")
	args := strings.Fields(command)
	if len(args) < 2 {
		t.Fatal("the README shows no command")
	}
	if model, err := os.ReadFile(args[1]); err != nil || !strings.Contains(string(readme), string(model)) {
		t.Errorf("the README does not show %s as it is (%v)", args[1], err)
	}
	output, err := exec.Command("mcl", args...).CombinedOutput()
	if err != nil {
		t.Fatalf("%v\n%s", err, output)
	}
	got, want := strings.Split(string(output), "\n"), strings.Split(shown, "\n")
	if len(got) != len(want) {
		t.Fatalf("got\n%s\nbut the README shows\n%s", output, shown)
	}
	for i := range want {
		if !rowsAgree(strings.Fields(got[i]), strings.Fields(want[i]), summaryTolerance) {
			t.Errorf("got %q, but the README shows %q", got[i], want[i])
		}
	}
}

// summaryTolerance is in standard deviations.
const summaryTolerance = 0.4

// rowsAgree compares the first word of two lines and, if they are rows of a summary, their means, sds and quantiles.
// The tolerance is in units of the third column.
func rowsAgree(got, want []string, tolerance float64) bool {
	if len(got) != len(want) || len(want) > 0 && got[0] != want[0] {
		return false
	}
	if len(want) < 6 {
		return true
	}
	sd, err := strconv.ParseFloat(want[2], 64)
	for i := 1; i < 6 && err == nil; i++ {
		x, errX := strconv.ParseFloat(got[i], 64)
		y, errY := strconv.ParseFloat(want[i], 64)
		if errX != nil || errY != nil || math.Abs(x-y) > tolerance*sd {
			return false
		}
	}
	return true
}

// The shell commands of these pages succeed, in their order, beside a copy of the examples.
func TestShellExamples(t *testing.T) {
	for _, name := range []string{"commands.md", "plots.md", "long-runs.md", "file-formats.md"} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			dir := t.TempDir()
			page, err := os.ReadFile("../../../../docs/" + name)
			if err := cmp.Or(err, os.CopyFS(dir+"/examples", os.DirFS("../../../../examples"))); err != nil {
				t.Fatal(err)
			}
			for _, block := range strings.Split(string(page), "```sh\n")[1:] {
				block, _, _ = strings.Cut(block, "```")
				if strings.Contains(block, "examples/cluster") { // it needs Slurm
					continue
				}
				shell := exec.Command("sh", "-ec", block)
				shell.Dir = dir
				if output, err := shell.CombinedOutput(); err != nil {
					t.Errorf("%s%v\n%s", block, err, output)
				}
			}
		})
	}
}
