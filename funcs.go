package mcl

import (
	"context"
	"fmt"
	"slices"
	"sync"

	"github.com/mcl-lang/mcl/internal/await"
	"github.com/mcl-lang/mcl/stdlib"
)

// A Func is a function written in Go, which [Compile] makes known to one model.
// It has a Name, the names of its Args, a Value and a Gradient; [stdlib.Func] describes each field.
// A panic in it ends the calls that are running on that [Problem], with an error.
type Func = stdlib.Func

// ownFuncs checks the functions, and returns a copy that their caller cannot change.
func ownFuncs(funcs []Func) (own []Func, err error) {
	for _, f := range funcs {
		switch {
		case f.Name == "" || len(f.Args) == 0 || f.Value == nil || f.Gradient == nil:
			return nil, fmt.Errorf("the Go function %q needs a Name, Args, a Value and a Gradient", f.Name)
		case stdlib.Lookup(f.Name) != nil || slices.ContainsFunc(own, func(g Func) bool { return g.Name == f.Name }):
			return nil, fmt.Errorf("there is already a function called %s: give the Go function another name", f.Name)
		case slices.Contains(f.Args, "") || len(slices.Compact(slices.Sorted(slices.Values(f.Args)))) < len(f.Args):
			return nil, fmt.Errorf("each argument of the Go function %s needs a name of its own", f.Name)
		}
		f.Args = slices.Clone(f.Args)
		own = append(own, f)
	}
	return own, nil
}

// An alarm carries a panic in a Go function to the calls that may have caused it. A problem's graphs
// are shared by its calls, so each problem has one, and bad data in one problem cannot stop another.
type alarm struct {
	calls sync.Map // from a context to its context.CancelCauseFunc
}

// A funcPanic is the error that an alarm raises.
type funcPanic struct{ error }

// entries returns the functions for a library, connected to the alarm.
func (a *alarm) entries(funcs []Func) (entries []*stdlib.Entry) {
	for _, f := range funcs {
		panicked := func(cause any) {
			for _, cancel := range a.calls.Range {
				cancel.(context.CancelCauseFunc)(funcPanic{fmt.Errorf("the Go function %s panicked: %v", f.Name, cause)})
			}
		}
		entries = append(entries, stdlib.External(f, panicked))
	}
	return entries
}

// guarded is recovered, under a context that the alarm ends. The results of a call that it ends are void.
func guarded[T any](ctx context.Context, a *alarm, call func(context.Context) (T, error)) (none T, _ error) {
	if a == nil {
		return recovered(func() (T, error) { return call(ctx) })
	}
	ctx, cancel := context.WithCancelCause(ctx)
	defer cancel(nil)
	a.calls.Store(ctx, cancel)
	defer a.calls.Delete(ctx)
	result, err := recovered(func() (T, error) { return call(ctx) })
	if cause, ok := context.Cause(ctx).(funcPanic); ok {
		return none, cause
	}
	return result, err
}

// promptly is guarded for a call with steps that cannot be interrupted. It does not wait for those once ctx has ended.
func promptly[T any](ctx context.Context, a *alarm, call func(context.Context) (T, error)) (T, error) {
	return guarded(ctx, a, func(ctx context.Context) (T, error) {
		return await.Result(ctx, func() (T, error) { return call(ctx) })
	})
}

// armed returns the model for one problem, with an alarm of its own if it has Go functions.
func (m *Model) armed() (*Model, *alarm) {
	if len(m.funcs) == 0 {
		return m, nil
	}
	own, a := *m, &alarm{}
	own.model = m.model.With(a.entries(m.funcs))
	return &own, a
}
