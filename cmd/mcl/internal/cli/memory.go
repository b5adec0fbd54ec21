package cli

import (
	"context"
	"errors"
	"fmt"
	"regexp"
	"runtime"
	"runtime/debug"
	"runtime/metrics"
	"strconv"
	"strings"
	"time"

	"github.com/mcl-lang/mcl"
	"github.com/mcl-lang/mcl/internal/memory"
)

// memoryFlag is for commands that read data, trace a model or hold draws.
type memoryFlag struct {
	MaxMemory byteSize `placeholder:"SIZE" help:"The most memory to use, such as 500M or 16G (default: 4G for each large part of the job)."`
}

// A boundable is a command that embeds a memoryFlag.
type boundable interface {
	bounded(context.Context, func(context.Context) error) error
}

// A byteSize is a number with a unit, in powers of 1024.
type byteSize int64

var byteSizeForm = regexp.MustCompile(`^(\d{1,6}(?:\.\d+)?) ?([MGT])(?:I?B)?$`)

func (b *byteSize) UnmarshalText(text []byte) error {
	if parts := byteSizeForm.FindStringSubmatch(strings.ToUpper(string(text))); parts != nil {
		x, _ := strconv.ParseFloat(parts[1], 64) // the form has checked it
		*b = byteSize(x * float64(int64(1<<20)<<(10*strings.Index("MGT", parts[2]))))
	}
	if *b < 1<<20 {
		return fmt.Errorf("expected a size with its unit, such as 500M or 16G, but got %q", text)
	}
	return nil
}

// bounded does work within the limit, if there is one. The library refuses any part that is too large by itself,
// and a watch on the heap stops the work, as Ctrl-C would, if all parts together are.
func (f memoryFlag) bounded(ctx context.Context, work func(context.Context) error) error {
	if f.MaxMemory == 0 {
		return work(ctx)
	}
	defer debug.SetMemoryLimit(debug.SetMemoryLimit(int64(f.MaxMemory)))
	ctx, stop := context.WithCancelCause(mcl.WithMaxBytes(ctx, int64(f.MaxMemory)))
	defer stop(nil)
	go func() { stop(watchHeap(ctx)) }()
	err := work(ctx)
	if errors.Is(err, context.Canceled) && errors.Is(context.Cause(ctx), mcl.ErrMemory) {
		return context.Cause(ctx)
	}
	return err
}

// watchHeap returns an error once the live heap has passed the runtime's limit, or nil when ctx ends. A command at the
// prompt may change that limit for a while.
func watchHeap(ctx context.Context) error {
	samples := []metrics.Sample{{Name: "/gc/heap/live:bytes"}, {Name: "/gc/gomemlimit:bytes"}}
	check := func() error {
		metrics.Read(samples)
		return memory.Check("the job as a whole", int64(samples[0].Value.Uint64()), int64(samples[1].Value.Uint64()))
	}
	for ticks := time.Tick(10 * time.Millisecond); ctx.Err() == nil; <-ticks {
		if check() == nil {
			continue
		}
		runtime.GC() // the figure is that of the last collection
		if err := check(); err != nil {
			return err
		}
	}
	return nil
}
