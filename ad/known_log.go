package ad

import "github.com/mcl-lang/mcl/internal/vec"

// WithLog returns v, whose Log is then the given value. That stays finite where v overflows or underflows.
func (v Value) WithLog(log Value) Value { return logged.Apply(v, log) }

var logged = &Func{
	Eval:    func(v, _, _ float64) float64 { return v },
	Partial: func(i int, _ []Value, _ Value) Value { return Scalar(float64(1 - i)) },
	kernel:  &vec.Call{Op: vec.Copy},
}

// knownLog returns the log that WithLog has given to n, or nil.
func knownLog(n *node) *node {
	size := n.size
	if n.origin != nil {
		n = n.origin
	}
	switch {
	case n.fn == logged:
		return repeated(n.args[1], size)
	case n.kind == repeat, n.kind == slice, n.kind == gather:
		if log := knownLog(n.args[0]); log != nil {
			return n.with([]*node{log})
		}
	}
	return nil
}
