package mcl

import (
	"context"

	"github.com/mcl-lang/mcl/internal/memory"
)

// WithMaxBytes returns a context that limits the memory of the calls that are made with it, in place of 4 GiB.
// The limit holds for each of a call's large parts: the data that it reads, the model's variables, the memory for
// evaluating the model, the chains and the draws. Calls do not count against each other.
//
// To evaluate a model in more than 4 GiB, also give the process that much with [runtime/debug.SetMemoryLimit].
func WithMaxBytes(ctx context.Context, bytes int64) context.Context { return memory.With(ctx, bytes) }

// ErrMemory matches the error of a call that would pass its limit on memory.
var ErrMemory = memory.ErrLimit
