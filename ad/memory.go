package ad

import (
	"math"
	"runtime/debug"

	"github.com/mcl-lang/mcl/internal/memory"
)

// checkCeiling panics if a machine would need more than the whole process should have: 4 GiB, or the runtime's
// memory limit if that is set higher. A graph knows nothing of the call that it serves, nor of that call's limit.
func checkCeiling(bytes int) {
	if bytes <= memory.Default {
		return
	}
	ceiling := debug.SetMemoryLimit(-1) // which only reads it
	if ceiling == math.MaxInt64 {
		ceiling = 0
	}
	if err := memory.CheckProgram(bytes, max(ceiling, memory.Default)); err != nil {
		panic(err)
	}
}
