package trace

import (
	"github.com/mcl-lang/mcl/ad"
	"github.com/mcl-lang/mcl/lang"
)

// maxSaved bounds the numbers in one draw, parameters included. Each has a name and is kept
// thousands of times, so memory runs out long before an array of them reaches ad.MaxSize.
const maxSaved = 1 << 22

// maxHeld bounds the numbers that all variables hold together.
const maxHeld = 4 * ad.MaxSize

// checkHeld refuses to keep a further large array of data once the variables in scope hold too much.
func (s *scope) checkHeld(at lang.Node, x value) error {
	held := x.Array.Stored()
	if held < 1<<20 {
		return nil
	}
	for ; s != nil; s = s.parent {
		for _, v := range s.variables {
			held += v.value.Array.Stored()
		}
	}
	if held > maxHeld {
		return lang.Errorf(at,
			"the model is too large: its variables would hold %d numbers together, and the limit is %d", held, maxHeld)
	}
	return nil
}

func tooManySaved(at lang.Node, n int) error {
	return lang.Errorf(at, "the model is too large: each draw would hold %d numbers, and the limit is %d", n, maxSaved).
		WithHelp("check the sizes; a computed value is not saved if its name starts with _")
}
