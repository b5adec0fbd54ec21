package ad

// Roughly returns the values with each [Foreign] replaced by its Rough form, if it has one.
func Roughly(values ...Value) []Value {
	return withNodes(values, rewrite(nodesOf(values), func(old *node, args []*node) *node {
		if old.kind != foreign || old.foreign.Rough == nil {
			return old.with(args)
		}
		a := old.attrs
		a.foreign = a.foreign.Rough
		return newNode(a, nil, args...)
	}))
}
