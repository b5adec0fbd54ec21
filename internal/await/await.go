// Package await lets a caller stop waiting for work that cannot be interrupted at every step.
package await

import (
	"context"
	"time"

	"github.com/mcl-lang/mcl/internal/fault"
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
	var relay fault.Relay
	ended := make(chan struct{})
	go func() {
		defer close(ended)
		relay.Do(func() { result, err = work() })
	}()
	late := make(chan struct{})
	defer context.AfterFunc(ctx, func() { time.AfterFunc(grace, func() { close(late) }) })()
	select {
	case <-late:
		return none, ctx.Err()
	case <-ended:
		relay.Raise()
		return result, err
	}
}
