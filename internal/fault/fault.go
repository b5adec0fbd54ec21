// Package fault is the last defence against mcl's own mistakes: it turns a panic into an error,
// and carries one from a goroutine that does part of a call to the goroutine that waits for it.
package fault

import (
	"fmt"
	"runtime/debug"
	"sync"
	"sync/atomic"
)

// An Error is a panic, with the stack of the goroutine on which it began.
type Error struct {
	Cause any
	Stack []byte
}

func (e *Error) Error() string {
	return fmt.Sprintf("this is a fault in mcl, not in your model or data: %v", e.Cause)
}

// Unwrap returns the cause, if that is an error.
func (e *Error) Unwrap() error {
	cause, _ := e.Cause.(error)
	return cause
}

// Catch calls work, and returns its panic, or nil.
func Catch(work func()) (caught *Error) {
	defer func() {
		switch cause := recover().(type) {
		case nil:
		case *Error:
			caught = cause
		default:
			caught = &Error{cause, debug.Stack()}
		}
	}()
	work()
	return nil
}

// Try returns the error of work, or its panic.
func Try(work func() error) (err error) {
	if caught := Catch(func() { err = work() }); caught != nil {
		return caught
	}
	return err
}

// A Relay keeps the first panic of work that is spread over goroutines. The zero value is ready to use.
type Relay struct{ first atomic.Pointer[Error] }

// Do calls work, and returns even if that panics.
func (r *Relay) Do(work func()) {
	if caught := Catch(work); caught != nil {
		r.first.CompareAndSwap(nil, caught)
	}
}

// Raise repeats the first panic, if there was one, on the calling goroutine.
func (r *Relay) Raise() {
	if caught := r.first.Load(); caught != nil {
		panic(caught)
	}
}

// Parallel calls work for each worker at once, the first on the calling goroutine, and waits for
// them all. There is at least one. It then repeats the first panic among them.
func Parallel(workers int, work func(worker int)) {
	var group sync.WaitGroup
	var relay Relay
	for worker := 1; worker < workers; worker++ {
		group.Go(func() { relay.Do(func() { work(worker) }) })
	}
	relay.Do(func() { work(0) })
	group.Wait()
	relay.Raise()
}

// InShares splits n items among up to so many workers, and is otherwise like [Parallel].
func InShares(workers, n int, work func(from, to int)) {
	workers = max(1, min(workers, n))
	Parallel(workers, func(i int) { work(i*n/workers, (i+1)*n/workers) })
}
