// Package await lets a caller stop waiting for work that cannot be interrupted at every step.
package await

import (
	"context"
	"time"
)

// grace is how long cancelled work has to hand in what it has so far.
const grace = 30 * time.Millisecond

// Result returns what work does, unless that is still busy shortly after ctx has ended. The work is
// then left to reach its own next check of ctx, so it must not touch anything that the caller may change.
func Result[T any](ctx context.Context, work func() (T, error)) (T, error) {
	if ctx.Done() == nil {
		return work()
	}
	var result, none T
	var err error
	ended := make(chan any, 1)
	go func() {
		defer func() { ended <- recover() }()
		result, err = work()
	}()
	late := make(chan struct{})
	defer context.AfterFunc(ctx, func() { time.AfterFunc(grace, func() { close(late) }) })()
	select {
	case <-late:
		return none, ctx.Err()
	case fault := <-ended:
		if fault != nil {
			panic(fault) // on the goroutine where the caller can recover from it
		}
		return result, err
	}
}
