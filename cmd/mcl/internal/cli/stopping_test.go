package cli

import (
	"fmt"
	"io"
	"os"
	"testing"
)

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// stopVariable holds "STEP N". The process then stops after the Nth step of that name:
// it writes a line to file 3, and goes on once its standard input ends.
const stopVariable = "MCL_TEST_STOP"

func stoppingDisk() *disk {
	d := newDisk()
	var wanted string
	var remaining int
	if _, err := fmt.Sscan(os.Getenv(stopVariable), &wanted, &remaining); err != nil {
		return d
	}
	d.afterStep = func(step string) {
		if wanted != step {
			return
		}
		remaining--
		if remaining == 0 {
			_, _ = fmt.Fprintln(os.NewFile(3, "steps"), step)
			_, _ = io.Copy(io.Discard, os.Stdin)
		}
	}
	return d
}
