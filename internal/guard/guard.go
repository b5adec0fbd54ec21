// Package guard stands between a Go program and the work that it asks of mcl.
// It turns panics into errors, and lets a call return once its context has ended.
package guard

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"sync"

	"github.com/mcl-lang/mcl/ad"
	"github.com/mcl-lang/mcl/internal/await"
	"github.com/mcl-lang/mcl/internal/fault"
	"github.com/mcl-lang/mcl/internal/memory"
	"github.com/mcl-lang/mcl/stdlib"
)

// Recovered runs a call, and returns a panic in it as an error.
func Recovered[T any](call func() (T, error)) (result T, err error) {
	caught := fault.Catch(func() { result, err = call() })
	if caught == nil {
		return result, err
	}
	// Graphs are built and given memory where they are first needed, and there a limit is a panic.
	if errors.Is(caught, memory.ErrLimit) {
		return result, caught.Unwrap()
	}
	if errors.Is(caught, ad.ErrTooLarge) {
		return result, fmt.Errorf("the model is too large: an array in it exceeds the limit of %d numbers", ad.MaxSize)
	}
	return result, caught
}

// A Scope carries a panic in a Go function to the calls that may have caused it. A problem's graphs are shared by
// its calls, so each problem has one, and bad data in one problem cannot stop another. It may be nil.
type Scope struct {
	calls sync.Map // from a context to its context.CancelCauseFunc
	audit stdlib.Audit
}

// A funcPanic is the cause with which a scope ends its calls.
type funcPanic struct{ error }

// Entries returns the functions for a library, with their panics going to the scope.
func (s *Scope) Entries(funcs []stdlib.Func) (entries []*stdlib.Entry) {
	for _, f := range funcs {
		panicked := func(cause any) {
			for _, cancel := range s.calls.Range {
				cancel.(context.CancelCauseFunc)(funcPanic{
					fmt.Errorf("the Go function %s panicked: %v", f.Name, cause),
				})
			}
		}
		entries = append(entries, stdlib.External(f, &s.audit, panicked))
	}
	return entries
}

// Audit checks the derivatives that the scope's functions are asked for during run. It must be called inside [Run].
func (s *Scope) Audit(ctx context.Context, run func()) error { return s.audit.Check(ctx, run) }

// Run is [Recovered], under a context that a panic in the scope ends. The results of a call that it ends are void.
func Run[T any](ctx context.Context, s *Scope, call func(context.Context) (T, error)) (none T, _ error) {
	if s == nil {
		return Recovered(func() (T, error) { return call(ctx) })
	}
	ctx, cancel := context.WithCancelCause(ctx)
	defer cancel(nil)
	s.calls.Store(ctx, cancel)
	defer s.calls.Delete(ctx)
	result, err := Recovered(func() (T, error) { return call(ctx) })
	if cause, ok := context.Cause(ctx).(funcPanic); ok {
		return none, cause
	}
	return result, err
}

// Cancellable is [Run] for a call with steps that cannot be interrupted. It does not wait for those once ctx has ended.
func Cancellable[T any](ctx context.Context, s *Scope, call func(context.Context) (T, error)) (T, error) {
	return Run(ctx, s, func(ctx context.Context) (T, error) {
		return await.Result(ctx, func() (T, error) { return call(ctx) })
	})
}

// OwnFuncs checks the functions of a program, and returns a copy that it cannot change.
func OwnFuncs(funcs []stdlib.Func) (own []stdlib.Func, err error) {
	for _, f := range funcs {
		if err := f.Validate(); err != nil {
			return nil, err
		}
		isNamesake := func(g stdlib.Func) bool { return g.Name == f.Name }
		if stdlib.Lookup(f.Name) != nil || slices.ContainsFunc(own, isNamesake) {
			return nil, fmt.Errorf("there is already a function called %s: give the Go function another name", f.Name)
		}
		f.Args, f.Shape = slices.Clone(f.Args), slices.Clone(f.Shape)
		own = append(own, f)
	}
	return own, nil
}
