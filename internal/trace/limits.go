package trace

import (
	"github.com/mcl-lang/mcl/internal/memory"
	"github.com/mcl-lang/mcl/lang"
)

// maxSaved bounds the numbers in one draw, parameters included. Each has a name and is kept
// thousands of times, so memory runs out long before an array of them reaches ad.MaxSize.
const maxSaved = 1 << 22

// checkHeld refuses to keep a further large array of data once the variables in scope hold too much.
func (t *tracer) checkHeld(at lang.Node, x value) error {
	held := int64(x.Array.Stored())
	if held < 1<<14 {
		return nil
	}
	for s := t.scope; s != nil; s = s.parent {
		for _, v := range s.variables {
			held += int64(v.value.Array.Stored())
		}
	}
	if err := memory.Check("the model's variables", 8*held, memory.Limit(t.ctx)); err != nil {
		return lang.Errorf(at, "%w", err)
	}
	return nil
}

func tooManySaved(at lang.Node, n int) error {
	return lang.Errorf(at, "the model is too large: each draw would hold %d numbers, and the limit is %d", n, maxSaved).
		WithHelp("check the sizes; a computed value is not saved if its name starts with _")
}
