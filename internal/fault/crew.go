package fault

import (
	"sync"
	"sync/atomic"
	"time"
)

// A Crew shares out one batch of jobs after another. To wake a thread takes as long as a short batch, so its helpers
// stay awake for a moment after each. The zero value is ready, and serves one goroutine.
type Crew struct {
	latest atomic.Pointer[batch]
	// awake says of each helper whether its goroutine is running.
	awake []*atomic.Bool
}

// wakefulness is how long a thread spins before it sleeps, which is a few times what waking it would cost.
const wakefulness = 200 * time.Microsecond

type batch struct {
	workers, jobs   int
	job             func(worker, i int)
	taken, finished atomic.Int64
	done            sync.WaitGroup
	relay           Relay
}

// Each calls job for the numbers below n, which up to so many workers take in turn, and is otherwise like [Parallel].
// A worker that comes too late finds nothing left, and is not waited for.
func (c *Crew) Each(workers, n int, job func(worker, i int)) {
	b := &batch{workers: min(workers, n), jobs: n, job: job}
	b.done.Add(n)
	c.latest.Store(b)
	for worker := 1; worker < b.workers; worker++ {
		if len(c.awake) < worker {
			c.awake = append(c.awake, new(atomic.Bool))
		}
		if awake := c.awake[worker-1]; !awake.Swap(true) {
			go c.help(worker, awake)
		}
	}
	b.work(0)
	spinUntil(func() bool { return b.finished.Load() == int64(n) })
	b.done.Wait()
	b.relay.Raise()
}

func (c *Crew) help(worker int, awake *atomic.Bool) {
	for {
		b := c.latest.Load()
		if worker < b.workers {
			b.work(worker)
			if spinUntil(func() bool { return c.latest.Load() != b }) {
				continue
			}
		}
		awake.Store(false)
		// A batch that has come just now may have counted on this helper, unless it has started another.
		if c.latest.Load() == b || awake.Swap(true) {
			return
		}
	}
}

func (b *batch) work(worker int) {
	for i := int(b.taken.Add(1)) - 1; i < b.jobs; i = int(b.taken.Add(1)) - 1 {
		b.relay.Do(func() { b.job(worker, i) })
		b.done.Done()
		b.finished.Add(1)
	}
}

// spinUntil reports whether something has happened within a moment.
func spinUntil(hasHappened func() bool) bool {
	if hasHappened() {
		return true
	}
	for start := time.Now(); time.Since(start) < wakefulness; {
		if hasHappened() {
			return true
		}
	}
	return false
}
