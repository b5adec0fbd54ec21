//go:build unix

package cli

import (
	"bufio"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"syscall"
	"testing"
	"time"
)

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func TestInterruptWritesTheDrawsSoFar(t *testing.T) {
	out := filepath.Join(t.TempDir(), "draws.csv")
	// A busy machine may have no draws by the time of the signal, and is then given longer.
	for wait := 100 * time.Millisecond; wait < time.Minute; wait *= 2 {
		cmd := exec.CommandContext(t.Context(), "mcl", "sample", "../../examples/dose.mcl", "--draws", "100000", "--thin", "100", "--out", out)
		pipe, err := cmd.StderrPipe()
		must(t, err)
		must(t, cmd.Start())
		stderr := bufio.NewReader(pipe)
		_, err = stderr.ReadString('\n') // the seed, which is printed as sampling starts
		must(t, err)
		time.Sleep(wait)
		must(t, cmd.Process.Signal(os.Interrupt))
		said, err := io.ReadAll(stderr)
		must(t, err)
		if status := exitStatus(cmd.Wait()); status != statusInterrupted || !strings.HasSuffix(string(said), "interrupted\n") {
			t.Fatalf("exit status %d after\n%s", status, said)
		}
		if strings.Contains(string(said), "before its first draw") {
			continue
		}
		draws, err := readDraws(out)
		must(t, err)
		if len(draws.Chains) != 16 || draws.Len() == 0 || draws.Len() == 100000 {
			t.Errorf("the file has %d chains of %d draws", len(draws.Chains), draws.Len())
		}
		return
	}
	t.Error("sampling never made a draw")
}

func TestSecondInterruptEndsACommandThatIsStuck(t *testing.T) {
	model := filepath.Join(t.TempDir(), "model")
	must(t, syscall.Mkfifo(model, 0o600))
	cmd := exec.CommandContext(t.Context(), "mcl", "sample", model)
	must(t, cmd.Start())
	silent, err := os.OpenFile(model, os.O_WRONLY, 0) // returns once mcl waits for the model's text
	must(t, err)
	// Signals that follow closely may merge, so they are sent until the process has gone.
	go func() {
		for cmd.Process.Signal(os.Interrupt) == nil {
			time.Sleep(20 * time.Millisecond)
		}
	}()
	_ = cmd.Wait() // a signal that comes before mcl listens kills it, which a shell reports as 130 too
	if state := cmd.ProcessState; state.ExitCode() != statusInterrupted && state.Sys().(syscall.WaitStatus).Signal() != syscall.SIGINT {
		t.Errorf("ended with %v", state)
	}
	must(t, silent.Close())
}
