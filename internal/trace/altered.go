package trace

import "github.com/mcl-lang/mcl/ad"

// WithData returns a trace in which [Trace.Again] reads other values, of the same shapes, for some names of the data
// block. What that block has computed from them stays as it is.
func (tr *Trace) WithData(values map[string]ad.Value) *Trace {
	other := *tr
	other.data = &scope{parent: tr.data.parent, sealed: tr.data.sealed}
	for _, v := range tr.data.variables {
		if x, altered := values[v.name]; altered {
			own := *v
			own.value.Array, own.patches = x, nil
			v = &own
		}
		other.data.add(v)
	}
	return &other
}
