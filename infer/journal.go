package infer

import (
	"encoding/binary"
	"fmt"
	"hash/fnv"
	"slices"
	"sync/atomic"
	"time"
)

// A journal is one run's use of a checkpoint.
type journal struct {
	*Checkpoint
	fingerprint    uint64
	cancelReminder func()
}

// A savable is a job whose progress can go into a checkpoint.
type savable interface {
	job
	// saver returns a function that writes or reads what the job has gained since its last call, or since now.
	saver() func(*codec)
}

// keepJournal ties the chains to the options' checkpoint, if there is one, until the returned function is called.
func (set *chainSet) keepJournal(o *Options) (release func()) {
	c := o.Checkpoint
	if c == nil {
		return func() {}
	}
	j := &journal{Checkpoint: c, fingerprint: o.fingerprint(), cancelReminder: c.remind()}
	c.begin(j.fingerprint)
	for _, chain := range set.chains {
		chain.origin = new(origin)
	}
	set.journal = j
	return func() { j.cancelReminder() }
}

// fingerprint hashes all that decides the draws, but for the version and the processor.
func (o Options) fingerprint() uint64 {
	hash := fnv.New64a()
	if o.Identify != nil {
		o.Identify(hash)
	}
	o.Threads, o.MaxTime, o.Progress, o.Stream, o.Checkpoint, o.Identify = 0, 0, nil, nil, nil, nil
	o.Began, o.MaxBytes = time.Time{}, 0
	_, _ = fmt.Fprintln(hash, o) // a hash cannot fail
	return hash.Sum64()
}

// driveSaving is drive, with the work read from the journal or else written to it. A fault in that stops the run.
func (set *chainSet) driveSaving(work savable) {
	j := set.journal
	if j == nil {
		set.drive(work)
		return
	}
	j.drives++
	start, save := set.stateHash(), work.saver()
	label := func() []byte {
		drives := binary.LittleEndian.AppendUint64(nil, uint64(j.drives))
		return binary.LittleEndian.AppendUint64(drives, start^j.fingerprint)
	}
	j.replay(set, label, save)
	for more := true; more && j.Err() == nil && !set.stop.Load(); more = set.wanted(work) {
		set.drive(&pausing{job: work, due: &j.due})
		// A stop may cut a sweep or a turn short, so what it leaves is not saved.
		if j.active.Load() && j.ahead == nil && !set.stop.Load() {
			j.append(func(x *codec) {
				x.data = append(x.data, label()...)
				save(x)
				set.saveChains(x)
			})
		}
		if j.due.Load() {
			j.cancelReminder = j.remind()
		}
	}
	if j.Err() != nil {
		set.stop.Store(true)
	}
}

// replay takes up the entries of the present drive. Each starts with the drive's number and a hash of where it began.
func (j *journal) replay(set *chainSet, label func() []byte, load func(*codec)) {
	var last *codec
	for j.Err() == nil && j.ahead != nil && !set.stop.Load() {
		x, number := &codec{data: j.ahead, reading: true}, 0
		x.int(&number)
		if number > j.drives {
			break
		}
		x.take(8)
		if x.broken || !slices.Equal(j.ahead[:16], label()) {
			j.log.err = errOtherCourse
			return
		}
		load(x)
		last, j.ahead = x, j.log.read()
	}
	if last != nil && !set.restoreChains(last) {
		j.log.err = errOtherCourse
	}
}

func (set *chainSet) wanted(j job) bool {
	for i := range set.chains {
		if j.wants(i) {
			return true
		}
	}
	return false
}

// pausing ends a drive early, once an entry is due and there is something new for it.
// Driving on afterwards makes the same draws as if there had been no pause.
type pausing struct {
	job
	due    *atomic.Bool
	paused atomic.Bool
}

func (p *pausing) wants(chain int) bool { return !p.paused.Load() && p.job.wants(chain) }

func (p *pausing) drew(w *worker, chain int) {
	p.job.drew(w, chain)
	if p.due.Load() {
		p.paused.Store(true)
	}
}
