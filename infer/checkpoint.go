package infer

import (
	"cmp"
	"encoding/binary"
	"errors"
	"fmt"
	"hash/crc32"
	"io"
	"sync/atomic"
	"time"
)

// A Store holds a checkpoint. An [os.File] will do.
type Store interface {
	io.ReaderAt
	io.WriterAt
}

// A Checkpoint lets a run that was killed go on to the very draws that it would have made.
// It serves one run, or several that follow each other in a fixed order.
//
// A run's control flow is deterministic, and nearly all its time goes into driving the chains. So
// the store is a journal of what each drive did, and a resumed run takes the same course, reading
// those drives in place of computing them. The first seconds have no entries, and are computed again.
type Checkpoint struct {
	// Seed is kept in the store, so that a program that chose its seed can find it again.
	Seed uint64

	store  Store
	every  time.Duration
	opened time.Time
	err    error

	owner    func() uint64 // the fingerprint of the first run
	recorded uint64        // and that of the run which began the store
	end      int64         // of the last sound record
	sum      uint32        // of all records so far, so that one left from an earlier tail cannot pass
	ahead    []byte        // the entry that has been read, and not yet used
	drives   int

	active, due atomic.Bool // entries are being written; it is time for one
}

const (
	checkpointMark         = "mcl checkpoint, format 1\n"
	defaultCheckpointEvery = 5 * time.Second
	frameBytes             = 12 // a record's length and checksum
)

// ErrOtherRun matches the error for a checkpoint that a run cannot go on from.
var ErrOtherRun = errors.New("the checkpoint is that of another run: the model, data, options, kind of processor and version of mcl must be the same")

// OpenCheckpoint goes on from what the store holds, if anything. Nothing is written until the time every has
// passed, 5 s if it is 0. From then on entries are that far apart, or a twentieth of the time so far, up to 30 times every.
func OpenCheckpoint(store Store, every time.Duration) (*Checkpoint, error) {
	c := &Checkpoint{store: store, every: cmp.Or(max(every, 0), defaultCheckpointEvery), opened: time.Now()}
	mark := make([]byte, len(checkpointMark))
	n, err := store.ReadAt(mark, 0)
	switch {
	case err != nil && err != io.EOF:
		return nil, err
	case string(mark[:n]) != checkpointMark[:n]:
		return nil, errors.New("it is no checkpoint, or one in the format of another version of mcl")
	case n < len(mark):
		return c, nil
	}
	c.end = int64(n)
	if header := c.read(); header == nil {
		c.end = 0
	} else {
		c.header(&codec{data: header, reading: true})
		c.ahead = c.read()
	}
	return c, c.err
}

// Resumes reports whether the store holds work that is still to be taken up.
func (c *Checkpoint) Resumes() bool { return c.ahead != nil }

// Err returns the fault that has made the checkpoint useless, if any.
func (c *Checkpoint) Err() error {
	if c == nil {
		return nil
	}
	return c.err
}

func (c *Checkpoint) header(x *codec) {
	x.word(&c.Seed)
	x.word(&c.recorded)
}

// read returns the next record, or nil at the end of the store or at a record that is torn.
func (c *Checkpoint) read() []byte {
	var frame [frameBytes]byte
	if !c.readAt(frame[:], c.end) {
		return nil
	}
	// The last byte is tried first, so that a damaged length cannot claim more memory than the store holds.
	length := binary.LittleEndian.Uint64(frame[:])
	if length == 0 || length > 1<<40 || !c.readAt(make([]byte, 1), c.end+frameBytes+int64(length)-1) {
		return nil
	}
	record := make([]byte, length)
	if !c.readAt(record, c.end+frameBytes) {
		return nil
	}
	sum := crc32.Update(c.sum, crc32.IEEETable, record)
	if sum != binary.LittleEndian.Uint32(frame[8:]) {
		return nil
	}
	c.end, c.sum = c.end+frameBytes+int64(length), sum
	return record
}

func (c *Checkpoint) readAt(p []byte, offset int64) bool {
	n, err := c.store.ReadAt(p, offset)
	if err != nil && err != io.EOF {
		c.err = fmt.Errorf("cannot read the checkpoint: %w", err)
	}
	return n == len(p)
}

// append writes the record that fill makes, over any torn one.
func (c *Checkpoint) append(fill func(*codec)) {
	if c.end == 0 {
		c.write([]byte(checkpointMark))
		c.recorded = c.owner()
		c.append(c.header)
	}
	x := &codec{data: make([]byte, frameBytes)}
	fill(x)
	c.sum = crc32.Update(c.sum, crc32.IEEETable, x.data[frameBytes:])
	binary.LittleEndian.PutUint64(x.data, uint64(len(x.data)-frameBytes))
	binary.LittleEndian.PutUint32(x.data[8:], c.sum)
	c.write(x.data)
}

func (c *Checkpoint) write(p []byte) {
	if c.err == nil {
		if _, err := c.store.WriteAt(p, c.end); err != nil {
			c.err = fmt.Errorf("cannot write the checkpoint: %w", err)
		}
	}
	c.end += int64(len(p))
}

// remind makes an entry fall due after the present interval.
func (c *Checkpoint) remind() *time.Timer {
	lasted := time.Since(c.opened)
	wait := min(max(c.every, lasted/20), 30*c.every)
	if lasted < c.every {
		wait -= lasted
	} else {
		c.active.Store(true)
	}
	c.due.Store(false)
	return time.AfterFunc(wait, func() {
		c.active.Store(true)
		c.due.Store(true)
	})
}
