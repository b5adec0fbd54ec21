package ad

import (
	"errors"
	"math"
	"runtime/debug"
	"testing"

	"github.com/mcl-lang/mcl/internal/fault"
	"github.com/mcl-lang/mcl/internal/memory"
)

func TestTheRuntimesLimitRaisesTheCeiling(t *testing.T) {
	defer debug.SetMemoryLimit(debug.SetMemoryLimit(-1))
	for limit, fits := range map[int64]bool{math.MaxInt64: false, 5 << 30: false, 7 << 30: true} {
		debug.SetMemoryLimit(limit)
		err := fault.Try(func() error {
			checkCeiling(6 << 30)
			return nil
		})
		if errors.Is(err, memory.ErrLimit) == fits {
			t.Errorf("under a limit of %d the error is %v", limit, err)
		}
	}
}
