package infer

import (
	"cmp"
	"sync/atomic"
	"time"
)

// A Checkpoint lets a run that was killed go on to the very draws that it would have made.
// It serves one run, or several through [Checkpoint.Split].
//
// A run's control flow is deterministic, and nearly all its time goes into driving the chains. So
// the store is a journal of what each drive did, and a resumed run takes the same course, reading
// those drives in place of computing them. The first seconds have no entries, and are computed again.
type Checkpoint struct {
	// Seed is kept in the store, so that a program that chose its seed can find it again.
	Seed uint64

	choose func(Stamp) (Store, error) // nil if the store was given
	log    recordLog
	stamp  Stamp // of the store, or else of the first run
	begun  bool
	ahead  []byte // the entry that has been read, and not yet used
	drives int

	every       time.Duration
	opened      time.Time
	active, due atomic.Bool // entries are being written; it is time for one
}

const (
	defaultCheckpointEvery = 5 * time.Second
	// shortestTimed is the interval below which no clock is consulted.
	shortestTimed = time.Microsecond
)

// OpenCheckpoint goes on from what the store holds, if anything. Nothing is written until the time every has
// passed, 5 s if it is 0. From then on entries are that far apart, or a twentieth of the time so far, up to
// 30 times every. Under a microsecond, an entry follows every transition.
func OpenCheckpoint(store Store, every time.Duration) (*Checkpoint, error) {
	c := ChooseCheckpoint(nil, every)
	c.open(store)
	if c.log.err != nil {
		return nil, c.log.err
	}
	c.Seed = c.stamp.Seed
	return c, nil
}

// ChooseCheckpoint is [OpenCheckpoint] for a program with several stores. As the run starts, choose is
// told its stamp. It returns a store whose own stamp admits that one, or an empty store.
func ChooseCheckpoint(choose func(run Stamp) (Store, error), every time.Duration) *Checkpoint {
	return &Checkpoint{choose: choose, every: cmp.Or(max(every, 0), defaultCheckpointEvery), opened: time.Now()}
}

// Resumes reports whether the store holds work that is still to be taken up.
func (c *Checkpoint) Resumes() bool { return c.ahead != nil }

// Err returns the fault that has made the checkpoint useless, if any.
func (c *Checkpoint) Err() error {
	if c == nil {
		return nil
	}
	return c.log.err
}

func (c *Checkpoint) open(store Store) {
	c.log.store = store
	c.stamp, c.log.err = c.log.readStamp()
	if c.log.err == nil && !c.log.empty() {
		c.ahead = c.log.read()
	}
}

// begin holds the store to the first run that uses it.
func (c *Checkpoint) begin(fingerprint uint64) {
	if c.begun {
		return
	}
	c.begun = true
	run := newStamp(fingerprint, c.Seed)
	if c.choose != nil {
		store, err := c.choose(run)
		if err != nil {
			c.log.err = err
			return
		}
		c.open(store)
	}
	if c.log.empty() {
		c.stamp = run
	}
	c.log.err = cmp.Or(c.log.err, c.stamp.Admits(run))
}

// append writes the entry that fill makes.
func (c *Checkpoint) append(fill func(*codec)) {
	if c.log.empty() {
		c.log.writeStamp(c.stamp)
	}
	c.log.append(fill)
}

// remind makes an entry fall due after the present interval, unless cancel is called first.
func (c *Checkpoint) remind() (cancel func()) {
	fallDue := func() {
		c.active.Store(true)
		c.due.Store(true)
	}
	if c.every < shortestTimed {
		fallDue()
		return func() {}
	}
	lasted := time.Since(c.opened)
	wait := min(max(c.every, lasted/20), 30*c.every)
	if lasted < c.every {
		wait -= lasted
	} else {
		c.active.Store(true)
	}
	c.due.Store(false)
	timer := time.AfterFunc(wait, fallDue)
	return func() { timer.Stop() }
}
