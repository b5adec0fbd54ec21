//go:build unix

package cli

import (
	"bytes"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"
)

// longRun returns a command that writes to out, and keeps checkpoints from the start.
func longRun(t *testing.T, out string, more ...string) *exec.Cmd {
	args := []string{"sample", "../../examples/river.mcl", "--draws", "300", "--thin", "120", "--checkpoint-every", "2ms", "--out", out}
	return exec.CommandContext(t.Context(), "mcl", append(args, more...)...)
}

func expect(t *testing.T, cmd *exec.Cmd, status int, text string) {
	t.Helper()
	output, err := cmd.CombinedOutput()
	if exitStatus(err) != status || !strings.Contains(string(output), text) {
		t.Fatalf("want status %d and %q, got %v after\n%s", status, text, err, output)
	}
}

func contents(t *testing.T, name string) []byte {
	t.Helper()
	text, err := os.ReadFile(name)
	must(t, err)
	return text
}

// expectUnbroken checks that out is alone in its folder, and holds the draws of an unbroken run without checkpoints.
func expectUnbroken(t *testing.T, out, seed string) {
	t.Helper()
	if files, _ := os.ReadDir(filepath.Dir(out)); len(files) != 1 {
		t.Errorf("the run has left %v", files)
	}
	want, err := exec.CommandContext(t.Context(), "mcl", "sample", "../../examples/river.mcl", "--draws", "300", "--thin", "120", "--seed", seed, "--out", "-").Output()
	if must(t, err); !bytes.Equal(contents(t, out), want) {
		t.Error("the draws differ from those of an unbroken run")
	}
}

func TestResumeAfterASignal(t *testing.T) {
	for _, signal := range []os.Signal{os.Kill, os.Interrupt} {
		t.Run(signal.String(), func(t *testing.T) {
			out := filepath.Join(t.TempDir(), "draws.csv")
			cmd, said := longRun(t, out, "--seed", "5"), &strings.Builder{}
			cmd.Stderr = said
			must(t, cmd.Start())
			for giveUp := time.Now().Add(time.Minute); time.Now().Before(giveUp); time.Sleep(time.Millisecond) {
				if info, err := os.Stat(out + ".checkpoint"); err == nil && info.Size() > 300_000 {
					break
				}
			}
			must(t, cmd.Process.Signal(signal))
			if err := cmd.Wait(); err == nil || signal == os.Interrupt && !strings.Contains(said.String(), "--resume") {
				t.Fatalf("the run ended with %v after\n%s", err, said)
			}
			expect(t, longRun(t, out, "--resume", "--seed", "6"), statusError, "another run")
			expect(t, longRun(t, out, "--resume", "--threads", "1"), statusOK, "resuming from") // the seed is the checkpoint's
			expectUnbroken(t, out, "5")
		})
	}
}

// onSmallDisk makes the command's writes fail once a file has 100 blocks.
func onSmallDisk(t *testing.T, cmd *exec.Cmd) *exec.Cmd {
	return exec.CommandContext(t.Context(), "sh", slices.Concat([]string{"-c", `ulimit -f 100 && exec "$@"`, "sh"}, cmd.Args)...)
}

func TestAFullDiskLeavesEarlierFilesAlone(t *testing.T) {
	folder := t.TempDir()
	out, chain := filepath.Join(folder, "draws.csv"), filepath.Join(folder, "draws_1.csv")
	must(t, os.WriteFile(out, []byte("earlier"), 0o600))
	must(t, os.WriteFile(chain, []byte("earlier"), 0o600))
	for _, format := range []string{"csv", "stan"} {
		short := exec.CommandContext(t.Context(), "mcl", "sample", "../../examples/dose.mcl", "--draws", "3000", "--checkpoint-every", "1h", "--format", format, "--out", out)
		expect(t, onSmallDisk(t, short), statusError, "cannot write "+filepath.Join(folder, "draws"))
	}
	expect(t, onSmallDisk(t, longRun(t, out, "--seed", "5")), statusError, "cannot write the checkpoint: file too large")
	if string(contents(t, out))+string(contents(t, chain)) != "earlierearlier" {
		t.Error("an earlier file has changed")
	}
	must(t, os.Remove(chain))
	expect(t, longRun(t, out, "--resume", "--seed", "5"), statusOK, "")
	expectUnbroken(t, out, "5")
}
