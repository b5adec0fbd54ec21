//go:build unix

package cli

import (
	"fmt"
	"maps"
	"os"
	"os/signal"
	"strings"
	"syscall"
	"testing"
)

const (
	// saving makes an entry in the checkpoint after every transition.
	saving = " --chains 8 --warmup 100 --threads 1 --checkpoint-every 1ns --out draws.csv"
	short  = "mcl sample m.mcl --draws 200" + saving
	// endless could not end by itself before a signal reaches it.
	endless = "mcl sample m.mcl --draws 1000000 --thin 10 --seed 5" + saving
	// drawing is a number of entries by which warm-up is over.
	drawing = 250
)

func TestASignalLeavesTheEarlierResultAndTheCheckpoint(t *testing.T) {
	// A child would inherit an ignored signal, as under nohup, and never stop. It inherits no handler.
	handled := make(chan os.Signal, 1)
	signal.Notify(handled, syscall.SIGINT, syscall.SIGHUP)
	defer signal.Stop(handled)

	for signal, status := range map[syscall.Signal]int{syscall.SIGINT: 130, syscall.SIGTERM: 143, syscall.SIGHUP: 129} {
		t.Run(signal.String(), func(t *testing.T) {
			f := newFolder(t)
			f.run(short+" --seed 1", "converged", statusOK)
			earlier := f.files()["draws.csv"]

			f.stop(endless, "checkpoint", drawing).finish(status, "so far is in draws.csv.partial", signal)
			f.expectFiles("draws.csv", "draws.csv.checkpoint", "draws.csv.partial")
			if f.files()["draws.csv"] != earlier {
				t.Error("the earlier result has changed")
			}
			f.run("mcl summary draws.csv.partial", "draws.csv.partial is a fragment", statusUntrusted)
			f.stop(endless+" --resume", "checkpoint", 1).finish(status, "resuming from draws.csv.checkpoint", signal)

			f.run(short+" --seed 2", "converged", statusOK)
			f.expectFiles("draws.csv", "draws.csv.checkpoint")
		})
	}
}

func TestAFragmentReplacesAFragment(t *testing.T) {
	f := newFolder(t)
	f.stop(endless, "checkpoint", drawing).finish(130, "--resume goes on from draws.csv.checkpoint", os.Interrupt)
	first := f.files()["draws.csv"]
	f.run("mcl summary draws.csv", "draws.csv is a fragment", statusUntrusted)
	f.stop(endless+" --resume", "checkpoint", 200).finish(130, "interrupted", os.Interrupt)
	f.expectFiles("draws.csv", "draws.csv.checkpoint")
	if len(f.files()["draws.csv"]) <= len(first) {
		t.Error("the fragment has not grown")
	}
}

func TestInterruptedGroupsAndChainsStandAside(t *testing.T) {
	for flags, summary := range map[string]string{" --by g": "draws.csv.partial", " --format stan": "draws_*.partial"} {
		t.Run(flags, func(t *testing.T) {
			f := newFolder(t)
			f.run(short+" --seed 1"+flags, "converged", statusOK)
			earlier := f.files()
			f.stop(endless+flags, "checkpoint", drawing).finish(130, "is left as it is", os.Interrupt)
			now := f.files()
			for name, text := range earlier {
				if now[name] != text {
					t.Errorf("%s has changed", name)
				}
			}
			f.run("mcl summary "+summary, "is a fragment", statusUntrusted)
		})
	}
}

func TestASignalDuringWritingLetsItFinish(t *testing.T) {
	f := newFolder(t)
	f.run(short+" --seed 1", "converged", statusOK)
	want := f.files()
	for _, step := range []string{"create", "write", "sync", "rename", "remove"} {
		f.restore(map[string]string{"draws.csv": "earlier"})
		f.stop(short+" --seed 1", step, 1).finish(statusOK, "converged", syscall.SIGTERM, syscall.SIGHUP)
		if !maps.Equal(f.files(), want) {
			t.Errorf("a signal after the step %q has changed what is written", step)
		}
	}
}

func TestASecondInterruptLeavesNoTemporaryFile(t *testing.T) {
	f := newFolder(t)
	f.write("draws.csv", "earlier")
	r := f.stop(short+" --seed 1", "write", 1)
	go func() { // signals that follow closely may merge, so they are sent until the process has gone
		for r.Process.Signal(os.Interrupt) == nil {
			continue
		}
	}()
	if status := exitStatus(r.Wait()); status != statusInterrupted || f.files()["draws.csv"] != "earlier" {
		t.Errorf("the status is %d, and the file holds %.20q", status, f.files()["draws.csv"])
	}
	f.expectFiles("draws.csv", "draws.csv.checkpoint")
}

func TestAHangUpUnderNohupChangesNothing(t *testing.T) {
	f := newFolder(t)
	f.stop("trap '' HUP; "+short+" --seed 1", "checkpoint", 5).finish(statusOK, "converged", syscall.SIGHUP)
}

// killAtEachStep kills a run after each of its steps from the first temporary file on, and calls check with what is
// left.
// Whatever that is, the run must then resume to the files of an unbroken one.
func killAtEachStep(f folder, flags string, check func(earlier, want, left map[string]string)) {
	line := short + " --seed 2" + flags
	f.run(line, "chains of 200 draws", statusOK, statusUntrusted)
	want := f.files()
	f.run(short+" --seed 1"+flags, "chains of 200 draws", statusOK, statusUntrusted)
	earlier := f.files()
	for _, step := range []string{"create", "write", "sync", "rename", "remove"} {
		for n := 1; ; n++ {
			f.restore(earlier)
			r := f.tryStop(line, step, n)
			if r == nil && n == 1 {
				f.t.Fatalf("there is no step %q", step)
			} else if r == nil {
				break
			}
			r.kill()
			left := f.files()
			check(earlier, want, left)
			resumed := "resuming from"
			if !strings.Contains(fmt.Sprint(left), ".checkpoint") {
				resumed = "nothing to resume"
				if !maps.Equal(left, want) {
					f.t.Fatalf("after %s %d the checkpoint has gone, but the result is not whole", step, n)
				}
			}
			f.run(line+" --resume", resumed, statusOK, statusUntrusted)
			got := f.files()
			maps.DeleteFunc(got, func(name, _ string) bool { return strings.HasSuffix(name, ".tmp") })
			if !maps.Equal(got, want) {
				f.t.Fatalf("resuming after %s %d leaves other files than an unbroken run", step, n)
			}
		}
	}
}

func TestAKillLeavesOneWholeResult(t *testing.T) {
	killAtEachStep(newFolder(t), "", func(earlier, want, left map[string]string) {
		if text := left["draws.csv"]; text != earlier["draws.csv"] && text != want["draws.csv"] {
			t.Fatalf("the file has %d bytes, and is the result of neither run", len(text))
		}
	})
}

func TestAKillLeavesNoReadableMixOfStanFiles(t *testing.T) {
	f, mixes := newFolder(t), 0
	killAtEachStep(f, " --format stan --chains 2", func(earlier, want, left map[string]string) {
		old := 0
		for name := range want {
			if left[name] == earlier[name] {
				old++
			} else if left[name] != want[name] {
				t.Fatalf("%s is the result of neither run", name)
			}
		}
		if old == 1 {
			mixes++
			f.run("mcl summary draws_*.csv", "draws_1_unfinished.csv", statusError)
			f.run("mcl summary draws_1.csv draws_2.csv", "chains of different runs", statusError)
		}
	})
	if mixes == 0 {
		t.Error("no kill fell between two renames")
	}
}
