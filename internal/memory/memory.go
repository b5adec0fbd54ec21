// Package memory carries the limit on a call's memory in its context. Each stage holds what it is about to
// allocate against that, so calls that run at once have limits of their own.
package memory

import (
	"context"
	"errors"
	"fmt"
)

// Default is the limit of a context that has none.
const Default = 4 << 30

type key struct{}

// With returns a context with a limit in bytes.
func With(ctx context.Context, limit int64) context.Context {
	return context.WithValue(ctx, key{}, limit)
}

// Limit returns that of a context.
func Limit(ctx context.Context) int64 {
	if limit, ok := ctx.Value(key{}).(int64); ok && limit > 0 {
		return limit
	}
	return Default
}

// ErrLimit matches every error of [Check].
var ErrLimit = errors.New("raise the limit with --max-memory, or in Go with WithMaxBytes")

// Check refuses more bytes than the limit. The cause is what needs them, such as "the data".
func Check(cause string, bytes, limit int64) error {
	if bytes <= limit {
		return nil
	}
	return fmt.Errorf("too large for the memory limit of %d MB: %s would take %d MB or more; %w",
		limit>>20, cause, (bytes-1)>>20+1, ErrLimit)
}

// CheckProgram is Check for the working memory of a compiled graph.
func CheckProgram(bytes int, limit int64) error {
	return Check("evaluating the model", int64(bytes), limit)
}

// Workers returns how many of those that are wanted fit in the limit, if each runs a program of so many bytes.
func Workers(wanted, bytes int, limit int64) (int, error) {
	return int(max(1, min(int64(wanted), limit/int64(bytes+1)))), CheckProgram(bytes, limit)
}
