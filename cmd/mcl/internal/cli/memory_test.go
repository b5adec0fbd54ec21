package cli

import (
	"context"
	"errors"
	"runtime"
	"slices"
	"testing"

	"github.com/mcl-lang/mcl"
)

func TestEveryCommandThatWorksIsBounded(t *testing.T) {
	for _, c := range commands() {
		_, bounded := c.runner.(boundable)
		if bounded == slices.Contains([]string{"repl", "fmt", "completion", "doc", "version"}, c.name) {
			t.Errorf("%s is bounded: %v", c.name, bounded)
		}
	}
}

func TestSizesHaveUnits(t *testing.T) {
	for text, want := range map[string]byteSize{
		"500M": 500 << 20, "1.5GiB": 3 << 29, "16gb": 16 << 30, "2T": 2 << 40, "8": 0, "0G": 0, "-1G": 0, "1K": 0,
	} {
		var got byteSize
		if err := got.UnmarshalText([]byte(text)); got != want || (err != nil) != (want == 0) {
			t.Errorf("%s is %d (%v)", text, got, err)
		}
	}
}

func TestWorkIsStoppedOnceItsHeapPassesTheLimit(t *testing.T) {
	err := memoryFlag{MaxMemory: 32 << 20}.bounded(t.Context(), func(ctx context.Context) error {
		held := make([]byte, 64<<20)
		runtime.GC()
		<-ctx.Done()
		runtime.KeepAlive(held)
		return ctx.Err()
	})
	if !errors.Is(err, mcl.ErrMemory) {
		t.Errorf("got %v", err)
	}
}
