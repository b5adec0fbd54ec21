package fit

import (
	"cmp"
	"sync"

	"github.com/mcl-lang/mcl/ad"
	"github.com/mcl-lang/mcl/internal/memory"
)

// A compiler makes the machines of a fit, within its limit on memory. The zero value has the default limit.
type compiler struct{ maxBytes int64 }

func (c compiler) check(bytes int) error {
	return memory.CheckProgram(bytes, cmp.Or(c.maxBytes, memory.Default))
}

// machine panics past the limit, since an optimiser's objective has no error to return. The call's guard makes it one.
func (c compiler) machine(p *ad.Program) *ad.Machine {
	if err := c.check(p.Bytes()); err != nil {
		panic(err)
	}
	return p.NewMachine()
}

func (c compiler) lazily(width int, inputs []ad.Value, outputs ...ad.Value) func() *ad.Machine {
	return sync.OnceValue(func() *ad.Machine { return c.machine(ad.Compile(width, inputs, outputs)) })
}
