package fault

import (
	"errors"
	"io"
	"strings"
	"sync/atomic"
	"testing"
)

func failingWorker() { panic(io.ErrShortBuffer) }

func TestAPanicOfAnyWorkerReachesTheCallerOnceAllHaveEnded(t *testing.T) {
	const workers = 3
	for failing := range workers {
		var ended atomic.Int32
		caught := Catch(func() {
			Parallel(workers, func(worker int) {
				defer ended.Add(1)
				if worker == failing {
					failingWorker()
				}
			})
		})
		if caught == nil || !errors.Is(caught, io.ErrShortBuffer) || ended.Load() != workers {
			t.Fatalf("worker %d: caught %v after %d workers", failing, caught, ended.Load())
		}
		if !strings.Contains(string(caught.Stack), "failingWorker") {
			t.Errorf("the stack is not that of the panic:\n%s", caught.Stack)
		}
	}
}

func TestWorkThatEndsWellRaisesNothing(t *testing.T) {
	if caught := Catch(func() { Parallel(2, func(int) {}) }); caught != nil {
		t.Error(caught)
	}
}
