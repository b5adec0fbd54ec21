//go:build unix

package cli

import (
	"maps"
	"strings"
	"testing"

	"github.com/mcl-lang/mcl/internal/vec"
)

func TestResumingMakesTheFileOfAnUnbrokenRun(t *testing.T) {
	f := newFolder(t)
	f.run(short+" --seed 5", "converged", statusOK)
	want := f.files()
	f.restore(nil)
	f.stop(short+" --seed 5", "checkpoint", drawing).kill()
	left := f.files()

	f.run(short+" --resume --seed 6", "another run, with seed 5", statusError)
	f.write("m.mcl", strings.Replace(meanModel, "10", "11", 1))
	f.run(short+" --resume", "another run", statusError)
	if !maps.Equal(f.files(), left) {
		t.Fatal("a run that was refused has changed the checkpoint")
	}

	f.write("m.mcl", "# a comment\n"+strings.ReplaceAll(meanModel, "{ ", "{\n  "))
	f.run(short+" --resume --threads 2", "resuming from", statusOK) // the seed is the checkpoint's
	if !maps.Equal(f.files(), want) {
		t.Error("the files differ from those of an unbroken run")
	}
}

func TestResumingGivesTheEvidenceOfAnUnbrokenRun(t *testing.T) {
	const weighing = short + " --seed 5 --evidence"
	f := newFolder(t)
	f.write("m.mcl", "data { k = 7 } prior { p ~ beta(2, 3) } likelihood { k ~ binomial(10, p) }")
	said, err := f.command(weighing).Output()
	must(t, err)
	_, want, found := strings.Cut(string(said), "log evidence")
	if !found {
		t.Fatalf("there is no evidence in\n%s", said)
	}
	// The later stops fall after the last draw, while the evidence is being found.
	for step := drawing; ; step += 30 {
		f.run("rm -f draws.csv", "", statusOK)
		stopped := f.tryStop(weighing, "checkpoint", step)
		if stopped == nil {
			return
		}
		stopped.kill()
		f.run(short+" --seed 5 --resume", "another run", statusError)
		f.run(weighing+" --resume", "log evidence"+want, statusOK)
	}
}

func TestOtherCheckpointsAreLeftAlone(t *testing.T) {
	f := newFolder(t)
	f.stop(short+" --seed 5", "checkpoint", 50).kill()
	for _, other := range []string{f.files()["draws.csv.checkpoint"], "mcl checkpoint, format 1\nand its records"} {
		f.restore(map[string]string{"draws.csv.checkpoint": other})
		f.run(short+" --seed 5", "is another run's checkpoint", statusOK)
		f.run(short+" --seed 6 --resume", "cannot resume from draws.csv.checkpoint", statusError)
		f.stop(short+" --seed 6", "checkpoint", 50).kill()
		f.run(short+" --seed 6 --resume", "resuming from draws.csv.checkpoint.2", statusOK)
		f.expectFiles("draws.csv", "draws.csv.checkpoint")
		if f.files()["draws.csv.checkpoint"] != other {
			t.Errorf("the checkpoint %.25q has changed", other)
		}
	}
}

func TestRunsAtOneTimeKeepTheirOwnCheckpoints(t *testing.T) {
	f := newFolder(t)
	first := f.stop(short+" --seed 5 --resume", "checkpoint", 50)
	held := f.files()["draws.csv.checkpoint"]
	for _, seed := range []string{"5", "6"} {
		second := f.stop(short+" --resume --seed "+seed, "checkpoint", 50)
		f.expectFiles("draws.csv.checkpoint", "draws.csv.checkpoint.2")
		second.finish(statusOK, "nothing to resume")
		if f.files()["draws.csv.checkpoint"] != held {
			t.Fatal("the second run has changed the checkpoint of the first")
		}
		f.run("rm draws.csv", "", statusOK)
	}
	first.finish(statusOK, "converged")
	f.expectFiles("draws.csv")
}

func TestAnotherProcessorStartsAgain(t *testing.T) {
	f := newFolder(t)
	f.run(short+" --seed 5", "converged", statusOK)
	want := f.files()
	f.restore(nil)
	f.stop("export GODEBUG=cpu.avx2=off; "+short+" --seed 5", "checkpoint", 50).kill()
	if strings.Contains(f.files()["draws.csv.checkpoint"], vec.InstructionSet()) {
		t.Skip("this build has one set of kernels")
	}
	f.run(short+" --seed 5 --resume", "starts from the beginning", statusOK)
	if !maps.Equal(f.files(), want) {
		t.Error("the files differ from those of an unbroken run")
	}
}

func TestAFullDiskLeavesEarlierFilesAlone(t *testing.T) {
	const smallDisk = "ulimit -f 100; "
	f := newFolder(t)
	f.run(short+" --seed 5", "converged", statusOK)
	want := f.files()["draws.csv"]
	earlier := map[string]string{"draws.csv": "earlier", "draws_1.csv": "earlier"}
	f.restore(earlier)
	for _, format := range []string{"csv", "stan"} {
		line := "mcl sample m.mcl --draws 3000 --checkpoint-every 1h --out draws.csv --format " + format
		f.run(smallDisk+line, "cannot write draws", statusError)
	}
	if !maps.Equal(f.files(), earlier) {
		t.Fatal("the earlier files have changed")
	}
	f.run(smallDisk+short+" --seed 5", "cannot write the checkpoint: file too large", statusError)
	f.run(short+" --seed 5 --resume", "resuming from", statusOK)
	f.expectFiles("draws.csv", "draws_1.csv")
	if f.files()["draws.csv"] != want {
		t.Error("the draws differ from those of an unbroken run")
	}
}
