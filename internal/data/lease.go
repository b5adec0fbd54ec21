package data

import (
	"context"
	"sync"
)

// Lease returns the sources for work that may outlive its call, once that is cancelled.
// After end has returned, such work no longer reads the caller's memory or files.
func Lease(sources []Source) (leased []Source, end func()) {
	reading := &sync.Mutex{}
	for _, source := range sources {
		leased = append(leased, leasedSource{source, reading})
	}
	return leased, sync.OnceFunc(reading.Lock)
}

type leasedSource struct {
	Source
	reading *sync.Mutex
}

func (l leasedSource) Read(ctx context.Context, wants []Want) (*Contents, error) {
	if !l.reading.TryLock() {
		return nil, context.Canceled
	}
	defer l.reading.Unlock()
	return l.Source.Read(ctx, wants)
}
