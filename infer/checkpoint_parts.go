package infer

import (
	"cmp"
	"errors"
	"hash/fnv"
	"io"
	"slices"
	"sync"
)

// Split makes the checkpoint serve a job whose runs go on side by side, in any order. The identity tells the job
// from others. It returns a function that gives each run, by its number, a checkpoint of its own within this one.
func (c *Checkpoint) Split(identity string) (part func(run int) *Checkpoint) {
	if c == nil {
		return func(int) *Checkpoint { return nil }
	}
	hash := fnv.New64a()
	_, _ = io.WriteString(hash, identity) // a hash cannot fail
	c.begin(hash.Sum64())
	shared := &sharedStore{whole: c, extents: map[int][]extent{}}
	for ; c.ahead != nil && c.Err() == nil; c.ahead = c.log.read() {
		shared.note(c.ahead)
	}
	return func(run int) *Checkpoint {
		choose := func(Stamp) (Store, error) { return partStore{shared, run}, nil }
		return &Checkpoint{Seed: c.Seed, choose: choose, every: c.every, opened: c.opened}
	}
}

// A sharedStore holds the stores of several runs. Each write to one is a record: the run, the offset and the bytes.
type sharedStore struct {
	mutex   sync.Mutex
	whole   *Checkpoint
	extents map[int][]extent // of each run, in order
}

// An extent says at which place in the whole store a run's bytes from start up to end are.
type extent struct{ start, end, place int64 }

// note takes in the record that the whole log ends with.
func (s *sharedStore) note(record []byte) {
	var run, start int
	x := &codec{data: record, reading: true}
	x.int(&run)
	x.int(&start)
	s.add(run, int64(start), len(x.data))
}

// add takes in the last bytes of the whole log. They replace all that the run had from their start on.
func (s *sharedStore) add(run int, start int64, length int) {
	kept := s.extents[run][:s.find(run, start)]
	s.extents[run] = append(kept, extent{start, start + int64(length), s.whole.log.end - int64(length)})
}

// find counts the extents of a run that lie before an offset.
func (s *sharedStore) find(run int, offset int64) int {
	i, _ := slices.BinarySearchFunc(s.extents[run], offset+1, func(e extent, end int64) int {
		return cmp.Compare(e.end, end)
	})
	return i
}

// A partStore is the [Store] of one run. A log reads nothing that spans two of its writes.
type partStore struct {
	*sharedStore
	run int
}

func (s partStore) ReadAt(p []byte, offset int64) (int, error) {
	s.mutex.Lock()
	defer s.mutex.Unlock()
	i := s.find(s.run, offset)
	if i == len(s.extents[s.run]) {
		return 0, io.EOF
	}
	e := s.extents[s.run][i]
	return io.NewSectionReader(s.whole.log.store, e.place, e.end-e.start).ReadAt(p, offset-e.start)
}

func (s partStore) WriteAt(p []byte, offset int64) (int, error) {
	s.mutex.Lock()
	defer s.mutex.Unlock()
	s.whole.append(func(x *codec) {
		x.int(&s.run)
		x.int(new(int(offset)))
		x.data = append(x.data, p...)
	})
	if err := s.whole.Err(); err != nil {
		return 0, cmp.Or(errors.Unwrap(err), err) // the run's own log says that it could not write
	}
	s.add(s.run, offset, len(p))
	return len(p), nil
}
