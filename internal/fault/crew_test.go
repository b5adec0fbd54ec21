package fault

import (
	"sync/atomic"
	"testing"
)

func TestACrewDoesEachJobOnceOnThreadsOfItsOwn(t *testing.T) {
	var crew Crew
	for round := range 500 {
		workers, n := round%5, round%13
		done, busy := make([]int, n), make([]atomic.Bool, max(workers, 1))
		crew.Each(workers, n, func(worker, i int) {
			if busy[worker].Swap(true) {
				t.Errorf("worker %d has two jobs at once", worker)
			}
			done[i]++
			busy[worker].Store(false)
		})
		for i, times := range done {
			if times != 1 {
				t.Fatalf("job %d of %d was done %d times by %d workers", i, n, times, workers)
			}
		}
	}
}

// Each job waits for the other, so one worker could never finish them.
func TestACrewWorksInParallelAndRepeatsAPanic(t *testing.T) {
	var crew Crew
	for range 200 {
		meeting := make(chan int)
		caught := Catch(func() {
			crew.Each(2, 2, func(_, i int) {
				if i == 0 {
					panic(<-meeting)
				}
				meeting <- 7
			})
		})
		if caught == nil || caught.Cause != 7 {
			t.Fatalf("caught %v", caught)
		}
	}
}
